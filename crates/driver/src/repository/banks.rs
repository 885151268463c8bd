//! Whether a file of a repository has Sudoku grids.
//!
//! A drawing, a tile map or a hash may have as many digits as a grid. What tells them apart is that a grid has many
//! different digits, and hardly ever repeats one in a row or a column. One such grid makes the file a bank.

use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use sudoku_audit_core::{Grid, Size, Symbols};

use crate::engine::{Engine, Merge, Task};
use crate::format::{self, Reading};
use crate::infer::is_binary;
use crate::plan::InputPlan;
use crate::problem::{Problem, ProblemKind, Result};
use crate::record::{Extent, Records, Role, Spelling, prose};
use crate::results::finding::Origin;
use crate::source::is_container;
use crate::words::decode;

/// A longer text is left to the readers, which know how far to look.
const LONGEST_SCANNED: usize = 1 << 20;
/// This much of a file tells whether it is binary.
pub(super) const START_BYTES: usize = 1024;
/// A grid with faults still repeats no more than one clue in this many.
const REPEATED_ONE_IN: usize = 6;
/// No 9×9 puzzle has fewer clues.
const FEWEST_CLUES: usize = 17;

/// How the files start that this program writes. They quote grids, and are no banks.
const OWN_STARTS: [&str; 8] = [
    "sudoku-audit baseline ",
    "{\"sudoku-audit-history\":",
    "{\n  \"schema\": 1,\n  \"status\": ",
    "## Sudoku audit: ",
    "# HELP sudoku_audit_",
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"sudoku-audit\"",
    "version = 1\n\n# ",
    "::error title=sudoku-audit ",
];

pub(super) fn read_start(path: &Path, bytes: usize) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever, and a link that leads nowhere is as good as an empty file.
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let mut start = Vec::new();
    File::open(path)?.take(bytes as u64).read_to_end(&mut start)?;
    Ok(start)
}

/// The text at the start of a file, or `None` if that is binary.
pub(super) fn read_text(path: &Path) -> Option<Vec<u8>> {
    read_start(path, LONGEST_SCANNED).ok().filter(|text| !is_binary(text.iter().take(START_BYTES)))
}

/// Whether a file is a report, a list of findings, a baseline, a history or a configuration from an earlier run.
pub(crate) fn is_own_output(path: &Path) -> bool {
    read_start(path, START_BYTES).is_ok_and(|start| start.is_empty() || starts_as_own_output(&start))
}

fn starts_as_own_output(text: &[u8]) -> bool {
    let start = decode(&text[..text.len().min(START_BYTES)]).replace('\r', "");
    let is_finding = start.starts_with("{\"path\":")
        && ["\"record\":", "\"code\":", "\"message\":"].iter().all(|key| start.contains(key));
    is_finding
        || start.contains(" sudoku-audit</title>")
        || OWN_STARTS.iter().any(|own| start.starts_with(own))
}

/// A file that cannot be opened counts as a bank, so that the audit names it.
pub(super) fn is_bank(path: &Path, engine: &Engine, inputs: &InputPlan) -> bool {
    let Ok(start) = read_start(path, START_BYTES) else { return true };
    let is_utf16 = start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff");
    if format::is_binary_format(&start) {
        return read(path, engine, inputs)
            .is_none_or(|found| found.has_grid || found.has_cages || found.is_damaged);
    }
    if is_container(&start) || is_utf16 {
        return read(path, engine, inputs).is_some_and(|found| found.has_grid || found.has_cages);
    }
    // A crash leaves NUL bytes in a text, so those do not make it binary.
    if starts_as_own_output(&start) || is_binary(start.iter().filter(|&&byte| byte != 0)) {
        return false;
    }
    let text = if start.len() < START_BYTES { Ok(start) } else { read_start(path, LONGEST_SCANNED) };
    let Ok(text) = text else { return true };
    if is_source_code(path) && !mentions_sudoku(path, &text) && !has_plain_grid(&text) {
        return false;
    }
    // Any lists of small numbers could be read as cages.
    let names_cages = || {
        let words = format!("{} {}", path.display(), decode(&text)).to_lowercase();
        ["cage", "killer", "sum\""].iter().any(|word| words.contains(word))
    };
    let is_read = |found: Found| found.has_grid || (found.has_cages && names_cages());
    (text.len() == LONGEST_SCANNED || has_enough_cells(&text))
        && (shows_a_grid(&text) || read(path, engine, inputs).is_some_and(is_read))
}

