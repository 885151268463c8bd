//! The minimal form of a valid puzzle, grown a row at a time.
//!
//! Every arrangement that ties for the least rows so far is kept. Columns that have been blank so
//! far are interchangeable, so their order is left open until a row puts a digit in one.
//!
//! A row is compared by its *key*, which has four bits for each cell, the first cell highest. Reading a row takes two
//! byte shuffles: one orders its columns, and one names its digits.

use std::hint::select_unpredictable;

use super::sorting::{Sorted, sort_open};
use super::{ORDERS, Rows};

/// Stands for a digit that has no name yet. It sorts last, since its name will be higher than any so far.
const NEW: u8 = 15;
/// The ties for which room is made at the start.
const INITIAL_TIES: usize = 16;
/// The lowest bit of each cell in a key.
const EACH_CELL: u64 = 0x1_1111_1111;

pub(crate) type Sixteen = [u8; 16];

/// What the search needs of a vector.
pub(crate) trait Shuffle {
    /// The bytes of `table` that stand at the `indices`, which are below 16.
    fn pick(table: Sixteen, indices: Sixteen) -> Sixteen;
}

/// One way to lay out the rows so far: which of them are used, the order of the columns, and the digits' names.
#[derive(Clone, Copy)]
struct Arrangement {
    /// The name of each digit, or [`NEW`]; a blank is 0.
    names: Sixteen,
    /// Four bytes for each stack: its columns, and one that is blank in every row.
    columns: Sixteen,
    /// A bit for each row of its view. Those of the second view start at bit 16.
    unused_rows: u32,
    /// The unused rows of the band that is begun.
    rest_of_band: u32,
}

/// How many columns of each stack have been blank so far, and how many whole stacks. They are the first ones, since
/// blanks are lowest. Arrangements that tie have the same rows, and so agree on this.
#[derive(Clone, Copy)]
struct Open {
    columns: [u8; 3],
    stacks: u8,
}

/// The next row of the form, and what it does to the arrangements that give it.
struct Step {
    /// The lowest bit of each cell of the key that has a new digit.
    new_cells: u64,
    labels_used: u8,
    open: Open,
}

/// The rows that tie for the least key.
struct Least {
    key: u64,
    count: usize,
    /// Each is the index of an arrangement, and five bits for its row. There is room for all rows that are offered, so
    /// that none needs a branch.
    ties: Vec<u32>,
}

/// `present` has a bit for each row that is part of the grid.
#[inline(always)]
pub(crate) fn minlex<S: Shuffle>(views: &[Rows], present: u16) -> Rows {
    let mut current = Vec::with_capacity(INITIAL_TIES);
    let mut next = Vec::with_capacity(INITIAL_TIES);
    let mut least = Least { key: u64::MAX, count: 0, ties: vec![0; 9 * INITIAL_TIES] };
    let mut rows = [[0; 16]; 32];
    let mut empty_rows = 0;
    for (nth, view) in views.iter().enumerate().take(2) {
        current.push(Arrangement::start(u32::from(present) << (16 * nth)));
        for (row, cells) in view.iter().enumerate().filter(|(row, _)| present >> row & 1 == 1) {
            let row = 16 * nth + row;
            let pattern = pattern(cells);
            rows[row][..9].copy_from_slice(cells);
            empty_rows |= u32::from(pattern == 0) << row;
            least.offer(FIRST_KEYS[pattern], nth, row);
        }
    }

    let mut form = [[0; 9]; 9];
    let mut step = Step { new_cells: 0, labels_used: 0, open: Open { columns: [3; 3], stacks: 3 } };
    for (rows_left, cells) in (0..present.count_ones()).rev().zip(&mut form) {
        step.new_cells = least.key >> 3 & least.key >> 2 & EACH_CELL;
        *cells = step.cells(least.key);
        if rows_left == 0 {
            break;
        }
        next.clear();
        for &tie in &least.ties[..least.count] {
            let arrangement = &current[tie as usize / 32];
            let row = tie % 32;
            // Empty rows of one band are interchangeable, so the first stands for all.
            if least.key != 0 || arrangement.unused_rows & empty_rows & band_of(row) & ((1 << row) - 1) == 0 {
                arrangement.with_row(row).place::<S>(rows[row as usize], &step, &mut next);
            }
        }
        std::mem::swap(&mut current, &mut next);
        step.labels_used += step.new_cells.count_ones() as u8;
        step.open.close(least.key);

        least.start_over(9 * current.len());
        for (index, arrangement) in current.iter().enumerate() {
            for row in each_bit(arrangement.next_rows()) {
                least.offer(arrangement.least_key::<S>(rows[row], step.open), index, row);
            }
        }
    }
    form
}

