//! The board for the classic rules.
//!
//! A word holds the candidates of three cells, which stand at the same place in the three boxes of a stack. It is laid
//! out as [`cells`](super::cells) lays out three rows, so that one addition tests all three:
//!
//! ```text
//! bit   29 28 ....... 20   19 18 ....... 10    9 8 ........ 0
//!        -  bottom box      -  middle box      -   top box        digits 9 down to 1
//! ```
//!
//! Nine words make a stack, and most inference combines whole words without a shift. A sweep is:
//!
//! ```text
//! for each stack, and each of its boxes:
//!     strike a digit from a row if the band's other boxes cannot then take it in the other two rows
//!     do the same for the columns
//!     give each digit that has one place left in the box to that cell
//!     strike the digit of each solved cell from the rest of the box
//! ```
//!
//! The first two steps are all of locked candidates. They also clear the row and the column of a solved cell, and
//! turn the hidden singles of lines into those of boxes. Each stack sees what the one before has done, which saves a
//! quarter of the sweeps.

// Indices run over several arrays in step, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

use super::board::{AfterSweep, Board};
use super::cells::{
    ALL, Cells, PITCH, ROW, SPARE, all_but_first, any, columns_with, next_row_and_spill, rows_with,
};
use super::choice::{CellBit, Choices, Peers};
use super::words::Words;
use crate::{Batch, Grid, Size};

#[derive(Clone, Copy, Default)]
pub(super) struct Stack<W> {
    /// The cells of each box, in reading order.
    cells: [W; 9],
    /// The digits of the solved cells, which have been struck from the rest of their box.
    placed: W,
}

pub(super) struct ClassicBoard<W>([Stack<W>; 3]);

#[inline(always)]
fn place_in_band(stack: usize, cell: usize) -> usize {
    cell / 3 * 9 + 3 * stack + cell % 3
}

impl<W: Words> ClassicBoard<W> {
    #[inline(always)]
    pub fn new() -> Self {
        ClassicBoard([Stack { cells: [W::splat(0); 9], placed: W::splat(0) }; 3])
    }

    /// For each number of candidates up to `N`, the cells that have more. There is a word for each stack, with nine
    /// bits for each box.
    #[inline(always)]
    fn with_more_than<const N: usize>(&self) -> [Cells<W>; N] {
        let mut sets = [[W::splat(0); 3]; N];
        for stack in 0..3 {
            for mut digits in self.0[stack].cells {
                for set in &mut sets {
                    digits = all_but_first(digits);
                    set[stack] = set[stack].or(digits.add(W::splat(ALL)).masked(SPARE)).right(1);
                }
            }
        }
        sets
    }
}

impl<W: Words> Board<W> for ClassicBoard<W> {
    type Snapshot = [Stack<u32>; 3];

    const PEERS: &Peers = &{
        let mut bits = [0; 81];
        let mut cell = 0;
        while cell < 81 {
            bits[cell] = cell / 3 % 3 * 32 + cell / 27 * PITCH as usize + cell / 9 % 3 * 3 + cell % 3;
            cell += 1;
        }
        Peers::new(bits)
    };

    #[inline(always)]
    fn load(&mut self, lane: usize, puzzles: Batch<'_>, index: usize) {
        let [givens, blanks] = W::digit_bits(puzzles.array(index), puzzles.symbols().zero());
        for (nth, stack) in self.0.iter_mut().enumerate() {
            let at = |cell: usize| place_in_band(nth, cell);
            let placed = (0..9).fold(0, |placed, cell| placed | givens[at(cell)]);
            for cell in 0..9 {
                *stack.cells[cell].lane(lane) = givens[at(cell)] | blanks[at(cell)] & !placed;
            }
            *stack.placed.lane(lane) = placed;
        }
    }

