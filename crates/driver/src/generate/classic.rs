//! Classic 9×9 puzzles that need not be unique.

use sudoku_audit_core::Random;

pub(super) type Values = [u8; 81];

/// The numbers of clues of a puzzle that need not be unique.
const CLUES: std::ops::Range<usize> = 22..46;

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
