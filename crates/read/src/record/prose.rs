//! Grids among words: in a prompt, a chat message, a link or a paragraph.
//!
//! Cells that follow each other in a line are a *run*. A long run is a grid, and shorter ones on
//! successive lines are its rows. What adds up to much of a grid, but not to a whole one, is a damaged
//! grid, so that an example elsewhere in the text cannot stand in for it.

use std::borrow::Cow;
use std::mem;
use std::ops::Range;

use sudoku_audit_core::{Grid, Size};

use super::cells;
use super::likeness::{FOREIGN_ONE_IN, LEAST_PART};
use super::schema::Role;
use super::spelling::Spelling;
use crate::majority;
use crate::search::byte_set;

/// Rows are a damaged grid if they have more than one in this many of its cells. Half would be too many,
/// since a ruined row in the middle leaves two parts of less than that.
const ROWS_PART_ONE_IN: usize = 3;
/// A row may have a label of so many words, as `Row 1:` is.
const LABEL_WORDS: usize = 2;
/// What may stand between the cells of a run. So may anything outside ASCII, which draws boxes.
const IS_GAP: [bool; 256] = byte_set(b" \t\r\n,;|/\\+[](){}\"'");

/// A grid, or what is left of one.
pub struct Sighting {
    pub span: Range<usize>,
    pub cells: Vec<u8>,
    pub is_whole: bool,
}

/// The cells of the one grid in some text, however often it stands there. A puzzle and a right solution of it
/// agree, and `role` says which of them is wanted.
pub fn only_grid(text: &[u8], spelling: Spelling, role: Role) -> Result<Vec<u8>, &'static str> {
    let text = with_line_ends(text);
    let mut sightings = sightings(&text, spelling);
    let (first, last) = sightings.first().zip(sightings.last()).ok_or("the text holds no grid")?;
    let mut around = text[..first.span.start].iter().chain(&text[last.span.end..]);
    let has_words_between =
        |two: &[Sighting]| text[two[0].span.end..two[1].span.start].iter().any(u8::is_ascii_alphabetic);
    let has_words = around.any(u8::is_ascii_alphanumeric) || sightings.windows(2).any(has_words_between);
    let grid = |sighting: &Sighting| {
        Grid::from_bytes(&sighting.cells, spelling.size, spelling.symbols())
            .ok()
            .filter(|_| sighting.is_whole && has_words)
    };
    let grids: Option<Vec<Grid>> = sightings.iter().map(grid).collect();
    let grids = grids.ok_or("a grid in the text has an invalid symbol or the wrong number of cells")?;
    let by_clues = |&nth: &usize| grids[nth].clues();
    let open = (0..grids.len()).min_by_key(by_clues).unwrap_or_default();
    let full = (0..grids.len()).max_by_key(by_clues).unwrap_or_default();
    let is_solution =
        grids[full].is_complete() && grids[full].is_valid() && keeps_givens(&grids[open], &grids[full]);
    if grids.iter().any(|grid| *grid != grids[open] && !(is_solution && *grid == grids[full])) {
        return Err("the text holds several grids that disagree");
    }
    Ok(sightings.swap_remove(if role == Role::Solution { full } else { open }).cells)
}

#[inline]
pub(super) fn keeps_givens(puzzle: &Grid, grid: &Grid) -> bool {
    grid.size() == puzzle.size()
        && puzzle.values().iter().zip(grid.values()).all(|(&given, &value)| given == 0 || given == value)
}

/// The text with a real line end for each `\n`, which was escaped once too often.
pub(super) fn with_line_ends(original: &[u8]) -> Cow<'_, [u8]> {
    let mut text = Cow::Borrowed(original);
    for at in memchr::memmem::find_iter(original, br"\n") {
        text.to_mut()[at..at + 2].copy_from_slice(b" \n");
    }
    text
}

/// The grids in some text, in order.
pub fn sightings(text: &[u8], spelling: Spelling) -> Vec<Sighting> {
    let mut finder = Finder { text, spelling, rows: Vec::new(), found: Vec::new() };
    let (mut start, mut depth) = (0, 0usize);
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'[' => depth += 1,
            b']' => depth = depth.saturating_sub(1),
            // A list goes on over line ends.
            b'\n' if depth == 0 => finder.line(mem::replace(&mut start, at + 1)..at),
            _ => {}
        }
    }
    finder.line(start..text.len());
    finder.end_rows();
    // A pattern of blanks shows the form of an answer.
    let is_given = |&cell: &u8| spelling.symbols().value(cell, spelling.size) != Some(0);
    finder.found.retain(|grid| grid.cells.iter().any(is_given));
    finder.found
}

