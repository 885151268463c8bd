//! Ratings, and the scales that they are on.

use std::str::FromStr;
use std::{error, fmt};

/// How [`Rating::BEYOND`] is written.
const BEYOND_TEXT: &str = ">12.0";
/// How far from a whole number of tenths a parsed rating may be, since floats hold few decimals exactly.
const TOLERANCE: f64 = 1e-3;

/// A difficulty in tenths: from 1.0 to 12.0, 0.0 for a solved grid, or [`BEYOND`](Rating::BEYOND).
///
/// ```
/// use sudoku_audit_core::Rating;
///
/// let rating: Rating = "4.2".parse()?;
/// assert!(rating.tenths() == 42 && rating < Rating::BEYOND);
/// assert_eq!(Rating::BEYOND.to_string(), ">12.0");
/// # Ok::<(), sudoku_audit_core::ParseRatingError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rating(pub(super) u8);

impl Rating {
    /// The top of the ladder.
    pub const MAX: Rating = Rating(120);
    /// Above the ladder, or above the ceiling that a [`Rater`](crate::Rater::up_to) was given.
    pub const BEYOND: Rating = Rating(121);

    /// Any number above 120 is [`BEYOND`](Rating::BEYOND).
    pub const fn from_tenths(tenths: u8) -> Rating {
        if tenths < Rating::BEYOND.0 { Rating(tenths) } else { Rating::BEYOND }
    }

    /// 42 for 4.2, and 121 for [`BEYOND`](Rating::BEYOND).
    pub fn tenths(self) -> u8 {
        self.0
    }

    /// What is displayed.
    pub fn as_str(self) -> &'static str {
        static TEXTS: [[u8; 4]; Rating::BEYOND.0 as usize] = {
            let mut texts = [[0; 4]; _];
            let mut tenths = 0;
            while tenths < Rating::BEYOND.0 {
                texts[tenths as usize] = [b'1', b'0' + tenths / 10 % 10, b'.', b'0' + tenths % 10];
                tenths += 1;
            }
            texts
        };
        let text = TEXTS.get(usize::from(self.0)).map(|text| &text[usize::from(self.0 < 100)..]);
        text.and_then(|text| str::from_utf8(text).ok()).unwrap_or(BEYOND_TEXT)
    }
}

impl fmt::Display for Rating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Reads any number of whole tenths. A text such as `>7.5` gives the least rating that it allows.
impl FromStr for Rating {
    type Err = ParseRatingError;

    fn from_str(text: &str) -> Result<Rating, ParseRatingError> {
        let (number, extra_tenths) = match text.strip_prefix('>') {
            Some(number) => (number, 1.0),
            None => (text, 0.0),
        };
        let number: f64 = number.parse().map_err(|_| ParseRatingError)?;
        let tenths = number * 10.0 + extra_tenths;
        if tenths >= 0.0 && (tenths - tenths.round()).abs() < TOLERANCE {
            Ok(Rating::from_tenths(tenths.round() as u8))
        } else {
            Err(ParseRatingError)
        }
    }
}

/// A text is not a [`Rating`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseRatingError;

impl fmt::Display for ParseRatingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a rating is a number with one decimal, such as 4.2")
    }
}

impl error::Error for ParseRatingError {}

/// How much harder a chain is for its length. It gains a tenth for each of 4, 6, 8, 12, 16, 24 and so on that its number of
/// nodes, less two, exceeds.
pub(super) fn tenths_for_length(nodes: usize) -> usize {
    (0..).take_while(|nth| nodes > 2 + ([4, 6][nth % 2] << (nth / 2))).count()
}

/// Which techniques are tried, and in what order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scale {
    /// That of Sudoku Explainer 1.2.1.
    #[default]
    Se,
    /// That of the Sudoku Exchange puzzle bank, which adds strong links and larger wings.
    Exchange,
}

impl Scale {
    /// The highest rating that neither the order of the steps nor a symmetry can change.
    pub fn closure(self) -> Rating {
        match self {
            Scale::Se => Rating(44),
            Scale::Exchange => Rating(38),
        }
    }
}
