//! Singles, pointing and claiming. Most of any solution is made of these.

use super::houses::{across, alone, along, beside, crowded, is_empty, triads_with, whole_triads};
use crate::solver::cells::{ALL, Cells, ROW, any, columns_with, in_each_row, rows_with};
use crate::solver::words::Words;

/// All ones in the lanes that may use each technique. The last cell of a house is always allowed.
pub(super) struct Allowed<W> {
    pub boxes: W,
    pub lines: W,
    pub naked: W,
    pub pointing: W,
    pub claiming: W,
}

/// One board in each lane.
pub(super) struct Lanes<W> {
    /// Cells that are no longer open may linger here.
    pub places: [Cells<W>; 9],
    pub placed: [Cells<W>; 9],
    pub open: Cells<W>,
}

impl<W: Words> Lanes<W> {
    #[inline(always)]
    pub fn filled_with(cells: u32) -> Self {
        let cells = [W::splat(cells); 3];
        Lanes { places: [cells; 9], placed: [[W::splat(0); 3]; 9], open: cells }
    }

    /// Places singles until no lane has one that it is allowed.
    ///
    /// ```text
    /// until a round places nothing:
    ///     note the cells that have one candidate, or are the last of a house
    ///     for each digit:
    ///         place it in those, and where it has one position in a house
    /// ```
    #[inline(always)]
    pub fn take_singles(&mut self, allowed: &Allowed<W>) {
        let has_naked = !is_empty(allowed.naked);
        let needs_last_cells = allowed.lines.zero_lanes() != 0;
        loop {
            let before = self.open;
            let mut forced = [W::splat(0); 3];
            if needs_last_cells {
                forced = alone(self.open, W::splat(u32::MAX), W::splat(u32::MAX));
            }
            if has_naked {
                for band in 0..3 {
                    let [mut once, mut twice] = [W::splat(0); 2];
                    for digit in 0..9 {
                        twice = twice.or(once.and(self.places[digit][band]));
                        once = once.or(self.places[digit][band]);
                    }
                    forced[band] = forced[band].or(allowed.naked.without(twice));
                }
            }
            for digit in 0..9 {
                let places = self.open_places(digit);
                let mut singles = alone(places, allowed.boxes, allowed.lines);
                for band in 0..3 {
                    singles[band] = singles[band].or(places[band].and(forced[band]));
                }
                self.place(digit, singles);
            }
            let changed =
                any([before[0].xor(self.open[0]), before[1].xor(self.open[1]), before[2].xor(self.open[2])]);
            if is_empty(changed.without(any(self.open).ones_if_zero())) {
                return;
            }
        }
    }

    #[inline(always)]
    fn open_places(&self, digit: usize) -> Cells<W> {
        let places = self.places[digit];
        let open = self.open;
        [places[0].and(open[0]), places[1].and(open[1]), places[2].and(open[2])]
    }

    #[inline(always)]
    pub fn place(&mut self, digit: usize, cells: Cells<W>) {
        let columns = [columns_with(cells[0]), columns_with(cells[1]), columns_with(cells[2])];
        for band in 0..3 {
            let seen = rows_with(cells[band])
                .or(in_each_row(any(columns).or(whole_triads(triads_with(columns[band])))));
            self.places[digit][band] = self.places[digit][band].without(seen);
            self.placed[digit][band] = self.placed[digit][band].or(cells[band]);
            self.open[band] = self.open[band].without(cells[band]);
        }
    }

    /// Says whether any lane has lost a candidate.
    #[inline(always)]
    pub fn take_intersections(&mut self, Allowed { pointing, claiming, .. }: &Allowed<W>) -> bool {
        let mut lost = W::splat(0);
        for digit in 0..9 {
            let places = self.open_places(digit);
            let columns = [columns_with(places[0]), columns_with(places[1]), columns_with(places[2])];
            let mut pointers = columns;
            for band in 0..3 {
                pointers[band] = columns[band].without(beside(columns[band])).and(*pointing);
            }
            for band in 0..3 {
                let next = (band + 1) % 3;
                let last = (band + 2) % 3;
                let triads = triads_with(places[band]);
                let by_rows = along(triads.without(across(triads)).and(*pointing))
                    .or(across(triads.without(along(triads)).and(*claiming)));
                let claims = columns[band].without(columns[next].or(columns[last])).and(*claiming);
                let struck = whole_triads(by_rows)
                    .or(in_each_row(pointers[next].or(pointers[last]).or(beside(claims))));
                lost = lost.or(places[band].and(struck));
                self.places[digit][band] = places[band].without(struck);
            }
        }
        !is_empty(lost)
    }

    /// Not zero where a cell has no candidate, or a digit has no place in a house or is placed twice in one.
    #[inline(always)]
    pub fn contradictions(&self) -> W {
        let mut faults = W::splat(0);
        let mut empty = self.open;
        for digit in 0..9 {
            let placed = self.placed[digit];
            let places = self.open_places(digit);
            let crowded = crowded(placed);
            let mut columns = W::splat(0);
            for band in 0..3 {
                let cells = places[band].or(placed[band]);
                let used = columns_with(cells);
                columns = columns.or(used);
                empty[band] = empty[band].without(places[band]);
                faults =
                    faults.or(rows_with(cells).xor(W::splat(ALL))).or(triads_with(used).xor(W::splat(0o111)));
                faults = faults.or(crowded.boxes[band].or(crowded.rows[band]).or(crowded.columns));
            }
            faults = faults.or(columns.xor(W::splat(ROW)));
        }
        faults.or(any(empty))
    }
}

/// The candidates whose removal by pointing leaves their digit one place in their box. No single may be left.
#[inline(always)]
pub(super) fn direct_pointing<W: Words>(places: Cells<W>) -> Cells<W> {
    let columns = [columns_with(places[0]), columns_with(places[1]), columns_with(places[2])];
    let mut pointers = columns;
    let mut by_rows = places;
    let mut by_columns = places;
    for band in 0..3 {
        pointers[band] = columns[band].without(beside(columns[band]));
    }
    for band in 0..3 {
        let triads = triads_with(places[band]);
        by_rows[band] = places[band].without(whole_triads(along(triads.without(across(triads)))));
        by_columns[band] =
            places[band].without(in_each_row(pointers[(band + 1) % 3].or(pointers[(band + 2) % 3])));
    }
    // A row and a column together would be two steps.
    let after_rows = crowded(by_rows).boxes;
    let after_columns = crowded(by_columns).boxes;
    let mut struck = places;
    for band in 0..3 {
        let kept = by_rows[band]
            .or(in_each_row(after_rows[band]))
            .and(by_columns[band].or(in_each_row(after_columns[band])));
        struck[band] = places[band].without(kept);
    }
    struck
}
