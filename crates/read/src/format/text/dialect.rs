//! The fields of a delimited record.
//!
//! This is not left to a CSV library, because of what a stray quote must cost: one record. A quoted
//! field runs on over line ends only if it closes properly before a line that is shaped like a row.
//! That rule looks only ahead, so it also tells where a file can be cut for several threads.

use std::ops::Range;

use sudoku_audit_core::Size;

use super::newline::Newline;
use super::scan::starts_plainly;
use crate::format::reader::MAX_RECORD;
use crate::majority;
use crate::record::{Likeness, cells, likeness};
use crate::search::find_any;

/// How far a quoted field may run past the end of its first line.
pub(super) const MAX_CONTINUATION: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dialect {
    /// A space stands for any run of white space.
    pub delimiter: u8,
    pub newline: Newline,
    pub size: Size,
    pub grid_place: GridPlace,
}

/// Where a row has its puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GridPlace {
    /// Detection has yet to find out.
    Unknown,
    /// It is the only field.
    Alone,
    Column(usize),
    /// It has a column for each cell.
    Cells,
}

/// Where a quoted field that runs past its first line has its closing quote.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Closing {
    At(usize),
    Never,
    /// The text ends before that is decided.
    Unknown,
}

/// How a record ends.
pub(super) struct RecordEnd {
    pub line_end: Range<usize>,
    /// The lines after its first that a quoted field has taken.
    pub extra_lines: u64,
    pub has_unclosed_quote: bool,
}

impl Dialect {
    /// Where the first field of a line starts, unless the line is a comment.
    #[inline]
    pub fn first_field(&self, line: &[u8]) -> Option<usize> {
        if line.first().is_some_and(|&byte| starts_plainly(byte)) {
            return Some(0);
        }
        (!self.is_comment(line)).then(|| if line.starts_with(cells::BOM) { cells::BOM.len() } else { 0 })
    }

    /// Lists the fields, without their quotes, of the record whose first line is given.
    #[inline]
    pub fn split(
        &self,
        text: &[u8],
        start: usize,
        line_end: Range<usize>,
        fields: &mut Vec<Range<usize>>,
    ) -> RecordEnd {
        fields.clear();
        let mut ending = RecordEnd { line_end, extra_lines: 0, has_unclosed_quote: false };
        let mut at = start;
        loop {
            let line = &text[..ending.line_end.start];
            while line.get(at).is_some_and(|&byte| byte == b' ' || (byte == b'\t' && self.delimiter == b' '))
            {
                at += 1;
            }
            if self.delimiter == b' ' && at == line.len() {
                return ending;
            }
            let closed =
                if line.get(at) == Some(&b'"') { self.close(text, at + 1, &mut ending) } else { None };
            let delimiter = self.find_delimiter(text, closed.unwrap_or(at)..ending.line_end.start);
            fields.push(closed.map_or(at..delimiter.unwrap_or(ending.line_end.start), |quote| at + 1..quote));
            match delimiter {
                Some(delimiter) => at = delimiter + 1,
                None => return ending,
            }
        }
    }

    /// Appends the text of one field of a whole record.
    pub fn write_field(&self, record: &[u8], column: usize, out: &mut Vec<u8>) {
        // The first field is the usual one, and seldom has quotes.
        let first = self.find_delimiter(record, 0..record.len()).map(|end| &record[..end]);
        if let Some(first @ [b'#'..=b'~', ..]) = first.filter(|_| column == 0) {
            return out.extend_from_slice(first);
        }
        let mut fields = Vec::new();
        self.split(record, 0, self.newline.end_of_line(record, 0), &mut fields);
        let field = fields.get(column).map_or(&[][..], |range| &record[range.clone()]);
        out.extend(with_single_quotes(field));
    }

    #[inline(always)]
    fn find_delimiter(&self, text: &[u8], range: Range<usize>) -> Option<usize> {
        match self.delimiter {
            b' ' => find_any(text, range, *b" \t"),
            delimiter => find_any(text, range, [delimiter]),
        }
    }

