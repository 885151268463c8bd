//! Which part each record goes to. Records that match have the same key, and all that follows depends only on the key.
//!
//! Users keep their splits, so the part that a key gets for a seed must never change.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::options::Share;
use crate::matching::{Key, Partitions};
use crate::problem::{Result, bail};
use crate::watch::Watch;
use crate::words::grouped;

/// A column with more values than this is an id or a measurement.
const MOST_STRATA: usize = 10_000;

/// Deals each key by itself, so that adding records never moves an old one.
pub(super) struct Lottery {
    seed: u64,
    /// The share of each part. They add up to 1.
    shares: Vec<f64>,
    /// The largest draw of each part but the last.
    bounds: Vec<u64>,
}

impl Lottery {
    pub fn new(parts: &[Share], seed: u64) -> Lottery {
        let total: f64 = parts.iter().map(|part| part.weight).sum();
        let shares: Vec<f64> = parts.iter().map(|part| part.weight / total).collect();
        let bound = |parts: usize| (shares[..parts].iter().sum::<f64>() * u64::MAX as f64) as u64;
        Lottery { seed, bounds: (1..shares.len()).map(bound).collect(), shares }
    }

    #[inline]
    fn draw(&self, Key([low, high]): Key) -> u64 {
        xxh3_64_with_seed(&(u128::from(high) << 64 | u128::from(low)).to_le_bytes(), self.seed)
    }

    /// How many parts there are.
    pub fn parts(&self) -> usize {
        self.shares.len()
    }

    pub fn parts_of(&self, keys: &[Key]) -> Vec<u8> {
        let part_of = |draw: u64| self.bounds.iter().map(|&bound| u8::from(draw > bound)).sum::<u8>();
        keys.iter().map(|&key| part_of(self.draw(key))).collect()
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Ticket {
    /// Records that match have the same draw. If two others do by chance, they merely stay together too.
    draw: u64,
    ordinal: u64,
    stratum: u64,
}

/// Deals the groups of matching records in a random order, each to the part that lacks most of its stratum.
pub(super) struct StratifiedDeal<'a> {
    lottery: &'a Lottery,
    tickets: Partitions<Ticket>,
    /// For each stratum, the records that each part has so far.
    dealt: HashMap<u64, Vec<u64>>,
    records: u64,
}

impl<'a> StratifiedDeal<'a> {
    pub fn new(lottery: &'a Lottery, memory: usize) -> StratifiedDeal<'a> {
        StratifiedDeal { lottery, tickets: Partitions::new(memory), dealt: HashMap::default(), records: 0 }
    }

    /// Takes the next record.
    pub fn add(&mut self, key: Key, stratum: u64) -> Result<()> {
        self.dealt.entry(stratum).or_insert_with(|| vec![0; self.lottery.shares.len()]);
        if self.dealt.len() > MOST_STRATA {
            bail!(
                "--stratify: the column has more than {} different values; name one with fewer",
                grouped(MOST_STRATA as u64)
            );
        }
        let draw = self.lottery.draw(key);
        let ordinal = self.records;
        self.records += 1;
        self.tickets.push(Key([draw; 2]), Ticket { draw, ordinal, stratum })
    }

    /// The part of each record.
    pub fn finish(mut self, watch: &Watch) -> Result<Vec<u8>> {
        let shares = &self.lottery.shares;
        let mut parts = vec![0; self.records as usize];
        let mut totals = vec![0; shares.len()];
        let Partitions { store, lists, .. } = self.tickets;
        let mut tickets = Vec::new();
        for list in lists {
            watch.check()?;
            let mut reader = list.into_reader();
            tickets.clear();
            while let Some(ticket) = reader.next(&store)? {
                tickets.push(ticket);
            }
            tickets.sort_unstable_by_key(|ticket| (ticket.draw, ticket.ordinal));
            for group in tickets.chunk_by(|a, b| a.draw == b.draw) {
                let own = &self.dealt[&group[0].stratum];
                let in_stratum: u64 = own.iter().sum();
                let in_all: u64 = totals.iter().sum();
                // A part's overall shortfall counts too, or every stratum with one record would go to the largest part.
                let lack = |part: usize| {
                    let due = shares[part] * (in_stratum + in_all + 2 * group.len() as u64) as f64;
                    due - (own[part] + totals[part]) as f64
                };
                let part = (0..shares.len()).max_by(|&a, &b| lack(a).total_cmp(&lack(b))).unwrap_or_default();
                totals[part] += group.len() as u64;
                for ticket in group {
                    parts[ticket.ordinal as usize] = part as u8;
                    self.dealt.entry(ticket.stratum).and_modify(|dealt| dealt[part] += 1);
                }
            }
        }
        Ok(parts)
    }
}
