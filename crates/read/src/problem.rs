//! Why work could not be done.

use std::{fmt, io};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// A cause, in words for the user. Whoever reports it adds the path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    message: String,
    pub doubt: Option<Box<Doubt>>,
}

/// A choice that the input leaves open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    /// The option that settles it, without its dashes.
    pub key: String,
    /// The values that it could have, the likeliest first.
    pub choices: Vec<String>,
    /// Whether the other choices are columns with grids of their own, which must then be ignored.
    pub has_rivals: bool,
}

/// The end of every message about a [`Doubt`].
const SEE_INFER: &str = "`sudoku-audit infer` writes the choices into a configuration";

/// What code may ask of a problem. The words are only for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    /// An input has no records, which a policy may allow.
    Empty,
    /// An input has content, and nothing in it resembles a grid.
    NoGrids,
    /// An array has one dimension or is a mask, so it most likely describes the grids of another array.
    SideArray {
        len: u64,
    },
    /// A later member of the archive has the same name, and takes its place.
    Replaced,
    /// An input has been read, but something in it could not be checked.
    Unchecked,
    /// The options contradict each other, or one of them would do nothing.
    Usage,
    /// The system has refused to read or write.
    Io(io::ErrorKind),
    /// The work was told to stop.
    Stopped,
    /// An output would replace an input or another output.
    Clash,
    /// Whoever was reading the output has gone, so there is nobody to tell.
    ClosedPipe,
    Other,
}

impl Problem {
    pub fn new(kind: ProblemKind, message: impl Into<String>) -> Problem {
        Problem { kind, message: message.into(), doubt: None }
    }

    pub fn doubt(cause: &str, doubt: Doubt) -> Problem {
        Problem {
            doubt: Some(Box::new(doubt)),
            ..Problem::new(ProblemKind::Other, format!("{cause}. {SEE_INFER}"))
        }
    }

    pub fn empty(how: &str) -> Problem {
        Problem::new(ProblemKind::Empty, format!("no records: {how}"))
    }

    /// Marks it as a fault of the options.
    pub fn of_usage(self) -> Problem {
        Problem { kind: ProblemKind::Usage, ..self }
    }

    /// Puts the place in front of the cause.
    pub fn at(self, place: impl fmt::Display) -> Problem {
        Problem { message: format!("{place}: {self}"), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Problem {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Problem::new(ProblemKind::ClosedPipe, "the output was closed before the work was done");
        }
        let number = error.raw_os_error().map(|code| format!(" (os error {code})")).unwrap_or_default();
        Problem::new(ProblemKind::Io(error.kind()), error.to_string().trim_end_matches(&number))
    }
}

#[macro_export]
#[doc(hidden)]
macro_rules! __problem {
    ($($format:tt)*) => {
        $crate::problem::Problem::new($crate::problem::ProblemKind::Other, format!($($format)*))
    };
}

#[macro_export]
#[doc(hidden)]
macro_rules! __bail {
    ($($format:tt)*) => { return Err($crate::problem::problem!($($format)*)) };
}

pub use {__bail as bail, __problem as problem};
