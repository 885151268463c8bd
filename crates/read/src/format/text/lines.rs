//! One grid at the start of each line, with any remarks after it.

use sudoku_audit_core::Size;

use super::quick;
use super::scan::{Line, LineScanner, SECOND_GRID, SEPARATORS, is_separator};
use crate::format::piece::ChunkParser;
use crate::record::{Assembler, Likeness, Position, Schema, Skip, cells, holds_grid, is_date, likeness};
use crate::search::find_any;
use crate::stated::Statement;

/// A first word of up to this many characters is one cell, or a label, and no grid.
const LONGEST_CELL: usize = 2;

pub(super) struct PlainLines {
    pub scanner: LineScanner,
    /// The heading above the grids, which comes again where files were joined.
    pub header: Option<Vec<u8>>,
}

impl ChunkParser for PlainLines {
    fn takes_bare_grids(&self, schema: &Schema) -> bool {
        let is_like_header =
            self.header.as_ref().is_some_and(|header| header.len() == schema.spelling.size.cells());
        schema.has_verbatim_grids() && !is_like_header
    }

    fn parse(&self, text: &[u8], assembler: &mut Assembler<'_>) {
        if assembler.schema().puzzle().is_in_prose {
            return self.scanner.scan(
                text,
                assembler,
                |_, _, _| None,
                |line, assembler| self.read_prose(line, assembler),
            );
        }
        self.scanner.scan(text, assembler, quick::read_line, |line, assembler| {
            read(line.content(), line.position(), self.header.as_deref(), assembler)
        });
    }
}

impl PlainLines {
    fn read_prose(&self, line: &Line<'_>, assembler: &mut Assembler<'_>) {
        let text = cells::trim(line.content());
        match why_no_record(text, first_token(text).0, self.header.as_deref(), assembler.size()) {
            Some(why) => assembler.skip(line.position(), why, line.content()),
            None => {
                assembler.remark(line.content());
                assembler.grid(line.position(), line.content());
            }
        }
    }
}

/// The grid at the start of a trimmed line, and what follows it.
pub(super) fn first_token(line: &[u8]) -> (&[u8], &[u8]) {
    line.split_at(find_any(line, 0..line.len(), SEPARATORS).unwrap_or(line.len()))
}

/// Whether a line among the grids is no record, but a title that names a variant or a cage.
pub(super) fn states_rules(line: &[u8], size: Size) -> bool {
    first_token(line).0.len() < Size::Four.cells()
        && !Statement::of_title(line).stated.is_classic()
        && likeness(line, size) < Likeness::Part
}

#[inline]
pub(super) fn read(line: &[u8], position: Position, header: Option<&[u8]>, assembler: &mut Assembler<'_>) {
    let cells = assembler.size().cells();
    // Of the characters for a cell, `*` is the lowest in ASCII. White space, quotes and `#` are all below it.
    let starts_with_cell = line.first().is_some_and(|byte| (b'*'..=b'~').contains(byte) && *byte != b'/');
    let is_grid_long = line.len() >= cells && line.get(cells).is_none_or(|&byte| is_separator(byte));
    if starts_with_cell && is_grid_long && header.is_none_or(|header| header != line) {
        return add(line.split_at(cells), line, position, assembler);
    }

    let line = cells::trim(line);
    let (grid, rest) = first_token(line);
    if let Some(why) = why_no_record(line, grid, header, assembler.size()) {
        assembler.skip(position, why, line);
    } else if grid.len() <= LONGEST_CELL
        || (grid.len() < cells && !rest.is_empty() && is_spread_out(line, assembler))
    {
        assembler.grid(position, line);
    } else {
        add((grid, rest), line, position, assembler);
    }
}

#[inline]
fn why_no_record(line: &[u8], token: &[u8], header: Option<&[u8]>, size: Size) -> Option<Skip> {
    if line.iter().all(|&byte| is_separator(byte)) {
        Some(Skip::Spacing)
    } else if header.is_some_and(|header| header.eq_ignore_ascii_case(line)) {
        Some(Skip::Header)
    } else if !cells::is_remark(line) {
        (token.len() < Size::Four.cells() && (states_rules(line, size) || is_day(line)))
            .then_some(Skip::Title)
    } else {
        // A whole grid behind a `#` was put there on purpose. One that lacks a cell has lost it to the `#`.
        (!likeness(&token[1..], size).is_damaged_grid()).then_some(Skip::Comment)
    }
}

/// Whether a line is only a date, as in `31.01.2024:` or `2024-01-31`, which heads the puzzles of that day.
fn is_day(line: &[u8]) -> bool {
    match *line.strip_suffix(b":").unwrap_or(line) {
        [d0, d1, b'.' | b'/' | b'-', m0, m1, b'.' | b'/' | b'-', y0, y1, y2, y3] => {
            // The day and the month may stand either way round.
            [[m0, m1, d0, d1], [d0, d1, m0, m1]]
                .iter()
                .any(|&[m0, m1, d0, d1]| is_date(&[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1]))
        }
        ref date => date.len() == "2024-01-31".len() && is_date(date),
    }
}

fn is_spread_out(line: &[u8], assembler: &Assembler<'_>) -> bool {
    cells::gather(line, assembler.schema().spelling, &mut Vec::new()).is_ok()
}

#[inline]
fn add((grid, rest): (&[u8], &[u8]), line: &[u8], position: Position, assembler: &mut Assembler<'_>) {
    if holds_grid(rest, assembler.size()) {
        assembler.ruined(position, SECOND_GRID, line);
    } else {
        assembler.remark(rest);
        assembler.grid(position, grid);
    }
}
