//! The constraints of a puzzle, and which cells they tie together.

use super::board::ContradictionSource;
use super::sums::CageList;
use crate::cages::{DigitSets, SetBlock};
use crate::geometry::{UnitCells, lines};
use crate::size::{MAX_CELLS, MAX_SIDE};
use crate::{Geometry, Size, Unit};

/// A set of cells or of constraints.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bits([u64; 4]);

impl Bits {
    pub const NONE: Bits = Bits([0; 4]);
    pub const ALL: Bits = Bits([u64::MAX; 4]);
    const LEN: usize = 256;

    #[inline(always)]
    pub fn of(members: &[u8]) -> Bits {
        let mut bits = Bits::NONE;
        members.iter().for_each(|&member| bits.insert(member.into()));
        bits
    }

    #[inline(always)]
    pub fn insert(&mut self, member: usize) {
        self.0[member / 64 % 4] |= 1 << (member % 64);
    }

    #[inline(always)]
    pub fn remove(&mut self, member: usize) {
        self.0[member / 64 % 4] &= !(1 << (member % 64));
    }

    #[inline(always)]
    pub fn has(&self, member: u8) -> bool {
        self.0[usize::from(member / 64)] >> (member % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn or(self, other: Bits) -> Bits {
        Bits(std::array::from_fn(|nth| self.0[nth] | other.0[nth]))
    }

    #[inline(always)]
    pub fn and(self, other: Bits) -> Bits {
        Bits(std::array::from_fn(|nth| self.0[nth] & other.0[nth]))
    }

    #[inline(always)]
    pub fn first_from(&self, start: usize) -> Option<usize> {
        let mut mask = u64::MAX << (start % 64);
        for nth in start / 64..4 {
            if self.0[nth] & mask != 0 {
                return Some(64 * nth + (self.0[nth] & mask).trailing_zeros() as usize);
            }
            mask = u64::MAX;
        }
        None
    }

    #[inline(always)]
    pub fn iter(mut self) -> impl Iterator<Item = u8> {
        let mut nth = 0;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                while *self.0.get(nth)? == 0 {
                    nth += 1;
                }
                let word = self.0[nth];
                self.0[nth] &= word - 1;
                Some((64 * nth + word.trailing_zeros() as usize) as u8)
            },
        )
    }
}

#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// The cells have each digit once.
    House,
    /// No two cells that follow each other have consecutive digits.
    NonConsecutive,
    /// The cells have different digits. Unless there are no `sets`, they have one of those, which all have this sum.
    Cage { sum: i32, sets: &'static [SetBlock] },
    /// The first cells are `added`, the others are subtracted, and that gives the total.
    Balance { added: u8, total: i32 },
}

pub(super) struct Constraint {
    pub rule: Rule,
    cells: [u8; MAX_SIDE],
    len: u8,
}

impl Constraint {
    #[inline(always)]
    pub fn cells(&self) -> &[u8] {
        &self.cells[..usize::from(self.len).min(MAX_SIDE)]
    }
}

pub(super) struct Network {
    pub size: Size,
    /// A bit for each digit.
    pub digits: u16,
    /// The rows, the columns and the regions, and then any other houses.
    pub houses: Vec<UnitCells>,
    pub constraints: Vec<Constraint>,
    /// For each cell, the constraints that it is in.
    pub watchers: Box<[Bits; MAX_CELLS]>,
    /// For each cell, those that must differ from it.
    pub peers: Box<[Bits; MAX_CELLS]>,
    /// The same, but without regard to cages.
    pub peer_lists: Vec<Vec<u8>>,
    pub known: Vec<KnownCell>,
    without_cages: Snapshot,
}

/// A cell whose value follows from a sum alone.
#[derive(Clone, Copy)]
pub(super) struct KnownCell {
    pub cell: u8,
    /// It is 0 if no digit would give the sum.
    pub value: u8,
}

/// Enough of a network to return to it when the next puzzle has other cages.
#[derive(Default)]
struct Snapshot {
    constraint_count: usize,
    watchers: Vec<Bits>,
    peers: Vec<Bits>,
}