/// Source code is full of small numbers, and most of a repository, so it needs better evidence before it is read.
fn is_source_code(path: &Path) -> bool {
    const EXTENSIONS: &str = "c cc cpp cs css dart f f90 go h hpp java js jsx kt m map mjs php pxd pxi py pyi pyx rb rs \
                              scala scss svg swift ts tsx vue";
    path.extension().is_some_and(|own| EXTENSIONS.split(' ').any(|extension| own == extension))
}

fn mentions_sudoku(path: &Path, text: &[u8]) -> bool {
    let words = decode(&[path.as_os_str().as_encoded_bytes(), text].concat().to_ascii_lowercase());
    ["sudoku", "puzzle", "killer", "cages"].iter().any(|word| words.contains(word))
}

/// Whether 81 cells of a 9×9 grid follow each other, with only punctuation between them.
fn has_plain_grid(text: &[u8]) -> bool {
    const CELLS: usize = 81;
    let has_grid = |run: &[u8], blanks: &[u8]| {
        let cells: Vec<u8> =
            run.iter().copied().filter(|byte| byte.is_ascii_digit() || blanks.contains(byte)).collect();
        // The first rows rule out nearly every place at little cost.
        let has_no_repeat = |row: &[u8]| {
            (1..row.len()).all(|at| row[at] <= b'0' || row[at] > b'9' || !row[..at].contains(&row[at]))
        };
        let is_start = |cells: &&[u8]| cells[..27].chunks(9).all(has_no_repeat);
        let has_clues =
            |cells: &&[u8]| cells.iter().filter(|cell| (b'1'..=b'9').contains(cell)).count() >= FEWEST_CLUES;
        cells.windows(CELLS).filter(is_start).filter(has_clues).any(|cells| {
            let digits: Vec<u8> =
                cells.iter().map(|&cell| if cell.is_ascii_digit() { cell } else { b'0' }).collect();
            are_cells_of_a_grid(cells)
                && Grid::from_bytes(&digits, Size::Nine, Symbols::Digits).is_ok_and(|grid| is_sudoku(&grid))
        })
    };
    let mut runs = text.split(u8::is_ascii_alphabetic).filter(|run| run.len() >= CELLS);
    runs.any(|run| has_grid(run, b".") || has_grid(run, b".-_*"))
}

/// A quick test that most source files fail, and that no grid does.
fn has_enough_cells(text: &[u8]) -> bool {
    /// The cells of a grid lie no further apart than this, even where each is an object.
    const WIDEST_GAP: usize = 120;
    const FEWEST_DIGITS: usize = 4;
    // `close` counts cells with only punctuation between them, and `far` those with words between them too.
    let (mut close, mut close_digits, mut far, mut word, mut gap) = (0, 0, 0, 0, 0);
    for &byte in text {
        let is_digit = byte.is_ascii_digit();
        word = if byte.is_ascii_alphanumeric() || byte == b'.' { word + 1 } else { 0 };
        gap = if is_digit { 0 } else { gap + 1 };
        far = if gap > WIDEST_GAP { 0 } else { far + usize::from(is_digit) };
        if byte.is_ascii_alphabetic() && !b"xXnul".contains(&byte) {
            (close, close_digits) = (0, 0);
        }
        close += usize::from(is_digit || b".-_*?xXn".contains(&byte));
        close_digits += usize::from(is_digit);
        if (close >= Size::Four.cells() && close_digits >= FEWEST_DIGITS)
            || far.max(word) >= Size::Nine.cells()
        {
            return true;
        }
    }
    false
}

/// Whether a 9×9 grid stands anywhere but in a comment. This finds it in a file that is too damaged to be read.
fn shows_a_grid(text: &[u8]) -> bool {
    let is_comment = |line: &[u8]| {
        [&b"//"[..], b"/*", b"* ", b"#", b"-- ", b"<!--"]
            .iter()
            .any(|mark| line.trim_ascii_start().starts_with(mark))
    };
    let lines = text.split_inclusive(|&byte| byte == b'\n').filter(|line| !is_comment(line));
    let sightings = prose::sightings(&lines.collect::<Vec<_>>().concat(), Spelling::digits(Size::Nine));
    sightings.iter().any(|sighting| are_cells_of_a_grid(&sighting.cells))
}