impl Least {
    #[inline(always)]
    fn start_over(&mut self, offers: usize) {
        self.key = u64::MAX;
        self.count = 0;
        if self.ties.len() < offers {
            self.ties.resize(offers, 0);
        }
    }

    #[inline(always)]
    fn offer(&mut self, key: u64, arrangement: usize, row: usize) {
        self.count = select_unpredictable(key < self.key, 0, self.count);
        self.ties[self.count] = (32 * arrangement + row) as u32;
        self.count += usize::from(key <= self.key);
        self.key = self.key.min(key);
    }
}

impl Step {
    /// The cells of its key. Each new digit takes the next label.
    #[inline(always)]
    fn cells(&self, key: u64) -> [u8; 9] {
        // The product counts, for each cell, the new digits from there to the end of the row.
        let last_label = u64::from(self.labels_used) + u64::from(self.new_cells.count_ones());
        let labels = ((last_label + 1) * EACH_CELL).wrapping_sub(self.new_cells.wrapping_mul(EACH_CELL));
        let named = key & (labels | !(15 * self.new_cells));
        let mut spread = named & 0xffff_ffff;
        for (shift, mask) in
            [(16, 0x0000_ffff_0000_ffff), (8, 0x00ff_00ff_00ff_00ff), (4, 0x0f0f_0f0f_0f0f_0f0f)]
        {
            spread = (spread | spread << shift) & mask;
        }
        let mut cells = [(named >> 32) as u8; 9];
        cells[1..].copy_from_slice(&spread.to_be_bytes());
        cells
    }
}

impl Open {
    #[inline(always)]
    fn matters(self) -> bool {
        self.columns[0] | self.columns[1] | self.columns[2] > 1
    }

    /// Closes the columns in which a row has a digit.
    #[inline(always)]
    fn close(&mut self, key: u64) {
        if self.matters() {
            for (stack, open) in self.columns.iter_mut().enumerate() {
                let cells = key >> (24 - 12 * stack) & 0xfff;
                *open = (*open).min(u8::from(cells < 0x100) + u8::from(cells < 0x10) + u8::from(cells == 0));
            }
            self.stacks = self.columns.iter().map(|&open| u8::from(open == 3)).sum();
        }
    }
}

impl Arrangement {
    #[inline(always)]
    fn start(rows: u32) -> Arrangement {
        let mut names = [NEW; 16];
        names[0] = 0;
        let columns = [0, 1, 2, 9, 3, 4, 5, 9, 6, 7, 8, 9, 9, 9, 9, 9];
        Arrangement { names, columns, unused_rows: rows, rest_of_band: 0 }
    }

    #[inline(always)]
    fn with_row(&self, row: u32) -> Arrangement {
        let unused_rows = self.unused_rows ^ 1 << row;
        Arrangement { unused_rows, rest_of_band: unused_rows & band_of(row), ..*self }
    }

    #[inline(always)]
    fn next_rows(&self) -> u32 {
        if self.rest_of_band == 0 { self.unused_rows } else { self.rest_of_band }
    }

    /// The least that each stack of a row can read.
    #[inline(always)]
    fn sort_columns<S: Shuffle>(&self, row: Sixteen, open: Open) -> [Sorted; 3] {
        let names = S::pick(self.names, S::pick(row, self.columns));
        let stacks = names.as_chunks().0;
        let sort = |stack: usize| sort_open(stacks[stack], open.columns[stack]);
        [sort(0), sort(1), sort(2)]
    }

    /// The least that a row can read.
    #[inline(always)]
    fn least_key<S: Shuffle>(&self, row: Sixteen, open: Open) -> u64 {
        let [mut a, mut b, mut c] = self.sort_columns::<S>(row, open).map(|sorted| u64::from(sorted.key));
        if open.stacks >= 2 {
            (a, b) = (a.min(b), a.max(b));
            if open.stacks == 3 {
                (a, b, c) = (a.min(c), b.min(c).max(a), b.max(c));
            }
        }
        a << 24 | b << 12 | c
    }

