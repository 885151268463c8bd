//! The 9×9 kernel for byte vectors without wide permutes: AVX2 and NEON.
//!
//! The plain idea is the scalar kernel with one grid in each lane:
//!
//! ```text
//! for each unit:
//!     seen = 0
//!     for each of its cells:
//!         repeated |= seen & mask(cell)
//!         seen |= mask(cell)
//! ```
//!
//! It departs from that six times:
//!
//! 1. Grids lie in rows and lanes need columns, so blocks of 16 cells are transposed first.
//! 2. A byte has eight bits and there are nine digits. The digits 1 to 8 get a mask; nines are
//!    counted in the high half of a second byte, whose low half counts clues.
//! 3. Units are joined from thirds, each of which lies in one box. So a repeat within a third is
//!    looked for only on behalf of the box.
//! 4. A digit is picked by its low nibble alone. Only a block with an [unusual](Alphabet) byte has its
//!    high nibbles looked at.
//! 5. The byte after each grid is transposed with the last cell, so checking a line's end costs no extra load.
//! 6. A block of solved grids needs no search for repeats: it is enough that no unit lacks a digit.

use super::alphabet::{Alphabet, ONE_NINE};
use super::bytes::Bytes;
use super::{check_with, scalar};
use crate::block::{Block, CellBuffer, Prefetcher};
use crate::{Batch, Size, Verdict};

/// Empty lanes cost as much as full ones, so fewer grids than this are quicker one by one.
const LEAST_GRIDS: usize = 8;
/// The commonest strides: grids with nothing between them, one on each line, and two on each line.
const PACKED: usize = 81;
const LINES: usize = 82;
const PAIRS: usize = 2 * LINES;
/// Stands for a stride that is known only at run time.
const ANY_STRIDE: usize = 0;

const MAX_LANES: usize = 32;

/// A vector that this kernel runs on. It has at most [`MAX_LANES`].
pub(crate) trait Strided: Bytes {
    /// Calls [`check_blocks`] in a function of its own. If the versions for all strides were inlined into one,
    /// each call would pay for setting up all of them.
    fn check_blocks<const STRIDE: usize>(
        batch: Batch<'_>,
        end: Option<u8>,
        verdicts: &mut [Verdict],
    ) -> usize;
}

/// With an `end`, it stops as [`Kernel::check_run`](crate::Kernel::check_run) does.
#[inline(always)]
pub(crate) fn check<B: Strided>(batch: Batch<'_>, end: Option<u8>, verdicts: &mut [Verdict]) -> usize {
    let len = batch.len();
    if len < LEAST_GRIDS {
        return check_with(scalar::check, batch, end, verdicts);
    }
    if len < B::LANES {
        let mut lines = [[0; LINES]; MAX_LANES];
        for (index, line) in lines.iter_mut().enumerate() {
            line[..81].copy_from_slice(batch.array::<81>(index.min(len - 1)));
            line[81] = batch.byte_after(index.min(len - 1)).unwrap_or(0);
        }
        let padded = Batch::strided(lines.as_flattened(), LINES, Size::Nine, batch.symbols());
        let mut found = [Verdict::default(); MAX_LANES];
        let count = B::check_blocks::<LINES>(padded.take(B::LANES), end, &mut found[..B::LANES]);
        verdicts.copy_from_slice(&found[..len]);
        return count.min(len);
    }
    // A stride that is known here is part of each address, and needs no registers.
    match batch.stride() {
        PACKED => B::check_blocks::<PACKED>(batch, end, verdicts),
        LINES => B::check_blocks::<LINES>(batch, end, verdicts),
        PAIRS => B::check_blocks::<PAIRS>(batch, end, verdicts),
        _ => B::check_blocks::<ANY_STRIDE>(batch, end, verdicts),
    }
}

