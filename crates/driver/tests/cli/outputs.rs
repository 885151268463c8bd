use std::time::{Duration, SystemTime};

use crate::support::{Folder, conflict, each, puzzle, solution};

#[test]
fn a_clean_copy_keeps_the_original_bytes() {
    type Line = fn(usize, &str) -> String;
    let formats: [(&str, Line); 3] = [
        ("", |nth, grid| format!("{grid} remark {nth}\r\n")),
        ("\u{feff}id;note;puzzle\r\n", |nth, grid| format!("{nth};\"a\nb\";{grid}\r\n")),
        ("", |nth, grid| format!("{{ \"n\": {nth}, \"puzzle\": \"{grid}\" }}\n")),
    ];
    for (header, line) in formats {
        let records = |keep: fn(bool) -> bool| {
            let record = |nth: usize, p: &str| line(nth, [p, &conflict(1), &p[1..]][nth % 7 % 3]);
            header.to_owned()
                + &each(|nth, p, _| if keep(nth % 7 % 3 == 0) { record(nth, p) } else { String::new() })
        };
        let folder = Folder::with("bank", records(|_| true));
        for input in ["bank", "- --chunk-size 100"] {
            let args = format!(
                "check {input} --clean clean --rejects rejects --allow conflict=99 --allow malformed=99"
            );
            assert_eq!(folder.pipe(&args, folder.read("bank").as_bytes()).status, 0);
            assert_eq!(
                (folder.read("clean"), folder.read("rejects")),
                (records(|is_clean| is_clean), records(|is_clean| !is_clean))
            );
        }
        folder.audit("clean").assert(17, &[]);
    }
}

#[test]
fn like_inputs_share_one_header_and_utf16_stays_utf16() {
    let utf16 = |text: String| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()
    };
    let folder = Folder::with("a", utf16(format!("id,puzzle\né,{}", puzzle(0))));
    folder.write("b", utf16(format!("id,puzzle\n2,{}\n3,{}\n", puzzle(0), puzzle(1))));
    assert_eq!(folder.run("check a b --duplicates --clean clean").status, 1);
    assert_eq!(
        std::fs::read(folder.path("clean")).unwrap(),
        utf16(format!("id,puzzle\né,{}\n3,{}\n", puzzle(0), puzzle(1)))
    );
}

#[test]
fn unlike_inputs_become_csv() {
    let folder = Folder::with("a", format!("rating,puzzle,solution\n5,{},{}\n", puzzle(0), solution(0)));
    folder.write("b", format!("[\"{}\",\n\"=SUM(1,2)\"]", puzzle(1)));
    folder.run("check a b --clean clean --rejects rejects").assert_says(1, "FAIL");
    let header = "puzzle,optional_solution,path,record,line";
    assert_eq!(
        folder.read("clean"),
        format!("{header},rating\n{},{},a,1,2,5\n{},,b,1,1,\n", puzzle(0), solution(0), puzzle(1))
    );
    assert_eq!(folder.read("rejects"), format!("{header},codes,rating\n\"'=SUM(1,2)\",,b,2,2,malformed,\n"));
    folder.audit("clean").assert(2, &[]);
}

#[test]
fn after_an_error_old_data_stays_and_reports_say_so() {
    let folder = Folder::with("bank", puzzle(0));
    let outputs = "--clean clean --rejects rejects --write-baseline known --report r.json --report r.prom --report r.xml --report r.html";
    for (inputs, words) in [
        ("bank missing", "missing"),
        ("bank --baseline missing", "missing"),
        ("bank --match exact", "--match"),
        ("bank --config missing", "missing"),
        ("bank --findings bank", "would overwrite an input"),
    ] {
        assert_eq!(folder.run(&format!("check bank {outputs}")).status, 0);
        ["clean", "rejects", "known"].iter().for_each(|name| folder.write(name, "yesterday"));
        folder.run(&format!("check {inputs} {outputs}")).assert_refused(words);
        assert_eq!(["clean", "rejects", "known"].map(|name| folder.read(name)), ["yesterday"; 3]);
        let marks = [
            ("r.json", "\"status\": \"error\""),
            ("r.prom", "{status=\"error\"} 1"),
            ("r.xml", "<error"),
            ("r.html", "ERROR"),
        ];
        assert!(marks.iter().all(|(name, mark)| folder.read(name).contains(mark)));
        assert_eq!(folder.names().len(), 8);
    }
}

