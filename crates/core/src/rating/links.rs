//! Chains of two or three strong links on one digit, whose ends may be groups of cells.

use std::ops::ControlFlow;

use super::geometry::{
    Cells, FIRST_COLUMN, FIRST_ROW, HOUSE, HOUSES, Nine, cells_of, common_peers, count, each, houses_around,
    ones,
};
use super::step::{Offer, Step};
use super::technique::Technique;
use super::view::View;

/// The places of a box's first row or a line's first box, and those of a box's first column.
const THIRD: Nine = 0o007;
const BOX_COLUMN: Nine = 0o111;

#[derive(Clone, Copy)]
struct End {
    cells: Cells,
    /// The houses that hold all of it, and the cells that see all of it.
    houses: u32,
    seers: Cells,
}

/// A house in which the digit is at one of two ends. Each is listed in both directions.
#[derive(Clone, Copy)]
struct Link {
    house: usize,
    entry: End,
    exit: End,
    is_grouped: bool,
}

/// The ways to split a digit's places in a house into two ends. Each is given as the places of one of the ends.
fn splits(house: usize, places: Nine) -> Vec<Nine> {
    let within_two = |first: Nine, step: usize| {
        let parts = [0, 1, 2].map(|nth| places & first << (step * nth));
        let is_split_in_two = parts.iter().filter(|&&part| part != 0).count() == 2;
        if is_split_in_two { parts.into_iter().find(|&part| part != 0) } else { None }
    };
    match count(places) {
        0 | 1 => Vec::new(),
        2 if house < FIRST_ROW && within_two(THIRD, 3).and(within_two(BOX_COLUMN, 1)).is_none() => Vec::new(),
        2 => vec![places & (places - 1)],
        _ if house >= FIRST_ROW => Vec::from_iter(within_two(THIRD, 3)),
        len => {
            let mut found = Vec::new();
            for (row, column) in (0..9).map(|nth| (THIRD << (nth / 3 * 3), BOX_COLUMN << (nth % 3))) {
                let along = places & row & !column;
                let down = places & column & !row;
                let crossing = places & row & column;
                if places & !(row | column) == 0 && along != 0 && down != 0 {
                    // The crossing goes with an arm that is a group anyway.
                    found.extend((count(along) >= count(down)).then_some(along | crossing));
                    found.extend(
                        (count(along) < count(down) || (count(along) == 1 && crossing != 0)).then_some(along),
                    );
                }
            }
            if found.is_empty() && len >= 4 {
                found.extend(within_two(THIRD, 3).into_iter().chain(within_two(BOX_COLUMN, 1)));
            }
            found
        }
    }
}

fn links(view: &View, digit: usize) -> Vec<Link> {
    let mut links = Vec::new();
    for house in 0..HOUSES {
        let places = view.positions[house][digit];
        for one in splits(house, places) {
            let [entry, exit] = [one, places & !one].map(|places| {
                let cells = cells_of(house, places);
                End { cells, houses: houses_around(cells), seers: common_peers(cells) & view.places[digit] }
            });
            let link = Link { house, entry, exit, is_grouped: count(places) > 2 };
            links.extend([link, Link { entry: exit, exit: entry, ..link }]);
        }
    }
    links
}

pub(super) fn find<const N: usize>(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    for digit in 0..9 {
        let links = links(view, digit);
        let mut entering = [0; HOUSES];
        for (nth, link) in links.iter().enumerate() {
            ones(link.entry.houses).for_each(|house| entering[house] |= 1 << nth);
        }
        for first in &links {
            let closes = |last: &Link| {
                (first.entry.houses & last.exit.houses != 0) | (first.entry.seers & last.exit.seers != 0)
            };
            let closing = links.iter().rev().fold(0, |closing, link| closing << 1 | u128::from(closes(link)));
            let mut search =
                Search { view, digit, links: &links, entering: &entering, closing, chain: [first; N] };
            search.extend(1, first.entry.cells | first.exit.cells, offer)?;
        }
    }
    ControlFlow::Continue(())
}

struct Search<'a, const N: usize> {
    view: &'a View,
    digit: usize,
    links: &'a [Link],
    /// For each house, a bit for each link whose entry lies in it.
    entering: &'a [u128; HOUSES],
    /// A bit for each link that could end the chain: its exit shares a house with the start, or some cell sees both.
    closing: u128,
    chain: [&'a Link; N],
}

impl<const N: usize> Search<'_, N> {
    fn extend(&mut self, len: usize, used: Cells, offer: &mut Offer<'_>) -> ControlFlow<()> {
        if len == N {
            return self.conclude(used, offer);
        }
        let joined =
            ones(self.chain[len - 1].exit.houses).fold(0, |joined, house| joined | self.entering[house]);
        for nth in each(if len + 1 == N { joined & self.closing } else { joined }) {
            self.chain[len] = &self.links[nth];
            let cells = self.chain[len].entry.cells | self.chain[len].exit.cells;
            if cells & used == 0 {
                self.extend(len + 1, used | cells, offer)?;
            }
        }
        ControlFlow::Continue(())
    }

    fn conclude(&self, cells: Cells, offer: &mut Offer<'_>) -> ControlFlow<()> {
        let first = self.chain[0].entry;
        let last = self.chain[N - 1].exit;
        let is_ring = first.houses & last.houses != 0;
        if !is_ring && first.seers & last.seers & !cells == 0 {
            return ControlFlow::Continue(());
        }
        let cells_in = |houses: u32| ones(houses).fold(0, |cells, house| cells | HOUSE[house]);
        let joints = || self.chain.windows(2).map(|two| (two[0].exit, two[1].entry));
        let houses = self.chain.iter().fold(0, |houses, link| houses | 1 << link.house);
        let victims = match is_ring {
            true => joints()
                .fold(first.seers & last.seers, |victims, (exit, entry)| victims | exit.seers & entry.seers),
            false => joints().fold(first.seers & last.seers, |victims, (exit, entry)| {
                victims & !cells_in(exit.houses & entry.houses)
            }),
        } & !cells_in(houses);

        if victims == 0 {
            return ControlFlow::Continue(());
        }
        let kinds = [0, FIRST_ROW, FIRST_COLUMN].map(|first| houses >> first & 0o777 != 0);
        // The tenths that it adds: none if all links are rows or all columns, and most if an end is a group.
        let harder = match kinds {
            _ if self.chain.iter().any(|link| link.is_grouped) => 3,
            [false, true, false] | [false, false, true] => 0,
            [true, true, true] => 2,
            _ => 1,
        };
        let technique = if N == 2 { Technique::TwoStrongLinks } else { Technique::ThreeStrongLinks };
        // Of equally hard steps, the one that removes most is taken.
        let step = Step::new(technique, cells, 1 << self.digit, houses)
            .hinging_on(if is_ring { 0 } else { first.cells | last.cells })
            .harder_by(harder, u32::MAX - victims.count_ones());
        step.offer(self.view.candidates(1 << self.digit, victims), offer)
    }
}
