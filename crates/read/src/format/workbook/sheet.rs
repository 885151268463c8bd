//! The filled cells of a sheet, as text, and the limits that keep a whole workbook in memory.

use std::ops::Range;

use crate::problem::{Problem, Result, bail, problem};
use crate::record::{Value, cells};
use crate::words::{grouped, printable};

/// The rows and columns that Excel and LibreOffice have.
const MAX_ROWS: usize = 1 << 20;
const MAX_COLUMNS: usize = 1 << 14;
/// The filled cells of all sheets together, and their text.
pub(super) const MAX_CELLS: usize = 20_000_000;
const MAX_TEXT: usize = 512 << 20;
/// A spreadsheet keeps fifteen digits, so smaller numbers are exact and too short for any grid.
const EXACT: Range<f64> = 0.0..1e15;

/// What stands for a formula that was saved without its result. It must not pass for a blank.
pub(super) const UNCALCULATED: &str = "#N/A (a formula without a saved value)";

pub(super) fn too_large(limit: &str) -> Problem {
    problem!("the workbook has more than {limit}, which is too much to read at once; save its sheets as CSV")
}

pub(super) fn too_many_cells() -> Problem {
    too_large(&format!("{} cells", grouped(MAX_CELLS as u64)))
}

pub(super) fn corrupt(cause: impl ToString) -> Problem {
    problem!("the workbook is cut short or corrupt: {}", printable(&cause.to_string()))
}

pub(super) fn encrypted() -> Problem {
    problem!("the workbook is encrypted; save it without a password")
}

pub(super) fn number_text(number: f64) -> Vec<u8> {
    if EXACT.contains(&number) { number.to_string().into() } else { Value::Number(number).text().into() }
}

/// Rare errors such as `#SPILL!` would read as comments.
pub(super) fn error_text(error: &str) -> Vec<u8> {
    if cells::is_spreadsheet_error(error.as_bytes()) {
        error.into()
    } else {
        format!("#N/A ({error})").into()
    }
}

/// What a workbook has used of the limits.
#[derive(Default)]
pub(super) struct Budget {
    cells: usize,
    text: usize,
}

impl Budget {
    pub fn spend(&mut self, cells: usize, text: usize) -> Result<()> {
        self.cells = self.cells.saturating_add(cells);
        self.text = self.text.saturating_add(text);
        if self.cells > MAX_CELLS {
            return Err(too_many_cells());
        }
        if self.text > MAX_TEXT {
            return Err(too_large(&format!("{} MiB of text", MAX_TEXT >> 20)));
        }
        Ok(())
    }
}

pub(super) struct Cell {
    row: u32,
    column: u32,
    text: Range<u32>,
}

impl Cell {
    pub fn row(&self) -> usize {
        self.row as usize
    }

    pub fn column(&self) -> usize {
        self.column as usize
    }
}

pub(super) struct Sheet {
    pub name: String,
    pub cells: Vec<Cell>,
    text: Vec<u8>,
}

impl Sheet {
    pub fn new(name: impl Into<String>) -> Sheet {
        Sheet { name: name.into(), cells: Vec::new(), text: Vec::new() }
    }

    pub fn set(&mut self, row: usize, column: usize, text: &[u8], budget: &mut Budget) -> Result<()> {
        self.fill(row..row.saturating_add(1), column..column.saturating_add(1), text, budget)
    }

    /// Gives every cell of a rectangle the same text. Empty ones cost nothing, however many they are.
    pub fn fill(
        &mut self,
        rows: Range<usize>,
        columns: Range<usize>,
        text: &[u8],
        budget: &mut Budget,
    ) -> Result<()> {
        let text = cells::trim(text);
        if text.is_empty() {
            return Ok(());
        }
        if rows.end > MAX_ROWS || columns.end > MAX_COLUMNS {
            let [rows, columns] = [MAX_ROWS, MAX_COLUMNS].map(|limit| grouped(limit as u64));
            return Err(too_large(&format!("{rows} rows or {columns} columns in a sheet")));
        }
        let count = rows.len().saturating_mul(columns.len());
        budget.spend(count, count.saturating_mul(text.len()))?;
        let start = self.text.len() as u32;
        self.text.extend_from_slice(text);
        let text = start..self.text.len() as u32;
        for row in rows {
            let cell = |column| Cell { row: row as u32, column: column as u32, text: text.clone() };
            self.cells.extend(columns.clone().map(cell));
        }
        Ok(())
    }

    /// Puts the cells in reading order, which a file need not have.
    pub fn sort(&mut self) -> Result<()> {
        let place = |cell: &Cell| (cell.row, cell.column);
        self.cells.sort_unstable_by_key(place);
        if let Some([cell, _]) = self.cells.windows(2).find(|pair| place(&pair[0]) == place(&pair[1])) {
            bail!(
                "the workbook is corrupt: row {} of `{}` has a cell twice",
                cell.row + 1,
                printable(&self.name)
            );
        }
        Ok(())
    }

    /// The rows that have any cell.
    pub fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunk_by(|a, b| a.row == b.row)
    }

    pub fn text(&self, cell: &Cell) -> &[u8] {
        &self.text[cell.text.start as usize..cell.text.end as usize]
    }

    pub fn texts(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.cells.iter().map(|cell| self.text(cell))
    }
}

/// How many of some cells each column has.
pub(super) fn count_by_column<'a>(cells: impl Iterator<Item = &'a Cell>) -> Vec<usize> {
    let mut counts = Vec::new();
    for cell in cells {
        counts.resize(counts.len().max(cell.column() + 1), 0);
        counts[cell.column()] += 1;
    }
    counts
}
