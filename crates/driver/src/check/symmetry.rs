//! The symmetry of a pattern of clues.

use sudoku_audit_core::{Cell, Grid};

use crate::choices::Symmetry;

/// One way to move the cells of a grid.
struct Motion {
    symmetry: Symmetry,
    words: &'static str,
    /// Where a row and a column go, given the number of the last.
    image: fn(usize, usize, usize) -> (usize, usize),
}

static MOTIONS: [Motion; 6] = [
    Motion {
        symmetry: Symmetry::HalfTurn,
        words: "a half turn",
        image: |row, column, last| (last - row, last - column),
    },
    Motion {
        symmetry: Symmetry::Mirror,
        words: "a left-right mirror",
        image: |row, column, last| (row, last - column),
    },
    Motion {
        symmetry: Symmetry::Mirror,
        words: "a top-bottom mirror",
        image: |row, column, last| (last - row, column),
    },
    Motion {
        symmetry: Symmetry::Diagonal,
        words: "a mirror on the main diagonal",
        image: |row, column, _| (column, row),
    },
    Motion {
        symmetry: Symmetry::Diagonal,
        words: "a mirror on the other diagonal",
        image: |row, column, last| (last - column, last - row),
    },
    Motion {
        symmetry: Symmetry::QuarterTurn,
        words: "a quarter turn",
        image: |row, column, last| (column, last - row),
    },
];

fn motions(symmetry: Symmetry) -> impl Iterator<Item = &'static Motion> {
    MOTIONS.iter().filter(move |motion| [Symmetry::Any, motion.symmetry].contains(&symmetry))
}

impl Motion {
    /// The clues that it moves onto a blank.
    fn unmatched(&self, grid: &Grid) -> impl Iterator<Item = Cell> {
        let (side, values) = (grid.size().side(), grid.values());
        let is_clue = move |(row, column): (usize, usize)| values[row * side + column] != 0;
        let cells = (0..side).flat_map(move |row| (0..side).map(move |column| (row, column)));
        cells
            .filter(move |&(row, column)| {
                is_clue((row, column)) && !is_clue((self.image)(row, column, side - 1))
            })
            .map(move |(row, column)| grid.size().cell(row * side + column))
    }
}

pub(super) fn holds(symmetry: Symmetry, grid: &Grid) -> bool {
    motions(symmetry).any(|motion| motion.unmatched(grid).next().is_none())
}

/// The motion that comes nearest, in words, and the clues that spoil it.
pub(super) fn nearest(symmetry: Symmetry, grid: &Grid) -> (&'static str, Vec<Cell>) {
    let misses = motions(symmetry).map(|motion| (motion.words, motion.unmatched(grid).collect::<Vec<_>>()));
    misses.min_by_key(|(_, cells)| cells.len()).unwrap_or_default()
}
