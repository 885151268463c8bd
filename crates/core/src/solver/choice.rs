//! Where to guess: at a cell with the fewest candidates, and among those with the most open peers.
//!
//! Counting peers nearly halves the search on the hardest puzzles.

use super::cells::{Cells, any};
use super::words::Words;

/// Counting peers pays only in a long search: one that has made so many guesses, or has so many open cells.
const MANY_GUESSES: u64 = 12;
const MANY_OPEN: u32 = 46;

/// The cells that a guess may go to. Each board has its own order for their bits.
#[derive(Clone, Copy)]
pub(super) struct Choices<W> {
    /// The cells with several candidates.
    open: Cells<W>,
    /// Those of them that have the fewest.
    fewest: Cells<W>,
}

/// Where a cell is in a set of cells.
#[derive(Clone, Copy)]
pub(super) struct CellBit {
    pub word: usize,
    pub bit: usize,
}

/// A set of cells in two even halves: the first 48 bits of its three words, and the rest.
type Halves = [u64; 2];
const HALF: usize = 48;

/// For each bit of each half, the cells that share a row, column or box with it. The 65th entry stands for no bit.
pub(super) struct Peers([[Halves; 65]; 2]);

impl Peers {
    /// `bits` has the bit of each cell, in reading order.
    pub const fn new(bits: [usize; 81]) -> Peers {
        let mut peers = [[[0; 2]; 65]; 2];
        let mut pair = 0;
        while pair < 81 * 81 {
            let a = pair / 81;
            let b = pair % 81;
            if a / 9 == b / 9 || a % 9 == b % 9 || (a / 27 == b / 27 && a % 9 / 3 == b % 9 / 3) {
                peers[bits[a] / HALF][bits[a] % HALF][bits[b] / HALF] |= 1 << (bits[b] % HALF);
            }
            pair += 1;
        }
        Peers(peers)
    }
}

impl<W: Words> Choices<W> {
    /// Takes the cells with more than one, two and three candidates. The last are asked for only if one of the `stuck`
    /// lanes has no cell with just two.
    #[inline(always)]
    pub fn new(open: Cells<W>, over_two: Cells<W>, over_three: impl Fn() -> Cells<W>, stuck: u32) -> Self {
        let mut fewest = without(open, over_two);
        if any(fewest).zero_lanes() & stuck != 0 {
            fewest = or_else(fewest, or_else(without(open, over_three()), open));
        }
        Choices { open, fewest }
    }

    /// The cell to guess at in a lane that has made so many `guesses`.
    #[inline(always)]
    pub fn pick(&mut self, lane: usize, guesses: u64, peers: &Peers) -> CellBit {
        let open = in_lane(&mut self.open, lane);
        let mut fewest = in_lane(&mut self.fewest, lane);
        let count = |[low, high]: Halves| (open[0] & low).count_ones() + (open[1] & high).count_ones();
        let mut bit = (u128::from(fewest[0]) | u128::from(fewest[1]) << HALF).trailing_zeros();
        if guesses >= MANY_GUESSES || count(open) >= MANY_OPEN {
            // The low byte of a score is its bit, inverted so that the first cell wins a tie. Both halves share one
            // loop, since the end of each loop is mispredicted.
            let mut best = 0;
            while fewest[0] | fewest[1] != 0 {
                for (half, cells) in fewest.iter_mut().enumerate() {
                    let bit = cells.trailing_zeros();
                    best = best
                        .max((count(peers.0[half][bit as usize]) << 8) + (255 - half * HALF) as u32 - bit);
                    *cells &= cells.wrapping_sub(1);
                }
            }
            bit = !best & 255;
        }
        CellBit { word: bit as usize / 32, bit: bit as usize % 32 }
    }
}

#[inline(always)]
fn in_lane<W: Words>([a, b, c]: &mut Cells<W>, lane: usize) -> Halves {
    let [a, b, c] = [*a.lane(lane), *b.lane(lane), *c.lane(lane)].map(u64::from);
    [a | (b & 0xffff) << 32, b >> 16 | c << 16]
}

#[inline(always)]
fn without<W: Words>(a: Cells<W>, b: Cells<W>) -> Cells<W> {
    [a[0].without(b[0]), a[1].without(b[1]), a[2].without(b[2])]
}

/// The cells of `a`, or those of `b` in the lanes where `a` has none.
#[inline(always)]
fn or_else<W: Words>(a: Cells<W>, b: Cells<W>) -> Cells<W> {
    let is_empty = any(a).ones_if_zero();
    [a[0].or(b[0].and(is_empty)), a[1].or(b[1].and(is_empty)), a[2].or(b[2].and(is_empty))]
}
