//! One way to look ahead in bytes and cut them into chunks, whether they are mapped, read by
//! position or streamed.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use super::file::{CHANGED, SharedFile};
use super::mapping::Mapping;
use crate::problem::{Problem, Result, bail};

/// A file up to this size is quickest to read in one go.
const SMALL_FILE: u64 = 256 << 10;
/// Mapped pages are released in steps of this size, once they lie two steps behind. The engine has
/// no more than that in hand.
const RELEASE_STEP: usize = 8 << 20;

pub(crate) struct Feed<'a> {
    backing: Backing<'a>,
    /// Bytes that were read ahead. A stream's first `start` bytes are used up.
    buffer: Vec<u8>,
    start: usize,
    /// Why the bytes ended early. It is held back until those before it are used.
    failure: Option<Problem>,
}

enum Backing<'a> {
    File { file: SharedFile, map: Option<Arc<Mapping>>, position: u64 },
    Stream { reader: Box<dyn Read + Send + 'a>, ended: bool },
}

impl<'a> Feed<'a> {
    pub fn stream(reader: impl Read + Send + 'a) -> Feed<'a> {
        Feed::new(Backing::Stream { reader: Box::new(reader), ended: false })
    }

    /// Whether a file is best read from front to back: it is small, or must come from the disk, whose
    /// read-ahead serves plain reads best.
    pub(super) fn suits_streaming(file: &SharedFile) -> bool {
        file.len() <= SMALL_FILE
            || Mapping::new(file.handle(), file.len()).is_some_and(|map| !map.is_cached())
    }

    pub(super) fn file(file: SharedFile, map: bool) -> Feed<'a> {
        let map = map.then(|| Mapping::new(file.handle(), file.len())).flatten().map(Arc::new);
        Feed::new(Backing::File { file, map, position: 0 })
    }

    fn new(backing: Backing<'a>) -> Feed<'a> {
        Feed { backing, buffer: Vec::new(), start: 0, failure: None }
    }

    /// The same bytes, for a parser that peeks at every step.
    pub fn buffered(self) -> Feed<'a> {
        match self.backing {
            Backing::File { file, position, .. } => Feed::stream(file.reader(position)),
            Backing::Stream { .. } => self,
        }
    }

    pub fn is_mapped(&self) -> bool {
        matches!(self.backing, Backing::File { map: Some(_), .. })
    }

    /// How many bytes are left, where that is known without reading them. None are after an error.
    pub fn remaining(&self) -> Option<usize> {
        match &self.backing {
            Backing::File { .. } if self.failure.is_some() => Some(0),
            Backing::File { file, position, .. } => usize::try_from(file.len() - position).ok(),
            Backing::Stream { .. } => None,
        }
    }

    /// The bytes in `range`, counted from the first unused one. There are fewer only at the end.
    pub fn peek(&mut self, range: Range<usize>) -> &[u8] {
        match &mut self.backing {
            Backing::File { file, map, position } => {
                let [from, to] = [range.start, range.end].map(|at| file.len().min(*position + at as u64));
                if let Some(map) = map {
                    if map.is_intact() {
                        return &map.bytes()[from as usize..to as usize];
                    }
                    self.failure = Some(Problem::Said(CHANGED.to_owned()));
                    return &[];
                }
                self.buffer.resize((to - from) as usize, 0);
                if let Err(error) = file.read_exact_at(&mut self.buffer, from) {
                    self.failure = Some(error.into());
                    self.buffer.clear();
                }
                &self.buffer
            }
            Backing::Stream { reader, ended } => {
                if self.buffer.len() - self.start < range.end && !*ended {
                    self.buffer.drain(..std::mem::take(&mut self.start));
                    let wanted = range.end - self.buffer.len();
                    self.buffer.reserve(wanted);
                    let read = reader.take(wanted as u64).read_to_end(&mut self.buffer);
                    *ended = !matches!(read, Ok(count) if count == wanted);
                    self.failure = read.err().map(Into::into);
                }
                let unused = &self.buffer[self.start..];
                &unused[range.start.min(unused.len())..range.end.min(unused.len())]
            }
        }
    }

    /// Uses up `len` bytes, which a peek has shown to exist.
    pub fn skip(&mut self, len: usize) {
        // A file's chunk is only a range, but dropping it releases the pages behind.
        match self.backing {
            Backing::File { .. } => drop(self.take(len)),
            Backing::Stream { .. } => self.start += len,
        }
    }

    /// Like [`skip`](Feed::skip), but hands the bytes over.
    pub fn take(&mut self, len: usize) -> Chunk {
        match &mut self.backing {
            Backing::File { file, map, position } => {
                let start = *position;
                *position += len as u64;
                file.watch().advance(len as u64);
                match map {
                    Some(map) => Chunk::Mapped(Arc::clone(map), start as usize..*position as usize),
                    None => Chunk::Unread(file.clone(), start, len),
                }
            }
            Backing::Stream { .. } => {
                let range = self.start..self.start + len;
                if len < self.buffer.len() / 2 {
                    self.start = range.end;
                    return Chunk::Owned(self.buffer[range].to_vec(), 0);
                }
                let mut rest = Vec::with_capacity(self.buffer.capacity());
                rest.extend(self.buffer.drain(range.end..));
                Chunk::Owned(std::mem::replace(&mut self.buffer, rest), std::mem::take(&mut self.start))
            }
        }
    }

    /// Why a peek came short, if not because the input ends there.
    pub fn failure(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.peek(0..buffer.len());
        let count = bytes.len();
        buffer[..count].copy_from_slice(bytes);
        self.skip(count);
        match self.failure() {
            Err(problem) if count == 0 => Err(io::Error::other(problem.to_string())),
            _ => Ok(count),
        }
    }
}

/// Bytes for one worker.
pub(crate) enum Chunk {
    Mapped(Arc<Mapping>, Range<usize>),
    /// An offset and a length, which the worker reads for itself.
    Unread(SharedFile, u64, usize),
    /// A buffer, and where in it the chunk starts.
    Owned(Vec<u8>, usize),
}

impl Chunk {
    /// Calls `read` with the bytes. `scratch` is the worker's to keep, so that it stays in cache.
    pub fn with_bytes<T>(&self, scratch: &mut Vec<u8>, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        match self {
            Chunk::Mapped(map, range) => {
                let result = read(&map.bytes()[range.clone()]);
                if !map.is_intact() {
                    bail!("{CHANGED}");
                }
                Ok(result)
            }
            Chunk::Unread(file, offset, len) => {
                scratch.resize(scratch.len().max(*len), 0);
                file.read_exact_at(&mut scratch[..*len], *offset)?;
                Ok(read(&scratch[..*len]))
            }
            Chunk::Owned(bytes, start) => Ok(read(&bytes[*start..])),
        }
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        if let Chunk::Mapped(map, range) = self {
            let [from, to] =
                [range.start, range.end].map(|at| (at / RELEASE_STEP).saturating_sub(2) * RELEASE_STEP);
            if from < to {
                map.release(from..to);
            }
        }
    }
}
