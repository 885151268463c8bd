//! A shortcut for ordinary 9×9 lines of uneven width: bare grids among short fields without quotes.
//!
//! It steps over each grid instead of searching for its end, and lists no fields. At anything
//! unusual it declines without a trace, and the full parser reads the line.

use super::scan::{LineStart, WINDOW, is_separator, starts_plainly};
use crate::record::{Assembler, PerRole, Role, Schema, Value};
use crate::search::{SHORT, find_any, is_bare};

/// Every field must end this far into the window, so that a CRLF after it can be seen.
const FIELDS_END: usize = WINDOW - 2;

/// What a column must have for the shortcut to read it.
#[derive(Clone, Copy)]
enum Expected {
    Grid(Role),
    /// A field too short to hide a grid, with or without a role.
    Short(Option<Role>),
}

/// Adds the record of a plain line, and returns the line's length with its end.
#[inline(always)]
pub(super) fn read_line(
    window: &[u8; WINDOW],
    line: LineStart,
    assembler: &mut Assembler<'_>,
) -> Option<usize> {
    let grid = window.first_chunk().filter(|grid| is_bare(grid, b' ') && starts_plainly(grid[0]))?;
    let line_end = find_any(window, grid.len()..grid.len() + SHORT, *b"\n")?;
    if line_end > grid.len() && !is_separator(window[grid.len()]) {
        return None;
    }
    assembler.remark_within(&window[grid.len()..], line_end - grid.len());
    assembler.grid(line.position(line_end + 1), grid);
    Some(line_end + 1)
}

pub(super) struct Quick {
    delimiter: u8,
    /// The columns up to the last that is read.
    columns: Vec<Expected>,
}

impl Quick {
    /// `None` if a grid is spread over columns, a column has two roles, or one without a role must be read.
    pub fn for_columns(delimiter: u8, schema: &Schema) -> Option<Quick> {
        if schema.reads_further_columns() {
            return None;
        }
        let mut columns = Vec::new();
        for binding in &schema.bindings {
            let is_grid = binding.role.is_long() && binding.is_certain();
            let expected =
                if is_grid { Expected::Grid(binding.role) } else { Expected::Short(Some(binding.role)) };
            columns.resize(columns.len().max(binding.columns.end), Expected::Short(None));
            let before = std::mem::replace(&mut columns[binding.columns.start], expected);
            if binding.columns.len() > 1 || !matches!(before, Expected::Short(None)) {
                return None;
            }
        }
        Some(Quick { delimiter, columns })
    }

    /// Adds the first line's record, and returns the line's length with its end.
    #[inline(always)]
    pub fn read(
        &self,
        window: &[u8; WINDOW],
        line: LineStart,
        assembler: &mut Assembler<'_>,
    ) -> Option<usize> {
        let delimiter = self.delimiter;
        let mut found = PerRole::<[u16; 2]>::default();
        let (mut start, mut end) = (0, 0);
        for &expected in &self.columns {
            if start > 0 && window[end] != delimiter {
                return None;
            }
            match expected {
                Expected::Grid(role) => {
                    let grid = window
                        .get(start..FIELDS_END)?
                        .first_chunk()
                        .filter(|grid| is_bare(grid, delimiter))?;
                    end = start + grid.len();
                    found[role] = [start as u16, end as u16];
                }
                Expected::Short(role) => {
                    let range = start..(start + SHORT).min(FIELDS_END);
                    end = find_any(window, range, [delimiter, b'\n', b'"', b'\t'])?;
                    if end == start && delimiter == b' ' {
                        return None;
                    }
                    if let Some(role) = role {
                        found[role] = [start as u16, end as u16];
                    }
                }
            }
            start = end + 1;
        }
        let ends_field =
            window[end] == delimiter || window[end] == b'\n' || window[end..].starts_with(b"\r\n");
        let line_end =
            find_any(window, end..(end + SHORT).min(WINDOW), *b"\n\"").filter(|&at| window[at] == b'\n')?;
        if !ends_field || !starts_plainly(window[0]) {
            return None;
        }
        assembler.record(line.position(line_end + 1), |role| {
            let text = &window[found[role][0].into()..found[role][1].into()];
            Value::Text(if text.len() > SHORT { text } else { text.trim_ascii() })
        });
        Some(line_end + 1)
    }
}