/// Cells that follow each other in a line.
#[derive(Default)]
struct CellRun {
    span: Range<usize>,
    cells: Vec<u8>,
    /// Whether it has a foreign character, or a bracket that closes within a row.
    is_damaged: bool,
    /// Whether its line has more words than a label does.
    is_in_sentence: bool,
}

struct Finder<'a> {
    text: &'a [u8],
    spelling: Spelling,
    /// The short runs of the last lines, which may add up to a grid.
    rows: Vec<CellRun>,
    found: Vec<Sighting>,
}

impl Finder<'_> {
    fn line(&mut self, line: Range<usize>) {
        let (size, text) = (self.spelling.size, self.text[line.clone()].trim_ascii());
        if text.is_empty() || (cells::is_ruler(text) && !cells::is_row_of_dashes(text, size)) {
            // Between two bands of boxes, a gap or a rule is part of the grid.
            if self.rows.len() >= size.side() || !self.rows.len().is_multiple_of(size.box_height()) {
                self.end_rows();
            }
            return;
        }
        let (mut runs, words) = self.runs(line.clone());
        runs.retain(|run| majority::is_most(run.cells.len(), size.side()));
        if runs.len() == 1 && !is_long(runs[0].cells.len(), size) {
            let is_in_sentence = words > LABEL_WORDS;
            let starts_grid =
                is_in_sentence && !self.text[runs[0].span.end..line.end].iter().any(u8::is_ascii_alphabetic);
            if is_in_sentence && (starts_grid || self.rows.len() >= size.side()) {
                self.end_rows();
            }
            return self.rows.push(CellRun { is_in_sentence, ..runs.remove(0) });
        }
        self.end_rows();
        let grids = runs.into_iter().filter(|run| is_long(run.cells.len(), size));
        self.found.extend(grids.map(|CellRun { span, cells, is_damaged, .. }| Sighting {
            span,
            is_whole: !is_damaged && cells.len() == size.cells(),
            cells,
        }));
    }

    /// Makes a sighting of the rows so far, if they are enough, and starts afresh.
    fn end_rows(&mut self) {
        let (size, all) = (self.spelling.size, mem::take(&mut self.rows));
        // The sentence above a grid may list the digits.
        let starts_with_sentence = all.len() == size.side() + 1 && all[0].is_in_sentence;
        let rows = &all[usize::from(starts_with_sentence)..];
        let cells: Vec<u8> = rows.iter().flat_map(|row| &row.cells).copied().collect();
        if cells.len() * ROWS_PART_ONE_IN > size.cells() && cells.len() >= LEAST_PART {
            let is_row = |row: &CellRun| row.cells.len() == size.side() && !row.is_damaged;
            let is_whole = rows.len() == size.side() && rows.iter().all(is_row);
            self.found.push(Sighting {
                span: rows[0].span.start..rows[rows.len() - 1].span.end,
                cells,
                is_whole,
            });
        }
    }

    /// The runs of a line, and the number of its other words.
    fn runs(&self, line: Range<usize>) -> (Vec<CellRun>, usize) {
        let (text, size) = (&self.text[..line.end], self.spelling.size);
        let mut runs = Vec::new();
        let mut run = CellRun::default();
        let mut words = 0;
        let mut at = line.start;
        let mut end = |run: &mut CellRun| {
            if !run.cells.is_empty() {
                runs.push(self.tidy(mem::take(run)));
            }
        };
        while let Some(&byte) = text.get(at) {
            let len = text[at..].iter().take_while(|&&byte| is_in_word(byte)).count();
            let word = at..at + len;
            at += len.max(1);
            if len == 0 {
                run.is_damaged |= byte == b']' && !run.cells.len().is_multiple_of(size.side());
                if byte.is_ascii() && !IS_GAP[usize::from(byte)] {
                    end(&mut run);
                }
            } else if is_long(len, size) {
                end(&mut run);
                end(&mut self.long_word(word));
            } else if !self.extend(&mut run, word) {
                words += 1;
                end(&mut run);
            }
        }
        end(&mut run);
        (runs, words)
    }

    /// Adds a word to a run, if it is cells.
    fn extend(&self, run: &mut CellRun, span: Range<usize>) -> bool {
        let (word, before) = (&self.text[span.clone()], run.cells.len());
        let is_one_cell =
            word.len() <= 2 && (self.spelling.size > Size::Nine || word[0] == b'-') || cells::is_null(word);
        match cells::symbol(word, self.spelling).filter(|_| is_one_cell) {
            Some(cell) => run.cells.push(cell),
            None if word.iter().all(|&byte| self.spelling.is_cell(byte)) => {
                run.cells.extend(word.iter().filter_map(|&byte| self.spelling.symbol_of(byte)))
            }
            None => return false,
        }
        run.span = if before == 0 { span.start } else { run.span.start }..span.end;
        true
    }

    /// The run of a word that could be a grid by itself. It is empty if the word is something else.
    fn long_word(&self, mut span: Range<usize>) -> CellRun {
        let spare = span.len().saturating_sub(self.spelling.size.cells());
        match self.text[span.clone()] {
            // A link's query, and Markdown's bold type.
            [b'?', ..] if spare == 1 => span.start += 1,
            [b'*', b'*', .., b'*', b'*'] if spare == 4 => span = span.start + 2..span.end - 2,
            _ => {}
        }
        let cells: Vec<u8> =
            self.text[span.clone()].iter().filter_map(|&byte| self.spelling.symbol_of(byte)).collect();
        let foreign = span.len() - cells.len();
        if foreign * FOREIGN_ONE_IN > span.len() && span.len() != self.spelling.size.cells() {
            return CellRun::default();
        }
        CellRun { span, cells, is_damaged: foreign > 0, is_in_sentence: false }
    }

    /// Takes off the end of a sentence, and a size in front as in `9 9`.
    fn tidy(&self, mut run: CellRun) -> CellRun {
        let (size, text) = (self.spelling.size, &self.text[run.span.clone()]);
        let ends_sentence = matches!(text, [.., before, b'.' | b'?'] if !b" \t,".contains(before));
        if ends_sentence && run.cells.len() % size.side() == 1 {
            run.cells.pop();
            run.span.end -= 1;
        }
        let spare = run.cells.len().saturating_sub(size.cells());
        let side = format!("{} ", size.side());
        if spare == 2 && text.starts_with(side.repeat(spare).as_bytes()) {
            run.cells.drain(..spare);
            run.span.start += spare * side.len();
        }
        run
    }
}

