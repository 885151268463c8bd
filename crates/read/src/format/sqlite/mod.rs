//! SQLite databases, read-only. Each table with a grid column is an input.

mod copy;
mod full_text;
mod missing;
mod rows;
mod snapshot;

use std::ops::ControlFlow;

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use self::rows::{primary_key, select_all, value};
use self::snapshot::Snapshot;
use super::copying::{Copying, Out};
use super::piece::{Body, Length};
use super::reader::{Input, Opened, Reader, Request, Visit};
use super::reading::Reading;
use crate::choices::Format;
use crate::hints::Hints;
use crate::infer::{Sample, survey_table};
use crate::lock::lock;
use crate::origin::Origin;
use crate::problem::{Problem, ProblemKind, Result, bail};
use crate::record::cages::is_key_of_cells;
use crate::record::{Assembler, Position, Schema, Value};
use crate::source::Found;
use crate::stated::{Statement, Topic, are_keys_of_cage, is_list};
use crate::words::{joined, printable};

pub(super) struct Sqlite;

impl Reader for Sqlite {
    fn name(&self) -> &'static str {
        "SQLite"
    }

    fn reads(&self, format: Format) -> bool {
        format == Format::Sqlite
    }

    fn sniff(&self, start: &[u8]) -> bool {
        start.starts_with(b"SQLite format 3\0")
    }

    fn open(
        &self,
        mut opened: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let snapshot = Snapshot::of(&mut opened.content)?;
        let connection = &mut *lock(&snapshot.connection);
        let tables = tables(connection, request.hints)?;
        let unchecked: Vec<SkippedTable> = tables.iter().filter_map(SkippedTable::of).collect();
        if unchecked.len() == tables.len() {
            let is_empty = tables.iter().all(|table| table.is_empty);
            let message = match (&request.hints.table, request.hints.columns[request.hints.sought].column()) {
                (Some(table), _) => {
                    format!("no records: the table `{}` is empty or ignored", printable(table))
                }
                _ if is_empty => "no records: every table is empty".to_owned(),
                (None, Some(column)) => {
                    format!("no records: no table with a column `{}` has any rows", printable(column))
                }
                (None, None) => {
                    "no records: no table has a column of grids; --table and --puzzle-column name one"
                        .to_owned()
                }
            };
            let kind = if is_empty { ProblemKind::Empty } else { ProblemKind::NoGrids };
            return Err(Problem::new(kind, message));
        }
        for ListedTable { name, plan, is_plain, .. } in tables {
            let found = match plan {
                Ok(Some(schema)) => {
                    let mut reading =
                        Reading { is_copyable: is_plain, ..Reading::new(Format::Sqlite, schema) };
                    reading.lacks_room = copy::lacks_room(connection, &name, &reading.schema);
                    for table in &unchecked {
                        table.add_to(&mut reading);
                    }
                    let (connection, query) = (&mut *connection, select_all(&name));
                    let body =
                        Body::sequential(Length::Long, move |assembler| read(connection, &query, assembler));
                    Found::Input(Input { reading, body })
                }
                Ok(None) => Found::Skipped,
                Err(problem) => Found::Failed(problem),
            };
            if visit(&Origin { table: Some(name), ..opened.origin.clone() }, found).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn copy(&self, mut opened: Opened<'_>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
        copy::write(&lock(&Snapshot::of(&mut opened.content)?.connection), copying, out)
    }
}

/// A table or a view of the database, and what is to be done with it.
struct ListedTable {
    name: String,
    columns: Vec<String>,
    is_empty: bool,
    /// The rules that its first rows state.
    statements: Vec<Statement>,
    /// Whether it is neither a view nor virtual, so that rows can be deleted from it.
    is_plain: bool,
    /// How to read it, or `None` to skip it.
    plan: Result<Option<Schema>>,
}

/// A table without records, of which the readings of the other tables take note.
struct SkippedTable {
    name: String,
    is_empty: bool,
    statements: Vec<Statement>,
}

impl SkippedTable {
    fn of(table: &ListedTable) -> Option<SkippedTable> {
        let ListedTable { name, is_empty, statements, plan: Ok(None), .. } = table else { return None };
        Some(SkippedTable { name: name.clone(), is_empty: *is_empty, statements: statements.clone() })
    }

    fn add_to(&self, reading: &mut Reading) {
        for &statement in &self.statements {
            reading.read_neighbour(&self.name, statement);
        }
        if self.is_empty { reading.left_out.add(&self.name) } else { reading.add_neighbour(&self.name) }
    }
}

/// Every table and view, less the shadow tables in which a virtual one keeps its data.
fn tables(connection: &Connection, hints: &Hints) -> Result<Vec<ListedTable>> {
    const LIST: &str = "SELECT name, type FROM pragma_table_list \
        WHERE schema = 'main' AND type <> 'shadow' AND substr(name, 1, 7) <> 'sqlite_' ORDER BY name";
    let listed: Vec<(String, String)> = connection
        .prepare(LIST)?
        .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
        .collect::<Result<_, _>>()?;
    let asked = hints.table.as_deref();
    if let Some(asked) = asked
        && !listed.iter().any(|(name, _)| name.eq_ignore_ascii_case(asked))
    {
        let known = joined(listed.iter().map(|(name, _)| name), ", ");
        bail!("--table: there is no table or view `{}`; there are {}", printable(asked), printable(&known));
    }

    let (mut tables, indexes) = (Vec::new(), full_text::tables(connection)?);
    for (name, kind) in listed {
        let mut table = ListedTable {
            name,
            columns: Vec::new(),
            is_empty: true,
            statements: Vec::new(),
            is_plain: kind == "table",
            plan: Ok(None),
        };
        // A view or a full-text index repeats the records of a table, so it is read only by name.
        let is_repeat = kind == "view" || indexes.iter().any(|index| index.name == table.name);
        let is_wanted = asked.map_or(!is_repeat, |asked| table.name.eq_ignore_ascii_case(asked));
        if is_wanted && !hints.ignored.covers(&table.name) {
            table.plan = hints.apply(|hints| table.recognise(connection, hints));
        }
        tables.push(table);
    }
    include_damaged_tables(&mut tables);
    Ok(tables)
}

/// A table with the same columns as a table of records is read too, even if nothing in it still looks like a grid.
fn include_damaged_tables(tables: &mut [ListedTable]) {
    for index in 0..tables.len() {
        let this = &tables[index];
        let is_twin =
            |other: &&ListedTable| other.columns == this.columns && matches!(other.plan, Ok(Some(_)));
        let has_no_grids =
            this.plan.as_ref().map_or_else(|problem| problem.kind == ProblemKind::NoGrids, Option::is_none);
        if has_no_grids
            && !this.is_empty
            && let Some(twin) = tables.iter().find(is_twin)
        {
            tables[index].plan = twin.plan.clone();
        }
    }
}

impl ListedTable {
    fn recognise(&mut self, connection: &Connection, hints: &Hints) -> Result<Option<Schema>> {
        let survey = survey_table(hints, |rows| {
            let samples = sample(connection, &self.name, rows)?;
            self.columns = samples.iter().map(|sample| sample.name.clone().unwrap_or_default()).collect();
            self.is_empty = samples.iter().all(|sample| sample.values.is_empty());
            self.statements = samples.iter().flat_map(statements).collect();
            let names = self.columns.iter().map(String::as_bytes);
            if !self.is_empty && are_keys_of_cage(names) && samples.iter().any(lists_cells) {
                self.statements.push(Statement::CAGES);
            }
            self.statements.dedup();
            Ok(samples)
        })?;
        let is_asked = hints.table.is_some() || survey.has_asked_column(hints);
        if self.is_empty || !(is_asked || survey.is_about_grids()) {
            return Ok(None);
        }
        survey.schema(hints).map(Some)
    }
}

fn lists_cells(column: &Sample) -> bool {
    is_key_of_cells(column.name.as_deref().unwrap_or_default().as_bytes())
        && column.values.iter().any(|value| is_list(value))
}

fn statements(column: &Sample) -> impl Iterator<Item = Statement> {
    let name = column.name.as_deref().unwrap_or_default();
    let all = column.values.iter().map(move |value| Statement::of_field(name, Topic::of(name), value));
    all.filter(|statement| !statement.stated.is_classic())
}

fn sample(connection: &Connection, table: &str, rows: usize) -> Result<Vec<Sample>> {
    let mut statement = connection.prepare(&format!("{} LIMIT {rows}", select_all(table)))?;
    let mut samples: Vec<Sample> = statement.column_names().map(Sample::named).collect();
    if let [key] = &primary_key(connection, table)?[..] {
        for sample in &mut samples {
            sample.is_key = sample.name.as_ref() == Some(key);
        }
    }
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        for (column, sample) in samples.iter_mut().enumerate() {
            sample.push(&value(row, column).text());
        }
    }
    Ok(samples)
}

