use std::fs;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Folder, conflict, each, finish, puzzle};

fn generate(folder: &Folder, name: &str, flags: &str) {
    assert_eq!(folder.run(&format!("generate -o {name} {flags}")).status, 0);
}

#[track_caller]
fn add(folder: &Folder, args: &str) {
    let outcome = folder.run(&format!("index add {args}"));
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
}

fn info(folder: &Folder, index: &str) -> Value {
    folder.run(&format!("index info {index} --json")).json()
}

fn bytes(folder: &Folder, name: &str) -> Vec<u8> {
    fs::read(folder.path(name)).unwrap()
}

fn transposed(grid: &str) -> String {
    (0..81).map(|cell| char::from(grid.as_bytes()[cell % 9 * 9 + cell / 9])).collect()
}

#[test]
#[ignore = "slow; scripts/test runs it"]
fn findings_are_those_that_the_files_give() {
    let folder = Folder::new();
    generate(&folder, "large", "--count 9000 --seed 1 --damage 0.001");
    let large = folder.read("large");
    let named = large
        .lines()
        .zip(0..)
        .map(|(grid, nth)| format!("{},{grid}\n", ["", "é"][nth % 7 / 2 % 2].repeat(nth % 5)));
    folder.write("named.csv", format!("id,puzzle\n{}", named.skip(4000).collect::<String>()));
    folder.write("few", each(|_, puzzle, _| format!("{puzzle}\n{puzzle}\n")));
    folder.write("other", format!("{}\n", puzzle(3)));
    let old = large.lines().step_by(2).filter(|line| line.len() == 81).map(str::to_owned);
    let new = each(|nth, puzzle, _| format!("{}\n", [puzzle.to_owned(), transposed(puzzle)][nth % 2]));
    folder.write("tonight", format!("{new}{}\n{new}{}", conflict(1), old.collect::<Vec<_>>().join("\n")));

    // So little memory cuts the sources into segments, and the lookups into rounds.
    for (kind, memory) in
        [("exact", "100K"), ("equivalent", "100K"), ("equivalent", "1G"), ("solution", "1G")]
    {
        let (flags, index) = (
            format!("--match {kind} --memory {memory} --allow-partial-reference"),
            format!("{kind}{memory}"),
        );
        add(&folder, &format!("{index} named.csv {flags}"));
        add(&folder, &format!("{index} few large {flags}"));
        let audit = |references: &str| {
            folder.audit(&format!("tonight --duplicates --against other {references} {flags}"))
        };
        let [ours, theirs] =
            [&format!("--against {index}"), "--against named.csv --against few --against large"].map(
                |references| {
                    let mut audit = audit(references);
                    // An index keeps no grids.
                    for finding in audit.findings.iter_mut().filter(|_| kind != "exact") {
                        finding
                            .as_object_mut()
                            .unwrap()
                            .retain(|key, _| !["twin", "transformation"].contains(&key.as_str()));
                    }
                    audit
                },
            );
        assert!(theirs.summary["findings"]["overlap"].as_u64().unwrap() >= 40);
        assert_eq!(
            (ours.findings, &ours.summary["reference_records"]),
            (theirs.findings, &theirs.summary["reference_records"])
        );
    }
}

/// The fixture was written by the first release that has indexes. Never write it again.
#[test]
fn an_index_of_version_1_still_opens() {
    let folder = Folder::with("bank.csv", include_bytes!("../fixtures/index-1/bank.csv"));
    folder.write("exact", include_bytes!("../fixtures/index-1/exact.index"));
    folder.write("equivalent", include_bytes!("../fixtures/index-1/equivalent.index"));
    folder.write("solution", include_bytes!("../fixtures/index-1/solution.index"));
    folder.write("new", puzzle(0));
    for kind in ["exact", "equivalent", "solution"] {
        for kernel in ["scalar", "auto"] {
            let audit = folder.audit(&format!("bank.csv --against {kind} --match {kind} --kernel {kernel}"));
            assert_eq!(audit.findings.len(), 24);
            for finding in audit.findings {
                assert_eq!(
                    finding["matches"],
                    json!({"path": "bank.csv", "record": finding["record"], "id": finding["id"]})
                );
            }
        }
        add(&folder, &format!("{kind} bank.csv new"));
        let info = info(&folder, kind);
        assert_eq!(
            [&info["schema"], &info["match"], &info["records"]],
            [&json!(1), &json!(kind), &json!(25)]
        );
    }
}

