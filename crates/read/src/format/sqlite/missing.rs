//! The collations and functions that a database's own program defines, and that we lack.

use rusqlite::Connection;
use rusqlite::functions::FunctionFlags;

use crate::problem::{Result, bail};
use crate::words::printable;

/// Lets a schema name any collation, as Android's `LOCALIZED`. Its order is not known, so the bytes are compared.
pub(super) fn allow_any_collation(connection: &Connection) -> rusqlite::Result<()> {
    connection.collation_needed(|connection, name| connection.create_collation(name, |a, b| a.cmp(b)))
}

/// Runs `work` again and again, each time with a stand-in for the function that it missed. A stand-in fails if it
/// is called, so it helps only where a function is merely named, as by a `CHECK` that is not run.
pub(super) fn with_any_function<T>(
    connection: &Connection,
    mut work: impl FnMut() -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    let mut known = Vec::new();
    loop {
        let error = match work() {
            Ok(done) => return Ok(done),
            Err(error) => error,
        };
        let text = error.to_string();
        let rest =
            ["no such function: ", "unknown function: "].iter().find_map(|words| text.split_once(words));
        let name = rest.and_then(|(_, rest)| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
        let Some(name) = name.map(str::to_owned).filter(|name| !known.contains(name)) else {
            return Err(error);
        };
        let lack = format!("the database needs the function {name}, which only its own program has");
        let flags = FunctionFlags::SQLITE_DETERMINISTIC | FunctionFlags::SQLITE_INNOCUOUS;
        connection.create_scalar_function(&*name, -1, flags, move |_| {
            Err::<bool, _>(rusqlite::Error::UserFunctionError(lack.clone().into()))
        })?;
        known.push(name);
    }
}

/// Fails if an index of the table is sorted by a collation that we lack. Its entries could not be found to delete them.
pub(super) fn ensure_known_order(connection: &Connection, table: &str) -> Result<()> {
    const QUERY: &str = "SELECT list.name, coll FROM pragma_index_list(?1) AS list, pragma_index_xinfo(list.name) \
        WHERE upper(coll) NOT IN ('BINARY', 'NOCASE', 'RTRIM')";
    let found = connection.query_row(QUERY, [table], |row| Ok([row.get::<_, String>(0)?, row.get(1)?]));
    let Ok([index, collation]) = found.map(|names| names.map(|name| printable(&name).to_string())) else {
        return Ok(());
    };
    bail!(
        "the index {index} is sorted by the collation {collation}, which only the database's own program has; drop the index first"
    )
}
