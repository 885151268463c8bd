//! The board for diagonals, windows and jigsaws. It has the places of each digit as a set of [`Cells`].

// Indices run over several arrays in step, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

mod houses;

use std::hint::select_unpredictable;

pub(crate) use self::houses::SharedRules;
use self::houses::{HouseMasks, last_in_row};
use super::board::{AfterSweep, Board};
use super::cells::{
    ALL, Cells, PITCH, ROW, SPARE, TRIADS, all_but_first, any, givens, next_row_and_spill, other_boxes,
    other_columns, rows_with,
};
use super::choice::{CellBit, Choices, Peers};
use super::words::Words;
use crate::{Batch, Grid, Size};

pub(super) struct VariantBoard<W> {
    /// For each digit, the cells in which it may still stand.
    places: [Cells<W>; 9],
    houses: HouseMasks<W>,
    /// The [bit planes](Words::bit_planes) of the puzzles that are being loaded.
    planes: [Cells<W>; 4],
    /// What a sweep notes for each digit: the places of the digits after it, and the cells that are its only place in
    /// their row. They live outside the sweep so that they are cleared only once.
    later: [Cells<W>; 9],
    placed: [Cells<W>; 9],
    /// The cells that the last sweep left with more than one candidate, and with more than two.
    open: Cells<W>,
    over_two: Cells<W>,
}

impl<W: Words> Board<W> for VariantBoard<W> {
    type Snapshot = [[u32; 3]; 9];

    const PEERS: &Peers = &{
        let mut bits = [0; 81];
        let mut cell = 0;
        while cell < 81 {
            bits[cell] = cell / 27 * 32 + cell / 9 % 3 * PITCH as usize + cell % 9;
            cell += 1;
        }
        Peers::new(bits)
    };

    #[inline(always)]
    fn load(&mut self, lane: usize, puzzles: Batch<'_>, index: usize) {
        let bits = W::bit_planes(puzzles.array(index), puzzles.symbols().zero());
        for (vector, word) in self.planes.as_flattened_mut().iter_mut().zip(bits.as_flattened()) {
            *vector.lane(lane) = *word;
        }
        if !self.houses.has_boxes
            && let Some(geometry) = puzzles.geometry(index)
        {
            self.houses.set_regions(lane, &geometry);
        }
    }

    #[inline(always)]
    fn start(&mut self, fresh: W) {
        for band in 0..3 {
            let (digits, blank) = givens(&self.planes, band);
            for digit in 0..9 {
                self.places[digit][band] = fresh.select(digits[digit].or(blank), self.places[digit][band]);
            }
        }
    }

    /// ```text
    /// for each digit:
    ///     strike out the cells that earlier digits have taken
    ///     in a row with a cell that no other digit can have, strike out the other cells
    ///     strike out what the houses forbid, and then what locked candidates do
    ///     take each cell that is the last in its row
    /// for each digit:
    ///     strike out the cells that later digits have taken
    /// ```
    #[inline(always)]
    fn sweep(&mut self) -> AfterSweep<W> {
        let mut behind = [W::splat(0); 3];
        for digit in (0..9).rev() {
            self.later[digit] = behind;
            for band in 0..3 {
                behind[band] = behind[band].or(self.places[digit][band]);
            }
        }

        let (mut contradictions, mut singles) = self.narrow();
        for band in 0..3 {
            let [mut taken, mut once, mut twice, mut thrice] = [W::splat(0); 4];
            for digit in (0..9).rev() {
                let places = self.places[digit][band];
                self.places[digit][band] = places.without(taken);
                taken = taken.or(self.placed[digit][band]);
                thrice = thrice.or(twice.and(places));
                twice = twice.or(once.and(places));
                once = once.or(places);
            }
            // The next sweep has work where a taken cell had rivals, or an untaken one has none.
            singles = singles.or(once.without(twice).xor(taken));
            contradictions = contradictions.or(W::splat(ALL).without(once));
            self.open[band] = twice.without(taken);
            self.over_two[band] = thrice;
        }
        for places in &self.places {
            contradictions = contradictions.or(places[0].ones_if_zero());
        }
        AfterSweep { contradictions, singles, open: any(self.open) }
    }

