//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::replace;
use super::write_behind::WriteBehind;
use crate::plan::{ensure_folder, is_stdout, is_step_summary, names_folder};
use crate::problem::{Problem, Result};
use crate::temporary::Temporary;
use crate::words::printable_path;

/// Linux follows no longer chain of symbolic links either.
const MAX_LINKS: usize = 40;
const BUFFER_BYTES: usize = 128 << 10;

/// Whether a path names something open already, which must be written to and not replaced.
pub(super) fn is_descriptor(path: &Path) -> bool {
    is_stdout(path)
        || path == Path::new("/dev/stderr")
        || path.starts_with("/dev/fd")
        || path.starts_with("/proc")
}

/// Whether a path is written directly, as a pipe or a device is.
pub(crate) fn is_stream(path: &Path) -> bool {
    is_descriptor(path)
        || is_step_summary(path)
        || fs::metadata(path).is_ok_and(|existing| !existing.is_file() && !existing.is_dir())
}

/// Removes an old file that could not be replaced. Where its folder forbids that, it is emptied.
pub(super) fn withdraw(path: &Path) -> Result<()> {
    if is_stream(path) || !path.is_file() {
        return Ok(());
    }
    let emptied = |_| File::options().write(true).truncate(true).open(path).map(drop);
    resolve(path).and_then(fs::remove_file).or_else(emptied).map_err(|error| {
        Problem::from(error).at(format_args!("{}: the old file could not be removed", printable_path(path)))
    })
}

/// The file that writing to `path` would create or change, behind any symbolic links.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    // With a last `/`, the system would follow a link before it could be read.
    let mut path: PathBuf = std::path::absolute(path)?.components().collect();
    for _ in 0..MAX_LINKS {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else { break };
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return ensure_folder(&path).and_then(|()| Ok(folder.canonicalize()?.join(name))),
        }
    }
    Err(io::Error::other("this is not a file's name, or its links lead in a circle"))
}

/// A file that is being written under a hidden name.
struct HiddenFile {
    /// `None` once it is on the disk and closed.
    file: Option<File>,
    temporary: Temporary,
    /// Where it goes when it is whole.
    target: PathBuf,
}

pub(crate) struct Destination {
    name: String,
    out: BufWriter<Box<dyn Write + Send>>,
    /// `None` for a stream, which is written directly.
    staged: Option<HiddenFile>,
    /// Once a write has failed, the file has a gap and must never be committed.
    written: Result<()>,
}

impl Destination {
    pub fn create(path: &Path) -> Result<Destination> {
        let name = if is_stdout(path) { "standard output".to_owned() } else { printable_path(path) };
        Destination::create_as(path, name)
    }

    /// `name` is what messages call it.
    pub(super) fn create_as(path: &Path, name: String) -> Result<Destination> {
        let mut staged = None;
        let mut open = || -> io::Result<Box<dyn Write + Send>> {
            if is_stdout(path) {
                return Ok(Box::new(io::stdout()));
            }
            if is_stream(path) {
                return Ok(Box::new(File::options().append(true).create(is_step_summary(path)).open(path)?));
            }
            if path.is_dir() || names_folder(path) {
                return Err(io::Error::other("the output is a file, but this path names a folder"));
            }
            let target = resolve(path)?;
            let (file, temporary) = Temporary::create(target.parent().unwrap_or(&target))?;
            match fs::metadata(&target) {
                Ok(old) => replace::prepare(&file, &target, &old)?,
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
            staged = Some(HiddenFile { file: Some(file.try_clone()?), temporary, target });
            Ok(Box::new(WriteBehind::new(file)))
        };
        let out = open().map_err(|error| Problem::from(error).at(&name))?;
        Ok(Destination { name, out: BufWriter::with_capacity(BUFFER_BYTES, out), staged, written: Ok(()) })
    }

    pub fn write_with(
        &mut self,
        write: impl FnOnce(&mut BufWriter<Box<dyn Write + Send>>) -> io::Result<()>,
    ) -> Result<()> {
        if self.written.is_ok() {
            self.written = write(&mut self.out).map_err(|error| Problem::from(error).at(&self.name));
        }
        self.written.clone()
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_with(|out| out.write_all(bytes))
    }

    /// Why a write has failed, if one has.
    pub fn failure(&self) -> Result<()> {
        self.written.clone()
    }

    pub fn flush(&mut self) -> Result<()> {
        self.write_with(|out| out.flush())
    }

    /// Flushes, and waits for the disk. Data that replaces older data must survive a crash.
    pub fn sync(&mut self) -> Result<()> {
        self.flush()?;
        let synced =
            self.staged.as_ref().and_then(|staged| staged.file.as_ref()).map_or(Ok(()), File::sync_all);
        synced.map_err(|error| Problem::from(error).at(&self.name))
    }

    /// Where the file can be read until it is committed, unless it is a stream.
    pub fn hidden_path(&self) -> Option<&Path> {
        self.staged.as_ref().map(|staged| staged.temporary.path())
    }

    /// Syncs the file and closes it, so that any number of them can wait to be committed.
    pub fn closed(mut self) -> Result<Destination> {
        self.sync()?;
        self.out = BufWriter::with_capacity(0, Box::new(io::sink()));
        if let Some(staged) = &mut self.staged {
            staged.file = None;
        }
        Ok(self)
    }

    /// Puts the file in its place. One that is dropped instead leaves nothing.
    pub fn commit(mut self) -> Result<()> {
        self.flush()?;
        let Some(HiddenFile { temporary, target, .. }) = self.staged else { return Ok(()) };
        fs::rename(temporary.path(), target).map_err(|error| Problem::from(error).at(&self.name))
    }
}

/// For the libraries that write a format.
impl Write for Destination {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = Destination::write(self, bytes);
        written.map(|()| bytes.len()).map_err(|problem| io::Error::other(problem.to_string()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
