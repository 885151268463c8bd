//! `stats`, against figures that are counted here in the plainest way.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Folder, conflict, each, puzzle, solution};

fn stats(folder: &Folder, args: &str) -> Value {
    let all = folder.run(&format!("stats --json {args}")).json();
    for flags in ["--kernel scalar --threads 1", "--chunk-size 700 --threads 3 --memory 1K"] {
        assert_eq!(folder.run(&format!("stats --json {args} {flags}")).json(), all, "{flags}");
    }
    all
}

fn histogram<T: ToString>(values: impl IntoIterator<Item = T>) -> Value {
    let mut counts = BTreeMap::<String, u64>::new();
    values.into_iter().for_each(|value| *counts.entry(value.to_string()).or_default() += 1);
    json!(counts)
}

fn assert_describes(figures: &Value, grids: &[&str]) {
    let clues = |grid: &&str| Vec::from_iter(grid.chars().filter(|&cell| cell != '.'));
    assert_eq!(figures["clues"], histogram(grids.iter().map(|grid| clues(grid).len())));
    assert_eq!(figures["digits"], histogram(grids.iter().flat_map(clues)));
    let turns = |grid: &&&str| grid.bytes().zip(grid.bytes().rev()).all(|(a, b)| (a == b'.') == (b == b'.'));
    assert_eq!(figures["symmetry"]["half-turn"], grids.iter().filter(turns).count());
}

fn lines(grids: &[&str]) -> String {
    grids.iter().map(|grid| format!("{grid}\n")).collect()
}

fn reversed(grid: &str) -> String {
    grid.chars().rev().collect()
}

#[test]
fn figures_are_of_the_valid_grids_in_each_group() {
    let folder = Folder::new();
    let made = folder.run("generate --count 3000 --damage 0.02").stdout
        + &each(|_, _, solved| format!(".{}.\n", &solved[1..80]));
    folder.write("lines", &made);
    let failed: Vec<Value> =
        folder.audit("lines").findings.iter().map(|finding| finding["record"].clone()).collect();
    let level = |nth: usize| ["easy", "", "2"][nth / 5 % 3];
    let valid = |group: Option<&str>| -> Vec<&str> {
        let is_counted =
            |nth: usize| !failed.contains(&json!(nth + 1)) && group.is_none_or(|group| group == level(nth));
        made.lines().enumerate().filter(|&(nth, _)| is_counted(nth)).map(|(_, grid)| grid).collect()
    };
    let all = stats(&folder, "lines");
    assert_eq!([&all["records"], &all["invalid"], &all["symmetry"]["half-turn"]], [3040, failed.len(), 40]);
    assert_describes(&all, &valid(None));

    let rows = |row: fn(&str, &str) -> String| {
        made.lines().enumerate().map(|(nth, grid)| row(grid, level(nth))).collect::<String>()
    };
    folder.write("a.csv", "level,puzzle\n".to_owned() + &rows(|grid, level| format!("{level},{grid}\n")));
    folder.write("a.jsonl", rows(|grid, level| format!("{}\n", json!({"puzzle": grid, "level": level}))));
    folder.write(
        "a.js",
        format!("const all = [{}]", rows(|grid, level| format!("{{puzzle: '{grid}', level: '{level}'}},\n"))),
    );
    for name in ["a.csv", "a.jsonl", "a.js"] {
        let found = stats(&folder, &format!("{name} --by level"));
        assert_describes(&found, &valid(None));
        for (group, text) in [("easy", "easy"), ("(none)", ""), ("2", "2")] {
            assert_describes(&found["groups"][group], &valid(Some(text)));
        }
    }
}

#[test]
fn leaks_are_counted_from_each_split_into_each_other() {
    let folder = Folder::with("test/set/train-1.txt", lines(&[puzzle(0), puzzle(0), puzzle(1), solution(2)]));
    folder.write("test/set/train-2.txt", lines(&[&reversed(puzzle(0)), &conflict(1)]));
    folder.write("test/set/val/a.txt", lines(&[puzzle(2), puzzle(1)]));
    folder.write("test/set/Test_hard.txt", lines(&[&reversed(puzzle(0)), puzzle(3), &conflict(1)]));
    let found = stats(&folder, "test/set --distinct");
    let leakage = json!({
        "train": {"train": 2, "validation": 1, "test": 3},
        "validation": {"train": 1, "validation": 0, "test": 0},
        "test": {"train": 1, "validation": 0, "test": 0},
    });
    assert_eq!((&found["leakage"], &found["warnings"]), (&leakage, &json!([])));
    assert_eq!(found["distinct"], json!({"exact": 6, "equivalent": 5, "solution": 4}));
    assert_eq!(found["groups"]["train"]["distinct"], json!({"exact": 4, "equivalent": 3, "solution": 3}));
    assert_eq!(
        stats(&folder, "test/set --match exact")["leakage"]["train"],
        json!({"train": 1, "validation": 1, "test": 1})
    );

    let named =
        stats(&folder, "--split a=test/set/train-*.txt --split b=test/set/val --split c=test/set/val");
    assert_eq!(named["leakage"]["b"], json!({"a": 1, "b": 0, "c": 2}));
    for args in ["test/set/train-1.txt", "test/set --no-splits"] {
        assert_eq!(stats(&folder, args)["groups"], json!({}));
    }
    folder.write("test/set/extra.txt", lines(&[puzzle(3)]));
    let found = stats(&folder, "test/set");
    assert!(
        found["leakage"] == leakage
            && found["warnings"][0].as_str().unwrap().contains("extra.txt is in no split")
    );
}

