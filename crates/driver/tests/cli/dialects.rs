//! What real writers put around their grids.

use serde_json::json;

use crate::support::{Folder, audit, check, conflict, each, puzzle, solution};

#[test]
fn sql_is_read_in_the_dialect_of_its_dump() {
    let row =
        |folder: &str, grid: &str| format!("INSERT INTO bank(folder, puzzle) VALUES({folder}, '{grid}');\n");
    let rows =
        |folder: &str| [row(folder, puzzle(0)), row("'b'", &conflict(1)), row("'c'", puzzle(1))].concat();
    audit(format!("BEGIN TRANSACTION;\n{}", rows(r"'C:\packs\'")), "").assert(3, &["3 conflict"]);
    audit(format!("-- MySQL dump\n{}", rows(r"'it\'s'")), "").assert(3, &["3 conflict"]);
    audit(format!("-- PostgreSQL database dump\n{}", rows("$_$it's$_$")), "").assert(3, &["3 conflict"]);
    let lines = |grid: &str| {
        grid.as_bytes().chunks(9).map(|row| str::from_utf8(row).unwrap()).collect::<Vec<_>>().join("\\n")
    };
    audit(
        format!("COPY bank (puzzle) FROM stdin;\n{}\n{}\n\\.\n", lines(puzzle(0)), lines(&conflict(1))),
        "",
    )
    .assert(2, &["3 conflict"]);
}

#[test]
fn a_table_far_into_a_dump_has_its_own_size() {
    let other = format!("INSERT INTO notes(text) VALUES('{}');\n", "some words ".repeat(400)).repeat(1000);
    let grid = format!("{:.<36}", "123..1");
    Folder::with("dump", format!("{other}INSERT INTO bank(puzzle) VALUES('{grid}');\n"))
        .audit("dump")
        .assert(1, &["1001 conflict"]);
}

#[test]
fn yaml_has_aliases_and_flow_documents() {
    let aliased = format!(
        "- puzzle: '{}'\n  solution: &a '{}'\n- &b\n  puzzle: '{}'\n  solution: *a\n- *b\n",
        puzzle(0),
        solution(0),
        puzzle(1)
    );
    audit(&aliased, "").assert(3, &["3 solution-mismatch", "6 solution-mismatch"]);
    check(aliased.replace("*a", "*c"), "")
        .assert_refused("line 5: the alias \"c\" stands for no earlier value");
    audit(format!("{{id: 0, puzzle: '{}'}}\n--- {{id: 1, puzzle: '{}'}}\n", puzzle(0), conflict(1)), "")
        .assert(2, &["2 conflict"]);
}

#[test]
fn yaml_folds_the_lines_of_quoted_text() {
    // As PyYAML writes a prompt: an empty line for each line end, and long lines wrapped anywhere.
    let row = |row: &[u8]| {
        let [left, right] = [&row[..4], &row[4..]].map(|cells| {
            cells.iter().map(|&cell| char::from(cell).to_string()).collect::<Vec<_>>().join(" ")
        });
        format!("{left}\n    {right}")
    };
    let record = |grid: &str| {
        format!(
            "- question: 'Solve this.\n\n    # Grid\n\n    {}'\n",
            grid.as_bytes().chunks(9).map(row).collect::<Vec<_>>().join("\n\n    ")
        )
    };
    audit(record(puzzle(0)) + &record(&conflict(1)), "").assert(2, &["31 conflict"]);
}

#[test]
fn cells_may_be_objects() {
    let board = |puzzle: &str, solution: &str| {
        let cell = |(given, value): (u8, u8)| json!({"value": value - b'0', "isGiven": given != b'.'});
        json!({"board": puzzle.bytes().zip(solution.bytes()).map(cell).collect::<Vec<_>>()}).to_string()
    };
    let swapped: String = solution(1)
        .chars()
        .zip(puzzle(1).chars())
        .map(|(value, given)| if given == '.' { '1' } else { value })
        .collect();
    audit(format!("{}\n{}\n", board(puzzle(0), solution(0)), board(puzzle(1), &swapped)), "--unique")
        .assert(2, &["2 bad-solution"]);
}

#[test]
fn what_stands_beside_the_records_is_none() {
    audit(format!("11.03.2022:\n{}\n\n2022-03-12\n{}\n", puzzle(0), puzzle(1)), "").assert(2, &[]);
    audit(json!({"grids": [{"initial": puzzle(0)}], "metadata": {"checksum": "31e72405"}}).to_string(), "")
        .assert(1, &[]);
    let replies = vec![json!({"model_answer": solution(0)}); 20];
    audit(
        json!({"results": [{"puzzle": puzzle(0), "solution": solution(1), "completions": replies}]})
            .to_string(),
        "",
    )
    .assert(1, &["1 solution-mismatch"]);
    audit(format!("puzzle,source\n{},daily\n{},source\n", puzzle(0), puzzle(1)), "").assert(2, &[]);
}

