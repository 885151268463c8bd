//! Records by their own names.

use rusqlite::types::Value;
use serde_json::json;

use crate::support::{Folder, audit, conflict, puzzle};
use crate::writers::{Column, parquet, sqlite};

const COUNT: usize = 3000;
const BAD: usize = 2900;

fn rows() -> impl Iterator<Item = (usize, String)> {
    (0..COUNT).map(|nth| (nth + 1000, if nth == BAD { conflict(1) } else { puzzle(nth % 40).to_owned() }))
}

fn text(head: &str, row: impl Fn(usize, &str) -> String, tail: &str) -> Vec<u8> {
    format!("{head}{}{tail}", rows().map(|(id, grid)| row(id, &grid)).collect::<String>()).into()
}

#[test]
fn every_format_names_a_finding_and_its_twin() {
    let strings = |cell: fn((usize, String)) -> String| Column::Strings(rows().map(cell).map(Some).collect());
    let stored = rows().map(|(id, grid)| vec![Value::Integer(id as i64), Value::Text(grid)]);
    let files = [
        text("id,puzzle\n", |id, grid| format!("{id},{grid}\n"), ""),
        text("user_id;grid;Puzzle ID\n", |id, grid| format!("7;{grid};\"{id}\"\r\n"), ""),
        text(
            "",
            |id, grid| format!("{}\n", json!({"by": {"id": 1}, "grid": grid, "uuid": id.to_string()})),
            "",
        ),
        text("{", |id, grid| format!("\"{id}\": \"{grid}\",\n"), "}"),
        text("[", |id, grid| format!("{},\n", json!({"id": id, "grid": grid})), "]"),
        text("const all = [", |id, grid| format!("{{id: {id}, grid: '{grid}'}},\n"), "]"),
        text("<all>", |id, grid| format!("<grid id='{id}'>{grid}</grid>"), "</all>"),
        parquet(&[("puzzle", strings(|row| row.1)), ("key", strings(|row| row.0.to_string()))]),
        sqlite(
            &[("old(number, puzzle)", stored.collect())],
            "CREATE TABLE bank(number INTEGER PRIMARY KEY, puzzle); INSERT INTO bank SELECT * FROM old; DROP TABLE old",
        ),
    ];
    for file in files {
        let folder = Folder::with("bank", &file);
        assert_eq!(audit(&file, "").findings[0]["id"], "3900");
        assert_eq!(folder.audit("bank --id-column none").findings[0].get("id"), None);
        folder.run("check bank").assert_says(1, "[id 3900]");
        folder.run("show bank --id 3900").assert_says(1, "conflict");
        folder.run("show bank --id 39").assert_refused("no record has the id `39`");
        assert_eq!(folder.run("export bank --fields id").stdout.lines().last(), Some("3999"));
        let twins = folder.audit("bank --duplicates --match exact --memory 64K --chunk-size 20000").findings;
        let last = twins.last().unwrap();
        assert_eq!((&last["id"], &last["matches"]["id"]), (&json!("3999"), &json!("1039")));
    }
}

#[test]
fn an_id_stays_text() {
    let folder = Folder::with("bank", format!("name,puzzle\n\"=<b>\"\"\u{1b}\",{}\n,{0}\n", conflict(1)));
    let shown = folder.run("check bank --id-column name --report r.html --report r.xml");
    shown.assert_says(1, r#"[id =<b>"\u{1b}]"#);
    assert!(["r.html", "r.xml"].iter().all(|name| folder.read(name).contains("(id =&#60;b&#62;")));
    assert_eq!(
        folder.run("export bank --id-column 1 --fields id,clues").stdout,
        "id,clues\n\"'=<b>\"\"\u{1b}\",2\n,2\n"
    );
    folder.run("check bank --id-column title").assert_refused("--id-column: there is no column `title`");
}

#[test]
fn references_and_paired_inputs_keep_their_ids() {
    let folder = Folder::with("new", format!("id,puzzle\nn1,{}\n", puzzle(0)));
    folder.write("old", json!({"o1": puzzle(1), "o2": puzzle(0)}).to_string());
    folder.write("answers", crate::support::solution(1));
    assert_eq!(folder.audit("new --against old").findings[0]["matches"]["id"], "o2");
    assert_eq!(folder.audit("new --solutions answers").findings[0]["id"], "n1");
}
