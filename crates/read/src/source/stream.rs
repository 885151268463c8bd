//! Looking ahead in bytes that can be read only once and in order.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::mpsc::{self, Receiver, Sender};

/// The buffer starts at this size and doubles, because most small inputs never fill what is asked for.
const FIRST_BUFFER: usize = 16 << 10;

pub(super) struct Stream<'a> {
    reader: Box<dyn Read + Send + 'a>,
    has_ended: bool,
    buffer: Vec<u8>,
    /// The part of the buffer that is read and not yet used.
    ahead: Range<usize>,
    /// Buffers come back to be filled again, since new ones would cost more than the reading.
    returned: Receiver<Vec<u8>>,
    /// The other end of that channel, which each loan gets.
    return_to: Sender<Vec<u8>>,
}

impl<'a> Stream<'a> {
    pub fn new(reader: impl Read + Send + 'a) -> Stream<'a> {
        let (return_to, returned) = mpsc::channel();
        Stream {
            reader: Box::new(reader),
            has_ended: false,
            buffer: Vec::new(),
            ahead: 0..0,
            returned,
            return_to,
        }
    }

    #[inline]
    pub fn ahead(&self) -> &[u8] {
        &self.buffer[self.ahead.clone()]
    }

    /// Reads until `len` bytes lie ahead, or to the end. An error is the end too.
    #[inline]
    pub fn fill(&mut self, len: usize) -> io::Result<()> {
        if self.ahead.len() >= len || self.has_ended { Ok(()) } else { self.read_more(len) }
    }

    fn read_more(&mut self, len: usize) -> io::Result<()> {
        self.buffer.copy_within(self.ahead.clone(), 0);
        self.ahead = 0..self.ahead.len();
        while self.ahead.end < len && !self.has_ended {
            if self.ahead.end == self.buffer.len() {
                let larger = (2 * self.ahead.end).max(FIRST_BUFFER).min(len);
                self.buffer
                    .try_reserve_exact(larger - self.ahead.end)
                    .inspect_err(|_| self.has_ended = true)?;
                self.buffer.resize(larger, 0);
            }
            let room = self.ahead.end..len.min(self.buffer.len());
            match self.reader.read(&mut self.buffer[room]) {
                Ok(0) => self.has_ended = true,
                Ok(count) => self.ahead.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => {
                    self.has_ended = true;
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub fn skip(&mut self, len: usize) {
        self.ahead.start += len;
    }

    /// Hands over the next `len` bytes. They or the rest are copied, whichever are fewer.
    pub fn take(&mut self, len: usize) -> Loan {
        let middle = self.ahead.start + len;
        let mut lent = self.ahead.start..middle;
        let mut kept = middle..self.ahead.end;
        let keeps_buffer = lent.len() < kept.len();
        let copied = if keeps_buffer { &mut lent } else { &mut kept };
        let mut buffer = self.returned.try_recv().unwrap_or_default();
        buffer.resize(buffer.len().max(copied.len()), 0);
        buffer[..copied.len()].copy_from_slice(&self.buffer[copied.clone()]);
        *copied = 0..copied.len();
        if !keeps_buffer {
            std::mem::swap(&mut self.buffer, &mut buffer);
        }
        self.ahead = kept;
        Loan { buffer, range: lent, owner: self.return_to.clone() }
    }
}

/// Bytes of a stream, in a buffer that goes back to it.
pub struct Loan {
    buffer: Vec<u8>,
    range: Range<usize>,
    owner: Sender<Vec<u8>>,
}

impl Loan {
    pub(super) fn bytes(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.owner.send(std::mem::take(&mut self.buffer)).ok();
    }
}
