//! From the options about difficulty to their plan.

use sudoku_audit_core::{Rater, Rating, Solver};

use super::Checks;
use crate::plan::{Grade, RatingPlan};
use crate::problem::{Result, bail};
use crate::results::code::{Code, Codes};

/// Two programs that take the steps in different orders seldom differ by more.
const DEFAULT_TOLERANCE: f64 = 0.2;

impl Checks {
    pub(super) fn rating_codes(&self) -> Codes {
        Code::TooHard.when(self.max_rating.is_some())
            | Code::TooEasy.when(self.min_rating.is_some())
            | Code::WrongGrade.when(self.grade_column.is_some())
            | Code::WrongRating.when(self.rating_column.is_some())
    }

    pub(super) fn rating_plan(&self, solver: Solver) -> Option<RatingPlan> {
        let codes = self.rating_codes();
        let scale = self.scale.unwrap_or_default();
        let allowed = self.min_rating.unwrap_or_default()..=self.max_rating.unwrap_or(Rating::BEYOND);
        // If a grade is given twice, the later one is used.
        let is_last = |&(nth, grade): &(usize, &Grade)| {
            !self.grade[nth + 1..].iter().any(|later| later.is_called(grade.name.as_bytes()))
        };
        let grades: Vec<Grade> =
            self.grade.iter().enumerate().filter(is_last).map(|(_, grade)| grade.clone()).collect();

        let tenths = |rating: Rating| u16::from(rating.tenths());
        let bounds = tenths(*allowed.start())..=self.max_rating.map_or(u16::MAX, tenths);
        let least_ceiling = RatingPlan::ceiling_for([bounds].into_iter());
        let ceiling = if codes.contains(Code::WrongRating) {
            Rating::MAX
        } else {
            RatingPlan::ceiling_for(grades.iter().map(|grade| grade.tenths.clone())).max(least_ceiling)
        };
        let rater = Rater::new().scale(scale).solver(solver);
        let tolerance = 10.0 * self.rating_tolerance.unwrap_or(DEFAULT_TOLERANCE);
        (!codes.is_empty()).then_some(RatingPlan {
            rater,
            scale,
            ceiling,
            least_ceiling,
            allowed,
            tolerance,
            grades,
        })
    }

    pub(crate) fn validate_ratings(&self) -> Result<()> {
        if self.max_rating > Some(Rating::MAX) {
            bail!("--max-rating: the rating scale ends at {}, so no puzzle is rated above that", Rating::MAX);
        }
        if let Some((min, max)) = self.min_rating.zip(self.max_rating)
            && min > max
        {
            bail!("--min-rating {min} is above --max-rating {max}, so no puzzle could pass");
        }
        if self.grade_column.is_none() && !self.grade.is_empty() {
            bail!("--grade needs --grade-column, which names where the grades are stored");
        }
        if self.grade_column.is_some() && self.grade.is_empty() {
            bail!(
                "--grade-column needs the ratings of each grade, as in --grade easy=..2.3 --grade hard=2.5.."
            );
        }
        if let Some(tolerance) = self.rating_tolerance {
            if !(tolerance.is_finite() && tolerance >= 0.0) {
                bail!("--rating-tolerance must be a number from 0 up, such as 0.2");
            } else if self.rating_column.is_none() {
                bail!("--rating-tolerance needs --rating-column, which names where the ratings are stored");
            }
        }
        if self.scale.is_some() && self.rating_codes().is_empty() {
            bail!(
                "--scale has nothing to rate; add --max-rating, --min-rating, --rating-column or --grade-column"
            );
        }
        Ok(())
    }
}
