//! Where to guess: at a cell with the fewest candidates, and among those with the most open peers.
//!
//! Counting peers nearly halves the search on the hardest puzzles. All 81 counts are made at once,
//! as binary numbers whose bits lie in separate words.

#![allow(clippy::needless_range_loop)]

use super::board::{AfterSweep, Board};
use super::cells::{Cells, any, next_row, other_boxes, other_columns};
use super::words::Words;

/// One open cell in each of the `stuck` lanes. Peers count only where `careful` is all ones.
#[inline(always)]
pub(super) fn cell<W: Words>(
    board: &Board<W>,
    swept: &AfterSweep<W>,
    stuck: u32,
    careful: Option<W>,
) -> Cells<W> {
    let (open, mut cells) = (swept.open, swept.pairs);
    if any(cells).zero_lanes() & stuck != 0 {
        cells = prefer(prefer(open, without(open, board.crowded())), swept.pairs);
    }
    if let Some(lanes) = careful {
        for [a, b, c] in open_peers(open) {
            cells = prefer(cells, [a.and(lanes), b.and(lanes), c.and(lanes)]);
        }
    }

    // Keep only the first of the best cells.
    let mut wanted = W::splat(u32::MAX);
    for band in &mut cells {
        let empty = band.ones_if_zero();
        *band = band.without(band.sub(W::splat(1))).and(wanted);
        wanted = wanted.and(empty);
    }
    cells
}

#[inline(always)]
fn without<W: Words>(a: Cells<W>, b: Cells<W>) -> Cells<W> {
    [a[0].without(b[0]), a[1].without(b[1]), a[2].without(b[2])]
}

/// The `cells` that are also `better`, or all of them in lanes where none is.
#[inline(always)]
fn prefer<W: Words>(mut cells: Cells<W>, better: Cells<W>) -> Cells<W> {
    let both = cells[0].and(better[0]).or(cells[1].and(better[1])).or(cells[2].and(better[2]));
    for band in 0..3 {
        cells[band] = cells[band].and(better[band].or(both.ones_if_zero()));
    }
    cells
}

/// The sum and the carry of three bits.
#[inline(always)]
fn add<W: Words>(a: W, [b, c]: [W; 2]) -> (W, W) {
    (a.xor(b).xor(c), a.xor(b).select(c, a))
}

#[inline(always)]
fn add_rows<W: Words>(bits: W) -> (W, W) {
    let next = next_row(bits);
    add(bits, [next, next_row(next)])
}

/// For each cell, the open cells in its row, column and box. The highest bit of the count comes first.
///
/// The number at the end of a name below is what that bit is worth: `row2` is the twos of a partial sum.
#[inline(always)]
fn open_peers<W: Words>(open: Cells<W>) -> [Cells<W>; 5] {
    let columns = [add_rows(open[0]), add_rows(open[1]), add_rows(open[2])];
    let mut bits = [open; 5];
    for band in 0..3 {
        let (triad1, triad2) = add(open[band], other_columns(open[band]));
        let ((box1, box_carry2), (box2, box4)) = (add_rows(triad1), add_rows(triad2));
        let ((row1, row_carry2), (row2, row4)) =
            (add(box1, other_boxes(triad1)), add(box2, other_boxes(triad2)));
        let (above, below) = (columns[(band + 1) % 3], columns[(band + 2) % 3]);
        let ((sum1, column_carry2), (all2, all4)) =
            (add(row1, [above.0, below.0]), add(row2, [above.1, below.1]));
        let (carries2, carries4) = add(box_carry2, [row_carry2, column_carry2]);
        let (fours4, fours8) = add(box4, [row4, all4]);
        let (sum4, last8) = add(fours4, [carries4, carries2.and(all2)]);
        let sum = [fours8.and(last8), fours8.xor(last8), sum4, carries2.xor(all2), sum1];
        for bit in 0..5 {
            bits[bit][band] = sum[bit];
        }
    }
    bits
}