fn read(connection: &mut Connection, query: &str, assembler: &mut Assembler<'_>) -> Result<()> {
    let mut statement = connection.prepare(query)?;
    let mut rows = statement.query([])?;
    while assembler.is_wanted()
        && let Some(row) = rows.next()?
    {
        match assembler.schema().id.map(|column| (column, row.get_ref(column))) {
            Some((_, Ok(ValueRef::Integer(id)))) => {
                assembler.identify(itoa::Buffer::new().format(id).as_bytes())
            }
            Some((column, _)) => assembler.identify(&value(row, column).text()),
            None => {}
        }
        // Columns that are carried into a copy keep their digits. A float would round a long integer, and lose the
        // difference between 1 and 1.0.
        let carried = assembler.carried_columns().iter().filter(|carried| carried.columns.len() == 1);
        let numeral = |column: usize| match row.get_ref(column) {
            Ok(ValueRef::Integer(number)) => Some((column, number.to_string())),
            Ok(ValueRef::Real(number)) => Some((column, format!("{number:?}"))),
            _ => None,
        };
        let exact: Vec<(usize, String)> =
            carried.filter_map(|carried| numeral(carried.columns.start)).collect();
        assembler.row(Position::NONE, |column| match exact.iter().find(|(own, _)| *own == column) {
            Some((_, digits)) => Value::Numeral(digits.as_bytes()),
            None => value(row, column),
        });
    }
    Ok(())
}
