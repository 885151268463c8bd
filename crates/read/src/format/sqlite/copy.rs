//! A copy of a database: all of it, less the rows that the subset does not take.

use std::fs::File;
use std::io;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row, params_from_iter};

use super::full_text::{self, FullText};
use super::missing::{allow_any_collation, ensure_known_order, with_any_function};
use super::rows::{identifier, primary_key, value};
use crate::format::copying::{Copying, Out, Part};
use crate::problem::{Problem, Result, bail, problem};
use crate::record::{Binding, Repair, Role, Schema, cells};
use crate::record_verdicts::Subset;
use crate::temporary::{self, Temporary};
use crate::watch::Watch;
use crate::words::{counted, joined, printable};

/// How many pages are copied between two checks for whether the work was told to stop.
const PAGES_AT_ONCE: i32 = 4096;

pub(super) fn write(source: &Connection, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
    let scratch =
        || Temporary::create(&std::env::temp_dir()).map(|(_, file)| file).map_err(temporary::explain);
    let draft = scratch()?;
    let packed = scratch()?;
    let mut copy = Connection::open(draft.path()).map_err(unwritten)?;
    allow_any_collation(&copy).map_err(unwritten)?;
    copy_pages(source, &mut copy, copying.watch)?;
    // A trigger or a cascade would change other tables.
    copy.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false).map_err(unwritten)?;
    let settings = "PRAGMA trusted_schema = OFF; PRAGMA foreign_keys = OFF; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF";
    copy.execute_batch(&format!("{settings}; BEGIN")).map_err(unwritten)?;
    let orphans_before = orphans(&copy);
    copying.parts.iter().try_for_each(|&part| TableEditor::of(source, &copy, part)?.edit(copying.watch))?;

    let new_orphans = orphans(&copy).saturating_sub(orphans_before);
    let subset = copying.parts[0].selection.subset;
    if new_orphans > 0 && matches!(subset, Subset::Clean | Subset::InPlace | Subset::Part(_)) {
        bail!(
            "a foreign key leads from {} to records that the copy would lack; delete those rows first, or write a .csv file",
            counted(new_orphans, "row")
        );
    }
    for index in full_text::tables(&copy).map_err(unwritten)? {
        renew(&copy, &index, copying.parts)?;
    }
    // Unlike a plain VACUUM, this keeps the rowids. It leaves no trace of the deleted rows either.
    copy.execute_batch("COMMIT").map_err(unwritten)?;
    with_any_function(&copy, || copy.execute("VACUUM INTO ?1", [packed.path().to_string_lossy()]))
        .map_err(unwritten)?;
    io::copy(&mut File::open(packed.path())?, out)?;
    Ok(())
}

