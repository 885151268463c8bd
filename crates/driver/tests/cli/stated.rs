//! The rules that an input states are applied, or else it is refused.

use serde_json::{Value, json};

use crate::support::{Folder, audit, check, conflict, puzzle, solution};

const MAP: &str = "111222333111222333111222333444555666444555666444555666777888999777888999777888999";

/// A grid that breaks only the rule of the diagonals.
fn off_diagonal() -> String {
    format!("5{}5", "0".repeat(79))
}

/// Fills in `@D` with that grid, `@R` with its rows, and `@P` and `@S` with a sound puzzle and its solution.
fn filled(text: &str) -> String {
    let grid = off_diagonal();
    let rows: String = (0..9).map(|row| format!("{}\n", &grid[9 * row..][..9])).collect();
    text.replace("@D", &grid).replace("@R", &rows).replace("@P", puzzle(0)).replace("@S", solution(0))
}

fn failed_records(text: &str) -> Vec<Value> {
    audit(filled(text), "--strict").findings.iter().map(|finding| finding["record"].clone()).collect()
}

#[test]
fn a_variant_that_is_stated_once_holds_for_every_record() {
    for text in [
        "Variant: X\n@D\n@D\n",
        "# Diagonal Sudoku\n@D\n@D\n",
        "Sudoku X\n\n@R\n@R",
        "2 diagonal puzzles\nGrid 01\n@RGrid 02\n@R",
        "# variant = diagonal\nid,puzzle\n1,@D\n2,@D\n",
        r#"{"variant": "diagonal", "puzzles": ["@D", "@D"]}"#,
        r#"{"puzzles": ["@D", "@D"], "variant": "diagonal"}"#,
        r#"{"puzzles": [{"puzzle": "@D"}, {"puzzle": "@D"}], "variant": "x"}"#,
        r#"{"puzzles": [{"puzzle": "@D"}, {"puzzle": "@D"}], "meta": {"rules": {"diagonal": true}}}"#,
        r#"{"title": "Diagonal Sudoku, volume 2", "puzzles": ["@D", "@D"]}"#,
        r#"{"diagonal": ["@D", "@D"]}"#,
        "puzzles:\n  - '@D'\n  - '@D'\nvariant: diagonal\n",
        "meta:\n  diagonal: true\npuzzles:\n  - grid: '@D'\n  - grid: '@D'\n",
        "# Variant: X\npuzzles:\n  - '@D'\n  - '@D'\n",
        "<pack variant='x'><game data='@D'/><game data='@D'/></pack>",
        "const variant = 'diagonal';\nconst all = ['@D', '@D'];",
        "export const diagonalPuzzles = ['@D', '@D'];",
        "INSERT INTO diagonal_puzzles VALUES (1, '@D'), (2, '@D');",
        "## Diagonal Sudoku\n\n- `@D`\n- `@D`\n",
    ] {
        assert_eq!(failed_records(text), [1, 2], "{text}");
        check(filled(text), "").assert_says(1, "the variant x was applied");
        audit(filled(text), "--variant-column none").assert(2, &[]);
    }
    let folder = Folder::with("all/variant=x/part-0.txt", off_diagonal());
    folder.write("all/variant=classic/part-0.txt", off_diagonal());
    assert_eq!(
        folder.audit("all").findings.iter().map(|found| &found["path"]).collect::<Vec<_>>(),
        ["all/variant=x/part-0.txt"]
    );
}

