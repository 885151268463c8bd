//! The stored index of accepted records. docs/index.md gives the format.
//!
//! It is a header and then segments, which are never changed once they are written. An add appends its
//! segments, waits for the disk, and only then gives the header the new length. So a reader needs no lock,
//! and whatever an add that was killed has left lies beyond that length, where nobody looks.

mod commit;
mod header;
mod lookup;
mod pages;
mod segment;
mod source;
mod staging;
mod stored;

pub(crate) use commit::{Committed, commit};
pub(super) use lookup::Lookup;
pub use source::Source;
pub(crate) use staging::Staging;
pub(crate) use stored::Index;

pub(crate) const VERSION: u32 = header::VERSION;
