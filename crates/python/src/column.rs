//! NumPy and Arrow memory, as rows for the engine.

use std::borrow::Cow;
use std::ops::Range;

use numpy::ndarray::{ArrayView3, Axis};
use numpy::{PyReadonlyArray1, PyReadonlyArray3};
use pyo3::prelude::*;
use sudoku_audit::internal::{Number, Packed, Rows};
use sudoku_audit::sudoku_audit_core::Size;

type Array<'py, T> = PyReadonlyArray1<'py, T>;

/// One chunk of a column, as Python passes it. The last array of a text says which rows are null.
#[derive(FromPyObject)]
pub enum Buffers<'py> {
    Offsets(Array<'py, i32>, Array<'py, u8>, Option<Array<'py, bool>>),
    LongOffsets(Array<'py, i64>, Array<'py, u8>, Option<Array<'py, bool>>),
    Views(Array<'py, u8>, Vec<Array<'py, u8>>, Option<Array<'py, bool>>),
    U8(PyReadonlyArray3<'py, u8>),
    I16(PyReadonlyArray3<'py, i16>),
    I32(PyReadonlyArray3<'py, i32>),
    I64(PyReadonlyArray3<'py, i64>),
    F32(PyReadonlyArray3<'py, f32>),
    F64(PyReadonlyArray3<'py, f64>),
}

/// Grids of numbers.
struct Numbers<'a, T>(ArrayView3<'a, T>);

impl<T: Number> Rows for Numbers<'_, T> {
    fn count(&self) -> usize {
        self.0.len_of(Axis(0))
    }

    fn packed(&self, rows: Range<usize>, _: usize) -> Option<Packed<'_>> {
        let part = self.0.slice_axis(Axis(0), rows.into());
        let part = part.as_standard_layout();
        Some(Packed::Values(T::to_cells(part.as_slice()?).into()))
    }
}

/// Grids of bytes that lie in reading order, and so need no copy.
struct Bytes<'a>(&'a [u8], usize);

impl Rows for Bytes<'_> {
    fn count(&self) -> usize {
        self.1
    }

    fn packed(&self, rows: Range<usize>, cells: usize) -> Option<Packed<'_>> {
        self.0.get(rows.start * cells..rows.end * cells).map(Cow::Borrowed).map(Packed::Values)
    }
}

fn is_null(nulls: &[bool], row: usize) -> bool {
    nulls.get(row) == Some(&true)
}

fn has_null(nulls: &[bool], rows: Range<usize>) -> bool {
    nulls.get(rows).is_some_and(|nulls| nulls.contains(&true))
}

/// Arrow's strings with offsets.
struct Offsets<'a, T>(&'a [T], &'a [u8], &'a [bool]);

impl<T: Copy + Into<i64> + Sync> Offsets<'_, T> {
    fn bytes(&self, rows: Range<usize>) -> Option<&[u8]> {
        self.1.get(self.0[rows.start].into() as usize..self.0[rows.end].into() as usize)
    }
}

impl<T: Copy + Into<i64> + Sync> Rows for Offsets<'_, T> {
    fn count(&self) -> usize {
        self.0.len().saturating_sub(1)
    }

    fn packed(&self, rows: Range<usize>, cells: usize) -> Option<Packed<'_>> {
        let ends = self.0[rows.clone()].iter().zip(&self.0[rows.start + 1..=rows.end]);
        let uneven = ends.fold(0, |uneven, (&start, &end)| {
            uneven | (end.into().wrapping_sub(start.into()) ^ cells as i64)
        });
        self.bytes(rows.clone()).filter(|_| uneven == 0 && !has_null(self.2, rows)).map(Packed::Text)
    }

    fn text(&self, row: usize) -> Option<&[u8]> {
        self.bytes(row..row + 1).filter(|_| !is_null(self.2, row))
    }
}

/// Arrow's string views, which Polars uses: a length, four bytes of text, a buffer and an offset.
struct Views<'a>(&'a [[u8; 16]], Vec<&'a [u8]>, &'a [bool]);

