use crate::support::{Folder, PAIRS, audit, check, conflict, each, puzzle, solution};

fn cells(grid: &str, separator: &str) -> String {
    grid.chars().map(String::from).collect::<Vec<_>>().join(separator)
}

fn rows(grid: &str, row: impl Fn(usize, &str) -> String) -> String {
    (0..9).map(|nth| row(nth, &grid[9 * nth..9 * nth + 9])).collect()
}

fn array(grid: &str) -> String {
    format!("[{}]", cells(&grid.replace('.', "0"), ", "))
}

fn nested(grid: &str) -> String {
    format!("[{}]", rows(grid, |nth, row| format!("{}{}", if nth > 0 { ",\n" } else { "" }, array(row))))
}

fn json_list(item: impl Fn(usize, &str, &str) -> String) -> String {
    format!("[{}]", each(|nth, p, s| format!("{}{}", if nth > 0 { ",\n" } else { "" }, item(nth, p, s))))
}

/// The text must read as all the puzzles, with or without their solutions.
#[track_caller]
fn assert_reads(text: impl AsRef<[u8]>, format: &str, has_solutions: bool) {
    let audit = audit(&text, "");
    audit.assert(PAIRS.len(), &[]);
    assert_eq!(audit.summary["inputs"][0]["format"], format);
    let expected = each(|_, p, s| format!("{p},{}\n", if has_solutions { s } else { "" }));
    let exported = Folder::new().pipe("export --fields puzzle,stored_solution", text.as_ref()).stdout;
    assert_eq!(exported, format!("puzzle,stored_solution\n{expected}"));
}

#[test]
fn delimited_text() {
    for d in [",", ";", "\t", ":", "|", " ", ", "] {
        assert_reads(each(|_, p, s| format!("{p}{d}{s}\n")), "csv", true);
        assert_reads(each(|nth, p, s| format!("{nth}{d}{s}{d}easy{d}{p}\r\n")), "csv", true);
        assert_reads(
            format!("id{d}ANSWER{d}Quizzes\n") + &each(|nth, p, s| format!("#{nth}{d}{s}{d}{p}\n")),
            "csv",
            true,
        );
    }
    assert_reads(
        each(|nth, p, s| {
            format!("{}{p},{s}\n", if nth % 10 == 0 { "\u{feff}puzzle,solution\n" } else { "" })
        }),
        "csv",
        true,
    );
    assert_reads(
        "Bank,,\n,,\nnote,puzzle,solutions\n".to_owned()
            + &each(|_, p, _| format!("\"a, \"\"b\"\"\n\nc\",'{p},1\n,,\n")),
        "csv",
        false,
    );
    assert_reads(
        "note,puzzle\n".to_owned()
            + &each(|_, p, _| format!("\"\n\",\"{}\"\n", rows(p, |_, row| format!("{row}\n")))),
        "csv",
        false,
    );
    assert_reads(
        "| id | puzzle |\n|---|---|\n".to_owned() + &each(|nth, p, _| format!("| {nth} | {p} |\n")),
        "csv",
        false,
    );
}

#[test]
fn one_cell_to_a_column() {
    assert_reads(each(|_, p, _| cells(p, ",").replace('.', "") + "\n"), "csv", false);
    assert_reads(each(|nth, p, s| format!("{};{};{}\n", nth % 9, cells(p, ";"), cells(s, ";"))), "csv", true);
    assert_reads(each(|_, p, _| rows(p, |_, row| cells(row, ",").replace('.', "") + "\n")), "grids", false);
    assert_reads(
        each(|_, p, _| rows(p, |_, row| cells(row, ",").replace('.', "") + "\n") + ",,,,,,,,\n"),
        "grids",
        false,
    );
}

#[test]
fn grids_on_several_lines() {
    let boxed = |row: &str| {
        format!(" {} | {} | {}\n", cells(&row[..3], " "), cells(&row[3..6], " "), cells(&row[6..], " "))
    };
    let band = |nth: usize, rule: &'static str| if nth == 3 || nth == 6 { rule } else { "" };
    assert_reads(
        each(|nth, p, _| {
            format!("Grid {nth:02}\n{}", rows(&p.replace('.', "0"), |_, row| format!("{row}\n")))
        }),
        "grids",
        false,
    );
    assert_reads(
        each(|_, p, _| {
            rows(p, |nth, row| band(nth, "-------|-------|-------\n").to_owned() + &boxed(row)) + "\n"
        }),
        "grids",
        false,
    );
    assert_reads(
        each(|_, p, _| rows(p, |nth, row| band(nth, "\n").to_owned() + &boxed(row)) + "\n"),
        "grids",
        false,
    );
    assert_reads(
        each(|_, p, _| format!("[Puzzle]\n{}", rows(&p.replace('.', "-"), |_, row| format!("{row}\n")))),
        "grids",
        false,
    );

    let grid = |nth: usize| rows(puzzle(nth), |_, row| format!("{row}\n"));
    let text = [grid(0)[10..].to_owned(), grid(1), grid(2).replacen('.', "", 1), grid(3), grid(4)].join("\n");
    audit(text, "").assert(5, &["1 malformed", "20 malformed"]);
}

