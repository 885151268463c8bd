use std::collections::HashMap;

use crate::support::{Folder, audit, check, conflict, puzzle, solution};

/// Turns a grid half round and swaps two digits.
fn disguised(grid: &str) -> String {
    grid.chars()
        .rev()
        .map(|cell| match cell {
            '1' => '2',
            '2' => '1',
            other => other,
        })
        .collect()
}

#[test]
fn the_three_kinds_of_match() {
    let p = puzzle(0);
    let lines = [
        p,
        puzzle(1),
        &p.replace('.', "0"),
        &disguised(p),
        solution(0),
        &".".repeat(81),
        &conflict(1),
        &conflict(1),
    ]
    .join("\n");
    let conflicts = ["7 conflict", "8 conflict"];
    audit(&lines, "--duplicates --match exact").assert(8, &[&["3 duplicate"], &conflicts[..]].concat());
    let equivalent = audit(&lines, "--duplicates");
    equivalent.assert(8, &[&["3 duplicate", "4 duplicate"], &conflicts[..]].concat());
    assert_eq!(equivalent.findings[1]["matches"], serde_json::json!({"path": "input", "record": 1}));
    audit(&lines, "--duplicates --match solution").assert(
        8,
        &[&["3 duplicate", "4 duplicate", "5 duplicate", "6 not-compared"], &conflicts[..]].concat(),
    );
    check(&lines, "--match exact").assert_refused("nothing to match");
}

#[test]
fn other_sizes() {
    let small = "1..4.4..2..3..2.\n.2..3..2..4.4..1\n1234341221434321\n";
    audit(small, "--duplicates --match exact").assert(3, &[]);
    audit(small, "--duplicates").assert(3, &["2 duplicate"]);
    audit(small, "--duplicates --match solution").assert(3, &["2 duplicate", "3 duplicate"]);
    let large = format!("{:.<256}\n", "1G").repeat(2);
    audit(&large, "--duplicates --match exact").assert(2, &["2 duplicate"]);
    check(&large, "--duplicates").assert_refused("use --match exact");
}

#[test]
fn no_leakage_check_passes_without_comparing() {
    let folder = Folder::with("test", format!("{}\n{}\n{0}\n", puzzle(0), puzzle(1)));
    folder.write("train", format!("id,puzzle\n1,{}\n2,{}\n", puzzle(5), disguised(puzzle(0))));
    folder.write("other", puzzle(6));
    let audit = folder.audit("test --against other --against train --duplicates");
    audit.assert(3, &["1 overlap", "3 duplicate", "3 overlap"]);
    assert_eq!(
        (audit.message(0), &audit.summary["reference_records"]),
        ("equivalent to id 2, record 2 of train", &3.into())
    );

    folder.write("empty", "");
    folder.write("damaged", format!("{}\n{}\n", puzzle(1), conflict(1)));
    folder.write("cut", format!("[\"{}\",", puzzle(7)));
    folder.write("small", "1234341221434321");
    for (reference, words) in [
        ("empty", "no records"),
        ("missing", "missing"),
        ("cut", "cut short"),
        ("damaged", "record 2 cannot be compared"),
        ("small", "no 9×9"),
    ] {
        folder.run(&format!("check test --against {reference}")).assert_refused(words);
    }
    folder.audit("test --against damaged --allow-partial-reference").assert(3, &["2 overlap"]);
}

#[test]
#[ignore = "slow; scripts/test runs it"]
fn results_are_the_same_at_any_budget() {
    let folder = Folder::new();
    let (generated, mut random) = (folder.run("generate --count 30000").stdout, fastrand::Rng::with_seed(1));
    let pool: Vec<&str> = generated.lines().collect();
    let lines: Vec<&str> = (0..50_000).map(|_| pool[random.usize(..pool.len())]).collect();
    let (mut firsts, mut expected) = (HashMap::new(), Vec::new());
    for (record, line) in (1u64..).zip(&lines) {
        let first = *firsts.entry(line).or_insert(record);
        expected.extend((first != record).then_some((Some(record), Some(first))));
    }
    let text = lines.join("\n");
    folder.write("dump", &text);
    for args in ["dump", "dump --memory 1K --threads 5", "- --memory 1M --threads 1"] {
        let findings =
            folder.audit_piped(&format!("{args} --duplicates --match exact"), text.as_bytes()).findings;
        let pairs: Vec<_> = findings
            .iter()
            .map(|finding| (finding["record"].as_u64(), finding["matches"]["record"].as_u64()))
            .collect();
        assert!(pairs == expected, "{args}");
    }
    assert_eq!(folder.names(), [".findings", "dump"]);
}
