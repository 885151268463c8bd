//! Unique rectangles and loops.
//!
//! A *loop* is an even number of cells that all have two digits, and of which each house that it touches has one at
//! an odd place and one at an even. A *roof* is one of them that has other candidates, its *extras*.

use std::ops::ControlFlow;

use super::board::{from_bands, to_bands};
use super::geometry::{
    Cells, HOUSE, Nine, cells_of, common_peers, count, each, home, houses_around, houses_of, ones,
};
use super::lanes::alone;
use super::scale::Scale;
use super::sets::{choose, small};
use super::step::{Offer, Step};
use super::technique::Technique;
use super::view::View;

// Players number the ways to use a loop from 1 to 4. That number is the step's rank.
/// There is one roof, so it takes neither of the loop's digits.
const ONE_ROOF: u32 = 1;
/// The roofs have one extra between them, so no cell that sees them all can have it.
const ONE_EXTRA: u32 = 2;
/// Two roofs complete a naked or hidden set.
pub(super) const WITH_SET: u32 = 3;
/// In a house, one of the loop's digits fits only in the two roofs, so neither takes the other digit.
pub(super) const CONFINED_DIGIT: u32 = 4;

pub(super) fn find(view: &View, scale: Scale, offer: &mut Offer<'_>) -> ControlFlow<()> {
    let mut known = Vec::new();
    each(view.pairs).try_for_each(|start| {
        let digits = view.digits(start);
        let cells = ones(digits).fold(view.open, |cells, digit| cells & view.places[digit]);
        let usable = accompanied(cells, 1 << start);
        if usable == 0 {
            return ControlFlow::Continue(());
        }
        let path = Path {
            cells: 1 << start,
            last: start,
            came_by: usize::MAX,
            houses: [houses_of(start), 0],
            len: 1,
            extras: 0,
            roofs: 0,
        };
        Search { view, scale, start, digits, cells, usable, known: &mut known }.extend(path, offer)
    })
}

/// Drops each cell that is alone in one of its houses, until none is, since no loop can pass through it. The result
/// is empty if the `needed` cell is dropped.
fn accompanied(mut cells: Cells, needed: Cells) -> Cells {
    while cells & needed != 0 {
        match from_bands(alone(to_bands(cells), u32::MAX, u32::MAX)) {
            0 => return cells,
            lonely => cells &= !lonely,
        }
    }
    0
}

struct Search<'a> {
    view: &'a View,
    scale: Scale,
    start: usize,
    digits: Nine,
    /// The cells that have both digits.
    cells: Cells,
    /// Those of them that can be in a loop.
    usable: Cells,
    /// The loops that have been looked at. Each is found in both directions, and from several starts.
    known: &'a mut Vec<Cells>,
}

#[derive(Clone, Copy)]
struct Path {
    cells: Cells,
    last: usize,
    /// The kind of house that led to the last cell.
    came_by: usize,
    /// The houses of the cells at even places, and of those at odd ones.
    houses: [u32; 2],
    len: usize,
    extras: Nine,
    roofs: usize,
}

