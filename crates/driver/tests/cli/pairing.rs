//! `--solutions`, however the two inputs are cut into pieces.

use crate::support::{Folder, PAIRS, puzzle, solution};

const COUNT: usize = 3000;
const CUTS: [&str; 4] = [
    "--threads 1",
    "--chunk-size 1 --threads 3",
    "--chunk-size 5000 --threads 8",
    "--chunk-size 20K --no-mmap",
];

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|nth| line(nth, nth % PAIRS.len()) + "\n").collect()
}

#[test]
fn each_puzzle_meets_its_own_solution() {
    let stored = |nth: usize, pair: usize| match nth {
        0 | 1500 => solution(pair + 1),
        700 | 2999 => &solution(pair)[1..],
        _ => solution(pair),
    };
    let folder = Folder::with("alike", lines(COUNT, |nth, pair| stored(nth, pair).to_owned()));
    folder.write(
        "wider",
        lines(COUNT, |nth, pair| format!("# {nth}\n{}\t{}", stored(nth, pair), "ab".repeat(nth % 25))),
    );
    folder.write("json", lines(COUNT, |nth, pair| format!("{{\"solution\": \"{}\"}}", stored(nth, pair))));
    folder.write("puzzles", lines(COUNT, |nth, pair| puzzle(pair)[usize::from(nth == 2000)..].to_owned()));
    let places = [
        "1 solution-mismatch",
        "701 bad-solution",
        "1501 solution-mismatch",
        "2001 malformed",
        "3000 bad-solution",
    ];
    for (solutions, cut) in ["alike", "wider", "json"].iter().flat_map(|name| CUTS.map(|cut| (name, cut))) {
        folder.audit(&format!("puzzles --solutions {solutions} {cut}")).assert(COUNT, &places);
    }
}

#[test]
fn unequal_lengths_are_an_error_after_the_pairs_that_there_are() {
    let folder = Folder::with("puzzles", lines(COUNT, |_, pair| puzzle(pair).to_owned()));
    for count in [1, 1234, COUNT - 1, COUNT + 1, 2 * COUNT] {
        folder.write("solutions", lines(count, |_, pair| solution(pair).to_owned()));
        for cut in CUTS {
            let outcome = folder.run(&format!("check puzzles --solutions solutions --json {cut}"));
            outcome.assert_refused("unequal lengths");
            assert_eq!(outcome.json()["records"], count.min(COUNT), "{cut}");
            assert_eq!(outcome.json()["failed"], 0, "{cut}");
        }
    }
}

#[test]
fn the_right_solutions_are_never_scored_in_place_of_the_answers() {
    let folder = Folder::with("p.jsonl", format!("{}\n", serde_json::json!({"id": 1, "puzzle": puzzle(0)})));
    let run = |key: &str, reply: &str| {
        folder.write(
            "r.jsonl",
            format!("{}\n", serde_json::json!({"id": 1.0, "solution": solution(0), key: reply})),
        );
        folder.run("check p.jsonl --solutions r.jsonl")
    };
    for key in ["answer", "final_answer", "text", "content"] {
        run(key, solution(1)).assert_refused("--solution-column");
    }
    for reply in ["no", "42"] {
        run("response", reply).assert_says(1, "solutions in \"response\" of --solutions, paired by id");
    }
}
