//! Counts the distinct keys of some groups, and those that groups share, within a memory budget.
//!
//! Keys are dealt into partitions, as for [matching](super::matcher). Each is then sorted, which brings the groups
//! of a key together.

use bytemuck::{Pod, Zeroable};

use super::keys::Key;
use super::store::{List, Partitions, Store};
use crate::engine::Engine;
use crate::problem::Result;

/// The fewest entries that a round holds. Half of them must suffice for one key in every group, or
/// [`take_least`] would make no progress.
const LEAST_CAPACITY: usize = 8192;

/// How many records of one group have one key. It is packed, so its fields are compared as `{ copies }`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(2))]
struct KeyCount {
    key: [u64; 2],
    group: u16,
    records: u64,
}

pub(crate) struct Distinct {
    pub keys: u64,
    pub keys_by_group: Vec<u64>,
    /// For each two groups, the records of the first whose key the second has too. Within a group, the first record
    /// with a key does not count.
    pub shared: Vec<Vec<u64>>,
}

impl Distinct {
    fn new(groups: usize, crossed: usize) -> Distinct {
        Distinct { keys: 0, keys_by_group: vec![0; groups], shared: vec![vec![0; crossed]; crossed] }
    }

    /// Counts the entries of one key, of which no two have the same group.
    fn count(&mut self, entries: &[KeyCount]) {
        self.keys += 1;
        for entry in entries {
            let group = usize::from(entry.group);
            self.keys_by_group[group] += 1;
            let Some(shared) = self.shared.get_mut(group) else { continue };
            for other in entries.iter().map(|other| usize::from(other.group)) {
                shared[other] += entry.records - u64::from(other == group);
            }
        }
    }

    fn add(&mut self, other: &Distinct) {
        self.keys += other.keys;
        let own = self.keys_by_group.iter_mut().chain(self.shared.iter_mut().flatten());
        own.zip(other.keys_by_group.iter().chain(other.shared.iter().flatten()))
            .for_each(|(sum, count)| *sum += count);
    }
}

pub(crate) struct KeyCounter(Partitions<KeyCount>);

impl KeyCounter {
    pub fn new(memory: usize) -> KeyCounter {
        KeyCounter(Partitions::new(memory))
    }

    #[inline]
    pub fn insert(&mut self, key: Key, group: u16) -> Result<()> {
        self.0.push(key, KeyCount { key: key.0, group, records: 1 })
    }

    /// `crosses` asks for what the groups share.
    pub fn resolve(self, engine: &Engine, groups: usize, crosses: bool) -> Result<Distinct> {
        let Partitions { store, lists, spare_bytes } = self.0;
        let capacity = (spare_bytes / engine.workers.threads / size_of::<KeyCount>()).max(LEAST_CAPACITY);
        let nothing = || Distinct::new(groups, if crosses { groups } else { 0 });
        let count = |mut list: List<KeyCount>| {
            let mut distinct = nothing();
            while list.len() > 0 {
                engine.watch.check()?;
                let least = take_least(&mut list, capacity, &store)?;
                least.chunk_by(|a, b| { a.key } == { b.key }).for_each(|entries| distinct.count(entries));
            }
            Ok(distinct)
        };
        let mut all = nothing();
        engine.workers.try_ordered(lists.into_iter(), count, |some| -> Result<()> {
            all.add(&some);
            Ok(())
        })?;
        Ok(all)
    }
}

/// Takes as many of the least keys from a list as fit, sorted, with one entry for each group of a key.
fn take_least(list: &mut List<KeyCount>, capacity: usize, store: &Store) -> Result<Vec<KeyCount>> {
    let mut kept = Vec::with_capacity(capacity.min(list.len()));
    let mut reader = std::mem::replace(list, List::new(store)).into_reader();
    let mut bound = None;
    while let Some(entry) = reader.next(store)? {
        if bound.is_some_and(|bound| { entry.key } >= bound) {
            list.push(entry, store)?;
            continue;
        }
        kept.push(entry);
        if kept.len() == capacity {
            condense(&mut kept);
            if let Some(middle) = kept.get(capacity / 2).map(|entry| entry.key) {
                let first = kept.partition_point(|entry| { entry.key } < middle);
                kept.drain(first..).try_for_each(|entry| list.push(entry, store))?;
                bound = Some(middle);
            }
        }
    }
    condense(&mut kept);
    Ok(kept)
}

/// Sorts the entries, and merges those of the same key and group.
fn condense(entries: &mut Vec<KeyCount>) {
    let order = |entry: &KeyCount| (entry.key, entry.group);
    entries.sort_unstable_by_key(order);
    entries.dedup_by(|later, first| {
        let is_same = order(later) == order(first);
        first.records += if is_same { later.records } else { 0 };
        is_same
    });
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::engine::Load;
    use crate::plan::Machine;

    #[test]
    fn a_partition_that_does_not_fit_takes_several_rounds() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut counter = KeyCounter::new(0);
        let mut expected = BTreeMap::new();
        for _ in 0..10 * LEAST_CAPACITY {
            let key = rng.u64(..3 * LEAST_CAPACITY as u64) * u64::from(rng.u8(..4) > 0);
            let group = rng.usize(..2);
            counter.insert(Key([key, 0]), group as u16).unwrap();
            expected.entry(key).or_insert([0u64; 2])[group] += 1;
        }
        let engine = Engine::new(Machine::with_threads(Some(1)), Load::Light, &Default::default());
        let found = counter.resolve(&engine, 2, true).unwrap();
        let sum = |count: fn([u64; 2]) -> u64| expected.values().copied().map(count).sum::<u64>();
        assert_eq!((found.keys, found.keys_by_group[1]), (sum(|_| 1), sum(|[_, b]| b.min(1))));
        assert_eq!(found.shared[0], [sum(|[a, _]| a.saturating_sub(1)), sum(|[a, b]| a * b.min(1))]);
    }
}
