//! Streams the records out of a JSON document of any size.
//!
//! Records are the values at one depth. A container there is a list of records once one of its
//! values resembles a record; the others, such as a list of tags, are passed over.

use super::cursor::{Container, Cursor, Fault};
use super::keys::{Keys, PUZZLE};
use crate::layout::table::Outbox;
use crate::layout::{Body, Input, MAX_RECORD, Reading, cells, names};
use crate::problem::{Result, bail, problem};
use crate::source::Feed;
use crate::words::{decode, grouped, quoted};

/// The most values that are held back until their list proves to be one of records.
const MAX_DOUBTFUL: usize = 30_000;

pub(in crate::layout) struct Document {
    pub(super) keys: Keys,
    pub(super) reading: Reading,
    /// The containers around a record.
    pub(super) depth: usize,
    /// The key of the only list to read.
    pub(super) list: Option<String>,
}

impl Document {
    pub fn open(self, feed: Feed<'_>) -> Input<'_> {
        let Document { keys, reading, depth, list } = self;
        let mut walk = Walk {
            stream: Stream { feed: feed.buffered(), window: 0, line: 1 },
            keys,
            depth,
            list,
            lists: [None, None],
        };
        let parse = move |outbox: &mut Outbox<'_>| {
            while !walk.stream.is_at_end()? {
                walk.value(0, b"", &mut List::known(), outbox)?;
            }
            Ok(())
        };
        Input { reading, body: Body::Sequential(Box::new(parse)) }
    }
}

struct Stream<'a> {
    feed: Feed<'a>,
    /// The bytes that are known to be buffered.
    window: usize,
    line: u64,
}

impl Stream<'_> {
    const REFILL: usize = 128 << 10;

    /// Runs `step` on the bytes ahead, and again on more of them if it was cut short.
    fn step<T>(&mut self, mut step: impl FnMut(&mut Cursor<'_>) -> Result<T, Fault>) -> Result<T> {
        let mut is_at_end = false;
        loop {
            let mut cursor = Cursor::new(self.feed.peek(0..self.window));
            let result = step(&mut cursor);
            let used = cursor.at.min(cursor.text.len());
            let lines = memchr::memchr_iter(b'\n', &cursor.text[..used]).count() as u64;
            match result {
                Ok(value) => {
                    self.feed.skip(used);
                    (self.window, self.line) = (self.window - used, self.line + lines);
                    return Ok(value);
                }
                Err(Fault::CutShort) if self.window > MAX_RECORD => {
                    bail!("line {}: a JSON record is longer than the limit of 1 MiB", self.line);
                }
                Err(Fault::CutShort) if !is_at_end => {
                    let wanted = self.window + Stream::REFILL;
                    self.window = self.feed.peek(0..wanted).len();
                    is_at_end = self.window < wanted;
                }
                Err(fault) => {
                    self.feed.failure()?;
                    bail!("line {}: {fault}", self.line + lines);
                }
            }
        }
    }

    /// Passes over white space between top-level values.
    fn is_at_end(&mut self) -> Result<bool> {
        while self.step(|cursor| Ok(cursor.peek().is_err() && cursor.at == cursor.text.len()))? {
            self.window = self.feed.peek(0..Stream::REFILL).len();
            if self.window == 0 {
                return self.feed.failure().map(|()| true);
            }
        }
        Ok(false)
    }
}

/// What is known of the container whose values are being read.
#[derive(Default)]
struct List {
    has_records: bool,
    is_map: bool,
    /// The lines and texts of the values before the first record, which are malformed if one comes.
    doubtful: Vec<(u64, Vec<u8>)>,
}

impl List {
    fn known() -> List {
        List { has_records: true, ..List::default() }
    }
}

struct Walk<'a> {
    stream: Stream<'a>,
    keys: Keys,
    depth: usize,
    list: Option<String>,
    /// The key of a list that had records: one with another name, and one with a solution's.
    lists: [Option<Vec<u8>>; 2],
}

