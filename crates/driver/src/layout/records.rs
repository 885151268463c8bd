//! A batch of records, as every format hands it to the checks.

use std::borrow::Cow;
use std::ops::Range;

use sudoku_audit_core::{Batch, Size, Symbols, Verdict};

/// What every record of an input holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Schema {
    pub size: Size,
    pub symbols: Symbols,
    pub solution: Stored,
    pub has_clues: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stored {
    #[default]
    No,
    /// The column was recognised by its content, and a record may leave it empty.
    Sometimes,
    /// A header or an option names the column.
    Always,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum StoredClues {
    Empty,
    Number(u64),
    Other(Box<[u8]>),
}

/// Why a field holds no grid. Words are found only for the findings that are shown.
#[derive(Clone, Debug)]
pub(crate) enum Cause {
    /// The text says why.
    Text,
    /// Nothing is stored. The words complete "the grid is".
    Absent(&'static str),
    Said(Cow<'static, str>),
}

impl Cause {
    pub const NUMBER: Cause = Cause::Said(Cow::Borrowed(
        "a number stands where the grid should be, and cannot hold its digits; store grids as text",
    ));
}

#[derive(Clone, Debug)]
pub(crate) struct Flaw {
    pub index: usize,
    pub cause: Cause,
    /// Where the start of the field's text was kept.
    pub excerpt: Range<usize>,
    pub len: usize,
}

/// One grid of each record. The rules kernel has already seen them, because its check of the
/// characters is also what proves that lines have one width.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub grids: Batch<'a>,
    pub verdicts: &'a [Verdict],
    /// The fields that did not even have a grid's length. Their grids are filler, and malformed.
    pub(super) flaws: &'a [Flaw],
    pub(super) excerpts: &'a [u8],
}

impl<'a> Field<'a> {
    pub fn regular(grids: Batch<'a>, verdicts: &'a [Verdict]) -> Field<'a> {
        Field { grids, verdicts, flaws: &[], excerpts: &[] }
    }

    /// Why a malformed field is so, the start of its text, and that text's full length.
    pub fn flaw(&self, index: usize) -> (&'a Cause, &'a [u8], usize) {
        match self.flaws.binary_search_by_key(&index, |flaw| flaw.index).map(|at| &self.flaws[at]) {
            Ok(flaw) => (&flaw.cause, &self.excerpts[flaw.excerpt.clone()], flaw.len),
            Err(_) => (&Cause::Text, self.grids.cells(index), self.grids.size().cells()),
        }
    }
}

/// Where a record lies. Lines count from the start of its piece, which does not know its own place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    /// From 1; 0 where the format has no lines.
    pub line: u64,
    /// The lines of the piece that were skipped before it.
    pub skipped: u64,
    /// Its bytes in [`Records::text`], with the line end.
    pub span: Range<usize>,
}

pub(crate) enum Rows<'a> {
    /// This row, and more of the same width on the lines after it.
    Regular(Row),
    Listed(&'a [Row]),
}

pub(crate) struct Records<'a> {
    pub schema: Schema,
    pub puzzles: Field<'a>,
    pub solutions: Option<Field<'a>>,
    /// Empty unless the schema has clues.
    pub clues: &'a [StoredClues],
    pub(super) rows: Rows<'a>,
    pub(super) text: &'a [u8],
}

impl<'a> Records<'a> {
    /// Grids that are in memory already, and come from no file.
    pub fn in_memory(schema: Schema, puzzles: Field<'a>, solutions: Option<Field<'a>>) -> Records<'a> {
        Records { schema, puzzles, solutions, clues: &[], rows: Rows::Regular(Row::default()), text: &[] }
    }

    pub fn len(&self) -> usize {
        self.puzzles.verdicts.len()
    }

    pub fn row(&self, index: usize) -> Row {
        match &self.rows {
            Rows::Listed(rows) => rows[index].clone(),
            Rows::Regular(Row { line, skipped, span }) => {
                let start = span.start + index * span.len();
                Row { line: line + index as u64, skipped: *skipped, span: start..start + span.len() }
            }
        }
    }

    /// Lends one record as a batch of its own.
    pub fn with_only(&self, index: usize, read: impl FnOnce(&Records<'_>)) {
        let copy = |field: &Field<'_>| {
            let mut column = super::Column::new(self.schema.size, field.grids.symbols());
            column.push_from(field, index);
            column.screen(Default::default());
            column
        };
        let (puzzles, solutions) = (copy(&self.puzzles), self.solutions.as_ref().map(copy));
        let record =
            Records::in_memory(self.schema, puzzles.field(), solutions.as_ref().map(super::Column::field));
        read(&Records { clues: self.clues.get(index..=index).unwrap_or_default(), ..record });
    }

    /// A record's bytes as they were read, for formats whose records are lines.
    pub fn original(&self, index: usize) -> &'a [u8] {
        &self.text[self.row(index).span]
    }
}
