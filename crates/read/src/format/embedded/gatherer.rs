//! From values and frames to records.
//!
//! The values of a frame are kept until it ends. It then becomes one item of the frame around it: a list
//! of cells becomes a grid, and a frame with one puzzle becomes a record with its solution and its id. A
//! frame with several puzzles, or one that grows long, is a *collection*, whose items are passed on as they
//! come. So memory is bounded, and each byte is copied at most once for each level.

use std::mem;

use super::aliases::{Aliases, Event};
use super::collector::{COMMENTS, Collector};
use super::ending::EndedFrame;
use super::item::{Alternation, Field, Frame, Item, Look, Name, NameSource, OpenFrame, Span, ValueKind};
use super::ledger::{Ledger, TrialResult};
use super::roles::{Evidence, FrameContent};
use crate::format::places::PlaceId;
use crate::format::reader::MAX_RECORD;
use crate::infer::{Fill, alternates};
use crate::problem::{Result, bail};
use crate::record::{Assembler, Spelling};
use crate::words::quoted;

const MAX_DEPTH: usize = 128;
/// A frame with more items is a collection. The cells of a 16×16 pair fit, with some other fields.
const MAX_ITEMS: usize = 600;
/// So is one with more text.
const MAX_FRAME_BYTES: usize = 2 * MAX_RECORD;
/// Arguments are taken for keys and values only if there are two of each.
const LEAST_MAP_ARGUMENTS: usize = 4;

pub(super) struct Gatherer<'g, 'a> {
    collector: Collector<'g, 'a>,
    /// The anchor of the next value or frame. Only a syntax that can be copied sets it.
    pub anchor: u64,
    /// The first is the input itself.
    open: Vec<OpenFrame>,
    /// The items of all open frames, and their texts.
    items: Vec<Item>,
    bytes: Vec<u8>,
    /// Buffers for the frame that ends.
    evidence: Vec<Evidence>,
    text: Vec<u8>,
    /// How many of the frames that the scanner has entered lie within what `--ignore` names.
    ignored_frames: usize,
    pub aliases: Aliases,
}

impl<'g, 'a> Gatherer<'g, 'a> {
    pub fn new(ledger: Ledger, assembler: &'g mut Assembler<'a>) -> Self {
        let input =
            OpenFrame { is_collection: true, ..OpenFrame::new(Frame::Block, PlaceId::TOP, Name::NONE, 1) };
        let (items, bytes, evidence, text) = Default::default();
        Gatherer {
            collector: Collector::new(ledger, assembler),
            anchor: 0,
            open: vec![input],
            items,
            bytes,
            evidence,
            text,
            ignored_frames: 0,
            aliases: Aliases::default(),
        }
    }

    pub fn spelling(&self) -> Spelling {
        self.collector.spelling
    }

    /// Whether the innermost frame could be a record in a list.
    pub fn is_in_listed_frame(&self) -> bool {
        matches!(&self.open[..], [_, .., outer, own] if outer.frame != Frame::Block && own.name_source == NameSource::Tag)
    }

