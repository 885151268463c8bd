//! `infer`, and layouts that a configuration pins.

use serde_json::json;

use crate::support::{Folder, audit, check, conflict, each, puzzle, solution};

fn csv(header: &str) -> String {
    format!("{header}\n{}", each(|nth, puzzle, solution| format!("{nth},{puzzle},{solution},easy\n")))
}

fn yaml(solution_key: &str) -> String {
    each(|nth, puzzle, solution| {
        format!("- id: {nth}\n  puzzle: '{puzzle}'\n  {solution_key}: '{solution}'\n")
    })
}

/// A folder whose `audit.toml` pins the layout that `bank` has.
fn pinned(bank: &str) -> Folder {
    let folder = Folder::with("bank", bank);
    assert_eq!(folder.run("infer bank -o audit.toml").status, 0);
    folder.audit("--config audit.toml").assert(40, &[]);
    folder
}

#[test]
fn the_summary_has_the_layout() {
    let expected = json!({
        "format": "csv", "delimiter": ",", "header": true, "size": 9, "symbols": "digits", "puzzle-column": "quiz",
        "solution-column": "answer", "stored-solutions": "required", "id-column": "id", "other-columns": ["level"],
    });
    assert_eq!(audit(csv("id,quiz,answer,level"), "").summary["inputs"][0]["layout"], expected);
}

#[test]
fn a_pinned_input_that_changes_does_not_pass() {
    let (table, lines) = (csv("id,puzzle,solution,level"), each(|_, puzzle, _| format!("{puzzle}\n")));
    let small = "1..4.4..2..3..2.\n".repeat(3);
    let jsonl = each(|_, puzzle, solution| {
        format!("{{\"puzzle\": \"{puzzle}\", \"solution\": \"{solution}\", \"by\": \"me\"}}\n")
    });
    let lists = |key: &str| {
        format!(
            "{{\"puzzles\": {}, \"{key}\": {}}}",
            json!((0..40).map(puzzle).collect::<Vec<_>>()),
            json!((0..40).map(solution).collect::<Vec<_>>())
        )
    };
    let changes = [
        (&table, csv("id,puzzle,result,level"), "the column \"solution\" is missing"),
        (
            &table,
            csv("id,puzzle,solution,grade"),
            "the column \"level\" is missing, the column \"grade\" is new",
        ),
        (
            &table,
            format!("id,puzzle,level\n{}", each(|nth, puzzle, _| format!("{nth},{puzzle},easy\n"))),
            "\"solution\" is missing",
        ),
        (&table, table.replace(',', ";"), "its delimiter is \";\", and not \",\""),
        (&table, lines.clone(), "its format is lines, and not csv"),
        (&lines, small, "its grids are 4×4, and not 9×9"),
        (&jsonl, jsonl.replace("\"by\"", "\"author\""), "the column \"by\" is missing"),
        (
            &jsonl,
            each(|_, puzzle, _| format!("{{\"puzzle\": \"{puzzle}\", \"by\": \"me\"}}\n")),
            "\"solution\" is missing",
        ),
        (&yaml("solution"), yaml("answer"), "the column \"solution\" is missing"),
        (
            &yaml("solution"),
            each(|nth, puzzle, _| format!("- id: {nth}\n  puzzle: '{puzzle}'\n")),
            "\"solution\" is missing",
        ),
        (
            &lists("solutions"),
            json!({"puzzles": [puzzle(0), puzzle(1)]}).to_string(),
            "it has no records at \"$.solutions[*]\"",
        ),
    ];
    for (before, after, words) in changes {
        let folder = pinned(before);
        folder.write("bank", &after);
        assert_eq!(folder.run("check bank").status, 0, "{after}");
        folder.run("check --config audit.toml").assert_refused(words);
    }
}

#[test]
fn a_pinned_layout_is_not_misled_by_damage() {
    let folder = pinned(&each(|_, puzzle, solution| format!("{puzzle}\n{solution}\n")));
    folder.write("bank", format!("{}\n{}\n", puzzle(0), puzzle(1)));
    folder.audit("bank").assert(2, &[]);
    folder.audit("--config audit.toml").assert(2, &["1 bad-solution", "2 bad-solution"]);
}

#[test]
fn a_pinned_layout_reads_files_as_people_save_them() {
    let table = csv("id,puzzle,solution,level");
    let folder = pinned(&table);
    let utf16: Vec<u8> = format!("\u{feff}{table}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [table.replace('\n', "\r\n").into_bytes(), format!("My bank\n{table}").into_bytes(), utf16] {
        folder.write("bank", saved);
        folder.audit("--config audit.toml").assert(40, &[]);
    }
}

#[test]
fn a_doubt_gets_a_best_reading_and_comments() {
    let table = format!("a,b\n{}", each(|nth, own, _| format!("{own},{}\n", puzzle(39 - nth))));
    let document = each(|nth, own, _| format!("- puzzle: '{own}'\n  quiz: '{}'\n", puzzle(39 - nth)));
    for (bank, other) in [(table, "b"), (document, "quiz")] {
        check(&bank, "").assert_refused("sudoku-audit infer");
        assert!(pinned(&bank).read("audit.toml").contains(&format!("\n# puzzle-column = \"{other}\"\n")));
    }
}

