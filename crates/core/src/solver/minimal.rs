//! Whether a puzzle needs all of its clues.

use super::{Count, Solver};
use crate::batch::BatchBuilder;
use crate::{Batch, Cell, Grid, Symbols};

/// Whether a clue can go from a puzzle that has one solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Minimality {
    /// Without any one of its clues, the puzzle does not have exactly one solution.
    Minimal,
    /// It has exactly one without this clue, the first such in reading order.
    Redundant(Cell),
    /// No clue was shown to be redundant, but a search used up [`Solver::max_steps`].
    Undecided,
}

/// A puzzle in which no redundant clue has been found yet.
struct Trial {
    puzzle: usize,
    /// The clues before this cell have been tried.
    cell: usize,
}

impl Solver {
    /// Looks for a redundant clue in each puzzle.
    ///
    /// This does not count the solutions of the puzzles themselves. Ask it only of unique ones.
    ///
    /// ```
    /// use sudoku_audit_core::{Cell, Grid, Minimality, Solver};
    ///
    /// let solved: Grid = "1234341221434321".parse()?;
    /// let first = Cell { row: 0, column: 0 };
    /// assert_eq!(Solver::new().minimality(&[solved]), [Minimality::Redundant(first)]);
    /// # Ok::<(), sudoku_audit_core::GridError>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the puzzles differ in size.
    pub fn minimality(&self, puzzles: &[Grid]) -> Vec<Minimality> {
        let size = puzzles.first().map(Grid::size).unwrap_or_default();
        assert!(puzzles.iter().all(|puzzle| puzzle.size() == size), "puzzles of one size");
        let values: Vec<u8> = puzzles.iter().flat_map(Grid::values).copied().collect();
        self.minimality_batch(
            Batch::packed(&values, size, Symbols::Values),
            &Vec::from_iter(0..puzzles.len()),
        )
    }

    /// Like [`minimality`](Solver::minimality), for the puzzles of a batch that have these indices. Each has its
    /// own rules.
    pub fn minimality_batch(&self, batch: Batch<'_>, indices: &[usize]) -> Vec<Minimality> {
        let size = batch.size();
        let puzzles: Vec<Grid> =
            indices.iter().map(|&index| batch.grid(index).unwrap_or(Grid::empty(size))).collect();
        let mut results = vec![Minimality::Minimal; puzzles.len()];
        // Each round tries the next clue of every open puzzle, which keeps the lanes full.
        let mut open: Vec<Trial> = (0..puzzles.len()).map(|puzzle| Trial { puzzle, cell: 0 }).collect();
        while !open.is_empty() {
            let mut reduced = BatchBuilder::of(batch);
            open.retain_mut(|Trial { puzzle, cell }| {
                let values = puzzles[*puzzle].values();
                let Some(clue) = (*cell..values.len()).find(|&at| values[at] != 0) else { return false };
                *cell = clue;
                reduced.push(indices[*puzzle], values)[clue] = 0;
                true
            });
            let mut counts = self.max_solutions(2).count_batch(reduced.batch()).into_iter();
            open.retain_mut(|Trial { puzzle, cell }| {
                match counts.next() {
                    Some(Count::Exactly(1)) => results[*puzzle] = Minimality::Redundant(size.cell(*cell)),
                    Some(Count::Undecided) => results[*puzzle] = Minimality::Undecided,
                    _ => {}
                }
                *cell += 1;
                !matches!(results[*puzzle], Minimality::Redundant(_))
            });
        }
        results
    }
}
