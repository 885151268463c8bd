//! A shortcut for ordinary 9×9 lines of uneven width: bare grids among short fields without quotes.
//!
//! It steps over each grid instead of searching for its end, and lists no fields. At anything
//! unusual it declines without a trace, and the full parser reads the line.

use std::borrow::Cow;

use super::delimited::starts_plainly;
use super::scan::WINDOW;
use crate::layout::Table;
use crate::layout::columns::Roles;
use crate::layout::search::{SHORT, find_any, is_bare};

#[derive(Clone, Copy)]
enum Role {
    Puzzle,
    Solution,
    Clues,
    Unread,
}

pub(super) struct Quick {
    /// `None` for plain lines, where any separator may follow the grid.
    delimiter: Option<u8>,
    /// The columns up to the last that is read.
    columns: Cow<'static, [Role]>,
}

impl Quick {
    pub const FOR_LINES: Quick = Quick { delimiter: None, columns: Cow::Borrowed(&[Role::Puzzle]) };

    /// `None` if a grid is spread over columns, or a column has two roles.
    pub fn for_columns(delimiter: u8, roles: &Roles) -> Option<Quick> {
        let read = [
            (Some(roles.puzzle.clone()), Role::Puzzle),
            (roles.solution.clone(), Role::Solution),
            (roles.clues.map(|at| at..at + 1), Role::Clues),
        ];
        let mut columns = Vec::new();
        for (range, role) in read.into_iter().filter_map(|(range, role)| Some((range?, role))) {
            columns.resize(columns.len().max(range.end), Role::Unread);
            if range.len() > 1 || !matches!(std::mem::replace(&mut columns[range.start], role), Role::Unread)
            {
                return None;
            }
        }
        Some(Quick { delimiter: Some(delimiter), columns: columns.into() })
    }

    /// Adds the first line's record to the table, and returns the line's length with its end.
    #[inline(always)]
    pub fn read(&self, window: &[u8; WINDOW], table: &mut Table) -> Option<usize> {
        let delimiter = self.delimiter.unwrap_or(b' ');
        let (mut puzzle, mut solution, mut clues) = (None, None, None);
        // The delimiter before the first column is imagined.
        let mut at = usize::MAX;
        for role in &*self.columns {
            if window.get(at).is_some_and(|&byte| byte != delimiter) {
                return None;
            }
            let start = at.wrapping_add(1);
            if let Role::Puzzle | Role::Solution = role {
                let grid =
                    window.get(start..WINDOW - 2)?.first_chunk().filter(|grid| is_bare(grid, delimiter))?;
                *(if let Role::Puzzle = role { &mut puzzle } else { &mut solution }) = Some(grid);
                at = start + grid.len();
            } else {
                at = find_any(
                    window,
                    start..(start + SHORT).min(WINDOW - 2),
                    [delimiter, b'\n', b'"', b'\t'],
                )?;
                clues = if let Role::Clues = role { Some(&window[start..at]) } else { clues };
                if at == start && delimiter == b' ' {
                    return None;
                }
            }
        }
        let ends_field = match self.delimiter {
            Some(delimiter) => {
                window[at] == delimiter || window[at] == b'\n' || window[at..].starts_with(b"\r\n")
            }
            None => window[at] == b'\n' || super::lines::is_separator(window[at]),
        };
        let end =
            find_any(window, at..(at + SHORT).min(WINDOW), *b"\n\"").filter(|&end| window[end] == b'\n')?;
        if !ends_field || !starts_plainly(window[0]) {
            return None;
        }
        table.puzzles.push_text(puzzle?);
        solution.inspect(|&grid| table.solutions.push_text(grid));
        clues.inspect(|text| table.push_clues(text));
        Some(end + 1)
    }
}
