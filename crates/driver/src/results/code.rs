//! The kinds of finding.

use std::ops::{BitOr, BitOrAssign, Index, IndexMut};
use std::{fmt, str::FromStr};

use crate::error::Error;
use crate::words::suggestion;

/// What is wrong with a record. A record gets each code at most once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Code {
    /// It is not a grid.
    Malformed,
    /// Its givens break a rule, most often by repeating a digit in a row, column or box.
    Conflict,
    /// It has a blank.
    Incomplete,
    /// Its stored solution is not a complete, valid grid.
    BadSolution,
    /// Its stored solution changes a given.
    SolutionMismatch,
    /// Its stored number of clues is wrong.
    ClueCount,
    /// It has no solution.
    Unsolvable,
    /// It has several solutions.
    MultipleSolutions,
    /// It is unique, and stays so without one of its clues.
    NotMinimal,
    /// It used up the search budget.
    Undecided,
    /// It matches an earlier record.
    Duplicate,
    /// It matches a record of the reference set.
    Overlap,
    /// It has no unique solution to match by.
    NotCompared,
    /// It is rated above the highest rating allowed.
    TooHard,
    /// It is rated below the lowest rating allowed.
    TooEasy,
    /// Its stored grade does not cover its rating.
    WrongGrade,
    /// Its stored rating is wrong.
    WrongRating,
    /// Its pattern of clues lacks the symmetry asked for.
    Asymmetric,
    /// A further field, such as a prompt, has a grid that is neither its puzzle nor a solution of it.
    CopyMismatch,
    /// Its cages are missing or unreadable, or no grid could have them.
    BadCage,
}

/// Each code with its name and its meaning, in the order of the enum.
#[rustfmt::skip]
const CODES: [(Code, &str, &str); 20] = [
    (Code::Malformed, "malformed", "The record is not a grid whose rules can be checked."),
    (Code::Conflict, "conflict", "A digit repeats in a row, a column or another unit, or the givens break another rule."),
    (Code::Incomplete, "incomplete", "The grid has blanks."),
    (Code::BadSolution, "bad-solution", "The stored solution is not a complete, valid grid."),
    (Code::SolutionMismatch, "solution-mismatch", "The stored solution changes a clue of its puzzle."),
    (Code::ClueCount, "clue-count", "The stored number of clues is wrong."),
    (Code::Unsolvable, "unsolvable", "The puzzle has no solution."),
    (Code::MultipleSolutions, "multiple-solutions", "The puzzle has more than one solution."),
    (Code::NotMinimal, "not-minimal", "The puzzle has a clue that it does not need."),
    (Code::Undecided, "undecided", "The search gave up, so the puzzle is neither proven good nor bad."),
    (Code::Duplicate, "duplicate", "An earlier record is the same puzzle, or an equivalent one."),
    (Code::Overlap, "overlap", "The reference set has the same puzzle, or an equivalent one."),
    (Code::NotCompared, "not-compared", "The record could not be compared with the others."),
    (Code::TooHard, "too-hard", "The puzzle is rated above the highest rating allowed."),
    (Code::TooEasy, "too-easy", "The puzzle is rated below the lowest rating allowed."),
    (Code::WrongGrade, "wrong-grade", "The stored grade does not fit the puzzle's difficulty."),
    (Code::WrongRating, "wrong-rating", "The stored rating is wrong."),
    (Code::Asymmetric, "asymmetric", "The pattern of clues lacks the symmetry asked for."),
    (Code::CopyMismatch, "copy-mismatch", "A further field has a grid that is neither the puzzle nor a solution of it."),
    (Code::BadCage, "bad-cage", "The cages are missing or unreadable, or no grid could have them."),
];

impl Code {
    /// Every code, in the order in which a record's findings come.
    pub fn all() -> impl Iterator<Item = Code> {
        CODES.iter().map(|&(code, ..)| code)
    }

    /// The name in reports and options, such as `bad-solution`.
    pub fn name(self) -> &'static str {
        CODES[self as usize].1
    }

    /// What it says of a record, in a sentence for someone who has read no manual.
    pub(crate) fn meaning(self) -> &'static str {
        CODES[self as usize].2
    }

    /// The set of this code, if `applies`.
    #[inline]
    pub(crate) fn when(self, applies: bool) -> Codes {
        Codes(u32::from(applies) << self as u32)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Code {
    type Err = Error;

    fn from_str(name: &str) -> Result<Code, Error> {
        Code::all().find(|code| code.name() == name).ok_or_else(|| {
            let advice = suggestion(name, Code::all().map(Code::name));
            Error::usage(format!("no code is called `{name}`; {advice}"))
        })
    }
}

impl serde::Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A set of codes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Codes(pub u32);

impl Codes {
    pub fn of(codes: &[Code]) -> Codes {
        codes.iter().fold(Codes::default(), |all, code| all | code.when(true))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn contains(self, code: Code) -> bool {
        self.0 >> code as u32 & 1 == 1
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Code> {
        std::iter::from_fn(move || {
            let &(code, ..) = CODES.get(self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(code)
        })
    }
}

impl BitOr for Codes {
    type Output = Codes;

    #[inline]
    fn bitor(self, other: Codes) -> Codes {
        Codes(self.0 | other.0)
    }
}

impl BitOrAssign for Codes {
    #[inline]
    fn bitor_assign(&mut self, other: Codes) {
        self.0 |= other.0;
    }
}

/// A value for each code.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PerCode<T>([T; CODES.len()]);

impl<T> Index<Code> for PerCode<T> {
    type Output = T;

    #[inline]
    fn index(&self, code: Code) -> &T {
        &self.0[code as usize]
    }
}

impl<T> IndexMut<Code> for PerCode<T> {
    #[inline]
    fn index_mut(&mut self, code: Code) -> &mut T {
        &mut self.0[code as usize]
    }
}
