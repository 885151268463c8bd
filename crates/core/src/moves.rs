//! Judges a player's move, and gives hints for one cell.
//!
//! Each method panics if the cell or the grid does not fit the geometry.

use crate::{Cell, Geometry, Grid, Unit};

impl Geometry {
    /// The cells that must differ from a cell, in reading order: those of its houses and its cage, and those that
    /// the anti-knight or the anti-king rule ties to it.
    pub fn peers(&self, cell: Cell) -> Vec<Cell> {
        let size = self.size();
        let own = size.index(cell);
        let houses = self.houses().into_iter().map(|(_, cells)| cells);
        let cages = self.cage_list().into_iter().map(|cage| cage.cells);
        let mut peers: Vec<Cell> =
            houses.chain(cages).filter(|cells| cells.contains(&cell)).flatten().collect();
        for pair in self.variant().pairs(size) {
            if pair.unit != Unit::Neighbours && pair.cells.contains(&own) {
                peers.extend(pair.cells.map(|peer| size.cell(peer)));
            }
        }
        peers.retain(|&peer| peer != cell);
        peers.sort_unstable();
        peers.dedup();
        peers
    }

    /// The cells that would break a rule together with this digit in this cell, in reading order. If there are none,
    /// putting it there breaks no rule. Where it would spoil the sum of a cage, they are that whole cage.
    pub fn rivals(&self, grid: &Grid, cell: Cell, digit: u8) -> Vec<Cell> {
        self.assert_fits(grid);
        let mut played = grid.clone();
        if digit == 0 || played.set(cell, digit).is_err() {
            return Vec::new();
        }
        let mut rivals = Vec::new();
        for conflict in self.clashes(&played).iter().filter(|conflict| conflict.cells.contains(&cell)) {
            // A wrong sum keeps the cell itself, since a cage of one cell would otherwise show no rival.
            let is_wrong_sum = conflict.digit == 0;
            rivals.extend(conflict.cells.iter().filter(|&&other| other != cell || is_wrong_sum));
        }
        rivals.sort_unstable();
        rivals.dedup();
        rivals
    }

    /// The digits that have no [rivals](Geometry::rivals) in a cell, rising. What the cell itself holds does not count.
    pub fn candidates(&self, grid: &Grid, cell: Cell) -> Vec<u8> {
        (1..=self.size().side() as u8).filter(|&digit| self.rivals(grid, cell, digit).is_empty()).collect()
    }

    pub(crate) fn assert_fits(&self, grid: &Grid) {
        assert_eq!(grid.size(), self.size(), "a grid of the geometry's size");
    }
}
