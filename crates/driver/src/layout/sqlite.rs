//! SQLite databases, read-only. Each table with a grid column is an input.

use std::ops::ControlFlow;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};

use super::columns::{self, Sample};
use super::table::Outbox;
use super::typed::{self, SAMPLE_ROWS, Value};
use super::{Body, Input, MAX_RECORD, Request, Visit, cells};
use crate::problem::{Problem, Result, bail, problem};
use crate::source::{Content, Found};
use crate::words::{joined, printable};
use crate::{Format, Origin};

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Problem {
        problem!("the SQLite database is cut short, corrupt or busy: {}", printable(&error.to_string()))
    }
}

pub(super) fn walk(
    content: Content<'_>,
    request: Request<'_>,
    origin: &Origin,
    visit: &mut Visit<'_>,
) -> Result<ControlFlow<()>> {
    let (path, _copy) = content.into_path()?;
    // The path is made absolute, so that a name starting with `file:` is not taken for a URI.
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(std::path::absolute(path)?, flags)?;
    connection.execute_batch("PRAGMA trusted_schema = OFF; BEGIN")?;
    let mut tables: Vec<String> = connection
        .prepare("SELECT name FROM sqlite_master WHERE type = 'table' AND substr(name, 1, 7) <> 'sqlite_' ORDER BY name")?
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let asked = request.options.table.as_deref();
    if let Some(asked) = asked {
        let Some(table) = tables.iter().find(|table| table.eq_ignore_ascii_case(asked)) else {
            bail!(
                "--table: there is no table `{}`; there are {}",
                printable(asked),
                printable(&joined(&tables, ", "))
            );
        };
        tables = vec![table.clone()];
    }

    let mut has_grids = false;
    for table in tables {
        let found = match open(&mut connection, &table, request) {
            Ok(Some(input)) => Found::Input(input),
            Ok(None) => Found::Skipped,
            Err(problem) => Found::Failed(problem),
        };
        has_grids |= !matches!(found, Found::Skipped);
        if visit(&Origin { table: Some(table), ..origin.clone() }, found).is_break() {
            return Ok(ControlFlow::Break(()));
        }
    }
    if !has_grids {
        bail!("no records: no table has a column of grids; --table and --puzzle-column name one");
    }
    Ok(ControlFlow::Continue(()))
}

fn value<'a>(row: &'a rusqlite::Row<'_>, column: usize) -> Value<'a> {
    match row.get_ref(column).unwrap_or(ValueRef::Null) {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Number(number as f64),
        ValueRef::Real(number) => Value::Number(number),
        ValueRef::Text(text) | ValueRef::Blob(text) => Value::Text(&text[..text.len().min(MAX_RECORD)]),
    }
}

fn sample(connection: &Connection, query: &str, rows: usize) -> Result<Vec<Sample>> {
    let mut statement = connection.prepare(&format!("{query} LIMIT {rows}"))?;
    let names = statement.column_names();
    let mut samples: Vec<Sample> =
        names.map(|name| Sample { name: Some(name.to_owned()), values: Vec::new() }).collect();
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        for (column, sample) in samples.iter_mut().enumerate() {
            sample.push(&value(row, column).text());
        }
    }
    Ok(samples)
}

fn open<'a>(connection: &'a mut Connection, table: &str, request: Request<'_>) -> Result<Option<Input<'a>>> {
    let query = format!("SELECT * FROM \"{}\"", table.replace('"', "\"\""));
    for rows in SAMPLE_ROWS {
        let samples = sample(connection, &query, rows)?;
        if samples.iter().all(|sample| sample.values.is_empty()) {
            break;
        }
        let Some((roles, _)) = columns::assign(&samples, request)? else {
            if let Some(ruined) = samples.iter().find(|sample| {
                sample.values.iter().any(|value| {
                    cells::is_scientific(value) && (value.ends_with(b"e79") || value.ends_with(b"e80"))
                })
            }) {
                bail!(
                    "the column `{}` is numeric, which has ruined its grids",
                    printable(ruined.name.as_deref().unwrap_or_default())
                );
            }
            continue;
        };
        let reading = roles.reading(Format::Sqlite, &samples);
        let parse = move |outbox: &mut Outbox<'_>| {
            let mut statement = connection.prepare(&query)?;
            let mut rows = statement.query([])?;
            while let Some(row) = rows.next()? {
                typed::push_record(&roles, &mut outbox.table, |column| value(row, column));
                outbox.end_row(0)?;
            }
            Ok(())
        };
        return Ok(Some(Input { reading, body: Body::Sequential(Box::new(parse)) }));
    }
    Ok(None)
}
