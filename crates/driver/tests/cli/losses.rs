//! Whole puzzles, solutions and grids that are gone, and the traces by which that is noticed.

use serde_json::{Value, json};

use crate::support::{Folder, PAIRS, audit, check, each, puzzle, solution};

fn rows(grid: &str) -> String {
    (0..9).map(|row| format!("{}\n", &grid[9 * row..][..9])).collect()
}

fn json_lines(record: impl Fn(&str, &str) -> Value) -> String {
    each(|_, p, s| format!("{}\n", record(p, s)))
}

#[test]
fn solutions_are_never_audited_for_lost_puzzles() {
    let nested = json_lines(|_, s| json!({"puzzle": {"grid": null}, "solution": {"grid": s}}));
    for text in [nested, json_lines(|_, s| json!({"puzzle": null, "solutions": [s]}))] {
        assert_eq!(audit(text, "").summary["findings"]["malformed"], PAIRS.len());
    }
    let empty = "puzzle_str,solution\n".to_owned() + &each(|_, _, s| format!(",{s}\n"));
    check(empty, "").assert_refused("\"puzzle_str\" holds no grids");
    let alone = "id,solution\n".to_owned() + &each(|nth, _, s| format!("{nth},{s}\n"));
    check(&alone, "").assert_refused("their puzzles are missing; --puzzle-column solution");
    check(&alone, "--strict --puzzle-column solution").assert_says(0, "PASS");
}

#[test]
fn solutions_that_are_cut_or_emptied_are_findings() {
    let cut = "quizzes,solutions\n".to_owned() + &each(|_, p, s| format!("{p},{}\n", &s[..9]));
    assert_eq!(audit(cut, "").summary["findings"]["bad-solution"], PAIRS.len());
    let game = |nth, solution| format!("<game data='{}' solution='{solution}'/>\n", puzzle(nth));
    audit(format!("<opensudoku>{}{}</opensudoku>", game(0, solution(0)), game(1, "")), "")
        .assert(2, &["2 bad-solution"]);
}

#[test]
fn a_solution_that_is_parted_from_its_puzzle_is_a_finding() {
    for (delimiter, at) in
        [",", " ", "\t"].into_iter().flat_map(|delimiter| [0, 20, 39].map(|at| (delimiter, at)))
    {
        let split = each(|nth, p, s| format!("{p}{}{s}\n", if nth == at { "\n" } else { delimiter }));
        audit(&split, "").assert(41, &[&format!("{} malformed", at + 2)]);
        assert_eq!(audit(split, "--solution-column 2").summary["findings"]["bad-solution"], 2);
    }
    let lost = each(|nth, p, s| format!("{} {s}\n", if nth == 20 { "" } else { p }));
    check(lost, "").assert_says(1, "input:21: malformed: a solved grid stands alone");
    audit(each(|nth, p, _| format!("{},{}\n", nth + 1, if nth == 0 { "" } else { p })), "")
        .assert(40, &["1 malformed"]);
    let apart =
        json!({"puzzles": [puzzle(0)], "solutions": [solution(0)], "more": [solution(1), solution(2)]});
    check(apart.to_string(), "").assert_refused("a solved grid stands alone in 2 records");
}

#[test]
fn a_shard_without_its_solutions_is_refused() {
    let folder = Folder::with("d/0.csv", format!("puzzle,solution\n{},{}\n", puzzle(0), solution(0)));
    folder.write("d/1.csv", format!("puzzle\n{}\n", puzzle(1)));
    folder.run("check d").assert_refused("1.csv: it stores no solutions, although");
}

#[test]
fn solutions_among_or_beside_the_puzzles_do_not_pass_unpaired() {
    check(each(|_, p, s| format!("{s}\n{p}\n{p}\n{s}\n")), "--strict")
        .assert_refused("half of the grids are solved");
    for (puzzles, solutions) in [("d/puzzles/0", "d/solutions/0"), ("d/puzzles.txt", "d/preds.txt")] {
        let folder = Folder::with(puzzles, puzzle(0));
        folder.write(solutions, solution(1));
        folder.run("check d").assert_refused("seem to be the solutions of");
    }
    check(json!({"puzzles": [puzzle(0)], "solutions": []}).to_string(), "").assert_refused("separate lists");
}

#[test]
fn puzzles_may_be_keys_and_a_key_for_each_cell_is_refused() {
    audit(json!({puzzle(0): solution(0), puzzle(1): solution(2)}).to_string(), "")
        .assert(2, &["1 solution-mismatch"]);
    let cells = json_lines(|p, s| {
        let cell = |(nth, cell): (usize, char)| (format!("p{nth}"), json!(cell.to_digit(10).unwrap_or(0)));
        p.chars().enumerate().map(cell).chain([("solution".to_owned(), json!(s))]).collect()
    });
    check(cells, "").assert_refused("a key for each cell");
    let keyed = |len: usize, value: &dyn Fn(usize) -> String| {
        format!(
            "{{{}}}",
            (0..len).map(|key| format!("\"{key}\":{}", value(key))).collect::<Vec<_>>().join(",")
        )
    };
    let cell = |nth: usize, cell: usize| puzzle(nth)[cell..=cell].replace('.', "0");
    check(keyed(40, &|nth| keyed(81, &|at| cell(nth, at))), "").assert_refused("a key for each cell");
}

