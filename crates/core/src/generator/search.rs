//! The generator's own search. It fills empty grids, and tests whether a large puzzle can lose a clue.
//!
//! Which grid a search finds first, and whether it ends within a budget, depend on every detail of it. So the generator
//! has this plain one for itself, and asks the solver only questions that have one right answer. Any change here changes
//! what a seed gives.

use crate::cages::DigitSets;
use crate::geometry::UnitCells;
use crate::random::Random;
use crate::size::MAX_CELLS;
use crate::variant::CellPair;
use crate::{Cage, Geometry, Grid, Size, Unit};

/// A bit for each digit that a cell may still take.
type Candidates = [u16; MAX_CELLS];

pub(super) enum Outcome {
    Found(Box<Grid>),
    Impossible,
    OutOfGuesses,
}

pub(super) struct PlainSearch {
    size: Size,
    houses: Vec<UnitCells>,
    pairs: Vec<CellPair>,
    cages: Vec<Cage>,
    /// For each cell, one more than the contradictions that its houses have had.
    weights: [u32; MAX_CELLS],
}

impl PlainSearch {
    pub fn new(geometry: &Geometry) -> PlainSearch {
        let size = geometry.size();
        PlainSearch {
            size,
            houses: geometry.houses_for_search(),
            pairs: geometry.variant().pairs(size),
            cages: geometry.cage_list(),
            weights: [1; MAX_CELLS],
        }
    }

    /// A random solution of a puzzle, other than the `known` one.
    pub fn solve(
        &mut self,
        puzzle: &Grid,
        known: Option<&Grid>,
        mut guesses: u32,
        random: &mut Random,
    ) -> Outcome {
        let mut start = [0; MAX_CELLS];
        for (digits, &value) in start.iter_mut().zip(puzzle.values()) {
            *digits = if value == 0 { self.all_digits() } else { 1 << (value - 1) };
        }
        let mut alternatives = vec![start];
        while let Some(mut cells) = alternatives.pop() {
            if !self.take_singles(&mut cells) {
                continue;
            }
            let open = (0..self.size.cells()).filter(|&cell| !cells[cell].is_power_of_two());
            let Some(cell) =
                open.max_by_key(|&cell| (self.weights[cell] << 8) / cells[cell].count_ones().pow(2))
            else {
                let solution = self.grid_of(&cells);
                if known == Some(&solution) {
                    continue;
                }
                return Outcome::Found(Box::new(solution));
            };
            let Some(left) = guesses.checked_sub(1) else { return Outcome::OutOfGuesses };
            guesses = left;
            let digit = 1 << random.set_bit_of(cells[cell]);
            for digits in [cells[cell] ^ digit, digit] {
                cells[cell] = digits;
                alternatives.push(cells);
            }
        }
        Outcome::Impossible
    }

    /// Takes naked and hidden singles until there are none, and says whether that gave no contradiction.
    fn take_singles(&mut self, cells: &mut Candidates) -> bool {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for house in &self.houses {
                let members = house.cells().iter().map(|&cell| usize::from(cell));
                let mut once = 0;
                let mut twice = 0;
                let mut placed = 0;
                let mut is_broken = false;
                for digits in members.clone().map(|cell| cells[cell]) {
                    let single = if digits & digits.wrapping_sub(1) == 0 { digits } else { 0 };
                    is_broken |= (digits == 0) | (placed & single != 0);
                    twice |= once & digits;
                    once |= digits;
                    placed |= single;
                }
                if is_broken || once != self.all_digits() {
                    members.for_each(|cell| self.weights[cell] += 1);
                    return false;
                }
                if placed & twice == 0 && once & !twice == placed {
                    continue;
                }
                for cell in members {
                    let digits = cells[cell];
                    if !digits.is_power_of_two() {
                        cells[cell] = if digits & !twice != 0 { digits & !twice } else { digits & !placed };
                        has_changed |= cells[cell] != digits;
                    }
                }
            }
            has_changed |= self.follow_pairs(cells) | self.follow_cages(cells);
        }
        true
    }

    /// Takes from each cell of a pair what the digit of the other forbids, and says whether that has changed any.
    fn follow_pairs(&self, cells: &mut Candidates) -> bool {
        let mut has_changed = false;
        for &CellPair { unit, cells: [one, other] } in &self.pairs {
            for (digit, cell) in [(cells[one], other), (cells[other], one)] {
                let forbidden = if unit == Unit::Neighbours { digit << 1 | digit >> 1 } else { digit };
                if digit.is_power_of_two() && cells[cell] & forbidden != 0 {
                    cells[cell] &= !forbidden;
                    has_changed = true;
                }
            }
        }
        has_changed
    }

    /// The same for the digits that a cage has already, or that fit no set with its sum.
    fn follow_cages(&self, cells: &mut Candidates) -> bool {
        let mut has_changed = false;
        for Cage { sum, cells: own } in &self.cages {
            let own = || own.iter().map(|&cell| self.size.index(cell));
            let fits = |set: &&u16| own().all(|cell| cells[cell] & **set != 0);
            let possible = sum.map_or(u16::MAX, |sum| {
                let sets = DigitSets::of(self.size).with(own().len(), sum).as_flattened();
                sets.iter().filter(fits).fold(0, |all, set| all | set)
            });
            for cell in own() {
                let others = own().filter(|&other| other != cell).map(|other| cells[other]);
                let taken =
                    others.filter(|digits| digits.is_power_of_two()).fold(0, |all, digit| all | digit);
                has_changed |= cells[cell] & (taken | !possible) != 0;
                cells[cell] &= possible & !taken;
            }
        }
        has_changed
    }

    fn all_digits(&self) -> u16 {
        u16::MAX >> (16 - self.size.side())
    }

    fn grid_of(&self, cells: &Candidates) -> Grid {
        let mut grid = Grid::empty(self.size);
        for (value, digit) in grid.values_mut().iter_mut().zip(cells) {
            *value = digit.trailing_zeros() as u8 + 1;
        }
        grid
    }
}