#[test]
fn an_output_never_replaces_an_input_or_another_output() {
    let folder = Folder::with("d/bank", puzzle(0));
    std::fs::hard_link(folder.path("d/bank"), folder.path("hard")).unwrap();
    let mut clashes = vec![
        "d/bank --clean ./d/bank",
        "d --rejects hard",
        "hard --against d/bank --findings d/bank",
        "d --clean d/new",
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("d/bank", folder.path("soft")).unwrap();
        clashes.extend(["d/bank --clean soft", "soft --write-baseline hard"]);
    }
    for args in clashes {
        folder.run(&format!("check {args}")).assert_refused("input");
    }
    folder.run("export hard -o d/bank").assert_refused("input");
    folder.run("check hard --clean out --rejects d/../out").assert_refused("the same file");
    folder.run("check hard --json --findings -").assert_refused("standard output");
    assert_eq!(folder.read("d/bank"), puzzle(0));
}

#[test]
fn labels_and_the_start_are_in_the_summary() {
    let folder = Folder::with("bank", puzzle(0));
    folder.write("job.toml", "inputs = ['bank']\n[output]\nlabel = { bank = 'daily', site = 'a' }");
    let before = SystemTime::now() - Duration::from_secs(1);
    let summary = folder.audit("--config job.toml --label site=\"b\\ --report r.prom").summary;
    assert_eq!(summary["labels"], serde_json::json!({"bank": "daily", "site": "\"b\\"}));
    let started = humantime::parse_rfc3339(summary["started"].as_str().unwrap()).unwrap();
    assert!((before..=SystemTime::now()).contains(&started));
    let metrics = folder.read("r.prom");
    let mut samples = metrics.lines().filter(|line| !line.starts_with('#'));
    assert!(samples.all(|sample| sample.contains(r#"{bank="daily",site="\"b\\""#)), "{metrics}");
    for label in ["status=x", "a-b=x", "bank=", "__name__=x"] {
        folder.run(&format!("check bank --label {label}")).assert_refused("--label");
    }
}

#[test]
fn a_fault_in_the_configuration_still_renews_its_reports() {
    let folder =
        Folder::with("job.toml", "inputs = ['bank']\n[checks]\nuniqe = true\n[output]\nreport = 'r.json'");
    folder.write("r.json", "last night's pass");
    folder.run("check --config job.toml").assert_refused("uniqe");
    assert!(folder.read("r.json").contains("\"status\": \"error\""));
}

#[test]
fn a_command_line_that_cannot_be_parsed_still_renews_its_reports() {
    let folder = Folder::with("r.json", "last night's pass");
    folder.run("check bank --uniqe --report r.json").assert_refused("uniqe");
    assert!(folder.read("r.json").contains("\"status\": \"error\""));
}

#[test]
fn ordinary_mistakes_are_told_with_their_cure() {
    let folder = Folder::with("bank.csv", format!("puzzle\n{}\n", puzzle(0)));
    folder.write("audit.toml", "inputs = ['bank.csv']\n");
    for option in ["--report out/a.html", "--clean out/a.csv", "--history out/h"] {
        folder
            .run(&format!("check bank.csv {option}"))
            .assert_refused("folder for this output does not exist");
    }
    folder.run("check bank.csv --baseline known").assert_refused("--write-baseline creates it");
    folder.run("check audit.toml").assert_refused("give it with --config");
    folder.run("stats bank.csv --by level").assert_refused("--by: there is no column");
}

#[test]
fn a_solved_grid_among_puzzles_fails_a_strict_audit() {
    let puzzles = [0, 1, 2].map(puzzle).join("\n");
    let folder = Folder::with("bank.csv", format!("puzzle\n{puzzles}\n{}\n", crate::support::solution(3)));
    folder.run("check bank.csv --unique").assert_says(0, "the puzzle is solved already in 1 record");
    assert_eq!(folder.run("check bank.csv --unique --strict").status, 2);
    assert_eq!(folder.run("check bank.csv --unique --strict --ignore solved-grids").status, 0);
}
