//! What cannot be compared, in the same words for a reference and for an index.

use crate::canonical_keys::has_class;
use crate::choices::{Match, name_of};
use crate::format::Reading;
use crate::problem::{Problem, Result, bail, problem};
use crate::results::finding::Origin;

pub(crate) fn ensure_comparable(origin: &Origin, reading: &Reading, kind: Match) -> Result<()> {
    if reading.geometry().is_some_and(|geometry| !has_class(&geometry)) && kind != Match::Exact {
        let size = reading.schema.spelling.size;
        bail!("{origin}: --match {} cannot compare {size} grids; use --match exact", name_of(kind));
    }
    Ok(())
}

pub(super) fn uncomparable(origin: &Origin, record: u64, kind: Match) -> Problem {
    let also = if kind == Match::Solution { ", or has no unique solution" } else { "" };
    let size = if kind == Match::Exact { "" } else { ", or is of a size that only --match exact compares" };
    problem!(
        "{origin}: record {record} cannot be compared: it is malformed or breaks a rule{also}{size}; \
         --allow-partial-reference leaves such records out"
    )
}
