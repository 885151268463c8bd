//! The 9×9 kernel for byte vectors without wide permutes: AVX2 and NEON.
//!
//! The plain idea is the scalar kernel with one grid in each lane. It departs from that twice:
//!
//! - Grids lie in rows and lanes need columns, so blocks of 16 cells are transposed first.
//! - A byte has eight bits and there are nine digits. The digits 1 to 8 get a mask; nines are
//!   counted in the high half of a second byte, whose low half counts clues.

use crate::{Batch, Symbols, Verdict};

/// A vector of bytes, in groups of 16 that do not mix.
pub(crate) trait Bytes: Copy {
    const LANES: usize;

    fn splat(byte: u8) -> Self;
    /// The same 16 bytes in each group.
    fn repeat(bytes: &[u8; 16]) -> Self;
    /// Group `g` gets 16 cells, from `first` on, of the grid `row + 16 * g`.
    fn load_cells(grids: &[&[u8; 81]; MAX_LANES], row: usize, first: usize) -> Self;
    fn to_array(self) -> [u8; MAX_LANES];
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn add(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn high_nibbles(self) -> Self;
    /// Each byte of `self` picks from `table` by its low nibble; one from 128 up picks 0.
    fn pick(self, table: Self) -> Self;
    /// Interleaves the low halves of each group, and the high halves.
    fn interleave(self, other: Self) -> (Self, Self);
    /// Hints that the grids some way past `cells` are wanted soon.
    fn prefetch(cells: &[u8; 81], stride: usize);
}

pub(crate) const MAX_LANES: usize = 32;
/// Empty lanes cost as much as full ones, so fewer grids than this are quicker one by one.
const LEAST_GRIDS: usize = 5;

/// Sorts bytes by their two nibbles: a byte is a cell if its nibbles share a class.
struct Classes {
    low: [u8; 16],
    high: [u8; 16],
    masks: [u8; 16],
    tallies: [u8; 16],
}

/// The class of the high nibble that digits have. A pick ignores this bit.
const DIGIT_ROW: u8 = 0x40;
/// The mark on every other high nibble. It makes a pick give 0.
const NO_DIGIT: u8 = 0x80;
const ONE_NINE: u8 = 0x10;

const fn classes(symbols: Symbols) -> Classes {
    let mut classes = Classes { low: [0; 16], high: [0; 16], masks: [0; 16], tallies: [0; 16] };
    let mut byte = 0;
    while byte < 128 {
        let (low, high, value) = (byte % 16, byte / 16, symbols.table()[byte]);
        if value <= 9 {
            let has_digits = high == (symbols.zero() as usize + 1) / 16;
            let class = if has_digits { DIGIT_ROW } else { 1 << (high % 6) };
            classes.low[low] |= class;
            classes.high[high] = if has_digits { class } else { class | NO_DIGIT };
        }
        if value >= 1 && value <= 9 {
            classes.masks[low] = (1u16 << (value - 1)) as u8;
            classes.tallies[low] = if value == 9 { ONE_NINE + 1 } else { 1 };
        }
        byte += 1;
    }
    classes
}

/// The digits of some cells, in every lane.
#[derive(Clone, Copy)]
struct Digits<B> {
    mask: B,
    tally: B,
}

/// What has gone wrong so far, in every lane.
struct Faults<B> {
    /// Zero once a byte had no class.
    least_class: B,
    repeated: B,
    /// Two nines in a unit lift this to twice [`ONE_NINE`].
    most_nines: B,
}

impl<B: Bytes> Faults<B> {
    #[inline(always)]
    fn join(&mut self, a: Digits<B>, b: Digits<B>, c: Digits<B>) -> Digits<B> {
        let either = a.mask.or(b.mask);
        self.repeated = self.repeated.or(a.mask.and(b.mask).or(either.and(c.mask)));
        Digits { mask: either.or(c.mask), tally: a.tally.add(b.tally).add(c.tally) }
    }