#[test]
fn a_variant_holds_only_for_the_records_that_it_is_stated_for() {
    for text in [
        "@D\n@D diagonal\n@D easy\n",
        "puzzle,is_diagonal\n@D,0\n@D,1\n@D,0\n",
        "puzzle,type\n@D,classic\n@D,X\n@D,\n",
        "Puzzle 1\n@RPuzzle 2 (diagonal)\n@RPuzzle 3\n@R",
        "Classic\n@R\nDiagonal\n@R\nClassic\n@R",
        r#"[{"puzzle": "@D", "diagonal": false}, {"puzzle": "@D", "diagonal": true}, {"puzzle": "@D"}]"#,
        r#"{"packs": [{"puzzles": ["@D"]}, {"puzzles": ["@D"], "variant": "x"}, {"puzzles": ["@D"]}]}"#,
        r#"{"easy": ["@D"], "diagonal": ["@D"], "hard": ["@D"]}"#,
        r#"{"variant": "x", "puzzles": [{"puzzle": "@D", "variant": "classic"}, {"puzzle": "@D"}]}"#,
        "INSERT INTO a VALUES ('classic', '@D'), ('diagonal', '@D');",
        "- grid: '@D'\n- grid: '@D'\n  meta:\n    variant: x\n- grid: '@D'\n",
        "const a = ['@D'];\nconst diagonal = ['@D'];\nconst c = ['@D'];",
    ] {
        assert_eq!(failed_records(text), [2], "{text}");
    }
    // The sample shows nothing, and the shortcuts for ordinary lines are in use.
    for (header, plain, late) in [
        ("", "@D\n", "@D,windoku x sudoku\n"),
        ("puzzle,type\n", "@D,a\n", "@D,x\n"),
        ("", "{\"puzzle\": \"@D\", \"type\": \"a\"}\n", "{\"puzzle\": \"@D\", \"type\": \"x\"}\n"),
        ("", "{\"puzzle\": \"@D\"}\n", "{\"puzzle\": \"@D\", \"a\": {\"variant\": \"x\"}}\n"),
    ] {
        assert_eq!(
            failed_records(&[header, &plain.repeat(900), late, &plain.repeat(20)].concat()),
            [901],
            "{late}"
        );
    }
}

#[test]
fn a_variant_that_cannot_be_placed_is_refused() {
    let many = format!(
        r#"{{"puzzles": [{}{{"puzzle": "@D", "solution": "@S"}}], "variant": "x"}}"#,
        r#"{"puzzle": "@D", "solution": "@S"},"#.repeat(3000)
    );
    for text in ["@D\n# Diagonal\n@D\n", "const all = [\n'@D',\n// diagonal\n'@D',\n];", &many] {
        check(filled(text), "").assert_refused("--variant x applies it to all");
        check(filled(text), "--variant x").assert_says(1, "FAIL");
    }
    for text in [
        "# Diagonal\n@P\n# Classic\n@P\n",
        r#"{"puzzle": {"0": "@P", "1": "@P"}, "variant": {"0": "x", "1": "classic"}}"#,
        r#"{"puzzles": ["@P", "@P"], "variants": ["x", null]}"#,
        r#"{"supported_variants": ["classic", "diagonal"], "puzzles": ["@P", "@P"]}"#,
        "puzzles: ['@P', '@P']\nvariants: [x, classic]\n",
    ] {
        for flags in ["", "--variant x"] {
            assert_eq!(check(filled(text), flags).status, 2, "{text} {flags}");
        }
        audit(filled(text), "--variant-column none").assert(2, &[]);
    }
}