#[test]
fn infer_settles_no_gap_by_itself() {
    let thermo = Folder::with("bank", format!("{{\"puzzle\": \"{}\", \"thermos\": [[0, 1]]}}\n", puzzle(0)));
    let shards = Folder::with("bank/part-0.csv", csv("id,puzzle,solution,level"));
    shards.write("bank/part-1.csv", each(|_, puzzle, _| format!("{puzzle}\n")));
    for (folder, comment) in [(thermo, "# ignore = [\"thermos\"]"), (shards, "stores no solutions")] {
        assert!(folder.run("infer bank -o audit.toml").stderr.contains("warning"));
        assert!(folder.read("audit.toml").contains(comment));
        assert_eq!(folder.run("check --config audit.toml").status, 2);
    }
    Folder::with("bank", "no grids\n").run("infer bank").assert_refused("no records");
    Folder::with("bank", puzzle(0)).run("infer bank -o bank").assert_refused("would overwrite an input");
}

#[test]
fn infer_names_inputs_so_that_new_files_are_audited() {
    let folder = Folder::with("data/a.csv", csv("id,puzzle,solution,level"));
    folder.write("data/b.yaml", yaml("solution"));
    folder.write("data/README.md", "# Notes\n");
    folder.write("jobs/other", "");
    assert_eq!(folder.run("infer data --variant classic -o jobs/audit.toml").status, 0);
    assert!(folder.read("jobs/audit.toml").contains("inputs = [\"../data/*.csv\"]"));
    folder.write("data/c.csv", format!("id,puzzle,solution,level\n1,{},,easy\n", conflict(1)));
    folder.audit("--config jobs/audit.toml").assert(81, &["2 conflict", "2 bad-solution"]);
    folder.write("data/d.txt", puzzle(0));
    folder.run("check --config jobs/audit.toml").assert_refused("d.txt: it is in none of the data sets");
}

#[test]
fn a_layout_can_be_corrected() {
    let folder = Folder::with("bank", format!("a,b\n{},{}\n", puzzle(0), conflict(1)));
    let config = |layout: &str| {
        folder.write(
            "audit.toml",
            format!("[[dataset]]\nname = 'x'\ninputs = ['bank']\nignore = 'a'\n[dataset.layout]\n{layout}"),
        )
    };
    config("puzzle_column = 'b'");
    folder.audit("--config audit.toml").assert(1, &["2 conflict"]);
    config("puzle-column = 'b'");
    folder.run("check --config audit.toml").assert_refused("puzle-column");
}

#[test]
fn records_may_store_their_size_and_boxes() {
    let line = |size: &str, grid: &str| format!("{{\"size\": {size}, \"puzzle\": \"{grid}\"}}\n");
    let small = "1..4.4..2..3..2.";
    let bank =
        [line("9", puzzle(0)), line("4", small), line("9", small), line("\"9x9\"", puzzle(1))].concat();
    let found = audit(&bank, "");
    found.assert(4, &["3 malformed"]);
    assert_eq!(found.message(0), "the stored size is \"9\", but the grid is 4×4");
    audit(&bank, "--size-column none --size 9").assert(4, &["2 malformed", "3 malformed"]);
    audit(
        format!(
            "- size: 9\n  puzzle: '{}'\n- size: 4\n  puzzle: '{small}'\n- size: 6\n  puzzle: '{}'\n",
            puzzle(0),
            puzzle(1)
        ),
        "",
    )
    .assert(3, &["5 malformed"]);
    // These two cells share a box only if that is two rows high.
    let grid = format!("{:.<36}", "1.......1");
    audit(format!("box,puzzle\n2x3,{grid}\n3x2,{grid}\n3x3,{grid}\n"), "")
        .assert(3, &["2 conflict", "4 malformed"]);
    audit(format!("size,puzzle\n1200,{}\n", puzzle(0)), "").assert(1, &[]);
}

#[test]
fn a_pin_finds_no_less_than_a_plain_check() {
    let list = |name: &str, record: &dyn Fn(usize) -> String| {
        format!("{name}:\n{}", (0..20).map(|nth| format!("- id: {nth}\n{}", record(nth))).collect::<String>())
    };
    let whole = |nth| format!("  puzzle: '{}'\n  solution: '{}'\n", puzzle(nth), solution(nth));
    let folder = pinned(&(list("easy", &whole) + &list("hard", &whole)));
    let ruins: [&dyn Fn(usize) -> String; 3] = [
        &|nth| if nth == 3 { String::new() } else { whole(nth) },
        &|nth| format!("  solution: '{}'\n", solution(nth)),
        &|_| "  puzzle: n/a\n  solution: n/a\n".to_owned(),
    ];
    for (ruin, failed) in ruins.into_iter().zip([1, 20, 20]) {
        folder.write("bank", list("easy", &whole) + &list("hard", ruin));
        let summary = folder.run("check --config audit.toml --json").json();
        assert_eq!((&summary["records"], &summary["failed"]), (&40.into(), &failed.into()), "{summary}");
    }
}

