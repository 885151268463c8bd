//! What a caller lends: rows of text or numbers, some of which may be bad.

use std::borrow::Cow;
use std::ops::Range;

use sudoku_audit_core::Size;

/// Rows that lie together, a byte for each cell.
pub enum Packed<'a> {
    /// Characters.
    Text(&'a [u8]),
    /// Numbers, as [`Number::to_cells`](crate::record::Number::to_cells) narrows them.
    Values(Cow<'a, [u8]>),
}

/// One row, as it is stored.
#[derive(Clone, Copy)]
pub enum Row<'a> {
    /// Nothing.
    Null,
    /// Text, in any form that a file's field may have.
    Text(&'a [u8]),
    /// A list of numbers, in which NaN is a null.
    Numbers(&'a [f64]),
    /// A grid of the column's size, whose cells are one-hot.
    OneHot {
        /// A flag for each class, one cell after another.
        flags: &'a [f64],
        /// The flags of one cell.
        classes: usize,
    },
    /// Something that can hold no grid, and why.
    Unusable(&'a str),
}

/// What the type and the shape of a column say of its grids. No sample overrules it.
#[derive(Clone, Copy)]
pub struct Form {
    /// The size, which the shape of an array gives.
    pub size: Option<Size>,
    /// Whether the rows are one-hot, and so have no alphabet.
    pub is_one_hot: bool,
    /// Whether no row is text.
    pub is_numeric: bool,
}

/// A column of grids.
pub trait Rows: Sync {
    /// The number of rows.
    fn count(&self) -> usize;
    /// Some rows at once, if each has `cells` cells and nothing else is wrong with its shape.
    fn packed(&self, _rows: Range<usize>, _cells: usize) -> Option<Packed<'_>> {
        None
    }
    /// One row. Its numbers may replace those in `scratch`.
    fn row<'a>(&'a self, row: usize, scratch: &'a mut Vec<f64>) -> Row<'a>;
}
