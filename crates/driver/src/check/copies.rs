//! The further fields that repeat a record's puzzle or solve it.

use sudoku_audit_core::{Cell, Geometry, Grid, Symbols};

use crate::record::{Difference, FurtherField, Records};
use crate::results::code::{Code, Codes};
use crate::words::{counted, decode, quoted};

pub(super) fn check(records: &Records<'_>, codes: &mut [Codes]) {
    for (index, codes) in codes.iter_mut().enumerate().filter(|(_, codes)| !codes.contains(Code::Malformed)) {
        *codes |= Code::CopyMismatch.when(first_mismatch(records, index).is_some());
    }
}

fn first_mismatch<'a>(records: &Records<'a>, index: usize) -> Option<(FurtherField<'a>, Difference)> {
    let grids = records.puzzles.grids;
    let mut fields = records.copies(index).peekable();
    let puzzle = fields.peek().and_then(|_| grids.grid(index).ok())?;
    let keeps_rules = |grid: &Grid| match grids.is_classic() {
        true => grid.is_valid(),
        false => grids.geometry(index).is_some_and(|geometry| geometry.clashes(grid).is_empty()),
    };
    fields.find_map(|field| Some((field, field.difference(records.schema.spelling, &puzzle, keeps_rules)?)))
}

#[derive(Default)]
pub(super) struct Mismatch {
    pub message: String,
    /// The cells that differ.
    pub cells: Vec<Cell>,
    /// What the field has in place of the right grid.
    pub text: Vec<u8>,
}

pub(super) fn explain(
    records: &Records<'_>,
    index: usize,
    puzzle: &Grid,
    geometry: &Geometry,
    symbols: Symbols,
) -> Mismatch {
    let Some((field, difference)) = first_mismatch(records, index) else { return Mismatch::default() };
    let name = quoted(field.name);
    let without_cells = |message, text| Mismatch { message, cells: Vec::new(), text };
    let grid = match difference {
        Difference::NoGrid => {
            let message = format!("{name} has no grid here, but has one in other records");
            return without_cells(message, field.text.to_vec());
        }
        Difference::Damaged(text) => return without_cells(format!("a grid in {name} is damaged"), text),
        Difference::Other(grid) => grid,
    };
    let text = grid.to_bytes(symbols);
    if field.expectation.is_minlex {
        return without_cells(format!("{name} is not the minlex form of the puzzle"), text);
    }
    let own = puzzle.to_bytes(symbols);
    let solves_blank = |at: usize| grid.is_complete() && puzzle.values()[at] == 0;
    let differing: Vec<usize> =
        (0..text.len()).filter(|&at| text[at] != own[at] && !solves_blank(at)).collect();
    let Some(&first) = differing.first() else {
        let clashes = geometry.clashes(&grid);
        let Some(clash) = clashes.first() else { return Mismatch::default() };
        let message = format!("in the solution in {name}, {}", clash.describe(symbols));
        return Mismatch { message, cells: clash.cells.to_vec(), text };
    };
    let message = format!(
        "the grid in {name} differs from the puzzle in {}: {} is {}, and the puzzle has {}",
        counted(differing.len() as u64, "cell"),
        grid.size().cell(first),
        decode(&text[first..=first]),
        decode(&own[first..=first])
    );
    Mismatch { message, cells: differing.into_iter().map(|at| grid.size().cell(at)).collect(), text }
}
