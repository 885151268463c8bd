//! The five rules of reading, each with the false passes that it rules out.

use serde_json::json;

use crate::support::{Folder, PAIRS, audit, check, conflict, each, puzzle, solution};

fn zeros(grid: &str) -> String {
    grid.replace('.', "0")
}

#[test]
fn a_ruined_puzzle_column_is_still_the_puzzle() {
    let ruins: [fn(&str) -> String; 4] = [
        |_| "8.3E+79".into(),
        |p| p[1..].into(),
        |p| p.replace('.', "O"),
        |p| format!("Solve {} now", &p[1..]),
    ];
    for ruin in ruins {
        for header in ["puzzle,solution\n", "grid,answer\n", "a,b\n", ""] {
            let summary =
                audit(header.to_owned() + &each(|_, p, s| format!("{},{s}\n", ruin(p))), "").summary;
            assert_eq!(summary["findings"]["malformed"], PAIRS.len(), "{header}{}", ruin(puzzle(0)));
        }
    }
    let text = "board,solution\n".to_owned() + &each(|nth, _, s| format!("{nth},{s}\n"));
    check(&text, "").assert_refused("\"board\" holds no grids, and \"solution\" does; --puzzle-column");
    audit(&text, "--puzzle-column solution").assert(40, &[]);
}

#[test]
fn a_name_outlasts_the_sample() {
    for empty_rows in [300, 21_000] {
        let late = |head: &str, empty: &str, filled: String| {
            let text = head.to_owned() + &empty.replace('@', puzzle(0)).repeat(empty_rows) + &filled;
            Folder::with("bank", text).audit("bank --max-shown 0").findings.pop().unwrap()
        };
        let (p, wrong) = (puzzle(0), solution(1));
        let cases = [
            (late("puzzle,label\n", "@,\n", format!("{p},{wrong}\n")), "solution-mismatch"),
            (late("puzzle,target\n", "@,TBD\n", format!("{p},{wrong}\n")), "solution-mismatch"),
            (late("", "{\"grid\": \"@\"}\n", json!({"grid": p, "clues": 3}).to_string()), "clue-count"),
        ];
        for (finding, code) in cases {
            assert_eq!((&finding["record"], &finding["code"]), (&(empty_rows + 1).into(), &code.into()));
        }
    }
}

#[test]
fn solutions_that_start_after_the_sample_do_not_pass() {
    let (bare, whole) = (json!({"grid": puzzle(0)}), json!({"grid": puzzle(0), "solution": solution(0)}));
    let lines = format!("{bare}\n").repeat(300) + &whole.to_string();
    for text in [lines.clone(), format!("[{}]", lines.replace('\n', ","))] {
        let folder = Folder::with("bank", text);
        folder.run("check bank").assert_refused("the first records have no solution");
        assert_eq!(folder.audit("bank --solution-column solution").summary["findings"]["bad-solution"], 300);
    }
    let wrong = lines.replace(solution(0), solution(1));
    Folder::with("bank", wrong).run("check bank").assert_says(2, "solution-mismatch");
}

#[test]
fn lines_of_one_shape_with_a_late_key_are_each_checked() {
    let line = |more: &str| format!("{{\"puzzle\": \"{}\"{more}}}\n", puzzle(0));
    let summary = audit(line("").repeat(300) + &line(", \"clues\": 3").repeat(50), "").summary;
    assert_eq!(summary["findings"]["clue-count"], 50);
}

#[test]
fn a_row_that_starts_with_a_hash_is_a_row() {
    let rows = each(|nth, p, _| format!("No {nth},{p}\n"));
    for (row, code) in [(format!("# 7,{}", conflict(1)), "conflict"), ("#7,lost".to_owned(), "malformed")] {
        audit(format!("title,puzzle\n# by us, for you\n{rows}{row}"), "")
            .assert(41, &[&format!("43 {code}")]);
    }
    for header in ["#,puzzle,clues", "# n,puzzle,clues"] {
        audit(format!("{header}\n1,{},3\n", puzzle(0)), "").assert(1, &["2 clue-count"]);
    }
}

#[test]
fn a_data_row_is_no_header() {
    let rows = each(|nth, p, _| format!("{nth},unsolved,{p}\n"));
    audit(format!("id,status,puzzle\n1,unsolved,\n{rows}"), "").assert(41, &["2 malformed"]);
    audit(format!("1,unsolved,lost\n{rows}"), "").assert(41, &["1 malformed"]);
}

#[test]
fn a_repeated_zero_does_not_change_the_alphabet() {
    let sound = format!("{:.<256}\n", "0123456789ABCDEF");
    audit(format!("{sound}{:.<256}\n{sound}", "00"), "").assert(3, &["2 conflict"]);
    audit(format!("{:.<256}", "0.0"), "").assert(1, &["1 conflict"]);
    audit(format!("{:0<256}", "123"), "").assert(1, &[]);
}

