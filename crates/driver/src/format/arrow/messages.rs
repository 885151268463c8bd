//! The batches of a stream or a file, in order, and whether those are all that it holds.

use std::sync::Arc;

use arrow_ipc as ipc;

use super::batch::Batch;
use super::body::batch_len;
use super::corrupt;
use super::dictionary::{Dictionaries, Dictionary};
use super::footer::Footer;
use super::layout::Layout;
use crate::problem::{Problem, Result};
use crate::source::{Chunk, Content, Feed};

/// What starts each message. The length of its header follows, or a zero that ends the stream.
pub(super) const MARK: &[u8; 4] = b"\xff\xff\xff\xff";
const PREFIX: usize = 8;

pub(super) struct Batches<'a> {
    pub layout: Arc<Layout>,
    dictionaries: Dictionaries,
    messages: Messages<'a>,
    /// Where the batches of a file start. A stream has them one after the other.
    starts: Option<std::vec::IntoIter<u64>>,
    has_ended: bool,
}

impl<'a> Batches<'a> {
    pub fn of_stream(feed: Feed<'a>) -> Result<Batches<'a>> {
        let mut messages = Messages { feed, position: 0 };
        let header = messages.header()?;
        let layout = Layout::of(parse(&header)?.header_as_schema())?;
        Ok(Batches::new(layout, messages, None))
    }

    /// A file's dictionaries may stand anywhere, so they are read first.
    pub fn of_file(mut content: Content<'a>) -> Result<Batches<'a>> {
        // The feed of a file on disk may be mapped, and then nothing is copied.
        let is_on_disk = content.feed.remaining().is_some();
        let feed = is_on_disk.then(|| std::mem::replace(&mut content.feed, Feed::stream(std::io::empty())));
        let file = content.into_file()?;
        let Footer { layout, dictionaries, batches } = Footer::of(&file)?;
        let feed = feed.unwrap_or_else(|| Feed::stream(file.reader(0)));
        let mut this = Batches::new(layout, Messages { feed, position: 0 }, Some(batches));
        for start in dictionaries {
            let mut messages = Messages { feed: Feed::stream(file.reader(start)), position: start };
            let header = messages.header()?;
            let message = parse(&header)?;
            this.add_dictionary(message, messages.body(message)?)?;
        }
        Ok(this)
    }

    fn new(layout: Layout, messages: Messages<'a>, starts: Option<Vec<u64>>) -> Batches<'a> {
        let (layout, starts) = (Arc::new(layout), starts.map(Vec::into_iter));
        Batches { layout, dictionaries: Dictionaries::default(), messages, starts, has_ended: false }
    }

    fn next_batch(&mut self) -> Result<Option<Batch>> {
        loop {
            match self.starts.as_mut().map(Iterator::next) {
                Some(Some(start)) => self.messages.skip_to(start)?,
                Some(None) => return Ok(None),
                None => {}
            }
            let (header, is_stream) = (self.messages.header()?, self.starts.is_none());
            if header.is_empty() && is_stream {
                return self.messages.ensure_end().map(|()| None);
            }
            let message = parse(&header)?;
            let body = self.messages.body(message)?;
            match message.header_as_record_batch() {
                Some(batch) => return Batch::new(batch, body, &self.layout, &self.dictionaries).map(Some),
                None if is_stream => self.add_dictionary(message, body)?,
                None => return Err(corrupt("its footer points at something that is no batch")),
            }
        }
    }

    fn add_dictionary(&mut self, message: ipc::Message<'_>, body: (Chunk, usize)) -> Result<()> {
        let Some(header) = message.header_as_dictionary_batch() else {
            return Err(corrupt("something else stands among its batches, as when files are joined"));
        };
        let known = header.data().zip(self.layout.dictionaries.get(&header.id()));
        let (data, layout) = known.ok_or_else(|| corrupt("a dictionary belongs to no column"))?;
        let batch = Batch::new(data, body, layout, &self.dictionaries)?;
        let values = batch.values(0, 0..batch.rows)?;
        drop(batch);
        let dictionary = Arc::make_mut(&mut self.dictionaries).entry(header.id()).or_default();
        if !header.isDelta() {
            *dictionary = Dictionary::default();
        }
        dictionary.append(values);
        Ok(())
    }
}

impl Iterator for Batches<'_> {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Result<Batch>> {
        let next = if self.has_ended { None } else { self.next_batch().transpose() };
        self.has_ended = !matches!(next, Some(Ok(_)));
        next
    }
}

fn parse(header: &[u8]) -> Result<ipc::Message<'_>> {
    ipc::root_as_message(header).map_err(|_| corrupt("the header of a batch or the schema is ruined"))
}

struct Messages<'a> {
    feed: Feed<'a>,
    position: u64,
}

impl Messages<'_> {
    /// The next message's header, which is empty at the end of a stream. It is a copy, since the
    /// library takes the names in it for `str`.
    fn header(&mut self) -> Result<Vec<u8>> {
        let len = match self.feed.peek(0..PREFIX).split_first_chunk() {
            Some((MARK, &[a, b, c, d])) => batch_len(i32::from_le_bytes([a, b, c, d]))?,
            Some((_, [_, _, _, _])) => return Err(corrupt("no batch starts where the one before it ends")),
            _ => return Err(self.early_end("it ends without its end-of-stream mark")),
        };
        self.take(PREFIX)?;
        self.take(len)?.with_bytes(&mut Vec::new(), <[u8]>::to_vec)
    }

    fn body(&mut self, message: ipc::Message<'_>) -> Result<(Chunk, usize)> {
        let len = batch_len(message.bodyLength())?;
        Ok((self.take(len)?, len))
    }

    fn skip_to(&mut self, start: u64) -> Result<()> {
        let gap = start.checked_sub(self.position).ok_or_else(|| corrupt("its batches overlap"))?;
        self.take(batch_len(gap)?).map(drop)
    }

    fn take(&mut self, len: usize) -> Result<Chunk> {
        if self.feed.remaining().unwrap_or_else(|| self.feed.peek(0..len).len()) < len {
            return Err(self.early_end("it ends within a batch"));
        }
        self.position += len as u64;
        Ok(self.feed.take(len))
    }

    fn ensure_end(&mut self) -> Result<()> {
        if !self.feed.peek(0..1).is_empty() {
            return Err(corrupt("more follows its end, as when files are joined; keep them apart"));
        }
        self.feed.failure()
    }

    fn early_end(&self, how: &str) -> Problem {
        self.feed.failure().err().unwrap_or_else(|| corrupt(how))
    }
}
