//! Ratings against their bounds and against the labels that a bank stores.

use sudoku_audit_core::{Candidate, Cell, Difficulty, Grid, Rating, Step, Symbols, Unrated};

use crate::plan::{RatingPlan, TENTHS_TOLERANCE};
use crate::rater::{Raters, USUAL_CEILING, shown};
use crate::record::{Records, Role, cells};
use crate::results::code::{Code, Codes};
use crate::results::finding::RatingEvidence;
use crate::words::{counted, quoted};

/// One stored rating.
#[derive(Clone, Copy)]
struct Claim {
    tenths: f64,
    /// Whether any higher rating agrees too, as with `>7.5`.
    is_least: bool,
}

impl Claim {
    /// Reads `7.1`, `7,1`, `7.1f` or `>7.5`. A column of numbers cannot hold `>9.4`, and has infinity for it.
    fn of(text: &[u8]) -> Option<Claim> {
        let is_infinite = [&b"inf"[..], b"infinity"].iter().any(|word| text.eq_ignore_ascii_case(word));
        let text = if is_infinite { b">9.4" } else { text };
        let is_least = text.starts_with(b">");
        let number = text.strip_prefix(b">").unwrap_or(text);
        let digits = number.strip_suffix(b"f").unwrap_or(number).iter();
        let with_point: Vec<u8> = digits.map(|&byte| if byte == b',' { b'.' } else { byte }).collect();
        cells::number(&with_point)
            .map(|number| Claim { tenths: 10.0 * number + f64::from(is_least), is_least })
    }
}

/// A stored rating, and Sudoku Explainer's two further figures if it is written as `ED=7.1/1.2/1.2`. Those are the
/// *pearl*, the hardest step up to the first placed digit, and the *diamond*, the first step.
fn claims(text: &[u8]) -> Option<(Claim, Option<[Claim; 2]>)> {
    let figures = match text.split_at(text.iter().position(|&byte| byte == b'=').unwrap_or(0)) {
        (name, [b'=', rest @ ..]) if name.trim_ascii().eq_ignore_ascii_case(b"ED") => rest,
        _ => text,
    };
    let mut parts = figures.split(|&byte| byte == b'/').map(|part| Claim::of(part.trim_ascii()));
    match std::array::from_fn(|_| parts.next()) {
        [Some(rating), None, None, None] => Some((rating?, None)),
        [Some(rating), Some(pearl), Some(diamond), None] => Some((rating?, Some([pearl?, diamond?]))),
        _ => None,
    }
}

/// No figure of a label can be higher than the one before it, whatever the tolerance.
fn is_in_order(rating: Claim, opening: Option<[Claim; 2]>) -> bool {
    opening.is_none_or(|[pearl, diamond]| rating.tenths >= pearl.tenths && pearl.tenths >= diamond.tenths)
}

#[derive(Default)]
pub(super) struct Explanation {
    pub message: String,
    /// The cells of the hardest step.
    pub cells: Vec<Cell>,
    pub evidence: RatingEvidence,
}

impl RatingPlan {
    /// Rates the records, and adds their findings to their `codes`.
    pub(super) fn judge(
        &self,
        raters: &Raters,
        checked: Codes,
        records: &Records<'_>,
        codes: &mut [Codes],
    ) -> Vec<Result<Difficulty, Unrated>> {
        let has_grades = checked.contains(Code::WrongGrade);
        let has_ratings = checked.contains(Code::WrongRating);
        let grade =
            |index| self.grade_of(records.text(Role::Grade, index)).map(|nth| &self.grades[nth].tenths);
        let stored = |index| has_ratings.then(|| claims(records.text(Role::Rating, index))).flatten();
        let ceiling = |index| {
            let of_label = stored(index).map_or(Rating::default(), |(claim, _)| self.ceiling_of(claim));
            self.least_ceiling.max(RatingPlan::ceiling_for(grade(index).cloned().into_iter())).max(of_label)
        };
        let rated = raters.rate_up_to(self.rater.up_to(self.ceiling), records.puzzles.grids, ceiling);

        // `BEYOND` is above the record's ceiling, and so above each of its bounds.
        let (mut with_openings, mut puzzles) = (Vec::new(), Vec::new());
        for (index, difficulty) in rated.iter().enumerate() {
            let Ok(Difficulty { rating, .. }) = *difficulty else { continue };
            let label = stored(index)
                .filter(|&(claim, opening)| self.agrees(rating, claim) && is_in_order(claim, opening));
            let fits_grade = || grade(index).is_some_and(|grade| grade.contains(&rating.tenths().into()));
            codes[index] |= Code::TooHard.when(rating > *self.allowed.end())
                | Code::TooEasy.when(rating < *self.allowed.start())
                | Code::WrongGrade.when(has_grades && !fits_grade())
                | Code::WrongRating.when(has_ratings && label.is_none());
            if let Some((_, Some(opening @ [pearl, diamond]))) = label
                && let Ok(puzzle) = records.puzzles.grids.grid(index)
            {
                with_openings.push((index, opening));
                puzzles
                    .push((self.rater.up_to(self.ceiling_of(pearl).max(self.ceiling_of(diamond))), puzzle));
            }
        }
        for ((index, claims), ratings) in with_openings.into_iter().zip(raters.openings(puzzles)) {
            let agree = ratings.into_iter().zip(claims).all(|(rating, claim)| self.agrees(rating, claim));
            codes[index] |= Code::WrongRating.when(!agree);
        }
        rated
    }

