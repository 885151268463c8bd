//! What Arrow's strings and lists share: offsets and nulls.

use std::ops::Range;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

pub type Array<'py, T> = PyReadonlyArray1<'py, T>;

/// Which rows are null. It is empty if none is.
#[derive(Clone, Copy)]
pub struct Nulls<'a>(&'a [bool]);

impl<'a> Nulls<'a> {
    pub fn new(nulls: &'a Option<Array<'_, bool>>) -> PyResult<Nulls<'a>> {
        Ok(Nulls(nulls.as_ref().map(|nulls| nulls.as_slice()).transpose()?.unwrap_or_default()))
    }

    pub fn any(self, rows: Range<usize>) -> bool {
        self.0.get(rows).is_some_and(|nulls| nulls.contains(&true))
    }
}

/// Whether each of some rows has this length.
pub fn all_have_len<T: Copy + Into<i64>>(offsets: &[T], rows: Range<usize>, len: usize) -> bool {
    let ends = offsets[rows.clone()].iter().zip(&offsets[rows.start + 1..=rows.end]);
    ends.fold(0, |uneven, (&start, &end)| uneven | (end.into().wrapping_sub(start.into()) ^ len as i64)) == 0
}