/// Keeps a full-text index true to a table that may have changed.
fn renew(copy: &Connection, index: &FullText, parts: &[Part<'_>]) -> Result<()> {
    if !index.content.is_empty() {
        return index.rebuild(copy).map_err(unwritten);
    }
    // An index without content cannot be rebuilt. It belongs to the table whose trigger fills it.
    let query =
        "SELECT count(*) FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = ?1 AND instr(sql, ?2)";
    for Part { origin, selection, .. } in parts {
        let table = origin.table.as_deref().unwrap_or_default();
        if selection.kept() < selection.len
            && copy.query_row(query, [table, &index.name], |row| row.get(0))?
        {
            bail!(
                "the full-text table {} keeps no text, so its index cannot be rebuilt for the copy; drop it first",
                printable(&index.name)
            );
        }
    }
    Ok(())
}

/// Whether the solution column would turn a repaired solution into a number. That is so if its type is numeric,
/// and no solution in the sample has stayed text.
pub(super) fn lacks_room(database: &Connection, table: &str, schema: &Schema) -> bool {
    let has_none = |binding: &&Binding| binding.columns.len() == 1 && binding.example.is_empty();
    let Some(binding) = schema.binding(Role::Solution).filter(has_none) else { return false };
    let query = "SELECT upper(type) FROM pragma_table_xinfo(?1) WHERE name = ?2";
    let kind: String =
        database.query_row(query, [table, &binding.name], |row| row.get(0)).unwrap_or_default();
    let keeps_text =
        kind.is_empty() || ["CHAR", "CLOB", "TEXT", "BLOB", "ANY"].iter().any(|word| kind.contains(word));
    !keeps_text
}

fn unwritten(error: rusqlite::Error) -> Problem {
    let folder = std::env::temp_dir();
    problem!(
        "SQLite cannot make the copy in {} (set TMPDIR to use another folder): {}",
        folder.display(),
        printable(&error.to_string())
    )
}

fn copy_pages(source: &Connection, copy: &mut Connection, watch: &Watch) -> Result<()> {
    copy.execute_batch(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE",
    )
    .map_err(unwritten)?;
    let backup = Backup::new(source, copy).map_err(unwritten)?;
    loop {
        match backup.step(PAGES_AT_ONCE).map_err(unwritten)? {
            StepResult::Done => return Ok(()),
            StepResult::More => watch.check()?,
            _ => bail!("the SQLite database is busy; try again when no other program is writing to it"),
        }
    }
}

/// The rows whose foreign key leads nowhere. A schema that does not allow the check has none.
fn orphans(database: &Connection) -> u64 {
    database
        .query_row("SELECT count(*) FROM pragma_foreign_key_check", [], |row| row.get::<_, i64>(0))
        .map_or(0, |count| count as u64)
}

/// A table of records. It is read in the source, in the audit's order, and edited in the copy.
struct TableEditor<'a> {
    source: &'a Connection,
    copy: &'a Connection,
    part: Part<'a>,
    /// This and the names below are quoted for SQL.
    name: String,
    columns: Vec<String>,
    /// The columns that identify a row: its rowid, or else the primary key.
    key: Vec<String>,
}

impl<'a> TableEditor<'a> {
    fn of(source: &'a Connection, copy: &'a Connection, part: Part<'a>) -> Result<TableEditor<'a>> {
        let table = part.origin.table.as_deref().unwrap_or_default();
        ensure_known_order(source, table)?;
        let name = identifier(table);
        let columns: Vec<String> =
            source.prepare(&format!("SELECT * FROM {name}"))?.column_names().map(identifier).collect();
        let lacks_rowids: bool =
            source.query_row("SELECT wr FROM pragma_table_list(?1)", [table], |row| row.get(0))?;
        let is_free = |alias: &String| !columns.iter().any(|column| column.eq_ignore_ascii_case(alias));
        let key = match ["rowid", "_rowid_", "oid"].map(identifier).into_iter().find(is_free) {
            _ if lacks_rowids => {
                primary_key(source, table)?.iter().map(|column| identifier(column)).collect()
            }
            Some(alias) => vec![alias],
            None => bail!(
                "the table {} has columns called rowid, _rowid_ and oid, so a copy cannot identify its rows; rename one of them",
                printable(&name)
            ),
        };
        Ok(TableEditor { source, copy, part, name, columns, key })
    }

    /// Deletes the rows that are not kept, and then repairs the others. Repairs come last, so that no value
    /// that is about to go can break a constraint.
    fn edit(&self, watch: &Watch) -> Result<()> {
        let selection = self.part.selection;
        let mut has_repairs = false;
        let delete = format!("DELETE FROM {} WHERE {}", self.name, self.condition());
        let mut delete = with_any_function(self.copy, || self.copy.prepare(&delete)).map_err(unwritten)?;
        self.each_row(watch, |row, record| match selection.repair(record)? {
            Some(repair) => {
                has_repairs = true;
                self.vacate(row, record, &repair);
                Ok(())
            }
            None if selection.keeps(record) => Ok(()),
            None => delete.execute(params_from_iter(self.key_of(row))).map(drop).map_err(unwritten),
        })?;
        let repair = |row: &Row<'_>, record| match selection.repair(record)? {
            Some(repair) => {
                (0..self.columns.len()).try_for_each(|column| self.repair(row, record, column, &repair))
            }
            None => Ok(()),
        };
        if has_repairs { self.each_row(watch, repair) } else { Ok(()) }
    }

