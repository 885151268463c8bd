//! What the searches that take one puzzle at a time have in common.
//!
//! They learn where to look: a constraint gains weight each time that it fails, and the next guess goes to the
//! cell, or the digit in a unit, with the fewest options for its weight.

use std::panic::{RefUnwindSafe, UnwindSafe};

use super::{Count, KEPT_SOLUTIONS, Limits};
use crate::{Cages, Grid};

pub(crate) struct OutOfSteps;

/// The next solution, or `None` once there are no more.
pub(crate) type Next = Result<Option<Grid>, OutOfSteps>;

pub(super) trait WeightedSearch: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Gives the next puzzles these cages. Only a search that was made for a killer is given any.
    fn set_cages(&mut self, _: &Cages) {}

    /// Begins a puzzle, and forgets the weights of the one before.
    fn start(&mut self, puzzle: &Grid);

    /// Each guess takes one of the steps that are left.
    fn next_solution(&mut self, steps_left: &mut u64) -> Next;

    /// Counts solutions, and passes the first two with their numbers to `on_solution`.
    fn count(&mut self, puzzle: &Grid, limits: Limits, on_solution: &mut dyn FnMut(u32, Grid)) -> Count {
        self.start(puzzle);
        let mut steps_left = limits.steps;
        for found in 0..limits.solutions {
            match self.next_solution(&mut steps_left) {
                Ok(Some(solution)) if found < KEPT_SOLUTIONS => on_solution(found, solution),
                Ok(Some(_)) => {}
                Ok(None) => return Count::Exactly(found),
                Err(OutOfSteps) => return Count::Undecided,
            }
        }
        Count::AtLeast(limits.solutions)
    }
}

/// A guess, and the constraint that it is for.
pub(super) struct Choice {
    pub cell: usize,
    /// The digits that the guess is among, of which the lowest is tried first.
    pub digits: u16,
    /// The candidates of the cell, or the places of the digit in its unit.
    pub options: u32,
    /// One more than the number of times that the constraint has failed.
    pub weight: u32,
}

impl Choice {
    /// Worse than any real choice.
    pub const NONE: Choice = Choice { cell: 0, digits: 0, options: 1, weight: 0 };

    /// The better choice has the lower `options² / weight`. Multiplying across spares the divisions.
    #[inline(always)]
    pub fn is_worse_than(&self, options: u32, weight: u32) -> bool {
        u64::from(options.pow(2)) * u64::from(self.weight)
            < u64::from(self.options.pow(2)) * u64::from(weight)
    }
}
