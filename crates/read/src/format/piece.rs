//! The unit of work that a thread takes from an input.

use std::sync::{Arc, mpsc};

use sudoku_audit_core::Kernel;

use crate::problem::Result;
use crate::record::{Account, Assembler, Outlet, Records, Repair, Schema, Table};
use crate::source::{Chunk, Feed};

/// How many batches a sequential parser may run ahead of the checks.
const BATCHES_AHEAD: usize = 4;

/// How large pieces should be.
#[derive(Clone, Copy)]
pub struct Pace {
    pub chunk_bytes: usize,
    /// If set, a chunk is at most `1 / shares` of what is left of its input, so that threads finish together.
    pub shares: Option<usize>,
    /// Whether no piece may be huge, because each record takes long or leaves output.
    pub is_bounded: bool,
    /// The fewest regular lines that are worth a batch of their own.
    pub least_run: usize,
    /// The most that such a batch takes.
    pub longest_run: usize,
    /// How many pieces all threads together may have in hand.
    pub pieces_ahead: usize,
}

impl Pace {
    pub const LEAST_CHUNK: usize = 16 << 10;
    /// A chunk that is copied should still be in the cache when it is checked.
    const LARGEST_COPY: usize = 1 << 20;
    pub(super) const LARGEST_PAIRED: usize = 256 << 10;
    /// For one thread that goes through an input by itself.
    pub(super) const PLAIN: Pace = Pace {
        chunk_bytes: Pace::LARGEST_COPY,
        shares: None,
        is_bounded: true,
        least_run: 1,
        longest_run: 1,
        pieces_ahead: 1,
    };

    /// For an input that is not mapped, so that each chunk is copied into memory.
    pub(super) fn copied(self) -> Pace {
        Pace { chunk_bytes: self.chunk_bytes.min(Pace::LARGEST_COPY), ..self }
    }

    /// For two inputs that are paired. A piece of each is held whole, so none may be huge.
    pub fn paired(self) -> Pace {
        Pace { chunk_bytes: self.chunk_bytes.min(Pace::LARGEST_PAIRED), is_bounded: true, ..self }
    }

    /// The bytes for a chunk when `rest` are left.
    pub(super) fn chunk_of(self, rest: usize) -> usize {
        self.shares.map_or(usize::MAX, |shares| (rest / shares).max(Pace::LEAST_CHUNK)).min(self.chunk_bytes)
    }
}

/// Reads some input from start to end.
pub type Parser<'a> = Box<dyn FnOnce(&mut Assembler<'_>) -> Result<()> + Send + 'a>;
/// A parser that may also hand pieces to other threads. The function that takes them says whether more are wanted.
pub type LeadingParser<'a> =
    Box<dyn FnOnce(&mut Assembler<'_>, &dyn Fn(Piece) -> bool) -> Result<()> + Send + 'a>;
type CustomRead = Box<dyn FnOnce(&mut Workspace<'_>, &mut dyn FnMut(&Records<'_>)) -> Result<Account> + Send>;
pub type Pieces<'a> = Box<dyn Iterator<Item = Result<Piece>> + Send + 'a>;

/// Reads any chunk of whole records.
pub trait ChunkParser: Send + Sync {
    fn parse(&self, bytes: &[u8], assembler: &mut Assembler<'_>);

    /// Whether a line that is only the cells of a grid is always that record, with nothing more to read.
    fn takes_bare_grids(&self, _: &Schema) -> bool {
        false
    }

    /// One record with the right values, if records are lines that store any.
    fn repaired(&self, record: &[u8], _: &Schema, _: &Repair) -> Vec<u8> {
        record.to_vec()
    }
}

pub enum Body<'a> {
    /// The input can be cut without parsing it.
    Pieces(Pieces<'a>),
    /// It cannot, so one thread parses and the others check.
    Sequential(Length, LeadingParser<'a>),
}

#[derive(Clone, Copy)]
pub enum Length {
    /// It is parsed in about the time that a thread takes to start.
    Short,
    /// It is longer, or may be.
    Long,
}

impl Length {
    pub(super) fn of(feed: &mut Feed<'_>) -> Length {
        if feed.peek(0..Pace::LEAST_CHUNK).len() < Pace::LEAST_CHUNK { Length::Short } else { Length::Long }
    }
}

pub enum Piece {
    Bytes(Chunk, Arc<dyn ChunkParser>),
    /// A part of the input that its parser fetches for itself.
    Section(Parser<'static>),
    /// A batch from a sequential parser.
    Assembled(Box<(Table, Account)>),
    /// A function that reads its records by itself, with the workspace's buffers.
    Custom(CustomRead),
}

/// Buffers that a thread keeps from one piece of an input to the next.
pub struct Workspace<'a> {
    kernel: Kernel,
    schema: &'a Schema,
    pub(super) table: Table,
    pub(super) bytes: Vec<u8>,
}

impl Workspace<'_> {
    pub fn new(kernel: Kernel, schema: &Arc<Schema>) -> Workspace<'_> {
        Workspace { kernel, schema, table: Table::new(schema), bytes: Vec::new() }
    }

