//! Rows, columns and boxes of the cells in a lane.

use crate::solver::cells::{
    ALL, Cells, PITCH, ROW, TRIADS, all_but_first, any, columns_with, in_each_row, next_row, other_boxes,
    other_columns, rows_with,
};
use crate::solver::words::Words;

/// Whether every lane is zero.
#[inline(always)]
pub(super) fn is_empty<W: Words>(words: W) -> bool {
    words.zero_lanes() == u32::MAX >> (32 - W::LANES)
}

/// The houses that have more than one of some cells. Boxes and columns are given as one row.
pub(super) struct HousesWithSeveral<W> {
    pub boxes: Cells<W>,
    pub rows: Cells<W>,
    pub columns: W,
}

#[inline(always)]
pub(super) fn crowded<W: Words>(cells: Cells<W>) -> HousesWithSeveral<W> {
    let mut once = cells;
    let mut twice = cells;
    let mut boxes = cells;
    let mut rows = cells;
    for band in 0..3 {
        once[band] = columns_with(cells[band]);
        twice[band] =
            two_of([cells[band], cells[band].right(PITCH), cells[band].right(2 * PITCH)]).masked(ROW);
        let several_columns = two_of([once[band], once[band].right(1), once[band].right(2)]).masked(TRIADS);
        boxes[band] = whole_triads(triads_with(twice[band]).or(several_columns));
        rows[band] = rows_with(all_but_first(cells[band]));
    }
    HousesWithSeveral { boxes, rows, columns: any(twice).or(two_of(once)) }
}

/// The cells that are alone in a house. Boxes count in the lanes where `boxes` is all ones, and rows and columns
/// where `lines` is.
#[inline(always)]
pub(in crate::rating) fn alone<W: Words>(mut cells: Cells<W>, boxes: W, lines: W) -> Cells<W> {
    let crowded = crowded(cells);
    for band in 0..3 {
        let free = boxes.without(crowded.boxes[band]).or(lines.without(crowded.columns)).masked(ROW);
        cells[band] = cells[band].and(in_each_row(free).or(lines.without(crowded.rows[band])));
    }
    cells
}

/// The bits that at least two of the three have.
#[inline(always)]
fn two_of<W: Words>([a, b, c]: [W; 3]) -> W {
    a.and(b).or(c.and(a.or(b)))
}

/// The first cell of each triad that has any of these cells.
#[inline(always)]
pub(super) fn triads_with<W: Words>(cells: W) -> W {
    cells.or(cells.right(1)).or(cells.right(2)).masked(TRIADS)
}

#[inline(always)]
pub(super) fn whole_triads<W: Words>(firsts: W) -> W {
    firsts.left(3).sub(firsts)
}

/// The same cells in the other boxes of their row.
#[inline(always)]
pub(super) fn along<W: Words>(cells: W) -> W {
    let [next, last] = other_boxes(cells);
    next.or(last)
}

/// The same cells in the other rows of their box.
#[inline(always)]
pub(super) fn across<W: Words>(cells: W) -> W {
    next_row(cells).or(next_row(next_row(cells))).masked(ALL)
}

/// The same cells in the other columns of their box.
#[inline(always)]
pub(super) fn beside<W: Words>(cells: W) -> W {
    let [next, last] = other_columns(cells);
    next.or(last)
}
