//! A window on text that is too long to hold.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use crate::format::reader::{HOLE, MAX_RECORD};
use crate::problem::{Result, bail};
use crate::record::is_garbled;

/// The bytes that are read at a time.
const REFILL: usize = 2 * MAX_RECORD;

pub struct Source<'a> {
    /// `None` once it has ended.
    reader: Option<Box<dyn Read + 'a>>,
    buffer: Vec<u8>,
    at: usize,
    /// Where the buffer starts in the document. It is `None` for an excerpt that was written with escapes.
    base: Option<u64>,
    /// Whether it is only a string or a block within another text.
    pub is_excerpt: bool,
    /// Whether each byte that is not UTF-8 is replaced with a `?`.
    pub replaces_invalid_utf8: bool,
    /// The line of the next byte.
    pub line: u64,
}

impl<'a> Source<'a> {
    pub fn new(reader: impl Read + 'a) -> Source<'a> {
        Source {
            reader: Some(Box::new(reader)),
            buffer: Vec::new(),
            at: 0,
            base: Some(0),
            is_excerpt: false,
            replaces_invalid_utf8: false,
            line: 1,
        }
    }

    /// For a string or a block within another text. `base` is where it stands, if it has no escapes.
    pub fn within(text: &'a [u8], line: u64, base: Option<u64>) -> Source<'a> {
        Source { line, base, is_excerpt: true, ..Source::new(text) }
    }

    /// Where the next byte stands in the document, or 0 if that is not known.
    #[inline]
    pub fn offset(&self) -> u64 {
        self.base.map_or(0, |base| base + self.at as u64)
    }

    /// The same for some of the bytes ahead.
    #[inline]
    pub fn range(&self, Range { start, end }: Range<usize>) -> Range<u64> {
        self.base.map_or(0..0, |_| self.offset() + start as u64..self.offset() + end as u64)
    }

    /// The bytes ahead: all that are left, or more than a record may have. Each line ends in LF or CRLF.
    #[inline]
    pub fn ahead(&mut self) -> Result<&[u8]> {
        if self.buffer.len() - self.at <= MAX_RECORD && self.reader.is_some() {
            self.refill()?;
        }
        Ok(&self.buffer[self.at..])
    }

    #[cold]
    fn refill(&mut self) -> Result<()> {
        self.base = self.base.map(|_| self.offset());
        self.buffer.drain(..std::mem::take(&mut self.at));
        let unchecked = self.buffer.len().saturating_sub(1);
        let read =
            self.reader.as_mut().map(|reader| reader.take(REFILL as u64).read_to_end(&mut self.buffer));
        if read.transpose()? < Some(REFILL) {
            self.reader = None;
        }
        if memchr::memchr(0, &self.buffer[unchecked..]).is_some()
            && let Some(before) = self.buffer.split(|&byte| byte == b'\n').position(is_garbled)
        {
            bail!("line {}: {HOLE}", self.line + before as u64);
        }
        // A CR at the very end is looked at again with the next bytes.
        let (mut at, end) = (unchecked, self.buffer.len() - usize::from(self.reader.is_some()));
        while let Some(found) = memchr::memchr(b'\r', &self.buffer[at..end]) {
            at += found + 1;
            if self.buffer.get(at) != Some(&b'\n') {
                self.buffer[at - 1] = b'\n';
            }
        }
        if self.replaces_invalid_utf8 {
            self.replace_invalid_utf8(unchecked);
        }
        Ok(())
    }

    /// The last character may be cut, and is then looked at again with the next bytes.
    fn replace_invalid_utf8(&mut self, from: usize) {
        let mut at = self.buffer[..from.saturating_sub(char::MAX.len_utf8())]
            .iter()
            .rposition(|byte| byte & 0xc0 != 0x80)
            .unwrap_or(0);
        let end = self.buffer.len() - if self.reader.is_some() { char::MAX.len_utf8() } else { 0 };
        while at < end {
            at += encoding_rs::Encoding::utf8_valid_up_to(&self.buffer[at..]);
            if at < end {
                self.buffer[at] = b'?';
            }
        }
    }

    /// Passes over bytes that hold no line end.
    #[inline]
    pub fn skip(&mut self, len: usize) {
        self.at += len;
    }

    #[inline]
    pub fn skip_lines(&mut self, len: usize) {
        self.line += memchr::memchr_iter(b'\n', &self.buffer[self.at..self.at + len]).count() as u64;
        self.at += len;
    }

    /// Passes over `len` bytes, however many, given a reader of those after them. The caller counts their lines.
    pub fn jump(&mut self, len: u64, rest: impl Read + 'a) {
        (self.base, self.at) = (Some(self.offset() + len), 0);
        self.reader = Some(Box::new(rest));
        self.buffer.clear();
    }

    /// The bytes that were passed since this offset, if they are still at hand.
    pub fn since(&self, offset: u64) -> Option<&[u8]> {
        self.buffer[..self.at].get(offset.checked_sub(self.base?)? as usize..)
    }

    /// The byte that was passed last.
    #[inline]
    pub fn last(&self) -> u8 {
        self.at.checked_sub(1).map_or(b'\n', |at| self.buffer[at])
    }

    /// The rest of the line without its end, or `None` after the last. It stays ahead.
    #[inline]
    pub fn peek_line(&mut self) -> Result<Option<&[u8]>> {
        let line = self.line;
        let ahead = self.ahead()?;
        match memchr::memchr(b'\n', ahead).unwrap_or(ahead.len()) {
            len if len > MAX_RECORD => bail!("line {line}: the line is longer than the limit of 1 MiB"),
            len => Ok((!ahead.is_empty()).then(|| ahead[..len].strip_suffix(b"\r").unwrap_or(&ahead[..len]))),
        }
    }

    /// Moves the rest of the line into `line`, and gives its number, unless the text has ended.
    #[inline]
    pub fn read_line(&mut self, line: &mut Vec<u8>) -> Result<Option<u64>> {
        line.clear();
        let Some(text) = self.peek_line()? else { return Ok(None) };
        line.extend_from_slice(text);
        let end = self.buffer[self.at + line.len()..].iter().position(|&byte| byte == b'\n');
        self.at = end.map_or(self.buffer.len(), |end| self.at + line.len() + end + 1);
        self.line += 1;
        Ok(Some(self.line - 1))
    }
}

/// For a library's parser, which counts no lines.
impl BufRead for Source<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.ahead().map_err(|problem| io::Error::other(problem.to_string()))
    }

    fn consume(&mut self, len: usize) {
        self.skip_lines(len);
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}
