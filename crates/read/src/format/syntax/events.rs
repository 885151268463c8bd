//! What a scanner reports: a frame begins, a value, a frame ends. They are gathered into a tree, which is handed on a
//! batch at a time, so that memory stays flat.

use std::collections::HashMap;
use std::ops::Range;

use sudoku_audit_core::Size;

use super::repeats::{Period, Repeats};
use super::source::Source;
use crate::document::{At, Frame, Item, Kind, Name, Remark, Span, Statement, Tree};
use crate::format::reader::MAX_RECORD;
use crate::gap::MAP_KEYS;
use crate::problem::{Result, bail};
use crate::record::{Spelling, holds_grid};
use crate::words::quoted;

/// What messages and `--ignore` call the comments of a text.
pub const COMMENTS: &str = "comments";
const MAX_DEPTH: usize = 128;
/// A batch of this weight stays in the cache.
const BATCH: usize = 64 << 10;
/// The most bytes that are kept of the values that a YAML alias could repeat.
const MAX_ALIAS_BYTES: usize = 256 << 20;

pub trait Consumer {
    /// Takes a batch, and says whether more are wanted.
    fn take(&mut self, tree: &Tree) -> Result<bool>;

    /// Reads the members that come next and are like the last one of the batch, if it can. Says how many those were.
    fn follow(&mut self, _: &Tree, _: Period, _: &mut Source<'_>) -> Result<u64> {
        Ok(0)
    }
}

impl<F: FnMut(&Tree) -> Result<bool>> Consumer for F {
    fn take(&mut self, tree: &Tree) -> Result<bool> {
        self(tree)
    }
}

/// A frame that has not ended.
struct Open {
    index: usize,
    /// The weight of the tree when the frame began.
    weight: usize,
    members: usize,
    /// The name by which an alias may stand for it.
    alias: Option<Vec<u8>>,
}

pub struct Events<'c> {
    pub spelling: Spelling,
    pub tree: Tree,
    /// The first is the text itself.
    open: Vec<Open>,
    /// Without one, the tree is a sample, and is kept whole.
    consumer: Option<&'c mut dyn Consumer>,
    is_wanted: bool,
    /// Where the last value or frame has ended.
    end: u64,
    next_alias: Option<Vec<u8>>,
    aliases: HashMap<Vec<u8>, Tree>,
    alias_bytes: usize,
    repeats: Repeats,
}

impl<'c> Events<'c> {
    pub fn new(top: Frame, spelling: Spelling, consumer: Option<&'c mut dyn Consumer>) -> Events<'c> {
        let mut events = Events {
            spelling,
            tree: Tree::default(),
            open: Vec::new(),
            consumer,
            is_wanted: true,
            end: 0,
            next_alias: None,
            aliases: HashMap::new(),
            alias_bytes: 0,
            repeats: Repeats::default(),
        };
        events.begin(top, Name::NONE, At::line(1));
        events
    }

    /// Whether the scanner should go on.
    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.is_wanted
    }

    /// Whether the innermost frame could be a record in a list.
    pub fn is_in_listed_frame(&self) -> bool {
        let item = |open: &Open| self.tree.items[open.index];
        matches!(&self.open[..], [_, .., outer, own] if item(outer).kind != Kind::Frame(Frame::Block) && !item(own).is_key)
    }

    #[inline]
    pub fn value(&mut self, name: Name<'_>, kind: Kind, text: &[u8], at: At) -> Result<()> {
        if self.is_grid(name) {
            // A map from puzzles to their solutions.
            self.enter(Frame::Data, Name::NONE, at)?;
            self.value(Name::NONE, Kind::Text, name.text, At::line(at.line))?;
            self.value(Name::NONE, kind, text, At::new(at.line, at.value()))?;
            return self.leave(at.end);
        }
        let (kind, text) = match kind {
            Kind::Null => (kind, &b"null"[..]),
            // A language with long integers keeps every digit.
            Kind::Number | Kind::Word if text.len() == self.spelling.size.cells() => (Kind::Text, text),
            _ => (kind, text),
        };
        let index = self.tree.items.len();
        let is_key = name.is_key;
        let name = self.tree.keep(name.text);
        let text = self.tree.keep(text);
        self.tree.items.push(Item { name, text, at, kind, is_key, ..Item::default() });
        let alias = self.next_alias.take();
        self.added(index, alias)
    }

    #[inline]
    pub fn is_grid(&self, name: Name<'_>) -> bool {
        name.is_key && holds_grid(name.text, self.spelling.size)
    }

    /// Begins a frame. The ends in `at` are replaced when it is left.
    #[inline]
    pub fn enter(&mut self, frame: Frame, name: Name<'_>, at: At) -> Result<()> {
        if self.open.len() > MAX_DEPTH {
            bail!("line {}: the text is nested deeper than the limit of {MAX_DEPTH}", at.line);
        } else if self.is_grid(name) {
            self.remark(MAP_KEYS, name.text);
        }
        self.begin(frame, name, at);
        Ok(())
    }