#[test]
fn cells_beside_a_small_number_are_placed_by_structure_or_refused() {
    let cells = |grid: &str| grid.chars().map(String::from).collect::<Vec<_>>().join(",");
    audit(each(|nth, p, _| format!("{},{}\n", cells(&zeros(p)), 1 + nth * 7 % 5)), "").assert(40, &[]);
    let doubtful = each(|nth, p, _| format!("{},{}\n", nth * 7 % 5, cells(&zeros(p))));
    check(&doubtful, "").assert_refused("could start in column 1 or 2");
    audit(&doubtful, "--puzzle-column 2").assert(40, &[]);
}

#[test]
fn a_grid_of_unknown_symbols_is_not_nine_titles() {
    let grid = |text: &str| (0..9).map(|row| format!("{}\n", &text[9 * row..][..9])).collect::<String>();
    let letters: String = solution(0).chars().map(|digit| char::from(digit as u8 + b'j' - b'1')).collect();
    audit([grid(puzzle(0)), grid(&letters), grid(puzzle(1))].join("\n"), "").assert(3, &["11 malformed"]);
}

#[test]
fn a_short_row_before_a_comma_has_no_blank_at_its_end() {
    let row = |row: &[u8]| {
        format!(
            "[{}],\n",
            row.iter().map(|&cell| char::from(cell).to_string()).collect::<Vec<_>>().join(", ")
        )
    };
    let grid = |text: &str| {
        format!("board = [\n{}]\n", zeros(text).as_bytes().chunks(9).map(row).collect::<String>())
    };
    audit(grid(puzzle(0)) + &grid(&puzzle(1)[..80]), "").assert(2, &["12 malformed"]);
}

#[test]
fn a_column_that_is_turned_off_is_listed() {
    let table = "id,puzzle,solution\n".to_owned() + &each(|nth, p, s| format!("{nth},{p},{s}\n"));
    check(table, "--strict --solution-column none").assert_says(0, "not checked: solution");
}

#[test]
fn a_solver_check_on_solved_grids_is_a_warning() {
    let solved = each(|_, _, s| format!("{s}\n"));
    check(&solved, "--unique").assert_says(0, "warning: input: every grid is solved already");
    check(&solved, "--solvable --strict").assert_refused("every grid is solved");
    check(&solved, "--complete --strict").assert_says(0, "PASS");
    check(solved + puzzle(0), "--unique").assert_says(0, "solved already in 40 records");
}

#[test]
fn an_input_without_grids_is_refused_and_no_size_is_invented() {
    let lines = |line: fn(usize) -> String| (0..500).map(line).collect::<String>();
    let hashes = lines(|nth| {
        format!("{:064x}\n", (nth as u128 + 7).wrapping_mul(u128::MAX / 977 * 13)).replacen("0000", "9fec", 8)
    });
    let table = "name,age\n".to_owned() + &lines(|nth| format!("Ann,{nth}\n"));
    for text in [
        lines(|nth| format!("Line {nth} of a letter.\n")),
        lines(|nth| format!("{}\n", nth * 1001)),
        hashes,
        table.clone(),
    ] {
        let outcome = check(&text, "");
        outcome.assert_refused("no Sudoku grid");
        assert!(!outcome.stderr.contains('×'), "{}", outcome.stderr);
        assert_eq!(
            check(&text, "--format lines --json").json()["findings"]["malformed"],
            text.lines().count()
        );
    }
    check(json!([{"text": "x".repeat(100)}]).to_string(), "").assert_refused("no Sudoku grid");
    assert_eq!(audit(table, "--puzzle-column age").summary["failed"], 500);
}

#[test]
fn an_option_that_applies_to_no_input_is_refused() {
    let folder = Folder::with("lines", puzzle(0));
    folder.write("json", json!([puzzle(0)]).to_string());
    for args in ["json --header no", "json --delimiter ;", "lines --symbols plus-one"] {
        folder.run(&format!("check {args}")).assert_refused("does nothing");
    }
    folder.audit("json lines --header no").assert(2, &[]);
}

#[test]
fn lists_are_paired_and_files_are_refused_with_advice_that_works() {
    let (puzzles, wrong) = ([puzzle(0), puzzle(1)], [solution(0), solution(0)]);
    for (first, second) in [("puzzles", "solutions"), ("inputs", "targets"), ("a", "b")] {
        let folder = Folder::with("bank", json!({first: puzzles, second: wrong}).to_string());
        let advice = format!("--puzzle-column \"{first}\" --solution-column \"{second}\"");
        folder.audit("bank --strict").assert(2, &["1 solution-mismatch"]);
        let paired = format!("bank {} --solutions bank --strict", advice.replace('"', ""));
        folder.audit(&paired).assert(2, &["1 solution-mismatch"]);
    }
    let folder = Folder::with("d/easy.txt", puzzles.join("\n"));
    folder.write("d/easy_solutions.txt", wrong.join("\n"));
    folder.run("check d").assert_refused("easy.txt' --solutions '");
    folder.audit("d --solution-column none").assert(4, &[]);
    std::fs::rename(folder.path("d/easy_solutions.txt"), folder.path("d/full.txt")).unwrap();
    folder.run("check d").assert_refused("seem to be the solutions of");
}
