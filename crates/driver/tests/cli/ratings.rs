//! Difficulty and symmetry.

use serde_json::json;

use crate::support::{Folder, audit, check, conflict, solution};

/// Easter Monster, by JPF, which is rated 11.6.
const MONSTER: &str = "1.......2.9.4...5...6...7...5.9.3.......7.......85..4.7.....6...3...9.8...2.....1";

/// The first puzzle of the core's list that has this rating on the classic scale.
fn rated(rating: &str) -> &'static str {
    let mut lines = include_str!("../../../core/tests/core/rated.csv").lines();
    &lines.find(|line| line.split(',').nth(1) == Some(rating)).unwrap()[..81]
}

fn lines(ratings: &[&str]) -> String {
    ratings.iter().map(|rating| format!("{}\n", rated(rating))).collect()
}

fn labelled(rows: &[(&str, &str)]) -> String {
    rows.iter().fold("puzzle;label\n".to_owned(), |text, (rating, label)| {
        format!("{text}{};{label}\n", rated(rating))
    })
}

#[test]
fn bounds_are_inclusive_and_imply_uniqueness() {
    let text = format!(
        "{}{:.<81}\n{}\n{}\n",
        lines(&["1.5", "2.0", "4.2", "4.4", "9.2"]),
        "1",
        conflict(1),
        solution(0)
    );
    let found = audit(&text, "--min-rating 2 --max-rating 4.2");
    found.assert(
        8,
        &["1 too-easy", "4 too-hard", "5 too-hard", "6 multiple-solutions", "7 conflict", "8 too-easy"],
    );
    assert!(
        found.message(2).starts_with("rated 9.2, above 4.2; the hardest step is dynamic-chains"),
        "{}",
        found.message(2)
    );
    for (easier, harder) in [("7.5", "7.6"), ("8.3", "8.9"), ("8.9", "9.2")] {
        audit(lines(&[easier, harder]), &format!("--max-rating {easier}")).assert(2, &["2 too-hard"]);
        audit(lines(&[easier, harder]), &format!("--min-rating {harder}")).assert(2, &["1 too-easy"]);
    }
    let monster = audit(MONSTER, "--max-rating 9");
    assert!(
        monster.message(0).starts_with("rated >9.4, above 9.0; no technique up to 9.4"),
        "{}",
        monster.message(0)
    );
}

#[test]
fn the_evidence_is_a_step_that_the_solution_bears_out() {
    let folder = Folder::with("bank", lines(&["4.2", "2.3"]));
    let (findings, solved) =
        (folder.audit("bank --max-rating 2").findings, folder.run("export bank --fields solution").stdout);
    let is_right = |nth: usize, candidate: &serde_json::Value| {
        let [row, column, digit] = [0, 1, 2].map(|at| candidate[at].as_u64().unwrap() as usize);
        solved[82 * nth + 9 * (row - 1) + column - 1..].starts_with(&digit.to_string())
    };
    let (wing, single) = (&findings[0], &findings[1]);
    assert_eq!(
        [&wing["rating"], &wing["technique"], &single["technique"]],
        ["4.2", "xy-wing", "naked-single"]
    );
    assert_eq!(wing["cells"].as_array().unwrap().len(), 3);
    assert!(wing["removes"].as_array().unwrap().iter().all(|candidate| !is_right(0, candidate)));
    assert!(is_right(1, &single["places"]));
    let at = |nth: usize| single["places"][nth].as_u64().unwrap() as usize - 1;
    assert_eq!(single["position"].as_str().unwrap().as_bytes()[9 * at(0) + at(1)], b'.');
}

#[test]
fn stored_ratings_are_numbers_however_written() {
    let right = [
        ("4.2", "4.20"),
        ("4.2", "4,2"),
        ("4.2", "4.2f"),
        ("4.2", "ed = 4.2 / 1.2 / 1.2"),
        ("2.3", "2.30078125"),
        ("2.0", " 2 "),
        ("4.2", "4.199999809"),
        ("8.9", "9.1"),
        ("9.2", ">7.5"),
    ];
    let passed = audit(labelled(&right), "--rating-column label --strict");
    passed.assert(9, &[]);
    let wrong = [
        ("4.2", "4.4"),
        ("4.2", "4.25"),
        ("4.4", "4.5"),
        ("4.5", "4.4"),
        ("6.6", "hard"),
        ("6.6", ""),
        ("8.3", "NaN"),
        ("8.3", "inf"),
        ("8.3", "9.1"),
        ("9.2", "8.3"),
        ("8.3", ">8.3"),
        ("8.3", "ED=8.3/1.2/1.2/1.2"),
        ("8.3", "ED=8.3/1.5/1.2"),
        ("8.3", "ED=8.3/1.2/1.5"),
        ("8.3", "8.3/1.2"),
    ];
    assert_eq!(
        audit(labelled(&wrong), "--rating-column label").summary["findings"]["wrong-rating"],
        wrong.len()
    );
}