#[test]
fn what_all_records_share_is_pinned() {
    let pairs = each(|_, puzzle, solution| format!("{puzzle},{solution}\n"));
    let folder = pinned(&pairs);
    folder.write("bank", pairs.replace(solution(1), ""));
    folder.audit("--config audit.toml").assert(40, &["2 bad-solution"]);
    folder.write("bank", pairs.replace(puzzle(0), "oops").replace(solution(0), "oops"));
    assert_eq!(folder.audit("--config audit.toml").places()[0], "1 malformed");

    let folder = pinned(&format!("size,puzzle\n{}", each(|_, puzzle, _| format!("9,{puzzle}\n"))));
    folder.write("bank", "size,puzzle\n4,1..4.4..2..3..2.\n");
    folder.run("check --config audit.toml").assert_refused("its grids are 4×4, and not 9×9");
    audit(format!("size,puzzle\n9,{}\n,1..4.4..2..3..2.\n", puzzle(0)), "").assert(2, &["3 malformed"]);
}

#[test]
fn an_option_overrules_a_layout() {
    let folder = pinned(&csv("id,puzzle,solution,level"));
    for option in ["--solution-column none", "--ignore solution"] {
        let summary = folder.audit(&format!("--config audit.toml {option}")).summary;
        assert_eq!((&summary["status"], summary["findings"].get("bad-solution")), (&"pass".into(), None));
    }
}

#[test]
fn a_pinned_document_keeps_its_variant_its_counts_and_its_lists() {
    let levels = |key: &str| {
        let level = |nth| json!({"puzzle": puzzle(nth), key: puzzle(nth).bytes().filter(|&cell| cell != b'.').count()});
        json!((0..40).map(level).collect::<Vec<_>>()).to_string()
    };
    let columns = |key: &str| {
        let column = |value: &dyn Fn(usize) -> String| {
            (0..40).map(|nth| (nth.to_string(), json!(value(nth)))).collect::<serde_json::Map<_, _>>()
        };
        json!({"puzzle": column(&|nth| puzzle(nth).to_owned()), key: column(&|_| "a".to_owned())}).to_string()
    };
    for (before, after, words) in [
        (levels("clues"), levels("n_filled"), "the column \"clues\" is missing"),
        (columns("lvl"), columns("stage"), "the list \"lvl\" is missing"),
    ] {
        let folder = pinned(&before);
        folder.write("bank", after);
        folder.run("check --config audit.toml").assert_refused(words);
    }

    let diagonal = |grid: &str| format!("\"levels\": [\"{grid}\"]}}");
    let folder =
        Folder::with("bank", format!("{{\"variant\": \"diagonal\", {}", diagonal("1....2..........")));
    assert_eq!(folder.run("infer bank -o audit.toml").status, 0);
    folder.write("bank", format!("{{{}", diagonal("1.........1.....")));
    folder.audit("--config audit.toml").assert(1, &["1 conflict"]);
}

#[cfg(feature = "sqlite")]
#[test]
fn a_pinned_table_that_loses_its_grids_does_not_pass() {
    let folder = Folder::new();
    let change =
        |sql: &str| rusqlite::Connection::open(folder.path("bank.db")).unwrap().execute_batch(sql).unwrap();
    for table in ["easy", "hard"] {
        change(&format!(
            "CREATE TABLE {table} (level, puzzle); INSERT INTO {table} VALUES (1, '{}')",
            puzzle(0)
        ));
    }
    assert_eq!(folder.run("infer bank.db -o audit.toml").status, 0);
    folder.audit("--config audit.toml").assert(2, &[]);
    change("ALTER TABLE hard DROP COLUMN puzzle");
    folder.run("check --config audit.toml").assert_refused("bank.db!hard");
}

#[test]
fn infer_does_not_erase_the_settings_of_a_job() {
    let folder = Folder::with("bank.csv", format!("id,puzzle\n1,{}\n", puzzle(0)));
    assert_eq!(folder.run("infer bank.csv -o audit.toml").status, 0);
    let inferred = folder.read("audit.toml");
    for settings in ["[checks]\nunique = true\n", "[dataset.policy]\nmin-records = 1\n"] {
        folder.write("audit.toml", format!("{inferred}{settings}"));
        folder.run("infer bank.csv -o audit.toml").assert_refused("would erase your settings");
        assert!(folder.read("audit.toml").ends_with(settings));
    }
    folder.write("bank.csv", "");
    let outcome = folder.run("check --config audit.toml");
    outcome.assert_refused("is empty");
    assert!(!outcome.stderr.contains("layout"), "{}", outcome.stderr);
}
