//! Audits Sudoku dumps of any size. This is the engine behind the `sudoku-audit` command.
//!
//! ```
//! use sudoku_audit::{Code, Options, Status, audit};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("bank.txt");
//! std::fs::write(&path, format!("{:.<81}\n{:.<81}\n", "123", "77"))?;
//!
//! let mut options = Options::default();
//! options.checks.solvable = true;
//! let mut findings = Vec::new();
//! let summary = audit(&[path], &options, |finding| findings.push(finding.clone()));
//!
//! assert_eq!((summary.status, summary.records), (Status::Fail, 2));
//! assert_eq!((findings[0].code, findings[0].line), (Code::Conflict, Some(2)));
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! For grids that are in memory already, use [`sudoku_audit_core`].

mod audit;
mod check;
mod cli;
mod code;
mod engine;
mod export;
mod finding;
mod generate;
mod layout;
mod matching;
mod memory;
mod options;
mod policy;
mod prefetch;
mod problem;
mod sink;
mod source;
mod summary;
mod temporary;
mod watch;
mod words;

pub use audit::audit;
pub use code::Code;
pub use finding::{Evidence, Finding, Origin, Place};
pub use options::{Alphabet, Checks, Encoding, EngineOptions, Format, InputOptions, Match, Options, Policy};
pub use policy::Allowance;
pub use sudoku_audit_core;
pub use summary::{BaselineSummary, InputSummary, Limit, Status, Summary};

/// For this workspace's binary, Python package and benchmarks. None of it is a promise.
#[doc(hidden)]
pub mod internal {
    pub use crate::cli::{check_quietly, main};
    pub use crate::generate::{Random, Recipe};
    pub use crate::memory::{Grids, InMemory, Packed, Rows};
    pub use crate::watch::Watch;
}
