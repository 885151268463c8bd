//! Which empty rows among blocks of cells are a grid's row of blanks, and which only separate two grids.
//!
//! Where that cannot be decided, the row is a gap. Its grid is then short of a row, and a finding.

/// Evenly spaced grids are looked for with up to so many rows between them.
const WIDEST_GAP: usize = 12;
/// No more than one row of a grid in this many is all blanks.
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
    for top in evenly_spaced(rows, &filled, side).unwrap_or_else(|| framed(rows, &filled, side)) {
        rows[top..top + side].fill(RowKind::Cells);
    }
}

/// The first rows of the grids, if they can be evenly spaced in just one way.
fn evenly_spaced(rows: &[RowKind], filled: &[usize], side: usize) -> Option<Vec<usize>> {
    let (&first, &last) = filled.first().zip(filled.last())?;
    let height = last + 1 - first;
    let starts = first.saturating_sub(side - 1)..=first;
    let tops_of = |(start, period): (usize, usize)| {
        if filled.iter().any(|row| (row - start) % period >= side) {
            return None;
        }
        let mut tops: Vec<usize> = filled.iter().map(|row| row - (row - start) % period).collect();
        if tops.chunk_by(|a, b| a == b).any(|rows| (side - rows.len()) * BLANK_ONE_IN > side) {
            return None;
        }
        tops.dedup();
        let has_words = tops.iter().any(|&top| rows[top..top + side].contains(&RowKind::Words));
        (!has_words).then_some(tops)
    };
    let parted = starts.flat_map(|start| (1..=WIDEST_GAP).map(move |gap| (start, side + gap)));
    let mut ways = parted.filter_map(tops_of);
    // Grids that adjoin have no gaps to show where they start, so only their count of rows can.
    let tops = ways.next().or_else(|| tops_of((first, side)).filter(|_| height.is_multiple_of(side)))?;
    // One grid alone may as well have lost a row.
    (height >= side && ways.all(|other| other == tops)).then_some(tops)
}

/// The first rows of the grids that begin and end with a filled row, and stand apart from any other.
fn framed(rows: &[RowKind], filled: &[usize], side: usize) -> Vec<usize> {
    let mut tops = Vec::new();
    let mut free = 0;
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
