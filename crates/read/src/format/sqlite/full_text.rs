//! Full-text tables whose text is that of another table.

use rusqlite::Connection;

use super::rows::identifier;

pub(super) struct FullText {
    pub name: String,
    /// The table that holds its text. It is empty for one that keeps no text at all.
    pub content: String,
}

/// Those that were made with the option `content`.
pub(super) fn tables(connection: &Connection) -> rusqlite::Result<Vec<FullText>> {
    const QUERY: &str =
        "SELECT name, sql FROM sqlite_schema WHERE sql LIKE 'create virtual table%using%fts%'";
    let content = |sql: &str| {
        let mut options = sql.split(['(', ',', ')']).filter_map(|argument| argument.split_once('='));
        let (_, table) = options.find(|(key, _)| key.trim().eq_ignore_ascii_case("content"))?;
        Some(table.trim().trim_matches(['\'', '"', '`', '[', ']']).to_owned())
    };
    let mut all = connection.prepare(QUERY)?;
    let all = all.query_map([], |row| {
        let name = row.get(0)?;
        Ok(content(&row.get::<_, String>(1)?).map(|content| FullText { name, content }))
    })?;
    all.filter_map(Result::transpose).collect()
}

impl FullText {
    /// Makes its index anew from its content.
    pub fn rebuild(&self, connection: &Connection) -> rusqlite::Result<()> {
        connection.execute_batch(&format!("INSERT INTO {0}({0}) VALUES ('rebuild')", identifier(&self.name)))
    }
}