    /// Adds every way to order the open columns and stacks so that a row reads least.
    #[inline(always)]
    fn place<S: Shuffle>(self, row: Sixteen, step: &Step, out: &mut Vec<Arrangement>) {
        if !step.open.matters() {
            return self.name_new_digits::<S>(row, step, out);
        }
        let sorted = self.sort_columns::<S>(row, step.open);
        // A stack's rank among the three orders them as its key does. A blank one has rank 0, as a blank cell has.
        let [a, b, c] = sorted.map(|sorted| sorted.key);
        let rank = |own: u16, others: [u16; 2]| {
            u8::from(own != 0) + u8::from(others[0] < own) + u8::from(others[1] < own)
        };
        let ranks = [rank(a, [b, c]), rank(b, [a, c]), rank(c, [a, b]), 0];
        for by_stack in each_bit(sort_open(ranks, step.open.stacks).orders.into()) {
            for first in each_bit(sorted[0].orders.into()) {
                for second in each_bit(sorted[1].orders.into()) {
                    for third in each_bit(sorted[2].orders.into()) {
                        let within = [
                            column_order(0, first),
                            column_order(1, second),
                            column_order(2, third),
                            [15; 4],
                        ];
                        let within = *within.as_flattened().first_chunk().expect("sixteen bytes");
                        let columns = S::pick(S::pick(self.columns, within), STACK_ORDERS[by_stack % 8]);
                        Arrangement { columns, ..self }.name_new_digits::<S>(row, step, out);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn name_new_digits<S: Shuffle>(mut self, row: Sixteen, step: &Step, out: &mut Vec<Arrangement>) {
        /// Where each cell of a key is among the columns, from the last cell on.
        const PLACES: Sixteen = [10, 9, 8, 6, 5, 4, 2, 1, 0, 15, 15, 15, 15, 15, 15, 15];
        let digits = S::pick(S::pick(row, self.columns), PLACES);
        let mut new_cells = step.new_cells;
        let mut label = step.labels_used + step.new_cells.count_ones() as u8;
        while new_cells != 0 {
            let digit = digits[new_cells.trailing_zeros() as usize / 4];
            self.names = std::array::from_fn(|nth| if nth as u8 == digit { label } else { self.names[nth] });
            new_cells &= new_cells - 1;
            label -= 1;
        }
        out.push(self);
    }
}

/// The part of a shuffle that gives the columns of a stack one of [`ORDERS`].
#[inline(always)]
fn column_order(stack: u32, order: usize) -> [u8; 4] {
    const WORDS: [u32; 8] = {
        let mut words = [0; 8];
        let mut order = 0;
        while order < 6 {
            words[order] = u32::from_le_bytes([ORDERS[order][0], ORDERS[order][1], ORDERS[order][2], 3]);
            order += 1;
        }
        words
    };
    (WORDS[order % 8] + 0x0404_0404 * stack).to_le_bytes()
}

/// The shuffles that give the stacks each of [`ORDERS`].
const STACK_ORDERS: [Sixteen; 8] = {
    let mut shuffles = [[15; 16]; 8];
    let mut at = 0;
    while at < 6 * 12 {
        shuffles[at / 12][at % 12] = 4 * ORDERS[at / 12][at % 12 / 4] + (at % 4) as u8;
        at += 1;
    }
    shuffles
};

/// The key of the first row, for each [`pattern`]. All its digits are new, so only their number in each stack counts.
static FIRST_KEYS: [u64; 512] = {
    let mut keys = [0; 512];
    let mut pattern = 0usize;
    while pattern < 512 {
        let mut clues = 0;
        while clues <= 3 {
            let mut stack = 0;
            while stack < 3 {
                if (pattern >> (3 * stack) & 7).count_ones() == clues {
                    keys[pattern] = keys[pattern] << 12 | ((1 << (4 * clues)) - 1);
                }
                stack += 1;
            }
            clues += 1;
        }
        pattern += 1;
    }
    keys
};

/// A bit for each cell of a row that has a digit.
#[inline(always)]
fn pattern(row: &[u8; 9]) -> usize {
    const LOW_BITS: u64 = 0x0101_0101_0101_0101;
    /// Multiplying by this gathers the low bits of eight bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let [first @ .., last] = *row;
    let has_digit = (u64::from_le_bytes(first) + 15 * LOW_BITS) >> 4 & LOW_BITS;
    (has_digit.wrapping_mul(GATHER) >> 56) as usize | usize::from(last != 0) << 8
}

/// The bits of the three rows in a row's band.
#[inline(always)]
fn band_of(row: u32) -> u32 {
    7 << (row - row % 16 % 3)
}

#[inline(always)]
fn each_bit(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        bit
    })
}
