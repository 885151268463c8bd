//! Data that is missing, and options that would be dropped, never pass.

use serde_json::json;

use crate::support::{Folder, audit, check, conflict, each, puzzle, solution};

#[test]
fn a_stated_count_must_be_that_of_the_records() {
    let ([a, b], [c, d]) = ([0, 1].map(puzzle), [0, 1].map(solution));
    let banks = |count: u64| {
        [
            (format!("{count}\n{a}\n{b}\n"), "count"),
            (format!("# {count} puzzles\n{a}\n{b}\n"), "count"),
            (json!({"count": count, "puzzles": [a, b]}).to_string(), "count"),
            (json!({"puzzles": [a, b], "solutions": [c, d], "total": count}).to_string(), "total"),
            (
                json!({"meta": {"num_puzzles": count}, "puzzles": [{"puzzle": a}, {"puzzle": b}]})
                    .to_string(),
                "meta.num_puzzles",
            ),
            (
                json!([{"count": count - 1, "puzzles": [a]}, {"count": 1, "puzzles": [b]}]).to_string(),
                "count",
            ),
            (format!("count: {count}\npuzzles:\n  - '{a}'\n  - '{b}'\n"), "count"),
            (format!("<pack count='{count}'><game data='{a}'/><game data='{b}'/></pack>"), "pack.count"),
        ]
    };
    for (bank, _) in banks(2) {
        audit(bank, "--strict").assert(2, &[]);
    }
    for (bank, name) in banks(4) {
        check(&bank, "").assert_refused(&format!("--ignore {name} accepts that"));
        audit(bank, &format!("--strict --ignore {name}")).assert(2, &[]);
    }
    check(format!("count: 4\npuzzles:\n  - '{a}'\n"), "").assert_refused("but 1 record was found");
    audit(json!([{"puzzle": a, "count": 7}]).to_string(), "").assert(1, &[]);
}

#[test]
fn a_gap_in_numbered_shards_is_refused() {
    for (present, missing) in [
        (&["train-00000-of-00003.txt", "train-00002-of-00003.txt"][..], "train-00001-of-00003.txt"),
        (&["train-00000-of-00002.txt"], "train-00001-of-00002.txt"),
        (&["a-00001-of-00002.txt"], "a-00000-of-00002.txt"),
        (&["part-9.txt", "part-11.txt"], "part-1.txt"),
        (&["part-0.txt", "part-2.txt"], "part-1.txt"),
        (&["part.0.txt", "part.2.txt"], "part.1.txt"),
        (&["train_000.txt", "train_002.txt"], "train_001.txt"),
        (&["00000.txt", "00002.txt"], "00001.txt"),
    ] {
        let folder = Folder::new();
        present.iter().for_each(|name| folder.write(&format!("d/{name}"), puzzle(0)));
        folder.run("check d").assert_refused(&format!("the shard {missing} is missing"));
        folder.audit(&format!("d/{}", present[0])).assert(1, &[]);
        if !present[0].contains('9') {
            folder.audit(&format!("d --ignore {missing}")).assert(present.len(), &[]);
        }
    }
    for present in [
        ["a-1-of-2.txt", "a-2-of-2.txt"],
        ["a-00000-of-00002-ab12.txt", "a-00001-of-00002-cd34.txt"],
        ["17.txt", "25.txt"],
        ["part-00000-ab.txt", "part-00002-ab.txt"],
    ] {
        let folder = Folder::new();
        present.iter().for_each(|name| folder.write(&format!("d/{name}"), puzzle(0)));
        folder.audit("d").assert(2, &[]);
    }
}

#[test]
fn shards_must_have_one_size() {
    let folder = Folder::with("d/part-0.txt", puzzle(0));
    folder.write("d/part-1.txt", "1..4.4..2..3..2.");
    folder
        .run("check d")
        .assert_refused("part-1.txt: its grids are 4×4, although those of d/part-0.txt are 9×9");
    folder.audit("d --size any").assert(2, &[]);
    folder.write("sizes/9x9.txt", puzzle(0));
    folder.write("sizes/4x4.txt", "1..4.4..2..3..2.");
    folder.audit("sizes").assert(2, &[]);
}

#[test]
fn solutions_whose_puzzles_are_gone_are_refused() {
    let solutions = [0, 1].map(solution);
    for text in [
        format!("solution\n{}\n", solutions.join("\n")),
        json!({"solutions": solutions}).to_string(),
        json!(solutions.map(|grid| json!({"solution": grid}))).to_string(),
        format!("const solutions = {solutions:?};"),
    ] {
        check(&text, "").assert_refused("their puzzles are missing");
        audit(&text, "--complete").assert(2, &[]);
    }
    audit(solutions.join("\n"), "").assert(2, &[]);
}

#[test]
fn solutions_above_their_puzzles_are_refused_even_if_one_is_lost() {
    let text = each(|nth, p, s| if nth == 3 { format!("{p}\n") } else { format!("{s}\n{p}\n\n") });
    let apart = each(|_, p, _| format!("{p}\n")) + &each(|_, _, s| format!("{s}\n"))[82..];
    check(&apart, "").assert_refused("about half of the grids are solved");
    assert_ne!(check(&text, "").status, 0);
    audit(&apart, "--solution-column none").assert(79, &[]);
}

#[test]
fn a_markdown_file_in_a_folder_is_skipped_only_if_it_has_no_grid() {
    let folder = Folder::with("d/bank.txt", conflict(2));
    folder.write("d/notes.md", "# Notes\n\nNo killer cages yet.\n");
    folder.write("d/README.md", conflict(3));
    folder.write("d/more.md", format!("# More\n\n- `{}`\n", conflict(1)));
    for _ in 0..2 {
        folder.audit("d --report d/report.md").assert(2, &["1 conflict", "3 conflict"]);
    }
}

#[test]
fn values_from_zero_with_null_blanks_are_read_as_such() {
    let from_zero = |grid: &str| {
        json!(grid.chars().map(|cell| cell.to_digit(10).map(|digit| digit - 1)).collect::<Vec<_>>())
    };
    let bank = json!([puzzle(0), puzzle(1), &conflict(1)].map(from_zero)).to_string();
    audit(bank, "").assert(3, &["1 conflict"]);
}

#[test]
fn no_option_is_dropped_in_silence() {
    let folder = Folder::with("bad", conflict(1));
    folder.write("good", puzzle(0));
    folder.write("a.toml", "inputs = ['bad']\nreport = ['a.json']");
    folder.write("b.toml", "inputs = ['good']");
    folder.write("a.json", "last night's pass");
    for args in [
        "check --config a.toml --config b.toml",
        "check good --solutions bad --solutions good",
        "check good --variant x --variant hyper",
        "check good --table a --table b",
        "export good -o a -o b",
        "stats good --by a --by b",
        "index add bank good --match exact --match solution",
    ] {
        folder.run(args).assert_refused("cannot be used multiple times");
    }
    assert!(folder.read("a.json").contains("\"error\""));
    folder.audit("good --unique --unique --threads 2 --threads 1").assert(1, &[]);
    folder.write("c.toml", "inputs = ['good']\n[input]\ninputs = ['bad']");
    folder.run("check --config c.toml").assert_refused("`inputs` is set twice");
}
