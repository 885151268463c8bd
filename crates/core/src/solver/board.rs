//! The candidates of one 9×9 puzzle in each lane, and the inference on them.
//!
//! Nothing here branches on a puzzle, and no lane affects another.

// Indices run over several arrays in step, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

use std::hint::select_unpredictable;

use super::cells::{
    ALL, Cells, EACH_ROW, PITCH, ROW, SPARE, TRIADS, next_row, other_boxes, other_columns, rows_with,
};

use super::words::Words;

/// One lane of a board.
pub(super) type Snapshot = [[u32; 3]; 9];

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

/// Where a sweep left each lane. A lane is alive or stuck if that word is zero.
pub(super) struct Progress<W> {
    pub alive: W,

    /// No single is left to follow up. Guessing now costs less than a sweep to make sure.
    pub stuck: W,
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
            let mut bits = [W::splat(0); 4];
            let mut blank = W::splat(ALL);
            for bit in 0..4 {
                let dense = planes[bit][band];
                let upper = dense.masked(ROW << 9).left(1).or(dense.masked(ROW << 18).left(2));
                bits[bit] = dense.masked(ROW).or(upper);
                blank = blank.without(bits[bit]);
            }
            for digit in 0..9 {
                let mut given = W::splat(ALL);
                for bit in 0..4 {
                    let wanted = (digit + 1) >> bit & 1 == 1;
                    given = if wanted { given.and(bits[bit]) } else { given.without(bits[bit]) };
                }
                self.0[digit][band] = fresh.select(given.or(blank), self.0[digit][band]);
            }
        }
    }

    /// Applies naked singles, locked candidates and hidden singles to each digit in turn.
    #[inline(always)]
    pub fn sweep(&mut self, Scratch { later, placed }: &mut Scratch<W>) -> Progress<W> {
        let none = [W::splat(0); 3];
        let mut behind = none;
        for digit in (0..9).rev() {
            later[digit] = behind;
            for band in 0..3 {
                behind[band] = behind[band].or(self.0[digit][band]);
            }
        }

        let mut clashes = W::splat(0);
        let (mut earlier, mut taken, mut taken_before_last) = (none, none, none);
        for digit in 0..9 {
            let (mut places, mut forced_rows) = (none, none);
            for band in 0..3 {
                // The last digit's cells are struck out further down, so that its work and this
                // digit's can overlap in the CPU.
                let open = self.0[digit][band].without(taken_before_last[band]);
                let naked = open.without(earlier[band].or(later[digit][band]));
                forced_rows[band] = rows_with(naked);
                places[band] = forced_rows[band].select(naked, open);
                earlier[band] = earlier[band].or(places[band]);
            }
            taken_before_last = taken;
            let locked = lock(places);
            for band in 0..3 {
                let places = locked[band].without(taken[band]);
                let all_but_first = places.and(places.sub(W::splat(EACH_ROW)));
                clashes = clashes.or(all_but_first.and(forced_rows[band]));
                placed[digit][band] = rows_with(all_but_first).select(W::splat(0), places);
                taken[band] = taken[band].or(placed[digit][band]);
                self.0[digit][band] = places;
            }
        }

        // Digits have so far yielded only to those before them.
        let (mut pending, mut empty, mut open, mut pairs) = (W::splat(0), clashes, none, none);
        for band in 0..3 {
            let [mut taken, mut once, mut twice, mut thrice] = [W::splat(0); 4];
            for digit in (0..9).rev() {
                pending = pending.or(self.0[digit][band].and(taken));
                let places = self.0[digit][band].without(taken);
                taken = taken.or(placed[digit][band]);
                thrice = thrice.or(twice.and(places));
                twice = twice.or(once.and(places));
                once = once.or(places);
                self.0[digit][band] = places;
            }
            pending = pending.or(once.without(twice.or(taken)));
            empty = empty.or(W::splat(ALL).without(once));
            (open[band], pairs[band]) = (twice, twice.without(thrice));
        }
        for places in &self.0 {
            empty = empty.or(places[0].ones_if_zero());
        }
        Progress { alive: empty, stuck: pending, open, pairs }
    }

    /// Zero in the lanes where every digit has a place in every row, column and box.
    #[inline(always)]
    pub fn gaps(&self) -> W {
        let (mut rows, mut columns, mut boxes) = (W::splat(SPARE), W::splat(ROW), W::splat(TRIADS));
        for places in &self.0 {
            for band in places {
                rows = rows.and(band.add(W::splat(ALL)));
            }
            let used = columns_by_band(*places);
            columns = columns.and(used.or(used.right(PITCH)).or(used.right(2 * PITCH)));
            boxes = boxes.and(used.or(used.right(1)).or(used.right(2)));
        }
        rows.xor(W::splat(SPARE)).or(columns.xor(W::splat(ROW))).or(boxes.xor(W::splat(TRIADS)))
    }

    /// Puts a cell's lowest candidate into it. `otherwise` gets the lane with that candidate struck
    /// out instead.
    ///
    /// This is never inlined: with vector instructions allowed, the compiler gathers the words, which
    /// takes several times as long.
    #[inline(never)]
    pub fn guess(&mut self, lane: usize, cell: [u32; 3], otherwise: &mut Snapshot) {
        let lane = lane % W::LANES;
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
    pub fn save(&mut self, lane: usize, snapshot: &mut Snapshot) {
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
}

/// Writes the digits of a solved lane.
pub(super) fn read_solution(snapshot: &Snapshot, values: &mut [u8]) {
    for (digit, bands) in (1..).zip(snapshot) {
        for (band, &word) in bands.iter().enumerate() {
            for row in 0..3 {
                let column = (word >> (row * PITCH as usize)).trailing_zeros() as usize;
                values[band * 27 + row * 9 + column] = digit;
            }
        }
    }
}

/// Locked candidates, in both directions.
///
/// In a band, a digit takes each of the three rows in a different box; in a stack, each of the
/// three columns in a different band. Both are a 3×3 matrix that must contain a permutation, and
/// an entry that is in none can go. Three such matrices fit in a word, so each direction is done
/// once for the whole grid. This also finds the hidden singles of boxes and columns.
#[inline(always)]
fn lock<W: Words>(mut places: Cells<W>) -> Cells<W> {
    let [a, b, c] = places;
    // Bit 3 * box + band of each row: does that triad have a place?
    let triads = W::splat(TRIADS).select(
        a.or(a.right(1)).or(a.right(2)),
        W::splat(TRIADS << 1).select(b.left(1).or(b).or(b.right(1)), c.left(2).or(c.left(1)).or(c)),
    );
    let viable_triads = next_row(minors(other_boxes(triads)));

    let column_minors = minors(other_columns(columns_by_band(places)));

    for band in 0..3 {
        let triads = viable_triads.right(band as i32).masked(TRIADS);
        let columns = column_minors.right((band as i32 + 1) % 3 * PITCH).masked(ROW);
        let columns = columns.or(columns.left(PITCH)).or(columns.left(2 * PITCH));
        places[band] = places[band].and(triads.left(3).sub(triads)).and(columns);
    }
    places
}

/// Whether this row and the next can be matched with the other two columns of a 3×3 matrix.
#[inline(always)]
fn minors<W: Words>([next, last]: [W; 2]) -> W {
    next.and(next_row(last)).or(last.and(next_row(next)))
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