/// Whether so many cells are a grid by themselves, and not one of its rows.
fn is_long(cells: usize, size: Size) -> bool {
    majority::is_most(cells, size.cells()) && cells >= LEAST_PART
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b".-_*?".contains(&byte)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::joined;

    const GRID: &str = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";

    fn rows(grid: &str, row: impl Fn(usize, String) -> String) -> String {
        joined((0..9).map(|nth| row(nth, joined(grid[9 * nth..][..9].chars(), " "))), "\n")
    }

    fn read(text: &str) -> Result<String, &'static str> {
        only_grid(text.as_bytes(), Spelling::digits(Size::Nine), Role::Puzzle)
            .map(|cells| crate::words::decode(&cells))
    }

    #[test]
    fn the_one_grid_is_taken() {
        let plain = rows(GRID, |_, row| row);
        let ruled =
            rows(GRID, |nth, row| format!("{}| {row} |", if nth % 3 == 0 { "+-----+\n" } else { "" }));
        let list = rows(GRID, |_, row| format!("[{}],", row.replace(' ', ", ").replace('.', "null")));
        for text in [
            format!("https://example.org/9x9/?s={GRID}&level=2"),
            format!("example.org/?{GRID}"),
            format!("Solve puzzle 12 {GRID}. Use 1-9."),
            format!("Solve **{GRID}** (again: {})", GRID.replace('.', "0")),
            format!("9 9\n{plain}"),
            format!("9 9 {}", plain.replace('\n', " ")),
            format!("Use only the digits 1 2 3 4 5 6 7 8 9\n{plain}\n\n1. Each row has 9 cells."),
            format!("Here is the grid for today: {plain}. What is the solution of it?"),
            format!("Solve:\\n{}", plain.replace('\n', "\\n")),
            format!("Solve\n{ruled}\nin the form\n{}", rows(&"x".repeat(81), |_, row| row)),
            format!("Solve\n{}", rows(GRID, |nth, row| format!("Row {}: {row}", nth + 1))),
            format!("Solve [\n{list}\n]."),
        ] {
            assert_eq!(read(&text).as_deref(), Ok(GRID), "{text}");
        }
    }

    #[test]
    fn a_sound_example_does_not_hide_damage() {
        let with_row = |row: &str| rows(GRID, |nth, own| if nth == 4 { row.to_owned() } else { own });
        for damaged in [
            GRID.replace('5', "1"),
            GRID[1..].to_owned(),
            format!("1{GRID}"),
            GRID.replacen('.', "O", 1),
            GRID.replace('.', "O"),
            with_row("1 2 3 4 O 6 7 8 9"),
            with_row("1 2 3 4 5 6 7 8"),
            with_row(""),
            with_row("1 2 3 4 5 6 7 8 9\n1 2 3 4 5 6 7 8 9"),
        ] {
            assert!(read(&format!("Like {GRID}\nsolve\n{damaged}\nplease")).is_err(), "{damaged}");
        }
        assert!(read(&format!("{GRID}.")).is_err());
    }
}