    /// Whether the scanner should go on.
    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.collector.is_wanted()
    }

    /// A comment, or other text that is no value.
    pub fn remark(&mut self, name: &str, text: &[u8]) {
        if self.ignored_frames > 0 {
            return;
        }
        self.collector.remark(name, text);
        if name == COMMENTS {
            self.words(text);
        }
    }

    /// A comment or a paragraph, which may state rules.
    pub fn words(&mut self, text: &[u8]) {
        self.collector
            .read_words(text, self.open.len() == 1 && self.items.is_empty() && !self.collector.has_records());
    }

    /// Whether `--ignore` names the next value or frame, or one around it.
    #[inline]
    fn is_ignored(&mut self, name: Name<'_>) -> bool {
        if !self.collector.ledger.hints.ignored.has_names() || self.ignored_frames > 0 || name.text.is_empty()
        {
            return self.ignored_frames > 0;
        }
        let (place, meaning) = self.collector.ledger.member(self.open[self.open.len() - 1].place, name.text);
        meaning.is_ignored.then(|| self.collector.leave_out(place, b"")).is_some()
    }

    #[inline]
    pub fn value(&mut self, name: Name<'_>, kind: ValueKind, text: &[u8], line: u64) -> Result<()> {
        if self.aliases.is_recording() && !self.is_grid(name) {
            self.aliases.record(&Event::Value(kind, name.text.to_vec(), name.source, text.to_vec()));
        }
        if self.is_ignored(name) {
            return Ok(());
        } else if self.is_grid(name) {
            // A map from puzzles to their solutions.
            self.enter(Frame::Data, Name::NONE, line)?;
            self.value(Name::NONE, ValueKind::Text, name.text, line)?;
            return self.value(Name::NONE, kind, text, line).and_then(|()| self.leave());
        }
        let field =
            Field { kind, text: keep(&mut self.bytes, text), anchor: self.anchor, place: PlaceId::TOP };
        self.push(name, Item { line, anchor: self.anchor, field, ..Item::default() })
    }

    pub fn enter(&mut self, frame: Frame, name: Name<'_>, line: u64) -> Result<()> {
        if self.aliases.is_recording() {
            self.aliases.record(&Event::Enter(frame, name.text.to_vec(), name.source));
        }
        if self.open.len() + self.ignored_frames > MAX_DEPTH {
            bail!("line {line}: the text is nested deeper than the limit of {MAX_DEPTH}");
        } else if self.is_ignored(name) {
            self.ignored_frames += 1;
            return Ok(());
        }
        self.remark("the keys of a map", name.text);
        let (outer, ledger) = (&self.open[self.open.len() - 1], &mut self.collector.ledger);
        let (place, meaning) = ledger.member(outer.place, name.text);
        let is_chosen = outer.is_chosen || meaning.asked == Some(ledger.hints.sought);
        let is_plural = meaning.is_plural && name.source == NameSource::Key;
        let (first_item, first_byte) = (self.items.len(), self.bytes.len());
        self.open.push(OpenFrame {
            anchor: self.anchor,
            first_item,
            first_byte,
            is_chosen,
            is_plural,
            ..OpenFrame::new(frame, place, name, line)
        });
        Ok(())
    }

    /// Ends the innermost frame.
    pub fn leave(&mut self) -> Result<()> {
        if self.aliases.is_recording() {
            self.aliases.record(&Event::Leave);
        }
        if self.ignored_frames > 0 {
            self.ignored_frames -= 1;
            return Ok(());
        }
        let item = self.ended_item();
        if item.is_none() {
            self.spill(true)?;
            self.collector.ledger.places.packs.leave(self.collector.assembler);
        }
        let ended = self.open.pop().expect("scanners leave only the frames that they have entered");
        self.items.truncate(ended.first_item);
        match item.filter(|item| item.is_record || ended.frame != Frame::Aside) {
            Some(item) => self.push(Name { text: &ended.name, source: ended.name_source }, item),
            None => {
                self.bytes.truncate(ended.first_byte);
                Ok(())
            }
        }
    }

    /// Adds again the value that has the name `alias`, under another key.
    pub fn repeat(&mut self, alias: &[u8], key: Name<'_>, line: u64) -> Result<()> {
        let Some(events) = self.aliases.get(alias) else {
            bail!(
                "line {line}: the alias {} stands for no earlier value, or for one that is too large to keep",
                quoted(alias)
            );
        };
        events.iter().enumerate().try_for_each(|(nth, event)| {
            let name = |text, source| if nth == 0 { key } else { Name { text, source } };
            match event {
                Event::Enter(frame, text, source) => self.enter(*frame, name(text, *source), line),
                Event::Value(kind, text, source, value) => {
                    self.value(name(text, *source), *kind, value, line)
                }
                Event::Leave => self.leave(),
            }
        })
    }

    pub fn into_trial(mut self) -> (TrialResult, Ledger) {
        self.leave_all().ok();
        self.collector.ledger.places.packs.end(self.collector.assembler);
        self.collector.trial.has_variants = !self.collector.assembler.left_out().applied.is_empty();
        (self.collector.trial, self.collector.ledger)
    }

    /// `scanned` says whether the text was read to its end.
    pub fn finish(mut self, scanned: Result<()>) -> Result<()> {
        let scanned = scanned.and_then(|()| self.leave_all());
        self.collector.finish(scanned)
    }

    #[inline]
    pub fn is_grid(&self, name: Name<'_>) -> bool {
        name.source == NameSource::Key && matches!(Look::of(name.text, self.spelling()), Look::Grid(_))
    }

    fn leave_all(&mut self) -> Result<()> {
        (1..self.open.len() + self.ignored_frames).try_for_each(|_| self.leave())
    }

    /// The innermost frame as one item, unless it is a collection.
    fn ended_item(&mut self) -> Option<Item> {
        let open = self.open.last().filter(|open| !open.is_collection)?;
        let ending = EndedFrame {
            open,
            items: &self.items[open.first_item..],
            bytes: &self.bytes,
            is_nested: self.open.len() > 2,
        };
        match ending.content(&mut self.evidence, &mut self.collector) {
            FrameContent::Collection => None,
            FrameContent::Record { puzzle, solution } => {
                Some(ending.record(puzzle, solution, &self.evidence, &mut self.collector))
            }
            FrameContent::NoGrid => {
                let is_in_data = self.open.iter().rev().skip(1).any(|outer| outer.frame == Frame::Data);
                let description = ending
                    .description(if is_in_data { open.frame } else { Frame::Block }, &mut self.collector);
                let ledger = &mut self.collector.ledger;
                let rank =
                    |nth: usize| ledger.member(open.place, ending.items[nth].name(ending.bytes)).1.id_rank;
                let id = if open.frame == Frame::Block {
                    Vec::new()
                } else {
                    self.bytes[ending.id(rank)].to_vec()
                };
                let (kind, depth) = (ending.value(&mut self.text), ending.depth());
                self.bytes.truncate(open.first_byte);
                let field = Field {
                    kind,
                    text: keep(&mut self.bytes, &self.text),
                    anchor: open.anchor,
                    place: PlaceId::TOP,
                };
                Some(Item {
                    line: open.line,
                    anchor: open.anchor,
                    field,
                    depth,
                    id: keep(&mut self.bytes, &id),
                    ..description
                })
            }
        }
    }

    #[inline]
    fn push(&mut self, name: Name<'_>, item: Item) -> Result<()> {
        self.collector.notice(item.text(&self.bytes));
        self.items.push(Item { name: keep(&mut self.bytes, name.text), name_source: name.source, ..item });
        let OpenFrame { first_item, first_byte, is_collection, .. } = self.open[self.open.len() - 1];
        let is_long =
            self.items.len() - first_item > MAX_ITEMS || self.bytes.len() - first_byte > MAX_FRAME_BYTES;
        if is_collection || is_long { self.spill(false) } else { Ok(()) }
    }

    /// Makes a collection of every open frame, and passes on their items in order.
    fn spill(&mut self, is_ending: bool) -> Result<()> {
        let mut waiting = None;
        // The frames around a collection are collections already, and have no items.
        for depth in self.open.iter().rposition(|open| open.is_collection).unwrap_or(0)..self.open.len() {
            let may_go_on = depth + 1 == self.open.len() && !is_ending;
            let end = self.open.get(depth + 1).map_or(self.items.len(), |inner| inner.first_item);
            let open = &mut self.open[depth];
            let items = &mut self.items[mem::take(&mut open.first_item)..end];
            open.first_byte = 0;
            if !mem::replace(&mut open.is_collection, true) {
                self.collector.ledger.places.packs.enter(&open.name, self.collector.assembler);
                start_collection(open, items, &self.bytes, &mut self.collector);
            }
            for record in items.chunks_mut(if open.alternation.is_some() { 2 } else { 1 }) {
                match (&mut *record, open.alternation) {
                    ([puzzle, solution], Some(Alternation::PuzzleAndSolution)) => {
                        puzzle.solution = Some(mem::take(&mut solution.field))
                    }
                    ([key, value], _) => {
                        *key = Item {
                            name: key.field.text.clone(),
                            name_source: NameSource::Key,
                            ..mem::take(value)
                        };
                    }
                    ([first], Some(_)) if may_go_on => {
                        waiting = Some(mem::take(first));
                        continue;
                    }
                    ([puzzle], Some(Alternation::PuzzleAndSolution)) => {
                        puzzle.solution = Some(Field::default())
                    }
                    _ => {}
                }
                self.collector.take(open, &record[0], &self.bytes)?;
            }
        }
        self.items.clear();
        match waiting {
            Some(first) => self.items.push(first),
            None => self.bytes.clear(),
        }
        Ok(())
    }
}

