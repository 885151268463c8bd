//! Several data sets in one configuration.

use crate::support::{Folder, conflict, puzzle, solution};

/// `top` stands above the data sets `easy` and `hard`, and the others within them.
fn folder(top: &str, easy: &str, hard: &str) -> Folder {
    let config = format!(
        "{top}\n[[dataset]]\nname = 'easy'\ninputs = ['easy/*.txt']\n{easy}\n[[dataset]]\nname = 'hard'\ninputs = ['hard.txt']\n{hard}\n"
    );
    let folder = Folder::with("audit.toml", config);
    folder.write("easy/a.txt", format!("{}\n{}\n", puzzle(0), conflict(1)));
    folder.write("easy/b.txt", format!("{}\n", puzzle(1)));
    folder.write("hard.txt", format!("{}\n{}\n{:.<81}\n", puzzle(2), puzzle(1), "123"));
    folder
}

const ALLOW: &str = "[dataset.policy]\nallow = {conflict = 1}";

#[test]
fn each_has_its_own_options_and_verdict() {
    let found = folder("", ALLOW, "[dataset.checks]\nunique = true").audit("--config audit.toml");
    found.assert(6, &["2 conflict", "3 multiple-solutions"]);
    let [easy, hard] = [0, 1].map(|nth| &found.summary["datasets"][nth]);
    assert_eq!(
        (&easy["name"], &easy["status"], &easy["records"]),
        (&"easy".into(), &"pass".into(), &3.into())
    );
    assert_eq!((&hard["status"], &hard["findings"]["multiple-solutions"]), (&"fail".into(), &1.into()));
    assert_eq!(found.summary["inputs"][2]["dataset"], "hard");
    assert_eq!(folder("unique = true", ALLOW, "unique = false").run("check --config audit.toml").status, 0);
    assert_eq!(folder("", ALLOW, "unique = false").run("check --config audit.toml --unique").status, 1);
}

#[test]
fn only_duplicates_at_the_top_span_them() {
    folder("", "duplicates = true", "duplicates = true")
        .audit("--config audit.toml")
        .assert(6, &["2 conflict"]);
    let found = folder("duplicates = true", "", "against = 'easy/b.txt'").audit("--config audit.toml");
    found.assert(6, &["2 conflict", "2 duplicate", "2 overlap"]);
    assert_eq!(found.findings[1]["matches"]["path"], "easy/b.txt");
    folder("duplicates = true", "", "match = 'exact'")
        .run("check --config audit.toml")
        .assert_refused("the same `match`");
}

#[test]
fn they_share_the_outputs() {
    let folder = folder("duplicates = true", "", "");
    folder.run("check --config audit.toml --clean clean.txt --write-baseline known --report a.md --report a.prom --report a.html").assert_says(1, "hard  fail");
    assert_eq!(
        folder.read("clean.txt"),
        format!("{}\n{}\n{}\n{:.<81}\n", puzzle(0), puzzle(1), puzzle(2), "123")
    );
    assert!(folder.read("a.md").contains("Data sets") && folder.read("a.html").contains("<td>hard</td>"));
    let summary = folder.run("check --config audit.toml --baseline known --json").json();
    assert_eq!((&summary["status"], &summary["baseline"]["known"]), (&"pass".into(), &2.into()));
}

#[test]
fn a_lost_data_set_is_an_error_and_the_others_are_audited() {
    let folder = folder("", "", "");
    std::fs::remove_dir_all(folder.path("easy")).unwrap();
    let outcome = folder.run("check --config audit.toml --json");
    outcome.assert_refused("easy/*.txt");
    assert_eq!([0, 1].map(|nth| outcome.json()["datasets"][nth]["status"].clone()), ["error", "pass"]);
}

#[test]
fn named_inputs_pick_their_data_sets() {
    let folder = folder("", "", "unique = true");
    folder.audit("--config audit.toml easy/b.txt hard.txt").assert(4, &["3 multiple-solutions"]);
    folder.write("other.txt", solution(0));
    folder.run("check --config audit.toml other.txt").assert_refused("in none of the data sets");
}

#[test]
fn mistakes_are_named() {
    for (top, own, words) in [
        ("", "threads = 2", "data set \"hard\": `threads` holds for the whole run"),
        ("", "uniqe = true", "unknown key `uniqe`"),
        ("", "match = 'exact'", "data set \"hard\": --match has nothing to match"),
        ("", "[[dataset]]\nname = 'easy'", "two data sets are called \"easy\""),
        ("", "[[dataset]]\nname = 'more'", "it has no `inputs`"),
        ("ignore = 'notes'", "", "--ignore notes does nothing"),
    ] {
        folder(top, "", own).run("check --config audit.toml").assert_refused(words);
    }
}

#[test]
fn inputs_at_the_top_must_each_be_in_one() {
    let folder = folder("inputs = ['easy', 'hard.txt']\nexclude = '*.log'", ALLOW, "");
    folder.write("easy/run.log", "done");
    assert_eq!(folder.run("check --config audit.toml").status, 0);
    folder.write("easy/new.csv", puzzle(5));
    folder.run("check --config audit.toml").assert_refused("easy/new.csv: it is in none of the data sets");
    folder.write("one.toml", "[[dataset]]\nname = 'x'\ninputs = ['elsewhere']\nexclude = ['*.log', 'a.txt']");
    folder.audit("--config one.toml easy").assert(2, &[]);
}
