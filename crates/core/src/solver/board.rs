//! The candidates of one 9×9 puzzle in each lane, and the inference on them.
//!
//! Nothing here branches on a puzzle, and no lane affects another.

// Indices run over several arrays in step, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

use std::hint::select_unpredictable;

use super::cells::{
    ALL, Cells, EACH_ROW, PITCH, ROW, SPARE, TRIADS, all_but_first, givens, next_row_and_spill, other_boxes,
    other_columns, rows_with,
};
use super::variants::{HouseMasks, last_in_row};
use super::words::Words;
use crate::{Grid, Size};

/// One lane of a board.
pub(super) type Snapshot = [[u32; 3]; 9];

/// For each digit, the cells in which it may still stand.
#[derive(Clone, Copy)]
pub(super) struct Board<W>([Cells<W>; 9]);

/// What a sweep notes for each digit. It lives outside the sweep so that it is cleared only once.
pub(super) struct Scratch<W> {
    /// The places of the digits after it.
    later: [Cells<W>; 9],
    /// The cells that are its only place in their row.
    placed: [Cells<W>; 9],
}

impl<W: Words> Scratch<W> {
    #[inline(always)]
    pub fn new() -> Self {
        Scratch { later: Board::new().0, placed: Board::new().0 }
    }
}

/// Where a sweep left each lane.
pub(super) struct AfterSweep<W> {
    /// Zero in the lanes that are alive.
    pub contradictions: W,
    /// Zero where no single is left to follow up. Guessing then costs less than a sweep to make sure.
    pub singles: W,
    /// The cells with several candidates, and those with two.
    pub open: Cells<W>,
    pub pairs: Cells<W>,
}

impl<W: Words> Board<W> {
    #[inline(always)]
    pub fn new() -> Self {
        Board([[W::splat(0); 3]; 9])
    }

    /// Starts the lanes in which `fresh` is all ones from the [bit planes](Words::bit_planes) of
    /// their givens.
    #[inline(always)]
    pub fn start(&mut self, planes: &[Cells<W>; 4], fresh: W) {
        for band in 0..3 {
            let (digits, blank) = givens(planes, band);
            for digit in 0..9 {
                self.0[digit][band] = fresh.select(digits[digit].or(blank), self.0[digit][band]);
            }
        }
    }

    /// Applies naked singles, locked candidates and hidden singles to each digit in turn.
    ///
    /// ```text
    /// for each digit:
    ///     strike out the cells that earlier digits have taken
    ///     in a row with a cell that no other digit can have, strike out the other cells
    ///     strike out what locked candidates forbid, by rows and then by columns
    ///     take each cell that is the last in its row
    /// for each digit:
    ///     strike out the cells that later digits have taken
    /// ```
    #[inline(always)]
    pub fn sweep(
        &mut self,
        scratch: &mut Scratch<W>,
        is_frozen: bool,
        houses: Option<&HouseMasks<W>>,
    ) -> AfterSweep<W> {
        let none = [W::splat(0); 3];
        let mut behind = none;
        for digit in (0..9).rev() {
            scratch.later[digit] = behind;
            for band in 0..3 {
                behind[band] = behind[band].or(self.0[digit][band]);
            }
        }

        let (clashes, unseen) =
            if is_frozen { (self.narrow_frozen(scratch), W::splat(0)) } else { self.narrow(scratch, houses) };

        let (mut singles, mut contradictions, mut open, mut pairs) = (unseen, clashes, none, none);
        for band in 0..3 {
            let [mut taken, mut once, mut twice, mut thrice] = [W::splat(0); 4];
            for digit in (0..9).rev() {
                let places = self.0[digit][band];
                self.0[digit][band] = places.without(taken);
                taken = taken.or(scratch.placed[digit][band]);
                thrice = thrice.or(twice.and(places));
                twice = twice.or(once.and(places));
                once = once.or(places);
            }
            // The next sweep has work where a taken cell had rivals, or an untaken one has none.
            singles = singles.or(once.without(twice).xor(taken));
            contradictions = contradictions.or(W::splat(ALL).without(once));
            open[band] = twice.without(taken);
            pairs[band] = open[band].without(thrice);
        }
        for places in &self.0 {
            contradictions = contradictions.or(places[0].ones_if_zero());
        }
        AfterSweep { contradictions, singles, open, pairs }
    }

