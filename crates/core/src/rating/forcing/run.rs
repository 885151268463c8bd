//! One run: it assumes a claim, and records what follows in the order that Sudoku Explainer finds it.
//!
//! A true node makes the other members of its units false. A false node makes the last other member of a unit true, and
//! is then erased from a copy of the candidates. True nodes are followed first.

use std::ops::Range;

use super::units::{Claim, Units, first_member, for_each_bit, has_one, homes, members};

/// A bit for each record of a run that stops at a contradiction. It has one record for each candidate at most, and no
/// puzzle with one solution has this many candidates.
type Proof = [u64; 8];

pub(super) const NO_CAUSE: u32 = u32::MAX;

/// What a run may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Links {
    /// Whether a true node makes the other digits of its cell false.
    pub weak_in_cells: bool,
    /// For a cell, a box, a row and a column, whether a false node makes the last other member true.
    pub strong: [bool; 4],
    /// Whether false nodes are erased. A run that erases nothing goes on after a contradiction.
    pub erases: bool,
}

impl Links {
    pub const ONE_DIGIT: Links =
        Links { weak_in_cells: false, strong: [false, true, true, true], erases: false };
    pub const IN_CELLS: Links =
        Links { weak_in_cells: true, strong: [true, false, false, false], erases: false };
    pub const MIXED: Links = Links { weak_in_cells: true, strong: [true; 4], erases: false };
    pub const NISHIO: Links = Links { erases: true, ..Links::ONE_DIGIT };
    pub const DYNAMIC: Links = Links { erases: true, ..Links::MIXED };
}

#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    pub claim: Claim,
    /// The records in its proof, with itself.
    pub size: u16,
    /// If the run erases: which proof has its ancestors. Otherwise, which record is its one parent.
    from: u16,
    /// The unit in which a true node is the last, or the number of the inner step that has removed a false one.
    pub cause: u32,
}

/// What a finished run has recorded.
#[derive(Clone, Copy)]
pub(super) struct Trace<'a> {
    pub records: &'a [Record],
    /// Empty unless it erases.
    pub proofs: &'a [Proof],
}

impl Trace<'_> {
    /// Calls `take` with a record and with each of its ancestors.
    #[inline]
    pub fn for_proof(self, mut index: usize, mut take: impl FnMut(Record)) {
        if let Some(mut proof) = self.proofs.get(usize::from(self.records[index].from)).copied() {
            insert(&mut proof, index);
            return for_each_bit(proof, |ancestor| take(self.records[ancestor]));
        }
        take(self.records[index]);
        while index > 0 {
            index = self.records[index].from.into();
            take(self.records[index]);
        }
    }
}

/// The traces of many runs.
#[derive(Default)]
pub(super) struct TraceStore {
    records: Vec<Record>,
    proofs: Vec<Proof>,
}

/// Where one trace is in a [`TraceStore`].
#[derive(Clone)]
pub(super) struct TraceRanges {
    records: Range<usize>,
    proofs: Range<usize>,
}

impl TraceStore {
    pub fn add(&mut self, Trace { records, proofs }: Trace<'_>) -> TraceRanges {
        let first_record = self.records.len();
        let first_proof = self.proofs.len();
        self.records.extend_from_slice(records);
        self.proofs.extend_from_slice(proofs);
        TraceRanges { records: first_record..self.records.len(), proofs: first_proof..self.proofs.len() }
    }

    #[inline]
    pub fn get(&self, TraceRanges { records, proofs }: &TraceRanges) -> Trace<'_> {
        Trace { records: &self.records[records.clone()], proofs: &self.proofs[proofs.clone()] }
    }

    pub fn clear(&mut self) {
        self.records.clear();
        self.proofs.clear();
    }
}

#[inline(always)]
fn insert(proof: &mut Proof, index: usize) {
    proof[index / 64 % proof.len()] |= 1 << (index % 64);
}

/// The ancestors that some claims share, and how many they are.
#[derive(Clone, Copy)]
pub(super) struct Premises {
    proof: u16,
    size: u16,
}

/// Tables have this many entries, so that an index needs no check. A run records no claim twice.
const ROOM: usize = Claim::COUNT.next_power_of_two();

pub(crate) struct Run {
    links: Links,
    /// The candidates that it has started from, and those that it has not erased.
    base: Units,
    pub(super) copy: Units,
    records: [Record; ROOM],
    len: usize,
    proofs: Vec<Proof>,
    /// For each claim, one more than the index of its record, or 0.
    places: [u16; ROOM],
    /// The records of the false nodes and of the true ones, and which of them wait.
    queues: [([u16; ROOM], Range<usize>); 2],
    /// The record that the last one contradicts. That last one does not count as recorded.
    pub(super) contradicted: Option<usize>,
}

impl Run {
    pub(super) fn new() -> Box<Run> {
        let none = Units([0; _]);
        Box::new(Run {
            links: Links::MIXED,
            base: none.clone(),
            copy: none,
            records: [Record::default(); ROOM],
            len: 0,
            proofs: Vec::new(),
            places: [0; ROOM],
            queues: [([0; ROOM], 0..0), ([0; ROOM], 0..0)],
            contradicted: None,
        })
    }

    /// Sets the grid of the next runs.
    pub(super) fn set_base(&mut self, base: &Units) {
        self.base = base.clone();
        self.copy = base.clone();
    }

