//! Which column holds region maps. They look like solved grids, and must not be taken for those.

use sudoku_audit_core::{Geometry, Size};

use super::candidate::Candidate;
use super::names;
use crate::majority;
use crate::record::{Role, cells, maps};

/// In a damaged map, a label may have this many cells more than a region has.
const SPARE_CELLS: usize = 2;
/// A whole map with n labels has n² marks. A cut one must have at least one in this many of those.
const MARKS_ONE_IN: usize = 2;

/// Whether a value under a name for regions is a map, if only a damaged one. A `layout` may be a puzzle too.
pub fn is_named_map(name: &str, value: &[u8]) -> bool {
    let labels = maps::labels_of_any_size(value);
    let marks: Vec<u8> = value.iter().copied().filter(u8::is_ascii_alphanumeric).collect();
    if !names::is_surely_regions(name) {
        // A puzzle has one symbol, its blank, far more often than any region has cells.
        let is_even = |mark: &u8| {
            marks.iter().filter(|&other| other == mark).count() <= marks.len().isqrt() + SPARE_CELLS
        };
        let is_damaged =
            || value.len() == marks.len() && marks.len() > Size::Six.cells() && marks.iter().all(is_even);
        return labels.map_or_else(
            || is_damaged() && is_repetitive(&marks),
            |labels| !labels.contains(&b'.') && Geometry::from_regions(&labels).is_ok(),
        );
    }
    labels.is_some() || (marks.len() > Size::Four.side() && is_repetitive(&marks))
}

/// Whether few labels recur, as in a map. The name of a place has far more different letters for its length.
fn is_repetitive(marks: &[u8]) -> bool {
    cells::distinct_bytes(marks).pow(2) <= MARKS_ONE_IN * marks.len()
}

pub(super) fn holds_maps(Candidate { name, values, columns, .. }: &Candidate) -> bool {
    let filled = || values.iter().filter(|value| !cells::is_null(cells::bare(value)));
    let is_mostly = |is_map: &dyn Fn(&[u8]) -> bool| majority::holds_for(filled(), |value| is_map(value));
    let is_connected = |value: &[u8]| {
        let geometry =
            maps::labels_of_any_size(value).and_then(|labels| Geometry::from_regions(&labels).ok());
        geometry.is_some_and(|geometry| maps::is_connected(&geometry))
    };
    match names::tag(name) {
        _ if columns.len() > 1 => false,
        Some(Role::Regions) if names::is_surely_regions(name) => {
            filled().count() == 0 || filled().any(|value| is_named_map(name, value))
        }
        Some(Role::Regions) => filled().count() == 0 || is_mostly(&|value| is_named_map(name, value)),
        _ => !names::SOLUTION.is_in(name) && !names::PUZZLE.is(name) && is_mostly(&is_connected),
    }
}
