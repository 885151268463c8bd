//! `--history`: each run is compared with the last that passed.

use std::ops::Range;

use serde_json::Value;

use crate::support::{Folder, conflict, finish, puzzle, solution};

fn shard(records: Range<usize>) -> String {
    let rows: String = records.map(|nth| format!("{},{}\n", puzzle(nth), solution(nth))).collect();
    format!("puzzle,solution\n{rows}")
}

fn lines(folder: &Folder) -> Vec<Value> {
    folder.read("h").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn eight_nights() {
    let folder = Folder::new();
    let night = |shards: &[String], flags: &str| {
        std::fs::remove_dir_all(folder.path("d")).ok();
        shards.iter().zip(["a", "b"]).for_each(|(text, name)| folder.write(&format!("d/{name}.csv"), text));
        folder.run(&format!("check d --history h --report r.html {flags}"))
    };
    night(&[shard(0..15), shard(15..30)], "").assert_says(0, "PASS");
    night(&[shard(0..20), shard(20..40)], "").assert_says(0, "40 records, and the run of");
    let puzzles = format!("puzzle\n{}", format!("{}\n", puzzle(0)).repeat(20));
    night(&[puzzles.clone(), puzzles], "").assert_says(1, "it no longer has solutions");
    night(&[shard(0..20)], "").assert_says(1, "20 records, 50.0% fewer than the 40");
    let small = format!("puzzle,solution\n{}", "1...3.1..1.3...1,1234341221434321\n".repeat(20));
    night(&[small.clone(), small], "").assert_says(1, "its grids are 4×4, and not 9×9");
    let shrunk = [shard(0..1), shard(1..2)];
    night(&shrunk, "").assert_says(1, "2 records, 95.0% fewer than the 40");
    night(&shrunk, "--accept-changes").assert_says(0, "accepted: 2 records");
    night(&shrunk, "").assert_says(0, "PASS");

    let statuses: Vec<Value> = lines(&folder).iter().map(|run| run["status"].clone()).collect();
    assert_eq!(statuses, ["pass", "pass", "fail", "fail", "fail", "fail", "pass", "pass"]);
    let page = folder.read("r.html");
    let charts =
        page.split_once("Records in each run").unwrap().1.split_once("Findings in each run").unwrap().0;
    assert_eq!((charts.matches("<div title").count(), charts.matches("\"wrong\"").count()), (8, 4));
    assert!(page.contains("Mix of clues"));
}

#[test]
fn the_limit_is_exact_and_can_be_set() {
    for (records, flags, status) in
        [(36, "", 0), (35, "", 1), (20, "--max-shrink 50%", 0), (39, "--max-shrink 0%", 1)]
    {
        let folder = Folder::with("a.csv", shard(0..40));
        folder.run("check a.csv --history h");
        folder.write("a.csv", shard(0..records));
        assert_eq!(
            folder.run(&format!("check a.csv --history h {flags}")).status,
            status,
            "{records} {flags}"
        );
    }
    let folder = Folder::with("a.csv", shard(0..4));
    folder.run("check a.csv --max-shrink 5%").assert_refused("add --history");
    folder.run("check a.csv --history h --max-shrink 0.1").assert_refused("as in 5%");
}

#[test]
fn each_data_set_is_compared_alone_and_has_its_own_series() {
    let folder = Folder::with("a.csv", shard(0..38));
    folder.write("b.csv", shard(38..40));
    let dataset = |name: &str| format!("[[dataset]]\nname = '{name}'\ninputs = ['{name}.csv']\n");
    let run = |datasets: String| {
        folder.write("audit.toml", format!("[policy]\nhistory = 'h'\n{datasets}"));
        folder.run("check --config audit.toml --report r.prom --label dataset=all")
    };
    run(dataset("a") + &dataset("b")).assert_says(0, "PASS");
    folder.write("b.csv", shard(38..39));
    run(dataset("a") + &dataset("b")).assert_says(1, "b: 1 record, 50.0% fewer");
    let metrics = folder.read("r.prom");
    assert!(metrics.contains("sudoku_audit_dataset_records{dataset=\"a\"} 38\n"), "{metrics}");
    assert!(metrics.contains("sudoku_audit_dataset_status{dataset=\"b\",status=\"fail\"} 1\n"), "{metrics}");
    run(dataset("a")).assert_says(1, "in the data set b, and this run has no such data set");
}

#[test]
fn accepting_changes_excuses_no_finding_and_no_error() {
    let folder = Folder::with("a.txt", format!("{}\n", puzzle(0)).repeat(10));
    folder.run("check a.txt --history h");
    folder.write("a.txt", "");
    assert_eq!(folder.run("check a.txt --history h --accept-changes").status, 2);
    folder.write("a.txt", puzzle(0));
    assert_eq!(folder.run("check a.txt --history h").status, 1);
    folder.write("a.txt", conflict(1));
    assert_eq!(folder.run("check a.txt --history h --accept-changes").status, 1);
}

#[test]
fn runs_at_once_each_add_one_line() {
    let folder = Folder::with("a.csv", shard(0..40));
    let runs: Vec<_> = (0..12).map(|_| folder.command("check a.csv --history h").spawn().unwrap()).collect();
    assert!(runs.into_iter().all(|run| finish(run).status == 0));
    assert_eq!(lines(&folder).len(), 12);
}

#[test]
fn a_line_that_a_kill_has_cut_is_dropped() {
    let folder = Folder::with("a.csv", shard(0..40));
    folder.run("check a.csv --history h");
    let line = folder.read("h");
    folder.write("a.csv", shard(0..2));
    for len in [1, 30, line.len() - 2] {
        folder.write("h", format!("{line}{}", &line[..len]));
        assert_eq!(folder.run("check a.csv --history h").status, 1);
        assert_eq!(lines(&folder).len(), 2);
    }
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    let folder = Folder::with("a.csv", shard(0..4));
    folder.run("check a.csv --history h");
    let line = folder.read("h");
    let cases = [
        (shard(0..2), "this is not a history"),
        (line.replace("history\":1", "history\":2"), "line 1 has version 2"),
        (format!("{line}<<<<<<< HEAD\n{line}"), "line 2 is damaged"),
    ];
    for (text, cause) in cases {
        folder.write("h", &text);
        folder.run("check a.csv --history h").assert_refused(cause);
        assert_eq!(folder.read("h"), text);
    }
    folder.run("check a.csv --history a.csv").assert_refused("would overwrite an input");
}

#[test]
fn version_1_is_read() {
    let folder = Folder::with("a.csv", shard(0..4));
    folder.write(
        "h",
        r#"{"sudoku-audit-history":1,"started":"2027-01-01T02:00:00Z","status":"pass","accepted":false,"records":9,"failed":0,"findings":{"conflict":0},"clues":{"24":9},"datasets":[{"name":null,"records":9,"layouts":[{"format":"csv","size":9,"puzzle-column":"puzzle","solution-column":"solution"}]}]}"#,
    );
    folder
        .run("check a.csv --history h")
        .assert_says(1, "fewer than the 9 of the run of 2027-01-01T02:00:00Z");
}

#[test]
fn data_that_has_shrunk_does_not_replace_the_clean_copy() {
    let folder = Folder::with("a.csv", shard(0..40));
    folder.run("check a.csv --history h --clean clean.csv");
    folder.write("a.csv", shard(0..2));
    folder.run("check a.csv --history h --clean clean.csv").assert_says(1, "no copy was written");
    assert_eq!(folder.read("clean.csv"), shard(0..40));
}

#[test]
fn an_input_cannot_take_on_the_layout_of_another() {
    let folder = Folder::with("d/easy.csv", shard(0..5));
    let puzzles = format!("puzzle\n{}", format!("{}\n", puzzle(20)).repeat(5));
    folder.write("d/hard.csv", shard(5..10));
    folder.write("d/extra.csv", &puzzles);
    folder.run("check d --history h").assert_says(0, "none to compare with");
    folder.write("d/hard.csv", &puzzles);
    folder.run("check d --history h").assert_says(1, "hard.csv has changed");
}

#[test]
fn solutions_in_the_place_of_the_puzzles_are_a_change() {
    let folder = Folder::with("a.csv", shard(0..9));
    folder.run("check a.csv --history h").assert_says(0, "PASS");
    folder.write("a.csv", (0..4).fold(shard(0..9), |text, nth| text.replace(puzzle(nth), solution(nth))));
    folder.run("check a.csv --history h").assert_says(1, "5 unsolved puzzles, 44.4% fewer than the 9");
    folder.run("check a.csv --history h --accept-changes").assert_says(0, "accepted: 5 unsolved puzzles");
    folder.run("check a.csv --history h").assert_says(0, "PASS");
}