#[test]
fn ratings_above_the_closure_may_differ_by_the_tolerance() {
    let text = labelled(&[("4.5", "6.6"), ("8.3", "6.0"), ("6.6", "6.8"), ("6.6", "6.3"), ("8.3", "1500")]);
    let wrong = ["2 wrong-rating", "3 wrong-rating", "5 wrong-rating", "6 wrong-rating"];
    audit(&text, "--rating-column label").assert(5, &wrong);
    audit(&text, "--rating-column label --rating-tolerance 2.1").assert(5, &[wrong[1], wrong[3]]);
    assert_eq!(audit(&text, "--rating-column label --rating-tolerance 0").summary["failed"], 5);
    check(&text, "--rating-tolerance 0.5").assert_refused("needs --rating-column");
    check(&text, "--rating-column label --rating-tolerance nan").assert_refused("a number from 0 up");
    let text = labelled(&[("4.0", "4.2")]);
    audit(&text, "--rating-column label").assert(1, &["2 wrong-rating"]);
    audit(&text, "--rating-column label --scale exchange").assert(1, &[]);
}

#[test]
fn grades_cover_ranges() {
    let rows = [
        ("1.5", "Level.Easy"),
        ("2.0", "easy"),
        ("2.0", "2.0"),
        ("6.6", "2"),
        ("2.0", "évil"),
        ("8.3", "ÉVIL"),
        ("1.5", "eazy"),
        ("1.5", ""),
    ];
    let found = audit(
        labelled(&rows),
        "--grade-column label --grade easy=9.. --grade easy=..1.99 --grade 2=2..4.4 --grade évil=4.5..",
    );
    found.assert(8, &["3 wrong-grade", "5 wrong-grade", "6 wrong-grade", "8 wrong-grade", "9 wrong-grade"]);
    assert!(
        found.message(1).starts_with("rated 6.6, but \"2\" is 2.0 to 4.4")
            && found.message(3).contains("no --grade covers")
    );

    let text =
        labelled(&[("8.3", "a"), ("7.1", "a"), ("9.2", "a"), ("8.3", "b"), ("9.2", "c"), ("8.9", "c")]);
    audit(&text, "--grade-column label --grade a=8..9 --grade b=..7.5 --grade c=9..15")
        .assert(6, &["3 wrong-grade", "4 wrong-grade", "5 wrong-grade", "7 wrong-grade"]);
}

#[test]
fn labels_are_read_from_every_kind_of_text() {
    let rows = [(rated("1.5"), "easy", "1.5"), (rated("4.2"), "easy", "4.2"), (rated("2.0"), "easy", "2.3")];
    let text = |head: &str, row: &str, tail: &str| {
        let fill = |(puzzle, grade, rating): (&str, &str, &str)| {
            row.replace('P', puzzle).replace('G', grade).replace('R', rating)
        };
        format!("{head}{}{tail}", rows.map(fill).concat())
    };
    let files = [
        text("level,puzzle,ser\r\n", "\"G\",P,R\r\n", ""),
        text("", "{\"puzzle\": \"P\", \"about\": {\"level\": \"G\", \"ser\": R}}\n", ""),
        text("{\"all\": [", "{\"ser\": \"R\", \"puzzle\": \"P\", \"level\": \"G\"},\n", "]}"),
        text("const all = [", "{grid: 'P', level: 'G', ser: R},\n", "]"),
        text("puzzles:\n", "  - puzzle: \"P\"\n    level: G\n    ser: R\n", ""),
        text("<all>", "<game level='G'><grid>P</grid><ser>R</ser></game>", "</all>"),
        text("", "insert into bank (puzzle, level, ser) values ('P', 'G', R);\n", ""),
    ];
    let flags = "--grade-column level --grade easy=..2.3 --rating-column ser";
    for file in files {
        let found = audit(&file, flags).findings;
        let found: Vec<_> = found.iter().map(|finding| json!([finding["record"], finding["code"]])).collect();
        assert_eq!(found, [json!([2, "wrong-grade"]), json!([3, "wrong-rating"])], "{file}");

        let folder = Folder::with("bank", &file);
        folder.run(&format!("check bank {flags} --clean clean.csv"));
        folder.audit(&format!("clean.csv {flags}")).assert(1, &[]);
    }
}

