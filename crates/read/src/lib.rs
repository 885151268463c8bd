//! From files to Sudoku records and back, for the `sudoku-audit` crate. It knows no check and no report.
//!
//! None of this is a promise. Programs should use what `sudoku_audit` re-exports.
//!
//! ```text
//! source   paths to bytes: folders, archives and compression
//! infer    a sample to the roles of its columns, their size and their symbols
//! layout   the result as data, which users see and pin
//! document the values of JSON, YAML, XML, SQL and code as a tree, and what its paths hold
//! format   bytes to fields, and copies of an input with fewer records
//! record   fields to batches of grids
//! stated   the rules and counts that an input states
//! gap      what was left unchecked, and whether an audit may still pass
//! ```
#![allow(missing_docs, reason = "only what `sudoku_audit` re-exports is for users")]
#![allow(clippy::len_without_is_empty, clippy::new_without_default, reason = "the one caller needs neither")]

pub mod choices;
pub mod document;
pub mod format;
pub mod gap;
pub mod hints;
pub mod ignored;
pub mod infer;
pub mod layout;
pub mod lock;
pub mod majority;
pub mod origin;
pub mod prefetch;
pub mod problem;
pub mod record;
pub mod record_verdicts;
pub mod search;
pub mod source;
pub mod stated;
pub mod temporary;
pub mod watch;
pub mod words;
pub mod workers;
