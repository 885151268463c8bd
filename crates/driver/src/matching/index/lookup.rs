//! Finds the inputs' keys in indexes, as many at a time as memory allows.
//!
//! The wanted keys are sorted as a segment's are, so each page of tags is read once at most, and only if
//! a wanted tag could be on it. A bitmap of the wanted tags then rules out nearly all tags on the page.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::pages::PAGES_AT_ONCE;
use super::segment::{Segment, TAGS_IN_A_PAGE, sorted_tags};
use super::stored::Index;
use crate::engine::Engine;
use crate::matching::keys::Key;
use crate::problem::Result;

/// With 32 bits for each wanted key, only one stored tag in 32 needs a closer look.
const BITS_FOR_EACH_KEY: usize = 32;
/// A key, its sorted tag, its result and its bits, in lists that may be half empty.
const BYTES_FOR_EACH_KEY: usize = 64;
/// More would save little reading.
const KEYS_AT_ONCE: Range<usize> = 4096..1 << 24;
const NOT_FOUND: u64 = u64::MAX;

#[derive(Default)]
pub(in crate::matching) struct Lookup {
    /// Each with the ordinal of its first record.
    indexes: Vec<(u64, Index)>,
}

impl Lookup {
    /// How many keys may wait in so much memory.
    pub fn capacity(memory: usize) -> usize {
        (memory / BYTES_FOR_EACH_KEY).clamp(KEYS_AT_ONCE.start, KEYS_AT_ONCE.end)
    }

    pub fn add(&mut self, first_ordinal: u64, index: Index) {
        self.indexes.push((first_ordinal, index));
    }

    pub fn is_empty(&self) -> bool {
        self.indexes.is_empty()
    }

    /// The index that has this ordinal, and its own number for the record.
    pub fn locate(&self, ordinal: u64) -> Option<(&Index, u64)> {
        self.indexes.iter().find_map(|(first, index)| {
            Some((index, ordinal.checked_sub(*first).filter(|&record| record < index.records)?))
        })
    }

    /// For each key, the ordinal of the first stored record that has it.
    pub fn find(&self, keys: &[Key], engine: &Engine) -> Result<impl Iterator<Item = Option<u64>> + use<>> {
        let wanted = Wanted::new(keys);
        let segments = self.indexes.iter().flat_map(|(first, index)| {
            index.segments.iter().map(move |(before, segment)| (index, first + before, segment))
        });
        let search = |(index, first, segment): (&Index, u64, &Segment)| {
            engine.watch.check()?;
            wanted.search(index, segment, first).map_err(|problem| index.blame(problem))
        };
        engine.workers.try_ordered(segments, search, Ok)?;
        Ok(wanted.found.into_iter().map(|found| Some(found.into_inner()).filter(|&found| found != NOT_FOUND)))
    }
}

struct Wanted<'a> {
    keys: &'a [Key],
    /// Each key's tag in the high half, and its position in `keys` in the low half.
    sorted: Vec<u64>,
    /// Bit `tag >> shift` is set for each wanted tag.
    bits: Vec<u64>,
    shift: u32,
    /// For each key, the least ordinal found so far.
    found: Vec<AtomicU64>,
}

impl Wanted<'_> {
    fn new(keys: &[Key]) -> Wanted<'_> {
        let bit_count = (keys.len() * BITS_FOR_EACH_KEY).next_power_of_two().max(u64::BITS as usize);
        let sorted = sorted_tags(keys);
        let shift = u32::BITS - bit_count.ilog2();
        let mut bits = vec![0; bit_count / 64];
        for bit in sorted.iter().map(|tagged| (tagged >> 32 >> shift) as usize) {
            bits[bit / 64] |= 1 << (bit % 64);
        }
        Wanted { keys, sorted, bits, shift, found: keys.iter().map(|_| NOT_FOUND.into()).collect() }
    }

    #[inline]
    fn may_have(&self, tag: u32) -> bool {
        let bit = (tag >> self.shift) as usize;
        self.bits[bit / 64] >> (bit % 64) & 1 == 1
    }

    /// `first` is the ordinal of the segment's first record.
    fn search(&self, index: &Index, segment: &Segment, first: u64) -> Result<()> {
        let mut tag_reader = segment.pages.reader(&index.file);
        let mut reader = segment.pages.reader(&index.file);
        let fences = segment.fences(&mut reader)?;
        let upper = |page: usize| fences.get(page + 1).copied().unwrap_or(u32::MAX);
        let on_page: Vec<(u64, &[u64])> = (0..fences.len())
            .map(|page| (page as u64, with_tags(&self.sorted, fences[page], upper(page))))
            .filter(|(_, wanted)| !wanted.is_empty())
            .collect();
        let tags_of =
            |pages: Range<u64>| pages.start * TAGS_IN_A_PAGE..segment.keys.min(pages.end * TAGS_IN_A_PAGE);
        let runs = on_page.chunk_by(|(page, _), (next, _)| page + 1 == *next && next % PAGES_AT_ONCE != 0);
        for run in runs {
            let positions = tags_of(run[0].0..run[0].0 + run.len() as u64);
            let pages = tag_reader.numbers(0, positions)?.chunks(TAGS_IN_A_PAGE as usize);
            for (tags, &(page, wanted)) in pages.zip(run) {
                let tags = tags.iter().copied().map(u32::from_le_bytes).zip(page * TAGS_IN_A_PAGE..);
                for (tag, nth) in tags.filter(|&(tag, _)| self.may_have(tag)) {
                    let candidates = with_tags(wanted, tag, tag);
                    if !candidates.is_empty() {
                        let (key, record) = segment.entry(nth, tag, &mut reader)?;
                        self.note(candidates, key, first + record);
                    }
                }
            }
        }
        Ok(())
    }

    fn note(&self, candidates: &[u64], key: Key, ordinal: u64) {
        for position in candidates.iter().map(|&tagged| tagged as u32 as usize) {
            if self.keys[position] == key {
                self.found[position].fetch_min(ordinal, Relaxed);
            }
        }
    }
}

/// Those of some sorted keys whose tags lie from `lower` up to `upper`.
#[inline]
fn with_tags(sorted: &[u64], lower: u32, upper: u32) -> &[u64] {
    let rest = &sorted[sorted.partition_point(|&tagged| tagged >> 32 < lower.into())..];
    match rest.first() {
        Some(&first) if first >> 32 <= upper.into() => {
            &rest[..rest.partition_point(|&tagged| tagged >> 32 <= upper.into())]
        }
        _ => &[],
    }
}
