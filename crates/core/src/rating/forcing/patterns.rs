//! The patterns that a run tries once nothing else follows: pointing and claiming, hidden pairs, naked pairs and X-wings.
//!
//! The grid itself has none that removes anything, so each must involve a unit that the run has changed.

use super::units::{BOX, CELL, COLUMN, ROW, UNITS, Units, first_member, homes, members, unit};
use crate::Scale;
use crate::rating::geometry::{ALL_NINE, ones};

/// Some places in each of two units.
type Places = [(usize, u16); 2];

pub(super) struct Pattern {
    /// Sudoku Explainer finds them in this order.
    order: [u8; 4],
    pub removes: Places,
    /// It holds because of what has been erased from these.
    pub reasons: Places,
}

impl Pattern {
    /// What it removes, in the order of a scale's program.
    pub fn nodes(&self, scale: Scale, nodes: &mut Vec<u16>) {
        nodes.clear();
        nodes.extend(
            self.removes.iter().flat_map(|&(unit, places)| members(unit, places)).map(|node| node as u16),
        );
        sort_removals(nodes, scale);
    }
}

pub(super) fn sort_removals(nodes: &mut [u16], scale: Scale) {
    nodes.sort_unstable_by_key(|&node| (if scale == Scale::Exchange { node / 9 % 16 } else { 0 }, node));
}

const TRIAD: u16 = 0o007;
const UPRIGHT: u16 = 0o111;
const IS_PAIR: u8 = 8;

/// For some places: 1 to 3 if there are several and all are in that triad, and 4 to 6 if all are in that column of a box.
/// [`IS_PAIR`] is added if there are two.
static SHAPES: [u8; 512] = {
    let mut shapes = [0; 512];
    let mut places = 0u16;
    while places < 512 {
        let mut nth = 0;
        while nth < 6 && places.count_ones() > 1 {
            let line = if nth < 3 { TRIAD << (3 * nth) } else { UPRIGHT << (nth - 3) };
            shapes[places as usize] |= if places & !line == 0 { nth + 1 } else { 0 };
            nth += 1;
        }
        shapes[places as usize] |= if places.count_ones() == 2 { IS_PAIR } else { 0 };
        places += 1;
    }
    shapes
};

/// Boxes are searched first, then columns, then rows.
const RANKS: [u8; 4] = [0, 0, 2, 1];

pub(super) struct Finder {
    pub scale: Scale,
    /// For each kind of house, which ones have five or more open cells. Only those are searched for hidden pairs.
    pub mostly_open: [u16; 4],
}

struct Search<'a> {
    before: &'a Units,
    copy: &'a Units,
    found: &'a mut Vec<Pattern>,
}

impl Finder {
    /// Finds, in order, all instances of the first family that removes something. The grid was `before` without any.
    pub fn find(&self, before: &Units, copy: &Units, found: &mut Vec<Pattern>) {
        let mut changed = [0; UNITS + 1];
        let mut count = 0;
        for (unit, (&places, &old)) in copy.0.iter().zip(&before.0).enumerate() {
            changed[count] = unit as u16;
            count += usize::from((places != old) & (SHAPES[usize::from(places) % 512] != 0));
        }
        let all = changed[..count].iter().map(|&unit| usize::from(unit));
        let in_cells = all.clone().take_while(|&unit| unit < 81);
        let in_houses = all.skip_while(|&unit| unit < 81);
        let is_pair = |&unit: &usize| SHAPES[usize::from(copy.0[unit]) % 512] & IS_PAIR != 0;
        found.clear();
        let mut search = Search { before, copy, found };
        in_houses.clone().for_each(|unit| search.locked(unit, self.scale));
        if search.found.is_empty() {
            let is_mostly_open = |&unit: &usize| self.mostly_open[unit / 81] >> (unit / 9 % 9) & 1 == 1;
            in_houses
                .clone()
                .filter(is_pair)
                .filter(is_mostly_open)
                .for_each(|unit| search.hidden_pairs(unit));
        }
        if search.found.is_empty() {
            in_cells.filter(is_pair).for_each(|cell| search.naked_pairs(cell));
        }
        if search.found.is_empty() {
            in_houses.filter(|&unit| unit / 81 != BOX).filter(is_pair).for_each(|unit| search.x_wings(unit));
        }
        found.sort_unstable_by_key(|pattern| pattern.order);
    }
}

