//! What a game asks about one cell. Each method panics if the cell or the grid does not fit the geometry.

use crate::{Cell, Geometry, Grid};

impl Geometry {
    /// The other cells of a cell's houses, in reading order.
    pub fn peers(&self, cell: Cell) -> Vec<Cell> {
        let (own, all) = (self.size().index(cell) as u8, self.members());
        let houses = all.iter().filter(|members| members.cells().contains(&own));
        let mut peers: Vec<u8> =
            houses.flat_map(|members| members.cells()).copied().filter(|&peer| peer != own).collect();
        peers.sort_unstable();
        peers.dedup();
        peers.into_iter().map(|peer| self.size().cell(peer.into())).collect()
    }

    /// The peers of a cell that hold a digit already. If there are none, putting it there breaks no rule.
    pub fn rivals(&self, grid: &Grid, cell: Cell, digit: u8) -> Vec<Cell> {
        self.assert_fits(grid);
        self.peers(cell).into_iter().filter(|&peer| digit != 0 && grid.get(peer) == digit).collect()
    }

    /// The digits that none of a cell's peers holds, rising. What the cell itself holds does not count.
    pub fn candidates(&self, grid: &Grid, cell: Cell) -> Vec<u8> {
        self.assert_fits(grid);
        let seen: Vec<u8> = self.peers(cell).into_iter().map(|peer| grid.get(peer)).collect();
        (1..=self.size().side() as u8).filter(|digit| !seen.contains(digit)).collect()
    }

    pub(crate) fn assert_fits(&self, grid: &Grid) {
        assert_eq!(grid.size(), self.size(), "a grid of the geometry's size");
    }
}
