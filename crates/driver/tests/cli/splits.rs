//! `split`.

use std::collections::HashMap;

use sudoku_audit::sudoku_audit_core::{Grid, Solver};

use crate::support::{Folder, conflict, each, puzzle, solution};

/// Rows of a number, a level and a puzzle. Many puzzles are the same, or relabelled, or have the same solution.
fn bank(random: &mut fastrand::Rng, rows: usize) -> Vec<String> {
    let row = |number: usize| {
        let (nth, shift) = (random.usize(..40), random.u8(..3));
        let mut cells = puzzle(nth).as_bytes().to_vec();
        for cell in (0..random.usize(..2)).map(|_| random.usize(..3)) {
            cells[cell] = solution(nth).as_bytes()[cell];
        }
        cells
            .iter_mut()
            .filter(|cell| cell.is_ascii_digit())
            .for_each(|cell| *cell = b'1' + (*cell - b'1' + shift) % 9);
        format!("{number},level{},{}\n", nth % 4, String::from_utf8(cells).unwrap())
    };
    (0..rows).map(row).collect()
}

/// The part of each row.
fn split(rows: &[String], flags: &str) -> HashMap<String, &'static str> {
    let folder = Folder::with("bank.csv", format!("n,level,puzzle\n{}", rows.concat()));
    let outcome = folder.run(&format!("split bank.csv --into a=50,b=25,c=25 -o parts {flags}"));
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    let rows_of = |part| {
        Vec::from_iter(
            folder.read(&format!("parts/{part}.csv")).lines().skip(1).map(|row| (format!("{row}\n"), part)),
        )
    };
    let all = ["a", "b", "c"].map(rows_of).concat();
    assert!(all.len() == rows.len() && rows.iter().all(|row| all.iter().any(|(own, _)| own == row)));
    all.into_iter().collect()
}

#[test]
fn no_two_parts_ever_match() {
    let mut random = fastrand::Rng::with_seed(30);
    for seed in 0..18 {
        let (kind, strata) = (
            ["exact", "equivalent", "solution"][seed % 3],
            ["", "--stratify level", "--stratify rating"][seed / 3 % 3],
        );
        let (rows, flags) =
            (bank(&mut random, 20 + 10 * seed), format!("--match {kind} {strata} --seed {seed}"));
        let parts = split(&rows, &flags);
        assert_eq!(parts, split(&rows, &format!("{flags} --threads 3 --chunk-size 500 --memory 1M")));
        let mut owners = HashMap::new();
        for (row, part) in &parts {
            let grid: Grid = row.trim_end().rsplit(',').next().unwrap().parse().unwrap();
            let form = match kind {
                "exact" => grid,
                "equivalent" => grid.minlex().unwrap(),
                _ => Solver::new().solve(&grid).solutions[0].minlex().unwrap(),
            };
            assert_eq!(*owners.entry(form.to_string()).or_insert(part), part, "{flags}");
        }
    }
}

#[test]
fn new_records_move_no_old_one_and_a_seed_does() {
    let rows = bank(&mut fastrand::Rng::with_seed(1), 200);
    let (few, all) = (split(&rows[100..150], ""), split(&rows, ""));
    assert!(few.iter().all(|(row, part)| all[row] == *part));
    assert_ne!(all, split(&rows, "--seed 1"));
}

#[test]
fn each_part_gets_its_share_of_each_stratum() {
    let rows = Vec::from_iter((0..40).map(|nth| format!("{nth},level{},{}\n", nth % 2, puzzle(nth))));
    let parts = split(&rows, "--stratify level");
    for (part, share) in [("a", 10), ("b", 5), ("c", 5)] {
        let count = parts.iter().filter(|(row, own)| **own == part && row.contains("level0")).count();
        assert!(count.abs_diff(share) <= 1, "{part} has {count}");
    }
    assert_eq!(split(&rows, "--stratify n").values().filter(|&&part| part == "a").count(), 20);
}

#[test]
fn records_that_cannot_be_compared_are_refused() {
    for bad in [conflict(1), ".".repeat(81), puzzle(0)[1..].to_owned()] {
        let folder = Folder::with("bank.txt", each(|_, puzzle, _| format!("{puzzle}\n")) + &bad);
        let outcome = folder.run("split bank.txt --into train=80,test=20 -o parts/");
        outcome.assert_refused("record 41 cannot be compared");
        outcome.assert_refused("--clean");
        assert_eq!(folder.names(), ["bank.txt"]);
    }
}

#[test]
fn stats_keeps_all_splits_in_their_order() {
    let (folder, names) = (Folder::new(), ["test", "z", "b", "y", "c", "x", "d", "train"]);
    names.iter().enumerate().for_each(|(nth, name)| folder.write(name, puzzle(nth)));
    let splits = names.map(|name| format!("--split {name}={name}")).join(" ");
    let card = folder.run(&format!("stats --rate {splits}")).stdout;
    let head = card.lines().find(|line| line.trim_start().starts_with("rating")).unwrap();
    assert_eq!(Vec::from_iter(head.split_whitespace())[1..9], names);
}