#[test]
fn an_input_without_the_labels_does_not_pass() {
    let folder = Folder::with("a.csv", labelled(&[("1.5", "1.5")]));
    folder.write("b.js", format!("const all = ['{}']", rated("1.5")));
    folder.write("c.txt", lines(&["1.5"]));
    folder.write("d.xml", format!("<all label='1.5'><p>{0}</p><p>{0}</p></all>", rated("1.5")));
    for other in ["b.js", "c.txt", "d.xml"] {
        folder.run(&format!("check a.csv {other} --rating-column label")).assert_refused("--rating-column");
    }
}

#[test]
fn a_second_header_may_not_move_a_label() {
    let part =
        |header: &str| format!("puzzle,{header}\n{}", format!("{},1.5,1.5\n", rated("1.5")).repeat(2000));
    let audit = |text: String, flags: &str| Folder::with("bank", text).audit(&format!("bank {flags}"));
    audit(part("a,b") + &part("A,c"), "--rating-column a").assert(4000, &[]);
    audit(part("a,b") + &part("b,a"), "--rating-column a").assert(4001, &["2002 malformed"]);
}

#[test]
fn options_that_cannot_work_are_refused() {
    let cases = [
        ("--max-rating 12.1", "ends at 12.0"),
        ("--min-rating 13", "ends at 12.0"),
        ("--max-rating hard", "a rating is a number"),
        ("--min-rating 3 --max-rating 2", "no puzzle could pass"),
        ("--scale exchange", "nothing to rate"),
        ("--grade easy=..2", "needs --grade-column"),
        ("--grade-column label", "needs the ratings of each grade"),
        ("--grade-column label --grade easy=1-2", "NAME=LOW..HIGH"),
        ("--grade-column label --grade easy=3..2", "no rating lies within"),
        ("--rating-column puzzle", "the puzzle column already"),
        ("--grade-column none --grade easy=..2", "no column `none`"),
        ("--rating-column ser", "no column `ser`"),
    ];
    cases.into_iter().for_each(|(flags, why)| check(labelled(&[("1.5", "1.5")]), flags).assert_refused(why));
    let folder = Folder::with("small", "1..4.4..2..3..2.\n");
    for args in ["check small --max-rating 3", "export small --fields rating", "export small --fields depth"]
    {
        folder.run(args).assert_refused("only classic 9×9");
    }
    folder.run("show small --steps").assert_says(2, "only classic 9×9");
}

#[test]
fn the_configuration_takes_grades_and_symmetry() {
    let folder = Folder::with("bank", labelled(&[("1.5", "easy"), ("4.2", "hard")]));
    folder.write(
        "audit.toml",
        "symmetric = true\nmax-rating = 4\ngrade-column = 'label'\ngrade = {easy = '..1.2', hard = '2..'}",
    );
    let found = folder.audit("bank --config audit.toml --grade easy=..1.5");
    found.assert(2, &["2 asymmetric", "3 too-hard", "3 asymmetric"]);
}

#[test]
fn export_and_show_give_the_difficulty() {
    let folder = Folder::with("bank", format!("{}{:.<81}\n", lines(&["1.5", "4.2", "8.9"]), "1"));
    let exported = folder.run("export bank --fields rating,technique,depth").stdout;
    assert_eq!(
        exported,
        "rating,technique,depth\n1.5,hidden-single,0\n4.2,xy-wing,1\n8.9,dynamic-chains,1\n,,\n"
    );
    let lower = folder.run("export bank --fields rating,technique --rate-up-to 7.5").stdout;
    assert!(lower.contains("\n>7.5,\n"), "{lower}");
    folder.run("export bank --rate-up-to 9").assert_refused("does nothing");
    folder.run("show bank --record 2").assert_says(0, "rated 4.2 (xy-wing)");
    folder.run("show bank --record 2 --steps").assert_says(0, ". 4.2 xy-wing: ");
    folder.run("show bank --record 3 --steps").assert_says(0, ". 8.9 dynamic-chains: ");
    folder.run("show bank --record 4 --steps").assert_says(0, "no steps: the puzzle has several solutions");
}

