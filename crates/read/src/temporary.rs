//! Temporary files that need a name. All are listed, so that a signal can remove them too.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::lock::lock;
use crate::problem::Problem;

static EXISTING: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A file or a folder that is removed when this is dropped, unless it was renamed.
pub struct Temporary(PathBuf);

impl Temporary {
    pub fn create(folder: &Path) -> io::Result<(File, Temporary)> {
        Temporary::make(folder, |path| File::create_new(path))
    }

    pub fn create_folder(folder: &Path) -> io::Result<Temporary> {
        Ok(Temporary::make(folder, |path| fs::create_dir(path))?.1)
    }

    /// The name is hidden, so that neither an audit of the folder nor a metrics collector reads it.
    fn make<T>(folder: &Path, make: fn(&Path) -> io::Result<T>) -> io::Result<(T, Temporary)> {
        let mut existing = lock(&EXISTING);
        let mut builder = tempfile::Builder::new();
        let (made, path) = builder.prefix(".sudoku-audit-").suffix(".tmp").make_in(folder, make)?.keep()?;
        existing.push(path.clone());
        Ok((made, Temporary(path)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Gives it its lasting name, which it never takes from another file.
    pub fn rename_unless_taken(self, target: &Path) -> io::Result<()> {
        tempfile::TempPath::try_from_path(&self.0)?.persist_noclobber(target)?;
        // The name must survive a crash too. Not every system can open a folder to see to that.
        if let Some(folder) = target.parent() {
            File::open(folder).and_then(|folder| folder.sync_all()).ok();
        }
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut existing = lock(&EXISTING);
        existing.retain(|path| *path != self.0);
        remove(&self.0);
    }
}

fn remove(path: &Path) {
    fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).ok();
}

/// Removes every temporary file, and lets no other appear before the process has ended.
#[cfg(unix)]
pub fn remove_all_and_exit(status: i32) -> ! {
    let existing = lock(&EXISTING);
    existing.iter().for_each(|path| remove(path));
    std::process::exit(status)
}

/// Says where scratch space ran out, since the user never named that place.
pub fn explain(error: io::Error) -> Problem {
    Problem::from(error).at(format_args!(
        "temporary file in {} (set TMPDIR to use another folder)",
        std::env::temp_dir().display()
    ))
}
