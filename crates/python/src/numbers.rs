//! NumPy's arrays of numbers, and Arrow's lists of them, as rows.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::Pod;
use numpy::ndarray::{ArrayView3, Axis};
use numpy::{PyArrayDescrMethods, PyReadonlyArray3, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use sudoku_audit::internal::{Number, Packed, Row, Rows};

use crate::arrow::{Array, Nulls, all_have_len};

/// Every integer type keeps its sign, since -1 may be a blank and 255 never is.
pub enum NumberBuffer<'py> {
    U8(PyReadonlyArray3<'py, u8>),
    I8(PyReadonlyArray3<'py, i8>),
    I64(PyReadonlyArray3<'py, i64>),
    I32(PyReadonlyArray3<'py, i32>),
    I16(PyReadonlyArray3<'py, i16>),
    F64(PyReadonlyArray3<'py, f64>),
    F32(PyReadonlyArray3<'py, f32>),
    U16(PyReadonlyArray3<'py, u16>),
    U32(PyReadonlyArray3<'py, u32>),
    U64(PyReadonlyArray3<'py, u64>),
}

/// Trying each type in turn would cost more than checking a few grids does.
impl<'py> FromPyObject<'_, 'py> for NumberBuffer<'py> {
    type Error = PyErr;

    fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let kind = array.cast::<PyUntypedArray>()?.dtype();
        Ok(match (kind.kind(), kind.itemsize()) {
            (b'u', 1) => NumberBuffer::U8(array.extract()?),
            (b'u', 2) => NumberBuffer::U16(array.extract()?),
            (b'u', 4) => NumberBuffer::U32(array.extract()?),
            (b'u', 8) => NumberBuffer::U64(array.extract()?),
            (b'i', 1) => NumberBuffer::I8(array.extract()?),
            (b'i', 2) => NumberBuffer::I16(array.extract()?),
            (b'i', 4) => NumberBuffer::I32(array.extract()?),
            (b'i', 8) => NumberBuffer::I64(array.extract()?),
            (b'f', 4) => NumberBuffer::F32(array.extract()?),
            _ => NumberBuffer::F64(array.extract()?),
        })
    }
}

impl NumberBuffer<'_> {
    fn numbers(&self) -> Box<dyn Numbers + '_> {
        match self {
            NumberBuffer::U8(array) => Box::new(array.as_array()),
            NumberBuffer::I8(array) => Box::new(array.as_array()),
            NumberBuffer::I64(array) => Box::new(array.as_array()),
            NumberBuffer::I32(array) => Box::new(array.as_array()),
            NumberBuffer::I16(array) => Box::new(array.as_array()),
            NumberBuffer::F64(array) => Box::new(array.as_array()),
            NumberBuffer::F32(array) => Box::new(array.as_array()),
            NumberBuffer::U16(array) => Box::new(array.as_array()),
            NumberBuffer::U32(array) => Box::new(array.as_array()),
            NumberBuffer::U64(array) => Box::new(array.as_array()),
        }
    }

    /// One grid at each index of the first axis.
    pub fn rows(&self) -> impl Rows {
        Dense(self.numbers())
    }

    /// The same, where the other axes are the cells and their classes.
    pub fn one_hot_rows(&self) -> impl Rows {
        OneHot(self.numbers())
    }
}

/// An array of any type, order and stride. Ranges are of its first axis.
trait Numbers: Sync {
    fn len(&self, axis: usize) -> usize;
    /// A byte for each number.
    fn cells(&self, range: Range<usize>) -> Cow<'_, [u8]>;
    fn floats<'a>(&self, range: Range<usize>, scratch: &'a mut Vec<f64>) -> &'a [f64];
}

impl<T: Number + Pod> Numbers for ArrayView3<'_, T> {
    fn len(&self, axis: usize) -> usize {
        self.len_of(Axis(axis))
    }

    fn cells(&self, range: Range<usize>) -> Cow<'_, [u8]> {
        let part = self.slice_axis(Axis(0), range.into());
        match part.to_slice() {
            // An `i8` needs no conversion: read as a `u8`, a negative one is still out of range.
            Some(bytes) if size_of::<T>() == 1 => Cow::Borrowed(bytemuck::cast_slice(bytes)),
            Some(numbers) => T::to_cells(numbers).into(),
            None => {
                let mut numbers = Vec::with_capacity(part.len());
                part.iter().for_each(|&number| numbers.push(number));
                T::to_cells(&numbers).into()
            }
        }
    }

    fn floats<'a>(&self, range: Range<usize>, scratch: &'a mut Vec<f64>) -> &'a [f64] {
        let part = self.slice_axis(Axis(0), range.into());
        scratch.clear();
        match part.to_slice() {
            Some(numbers) => scratch.extend(numbers.iter().map(|number| number.to_f64())),
            None => part.iter().for_each(|number| scratch.push(number.to_f64())),
        }
        scratch
    }
}

struct Dense<'a>(Box<dyn Numbers + 'a>);

impl Rows for Dense<'_> {
    fn count(&self) -> usize {
        self.0.len(0)
    }

    fn packed(&self, rows: Range<usize>, cells: usize) -> Option<Packed<'_>> {
        let values = self.0.cells(rows.clone());
        (values.len() == rows.len() * cells).then_some(Packed::Values(values))
    }

    fn row<'a>(&'a self, row: usize, scratch: &'a mut Vec<f64>) -> Row<'a> {
        Row::Numbers(self.0.floats(row..row + 1, scratch))
    }
}

struct OneHot<'a>(Box<dyn Numbers + 'a>);

impl Rows for OneHot<'_> {
    fn count(&self) -> usize {
        self.0.len(0)
    }

    fn row<'a>(&'a self, row: usize, scratch: &'a mut Vec<f64>) -> Row<'a> {
        Row::OneHot { flags: self.0.floats(row..row + 1, scratch), classes: self.0.len(2) }
    }
}

/// Where each list starts, the numbers of all lists in an array of shape N×1×1, and which lists are null.
#[derive(FromPyObject)]
pub struct ListBuffers<'py>(Array<'py, i64>, NumberBuffer<'py>, Option<Array<'py, bool>>);

impl ListBuffers<'_> {
    pub fn rows(&self) -> PyResult<impl Rows> {
        Ok(Lists { offsets: self.0.as_slice()?, numbers: self.1.numbers(), nulls: Nulls::new(&self.2)? })
    }
}

struct Lists<'a> {
    offsets: &'a [i64],
    numbers: Box<dyn Numbers + 'a>,
    nulls: Nulls<'a>,
}

impl Lists<'_> {
    fn span(&self, rows: Range<usize>) -> Range<usize> {
        self.offsets[rows.start] as usize..self.offsets[rows.end] as usize
    }
}

impl Rows for Lists<'_> {
    fn count(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    fn packed(&self, rows: Range<usize>, cells: usize) -> Option<Packed<'_>> {
        (all_have_len(self.offsets, rows.clone(), cells) && !self.nulls.any(rows.clone()))
            .then(|| Packed::Values(self.numbers.cells(self.span(rows))))
    }

    fn row<'a>(&'a self, row: usize, scratch: &'a mut Vec<f64>) -> Row<'a> {
        if self.nulls.any(row..row + 1) {
            return Row::Null;
        }
        Row::Numbers(self.numbers.floats(self.span(row..row + 1), scratch))
    }
}