    #[inline(always)]
    fn sweep(&mut self) -> AfterSweep<W> {
        let mut swept = AfterSweep { contradictions: W::splat(0), singles: W::splat(0), open: W::splat(0) };
        let mut next = self.0[1].rows();
        let mut last = self.0[2].rows();
        for stack in &mut self.0 {
            let mut narrowed = *stack;
            narrowed.lock_rows(next, last);
            narrowed.lock_columns();
            narrowed.take_hidden_singles(&mut swept);
            narrowed.take_naked_singles(&mut swept);
            next = last;
            last = narrowed.rows();
            *stack = narrowed;
        }
        swept
    }

    #[inline(always)]
    fn gaps(&self) -> W {
        let mut rows = [W::splat(0); 3];
        let mut has_all = W::splat(ALL);
        let mut has_any = W::splat(SPARE);
        let mut columns = W::splat(ROW);
        for stack in &self.0 {
            let own_rows = stack.rows();
            let own_columns = stack.columns();
            for line in 0..3 {
                rows[line] = rows[line].or(own_rows[line]);
                columns = columns.and(columns_with(own_columns[line]));
            }
            has_all = has_all.and(any(own_rows));
            for digits in stack.cells {
                has_any = has_any.and(digits.add(W::splat(ALL)));
            }
        }
        has_all = has_all.and(rows[0]).and(rows[1]).and(rows[2]);
        has_all.or(has_any).xor(W::splat(ALL | SPARE)).or(columns.xor(W::splat(ROW)))
    }

    #[inline(always)]
    fn choices(&self, stuck: u32) -> Choices<W> {
        let [open, over_two] = self.with_more_than();
        Choices::new(
            open,
            over_two,
            #[inline(always)]
            || self.with_more_than::<3>()[2],
            stuck,
        )
    }

    /// This is never inlined: with vector instructions allowed, the compiler gathers the words, which takes several
    /// times as long.
    #[inline(never)]
    fn guess(&mut self, lane: usize, CellBit { word: stack, bit }: CellBit, otherwise: &mut [Stack<u32>; 3]) {
        let lane = lane % W::LANES;
        let cell = (bit % PITCH as usize).min(8);
        for (saved, stack) in otherwise.iter_mut().zip(&mut self.0) {
            *saved = stack.get(lane);
        }
        let guessed = &mut self.0[stack];
        let otherwise = &mut otherwise[stack];
        let word = *guessed.cells[cell].lane(lane);
        let digits = word & ROW << (bit - cell);
        let rest = digits & digits.wrapping_sub(1);
        // A digit that is left alone in the cell leaves the rest of the box.
        let first = digits ^ rest;
        let second = if rest & rest.wrapping_sub(1) == 0 { rest } else { 0 };
        for (guessed, otherwise) in guessed.cells.iter_mut().zip(&mut otherwise.cells) {
            let digits = *guessed.lane(lane);
            *guessed.lane(lane) = digits & !first;
            *otherwise = digits & !second;
        }
        (*guessed.cells[cell].lane(lane), otherwise.cells[cell]) = (word ^ rest, word ^ first);
        *guessed.placed.lane(lane) |= first;
        otherwise.placed |= second;
    }

    #[inline(always)]
    fn restore(&mut self, lane: usize, snapshot: &[Stack<u32>; 3]) {
        for (stack, saved) in self.0.iter_mut().zip(snapshot) {
            stack.set(lane, saved);
        }
    }

    #[inline(never)]
    fn solution(&mut self, lane: usize) -> Grid {
        let mut solution = Grid::empty(Size::Nine);
        let values = &mut solution.values_mut()[..81];
        for (nth, stack) in self.0.iter_mut().enumerate() {
            for cell in 0..9 {
                let word = *stack.cells[cell].lane(lane);
                let at = place_in_band(nth, cell);
                for band in 0..3 {
                    values[27 * band + at] = (word >> (band * PITCH as usize)).trailing_zeros() as u8 + 1;
                }
            }
        }
        solution
    }
}

