//! A file that many threads read by position.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crate::problem::{Problem, Result, bail};
use crate::watch::Watch;

pub(super) const CHANGED: &str = "the file changed or shrank during the audit";
/// How much of a stream is copied between two checks for whether the work was told to stop.
const COPY_STEP: u64 = 1 << 20;

/// What shows that a file was written to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    len: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    fn of(metadata: &Metadata) -> Stamp {
        Stamp { len: metadata.len(), modified: metadata.modified().ok() }
    }
}

/// A file, or the part of one that is a member of an archive.
#[derive(Clone)]
pub struct SharedFile {
    opened: Arc<Opened>,
    part: Range<u64>,
}

struct Opened {
    file: File,
    stamp: Stamp,
    path: Option<PathBuf>,
    watch: Arc<Watch>,
}

impl SharedFile {
    pub(super) fn open(path: &Path, watch: &Arc<Watch>) -> Result<SharedFile> {
        SharedFile::new(File::open(path)?, Some(path.to_owned()), watch)
    }

    /// Copies a stream to a file without a name, which goes when the process does.
    pub(super) fn spool(stream: &mut dyn Read, watch: &Arc<Watch>) -> Result<SharedFile> {
        let mut file = tempfile::tempfile().map_err(crate::temporary::explain)?;
        copy(stream, &mut file, watch)?;
        SharedFile::new(file, None, watch)
    }

    fn new(file: File, path: Option<PathBuf>, watch: &Arc<Watch>) -> Result<SharedFile> {
        let stamp = Stamp::of(&file.metadata()?);
        Ok(SharedFile {
            opened: Arc::new(Opened { file, stamp, path, watch: Arc::clone(watch) }),
            part: 0..stamp.len,
        })
    }

    /// Some bytes that lie inside it, as a file of their own.
    #[cfg(feature = "tar")]
    pub(super) fn part(&self, start: u64, len: u64) -> SharedFile {
        let start = self.part.start + start;
        SharedFile { opened: Arc::clone(&self.opened), part: start..start + len }
    }

    /// Where it lies in its [handle](SharedFile::handle).
    pub(super) fn extent(&self) -> Range<u64> {
        self.part.clone()
    }

    /// The length when the file was opened.
    pub fn len(&self) -> u64 {
        self.part.end - self.part.start
    }

    pub(super) fn path(&self) -> Option<&Path> {
        self.opened.path.as_deref().filter(|_| self.part.start == 0)
    }

    pub(super) fn handle(&self) -> &File {
        &self.opened.file
    }

    pub(super) fn watch(&self) -> &Watch {
        &self.opened.watch
    }

    pub(super) fn stamp(&self) -> Stamp {
        self.opened.stamp
    }

    pub(super) fn ensure_unchanged(&self, before: Stamp) -> Result<()> {
        if Stamp::of(&self.opened.file.metadata()?) != before {
            bail!("{CHANGED}");
        }
        Ok(())
    }

    /// Fills `buffer` from a range that lay inside the file when it was opened.
    pub fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        read_exact_at(&self.opened.file, buffer, self.part.start + offset)
    }

    /// A reader with a position of its own.
    pub fn reader(&self, position: u64) -> FileReader {
        FileReader { file: self.clone(), position }
    }
}

pub struct FileReader {
    file: SharedFile,
    position: u64,
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.len().saturating_sub(self.position).min(buffer.len() as u64);
        self.file.read_exact_at(&mut buffer[..count as usize], self.position)?;
        self.position += count;
        self.file.watch().advance(count);
        Ok(count as usize)
    }
}

impl Seek for FileReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.file.len().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// A stream whose bytes count as progress.
pub(super) struct Counted<'a, R> {
    pub stream: R,
    pub watch: &'a Watch,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        self.watch.advance(count as u64);
        Ok(count)
    }
}

/// Unlike `io::copy`, this can be stopped and says which side failed.
pub(super) fn copy(stream: &mut dyn Read, temporary: &mut File, watch: &Watch) -> Result<()> {
    let mut buffer = Vec::new();
    while stream.take(COPY_STEP).read_to_end(&mut buffer).map_err(Problem::from)? > 0 {
        watch.check()?;
        temporary.write_all(&buffer).map_err(crate::temporary::explain)?;
        buffer.clear();
    }
    Ok(())
}

pub fn read_exact_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_at(file, buffer, offset);
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(file, buffer, offset);
        match read {
            Ok(0) => return Err(io::Error::other(CHANGED)),
            Ok(count) => (buffer, offset) = (&mut buffer[count..], offset + count as u64),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
