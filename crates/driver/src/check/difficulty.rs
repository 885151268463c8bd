//! Ratings against their bounds and against the labels that a bank stores.

use sudoku_audit_core::{Candidate, Cell, Grid, Rating, Step, Symbols};

use crate::code::{Code, Codes};
use crate::finding::RatingEvidence;
use crate::plan::{RatingPlan, TENTHS_TOLERANCE, Tenths};
use crate::record::{Records, Role, cells};
use crate::words::{counted, quoted};

/// The labels that can be neither confirmed nor blamed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Doubts {
    /// Stored ratings that differ where the order of the steps matters.
    pub ratings: u64,
    /// Grades that part the ratings above the ladder.
    pub grades: u64,
}

impl std::ops::AddAssign for Doubts {
    fn add_assign(&mut self, other: Doubts) {
        (self.ratings, self.grades) = (self.ratings + other.ratings, self.grades + other.grades);
    }
}

impl Doubts {
    pub fn warnings(self, plan: &RatingPlan) -> impl Iterator<Item = String> {
        let [ratings, grades] = [self.ratings, self.grades].map(|count| counted(count, "record"));
        let (closure, top) = (plan.scale.closure(), Rating::MAX);
        let ratings = format!(
            "in {ratings}, the stored and the computed rating differ and are both above {closure}, \
             where the order of the steps can change a rating"
        );
        let grades = format!(
            "in {grades}, the grade has a bound above {top} and the puzzle is rated above {top} too, so it was not checked"
        );
        [(self.ratings, ratings), (self.grades, grades)]
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(_, words)| words)
    }
}

/// What a label is worth.
#[derive(Clone, Copy, PartialEq)]
enum Ruling {
    Right,
    Wrong,
    Doubtful,
}

/// A stored rating in tenths. A spreadsheet may write a decimal comma.
fn stored_tenths(text: &[u8]) -> Option<f64> {
    let with_point = || text.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect::<Vec<_>>();
    let beyond = || {
        (str::from_utf8(text).ok()?.parse() == Ok(Rating::BEYOND) && text.starts_with(b">"))
            .then_some(f64::MAX)
    };
    cells::number(text).or_else(|| cells::number(&with_point())).map(|number| 10.0 * number).or_else(beyond)
}

impl RatingPlan {
    /// The findings of a record that has this rating.
    pub(super) fn judge(
        &self,
        rating: Rating,
        checked: Codes,
        records: &Records<'_>,
        index: usize,
        doubts: &mut Doubts,
    ) -> Codes {
        let mut codes = Code::TooHard.when(rating > *self.allowed.end())
            | Code::TooEasy.when(rating < *self.allowed.start());
        if checked.contains(Code::WrongGrade) {
            let ruling = self.on_grade(rating, records.text(Role::Grade, index));
            codes |= Code::WrongGrade.when(ruling == Ruling::Wrong);
            doubts.grades += u64::from(ruling == Ruling::Doubtful);
        }
        if checked.contains(Code::WrongRating) {
            let ruling = self.on_rating(rating, records.text(Role::Rating, index));
            codes |= Code::WrongRating.when(ruling == Ruling::Wrong);
            doubts.ratings += u64::from(ruling == Ruling::Doubtful);
        }
        codes
    }

    /// What the true rating may be, since a puzzle climbs only to the ceiling.
    fn possible(&self, rating: Rating) -> Tenths {
        match rating {
            Rating::BEYOND => u16::from(self.ceiling.tenths()) + 1..=u16::MAX,
            _ => rating.tenths().into()..=rating.tenths().into(),
        }
    }

    fn on_grade(&self, rating: Rating, stored: &[u8]) -> Ruling {
        let Some(grade) = self.grade_of(stored).map(|nth| &self.grades[nth].tenths) else {
            return Ruling::Wrong;
        };
        match self.possible(rating).into_inner() {
            (low, high) if grade.contains(&low) && grade.contains(&high) => Ruling::Right,
            (low, high) if high < *grade.start() || low > *grade.end() => Ruling::Wrong,
            _ => Ruling::Doubtful,
        }
    }

    fn on_rating(&self, rating: Rating, stored: &[u8]) -> Ruling {
        let Some(stored) = stored_tenths(stored) else { return Ruling::Wrong };
        let exceeds = |rating: Rating| stored > f64::from(rating.tenths()) + TENTHS_TOLERANCE;
        match rating {
            Rating::BEYOND if exceeds(Rating::MAX) => Ruling::Right,
            _ if (stored - f64::from(rating.tenths())).abs() <= TENTHS_TOLERANCE => Ruling::Right,
            _ if rating > self.scale.closure() && exceeds(self.scale.closure()) => Ruling::Doubtful,
            _ => Ruling::Wrong,
        }
    }

    /// The message, the cells of the hardest step and the rest of the evidence. The puzzle climbs the whole
    /// ladder for this, one step at a time.
    pub(super) fn explain(
        &self,
        code: Code,
        puzzle: &Grid,
        stored: &[u8],
    ) -> (String, Vec<Cell>, RatingEvidence) {
        let Ok(walk) = self.rater.walk(puzzle) else { return Default::default() };
        let (rating, hardest, position) = (walk.difficulty().rating, walk.hardest(), walk.position());
        let proof = match hardest {
            Some(step) => format!("; the hardest step is {}: {step}", step.technique()),
            None if position.is_complete() => "; it is solved already".to_owned(),
            None => format!(
                "; no technique on the ladder helps with the last {}",
                counted((position.size().cells() - position.clues()) as u64, "blank")
            ),
        };
        let numbers = |Candidate { cell, digit }| [cell.row + 1, cell.column + 1, digit.into()];
        let evidence = RatingEvidence {
            rating: rating.to_string(),
            technique: hardest.map(|step| step.technique().name()),
            position: String::from_utf8(position.to_bytes(Symbols::Digits)).unwrap_or_default(),
            places: hardest.and_then(Step::places).map(numbers),
            removes: hardest.into_iter().flat_map(Step::removes).map(numbers).collect(),
        };
        let message = format!("rated {rating}, {}{proof}", self.fault(code, stored));
        (message, hardest.map(Step::cells).unwrap_or_default(), evidence)
    }

    fn fault(&self, code: Code, stored: &[u8]) -> String {
        let (label, grade) = (quoted(stored), self.grade_of(stored).map(|nth| &self.grades[nth]));
        match (code, grade) {
            (Code::TooHard, _) => format!("above {}", self.allowed.end()),
            (Code::TooEasy, _) if *self.allowed.start() == Rating::BEYOND => "within the ladder".to_owned(),
            (Code::TooEasy, _) => format!("below {}", self.allowed.start()),
            (Code::WrongGrade, Some(grade)) => format!("but {label} is {}", grade.range()),
            (Code::WrongGrade, None) if stored.is_empty() => "but no grade is stored".to_owned(),
            (Code::WrongGrade, None) => format!("but no --grade covers {label}"),
            _ if stored.is_empty() => "but no rating is stored".to_owned(),
            _ if stored_tenths(stored).is_none() => format!("but {label} is stored, which is no number"),
            _ => format!("but {label} is stored"),
        }
    }
}
