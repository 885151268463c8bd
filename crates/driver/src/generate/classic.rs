//! Classic 9×9 grids, many at a time. The solver is asked only for counts, so its search order changes nothing here.

use sudoku_audit_core::{Batch, Random, Size, Solver, Symbols};

pub(super) type Values = [u8; 81];

/// The numbers of clues of a puzzle that need not be unique.
const CLUES: std::ops::Range<usize> = 22..46;

pub(super) fn solved_grid(random: &mut Random) -> Values {
    let mut grid = [0; 81];
    fill(&mut grid, 0, &mut [0; 27], random);
    grid
}

/// Fills the cells from this one on, and says whether that was possible. `used` has the digits of each row, column and
/// box. Backtracking in reading order is quick on 9×9, where the core's generator takes several times as long.
fn fill(grid: &mut Values, cell: usize, used: &mut [u16; 27], random: &mut Random) -> bool {
    if cell == 81 {
        return true;
    }
    let units = [cell / 9, 9 + cell % 9, 18 + cell / 27 * 3 + cell % 9 / 3];
    let mut free = units.iter().fold(0o777, |free: u16, &unit| free & !used[unit]);
    while free != 0 {
        let skipped = random.below(free.count_ones() as usize);
        let digit = (0..skipped).fold(free, |digits, _| digits & (digits - 1)).trailing_zeros();
        grid[cell] = digit as u8 + 1;
        units.iter().for_each(|&unit| used[unit] ^= 1 << digit);
        if fill(grid, cell + 1, used, random) {
            return true;
        }
        units.iter().for_each(|&unit| used[unit] ^= 1 << digit);
        free ^= 1 << digit;
    }
    false
}

/// Keeps a random number of random cells, without a branch on either.
pub(super) fn thin(solution: &Values, random: &mut Random) -> Values {
    let (mut puzzle, mut wanted) = (*solution, CLUES.start + random.below(CLUES.len()));
    for (cell, (value, fraction)) in puzzle.iter_mut().zip(&random.fractions::<81>()).enumerate() {
        let keep = (usize::from(*fraction) * (81 - cell)) >> 16 < wanted;
        wanted -= usize::from(keep);
        *value *= u8::from(keep);
    }
    puzzle
}

/// Takes each clue away in a random order, and puts it back if the solution is then not unique.
pub(super) fn minimal_puzzles(solutions: &[Values], random: &mut Random) -> Vec<Values> {
    let orders: Vec<[usize; 81]> = solutions.iter().map(|_| random.shuffled()).collect();
    let mut puzzles = solutions.to_vec();
    for round in 0..81 {
        puzzles.iter_mut().zip(&orders).for_each(|(puzzle, order)| puzzle[order[round]] = 0);
        let counts = Solver::new().max_steps(u64::MAX).count_batch(Batch::packed(
            puzzles.as_flattened(),
            Size::Nine,
            Symbols::Values,
        ));
        for (index, _) in counts.iter().enumerate().filter(|(_, count)| !count.is_unique()) {
            let cell = orders[index][round];
            puzzles[index][cell] = solutions[index][cell];
        }
    }
    puzzles
}
