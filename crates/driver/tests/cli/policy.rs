use crate::support::{Folder, audit, check, conflict, each, puzzle};

/// 1,000 records, of which 3 conflict.
fn thousand() -> String {
    (0..1000).map(|nth| if nth % 300 == 299 { conflict(1) } else { puzzle(0).to_owned() } + "\n").collect()
}

#[test]
fn thresholds() {
    let text = thousand();
    check(&text, "--allow conflict=3").assert_says(0, "3  within the limit of 3");
    check(&text, "--allow conflict=1").assert_says(1, "3  2 over the limit of 1");
    check(&text, "--allow conflict=0.3%").assert_says(0, "PASS");
    check(&text, "--allow conflict=0.29%").assert_says(1, "1 over the limit of 0.29% (2)");
    check(&text, "--allow malformed=9").assert_says(1, "FAIL");
    assert_eq!(check(&text, "--allow conflict=3 --json").json()["findings"]["conflict"], 3);
    check(&text, "--allow conflict=3 --min-records 1001").assert_says(1, "1 short of the minimum of 1,001");
    check("", "--min-records 0").assert_says(0, "PASS");
    check(&text, "--allow conflcit=1").assert_refused("did you mean `conflict`?");
    check(&text, "--allow unsolvable=1").assert_refused("not checked");
    check(&text, "--allow bad-solution=1").assert_refused("no input stores");
}

#[test]
fn fail_fast_stops_at_the_first_finding_beyond_the_policy() {
    let text = format!("# bank\n{}", thousand());
    let stopped = audit(&text, "--fail-fast --allow conflict=1");
    stopped.assert(600, &["301 conflict", "601 conflict"]);
    assert_eq!(stopped.summary["complete"], false);
    assert_eq!(check(&text, "--fail-fast --allow conflict=1 --json").json()["records"], 600);
    check(&text, "--fail-fast --allow conflict=3").assert_says(0, "1,000 records");
    check(&text, "--fail-fast --allow conflict=1%").assert_refused("percentage");
    check(&text, "--fail-fast --clean out").assert_refused("every record");
}

#[test]
fn a_baseline_goes_by_content() {
    let (p, twin) = (puzzle(0), puzzle(0).chars().rev().collect::<String>());
    let folder = Folder::with("bank", [p, &conflict(2), "12\t\"3", &conflict(1), &twin].join("\n"));
    assert_eq!(folder.run("check bank --duplicates --write-baseline known").status, 1);
    let written = folder.read("known");
    assert!(
        written.starts_with(&format!("sudoku-audit baseline 1\nconflict\t{}\t1\n", conflict(1)))
            && written.lines().skip(1).is_sorted()
    );

    let mut lines = vec![
        twin.clone(),
        conflict(1).replace('.', "0"),
        puzzle(1).to_owned(),
        "12\t\"3".to_owned(),
        p.to_owned(),
    ];
    folder.write("bank", lines.join("\n"));
    folder
        .run("check bank --duplicates --baseline known")
        .assert_says(0, "baseline: 3 known, 0 new, 1 fixed");
    lines.push(conflict(1));
    folder.write("bank", lines.join("\n"));
    let outcome = folder.run("check bank --duplicates --baseline known");
    outcome.assert_says(1, "baseline: 3 known, 1 new, 1 fixed");
    assert!(outcome.stdout.starts_with("bank:6: conflict"));

    folder.write("known", "sudoku-audit baseline 2\n");
    folder.run("check bank --baseline known").assert_refused("version 2");
    folder.run("check bank --baseline missing").assert_refused("--baseline missing");
}

/// This is version 1 as it was released. It must keep opening.
#[test]
fn a_stored_baseline_opens() {
    let folder =
        Folder::with("bank", format!("puzzle,solution,clues\n{0},12,3\n{0},12,3\n1.3,,\n", conflict(1)));
    let grid = conflict(1);
    let entries = format!(
        "bad-solution\t{grid} \"12\"\t2\r\nclue-count\t{grid} \"3\"\t2\r\nconflict\t{grid}\t2\r\nmalformed\t\"1.3\"\t1\r\n"
    );
    folder.write("known", format!("sudoku-audit baseline 1\r\n{entries}"));
    folder.run("check bank --baseline known").assert_says(0, "7 known, 0 new, 0 fixed");
}

#[test]
fn configuration() {
    let folder = Folder::with("job/bank", each(|_, p, _| format!("{p}\n")) + &conflict(1) + "\n123");
    folder.write("other", puzzle(0));
    let config = "version = 1\ninputs = ['bank']\n[checks]\nunique = true\n[policy]\nmin_records = 2\n\
                  allow = { conflict = 1, malformed = '10%' }\n[output]\nreport = ['json:summary']\n";
    folder.write("job/audit.toml", config);
    folder.run("check --config job/audit.toml").assert_says(0, "multiple-solutions");
    assert!(folder.read("job/summary").contains("\"pass\""));
    let overridden = folder.run("check --config job/audit.toml --allow conflict=0");
    overridden.assert_says(1, "1  within the limit of 10%");
    folder
        .run("check --config job/audit.toml other --min-records 1 --unset unique")
        .assert_says(0, "uniqueness was not checked");

    let faults = [
        ("[checks]\nuniqe = true", "unknown key `uniqe`; did you mean `unique`?"),
        ("[polcy]", "did you mean `policy`?"),
        ("[policy.allow]\nmalfromed = 1", "did you mean `malformed`?"),
        ("[checks]\nunique = 'yes'", "true or false"),
        ("version = 2", "version 2"),
        ("\ninputs = [", "bad.toml: line 2"),
    ];
    for (text, words) in faults {
        folder.write("bad.toml", text);
        folder.run("check other --config bad.toml").assert_refused(words);
    }
}
