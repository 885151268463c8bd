//! The candidates of one 9×9 puzzle in each lane, and the inference on them.
//!
//! A word holds the places left for one digit in one band. Each row has nine bits and a spare one,
//! which catches carries and so lets one addition test all three rows:
//!
//! ```text
//! bit   29 28 ....... 20   19 18 ....... 10    9 8 ........ 0
//!        -   third row      -   second row     -   first row
//! ```
//!
//! Nothing here branches on a puzzle, and no lane affects another.

// Indices run over several arrays in step, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

use super::words::Words;

const PITCH: i32 = 10;
/// Multiplying by this repeats a row's pattern in all three rows.
const EACH_ROW: u32 = 1 | 1 << PITCH | 1 << (2 * PITCH);
const ROW: u32 = 0o777;
const ALL: u32 = ROW * EACH_ROW;
const SPARE: u32 = EACH_ROW << 9;
/// The first of each three cells that a row shares with a box.
const TRIADS: u32 = 0o111 * EACH_ROW;

/// A set of cells: one word a band.
type Cells<W> = [W; 3];
/// One lane of a board.
pub(super) type Snapshot = [[u32; 3]; 9];

#[derive(Clone, Copy)]
pub(super) struct Board<W>([Cells<W>; 9]);

/// Where a sweep left each lane. A lane is in a state if its word is zero.
pub(super) struct Progress<W> {
    pub alive: W,
    pub filled: W,
    pub stuck: W,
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
    pub fn sweep(&mut self) -> Progress<W> {
        let none = [W::splat(0); 3];
        let mut later = [none; 9];
        for digit in (0..8).rev() {
            for band in 0..3 {
                later[digit][band] = later[digit + 1][band].or(self.0[digit + 1][band]);
            }
        }

        let mut changed = W::splat(0);
        let (mut earlier, mut taken, mut placed) = (none, none, [none; 9]);
        for digit in 0..9 {
            let mut places = none;
            for band in 0..3 {
                let open = self.0[digit][band].without(taken[band]);
                let shared = earlier[band].or(later[digit][band]);
                places[band] = open.without(shared.and(rows_with(open.without(shared))));
                earlier[band] = earlier[band].or(places[band]);
            }
            let places = lock(places);
            for band in 0..3 {
                let all_but_first = places[band].and(places[band].sub(W::splat(EACH_ROW)));
                placed[digit][band] = places[band].without(rows_with(all_but_first));
                taken[band] = taken[band].or(placed[digit][band]);
                changed = changed.or(places[band].xor(self.0[digit][band]));
            }
            self.0[digit] = places;
        }

        // Digits have so far yielded only to those before them.
        let (mut taken, mut once, mut twice) = (none, none, none);
        for digit in (0..9).rev() {
            for band in 0..3 {
                let places = self.0[digit][band].without(taken[band]);
                changed = changed.or(self.0[digit][band].and(taken[band]));
                taken[band] = taken[band].or(placed[digit][band]);
                twice[band] = twice[band].or(once[band].and(places));
                once[band] = once[band].or(places);
                self.0[digit][band] = places;
            }
        }
        let mut alive = W::splat(ALL).without(once[0].and(once[1]).and(once[2]));
        for places in &self.0 {
            alive = alive.or(places[0].ones_if_zero());
        }
        Progress { alive, filled: twice[0].or(twice[1]).or(twice[2]), stuck: changed }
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

    /// In the lanes where `guessing` is all ones, puts the lowest candidate into a cell that has
    /// few. `otherwise` gets the board on which that candidate is struck out instead.
    #[inline(always)]
    pub fn guess(&mut self, guessing: W, otherwise: &mut Board<W>) {
        let choice = self.choose_cell();
        for band in 0..3 {
            let cell = choice[band].and(guessing);
            let mut unfilled = cell;
            for digit in 0..9 {
                let places = self.0[digit][band];
                otherwise.0[digit][band] = places.without(unfilled);
                self.0[digit][band] = places.without(cell.without(unfilled));
                unfilled = unfilled.without(places);
            }
        }
    }

    /// One open cell in each lane, with two candidates if there is such a cell.
    #[inline(always)]
    fn choose_cell(&self) -> Cells<W> {
        let none = [W::splat(0); 3];
        let (mut open, mut pairs, mut triples) = (none, none, none);
        for band in 0..3 {
            let mut at_least = [W::splat(0); 4];
            for digit in 0..9 {
                for count in (1..4).rev() {
                    at_least[count] = at_least[count].or(at_least[count - 1].and(self.0[digit][band]));
                }
                at_least[0] = at_least[0].or(self.0[digit][band]);
            }
            open[band] = at_least[1];
            pairs[band] = at_least[1].without(at_least[2]);
            triples[band] = at_least[2].without(at_least[3]);
        }
        let mut cells = prefer(prefer(prefer(open, union(pairs, triples)), pairs), pairs);

        let mut wanted = W::splat(u32::MAX);
        for band in &mut cells {
            let empty = band.ones_if_zero();
            *band = band.without(band.sub(W::splat(1))).and(wanted);
            wanted = wanted.and(empty);
        }
        cells
    }

    #[inline(always)]
    pub fn save(&mut self, lane: usize) -> Snapshot {
        let mut snapshot = [[0; 3]; 9];
        for (word, vector) in snapshot.as_flattened_mut().iter_mut().zip(self.0.as_flattened_mut()) {
            *word = vector.lanes()[lane];
        }
        snapshot
    }

    #[inline(always)]
    pub fn restore(&mut self, lane: usize, snapshot: &Snapshot) {
        for (word, vector) in snapshot.as_flattened().iter().zip(self.0.as_flattened_mut()) {
            vector.lanes()[lane] = *word;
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

#[inline(always)]
fn union<W: Words>(a: Cells<W>, b: Cells<W>) -> Cells<W> {
    [a[0].or(b[0]), a[1].or(b[1]), a[2].or(b[2])]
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

/// The whole of each row in which `cells` has a bit.
#[inline(always)]
fn rows_with<W: Words>(cells: W) -> W {
    let carries = cells.add(W::splat(ALL)).masked(SPARE);
    carries.sub(carries.right(9))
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
    let next_box = W::splat(0o077 * EACH_ROW).select(triads.right(3), triads.left(6));
    let last_box = W::splat(0o770 * EACH_ROW).select(triads.left(3), triads.right(6));
    let viable_triads = next_row(minors(next_box, last_box));

    let columns = columns_by_band(places);
    let next_column = W::splat(0o333 * EACH_ROW).select(columns.right(1), columns.left(2));
    let last_column = W::splat(0o666 * EACH_ROW).select(columns.left(1), columns.right(2));
    let column_minors = minors(next_column, last_column);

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
fn minors<W: Words>(next: W, last: W) -> W {
    next.and(next_row(last)).or(last.and(next_row(next)))
}

/// Each row takes the bits of the one after it, and the last those of the first.
#[inline(always)]
fn next_row<W: Words>(rows: W) -> W {
    W::splat((1 << (2 * PITCH)) - 1).select(rows.right(PITCH), rows.left(2 * PITCH))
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
