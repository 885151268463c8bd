//! The ids of one row group. Their column is not decoded until one is asked for.

use std::cell::RefCell;
use std::sync::Arc;

use parquet::file::reader::FileReader as _;

use super::file::{ParquetFile, guarded};
use super::leaf::Leaf;
use crate::format::columnar::{Loaded as _, ROWS_AT_ONCE};
use crate::problem::{Result, bail};
use crate::record::FindId;

/// A column, and the rows of it that are loaded.
struct Window {
    leaf: Leaf,
    rows: std::ops::Range<u64>,
}

pub(super) fn finder(file: Arc<ParquetFile>, group: usize, column: usize) -> FindId {
    let window = RefCell::new(None::<Window>);
    Box::new(move |row, _, id| {
        let window = &mut *window.borrow_mut();
        let find = || -> Result<()> {
            let window = match window.take().filter(|open| open.rows.start <= row) {
                Some(open) => window.insert(open),
                None => window
                    .insert(Window { leaf: Leaf::of_ids(&*file.get_row_group(group)?, column)?, rows: 0..0 }),
            };
            while !window.rows.contains(&row) {
                let loaded = window.leaf.load(ROWS_AT_ONCE)? as u64;
                if loaded == 0 {
                    bail!("the column has too few rows");
                }
                window.rows = window.rows.end..window.rows.end + loaded;
            }
            id.extend_from_slice(&window.leaf.value((row - window.rows.start) as usize).text());
            Ok(())
        };
        // The finding stands without its id.
        guarded(find).ok();
    })
}