#[test]
fn the_first_night_works_and_an_add_can_be_repeated() {
    let folder = Folder::with("bank", each(|_, puzzle, _| format!("{puzzle}\n")));
    add(&folder, "index");
    folder.run("check bank --against index").assert_says(0, "the index is empty");
    add(&folder, "index bank");
    let once = bytes(&folder, "index");
    folder.write("nothing.csv", "id,puzzle\n");
    folder
        .run("index add index ./bank bank nothing.csv")
        .assert_says(0, "0 records added, 40 records in all");
    assert_eq!(bytes(&folder, "index"), once);

    // The same name, on another night.
    folder.write("bank", format!("{:.<81}", "123"));
    add(&folder, "index bank");
    let info = info(&folder, "index");
    let counts: Vec<_> =
        info["sources"].as_array().unwrap().iter().map(|source| &source["records"]).collect();
    assert_eq!((counts, &info["records"]), (vec![&json!(40), &json!(1)], &json!(41)));
    assert_eq!(folder.names(), ["bank", "index", "nothing.csv"]);
}

#[test]
fn what_is_refused_changes_nothing() {
    let folder = Folder::with("bank", format!("{}\n", puzzle(0)));
    folder.write("bad", format!("{}\n{}\n", puzzle(1), conflict(1)));
    folder.write("small", "12..34..........\n");
    add(&folder, "index bank --match exact");
    let before = bytes(&folder, "index");
    for (args, words) in [
        ("index add index small bad", "bad: record 2 cannot be compared"),
        ("index add index small missing", "missing"),
        ("index add index small --match equivalent", "the index is for --match exact"),
        ("index add index index", "would overwrite an input"),
        ("index add bank small", "this is not a sudoku-audit index"),
        ("index add new small bad", "cannot be compared"),
        ("index info new", "new"),
        ("check bank --against index", "the index is for --match exact"),
        ("check small --against index --match exact", "no 4×4 grids"),
        ("check bank --against index --match exact --clean index", "would overwrite an input"),
        ("check index", "this is an index"),
    ] {
        folder.run(args).assert_refused(words);
    }
    assert_eq!((bytes(&folder, "index"), folder.names().len()), (before, 4));
}

#[test]
fn any_damage_is_an_error() {
    let folder = Folder::with("a.csv", format!("id,puzzle\nx,{}\n", puzzle(0)));
    folder.write("b", puzzle(1));
    add(&folder, "index a.csv b");
    let sound = bytes(&folder, "index");
    let mut options = sudoku_audit::Options::default();
    options.checks.against.push(folder.path("index"));
    for at in 0..sound.len() {
        let mut flipped = sound.clone();
        flipped[at] ^= 1 << (at % 8);
        for damaged in [&flipped, &sound[..at]] {
            folder.write("index", damaged);
            let summary = sudoku_audit::audit(&[folder.path("b")], &options, |_| {});
            assert_eq!(summary.status, sudoku_audit::Status::Error, "{at}");
            assert!(sudoku_audit::index::info(folder.path("index")).is_err(), "{at}");
        }
    }
    folder.run("index add index b").assert_refused("damaged");
}

#[test]
fn adds_at_once_lose_nothing_and_checks_run_meanwhile() {
    let folder = Folder::new();
    (0..8).for_each(|nth| generate(&folder, &format!("part{nth}"), &format!("--count 2000 --seed {nth}")));
    let spawn = |nth: usize| {
        folder.command(&format!("index add index part{} --match exact", nth % 8)).spawn().unwrap()
    };
    let mut adds: Vec<_> = (0..12).map(spawn).collect();
    while adds.iter_mut().any(|add| add.try_wait().unwrap().is_none()) {
        if folder.path("index").exists() {
            let summary = folder.run("check part3 --against index --match exact --json").json();
            assert!(
                summary["complete"] == true && [json!(0), json!(2000)].contains(&summary["failed"]),
                "{summary}"
            );
        }
    }
    assert!(adds.into_iter().all(|add| finish(add).status == 0));
    assert_eq!(info(&folder, "index")["records"], 16000);
    let all = folder
        .run("check part0 part1 part2 part3 part4 part5 part6 part7 --against index --match exact --json");
    assert_eq!(all.json()["failed"], 16000);
}