    /// The quote that closes a field whose text starts at `from`.
    fn close(&self, text: &[u8], from: usize, ending: &mut RecordEnd) -> Option<usize> {
        let line = &text[from..ending.line_end.start];
        if let Some(quote) = lone_quote(line) {
            // Otherwise the quotes are part of the text, as in `"Easy" puzzles`.
            return self.ends_field(&line[quote + 1..]).then_some(from + quote);
        }
        let next = ending.line_end.end;
        match self.closing(&text[next..]) {
            Closing::At(offset) if line.len() <= MAX_RECORD => {
                ending.extra_lines += self.newline.lines(&text[next..=next + offset]).count() as u64;
                ending.line_end = self.newline.end_of_line(text, next + offset);
                Some(next + offset)
            }
            _ => {
                ending.has_unclosed_quote = true;
                None
            }
        }
    }

    /// Where a quoted field would close, if one were open at the start of `text`.
    pub fn closing(&self, text: &[u8]) -> Closing {
        let window = &text[..text.len().min(MAX_CONTINUATION)];
        for (start, end) in self.newline.lines(window) {
            let line = &window[start..end.start];
            let quote = lone_quote(line);
            if self.is_row(&line[..quote.unwrap_or(line.len())]) {
                return Closing::Never;
            }
            if let Some(quote) = quote {
                return if self.ends_field(&line[quote + 1..]) {
                    Closing::At(start + quote)
                } else {
                    Closing::Never
                };
            }
        }
        if window.len() < MAX_CONTINUATION { Closing::Unknown } else { Closing::Never }
    }

    fn ends_field(&self, after_quote: &[u8]) -> bool {
        let next = after_quote.iter().find(|&&byte| byte == self.delimiter || !byte.is_ascii_whitespace());
        next.is_none_or(|&byte| byte == self.delimiter)
    }

    /// Whether a line has a grid, sound or not, where a row has its puzzle.
    fn is_row(&self, line: &[u8]) -> bool {
        let is_delimiter = |byte: &u8| *byte == self.delimiter || (self.delimiter == b' ' && *byte == b'\t');
        let fields = || line.split(is_delimiter).filter(|field| self.delimiter != b' ' || !field.is_empty());
        let is_grid = |field: &[u8]| {
            matches!(likeness(field, self.size), Likeness::Part | Likeness::Near | Likeness::Grid)
        };
        let count = fields().count();
        match self.grid_place {
            // The commas of a list in brackets are no delimiters.
            GridPlace::Unknown => {
                (count >= self.size.cells() && !line.contains(&b'[')) || (count > 1 && fields().any(is_grid))
            }
            GridPlace::Alone => is_grid(line),
            GridPlace::Column(column) => count > 1 && fields().nth(column).is_some_and(is_grid),
            GridPlace::Cells => majority::is_most(count, self.size.cells()),
        }
    }

    /// Whether a line is marked as a comment, and is no row whose first field merely starts with `#`.
    fn is_comment(&self, line: &[u8]) -> bool {
        let line = cells::trim(line);
        let is_row = || {
            let Some(first_end) = self.find_delimiter(line, 0..line.len()) else {
                return likeness(&line[1..], self.size).is_damaged_grid();
            };
            // Between words, a number alone is no sign: a comment may start with `#1` too.
            let is_numbered = cells::whole_number(cells::trim(&line[1..first_end])).is_some()
                && (self.delimiter != b' ' || likeness(&line[first_end..], self.size) > Likeness::Unlike);
            is_numbered || self.is_row(line) || likeness(line, self.size) >= Likeness::Part
        };
        cells::is_remark(line) && !is_row()
    }
}

/// The first quote that is neither doubled nor, in mid-text, escaped with a backslash.
#[inline]
fn lone_quote(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at = find_any(text, at..text.len(), [b'"'])?;
        match text.get(at + 1) {
            Some(b'"') => at += 2,
            Some(next) if at > 0 && text[at - 1] == b'\\' && !b",;\t|".contains(next) => at += 1,
            _ => return Some(at),
        }
    }
}

/// The text of a field, with one quote for each that is doubled.
pub(super) fn with_single_quotes(field: &[u8]) -> impl Iterator<Item = u8> {
    field.chunk_by(|&a, &b| a == b'"' && b == b'"').flat_map(|run| &run[..run.len().div_ceil(2)]).copied()
}
