//! Temporary files that need a name. All are listed, so that a signal can remove them too.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::lock::lock;
use crate::problem::Problem;

static EXISTING: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A file that is removed when this is dropped, unless it was renamed.
pub(crate) struct Temporary(PathBuf);

impl Temporary {
    /// The name is hidden, so that neither an audit of the folder nor a metrics collector reads it.
    pub fn create(folder: &Path) -> io::Result<(File, Temporary)> {
        let mut existing = lock(&EXISTING);
        let mut builder = tempfile::Builder::new();
        let file =
            builder.prefix(".sudoku-audit-").suffix(".tmp").make_in(folder, |path| File::create_new(path))?;
        let (file, path) = file.keep()?;
        existing.push(path.clone());
        Ok((file, Temporary(path)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Gives it its lasting name, which it never takes from another file.
    pub fn rename_unless_taken(self, target: &Path) -> io::Result<()> {
        tempfile::TempPath::try_from_path(&self.0)?.persist_noclobber(target)?;
        // The name must survive a crash too. Not every system can open a folder to see to that.
        target.parent().map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut existing = lock(&EXISTING);
        existing.retain(|path| *path != self.0);
        fs::remove_file(&self.0).ok();
    }
}

/// Removes every temporary file, and lets no other appear before the process has ended.
#[cfg(unix)]
pub(crate) fn remove_all_and_exit(status: i32) -> ! {
    let existing = lock(&EXISTING);
    for path in existing.iter() {
        fs::remove_file(path).ok();
    }
    std::process::exit(status)
}

/// Says where scratch space ran out, since the user never named that place.
pub(crate) fn explain(error: io::Error) -> Problem {
    Problem::from(error)
        .at(format_args!("temporary file in {} (TMPDIR moves it)", std::env::temp_dir().display()))
}
