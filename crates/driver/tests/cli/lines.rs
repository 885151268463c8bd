use sudoku_audit::sudoku_audit_core::Kernel;

use crate::support::{Folder, audit, check, conflict, each, puzzle, solution};

#[test]
fn every_line_is_a_record_or_is_skipped() {
    let (p, bad) = (puzzle(0), conflict(7));
    let lines = [
        format!("\u{feff}{p}"),
        String::new(),
        format!("#{:<80}", " a comment as long as a grid"),
        format!("  {p}\t"),
        format!("{p}\r"),
        p.replace('.', "0") + ",rated 9",
        p.replace('.', "-") + ";x",
        p.replace('.', "_") + "|x",
        p.replace('.', "*") + ":x",
        " \t\r".to_owned(),
        format!("{bad} a remark"),
        format!("{p}1"),
        format!("{p} {}", puzzle(1)),
        format!("{}\r{}", &p[..40], &p[41..]),
        p.to_owned(),
    ];
    let audit = audit(lines.join("\n"), "");
    audit.assert(12, &["11 conflict", "12 malformed", "13 malformed", "14 malformed"]);
    assert_eq!(audit.summary["inputs"][0]["skipped_lines"], 3);
    assert_eq!(audit.message(0), "7 appears twice in row 1 (r1c1, r1c9)");
    assert_eq!(audit.message(1), "expected 81 cells, found 82");
    assert!(audit.message(2).contains("second grid"));
    assert_eq!(audit.findings[0]["cells"], serde_json::json!([[1, 1], [1, 9]]));
}

#[test]
fn damage_that_keeps_the_stride_is_found_anywhere() {
    let p = puzzle(0);
    for at in [0, 1, 2, 5, 63, 64, 65, 66, 129] {
        let mut lines = vec![p.to_owned(); 140];
        (lines[at], lines[at + 1]) = (p[1..].to_owned(), format!("{p}."));
        lines[at + 5] = format!("{}\n{}", &p[..40], &p[41..]);
        lines[at + 8] = format!("#{}", "-".repeat(80));
        lines[at + 9] = format!("#{}", &p[1..]);
        let places = [1, 2, 6, 7, 11].map(|line| format!("{} malformed", at + line));
        audit(lines.join("\n"), "").assert(140, &places.each_ref().map(String::as_str));
    }
}

#[test]
fn an_overlong_line_costs_one_record() {
    let text = format!("{0}\n{1}\r\n{0}\n{2}\n{1}", puzzle(0), "1".repeat(5 << 20), conflict(1));
    let audit = audit(text, "");
    audit.assert(5, &["2 malformed", "4 conflict", "5 malformed"]);
    assert!(audit.message(0).contains("1 MiB"));
}

#[test]
fn counts_equal_what_was_planted_however_the_file_is_read() {
    let folder = Folder::new();
    for (recipe, checks) in [
        ("--count 9000", ""),
        ("--count 5000 --complete", "--complete"),
        ("--count 4200 --with-solutions", ""),
        ("--count 600 --unique", "--unique"),
    ] {
        let said =
            folder.run(&format!("generate {recipe} --damage 0.05 --seed 3 -o dump --threads 3")).stderr;
        assert_eq!(
            folder.run(&format!("generate {recipe} --damage 0.05 --seed 3 --threads 1")).stdout,
            folder.read("dump")
        );
        let found = audit(folder.read("dump"), checks);
        let counts = found.summary["findings"].as_object().unwrap().iter().filter(|(_, count)| **count != 0);
        let mut counts: Vec<String> = counts.map(|(code, count)| format!("{count} {code}")).collect();
        let (records, planted) = said.trim().split_once(": ").unwrap();
        let mut planted: Vec<&str> = planted.split(", ").collect();
        counts.sort();
        planted.sort();
        assert_eq!(counts, planted);
        assert_eq!(records, format!("planted faults in {} records", found.summary["failed"]));
        for kernel in Kernel::available() {
            let other = folder.run(&format!("check dump {checks} --json --kernel {}", kernel.name())).json();
            assert_eq!(
                (&other["findings"], &other["kernel"]),
                (&found.summary["findings"], &kernel.name().into())
            );
        }
    }
}

#[test]
fn generated_grids_are_varied_and_follow_the_seed() {
    let folder = Folder::new();
    let dump = folder.run("generate --count 500").stdout;
    assert_ne!(dump, folder.run("generate --count 500 --seed 1").stdout);
    assert!(dump.starts_with(&folder.run("generate --count 7").stdout));
    let distinct = |text: String| text.lines().collect::<std::collections::HashSet<_>>().len();
    assert!(distinct(folder.pipe("export --fields clues", dump.as_bytes()).stdout) > 20);
    assert!(
        distinct(
            folder
                .pipe(
                    "export --fields minlex",
                    folder.run("generate --count 64 --complete").stdout.as_bytes()
                )
                .stdout
        ) > 60
    );
}

