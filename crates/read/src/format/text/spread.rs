//! A shortcut for ordinary lines whose 9×9 grids have a column for each cell.
//!
//! At anything but single digits among short fields it declines, and the full parser reads the line.

use super::scan::{LineStart, WINDOW, starts_plainly};
use crate::choices::Alphabet;
use crate::record::{Assembler, Role, Schema, Stencil, Value};
use crate::search::{SHORT, find_any};

pub(super) struct Spread {
    delimiter: u8,
    stencil: Stencil,
    /// The parts of a line in order. Each is the 81 cells of a role, or `None` for one field that is not read.
    parts: Vec<Option<Role>>,
}

impl Spread {
    /// `None` unless every role is spread over columns.
    pub fn new(delimiter: u8, width: usize, schema: &Schema) -> Option<Spread> {
        let is_spread =
            schema.bindings.iter().all(|binding| binding.columns.len() == 81 && binding.is_certain());
        if !is_spread
            || schema.reads_further_columns()
            || schema.spelling.alphabet != Alphabet::Digits
            || delimiter == b' '
        {
            return None;
        }
        let is_first = |&column: &usize| {
            !schema.bindings.iter().any(|b| b.columns.start < column && column < b.columns.end)
        };
        let parts = (0..width).filter(is_first).map(|column| schema.role_of(column)).collect();
        Some(Spread { delimiter, stencil: Stencil::of_columns(delimiter), parts })
    }

    /// Adds the first line's record, and returns the line's length with its end.
    #[inline]
    pub fn read(
        &self,
        window: &[u8; WINDOW],
        line: LineStart,
        assembler: &mut Assembler<'_>,
    ) -> Option<usize> {
        let ([mut puzzle, mut solution], mut end) = ([[0; 81]; 2], 0);
        for (nth, part) in self.parts.iter().enumerate() {
            if nth > 0 && window.get(end) != Some(&self.delimiter) {
                return None;
            }
            let start = end + usize::from(nth > 0);
            end = match part {
                Some(role) => {
                    let text = &window[start..];
                    if !self.stencil.starts(text) {
                        return None;
                    }
                    *(if *role == Role::Puzzle { &mut puzzle } else { &mut solution }) =
                        self.stencil.cells(text);
                    start + self.stencil.len()
                }
                None => find_any(
                    window,
                    start..(start + SHORT).min(WINDOW),
                    [self.delimiter, b'\r', b'\n', b'"'],
                )?,
            };
        }
        let len = match window[end..] {
            [b'\n', ..] => end + 1,
            [b'\r', b'\n', ..] => end + 2,
            _ => return None,
        };
        starts_plainly(window[0]).then(|| {
            assembler.record(line.position(len), |role| {
                Value::Text(if role == Role::Puzzle { &puzzle } else { &solution })
            });
            len
        })
    }
}