impl Search<'_> {
    fn extend(&mut self, path: Path, offer: &mut Offer<'_>) -> ControlFlow<()> {
        let mut extras = path.extras;
        for (kind, &house) in
            home(path.last).houses.iter().enumerate().filter(|&(kind, _)| kind != path.came_by)
        {
            for next in each(self.cells & HOUSE[usize::from(house)] & (!path.cells | 1 << self.start)) {
                if next == self.start {
                    if path.len >= 4 && path.houses[0] == path.houses[1] && !self.known.contains(&path.cells)
                    {
                        self.known.push(path.cells);
                        self.conclude(path, offer)?;
                    }
                    continue;
                }
                // Sudoku Explainer goes on counting the extras of a cell that it has turned back from.
                let own = self.view.digits(next) & !self.digits;
                extras = own | if self.scale == Scale::Se { extras } else { path.extras };
                let roofs = path.roofs + usize::from(own != 0);
                let mut houses = path.houses;
                if (own == 0 || roofs <= 2 || count(extras) == 1)
                    && houses[path.len % 2] & houses_of(next) == 0
                    && self.usable >> next & 1 == 1
                {
                    houses[path.len % 2] |= houses_of(next);
                    let cells = path.cells | 1 << next;
                    self.extend(
                        Path { cells, last: next, came_by: kind, houses, len: path.len + 1, extras, roofs },
                        offer,
                    )?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Offers each step that a whole loop allows.
    fn conclude(&self, Path { cells, len, .. }: Path, offer: &mut Offer<'_>) -> ControlFlow<()> {
        let view = self.view;
        let roofs = cells & !self.view.pairs;
        let extras = each(roofs).fold(0, |extras, roof| extras | view.digits(roof)) & !self.digits;
        // A longer loop is some tenths harder.
        let (technique, longer) = match len {
            4 => (Technique::UniqueRectangle, 0),
            6 => (Technique::UniqueLoop, 0),
            8 => (Technique::UniqueLoop, 1),
            _ => (Technique::UniqueLoop, 4),
        };
        let step = |harder: usize, rank: u32| {
            Step::new(technique, cells, self.digits, 0).hinging_on(roofs).harder_by(longer + harder, rank)
        };
        let pair_houses = match roofs.count_ones() {
            0 => return ControlFlow::Continue(()),
            1 => return step(0, ONE_ROOF).offer(view.candidates(self.digits, roofs), offer),
            2 => houses_around(roofs),
            _ => 0,
        };
        if count(extras) == 1 {
            step(0, ONE_EXTRA).offer(view.candidates(extras, common_peers(roofs)), offer)?;
        } else {
            for size in 2..=4 {
                ones(pair_houses).try_for_each(|house| {
                    self.with_sets(
                        house,
                        roofs,
                        extras,
                        size,
                        &|harder| Step { houses: 1 << house, ..step(harder, WITH_SET) },
                        offer,
                    )
                })?;
            }
        }
        let is_confined =
            |&digit: &usize| ones(pair_houses).any(|house| view.places[digit] & HOUSE[house] == roofs);
        match ones(self.digits).find(is_confined) {
            Some(digit) => {
                step(0, CONFINED_DIGIT).offer(view.candidates(self.digits & !(1 << digit), roofs), offer)
            }
            None => ControlFlow::Continue(()),
        }
    }

    /// Two roofs count as one cell of a naked or hidden set in their house.
    fn with_sets(
        &self,
        house: usize,
        roofs: Cells,
        extras: Nine,
        size: usize,
        step: &dyn Fn(usize) -> Step,
        offer: &mut Offer<'_>,
    ) -> ControlFlow<()> {
        let view = self.view;
        let open = (HOUSE[house] & self.view.open).count_ones() as usize;
        let roof_places = each(roofs).fold(0, |places, roof| places | 1 << home(roof).places[house / 9]);
        if 2 * size <= open && size >= count(extras) {
            let sets = view.digits_in(house);
            let in_both = each(roofs).fold(extras, |both, roof| both & view.digits(roof));
            choose(
                &sets,
                small(&sets, size) & !roof_places,
                size - 1,
                (extras, size),
                &mut |places, digits| {
                    let is_set = count(digits) == size
                        && ones(places).fold(in_both, |all, nth| all | sets[nth]) == digits;
                    let victims = if is_set { HOUSE[house] & !roofs & !cells_of(house, places) } else { 0 };
                    step(size - 1).offer(view.candidates(digits, victims), offer)
                },
            )?;
        }
        if 2 * size < open && (size >= count(extras) || self.scale == Scale::Exchange) {
            let sets = view.positions[house].map(|places| places & !roof_places);
            let start = ones(self.digits).fold(0, |places, digit| places | sets[digit]);
            let others = (0..9).fold(0, |others, digit| others | Nine::from(sets[digit] != 0) << digit)
                & !extras
                & !self.digits;
            choose(&sets, others, size - 2, (start, size - 1), &mut |digits, places| {
                let victims = if count(places) == size - 1 { cells_of(house, places) } else { 0 };
                step(size - 2).offer(view.candidates(!(digits | self.digits), victims), offer)
            })?;
        }
        ControlFlow::Continue(())
    }
}
