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
//! 5. The byte after each grid is transposed with the last cell, which proves a line's end for nothing.
//! 6. A block of solved grids needs no search for repeats: it is enough that no unit lacks a digit.

use super::alphabet::{Alphabet, ONE_NINE};
use super::{check_with, scalar};
use crate::kernel::{Block, Room};
use crate::{Batch, Size, Verdict};

/// A vector of bytes, in groups of 16 that do not mix.
pub(crate) trait Bytes: Copy {
    const LANES: usize;

    fn splat(byte: u8) -> Self;
    /// The same 16 bytes in each group.
    fn repeat(bytes: &[u8; 16]) -> Self;
    /// The cells of one grid, from `first` on.
    fn load(block: &Block<'_>, lane: usize, first: usize) -> Self;
    /// Group `g` gets 16 cells, from `first` on, of the grid `row + 16 * g`.
    fn load_cells(block: &Block<'_>, row: usize, first: usize) -> Self;
    fn to_array(self) -> [u8; MAX_LANES];
    fn is_zero(self) -> bool;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn add(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    /// By how much the byte is more, or 0.
    fn excess(self, other: Self) -> Self;
    /// All ones where the byte is less, as a signed number.
    fn less(self, other: Self) -> Self;
    fn high_nibbles(self) -> Self;
    /// Each byte of `self` picks from `table` by its low nibble; one from 128 up picks 0.
    fn pick(self, table: Self) -> Self;
    /// Interleaves the low halves of each group, and the high halves.
    fn interleave(self, other: Self) -> (Self, Self);
}

pub(crate) const MAX_LANES: usize = 32;
/// Empty lanes cost as much as full ones, so fewer grids than this are quicker one by one.
const LEAST_GRIDS: usize = 8;
/// The commonest strides.
const PACKED: usize = 81;
const LINES: usize = 82;
const PAIRS: usize = 2 * LINES;

/// With an `end`, it stops as [`Kernel::check_run`](crate::Kernel::check_run) does.
#[inline(always)]
pub(crate) fn check<B: Bytes>(batch: Batch<'_>, end: Option<u8>, verdicts: &mut [Verdict]) -> usize {
    let (len, alphabet) = (batch.len(), Alphabet::of(batch.symbols()));
    if len < LEAST_GRIDS {
        return check_with(scalar::check, batch, end, verdicts);
    }
    let mut padded;
    let batch = if len < B::LANES {
        padded = [[0; LINES]; MAX_LANES];
        for (index, line) in padded.iter_mut().enumerate() {
            line[..81].copy_from_slice(batch.array::<81>(index.min(len - 1)));
            line[81] = batch.byte_after(index.min(len - 1)).unwrap_or(0);
        }
        Batch::strided(padded.as_flattened(), LINES, Size::Nine, batch.symbols()).take(B::LANES)
    } else {
        batch
    };

    let (mut room, mut stacks) = (Room::<B>::new(), [[Digits::none(); 3]; 3]);
    for start in (0..len).step_by(B::LANES) {
        // The last block overlaps the one before, so that all its lanes have a grid.
        let first = start.min(batch.len() - B::LANES);
        let block = Block::new(batch, first, B::LANES, end.is_some());
        // A stride that is known here is part of each address, and needs no registers.
        let Loaded { cells, is_usual, unended } = match batch.stride() {
            PACKED => load(&block.with_stride(PACKED), end, alphabet, &mut room),
            LINES => load(&block.with_stride(LINES), end, alphabet, &mut room),
            PAIRS => load(&block.with_stride(PAIRS), end, alphabet, &mut room),
            _ => load(&block, end, alphabet, &mut room),
        };
        let foreign = if is_usual { unended } else { unended.or(mark_blanks(cells, alphabet)) };
        let found = if is_usual && are_solved(cells, alphabet, batch.symbols().zero(), &block) {
            Found { clues: B::splat(81), ..Found::nothing() }
        } else {
            judge(cells, &mut stacks, alphabet, &block)
        };
        let found = found.verdicts(foreign);
        match verdicts[first..].get_mut(..B::LANES) {
            Some(whole) => whole.copy_from_slice(&found[..B::LANES]),
            None => verdicts.copy_from_slice(&found[..len]),
        }
        if end.is_some() && !foreign.is_zero() {
            return first + found.iter().take_while(|verdict| !verdict.is_malformed()).count();
        }
    }
    len
}

struct Loaded<'r, B> {
    /// A vector for each cell.
    cells: &'r mut [B; 81],
    /// Whether all their bytes are usual ones.
    is_usual: bool,
    /// Not zero in the lanes that lack the end.
    unended: B,
}

#[inline(always)]
fn load<'r, B: Bytes>(
    block: &Block<'_>,
    end: Option<u8>,
    alphabet: &Alphabet,
    room: &'r mut Room<B>,
) -> Loaded<'r, B> {
    let usual = B::repeat(&alphabet.usual);
    // This overlaps the cells before it, so that no load goes past its grid or the end.
    let [.., before_last, last] = transpose::<B>(&block.moved_to_ends(), 65);
    let (last, unended) = match end {
        Some(end) => (before_last, last.xor(B::splat(end))),
        None => (last, B::splat(0)),
    };
    let mut unusual = last.xor(last.pick(usual));
    let cells = room.fill(
        #[inline(always)]
        |first| {
            let sixteen = transpose::<B>(block, first);
            for bytes in sixteen {
                unusual = unusual.or(bytes.xor(bytes.pick(usual)));
            }
            sixteen
        },
        last,
    );
    Loaded { cells, is_usual: unusual.is_zero(), unended }
}