/// The batch must fill a vector.
#[inline(always)]
pub(crate) fn check_blocks<B: Bytes, const STRIDE: usize>(
    batch: Batch<'_>,
    end: Option<u8>,
    verdicts: &mut [Verdict],
) -> usize {
    let len = batch.len();
    let alphabet = Alphabet::of(batch.symbols());
    let mut room = CellBuffer::<B>::new();
    for start in (0..len).step_by(B::LANES) {
        // The last block overlaps the one before, so that all its lanes have a grid.
        let first = start.min(len - B::LANES);
        let block = Block::new(batch, first, B::LANES, end.is_some());
        let block = if STRIDE == ANY_STRIDE { block } else { block.with_stride(STRIDE) };
        let ahead = &mut block.ahead(end);
        let Loaded { cells, is_usual, lacks_end } = load(&block, end, alphabet, &mut room, ahead);
        let foreign = if is_usual { lacks_end } else { lacks_end.or(mark_blanks(cells, alphabet)) };
        let found = if is_usual && are_solved(cells, alphabet, batch.symbols().zero(), ahead) {
            Found { clues: B::splat(81), ..Found::nothing() }
        } else {
            judge(cells, alphabet, ahead)
        };
        let found = found.verdicts(foreign);
        verdicts[first..][..B::LANES].copy_from_slice(&found[..B::LANES]);
        if end.is_some() && !foreign.is_zero() {
            return first + found.iter().take_while(|verdict| !verdict.is_malformed()).count();
        }
    }
    len
}

pub(super) struct Loaded<'r, B> {
    /// A vector for each cell.
    pub cells: &'r mut [B; 81],
    /// Whether all their bytes are usual ones.
    pub is_usual: bool,
    /// Not zero in the lanes whose grid is not followed by the expected byte.
    lacks_end: B,
}

#[inline(always)]
pub(super) fn load<'r, B: Bytes>(
    block: &Block<'_>,
    end: Option<u8>,
    alphabet: &Alphabet,
    room: &'r mut CellBuffer<B>,
    ahead: &mut Prefetcher,
) -> Loaded<'r, B> {
    let usual = B::repeat(&alphabet.usual);
    // This overlaps the cells before it, so that no load goes past its grid or the end.
    let [.., before_last, last] = transpose::<B, 81>(&block.moved_to_ends(), 65);
    let (last, lacks_end) = match end {
        Some(end) => (before_last, last.xor(B::splat(end))),
        None => (last, B::splat(0)),
    };
    let mut unusual = last.xor(last.pick(usual));
    let cells = room.fill(
        #[inline(always)]
        |first| {
            ahead.fetch();
            let sixteen = transpose::<B, 81>(block, first);
            for bytes in sixteen {
                unusual = unusual.or(bytes.xor(bytes.pick(usual)));
            }
            sixteen
        },
        last,
    );
    Loaded { cells, is_usual: unusual.is_zero(), lacks_end }
}

/// Whether every lane is a solved grid, given that all bytes are usual ones.
///
/// A row that has the digits 1 to 8 and the right sum has a nine too. Then each digit occurs nine times,
/// so a column or a box that has the digits 1 to 8 has each once, and a nine.
#[inline(always)]
fn are_solved<B: Bytes>(cells: &[B; 81], alphabet: &Alphabet, zero: u8, ahead: &mut Prefetcher) -> bool {
    let masks = B::repeat(&alphabet.masks);
    let all = B::splat(u8::MAX);
    let minus_row_sum = B::splat(zero.wrapping_mul(9).wrapping_add(45).wrapping_neg());
    let rows = cells.as_chunks::<9>().0;
    // Nearly every block of puzzles ends here.
    if !sum(&rows[0], minus_row_sum).is_zero() {
        return false;
    }
    let mut columns = [B::splat(0); 9];
    let mut in_each = all;
    let mut wrong_sums = B::splat(0);
    for band in rows.as_chunks::<3>().0 {
        let mut boxes = [B::splat(0); 3];
        for row in band {
            ahead.fetch();
            let mut in_row = B::splat(0);
            for (stack, in_box) in boxes.iter_mut().enumerate() {
                let mut third = B::splat(0);
                for column in 3 * stack..3 * stack + 3 {
                    let mask = row[column].pick(masks);
                    third = third.or(mask);
                    columns[column] = columns[column].or(mask);
                }
                in_row = in_row.or(third);
                *in_box = in_box.or(third);
            }
            in_each = in_each.and(in_row);
            wrong_sums = wrong_sums.or(sum(row, minus_row_sum));
        }
        in_each = in_each.and(boxes[0]).and(boxes[1]).and(boxes[2]);
    }
    for column in columns {
        in_each = in_each.and(column);
    }
    in_each.xor(all).or(wrong_sums).is_zero()
}