impl Network {
    /// The network of a geometry without its cages.
    pub fn new(geometry: &Geometry) -> Network {
        let size = geometry.size();
        let houses = geometry.houses_for_search();
        let mut network = Network {
            size,
            digits: u16::MAX >> (MAX_SIDE - size.side()),
            houses: houses.clone(),
            constraints: Vec::new(),
            watchers: Box::new([Bits::NONE; _]),
            peers: Box::new([Bits::NONE; _]),
            peer_lists: Vec::new(),
            known: Vec::new(),
            without_cages: Snapshot::default(),
        };
        for house in houses {
            network.add(Rule::House, house.cells());
            network.make_peers(house.cells());
        }
        for pair in geometry.variant().pairs(size).into_iter().filter(|pair| pair.unit != Unit::Neighbours) {
            network.make_peers(&pair.cells.map(|cell| cell as u8));
        }
        if geometry.variant().non_consecutive {
            for line in lines(size) {
                network.add(Rule::NonConsecutive, line.cells());
            }
        }
        let watchers = &network.watchers[..size.cells()];
        let peers = &network.peers[..size.cells()];
        network.peer_lists = peers.iter().map(|peers| peers.iter().collect()).collect();
        network.without_cages = Snapshot {
            constraint_count: network.constraints.len(),
            watchers: watchers.to_vec(),
            peers: peers.to_vec(),
        };
        network
    }

    /// Adds the constraints of these cages, in place of any earlier ones.
    #[inline(always)]
    pub fn set_cages(&mut self, cages: &CageList) {
        let Snapshot { constraint_count, watchers, peers } = &self.without_cages;
        self.constraints.truncate(*constraint_count);
        self.watchers[..watchers.len()].copy_from_slice(watchers);
        self.peers[..peers.len()].copy_from_slice(peers);
        self.known.clear();

        for (cells, _) in cages.iter() {
            self.make_peers(cells);
        }
        for (cells, sum) in cages.iter() {
            match sum {
                Some(sum) => self.add_sum(cells, cells.len(), sum),
                None if cells.len() > 1 => self.add(Rule::Cage { sum: 0, sets: &[] }, cells),
                None => {}
            }
        }
    }

    /// Says that the first cells, less the others, add up to a total.
    #[inline(always)]
    pub fn add_sum(&mut self, cells: &[u8], added: usize, total: i32) {
        let differ = |(nth, &cell): (usize, &u8)| {
            cells[..nth].iter().all(|&other| self.peers[usize::from(cell)].has(other))
        };
        let sets = DigitSets::of(self.size).with(cells.len(), total.max(0) as u32);
        match *cells {
            [cell] if added == 1 => {
                self.known.push(KnownCell { cell, value: if sets.is_empty() { 0 } else { total as u8 } })
            }
            _ if added == cells.len() && !sets.is_empty() && cells.iter().enumerate().all(differ) => {
                self.add(Rule::Cage { sum: total, sets }, cells)
            }
            _ => self.add(Rule::Balance { added: added as u8, total }, cells),
        }
    }

    /// There is always room for the houses and the cages. A derived sum may not fit, but dropping it is safe, since it
    /// follows from the others.
    #[inline(always)]
    fn add(&mut self, rule: Rule, members: &[u8]) {
        if self.constraints.len() < Bits::LEN {
            let mut cells = [0; MAX_SIDE];
            for (cell, &member) in cells.iter_mut().zip(members) {
                *cell = member;
                self.watchers[usize::from(member)].insert(self.constraints.len());
            }
            self.constraints.push(Constraint { rule, cells, len: members.len() as u8 });
        }
    }

    #[inline(always)]
    fn make_peers(&mut self, cells: &[u8]) {
        let all = Bits::of(cells);
        for cell in cells.iter().map(|&cell| usize::from(cell)) {
            self.peers[cell] = self.peers[cell].or(all);
            self.peers[cell].remove(cell);
        }
    }

    /// How many constraints there are without the cages.
    #[inline(always)]
    pub fn plain_len(&self) -> usize {
        self.without_cages.constraint_count
    }

    /// Before any contradiction, the best cells to guess are those in many short sums.
    #[inline(always)]
    pub fn first_weights(&self) -> [f32; MAX_CELLS] {
        let mut weights = [1.0; MAX_CELLS];
        for sum in &self.constraints[self.without_cages.constraint_count..] {
            let weight = 1.0 / f32::from(sum.len);
            sum.cells().iter().for_each(|&cell| weights[usize::from(cell)] += weight);
        }
        weights
    }

    #[inline(always)]
    pub fn cells_of<'a>(&'a self, source: &'a ContradictionSource) -> &'a [u8] {
        match source {
            ContradictionSource::Cell(cell) => std::slice::from_ref(cell),
            ContradictionSource::Constraint(nth) => self.constraints[*nth].cells(),
        }
    }
}