#[test]
fn one_line_may_have_many_grids() {
    audit(each(|_, puzzle, _| format!("{puzzle},")) + &conflict(1), "").assert(41, &["1 conflict"]);
}

#[test]
fn pairs_survive_a_stray_space_and_a_nearly_full_puzzle() {
    let pairs = each(|_, puzzle, solution| format!("{puzzle}\n{solution}\n"));
    audit(pairs.replace(solution(1), &[&solution(1)[..30], &solution(1)[31..]].join(" ")), "")
        .assert(40, &["3 bad-solution"]);
    let full = format!(".{}", &solution(0)[1..]);
    audit(
        format!("const all = [\n['{full}', '{}'],\n['{}', '{}'],\n];\n", solution(1), puzzle(2), solution(2)),
        "",
    )
    .assert(2, &["2 solution-mismatch"]);
}

#[test]
fn lists_are_paired_however_many_there_are() {
    let name =
        |nth: usize| nth.to_string().bytes().map(|digit| char::from(digit - b'0' + b'g')).collect::<String>();
    let packs: String =
        (0..1100).map(|nth| format!("\"pack_{}\": [\"{1}\", \"{1}\"], ", name(nth), puzzle(0))).collect();
    let bank = format!("{{{packs}\"puzzles\": [\"{}\"], \"solutions\": [\"{}\"]}}", puzzle(1), solution(2));
    Folder::with("bank", bank).audit("bank").assert(2201, &["1 solution-mismatch"]);
}

#[test]
fn numbers_from_a_spreadsheet_are_explained() {
    check("4.30E+78,8.64E+80\n4.01E+79,3.46E+80\n", "").assert_says(1, "spreadsheet");
}

#[cfg(feature = "default")]
#[test]
fn a_later_member_of_a_tar_replaces_an_earlier_one() {
    let tar = crate::writers::tar(&[("a.txt", conflict(1).as_bytes()), ("a.txt", puzzle(0).as_bytes())]);
    let folder = Folder::with("bank.tar", &tar);
    folder.audit("bank.tar").assert(1, &[]);
    folder.pipe("check", &tar).assert_refused("replaces an earlier member");
}

#[test]
fn what_is_lost_among_records_does_not_pass() {
    let (p, q, s) = (puzzle(0), puzzle(1), solution(2));
    for (name, text, status) in [
        ("a.json", format!("[[\"{p}\"], [\"{p}\"], [\"{q}\", \"{s}\"]]"), 1),
        (
            "a.xml",
            format!("<a><puzzles><i>{p}</i><i>{q}</i></puzzles><solutions><i/><i/></solutions></a>"),
            2,
        ),
        (
            "a.java",
            format!("class A {{\npuzzles.add(\"{p}\");\npuzzles.add(\"\");\npuzzles.add(\"{q}\");\n}}"),
            1,
        ),
        (
            "a.js",
            format!("export default [{}];", format!("{{\"id\": 1, \"puzzle\": \"{p}\"}}, ").repeat(20)),
            0,
        ),
        ("a.ts", format!("const a = new Map([[1, {{puzzle: '{p}'}}], [2, {{puzzle: '{q}'}}]]);"), 0),
    ] {
        let outcome = Folder::with(name, text).run(&format!("check {name}"));
        assert_eq!(outcome.status, status, "{name}: {}", outcome.stderr);
    }
}

#[test]
fn a_pinned_list_must_keep_its_solutions_and_its_place() {
    let (p, s) = (puzzle(0), solution(0));
    let bank = |hard: &str| format!("{{\"easy\": [{{\"puzzle\": \"{p}\", \"solution\": \"{s}\"}}], {hard}}}");
    let folder =
        Folder::with("a.json", bank(&format!("\"hard\": [{{\"board\": \"{p}\", \"answer\": \"{s}\"}}]")));
    assert_eq!(folder.run("infer a.json -o a.toml").status, 0);
    folder.run("check --config a.toml").assert_says(0, "PASS");
    folder.write("a.json", bank(&format!("\"hard\": [{{\"board\": \"{p}\"}}]")));
    folder.run("check --config a.toml").assert_refused("the records at \"$.hard[*]\" have no solutions");
    folder.write("a.json", bank("\"title\": \"x\""));
    folder.run("check --config a.toml").assert_refused("no records at \"$.hard[*]\"");
}
