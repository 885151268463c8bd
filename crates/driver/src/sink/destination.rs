//! Output files that appear whole or not at all, and never in place of an input.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::problem::{Problem, Result, bail};
use crate::source::{Skip, Sources, is_stdin};
use crate::temporary::Temporary;
use crate::words::printable;

pub(crate) fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name))
}

/// Whether a path names something open already, which must be written to and not replaced.
fn is_descriptor(path: &Path) -> bool {
    is_stdout(path)
        || path == Path::new("/dev/stderr")
        || path.starts_with("/dev/fd")
        || path.starts_with("/proc")
}

/// The file that writing to `path` would create or change, behind any symbolic links.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..40 {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else { break };
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.canonicalize()?.join(name)),
        }
    }
    Err(io::Error::other("this is not a file's name, or its links lead in a circle"))
}

pub(crate) struct Destination {
    name: String,
    out: BufWriter<Box<dyn Write + Send>>,
    /// The file being written, and where it goes when it is whole. Streams have none.
    staged: Option<(File, Temporary, PathBuf)>,
    /// Once a write has failed, the file has a gap and must never be committed.
    written: Result<()>,
}

impl Destination {
    pub fn create(path: &Path) -> Result<Destination> {
        let name = if is_stdout(path) {
            "standard output".to_owned()
        } else {
            printable(&path.to_string_lossy()).into_owned()
        };
        let mut staged = None;
        let mut open = || -> io::Result<Box<dyn Write + Send>> {
            let existing = fs::metadata(path).ok();
            if is_stdout(path) {
                return Ok(Box::new(io::stdout()));
            }
            if is_descriptor(path) || existing.as_ref().is_some_and(|existing| !existing.is_file()) {
                return Ok(Box::new(File::options().append(true).open(path)?));
            }
            let target = resolve(path)?;
            let (file, temporary) = Temporary::create(target.parent().unwrap_or(&target))?;
            existing.map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))?;
            staged = Some((file.try_clone()?, temporary, target));
            Ok(Box::new(file))
        };
        let out = open().map_err(|error| Problem::from(error).at(&name))?;
        Ok(Destination { name, out: BufWriter::with_capacity(128 << 10, out), staged, written: Ok(()) })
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

    pub fn flush(&mut self) -> Result<()> {
        self.write_with(|out| out.flush())
    }

    /// Flushes, and waits for the disk. Data that replaces older data must survive a crash.
    pub fn sync(&mut self) -> Result<()> {
        self.flush()?;
        let synced = self.staged.as_ref().map_or(Ok(()), |(file, ..)| file.sync_all());
        synced.map_err(|error| Problem::from(error).at(&self.name))
    }

    /// Puts the file in its place. One that is dropped instead leaves nothing.
    pub fn commit(mut self) -> Result<()> {
        self.flush()?;
        let renamed =
            self.staged.map_or(Ok(()), |(_, temporary, target)| fs::rename(temporary.path(), target));
        renamed.map_err(|error| Problem::from(error).at(&self.name))
    }
}

/// The identity of a regular file, whatever links lead to it.
fn identity(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    let handle = if is_stdin(path) {
        standard().ok()?
    } else {
        path.is_file().then(|| Handle::from_path(path).ok())??
    };
    handle.as_file().metadata().ok()?.is_file().then_some(handle)
}

/// Refuses an output that is also an input or another output. Each comes with its option's name.
pub(crate) fn ensure_distinct(
    outputs: &[(&str, &Path)],
    inputs: &[PathBuf],
    exclude: &[String],
) -> Result<()> {
    let identities: Vec<Option<Handle>> =
        outputs.iter().map(|(_, path)| identity(path, Handle::stdout)).collect();
    let targets: Vec<Option<PathBuf>> =
        outputs.iter().map(|(_, path)| resolve(path).ok().filter(|_| !is_descriptor(path))).collect();
    for (second, (second_flag, path)) in outputs.iter().enumerate() {
        for (first, (first_flag, first_path)) in outputs[..second].iter().enumerate() {
            if is_stdout(path) && is_stdout(first_path) {
                bail!("{first_flag} and {second_flag} would both write to standard output");
            }
            let same_target = targets[first].is_some()
                && targets[first] == targets[second]
                && *path != Path::new("/dev/null");
            if same_target || (identities[first].is_some() && identities[first] == identities[second]) {
                bail!("{}: {first_flag} and {second_flag} would write the same file", path.display());
            }
        }
    }

    let skip = Skip::new(exclude)?;
    for ((flag, path), target) in outputs.iter().zip(&targets) {
        let inside = |input: &PathBuf| {
            Some(
                target
                    .as_ref()?
                    .strip_prefix(resolve(input).or_else(|_| input.canonicalize()).ok()?)
                    .ok()?
                    .to_owned(),
            )
        };
        match inputs
            .iter()
            .filter(|input| !is_stdin(input))
            .filter_map(inside)
            .find(|inside| !skip.applies(inside))
        {
            Some(inside) if inside.as_os_str().is_empty() => {
                bail!("{}: {flag} would overwrite an input", path.display())
            }
            Some(_) => bail!(
                "{}: {flag} would write into a folder that is an input; move it, or --exclude it",
                path.display()
            ),
            None => {}
        }
    }
    if identities.iter().any(Option::is_some) {
        for input in Sources::new(inputs, skip, false, false, &Default::default()).paths() {
            let handle = identity(input, Handle::stdin);
            if let Some(output) = identities.iter().position(|output| output.is_some() && *output == handle) {
                bail!("{}: {} would overwrite an input", input.display(), outputs[output].0);
            }
        }
    }
    Ok(())
}
