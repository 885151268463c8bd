//! The rows of a table, as both the audit and a copy ask for them.

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use crate::record::Value;

pub(super) fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(super) fn select_all(table: &str) -> String {
    format!("SELECT * FROM {}", identifier(table))
}

pub(super) fn value<'a>(row: &'a rusqlite::Row<'_>, column: usize) -> Value<'a> {
    match row.get_ref(column).unwrap_or(ValueRef::Null) {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Number(number as f64),
        ValueRef::Real(number) => Value::Number(number),
        ValueRef::Text(text) | ValueRef::Blob(text) => Value::Text(text),
    }
}

pub(super) fn primary_key(connection: &Connection, table: &str) -> rusqlite::Result<Vec<String>> {
    let mut columns = connection.prepare("SELECT name FROM pragma_table_info(?1) WHERE pk > 0")?;
    columns.query_map([table], |row| row.get(0))?.collect()
}
