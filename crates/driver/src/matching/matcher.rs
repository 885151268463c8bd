//! Pairs up equal keys within a memory budget.
//!
//! Keys are dealt into partitions by some of their bits. Each partition then meets a table small enough
//! for the cache, and yields its matches in input order; those lists are merged as they are read.
//! The steps are the same whether the lists fit in memory or not.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use bytemuck::{Pod, Zeroable};

use super::keys::Key;
use super::store::{List, ListReader, Partitions, Store};
use crate::engine::Engine;
use crate::prefetch::prefetch;
use crate::problem::Result;
use crate::results::code::{Code, Codes};

/// The ordinal that stands for no record.
const NONE: u64 = u64::MAX;
/// A table holds at least this many keys, however small the memory budget.
const LEAST_CAPACITY: usize = 4096;
/// A slot has 32 bits, for a key's index and a part of the key.
const MOST_CAPACITY: usize = 1 << 28;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct KeyedRecord {
    key: Key,
    ordinal: u64,
}

/// A record, and the first ones that it matches.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Matched {
    pub ordinal: u64,
    pub(super) earlier: u64,
    pub(super) reference: u64,
}

impl Matched {
    pub fn earlier(&self) -> Option<u64> {
        (self.earlier != NONE).then_some(self.earlier)
    }

    pub fn reference(&self) -> Option<u64> {
        (self.reference != NONE).then_some(self.reference)
    }

    #[inline]
    pub fn codes(&self) -> Codes {
        Code::Duplicate.when(self.earlier().is_some()) | Code::Overlap.when(self.reference().is_some())
    }
}

pub(crate) struct Matcher(Partitions<KeyedRecord>);

impl Matcher {
    pub fn new(memory: usize) -> Matcher {
        Matcher(Partitions::new(memory))
    }

    /// The inputs' ordinals must rise. A reference's must come before any input's with the same key.
    #[inline]
    pub fn insert(&mut self, key: Key, ordinal: u64) -> Result<()> {
        self.0.push(key, KeyedRecord { key, ordinal })
    }

    /// The first `references` ordinals are only matched against.
    pub fn resolve(self, engine: &Engine, references: u64, wants_duplicates: bool) -> Result<SortedMatches> {
        let Partitions { store, lists: partitions, spare_bytes } = self.0;
        let capacity = (spare_bytes / engine.workers.threads / KeyTable::BYTES_PER_KEY)
            .clamp(LEAST_CAPACITY, MOST_CAPACITY);
        let pair_up = |table: &mut KeyTable, mut entries: List<KeyedRecord>| {
            let mut lists = Vec::new();
            // Keys that find the table full wait for another round.
            while entries.len() > 0 {
                engine.watch.check()?;
                table.reset(entries.len().min(capacity));
                let mut reader = std::mem::replace(&mut entries, List::new(&store)).into_reader();
                let mut matches = List::new(&store);
                while let Some(entry) = reader.next(&store)? {
                    if let Some(upcoming) = reader.upcoming() {
                        prefetch(&table.slots, table.home(upcoming.key));
                    }
                    let Some(firsts) = table.firsts(entry.key) else {
                        entries.push(entry, &store)?;
                        continue;
                    };
                    let earlier = if wants_duplicates { firsts.earlier } else { NONE };
                    if entry.ordinal < references {
                        firsts.reference = firsts.reference.min(entry.ordinal);
                        continue;
                    }
                    if earlier != NONE || firsts.reference != NONE {
                        let matched =
                            Matched { ordinal: entry.ordinal, earlier, reference: firsts.reference };
                        matches.push(matched, &store)?;
                    }
                    firsts.earlier = firsts.earlier.min(entry.ordinal);
                }
                lists.push(matches.into_reader());
            }
            Ok(lists)
        };
        let mut lists = Vec::new();
        let collect = |found: Result<Vec<_>>| match found {
            Ok(found) => {
                lists.extend(found);
                ControlFlow::Continue(())
            }
            Err(problem) => ControlFlow::Break(problem),
        };
        let flow = engine.workers.ordered(partitions.into_iter(), KeyTable::default, pair_up, collect);
        flow.break_value().map_or(Ok(()), Err)?;
        let mut sorted = SortedMatches { store, lists, heads: BinaryHeap::new() };
        (0..sorted.lists.len()).try_for_each(|list| sorted.advance(list))?;
        Ok(sorted)
    }
}

/// The first audited record and the first reference record that have a key.
struct Firsts {
    key: Key,
    earlier: u64,
    reference: u64,
}

/// A hash table with open addressing. Keys are hashes already. A slot is only an index into `keys`, so the slots
/// stay in cache. Its unused high bits hold a part of the key, so that most probes need not look at `keys`.
#[derive(Default)]
struct KeyTable {
    slots: Vec<u32>,
    keys: Vec<Firsts>,
    capacity: usize,
}

impl KeyTable {
    /// Most slots stay empty, so that probes are short.
    const SLOTS_PER_KEY: usize = 4;
    /// Rounding the slots up to a power of two may double them.
    const BYTES_PER_KEY: usize = size_of::<Firsts>() + 2 * KeyTable::SLOTS_PER_KEY * size_of::<u32>();
    const EMPTY: u32 = u32::MAX;

    fn reset(&mut self, capacity: usize) {
        self.capacity = capacity;
        self.keys.clear();
        self.keys.reserve_exact(capacity);
        self.slots.clear();
        self.slots.resize((KeyTable::SLOTS_PER_KEY * capacity).next_power_of_two(), KeyTable::EMPTY);
    }

    #[inline]
    fn home(&self, key: Key) -> usize {
        key.0[0] as usize & (self.slots.len() - 1)
    }

    /// The key's entry, which is added if need be. `None` if there is no room for that.
    #[inline]
    fn firsts(&mut self, key: Key) -> Option<&mut Firsts> {
        let mask = self.slots.len() - 1;
        let mut slot = self.home(key);
        let tag = (key.0[0] >> 32) as usize & !mask;
        while self.slots[slot] != KeyTable::EMPTY {
            let index = self.slots[slot] as usize ^ tag;
            if index <= mask && self.keys[index].key == key {
                return Some(&mut self.keys[index]);
            }
            slot = (slot + 1) & mask;
        }
        if self.keys.len() == self.capacity {
            return None;
        }
        self.slots[slot] = (self.keys.len() | tag) as u32;
        self.keys.push(Firsts { key, earlier: NONE, reference: NONE });
        self.keys.last_mut()
    }
}

/// All matches, in input order.
pub(crate) struct SortedMatches {
    store: Store,
    lists: Vec<ListReader<Matched>>,
    heads: BinaryHeap<Reverse<(Matched, usize)>>,
}

impl SortedMatches {
    fn advance(&mut self, list: usize) -> Result<()> {
        if let Some(head) = self.lists[list].next(&self.store)? {
            self.heads.push(Reverse((head, list)));
        }
        Ok(())
    }

    pub fn next_before(&mut self, ordinal: u64) -> Result<Option<Matched>> {
        let Some(&Reverse((head, list))) = self.heads.peek() else { return Ok(None) };
        if head.ordinal >= ordinal {
            return Ok(None);
        }
        self.heads.pop();
        self.advance(list)?;
        Ok(Some(head))
    }
}
