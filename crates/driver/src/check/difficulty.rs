//! Ratings against their bounds and against the labels that a bank stores.

use sudoku_audit_core::{Candidate, Cell, Grid, Rating, Step, Symbols};

use crate::code::{Code, Codes};
use crate::finding::RatingEvidence;
use crate::gap::Gap;
use crate::plan::{RatingPlan, TENTHS_TOLERANCE, Tenths};
use crate::record::{Records, Role, cells};
use crate::words::{counted, quoted};

/// No published rating is higher, in tenths. A stored number above it is on some other scale.
const HIGHEST_KNOWN: f64 = 120.0;

/// The grades with a bound above the ladder that are stored for puzzles above the ladder too.
#[derive(Clone, Copy, Default)]
pub(crate) struct UnjudgedGrades {
    count: u64,
    /// The record of the first, from 0.
    first: u64,
}

impl UnjudgedGrades {
    /// Adds those of some records, which come after `before` others.
    pub fn add(&mut self, UnjudgedGrades { count, first }: UnjudgedGrades, before: u64) {
        if count > 0 && (self.count == 0 || before + first < self.first) {
            self.first = before + first;
        }
        self.count += count;
    }

    /// `place` names a record, given its number from 0.
    pub fn gap(self, place: fn(u64) -> String) -> Option<Gap> {
        (self.count > 0).then(|| Gap::UnjudgedGrades(self.count, place(self.first)))
    }
}

/// A stored rating in tenths. It may have a decimal comma or a float's `f`, or be the first of Sudoku Explainer's
/// three, as in `ED=7.1/1.2/1.2`.
fn stored_tenths(text: &[u8]) -> Option<f64> {
    if text == Rating::BEYOND.as_str().as_bytes() {
        return Some(Rating::BEYOND.tenths().into());
    }
    let parts: Vec<&[u8]> = text.strip_prefix(b"ED=").unwrap_or(text).split(|&byte| byte == b'/').collect();
    let (&[number] | &[number, _, _]) = &parts[..] else { return None };
    let digits = number.strip_suffix(b"f").unwrap_or(number).iter();
    let with_point: Vec<u8> = digits.map(|&byte| if byte == b',' { b'.' } else { byte }).collect();
    cells::number(&with_point).map(|number| 10.0 * number)
}

impl RatingPlan {
    /// The findings of a record that has this rating.
    pub(super) fn judge(
        &self,
        rating: Rating,
        checked: Codes,
        records: &Records<'_>,
        index: usize,
        unjudged: &mut UnjudgedGrades,
    ) -> Codes {
        let mut codes = Code::TooHard.when(rating > *self.allowed.end())
            | Code::TooEasy.when(rating < *self.allowed.start());
        if checked.contains(Code::WrongGrade) {
            match self.fits_grade(rating, records.text(Role::Grade, index)) {
                Some(fits) => codes |= Code::WrongGrade.when(!fits),
                None => unjudged.add(UnjudgedGrades { count: 1, first: index as u64 }, 0),
            }
        }
        if checked.contains(Code::WrongRating) {
            codes |= Code::WrongRating.when(!self.fits_rating(rating, records.text(Role::Rating, index)));
        }
        codes
    }

    /// The range in which the true rating lies. The rater stops at the ceiling, so `BEYOND` is anything above that.
    fn possible(&self, rating: Rating) -> Tenths {
        match rating {
            Rating::BEYOND => u16::from(self.ceiling.tenths()) + 1..=u16::MAX,
            _ => rating.tenths().into()..=rating.tenths().into(),
        }
    }

    /// `None` if the ladder ends too low to tell.
    fn fits_grade(&self, rating: Rating, stored: &[u8]) -> Option<bool> {
        let Some(grade) = self.grade_of(stored).map(|nth| &self.grades[nth].tenths) else {
            return Some(false);
        };
        match self.possible(rating).into_inner() {
            (low, high) if grade.contains(&low) && grade.contains(&high) => Some(true),
            (low, high) if high < *grade.start() || low > *grade.end() => Some(false),
            _ => None,
        }
    }

    fn fits_rating(&self, rating: Rating, stored: &[u8]) -> bool {
        let Some(stored) = stored_tenths(stored) else { return false };
        let exceeds = |rating: Rating| stored > f64::from(rating.tenths()) + TENTHS_TOLERANCE;
        if rating == Rating::BEYOND {
            return exceeds(Rating::MAX) && stored <= HIGHEST_KNOWN;
        }
        // Above the closure, the order of the steps can change a rating a little.
        let is_above_closure = rating > self.scale.closure() && exceeds(self.scale.closure());
        let tolerance = if is_above_closure { self.tolerance } else { 0.0 };
        (stored - f64::from(rating.tenths())).abs() <= tolerance + TENTHS_TOLERANCE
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
