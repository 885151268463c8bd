//! Sets of cells of a 9×9 grid, as bits.
//!
//! A word holds one band. Each row has nine bits and a spare one,
//! which catches carries and so lets one addition test all three rows:
//!
//! ```text
//! bit   29 28 ....... 20   19 18 ....... 10    9 8 ........ 0
//!        -   third row      -   second row     -   first row
//! ```

use super::words::Words;

/// The bits from one row to the next.
pub(crate) const PITCH: i32 = 10;
/// Multiplying by this repeats a row's pattern in all three rows.
pub(crate) const EACH_ROW: u32 = 1 | 1 << PITCH | 1 << (2 * PITCH);
pub(crate) const ROW: u32 = 0o777;
pub(crate) const ALL: u32 = ROW * EACH_ROW;
pub(crate) const SPARE: u32 = EACH_ROW << 9;
/// The first cell of each *triad*: the three cells that a row shares with a box.
pub(crate) const TRIADS: u32 = 0o111 * EACH_ROW;

/// A set of cells: one word a band.
pub(crate) type Cells<W> = [W; 3];

/// The whole of each row in which `cells` has a bit.
#[inline(always)]
pub(crate) fn rows_with<W: Words>(cells: W) -> W {
    let carries = cells.add(W::splat(ALL)).masked(SPARE);
    carries.sub(carries.right(9))
}

/// The columns in which a band has a cell, as one row.
#[inline(always)]
pub(crate) fn columns_with<W: Words>(band: W) -> W {
    band.or(band.right(PITCH)).or(band.right(2 * PITCH)).masked(ROW)
}

/// One row, repeated in all three.
#[inline(always)]
pub(crate) fn in_each_row<W: Words>(row: W) -> W {
    row.or(row.left(PITCH)).or(row.left(2 * PITCH))
}

/// The cells without the first of each row.
#[inline(always)]
pub(crate) fn all_but_first<W: Words>(cells: W) -> W {
    cells.and(cells.add(W::splat(ALL)))
}

/// Each row takes the bits of the one after it, and the last those of the first.
#[inline(always)]
pub(crate) fn next_row<W: Words>(rows: W) -> W {
    W::splat((1 << (2 * PITCH)) - 1).select(rows.right(PITCH), rows.left(2 * PITCH))
}

/// [`next_row`] without a mask. `rows` must have no bit above its three rows. The result may have stray bits in
/// the top two places.
#[inline(always)]
pub(crate) fn next_row_and_spill<W: Words>(rows: W) -> W {
    rows.right(PITCH).or(rows.left(2 * PITCH))
}

/// Each cell takes the bit from the same place in the next box of its row, and in the one after.
#[inline(always)]
pub(crate) fn other_boxes<W: Words>(cells: W) -> [W; 2] {
    [
        cells.right(3).masked(0o077 * EACH_ROW).or(cells.left(6).masked(0o700 * EACH_ROW)),
        cells.left(3).masked(0o770 * EACH_ROW).or(cells.right(6).masked(0o007 * EACH_ROW)),
    ]
}

/// Each cell takes the bit from the next cell of its triad, and from the one after.
#[inline(always)]
pub(crate) fn other_columns<W: Words>(cells: W) -> [W; 2] {
    [
        cells.right(1).masked(0o333 * EACH_ROW).or(cells.left(2).masked(0o444 * EACH_ROW)),
        cells.left(1).masked(0o666 * EACH_ROW).or(cells.right(2).masked(0o111 * EACH_ROW)),
    ]
}

/// Zero in the lanes that have no cell.
#[inline(always)]
pub(crate) fn any<W: Words>(cells: Cells<W>) -> W {
    cells[0].or(cells[1]).or(cells[2])
}

/// The cells of one band that have each digit, and its blanks, from the [bit planes](Words::bit_planes) of a grid.
#[inline(always)]
pub(crate) fn givens<W: Words>(planes: &[Cells<W>; 4], band: usize) -> ([W; 9], W) {
    let mut bits = [W::splat(0); 4];
    let mut digits = [W::splat(ALL); 9];
    let mut blank = W::splat(ALL);
    for (bits, plane) in bits.iter_mut().zip(planes) {
        let upper = plane[band].masked(ROW << 9).left(1).or(plane[band].masked(ROW << 18).left(2));
        *bits = plane[band].masked(ROW).or(upper);
        blank = blank.without(*bits);
    }
    for (digit, given) in digits.iter_mut().enumerate() {
        for (bit, &bits) in bits.iter().enumerate() {
            *given = if (digit + 1) >> bit & 1 == 1 { given.and(bits) } else { given.without(bits) };
        }
    }
    (digits, blank)
}