fn parts(view: &[u8; 16]) -> [u32; 3] {
    [0, 2, 3].map(|word| u32::from_ne_bytes(view.as_chunks().0[word]))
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
        (uneven == 0 && !has_null(self.2, rows)).then_some(Packed::Text(bytes))
    }

    fn text(&self, row: usize) -> Option<&[u8]> {
        let [len, buffer, offset] = parts(&self.0[row]).map(|part| part as usize);
        let from = if len <= 12 { &self.0[row][4..] } else { self.1.get(buffer)?.get(offset..)? };
        from.get(..len).filter(|_| !is_null(self.2, row))
    }
}

/// The chunks of a column, each with the number of its first row.
pub struct Column<'a> {
    chunks: Vec<(usize, Box<dyn Rows + 'a>)>,
    size: Option<Size>,
}

impl<'a> Column<'a> {
    pub fn new(buffers: &'a [Buffers<'_>]) -> PyResult<Column<'a>> {
        fn nulls<'a>(nulls: &'a Option<Array<'_, bool>>) -> PyResult<&'a [bool]> {
            Ok(nulls.as_ref().map(|nulls| nulls.as_slice()).transpose()?.unwrap_or_default())
        }

        let mut column = Column { chunks: Vec::new(), size: None };
        for chunk in buffers {
            let rows: Box<dyn Rows> = match chunk {
                Buffers::Offsets(offsets, data, absent) => {
                    Box::new(Offsets(offsets.as_slice()?, data.as_slice()?, nulls(absent)?))
                }
                Buffers::LongOffsets(offsets, data, absent) => {
                    Box::new(Offsets(offsets.as_slice()?, data.as_slice()?, nulls(absent)?))
                }
                Buffers::Views(views, data, absent) => {
                    let data = data.iter().map(|buffer| buffer.as_slice()).collect::<Result<_, _>>()?;
                    Box::new(Views(views.as_slice()?.as_chunks().0, data, nulls(absent)?))
                }
                Buffers::U8(array) => {
                    // The array's own `as_slice` would also accept Fortran order.
                    let (view, copying) = (array.as_array(), column.numbers(array.as_array()));
                    view.to_slice().map_or(copying, |bytes| Box::new(Bytes(bytes, view.len_of(Axis(0)))))
                }
                Buffers::I16(array) => column.numbers(array.as_array()),
                Buffers::I32(array) => column.numbers(array.as_array()),
                Buffers::I64(array) => column.numbers(array.as_array()),
                Buffers::F32(array) => column.numbers(array.as_array()),
                Buffers::F64(array) => column.numbers(array.as_array()),
            };
            column.chunks.push((column.count(), rows));
        }
        Ok(column)
    }

    fn numbers<T: Number>(&mut self, view: ArrayView3<'a, T>) -> Box<dyn Rows + 'a> {
        self.size = Size::from_cells(view.len_of(Axis(1)) * view.len_of(Axis(2)));
        Box::new(Numbers(view))
    }

    /// The size, where the shape of an array gives it.
    pub fn size(&self) -> Option<Size> {
        self.size
    }

    fn chunk_of(&self, row: usize) -> &(usize, Box<dyn Rows + 'a>) {
        &self.chunks[self.chunks.partition_point(|&(first, _)| first <= row) - 1]
    }
}

impl Rows for Column<'_> {
    fn count(&self) -> usize {
        self.chunks.last().map_or(0, |(first, rows)| first + rows.count())
    }

    fn packed(&self, rows: Range<usize>, cells: usize) -> Option<Packed<'_>> {
        let (first, chunk) = self.chunk_of(rows.start);
        (rows.end - first <= chunk.count())
            .then(|| chunk.packed(rows.start - first..rows.end - first, cells))?
    }

    fn text(&self, row: usize) -> Option<&[u8]> {
        let (first, chunk) = self.chunk_of(row);
        chunk.text(row - first)
    }
}
