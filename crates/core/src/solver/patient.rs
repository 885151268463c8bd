//! The search for grids of other sizes, and for the rare 9×9 puzzle that stalls in a lane.
//!
//! A lane stalls when a contradiction sits in one corner of a sparse grid and its guesses go
//! elsewhere. This search learns where to look: a constraint gains weight each time that it fails,
//! and the next guess goes to the cell, or the digit in a unit, with the fewest options for its
//! weight. It works from a table of units, one puzzle at a time.

use super::{Count, Limits};
use crate::geometry::{Members, extras_and_implied, lines};
use crate::size::{MAX_CELLS, MAX_SIDE};
use crate::{Geometry, Grid};

/// A bit for each digit that a cell may still take.
type Candidates = [u16; MAX_CELLS];
/// A bit for each unit.
type UnitSet = u128;
/// The rows, the columns, the regions, the windows with what they imply, and the diagonals.
const MAX_UNITS: usize = 4 * MAX_SIDE + 2;

/// The cells that two units share, and the other cells of each.
struct Crossing {
    shared: Vec<u8>,
    rests: [Vec<u8>; 2],
}

pub(super) struct Patient {
    pub geometry: Geometry,
    units: Vec<Members>,
    units_of: Vec<UnitSet>,
    crossings: Vec<Crossing>,
    cell_weights: [u32; MAX_CELLS],
    digit_weights: [[u32; MAX_SIDE]; MAX_UNITS],
    alternatives: Vec<(Candidates, UnitSet)>,
}

/// The solutions of a puzzle, from [`Solver::solutions`](super::Solver::solutions).
pub struct Solutions(Box<Patient>);

impl Solutions {
    pub(super) fn new(puzzle: &Grid, geometry: &Geometry) -> Solutions {
        let mut patient = Box::new(Patient::new(geometry.clone()));
        patient.start(puzzle);
        Solutions(patient)
    }
}

impl Iterator for Solutions {
    type Item = Grid;

    fn next(&mut self) -> Option<Grid> {
        let cells = self.0.next_solution(&mut { u64::MAX }).ok()??;
        Some(self.0.grid_of(&cells))
    }
}

struct OutOfSteps;

impl Patient {
    pub fn new(geometry: Geometry) -> Patient {
        let size = geometry.size();
        let mut units: Vec<Members> = lines(size).chain(geometry.regions_as_members()).collect();
        units.extend(extras_and_implied(size, geometry.variant()));
        let mut units_of = vec![0; size.cells()];
        for (unit, members) in units.iter().enumerate() {
            members.cells().iter().for_each(|&cell| units_of[usize::from(cell)] |= 1 << unit);
        }
        let mut crossings = Vec::new();
        for (first, second) in
            (0..units.len()).flat_map(|first| (first + 1..units.len()).map(move |second| (first, second)))
        {
            let part = |unit: usize, other: usize, is_shared: bool| {
                let (cells, units_of) = (units[unit].cells().iter().copied(), &units_of);
                cells.filter(move |&cell| (units_of[usize::from(cell)] >> other & 1 == 1) == is_shared)
            };
            if second >= 2 * size.side() && part(first, second, true).nth(1).is_some() {
                let rests = [part(first, second, false).collect(), part(second, first, false).collect()];
                crossings.push(Crossing { shared: part(first, second, true).collect(), rests });
            }
        }
        Patient {
            geometry,
            units,
            units_of,
            crossings,
            cell_weights: [1; MAX_CELLS],
            digit_weights: [[1; MAX_SIDE]; MAX_UNITS],
            alternatives: Vec::new(),
        }
    }

    /// Counts solutions, and passes the first two with their numbers to `on_solution`.
    pub fn count(&mut self, puzzle: &Grid, limits: Limits, mut on_solution: impl FnMut(u32, Grid)) -> Count {
        self.start(puzzle);
        let mut steps_left = limits.steps;
        for found in 0..limits.solutions {
            match self.next_solution(&mut steps_left) {
                Ok(Some(cells)) if found < 2 => on_solution(found, self.grid_of(&cells)),
                Ok(Some(_)) => {}
                Ok(None) => return Count::Exactly(found),
                Err(OutOfSteps) => return Count::Undecided,
            }
        }
        Count::AtLeast(limits.solutions)
    }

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

    fn next_solution(&mut self, steps_left: &mut u64) -> Result<Option<Candidates>, OutOfSteps> {
        while let Some((mut cells, changed)) = self.alternatives.pop() {
            if self.infer(&mut cells, changed).is_none() {
                continue;
            }
            let Some((cell, digit)) = self.choose(&cells) else { return Ok(Some(cells)) };
            *steps_left = steps_left.checked_sub(1).ok_or(OutOfSteps)?;
            for candidates in [cells[cell] & !digit, digit] {
                cells[cell] = candidates;
                self.alternatives.push((cells, self.units_of[cell]));
            }
        }
        Ok(None)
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

    fn singles(&mut self, cells: &mut Candidates, unit: usize) -> Option<UnitSet> {
        let (mut once, mut twice, mut placed, mut clashes) = (0, 0, 0, 0);
        for &cell in self.units[unit].cells() {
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
        for &cell in self.units[unit].cells() {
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
        for (cell, &candidates) in cells[..self.geometry.size().cells()].iter().enumerate() {
            if is_better(candidates.count_ones(), self.cell_weights[cell]) {
                best = Some((cell, candidates & candidates.wrapping_neg()));
            }
        }
        best?;
        for (unit, weights) in self.units.iter().zip(&self.digit_weights) {
            let mut places = [0u16; MAX_SIDE];
            for &cell in unit.cells() {
                for (digit, count) in places.iter_mut().enumerate() {
                    *count += u16::from(cells[usize::from(cell)] & 1 << digit != 0);
                }
            }
            for digit in 0..self.geometry.size().side() {
                if is_better(places[digit].into(), weights[digit]) {
                    let mut homes = unit.cells().iter().map(|&cell| usize::from(cell));
                    best = homes.find(|&cell| cells[cell] >> digit & 1 == 1).map(|cell| (cell, 1 << digit));
                }
            }
        }
        best
    }
}
