//! Arrow's strings, as rows.

use std::ops::Range;

use pyo3::prelude::*;
use sudoku_audit::internal::{Packed, Row, Rows};

use crate::arrow::{Array, Nulls, are_even};

/// The last array of each says which rows are null.
#[derive(FromPyObject)]
pub enum TextBuffers<'py> {
    Offsets(Array<'py, i32>, Array<'py, u8>, Option<Array<'py, bool>>),
    LongOffsets(Array<'py, i64>, Array<'py, u8>, Option<Array<'py, bool>>),
    Views(Array<'py, u8>, Vec<Array<'py, u8>>, Option<Array<'py, bool>>),
}

impl TextBuffers<'_> {
    pub fn rows(&self) -> PyResult<Box<dyn Rows + '_>> {
        Ok(match self {
            TextBuffers::Offsets(offsets, data, nulls) => {
                Box::new(Offsets(offsets.as_slice()?, data.as_slice()?, Nulls::new(nulls)?))
            }
            TextBuffers::LongOffsets(offsets, data, nulls) => {
                Box::new(Offsets(offsets.as_slice()?, data.as_slice()?, Nulls::new(nulls)?))
            }
            TextBuffers::Views(views, data, nulls) => {
                let data = data.iter().map(|buffer| buffer.as_slice()).collect::<Result<_, _>>()?;
                Box::new(Views(views.as_slice()?.as_chunks().0, data, Nulls::new(nulls)?))
            }
        })
    }
}

/// Strings with offsets.
struct Offsets<'a, T>(&'a [T], &'a [u8], Nulls<'a>);

impl<T: Copy + Into<i64> + Sync> Offsets<'_, T> {
    /// The text of some rows, unless one is null.
    fn bytes(&self, rows: Range<usize>) -> Option<&[u8]> {
        let bytes = self.1.get(self.0[rows.start].into() as usize..self.0[rows.end].into() as usize);
        bytes.filter(|_| !self.2.any(rows))
    }
}

impl<T: Copy + Into<i64> + Sync> Rows for Offsets<'_, T> {
    fn count(&self) -> usize {
        self.0.len().saturating_sub(1)
    }

    fn packed(&self, rows: Range<usize>, cells: usize) -> Option<Packed<'_>> {
        self.bytes(rows.clone()).filter(|_| are_even(self.0, rows, cells)).map(Packed::Text)
    }

    fn row(&self, row: usize, _: &mut Vec<f64>) -> Row<'_> {
        self.bytes(row..row + 1).map_or(Row::Null, Row::Text)
    }
}

/// String views, which Polars uses: a length, four bytes of text, a buffer and an offset.
struct Views<'a>(&'a [[u8; 16]], Vec<&'a [u8]>, Nulls<'a>);

fn parts(view: &[u8; 16]) -> [u32; 3] {
    [0, 2, 3].map(|word| u32::from_ne_bytes(view.as_chunks().0[word]))
}

impl Views<'_> {
    fn text(&self, row: usize) -> Option<&[u8]> {
        let [len, buffer, offset] = parts(&self.0[row]).map(|part| part as usize);
        let from = if len <= 12 { &self.0[row][4..] } else { self.1.get(buffer)?.get(offset..)? };
        from.get(..len).filter(|_| !self.2.any(row..row + 1))
    }
}

impl Rows for Views<'_> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn packed(&self, rows: Range<usize>, cells: usize) -> Option<Packed<'_>> {
        let [_, buffer, start] = parts(self.0.get(rows.start)?);
        let views = self.0[rows.clone()].iter().zip(0u32..);
        let uneven = views.fold(0, |uneven, (view, nth)| {
            let [len, this_buffer, offset] = parts(view);
            uneven
                | (len ^ cells as u32)
                | (this_buffer ^ buffer)
                | (offset ^ start.wrapping_add(nth * cells as u32))
        });
        let bytes = self.1.get(buffer as usize)?.get(start as usize..)?.get(..rows.len() * cells)?;
        (uneven == 0 && !self.2.any(rows)).then_some(Packed::Text(bytes))
    }

    fn row(&self, row: usize, _: &mut Vec<f64>) -> Row<'_> {
        self.text(row).map_or(Row::Null, Row::Text)
    }
}