    #[inline(always)]
    fn gaps(&self) -> W {
        let mut others = W::splat(0);
        let mut rows = W::splat(SPARE);
        let mut columns = W::splat(ROW);
        let mut boxes = W::splat(TRIADS);
        for places in &self.places {
            for band in places {
                rows = rows.and(band.add(W::splat(ALL)));
            }
            let used = columns_by_band(*places);
            columns = columns.and(used.or(used.right(PITCH)).or(used.right(2 * PITCH)));
            boxes = boxes.and(used.or(used.right(1)).or(used.right(2)));
            others = others.or(self.houses.gaps(*places));
        }
        if self.houses.has_boxes {
            others = others.or(boxes.xor(W::splat(TRIADS)));
        }
        rows.xor(W::splat(SPARE)).or(columns.xor(W::splat(ROW))).or(others)
    }

    #[inline(always)]
    fn choices(&self, stuck: u32) -> Choices<W> {
        Choices::new(
            self.open,
            self.over_two,
            #[inline(always)]
            || self.over_three(),
            stuck,
        )
    }

    /// This is never inlined: with vector instructions allowed, the compiler gathers the words, which takes several
    /// times as long.
    #[inline(never)]
    fn guess(&mut self, lane: usize, CellBit { word: band, bit }: CellBit, otherwise: &mut Self::Snapshot) {
        let lane = lane % W::LANES;
        for (word, vector) in otherwise.as_flattened_mut().iter_mut().zip(self.places.as_flattened_mut()) {
            *word = *vector.lane(lane);
        }
        let band = band.min(2);
        let bit = 1 << bit;
        let digit = (0..8)
            .rev()
            .fold(8, |later, digit| select_unpredictable(otherwise[digit][band] & bit != 0, digit, later));
        // As the digit's only place in its row, the cell is taken from the others by the next sweep.
        *self.places[digit][band].lane(lane) = otherwise[digit][band] & !(rows_with(bit) ^ bit);
        otherwise[digit][band] ^= bit;
    }

    #[inline(always)]
    fn restore(&mut self, lane: usize, snapshot: &Self::Snapshot) {
        for (word, vector) in snapshot.as_flattened().iter().zip(self.places.as_flattened_mut()) {
            *vector.lane(lane) = *word;
        }
    }

    #[inline(never)]
    fn solution(&mut self, lane: usize) -> Grid {
        let mut solution = Grid::empty(Size::Nine);
        let values = solution.values_mut();
        for (digit, bands) in (1..).zip(&mut self.places) {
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

impl<W: Words> VariantBoard<W> {
    #[inline(always)]
    pub fn new(rules: SharedRules) -> Self {
        let none = [W::splat(0); 3];
        VariantBoard {
            places: [none; 9],
            houses: HouseMasks::new(rules),
            planes: [none; 4],
            later: [none; 9],
            placed: [none; 9],
            open: none,
            over_two: none,
        }
    }

    /// The first loop of a sweep. The first result is not zero where a row forces a digit into two cells, and the
    /// second where a digit has been placed that the houses have not seen.
    ///
    /// Each step sees what the one before has done. Steps side by side would overlap better in the CPU,
    /// but need a third more sweeps.
    #[inline(always)]
    fn narrow(&mut self) -> (W, W) {
        let VariantBoard { houses, later, placed, .. } = self;
        let none = [W::splat(0); 3];
        let [mut clashes, mut unseen] = [W::splat(0); 2];
        let mut earlier = none;
        let mut taken = none;
        for digit in 0..9 {
            let mut places = none;
            for band in 0..3 {
                let open = self.places[digit][band].without(taken[band]);
                let naked = open.without(earlier[band].or(later[digit][band]));
                clashes = clashes.or(all_but_first(naked));
                places[band] = naked.or(open.without(rows_with(naked)));
            }
            let seen = last_in_row(places);
            places = houses.narrow(places, &mut clashes);
            if houses.has_boxes {
                places = lock_columns(lock_rows(places));
            }
            for band in 0..3 {
                placed[digit][band] = places[band].without(rows_with(all_but_first(places[band])));
                taken[band] = taken[band].or(placed[digit][band]);
                earlier[band] = earlier[band].or(places[band]);
                unseen = unseen.or(placed[digit][band].without(seen[band]));
            }
            self.places[digit] = places;
        }

        (clashes, unseen)
    }

    /// The cells with more than three candidates.
    #[inline(always)]
    fn over_three(&self) -> Cells<W> {
        let mut crowded = [W::splat(0); 3];
        for band in 0..3 {
            let mut over = [W::splat(0); 3];
            for digit in &self.places {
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
