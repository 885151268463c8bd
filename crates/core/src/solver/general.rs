//! The [weighted](super::weighted) search that works from a table of units, and so serves any size, regions, diagonals
//! and windows.
//!
//! It also takes the rare 9×9 puzzle that stalls in a lane. That happens when a contradiction sits in one corner of
//! a sparse grid, and the lane's guesses go elsewhere.

use std::hint::select_unpredictable;

use super::weighted::{Choice, Next, OutOfSteps, WeightedSearch};
use crate::geometry::UnitCells;
use crate::size::{MAX_CELLS, MAX_SIDE};
use crate::{Geometry, Grid};

/// A bit for each digit that a cell may still take.
type Candidates = [u16; MAX_CELLS];
/// A bit for each unit.
type UnitSet = u128;
/// The rows, the columns, the regions, the windows with what they imply, and the diagonals.
const MAX_UNITS: usize = 4 * MAX_SIDE + 2;

/// A digit with more places in a unit is not guessed at.
const MOST_PLACES: usize = 5;
/// A table, since not every x86 CPU counts bits in one instruction.
static BIT_COUNTS: [u8; 256] = {
    let mut counts = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        counts[byte] = byte.count_ones() as u8;
        byte += 1;
    }
    counts
};

/// The cells that a row or a column shares with a box or a region.
struct Crossing {
    /// The line, and the region.
    units: [u8; 2],
    /// Where the region's tally is: there is one for the rows that cross it, and one for the columns.
    tally: u8,
}

/// Every crossing, and for each cell the numbers of the two that it lies in: its row's and its column's.
fn find_crossings(geometry: &Geometry) -> (Vec<Crossing>, Vec<[u16; 2]>) {
    let side = geometry.size().side();
    let mut crossings = Vec::new();
    let mut numbers = [[None; MAX_SIDE]; 2 * MAX_SIDE];
    let of_cell = |(cell, &region): (usize, &u8)| {
        [cell / side, side + cell % side].map(|line| {
            *numbers[line][usize::from(region)].get_or_insert_with(|| {
                let unit = 2 * side as u8 + region;
                crossings
                    .push(Crossing { units: [line as u8, unit], tally: unit + (line / side * side) as u8 });
                crossings.len() as u16 - 1
            })
        })
    };
    let crossings_of = geometry.regions().iter().enumerate().map(of_cell).collect();
    (crossings, crossings_of)
}

/// The digits that have been seen at least once among some cells or crossings, and at least twice.
#[derive(Clone, Copy, Default)]
struct Tally {
    once: u16,
    twice: u16,
}

impl Tally {
    #[inline(always)]
    fn add(&mut self, digits: u16) {
        self.twice |= self.once & digits;
        self.once |= digits;
    }
}

pub(super) struct GeneralSearch {
    geometry: Geometry,
    units: Vec<UnitCells>,
    /// The units of each cell.
    units_of: Vec<UnitSet>,
    crossings: Vec<Crossing>,
    /// The numbers of each cell's two crossings.
    crossings_of: Vec<[u16; 2]>,
    cell_weights: [u32; MAX_CELLS],
    digit_weights: [[u32; MAX_SIDE]; MAX_UNITS],
    /// The grids that are still to be tried, each with the units that have changed in it.
    alternatives: Vec<(Candidates, UnitSet)>,
}

impl GeneralSearch {
    pub fn new(geometry: Geometry) -> GeneralSearch {
        let size = geometry.size();
        let units = geometry.houses_for_search();
        let mut units_of = vec![0; size.cells()];
        for (unit, members) in units.iter().enumerate() {
            members.cells().iter().for_each(|&cell| units_of[usize::from(cell)] |= 1 << unit);
        }
        let (crossings, crossings_of) = find_crossings(&geometry);
        GeneralSearch {
            geometry,
            units,
            units_of,
            crossings,
            crossings_of,
            cell_weights: [1; MAX_CELLS],
            digit_weights: [[1; MAX_SIDE]; MAX_UNITS],
            alternatives: Vec::new(),
        }
    }

    fn grid_of(&self, cells: &Candidates) -> Grid {
        let mut solution = Grid::empty(self.geometry.size());
        for (value, digit) in solution.values_mut().iter_mut().zip(cells) {
            *value = digit.trailing_zeros() as u8 + 1;
        }
        solution
    }

    fn all_digits(&self) -> u16 {
        u16::MAX >> (16 - self.geometry.size().side())
    }

    /// Draws every conclusion from the `changed` units. `None` is a contradiction.
    fn infer(&mut self, cells: &mut Candidates, mut changed: UnitSet) -> Option<()> {
        while changed != 0 {
            while changed != 0 {
                let unit = changed.trailing_zeros() as usize;
                changed &= changed - 1;
                changed |= self.singles(cells, unit)?;
            }
            changed = self.locked_candidates(cells);
        }
        Some(())
    }