#[inline]
fn keep(bytes: &mut Vec<u8>, text: &[u8]) -> Span {
    bytes.extend_from_slice(text);
    bytes.len() - text.len()..bytes.len()
}

/// Decides from the first items of a plain list whether they come in twos.
fn start_collection(open: &mut OpenFrame, items: &[Item], bytes: &[u8], collector: &mut Collector<'_, '_>) {
    if open.frame == Frame::Block || items.iter().any(|item| !item.name.is_empty() || item.solution.is_some())
    {
        return;
    }
    let (spelling, texts) = (collector.spelling, items.iter().map(|item| item.text(bytes)));
    let is_key = |text: &[u8]| !text.is_empty() && Look::of(text, spelling) == Look::Other;
    if open.frame == Frame::Arguments
        && items.len() >= LEAST_MAP_ARGUMENTS
        && texts.clone().step_by(2).all(is_key)
        && !texts.clone().all(is_key)
    {
        open.alternation = Some(Alternation::KeyAndValue);
    } else if collector.ledger.hints.may_pair()
        && alternates(texts.clone().map(|text| Fill::of_text(text, spelling)))
    {
        open.alternation = Some(Alternation::PuzzleAndSolution);
    }
    // The cells or rows of many grids in one flat list cannot be told apart, so they are a gap.
    if items.len() > MAX_ITEMS && texts.clone().all(|text| text.len() <= spelling.size.side()) {
        collector.remark(&collector.ledger.places.name(open.place), &texts.collect::<Vec<_>>().join(&b','));
    }
}