impl<W: Words> Stack<W> {
    #[inline(always)]
    fn get(&mut self, lane: usize) -> Stack<u32> {
        let mut own = Stack { cells: [0; 9], placed: *self.placed.lane(lane) };
        for (word, vector) in own.cells.iter_mut().zip(&mut self.cells) {
            *word = *vector.lane(lane);
        }
        own
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, own: &Stack<u32>) {
        for (word, vector) in own.cells.iter().zip(&mut self.cells) {
            *vector.lane(lane) = *word;
        }
        *self.placed.lane(lane) = own.placed;
    }

    /// The digits that each row of a box can take.
    #[inline(always)]
    fn rows(&self) -> [W; 3] {
        let [a, b, c, d, e, f, g, h, i] = self.cells;
        [any([a, b, c]), any([d, e, f]), any([g, h, i])]
    }

    #[inline(always)]
    fn columns(&self) -> [W; 3] {
        let [a, b, c, d, e, f, g, h, i] = self.cells;
        [any([a, d, g]), any([b, e, h]), any([c, f, i])]
    }

    /// In a band, a digit takes each of the three rows in a different box. `next` and `last` are the
    /// [rows](Stack::rows) of the other two stacks.
    #[inline(always)]
    fn lock_rows(&mut self, next: [W; 3], last: [W; 3]) {
        for row in 0..3 {
            let second = (row + 1) % 3;
            let third = (row + 2) % 3;
            let viable = next[second].and(last[third]).or(next[third].and(last[second]));
            for column in 0..3 {
                self.cells[3 * row + column] = self.cells[3 * row + column].and(viable);
            }
        }
    }

    /// The same for the columns, where the other two boxes are in the same word.
    #[inline(always)]
    fn lock_columns(&mut self) {
        let own = self.columns();
        let next = [next_row_and_spill(own[0]), next_row_and_spill(own[1]), next_row_and_spill(own[2])];
        for column in 0..3 {
            let second = (column + 1) % 3;
            let third = (column + 2) % 3;
            let viable = next_row_and_spill(own[second].and(next[third]).or(own[third].and(next[second])));
            for row in 0..3 {
                self.cells[3 * row + column] = self.cells[3 * row + column].and(viable);
            }
        }
    }

    #[inline(always)]
    fn take_hidden_singles(&mut self, swept: &mut AfterSweep<W>) {
        let rows = self.rows();
        swept.contradictions = swept.contradictions.or(any(rows).xor(W::splat(ALL)));
        let repeated = in_several(rows).or(in_several(self.columns()));
        for digits in &mut self.cells {
            *digits = digits.without(rows_with(digits.without(repeated)).and(repeated));
        }
    }

    #[inline(always)]
    fn take_naked_singles(&mut self, swept: &mut AfterSweep<W>) {
        let mut singles = self.cells;
        let mut placed = W::splat(0);
        let mut singles_sum = W::splat(0);
        let mut has_any = W::splat(SPARE);
        for digits in &mut singles {
            has_any = has_any.and(digits.add(W::splat(ALL)));
            *digits = digits.without(rows_with(all_but_first(*digits)));
            placed = placed.or(*digits);
            singles_sum = singles_sum.add(*digits);
        }
        let mut sum = W::splat(0);
        for (digits, single) in self.cells.iter_mut().zip(singles) {
            *digits = digits.without(placed).or(single);
            sum = sum.add(*digits);
        }
        // The sum of some sets is their union exactly when no digit is in two of them.
        let clashes = placed.xor(singles_sum);
        swept.contradictions = swept.contradictions.or(clashes).or(has_any.xor(W::splat(SPARE)));
        swept.open = swept.open.or(sum.xor(W::splat(ALL)));
        swept.singles = swept.singles.or(placed.xor(self.placed));
        self.placed = placed;
    }
}

#[inline(always)]
fn in_several<W: Words>([a, b, c]: [W; 3]) -> W {
    a.and(b).or(a.or(b).and(c))
}
