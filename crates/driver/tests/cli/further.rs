//! Further fields with grids: copies are compared, and any other grids need `--ignore`.

use serde_json::json;

use crate::support::{Folder, audit, check, conflict, each, puzzle, solution};

/// A bank in each syntax, whose records have a field `text`.
fn banks(text: impl Fn(usize, &str, &str) -> String) -> [String; 4] {
    let record = |nth, p: &str, s: &str| json!({"puzzle": p, "solution": s, "text": text(nth, p, s)});
    [
        "puzzle,solution,text\n".to_owned() + &each(|nth, p, s| format!("{p},{s},\"{}\"\n", text(nth, p, s))),
        each(|nth, p, s| format!("{}\n", record(nth, p, s))),
        format!(
            "const all = [{}];",
            each(|nth, p, s| format!("{{puzzle: '{p}', solution: '{s}', text: '{}'}},\n", text(nth, p, s)))
        ),
        each(|nth, p, s| format!("- puzzle: '{p}'\n  solution: '{s}'\n  text: '{}'\n", text(nth, p, s))),
    ]
}

#[test]
fn a_copy_is_compared_in_every_record() {
    // Swapping two blanks of a solution keeps the givens, and breaks the rules.
    let swapped = |p: &str, s: &str| {
        let (mut cells, mut blanks) = (s.as_bytes().to_vec(), p.match_indices('.').map(|(at, _)| at));
        cells.swap(blanks.next().unwrap(), blanks.next().unwrap());
        String::from_utf8(cells).unwrap()
    };
    type Writer<'a> = &'a dyn Fn(&str, &str) -> String;
    let cases: [(Writer<'_>, Writer<'_>, &str); 6] = [
        (
            &|p, s| format!("From {p} we get {s} at last"),
            &|p, s| format!("From {p} we get {}", &s[..50]),
            "is damaged",
        ),
        (&|p, _| p.replace('.', "0"), &|_, _| puzzle(0).to_owned(), "differs from the puzzle"),
        (&|p, _| format!("Solve {p} now"), &|p, _| format!("Solve {} now", &p[1..]), "is damaged"),
        (&|p, _| format!("Solve {p} now"), &|_, _| "Solve it now".to_owned(), "has no grid"),
        (
            &|p, s| format!("From {p} we get {s} at last"),
            &|p, s| format!("From {p} we get {} at last", swapped(p, s)),
            "appears twice",
        ),
        (
            &|p, s| format!("From {p} we get {s} at last"),
            &|_, s| format!("From {} we get {s} at last", puzzle(0)),
            "differs from the puzzle",
        ),
    ];
    for (right, wrong, words) in cases {
        for bank in banks(|nth, p, s| if nth == 30 { wrong(p, s) } else { right(p, s) }) {
            let found = audit(&bank, "--strict");
            let [finding] = &found.findings[..] else { panic!("{:?} in {bank}", found.places()) };
            assert_eq!((&finding["record"], &finding["code"]), (&json!(31), &json!("copy-mismatch")));
            assert!(found.message(0).contains(words), "{}", found.message(0));
            audit(&bank, "--strict --ignore TEXT").assert(40, &[]);
        }
    }
}

#[test]
fn other_grids_are_refused_until_they_are_ignored() {
    let late =
        format!("puzzle,text\n{}{},{}\n", format!("{},\n", puzzle(0)).repeat(300), puzzle(0), conflict(2));
    let beside = json!({"a1": puzzle(0), "a2": puzzle(1), "text": format!("Try {}", puzzle(2))}).to_string();
    let small = json!({"all": [puzzle(0), puzzle(1)], "text": ["11.4.4..2..3..2."]}).to_string();
    for bank in banks(|_, _, _| conflict(2)).into_iter().chain([late, beside, small]) {
        let outcome = check(&bank, "--json");
        outcome.assert_refused("text leaves that unchecked");
        assert_eq!(outcome.json()["complete"], true);
        assert_eq!(audit(&bank, "--strict --ignore text").summary["status"], "pass");
    }
}

#[test]
fn a_reply_or_a_comment_is_only_a_warning() {
    let replies =
        "puzzle,solution,model_response\n".to_owned() + &each(|_, p, s| format!("{p},{s},{}\n", solution(0)));
    for (text, name) in
        [(replies, "model_response"), (format!("{}\n#{}\n", puzzle(0), conflict(1)), "comments")]
    {
        check(&text, "").assert_says(0, &format!("--ignore {name} ends this warning"));
        check(&text, "--strict").assert_refused("not checked");
        check(&text, &format!("--strict --ignore {name}")).assert_says(0, "PASS");
    }
}

#[test]
fn a_list_of_given_cells_is_refused() {
    for text in [
        json!([{"solution": solution(0), "givens": [[0, 0, 5], [3, 4, 2], [8, 8, 9]]}]).to_string(),
        json!([{"grid": solution(0), "givens": [0, 14, 27, 33, 42, 56, 80]}]).to_string(),
        format!("- solution: '{}'\n  givens: [0, 14, 27, 33]\n", solution(0)),
    ] {
        check(&text, "").assert_refused("--ignore givens");
        audit(&text, "--strict --ignore givens").assert(1, &[]);
    }
    let masked = |grid: &str| format!("grid,mask\n{grid},{}\n", "011".repeat(27));
    check(masked(solution(0)), "--puzzle-column grid").assert_refused("--ignore mask");
    audit(masked(puzzle(0)), "--puzzle-column grid --strict").assert(1, &[]);
}

#[test]
fn our_own_export_passes_and_is_checked() {
    let folder = Folder::with("bank", "puzzle,solution\n".to_owned() + &each(|_, p, s| format!("{p},{s}\n")));
    folder.run(
        "export bank --fields id,puzzle,solution,stored_solution,minlex,clues,rating,technique -o all.csv",
    );
    folder.audit("all.csv --strict").assert(40, &[]);
    let form =
        |nth: usize| folder.read("all.csv").lines().nth(nth).unwrap().split(',').nth(4).unwrap().to_owned();
    folder.write("wrong.csv", folder.read("all.csv").replace(&form(5), &form(6)));
    folder.audit("wrong.csv").assert(40, &["6 copy-mismatch"]);
    assert_eq!(folder.audit("wrong.csv --allow copy-mismatch=1").summary["status"], "pass");
    assert_eq!(folder.run("show wrong.csv --record 5").status, 1);
}

#[test]
fn ignore_leaves_out_a_list_of_any_length_and_must_name_something() {
    let text = json!({"drafts": vec![conflict(1); 20_000], "puzzles": [puzzle(0), puzzle(1)]}).to_string();
    let found = audit(&text, "--ignore drafts");
    found.assert(2, &[]);
    assert_eq!(found.summary["inputs"][0]["unchecked"], json!(["drafts"]));
    check(puzzle(0), "--ignore drafts").assert_refused("--ignore drafts does nothing");
    let folder = Folder::with("bank", format!("drafts = ['{}']\npuzzles = ['{}']\n", conflict(1), puzzle(0)));
    folder.write("audit.toml", "inputs = ['bank']\n[input]\nignore = ['drafts']\n");
    folder.audit("--config audit.toml").assert(1, &[]);
}
