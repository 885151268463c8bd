//! Seeded grids for the tests.

use fastrand::Rng;
use sudoku_audit_core::{Grid, Size, Solver, Symbols};

use crate::oracle;

pub fn grid(values: &[u8]) -> Grid {
    Grid::from_bytes(values, Size::from_cells(values.len()).unwrap(), Symbols::Values).unwrap()
}

/// A solved grid. Those up to 9×9 come from many classes.
pub fn solved(size: Size, rng: &mut Rng) -> Vec<u8> {
    let (height, width, side) = (size.box_height(), size.box_width(), size.side());
    let pattern = |cell: usize| (cell / side % height * width + cell / side / height + cell) % side + 1;
    let mut values = disguise(&(0..size.cells()).map(|cell| pattern(cell) as u8).collect::<Vec<_>>(), rng);
    if size <= Size::Nine {
        values =
            Solver::new().solve(&grid(&thin(&values, size.cells() / 4, rng))).solutions[0].values().to_vec();
    }
    assert!(!oracle::has_conflict(&values) && !values.contains(&0));
    values
}

/// Keeps `clues` random cells.
pub fn thin(values: &[u8], clues: usize, rng: &mut Rng) -> Vec<u8> {
    let mut cells: Vec<usize> = (0..values.len()).collect();
    rng.shuffle(&mut cells);
    let mut values = values.to_vec();
    cells[clues..].iter().for_each(|&cell| values[cell] = 0);
    values
}

/// Applies a random symmetry.
pub fn disguise(values: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (height, width) = oracle::box_shape(values.len());
    let side = height * width;
    let mut lines = |group: usize| {
        let mut groups: Vec<Vec<usize>> =
            (0..side).step_by(group).map(|at| (at..at + group).collect()).collect();
        groups.iter_mut().for_each(|group| rng.shuffle(group));
        rng.shuffle(&mut groups);
        groups.concat()
    };
    let (rows, columns) = (lines(height), lines(width));
    let mut names: Vec<u8> = (0..=side as u8).collect();
    rng.shuffle(&mut names[1..]);
    let (down, across) = if height == width && rng.bool() { (1, side) } else { (side, 1) };
    let source = |cell: usize| rows[cell / side] * down + columns[cell % side] * across;
    (0..values.len()).map(|cell| names[usize::from(values[source(cell)])]).collect()
}
