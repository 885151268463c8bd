//! What ratings are checked against.

use std::ops::RangeInclusive;
use std::str::FromStr;

use sudoku_audit_core::{Rater, Rating, Scale};

use crate::error::Error;
use crate::record::cells;
use crate::words::decode;

/// A number this near to a whole number of tenths counts as that number. It allows for the rounding of a
/// 16-bit float.
pub(crate) const TENTHS_TOLERANCE: f64 = 0.025;

/// Ratings in tenths. Unlike a [`Rating`], an end may lie anywhere above the scale.
pub(crate) type Tenths = RangeInclusive<u16>;

/// A stored grade and the ratings that it stands for. It is parsed from `NAME=LOW..HIGH`. The ends are
/// inclusive, and either may be left out.
///
/// ```
/// let mut options = sudoku_audit::Options::default();
/// options.checks.grade_column = Some("difficulty".to_owned());
/// options.checks.grade = vec!["easy=..2.3".parse()?, "hard=2.5..".parse()?];
/// # Ok::<(), sudoku_audit::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grade {
    pub(crate) name: String,
    pub(crate) tenths: Tenths,
}

impl Grade {
    /// The grade of this name, for the ratings in a range.
    pub fn new(name: impl Into<String>, ratings: RangeInclusive<Rating>) -> Grade {
        let [low, high] = [ratings.start(), ratings.end()].map(|rating| u16::from(rating.tenths()));
        Grade { name: name.into(), tenths: low..=high }
    }
}

impl FromStr for Grade {
    type Err = Error;

    fn from_str(text: &str) -> Result<Grade, Error> {
        let usage = || Error::usage("give NAME=LOW..HIGH, as in easy=..2.3 or medium=2.5..4.4");
        let (name, range) = text.rsplit_once('=').ok_or_else(usage)?;
        if range.contains("...") {
            return Err(usage());
        }
        let (low, high) = range.split_once("..").ok_or_else(usage)?;
        let end = |text: &str, open: f64| match text.trim() {
            "" => Ok(open),
            text => cells::number(text.as_bytes()).filter(|&end| end >= 0.0).ok_or_else(usage),
        };
        let low = 10.0 * end(low, 0.0)?;
        let high = 10.0 * end(high, f64::INFINITY)?;
        let tenths = (low - TENTHS_TOLERANCE).ceil() as u16..=(high + TENTHS_TOLERANCE).floor() as u16;
        if tenths.is_empty() {
            return Err(Error::usage(format!("no rating lies within {range}")));
        }
        Ok(Grade { name: name.trim().to_owned(), tenths })
    }
}

impl Grade {
    /// Whether a stored grade is this one. `easy` matches `Easy` and `Level.EASY`, and `1` matches `1.0`.
    pub(crate) fn is_called(&self, stored: &[u8]) -> bool {
        let name = self.name.as_bytes();
        let constant = stored.rsplit(|byte| b".:".contains(byte)).next().unwrap_or_default();
        name.eq_ignore_ascii_case(stored)
            || (constant.first().is_some_and(u8::is_ascii_alphabetic) && name.eq_ignore_ascii_case(constant))
            || cells::number(name).is_some_and(|number| cells::number(stored) == Some(number))
            || (!stored.is_ascii() && decode(stored).to_lowercase() == self.name.to_lowercase())
    }

    /// Its ratings in words.
    pub(crate) fn range(&self) -> String {
        let number = |tenths: u16| format!("{}.{}", tenths / 10, tenths % 10);
        match self.tenths.clone().into_inner() {
            (0, u16::MAX) => "any rating".to_owned(),
            (0, high) => format!("up to {}", number(high)),
            (low, u16::MAX) => format!("{} and up", number(low)),
            (low, high) => format!("{} to {}", number(low), number(high)),
        }
    }
}

#[derive(Clone)]
pub(crate) struct RatingPlan {
    pub rater: Rater,
    pub scale: Scale,
    /// The rater may stop here, since no check tells higher ratings apart.
    pub ceiling: Rating,
    /// The ceiling that `--min-rating` and `--max-rating` need. A record's stored rating or grade may need a higher one.
    pub least_ceiling: Rating,
    /// From `--min-rating` to `--max-rating`.
    pub allowed: RangeInclusive<Rating>,
    /// By how many tenths a stored rating may differ, where the order of the steps matters.
    pub tolerance: f64,
    /// Each name occurs once.
    pub grades: Vec<Grade>,
}

impl RatingPlan {
    /// How far the rater must go to tell whether a puzzle lies within each of these ranges.
    pub fn ceiling_for(bounds: impl Iterator<Item = Tenths>) -> Rating {
        let needed = |bounds: Tenths| match bounds.into_inner() {
            (low, high) if high > Rating::MAX.tenths().into() => low.saturating_sub(1),
            (_, high) => high,
        };
        let tenths = bounds.map(needed).max().unwrap_or(0);
        Rating::from_tenths(tenths.try_into().unwrap_or(u8::MAX)).min(Rating::MAX)
    }

    /// The number of the grade that a record stores.
    pub fn grade_of(&self, stored: &[u8]) -> Option<usize> {
        self.grades.iter().position(|grade| grade.is_called(stored))
    }
}
