//! What one line is, in text that has a row of a grid on each.

use std::borrow::Cow;

use sudoku_audit_core::Size;

use crate::choices::Alphabet;
use crate::majority;
use crate::record::{Likeness, Spelling, cells, is_date, is_garbled, likeness};
use crate::search::{byte_set, find_any};
use crate::words::decode;

const BRACKETS: &[u8] = b"[]{}()";
/// A line with no bar and no more marks than this is taken for the number of a grid. That hides nothing:
/// had it been a row, its grid would be reported as short of one.
const LONGEST_NUMBERING: usize = 2;
/// A line is mostly cells if it has at least this many for each other mark.
const CELLS_FOR_EACH_FOREIGN: usize = 3;

/// What may stand between the cells of a row that has no delimiters.
const IS_BORDER: [bool; 256] = byte_set(b" \t\r\x0b\x0c|!:+\"[]{}()");

/// The choices that a line alone does not settle.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub spelling: Spelling,
    /// A row of dashes is blanks, not a rule.
    pub has_dash_rows: bool,
    /// An empty field is a blank, so a delimiter at the end of a row may come before one.
    pub has_empty_cells: bool,
    /// A row of bare delimiters follows each grid, and is not the next one's row of blanks.
    pub has_delimiter_gaps: bool,
    /// The first row heads the columns.
    pub has_header: bool,
    /// How many lines at the start give the count and the size.
    pub opening_lines: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LineKind {
    Row,
    DamagedRow,
    /// A whole grid on one line, sound or not.
    Grid,
    /// A drawn rule, or brackets.
    Rule,
    Gap,
    Comment,
    Title,
}

impl Style {
    /// If the line is a row, its cells are appended.
    pub fn classify(&self, raw: &[u8], cells: &mut Vec<u8>) -> LineKind {
        if self.plain_row(raw, cells) {
            return LineKind::Row;
        }
        let (line, size) = (cells::trim(raw), self.spelling.size);
        if line.is_empty() && memchr::memchr_iter(b'\t', raw).count() + 1 != size.side() {
            return LineKind::Gap;
        }
        if cells::is_remark(line) && !is_garbled(line) {
            return LineKind::Comment;
        }
        let is_ruler = cells::is_ruler(line);
        if (!is_ruler || (self.has_dash_rows && !line.contains(&b'+'))) && self.row(raw, cells) {
            LineKind::Row
        } else if is_ruler || line.iter().all(|byte| b"[]{}(),;%*+|_ ".contains(byte)) {
            LineKind::Rule
        } else if self.is_one_line_grid(line) {
            LineKind::Grid
        } else if self.is_damaged_row(line) {
            LineKind::DamagedRow
        } else {
            LineKind::Title
        }
    }

    /// A shortcut for the usual row, of digits and dots among spaces and bars. It declines without a trace.
    #[inline]
    pub fn plain_row(&self, line: &[u8], cells: &mut Vec<u8>) -> bool {
        /// The line must fit, since the index wraps around in place of a bounds check.
        const ROOM: usize = 64;
        if self.spelling != Spelling::digits(Size::Nine) || line.len() >= ROOM {
            return false;
        }
        let mut row = [0; ROOM];
        let mut len = 0;
        let mut is_plain = true;
        for &byte in line {
            let is_cell = byte.is_ascii_digit() | (byte == b'.');
            row[len % ROOM] = byte;
            len += usize::from(is_cell);
            is_plain &= is_cell | (byte == b' ') | (byte == b'|');
        }
        let is_row = is_plain && len == Size::Nine.side();
        if is_row {
            cells.extend_from_slice(&row[..Size::Nine.side()]);
        }
        is_row
    }

    /// Whether a title has a mark for each cell of a row.
    pub fn is_row_long(&self, line: &[u8]) -> bool {
        let is_mark = |c: &char| !c.is_whitespace() && !matches!(c, '|' | ',' | ';');
        let marks = if line.is_ascii() {
            line.iter().map(|&byte| char::from(byte)).filter(is_mark).count()
        } else {
            decode(line).chars().filter(is_mark).count()
        };
        marks == self.spelling.size.side()
    }

    /// Whether some text has a cell, and otherwise only what stands between cells.
    pub fn could_start_row(&self, text: &[u8]) -> bool {
        let is_cell = |&byte: &u8| self.spelling.is_cell(byte);
        let is_gap = |byte: &u8| IS_BORDER[usize::from(*byte)] || b",;".contains(byte);
        text.iter().any(is_cell) && text.iter().all(|byte| is_cell(byte) || is_gap(byte))
    }

    fn is_one_line_grid(&self, line: &[u8]) -> bool {
        let size = self.spelling.size;
        line.len() >= size.cells() * 3 / 4 && likeness(line, size) >= Likeness::Part
    }

