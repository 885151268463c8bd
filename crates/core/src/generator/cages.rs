//! Random cages for a solved grid. Each cell starts as a cage of its own, and neighbouring cages are joined.

use super::{Generator, short_search_for};
use crate::{Cages, Cell, Geometry, Grid};

/// No cage gets more cells. Larger ones would make many puzzles slow to prove.
const LARGEST_CAGE: usize = 4;

impl Generator {
    /// Random cages that cover a solved grid, with the sums that they have in it. They may have other solutions too.
    ///
    /// # Panics
    ///
    /// If the grid has a blank.
    pub fn cages(&mut self, solution: &Grid) -> Cages {
        self.join_cages(solution, |_, _| true)
    }

    /// The same cages, but such that the grid is their only solution under these rules, without any givens.
    ///
    /// ```
    /// use sudoku_audit_core::{Generator, Geometry, Grid, Size, Solver};
    ///
    /// let (classic, mut generator) = (Geometry::new(Size::Six), Generator::new(7));
    /// let solution = generator.solved(&classic).unwrap();
    /// let killer = classic.clone().with_cages(generator.unique_cages(&solution, &classic));
    /// assert!(Solver::new().solutions(&Grid::empty(Size::Six), &killer).eq([solution]));
    /// ```
    ///
    /// # Panics
    ///
    /// If the grid has a blank, or does not have the geometry's size.
    pub fn unique_cages(&mut self, solution: &Grid, geometry: &Geometry) -> Cages {
        geometry.assert_fits(solution);
        let empty = Grid::empty(solution.size());
        self.join_cages(solution, |generator, groups| {
            let killer = geometry.without_cages().with_cages(cages_of(groups, solution));
            generator.is_unique(&empty, solution, &killer, short_search_for(&killer).as_mut())
        })
    }

    fn join_cages(
        &mut self,
        solution: &Grid,
        mut accepts: impl FnMut(&mut Generator, &[Vec<Cell>]) -> bool,
    ) -> Cages {
        let size = solution.size();
        let side = solution.size().side();
        // A group that has been joined to another stays as an empty one.
        let mut groups: Vec<Vec<Cell>> = (0..size.cells()).map(|cell| vec![size.cell(cell)]).collect();
        let mut group_of: Vec<usize> = (0..size.cells()).collect();
        let edges = self.random.order(2 * size.cells());
        // Single cells are joined first, while there is room for them.
        for smaller in [1, 2] {
            for (cell, is_down) in edges.iter().map(|edge| (edge / 2, edge % 2 == 1)) {
                let next = if is_down { cell + side } else { cell + 1 };
                if next >= size.cells() || (!is_down && next % side == 0) {
                    continue;
                }
                let kept = group_of[cell];
                let joined = group_of[next];
                let before = groups[kept].len();
                let added = groups[joined].len();
                let is_new =
                    |&one: &Cell| groups[kept].iter().all(|&other| solution.get(one) != solution.get(other));
                let is_wanted = before.min(added) == smaller && (smaller == 1 || self.random.chance(0.3));
                if !is_wanted
                    || before + added > LARGEST_CAGE.min(side - 1)
                    || !groups[joined].iter().all(is_new)
                {
                    continue;
                }
                let moved = std::mem::take(&mut groups[joined]);
                groups[kept].extend(&moved);
                if accepts(self, &groups) {
                    moved.iter().for_each(|&cell| group_of[size.index(cell)] = kept);
                } else {
                    groups[joined] = groups[kept].split_off(before);
                }
            }
        }
        cages_of(&groups, solution)
    }
}

fn cages_of(groups: &[Vec<Cell>], solution: &Grid) -> Cages {
    let mut cages = Cages::new(solution.size());
    for cells in groups.iter().filter(|cells| !cells.is_empty()) {
        let sum = cells.iter().map(|&cell| u32::from(solution.get(cell))).sum();
        cages.add(Some(sum), cells).expect("a solved grid");
    }
    cages
}