    /// Joins the thirds of a unit, and returns its tally.
    #[inline(always)]
    fn unit(&mut self, a: Digits<B>, b: Digits<B>, c: Digits<B>) -> B {
        let tally = self.join(a, b, c).tally;
        self.most_nines = self.most_nines.max(tally);
        tally
    }
}

#[inline(always)]
pub(crate) fn check<B: Bytes>(batch: Batch<'_>, verdicts: &mut [Verdict]) {
    if batch.len() < LEAST_GRIDS {
        return super::scalar::check(batch, verdicts);
    }
    let classes = match batch.symbols() {
        Symbols::Digits => &const { classes(Symbols::Digits) },
        Symbols::Hex => &const { classes(Symbols::Hex) },
        Symbols::Values => &const { classes(Symbols::Values) },
    };
    let mut cells = [B::splat(0); 81];
    for (block, verdicts) in verdicts.chunks_mut(B::LANES).enumerate() {
        let mut grids = [&[0; 81]; MAX_LANES];
        for (lane, grid) in grids.iter_mut().enumerate().take(verdicts.len()) {
            *grid = batch.array(block * B::LANES + lane);
        }
        // The last block overlaps the one before, so that no load leaves its grid.
        for (step, first) in [0, 16, 32, 48, 64].into_iter().enumerate() {
            cells[first..first + 16].copy_from_slice(&transpose(&grids, first));
            for grid in grids.iter().skip(step * 7).take(7) {
                B::prefetch(grid, batch.stride());
            }
        }
        cells[80] = transpose(&grids, 65)[15];
        judge(&cells, classes, verdicts);
    }
}

/// Sixteen vectors, each with one cell of every grid.
#[inline(always)]
fn transpose<B: Bytes>(grids: &[&[u8; 81]; MAX_LANES], first: usize) -> [B; 16] {
    let mut rows = [B::splat(0); 16];
    for (row, vector) in rows.iter_mut().enumerate() {
        *vector = B::load_cells(grids, row, first);
    }
    shuffle(shuffle(shuffle(shuffle(rows))))
}

#[inline(always)]
fn shuffle<B: Bytes>(rows: [B; 16]) -> [B; 16] {
    let mut mixed = rows;
    for row in 0..8 {
        (mixed[2 * row], mixed[2 * row + 1]) = rows[row].interleave(rows[row + 8]);
    }
    mixed
}

#[inline(always)]
fn judge<B: Bytes>(cells: &[B; 81], classes: &Classes, verdicts: &mut [Verdict]) {
    let (zero, nibble) = (B::splat(0), B::splat(0x0f));
    let nothing = Digits { mask: zero, tally: zero };
    let mut faults = Faults { least_class: B::splat(0xff), repeated: zero, most_nines: zero };
    let mut clues = zero;
    let mut column_thirds = [[nothing; 3]; 9];
    for band in 0..3 {
        let mut row_thirds = [[nothing; 3]; 3];
        for stack in 0..3 {
            let mut digits = [nothing; 9];
            for (nth, digit) in digits.iter_mut().enumerate() {
                let bytes = cells[band * 27 + nth / 3 * 9 + stack * 3 + nth % 3];
                let high_class = bytes.high_nibbles().pick(B::repeat(&classes.high));
                let class = high_class.and(bytes.pick(B::repeat(&classes.low)));
                faults.least_class = faults.least_class.min(class);
                let index = bytes.or(high_class);
                digit.mask = index.pick(B::repeat(&classes.masks));
                digit.tally = index.pick(B::repeat(&classes.tallies));
            }
            for n in 0..3 {
                row_thirds[n][stack] = faults.join(digits[3 * n], digits[3 * n + 1], digits[3 * n + 2]);
                column_thirds[stack * 3 + n][band] = faults.join(digits[n], digits[n + 3], digits[n + 6]);
            }
            let tally = faults.unit(row_thirds[0][stack], row_thirds[1][stack], row_thirds[2][stack]);
            clues = clues.add(tally.and(nibble));
        }
        for [a, b, c] in row_thirds {
            faults.unit(a, b, c);
        }
    }
    for [a, b, c] in column_thirds {
        faults.unit(a, b, c);
    }

    let two_nines = faults.most_nines.and(B::splat(!(2 * ONE_NINE - 1)));
    let conflicts = faults.repeated.or(two_nines).to_array();
    let (classes, clues) = (faults.least_class.to_array(), clues.to_array());
    let mut all = [Verdict::default(); MAX_LANES];
    for (lane, verdict) in all.iter_mut().enumerate() {
        *verdict = Verdict::new(classes[lane] == 0, conflicts[lane] != 0, clues[lane].into());
    }
    verdicts.copy_from_slice(&all[..verdicts.len()]);
}

/// Whether each 9×9 solution holds every digit of its puzzle. Both are in the same symbols.
///
/// The compiler vectorises this for whichever kernel inlines it.
#[inline(always)]
pub(crate) fn keeps_givens(puzzles: Batch<'_>, solutions: Batch<'_>, kept: &mut [bool]) {
    let one = puzzles.symbols().zero() + 1;
    for (index, kept) in kept.iter_mut().enumerate() {
        let (puzzle, solution) = (puzzles.array::<81>(index), solutions.array::<81>(index));
        let mut changed = [0u8; 32];
        for first in [0, 32, 49] {
            for (lane, changed) in changed.iter_mut().enumerate() {
                let (given, answer) = (puzzle[first + lane], solution[first + lane]);
                *changed |= if given.wrapping_sub(one) < 9 { given ^ answer } else { 0 };
            }
        }
        *kept = changed == [0; 32];
    }
}
