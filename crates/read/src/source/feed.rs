//! One way to look ahead in bytes and cut them into chunks, whether they are mapped, read by
//! position or streamed.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use super::access::Access;
use super::file::{CHANGED, SharedFile};
use super::mapping::Mapping;
use super::stream::{Loan, Stream};
use crate::problem::{Problem, Result, bail, problem};

/// Mapped pages are released in steps of this size. Each step interrupts every thread.
const RELEASE_STEP: usize = 32 << 20;
/// Pages this close behind a finished chunk are not released, since other threads may still be reading them.
const RELEASE_LAG: usize = 16 << 20;

pub struct Feed<'a> {
    backing: Backing<'a>,
    /// Why the bytes ended early. It is held back until those before it are used.
    failure: Option<Problem>,
}

enum Backing<'a> {
    File { file: SharedFile, map: Option<Arc<Mapping>>, position: u64, peeked: Vec<u8> },
    Stream(Stream<'a>),
}

impl<'a> Feed<'a> {
    pub fn stream(reader: impl Read + Send + 'a) -> Feed<'a> {
        Feed { backing: Backing::Stream(Stream::new(reader)), failure: None }
    }

    pub(super) fn file(file: SharedFile, access: Access) -> Feed<'a> {
        let map = match access {
            Access::Streamed => return Feed::stream(file.reader(0)),
            Access::Positioned => None,
            Access::Mapped => Mapping::new(file.handle(), file.extent().end).map(Arc::new),
        };
        Feed { backing: Backing::File { file, map, position: 0, peeked: Vec::new() }, failure: None }
    }

    /// The same bytes, for a parser that peeks at every step.
    pub fn buffered(self) -> Feed<'a> {
        match self.backing {
            Backing::File { file, position, .. } => Feed::stream(file.reader(position)),
            Backing::Stream(_) => self,
        }
    }

    /// Another feed of the same bytes, unless they can be read only once.
    pub fn fork(&self) -> Option<Fork> {
        let Backing::File { file, map, position, .. } = &self.backing else { return None };
        Some(Fork { file: file.clone(), map: map.clone(), position: *position })
    }

    pub fn is_mapped(&self) -> bool {
        matches!(self.backing, Backing::File { map: Some(_), .. })
    }

    /// How many bytes are left, where that is known without reading them. After an error it is 0.
    pub fn remaining(&self) -> Option<usize> {
        match &self.backing {
            Backing::File { .. } if self.failure.is_some() => Some(0),
            Backing::File { file, position, .. } => usize::try_from(file.len() - position).ok(),
            Backing::Stream(_) => None,
        }
    }

    /// The bytes in `range`, counted from the first unused one. There are fewer only at the end.
    pub fn peek(&mut self, range: Range<usize>) -> &[u8] {
        self.look(range, true)
    }

    /// The same for a few bytes far ahead. They are read even from a mapped file, because a page fault takes ten times as
    /// long, and the other threads wait meanwhile.
    pub fn probe(&mut self, range: Range<usize>) -> &[u8] {
        self.look(range, false)
    }

    #[inline]
    fn look(&mut self, range: Range<usize>, uses_map: bool) -> &[u8] {
        match &mut self.backing {
            Backing::File { file, map, position, peeked } => {
                let [from, to] = [range.start, range.end].map(|at| file.len().min(*position + at as u64));
                if let Some(map) = map.as_ref().filter(|_| uses_map) {
                    if map.is_intact() {
                        return &map.bytes()[file.extent().start as usize..][from as usize..to as usize];
                    }
                    self.failure = Some(problem!("{CHANGED}"));
                    return &[];
                }
                peeked.resize((to - from) as usize, 0);
                if let Err(error) = file.read_exact_at(peeked, from) {
                    self.failure = Some(error.into());
                    peeked.clear();
                }
                peeked
            }
            Backing::Stream(stream) => {
                if let Err(error) = stream.fill(range.end) {
                    self.failure = Some(error.into());
                }
                let ahead = stream.ahead();
                &ahead[range.start.min(ahead.len())..range.end.min(ahead.len())]
            }
        }
    }

    /// Uses up `len` bytes, which a peek has shown to exist.
    pub fn skip(&mut self, len: usize) {
        // A file's chunk is only a range, but dropping it releases the pages behind.
        match &mut self.backing {
            Backing::File { .. } => drop(self.take(len)),
            Backing::Stream(stream) => stream.skip(len),
        }
    }

    /// Like [`skip`](Feed::skip), but hands the bytes over.
    pub fn take(&mut self, len: usize) -> Chunk {
        match &mut self.backing {
            Backing::File { file, map, position, .. } => {
                let start = *position;
                *position += len as u64;
                file.watch().advance(len as u64);
                match map {
                    Some(map) => {
                        let start = (file.extent().start + start) as usize;
                        Chunk::Mapped(Arc::clone(map), start..start + len)
                    }
                    None => Chunk::Unread { file: file.clone(), offset: start, len },
                }
            }
            Backing::Stream(stream) => Chunk::Streamed(stream.take(len)),
        }
    }

    /// The error that has cut a peek short, if there was one.
    pub fn failure(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }
}

/// A position in a file, from which new feeds can start.
pub struct Fork {
    file: SharedFile,
    map: Option<Arc<Mapping>>,
    position: u64,
}

impl Fork {
    /// The bytes from this offset on.
    pub fn rest_from(&self, offset: u64) -> Feed<'static> {
        let file = self.file.clone();
        let map = self.map.clone();
        let position = self.position + offset;
        Feed { backing: Backing::File { file, map, position, peeked: Vec::new() }, failure: None }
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
pub enum Chunk {
    Mapped(Arc<Mapping>, Range<usize>),
    /// A part of a file, which the worker reads for itself.
    Unread {
        file: SharedFile,
        offset: u64,
        len: usize,
    },
    Streamed(Loan),
}

impl Chunk {
    #[cfg(feature = "arrow")]
    pub fn to_vec(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let len = match self {
            Chunk::Mapped(_, range) => range.len(),
            Chunk::Unread { len, .. } => *len,
            Chunk::Streamed(loan) => loan.bytes().len(),
        };
        if bytes.try_reserve_exact(len).is_err() {
            bail!(
                "there is not enough memory for a batch of {} MiB; allow more, or write smaller batches",
                len >> 20
            );
        }
        match self {
            Chunk::Unread { .. } => self.with_bytes(&mut bytes, |_| ()),
            _ => self.with_bytes(&mut Vec::new(), |own| bytes.extend_from_slice(own)),
        }?;
        Ok(bytes)
    }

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
            Chunk::Unread { file, offset, len } => {
                scratch.resize(scratch.len().max(*len), 0);
                file.read_exact_at(&mut scratch[..*len], *offset)?;
                Ok(read(&scratch[..*len]))
            }
            Chunk::Streamed(loan) => Ok(read(loan.bytes())),
        }
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        if let Chunk::Mapped(map, range) = self {
            let [from, to] = [range.start, range.end]
                .map(|at| at.saturating_sub(RELEASE_LAG) / RELEASE_STEP * RELEASE_STEP);
            if from < to {
                map.release(from..to);
            }
        }
    }
}