/// Whether every lane is a solved grid, given that all bytes are usual ones.
///
/// A row that has the digits 1 to 8 and the right sum has a nine too. Then each digit occurs nine times,
/// so a column or a box that has the digits 1 to 8 has each once, and a nine.
#[inline(always)]
fn are_solved<B: Bytes>(cells: &[B; 81], alphabet: &Alphabet, zero: u8, block: &Block<'_>) -> bool {
    let (masks, all) = (B::repeat(&alphabet.masks), B::splat(u8::MAX));
    let less_row = B::splat(zero.wrapping_mul(9).wrapping_add(45).wrapping_neg());
    let rows = cells.as_chunks::<9>().0;
    // Nearly every block of puzzles ends here.
    if !sum(&rows[0], less_row).is_zero() {
        return false;
    }
    let (mut columns, mut in_each, mut wrong_sums) = ([B::splat(0); 9], all, B::splat(0));
    for (band, rows) in rows.as_chunks::<3>().0.iter().enumerate() {
        let mut boxes = [B::splat(0); 3];
        for (nth, row) in rows.iter().enumerate() {
            block.prefetch(3 * band + nth);
            let mut in_row = B::splat(0);
            for stack in 0..3 {
                let mut third = B::splat(0);
                for column in 3 * stack..3 * stack + 3 {
                    let mask = row[column].pick(masks);
                    (third, columns[column]) = (third.or(mask), columns[column].or(mask));
                }
                (in_row, boxes[stack]) = (in_row.or(third), boxes[stack].or(third));
            }
            (in_each, wrong_sums) = (in_each.and(in_row), wrong_sums.or(sum(row, less_row)));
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
fn mark_blanks<B: Bytes>(cells: &mut [B; 81], alphabet: &Alphabet) -> B {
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
fn transpose<B: Bytes>(block: &Block<'_>, first: usize) -> [B; 16] {
    let (even, odd) = (mix::<B>(block, 0, first), mix::<B>(block, 1, first));
    let mut cells = [even[0]; 16];
    for nth in 0..8 {
        (cells[2 * nth], cells[2 * nth + 1]) = even[nth].interleave(odd[nth]);
    }
    cells
}

/// Three of the four rounds, on every other grid.
#[inline(always)]
fn mix<B: Bytes>(block: &Block<'_>, parity: usize, first: usize) -> [B; 8] {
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
    fn none() -> Digits<B> {
        Digits { mask: B::splat(0), tally: B::splat(0) }
    }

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
    let (masks, tallies) = (B::repeat(&alphabet.masks), B::repeat(&alphabet.tallies));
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

    /// Adds the next third of each of three lines.
    #[inline(always)]
    fn extend(&mut self, lines: &mut Thirds<B>, thirds: Thirds<B>) {
        for (line, third) in lines.iter_mut().zip(thirds) {
            self.repeated = self.repeated.or(line.mask.and(third.mask));
            *line = line.with(third);
        }
    }

    /// Ends three lines, and leaves them empty.
    #[inline(always)]
    fn end(&mut self, lines: &mut Thirds<B>) {
        for line in lines {
            self.most_nines = self.most_nines.max(line.tally);
            *line = Digits::none();
        }
    }

    #[inline(always)]
    fn verdicts(&self, foreign: B) -> [Verdict; MAX_LANES] {
        let two_nines = self.most_nines.and(B::splat(!(2 * ONE_NINE - 1)));
        let conflicts = self.repeated.or(two_nines).to_array();
        let (foreign, clues) = (foreign.to_array(), self.clues.to_array());
        let mut all = [Verdict::default(); MAX_LANES];
        for (lane, verdict) in all.iter_mut().enumerate() {
            *verdict = Verdict::new(foreign[lane] != 0, conflicts[lane] != 0, clues[lane].into());
        }
        all
    }
}

/// `stacks` has the columns so far. It is empty before and after, so that nobody needs to clear it.
#[inline(always)]
fn judge<B: Bytes>(
    cells: &[B; 81],
    stacks: &mut [Thirds<B>; 3],
    alphabet: &Alphabet,
    block: &Block<'_>,
) -> Found<B> {
    let mut found = Found::nothing();
    for (band, cells) in cells.as_chunks::<27>().0.iter().enumerate() {
        let mut rows = [Digits::none(), Digits::none(), Digits::none()];
        for (stack, columns) in stacks.iter_mut().enumerate() {
            block.prefetch(3 * band + stack);
            let top = three(&cells[3 * stack..], alphabet);
            let middle = three(&cells[3 * stack + 9..], alphabet);
            let bottom = three(&cells[3 * stack + 18..], alphabet);
            found.extend(columns, stacked(stacked(top, middle), bottom));
            let thirds = [found.join(top), found.join(middle), found.join(bottom)];
            found.extend(&mut rows, thirds);
            let tally = found.join(thirds).tally;
            found.most_nines = found.most_nines.max(tally);
            found.clues = found.clues.add(tally.and(B::splat(ONE_NINE - 1)));
        }
        found.end(&mut rows);
    }
    for columns in stacks {
        found.end(columns);
    }
    found
}

/// Whether each 9×9 solution holds every digit of its puzzle. Both are in the same symbols.
#[inline(always)]
pub(crate) fn keeps_givens<B: Bytes>(puzzles: Batch<'_>, solutions: Batch<'_>, kept: &mut [bool]) {
    /// So many pairs get one answer, if it is yes.
    const STEP: usize = 8;
    let zero = puzzles.symbols().zero();
    // Moved by this, the nine digits are the least signed bytes.
    let (shift, past_digits) = (B::splat(i8::MAX as u8 - zero), B::splat((i8::MIN + 9) as u8));
    for (first, kept) in (0..).step_by(STEP).zip(kept.chunks_mut(STEP)) {
        let blocks = |first, lanes| {
            [Block::new(puzzles, first, lanes, false), Block::new(solutions, first, lanes, false)]
        };
        if kept.len() == STEP {
            // This takes the rare blanks that come after the digits in ASCII for givens too.
            let (blocks, mut changed) = (blocks(first, STEP), B::splat(0));
            for lane in 0..STEP {
                changed = changed.or(changes(
                    &blocks,
                    lane,
                    #[inline(always)]
                    |given: B| given.excess(B::splat(zero)),
                ));
            }
            if changed.is_zero() {
                kept.fill(true);
                continue;
            }
        }
        for (index, kept) in (first..).zip(kept) {
            *kept = changes(
                &blocks(index, 1),
                0,
                #[inline(always)]
                |given: B| given.add(shift).less(past_digits),
            )
            .is_zero();
        }
    }
}

/// Not zero if the solution of a lane differs from its puzzle in a cell where `is_given` is not zero.
#[inline(always)]
fn changes<B: Bytes>([puzzles, solutions]: &[Block<'_>; 2], lane: usize, is_given: impl Fn(B) -> B) -> B {
    let mut changed = B::splat(0);
    for nth in 0..81usize.div_ceil(B::LANES) {
        let first = (nth * B::LANES).min(81 - B::LANES);
        let (given, answer) = (B::load(puzzles, lane, first), B::load(solutions, lane, first));
        changed = changed.or(is_given(given).min(given.xor(answer)));
    }
    changed
}