    fn is_damaged_row(&self, line: &[u8]) -> bool {
        let side = self.spelling.size.side();
        let marks: Vec<u8> = line.iter().copied().filter(|byte| !b" \t|,;".contains(byte)).collect();
        let foreign: Vec<u8> = marks.iter().copied().filter(|&byte| !self.spelling.is_cell(byte)).collect();
        let cells = marks.len() - foreign.len();
        let is_mostly_cells =
            majority::is_at_least_half(cells, side) && cells >= CELLS_FOR_EACH_FOREIGN * foreign.len();
        let is_number = line.strip_suffix(b".").unwrap_or(line).iter().all(u8::is_ascii_digit);
        let is_cut_row = foreign.is_empty() && !is_number;
        // One foreign character all over, such as O for 0.
        let has_one_wrong_symbol = marks.len() == side
            && cells::distinct_bytes(&foreign) == 1
            && marks.iter().any(u8::is_ascii_alphanumeric);
        let numbers = || line.split(|byte| b" \t,;".contains(byte)).filter(|word| !word.is_empty());
        let has_other_numbers =
            numbers().count() == side && numbers().all(|word| cells::number(word).is_some());
        let is_lost = cells::is_null(line)
            || cells::is_scientific(line)
            || cells::is_spreadsheet_error(line)
            || is_garbled(line);
        let could_be_numbering = marks.len() <= LONGEST_NUMBERING && !line.contains(&b'|');
        ((is_mostly_cells || is_cut_row) && !could_be_numbering && !is_date(line))
            || has_one_wrong_symbol
            || has_other_numbers
            || is_lost
    }

    /// Appends the cells of a row, or nothing.
    fn row(&self, raw: &[u8], cells: &mut Vec<u8>) -> bool {
        let (line, start) = (without_box_drawing(raw), cells.len());
        let attempt = |read: &dyn Fn(&mut Vec<u8>) -> bool, cells: &mut Vec<u8>| {
            let is_row = read(cells) && cells.len() - start == self.spelling.size.side();
            cells.truncate(if is_row { cells.len() } else { start });
            is_row
        };
        let delimiter = find_any(&line, 0..line.len(), *b",;").or_else(|| memchr::memchr(b'\t', &line));
        delimiter.is_some_and(|at| attempt(&|cells| self.delimited(&line, line[at], cells), cells))
            || attempt(&|cells| self.characters(&line, cells), cells)
            || attempt(&|cells| self.symbols(words(&line), cells), cells)
    }

    fn delimited(&self, line: &[u8], delimiter: u8, cells: &mut Vec<u8>) -> bool {
        let line = &line[..line.iter().rposition(|byte| b"]})".contains(byte)).unwrap_or(line.len())];
        let last = line.iter().rposition(|&byte| byte == delimiter).unwrap_or(line.len());
        let is_last_a_cell =
            self.has_empty_cells && memchr::memchr_iter(delimiter, line).count() < self.spelling.size.side();
        let ends_empty = cells::trim(line.get(last + 1..).unwrap_or_default()).is_empty();
        let line = if ends_empty && !is_last_a_cell { &line[..last] } else { line };
        self.symbols(line.split(|&byte| byte == delimiter).map(unbracketed), cells)
    }

    /// A character for each cell, however they are grouped.
    fn characters(&self, line: &[u8], cells: &mut Vec<u8>) -> bool {
        // Where a cell may take two characters, a row that lacks a cell could still have the right number of
        // characters.
        let is_evenly_grouped = || words(line).map(<[u8]>::len).min() == words(line).map(<[u8]>::len).max();
        let has_numbers = match self.spelling.alphabet {
            Alphabet::PlusOne | Alphabet::MinusOne => true,
            Alphabet::ZeroBased if words(line).any(|word| word == b"-1") => true,
            _ => self.spelling.size > Size::Nine && !is_evenly_grouped(),
        };
        let mut marks = line.iter().filter(|&&byte| !IS_BORDER[usize::from(byte)]);
        !has_numbers
            && marks.all(|&byte| self.spelling.symbol_of(byte).map(|symbol| cells.push(symbol)).is_some())
    }

    fn symbols<'t>(&self, mut tokens: impl Iterator<Item = &'t [u8]>, cells: &mut Vec<u8>) -> bool {
        tokens.all(|token| cells::symbol(token, self.spelling).map(|symbol| cells.push(symbol)).is_some())
    }
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| IS_BORDER[usize::from(byte)]).filter(|word| !word.is_empty())
}

fn unbracketed(field: &[u8]) -> &[u8] {
    let is_kept = |byte: &u8| !BRACKETS.contains(byte) && !byte.is_ascii_whitespace();
    let start = field.iter().position(is_kept).unwrap_or(field.len());
    cells::bare(&field[start..field.iter().rposition(is_kept).map_or(start, |last| last + 1)])
}

fn without_box_drawing(line: &[u8]) -> Cow<'_, [u8]> {
    if line.is_ascii() {
        return Cow::Borrowed(line);
    }
    let is_border =
        |c: char| matches!(c, '\u{2500}'..='\u{257f}' | '\u{feff}') || (c.is_whitespace() && !c.is_ascii());
    decode(line).replace(is_border, " ").into_bytes().into()
}
