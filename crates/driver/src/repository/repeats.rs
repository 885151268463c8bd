//! Whether some cells are meant as a Sudoku grid.
//!
//! A drawing, a tile map or a hash may have as many digits as a grid. What tells them apart is that a grid has about as
//! many different digits as its side is long, and hardly ever repeats one in a unit.

use sudoku_audit_core::Size;

/// A grid with faults still repeats no more than one clue in this many.
const REPEATED_ONE_IN: usize = 6;
/// No puzzle has clues in fewer than one of this many cells.
const CLUES_ONE_IN: usize = 5;

/// Where repeats are counted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Units {
    /// Rows and columns, which a jigsaw has too.
    Lines,
    LinesAndBoxes,
}

/// Each value is below 64, and 0 is a blank.
pub(super) fn is_sudoku(values: &[u8], size: Size, units: Units) -> bool {
    let side = size.side();
    let symbols = (values.iter().fold(0u64, |seen, value| seen | 1 << value) >> 1).count_ones() as usize;
    if symbols != side && symbols != side - 1 {
        return false;
    }
    let mut rows = vec![0u64; side];
    let mut columns = vec![0u64; side];
    let mut boxes = vec![0u64; side];
    let (mut clues, mut repeats) = (0, 0);
    for (cell, &value) in values.iter().enumerate().filter(|&(_, &value)| value != 0) {
        let mut enter = |unit: &mut u64| {
            repeats += usize::from(*unit & 1 << value != 0);
            *unit |= 1 << value;
        };
        let (row, column) = (cell / side, cell % side);
        enter(&mut rows[row]);
        enter(&mut columns[column]);
        if units == Units::LinesAndBoxes {
            enter(&mut boxes[row - row % size.box_height() + column / size.box_width()]);
        }
        clues += 1;
    }
    clues * CLUES_ONE_IN >= size.cells() && repeats * REPEATED_ONE_IN <= clues
}