#[test]
fn a_grid_on_several_lines_leaves_a_trace() {
    let [a, b] = [puzzle(0), puzzle(1)].map(rows);
    audit(format!("Grid 01\n{a}Grid 02\nGrid 03\n{b}"), "").assert(3, &["11 malformed"]);
    audit(format!("Grid 01\n{a}Grid 02\n"), "").assert(2, &["11 malformed"]);
    audit(format!("{a}\n{b}\n0057"), "").assert(3, &["21 malformed"]);
    audit(format!("Grid 01\n{a}Grid 02\n{}0057", &b[..40]), "").assert(2, &["12 malformed"]);
    check(format!("30\n{a}\n{b}"), "--strict").assert_refused("the stated count is 30");
}

#[test]
fn every_command_tells_of_a_wrong_count() {
    let folder = Folder::with("short.txt", format!("30\n{}\n{}\n", puzzle(0), puzzle(1)));
    folder.write("other.txt", puzzle(2));
    for args in [
        "export short.txt",
        "stats short.txt",
        "index add bank short.txt",
        "check other.txt --against short.txt",
    ] {
        let outcome = folder.run(args);
        assert!((outcome.stdout + &outcome.stderr).contains("the stated count is 30"), "{args}");
    }
}

#[test]
fn a_first_row_is_no_count() {
    let grid = rows("530070000098000060600195000800060003400803001700020006060000280000419005000080079");
    audit(format!("1\n{grid}"), "").assert(1, &[]);
}

#[test]
fn a_file_that_is_cut_anywhere_in_a_row_fails() {
    let spaced = |row: &str| row.chars().map(|cell| format!("{cell} ")).collect::<String>();
    let boxed =
        |row: &str| format!("| {}| {}| {}|", spaced(&row[..3]), spaced(&row[3..6]), spaced(&row[6..]));
    let listed = |row: &str| spaced(row).trim_end().replace(' ', ",");
    for write in [&boxed as &dyn Fn(&str) -> String, &spaced, &listed, &str::to_owned] {
        let grid = |grid: &str| rows(grid).lines().map(|row| write(row) + "\n").collect::<String>() + "\n";
        for row in ["53..7....", "..5.7...."].map(write) {
            for cut in row.find(['5', '.']).unwrap() + 1..row.trim_end_matches([' ', '|']).len() {
                let text = grid(puzzle(0)) + &grid(puzzle(1)) + &row[..cut];
                let outcome = check(text, "--json").json();
                assert_eq!(
                    (&outcome["records"], &outcome["failed"]),
                    (&json!(3), &json!(1)),
                    "{}",
                    &row[..cut]
                );
            }
        }
    }
}

#[test]
fn a_row_too_many_costs_only_its_own_grid() {
    for nth in 0..3 {
        let grid = |at: usize| rows(puzzle(at)) + if at == nth { "...5.....\n" } else { "" };
        audit([0, 1, 2].map(grid).join("\n"), "").assert(3, &[&format!("{} malformed", 10 * nth + 1)]);
    }
    audit(rows(puzzle(0)) + &rows(puzzle(1)) + "...5.....\n\n", "").assert(3, &["19 malformed"]);
}

#[test]
fn a_hole_of_zeros_is_never_a_remark() {
    let hole = "\0".repeat(200);
    let text = format!("{} easy\n{} ea{hole}sy\n# so{hole}\n", puzzle(0), puzzle(1));
    audit(text, "").assert(3, &["2 malformed", "3 malformed"]);
}

#[test]
fn a_numbered_line_is_a_record_even_where_it_is_cut() {
    let text = each(|nth, p, _| format!("#{nth} {}\n", if nth == 5 { &p[..60] } else { p }));
    audit(text, "").assert(40, &["6 malformed"]);
}

#[test]
fn a_mask_of_the_givens_is_no_lost_grid() {
    let mask = |p: &str| p.chars().map(|cell| if cell == '.' { '0' } else { '1' }).collect::<String>();
    let text = "puzzle,solution,mask\n".to_owned() + &each(|_, p, s| format!("{p},{s},{}\n", mask(p)));
    check(text, "--strict").assert_says(0, "not checked: mask");
}

#[test]
fn an_empty_grid_with_a_remark_is_no_title() {
    audit(format!("{:.<81} empty grid\n{} easy\n", "", puzzle(0)), "").assert(2, &[]);
}

#[test]
fn inputs_that_are_all_skipped_do_not_pass() {
    let folder = Folder::with("set/dataset.json", r#"{"name": "daily"}"#);
    folder.run("check set").assert_refused("every input was skipped");
    folder.run("check set --min-records 0").assert_says(0, "PASS");
}
