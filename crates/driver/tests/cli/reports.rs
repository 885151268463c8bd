//! What people read: the summary, help, Markdown, annotations and the tables of `bench`.

use crate::support::{Folder, check, conflict, each, puzzle};

#[test]
fn the_summary_gives_each_count_once() {
    let bank = format!("{}\n{}\n{}\n", conflict(1), conflict(2), puzzle(0));
    check(&bank, "--allow conflict=1").assert_says(1, "  conflict            2  1 over the limit of 1\n");
    let folder = Folder::with("bank", &bank);
    folder.run("check bank --write-baseline known");
    folder.write("bank", bank + &conflict(3));
    folder
        .run("check bank --baseline known --report a.html")
        .assert_says(1, "3  1 new, 1 over the limit of 0\n");
    let page = folder.read("a.html");
    let lead = &page[page.find("<header").unwrap()..page.find("</header>").unwrap()];
    for words in [
        "conflict:</b> 1 new finding, 1 over the limit of 0",
        "A digit repeats",
        "1 new finding, 0 fixed, and 2",
    ] {
        assert!(lead.contains(words), "{words}: {lead}");
    }
}

#[test]
fn a_finding_lists_three_conflicts_and_marks_all() {
    let found = crate::support::audit("1".repeat(81), "--symbols digits");
    assert!(found.message(0).ends_with("; and 24 more conflicts"), "{}", found.message(0));
    assert_eq!(found.findings[0]["cells"].as_array().unwrap().len(), 81);
}

#[test]
fn help_is_short_and_its_examples_can_be_pasted() {
    let help = |args: &str| {
        String::from_utf8(Folder::new().command(args).env("COLUMNS", "80").output().unwrap().stdout).unwrap()
    };
    for command in ["", "check", "show", "stats", "export", "index", "generate", "bench"] {
        let text = help(&format!("{command} -h"));
        let examples = text.split("Examples:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
        examples.for_each(|line| {
            assert!(line.starts_with("  sudoku-audit ") && line.len() > 20, "{command}: {line}")
        });
    }
    let short = Folder::new().run("check -h").stdout;
    assert!(short.lines().count() <= 40, "{short}");
    assert!(!short.contains("--delimiter") && help("check --help").contains("--delimiter"));
}

#[test]
fn annotations_name_the_line_and_stay_one_command_each() {
    let folder = Folder::with(
        "a,b:c%.csv",
        format!("id,puzzle\n\"x\n::notice::y\",{}\n2,{}1\n", conflict(1), puzzle(0)),
    );
    let outcome = folder.run("check ./a,b:c%.csv --allow malformed=1 --report github:-");
    let lines: Vec<&str> = outcome.stdout.lines().collect();
    assert_eq!(lines[0], "::error title=sudoku-audit conflict::1 finding, 1 over the limit of 0");
    assert!(
        lines[1].starts_with("::warning file=a%2Cb%3Ac%25.csv,line=4,title=sudoku-audit malformed::"),
        "{lines:?}"
    );
    assert!(lines[2].starts_with("::error file=a%2Cb%3Ac%25.csv,line=2,") && lines.len() == 3, "{lines:?}");
    assert!(
        folder
            .run("check missing --report github:-")
            .stdout
            .starts_with("::error title=sudoku-audit error::missing")
    );
}

#[test]
fn markdown_leads_with_the_verdict_and_is_renewed_after_an_error() {
    let folder = Folder::with("bank", conflict(1));
    folder.run("check bank --report a.md");
    assert!(
        folder
            .read("a.md")
            .starts_with("## Sudoku audit: FAIL, findings in 1 of 1 record\n\nconflict: 1 finding")
    );
    folder.run("check missing --report a.md");
    assert!(folder.read("a.md").starts_with("## Sudoku audit: ERROR"));
}

#[test]
fn bench_gives_the_median_of_its_samples() {
    let folder = Folder::with(
        "bank",
        each(|nth, puzzle, _| if nth < 4 { format!("{puzzle}\n") } else { String::new() }),
    );
    let results = folder
        .run("bench bank --count 99 --runs 3 --threads 3 --json --report a.html --report a.json --report a.svg")
        .json();
    let rows = results["results"].as_array().unwrap();
    for row in rows {
        let mut samples: Vec<f64> = serde_json::from_value(row["samples"].clone()).unwrap();
        samples.sort_by(f64::total_cmp);
        let grids = row["grids_per_second"].as_f64().unwrap() * samples[1];
        assert!(samples.len() == 3 && (grids / row["grids"].as_f64().unwrap() - 1.0).abs() < 1e-9, "{row}");
    }
    let threads =
        std::collections::BTreeSet::from_iter(rows.iter().map(|row| row["threads"].as_u64().unwrap()));
    assert_eq!(Vec::from_iter(threads), [1, 3]);
    assert_eq!(folder.read("a.html").matches("<td class=\"bar\">").count(), rows.len());
    let (chart, version) = (folder.read("a.svg"), env!("CARGO_PKG_VERSION"));
    assert_eq!((chart.matches("<rect x=").count(), &results["version"]), (rows.len(), &version.into()));
    assert!(chart.contains(&format!("sudoku-audit {version}")) && chart.contains(">99</text>"), "{chart}");
    folder.run("bench bank --report bank.xml").assert_refused(".html, .md, .svg or .json");
    folder.run("bench bank --report md:bank").assert_refused("would overwrite an input");
}
