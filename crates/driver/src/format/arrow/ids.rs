//! The ids of some rows of a batch. Their column is not touched until one is asked for.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use super::batch::Batch;
use super::dictionary::Owned;
use crate::record::FindId;
use crate::words::uuid_text;

pub(super) fn finder(batch: Arc<Batch>, column: usize, rows: Range<usize>) -> FindId {
    let ids = OnceCell::new();
    Box::new(move |row, _, id| {
        // The finding stands without its id.
        let ids = ids.get_or_init(|| batch.values(column, rows.clone()).unwrap_or_default());
        match ids.get(row as usize) {
            Some(Owned::Integer(integer)) => {
                id.extend_from_slice(itoa::Buffer::new().format(*integer).as_bytes())
            }
            Some(Owned::Text(bytes)) if batch.layout.columns[column].is_uuid => id.extend(uuid_text(bytes)),
            Some(other) => id.extend_from_slice(&other.value().text()),
            None => {}
        }
    })
}
