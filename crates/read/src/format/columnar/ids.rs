//! The ids of one section. Their column is not decoded until one is asked for.

use std::cell::RefCell;
use std::sync::Arc;

use arrow_array::RecordBatch;

use super::column::Column;
use super::leaf::Leaf;
use super::{BATCH_ROWS, Batches, Section};
use crate::record::FindId;

/// The batch that is in hand, the number of its first row, and the batches after it.
struct Window {
    batch: RecordBatch,
    first: usize,
    rest: Batches,
}

/// If the column cannot be decoded, a finding stands without its id.
pub(super) fn finder(section: Arc<dyn Section>, column: Column) -> FindId {
    let window = RefCell::new(None::<Window>);
    Box::new(move |row, _, id| {
        let (row, window) = (row as usize, &mut *window.borrow_mut());
        let open = || {
            let mut rest = section.decode(&[column.field], BATCH_ROWS).ok()?;
            Some(Window { batch: rest.next()?.ok()?, first: 0, rest })
        };
        let reach = |mut window: Window| {
            while row >= window.first + window.batch.num_rows() {
                window.first += window.batch.num_rows();
                window.batch = window.rest.next()?.ok()?;
            }
            Some(window)
        };
        *window = window.take().filter(|window| window.first <= row).or_else(open).and_then(reach);
        if let Some(Window { batch, first, .. }) = window {
            Leaf::new(batch.column(0), &column).write_id(row - *first, id);
        }
    })
}
