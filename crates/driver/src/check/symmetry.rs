//! The symmetry of a pattern of clues.

use sudoku_audit_core::{Cell, ClueSymmetry, Grid};

use crate::choices::Symmetry;

/// The symmetry that a motion shows, and its name.
fn meaning(motion: ClueSymmetry) -> (Symmetry, &'static str) {
    match motion {
        ClueSymmetry::HalfTurn => (Symmetry::HalfTurn, "a half turn"),
        ClueSymmetry::LeftRight => (Symmetry::Mirror, "a left-right mirror"),
        ClueSymmetry::TopBottom => (Symmetry::Mirror, "a top-bottom mirror"),
        ClueSymmetry::MainDiagonal => (Symmetry::Diagonal, "a mirror on the main diagonal"),
        ClueSymmetry::OtherDiagonal => (Symmetry::Diagonal, "a mirror on the other diagonal"),
        ClueSymmetry::QuarterTurn => (Symmetry::QuarterTurn, "a quarter turn"),
    }
}

fn motions(symmetry: Symmetry) -> impl Iterator<Item = ClueSymmetry> {
    ClueSymmetry::ALL
        .into_iter()
        .filter(move |&motion| [Symmetry::Any, meaning(motion).0].contains(&symmetry))
}

/// A grid has the symmetry if its profile has any of these bits.
pub(crate) fn bits(symmetry: Symmetry) -> u8 {
    motions(symmetry).map(ClueSymmetry::bit).sum()
}

/// The motion that comes nearest, in words, and the clues that it moves onto a blank.
pub(super) fn nearest(symmetry: Symmetry, grid: &Grid) -> (&'static str, Vec<Cell>) {
    let (size, values) = (grid.size(), grid.values());
    let misses = motions(symmetry).map(|motion| {
        let is_unmatched = |&cell: &usize| values[cell] != 0 && values[motion.image(cell, size.side())] == 0;
        let cells: Vec<Cell> = (0..size.cells()).filter(is_unmatched).map(|cell| size.cell(cell)).collect();
        (meaning(motion).1, cells)
    });
    misses.min_by_key(|(_, cells)| cells.len()).unwrap_or_default()
}
