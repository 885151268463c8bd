//! Whether some text could be a grid, or a damaged one.
//!
//! Outside a column or a list of records, this alone tells a record from a title, a comment or a note.
//! It looks at the shape of the text, and never at the rules. The tests have a table of examples.

use sudoku_audit_core::{Size, Symbols};

use super::cells;
use super::spelling::Spelling;
use crate::search::{SHORT, has_any};

/// So many cells in a row are no accident in a line of prose. It is a 4×4 grid less two.
const SCRAP_CELLS: usize = 14;
/// Half a 4×4 grid would be any date or id, so a part has at least this many cells.
pub(super) const LEAST_PART: usize = 12;
/// Bare cells beside grids are a cut grid if they are more than one in this many of a whole one.
const CUT_ONE_IN: usize = 4;
/// A grid is nearly whole if it lacks no more than one cell in this many.
const NEAR_ONE_IN: usize = 20;
/// A word is a run of cells if no more than one character in this many is foreign.
pub(super) const FOREIGN_ONE_IN: usize = 5;
/// A word of more characters than a SHA-1 is read with all nine digits, whatever the size.
const LONGER_THAN_IDS: usize = 40;
/// A word of more characters than a SHA-512 is read with the letters of a 16×16 grid too.
const LONGER_THAN_HASHES: usize = 128;
/// A number that is no cell takes this many off a list's count, so lists of indices never add up.
const STRAY_NUMBER_COST: usize = 4;
/// Punctuation of up to this many bytes does not interrupt a list of cells.
const LONGEST_PUNCTUATION: usize = 3;
/// Besides its digits, a grid in foreign symbols may have this many others, such as its blank.
const SPARE_SYMBOLS: usize = 2;
/// What stands between cells, rows, fields and words.
const SEPARATORS: &[u8] = b" \t\r\n,;:|/\\[](){}<>\"'=";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// Words, a date, or nothing.
    Unlike,
    /// What may be left of a record: a few cells, bare numbers, a null.
    Scrap,
    /// Over half of a grid, a grid in other symbols or of another size, or one turned into a number.
    Part,
    /// All but a few cells of a grid, or more cells than a grid has.
    Near,
    /// A grid, or nearly one, among words.
    Within,
    Grid,
}

impl Likeness {
    pub fn is_damaged_grid(self) -> bool {
        matches!(self, Likeness::Part | Likeness::Near)
    }
}

pub fn likeness(text: &[u8], size: Size) -> Likeness {
    if cells::grid(text, Spelling::digits(size)).is_some() {
        return Likeness::Grid;
    }
    let text = cells::bare(text);
    let mut measure = Measure { is_delimited: has_any(text, *b",;\t"), ..Measure::default() };
    text.split(|byte| SEPARATORS.contains(byte))
        .filter(|word| !word.is_empty())
        .for_each(|word| measure.add(word, size));

    if measure.cells >= nearly_all(size) {
        if measure.has_words { Likeness::Within } else { Likeness::Near }
    } else if measure.blurred_cells.max(measure.cells) >= least_part(size) || is_disguised_grid(text, size) {
        Likeness::Part
    } else if measure.blurred_cells.max(measure.cells) >= SCRAP_CELLS || is_remnant(text, &measure, size) {
        Likeness::Scrap
    } else {
        Likeness::Unlike
    }
}

/// Whether text holds a whole grid or nearly. Short text costs only a comparison.
#[inline]
pub fn holds_grid(text: &[u8], size: Size) -> bool {
    text.len() >= nearly_all(size) && likeness(text, size) >= Likeness::Near
}

/// Whether text is nothing but cells, and over a quarter of a grid. Beside grids, that is one which was cut.
pub fn is_cut_grid(text: &[u8], size: Size) -> bool {
    let text = cells::bare(text);
    let mut cells = 0;
    let mut words = text.split(|byte| SEPARATORS.contains(byte)).filter(|word| !word.is_empty());
    let is_list = has_any(text, *b",");
    let is_cells = |word: &[u8]| {
        let is_run = !is_list && word.iter().all(|&byte| Symbols::Digits.value(byte, size).is_some());
        let count = cells_as_item(word, size, true).or(is_run.then_some(word.len()));
        cells += count.unwrap_or(0);
        count.is_some()
    };
    text.iter().any(u8::is_ascii_digit)
        && words.all(is_cells)
        && cells * CUT_ONE_IN > size.cells()
        && cells >= LEAST_PART
}

/// The likeness where the size is not known yet.
pub fn likeness_in_any_size(text: &[u8]) -> Likeness {
    // A 16×16 grid has letters, so any name would be a scrap of one and a hash a part. That size therefore
    // counts only for a long text, and only from a part up.
    let lettered = (text.len() > LONGER_THAN_HASHES).then(|| likeness(text, Size::Sixteen));
    let others = [Size::Four, Size::Six, Size::Nine].map(|size| likeness(text, size));
    others
        .into_iter()
        .chain(lettered.filter(|&found| found >= Likeness::Part))
        .fold(Likeness::Unlike, Likeness::max)
}