#[test]
fn a_column_that_has_a_role_may_give_the_groups() {
    let corners = format!("1{:.>80}", "1");
    let folder = Folder::with(
        "a.csv",
        format!("puzzle,variant,clues,split\n{corners},x,2,a\n{corners},,2,b\n{corners},,3,a\n"),
    );
    let groups = &stats(&folder, "a.csv --by variant")["groups"];
    assert_eq!([&groups["x"]["invalid"], &groups["(none)"]["invalid"]], [1, 0]);
    assert_eq!(stats(&folder, "a.csv --by clues")["groups"]["2"]["records"], 2);
    assert_eq!(stats(&folder, "a.csv --by split")["leakage"]["a"], json!({"a": 0, "b": 1}));
}

#[test]
fn predictions_are_scored_by_puzzle_by_cell_and_by_rating() {
    let (loose, first_blank) = (format!("{:.<81}", &solution(3)[..9]), puzzle(1).find('.').unwrap());
    let mut slip = solution(1).to_owned();
    slip.replace_range(first_blank..=first_blank, ".");
    let folder = Folder::with("bank", lines(&[puzzle(0), puzzle(1), puzzle(2), &loose, &conflict(1)]));
    folder.write("guesses", lines(&[solution(0), &slip, &solution(2)[1..], solution(3), solution(4)]));
    let found = stats(&folder, "bank --solutions guesses --rate");
    let [a, b, c] = [0, 1, 2].map(|nth| puzzle(nth).matches('.').count() as f64);
    assert_eq!([&found["accuracy"]["puzzles"], &found["unrated"]], [&json!(0.5), &json!(1)]);
    assert!((found["accuracy"]["cells"].as_f64().unwrap() - (a + b - 1.0) / (a + b + c)).abs() < 1e-12);
    let ratings = folder.run("export bank --fields rating").stdout;
    assert_eq!(found["ratings"], histogram(ratings.split_whitespace()));
    let solved = |(rating, count): (&String, &Value)| {
        count.as_f64().unwrap() * found["accuracy"]["by_rating"][rating]["puzzles"].as_f64().unwrap()
    };
    assert_eq!(found["ratings"].as_object().unwrap().iter().map(solved).sum::<f64>(), 1.0);
}

#[test]
fn a_models_column_is_scored_and_doubts_are_told() {
    let folder = Folder::with("bank", each(|_, puzzle, _| format!("{puzzle}\n")));
    let with_column = |name: &str| {
        let rows = each(|nth, puzzle, solved| format!("{puzzle},{solved},{}\n", solution(nth % 10)));
        folder.write("guesses", format!("puzzle,solution,{name}\n{rows}"));
        stats(&folder, "bank --solutions guesses")
    };
    for name in ["model_output", "response", "output", "prediction"] {
        let found = with_column(name);
        assert_eq!(found["accuracy"]["puzzles"], 0.25, "{name}");
        assert_eq!(
            found["warnings"],
            json!(["30 of 40 predictions change a clue; are they in the order of the puzzles?"])
        );
    }
    folder.write("guesses", folder.read("guesses").replace("prediction", "run_7"));
    folder.run("stats bank --solutions guesses").assert_refused("\"run_7\" could each be the solution");
    assert!(stats(&folder, "bank bank")["warnings"][0].as_str().unwrap().contains("count twice"));
}

#[test]
fn no_group_is_a_command_to_a_runner() {
    let shown = Folder::with("a.csv", format!("puzzle,g\n{},::error::a ##[error]b\n", puzzle(0)))
        .run("stats a.csv --by g");
    shown.assert_says(0, r"  \::error::a ##\[error]b");
}

#[test]
fn groups_past_the_limit_are_pooled() {
    let rows: String = (0..1200).map(|id| format!("{id},{}\n", puzzle(id % 7))).collect();
    let found = stats(&Folder::with("a.csv", format!("id,puzzle\n{rows}")), "a.csv --by id --distinct");
    let groups = found["groups"].as_object().unwrap();
    assert_eq!(
        (groups.len(), &groups["(others)"]["records"], &groups["(others)"]["distinct"]["exact"]),
        (1001, &json!(200), &json!(7))
    );
    assert_eq!((found["warnings"].as_array().unwrap().len(), &found["leakage"]), (2, &json!({})));
}

#[test]
fn what_cannot_be_described_whole_is_refused_and_leaves_no_report() {
    let folder = Folder::with("bank", lines(&[puzzle(0), puzzle(1)]));
    folder.write("cut.json", format!("[{:?}, \"12", puzzle(0)));
    folder.write("one", lines(&[solution(0)]));
    folder.write("large", lines(&[&format!("{:.<256}", "12G")]));
    let cases = [
        ("bank cut.json", "cut.json"),
        ("bank missing", "missing"),
        ("bank --solutions one", "unequal lengths"),
        ("bank --by level", "--by"),
        ("bank --match exact", "no splits"),
        ("large --rate", "9×9"),
        ("--split a=large --split b=large", "use --match exact"),
        ("--split a=none-*", "no file matches"),
        ("--split a=bank --report md:bank", "would overwrite an input"),
    ];
    for (args, why) in cases {
        let outcome = folder.run(&format!("stats {args} --json --report card.md"));
        outcome.assert_refused(why);
        assert_eq!((&*outcome.stdout, folder.names().len()), ("", 4), "{args}");
    }
}
