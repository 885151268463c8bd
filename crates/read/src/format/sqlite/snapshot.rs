//! A read-only view of a database that stays the same for a whole audit.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::missing::allow_any_collation;
use crate::problem::{Problem, Result, bail, problem};
use crate::source::Content;
use crate::temporary::Temporary;
use crate::words::printable;

/// The byte of the header that is 2 for a database with a write-ahead log.
const READ_VERSION: usize = 19;

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Problem {
        problem!("the SQLite database is cut short, corrupt or busy: {}", printable(&error.to_string()))
    }
}

pub(super) struct Snapshot {
    /// It is within one read transaction.
    pub connection: Mutex<Connection>,
    /// The copy of a database that came from a pipe or an archive.
    _copy: Option<Temporary>,
}

impl Snapshot {
    /// A commit to a write-ahead log changes neither the length nor the time of the database, so such a
    /// one is kept open for every pass. Any other change is noticed like that of any file.
    pub fn of(content: &mut Content<'_>) -> Result<Arc<Snapshot>> {
        if let Some(snapshot) = content.kept() {
            return Ok(snapshot);
        }
        let has_log = content.feed.peek(READ_VERSION..READ_VERSION + 1) == [2];
        let (path, copy) = content.on_disk()?;
        let snapshot =
            |connection, copy| Arc::new(Snapshot { connection: Mutex::new(connection), _copy: copy });
        if copy.is_some() {
            return Ok(snapshot(begin(&path, "immutable=1")?, copy));
        }
        match begin(&path, "mode=ro") {
            Ok(connection) if has_log => Ok(content.keep(snapshot(connection, None))),
            // SQLite cannot create the log's files in a read-only folder.
            Err(error) if has_log && cannot_create_files(&error) => {
                if log_of(&path).metadata().is_ok_and(|log| log.len() > 0) {
                    bail!(
                        "the database's -wal file cannot be read without its -shm file; copy both to a folder that can be written"
                    );
                }
                Ok(snapshot(begin(&path, "immutable=1")?, None))
            }
            opened => Ok(snapshot(opened?, None)),
        }
    }
}

fn cannot_create_files(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly))
}

fn log_of(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

fn begin(path: &Path, parameter: &str) -> rusqlite::Result<Connection> {
    let mut uri = String::from("file:");
    for &byte in path.as_os_str().as_encoded_bytes() {
        if byte.is_ascii_alphanumeric() { uri.push(char::from(byte)) } else { uri += &format!("%{byte:02x}") }
    }
    let flags =
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(format!("{uri}?{parameter}"), flags)?;
    allow_any_collation(&connection)?;
    connection.execute_batch("PRAGMA trusted_schema = OFF; BEGIN")?;
    // The transaction takes its snapshot with the first read.
    connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
    Ok(connection)
}
