//! The first bytes of an index, which are the only ones that are ever overwritten.

use std::fs::File;
use std::io::{Seek, Write};

use xxhash_rust::xxh3::xxh3_64;

use super::pages::damaged;
use crate::choices::Match;
use crate::problem::{Result, bail};
use crate::source::{INDEX_MAGIC, read_exact_at};

pub(super) const VERSION: u32 = 1;
/// Each is stored as its position here.
const KINDS: [Match; 3] = [Match::Exact, Match::Equivalent, Match::Solution];

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub kind: Match,
    /// The length of the index in bytes, this header included.
    pub len: u64,
}

impl Header {
    pub const LEN: u64 = 40;

    pub fn is_at_start_of(file: &File) -> bool {
        let mut magic = [0; INDEX_MAGIC.len()];
        read_exact_at(file, &mut magic, 0).is_ok() && magic == *INDEX_MAGIC
    }

    pub fn read(file: &File) -> Result<Header> {
        if !Header::is_at_start_of(file) {
            bail!("this is not a sudoku-audit index, or its start is damaged");
        }
        if file.metadata()?.len() < Header::LEN {
            return Err(damaged("it is cut short"));
        }
        // An add may be halfway through writing the header. So a wrong checksum means damage only if a second
        // read gives the same bytes.
        let mut bytes = [0; Header::LEN as usize];
        let mut before = None;
        while before.replace(bytes) != Some(bytes) {
            read_exact_at(file, &mut bytes, 0)?;
            let (fields, checksum) = bytes.split_at(bytes.len() - size_of::<u64>());
            if checksum == xxh3_64(fields).to_le_bytes() {
                return Header::parse(&fields[INDEX_MAGIC.len()..]);
            }
        }
        Err(damaged("its header has a wrong checksum"))
    }

    fn parse(fields: &[u8]) -> Result<Header> {
        let [version, kind, low, high] =
            [0, 1, 2, 3].map(|nth| u32::from_le_bytes(fields.as_chunks().0[nth]));
        match KINDS.get(kind as usize).filter(|_| version == VERSION) {
            Some(&kind) => Ok(Header { kind, len: u64::from(high) << 32 | u64::from(low) }),
            None => bail!("the index is of version {version}, and needs a later release of sudoku-audit"),
        }
    }

    /// It is one small write within a sector, which a disk does whole or not at all.
    pub fn write(self, mut file: &File) -> Result<()> {
        let kind = KINDS.iter().position(|&kind| kind == self.kind).unwrap_or_default() as u32;
        let mut bytes =
            [&INDEX_MAGIC[..], &VERSION.to_le_bytes(), &kind.to_le_bytes(), &self.len.to_le_bytes()].concat();
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        file.rewind()?;
        Ok(file.write_all(&bytes)?)
    }
}
