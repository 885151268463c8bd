//! The footer of an Arrow file, which must account for all that stands before it.

use std::ops::Range;

use arrow_ipc as ipc;
use arrow_schema::SchemaRef;

use super::batch::{batch_len, corrupt, schema_of};
use crate::problem::Result;
use crate::source::SharedFile;

pub(super) const MAGIC: &[u8] = b"ARROW1";
/// The footer's length and the magic number.
const TRAILER: usize = 4 + MAGIC.len();
/// The longest gap between two messages. Padding and the end-of-stream mark fit in it, and no batch does.
const SLACK: u64 = 72;
/// The schema stands before the first batch. Since the footer has a copy of it, it can be no longer than this many
/// footers.
const SCHEMA_IN_FOOTERS: u64 = 2;

pub(super) struct Footer {
    pub schema: SchemaRef,
    pub metadata: Vec<(String, String)>,
    /// Where each starts.
    pub dictionaries: Vec<u64>,
    pub batches: Vec<u64>,
}

impl Footer {
    pub fn of(file: &SharedFile) -> Result<Footer> {
        let (start, bytes) = read(file)?;
        let footer = ipc::root_as_footer(&bytes).map_err(|_| corrupt("its footer is damaged"))?;
        let [dictionaries, batches] = [footer.dictionaries(), footer.recordBatches()]
            .map(|blocks| blocks.into_iter().flatten().map(extent).collect::<Option<Vec<_>>>());
        let accounts_for_all = |(dictionaries, batches): &(Vec<_>, Vec<_>)| {
            leave_no_gap([&dictionaries[..], batches].concat(), SCHEMA_IN_FOOTERS * bytes.len() as u64, start)
        };
        let Some((dictionaries, batches)) = dictionaries.zip(batches).filter(accounts_for_all) else {
            return Err(corrupt(
                "its footer does not cover the whole file, as when files are joined; keep them apart",
            ));
        };
        let starts = |extents: Vec<Range<u64>>| extents.into_iter().map(|extent| extent.start).collect();
        let schema = schema_of(footer.schema())?;
        let entries = footer.custom_metadata().into_iter().flatten();
        let metadata =
            entries.filter_map(|entry| Some((entry.key()?.to_owned(), entry.value()?.to_owned()))).collect();
        Ok(Footer { schema, metadata, dictionaries: starts(dictionaries), batches: starts(batches) })
    }
}

/// Where the footer starts, and its bytes.
fn read(file: &SharedFile) -> Result<(u64, Vec<u8>)> {
    let missing = || corrupt("it ends without its footer");
    let end = file.len().checked_sub(TRAILER as u64).ok_or_else(missing)?;
    let mut trailer = [0; TRAILER];
    file.read_exact_at(&mut trailer, end)?;
    let len = trailer.first_chunk().filter(|_| trailer.ends_with(MAGIC)).ok_or_else(missing)?;
    let len = u32::from_le_bytes(*len);
    let start =
        end.checked_sub(len.into()).ok_or_else(|| corrupt("its footer claims to be longer than the file"))?;
    let mut bytes = vec![0; batch_len(len)?];
    file.read_exact_at(&mut bytes, start)?;
    Ok((start, bytes))
}

/// Where a message starts and ends.
fn extent(block: &ipc::Block) -> Option<Range<u64>> {
    let parts = [block.offset(), block.metaDataLength().into(), block.bodyLength()];
    let [start, header, body] = parts.map(|part| u64::try_from(part).ok());
    Some(start?..(start? + header?).checked_add(body?)?)
}

/// Whether the messages follow each other from at most `first` up to `end`.
fn leave_no_gap(mut extents: Vec<Range<u64>>, first: u64, end: u64) -> bool {
    extents.sort_unstable_by_key(|extent| (extent.start, extent.end));
    extents.push(end..end);
    let adjoin = |pair: &[Range<u64>]| pair[1].start.checked_sub(pair[0].end).is_some_and(|gap| gap <= SLACK);
    extents[0].start <= first + SLACK && extents.windows(2).all(adjoin)
}