#[inline(always)]
fn sum<B: Bytes>(row: &[B; 9], mut sum: B) -> B {
    for &cell in row {
        sum = sum.add(cell);
    }
    sum
}

/// Keeps the unusual blanks from picking a digit's mask. The result is not zero in lanes with a foreign byte.
#[inline(always)]
pub(super) fn mark_blanks<B: Bytes>(cells: &mut [B; 81], alphabet: &Alphabet) -> B {
    let mut foreign = B::splat(0);
    for cell in cells {
        let row = cell.high_nibbles().pick(B::repeat(&alphabet.rows));
        foreign = foreign.or(row.and(cell.pick(B::repeat(&alphabet.columns))).less(B::splat(1)));
        *cell = cell.or(row);
    }
    foreign
}

/// Sixteen vectors, each with one cell of every grid. The even and the odd grids are mixed apart first,
/// since AVX2 has no registers for all at once.
#[inline(always)]
pub(super) fn transpose<B: Bytes, const CELLS: usize>(block: &Block<'_, CELLS>, first: usize) -> [B; 16] {
    let even = mix::<B, CELLS>(block, 0, first);
    let odd = mix::<B, CELLS>(block, 1, first);
    let mut cells = [even[0]; 16];
    for nth in 0..8 {
        (cells[2 * nth], cells[2 * nth + 1]) = even[nth].interleave(odd[nth]);
    }
    cells
}

/// The first three of the four rounds of interleaving that transpose a block, on every other grid.
#[inline(always)]
fn mix<B: Bytes, const CELLS: usize>(block: &Block<'_, CELLS>, parity: usize, first: usize) -> [B; 8] {
    let mut rows = [B::splat(0); 8];
    for (nth, row) in rows.iter_mut().enumerate() {
        *row = B::load_cells(block, 2 * nth + parity, first);
    }
    for _ in 0..3 {
        let before = rows;
        for nth in 0..4 {
            (rows[2 * nth], rows[2 * nth + 1]) = before[nth].interleave(before[nth + 4]);
        }
    }
    rows
}

/// The digits of some cells, in every lane.
#[derive(Clone, Copy)]
struct Digits<B> {
    mask: B,
    tally: B,
}

impl<B: Bytes> Digits<B> {
    #[inline(always)]
    fn with(self, other: Digits<B>) -> Digits<B> {
        Digits { mask: self.mask.or(other.mask), tally: self.tally.add(other.tally) }
    }
}

/// Three cells in a line, or the three lines of a box.
type Thirds<B> = [Digits<B>; 3];

/// Reads the first three cells.
#[inline(always)]
fn three<B: Bytes>(cells: &[B], alphabet: &Alphabet) -> Thirds<B> {
    let masks = B::repeat(&alphabet.masks);
    let tallies = B::repeat(&alphabet.tallies);
    let read = |cell: B| Digits { mask: cell.pick(masks), tally: cell.pick(tallies) };
    [read(cells[0]), read(cells[1]), read(cells[2])]
}

