//! The sums that all figures come from.

use std::ops::AddAssign;

use crate::check::score::{Blanks, Outcome};
use crate::choices::Symmetry;

/// The kinds of symmetry that are counted.
pub(super) const SYMMETRIES: [Symmetry; 5] =
    [Symmetry::Any, Symmetry::HalfTurn, Symmetry::QuarterTurn, Symmetry::Mirror, Symmetry::Diagonal];

/// A sum for each small number. It is only as long as it needs to be, since there may be many groups.
#[derive(Clone, Default)]
pub(super) struct Histogram<T = u64>(Vec<T>);

impl<T: Copy + Default + AddAssign + PartialEq> Histogram<T> {
    #[inline]
    pub fn add(&mut self, at: usize, amount: T) {
        if at >= self.0.len() {
            self.0.resize(at + 1, T::default());
        }
        self.0[at] += amount;
    }

    pub fn get(&self, at: usize) -> T {
        self.0.get(at).copied().unwrap_or_default()
    }

    /// The numbers that occur, with their sums.
    pub fn entries(&self) -> impl Iterator<Item = (usize, T)> {
        self.0.iter().copied().enumerate().filter(|(_, sum)| *sum != T::default())
    }

    fn merge(&mut self, other: &Histogram<T>) {
        other.entries().for_each(|(at, sum)| self.add(at, sum));
    }
}

/// How good some predictions are.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Score {
    pub outcomes: [u64; Outcome::ALL.len()],
    /// The blanks of the puzzles that have exactly one solution.
    pub blanks: u64,
    pub right_blanks: u64,
}

impl Score {
    /// The score of one prediction.
    pub fn of(outcome: Outcome, blanks: Blanks) -> Score {
        let outcomes = Outcome::ALL.map(|own| u64::from(own == outcome));
        Score { outcomes, blanks: blanks.all, right_blanks: blanks.right }
    }

    pub fn predictions(&self) -> u64 {
        self.outcomes.iter().sum()
    }

    pub fn count(&self, outcome: Outcome) -> u64 {
        self.outcomes[outcome as usize]
    }
}

impl AddAssign for Score {
    fn add_assign(&mut self, other: Score) {
        self.outcomes.iter_mut().zip(other.outcomes).for_each(|(own, other)| *own += other);
        self.blanks += other.blanks;
        self.right_blanks += other.right_blanks;
    }
}

/// All but `records` are of the valid grids only.
#[derive(Clone, Default)]
pub(super) struct Counts {
    pub records: u64,
    pub clues: Histogram,
    pub digits: Histogram,
    /// The killers by their number of cages, and the cages by their number of cells.
    pub cages: Histogram,
    pub cage_sizes: Histogram,
    /// In the order of [`SYMMETRIES`].
    pub symmetric: Histogram,
    /// Indexed by the rating in tenths.
    pub ratings: Histogram,
    pub score: Score,
    pub scores_by_rating: Histogram<Score>,
    /// The grids that have a key, for each kind of match.
    pub keyed: Histogram,
}

impl Counts {
    pub fn valid(&self) -> u64 {
        self.clues.entries().map(|(_, count)| count).sum()
    }

    pub fn merge(&mut self, other: &Counts) {
        self.records += other.records;
        self.clues.merge(&other.clues);
        self.digits.merge(&other.digits);
        self.cages.merge(&other.cages);
        self.cage_sizes.merge(&other.cage_sizes);
        self.symmetric.merge(&other.symmetric);
        self.ratings.merge(&other.ratings);
        self.score += other.score;
        self.scores_by_rating.merge(&other.scores_by_rating);
        self.keyed.merge(&other.keyed);
    }
}
