//! The unit of work that a thread takes from an input.

use std::sync::{Arc, mpsc};

use sudoku_audit_core::Kernel;

use super::table::{Outbox, Table};
use super::text::Scanner;
use super::{Records, Schema};
use crate::problem::{Problem, Result};
use crate::source::Chunk;

/// Reads some input from start to end.
pub(crate) type Parser<'a> = Box<dyn FnOnce(&mut Outbox<'_>) -> Result<()> + Send + 'a>;
pub(crate) type Pieces<'a> = Box<dyn Iterator<Item = Result<Piece>> + Send + 'a>;

pub(crate) enum Body<'a> {
    /// The input can be cut without parsing it.
    Pieces(Pieces<'a>),
    /// It cannot, so one thread parses and the others check.
    Sequential(Parser<'a>),
}

pub(crate) enum Piece {
    Text(Chunk, Arc<Scanner>),
    /// Records that are parsed already, and the lines skipped among them.
    Gathered(Box<Table>, u64),
    /// A part of the input that can be parsed by itself.
    Section(Parser<'static>),
}

/// How much of its input a piece was.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    pub records: u64,
    /// What the line numbers of later pieces count from. Sequential parsers count for themselves.
    pub lines: u64,
    pub skipped: u64,
}

impl std::ops::AddAssign for Extent {
    fn add_assign(&mut self, other: Extent) {
        self.records += other.records;
        self.lines += other.lines;
        self.skipped += other.skipped;
    }
}

/// Buffers that a thread keeps from one piece of an input to the next.
pub(crate) struct Workspace {
    kernel: Kernel,
    table: Table,
    bytes: Vec<u8>,
}

impl Workspace {
    pub fn new(kernel: Kernel, schema: Schema) -> Workspace {
        Workspace { kernel, table: Table::new(schema), bytes: Vec::new() }
    }
}

impl Piece {
    /// Passes the records to `take` in order, a batch at a time.
    pub fn read(self, workspace: &mut Workspace, take: &mut dyn FnMut(&Records<'_>)) -> Result<Extent> {
        let Workspace { kernel, table, bytes } = workspace;
        let mut extent = Extent::default();
        let mut deliver = |table: &mut Table, skipped| {
            extent += Extent { records: table.rows.len() as u64, lines: 0, skipped };
            table.deliver(*kernel, &[], take);
            Ok(())
        };
        match self {
            Piece::Text(chunk, scanner) => {
                return chunk.with_bytes(bytes, |text| scanner.scan(text, *kernel, table, take));
            }
            Piece::Gathered(mut table, skipped) => deliver(&mut table, skipped)?,
            Piece::Section(parser) => run(parser, table.schema, &mut deliver)?,
        }
        Ok(extent)
    }
}

/// Runs a parser. The records before an error are still sent.
fn run(
    parser: Parser<'_>,
    schema: Schema,
    send: &mut dyn FnMut(&mut Table, u64) -> Result<()>,
) -> Result<()> {
    let mut outbox = Outbox { table: Table::new(schema), skipped: 0, send };
    let parsed = parser(&mut outbox);
    outbox.flush().and(parsed)
}

impl Body<'_> {
    /// Lends the pieces to `consume`. A sequential parser runs on its own thread meanwhile.
    pub fn with_pieces<T>(self, schema: Schema, consume: impl FnOnce(Pieces<'_>) -> T) -> T {
        let parser = match self {
            Body::Pieces(pieces) => return consume(pieces),
            Body::Sequential(parser) => parser,
        };
        let (sender, receiver) = mpsc::sync_channel(4);
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut send = |table: &mut Table, skipped| {
                    let piece =
                        Piece::Gathered(Box::new(std::mem::replace(table, Table::new(schema))), skipped);
                    sender.send(Ok(piece)).map_err(|_| Problem::ClosedPipe)
                };
                if let Err(problem) = run(parser, schema, &mut send) {
                    sender.send(Err(problem)).ok();
                }
            });
            consume(Box::new(receiver.into_iter()))
        })
    }

    /// Reads everything on this thread. `take` also gets the extent of the pieces before its batch.
    pub fn drain(
        self,
        kernel: Kernel,
        schema: Schema,
        take: &mut dyn FnMut(&Records<'_>, Extent) -> Result<()>,
    ) -> Result<Extent> {
        self.with_pieces(schema, |pieces| {
            let (mut workspace, mut before) = (Workspace::new(kernel, schema), Extent::default());
            for piece in pieces {
                let mut taken = Ok(());
                let extent = piece?.read(&mut workspace, &mut |records| {
                    if taken.is_ok() {
                        taken = take(records, before);
                    }
                });
                taken?;
                before += extent?;
            }
            Ok(before)
        })
    }
}