#[inline(always)]
fn stacked<B: Bytes>(a: Thirds<B>, b: Thirds<B>) -> Thirds<B> {
    [a[0].with(b[0]), a[1].with(b[1]), a[2].with(b[2])]
}

/// What has been found so far, in every lane.
struct Found<B> {
    repeated: B,
    /// Two nines in a unit lift this to twice [`ONE_NINE`].
    most_nines: B,
    clues: B,
}

impl<B: Bytes> Found<B> {
    #[inline(always)]
    fn nothing() -> Found<B> {
        Found { repeated: B::splat(0), most_nines: B::splat(0), clues: B::splat(0) }
    }

    #[inline(always)]
    fn join(&mut self, [a, b, c]: Thirds<B>) -> Digits<B> {
        let either = a.with(b);
        self.repeated = self.repeated.or(a.mask.and(b.mask).or(either.mask.and(c.mask)));
        either.with(c)
    }

    /// Looks at a whole unit, given the masks of its thirds and the sum of their tallies.
    #[inline(always)]
    fn unit(&mut self, [a, b, c]: [B; 3], tally: B) {
        self.repeated = self.repeated.or(a.and(b).or(a.or(b).and(c)));
        self.most_nines = self.most_nines.max(tally);
    }

    #[inline(always)]
    fn verdicts(&self, foreign: B) -> [Verdict; MAX_LANES] {
        let two_nines = self.most_nines.and(B::splat(!(2 * ONE_NINE - 1)));
        let conflicts = self.repeated.or(two_nines).to_array();
        let foreign = foreign.to_array();
        let clues = self.clues.to_array();
        let mut all = [Verdict::default(); MAX_LANES];
        for (lane, verdict) in all[..B::LANES].iter_mut().enumerate() {
            *verdict = Verdict::new(foreign[lane] != 0, conflicts[lane] != 0, clues[lane].into());
        }
        all
    }
}

/// Looks for repeats and counts clues. This overwrites the cells.
///
/// Registers cannot hold the lines that are under way, so each box leaves its thirds in its own cells:
/// the columns' masks in the top three, their tallies in the middle, and the rows' masks at the bottom.
#[inline(always)]
fn judge<B: Bytes>(cells: &mut [B; 81], alphabet: &Alphabet, ahead: &mut Prefetcher) -> Found<B> {
    const MIDDLE: usize = 9;
    const BOTTOM: usize = 18;
    let mut found = Found::nothing();
    for cells in cells.as_chunks_mut::<27>().0 {
        let mut row_tallies = [B::splat(0); 3];
        for stack in 0..3 {
            ahead.fetch();
            let cells = &mut cells[3 * stack..];
            let top = three(cells, alphabet);
            let top_third = found.join(top);
            let middle = three(&cells[MIDDLE..], alphabet);
            let middle_third = found.join(middle);
            let upper = stacked(top, middle);
            let bottom = three(&cells[BOTTOM..], alphabet);
            let rows = [top_third, middle_third, found.join(bottom)];
            let columns = stacked(upper, bottom);
            for nth in 0..3 {
                (cells[nth], cells[MIDDLE + nth]) = (columns[nth].mask, columns[nth].tally);
                cells[BOTTOM + nth] = rows[nth].mask;
                row_tallies[nth] = row_tallies[nth].add(rows[nth].tally);
            }
            let tally = found.join(rows).tally;
            found.most_nines = found.most_nines.max(tally);
        }
        for (row, tally) in row_tallies.into_iter().enumerate() {
            found.unit([cells[BOTTOM + row], cells[BOTTOM + 3 + row], cells[BOTTOM + 6 + row]], tally);
            found.clues = found.clues.add(tally.and(B::splat(ONE_NINE - 1)));
        }
    }
    for column in 0..9 {
        let masks = &cells[column..];
        let tallies = &cells[MIDDLE + column..];
        found.unit([masks[0], masks[27], masks[54]], tallies[0].add(tallies[27]).add(tallies[54]));
    }
    found
}