#[test]
fn json_and_xml() {
    assert_reads(json_list(|_, p, _| format!("\"{p}\"")), "json", false);
    assert_reads(json_list(|_, p, _| nested(p).replace('0', "null")), "json", false);
    assert_reads(json_list(|_, p, s| format!("[\"{p}\", \"{s}\"]")), "json", true);
    let objects = json_list(|nth, p, s| {
        format!(r#"{{"id": {nth}, "a": {{"b": {}}}, "c": "\"é]", "solutions": [{}]}}"#, nested(p), array(s))
    });
    assert_reads(format!(r#"{{"version": 1, "tags": ["x"], "data": {objects}, "n": 2}}"#), "json", true);
    assert_reads(
        format!(r#"{{"v": 1{}}}"#, each(|nth, p, _| format!(r#", "p{nth}": "{p}""#))),
        "json",
        false,
    );
    assert_reads(
        each(|_, p, s| format!("{{\n \"question\": \"{p}\",\n \"answer\": \"{s}\"\n}}\n")),
        "json",
        true,
    );
    assert_reads(
        each(|_, p, s| format!("{{\"solution\": \"{s}\", \"r\": NaN, \"grid\": \"{p}\"}}\n")),
        "jsonl",
        true,
    );
    assert_reads(each(|_, p, _| format!("[\"{}\"]\n", cells(p, "\",\""))), "jsonl", false);
    assert_reads(
        format!(
            "<opensudoku><!-- <game data='1'/> -->\n{}</opensudoku>",
            each(|_, p, _| format!("<game data='{p}'/>\n"))
        ),
        "xml",
        false,
    );
}

#[test]
fn a_json_document_longer_than_any_buffer() {
    let records = each(|nth, p, _| format!(r#"{{"id":{},"puzzle":"{p}"}},"#, nth * 1_000_003));
    let text =
        format!(r#"{{"easy":[{}null],"hard":[{{}},{{"puzzle":"{}"}}]}}"#, records.repeat(400), conflict(1));
    let audit = audit(text, "");
    audit.assert(16_003, &["1 malformed", "1 malformed", "1 conflict"]);
    assert_eq!(audit.findings[2]["record"], 16_003);
}

#[test]
fn encodings_line_ends_titles_and_counts() {
    let text = "título;puzzle;solution\n".to_owned() + &each(|_, p, s| format!("é;{p};{s}\n"));
    assert_reads(text.replace('\n', "\r"), "csv", true);
    assert_reads(text.chars().map(|c| c as u8).collect::<Vec<u8>>(), "csv", true);
    assert_reads(
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<u8>>(),
        "csv",
        true,
    );
    assert_reads(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(), "csv", true);
    let lines = each(|nth, p, _| p.replace('.', ["x", "?"][nth % 2]) + "\n");
    assert_reads(format!("Best of 2024-01-31\n=====\n40\n{lines}"), "lines", false);
    check(format!("41\n{lines}"), "").assert_refused("the stated count is 41, but 40 records were found");
}

#[test]
fn a_damaged_first_record_is_a_finding_and_misleads_nothing() {
    let p = puzzle(0);
    for first in [&p[..20], &p[1..], "8.3E+79", "null", "#N/A", &p.replace('.', "z"), &"q".repeat(81), "0042"]
    {
        audit(format!("{first}\n{}", each(|_, p, _| format!("{p}\n"))), "").assert(41, &["1 malformed"]);
        audit(format!("{first},{}\n{}", solution(0), each(|_, p, s| format!("{p},{s}\n"))), "")
            .assert(41, &["1 malformed"]);
        audit(format!("0,{first}\n{}", each(|nth, p, _| format!("{nth},{p}\n"))), "")
            .assert(41, &["1 malformed"]);
    }
    let ruined = format!("8.3E+79,{}\n", solution(0)).repeat(500);
    assert_eq!(
        audit(format!("puzzle,solution\n{ruined}{}", each(|_, p, s| format!("{p},{s}\n"))), "").summary["failed"],
        500
    );
    audit(format!("{{\"puzzle\": \"{p}\n{}", each(|_, p, _| format!("{{\"puzzle\": \"{p}\"}}\n"))), "")
        .assert(41, &["1 malformed"]);
}

#[test]
fn stray_quotes_swallow_nothing() {
    let with_notes = |note: &dyn Fn(usize) -> &'static str| {
        "puzzle,note\n".to_owned() + &each(|nth, p, _| format!("{p},{}\n", note(nth)))
    };
    audit(with_notes(&|nth| if nth == 3 { "\"open" } else { "a" }), "").assert(40, &["5 malformed"]);
    audit(
        with_notes(&|nth| ["a", "\"open", "close\""][usize::from(nth == 3) + 2 * usize::from(nth == 9)]),
        "",
    )
    .assert(40, &["5 malformed"]);
    audit(with_notes(&|_| "5\" wide, \"so\" to say"), "").assert(40, &[]);
}

#[test]
fn what_is_stored_beside_the_puzzle() {
    let (p, s, clues) = (puzzle(0), solution(0), puzzle(0).replace('.', "").len());
    let blank = p.find('.').unwrap();
    let lines = [
        "puzzle,solution,clues".to_owned(),
        format!("{p},{s},{clues}.0"),
        format!("{p},{},{clues}", solution(1)),
        format!("{p},{}.{},", &s[..blank], &s[blank + 1..]),
        format!("{p},,{clues}"),
        format!("{p},{},99", &s[1..]),
        format!("{},{},many", &p[1..], solution(1)),
        format!("{},{s},2", conflict(1)),
    ];
    let places = [
        "3 solution-mismatch",
        "4 bad-solution",
        "5 bad-solution",
        "6 bad-solution",
        "6 clue-count",
        "7 malformed",
        "8 conflict",
        "8 solution-mismatch",
    ];
    audit(lines.join("\n"), "").assert(7, &places);
    audit(lines.join("\n"), "--solution-column none --clues-column none")
        .assert(7, &["7 malformed", "8 conflict"]);
    audit(format!("{p},{s}\n{p},\n{p}\n{p},junk\n"), "").assert(4, &["4 bad-solution"]);
}

#[test]
fn bad_json_records() {
    let (p, good) = (puzzle(0), each(|_, p, _| format!("{{\"puzzle\": \"{p}\"}}\n")));
    let mut ragged = nested(p).replace('\n', "");
    ragged = ragged.replacen("],[", ", ", 1).replacen(", ", "],[", 1);
    let bad = [
        r#"{"id": 1}"#.to_owned(),
        format!(r#"{{"puzzle": {}}}"#, solution(0)),
        r#"{"puzzle": null}"#.to_owned(),
        format!(r#"{{"puzzle": {ragged}}}"#),
        format!(r#"{{"puzzle": "{p}", "puzzle": "{p}"}}"#),
        format!(r#"{{"puzzle": "{p}"}} {{"puzzle": "{p}"}}"#),
        format!(r#"{{"puzzle": "{p}", "x": {}}}"#, "[".repeat(100)),
    ];
    let audit = audit(good.repeat(10) + &bad.join("\n"), "");
    assert_eq!(audit.summary["findings"]["malformed"], bad.len());
    let causes = ["no \"puzzle\"", "a number", "null", "rows", "twice", "more follows", "nested"];
    causes
        .iter()
        .enumerate()
        .for_each(|(nth, cause)| assert!(audit.message(nth).contains(cause), "{}", audit.message(nth)));
}

#[test]
fn a_long_run_of_nulls_before_a_grid_is_not_dropped() {
    let list = json_list(|_, p, _| format!("\"{p}\""));
    let document =
        |nulls: usize| format!(r#"{{"a": {list}, "b": [{}"{}"]}}"#, "null,".repeat(nulls), puzzle(0));
    check(document(30_000), "--json").assert_says(1, "\"malformed\": 30000");
    check(document(300_000), "").assert_refused("starts with more than 30,000 values");
}

#[test]
fn refusals_name_the_cause() {
    let two = each(|nth, p, _| format!("{p},{}\n", puzzle(39 - nth)));
    let cases = [
        (format!("a,b\n{two}"), "\"a\" and \"b\" could each be the puzzle; choose one with --puzzle-column"),
        (two.clone(), "column 1 and column 2"),
        (format!("{}\n", "1.A..P".repeat(105)[..625].to_owned()).repeat(3), "25×25"),
        ("1 23 4 567 8 9 2 3 45\n".repeat(9), "pencil"),
        ("version https://git-lfs.github.com/spec/v1\n".to_owned(), "git lfs pull"),
        ("\0\u{1}\u{2}".repeat(500), "binary"),
        ("Not Found\n".to_owned(), "no Sudoku grid"),
        ("<!DOCTYPE html><html></html>".to_owned(), "web page"),
        ("[".repeat(100_000), "nested deeper"),
        (format!("[\"{}\",\n\"{}", puzzle(0), puzzle(1)), "line 2: the JSON is cut short"),
        (format!("<opensudoku><game data='{}'/>", puzzle(0)), "cut short"),
        (
            format!(r#"{{"puzzles": ["{0}"], "solutions": ["{1}", "{1}"]}}"#, puzzle(0), solution(1)),
            "unequal lengths",
        ),
    ];
    for (text, words) in cases {
        check(text, "").assert_refused(words);
    }
    audit(format!("a,b\n{two}"), "--puzzle-column b --ignore a").assert(40, &[]);
    check(format!("a,b\n{two}"), "--puzzle-column c").assert_refused("there are \"a\", \"b\"");
    check(puzzle(0), "--table t").assert_refused("--table does nothing");
    check(puzzle(0), "--size 4").assert_refused("--size says 4×4");
}

#[test]
fn noise_is_refused_as_binary_whatever_syntax_it_resembles() {
    let mut random = fastrand::Rng::with_seed(1);
    for start in ["", "const a = [\n", "<a>", "- a: b\n", "INSERT INTO a VALUES\n"] {
        let noise = std::iter::repeat_with(|| random.u8(..)).take(200_000);
        check(start.bytes().chain(noise).collect::<Vec<_>>(), "").assert_refused("binary data");
    }
}

#[test]
fn options_override_every_guess() {
    audit(each(|_, p, s| format!("{s}~{p}\n")), "--delimiter ~").assert(40, &[]);
    audit(format!("puzzle\n{}", puzzle(0)), "--header no").assert(2, &["1 malformed"]);
    audit(format!("123\0\n{}", puzzle(0)), "--header yes").assert(1, &[]);
    audit("Not Found\n", "--format lines").assert(1, &["1 malformed"]);
}

#[test]
fn solutions_from_a_second_input() {
    let folder = Folder::with("puzzles", "# bank\n".to_owned() + &each(|_, p, _| format!("{p}\n")));
    let predictions = json_list(|nth, _, s| {
        if nth == 7 {
            array(solution(0))
        } else if nth == 9 {
            "null".to_owned()
        } else {
            array(s)
        }
    });
    folder.write("predictions", predictions);
    let audit = folder.audit("puzzles --solutions predictions --chunk-size 200");
    audit.assert(40, &["9 solution-mismatch", "11 bad-solution"]);
    assert_eq!(audit.summary["inputs"][0]["skipped_lines"], 1);
    folder.write("one", solution(0));
    folder.run("check puzzles --solutions one").assert_refused("unequal lengths");
    folder.run("check one --solutions predictions").assert_refused("unequal lengths");
}

#[test]
fn export_names_what_it_leaves_out() {
    let folder = Folder::with("=a,b", format!("{}\n12\n{}\n", puzzle(0).replace('.', "0"), conflict(1)));
    let outcome = folder.run("export =a,b --fields record,path,clues");
    let clues = puzzle(0).replace('.', "").len();
    assert_eq!(outcome.stdout, format!("record,path,clues\n1,\"'=a,b\",{clues}\n3,\"'=a,b\",2\n"));
    assert_eq!(
        (outcome.status, outcome.stderr.as_str()),
        (1, "=a,b:2: malformed: expected 81 cells, found 2\n")
    );
}

#[test]
fn files_as_people_paste_and_format_them() {
    let fenced = |text: String| format!("```text\n// exported today\n{text}\n```");
    assert_reads(fenced(each(|_, p, s| format!("{p},{s}.0\n"))), "csv", true);
    assert_reads(fenced(json_list(|_, p, _| format!("\"{p}\""))), "json", false);
    assert_reads(fenced(each(|_, p, _| format!("{{\"puzzle\": \"{p}\"}}\n"))), "jsonl", false);
    let grouped =
        |grid: &str| (0..27).map(|nth| &grid[3 * nth..3 * nth + 3]).collect::<Vec<_>>().join("\u{a0}");
    assert_reads(each(|_, p, s| format!("{p};{}\n", grouped(s))), "csv", true);
    check("puzzle,solution\n", "--min-records 0").assert_says(0, "PASS");
}

#[test]
fn remarks_do_not_turn_lines_into_columns() {
    assert_reads(each(|nth, p, _| format!("{p}{}\n", [",a", "", " \"b\""][nth % 3])), "lines", false);
    audit(each(|nth, p, s| format!("{p} {}\n", if nth == 5 { s } else { "easy" })), "")
        .assert(40, &["6 malformed"]);
}

#[test]
fn a_column_called_solution_is_checked_whatever_it_holds() {
    audit(format!("puzzle,solution\n{},12\n", puzzle(0)), "").assert(1, &["2 bad-solution"]);
}