    #[inline]
    fn begin(&mut self, frame: Frame, name: Name<'_>, at: At) {
        let (index, weight) = (self.tree.items.len(), self.tree.weight());
        self.open.push(Open { index, weight, members: 0, alias: self.next_alias.take() });
        let (is_key, name) = (name.is_key, self.tree.keep(name.text));
        self.tree.items.push(Item { name, at, kind: Kind::Frame(frame), is_key, ..Item::default() });
    }

    /// Ends the innermost frame where its last member has ended, for a syntax without closing marks.
    pub fn leave_after_members(&mut self) -> Result<()> {
        let begun = self.open.last().map_or(0, |open| self.tree.items[open.index].at.end);
        self.leave(self.end.max(begun))
    }

    #[inline]
    pub fn leave(&mut self, end: u64) -> Result<()> {
        let Open { index, members, alias, .. } =
            self.open.pop().expect("scanners leave only what they have entered");
        let items = &mut self.tree.items;
        let inside = (items.len() - index - 1) as u32;
        let frame = &mut items[index];
        frame.inside = inside;
        (frame.at.end, frame.at.value_end) = (end, end);
        let frame = *frame;
        if matches!(frame.kind, Kind::Frame(Frame::Arguments | Frame::Aside)) && !frame.is_resumed {
            let is_long = |item: &Item| (item.text.1 - item.text.0) as usize >= Size::Four.cells();
            if frame.kind == Kind::Frame(Frame::Aside)
                && (inside as usize) < Size::Four.cells()
                && !items[index..].iter().any(is_long)
            {
                items.truncate(index);
                return Ok(());
            }
            // It only wraps a value, as `Some(5)` and `parse("…")` do.
            if let Some(&only) =
                items.get(index + 1).filter(|only| members == 1 && only.name.0 == only.name.1)
            {
                let at = At { value_start: only.at.value_start, value_end: only.at.value_end, ..frame.at };
                items.remove(index);
                items[index] = Item { name: frame.name, is_key: frame.is_key, at, ..only };
            }
        }
        self.added(index, alias)
    }

    /// The last member goes on to `end` with code that is no value, such as `.split("")`.
    #[inline]
    pub fn extend_member(&mut self, start: u64, end: u64) {
        let innermost = self.open.last().map_or(0, |open| open.index);
        let last = self.tree.items[innermost + 1..]
            .iter_mut()
            .rev()
            .take_while(|item| item.at.start >= start)
            .last();
        if let Some(item) = last {
            item.at.end = item.at.end.max(end);
        }
    }

    /// A scanner has put a whole member into the tree by itself, at this index.
    #[inline]
    pub fn added(&mut self, index: usize, alias: Option<Vec<u8>>) -> Result<()> {
        self.end = self.tree.items[index].at.end;
        if let Some(alias) = alias {
            self.remember(alias, index);
        }
        if let Some(open) = self.open.last_mut() {
            open.members += 1;
        }
        if self.tree.weight() > BATCH { self.hand_on_if_possible() } else { Ok(()) }
    }

    /// A comment, or other text that is no value. A message calls it `name`.
    #[inline]
    pub fn remark(&mut self, name: &'static str, text: &[u8]) {
        if name == COMMENTS || holds_grid(text, self.spelling.size) {
            self.keep_remark(name, text);
        }
    }

    /// A paragraph, which may state rules.
    pub fn words(&mut self, text: &[u8]) {
        self.keep_remark("", text);
    }

    fn keep_remark(&mut self, name: &'static str, text: &[u8]) {
        if !text.is_empty() {
            let opens = self.tree.passed == 0
                && self.tree.items.iter().all(|item| item.name.0 == item.name.1 && item.text.1 == 0);
            let (before, text) = (self.tree.items.len(), self.tree.keep(text));
            self.tree.remarks.push(Remark { before, name, text, opens });
        }
    }

    /// Hands on the batch if remarks have made it long, so that a text of only comments does not fill the memory.
    #[inline]
    pub fn hand_on_if_long(&mut self) -> Result<()> {
        if self.tree.weight() > MAX_RECORD { self.hand_on_if_possible() } else { Ok(()) }
    }

    pub fn statement(&mut self, members: Range<u64>, whole: Range<u64>) {
        self.tree.statements.push(Statement { members, whole });
    }

    /// An alias may stand for the next value or frame under this name.
    pub fn name_next(&mut self, alias: &[u8]) {
        self.aliases.remove(alias);
        self.next_alias = Some(alias.to_vec());
    }

    pub fn has_alias(&self, alias: &[u8]) -> bool {
        self.aliases.contains_key(alias)
    }

