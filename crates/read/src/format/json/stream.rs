//! A cursor over JSON that is too long to hold.

use super::cursor::{Cursor, Fault};
use crate::format::reader::{HOLE, MAX_RECORD};
use crate::problem::{Result, bail};
use crate::record::has_hole;
use crate::source::Feed;

/// The bytes that are read at a time.
const REFILL: usize = 128 << 10;

pub(super) struct Stream<'a> {
    feed: Feed<'a>,
    /// The bytes that are known to be buffered.
    window: usize,
    pub line: u64,
    /// The number of the next byte, from 1.
    pub anchor: u64,
}

impl<'a> Stream<'a> {
    pub fn new(feed: Feed<'a>) -> Stream<'a> {
        Stream { feed: feed.buffered(), window: 0, line: 1, anchor: 1 }
    }

    /// Runs `step` on the bytes ahead, and again on more of them if it was cut short.
    pub fn step<T>(&mut self, mut step: impl FnMut(&mut Cursor<'_>) -> Result<T, Fault>) -> Result<T> {
        let mut is_at_end = false;
        loop {
            let mut cursor = Cursor::new(self.feed.peek(0..self.window));
            let result = step(&mut cursor);
            let used = cursor.at.min(cursor.text.len());
            let lines = memchr::memchr_iter(b'\n', &cursor.text[..used]).count() as u64;
            match result {
                _ if has_hole(&cursor.text[..used]) => bail!("line {}: {HOLE}", self.line),
                Ok(value) => {
                    self.feed.skip(used);
                    (self.window, self.line) = (self.window - used, self.line + lines);
                    self.anchor += used as u64;
                    return Ok(value);
                }
                Err(Fault::CutShort) if self.window > MAX_RECORD => {
                    bail!("line {}: a JSON record is longer than the limit of 1 MiB", self.line);
                }
                Err(Fault::CutShort) if !is_at_end => {
                    let wanted = self.window + REFILL;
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

    /// The next value without passing over it, if it ends within `len` bytes.
    pub fn peek_value(&mut self, len: usize) -> Option<&[u8]> {
        if self.window < len {
            self.window = self.feed.peek(0..len + REFILL).len();
        }
        Cursor::new(self.feed.peek(0..len.min(self.window))).value(0).ok()
    }

    /// Whether no top-level value is left. The white space that it passes over is shown to `passed`.
    pub fn is_at_end(&mut self, mut passed: impl FnMut(&[u8])) -> Result<bool> {
        let mut step = |cursor: &mut Cursor<'_>| {
            let is_used_up = cursor.peek().is_err() && cursor.at == cursor.text.len();
            passed(&cursor.text[..cursor.at]);
            Ok(is_used_up)
        };
        while self.step(&mut step)? {
            self.window = self.feed.peek(0..REFILL).len();
            if self.window == 0 {
                return self.feed.failure().map(|()| true);
            }
        }
        Ok(false)
    }
}
