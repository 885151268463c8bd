//! The shortcuts for long runs of like records, against the same records written unevenly, which no shortcut reads.

use crate::support::{Audit, Folder, conflict, puzzle, solution};

/// Enough for several pieces after the first megabyte, which is always scanned.
const RECORDS: usize = 14_000;

/// The text before the records, one record, the text between two, and the text after them. A record has `$n`, `$w`, `$p`
/// and `$s` for its id, a word, its puzzle and its solution, and `~` where a space changes nothing.
const SYNTAXES: [[&str; 4]; 9] = [
    ["[", r#"{"id":$n,~"by":"$w","puzzle":"$p","solution":"$s"}"#, ",", "]"],
    [
        "{\"count\": 14000, \"games\": [\r\n",
        " {\r\n  \"id\": \"$n\",~\r\n  \"by\": \"$w\",\r\n  \"puzzle\": \"$p\",\r\n  \"solution\": \"$s\"\r\n }",
        ",\r\n",
        "\r\n], \"version\": 2}",
    ],
    [
        "CREATE TABLE g (id, by_, puzzle, solution);\n",
        "INSERT INTO g VALUES($n,~'$w','$p','$s');",
        "\n",
        "\n",
    ],
    ["INSERT INTO g (id, by_, puzzle, solution) VALUES\n", "($n,~'$w','$p','$s')", ",\n", ";\n"],
    [
        "-- PostgreSQL\nCOPY g (id, by_, puzzle, solution, pad) FROM stdin;\n",
        "$n\t$w\t$p\t$s\t-~",
        "\n",
        "\n\\.\n",
    ],
    ["games:\n", "  - id: ~$n\n    by: $w\n    puzzle: '$p'\n    solution: $s", "\n", "\nversion: 2\n"],
    [
        "<?xml version=\"1.0\"?>\n<all>\n",
        "<game id=\"$n\"~><by>$w</by>\n<puzzle>$p</puzzle><solution>$s</solution></game>",
        "\n",
        "\n</all>",
    ],
    ["<?xml version=\"1.0\"?>\n<all>", "<game id='$n' by='$w'~ puzzle='$p' solution='$s'/>", "", "</all>"],
    ["export const games = [\n", "  {id: $n,~ by: '$w', puzzle: '$p', solution: '$s'}", ",\n", "\n];\n"],
];

/// A record's word, puzzle and solution. Those of the last stretch break a run, and the faults before it do not.
fn values(nth: usize) -> [String; 3] {
    let (mut word, mut grid, mut answer) =
        (format!("w{nth}"), puzzle(nth % 40).to_owned(), solution(nth % 40).to_owned());
    match (nth % 211, nth > RECORDS * 9 / 10) {
        (0, _) => grid = conflict(3),
        (1, _) => answer = solution((nth + 1) % 40).to_owned(),
        (2, true) => grid.truncate(80),
        (30, true) => grid.push('1'),
        (60, true) => answer.replace_range(9..10, "z"),
        (90, true) => word = "null".to_owned(),
        (120, true) => word = "two words".to_owned(),
        (150, true) => answer.clear(),
        _ => {}
    }
    [word, grid, answer]
}

fn document(
    [start, record, between, end]: [&str; 4],
    is_even: bool,
    is_kept: impl Fn(usize) -> bool,
) -> String {
    let write = |nth: usize| {
        let ([word, grid, answer], space) =
            (values(nth), if is_even || nth.is_multiple_of(2) { "" } else { " " });
        let record = record.replace('~', space).replace("$n", &nth.to_string());
        record.replace("$w", &word).replace("$p", &grid).replace("$s", &answer)
    };
    format!(
        "{start}{}{end}",
        (1..=RECORDS).filter(|&nth| is_kept(nth)).map(write).collect::<Vec<_>>().join(between)
    )
}

#[track_caller]
fn assert_alike(found: &Audit, expected: &Audit, what: &str) {
    let first_difference = found.findings.iter().zip(&expected.findings).find(|(a, b)| a != b);
    assert_eq!(first_difference, None, "{what}");
    assert_eq!(found.summary["inputs"], expected.summary["inputs"], "{what}");
    assert_eq!(found.findings.len(), expected.findings.len(), "{what}");
}

#[test]
#[ignore = "slow; scripts/test runs it"]
fn a_run_gives_the_findings_and_the_copy_that_the_scanner_does() {
    for syntax in SYNTAXES {
        let expected = Folder::with("bank", document(syntax, false, |_| true)).audit("bank");
        assert_eq!(expected.summary["records"], RECORDS, "{syntax:?}");
        assert!(expected.findings.len() > 150 && expected.findings[0]["id"] == "1", "{syntax:?}");

        let folder = Folder::with("bank", document(syntax, true, |_| true));
        for flags in ["--threads 1", "--threads 5 --chunk-size 5000 --no-mmap", "--clean out/"] {
            assert_alike(&folder.audit(&format!("bank {flags}")), &expected, &format!("{syntax:?} {flags}"));
        }
        let failed: Vec<_> =
            expected.findings.iter().map(|finding| finding["record"].as_u64().unwrap()).collect();
        let kept = document(syntax, true, |nth| !failed.contains(&(nth as u64)));
        let after_count = |text: &str| text[text.find("puzzle").unwrap()..].to_owned();
        assert!(after_count(&folder.read("out/bank")) == after_count(&kept), "{syntax:?}");
    }
}

#[test]
fn a_run_is_cut_alike_in_both_passes_of_matching() {
    let [even, uneven] = [true, false].map(|is_even| {
        Folder::with("bank", document(SYNTAXES[0], is_even, |_| true))
            .audit("bank --duplicates --match exact --threads 4")
    });
    assert_alike(&even, &uneven, "duplicates");
}

#[test]
fn a_run_hides_nothing_that_follows_it() {
    let (sound, folder) = (document(SYNTAXES[1], true, |nth| nth < RECORDS), Folder::new());
    let cut = &sound[..sound.len() * 4 / 5];
    for (text, words) in [(&sound[..], "13,999"), (cut, "cut short")] {
        folder.write("bank", text);
        folder.run("check bank").assert_refused(words);
    }
    let mut records: Vec<String> =
        document(SYNTAXES[0], true, |_| true).split("},").map(Into::into).collect();
    records[RECORDS * 4 / 5] += r#","arrows":[{"sum":3,"cells":[0,1]}]"#;
    folder.write("bank", records.join("},"));
    folder.run("check bank").assert_refused("arrows");
}

#[test]
fn solutions_below_their_puzzles_are_paired_alike_however_the_lines_are_cut() {
    let pair = |nth: usize| match nth % 97 {
        5 => format!("{}\n", puzzle(1)),
        20 => format!("{}\n", solution(1)),
        40 => format!("{}\n{}\n", &puzzle(2)[1..], solution(2)),
        60 => format!("{}\n\n{}\n", puzzle(3), solution(4)),
        80 => format!("{}\n{}\n", puzzle(5), solution(6)),
        _ => format!("{}\n{}\n", puzzle(nth % 40), solution(nth % 40)),
    };
    let text: String = (0..970).map(pair).collect();
    let found = crate::support::audit(&text, "");
    assert_eq!((&found.summary["records"], &found.summary["failed"]), (&970.into(), &50.into()));
    assert_eq!(found.places()[..2], ["11 bad-solution", "40 malformed"]);

    let folder = Folder::with("bank", text);
    folder.audit("bank --clean clean.txt --chunk-size 9000");
    let is_sound = |nth: &usize| ![5, 20, 40, 60, 80].contains(&(nth % 97));
    let lines = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    assert_eq!(
        lines(&folder.read("clean.txt")),
        lines(&(0..970).filter(is_sound).map(pair).collect::<String>())
    );
}

#[test]
fn a_ruined_line_that_starts_like_a_puzzle_is_not_cut_from_the_puzzle_above() {
    let pairs = crate::support::each(|_, puzzle, solution| format!("{puzzle}\n{solution}\n"));
    let ruined = format!("{} {}", puzzle(1), "\0".repeat(64));
    let text = format!("{pairs}{}\n{ruined}\n{pairs}", puzzle(0));
    crate::support::audit(text, "").assert(81, &["81 bad-solution"]);
}

/// Chunks of one line hold no whole grid, so [`audit`](crate::support::audit) also reads each line by itself.
#[test]
fn a_grid_that_is_drawn_otherwise_is_read_line_by_line() {
    let draw = |nth: usize| {
        let row =
            |row: &[u8]| row.chunks(3).map(String::from_utf8_lossy).collect::<Vec<_>>().join(" | ") + "\n";
        let bands =
            puzzle(nth % 40).as_bytes().chunks(27).map(|band| band.chunks(9).map(row).collect::<String>());
        format!("Grid {nth:03}\n{}", bands.collect::<Vec<_>>().join("----+-----+----\n"))
    };
    let (mut text, model) = ((0..150).map(draw).collect::<String>().into_bytes(), draw(7).into_bytes());
    for (at, byte) in (0..model.len()).flat_map(|at| b"\n7a".map(|byte| (at, byte))) {
        text.extend([&model[..at], &[byte], &model[at + 1..], draw(at).as_bytes()].concat());
    }
    assert!(crate::support::audit(text, "").summary["failed"].as_u64().unwrap() > 200);
}