    fn each_row(&self, watch: &Watch, mut visit: impl FnMut(&Row<'_>, u64) -> Result<()>) -> Result<()> {
        let mut select =
            self.source.prepare(&format!("SELECT *, {} FROM {}", self.key.join(", "), self.name))?;
        let mut rows = select.query([])?;
        let mut record = 0;
        while let Some(row) = rows.next()? {
            watch.check().and_then(|()| visit(row, record))?;
            record += 1;
        }
        self.part.ensure_count(record)
    }

    /// Replaces a wrong solution with the record's number, since a unique column may need that solution for
    /// another row. A failure is ignored: the repair itself reports any constraint that stands in its way.
    fn vacate(&self, row: &Row<'_>, record: u64, repair: &Repair) {
        let schema = &self.part.reading.schema;
        let Some(binding) = schema.binding(Role::Solution) else { return };
        if !repair.changes(Role::Solution) || binding.columns.len() != 1 {
            return;
        }
        let column = &self.columns[binding.columns.start];
        if !self.key.contains(column) {
            let update = format!("UPDATE OR ABORT {} SET {column} = ? WHERE {}", self.name, self.condition());
            let placeholder = format!("{record:0>0$}", schema.spelling.size.cells());
            let values = [ValueRef::Text(placeholder.as_bytes())].into_iter().chain(self.key_of(row));
            self.copy
                .prepare_cached(&update)
                .and_then(|mut update| update.execute(params_from_iter(values)))
                .ok();
        }
    }

    fn condition(&self) -> String {
        joined(self.key.iter().map(|column| format!("{column} = ?")), " AND ")
    }

    fn key_of<'r>(&self, row: &'r Row<'_>) -> impl Iterator<Item = ValueRef<'r>> {
        (self.columns.len()..)
            .take(self.key.len())
            .map(|column| row.get_ref(column).unwrap_or(ValueRef::Null))
    }

    fn repair(&self, row: &Row<'_>, record: u64, column: usize, repair: &Repair) -> Result<()> {
        let schema = &self.part.reading.schema;
        let Some(role) = schema.role_of(column).filter(|&role| repair.changes(role)) else { return Ok(()) };
        let misfit = || self.part.cannot_repair(record, role);
        let text = repair.column_text(schema, column, &value(row, column).text()).ok_or_else(misfit)?;
        let is_grid = role == Role::Solution
            && repair.solution.as_ref().is_some_and(|grid| text.len() >= grid.size().cells());
        let right = match (row.get_ref(column)?, cells::whole_number(&text).filter(|_| !is_grid)) {
            (ValueRef::Blob(_), _) => ValueRef::Blob(&text),
            (ValueRef::Real(_), Some(number)) => ValueRef::Real(number as f64),
            (ValueRef::Null | ValueRef::Integer(_), Some(number)) => ValueRef::Integer(number as i64),
            _ => ValueRef::Text(&text),
        };
        let (table, name) = (&self.name, &self.columns[column]);
        let update = format!(
            "UPDATE OR ABORT {table} SET {name} = ? WHERE {} RETURNING typeof({name})",
            self.condition()
        );
        let values = params_from_iter([right].into_iter().chain(self.key_of(row)));
        let stored: String = with_any_function(self.copy, || self.copy.prepare_cached(&update))
            .and_then(|mut update| update.query_row(values, |row| row.get(0)))
            .map_err(|error| {
                problem!(
                    "--fix cannot write the {} of record {}: {}",
                    role.name(),
                    record + 1,
                    printable(&error.to_string())
                )
            })?;
        // A numeric column would make a number of the digits.
        if is_grid && !matches!(&*stored, "text" | "blob") { Err(misfit()) } else { Ok(()) }
    }
}
