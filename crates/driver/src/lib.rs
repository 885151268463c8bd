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
//! [`Audit`] also counts without explaining, shows progress and can be stopped. [`OutputOptions`] asks
//! for reports and clean copies. [`audit_grids`] audits grids that are in memory, and [`records()`] reads a file
//! without checking it.
//!
//! # SQLite databases that your process has open
//!
//! On Unix, closing any descriptor of a file drops every lock that the process holds on it, which could
//! cost your connection its committed rows. So an audit refuses a database to which your process has a
//! connection, before it opens any input. Close the connection first, or run the audit in another
//! process, as the Python package does. Do not connect to an input while an audit of it runs in the same
//! process. Connections in other processes are safe, and may write meanwhile.

mod audit;
mod canonical_keys;
mod check;
mod choices;
mod clean;
mod cli;
mod engine;
mod error;
pub mod export;
mod generate;
mod history;
mod in_memory;
pub mod index;
mod matching;
mod options;
mod output;
mod plan;
mod policy;
mod rater;
mod records;
mod repository;
mod results;
pub mod split;
pub mod stats;

pub use audit::{Audit, audit, audit_grids};
pub use choices::{Alphabet, Encoding, Format, Match, Symmetry};
pub use error::{Error, ErrorKind};
pub use layout::{Layout, StoredSolutions, Syntax};
pub use options::{Checks, EngineOptions, InputOptions, Options, OutputOptions, Policy};
pub use plan::{Allowance, Grade, Label, Percent, Report};
pub use records::{Record, Records, records};
pub use results::code::Code;
pub use results::finding::{Evidence, Finding, Origin, Place, RatingEvidence, Transformation, Twin};
pub use results::summary::{BaselineSummary, DatasetSummary, InputSummary, Limit, Status, Summary};
pub use sudoku_audit_core;
use sudoku_audit_read::{
    document, format, gap, ignored, infer, layout, lock, majority, prefetch, problem, record,
    record_verdicts, search, source, stated, temporary, watch, words, workers,
};
pub use watch::{Progress, Watch};

/// For this workspace's binary, Python package and benchmarks. None of it is a promise.
#[doc(hidden)]
pub mod internal {
    pub use crate::audit::audit_bytes;
    pub use crate::choices::choice;
    pub use crate::cli::{Setting, main, run_by_keys};
    pub use crate::generate::Recipe;
    pub use crate::in_memory::{Explainer, Form, Grids, InMemory, Labels, Packed, Row, RowScore, Rows};
    pub use crate::options::{parse_bound, parse_box, parse_ceiling, parse_scale, parse_variant};
    pub use crate::record::Number;
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
