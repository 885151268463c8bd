//! What cannot be compared, in the same words for a reference and for an index.

use sudoku_audit_core::Size;

use crate::choices::{Match, name_of};
use crate::finding::Origin;
use crate::problem::{Problem, Result, bail, problem};

pub(super) fn ensure_comparable(origin: &Origin, size: Size, kind: Match) -> Result<()> {
    if size == Size::Sixteen && kind != Match::Exact {
        bail!("{origin}: {size} grids have no `{}` comparison; use --match exact", name_of(kind));
    }
    Ok(())
}

pub(super) fn uncomparable(origin: &Origin, record: u64, kind: Match) -> Problem {
    let also = if kind == Match::Solution { ", or has no unique solution" } else { "" };
    problem!(
        "{origin}: record {record} cannot be compared: it is malformed or breaks a rule{also}; \
         --allow-partial-reference leaves such records out"
    )
}
