//! A whole column, from the chunks that Python passes.

use std::ops::Range;

use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use sudoku_audit::internal::{Form, Packed, Row, Rows};
use sudoku_audit::sudoku_audit_core::Size;

use crate::arrow::Array;
use crate::numbers::{ListBuffers, NumberBuffer};
use crate::text::{Listed, TextBuffers};

enum Chunk<'py> {
    Listed(Listed),
    Text(TextBuffers<'py>),
    Numbers(NumberBuffer<'py>),
    Lists(ListBuffers<'py>),
    Mixed(TextBuffers<'py>, ListBuffers<'py>),
}

impl<'py> FromPyObject<'_, 'py> for Chunk<'py> {
    type Error = PyErr;

    fn extract(chunk: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if chunk.is_instance_of::<PyList>() {
            Ok(Chunk::Listed(Listed(chunk.extract()?)))
        } else if !chunk.is_instance_of::<PyTuple>() {
            chunk.extract().map(Chunk::Numbers)
        } else if chunk.len()? == 2 {
            chunk.extract().map(|(texts, lists)| Chunk::Mixed(texts, lists))
        } else {
            chunk.extract().map(Chunk::Text).or_else(|_: PyErr| chunk.extract().map(Chunk::Lists))
        }
    }
}

/// A `Column` of `_buffers.py`, where its fields are documented.
#[derive(FromPyObject)]
pub struct Buffers<'py> {
    chunks: Vec<Chunk<'py>>,
    faults: Option<Array<'py, u32>>,
    reasons: Vec<String>,
    side: Option<usize>,
    is_one_hot: bool,
}

impl Buffers<'_> {
    pub fn form(&self) -> Form {
        Form {
            size: self.side.and_then(Size::from_side),
            is_one_hot: self.is_one_hot,
            is_numeric: self.chunks.iter().all(|chunk| matches!(chunk, Chunk::Numbers(_) | Chunk::Lists(_))),
        }
    }

    pub fn column(&self) -> PyResult<Column<'_>> {
        let faults = self.faults.as_ref().map(|faults| faults.as_slice()).transpose()?.unwrap_or_default();
        let mut column = Column { chunks: Vec::new(), faults, reasons: &self.reasons };
        for chunk in &self.chunks {
            let rows: Box<dyn Rows> = match chunk {
                Chunk::Listed(texts) => Box::new(texts),
                Chunk::Text(texts) => texts.rows()?,
                Chunk::Numbers(flags) if self.is_one_hot => Box::new(flags.one_hot_rows()),
                Chunk::Numbers(numbers) => Box::new(numbers.rows()),
                Chunk::Lists(lists) => Box::new(lists.rows()?),
                Chunk::Mixed(texts, lists) => Box::new(Mixed { texts: texts.rows()?, lists: lists.rows()? }),
            };
            column.chunks.push((column.count(), rows));
        }
        Ok(column)
    }
}

/// A chunk of both texts and lists. A row that is one of them is null in the other array.
struct Mixed<'a, L> {
    texts: Box<dyn Rows + 'a>,
    lists: L,
}

impl<L: Rows> Rows for Mixed<'_, L> {
    fn count(&self) -> usize {
        self.texts.count()
    }

    fn packed(&self, rows: Range<usize>, cells: usize) -> Option<Packed<'_>> {
        self.texts.packed(rows, cells)
    }

    fn row<'a>(&'a self, row: usize, scratch: &'a mut Vec<f64>) -> Row<'a> {
        match self.texts.row(row, scratch) {
            Row::Null => self.lists.row(row, scratch),
            _ => self.texts.row(row, scratch),
        }
    }
}

pub struct Column<'a> {
    /// Each with the number of its first row.
    chunks: Vec<(usize, Box<dyn Rows + 'a>)>,
    /// For each row, 0 if it is usable, and else which of the `reasons` applies, counted from 1. It may be empty.
    faults: &'a [u32],
    reasons: &'a [String],
}

impl<'a> Column<'a> {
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
        let has_fault = self.faults.get(rows.clone()).is_some_and(|faults| faults.iter().any(|&nth| nth > 0));
        if has_fault || rows.end - first > chunk.count() {
            return None;
        }
        chunk.packed(rows.start - first..rows.end - first, cells)
    }

    fn row<'a>(&'a self, row: usize, scratch: &'a mut Vec<f64>) -> Row<'a> {
        if let Some(reason) = self.faults.get(row).and_then(|nth| nth.checked_sub(1)) {
            return Row::Unusable(&self.reasons[reason as usize]);
        }
        let (first, chunk) = self.chunk_of(row);
        chunk.row(row - first, scratch)
    }
}
