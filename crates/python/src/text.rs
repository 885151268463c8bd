//! Strings, as rows: Arrow's, or a short list of Python's own.

use std::ops::Range;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use sudoku_audit::internal::{Packed, Row, Rows};

use crate::arrow::{Array, Nulls, all_have_len};

/// The arrays of one chunk: its offsets or views, its text, and which rows are null.
#[derive(FromPyObject)]
pub enum TextBuffers<'py> {
    Offsets(Array<'py, i32>, Array<'py, u8>, Option<Array<'py, bool>>),
    LongOffsets(Array<'py, i64>, Array<'py, u8>, Option<Array<'py, bool>>),
    Views(Array<'py, u8>, Vec<Array<'py, u8>>, Option<Array<'py, bool>>),
}

impl TextBuffers<'_> {
    pub fn rows(&self) -> PyResult<Box<dyn Rows + '_>> {
        Ok(match self {
            TextBuffers::Offsets(offsets, data, nulls) => Box::new(Offsets {
                offsets: offsets.as_slice()?,
                data: data.as_slice()?,
                nulls: Nulls::new(nulls)?,
            }),
            TextBuffers::LongOffsets(offsets, data, nulls) => Box::new(Offsets {
                offsets: offsets.as_slice()?,
                data: data.as_slice()?,
                nulls: Nulls::new(nulls)?,
            }),
            TextBuffers::Views(views, data, nulls) => {
                let buffers = data.iter().map(|buffer| buffer.as_slice()).collect::<Result<_, _>>()?;
                Box::new(Views { views: views.as_slice()?.as_chunks().0, buffers, nulls: Nulls::new(nulls)? })
            }
        })
    }
}

pub struct Listed(pub Vec<Option<PyBackedBytes>>);

impl Rows for &Listed {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn row(&self, row: usize, _: &mut Vec<f64>) -> Row<'_> {
        self.0[row].as_deref().map_or(Row::Null, Row::Text)
    }
}

/// Strings that lie end to end in one buffer.
struct Offsets<'a, T> {
    /// Where each starts, and then where the last ends.
    offsets: &'a [T],
    data: &'a [u8],
    nulls: Nulls<'a>,
}

impl<T: Copy + Into<i64> + Sync> Offsets<'_, T> {
    /// The text of some rows, unless one is null.
    fn bytes(&self, rows: Range<usize>) -> Option<&[u8]> {
        let bytes =
            self.data.get(self.offsets[rows.start].into() as usize..self.offsets[rows.end].into() as usize);
        bytes.filter(|_| !self.nulls.any(rows))
    }
}

impl<T: Copy + Into<i64> + Sync> Rows for Offsets<'_, T> {
    fn count(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    fn packed(&self, rows: Range<usize>, cells: usize) -> Option<Packed<'_>> {
        self.bytes(rows.clone()).filter(|_| all_have_len(self.offsets, rows, cells)).map(Packed::Text)
    }

    fn row(&self, row: usize, _: &mut Vec<f64>) -> Row<'_> {
        self.bytes(row..row + 1).map_or(Row::Null, Row::Text)
    }
}

/// String views, which Polars uses.
struct Views<'a> {
    /// Four words each: the length, the first four bytes of the text, the number of a buffer and an offset in that.
    views: &'a [[u8; 16]],
    buffers: Vec<&'a [u8]>,
    nulls: Nulls<'a>,
}

/// A text up to this long is stored in its view, right after the length.
const MAX_INLINE_LEN: usize = 12;

/// The length, the buffer and the offset of a view.
fn parts(view: &[u8; 16]) -> [u32; 3] {
    [0, 2, 3].map(|word| u32::from_ne_bytes(view.as_chunks().0[word]))
}

impl Views<'_> {
    fn text(&self, row: usize) -> Option<&[u8]> {
        let [len, buffer, offset] = parts(&self.views[row]).map(|part| part as usize);
        let from = if len <= MAX_INLINE_LEN {
            &self.views[row][4..]
        } else {
            self.buffers.get(buffer)?.get(offset..)?
        };
        from.get(..len).filter(|_| !self.nulls.any(row..row + 1))
    }
}

impl Rows for Views<'_> {
    fn count(&self) -> usize {
        self.views.len()
    }

    fn packed(&self, rows: Range<usize>, cells: usize) -> Option<Packed<'_>> {
        let [_, buffer, start] = parts(self.views.get(rows.start)?);
        let views = self.views[rows.clone()].iter().zip(0u32..);
        // Zero if each text is as long as a grid, and follows the one before in the same buffer.
        let uneven = views.fold(0, |uneven, (view, nth)| {
            let [len, this_buffer, offset] = parts(view);
            uneven
                | (len ^ cells as u32)
                | (this_buffer ^ buffer)
                | (offset ^ start.wrapping_add(nth * cells as u32))
        });
        let bytes = self.buffers.get(buffer as usize)?.get(start as usize..)?.get(..rows.len() * cells)?;
        (uneven == 0 && !self.nulls.any(rows)).then_some(Packed::Text(bytes))
    }

    fn row(&self, row: usize, _: &mut Vec<f64>) -> Row<'_> {
        self.text(row).map_or(Row::Null, Row::Text)
    }
}
