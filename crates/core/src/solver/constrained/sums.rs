//! Sums that follow from the cages, which players call innies and outies.
//!
//! The digits of some whole houses have a known total. Taking away the cages that lie mostly inside them leaves a sum
//! of a few cells: those inside that no such cage covers, less those of such cages that stick out.

use super::network::{Bits, KnownCell, Network};
use crate::Cages;
use crate::geometry::UnitCells;
use crate::size::{MAX_CELLS, MAX_SIDE};

/// The cages of a puzzle, each under the index of its first cell. A cell outside the cages is one without a sum.
pub(super) struct CageList {
    cages: Cages,
    first: [u8; MAX_CELLS],
    len: [u8; MAX_CELLS],
    /// The cells of all cages, and where those of each start.
    cells: [u8; MAX_CELLS],
    start: [u8; MAX_CELLS],
}

impl CageList {
    #[inline(always)]
    pub fn of(cages: &Cages) -> CageList {
        let none = [0; MAX_CELLS];
        let mut list = CageList { cages: cages.clone(), first: none, len: none, cells: none, start: none };
        let mut places = none;
        let places = &mut places[..cages.size().cells()];
        for (cell, place) in places.iter_mut().enumerate() {
            let first = cages.first(cell).unwrap_or(cell);
            (list.first[cell], *place) = (first as u8, list.len[first]);
            list.len[first] += 1;
        }
        let mut end = 0u8;
        for (cell, place) in places.iter().enumerate() {
            list.start[cell] = end;
            end = end.wrapping_add(list.len[cell]);
            list.cells[usize::from(list.start[usize::from(list.first[cell])] + place)] = cell as u8;
        }
        list
    }

    #[inline(always)]
    fn cells(&self, first: usize) -> &[u8] {
        &self.cells[self.start[first].into()..][..self.len[first].into()]
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], Option<i32>)> {
        let firsts = (0..self.cages.size().cells()).filter(|&cell| self.len[cell] > 0);
        firsts.map(|first| (self.cells(first), self.cages.sum(first).map(|sum| sum as i32)))
    }
}

/// Some houses that do not overlap.
struct Area<'a> {
    list: &'a CageList,
    houses: usize,
    cells: Bits,
    /// The cages that reach into it, and how many cells each has there.
    cages: Bits,
    inside: [u8; MAX_CELLS],
    /// The fewest cells that its sum can have.
    fewest: usize,
}

impl<'a> Area<'a> {
    #[inline(always)]
    fn new(list: &'a CageList) -> Area<'a> {
        Area { list, houses: 0, cells: Bits::NONE, cages: Bits::NONE, inside: [0; _], fewest: 0 }
    }

    #[inline(always)]
    fn add(&mut self, house: &UnitCells) {
        self.houses += 1;
        for cell in house.cells().iter().map(|&cell| usize::from(cell)) {
            let first = usize::from(self.list.first[cell]);
            let inside = self.inside[first];
            let len = self.list.len[first];
            let len = if self.list.cages.sum(first).is_some() { len } else { u8::MAX };
            self.fewest += usize::from((inside + 1).min(len - inside - 1));
            self.fewest -= usize::from(inside.min(len - inside));
            self.inside[first] += 1;
            self.cells.insert(cell);
            self.cages.insert(first);
        }
    }

    /// Adds the sum that is left without the cages that `is_taken` picks by their cells inside and outside, unless it
    /// has more than the `most` cells or has been `seen`.
    #[inline(always)]
    fn add_sum(
        &self,
        network: &mut Network,
        seen: &mut Vec<Bits>,
        most: usize,
        is_taken: impl Fn(u8, u8) -> bool,
    ) {
        let side = network.size.side();
        let mut total = (self.houses * side * (side + 1) / 2) as i32;
        let mut left = Bits::NONE;
        let mut count = 0;
        for first in self.cages.iter().map(usize::from) {
            let inside = self.inside[first];
            let outside = self.list.len[first] - self.inside[first];
            let sum =
                if outside == 0 || is_taken(inside, outside) { self.list.cages.sum(first) } else { None };
            total -= sum.unwrap_or(0) as i32;
            let own = if sum.is_some() { outside } else { inside };
            if own > 0 {
                count += usize::from(own);
                let cells =
                    self.list.cells(first).iter().filter(|&&cell| self.cells.has(cell) == sum.is_none());
                cells.for_each(|&cell| left.insert(cell.into()));
            }
        }
        if count == 0 && total != 0 {
            return network.known.push(KnownCell { cell: 0, value: 0 });
        }
        if count == 0 || count > most || count == side || seen.contains(&left) {
            return;
        }
        seen.push(left);
        let mut cells = [0; MAX_SIDE];
        let added = left.and(self.cells).iter().count();
        let mut next = [added, 0];
        for cell in left.iter() {
            let place = &mut next[usize::from(self.cells.has(cell))];
            cells[*place] = cell;
            *place += 1;
        }
        match added {
            0 => network.add_sum(&cells[..count], count, -total),
            _ => network.add_sum(&cells[..count], added, total),
        }
    }
}

/// How far the search for sums goes. Most puzzles are solved before it has gone far.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// Whether runs of rows, of columns and of regions count, and not only single houses.
    has_runs: bool,
    /// The most cells of a sum.
    longest: usize,
    /// The same for the cells of one house that its whole cages leave. They differ, which makes a longer sum of use.
    longest_in_house: usize,
}

pub(super) const REACHES: [Reach; 3] = [
    Reach { has_runs: false, longest: 2, longest_in_house: 0 },
    Reach { has_runs: true, longest: 3, longest_in_house: 0 },
    Reach { has_runs: true, longest: 5, longest_in_house: 8 },
];

/// Adds the sums that have not been `seen`.
#[inline(always)]
pub(super) fn derive(list: &CageList, reach: Reach, network: &mut Network, seen: &mut Vec<Bits>) {
    let side = network.size.side();
    let houses = std::mem::take(&mut network.houses);
    for nth in 0..houses.len() {
        // The rows come first, then the columns, and then the regions.
        let end = if reach.has_runs && nth < 3 * side { (nth / side + 1) * side } else { nth + 1 };
        let mut area = Area::new(list);
        for house in &houses[nth..end] {
            area.add(house);
            if area.houses == 1 && area.fewest <= reach.longest_in_house {
                area.add_sum(network, seen, reach.longest_in_house, |_, _| false);
            }
            if area.fewest <= reach.longest {
                area.add_sum(network, seen, reach.longest, |inside, outside| inside > outside);
            }
        }
    }
    network.houses = houses;
}