impl Walk<'_> {
    fn value(&mut self, depth: usize, key: &[u8], parent: &mut List, outbox: &mut Outbox<'_>) -> Result<()> {
        if depth == self.depth {
            return self.record(parent, outbox);
        }
        match self.stream.step(|cursor| cursor.enter())? {
            Some(container)
                if depth + 1 == self.depth
                    && self.list.as_ref().is_some_and(|list| list.as_bytes() != key) =>
            {
                self.each(container, |walk, _| walk.stream.step(|cursor| cursor.value(depth).map(drop)))
            }
            Some(container) => {
                let is_known = (depth == 0 && !container.is_object())
                    || self.lists.iter().flatten().any(|known| known == key);
                let mut list =
                    List { has_records: is_known, is_map: container.is_object(), ..List::default() };
                self.each(container, |walk, key| walk.value(depth + 1, key, &mut list, outbox))?;
                if depth + 1 == self.depth && list.has_records { self.note_list(key) } else { Ok(()) }
            }
            None => {
                let line = self.stream.line;
                let stray = self.stream.step(|cursor| {
                    let value = cursor.value(depth)?;
                    Ok(cells::hides_grid(value, outbox.table.schema.size).then(|| value.to_vec()))
                })?;
                let Some(value) = stray else { return Ok(()) };
                outbox.table.push_malformed("a grid stands outside the records", &value);
                outbox.end_row(line)
            }
        }
    }

    fn each(
        &mut self,
        mut container: Container,
        mut visit: impl FnMut(&mut Self, &[u8]) -> Result<()>,
    ) -> Result<()> {
        while let Some(key) =
            self.stream.step(|cursor| Ok(cursor.next_in(&mut container)?.map(<[u8]>::to_vec)))?
        {
            visit(self, &key)?;
        }
        Ok(())
    }

    fn record(&mut self, list: &mut List, outbox: &mut Outbox<'_>) -> Result<()> {
        let (keys, size, line) = (&self.keys, outbox.table.schema.size, self.stream.line);
        let is_nested = keys.paths[PUZZLE].as_ref().is_some_and(|path| !path.is_empty());
        self.stream.step(|cursor| {
            let start = cursor.peek().map(|_| cursor.at)?;
            let picked = keys.pick(cursor)?;
            let text = &cursor.text[start..cursor.at];
            let resembles_record = || {
                (is_nested && picked.values[PUZZLE].is_some())
                    || cells::has_run(text, size.cells().min(40), size)
                    || (text.starts_with(b"[") && memchr::memchr_iter(b',', text).count() > size.cells() / 2)
            };
            // In a map, a bare value beside the records is a remark such as a version.
            let is_remark = list.is_map
                && text != b"null"
                && (is_nested && !text.starts_with(b"{") || !text.starts_with(b"[") && text.len() < 12);
            if (!list.has_records || is_remark) && !resembles_record() {
                if !is_remark && list.doubtful.len() <= MAX_DOUBTFUL {
                    list.doubtful.push((line, text[..text.len().min(256)].to_vec()));
                }
                return Ok(Ok(()));
            }
            if list.doubtful.len() > MAX_DOUBTFUL {
                return Ok(Err(problem!(
                    "line {line}: the first grid of this list comes after more than {} values that hold none",
                    grouped(MAX_DOUBTFUL as u64)
                )));
            }
            list.has_records = true;
            let earlier = list.doubtful.drain(..).try_for_each(|(line, text)| {
                outbox.table.push_malformed("the record holds no grid", &text);
                outbox.end_row(line)
            });
            keys.push(&picked, text, &mut outbox.table);
            Ok(earlier.and_then(|()| outbox.end_row(line)))
        })?
    }

    /// Pairing two lists would mean holding one, and auditing them apart would miss every mismatch.
    fn note_list(&mut self, key: &[u8]) -> Result<()> {
        self.lists[usize::from(names::names_solution(&decode(key)))] = Some(key.to_vec());
        if let [Some(puzzles), Some(solutions)] = &self.lists {
            let (puzzles, solutions) = (quoted(puzzles), quoted(solutions));
            bail!(
                "puzzles and solutions are separate lists; pair them with --puzzle-column {puzzles} \
                 --solution-column {solutions}, and this file again as --solutions"
            );
        }
        Ok(())
    }
}
