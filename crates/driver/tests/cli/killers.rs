//! Killers, and the other rules that need no drawing.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::{Folder, audit, check, puzzle, solution};

#[derive(Clone)]
struct Killer {
    solution: String,
    /// Each with its sum and the indices of its cells.
    cages: Vec<(u64, Vec<u64>)>,
}

static KILLERS: LazyLock<Vec<Killer>> = LazyLock::new(|| {
    let lines = include_str!("../../../../data/killer.jsonl").lines().take(4);
    let cage = |cage: &Value| serde_json::from_value(json!([cage["sum"], cage["cells"]])).unwrap();
    let killer = |record: Value| Killer {
        solution: record["solution"].as_str().unwrap().to_owned(),
        cages: record["cages"].as_array().unwrap().iter().map(cage).collect(),
    };
    lines.map(|line| killer(serde_json::from_str(line).unwrap())).collect()
});

impl Killer {
    /// The cages, where `cage` and `cell` are patterns with a capital letter for each number. `I`, `Y` and `X` count from 0,
    /// and `J`, `U` and `V` from 1.
    fn list(&self, cage: &str, cell: &str, between: &str) -> String {
        let cell = |&at: &u64| {
            let numbers = [
                ('I', at),
                ('J', at + 1),
                ('Y', at / 9),
                ('X', at % 9),
                ('U', at / 9 + 1),
                ('V', at % 9 + 1),
            ];
            numbers
                .iter()
                .fold(cell.to_owned(), |text, (mark, number)| text.replace(*mark, &number.to_string()))
        };
        let gap = if cell(&0).starts_with('<') { "" } else { ", " };
        let cage = |(sum, cells): &(u64, Vec<u64>)| {
            cage.replace('S', &sum.to_string())
                .replace('@', &Vec::from_iter(cells.iter().map(cell)).join(gap))
        };
        Vec::from_iter(self.cages.iter().map(cage)).join(between)
    }