/// The two places of a pair.
fn both(places: u16) -> [usize; 2] {
    [places.trailing_zeros() as usize, places.ilog2() as usize]
}

impl Search<'_> {
    /// Keeps a pattern that removes anything from the places that it does not spare.
    #[inline]
    fn offer(&mut self, order: [usize; 4], spared: Places, reasons: Places) {
        let removes = spared.map(|(unit, places)| (unit, self.copy.0[unit] & !places));
        if removes[0].1 | removes[1].1 != 0 {
            self.found.push(Pattern { order: order.map(|part| part as u8), removes, reasons });
        }
    }

    fn locked(&mut self, own: usize, scale: Scale) {
        let kind = own / 81;
        let house = own / 9 % 9;
        let digit = own % 9;
        let shape = usize::from(SHAPES[usize::from(self.copy.0[own]) % 512] & !IS_PAIR);
        let (rank, second, other, spared) = match (kind, shape) {
            (BOX, 4..) => (0, COLUMN, house % 3 * 3 + shape - 4, TRIAD << (house / 3 * 3)),
            (BOX, 1..) => (1, ROW, house / 3 * 3 + shape - 1, TRIAD << (house % 3 * 3)),
            (COLUMN, 1..=3) => (2, BOX, 3 * (shape - 1) + house / 3, UPRIGHT << (house % 3)),
            (ROW, 1..=3) => (3, BOX, house / 3 * 3 + shape - 1, TRIAD << (house % 3 * 3)),
            _ => return,
        };
        let inside = if shape > 3 { UPRIGHT << (shape - 4) } else { TRIAD << (3 * (shape - 1)) };
        let order =
            if scale == Scale::Exchange { [rank, digit, house, other] } else { [rank, house, other, digit] };
        self.offer(
            order,
            [(unit(second, other, digit), spared), (CELL, ALL_NINE)],
            [(own, !inside), (CELL, 0)],
        );
    }

    /// The units among nine that have the same two places as the `nth`. Each two that have both changed come only once.
    #[inline]
    fn twins(&self, nth: usize, unit_at: impl Fn(usize) -> usize) -> u16 {
        let places = self.copy.0[unit_at(nth)];
        let same = (0..9)
            .fold(0, |same, other| same | u16::from(self.copy.0[unit_at(other)] == places) << other)
            ^ 1 << nth;
        let is_repeat = |&other: &usize| other > nth && self.before.0[unit_at(other)] != places;
        ones(same).filter(is_repeat).fold(same, |same, other| same ^ 1 << other)
    }

    fn hidden_pairs(&mut self, own: usize) {
        let kind = own / 81;
        let house = own / 9 % 9;
        let digit = own % 9;
        for other in ones(self.twins(digit, |other| own - digit + other)) {
            let cells = both(self.copy.0[own]).map(|place| first_member(own, 1 << place) / 9);
            let order = [RANKS[kind].into(), house, digit.max(other), digit.min(other)];
            let reasons = [own, unit(kind, house, other)].map(|unit| (unit, ALL_NINE));
            self.offer(order, cells.map(|cell| (cell, 1 << digit | 1 << other)), reasons);
        }
    }

    fn naked_pairs(&mut self, cell: usize) {
        for (kind, (first, bit)) in homes(9 * cell).into_iter().enumerate().skip(1) {
            let (place, cell_at) =
                (bit.trailing_zeros() as usize, |place: usize| first_member(first, 1 << place) / 9);
            for other in ones(self.twins(place, cell_at)) {
                let order = [RANKS[kind].into(), first / 9 % 9, place.max(other), place.min(other)];
                let spared = both(self.copy.0[cell]).map(|digit| (first + digit, bit | 1 << other));
                self.offer(order, spared, [(cell, ALL_NINE), (cell_at(other), ALL_NINE)]);
            }
        }
    }

    fn x_wings(&mut self, own: usize) {
        let kind = own / 81;
        let line = own / 9 % 9;
        let digit = own % 9;
        for other in ones(self.twins(line, |other| unit(kind, other, digit))) {
            let order = [RANKS[kind].into(), line.max(other), line.min(other), digit];
            let crossing = both(self.copy.0[own])
                .map(|at| (unit(ROW + COLUMN - kind, at, digit), 1 << line | 1 << other));
            self.offer(order, crossing, [(own, ALL_NINE), (unit(kind, other, digit), ALL_NINE)]);
        }
    }
}
