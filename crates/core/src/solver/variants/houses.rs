//! The houses of 9×9 variants and jigsaws in the solver's lanes. Each is three words of mask, which may differ from
//! lane to lane, so one sweep serves diagonals, windows and regions.

#![allow(clippy::needless_range_loop)]

use crate::geometry::{UnitCells, variant_and_implied_houses};
use crate::solver::cells::{
    ALL, Cells, PITCH, ROW, SPARE, all_but_first, any, columns_with, in_each_row, rows_with,
};
use crate::solver::words::Words;
use crate::{Geometry, Size, Variant};

/// What the puzzles of one job have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SharedRules {
    pub variant: Variant,
    pub has_boxes: bool,
}

impl SharedRules {
    pub const CLASSIC: SharedRules = SharedRules { variant: Variant::CLASSIC, has_boxes: true };
}

/// The houses that a sweep must look at besides the rows, the columns and any boxes.
pub(super) struct HouseMasks<W> {
    /// Any regions, and then the houses of the variant.
    masks: Vec<Cells<W>>,
    pub has_boxes: bool,
}

fn mask_of(members: &UnitCells) -> Cells<u32> {
    let mut mask = [0; 3];
    for cell in members.cells().iter().map(|&cell| usize::from(cell)) {
        mask[cell / 27] |= 1 << (cell % 27 + cell % 27 / 9);
    }
    mask
}

impl<W: Words> HouseMasks<W> {
    #[inline(always)]
    pub fn new(SharedRules { variant, has_boxes }: SharedRules) -> Self {
        let mut masks = vec![[W::splat(0); 3]; if has_boxes { 0 } else { 9 }];
        for members in variant_and_implied_houses(Size::Nine, variant) {
            let [a, b, c] = mask_of(&members);
            masks.push([W::splat(a), W::splat(b), W::splat(c)]);
        }
        HouseMasks { masks, has_boxes }
    }

    #[inline(never)]
    pub fn set_regions(&mut self, lane: usize, geometry: &Geometry) {
        for (masks, region) in self.masks.iter_mut().zip(geometry.region_cells()) {
            for (vector, word) in masks.iter_mut().zip(mask_of(&region)) {
                *vector.lane(lane) = word;
            }
        }
    }

    /// Narrows the places of one digit. `faults` gets a bit in the lanes where that cannot be done.
    ///
    /// ```text
    /// for each house:
    ///     if the digit is the last of a row in one of its cells, strike out its other cells
    ///     if the places that are left lie in one row or column, strike out the rest of that
    /// ```
    #[inline(always)]
    pub fn narrow(&self, mut places: Cells<W>, faults: &mut W) -> Cells<W> {
        let placed = last_in_row(places);
        if !self.has_boxes {
            places = narrow_columns(places, placed, faults);
        }
        for mask in &self.masks {
            let is_open = any(within(placed, *mask)).ones_if_zero();
            let mut inside = places;
            let mut rows = places;
            for band in 0..3 {
                places[band] = places[band].without(mask[band].without(placed[band].or(is_open)));
                inside[band] = places[band].and(mask[band]);
                rows[band] = inside[band].add(W::splat(ALL)).masked(SPARE);
            }
            let columns = columns_with(any(inside));
            *faults = faults.or(columns.ones_if_zero());
            let column = in_each_row(columns.and(is_one_or_none(columns)));
            let is_one_row = is_one_or_none(rows[0].or(rows[1].left(1)).or(rows[2].left(2)));
            for band in 0..3 {
                let row = rows[band].and(is_one_row);
                places[band] = places[band].without(row.sub(row.right(9)).or(column).without(mask[band]));
            }
        }
        places
    }

    /// Zero in the lanes where a digit has a place in every house.
    #[inline(always)]
    pub fn gaps(&self, places: Cells<W>) -> W {
        let mut gaps = W::splat(0);
        for mask in &self.masks {
            gaps = gaps.or(any(within(places, *mask)).ones_if_zero());
        }
        gaps
    }
}

#[inline(always)]
fn within<W: Words>(cells: Cells<W>, mask: Cells<W>) -> Cells<W> {
    [cells[0].and(mask[0]), cells[1].and(mask[1]), cells[2].and(mask[2])]
}

#[inline(always)]
fn is_one_or_none<W: Words>(bits: W) -> W {
    bits.and(bits.sub(W::splat(1))).ones_if_zero()
}

/// The places that are the only one left in their row.
#[inline(always)]
pub(super) fn last_in_row<W: Words>(mut places: Cells<W>) -> Cells<W> {
    for band in 0..3 {
        places[band] = places[band].without(rows_with(all_but_first(places[band])));
    }
    places
}

/// Clears the columns of the `placed` cells, and the rows of the cells that are then alone in their column.
#[inline(always)]
fn narrow_columns<W: Words>(mut places: Cells<W>, placed: Cells<W>, faults: &mut W) -> Cells<W> {
    let taken = in_each_row(columns_with(any(placed)));
    for band in 0..3 {
        places[band] = places[band].without(taken).or(placed[band]);
    }
    let [a, b, c] = places;
    let once = any(places);
    let twice = a.and(b).or(c.and(a.or(b)));
    let [a, b, c] = [once, once.right(PITCH), once.right(2 * PITCH)];
    let several = columns_with(twice).or(a.and(b)).or(c.and(a.or(b)));
    let lonely = in_each_row(W::splat(ROW).without(several));
    *faults = faults.or(W::splat(ROW).without(a.or(b).or(c)));
    for band in 0..3 {
        let alone = places[band].and(lonely);
        places[band] = alone.or(places[band].without(rows_with(alone)));
        *faults = faults.or(rows_with(places[band]).xor(W::splat(ALL)));
    }
    places
}
