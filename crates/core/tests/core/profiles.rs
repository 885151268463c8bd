//! Digit counts and symmetries against their definition.

use fastrand::Rng;
use sudoku_audit_core::{Batch, Kernel, Size, Symbols};

use crate::samples::{grid, solved};

/// Where each motion takes a row and a column, in the order of their bits.
fn images(row: usize, column: usize, last: usize) -> [(usize, usize); 6] {
    let (up, left) = (last - row, last - column);
    [(up, left), (row, left), (up, column), (column, row), (left, up), (column, up)]
}

/// A solved grid less some orbits of one motion, and now and then one cell more.
fn symmetric(size: Size, rng: &mut Rng) -> Vec<u8> {
    let (mut values, motion, side) = (solved(size, rng), rng.usize(..6), size.side());
    for _ in 0..rng.usize(..size.cells() / 2) {
        let mut cell = (rng.usize(..side), rng.usize(..side));
        for _ in 0..4 {
            values[cell.0 * side + cell.1] = 0;
            cell = images(cell.0, cell.1, side - 1)[motion];
        }
    }
    values[rng.usize(..size.cells())] *= u8::from(rng.u8(..4) > 0);
    values
}

#[test]
fn profiles_are_those_of_the_definition() {
    let rng = &mut Rng::with_seed(17);
    let cases = [(Size::Four, 40), (Size::Sixteen, 9), (Size::Nine, 5), (Size::Nine, 32), (Size::Nine, 333)];
    for ((size, count), symbols) in
        cases.into_iter().flat_map(|case| [Symbols::Digits, Symbols::Values].map(|symbols| (case, symbols)))
    {
        let (grids, side): (Vec<_>, _) = ((0..count).map(|_| symmetric(size, rng)).collect(), size.side());
        let mut bytes: Vec<u8> = grids.iter().flat_map(|values| grid(values).to_bytes(symbols)).collect();
        bytes
            .iter_mut()
            .take(3000)
            .filter(|byte| **byte == b'.')
            .for_each(|byte| *byte = *rng.choice(b".0-_*xX?").unwrap());
        for kernel in Kernel::available() {
            let profiles = kernel.profile(Batch::packed(&bytes, size, symbols));
            for (index, values) in grids.iter().enumerate() {
                for digit in 1..=side {
                    let count = values.iter().filter(|&&value| usize::from(value) == digit).count();
                    assert_eq!(usize::from(profiles.digit(digit)[index]), count, "{kernel:?} {values:?}");
                }
                let is_clue = |(row, column): (usize, usize)| values[row * side + column] != 0;
                let holds = |&motion: &usize| {
                    let mut cells = (0..side * side).map(|cell| (cell / side, cell % side));
                    cells.all(|cell| is_clue(cell) == is_clue(images(cell.0, cell.1, side - 1)[motion]))
                };
                let bits: u8 = (0..6).filter(holds).map(|motion| 1 << motion).sum();
                assert_eq!(profiles.symmetries()[index], bits, "{kernel:?} {values:?}");
            }
        }
    }
}
