//! The SQLite databases that the caller's process has open.
//!
//! On Unix, closing any descriptor of a file drops every lock that the process holds on it. Another process would
//! then take the caller's connection for gone, and delete its write-ahead log with rows that it has committed. So an
//! audit must not so much as open such a database, and this module opens none.

use std::path::PathBuf;

use crate::problem::Result;

/// Refuses the work if one of the files that `paths` stand for is such a database.
#[cfg(unix)]
pub fn ensure_no_open_database(paths: &[PathBuf], exclusions: &super::listing::Exclusions) -> Result<()> {
    use super::listing::{Found, list};

    let open = unix::open_databases();
    let listed = paths.iter().filter(|_| !open.is_empty()).flat_map(|path| list(path, exclusions));
    for entry in listed.filter(|entry| matches!(entry.found, Found::Input(()))) {
        if unix::identity(&entry.path).is_some_and(|file| open.contains(&file)) {
            crate::problem::bail!(
                "{}: this process has the database open, and reading it here would drop the locks of that connection; \
                 close the connection first, or run the audit in another process",
                entry.path.display()
            );
        }
    }
    Ok(())
}

/// Elsewhere a lock belongs to the handle that took it.
#[cfg(not(unix))]
pub fn ensure_no_open_database(_: &[PathBuf], _: &super::listing::Exclusions) -> Result<()> {
    Ok(())
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "it reads from descriptors that belong to the caller")]
mod unix {
    use std::fs::{self, File};
    use std::mem::ManuallyDrop;
    use std::os::fd::FromRawFd;
    use std::os::unix::fs::{FileExt, MetadataExt};
    use std::path::Path;

    const DESCRIPTORS: &str = if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" };
    const MAGIC: &[u8; 16] = b"SQLite format 3\0";
    /// The byte of the header that is 2 for a database with a write-ahead log.
    const READ_VERSION: usize = 19;
    const OWNER_WRITES: u32 = 0o200;
    const STANDARD_STREAMS: i32 = 3;

    /// The device and the inode of a file.
    pub fn identity(path: &Path) -> Option<(u64, u64)> {
        fs::metadata(path).ok().map(|metadata| (metadata.dev(), metadata.ino()))
    }

    /// The databases that are open for writing, or have a write-ahead log. A reader of any other keeps no lock between
    /// its transactions, and may be another audit.
    pub fn open_databases() -> Vec<(u64, u64)> {
        let database = |entry: fs::DirEntry| {
            let number =
                entry.file_name().to_str()?.parse().ok().filter(|&number| number >= STANDARD_STREAMS)?;
            // SAFETY: The file is never dropped, so the descriptor stays its owner's, and it is only read by position.
            // If the owner closes it meanwhile, the calls fail or describe another file.
            let file = ManuallyDrop::new(unsafe { File::from_raw_fd(number) });
            let metadata = file.metadata().ok().filter(fs::Metadata::is_file)?;
            let mut header = [0; READ_VERSION + 1];
            file.read_exact_at(&mut header, 0).ok()?;
            // The entry of a descriptor has the permissions with which that was opened.
            let is_writable = entry.metadata().is_ok_and(|entry| entry.mode() & OWNER_WRITES != 0);
            (header.starts_with(MAGIC) && (is_writable || header[READ_VERSION] == 2))
                .then(|| (metadata.dev(), metadata.ino()))
        };
        fs::read_dir(DESCRIPTORS).into_iter().flatten().flatten().filter_map(database).collect()
    }
}
