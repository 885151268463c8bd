//! The counts that the HTML report draws.

use sudoku_audit_core::Rating;

use crate::plan::{Grade, RatingPlan};
use crate::record::{Records, Role};

#[derive(Default)]
pub(crate) struct Census {
    /// The grids with each number of clues.
    pub(super) clues: Vec<u64>,
    /// For each grade and then for all other records, the puzzles with each rating in tenths.
    pub(super) ratings: Vec<Vec<u64>>,
    pub grades: Vec<Grade>,
    /// The lowest ceiling at which the rater was told to stop.
    pub(super) ceiling: Option<Rating>,
}

fn add(totals: &mut Vec<u64>, counts: &[u64]) {
    totals.resize(totals.len().max(counts.len()), 0);
    totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
}

impl Census {
    pub fn count_clues(&mut self, records: &Records<'_>) {
        self.clues.resize(self.clues.len().max(records.schema.spelling.size.cells() + 1), 0);
        for verdict in records.puzzles.verdicts {
            self.clues[verdict.clues()] += u64::from(!verdict.is_malformed());
        }
    }

    pub fn count_ratings(&mut self, plan: &RatingPlan, records: &Records<'_>, ratings: &[(usize, Rating)]) {
        self.ratings.resize(plan.grades.len() + 1, vec![0; usize::from(Rating::BEYOND.tenths()) + 1]);
        self.ceiling = Some(plan.ceiling);
        for &(index, rating) in ratings {
            let grade = plan.grade_of(records.text(Role::Grade, index)).unwrap_or(plan.grades.len());
            self.ratings[grade][usize::from(rating.tenths())] += 1;
        }
    }

    /// `grades` are those that `other` was counted by. They are among this one's.
    pub fn merge(&mut self, other: &Census, grades: &[Grade]) {
        add(&mut self.clues, &other.clues);
        self.ceiling = self.ceiling.into_iter().chain(other.ceiling).min();
        for (nth, counts) in other.ratings.iter().enumerate() {
            self.ratings.resize(self.grades.len() + 1, vec![0; counts.len()]);
            let row = self.grades.iter().position(|own| Some(own) == grades.get(nth));
            add(&mut self.ratings[row.unwrap_or(self.grades.len())], counts);
        }
    }

    /// The puzzles with each rating, whatever their grade.
    pub(super) fn all_ratings(&self) -> Vec<u64> {
        let mut totals = Vec::new();
        self.ratings.iter().for_each(|counts| add(&mut totals, counts));
        totals
    }
}
