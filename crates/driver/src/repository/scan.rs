//! A quick look through a text for Sudoku grids, which spares most files of a repository a full read.
//!
//! The cells of a grid are written as words of one length: a word for each cell, for each row of a box, for each row, or
//! for the whole grid. So each run of such words is tried as a grid of every size that it could be.

use sudoku_audit_core::Size;

use super::repeats::{Units, is_sudoku};
use crate::record::cells;

/// What the words of a text show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    None,
    /// Small numbers that a reader may be able to put together, or a grid that could be there by chance.
    Weak,
    /// A Sudoku grid that is too large to be there by chance.
    Sure,
}

/// So many numbers may stand before the first cell, as they do in `grid[9][9] = {…}`.
const LONGEST_PREFIX: usize = 3;
/// The cells of a grid lie no more bytes apart than this, even where each is an object.
const WIDEST_GAP: usize = 120;
/// No 9×9 puzzle has fewer clues.
const FEWEST_NUMBERS: usize = 17;
/// The smallest grid has so many different digits.
const FEWEST_DIGITS: u32 = 4;
/// No cell is larger, and nor is the sum of a cage in a 9×9 grid.
const LARGEST_NUMBER: u8 = 45;
/// A grid in a comment is an example.
const COMMENT_MARKS: [&[u8]; 6] = [b"//", b"/*", b"* ", b"#", b"-- ", b"<!--"];

/// Not part of a word.
const GAP: u8 = u8::MAX;
/// The value of each byte as a cell, where 0 is a blank.
const VALUES: [u8; 256] = {
    let (mut values, mut index) = ([GAP; 256], 0);
    while index < values.len() {
        values[index] = match (index as u8).to_ascii_lowercase() {
            b'.' | b'-' | b'_' | b'*' | b'?' | b'x' => 0,
            digit @ b'0'..=b'9' => digit - b'0',
            letter @ b'a'..=b'z' => letter - b'a' + 10,
            _ => GAP,
        };
        index += 1;
    }
    values
};

pub(super) fn evidence(text: &[u8]) -> Evidence {
    let mut run = Run::default();
    let mut numbers = Numbers::default();
    let mut best = Evidence::None;
    let mut at = skip_comments(text, 0);
    while at < text.len() && best != Evidence::Sure {
        let len = text[at..].iter().take_while(|&&byte| VALUES[usize::from(byte)] != GAP).count();
        if len == 0 {
            at = match text[at] {
                b'\n' => skip_comments(text, at + 1),
                // The n of an escaped line end is no cell.
                b'\\' => at + 2,
                _ => at + 1,
            };
            continue;
        }
        let word = &text[at..at + len];
        let cell = one_cell(word);
        if let Some(number) = cell
            && word[0].is_ascii_digit()
            && numbers.add(number, at)
        {
            best = best.max(Evidence::Weak);
        }
        best = best.max(run.add(word, cell));
        at += len;
    }
    best.max(run.end())
}

/// Where the next line starts that is no comment, from the start of a line on.
fn skip_comments(text: &[u8], mut at: usize) -> usize {
    loop {
        at += text[at..].iter().take_while(|byte| b" \t".contains(byte)).count();
        if !COMMENT_MARKS.iter().any(|mark| text[at..].starts_with(mark)) {
            return at;
        }
        at += text[at..].iter().position(|&byte| byte == b'\n').map_or(text.len() - at, |len| len + 1);
    }
}

/// The value of a word that stands for a single cell.
fn one_cell(word: &[u8]) -> Option<u8> {
    match *word {
        [symbol] | [symbol @ b'0'..=b'9', b'.', b'0'] => Some(VALUES[usize::from(symbol)]),
        [tens @ b'1'..=b'4', ones @ b'0'..=b'9'] => {
            Some(10 * (tens - b'0') + ones - b'0').filter(|&number| number <= LARGEST_NUMBER)
        }
        [b'-', b'1'] => Some(0),
        [b'n' | b'N', _, _] | [b'n' | b'N', _, _, _] => cells::is_null(word).then_some(0),
        _ => None,
    }
}

/// Words that follow each other and have the same number of cells.
#[derive(Default)]
struct Run {
    cells_in_a_word: usize,
    values: Vec<u8>,
}

impl Run {
    /// If the word begins a new run, this says what the old one was.
    fn add(&mut self, word: &[u8], cell: Option<u8>) -> Evidence {
        let cells_in_a_word = if cell.is_some() { 1 } else { word.len() };
        let mut evidence = Evidence::None;
        if cells_in_a_word != self.cells_in_a_word {
            // A ruler between two bands of boxes does not end a grid.
            let is_ruler = word.iter().all(|&byte| byte == b'-') && cells_in_a_word > 1;
            // Nor does a word such as `intArrayOf` between two rows.
            let is_after_row = self.cells_in_a_word == 1
                && self.values.len().is_multiple_of(Size::Nine.side())
                && !self.values.is_empty();
            if is_ruler || (is_after_row && word.iter().all(u8::is_ascii_alphabetic)) {
                return evidence;
            }
            evidence = self.end();
            self.cells_in_a_word = cells_in_a_word;
        }
        match cell {
            Some(value) => self.values.push(value),
            None => self.values.extend(word.iter().map(|&byte| VALUES[usize::from(byte)])),
        }
        evidence
    }