    /// The first loop of a sweep. The first result is not zero where a row forces a digit into two cells, and the
    /// second where a digit has been placed that the `houses` have not seen.
    ///
    /// Each step sees what the one before has done. Steps side by side would overlap better in the CPU,
    /// but need a third more sweeps.
    #[inline(always)]
    fn narrow(
        &mut self,
        Scratch { later, placed }: &mut Scratch<W>,
        houses: Option<&HouseMasks<W>>,
    ) -> (W, W) {
        let none = [W::splat(0); 3];
        let [mut clashes, mut unseen] = [W::splat(0); 2];
        let (mut earlier, mut taken) = (none, none);
        for digit in 0..9 {
            let mut places = none;
            for band in 0..3 {
                let open = self.0[digit][band].without(taken[band]);
                let naked = open.without(earlier[band].or(later[digit][band]));
                clashes = clashes.or(all_but_first(naked));
                places[band] = naked.or(open.without(rows_with(naked)));
            }
            let seen = last_in_row(places);
            if let Some(houses) = houses {
                places = houses.narrow(places, &mut clashes);
            }
            if houses.is_none_or(|houses| houses.has_boxes) {
                places = lock_columns(lock_rows(places));
            }
            for band in 0..3 {
                placed[digit][band] = places[band].without(rows_with(all_but_first(places[band])));
                taken[band] = taken[band].or(placed[digit][band]);
                earlier[band] = earlier[band].or(places[band]);
                if houses.is_some() {
                    unseen = unseen.or(placed[digit][band].without(seen[band]));
                }
            }
            self.0[digit] = places;
        }

        (clashes, unseen)
    }

    /// [`narrow`](Board::narrow) with the steps side by side, for a [frozen](super::Solver::frozen) solver. Any
    /// change here changes which solution comes first.
    fn narrow_frozen(&mut self, Scratch { later, placed }: &mut Scratch<W>) -> W {
        let (none, mut clashes) = ([W::splat(0); 3], W::splat(0));
        let (mut earlier, mut taken, mut taken_before_last) = (none, none, none);
        for digit in 0..9 {
            let (mut places, mut forced_rows) = (none, none);
            for band in 0..3 {
                let open = self.0[digit][band].without(taken_before_last[band]);
                let naked = open.without(earlier[band].or(later[digit][band]));
                forced_rows[band] = rows_with(naked);
                places[band] = forced_rows[band].select(naked, open);
                earlier[band] = earlier[band].or(places[band]);
            }
            taken_before_last = taken;
            let (by_rows, by_columns) = (lock_rows(places), lock_columns(places));
            for band in 0..3 {
                let places = by_rows[band].and(by_columns[band]).without(taken[band]);
                let spare = places.and(places.sub(W::splat(EACH_ROW)));
                clashes = clashes.or(spare.and(forced_rows[band]));
                placed[digit][band] = places.without(rows_with(spare));
                taken[band] = taken[band].or(placed[digit][band]);
                self.0[digit][band] = places;
            }
        }
        clashes
    }

    /// Zero in the lanes where every digit has a place in every house.
    #[inline(always)]
    pub fn gaps(&self, houses: Option<&HouseMasks<W>>) -> W {
        let mut others = W::splat(0);
        let (mut rows, mut columns, mut boxes) = (W::splat(SPARE), W::splat(ROW), W::splat(TRIADS));
        for places in &self.0 {
            for band in places {
                rows = rows.and(band.add(W::splat(ALL)));
            }
            let used = columns_by_band(*places);
            columns = columns.and(used.or(used.right(PITCH)).or(used.right(2 * PITCH)));
            boxes = boxes.and(used.or(used.right(1)).or(used.right(2)));
            if let Some(houses) = houses {
                others = others.or(houses.gaps(*places));
            }
        }
        if houses.is_none_or(|houses| houses.has_boxes) {
            others = others.or(boxes.xor(W::splat(TRIADS)));
        }
        rows.xor(W::splat(SPARE)).or(columns.xor(W::splat(ROW))).or(others)
    }

