//! One grid at the start of each line, with any remarks after it.

use sudoku_audit_core::Size;

use crate::layout::search::find_any;
use crate::layout::{Cause, Table, cells};

pub(super) const SECOND_GRID: &str =
    "a second grid is on the line; give it a line of its own, or name its column with --solution-column";

#[derive(Debug, PartialEq)]
pub(super) struct Lines {
    pub size: Size,
    /// The heading above the grids, which comes again where files were joined.
    pub header: Option<Vec<u8>>,
}

const SEPARATORS: [u8; 9] = *b" \t\r\x0b\x0c,;:|";

#[inline]
pub(super) fn is_separator(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut nth) = ([false; 256], 0);
        while nth < SEPARATORS.len() {
            table[SEPARATORS[nth] as usize] = true;
            nth += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// The grid at the start of a trimmed line, and what follows it.
pub(super) fn first_token(line: &[u8]) -> (&[u8], &[u8]) {
    line.split_at(find_any(line, 0..line.len(), SEPARATORS).unwrap_or(line.len()))
}

impl Lines {
    #[inline]
    pub fn read(&self, line: &[u8], table: &mut Table) -> bool {
        let cells = self.size.cells();
        let starts_with_cell = line.first().is_some_and(|&byte| (b'*'..0x7f).contains(&byte));
        if starts_with_cell && line.len() >= cells && line.get(cells).is_none_or(|&byte| is_separator(byte)) {
            self.push(line.split_at(cells), line, table);
            return true;
        }
        self.read_irregular(cells::trim(line), table)
    }

    fn read_irregular(&self, line: &[u8], table: &mut Table) -> bool {
        let (grid, rest) = first_token(line);
        let is_empty_row = grid.is_empty() && rest.iter().all(|&byte| is_separator(byte));
        if is_empty_row
            || cells::is_remark(line)
            || self.header.as_ref().is_some_and(|header| header.eq_ignore_ascii_case(line))
        {
            return false;
        }
        let is_spread_out =
            grid.len() < self.size.cells() && !rest.is_empty() && table.puzzles.try_text(line);
        if !is_spread_out {
            self.push(if grid.len() <= 2 { (line, &[]) } else { (grid, rest) }, line, table);
        }
        true
    }

    #[inline]
    fn push(&self, (grid, rest): (&[u8], &[u8]), line: &[u8], table: &mut Table) {
        if cells::hides_grid(rest, self.size) {
            table.puzzles.push_flaw(Cause::Said(SECOND_GRID.into()), line);
        } else {
            table.puzzles.push_text(grid);
        }
    }
}
