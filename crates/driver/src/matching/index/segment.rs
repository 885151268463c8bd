//! The keys and ids of some records that followed each other in one source.
//!
//! The keys are sorted by their *tag*, which is 32 of their bits. The tags lie together, apart from the
//! rest of each key, so a search reads a fifth of a segment at most. The *fences* are the first tag of each
//! page, and show which pages it can pass over.

use std::fs::File;
use std::io::{self, Write};

use xxhash_rust::xxh3::xxh3_64;

use super::pages::{PAGE, PageReader, Pages, damaged};
use crate::matching::keys::Key;
use crate::matching::strings::Strings;
use crate::problem::Result;
use crate::source::read_exact_at;
use crate::words::decode;

const NUMBER: u64 = size_of::<u32>() as u64;
/// Four numbers, and a checksum.
const HEAD: u64 = 4 * NUMBER + size_of::<u64>() as u64;
/// The other 96 bits of a key, and its record.
const REST: u64 = 4 * NUMBER;
/// A description is mostly a path. A greater length is damage, and must not cost that much memory.
const MAX_DESCRIPTION: u64 = 1 << 20;
pub(super) const TAGS_IN_A_PAGE: u64 = PAGE / NUMBER;

#[inline]
pub(super) fn tag(key: Key) -> u32 {
    (key.0[0] >> 32) as u32
}

/// A sorted number for each key: its tag in the high half, and its position in the low half. These sort much
/// faster than the keys would.
pub(super) fn sorted_tags(keys: &[Key]) -> Vec<u64> {
    let tagged = keys.iter().zip(0..).filter(|(key, _)| **key != Key::NONE);
    let mut sorted: Vec<u64> = tagged.map(|(&key, position)| u64::from(tag(key)) << 32 | position).collect();
    sorted.sort_unstable();
    sorted
}

#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub records: u64,
    /// There may be fewer keys than records: one that cannot be compared has none, and a repeated key is stored
    /// only for its first record.
    pub keys: u64,
    id_bytes: u64,
    pub pages: Pages,
}

/// `description` is empty unless the segment is the last of its source.
pub(super) fn write(keys: &[Key], ids: &Strings, description: &[u8], out: &mut impl Write) -> io::Result<()> {
    let sorted = sorted_tags(keys);
    let key_of = |tagged: u64| keys[tagged as u32 as usize];
    let mut body = Vec::with_capacity(sorted.len() * (NUMBER + REST + 1) as usize + ids.bytes.len());
    let mut firsts: Vec<u64> = Vec::with_capacity(sorted.len());
    for same_tag in sorted.chunk_by(|a, b| a >> 32 == b >> 32) {
        let start = firsts.len();
        for &tagged in same_tag {
            if firsts[start..].iter().all(|&first| key_of(first) != key_of(tagged)) {
                firsts.push(tagged);
            }
        }
    }
    let tag_bytes = |tagged: &u64| ((tagged >> 32) as u32).to_le_bytes();
    body.extend(firsts.iter().flat_map(tag_bytes));
    for &tagged in &firsts {
        let Key([low, high]) = key_of(tagged);
        body.extend(
            (u128::from(tagged as u32) << 96 | u128::from(low as u32) << 64 | u128::from(high)).to_le_bytes(),
        );
    }
    body.extend(firsts.iter().step_by(TAGS_IN_A_PAGE as usize).flat_map(tag_bytes));
    if !ids.bytes.is_empty() {
        body.extend((0..=keys.len()).flat_map(|record| ids.start(record).to_le_bytes()));
        body.extend_from_slice(&ids.bytes);
    }

    let counts = [keys.len(), firsts.len(), ids.bytes.len(), description.len()];
    let counts = counts.map(|count| (count as u32).to_le_bytes());
    let checksum = xxh3_64(&[counts.as_flattened(), description].concat());
    out.write_all(&[counts.as_flattened(), &checksum.to_le_bytes(), description].concat())?;
    Pages::write(&body, checksum, out)
}

impl Segment {
    /// The segment at `start` and its description, in an index that has `len` bytes.
    pub fn read(file: &File, start: u64, len: u64) -> Result<(Segment, Vec<u8>)> {
        let bad_head = || damaged(&format!("the segment at byte {start} has an invalid header"));
        let read = |offset: u64, count: u64| -> Result<Vec<u8>> {
            if offset + count > len {
                return Err(bad_head());
            }
            let mut bytes = vec![0; count as usize];
            read_exact_at(file, &mut bytes, offset)?;
            Ok(bytes)
        };
        let head = read(start, HEAD)?;
        let (counts, checksum) = head.split_at(4 * NUMBER as usize);
        let [records, keys, id_bytes, description_len] =
            [0, 1, 2, 3].map(|nth| u64::from(u32::from_le_bytes(counts.as_chunks().0[nth])));
        let description = read(start + HEAD, description_len.min(MAX_DESCRIPTION))?;
        let seed = xxh3_64(&[counts, &description].concat());

        let pages = Pages { start: start + HEAD + description_len, len: 0, seed };
        let mut segment = Segment { records, keys, id_bytes, pages };
        segment.pages.len =
            if id_bytes == 0 { segment.id_starts_offset() } else { segment.ids_offset() + id_bytes };
        if checksum != seed.to_le_bytes() || segment.pages.end() > len {
            return Err(bad_head());
        }
        Ok((segment, description))
    }

    pub fn tag_pages(&self) -> u64 {
        self.keys.div_ceil(TAGS_IN_A_PAGE)
    }

    fn fences_offset(&self) -> u64 {
        self.keys * (NUMBER + REST)
    }

    fn id_starts_offset(&self) -> u64 {
        self.fences_offset() + self.tag_pages() * NUMBER
    }

    fn ids_offset(&self) -> u64 {
        self.id_starts_offset() + (self.records + 1) * NUMBER
    }

    pub fn fences(&self, reader: &mut PageReader<'_>) -> Result<Vec<u32>> {
        let fences = reader.numbers(self.fences_offset(), 0..self.tag_pages())?;
        Ok(fences.iter().copied().map(u32::from_le_bytes).collect())
    }

    /// The `nth` key, which has this tag, and its record.
    pub fn entry(&self, nth: u64, tag: u32, reader: &mut PageReader<'_>) -> Result<(Key, u64)> {
        let start = self.keys * NUMBER + nth * REST;
        let rest = u128::from_le_bytes(reader.read(start..start + REST)?.as_chunks().0[0]);
        Ok((Key([u64::from(tag) << 32 | u64::from((rest >> 64) as u32), rest as u64]), (rest >> 96) as u64))
    }

    pub fn id(&self, record: u64, file: &File) -> Result<Option<String>> {
        if self.id_bytes == 0 {
            return Ok(None);
        }
        let mut reader = self.pages.reader(file);
        let bounds = reader.numbers(self.id_starts_offset(), record..record + 2)?;
        let [start, end] = [0, 1].map(|nth| self.ids_offset() + u64::from(u32::from_le_bytes(bounds[nth])));
        Ok(Some(decode(reader.read(start..end)?)).filter(|id| !id.is_empty()))
    }
}
