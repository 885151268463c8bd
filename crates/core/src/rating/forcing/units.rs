//! The candidates of a grid, seen as *units*: the digits of a cell, and the places of a digit in a box, row or column.
//!
//! Exactly one member of each unit is true. A candidate is a *node*, numbered nine to a cell in reading order.

use crate::rating::board::Board;
use crate::rating::geometry::{cell_at, count, each, ones, to_cell};

pub(super) const NODES: usize = 729;
/// The cells come first, and then the boxes, the rows and the columns, each with a unit for every digit.
pub(super) const UNITS: usize = 4 * 81;
pub(super) const CELL: usize = 0;
pub(super) const BOX: usize = 1;
pub(super) const ROW: usize = 2;
pub(super) const COLUMN: usize = 3;

pub(super) const fn unit(kind: usize, house: usize, digit: usize) -> usize {
    81 * kind + 9 * house + digit
}

type Homes = [(u16, u16); 4];

/// For each node, its unit of each kind and its bit there. For each unit, its nodes.
static TABLES: ([Homes; NODES], [[u16; 16]; UNITS]) = {
    let mut homes = [[(0, 0); 4]; NODES];
    let mut members = [[0; 16]; UNITS];
    let mut node = 0;
    while node < NODES {
        let row = node / 81;
        let column = node / 9 % 9;
        let digit = node % 9;
        let places = [
            (node / 9, digit),
            (unit(BOX, row / 3 * 3 + column / 3, digit), row % 3 * 3 + column % 3),
            (unit(ROW, row, digit), column),
            (unit(COLUMN, column, digit), row),
        ];
        let mut kind = 0;
        while kind < places.len() {
            let (unit, place) = places[kind];
            homes[node][kind] = (unit as u16, 1 << place);
            members[unit][place] = node as u16;
            kind += 1;
        }
        node += 1;
    }
    (homes, members)
};

#[inline(always)]
pub(super) fn homes(node: usize) -> [(usize, u16); 4] {
    TABLES.0[node].map(|(unit, bit)| (unit.into(), bit))
}

/// The node at the lowest of some places.
#[inline(always)]
pub(super) fn first_member(unit: usize, places: u16) -> usize {
    TABLES.1[unit][places.trailing_zeros() as usize % 16].into()
}

#[inline(always)]
pub(super) fn members(unit: usize, places: u16) -> impl Iterator<Item = usize> + Clone {
    let all = &TABLES.1[unit];
    ones(places).map(|place| all[place % 16].into())
}

/// The first unit that two nodes share.
#[inline]
pub(super) fn shared_unit(one: usize, other: usize) -> Option<usize> {
    homes(one)
        .into_iter()
        .zip(homes(other))
        .find_map(|((own, _), (theirs, _))| (own == theirs).then_some(own))
}

#[inline(always)]
pub(super) fn has_several(places: u16) -> bool {
    places & places.wrapping_sub(1) != 0
}

#[inline(always)]
pub(super) fn has_one(places: u16) -> bool {
    places ^ places.wrapping_sub(1) > places.wrapping_sub(1)
}

/// A node as the rest of the rater has it: its cell's bit, and its digit.
pub(super) fn to_bits(node: usize) -> (usize, usize) {
    (cell_at(node / 81, node / 9 % 9), node % 9)
}

/// The places that each unit has left. Those of a solved cell may have its digit, or nothing.
#[derive(Clone)]
pub(super) struct Units(pub [u16; UNITS]);

impl Units {
    pub fn of(board: &Board) -> Units {
        let mut units = Units([0; UNITS]);
        for (digit, &places) in board.places.iter().enumerate() {
            for cell in each(places).map(to_cell) {
                homes(81 * cell.row + 9 * cell.column + digit)
                    .into_iter()
                    .for_each(|(unit, bit)| units.0[unit] |= bit);
            }
        }
        units
    }

    #[inline(always)]
    pub fn cells(&self) -> &[u16; 81] {
        self.0.first_chunk().expect("the cells come first")
    }

    #[inline(always)]
    pub fn members(&self, unit: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        members(unit, self.0[unit])
    }

    /// The nodes of the cells that have several.
    #[inline(always)]
    pub fn open_nodes(&self) -> impl Iterator<Item = usize> + Clone {
        (0..81).filter(|&cell| has_several(self.0[cell])).flat_map(|cell| self.members(cell))
    }

    /// The other nodes of a node's units. One may come twice.
    #[inline(always)]
    pub fn rivals(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        homes(node).into_iter().flat_map(|(unit, bit)| members(unit, self.0[unit] & !bit))
    }

    /// Sudoku Explainer's multiple chains pass over cells with two candidates, and so over the houses that start with one.
    #[inline]
    pub fn allows_multiple(&self, unit: usize) -> bool {
        count(self.0[first_member(unit, self.0[unit]) / 9]) > 2
    }

    #[inline(always)]
    pub fn erase(&mut self, node: usize) {
        homes(node).into_iter().for_each(|(unit, bit)| self.0[unit] &= !bit);
    }
}

/// That a node is true, or that it is false.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Claim(pub u16);

impl Claim {
    pub const COUNT: usize = 2 * NODES;

    #[inline(always)]
    pub fn new(node: usize, is_true: bool) -> Claim {
        Claim(2 * node as u16 + u16::from(is_true))
    }

    #[inline(always)]
    pub fn node(self) -> usize {
        self.index() / 2
    }

    #[inline(always)]
    pub fn is_true(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline(always)]
    pub fn opposite(self) -> Claim {
        Claim(self.0 ^ 1)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone)]
pub(super) struct Claims(pub [u64; Claim::COUNT.div_ceil(64)]);

impl Claims {
    pub const NONE: Claims = Claims([0; _]);

    #[inline(always)]
    pub fn has(&self, claim: Claim) -> bool {
        self.0[claim.index() / 64] >> (claim.0 % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, claim: Claim) {
        self.0[claim.index() / 64] |= 1 << (claim.0 % 64);
    }

    /// Keeps those that the other has too, and says whether any are left.
    #[inline(always)]
    pub fn retain(&mut self, other: &Claims) -> bool {
        let mut any = 0;
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            *own &= other;
            any |= *own;
        }
        any != 0
    }
}

/// The numbers of the set bits of some words, rising.
#[inline(always)]
pub(super) fn for_each_bit(words: impl IntoIterator<Item = u64>, mut take: impl FnMut(usize)) {
    for (nth, mut word) in words.into_iter().enumerate() {
        while word != 0 {
            take(64 * nth + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}
