//! An audit must not cost its caller the locks on a SQLite database.
#![cfg(all(unix, feature = "sqlite"))]

use std::path::Path;
use std::process::Command;

use rusqlite::Connection;
use sudoku_audit::stats::{self, StatsOptions};
use sudoku_audit::{Options, Report, Status, audit, index};

const PUZZLE: &str = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
const DATABASE: &str = "SUDOKU_AUDIT_TEST_DATABASE";
const ROWS: &str = "SUDOKU_AUDIT_TEST_ROWS";
const TEST: &str = "a_database_that_this_process_has_open_keeps_its_committed_rows";

/// Counts the rows in a second process. If that takes itself for the last connection, it deletes the log on closing.
fn assert_rows_seen_by_another_process(database: &Path, rows: u32) {
    let mut other = Command::new(std::env::current_exe().unwrap());
    let output =
        other.args(["--exact", TEST]).env(DATABASE, database).env(ROWS, rows.to_string()).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(printed.contains("1 passed"), "{printed}");
}

#[test]
fn a_database_that_this_process_has_open_keeps_its_committed_rows() {
    if let Some(database) = std::env::var_os(DATABASE) {
        let count = |row: &rusqlite::Row<'_>| row.get::<_, u32>(0);
        let rows =
            Connection::open(database).unwrap().query_row("SELECT count(*) FROM bank", [], count).unwrap();
        return assert_eq!(rows.to_string(), std::env::var(ROWS).unwrap());
    }
    let folder = tempfile::tempdir().unwrap();
    let [data, text, report] = ["data", "bank.txt", "report.json"].map(|name| folder.path().join(name));
    let database = data.join("bank.db");
    std::fs::create_dir(&data).unwrap();
    std::fs::write(&text, PUZZLE).unwrap();
    std::fs::write(&report, "last night's pass").unwrap();
    let connection = Connection::open(&database).unwrap();
    connection.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE bank (puzzle TEXT)").unwrap();
    let add_row = || connection.execute("INSERT INTO bank VALUES (?)", [PUZZLE]).unwrap();
    add_row();

    let mut options = Options::default();
    options.output.report.push(Report::new(&report).unwrap());
    let mut against = options.clone();
    against.checks.against.push(database.clone());
    let errors = [
        audit(&[&database], &options, |_| {}).errors.concat(),
        audit(&[&data], &options, |_| {}).errors.concat(),
        audit(&[&text], &against, |_| {}).errors.concat(),
        stats::describe(&[&data], &StatsOptions::default()).unwrap_err().to_string(),
        index::add(folder.path().join("index"), &[&database], &Default::default()).unwrap_err().to_string(),
        index::info(&database).unwrap_err().to_string(),
    ];
    assert_rows_seen_by_another_process(&database, 1);
    add_row();
    assert_rows_seen_by_another_process(&database, 2);
    errors.iter().for_each(|error| assert!(error.contains("this process has the database open"), "{error}"));
    assert!(std::fs::read_to_string(&report).unwrap().contains("\"error\""));

    drop(connection);
    let summary = audit(&[&database], &options, |_| {});
    assert_eq!((summary.status, summary.records), (Status::Pass, 2));
}
