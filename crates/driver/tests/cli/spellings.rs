//! Other ways to write a grid, grids among words, and solutions below their puzzles.

use serde_json::json;

use crate::support::{Folder, audit, check, conflict, each, puzzle, solution};

fn spelled(grid: &str, cell: impl Fn(u32) -> String, gap: &str, row_gap: &str) -> String {
    let cells: Vec<String> = grid.chars().map(|c| cell(c.to_digit(10).unwrap_or(0))).collect();
    cells.chunks(9).map(|row| row.join(gap)).collect::<Vec<_>>().join(row_gap)
}

fn letter(value: u32) -> String {
    "-abcdefghi"[value as usize..][..1].to_owned()
}

fn minus_one(value: u32) -> String {
    if value == 0 { "-1".to_owned() } else { value.to_string() }
}

fn from_zero(value: u32) -> String {
    (i64::from(value) - 1).to_string()
}

#[test]
fn every_spelling_gives_the_same_grids() {
    let digit = |value: u32| value.to_string();
    let saved = |value: u32| if value == 0 { "4|1,2,|1|".to_owned() } else { format!("{value}|-|0|") };
    let files = [
        each(|_, p, _| spelled(p, letter, "", "") + "\n"),
        each(|_, p, _| spelled(p, letter, " ", "\n").to_uppercase() + "\n\n"),
        each(|_, p, _| format!("[{}]\n", spelled(p, minus_one, ",", ","))),
        each(|_, p, _| spelled(p, minus_one, ",", ",") + "\n"),
        each(|_, p, _| format!("[{}]\n", spelled(p, from_zero, ",", ","))),
        "40\n9\n".to_owned() + &each(|_, p, _| spelled(p, minus_one, "\t", "\n") + "\n"),
        "3\n40\n".to_owned() + &each(|_, p, _| spelled(p, from_zero, " ", "\n") + "\n"),
        "40 9\n".to_owned() + &each(|_, p, _| spelled(p, digit, " ", " ") + "\n"),
        each(|_, p, _| p.replace('1', "+1") + "\n"),
        each(|_, p, _| format!("{}\n", json!({"grid": spelled(p, digit, "", ";") + ";"}))),
        each(|_, p, _| spelled(p, digit, "", "\\") + "\n"),
        format!("<opensudoku>{}</opensudoku>", each(|_, p, _| format!("<game data='version: 1&#10;{}'/>", spelled(p, saved, "", "")))),
        each(|nth, p, _| format!("https://example.org/{nth}?s={p}&x=1\n")),
        "id,prompt\n".to_owned() + &each(|nth, p, _| format!("{nth},\"Solve it, please:\n{}\nThanks\"\n", spelled(p, digit, " ", "\n"))),
        json!({"easy": {"1": {"grid": puzzle(0)}}, "hard": (1..40).map(|nth| (format!("{nth:02}"), json!({"grid": puzzle(nth)}))).collect::<serde_json::Map<_, _>>()}).to_string(),
    ];
    for file in files {
        assert_eq!(
            Folder::with("a", &file).run("export a").stdout,
            each(|_, p, _| format!("{p}\n")),
            "{file:.300}"
        );
        check(&file, "--strict").assert_says(0, "40 records");
    }
}

#[test]
fn a_stray_symbol_changes_no_spelling() {
    let with =
        |odd: String, write: &dyn Fn(&str) -> String| format!("{odd}\n") + &each(|_, p, _| write(p) + "\n");
    let list = |grid: &str, cell: fn(u32) -> String| format!("[{}]", spelled(grid, cell, ",", ","));
    audit(with(list(puzzle(0), minus_one), &|p| list(p, |value| value.to_string())), "")
        .assert(41, &["1 malformed"]);
    audit(with(puzzle(0).to_owned(), &|p| spelled(p, letter, "", "")), "").assert(41, &["1 malformed"]);
    audit(with(spelled(puzzle(0), letter, "", ""), &str::to_owned), "").assert(41, &["1 malformed"]);
    let sized =
        each(
            |nth, p, _| {
                if nth == 9 { "9\n".to_owned() } else { format!("9\n{}\n", spelled(p, letter, " ", "\n")) }
            },
        );
    audit(sized, "").assert(40, &["91 malformed"]);
    check("40 9\n".to_owned() + puzzle(0), "--strict").assert_refused("count is 40");
}

#[test]
fn solved_grids_from_zero_are_said_to_be() {
    let second_zero = spelled(&solution(0).replacen('2', "1", 1), from_zero, "", "");
    let text = each(|_, _, s| spelled(s, from_zero, "", "") + "\n") + &second_zero;
    audit(&text, "--complete").assert(41, &["41 conflict"]);
    check(&text, "").assert_says(1, "values 0-8");
    audit(second_zero, "").assert(1, &["1 conflict"]);
}

#[test]
fn prompts_and_chats() {
    let ask = |nth: usize, p: &str| {
        if nth == 7 { format!("Like {}, solve {p}", puzzle(0)) } else { format!("Solve {p}.") }
    };
    let stored = |nth: usize, s: &'_ str| if nth == 9 { solution(0).to_owned() } else { s.to_owned() };
    let graded = each(|nth, p, s| {
        format!(
            "{}\n",
            json!({"answer_of_model": conflict(1), "prompt": ask(nth, p), "expected_answer": stored(nth, s)})
        )
    });
    let chats = each(|nth, p, s| {
        let say = |role: &str, content: String| json!({"role": role, "content": content});
        let messages = [
            say("system", "Be brief.".into()),
            say("user", ask(nth, p)),
            say("assistant", format!("It is {}", stored(nth, s))),
        ];
        format!("{}\n", json!({ "messages": messages }))
    });
    let parts =
        chats.replace(r#""content":""#, r#""content":[{"text":""#).replace(r#"","role""#, r#""}],"role""#);
    let dialogues = each(|nth, p, s| {
        format!("{}\n", json!({"text": format!("{} It is {}", ask(nth, p), stored(nth, s))}))
    });
    audit(dialogues, "").assert(40, &["8 malformed", "10 malformed"]);
    for text in [graded, chats, parts] {
        audit(text, "").assert(40, &["8 malformed", "10 solution-mismatch"]);
    }
}

#[test]
fn a_lost_line_costs_one_pair() {
    let pairs = |lost: &str| {
        each(|nth, p, s| format!("% {nth}\nLevel {nth}\n{p}\n{s}\n").replace(&format!("{lost}\n"), ""))
    };
    audit(pairs("?"), "--strict").assert(40, &[]);
    audit(pairs(puzzle(5)), "").assert(40, &["23 malformed"]);
    audit(pairs(solution(5)), "").assert(40, &["23 bad-solution"]);
    audit(pairs(solution(39)), "").assert(40, &["159 bad-solution"]);
    audit(each(|_, p, s| format!("{p}\n{s}\n")), "--solution-column none").assert(80, &[]);
}
