//! The search for grids of other sizes, and for the rare 9×9 puzzle that stalls in a lane.
//!
//! A lane stalls when a contradiction sits in one corner of a sparse grid and its guesses go
//! elsewhere. This search learns where to look: a constraint gains weight each time that it fails,
//! and the next guess goes to the cell, or the digit in a unit, with the fewest options for its
//! weight. It works from a table of units, one puzzle at a time.

use super::{Count, Limits};
use crate::size::{MAX_CELLS, MAX_SIDE};
use crate::{Grid, Size};

/// A bit for each digit that a cell may still take.
type Candidates = [u16; MAX_CELLS];
/// A bit for each unit.
type UnitSet = u64;

/// The cells that a line shares with a box, and the other cells of each.
struct Crossing {
    shared: Vec<u8>,
    rests: [Vec<u8>; 2],
}

pub(super) struct Patient {
    size: Size,
    units: Vec<Vec<u8>>,
    units_of: Vec<UnitSet>,
    crossings: Vec<Crossing>,
    cell_weights: [u32; MAX_CELLS],
    digit_weights: [[u32; MAX_SIDE]; 3 * MAX_SIDE],
    alternatives: Vec<(Candidates, UnitSet)>,
}

impl Patient {
    pub fn new(size: Size) -> Patient {
        let side = size.side();
        let units: Vec<Vec<u8>> = (0..3 * side)
            .map(|unit| (0..side).map(|nth| size.unit_cell(unit / side, unit % side, nth) as u8).collect())
            .collect();
        let units_of = (0..size.cells()).map(|cell| size.units_of(cell).iter().map(|unit| 1 << unit).sum());
        let mut crossings = Vec::new();
        for line in &units[..2 * side] {
            for cells in units[2 * side..].iter().filter(|cells| cells.iter().any(|c| line.contains(c))) {
                let (shared, rest_of_line) = line.iter().partition(|cell| cells.contains(cell));
                let rest_of_box = cells.iter().copied().filter(|cell| !line.contains(cell)).collect();
                crossings.push(Crossing { shared, rests: [rest_of_line, rest_of_box] });
            }
        }
        Patient {
            size,
            units,
            units_of: units_of.collect(),
            crossings,
            cell_weights: [1; MAX_CELLS],
            digit_weights: [[1; MAX_SIDE]; 3 * MAX_SIDE],
            alternatives: Vec::new(),
        }
    }

    /// Counts solutions, and passes the first two with their numbers to `on_solution`.
    pub fn count(&mut self, puzzle: &Grid, limits: Limits, mut on_solution: impl FnMut(u32, Grid)) -> Count {
        self.cell_weights.fill(1);
        self.digit_weights.fill([1; MAX_SIDE]);
        let mut start = [0; MAX_CELLS];
        for (candidates, &value) in start.iter_mut().zip(puzzle.values()) {
            *candidates = if value == 0 { self.all_digits() } else { 1 << (value - 1) };
        }
        self.alternatives.clear();
        self.alternatives.push((start, (1 << self.units.len()) - 1));

        let (mut found, mut steps) = (0, 0);
        while let Some((mut cells, changed)) = self.alternatives.pop() {
            if self.infer(&mut cells, changed).is_none() {
                continue;
            }
            if let Some((cell, digit)) = self.choose(&cells) {
                if steps == limits.steps {
                    return Count::Undecided;
                }
                steps += 1;
                for candidates in [cells[cell] & !digit, digit] {
                    cells[cell] = candidates;
                    self.alternatives.push((cells, self.units_of[cell]));
                }
                continue;
            }
            if found < 2 {
                let mut solution = Grid::empty(self.size);
                for (value, digit) in solution.values_mut().iter_mut().zip(cells) {
                    *value = digit.trailing_zeros() as u8 + 1;
                }
                on_solution(found, solution);
            }
            found += 1;
            if found == limits.solutions {
                return Count::AtLeast(found);
            }
        }
        Count::Exactly(found)
    }

    fn all_digits(&self) -> u16 {
        u16::MAX >> (16 - self.size.side())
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

    fn singles(&mut self, cells: &mut Candidates, unit: usize) -> Option<UnitSet> {
        let (mut once, mut twice, mut placed, mut clashes) = (0, 0, 0, 0);
        for &cell in &self.units[unit] {
            let candidates = cells[usize::from(cell)];
            let single = if candidates.is_power_of_two() { candidates } else { 0 };
            twice |= once & candidates;
            once |= candidates;
            clashes |= placed & single;
            placed |= single;
        }
        let failed = clashes | (self.all_digits() & !once);
        if failed != 0 {
            self.digit_weights[unit][failed.trailing_zeros() as usize] += 1;
            return None;
        }
        let mut changed = 0;
        for &cell in &self.units[unit] {
            let (cell, before) = (usize::from(cell), cells[usize::from(cell)]);
            if before.is_power_of_two() {
                continue;
            }
            let only_here = before & !twice;
            cells[cell] = if only_here == 0 { before & !placed } else { only_here };
            if cells[cell] == 0 || only_here & only_here.wrapping_sub(1) != 0 {
                self.cell_weights[cell] += 1;
                return None;
            }
            changed |= if cells[cell] == before { 0 } else { self.units_of[cell] };
        }
        Some(changed)
    }

    fn locked_candidates(&self, cells: &mut Candidates) -> UnitSet {
        let union =
            |cells: &Candidates, some: &[u8]| some.iter().fold(0, |all, &at| all | cells[usize::from(at)]);
        let mut changed = 0;
        for Crossing { shared, rests } in &self.crossings {
            // A digit that one of the two units has nowhere else leaves the rest of the other.
            let locked = union(cells, shared) & (union(cells, &rests[0]) ^ union(cells, &rests[1]));
            if locked == 0 {
                continue;
            }
            for cell in rests.iter().flatten().map(|&cell| usize::from(cell)) {
                changed |= if cells[cell] & locked == 0 { 0 } else { self.units_of[cell] };
                cells[cell] &= !locked;
            }
        }
        changed
    }

    /// The cell and the digit's bit to try next, or `None` if the grid is solved.
    fn choose(&self, cells: &Candidates) -> Option<(usize, u16)> {
        let (mut best, mut best_options, mut best_weight) = (None, 1, 0);
        let mut is_better = |options: u32, weight: u32| {
            let (options, weight) = (u64::from(options.pow(2)), u64::from(weight));
            let better = options > 1 && options * best_weight < best_options * weight;
            if better {
                (best_options, best_weight) = (options, weight);
            }
            better
        };
        for (cell, &candidates) in cells[..self.size.cells()].iter().enumerate() {
            if is_better(candidates.count_ones(), self.cell_weights[cell]) {
                best = Some((cell, candidates & candidates.wrapping_neg()));
            }
        }
        best?;
        for (unit, weights) in self.units.iter().zip(&self.digit_weights) {
            let mut places = [0u16; MAX_SIDE];
            for &cell in unit {
                for (digit, count) in places.iter_mut().enumerate() {
                    *count += u16::from(cells[usize::from(cell)] & 1 << digit != 0);
                }
            }
            for digit in 0..self.size.side() {
                if is_better(places[digit].into(), weights[digit]) {
                    let mut homes = unit.iter().map(|&cell| usize::from(cell));
                    best = homes.find(|&cell| cells[cell] >> digit & 1 == 1).map(|cell| (cell, 1 << digit));
                }
            }
        }
        best
    }
}