    /// An assembler whose records go to `take` on this thread. Their spans lie in `source`.
    pub(super) fn assembler<'s>(
        &'s mut self,
        source: &'s [u8],
        take: &'s mut dyn FnMut(&Records<'_>),
    ) -> Assembler<'s> {
        Assembler::new(self.schema, self.kernel, &mut self.table, Outlet::Checks { source, take })
    }

    fn with_chunk(
        &mut self,
        chunk: &Chunk,
        take: &mut dyn FnMut(&Records<'_>),
        parse: impl FnOnce(&[u8], &mut Assembler<'_>),
        end: impl FnOnce(&[u8]),
    ) -> Result<Account> {
        let mut scratch = std::mem::take(&mut self.bytes);
        let account = chunk.with_bytes(&mut scratch, |text| {
            let mut assembler = self.assembler(text, take);
            parse(text, &mut assembler);
            let account = assembler.finish();
            end(text);
            account
        });
        self.bytes = scratch;
        account
    }
}

impl Piece {
    /// A chunk with a parser of its own.
    pub(super) fn of_chunk(
        chunk: Chunk,
        parse: impl FnOnce(&[u8], &mut Assembler<'_>) + Send + 'static,
    ) -> Piece {
        Piece::Custom(Box::new(move |workspace, take| workspace.with_chunk(&chunk, take, parse, |_| {})))
    }

    /// Passes the records to `take` in order, a batch at a time.
    pub fn read(self, workspace: &mut Workspace<'_>, take: &mut dyn FnMut(&Records<'_>)) -> Result<Account> {
        self.read_with_text(workspace, take, |_| {})
    }

    /// The same. If the records are lines, `take_text` then gets all the text of the piece.
    pub fn read_with_text(
        self,
        workspace: &mut Workspace<'_>,
        take: &mut dyn FnMut(&Records<'_>),
        take_text: impl FnOnce(&[u8]),
    ) -> Result<Account> {
        match self {
            Piece::Bytes(chunk, parser) => {
                workspace.with_chunk(&chunk, take, |text, assembler| parser.parse(text, assembler), take_text)
            }
            Piece::Section(parser) => {
                let mut assembler = workspace.assembler(&[], take);
                let parsed = parser(&mut assembler);
                let account = assembler.finish();
                parsed.map(|()| account)
            }
            Piece::Assembled(batch) => {
                let (mut table, account) = *batch;
                table.deliver(workspace.kernel, &[], take);
                Ok(account)
            }
            Piece::Custom(read) => read(workspace, take),
        }
    }

    /// The same, for a caller that keeps no workspace of this schema.
    pub(super) fn read_once(
        self,
        kernel: Kernel,
        schema: &Arc<Schema>,
        scratch: &mut Vec<u8>,
        take: &mut dyn FnMut(&Records<'_>),
    ) -> Result<Account> {
        let mut workspace = Workspace { bytes: std::mem::take(scratch), ..Workspace::new(kernel, schema) };
        let account = self.read(&mut workspace, take);
        *scratch = workspace.bytes;
        account
    }
}

impl<'a> Body<'a> {
    pub(super) fn sequential(
        length: Length,
        parser: impl FnOnce(&mut Assembler<'_>) -> Result<()> + Send + 'a,
    ) -> Body<'a> {
        Body::Sequential(length, Box::new(|assembler, _| parser(assembler)))
    }

    /// Lends the pieces to `consume`. A long input's sequential parser runs on its own thread meanwhile.
    pub fn with_pieces<T>(
        self,
        kernel: Kernel,
        schema: &Arc<Schema>,
        consume: impl FnOnce(Pieces<'_>) -> T,
    ) -> T {
        match self {
            Body::Pieces(pieces) => consume(pieces),
            Body::Sequential(Length::Short, parser) => {
                let (sender, receiver) = mpsc::channel();
                parse_into(parser, kernel, schema, move |piece| sender.send(piece).is_ok());
                consume(Box::new(receiver.into_iter()))
            }
            Body::Sequential(Length::Long, parser) => std::thread::scope(|scope| {
                let (sender, receiver) = mpsc::sync_channel(BATCHES_AHEAD);
                scope.spawn(|| parse_into(parser, kernel, schema, move |piece| sender.send(piece).is_ok()));
                consume(Box::new(receiver.into_iter()))
            }),
        }
    }
}

/// Passes each batch to `send`, which says whether more are wanted.
fn parse_into(
    parser: LeadingParser<'_>,
    kernel: Kernel,
    schema: &Arc<Schema>,
    send: impl Fn(Result<Piece>) -> bool,
) {
    let mut send_batch = |table, account| send(Ok(Piece::Assembled(Box::new((table, account)))));
    let mut table = Table::new(schema);
    let mut assembler = Assembler::new(schema, kernel, &mut table, Outlet::Queue(&mut send_batch));
    let parsed = parser(&mut assembler, &|piece| send(Ok(piece)));
    // The records before an error still count.
    assembler.finish();
    if let Err(problem) = parsed {
        send(Err(problem));
    }
}