    fn json(&self) -> String {
        format!("[{}]", self.list(r#"{"sum": S, "cells": [@]}"#, "I", ", "))
    }

    fn map(&self) -> Vec<usize> {
        (0..81)
            .map(|cell| self.cages.iter().position(|(_, cells)| cells.contains(&cell)).unwrap() + 1)
            .collect()
    }

    fn sum_grid(&self) -> Vec<u64> {
        (0..81)
            .map(|cell| self.cages.iter().find(|(_, cells)| cells[0] == cell).map_or(0, |(sum, _)| *sum))
            .collect()
    }

    fn turned(&self) -> Killer {
        let cages =
            self.cages.iter().map(|(sum, cells)| (*sum, cells.iter().map(|cell| 80 - cell).collect()));
        Killer { solution: self.solution.chars().rev().collect(), cages: cages.collect() }
    }
}

/// The second has a solution that keeps the classic rules and breaks its cages. The fourth has a wrong sum.
fn damaged() -> Vec<Killer> {
    let mut all = KILLERS.clone();
    all[1].solution = all[0].solution.clone();
    all[3].cages[0].0 += 1;
    all
}

fn lines(killers: &[Killer]) -> String {
    let line = |killer: &Killer| {
        format!("{{\"solution\": \"{}\", \"cages\": {}}}\n", killer.solution, killer.json())
    };
    killers.iter().map(line).collect()
}

fn codes(text: &str, flags: &str) -> Vec<String> {
    let found = audit(text, flags).findings;
    found
        .iter()
        .map(|finding| format!("{} {}", finding["record"], finding["code"].as_str().unwrap()))
        .collect()
}

#[test]
fn every_layout_gives_the_same_findings() {
    type Write = fn(&Killer) -> String;
    // The start, a record with `$` for its solution and `%` for its cages, what stands between records, and the end.
    #[rustfmt::skip]
    let layouts: [(&str, &str, Write, &str, &str); 16] = [
        ("", r#"{$"groups": %}"#, |own| own.json(), "\n", "\n"),
        ("[", r#"{$"cages": [%]}"#, |own| own.list("[S, [@]]", "J", ","), ",", "]"),
        (r#"{"variant": "killer", "levels": ["#, r#"{$"data": {"cages": [%]}}"#, |own| own.list(r#"{"coords": [@], "targetSum": S}"#, "[U, V]", ","), ",", "]}"),
        ("[", r#"{$"size": 9, "killercage": [%]}"#, |own| own.list(r#"{"cells": [@], "value": "S"}"#, r#""RUCV""#, ","), ",", "]"),
        ("[", r#"{$"cages": [%]}"#, |own| own.list(r#"{"id": 7, "total": S, "cells": [@]}"#, r#"{"row": Y, "col": X}"#, ",\n"), ",", "]"),
        ("[", r#"{$%}"#, |own| format!(r#""cageMap": {}, "cageSums": {}"#, json!(own.map()), json!(Vec::from_iter(own.cages.iter().map(|cage| cage.0)))), ",", "]"),
        ("[", r#"{$"puzzle": "sumdoku", %}"#, |own| format!(r#""problem": {}, "areas": {}"#, json!(Vec::from_iter(own.sum_grid().chunks(9))), json!(Vec::from_iter(own.map().chunks(9)))), ",", "]"),
        ("// Killer levels\nexport const levels = [\n", "{ $cages: [%] }", |own| own.list("{ sum: S, cells: [@] }", "{ r: Y, c: X }", ", "), ",\n", "];\n"),
        ("import os\nLEVELS = [\n", "{$'cages': [%]}", |own| own.list("(S, [@])", "(Y, X)", ", "), ",\n", "]\n"),
        ("package app\nval levels = listOf(\n", "Level($cages = listOf(%))", |own| own.list("Cage(sum = S, cells = listOf(@))", "I", ", "), ",\n", ")\n"),
        ("levels:\n", "- $cages:\n%", |own| own.list("  - sum: S\n    cells: [@]\n", "rUcV", ""), "", ""),
        ("<?xml version=\"1.0\"?>\n<bank>", "<level>$<cages>%</cages></level>", |own| own.list(r#"<cage sum="S">@</cage>"#, r#"<cell row="U" col="V"/>"#, ""), "\n", "</bank>"),
        ("<?xml version=\"1.0\"?>\n<bank>", "<level>$<cages>%</cages></level>", |own| own.list(r#"<cage sum="S" cells="@"/>"#, "I", ""), "\n", "</bank>"),
        ("id,solution,cages\n", "1,$,\"%\"", |own| own.json().replace('"', "\"\""), "\n", "\n"),
        ("CREATE TABLE levels (id INTEGER, solution TEXT, cages TEXT);\n", "INSERT INTO levels VALUES(1,$,'%');", |own| own.json(), "\n", "\n"),
        ("# Levels\n\n| solution | cages |\n|---|---|\n", "| $ | % |", |own| own.json(), "\n", "\n"),
    ];
    for (start, record, write, between, end) in layouts {
        let field = match record.as_bytes() {
            [b'{', b'$', ..] => r#""solution": "$", "#,
            [b'{', ..] => "solution: '$', ",
            [b'L', ..] => r#"solution = "$", "#,
            [b'-', ..] => "solution: '$'\n  ",
            [b'<', ..] => "<solution>$</solution>",
            [b'I', ..] => "'$'",
            _ => "$",
        };
        let bank = |record: &str, field: &str| {
            let one = |own: &Killer| {
                record.replace('$', &field.replace('$', &own.solution)).replace('%', &write(own))
            };
            format!("{start}{}{end}", Vec::from_iter(damaged().iter().map(one)).join(between))
        };
        assert_eq!(
            codes(&bank(record, field), "--unique"),
            ["2 bad-solution", "4 bad-cage"],
            "{record} {start}"
        );
        if !start.contains("solution") {
            assert_eq!(
                codes(&bank(record, ""), "--unique"),
                ["4 bad-cage"],
                "without solutions: {record} {start}"
            );
        }
    }
}

#[test]
fn a_finding_names_the_cage_and_its_cells() {
    for (puzzle, cages, code, message) in [
        ("13", "[3, [0, 1]]", "conflict", "the cage of 3 (r1c1, r1c2) adds up to 4"),
        (
            "4.",
            "[3, [0, 1]]",
            "conflict",
            "the cage of 3 (r1c1, r1c2) has 4, and no other digits make up its sum",
        ),
        ("1.....1", "[null, [0, 6]]", "conflict", "the cage (r1c1, r2c3) repeats 1 in r1c1 and r2c3"),
        ("", "[8, [0, 1]]", "bad-cage", "no set of different digits fits the cage of 8 (r1c1, r1c2)"),
        ("", "[3, [0, 17]]", "bad-cage", "the cage of 3 (r1c1, r5c2) has r5c2, which is outside the grid"),
        (
            "",
            "[3, [0, 1]], [4, [1, 2]]",
            "bad-cage",
            "the cage of 4 (r1c2, r1c3) has r1c2, which is in another cage too",
        ),
    ] {
        let found = audit(format!(r#"{{"puzzle": "{puzzle:.<16}", "cages": [{cages}]}}"#), "");
        assert_eq!((found.findings[0]["code"].as_str(), found.message(0)), (Some(code), message));
    }
}

#[test]
fn a_record_that_has_lost_its_cages_fails_unless_it_says_that_it_is_classic() {
    let bank = |rest: &str| {
        format!(
            "{}{{\"puzzle\": \"{}\", \"solution\": \"{}\"{rest}}}\n",
            lines(&KILLERS),
            puzzle(0),
            solution(0)
        )
    };
    for rest in ["", r#", "cages": []"#, r#", "cages": null, "variant": "killer""#] {
        assert_eq!(codes(&bank(rest), ""), ["5 bad-cage"], "{rest}");
    }
    assert!(codes(&bank(r#", "variant": "classic""#), "--unique").is_empty());
}

#[test]
fn cages_that_come_after_the_sample_are_checked() {
    let classic =
        format!("{{\"puzzle\": \"{}\", \"solution\": \"{}\"}}\n", puzzle(0), solution(0)).repeat(30_000);
    let found = Folder::with("late.jsonl", classic + &lines(&damaged())).audit("late.jsonl");
    assert!(found.findings.iter().map(|finding| &finding["code"]).eq(["bad-solution", "bad-cage"].iter()));
}

#[test]
fn lost_cages_do_not_pass_for_coming_first() {
    let classic = format!("{{\"solution\": \"{}\", \"puzzle\": \"{}\"}}\n", solution(0), puzzle(0));
    let killers = lines(&KILLERS)
        .replace('\n', "")
        .replace("]}]}", &format!("]}}], \"puzzle\": \"{}\"}}\n", ".".repeat(81)));
    let bank = classic.repeat(300) + &killers.repeat(100);
    check(&bank, "").assert_refused("missing in 300 records");
    check(&bank, "--ignore missing-cages").assert_says(0, "PASS");
    assert_eq!(codes(&bank, "--variant killer --cages-column cages").len(), 300);
}

#[test]
fn cages_that_cover_the_grid_need_a_sum() {
    let lost = format!(
        "{{\"solution\": \"{}\", \"cages\": [{}]}}\n",
        KILLERS[0].solution,
        KILLERS[0].list(r#"{"sum": null, "cells": [@]}"#, "I", ",")
    );
    let bank = lines(&KILLERS) + &lost;
    assert_eq!(codes(&bank, ""), ["5 bad-cage"]);
    assert!(codes(&bank, "--cage-sums-column none").is_empty());
}

#[test]
fn a_rule_above_the_grids_is_applied_whether_it_is_a_title_or_a_header() {
    for (above, gap) in [("# Anti-knight sudoku", ' '), ("Sudoku X", ' '), ("diagonal_sudoku,solution", ',')]
    {
        check(format!("{above}\n{}{gap}{}\n", puzzle(0), solution(0)), "").assert_says(1, "FAIL");
    }
}

#[test]
fn a_cage_of_one_cell_is_read_from_kotlin() {
    let cages = "listOf(Cage(3, listOf(0, 1)), Cage(4, listOf(2)), Cage(3, listOf(14, 15)))";
    let level = |givens: &str| format!("    Level(puzzle = \"{givens:.<16}\", cages = {cages}),\n");
    assert_eq!(
        codes(&format!("val levels = listOf(\n{}{})\n", level("1"), level("1.3")), ""),
        ["2 conflict"]
    );
}

#[test]
fn the_base_is_settled_once_or_asked_for() {
    let record = |cells: &str| format!("{{\"puzzle\": \"1234............\", \"cages\": [[5, {cells}]]}}\n");
    check(record("[2, 3]"), "").assert_refused("--cage-base");
    check(record("[2, 3]"), "--cage-base 1").assert_says(0, "cells counted from 1");
    assert_eq!(codes(&(record("[2, 3]") + &record("[0, 3]")), ""), ["1 conflict"]);
    let pinned = Folder::with("bank.jsonl", lines(&KILLERS)).run("infer bank.jsonl").stdout;
    assert!(pinned.contains("cages-column = \"cages\"\ncage-base = 0\n"), "{pinned}");
}

#[test]
fn what_only_resembles_cages_or_goes_beyond_them_is_refused() {
    let (cages, blank) = (KILLERS[0].json(), ".".repeat(81));
    for (fields, words) in [
        (format!(r#""arrows": {cages}"#), "arrows"),
        (format!(r#""cages": {cages}, "thermometer": [{{"lines": [["R1C1", "R1C2"]]}}]"#), "thermometers"),
        (format!(r#""cages": {cages}, "nabner": [{{"lines": [["R1C1", "R1C2"]]}}]"#), "nabner"),
        (format!(r#""cages": {cages}, "diagonal+": true"#), "a single diagonal"),
        (format!(r#""cages": {cages}, "ruleset": "Cages show the product of their digits.""#), "ruleset"),
        (format!(r#""cages": {cages}, "extra_cages": {cages}"#), "not read"),
        (format!(r#""cages": {}"#, cages.replace(r#""sum""#, r#""op": "*", "sum""#)), "not read"),
        (format!(r#""cage_map": {}"#, json!(KILLERS[0].map())), "cage_map"),
        (format!(r#""kaefige": {}"#, cages.replace("sum", "summe").replace("cells", "zellen")), "kaefige"),
        (format!(r#""groups": [{}]"#, KILLERS[0].list("[S, @]", "I", ",")), "groups"),
        (
            format!(
                r#""blocks": {}, "targets": [{}]"#,
                json!(KILLERS[0].map()),
                KILLERS[0].list("S", "", ",")
            ),
            "targets",
        ),
        (r#""variant": "killer""#.to_owned(), "no cages are stored"),
    ] {
        check(format!(r#"{{"puzzle": "{blank}", {fields}}}"#), "").assert_refused(words);
    }
    check(puzzle(0), "--variant killer").assert_refused("needs cages");
}

#[test]
fn f_puzzles_has_its_givens_regions_and_flags() {
    let record = |givens: [(usize, u8); 2], regions: &[(usize, u8)], rest: &str| {
        let mut cells = vec![json!({}); 36];
        givens.iter().for_each(|&(cell, value)| cells[cell] = json!({"value": value, "given": true}));
        regions.iter().for_each(|&(cell, region)| cells[cell]["region"] = region.into());
        format!("{{\"size\": 6, \"grid\": {}{rest}}}\n", json!(Vec::from_iter(cells.chunks(6))))
    };
    for (givens, regions, rest) in [
        ([(0, 1), (35, 1)], &[][..], r#", "diagonal+": true, "diagonal-": true"#),
        ([(2, 1), (10, 1)], &[], r#", "antiknight": true"#),
        ([(2, 1), (9, 1)], &[], r#", "antiking": true"#),
        ([(0, 1), (1, 2)], &[], r#", "nonconsecutive": true"#),
        ([(0, 1), (15, 1)], &[], r#", "disjointgroups": true"#),
        ([(0, 1), (9, 1)], &[(9, 0), (2, 1)], ""),
        ([(0, 1), (9, 1)], &[], r#", "killercage": [{"cells": ["R1C1", "R2C4"]}]"#),
    ] {
        assert!(codes(&record(givens, &[], ""), "").is_empty());
        assert_eq!(codes(&record(givens, regions, rest), ""), ["1 conflict"], "{rest}");
    }
}

#[test]
fn killers_match_when_turned_and_an_index_remembers_them() {
    let folder = Folder::with("old.jsonl", lines(&KILLERS[..3]));
    folder.write("new.jsonl", lines(&[KILLERS[3].clone(), KILLERS[1].turned(), KILLERS[2].clone()]));
    let found = folder.audit("new.jsonl --against old.jsonl");
    found.assert(3, &["2 overlap", "3 overlap"]);
    assert_eq!(found.findings[0]["transformation"]["rows"], json!([9, 8, 7, 6, 5, 4, 3, 2, 1]));
    assert_ne!(found.findings[0]["twin_cages"], found.findings[0]["cages"]);
    folder.audit("new.jsonl --against old.jsonl --match exact").assert(3, &["3 overlap"]);
    folder.audit("new.jsonl --against old.jsonl --match solution").assert(3, &["2 overlap", "3 overlap"]);
    assert_eq!(folder.run("index add seen.index old.jsonl").status, 0);
    folder.audit("new.jsonl --against seen.index").assert(3, &["2 overlap", "3 overlap"]);
}

#[test]
fn copies_keep_the_cages_and_repairs_follow_them() {
    let folder = Folder::with("bank.jsonl", lines(&damaged()));
    for copy in ["clean.jsonl", "clean.csv"] {
        folder.run(&format!("check bank.jsonl --fix --clean {copy}"));
        folder.audit(&format!("{copy} --unique")).assert(3, &[]);
        let solved = folder.run(&format!("export {copy} --fields solution")).stdout;
        assert!(solved.lines().eq(KILLERS[..3].iter().map(|killer| &killer.solution)));
    }
    assert_eq!(folder.read("clean.jsonl"), lines(&KILLERS[..3]));
}

#[test]
fn a_baseline_tells_killers_apart_by_their_cages() {
    let record = |sum: u8| format!("{{\"size\": 4, \"cages\": [[{sum}, [0, 1]]]}}\n");
    let folder = Folder::with("bank.jsonl", record(3));
    folder.run("check bank.jsonl --unique --write-baseline known");
    assert_eq!(folder.run("check bank.jsonl --unique --baseline known").status, 0);
    folder.write("bank.jsonl", record(4));
    assert_eq!(folder.run("check bank.jsonl --unique --baseline known").status, 1);
}

#[test]
fn stats_count_the_cages() {
    let stats = Folder::with("bank.jsonl", r#"{"size": 4, "cages": [[3, [0, 1]], [7, [2, 3]], [3, [4]]]}"#)
        .run("stats bank.jsonl --json")
        .json();
    assert_eq!((&stats["cages"], &stats["cage_sizes"]), (&json!({"3": 1}), &json!({"1": 1, "2": 2})));
}

#[test]
fn an_audit_finds_just_the_planted_faults() {
    for (rules, flags) in [
        ("--variant killer --size 6", "--unique --with-solutions"),
        ("--variant killer,x --size 4", "--unique"),
        ("--variant killer", "--with-solutions"),
        ("--variant anti-knight --size 6", "--unique --with-solutions"),
        ("--variant non-consecutive --size 6", "--with-solutions"),
        ("--variant anti-king,disjoint-groups", "--with-solutions"),
    ] {
        let folder = Folder::new();
        let made = folder.run(&format!("generate --count 60 --damage 0.5 {rules} {flags} -o bank"));
        let summary = folder
            .run(&format!("check bank --json {rules} {}", flags.replace("--with-solutions", "")))
            .json();
        let found = summary["findings"].as_object().unwrap().iter().filter(|(_, count)| **count != 0);
        let mut found = Vec::from_iter(found.map(|(code, count)| format!("{count} {code}")));
        let mut planted = Vec::from_iter(made.stderr.trim().split_once(": ").unwrap().1.split(", "));
        found.sort();
        planted.sort();
        assert_eq!(found, planted, "{rules} {flags}");
    }
}
