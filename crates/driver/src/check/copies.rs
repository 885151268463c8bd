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

/// The message, the cells that differ, and what the field has in place of the right grid.
pub(super) fn explain(
    records: &Records<'_>,
    index: usize,
    (puzzle, geometry): (&Grid, &Geometry),
    symbols: Symbols,
) -> (String, Vec<Cell>, Vec<u8>) {
    let Some((field, difference)) = first_mismatch(records, index) else { return Default::default() };
    let name = quoted(field.name);
    let grid = match difference {
        Difference::NoGrid => {
            return (
                format!("{name} has no grid, as it has in other records"),
                Vec::new(),
                field.text.to_vec(),
            );
        }
        Difference::Damaged(cells) => return (format!("a grid in {name} is damaged"), Vec::new(), cells),
        Difference::Other(grid) => grid,
    };
    let (text, own) = (grid.to_bytes(symbols), puzzle.to_bytes(symbols));
    let differs = |&at: &usize| text[at] != own[at] && !(grid.is_complete() && puzzle.values()[at] == 0);
    let differing: Vec<usize> = (0..text.len()).filter(differs).collect();
    let message = match differing[..] {
        _ if field.expectation.is_minlex => {
            return (format!("{name} is not the minlex form of the puzzle"), Vec::new(), text);
        }
        [] => {
            let clashes = geometry.clashes(&grid);
            let Some(clash) = clashes.first() else { return Default::default() };
            return (
                format!("in the solution in {name}, {}", clash.describe(symbols)),
                clash.cells.to_vec(),
                text,
            );
        }
        [first, ..] => format!(
            "the grid in {name} differs from the puzzle in {}: {} is {}, and the puzzle has {}",
            counted(differing.len() as u64, "cell"),
            grid.size().cell(first),
            decode(&text[first..=first]),
            decode(&own[first..=first])
        ),
    };
    (message, differing.into_iter().map(|at| grid.size().cell(at)).collect(), text)
}
