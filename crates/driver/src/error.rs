//! Why a command of the library could not be done.

use std::{fmt, io};

use crate::problem::{Problem, ProblemKind};

/// Why a command could not be done, or the value of an option could not be parsed. Its text names the cause, and the
/// place if there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value or an option is not allowed, or an output would replace an input.
    Usage,
    /// The system refused to read or write a file.
    Io(io::ErrorKind),
    /// An input is empty, or has no grids in it.
    NoRecords,
    /// An input is damaged, or has something in it that the command cannot handle.
    Data,
    /// [`Watch::stop`](crate::Watch::stop) was called.
    Stopped,
}

impl Error {
    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn usage(message: impl Into<String>) -> Error {
        Error { kind: ErrorKind::Usage, message: message.into() }
    }

    pub(crate) fn of(problem: Problem) -> Error {
        let kind = match problem.kind {
            ProblemKind::Usage | ProblemKind::Clash => ErrorKind::Usage,
            ProblemKind::Io(kind) => ErrorKind::Io(kind),
            ProblemKind::ClosedPipe => ErrorKind::Io(io::ErrorKind::BrokenPipe),
            ProblemKind::Empty | ProblemKind::NoGrids => ErrorKind::NoRecords,
            ProblemKind::Stopped => ErrorKind::Stopped,
            _ => ErrorKind::Data,
        };
        Error { kind, message: problem.to_string() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> io::Error {
        let kind = if let ErrorKind::Io(kind) = error.kind { kind } else { io::ErrorKind::Other };
        io::Error::new(kind, error)
    }
}