    /// A value that is too large is forgotten. That matters only if an alias asks for it.
    #[cold]
    fn remember(&mut self, alias: Vec<u8>, index: usize) {
        if !self.tree.items[index].is_resumed && self.alias_bytes < MAX_ALIAS_BYTES {
            let mut own = Tree::default();
            own.append(Name::NONE, self.tree.node(index), At::default());
            self.alias_bytes += own.bytes.len() + size_of_val(&own.items[..]);
            self.aliases.insert(alias, own);
        }
    }

    /// Adds again the value that `alias` stands for.
    pub fn repeat(&mut self, alias: &[u8], name: Name<'_>, at: At) -> Result<()> {
        let Some(value) = self.aliases.get(alias).filter(|value| value.weight() <= MAX_RECORD) else {
            bail!(
                "line {}: the alias {} stands for no earlier value, or for one that is too large to keep",
                at.line,
                quoted(alias)
            );
        };
        let index = self.tree.items.len();
        self.tree.append(name, value.root(), at);
        self.added(index, None)
    }

    /// A scanner calls this between two members of a list, where its own state is the same each time. The consumer may
    /// then read on by itself, and leaves the source between two later members.
    #[inline]
    pub fn between_members(&mut self, source: &mut Source<'_>) -> Result<()> {
        if source.offset() < self.repeats.next_try || !self.is_in_long_frame() {
            Ok(())
        } else {
            self.offer_run(source)
        }
    }

    fn offer_run(&mut self, source: &mut Source<'_>) -> Result<()> {
        // An alias stands for the last value that had its name, so none of those may be passed over.
        if self.consumer.is_none() || source.is_excerpt || !self.aliases.is_empty() {
            return Ok(());
        }
        let Open { index, members, .. } = self.open[self.open.len() - 1];
        let Some(period) = self.repeats.mark(source, &self.tree, index).filter(|_| members % 2 == 0) else {
            return Ok(());
        };
        self.hand_on()?;
        let (start, consumer) = (source.offset(), self.consumer.as_mut().filter(|_| self.is_wanted));
        let count = consumer
            .map_or(Ok(0), |consumer| consumer.follow(&self.tree, period, source))
            .inspect_err(|_| self.is_wanted = false)?;
        self.tree.passed += count * (self.tree.items.len() - period.item) as u64;
        self.end += source.offset() - start;
        self.repeats.tried(count, source.offset());
        self.begin_batch();
        Ok(())
    }

    /// Whether the innermost frame is too long for a record.
    #[inline]
    fn is_in_long_frame(&self) -> bool {
        let (tree, open) = (&self.tree, &self.open[self.open.len() - 1]);
        open.index == 0 || tree.items[open.index].is_resumed || tree.weight() - open.weight > MAX_RECORD
    }

    /// A frame is cut between two batches only if it is too long for a record, and never between a puzzle and the
    /// solution that may follow it.
    fn hand_on_if_possible(&mut self) -> Result<()> {
        let is_within_pair =
            self.open[self.open.len() - 1].members % 2 == 1 && self.tree.weight() <= 2 * MAX_RECORD;
        if self.consumer.is_some() && self.is_in_long_frame() && !is_within_pair {
            self.hand_on()?;
            self.begin_batch();
        }
        Ok(())
    }

    /// Empties the tree, but for the frames that have not ended.
    fn begin_batch(&mut self) {
        let frames: Vec<(Item, Vec<u8>)> = self
            .open
            .iter()
            .map(|open| self.tree.node(open.index))
            .map(|node| (*node, node.name().to_vec()))
            .collect();
        self.tree.clear();
        self.tree.passed -= frames.len() as u64;
        for (index, (open, (frame, name))) in self.open.iter_mut().zip(frames).enumerate() {
            (open.index, open.weight) = (index, 0);
            let name = self.tree.keep(&name);
            self.tree.items.push(Item {
                name,
                text: Span::default(),
                goes_on: false,
                is_resumed: true,
                ..frame
            });
        }
    }

    fn hand_on(&mut self) -> Result<()> {
        let len = self.tree.items.len();
        for open in &self.open {
            let frame = &mut self.tree.items[open.index];
            (frame.inside, frame.goes_on) = ((len - open.index - 1) as u32, true);
        }
        if let Some(consumer) = self.consumer.as_mut().filter(|_| self.is_wanted) {
            // After an error, nothing more is handed on.
            self.is_wanted = false;
            self.is_wanted = consumer.take(&self.tree)?;
        }
        Ok(())
    }

    /// Hands on the last batch. `scanned` says whether the text was read to its end, and its error comes first.
    pub fn finish(&mut self, scanned: Result<()>) -> Result<()> {
        let scanned =
            scanned.and_then(|()| (1..self.open.len()).try_for_each(|_| self.leave_after_members()));
        if scanned.is_ok() {
            self.open.clear();
            self.tree.items[0].inside = self.tree.items.len() as u32 - 1;
        }
        let handed = self.hand_on();
        scanned.and(handed)
    }
}