/// Whether text has the zeros that a crash leaves where part of a file was never written.
#[inline]
pub fn has_hole(text: &[u8]) -> bool {
    /// A crash loses whole sectors. The shortcuts read only shorter fields, so they need not look for holes.
    const HOLE: [u8; SHORT] = [0; SHORT];
    memchr::memchr(0, text).is_some_and(|at| memchr::memmem::find(&text[at..], &HOLE).is_some())
}

/// Whether a line is a hole, UTF-16 or binary data, in which no reader can see a grid. One NUL is a stray byte.
pub fn is_garbled(line: &[u8]) -> bool {
    memchr::memchr_iter(0, line).nth(1).is_some()
}

/// Whether text starts as `2024-01-31` does.
pub fn is_date(text: &[u8]) -> bool {
    /// A date and a time to the nanosecond, with its zone.
    const LONGEST: usize = 35;
    let is_start = |start: &[u8; 10]| {
        matches!(start, [b'1' | b'2', _, _, _, b'-' | b'/', b'0' | b'1', _, b'-' | b'/', b'0'..=b'3', _])
            && start.iter().filter(|byte| byte.is_ascii_digit()).count() == start.len() - 2
    };
    text.len() <= LONGEST
        && text.first_chunk().is_some_and(is_start)
        && matches!(text.get(10), None | Some(b' ' | b'T' | b',' | b';' | b'\t'))
}

#[inline]
pub(super) fn nearly_all(size: Size) -> usize {
    size.cells() - size.cells() / NEAR_ONE_IN
}

/// The fewest cells that are a [`Likeness::Part`].
fn least_part(size: Size) -> usize {
    (size.cells() / 2 + 1).max(LEAST_PART)
}

/// What the words of some text add up to.
#[derive(Default)]
struct Measure {
    /// The most cells that follow each other, in one word or in a list.
    cells: usize,
    /// The same within a word, with foreign characters among them.
    blurred_cells: usize,
    /// The cells of the list that the last word belongs to.
    list: usize,
    has_words: bool,
    has_cells_or_numbers: bool,
    /// Whether three digits are a number in a list, and not the row of a box.
    is_delimited: bool,
}

impl Measure {
    fn add(&mut self, word: &[u8], size: Size) {
        if let Some(cells) = cells_as_item(word, size, self.is_delimited) {
            self.list += cells;
            // A list of lone letters is more likely a header.
            self.has_cells_or_numbers |= !word[0].is_ascii_alphabetic() || cells::is_null(word);
            self.cells = self.cells.max(if self.has_cells_or_numbers { self.list } else { 0 });
        } else if let Some(number) = cells::number(word) {
            self.list = self.list.saturating_sub(STRAY_NUMBER_COST);
            self.has_cells_or_numbers = true;
            // A spreadsheet may have made this number of a grid, if it has enough digits.
            let was_long =
                cells::is_scientific(word) && number.log10() + 1.0 >= least_part(size.min(Size::Nine)) as f64;
            self.blurred_cells = self.blurred_cells.max(if was_long { least_part(size) } else { 0 });
            if word.iter().all(u8::is_ascii_digit) {
                self.add_run(word, size);
            }
        } else if word.iter().any(u8::is_ascii_alphanumeric)
            || (word.len() > LONGEST_PUNCTUATION && !cells::is_ruler(word))
        {
            self.list = 0;
            let is_run = !is_date(word) && self.add_run(word, size);
            self.has_cells_or_numbers |= is_run;
            self.has_words |= !is_run;
        }
    }

    /// Counts the cells in a word, and says whether it is mostly cells.
    fn add_run(&mut self, word: &[u8], size: Size) -> bool {
        let size = match word.len() {
            len if len > LONGER_THAN_HASHES => Size::Sixteen,
            len if len > LONGER_THAN_IDS => size.max(Size::Nine),
            _ => size,
        };
        let is_foreign = |byte: &u8| Symbols::Digits.value(*byte, size).is_none();
        let runs = word.split(is_foreign).filter(|run| run.iter().any(u8::is_ascii_digit));
        self.cells = self.cells.max(runs.map(<[u8]>::len).max().unwrap_or(0));

        let foreign = || word.iter().filter(|byte| is_foreign(byte));
        // One foreign character all over, such as O for 0, is still a grid.
        let has_one_stranger = word.len() >= SCRAP_CELLS && foreign().min() == foreign().max();
        let is_run = foreign().count() * FOREIGN_ONE_IN <= word.len() || has_one_stranger;
        if is_run && word.iter().any(u8::is_ascii_digit) {
            self.blurred_cells = self.blurred_cells.max(word.len());
        }
        is_run
    }
}