    /// How high the rater must go to judge a stored rating.
    fn ceiling_of(&self, Claim { tenths, is_least }: Claim) -> Rating {
        let highest = if is_least { tenths - 1.0 } else { tenths + self.tolerance };
        Rating::from_tenths((highest + TENTHS_TOLERANCE) as u8).min(Rating::MAX)
    }

    fn agrees(&self, rating: Rating, Claim { tenths, is_least }: Claim) -> bool {
        // Above the scale's closure, the order of the steps can change a rating a little, so the tolerance applies.
        let closure = self.scale.closure();
        let is_above_closure = rating > closure && tenths > f64::from(closure.tenths()) + TENTHS_TOLERANCE;
        let slack = TENTHS_TOLERANCE + if is_above_closure && !is_least { self.tolerance } else { 0.0 };
        let excess = f64::from(rating.tenths()) - tenths;
        excess >= -slack && (is_least || excess <= slack)
    }

    /// Rates the puzzle again, one step at a time, to find its hardest step.
    pub(super) fn explain(&self, raters: &Raters, code: Code, puzzle: &Grid, stored: &[u8]) -> Explanation {
        let ceiling = self.ceiling.max(USUAL_CEILING);
        let Ok(walk) = self.rater.up_to(ceiling).walk_until(puzzle, false, &|| raters.is_stopped()) else {
            return Default::default();
        };
        let rating = shown(walk.difficulty().rating, ceiling);
        let hardest = walk.hardest();
        let position = walk.position();
        let proof = match hardest {
            Some(step) => format!("; the hardest step is {}: {step}", step.technique()),
            None if position.is_complete() => "; it is solved already".to_owned(),
            None => format!(
                "; no technique up to {ceiling} helps with the last {}",
                counted((position.size().cells() - position.clues()) as u64, "blank")
            ),
        };
        let opening = match (claims(stored), walk.opening().map(|rating| shown(rating, ceiling))) {
            (Some((_, Some(_))), [pearl, diamond]) if code == Code::WrongRating => {
                format!("/{pearl}/{diamond}")
            }
            _ => String::new(),
        };
        let numbers = |Candidate { cell, digit }| [cell.row + 1, cell.column + 1, digit.into()];
        let evidence = RatingEvidence {
            rating: rating.to_string(),
            technique: hardest.map(|step| step.technique().name()),
            position: String::from_utf8(position.to_bytes(Symbols::Digits)).unwrap_or_default(),
            places: hardest.and_then(Step::places).map(numbers),
            removes: hardest.into_iter().flat_map(Step::removes).map(numbers).collect(),
        };
        // "rated >9.4, above 9.4" would say the same twice.
        let is_obvious = code == Code::TooHard && *self.allowed.end() == ceiling;
        let fault = if is_obvious { String::new() } else { format!(", {}", self.fault(code, stored)) };
        let message = format!("rated {rating}{opening}{fault}{proof}");
        Explanation { message, cells: hardest.map(Step::cells).unwrap_or_default(), evidence }
    }

    fn fault(&self, code: Code, stored: &[u8]) -> String {
        let label = quoted(stored);
        let grade = self.grade_of(stored).map(|nth| &self.grades[nth]);
        match (code, grade) {
            (Code::TooHard, _) => format!("above {}", self.allowed.end()),
            (Code::TooEasy, _) if *self.allowed.start() == Rating::BEYOND => {
                format!("not above {}", Rating::MAX)
            }
            (Code::TooEasy, _) => format!("below {}", self.allowed.start()),
            (Code::WrongGrade, Some(grade)) => format!("but {label} is {}", grade.range()),
            (Code::WrongGrade, None) if stored.is_empty() => "but no grade is stored".to_owned(),
            (Code::WrongGrade, None) => format!("but no --grade covers {label}"),
            _ if stored.is_empty() => "but no rating is stored".to_owned(),
            _ if claims(stored).is_none() => format!("but {label} is stored, which is not a number"),
            _ => format!("but {label} is stored"),
        }
    }
}
