//! The buffer in which irregular records are gathered, so that they meet the same kernels.

use std::borrow::Cow;

use sudoku_audit_core::{Batch, Kernel, Size, Symbols, Verdict};

use super::cells;
use super::records::{Cause, Field, Flaw, Records, Row, Rows, Schema, Stored, StoredClues};
use crate::problem::Result;

/// The records in a full batch: enough to keep the solver's lanes busy, few enough to stay in cache.
const BATCH: usize = 2048;
/// Of a field that is no grid, this much is kept to explain it.
const EXCERPT: usize = 2048;
/// No alphabet has this byte.
const FILLER: u8 = 0xff;

/// One grid of each record.
#[derive(Default)]
pub(crate) struct Column {
    size: Size,
    symbols: Symbols,
    bytes: Vec<u8>,
    verdicts: Vec<Verdict>,
    flaws: Vec<Flaw>,
    excerpts: Vec<u8>,
    /// Where the last grid was copied from, if it was copied unchanged. Only ever compared.
    pub(super) last_address: usize,
}

impl Column {
    pub fn new(size: Size, symbols: Symbols) -> Column {
        Column { size, symbols, ..Column::default() }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Adds a grid in any of the ways that people write one, or else a flaw.
    #[inline(always)]
    pub fn push_text(&mut self, text: &[u8]) {
        if !self.try_text(text) {
            let cause = if cells::trim(text).is_empty() { Cause::Absent("empty") } else { Cause::Text };
            self.push_flaw(cause, text);
        }
    }

    #[inline(always)]
    pub fn try_text(&mut self, text: &[u8]) -> bool {
        if text.len() != self.size.cells() {
            self.last_address = 0;
            return cells::gather(text, self.size, self.symbols, &mut self.bytes).is_ok();
        }
        // With its length known, the usual copy is a few moves instead of a call.
        match <&[u8; 81]>::try_from(text) {
            Ok(nine) => self.bytes.extend_from_slice(nine),
            Err(_) => self.bytes.extend_from_slice(text),
        }
        self.last_address = text.as_ptr().addr();
        true
    }

    /// Adds a grid that is stored a cell to a column, if `symbol` makes one of every cell.
    #[inline]
    pub fn try_cells<T>(
        &mut self,
        cells: impl Iterator<Item = T>,
        symbol: impl Fn(T, Size, Symbols) -> Option<u8>,
    ) -> bool {
        let start = self.bytes.len();
        self.bytes.extend(cells.map(|cell| symbol(cell, self.size, self.symbols).unwrap_or(FILLER)));
        let is_grid = self.bytes.len() == start + self.size.cells() && !self.bytes[start..].contains(&FILLER);
        self.bytes.truncate(if is_grid { self.bytes.len() } else { start });
        self.last_address = 0;
        is_grid
    }

    pub fn push_absent(&mut self, how: &'static str) {
        self.push_flaw(Cause::Absent(how), b"");
    }

    pub fn push_flaw(&mut self, cause: Cause, text: &[u8]) {
        self.push_excerpt(cause, &text[..text.len().min(EXCERPT)], text.len());
    }

    fn push_excerpt(&mut self, cause: Cause, excerpt: &[u8], len: usize) {
        let start = self.excerpts.len();
        self.excerpts.extend_from_slice(excerpt);
        let index = self.bytes.len() / self.size.cells();
        self.flaws.push(Flaw { index, cause, excerpt: start..self.excerpts.len(), len });
        self.bytes.resize(self.bytes.len() + self.size.cells(), FILLER);
        self.last_address = 0;
    }

    /// Copies a grid or a flaw, in the field's symbols.
    pub(super) fn push_from(&mut self, field: &Field<'_>, index: usize) {
        if field.grids.symbols() == self.symbols && !field.verdicts[index].is_malformed() {
            return self.bytes.extend_from_slice(field.grids.cells(index));
        }
        match field.grids.grid(index) {
            Ok(grid) => self.bytes.extend(grid.to_bytes(self.symbols)),
            Err(_) => {
                let (cause, excerpt, len) = field.flaw(index);
                self.push_excerpt(cause.clone(), excerpt, len);
            }
        }
    }

    /// Runs the rules kernel.
    pub fn screen(&mut self, kernel: Kernel) {
        let grids = Batch::packed(&self.bytes, self.size, self.symbols);
        self.verdicts.resize(grids.len(), Verdict::default());
        kernel.check(grids, &mut self.verdicts);
    }

    /// The grids, which must have been screened.
    pub fn field(&self) -> Field<'_> {
        let grids = Batch::packed(&self.bytes, self.size, self.symbols);
        Field { grids, verdicts: &self.verdicts, flaws: &self.flaws, excerpts: &self.excerpts }
    }

    fn clear(&mut self) {
        self.bytes.clear();
        self.flaws.clear();
        self.excerpts.clear();
    }
}

/// Records under construction. A parser adds one entry to each part that the schema has, and then
/// ends the row.
#[derive(Default)]
pub(crate) struct Table {
    pub schema: Schema,
    pub puzzles: Column,
    pub solutions: Column,
    pub clues: Vec<StoredClues>,
    pub(super) rows: Vec<Row>,
}

impl Table {
    pub fn new(schema: Schema) -> Table {
        let column = || Column::new(schema.size, schema.symbols);
        Table { schema, puzzles: column(), solutions: column(), ..Table::default() }
    }

    pub fn push_clues(&mut self, text: &[u8]) {
        let text = cells::trim(text);
        self.clues.push(match cells::whole_number(text) {
            Some(number) => StoredClues::Number(number),
            None if cells::is_null(text) => StoredClues::Empty,
            None => StoredClues::Other(text[..text.len().min(EXCERPT)].into()),
        });
    }

    /// Adds a record of which nothing can be used.
    pub fn push_malformed(&mut self, why: impl Into<Cow<'static, str>>, text: &[u8]) {
        self.puzzles.push_flaw(Cause::Said(why.into()), text);
        if self.schema.solution != Stored::No {
            self.solutions.push_absent("missing");
        }
        if self.schema.has_clues {
            self.clues.push(StoredClues::Empty);
        }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.rows.len() >= BATCH
    }

    /// Hands the records over, and empties the table. Rows have their spans in `text`.
    pub fn deliver(&mut self, kernel: Kernel, text: &[u8], take: &mut dyn FnMut(&Records<'_>)) {
        if self.rows.is_empty() {
            return;
        }
        self.puzzles.screen(kernel);
        let solutions = (self.schema.solution != Stored::No).then(|| {
            self.solutions.screen(kernel);
            self.solutions.field()
        });
        let (puzzles, rows) = (self.puzzles.field(), Rows::Listed(&self.rows));
        take(&Records { schema: self.schema, puzzles, solutions, clues: &self.clues, rows, text });
        self.puzzles.clear();
        self.solutions.clear();
        self.clues.clear();
        self.rows.clear();
    }
}

/// Where a parser that reads an input from start to end puts its records.
pub(crate) struct Outbox<'a> {
    pub table: Table,
    /// The lines skipped since the table was last sent.
    pub skipped: u64,
    pub(super) send: &'a mut dyn FnMut(&mut Table, u64) -> Result<()>,
}

impl Outbox<'_> {
    /// Ends a record that starts on `line`, or on 0 where there are no lines.
    #[inline]
    pub fn end_row(&mut self, line: u64) -> Result<()> {
        self.table.rows.push(Row { line, skipped: self.skipped, span: 0..0 });
        if self.table.is_full() { self.flush() } else { Ok(()) }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        (self.send)(&mut self.table, std::mem::take(&mut self.skipped))
    }
}
