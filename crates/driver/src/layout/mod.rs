//! From bytes to batches of records. Each format recognises how its input is laid out, and then
//! yields pieces that any thread can read.

pub(crate) mod cells;
mod columns;
mod json;
mod names;
mod npy;
mod paired;
#[cfg(feature = "parquet")]
mod parquet;
mod piece;
mod records;
mod search;
#[cfg(feature = "sqlite")]
mod sqlite;
mod table;
mod text;
#[cfg(any(feature = "parquet", feature = "sqlite"))]
mod typed;
mod xml;

use std::ops::ControlFlow;

pub(crate) use columns::survey;
pub(crate) use names::OPTIONAL_SOLUTION;
pub(crate) use paired::Pairing;
pub(crate) use piece::{Body, Extent, Piece, Workspace};
pub(crate) use records::{Cause, Field, Records, Row, Schema, Stored, StoredClues};
pub(crate) use table::{Column, Table};
pub(crate) use text::{MAX_RECORD, Original};

use crate::options::name_of;
use crate::problem::{Result, bail};
use crate::source::{Container, Content, Found, Sources};
use crate::{Format, InputOptions, Origin};

/// What the reader of an input is told.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub options: &'a InputOptions,
    /// The grids wanted are another input's solutions, not puzzles.
    pub wants_solutions: bool,
    pub pace: Pace,
}

/// How large pieces should be.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    pub chunk_bytes: usize,
    /// If set, a chunk is at most this fraction of its input's rest, so that threads finish together.
    pub shares: Option<usize>,
    /// Whether each record costs much time or leaves output, so that no piece may be huge.
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    pub bounded: bool,
    /// The fewest regular lines that are worth a batch of their own, and the most that a batch takes.
    pub run: (usize, usize),
}

impl Pace {
    pub const LEAST_CHUNK: usize = 16 << 10;

    /// The pace for chunks that are copied, and should still be in the cache when they are checked.
    fn copied(self) -> Pace {
        Pace { chunk_bytes: self.chunk_bytes.min(1 << 20), ..self }
    }

    /// The bytes for a chunk when `rest` are left.
    fn chunk_of(self, rest: usize) -> usize {
        self.shares.map_or(usize::MAX, |shares| (rest / shares).max(Pace::LEAST_CHUNK)).min(self.chunk_bytes)
    }
}

/// How an input is read.
pub(crate) struct Reading {
    pub format: Format,
    pub schema: Schema,
    /// What was recognised, for the summary.
    pub details: Vec<String>,
    pub warnings: Vec<String>,
    /// The lines above the first record.
    pub preamble_lines: u64,
    /// The number of records that the preamble announces.
    pub announced: Option<u64>,
    /// How to write records back as they were, for formats whose records are lines.
    pub original: Option<Original>,
    /// The columns that are not read.
    pub unread_columns: Vec<String>,
}

impl Reading {
    pub fn new(format: Format, schema: Schema) -> Reading {
        Reading {
            format,
            schema,
            details: Vec::new(),
            warnings: Vec::new(),
            preamble_lines: 0,
            announced: None,
            original: None,
            unread_columns: Vec::new(),
        }
    }

    pub fn describe(&self) -> String {
        let hex =
            (self.schema.symbols == sudoku_audit_core::Symbols::Hex).then(|| "symbols 0-9A-F".to_owned());
        let basics = [name_of(self.format), self.schema.size.to_string()];
        crate::words::joined(basics.iter().chain(&hex).chain(&self.details), ", ")
    }
}

pub(crate) struct Input<'a> {
    pub reading: Reading,
    pub body: Body<'a>,
}

pub(crate) type Visit<'v> = dyn FnMut(&Origin, Found<Input<'_>>) -> ControlFlow<()> + 'v;

/// Opens every input in turn.
pub(crate) fn walk(sources: &Sources, request: Request<'_>, visit: &mut Visit<'_>) -> ControlFlow<()> {
    sources.walk(&mut |origin, found| match found {
        Found::Input(content) => {
            let wrappers = content.wrappers.clone();
            let mut visit_wrapped = |origin: &Origin, mut found: Found<Input<'_>>| {
                if let Found::Input(input) = &mut found {
                    input
                        .reading
                        .details
                        .extend(wrappers.iter().rev().map(|wrapper| format!("in {wrapper}")));
                }
                visit(origin, found)
            };
            open(content, request, origin, &mut visit_wrapped)
                .unwrap_or_else(|problem| visit(origin, Found::Failed(problem)))
        }
        Found::Skipped => visit(origin, Found::Skipped),
        Found::Failed(problem) => visit(origin, Found::Failed(problem)),
    })
}

fn open(
    mut content: Content<'_>,
    request: Request<'_>,
    origin: &Origin,
    visit: &mut Visit<'_>,
) -> Result<ControlFlow<()>> {
    let binary = match Container::of(content.feed.peek(0..16)) {
        Container::Binary(format) => Some(format),
        _ => None,
    };
    if let Some(asked) = request.options.format
        && binary
            != Some(asked).filter(|asked| matches!(asked, Format::Npy | Format::Parquet | Format::Sqlite))
    {
        bail!("--format says {}, but this is {}", name_of(asked), binary.map_or("text".to_owned(), name_of));
    }
    let input = match binary {
        #[cfg(feature = "sqlite")]
        Some(Format::Sqlite) => return sqlite::walk(content, request, origin, visit),
        #[cfg(not(feature = "sqlite"))]
        Some(Format::Sqlite) => return Err(crate::source::missing_feature("SQLite", "sqlite")),
        #[cfg(feature = "parquet")]
        Some(Format::Parquet) => parquet::open(content.into_file()?, request)?,
        #[cfg(not(feature = "parquet"))]
        Some(Format::Parquet) => return Err(crate::source::missing_feature("Parquet", "parquet")),
        Some(_) => npy::open(content, request)?,
        None => text::open(content.feed, request)?,
    };
    Ok(visit(origin, Found::Input(input)))
}
