//! Why work could not be done.

use std::{fmt, io};

pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

/// A cause, in words for the user. Whoever reports it adds the path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    Said(String),
    /// An input has no records, which a policy may allow. The words say what it is.
    Empty(&'static str),
    /// Whoever was reading has gone, so there is nobody to tell.
    ClosedPipe,
}

impl Problem {
    /// Puts the place in front of the cause.
    pub fn at(self, place: impl fmt::Display) -> Problem {
        match self {
            Problem::ClosedPipe => self,
            _ => Problem::Said(format!("{place}: {self}")),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Problem::Said(cause) => f.write_str(cause),
            Problem::Empty(how) => write!(f, "no records: {how}"),
            Problem::ClosedPipe => f.write_str("the output was closed before the work was done"),
        }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Problem {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Problem::ClosedPipe;
        }
        let text = error.to_string();
        Problem::Said(text.split(" (os error").next().unwrap_or_default().to_owned())
    }
}

macro_rules! problem {
    ($($format:tt)*) => { $crate::problem::Problem::Said(format!($($format)*)) };
}

macro_rules! bail {
    ($($format:tt)*) => { return Err($crate::problem::problem!($($format)*)) };
}

pub(crate) use {bail, problem};
