//! A string of bytes for every record of the first pass: its id or its grid, which a later twin's finding needs.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Mutex;

use tempfile::SpooledTempFile;

use crate::lock::lock;
use crate::problem::Result;
use crate::record::Records;
use crate::temporary;

/// The strings go to a temporary file once they take this part of the memory.
const MEMORY_ONE_IN: usize = 16;

/// The strings of some records that follow each other.
#[derive(Default)]
pub(crate) struct Strings {
    /// Where each ends in `bytes`, up to the last record that may have one.
    ends: Vec<u32>,
    pub(super) bytes: Vec<u8>,
}

impl Strings {
    /// Where a record's string starts, and that of the one before it ends.
    #[inline]
    pub(super) fn start(&self, record: usize) -> u32 {
        self.ends[..record.min(self.ends.len())].last().copied().unwrap_or(0)
    }

    /// It is empty if the record has none.
    #[inline]
    pub(super) fn get(&self, record: usize) -> &[u8] {
        &self.bytes[self.start(record) as usize..self.start(record + 1) as usize]
    }

    /// Sets the string of a record. Records must come in rising order.
    #[inline]
    pub(super) fn set(&mut self, record: usize, string: &[u8]) {
        if !string.is_empty() {
            self.ends.resize(record, self.bytes.len() as u32);
            self.bytes.extend_from_slice(string);
            self.ends.push(self.bytes.len() as u32);
        }
    }

    /// Adds the ids of a batch that follows `before` records.
    pub(super) fn add_ids(&mut self, before: usize, records: &Records<'_>) {
        if records.has_ids() {
            self.ends.resize(before, self.bytes.len() as u32);
            for index in 0..records.len() {
                records.write_id(index, &mut self.bytes);
                self.ends.push(self.bytes.len() as u32);
            }
        }
    }
}

/// Where the strings of a piece are stored: a zero, their ends, and their bytes.
struct StoredPiece {
    first_ordinal: u64,
    count: u64,
    offset: u64,
}

pub(super) struct StringLog {
    file: Mutex<SpooledTempFile>,
    pieces: Vec<StoredPiece>,
}

impl StringLog {
    pub fn new(memory: usize) -> StringLog {
        StringLog { file: Mutex::new(SpooledTempFile::new(memory / MEMORY_ONE_IN)), pieces: Vec::new() }
    }

    pub fn append(&mut self, first_ordinal: u64, strings: &Strings) -> Result<()> {
        if strings.bytes.is_empty() {
            return Ok(());
        }
        let file = &mut *lock(&self.file);
        self.pieces.push(StoredPiece {
            first_ordinal,
            count: strings.ends.len() as u64,
            offset: file.stream_position()?,
        });
        let parts = [bytemuck::bytes_of(&0u32), bytemuck::cast_slice(&strings.ends), &strings.bytes];
        parts.iter().try_for_each(|part| file.write_all(part)).map_err(temporary::explain)
    }

    pub fn get(&self, ordinal: u64) -> Option<Vec<u8>> {
        let piece =
            self.pieces[..self.pieces.partition_point(|piece| piece.first_ordinal <= ordinal)].last()?;
        let nth = Some(ordinal - piece.first_ordinal).filter(|&nth| nth < piece.count)?;
        let file = &mut *lock(&self.file);
        let width = size_of::<u32>() as u64;
        let mut read_at = |offset: u64, buffer: &mut [u8]| -> io::Result<()> {
            file.seek(SeekFrom::Start(piece.offset + offset))?;
            file.read_exact(buffer)
        };
        let mut bounds = [0u32; 2];
        read_at(nth * width, bytemuck::cast_slice_mut(&mut bounds)).ok()?;
        let mut string = vec![0; (bounds[1] - bounds[0]) as usize];
        read_at((piece.count + 1) * width + u64::from(bounds[0]), &mut string).ok()?;
        (!string.is_empty()).then_some(string)
    }
}
