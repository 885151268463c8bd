//! A Parquet file that many threads read. Files that were joined end to end are refused.

use std::io::{BufReader, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{ChunkReader, FileReader as _, Length, SerializedFileReader};

use crate::majority;
use crate::problem::{Problem, Result, bail, problem};
use crate::source::{FileReader, SharedFile};
use crate::words::printable;

pub(super) const MAGIC: &[u8] = b"PAR1";
/// The library reads a page's header through a buffer, and then the page by itself.
const PAGE_HEADER_BUFFER: usize = 1024;
/// In judging whether another file's footer would fit, this file's counts as no longer than this.
const LONG_FOOTER: u64 = 1024;
/// The bytes that are searched at a time.
const SEARCH_STEP: usize = 1 << 20;

pub(super) type ParquetFile = SerializedFileReader<SharedFile>;

impl From<ParquetError> for Problem {
    fn from(error: ParquetError) -> Problem {
        problem!("the Parquet file is cut short or corrupt: {}", printable(&error.to_string()))
    }
}

/// The library's own reader for files shares one cursor between threads.
impl ChunkReader for SharedFile {
    type T = BufReader<FileReader>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(PAGE_HEADER_BUFFER, self.reader(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<bytes::Bytes, ParquetError> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF("a page lies past the end of the file".to_owned()));
        }
        let mut bytes = vec![0; length];
        self.reader(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        SharedFile::len(self)
    }
}

/// The library panics on some corrupt files.
pub(super) fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(problem!("the Parquet file is corrupt")))
}

pub(super) fn open(shared: SharedFile) -> Result<ParquetFile> {
    guarded(|| {
        let file = ParquetFile::new(shared.clone())?;
        if has_room_for_another(&shared, file.metadata())? && has_joint(&shared)? {
            bail!(
                "this is several Parquet files joined end to end, of which a reader sees one; keep them apart"
            );
        }
        Ok(file)
    })
}

/// Whether the footer leaves enough bytes unexplained to be another file's footer.
fn has_room_for_another(file: &SharedFile, metadata: &ParquetMetaData) -> Result<bool> {
    let mut footer_len = [0; 4];
    let trailer = (footer_len.len() + MAGIC.len()) as u64;
    file.read_exact_at(&mut footer_len, file.len() - trailer)?;
    let footer_len = u64::from(u32::from_le_bytes(footer_len));
    let ends = metadata.row_groups().iter().flat_map(|group| group.columns()).flat_map(|chunk| {
        let (start, len) = chunk.byte_range();
        let bloom_filter = chunk.bloom_filter_offset().zip(chunk.bloom_filter_length());
        let indices = [chunk.column_index_range(), chunk.offset_index_range()]
            .map(|range| range.map(|range| range.end));
        indices
            .into_iter()
            .chain([Some(start + len), bloom_filter.map(|(start, len)| start as u64 + len as u64)])
    });
    let explained = ends.flatten().max().unwrap_or(MAGIC.len() as u64) + footer_len + trailer;
    Ok(majority::is_most(file.len().saturating_sub(explained), footer_len.min(LONG_FOOTER)))
}

/// Whether one file ends and another starts somewhere in it.
fn has_joint(file: &SharedFile) -> Result<bool> {
    let (joint, mut bytes) = (MAGIC.repeat(2), Vec::new());
    for start in (0..file.len()).step_by(SEARCH_STEP) {
        bytes.resize((file.len() - start).min((SEARCH_STEP + joint.len()) as u64) as usize, 0);
        file.read_exact_at(&mut bytes, start)?;
        if memchr::memmem::find(&bytes, &joint).is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
