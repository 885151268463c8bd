//! NumPy, Parquet and SQLite.

use std::io::Write;

use rusqlite::Connection;
use rusqlite::types::Value;
use serde_json::json;

use crate::support::{Folder, PAIRS, audit, check, conflict, finish, puzzle, solution};
use crate::writers::{Column, archive, npy, parquet, sqlite, values};

fn puzzles() -> Vec<Vec<i64>> {
    PAIRS.iter().map(|(puzzle, _)| values(puzzle)).collect()
}

fn mapped(grids: Vec<Vec<i64>>, change: fn(i64) -> i64) -> Vec<Vec<i64>> {
    grids.into_iter().map(|grid| grid.into_iter().map(change).collect()).collect()
}

fn rows(value: fn(&str) -> Value) -> Vec<Vec<Value>> {
    PAIRS.iter().map(|(puzzle, _)| vec![value(puzzle)]).collect()
}

fn text(grid: &str) -> Value {
    Value::Text(grid.to_owned())
}

#[test]
fn numbers_of_every_type_are_the_same_grids() {
    let files = [
        npy(&puzzles(), 1),
        npy(&mapped(puzzles(), |value| value + 1), 4),
        parquet(&[("puzzle", Column::Lists("", mapped(puzzles(), |value| value + 1)))]),
        parquet(&[("puzzle", Column::Lists("(DECIMAL(5,2))", mapped(puzzles(), |value| value * 100)))]),
        parquet(&[("puzzle", Column::Float16Lists(puzzles()))]),
    ];
    for file in files {
        let exported = Folder::new().pipe("export", &file).stdout;
        assert!(exported.lines().eq(PAIRS.iter().map(|(puzzle, _)| puzzle)), "{exported}");
    }
    let tenths = parquet(&[("puzzle", Column::Lists("(DECIMAL(5,1))", puzzles()))]);
    assert_eq!(audit(tenths, "--puzzle-column puzzle").summary["findings"]["malformed"], 40);
}

#[test]
fn the_arrays_of_an_npz_are_paired() {
    let labels = vec![values(solution(0)); PAIRS.len()];
    for (x, y) in [("inputs", "labels"), ("arr_0", "arr_1")] {
        let members =
            [(&*format!("{x}.npy"), &npy(&puzzles(), 1)[..]), (&format!("{y}.npy"), &npy(&labels, 8))];
        let folder = Folder::with("a.npz", archive(&members));
        let by_hand = format!("a.npz!{x}.npy --solutions a.npz!{y}.npy");
        assert_eq!(folder.audit("a.npz").summary["findings"]["solution-mismatch"], 39);
        folder.audit("a.npz --solution-column none").assert(80, &[]);
        assert_eq!(folder.audit(&by_hand).summary["findings"]["solution-mismatch"], 39);
        folder.run("check a.npz!z.npy").assert_refused("no member `z.npy`");
    }
}

#[test]
fn parquet_files_that_were_joined_are_refused() {
    let file =
        |grids: &[String]| parquet(&[("puzzle", Column::Strings(grids.iter().cloned().map(Some).collect()))]);
    check([file(&[puzzle(0).into()]), file(&[conflict(1)])].concat(), "").assert_refused("joined");
}

#[test]
fn a_parquet_column_that_starts_empty_is_read_or_watched() {
    let table = |name| {
        let late = (0..300).map(|row| (row == 299).then(|| solution(1).to_owned())).collect();
        parquet(&[
            ("puzzle", Column::Strings(vec![Some(puzzle(0).to_owned()); 300])),
            (name, Column::Strings(late)),
        ])
    };
    assert_eq!(audit(table("label"), "").summary["findings"]["solution-mismatch"], 1);
    check(table("extra"), "").assert_refused("--ignore extra");
}

#[test]
fn a_ruined_table_is_not_skipped() {
    let ruins: [fn(&str) -> Value; 4] =
        [|p| text(&p[1..]), |_| Value::Real(8.3e79), |_| Value::Null, |_| text("lost")];
    for ruin in ruins {
        let tables =
            [("easy(g)", rows(text)), ("hard(g)", rows(ruin)), ("settings(value)", rows(|_| text("on")))];
        let summary = audit(sqlite(&tables, ""), "").summary;
        assert_eq!((&summary["records"], &summary["failed"]), (&80.into(), &40.into()));
        assert_eq!(summary["skipped"], json!([{"path": "input", "table": "settings"}]));
        assert_eq!(summary["inputs"][0]["unchecked"], json!(["settings"]));
    }
    let tables = [("easy(g)", rows(text)), ("hard(puzzle)", rows(|_| text("it was lost in the move")))];
    check(sqlite(&tables, ""), "").assert_refused("input!hard: no records: found no Sudoku grid");
}

#[test]
fn a_reference_leaves_out_only_the_member_or_table_that_is_audited() {
    let folder =
        Folder::with("z", archive(&[("test", puzzle(0).as_bytes()), ("train", puzzle(0).as_bytes())]));
    let table = || vec![vec![text(puzzle(0))]];
    folder.write("db", sqlite(&[("test(puzzle)", table()), ("train(puzzle)", table())], ""));
    for args in ["z!test --against z!train", "z!test --against z", "db --table test --against db"] {
        let audit = folder.audit(args);
        audit.assert(1, &["1 overlap"]);
        assert_eq!(audit.summary["reference_records"], 1, "{args}");
    }
}

#[test]
fn views_are_read_by_name_and_shadow_tables_never() {
    let tables = [("p(puzzle)", rows(text)), ("s(solution)", rows(|_| text(solution(0))))];
    let joined = sqlite(&tables, "CREATE VIEW bank AS SELECT * FROM p JOIN s ON p.rowid = s.rowid");
    check(&joined, "").assert_refused("pair them as 'input!p' --solutions 'input!s'");
    assert_eq!(audit(&joined, "--table bank").summary["findings"]["solution-mismatch"], 39);

    let index = "CREATE VIRTUAL TABLE t USING fts5(puzzle); INSERT INTO t SELECT * FROM p; DROP TABLE p";
    audit(sqlite(&tables[..1], index), "--duplicates").assert(40, &[]);
}

fn with_log() -> Folder {
    Folder::with("d/bank.db", sqlite(&[("bank(puzzle)", rows(text))], "PRAGMA journal_mode = WAL"))
}

#[test]
fn the_folder_of_a_database_with_a_log_passes_twice() {
    let folder = with_log();
    (0..2).for_each(|_| folder.audit("d --strict").assert(40, &[]));
}

#[test]
fn a_database_with_a_log_is_one_snapshot_through_every_pass() {
    let folder = with_log();
    let mut child = folder.command("check d/bank.db - --duplicates --match exact --json").spawn().unwrap();
    // This is more than a pipe holds, so the first pass has left the database once it is written.
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(format!("{}\n{}", solution(0), "#\n".repeat(1 << 20)).as_bytes()).unwrap();
    let change = format!("UPDATE bank SET puzzle = '{}'; PRAGMA wal_checkpoint", conflict(1));
    Connection::open(folder.path("d/bank.db")).unwrap().execute_batch(&change).unwrap();
    drop(stdin);
    let summary = finish(child).json();
    assert_eq!((&summary["status"], &summary["records"]), (&"pass".into(), &41.into()), "{summary}");
    assert_eq!(folder.audit("d/bank.db").summary["failed"], 40);
}

#[cfg(unix)]
#[test]
fn a_database_with_a_log_is_read_in_a_read_only_folder() {
    with_log().run_in_read_only("d", "check d").assert_says(0, "no findings in 40 records");
}
