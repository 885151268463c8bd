//! Classic 9×9 grids, many at a time. No release changes what a seed gives here.

use sudoku_audit_core::{Batch, Random, Size, Solver, Symbols};

pub(super) type Values = [u8; 81];

/// The numbers of clues of a puzzle that need not be unique.
const CLUES: std::ops::Range<usize> = 22..46;

/// The three boxes on the diagonal share no unit, so any filling of them can be completed.
pub(super) fn solved_grids(count: usize, random: &mut Random) -> Vec<Values> {
    let mut seeds = vec![[0; 81]; count];
    for seed in &mut seeds {
        for corner in [0, 30, 60] {
            for (nth, digit) in random.shuffled::<9>().into_iter().enumerate() {
                seed[corner + nth / 3 * 9 + nth % 3] = digit as u8 + 1;
            }
        }
    }
    let answers = Solver::new().frozen().max_solutions(1).solve_batch(Batch::packed(
        seeds.as_flattened(),
        Size::Nine,
        Symbols::Values,
    ));
    answers.iter().filter_map(|answer| answer.solutions.first()?.values().try_into().ok()).collect()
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
        let counts =
            Solver::new().count_batch(Batch::packed(puzzles.as_flattened(), Size::Nine, Symbols::Values));
        for (index, _) in counts.iter().enumerate().filter(|(_, count)| !count.is_unique()) {
            let cell = orders[index][round];
            puzzles[index][cell] = solutions[index][cell];
        }
    }
    puzzles
}
