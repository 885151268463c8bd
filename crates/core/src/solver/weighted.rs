//! What the searches that take one puzzle at a time have in common.
//!
//! They learn where to look: a constraint gains weight each time that it fails, and the next guess goes to the
//! cell, or the digit in a unit, with the fewest options for its weight.

use super::{Count, Limits};
use crate::Grid;

pub(super) struct OutOfSteps;

pub(super) trait Search {
    fn start(&mut self, puzzle: &Grid);

    fn next_solution(&mut self, steps_left: &mut u64) -> Result<Option<Grid>, OutOfSteps>;

    /// Counts solutions, and passes the first two with their numbers to `on_solution`.
    fn count(&mut self, puzzle: &Grid, limits: Limits, on_solution: &mut dyn FnMut(u32, Grid)) -> Count {
        self.start(puzzle);
        let mut steps_left = limits.steps;
        for found in 0..limits.solutions {
            match self.next_solution(&mut steps_left) {
                Ok(Some(solution)) if found < 2 => on_solution(found, solution),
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
    pub options: u32,
    pub weight: u32,
}

impl Choice {
    /// It yields to any other.
    pub const NONE: Choice = Choice { cell: 0, digits: 0, options: 1, weight: 0 };

    #[inline(always)]
    pub fn yields_to(&self, options: u32, weight: u32) -> bool {
        u64::from(options.pow(2)) * u64::from(self.weight)
            < u64::from(self.options.pow(2)) * u64::from(weight)
    }
}