#[test]
fn exit_statuses() {
    let folder = Folder::with("good", puzzle(0));
    folder.write("bad", conflict(1));
    folder.write("empty", "# nothing\n\n");
    assert_eq!(
        ["good", "bad", "good bad", "good --complete"]
            .map(|args| folder.run(&format!("check {args}")).status),
        [0, 1, 1, 1]
    );
    folder.run("check empty").assert_refused("empty: no records");
    folder.run("check").assert_refused("-: no records");
    folder.run("check - -").assert_refused("only once");
    folder.run("check good --kernel z80").assert_refused("scalar");
    let outcome = folder.run("check missing bad --json");
    outcome.assert_refused("sudoku-audit: missing: ");
    let summary = outcome.json();
    assert_eq!(
        (&summary["status"], &summary["complete"], &summary["failed"]),
        (&"error".into(), &false.into(), &1.into())
    );
}

#[test]
fn what_people_read() {
    let text = format!("{}\n", conflict(7)).repeat(25);
    let outcome = check(&text, "");
    outcome.assert_says(1, "input:1: conflict: 7 appears twice in row 1 (r1c1, r1c9)\n");
    for words in ["input:20:", "and 5 more findings", "read as lines", "uniqueness was not checked", "FAIL"] {
        outcome.assert_says(1, words);
    }
    assert!(!outcome.stdout.contains("input:21:") && !outcome.stdout.contains('\x1b'));
    check(&text, "--max-shown 2").assert_says(1, "and 23 more findings");
    check(&text, "--color always").assert_says(1, "\x1b[");
    let quiet = check(&text, "--quiet");
    assert_eq!((quiet.status, quiet.stdout + &quiet.stderr), (1, String::new()));
    assert_eq!(check(&text, "--findings -").stdout.lines().count(), 25);
}

#[test]
fn control_characters_are_escaped() {
    let outcome =
        check(format!("{}\n\x1b{}\n12\x1b[2J\u{202e} x\n", puzzle(0), &puzzle(0)[1..]), "--color always");
    outcome.assert_says(1, r"'\u{1b}' at r1c1");
    assert!(!outcome.stdout.contains("\x1b[2J") && !outcome.stdout.contains('\u{202e}'));
}

#[test]
fn show_marks_faults_without_colour() {
    let folder =
        Folder::with("bank", each(|nth, p, s| format!("{p},{}\n", if nth == 30 { solution(0) } else { s })));
    folder.run(&format!("show {}", conflict(7))).assert_says(1, " 1 |[7] .  . | .  .  . | .  . [7]|");
    folder.run(&format!("show {}", puzzle(0).replace('.', "-"))).assert_says(0, "a unique solution, minimal");
    let (empty, loose) = (".".repeat(81), solution(0).replacen(&solution(0)[..1], ".", 1));
    for (grid, facts, flag, code) in [
        (&empty, "several solutions", "--unique", "multiple-solutions: two solutions differ"),
        (&loose, "not minimal", "--minimal", "not-minimal: the solution stays"),
    ] {
        let unasked = folder.run(&format!("show {grid}"));
        unasked.assert_says(0, facts);
        assert!(!unasked.stdout.contains('['), "{}", unasked.stdout);
        folder.run(&format!("show {grid} {flag}")).assert_says(1, code);
    }
    folder.run(&format!("show {}", &puzzle(0)[1..])).assert_says(1, "expected 81 cells, found 80");
    let shown = folder.run("show bank --record 31");
    shown.assert_says(1, "solution-mismatch");
    assert!(shown.stdout.lines().last().unwrap().starts_with("fails: "), "{}", shown.stdout);
    folder.run("show bank --record 41").assert_refused("it has 40 records");
}

#[test]
fn bench_and_completions() {
    let folder = Folder::with("bank", each(|_, p, _| format!("{p}\n")) + &conflict(1));
    let results = folder.run("bench bank --count 200 --runs 2 --json").json();
    let methods: Vec<_> =
        results["results"].as_array().unwrap().iter().map(|row| row["method"].as_str().unwrap()).collect();
    assert!(
        ["rescan each unit", "hash sets", "u16 masks", "scalar kernel", "read floor"]
            .iter()
            .all(|name| methods.contains(name))
    );
    folder.run("bench --count 100").assert_says(0, "GB/s");
    folder.run("completions bash").assert_says(0, "--fail-fast");
    folder.run("check --help").assert_says(0, "Examples:");
}

#[test]
fn threads_are_capped_by_the_cores() {
    let most = 16 * std::thread::available_parallelism().unwrap().get();
    assert_eq!(check(puzzle(0), "--threads 1024 --json").json()["threads"], most.min(1024));
}

#[test]
fn quotes_are_paired_alike_however_the_rows_are_cut() {
    let rows = each(|_, puzzle, _| format!("a,{puzzle}\n"));
    let bank = |note: &str| format!("note,puzzle\n{rows}{note},{}\nz,{}\n", puzzle(0), conflict(1));
    // The quote of a line that a crash has ruined opens no field.
    let after_hole = format!("\"lost{}\n\"\ntwo\nlines\"", "\0".repeat(64));
    audit(bank(&after_hole), "").assert(43, &["42 malformed", "46 conflict"]);
    // One behind a byte order mark does.
    audit(bank("\u{feff}\"two\nlines\""), "").assert(42, &["44 conflict"]);
}
