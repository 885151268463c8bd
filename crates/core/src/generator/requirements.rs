//! What a caller can ask of a generated puzzle, and why that may fail.

use std::ops::RangeInclusive;
use std::{error, fmt};

use crate::{ClueSymmetry, Rater, Rating, Scale};

/// What a generated puzzle must have, besides exactly one solution. The default asks for nothing more.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Requirements {
    pub(super) ratings: Option<RangeInclusive<Rating>>,
    scale: Scale,
    pub(super) symmetry: Option<ClueSymmetry>,
}

impl Requirements {
    /// Any puzzle that has one solution.
    pub fn new() -> Requirements {
        Requirements::default()
    }

    /// Asks for a rating in this range. End it with [`Rating::BEYOND`] to set no upper limit.
    ///
    /// Only classic 9×9 puzzles can be rated. The generator makes puzzles until one fits, so a rare rating is slow.
    pub fn rating(self, ratings: RangeInclusive<Rating>) -> Requirements {
        Requirements { ratings: Some(ratings), ..self }
    }

    /// Rates on this scale, and not on Sudoku Explainer's.
    pub fn scale(self, scale: Scale) -> Requirements {
        Requirements { scale, ..self }
    }

    /// Asks for a pattern of clues with this symmetry.
    pub fn symmetry(self, symmetry: ClueSymmetry) -> Requirements {
        Requirements { symmetry: Some(symmetry), ..self }
    }

    /// A rater that goes just high enough to tell whether a rating is in the range. High ratings are slow to find.
    pub(super) fn rater_for(&self, ratings: &RangeInclusive<Rating>) -> Rater {
        let ceiling = match *ratings.end() {
            // Every puzzle above the ceiling is rated `BEYOND`, which is then in the range.
            Rating::BEYOND => Rating::from_tenths(ratings.start().tenths().saturating_sub(1)),
            highest => highest,
        };
        Rater::new().scale(self.scale).up_to(ceiling)
    }
}

/// Why the generator could not make a puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GenerateError {
    /// It found no solved grid. Some jigsaws and small variants have none.
    NoSolvedGrid,
    /// A rating was asked for, but the rules are not those of classic 9×9 Sudoku.
    CannotRate,
    /// It gave up, since no puzzle had a rating in the range.
    RatingTooRare {
        /// How many puzzles in a row it tried.
        tried: usize,
    },
}

impl fmt::Display for GenerateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            GenerateError::NoSolvedGrid => f.write_str("found no solved grid of these rules"),
            GenerateError::CannotRate => f.write_str("only classic 9×9 puzzles can be rated"),
            GenerateError::RatingTooRare { tried } => {
                write!(f, "none of {tried} puzzles in a row has such a rating; widen the range")
            }
        }
    }
}

impl error::Error for GenerateError {}