    fn end(&mut self) -> Evidence {
        let mut best = Evidence::None;
        for &size in Size::ALL.iter().filter(|size| self.values.len() + size.side() >= size.cells()) {
            best = best.max(self.as_grids(size));
        }
        self.values.clear();
        best
    }

    fn as_grids(&self, size: Size) -> Evidence {
        let values = &self.values;
        let width = self.cells_in_a_word;
        let mut candidates = Vec::new();
        if width.is_multiple_of(size.cells()) && (width == size.cells() || size >= Size::Nine) {
            candidates.extend(values.chunks(size.cells()));
        } else if width.abs_diff(size.cells()) <= size.side() {
            candidates.extend(values.chunks(width));
        } else if [1, size.box_width(), size.side()].contains(&width) {
            let starts =
                (0..=LONGEST_PREFIX).map(|words| words * width).chain(values.len().checked_sub(size.cells()));
            candidates.extend(starts.filter_map(|start| values.get(start..start + size.cells())));
            // Nothing marks where one grid ends, so the first is also tried with a word or a row less, and with a word more.
            let lengths = [size.cells() - size.side(), size.cells() - width, size.cells() + width];
            candidates.extend(lengths.iter().filter_map(|&len| values.get(..len)));
        }
        let judge = |grid: &[u8]| {
            if grid.len() == size.cells() { judge(grid, size) } else { judge_damaged(grid, size) }
        };
        candidates.into_iter().map(judge).max().unwrap_or(Evidence::None)
    }
}

fn judge(values: &[u8], size: Size) -> Evidence {
    if !is_sudoku(values, size, Units::Lines) {
        Evidence::None
    } else if size >= Size::Nine && is_sudoku(values, size, Units::LinesAndBoxes) {
        Evidence::Sure
    } else {
        Evidence::Weak
    }
}

/// Some cells were lost or added in one place. Each row is tried as that place, with blanks for what was lost.
fn judge_damaged(values: &[u8], size: Size) -> Evidence {
    if size < Size::Nine {
        return Evidence::None;
    }
    let lost = vec![0; size.cells().saturating_sub(values.len())];
    let added = values.len().saturating_sub(size.cells());
    let mended = |at: usize| [&values[..at], &lost, &values[at + added..]].concat();
    let places = (0..size.cells()).step_by(size.side());
    places.map(|at| judge(&mended(at), size)).max().unwrap_or(Evidence::None)
}

/// Small numbers that lie near each other, with any words between them.
#[derive(Default)]
struct Numbers {
    count: usize,
    /// A bit for each different one.
    seen: u64,
    last_at: usize,
}

impl Numbers {
    /// Says whether they are now enough for a grid.
    fn add(&mut self, number: u8, at: usize) -> bool {
        if at - self.last_at > WIDEST_GAP {
            *self = Numbers::default();
        }
        *self = Numbers { count: self.count + 1, seen: self.seen | 1 << number, last_at: at };
        self.count >= FEWEST_NUMBERS && (self.seen >> 1).count_ones() >= FEWEST_DIGITS
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::joined;

    const P: &str = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";

    fn parts(len: usize, between: &str) -> String {
        joined((0..81).step_by(len).map(|start| &P[start..start + len]), between)
    }

    #[test]
    fn a_grid_is_found_however_it_is_cut_into_words() {
        let letters: String =
            P.chars().map(|c| c.to_digit(10).map_or(c, |digit| (b'@' + digit as u8).into())).collect();
        for text in [
            format!("a = '{P}'"),
            format!("a = '{}{}'", &P[..40], &P[41..]),
            format!("a = '{}'", parts(9, "\\n")),
            format!("int a[9][9] = {{{}}};", parts(1, ", ").replace('.', "0")),
            format!("[{}]", parts(1, ",").replace('.', "null")),
            parts(3, "|"),
            parts(1, ",").replacen("6,", "", 1),
            parts(9, "\n")[10..].to_owned(),
            P.repeat(3),
            joined(
                (0..9).map(|row| format!("intArrayOf({})", joined(P[9 * row..][..9].chars(), ", "))),
                ",\n",
            ),
            joined(P[..36].chars().chain(P[45..].chars()), ","),
            parts(9, "\n-----------\n"),
            letters,
        ] {
            assert_eq!(evidence(text.as_bytes()), Evidence::Sure, "{text}");
        }
    }

    #[test]
    fn other_digits_are_no_grid() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let hash: String = (0..81).map(|_| random.digit(10)).collect();
            let floats = joined((0..200).map(|_| format!("{:.7}", random.f64())), ",");
            let text = format!("{hash}\n{floats}\n// {P}\n");
            assert_eq!(evidence(text.as_bytes()), Evidence::None, "{text}");
        }
        let counting = joined((0..200).map(|number| number % 10), ", ");
        assert_eq!(evidence(counting.as_bytes()), Evidence::Weak);
        assert_eq!(evidence(b"a = '1..4.4..2..3..2.' \\"), Evidence::Weak);
    }
}
