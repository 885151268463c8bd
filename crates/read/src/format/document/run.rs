//! Reads the records that follow one of a long list and have its [template](super::template), in place of the scanner.
//!
//! Once a run has proved long, the rest of the file is cut into pieces on the guess that the run goes on. Each thread
//! matches its own piece, and then waits to hear that the piece before has matched to its very end. That proves the
//! cut, and tells it the number of its first record. After a piece that does not, the later ones are void, and the scanner
//! takes over again.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};

use super::record_log::Entry;
use super::template::{Filled, LONGEST_RECORD, Template, strip};
use crate::format::piece::{Pace, Piece};
use crate::format::syntax::Source;
use crate::prefetch::prefetch_ahead;
use crate::problem::Result;
use crate::record::{Anchors, Assembler};
use crate::source::{Chunk, Feed, Fork};
use crate::stated::Stated;

/// A piece is read twice, and so should fit in the cache.
const LARGEST_PIECE: usize = 256 << 10;
/// A run is shared out to other threads once it has this many bytes. That makes the scanner refill its buffer, so the
/// threshold doubles each time.
const FIRST_SHARED: u64 = 256 << 10;

/// What is known of a record that the scanner has read.
#[derive(Clone, Copy)]
pub(super) struct Model {
    pub line: u64,
    pub anchors: Anchors,
    pub stated: Stated,
}

pub(super) struct Run {
    pub template: Template,
    pub model: Model,
    /// The line ends and the items of the tree that each record has.
    pub lines: u64,
    pub items: u64,
}

/// What it takes to give pieces of a file to other threads.
pub(super) struct Sharing<'a> {
    /// The document from its start.
    document: Fork,
    pace: Pace,
    /// Says whether more pieces are wanted.
    send: &'a dyn Fn(Piece) -> bool,
    least_run: u64,
}

/// How much of a run has been read.
#[derive(Clone, Copy, Default)]
struct Progress {
    records: u64,
    bytes: u64,
}

impl<'a> Sharing<'a> {
    pub fn new(document: Fork, pace: Pace, send: &'a dyn Fn(Piece) -> bool) -> Self {
        Sharing { document, pace, send, least_run: FIRST_SHARED }
    }
}

impl Run {
    /// Reads on from the end of the model, and says how many records that were.
    pub fn follow(
        self,
        source: &mut Source<'_>,
        mut sharing: Option<&mut Sharing<'_>>,
        assembler: &mut Assembler<'_>,
    ) -> Result<u64> {
        let run = Arc::new(self);
        let start = source.offset();
        let mut records = 0;
        while assembler.is_wanted() {
            let ahead = source.ahead()?;
            let Some(filled) =
                run.template.fill(ahead).filter(|filled| run.goes_on(&ahead[filled.len.into()..]))
            else {
                break;
            };
            records += 1;
            run.add(records, &filled, ahead, assembler);
            source.skip(filled.len.into());
            source.line += run.lines;
            if let Some(sharing) = sharing.take_if(|sharing| source.offset() - start > sharing.least_run) {
                sharing.least_run *= 2;
                assembler.flush();
                let shared = run.share_out(sharing, source.offset(), records);
                source.line += shared.records * run.lines;
                source.jump(shared.bytes, sharing.document.rest_from(source.offset() + shared.bytes));
                records += shared.records;
            }
        }
        Ok(records)
    }

    /// Whether another record starts here. A scanner may look so far ahead to see where the last one ends.
    #[inline(always)]
    fn goes_on(&self, text: &[u8]) -> bool {
        strip(text, self.template.start()).is_some()
    }

    /// Adds the `nth` record after the model.
    #[inline(always)]
    fn add(&self, nth: u64, filled: &Filled, text: &[u8], assembler: &mut Assembler<'_>) {
        let Model { line, anchors, stated } = self.model;
        let (line, anchors) = (line + nth * self.lines, anchors.moved(nth * self.items));
        Entry { line, anchors, id: filled.id(text), stated, fields: b"" }
            .add(|role| filled.value(role, text), assembler);
    }

    /// Sends pieces from `offset` on, until one does not match. `before` counts the records of the run so far.
    ///
    /// How many are sent must not depend on timing, since matching needs the same pieces in both of its passes.
    fn share_out(self: &Arc<Self>, sharing: &Sharing<'_>, offset: u64, before: u64) -> Progress {
        let Sharing { document, pace, send, .. } = sharing;
        let (mut feed, mut done) = (document.rest_from(offset), Progress::default());
        let (start, mut turn) = mpsc::sync_channel(1);
        start.send(before).ok();
        let mut pending = VecDeque::new();
        // Few pieces are sent ahead at first, so that little work is void if the run ends soon.
        for most_ahead in (2..).map(|count: usize| count.min(pace.pieces_ahead)) {
            while pending.len() < most_ahead
                && let Some(len) = self.cut(&mut feed, pace.chunk_bytes.min(LARGEST_PIECE))
            {
                let (to_next, for_next) = mpsc::sync_channel(1);
                let (report, outcome) = mpsc::sync_channel(1);
                let turn = std::mem::replace(&mut turn, for_next);
                if !send(Arc::clone(self).piece(feed.take(len), turn, to_next, report)) {
                    return done;
                }
                pending.push_back((len as u64, outcome));
            }
            let Some((len, Ok(own))) = pending.pop_front().map(|(len, outcome)| (len, outcome.recv())) else {
                break;
            };
            done = Progress { records: done.records + own.records, bytes: done.bytes + own.bytes };
            if own.bytes < len {
                break;
            }
        }
        done
    }

    /// The first place from `target` on where one record seems to end and another to start.
    fn cut(&self, feed: &mut Feed<'_>, target: usize) -> Option<usize> {
        let (window, end) = (feed.peek(target..target + 2 * LONGEST_RECORD), self.template.end());
        let mut ends = memchr::memmem::find_iter(window, end).map(|at| at + end.len());
        ends.find(|&at| self.template.fill(&window[at..]).is_some()).map(|at| target + at)
    }

    /// `turn` and `to_next` carry the number of records before a piece. They are dropped for one that is void.
    fn piece(
        self: Arc<Self>,
        chunk: Chunk,
        turn: Receiver<u64>,
        to_next: SyncSender<u64>,
        report: SyncSender<Progress>,
    ) -> Piece {
        Piece::of_chunk(chunk, move |text, assembler| {
            let (mut all, mut rest) = (Vec::with_capacity(text.len() / 128), text);
            while let Some(filled) = self.template.fill(rest)
                && let after = &rest[filled.len.into()..]
                && (after.is_empty() || self.goes_on(after))
            {
                prefetch_ahead(text, text.len() - rest.len());
                all.push(filled);
                rest = after;
            }
            let Ok(before) = turn.recv() else { return };
            let records = all.len() as u64;
            if rest.is_empty() {
                to_next.send(before + records).ok();
            }
            // The next piece waits on this channel, and must learn at once if it is void.
            drop(to_next);
            report.send(Progress { records, bytes: (text.len() - rest.len()) as u64 }).ok();

            let mut rest = text;
            for (nth, filled) in (before + 1..).zip(&all) {
                self.add(nth, filled, rest, assembler);
                rest = &rest[filled.len.into()..];
            }
        })
    }
}