    /// Guesses in one lane, where `cells` must hold just one cell: that takes its lowest candidate. `otherwise` gets
    /// the lane with that candidate struck out instead.
    ///
    /// This is never inlined: with vector instructions allowed, the compiler gathers the words, which
    /// takes several times as long.
    #[inline(never)]
    pub fn guess(&mut self, lane: usize, cells: &mut Cells<W>, otherwise: &mut Snapshot) {
        let lane = lane % W::LANES;
        let cell = [*cells[0].lane(lane), *cells[1].lane(lane), *cells[2].lane(lane)];
        self.save(lane, otherwise);
        let band = usize::from(cell[1] != 0) + 2 * usize::from(cell[2] != 0);
        let bit = cell[0] | cell[1] | cell[2];
        let digit = (0..8)
            .rev()
            .fold(8, |later, digit| select_unpredictable(otherwise[digit][band] & bit != 0, digit, later));
        // As the digit's only place in its row, the cell is taken from the others by the next sweep.
        *self.0[digit][band].lane(lane) = otherwise[digit][band] & !(rows_with(bit) ^ bit);
        otherwise[digit][band] ^= bit;
    }

    /// The cells with more than three candidates.
    #[inline(always)]
    pub fn crowded(&self) -> Cells<W> {
        let mut crowded = [W::splat(0); 3];
        for band in 0..3 {
            let mut over = [W::splat(0); 3];
            for digit in &self.0 {
                crowded[band] = crowded[band].or(over[2].and(digit[band]));
                over = [
                    over[0].or(digit[band]),
                    over[1].or(over[0].and(digit[band])),
                    over[2].or(over[1].and(digit[band])),
                ];
            }
        }
        crowded
    }

    #[inline(always)]
    fn save(&mut self, lane: usize, snapshot: &mut Snapshot) {
        for (word, vector) in snapshot.as_flattened_mut().iter_mut().zip(self.0.as_flattened_mut()) {
            *word = *vector.lane(lane);
        }
    }

    #[inline(always)]
    pub fn restore(&mut self, lane: usize, snapshot: &Snapshot) {
        for (word, vector) in snapshot.as_flattened().iter().zip(self.0.as_flattened_mut()) {
            *vector.lane(lane) = *word;
        }
    }

    /// The digits of a solved lane.
    #[inline(never)]
    pub fn solution(&mut self, lane: usize) -> Grid {
        let mut solution = Grid::empty(Size::Nine);
        let values = solution.values_mut();
        for (digit, bands) in (1..).zip(&mut self.0) {
            for (band, places) in bands.iter_mut().enumerate() {
                for row in 0..3 {
                    let column = (*places.lane(lane) >> (row * PITCH as usize)).trailing_zeros();
                    values[band * 27 + row * 9 + column as usize] = digit;
                }
            }
        }
        solution
    }
}

/// Locked candidates in the rows, which also finds the hidden singles of boxes.
///
/// In a band, a digit takes each of the three rows in a different box. That is a 3×3 matrix which must
/// contain a permutation, and an entry that is in none can go. The matrices of all bands fit in a word.
#[inline(always)]
fn lock_rows<W: Words>(mut places: Cells<W>) -> Cells<W> {
    let [a, b, c] = places;
    // Bit 3 * box + band of each row: does that triad have a place?
    let triads = W::splat(TRIADS).select(
        a.or(a.right(1)).or(a.right(2)),
        W::splat(TRIADS << 1).select(b.left(1).or(b).or(b.right(1)), c.left(2).or(c.left(1)).or(c)),
    );
    let viable = next_row_and_spill(minors(other_boxes(triads)));
    for band in 0..3 {
        let triads = viable.right(band as i32).masked(TRIADS);
        places[band] = places[band].and(triads.left(3).sub(triads));
    }
    places
}

/// The same in the columns: in a stack, a digit takes each of the three in a different band.
#[inline(always)]
fn lock_columns<W: Words>(mut places: Cells<W>) -> Cells<W> {
    let viable = minors(other_columns(columns_by_band(places)));
    for band in 0..3 {
        let columns = viable.right((band as i32 + 1) % 3 * PITCH).masked(ROW);
        places[band] = places[band].and(columns.or(columns.left(PITCH)).or(columns.left(2 * PITCH)));
    }
    places
}

/// Whether this row and the next can be matched with the other two columns of a 3×3 matrix.
#[inline(always)]
fn minors<W: Words>([next, last]: [W; 2]) -> W {
    next.and(next_row_and_spill(last)).or(last.and(next_row_and_spill(next)))
}

/// Row `b` of the result has the columns in which band `b` has a place.
#[inline(always)]
fn columns_by_band<W: Words>([a, b, c]: Cells<W>) -> W {
    W::splat(ROW).select(
        a.or(a.right(PITCH)).or(a.right(2 * PITCH)),
        W::splat(ROW << PITCH)
            .select(b.left(PITCH).or(b).or(b.right(PITCH)), c.left(2 * PITCH).or(c.left(PITCH)).or(c)),
    )
}