/// A few cells may have been lost or added, so each row is counted from the start and from the end.
fn are_cells_of_a_grid(cells: &[u8]) -> bool {
    const SIDE: usize = 9;
    const MOST_REPEATS: usize = 2;
    let values: Vec<u8> =
        cells.iter().map(|&cell| if cell.is_ascii_digit() { cell - b'0' } else { 0 }).collect();
    let rows = values.chunks_exact(SIDE).zip(values.rchunks_exact(SIDE).rev());
    let repeated: usize = rows.map(|(early, late)| repeats(early.iter()).min(repeats(late.iter()))).sum();
    values.len().abs_diff(SIDE * SIDE) <= SIDE
        && values.iter().filter(|&&value| value != 0).count() >= FEWEST_CLUES
        && distinct(values.iter()) >= SIDE - 1
        && repeated <= MOST_REPEATS
}

fn distinct<'a>(values: impl Iterator<Item = &'a u8>) -> usize {
    (values.fold(0u32, |seen, value| seen | 1 << value) >> 1).count_ones() as usize
}

fn repeats<'a>(values: impl Iterator<Item = &'a u8> + Clone) -> usize {
    values.clone().filter(|&&value| value != 0).count() - distinct(values)
}

fn is_sudoku(grid: &Grid) -> bool {
    let (values, side) = (grid.values(), grid.size().side());
    let in_row_and_column = |nth: usize| {
        repeats(values[nth * side..][..side].iter()) + repeats(values[nth..].iter().step_by(side))
    };
    distinct(values.iter()) >= side - 1
        && grid.clues() >= side
        && (0..side).map(in_row_and_column).sum::<usize>() * REPEATED_ONE_IN <= grid.clues()
}

#[derive(Default)]
struct Found {
    has_grid: bool,
    /// A killer puzzle may have no clue at all.
    has_cages: bool,
    is_damaged: bool,
}

/// Reads a file as an audit without options would, as far as its first grid. `None` if that fails.
fn read(path: &Path, engine: &Engine, inputs: &InputPlan) -> Option<Found> {
    let plan = InputPlan {
        paths: vec![path.to_owned()],
        solutions: None,
        exclusions: inputs.exclusions.clone(),
        hints: inputs.hints.only_ignoring(),
        stdin: None,
    };
    let mut found = Found::default();
    engine.pass(&engine.inputs(&plan, false), &FindGrid, &mut found).ok().map(|()| found)
}

struct FindGrid;

impl Task for FindGrid {
    type Output = Found;

    fn begin(&self) -> Found {
        Found::default()
    }

    fn take(&self, found: &mut Found, records: &Records<'_>) {
        let is_grid = |index| records.puzzles.grids.grid(index).is_ok_and(|grid| is_sudoku(&grid));
        found.has_grid = found.has_grid || (0..records.len()).any(is_grid);
        found.has_cages |= records.has(Role::Cages);
    }
}

impl Merge<Found> for Found {
    fn open(&mut self, _: &Arc<Origin>, _: &Reading) -> Result<()> {
        Ok(())
    }

    fn piece(&mut self, piece: Found, _: Extent, _: Extent) -> Result<ControlFlow<()>> {
        self.has_grid |= piece.has_grid;
        self.has_cages |= piece.has_cages;
        Ok(if self.has_grid || self.has_cages { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn failed(&mut self, _: &Origin, problem: Problem) -> Result<()> {
        // A reader is in doubt only where it has seen grids or cages.
        match &problem.doubt {
            Some(doubt) if doubt.key.starts_with("cage") => self.has_cages = true,
            Some(_) => self.has_grid = true,
            None => {}
        }
        self.is_damaged |= !matches!(
            problem.kind,
            ProblemKind::NoGrids | ProblemKind::Empty | ProblemKind::SideArray { .. }
        );
        Ok(())
    }
}
