//! Splits the records into a clean copy and the rejects, or into the parts of a split.
//!
//! Lines and CSV are written as the audit goes. Any other format needs all the verdicts, or more of its input
//! than the audit reads, so it is copied afterwards. Then the copies are read back.

mod audited;
mod copies;
mod csv;
mod fingerprint;
mod form;
mod lines;
mod naming;
#[cfg_attr(not(feature = "zip"), path = "no_npz.rs")]
mod npz;
mod parts;
mod read_back;
mod record_files;
mod remarks;
mod sorter;
mod survey;
mod target;

pub(crate) use self::parts::PartFiles;
pub(crate) use self::record_files::RecordFiles;
pub(crate) use self::sorter::{SortedPiece, Sorter};
