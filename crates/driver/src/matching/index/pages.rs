//! Bytes that can be read only through their checksums, of which there is one for each page.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::problem::{Problem, Result, problem};
use crate::source::read_exact_at;

pub(super) const PAGE: u64 = 4096;
const CHECKSUM: u64 = size_of::<u64>() as u64;
/// This many pages are read at a time, so that they are still in the cache when they are used.
pub(super) const PAGES_AT_ONCE: u64 = 32;

pub(super) fn damaged(how: &str) -> Problem {
    problem!("the index is damaged: {how}; restore it, or make a new one with `index add`")
}

/// Where some bytes lie in a file. Their checksums follow them.
#[derive(Clone, Copy)]
pub(super) struct Pages {
    pub start: u64,
    pub len: u64,
    /// With the page's number it seeds each checksum, so that a sound page in the wrong place is damage too.
    pub seed: u64,
}

fn checksums(bytes: &[u8], seed: u64, first_page: u64) -> Vec<u8> {
    let pages = bytes.chunks(PAGE as usize).zip(first_page..);
    pages.flat_map(|(page, nth)| xxh3_64_with_seed(page, seed.wrapping_add(nth)).to_le_bytes()).collect()
}

impl Pages {
    pub fn write(bytes: &[u8], seed: u64, out: &mut impl Write) -> io::Result<()> {
        out.write_all(bytes)?;
        out.write_all(&checksums(bytes, seed, 0))
    }

    /// Where the checksums end.
    pub fn end(self) -> u64 {
        self.start + self.len + self.len.div_ceil(PAGE) * CHECKSUM
    }

    pub fn reader(self, file: &File) -> PageReader<'_> {
        PageReader { pages: self, file, loaded: 0..0, bytes: Vec::new() }
    }

    pub fn verify(self, file: &File) -> Result<()> {
        let mut reader = self.reader(file);
        let step = PAGES_AT_ONCE * PAGE;
        let mut starts = (0..self.len).step_by(step as usize);
        starts.try_for_each(|start| reader.read(start..self.len.min(start + step)).map(drop))
    }
}

/// It keeps the pages of its last read.
pub(super) struct PageReader<'a> {
    pages: Pages,
    file: &'a File,
    loaded: Range<u64>,
    bytes: Vec<u8>,
}

impl PageReader<'_> {
    pub fn read(&mut self, range: Range<u64>) -> Result<&[u8]> {
        if range.start > range.end || range.end > self.pages.len {
            return Err(damaged("a part of it lies outside its segment"));
        }
        if range.start < self.loaded.start || range.end > self.loaded.end {
            self.load(range.start / PAGE..range.end.div_ceil(PAGE))?;
        }
        Ok(&self.bytes[(range.start - self.loaded.start) as usize..(range.end - self.loaded.start) as usize])
    }

    /// The 32-bit numbers of these positions, in a list that starts at `start`.
    pub fn numbers(&mut self, start: u64, positions: Range<u64>) -> Result<&[[u8; 4]]> {
        Ok(self.read(start + 4 * positions.start..start + 4 * positions.end)?.as_chunks().0)
    }

    fn load(&mut self, numbers: Range<u64>) -> Result<()> {
        let Pages { start, len, seed } = self.pages;
        let range = numbers.start * PAGE..len.min(numbers.end * PAGE);
        let mut stored = vec![0; ((numbers.end - numbers.start) * CHECKSUM) as usize];
        self.loaded = 0..0;
        self.bytes.resize((range.end - range.start) as usize, 0);
        read_exact_at(self.file, &mut self.bytes, start + range.start)?;
        read_exact_at(self.file, &mut stored, start + len + numbers.start * CHECKSUM)?;
        if stored != checksums(&self.bytes, seed, numbers.start) {
            let (from, to) = (start + range.start, start + range.end);
            return Err(damaged(&format!("bytes {from} to {to} have a wrong checksum")));
        }
        self.loaded = range;
        Ok(())
    }
}