#[test]
fn rules_that_cannot_be_checked_are_refused_by_name() {
    const WORDS: &str = "--variant-column none";
    for (text, rule, cure) in [
        ("puzzle,variant\n@D,sandwich\n", "outside the grid", "--ignore variant"),
        ("puzzle,sums\n@D,3 7\n", "killer cages", "--ignore sums"),
        ("Anti-Knight puzzles by Ann\n@D\n", "anti-knight", WORDS),
        ("@D\ncage(18,[(1,1),(1,2)]).\n", "killer cages", WORDS),
        ("@Rcage(18,[(1,1),(1,2)]).\n", "killer cages", WORDS),
        ("@R\n17 r1c1 r1c2\n", "killer cages", WORDS),
        (r#"[{"puzzle": "@D", "thermos": [[1, 0, 2]]}]"#, "thermometers", "--ignore thermos"),
        (r#"[{"puzzle": "@D", "dots": [[1, 2]]}]"#, "Kropki", "--ignore dots"),
        (r#"[{"puzzle": "@D", "even": [4]}]"#, "even and odd", "--ignore even"),
        (r#"{"puzzles": ["@D"], "parts": [{"sum": 3, "cells": [0, 1]}]}"#, "killer cages", "--ignore parts"),
        (r#"{"puzzle": "@D", "rules": "Grey cells are prime."}"#, "not understood", "--ignore rules"),
        (r#"{"puzzles": ["@D"], "kropki": true}"#, "Kropki", "--ignore kropki"),
        (r#"{"variant": "jigsaw", "puzzles": ["@D"]}"#, "jigsaws", "--regions-column none"),
        ("- grid: '@D'\n  arrows:\n    - [1, 2, 3]\n", "arrows", "--ignore arrows"),
        ("variant: killer\npuzzles: ['@D']\n", "no cages are stored", "--cages-column none"),
        ("const all = [{grid: '@D', killerCages: [1, 2]}]", "killer cages", "--ignore killerCages"),
        ("grid = '@D'\nrest = [Cage(3, [0, 1])]\n", "killer cages", "--ignore rest"),
        (&format!("const regions = '{MAP}';\nconst puzzle = '@D';\n"), "jigsaws", "--regions-column none"),
    ] {
        let outcome = check(filled(text), "--unique --json");
        outcome.assert_refused(rule);
        outcome.assert_refused(cure);
        // Under the classic rules alone, the grid has many solutions.
        assert_eq!(
            (&outcome.json()["failed"], &outcome.json()["complete"]),
            (&json!(0), &json!(true)),
            "{text}"
        );
        let settled = check(filled(text), cure);
        assert!(settled.status < 2, "{text}: {}", settled.stderr);
    }
}

#[test]
fn a_refusal_comes_with_the_findings_that_hold_under_any_further_rules() {
    let text = json!([{"puzzle": conflict(1), "thermos": [[0, 1]]}]).to_string();
    check(&text, "").assert_says(2, "input:1: conflict");
    let folder = Folder::with("bank", text.replace(&conflict(1), puzzle(0)));
    folder.run("export bank --fields solution_count").assert_refused("rules that cannot be checked");
    folder.run("index add new bank").assert_refused("thermometers");
    assert_eq!(folder.run("show bank --record 1").status, 2);
    assert_eq!(folder.run("export bank").status, 0);
}

#[test]
fn rules_in_a_file_or_a_table_beside_the_records_are_not_skipped() {
    let folder = Folder::with("d/bank.txt", off_diagonal());
    folder.write("d/metadata.json", r#"{"name": "Pack", "variant": "diagonal"}"#);
    folder.run("check d").assert_refused("--variant x applies it to all");
    folder.audit("d --variant x").assert(1, &["1 conflict"]);
    #[cfg(feature = "sqlite")]
    {
        let tables = "CREATE TABLE bank (puzzle); INSERT INTO bank VALUES ('@D');
            CREATE TABLE extras (puzzle_id, kind); INSERT INTO extras VALUES (1, 'thermo');";
        rusqlite::Connection::open(folder.path("bank.db")).unwrap().execute_batch(&filled(tables)).unwrap();
        folder.run("check bank.db").assert_refused("\"extras\" states thermometers");
        folder.audit("bank.db --ignore extras").assert(1, &[]);
    }
}

#[test]
fn a_clean_copy_keeps_the_variant() {
    for (text, copy) in [
        ("Variant: X\n@D\n@P\n", "copy.txt"),
        ("# Variant: X\nid,puzzle\n1,@D\n", "copy.csv"),
        ("const diagonalPuzzles = ['@D', '@D'];", "copy.csv"),
        (r#"[{"puzzle": "@D", "diagonal": true}]"#, "copy.csv"),
    ] {
        let folder = Folder::with("bank", filled(text));
        let failed = folder.audit(&format!("bank --rejects {copy}")).summary["failed"].clone();
        assert_eq!(folder.audit(copy).summary["findings"]["conflict"], failed, "{text}");
    }
}

#[test]
fn words_that_state_no_rules_change_nothing() {
    for text in [
        r#"{"variant": "Classic", "puzzles": ["@D"]}"#,
        r#"{"rules": "Normal sudoku rules apply.", "puzzle": "@D", "cages": [], "diagonal": false}"#,
        "puzzle,level,symmetry\n@D,killer,diagonal\n",
        "Puzzles with diagonal symmetry\n@D\n",
        "puzzle,note\n@D,\"A classic sudoku, no diagonal constraint.\"\n",
        "@D Killer Application\n",
        "const button = {variant: 'outlined'};\nconst lines = [1, 2];\nconst count = 9;\nconst puzzle = '@D';\n",
    ] {
        audit(filled(text), "--strict").assert(1, &[]);
    }
}
