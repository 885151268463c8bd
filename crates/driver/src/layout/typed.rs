//! Records from formats whose values have types: Parquet and SQLite.

use std::borrow::Cow;
use std::ops::Range;

use sudoku_audit_core::{Size, Symbols};

use super::columns::Roles;
use super::{Cause, Column, Table, cells};

/// The rows that detection looks at: a few, and many if those have no grid.
pub(super) const SAMPLE_ROWS: [usize; 2] = [200, 10_000];

pub(super) enum Value<'a> {
    Null,
    Number(f64),
    /// A string, or a list as [`write_numbers`](cells::write_numbers) writes it.
    Text(&'a [u8]),
}

impl<'a> Value<'a> {
    #[inline]
    fn symbol(self, size: Size, symbols: Symbols) -> Option<u8> {
        match self {
            Value::Number(number) => cells::number_symbol(number, size, symbols),
            _ => cells::symbol(&self.text(), size, symbols),
        }
    }

    pub fn text(&self) -> Cow<'a, [u8]> {
        match *self {
            Value::Null => Cow::Borrowed(b""),
            Value::Number(number) if number.abs() < 1e12 => number.to_string().into_bytes().into(),
            Value::Number(number) => format!("{number:e}").into_bytes().into(),
            Value::Text(text) => Cow::Borrowed(text),
        }
    }
}

/// Adds the record that has `value(column)` in each column that is read.
#[inline]
pub(super) fn push_record<'a>(roles: &Roles, table: &mut Table, value: impl Fn(usize) -> Value<'a>) {
    push_grid(&mut table.puzzles, &roles.puzzle, &value);
    if let Some(columns) = &roles.solution {
        push_grid(&mut table.solutions, columns, &value);
    }
    if let Some(column) = roles.clues {
        table.push_clues(&value(column).text());
    }
}

#[inline]
fn push_grid<'a>(column: &mut Column, columns: &Range<usize>, value: impl Fn(usize) -> Value<'a>) {
    if columns.len() > 1 {
        let cells = columns.clone().map(&value);
        if !column.try_cells(cells.clone(), Value::symbol) {
            column.push_text(&cells.map(|cell| cell.text()).collect::<Vec<_>>().join(&b','));
        }
        return;
    }
    match value(columns.start) {
        Value::Text(text) => column.push_text(text),
        Value::Null => column.push_absent("null"),
        number => column.push_flaw(Cause::NUMBER, &number.text()),
    }
}
