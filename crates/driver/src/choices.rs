//! The named values that options take. Their comments are also the command's help.

use clap::ValueEnum;
pub use sudoku_audit_read::choices::{Alphabet, Encoding, Format, choice, name_of};

/// When two records are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Match {
    /// The same cells
    Exact,
    /// The same after relabelling, transposing and permuting
    #[default]
    Equivalent,
    /// Equivalent solutions
    Solution,
}

impl Match {
    /// What a record is to its twin, in words that the twin's place follows.
    pub(crate) fn relation(self) -> &'static str {
        match self {
            Match::Exact => "the same as",
            Match::Equivalent => "equivalent to",
            Match::Solution => "its solution is equivalent to that of",
        }
    }
}

/// What leaves a pattern of clues as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Symmetry {
    /// Any of the others
    #[default]
    Any,
    /// A turn by 180°
    HalfTurn,
    /// A turn by 90°
    QuarterTurn,
    /// Swapping left and right, or top and bottom
    Mirror,
    /// A reflection in either diagonal
    Diagonal,
}
