//! The named values that options take. Their comments are also the command's help.

pub use sudoku_audit_read::choices::{Alphabet, Choice, Encoding, Format, choice, choices, name_of};

choices! {
    /// When two records are the same.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    pub enum Match {
        /// The same cells
        Exact = "exact",
        /// The same after relabelling, transposing and permuting
        #[default]
        Equivalent = "equivalent",
        /// Equivalent solutions
        Solution = "solution",
    }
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

choices! {
    /// What leaves a pattern of clues as it is.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Symmetry {
        /// Any of the others
        #[default]
        Any = "any",
        /// A turn by 180°
        HalfTurn = "half-turn",
        /// A turn by 90°
        QuarterTurn = "quarter-turn",
        /// Swapping left and right, or top and bottom
        Mirror = "mirror",
        /// A reflection in either diagonal
        Diagonal = "diagonal",
    }
}