    pub(super) fn start(&mut self, links: Links, assumption: Claim) {
        self.records[..self.len].iter().for_each(|record| self.places[record.claim.index() % ROOM] = 0);
        if self.links.erases {
            self.copy = self.base.clone();
        }
        self.links = links;
        self.len = 0;
        self.contradicted = None;
        (self.queues[0].1, self.queues[1].1) = (0..0, 0..0);
        self.proofs.clear();
        self.proofs.extend(links.erases.then_some([1, 0, 0, 0, 0, 0, 0, 0]));
        self.record(Record { claim: assumption, size: 1, from: 0, cause: NO_CAUSE });
    }

    pub(super) fn trace(&self) -> Trace<'_> {
        Trace { records: &self.records[..self.len], proofs: &self.proofs }
    }

    #[inline(always)]
    pub(super) fn index_of(&self, claim: Claim) -> Option<usize> {
        usize::from(self.places[claim.index() % ROOM]).checked_sub(1)
    }

    /// Records a claim unless it is known, and says whether the run goes on. Which are known is hard to predict, so
    /// that takes no branch.
    #[inline(always)]
    fn record(&mut self, record: Record) -> bool {
        let claim = record.claim;
        let index = self.len;
        self.records[index % ROOM] = record;
        if self.links.erases && self.index_of(claim.opposite()).is_some() {
            self.contradicted = self.index_of(claim.opposite());
            self.len = index + 1;
            return false;
        }
        let place = &mut self.places[claim.index() % ROOM];
        let (queue, waiting) = &mut self.queues[usize::from(claim.is_true())];
        let is_new = *place == 0;
        *place = std::hint::select_unpredictable(is_new, index as u16 + 1, *place);
        queue[waiting.end % ROOM] = index as u16;
        waiting.end += usize::from(is_new);
        self.len += usize::from(is_new);
        true
    }

    #[inline(always)]
    fn next(&mut self, is_true: bool) -> Option<(usize, Record)> {
        let (queue, waiting) = &mut self.queues[usize::from(is_true)];
        let index = usize::from(queue[waiting.next()? % ROOM]);
        Some((index, self.records[index % ROOM]))
    }

    /// Follows the queued claims, until none is left or two records contradict each other.
    #[inline(always)]
    pub(crate) fn follow(&mut self) {
        let Links { weak_in_cells, strong, erases } = self.links;
        loop {
            while let Some((index, Record { claim, size, from, .. })) = self.next(true) {
                let from = if erases { from } else { index as u16 };
                for &(unit, bit) in &homes(claim.node())[usize::from(!weak_in_cells)..] {
                    for rival in members(unit, self.copy.0[unit] & !bit) {
                        if !self.record(Record {
                            claim: Claim::new(rival, false),
                            size: size + 1,
                            from,
                            cause: NO_CAUSE,
                        }) {
                            return;
                        }
                    }
                }
            }
            let Some((index, Record { claim, size, .. })) = self.next(false) else { return };
            let units = homes(claim.node());
            let mut with_one = 0u32;
            for (kind, (unit, bit)) in units.into_iter().enumerate() {
                let others = self.copy.0[unit] & !bit;
                with_one |= u32::from(has_one(others) & strong[kind]) << kind;
                self.copy.0[unit] &= if erases { !bit } else { u16::MAX };
            }
            while with_one != 0 {
                let (unit, bit) = units[with_one.trailing_zeros() as usize % 4];
                with_one &= with_one - 1;
                let last = self.copy.0[unit] & !bit;
                let claim = Claim::new(first_member(unit, last), true);
                let cause = unit as u32;
                let record = if !erases {
                    Record { claim, size: size + 1, from: index as u16, cause }
                } else if self.index_of(claim).is_none() {
                    // A true node is in its own proof, which the false nodes after it share.
                    let mut proof = self.erased_from(unit, !last);
                    insert(&mut proof, self.len);
                    let Premises { proof: from, size } = self.keep(proof);
                    Record { claim, size, from, cause }
                } else {
                    continue;
                };
                if !self.record(record) {
                    return;
                }
            }
        }
    }

    /// The proofs of the members that have been erased from some places of a unit.
    #[inline(always)]
    fn erased_from(&self, unit: usize, places: u16) -> Proof {
        let mut all = Proof::default();
        for node in members(unit, self.base.0[unit] & !self.copy.0[unit] & places) {
            let index = self.index_of(Claim::new(node, false)).unwrap_or(0);
            let proof = &self.proofs[usize::from(self.records[index % ROOM].from)];
            all = std::array::from_fn(|nth| {
                all[nth] | proof[nth] | u64::from(index / 64 == nth) << (index % 64)
            });
        }
        all
    }

    #[inline(always)]
    fn keep(&mut self, proof: Proof) -> Premises {
        self.proofs.push(proof);
        Premises {
            proof: self.proofs.len() as u16 - 1,
            size: proof.iter().map(|word| word.count_ones() as u16).sum(),
        }
    }

    /// Makes nodes false because of what has been erased from some places, and says whether any of that is new. If nothing
    /// has been erased there, the grid itself would allow the removal, and so it does not count.
    pub(super) fn remove(
        &mut self,
        nodes: &[u16],
        reasons: impl Iterator<Item = (usize, u16)>,
        cause: u32,
    ) -> bool {
        let claims = || nodes.iter().map(|&node| Claim::new(node.into(), false));
        if self.contradicted.is_some() || claims().all(|claim| self.index_of(claim).is_some()) {
            return false;
        }
        let mut proof = Proof::default();
        for (unit, places) in reasons.filter(|&(unit, _)| self.base.0[unit] != self.copy.0[unit]) {
            let more = self.erased_from(unit, places);
            proof = std::array::from_fn(|nth| proof[nth] | more[nth]);
        }
        let Premises { proof: from, size } = self.keep(proof);
        if size > 0 {
            claims().all(|claim| self.record(Record { claim, size: size + 1, from, cause }));
        }
        size > 0
    }
}