/// An index of `old`, and the bytes that it has before and after `new` is added.
fn before_and_after(folder: &Folder) -> [Vec<u8>; 2] {
    generate(folder, "old", "--count 300 --seed 1");
    generate(folder, "new", "--count 10000 --seed 2");
    ["old", "new"].map(|name| {
        add(folder, &format!("index {name} --match exact --memory 100K"));
        bytes(folder, "index")
    })
}

/// Says whether the add had taken effect. Either way, the next one must complete it.
#[track_caller]
fn assert_whole(folder: &Folder, len_after: usize) -> bool {
    let overlap =
        || folder.run("check old new --against index --match exact --json").json()["failed"].clone();
    let records = info(folder, "index")["records"].clone();
    assert!((records == 300 || records == 10300) && records == overlap(), "{records}");
    add(folder, "index new --memory 100K");
    assert_eq!((overlap(), bytes(folder, "index").len()), (json!(10300), len_after));
    records == 10300
}

#[test]
#[ignore = "slow; scripts/test runs it"]
fn an_add_that_is_killed_leaves_the_index_whole() {
    let folder = Folder::new();
    let [before, after] = before_and_after(&folder);
    let start = |before: &[u8]| {
        folder.write("index", before);
        (folder.command("index add index new --memory 100K").spawn().unwrap(), Instant::now())
    };
    let (add, started) = start(&before);
    let whole_time = (finish(add), started.elapsed()).1;
    let mut lost = 0;
    for step in 0..40 {
        let (mut add, started) = start(&before);
        // Half of the kills are spread over the run. The others wait for the index to grow, which is brief.
        let has_grown = || fs::metadata(folder.path("index")).unwrap().len() > before.len() as u64;
        while step % 2 == 1 && !has_grown() && started.elapsed() < 10 * whole_time {}
        std::thread::sleep(if step % 2 == 1 {
            Duration::from_micros(20) * step
        } else {
            whole_time * step / 40
        });
        add.kill().and_then(|()| add.wait()).unwrap();
        lost += usize::from(!assert_whole(&folder, after.len()));
    }
    assert!(lost > 0);
    assert_eq!(folder.names(), ["index", "new", "old"]);

    // No timing can choose the byte at which a write stops, so those files are made.
    for len in [before.len() + 1, before.len() + 24, after.len() / 2, after.len() - 1, after.len()] {
        folder.write("index", [&before, &after[before.len()..len]].concat());
        assert!(!assert_whole(&folder, after.len()));
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_index_as_it_was() {
    let folder = Folder::new();
    let [before, after] = before_and_after(&folder);
    // The first limit stops the staging file, and the second the index itself.
    for limit in [before.len() + 1024, after.len() - 1024] {
        folder.write("index", &before);
        let script = format!("ulimit -f {}; exec \"$0\" index add index new --memory 100K", limit / 1024);
        let mut shell = std::process::Command::new("bash");
        let output = shell
            .args(["-c", &script, crate::support::BINARY])
            .current_dir(folder.path(""))
            .output()
            .unwrap();
        assert!(
            output.status.code() == Some(2) && output.stderr.starts_with(b"sudoku-audit: index: "),
            "{output:?}"
        );
        assert_eq!((bytes(&folder, "index"), folder.names().len()), (before.clone(), 3));
    }
}

#[test]
fn keys_that_outgrow_the_memory_are_looked_up_in_rounds() {
    let folder = Folder::new();
    folder.run("generate --count 30000 -o bank.txt");
    folder.run("index add accepted.index bank.txt --match exact --memory 1M");
    let flags = "--match exact --memory 1M --threads 3 --chunk-size 8K --json";
    let summary = folder.run(&format!("check bank.txt --against accepted.index {flags}")).json();
    assert_eq!(summary["findings"]["overlap"], 30_000);
}
