//! Which empty rows among blocks of cells are a grid's row of blanks, and which only part the grids.
//!
//! Where that stays open, the row is a gap. Its grid is then short of a row, and a finding.

/// Evenly spaced grids are looked for with up to so many rows between them.
const WIDEST_GAP: usize = 12;
/// No more than one row of the grids in this many is all blanks.
const BLANK_ONE_IN: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RowKind {
    Gap,
    Words,
    /// A row of a grid.
    Cells,
}

/// Turns the gaps that lie within grids into rows of cells, and adds those with which the last grid ends.
pub(super) fn find_blank_rows(rows: &mut Vec<RowKind>, side: usize) {
    let filled: Vec<usize> = (0..rows.len()).filter(|&row| rows[row] == RowKind::Cells).collect();
    rows.resize(rows.len() + side, RowKind::Gap);
    let mut periods = (side + 1..=side + WIDEST_GAP).chain([side]);
    let tops = periods.find_map(|period| evenly_spaced(rows, &filled, side, period));
    for top in tops.unwrap_or_else(|| framed(rows, &filled, side)) {
        rows[top..top + side].fill(RowKind::Cells);
    }
}

/// The first rows of the grids, if one starts every `period` rows and they can start nowhere else.
fn evenly_spaced(rows: &[RowKind], filled: &[usize], side: usize, period: usize) -> Option<Vec<usize>> {
    let (&first, &last) = filled.first().zip(filled.last())?;
    let tops_from = |start: usize| {
        let is_within = |row: &usize| (row - start) % period < side;
        // Grids that adjoin have no gaps to show where they start, so only their count of rows can.
        if !filled.iter().all(is_within) || (period == side && !(last + 1 - first).is_multiple_of(side)) {
            return None;
        }
        let mut tops: Vec<usize> = filled.iter().map(|row| row - (row - start) % period).collect();
        tops.dedup();
        let all = tops.len() * side;
        let has_words = tops.iter().any(|&top| rows[top..top + side].contains(&RowKind::Words));
        (!has_words && (all - filled.len()) * BLANK_ONE_IN <= all).then_some(tops)
    };
    let earliest = if period == side { first } else { first.saturating_sub(side - 1) };
    let mut choices = (earliest..=first).filter_map(tops_from);
    // One grid alone may as well have lost a row.
    let is_sure = |tops: &Vec<usize>| tops.len() > 1 || last + 1 - first == side;
    choices.next().filter(|tops| is_sure(tops) && choices.next().is_none())
}

/// The first rows of the grids that begin and end with a filled row, and stand apart from any other.
fn framed(rows: &[RowKind], filled: &[usize], side: usize) -> Vec<usize> {
    let (mut tops, mut free) = (Vec::new(), 0);
    for (nth, &top) in filled.iter().enumerate() {
        // The very first row may number the columns.
        let is_start = nth <= 1 || rows[top - 1] != RowKind::Cells;
        let is_end = rows[top + side - 1] == RowKind::Cells && rows[top + side] != RowKind::Cells;
        if top >= free && is_start && is_end && !rows[top..top + side].contains(&RowKind::Words) {
            tops.push(top);
            free = top + side;
        }
    }
    tops
}
