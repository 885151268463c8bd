//! The batches of a stream or a file, in order, and whether those are all that it holds.
//!
//! The library's own readers would decode on one thread, and take a cut between two batches for the end.

use std::sync::Arc;

use arrow_schema::SchemaRef;

use super::batch::{Dictionaries, EncodedBatch, batch_len, corrupt, parse, schema_of};
use super::footer::Footer;
use crate::problem::{Problem, Result};
use crate::source::{Chunk, Content, Feed};

/// What starts each message. The length of its header follows, or a zero that ends the stream.
pub(super) const MARK: &[u8; 4] = b"\xff\xff\xff\xff";
/// The mark and that length.
const PREFIX: usize = 8;

pub(super) struct Batches<'a> {
    pub schema: SchemaRef,
    pub footer_metadata: Vec<(String, String)>,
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
        let schema = schema_of(parse(&header)?.header_as_schema())?;
        Ok(Batches::new(schema, messages, None))
    }

    /// A file's dictionaries may stand anywhere, so they are read first.
    pub fn of_file(mut content: Content<'a>) -> Result<Batches<'a>> {
        // The feed of a file on disk may be mapped, and then nothing is copied.
        let is_on_disk = content.feed.remaining().is_some();
        let feed = is_on_disk.then(|| std::mem::replace(&mut content.feed, Feed::stream(std::io::empty())));
        let file = content.into_file()?;
        let Footer { schema, metadata, dictionaries, batches } = Footer::of(&file)?;
        let feed = feed.unwrap_or_else(|| Feed::stream(file.reader(0)));
        let mut this = Batches::new(schema, Messages { feed, position: 0 }, Some(batches));
        this.footer_metadata = metadata;
        for start in dictionaries {
            let mut messages = Messages { feed: Feed::stream(file.reader(start)), position: start };
            let header = messages.header()?;
            let body = messages.body(&header)?;
            this.dictionaries = this.batch(header, body).into_dictionaries()?;
        }
        Ok(this)
    }

    fn new(schema: SchemaRef, messages: Messages<'a>, starts: Option<Vec<u64>>) -> Batches<'a> {
        let starts = starts.map(Vec::into_iter);
        Batches {
            schema,
            footer_metadata: Vec::new(),
            dictionaries: Dictionaries::default(),
            messages,
            starts,
            has_ended: false,
        }
    }

    pub fn is_stream(&self) -> bool {
        self.starts.is_none()
    }

    fn batch(&self, header: Vec<u8>, body: Chunk) -> EncodedBatch {
        EncodedBatch {
            header,
            body,
            schema: Arc::clone(&self.schema),
            dictionaries: Arc::clone(&self.dictionaries),
        }
    }

    fn next_batch(&mut self) -> Result<Option<EncodedBatch>> {
        loop {
            match self.starts.as_mut().map(Iterator::next) {
                Some(Some(start)) => self.messages.skip_to(start)?,
                Some(None) => return Ok(None),
                None => {}
            }
            let header = self.messages.header()?;
            let is_stream = self.is_stream();
            if header.is_empty() && is_stream {
                return self.messages.ensure_end().map(|()| None);
            }
            let is_records = parse(&header)?.header_as_record_batch().is_some();
            let body = self.messages.body(&header)?;
            if is_records || !is_stream {
                return Ok(Some(self.batch(header, body)));
            }
            self.dictionaries = self.batch(header, body).into_dictionaries()?;
        }
    }
}

impl Iterator for Batches<'_> {
    type Item = Result<EncodedBatch>;

    fn next(&mut self) -> Option<Result<EncodedBatch>> {
        let next = if self.has_ended { None } else { self.next_batch().transpose() };
        self.has_ended = !matches!(next, Some(Ok(_)));
        next
    }
}

struct Messages<'a> {
    feed: Feed<'a>,
    position: u64,
}

impl Messages<'_> {
    /// The next message's header, which is empty at the end of a stream. It is a copy, since the
    /// library views the names in it as `str`, which mapped bytes must never be.
    fn header(&mut self) -> Result<Vec<u8>> {
        let len = match self.feed.peek(0..PREFIX).split_first_chunk() {
            Some((MARK, &[a, b, c, d])) => batch_len(i32::from_le_bytes([a, b, c, d]))?,
            Some((_, [_, _, _, _])) => return Err(corrupt("no batch starts where the one before it ends")),
            _ => return Err(self.early_end("it ends without its end-of-stream mark")),
        };
        self.take(PREFIX)?;
        self.take(len)?.to_vec()
    }

    fn body(&mut self, header: &[u8]) -> Result<Chunk> {
        self.take(batch_len(parse(header)?.bodyLength())?)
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
            return Err(corrupt("more data follows its end, as when files are joined; keep them apart"));
        }
        self.feed.failure()
    }

    fn early_end(&self, how: &str) -> Problem {
        self.feed.failure().err().unwrap_or_else(|| corrupt(how))
    }
}
