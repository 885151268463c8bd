//! What stands for a grid when records are matched. Indexes store hashes of these, so none may ever change.

use sudoku_audit_core::{Batch, Geometry, Grid, Variant};

/// Whether the lines of its grids may be shuffled, and not only turned.
pub(crate) fn is_plain(geometry: &Geometry) -> bool {
    geometry.boxes().is_some() && geometry.variant() == Variant::CLASSIC
}

/// Whether its grids can be matched up to symmetry.
pub(crate) fn has_class(geometry: &Geometry) -> bool {
    !is_plain(geometry) || geometry.size().has_minlex()
}

/// The rules that count in a match. Two killers with one solution give each other away, whatever their cages are.
pub(crate) fn compared(geometry: &Geometry, by_solution: bool) -> Geometry {
    if by_solution { geometry.without_cages() } else { geometry.clone() }
}

/// Why some grid of a batch has no minlex form.
pub(crate) fn why_no_minlex(grids: Batch<'_>) -> Option<String> {
    let is_variant = |index| grids.geometry(index).is_some_and(|geometry| !geometry.is_classic());
    if !grids.size().has_minlex() {
        return Some(format!("the minlex form of {} grids cannot be computed", grids.size()));
    }
    (!grids.is_classic() && (0..grids.len()).any(is_variant))
        .then(|| "only grids of the classic rules have a minlex form".to_owned())
}

/// The cells, and then any rules that are not the classic ones.
pub(crate) fn exact(grid: &Grid, geometry: &Geometry) -> Vec<u8> {
    let Variant { diagonals, windows, .. } = geometry.variant();
    let mut rules = [&[diagonals.into(), windows.into(), u8::MAX], geometry.regions()].concat();
    geometry.write_further_rules(0, &mut rules);
    [grid.values(), if geometry.is_classic() { &[] } else { &rules }].concat()
}

/// The bytes that a grid shares with all that are equivalent to it. `None` if its size has no such form.
pub(crate) fn class(grid: &Grid, geometry: &Geometry) -> Option<Vec<u8>> {
    if !is_plain(geometry) {
        return Some(geometry.turned_form(grid));
    }
    // Of the sizes that have a form, only 6×6 can have boxes of another shape. Transposing makes them the usual ones.
    let side = grid.size().side();
    let values = grid.values();
    let cell =
        |at: usize| if geometry.is_classic() { values[at] } else { values[at % side * side + at / side] };
    let usual = Grid::from_values(&(0..values.len()).map(cell).collect::<Vec<_>>()).ok()?;
    Some(exact(&usual.stable_form()?, geometry))
}