#[test]
#[ignore = "slow; scripts/test runs it"]
fn hard_puzzles_are_rated_alike_on_any_number_of_threads() {
    let folder =
        Folder::with("bank", format!("{}{MONSTER}\n{}\n", lines(&["9.2", "2.0", "8.3"]), solution(0)));
    for threads in [1, 3] {
        let export = |flags: &str| folder.run(&format!("export bank --threads {threads} {flags}")).stdout;
        assert_eq!(export("--fields rating --rate-up-to 12"), "9.2\n2.0\n8.3\n11.6\n0.0\n");
        assert!(export("--fields rating,ep,ed").ends_with("8.3,1.2,1.2\n>9.4,>9.4,>9.4\n0.0,0.0,0.0\n"));
    }
    let stats = folder.run("stats bank --rate --rate-up-to 9 --json").json();
    assert_eq!(stats["ratings"], json!({"0.0": 1, "2.0": 1, "8.3": 1, ">9.0": 2}));
    let labels = format!(
        "puzzle,label\n{MONSTER},ED=11.6/11.6/10.8\n{MONSTER},ED=11.6/11.6/9.9\n{MONSTER},ED=11.5/11.7/10.8\n"
    );
    let found = audit(labels, "--rating-column label");
    found.assert(3, &["3 wrong-rating", "4 wrong-rating"]);
    assert!(found.message(0).starts_with("rated 11.6/11.6/10.8, but"), "{}", found.message(0));
}

#[test]
fn generated_puzzles_have_the_ratings_asked_for() {
    let (folder, bounds) = (Folder::new(), "--min-rating 1.5 --max-rating 2.0");
    let [one, three] = [1, 3].map(|threads| {
        folder.run(&format!("generate --count 600 --unique {bounds} --threads {threads}")).stdout
    });
    assert_eq!(one, three);
    folder.audit_piped(&format!("- --minimal --duplicates {bounds}"), one.as_bytes()).assert(600, &[]);
    folder.run("generate --count 1 --unique --max-rating 1.0").assert_refused("widen the range");
}

#[test]
fn the_report_draws_grades_as_text() {
    let folder = Folder::with("bank", labelled(&[("1.5", "<b>"), ("6.6", "<b>"), ("4.2", "<i>")]));
    folder.run("check bank --grade-column label --grade <b>=..2 --report page.html");
    let page = folder.read("page.html");
    assert!(
        page.contains("up to 2.0; 2 puzzles, 50.0% outside")
            && page.contains("title=\"6.6: 1\"><i class=\"wrong\"")
    );
    assert!(page.contains("Any other grade") && !page.contains("<b><b>") && !page.contains("<i>"));
}

#[test]
fn each_symmetry_passes_only_its_patterns() {
    let patterns = [
        ("half-turn", ".1............2."),
        ("quarter-turn", ".1.....23.....4."),
        ("mirror", ".12............."),
        ("mirror", ".1...........2.."),
        ("diagonal", ".1..2..........."),
        ("diagonal", ".1.........2...."),
        ("none", ".1.....2........"),
    ];
    let text: String = patterns.iter().map(|(_, pattern)| format!("{pattern}\n")).collect();
    for kind in ["any", "half-turn", "quarter-turn", "mirror", "diagonal"] {
        let has = |own: &str| {
            own == kind || (kind, own) == ("half-turn", "quarter-turn") || (kind == "any" && own != "none")
        };
        let failing = (1..)
            .zip(patterns)
            .filter(|(_, (own, _))| !has(own))
            .map(|(line, _)| format!("{line} asymmetric"));
        assert_eq!(audit(&text, &format!("--symmetric={kind}")).places(), failing.collect::<Vec<_>>());
    }
    assert_eq!(audit(&text, "--symmetric=mirror").findings[0]["cells"], json!([[1, 2], [4, 3]]));
}
