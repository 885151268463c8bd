//! The fields of a delimited record.
//!
//! This is not left to a CSV library, because of what a stray quote must cost: one record. A quoted
//! field runs on over line ends only if it closes properly before anything that looks like a grid.
//! That rule looks only ahead, so it also tells where a file can be cut for several threads.

use std::ops::Range;

use sudoku_audit_core::Size;

use super::MAX_RECORD;
use super::newline::Newline;
use crate::layout::cells;
use crate::layout::search::find_any;

/// How far a quoted field may run past the end of its first line.
pub(super) const MAX_CONTINUATION: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dialect {
    /// A space stands for any run of white space.
    pub delimiter: u8,
    pub newline: Newline,
    pub size: Size,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Closing {
    At(usize),
    Never,
    /// The text ends before that is decided.
    Unknown,
}

/// How a record ends.
pub(super) struct Ending {
    pub line_end: Range<usize>,
    pub extra_lines: u64,
    pub has_unclosed_quote: bool,
}

impl Dialect {
    /// Lists the fields, without their quotes, of the record whose first line is given.
    #[inline]
    pub fn split(
        &self,
        text: &[u8],
        start: usize,
        line_end: Range<usize>,
        fields: &mut Vec<Range<usize>>,
    ) -> Ending {
        fields.clear();
        let mut ending = Ending { line_end, extra_lines: 0, has_unclosed_quote: false };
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

    #[inline(always)]
    fn find_delimiter(&self, text: &[u8], range: Range<usize>) -> Option<usize> {
        match self.delimiter {
            b' ' => find_any(text, range, *b" \t"),
            delimiter => find_any(text, range, [delimiter]),
        }
    }

    /// The quote that closes a field whose text starts at `from`.
    fn close(&self, text: &[u8], from: usize, ending: &mut Ending) -> Option<usize> {
        let line = &text[from..ending.line_end.start];
        if let Some(quote) = lone_quote(line) {
            // Otherwise the quotes are part of the text, as in `"Easy" puzzles`.
            return self.ends_field(&line[quote + 1..]).then_some(from + quote);
        }
        let holds_record = self.resembles_record(line) && self.find_delimiter(line, 0..line.len()).is_some();
        let next = ending.line_end.end;
        match self.closing(&text[next..]) {
            Closing::At(offset) if !holds_record && line.len() <= MAX_RECORD => {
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
            if self.resembles_record(&line[..quote.unwrap_or(line.len())]) {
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

    fn resembles_record(&self, line: &[u8]) -> bool {
        let cells = self.size.cells();
        cells::has_run(line, cells.min(40), self.size)
            || (self.delimiter != b' ' && memchr::memchr_iter(self.delimiter, line).count() + 1 >= cells)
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