    /// Takes the naked and hidden singles of a unit, and returns the units that this changes.
    ///
    /// Nothing here branches on a cell, since no predictor could tell which way.
    fn singles(&mut self, cells: &mut Candidates, unit: usize) -> Option<UnitSet> {
        let members = self.units[unit].cells();
        let mut all = Tally::default();
        let mut placed = Tally::default();
        for &cell in members {
            let candidates = cells[usize::from(cell)];
            let is_open = candidates & candidates.wrapping_sub(1) != 0;
            all.add(candidates);
            placed.add(select_unpredictable(is_open, 0, candidates));
        }
        let failed = placed.twice | (self.all_digits() & !all.once);
        if failed != 0 {
            self.digit_weights[unit][failed.trailing_zeros() as usize] += 1;
            return None;
        }
        // The digits that must leave the open cells, and those that only one of them has.
        let gone = placed.once & all.twice;
        let hidden = all.once & !all.twice & !placed.once;
        if gone | hidden == 0 {
            return Some(0);
        }
        let mut open = 0;
        for (nth, &cell) in members.iter().enumerate() {
            let candidates = cells[usize::from(cell)];
            open |= u32::from(
                (candidates & candidates.wrapping_sub(1) != 0) & (candidates & (gone | hidden) != 0),
            ) << nth;
        }
        let mut changed = 0;
        while open != 0 {
            let cell = usize::from(members[open.trailing_zeros() as usize]);
            open &= open - 1;
            let only_here = cells[cell] & hidden;
            cells[cell] = select_unpredictable(only_here == 0, cells[cell] & !gone, only_here);
            if cells[cell] == 0 || only_here & only_here.wrapping_sub(1) != 0 {
                self.cell_weights[cell] += 1;
                return None;
            }
            changed |= self.units_of[cell];
        }
        Some(changed)
    }

    /// A digit that one of two units has only where they cross leaves the rest of the other.
    fn locked_candidates(&self, cells: &mut Candidates) -> UnitSet {
        let mut shared = [0; 2 * MAX_CELLS];
        let mut tallies = [Tally::default(); 4 * MAX_SIDE];
        for (&candidates, crossings) in cells.iter().zip(&self.crossings_of) {
            crossings.iter().for_each(|&crossing| shared[usize::from(crossing) % shared.len()] |= candidates);
        }
        for (crossing, &digits) in self.crossings.iter().zip(&shared) {
            [crossing.units[0], crossing.tally]
                .iter()
                .for_each(|&nth| tallies[usize::from(nth) % tallies.len()].add(digits));
        }
        let mut changed = 0;
        for (&Crossing { units, tally }, digits) in self.crossings.iter().zip(shared) {
            let locked = digits & (tallies[usize::from(units[0])].twice ^ tallies[usize::from(tally)].twice);
            if locked == 0 {
                continue;
            }
            let both: UnitSet = 1 << units[0] | 1 << units[1];
            for &cell in units.iter().flat_map(|&unit| self.units[usize::from(unit)].cells()) {
                let candidates = &mut cells[usize::from(cell)];
                let own = self.units_of[usize::from(cell)];
                let lost = select_unpredictable(own & both == both, 0, *candidates & locked);
                changed |= select_unpredictable(lost == 0, 0, own);
                *candidates ^= lost;
            }
        }
        changed
    }

    /// The cell and the digit's bit to try next, or `None` if the grid is solved.
    fn choose(&self, cells: &Candidates) -> Option<(usize, u16)> {
        let mut best = Choice::NONE;
        for (cell, (&candidates, &weight)) in
            cells[..self.units_of.len()].iter().zip(&self.cell_weights).enumerate()
        {
            let options =
                BIT_COUNTS[usize::from(candidates >> 8)] + BIT_COUNTS[usize::from(candidates as u8)];
            if (options > 1) & best.is_worse_than(options.into(), weight) {
                best = Choice { cell, digits: candidates, options: options.into(), weight };
            }
        }
        if best.digits == 0 {
            return None;
        }
        for (unit, weights) in self.units.iter().zip(&self.digit_weights) {
            // Skip a unit in which even the heaviest digit, with only two places, would be no better.
            if !best.is_worse_than(2, weights.iter().fold(0, |most, &weight| weight.max(most))) {
                continue;
            }
            let homes = unit.cells().iter().map(|&cell| usize::from(cell));
            // `over[n]` has the digits with more than `n` places in the unit.
            let mut over = [0; MOST_PLACES + 1];
            for digits in homes.clone().map(|cell| cells[cell]) {
                over = std::array::from_fn(|nth| {
                    over[nth] | nth.checked_sub(1).map_or(digits, |fewer| over[fewer] & digits)
                });
            }
            for options in 2..=MOST_PLACES {
                let mut digits = over[options - 1] & !over[options];
                while digits != 0 {
                    let weight = weights[digits.trailing_zeros() as usize];
                    let digit = digits & digits.wrapping_neg();
                    if best.is_worse_than(options as u32, weight) {
                        let cell = homes.clone().find(|&cell| cells[cell] & digit != 0)?;
                        best = Choice { cell, digits: digit, options: options as u32, weight };
                    }
                    digits ^= digit;
                }
            }
        }
        Some((best.cell, best.digits & best.digits.wrapping_neg()))
    }
}

impl WeightedSearch for GeneralSearch {
    fn start(&mut self, puzzle: &Grid) {
        self.cell_weights.fill(1);
        self.digit_weights.fill([1; MAX_SIDE]);
        let mut start = [0; MAX_CELLS];
        for (candidates, &value) in start.iter_mut().zip(puzzle.values()) {
            *candidates = if value == 0 { self.all_digits() } else { 1 << (value - 1) };
        }
        self.alternatives.clear();
        self.alternatives.push((start, (1 << self.units.len()) - 1));
    }

    fn next_solution(&mut self, steps_left: &mut u64) -> Next {
        while let Some((mut cells, changed)) = self.alternatives.pop() {
            if self.infer(&mut cells, changed).is_none() {
                continue;
            }
            let Some((cell, digit)) = self.choose(&cells) else { return Ok(Some(self.grid_of(&cells))) };
            *steps_left = steps_left.checked_sub(1).ok_or(OutOfSteps)?;
            for candidates in [cells[cell] & !digit, digit] {
                cells[cell] = candidates;
                self.alternatives.push((cells, self.units_of[cell]));
            }
        }
        Ok(None)
    }
}
