//! An output folder that appears whole or not at all.
//!
//! It is filled under a hidden name, and then takes the old one's place. That deletes the old files, so each of
//! them must have the name of a new one, or carry the mark of an earlier run.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::destination::{Destination, resolve};
#[cfg(unix)]
use super::replace;
use crate::problem::{Problem, Result, bail};
use crate::temporary::Temporary;
use crate::words::printable_path;

/// The extended attribute that marks the files.
#[cfg(target_os = "linux")]
const MARK: &str = "user.sudoku-audit";

pub(crate) struct Folder {
    named: PathBuf,
    target: PathBuf,
    staged: Temporary,
    /// The paths within it that this run may write.
    claimed: BTreeSet<PathBuf>,
}

impl Folder {
    pub fn create(path: &Path) -> Result<Folder> {
        let create = || {
            let target = resolve(path).or_else(|error| path.canonicalize().or(Err(error)))?;
            let staged = Temporary::create_folder(target.parent().unwrap_or(&target))?;
            match fs::metadata(&target) {
                Ok(old) if !old.is_dir() => {
                    return Err(io::Error::other("the output is a folder, but a file of this name exists"));
                }
                #[cfg(unix)]
                Ok(old) => replace::prepare(&fs::File::open(staged.path())?, &target, &old)?,
                _ => {}
            }
            Ok(Folder { named: path.to_owned(), target, staged, claimed: BTreeSet::new() })
        };
        create().map_err(|error| Problem::from(error).at(printable_path(path)))
    }

    /// Says whether the path was still free.
    pub fn claim(&mut self, inside: &Path) -> bool {
        self.claimed.insert(inside.to_owned())
    }

    /// Where a file will be.
    pub fn path_of(&self, inside: &Path) -> PathBuf {
        self.named.join(inside)
    }

    pub fn ensure_replaceable(&self) -> Result<()> {
        for entry in WalkDir::new(&self.target).min_depth(1).into_iter().filter(|_| self.target.exists()) {
            let entry = entry
                .map_err(|error| Problem::from(io::Error::from(error)).at(printable_path(&self.named)))?;
            let inside = entry.path().strip_prefix(&self.target).unwrap_or(entry.path());
            if !(entry.file_type().is_dir() || self.claimed.contains(inside) || is_marked(entry.path())) {
                let folder = printable_path(&self.named);
                let file = printable_path(inside);
                bail!(
                    "{folder}: the folder would be replaced, and it holds {file}, which no audit has written; move that, or name another folder"
                );
            }
        }
        Ok(())
    }

    pub fn create_file(&self, inside: &Path) -> Result<Destination> {
        let path = self.staged.path().join(inside);
        let name = printable_path(&self.path_of(inside));
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| Problem::from(error).at(&name))?;
        Destination::create_as(&path, name)
    }

    /// Takes a file that is whole, and says where it waits.
    pub fn add(&self, inside: &Path, file: Destination) -> Result<PathBuf> {
        #[cfg(not(target_os = "linux"))]
        let file = file.closed()?;
        file.commit()?;
        let path = self.staged.path().join(inside);
        mark(&path);
        Ok(path)
    }

    /// Waits for the disk. Linux can do that for all files at once, which is far quicker where they are many.
    pub fn sync(&self) -> Result<()> {
        #[cfg(target_os = "linux")]
        fs::File::open(self.staged.path())
            .and_then(|folder| Ok(rustix::fs::syncfs(folder)?))
            .map_err(|error| Problem::from(error).at(printable_path(&self.named)))?;
        self.ensure_replaceable()
    }

    /// The old folder ends up under the hidden name, and is removed with that.
    pub fn commit(self) -> Result<()> {
        let (new, old) = (self.staged.path(), &self.target);
        let moved = if old.exists() { exchange(new, old) } else { fs::rename(new, old) };
        moved.map_err(|error| Problem::from(error).at(printable_path(&self.named)))
    }
}

/// In one step where the system can, and else in two.
fn exchange(new: &Path, old: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, new, CWD, old, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    let aside = Temporary::create_folder(old.parent().unwrap_or(old))?;
    let aside = aside.path().join("old");
    fs::rename(old, &aside)?;
    fs::rename(new, old).inspect_err(|_| drop(fs::rename(&aside, old)))
}

/// Where files cannot be marked, only their names let them be replaced.
fn mark(_file: &Path) {
    #[cfg(target_os = "linux")]
    rustix::fs::lsetxattr(_file, MARK, b"1", rustix::fs::XattrFlags::empty()).ok();
}

fn is_marked(_file: &Path) -> bool {
    #[cfg(target_os = "linux")]
    return rustix::fs::lgetxattr(_file, MARK, &mut [0u8; 1]).is_ok();
    #[cfg(not(target_os = "linux"))]
    false
}
