//! Write one random bank in every syntax, with any number of faults: each audit has just the planted findings.

use fastrand::Rng;
use sudoku_audit::internal::audit_bytes;
use sudoku_audit::{Code, Options, Status};

use crate::support::{PAIRS, conflict};

const BANKS: u64 = 150;

#[derive(Debug)]
struct Record {
    puzzle: String,
    solution: Option<String>,
    codes: Vec<Code>,
}

fn record(nth: usize, is_faulty: bool, rng: &mut Rng) -> Record {
    let (puzzle, solution) = PAIRS[nth % PAIRS.len()].clone();
    let other = PAIRS[(nth + 1) % PAIRS.len()].1.clone();
    let with = |grid: &str, cell: &str| [&grid[..40], cell, &grid[41..]].concat();
    let (puzzle, solution, codes) = match if is_faulty { rng.u8(1..=8) } else { 0 } {
        1 => (conflict(7), Some(solution), vec![Code::Conflict, Code::SolutionMismatch]),
        2 => (puzzle[1..].to_owned(), Some(solution), vec![Code::Malformed]),
        3 => (with(&puzzle, "Q"), Some(solution), vec![Code::Malformed]),
        4 => (String::new(), Some(solution), vec![Code::Malformed]),
        5 => (puzzle, Some(other), vec![Code::SolutionMismatch]),
        6 => (puzzle, Some(solution[..70].to_owned()), vec![Code::BadSolution]),
        7 | 8 => (puzzle, None, vec![Code::BadSolution]),
        _ => (puzzle, Some(solution), Vec::new()),
    };
    Record { puzzle, solution, codes }
}

/// The text before the records, a record with `P` and `S` for its grids, what stands for `S` where there is a solution
/// and where there is none, the text between two records, and that after the last.
const SYNTAXES: [[&str; 6]; 15] = [
    ["id,puzzle,solution\n", "N,P,S", "@", "", "\n", "\n"],
    ["puzzle\tsolution\tid\n", "P\tS\tN", "@", "", "\n", "\n"],
    ["", r#"{"id": N, "puzzle": "P"S}"#, r#", "solution": "@""#, "", "\n", "\n"],
    ["[", r#"{"id": N, "puzzle": "P"S}"#, r#", "solution": "@""#, "", ",", "]"],
    ["{\"games\": [\n", r#"{"puzzle": "P", "solution": S}"#, r#""@""#, "null", ",\n", "\n]}"],
    ["", "- id: N\n  puzzle: 'P'S", "\n  solution: '@'", "", "\n", "\n"],
    ["games:\n", "  - {id: N, puzzle: \"P\"S}", ", solution: \"@\"", "", "\n", "\n"],
    ["---\n", "id: N\npuzzle: \"P\"S", "\nsolution: \"@\"", "", "\n---\n", "\n"],
    ["<bank>\n", "<game id=\"N\"><puzzle>P</puzzle>S</game>", "<solution>@</solution>", "", "\n", "</bank>"],
    ["<bank>\n", "<game puzzle=\"P\"S/>", " solution=\"@\"", "", "\n", "</bank>"],
    ["export const games = [\n", "  { id: N, puzzle: 'P'S }", ", solution: '@'", "", ",\n", "\n];\n"],
    ["# games\nGAMES = [\n", "    dict(puzzle=\"P\", solution=S)", "\"@\"", "None", ",\n", "\n]\n"],
    ["", "insert into games (id, puzzle, solution) values (N, 'P', S);", "'@'", "null", "\n", "\n"],
    ["copy games (id, puzzle, solution) from stdin;\n", "N\tP\tS", "@", "\\N", "\n", "\n\\.\n"],
    [
        "# Games\n\nAll of them are below.\n\n| id | puzzle | solution |\n|---|---|---|\n",
        "| N | `P` | S |",
        "`@`",
        "",
        "\n",
        "\n",
    ],
];

fn write([start, form, stored, absent, gap, end]: [&str; 6], bank: &[Record]) -> String {
    let text = |(nth, Record { puzzle, solution, .. }): (usize, &Record)| {
        let solution = solution.as_ref().map_or(absent.to_owned(), |solution| stored.replace('@', solution));
        form.replace('N', &(nth + 100).to_string()).replace('P', puzzle).replace('S', &solution)
    };
    [start, &bank.iter().enumerate().map(text).collect::<Vec<_>>().join(gap), end].concat()
}

#[test]
fn every_syntax_has_the_planted_findings() {
    let mut wrong = Vec::new();
    for seed in 0..BANKS {
        let rng = &mut Rng::with_seed(seed);
        let (count, share) =
            (rng.choice([2, 3, 8, 40, 250]).unwrap(), rng.choice([0.0, 0.1, 0.5, 1.0]).unwrap());
        // One whole record shows what the others should be.
        let sound = rng.usize(..count.min(100));
        let bank: Vec<Record> =
            (0..count).map(|nth| record(nth, nth != sound && rng.f64() < share, rng)).collect();
        let planted: Vec<(u64, Code)> = (1..)
            .zip(&bank)
            .flat_map(|(nth, record)| record.codes.iter().map(move |&code| (nth, code)))
            .collect();
        for syntax in SYNTAXES {
            let (text, mut found) = (write(syntax, &bank), Vec::new());
            let summary = audit_bytes(text.as_bytes(), &Options::default(), |finding| {
                found.push((finding.place.record, finding.code))
            });
            let status = if planted.is_empty() { Status::Pass } else { Status::Fail };
            if (summary.status, summary.records, &found) != (status, count as u64, &planted) {
                wrong.push((
                    text.len(),
                    format!(
                        "seed {seed}: {} records, {found:?} for {planted:?}, {:?}\n{text}",
                        summary.records, summary.errors
                    ),
                ));
            }
        }
    }
    wrong.sort();
    assert!(wrong.is_empty(), "{} audits are wrong. The shortest:\n{}", wrong.len(), wrong[0].1);
}
