//! Records whose fields are delimited.

use std::ops::Range;

use sudoku_audit_core::Size;

use super::lines::SECOND_GRID;
use super::quotes::Dialect;
use super::scan::{Line, TOO_LONG};
use crate::layout::columns::Roles;
use crate::layout::{Cause, Column, MAX_RECORD, Table, cells};

#[derive(Debug, PartialEq)]
pub(super) struct Delimited {
    pub dialect: Dialect,
    pub roles: Roles,
    /// The puzzle's heading, which comes again where files were joined.
    pub heading: Option<Vec<u8>>,
    /// The fields in a row. Where a grid is spread over them, one too many would shift its cells.
    pub width: usize,
}

/// A line such as `#17,<grid>` is a numbered record, not a comment.
pub(super) fn is_comment(line: &[u8], size: Size) -> bool {
    let line = cells::trim(line);
    let (first, rest) = super::lines::first_token(line);
    cells::is_remark(line)
        && !((2..16).contains(&first.len()) && first[0] == b'#' && cells::hides_grid(rest, size))
}

/// Whether a line with this first byte is surely no comment, and has nothing to trim. Digits and blanks
/// come at random, so they must take the same branches.
#[inline]
pub(super) fn starts_plainly(first: u8) -> bool {
    (b'-'..0x7f).contains(&first) && first != b'/' && first != b'`'
}

impl Delimited {
    #[inline]
    pub fn read(&self, line: &mut Line<'_>, fields: &mut Vec<Range<usize>>, table: &mut Table) -> bool {
        let (text, size) = (line.text, self.dialect.size);
        if !line.content().first().is_some_and(|&byte| starts_plainly(byte)) {
            if is_comment(line.content(), size) {
                return false;
            }
            line.start += if line.content().starts_with(cells::BOM) { cells::BOM.len() } else { 0 };
        }
        let ending = self.dialect.split(text, line.start, line.end.clone(), fields);
        (line.end, line.extra_lines) = (ending.line_end, ending.extra_lines);
        let field = |column: usize| fields.get(column).map(|range| &text[range.clone()]);
        let puzzle = field(self.roles.puzzle.start).unwrap_or_default();
        if puzzle.len() != size.cells() && self.is_no_record(line.content(), puzzle) {
            return false;
        }

        if line.content().len() > MAX_RECORD {
            table.push_malformed(TOO_LONG, &line.content()[..MAX_RECORD]);
        } else if ending.has_unclosed_quote {
            table.push_malformed("a quote is opened and never closed", line.content());
        } else if self.hides_grid(text, fields) {
            table.push_malformed(SECOND_GRID, line.content());
        } else if self.roles.puzzle.len() > 1 && !self.has_width(text, fields) {
            table.push_malformed(
                format!("expected {} columns, found {}", self.width, fields.len()),
                line.content(),
            );
        } else {
            push_grid(&mut table.puzzles, text, fields, &self.roles.puzzle);
            if let Some(columns) = &self.roles.solution {
                push_grid(&mut table.solutions, text, fields, columns);
            }
            if let Some(column) = self.roles.clues {
                table.push_clues(field(column).unwrap_or_default());
            }
        }
        true
    }

    /// Whether a column that should hold no grid does.
    #[inline]
    fn hides_grid(&self, text: &[u8], fields: &[Range<usize>]) -> bool {
        let (roles, size) = (&self.roles, self.dialect.size);
        let is_long = |range: &Range<usize>| range.len() > size.cells() * 3 / 4;
        let long_grids = [Some(&roles.puzzle), roles.solution.as_ref()].map(|columns| {
            usize::from(columns.and_then(|columns| fields.get(columns.start)).is_some_and(is_long))
        });
        let is_expected =
            |column| roles.uses(column) || roles.other_grids.iter().any(|other| other.contains(&column));
        fields.iter().filter(|range| is_long(range)).count() > long_grids[0] + long_grids[1]
            && (0..fields.len())
                .any(|column| !is_expected(column) && cells::hides_grid(&text[fields[column].clone()], size))
    }

    /// Whether this is an empty row, a rule or the header again.
    #[cold]
    fn is_no_record(&self, line: &[u8], puzzle: &[u8]) -> bool {
        let is_padding =
            |byte: &u8| *byte == self.dialect.delimiter || *byte == b'"' || byte.is_ascii_whitespace();
        let is_heading = |heading: &Vec<u8>| heading.eq_ignore_ascii_case(cells::bare(puzzle));
        cells::trim(line).iter().all(is_padding)
            || self.heading.as_ref().is_some_and(|heading| {
                if self.roles.puzzle.len() > 1 {
                    heading == cells::trim(line)
                } else {
                    is_heading(heading) && !cells::hides_grid(line, self.dialect.size)
                }
            })
            || (self.dialect.delimiter == b'|' && self.roles.puzzle.len() == 1 && cells::is_ruler(line))
    }

    fn has_width(&self, text: &[u8], fields: &[Range<usize>]) -> bool {
        fields
            .get(self.width..)
            .is_some_and(|extra| extra.iter().all(|range| cells::trim(&text[range.clone()]).is_empty()))
    }
}

#[inline(always)]
fn push_grid(column: &mut Column, text: &[u8], fields: &[Range<usize>], columns: &Range<usize>) {
    match fields.get(columns.clone()) {
        None => column
            .push_flaw(Cause::Absent("missing"), fields.first().map_or(&[], |first| &text[first.clone()])),
        Some([field]) => column.push_text(&text[field.clone()]),
        Some(cells) => push_cells(column, text, cells),
    }
}

fn push_cells(column: &mut Column, text: &[u8], cells: &[Range<usize>]) {
    let cells = cells.iter().map(|cell| &text[cell.clone()]);
    if !column.try_cells(cells.clone(), cells::symbol) {
        column.push_text(&cells.collect::<Vec<_>>().join(&b','));
    }
}