/// The cells that a word stands for as an item of a list: one, a box's row, or a whole row.
fn cells_as_item(word: &[u8], size: Size, is_delimited: bool) -> Option<usize> {
    let is_all_cells = |size| word.iter().all(|&byte| Symbols::Digits.value(byte, size).is_some());
    if (word.len() == size.side() && is_all_cells(size))
        || (word.len() == size.box_width() && !is_delimited && is_all_cells(size.min(Size::Nine)))
    {
        return Some(word.len());
    }
    // Some spellings have -1 for a blank, or every value one too high.
    let is_small = |number: f64| number.fract() == 0.0 && (-1.0..=size.side() as f64 + 1.0).contains(&number);
    let is_cell = match word {
        [symbol] if !symbol.is_ascii_digit() => symbol.is_ascii_alphabetic() || is_all_cells(size),
        _ => cells::is_null(word) || cells::number(word).is_some_and(is_small),
    };
    is_cell.then_some(1)
}

/// A grid's length in few symbols, or a grid of another size. The 4×4 ones are too short to tell.
fn is_disguised_grid(text: &[u8], size: Size) -> bool {
    (size > Size::Four && text.len() == size.cells() && has_few_symbols(text, size))
        || cells::any_grid(text).is_some_and(|grid| grid.size() > Size::Four)
}

fn has_few_symbols(text: &[u8], size: Size) -> bool {
    cells::distinct_bytes(text) <= size.side() + SPARE_SYMBOLS
}

/// Whether short or foreign text is more likely the remains of a record than something that a person wrote.
fn is_remnant(text: &[u8], measure: &Measure, size: Size) -> bool {
    let first_word = text.split(|byte| SEPARATORS.contains(byte)).next().unwrap_or_default();
    let is_one_long_word =
        text.len().abs_diff(size.cells()) <= size.side() && size >= Size::Nine && !text.contains(&b' ');
    let has_rows_of_few_symbols = || {
        let mut rows = text.split(|byte| SEPARATORS.contains(byte));
        rows.clone().count() == size.side()
            && rows.all(|row| row.len() == size.side())
            && has_few_symbols(text, size)
    };
    (measure.has_cells_or_numbers && !measure.has_words && !is_date(text))
        || has_rows_of_few_symbols()
        || (is_one_long_word && !text.iter().any(|byte| b",;\t|".contains(byte)) && !cells::is_ruler(text))
        || (!text.is_empty() && cells::is_null(text))
        || [&b"null"[..], b"nan"].iter().any(|null| first_word.eq_ignore_ascii_case(null))
        || text.split(|byte| b",;\t".contains(byte)).any(cells::is_spreadsheet_error)
        || text.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

#[cfg(test)]
mod tests {
    use super::Likeness::*;
    use super::*;
    use crate::words::joined;

    const GRID: &str = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";

    #[test]
    fn examples() {
        let list = |text: &str| joined(text.chars(), ", ");
        let examples = [
            (Unlike, String::new()),
            (Unlike, "My 500 hardest puzzles".into()),
            (Unlike, "2024-01-31".into()),
            (Unlike, "2024/01/31 10:20:30".into()),
            (Unlike, "x,y".into()),
            (Unlike, "=".repeat(81 - 1)),
            (Unlike, joined((0..81).map(|cell| format!("c{cell}")), ",")),
            (Unlike, "c6c504be438fb66278504b4b5c158d227597167ca0e06406f30a1398479ff449".into()),
            (Scrap, "null".into()),
            (Scrap, "7,#N/A".into()),
            (Scrap, "0042".into()),
            (Scrap, GRID[..5].into()),
            (Scrap, format!("{} rated hard", &GRID[..20])),
            (Scrap, "1OO4O4OO2OO3OO2O".into()),
            (Scrap, joined(0..162, ",")),
            (Part, "1E999".into()),
            (Scrap, joined([0.123_456_789; 81], ",")),
            (Part, GRID[..60].into()),
            (Part, GRID.replace('.', "O")),
            (Part, "8.3E+79".into()),
            (Part, "q".repeat(81)),
            (Part, "123456".repeat(6)),
            (Near, GRID[1..].into()),
            (Near, GRID.repeat(2)),
            (Near, list(GRID).replace('.', "-1")),
            (Near, list(GRID).replace('.', "O")),
            (Within, format!("https://example.org/play?s={GRID}")),
            (Within, format!("Fill in {}, please", list(GRID))),
            (Grid, GRID.into()),
            (Grid, format!("[{}]", list(GRID))),
        ];
        for (expected, text) in examples {
            assert_eq!(likeness(text.as_bytes(), Size::Nine), expected, "{text}");
        }
    }
}
