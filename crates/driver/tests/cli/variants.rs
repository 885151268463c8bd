//! Variants, jigsaws and sizes.

use std::sync::LazyLock;

use serde_json::json;
use sudoku_audit::sudoku_audit_core::{Generator, Geometry, Size, Variant};

use crate::support::{Folder, audit, check, puzzle, solution};

const MAP: &str = "111222233114442233114552333114522633444555666774885699777855699778866699778888999";
const JIGSAW_5: &str = "aaabbaacbbdcccbddceeddeee";

fn variant(variant: Variant) -> Geometry {
    Geometry::new(Size::Nine).with_variant(variant).unwrap()
}

/// Minimal puzzles with their solutions.
fn pairs(geometry: &Geometry, count: usize) -> Vec<[String; 2]> {
    let mut generator = Generator::new(16);
    let pair = |_| {
        let solution = generator.solved(geometry).unwrap();
        [generator.puzzle(&solution, geometry).to_string(), solution.to_string()]
    };
    (0..count).map(pair).collect()
}

static X: LazyLock<Vec<[String; 2]>> = LazyLock::new(|| pairs(&variant(Variant::X), 5));
static HYPER: LazyLock<Vec<[String; 2]>> = LazyLock::new(|| pairs(&variant(Variant::HYPER), 5));
static JIGSAW: LazyLock<Vec<[String; 2]>> =
    LazyLock::new(|| pairs(&Geometry::from_regions(MAP.as_bytes()).unwrap(), 5));

fn lines(pairs: &[[String; 2]]) -> String {
    pairs.iter().map(|[puzzle, _]| format!("{puzzle}\n")).collect()
}

/// A grid with a 5 in each of these cells.
fn fives(cells: [usize; 2]) -> String {
    (0..81).map(|cell| if cells.contains(&cell) { '5' } else { '.' }).collect()
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}

#[test]
fn a_clash_is_named_by_its_unit() {
    // Enough for the vector kernels.
    let text = format!("{}\n{}\n{}\n", fives([0, 80]), fives([10, 30]), fives([2, 27])).repeat(20);
    audit(&text, "").assert(60, &[]);
    let regions = format!("--regions {MAP}");
    for (flags, first, words) in
        [("--variant x", 1, "diagonal 1"), ("--variant hyper", 2, "window 1"), (&regions, 3, "region 1")]
    {
        let found = audit(&text, flags);
        assert!(
            found.message(0).contains(words) && found.findings[0]["line"] == first,
            "{flags}: {}",
            found.message(0)
        );
    }
    let finding = &audit(&text, &format!("--variant x,hyper {regions}")).findings[0];
    assert_eq!(
        (&finding["variant"], finding["regions"].as_str().map(str::len)),
        (&json!("x,hyper"), Some(81))
    );
}

#[test]
fn each_record_may_have_its_own_rules_in_every_kind_of_text() {
    let bad_map = MAP.replacen('1', "2", 1);
    let rows = [
        (&X[0][0][..], &X[0][1][..], "Diagonal", ""),
        (&JIGSAW[0][0], &JIGSAW[0][1], "jigsaw", MAP),
        (puzzle(0), solution(0), "", ""),
        (&HYPER[0][0], &HYPER[0][1], "WINDOKU", ""),
        (puzzle(2), solution(2), "jigsaw", ""),
        (&JIGSAW[1][0], &JIGSAW[1][1], "", &bad_map),
        (&JIGSAW[2][0], &JIGSAW[2][1], "", &MAP[1..]),
        (&X[1][0], &X[1][1], "classic", ""),
    ];
    let text = |head: &str, row: &str, tail: &str| {
        let fill = |(p, s, v, r): (&str, &str, &str, &str)| {
            row.replace("$p", p).replace("$s", s).replace("$v", v).replace("$r", r)
        };
        format!("{head}{}{tail}", rows.map(fill).concat())
    };
    let files = [
        text("regions,puzzle,variant,solution\n", "$r,$p,$v,$s\n", ""),
        text(
            "",
            r#"{"puzzle": "$p", "rules": "$v", "areas": "$r", "solution": "$s"}
"#,
            "",
        ),
        text("[", r#"{"puzzle": "$p", "solution": "$s", "variant": ["$v"], "regions": "$r"},"#, "]"),
        text("const all = [", "{grid: '$p', variant: '$v', regions: '$r', solution: '$s'},\n", "]"),
        text(
            "<all>",
            "<game variant='$v' regions='$r'><grid>$p</grid><solution>$s</solution></game>",
            "</all>",
        ),
    ];
    for file in files {
        let found = audit(&file, "--minimal");
        let codes: Vec<String> = found
            .findings
            .iter()
            .map(|finding| format!("{} {}", finding["record"], finding["code"].as_str().unwrap()))
            .collect();
        assert_eq!(codes, ["5 malformed", "6 malformed", "7 malformed", "8 multiple-solutions"], "{file}");
        for (nth, words) in ["no region map", "should have 9 cells", "should have 81 cells, and has 80"]
            .into_iter()
            .enumerate()
        {
            assert!(found.message(nth).contains(words), "{}", found.message(nth));
        }
        let folder = Folder::with("bank", &file);
        folder.run("check bank --minimal --clean clean.csv");
        folder.audit("clean.csv --minimal --strict").assert(4, &[]);
    }
}

#[test]
fn an_unnamed_map_is_no_solution_and_a_letter_is_no_variant() {
    let letters = MAP.chars().map(|label| (label as u8 + 48) as char).collect::<String>();
    for map in [MAP, &letters] {
        let text: String =
            JIGSAW.iter().map(|[puzzle, solution]| format!("{puzzle}|{map}|{solution}|H\n")).collect();
        let found = audit(&text, "--unique --strict");
        found.assert(5, &[]);
        assert!(
            found.summary["inputs"][0]["read_as"]
                .as_str()
                .unwrap()
                .contains("solution in column 3, regions in column 2")
        );
        assert_eq!(audit(&text, "--regions-column none").summary["findings"]["bad-solution"], 5);
    }
}

#[test]
fn every_size_is_generated_and_audited() {
    let folder = Folder::new();
    let rules = [
        "--size 4 --variant hyper",
        "--box 3x2",
        "--size 6 --variant x",
        "--size 8",
        "--size 10",
        "--size 12",
        "--size 14",
        "--box 5x3",
        "--size 16 --variant x",
    ];
    for flags in rules {
        let made =
            folder.run(&format!("generate --count 40 --with-solutions --damage 0.3 {flags} -o bank.csv"));
        let without_size =
            if flags.starts_with("--size") { flags.splitn(3, ' ').nth(2).unwrap_or("") } else { flags };
        let found = folder.audit(&format!("bank.csv {without_size}"));
        for (count, code) in made
            .stderr
            .trim()
            .split(": ")
            .nth(1)
            .unwrap()
            .split(", ")
            .map(|kind| kind.split_once(' ').unwrap())
        {
            assert_eq!(found.summary["findings"][code].to_string(), count, "{flags}: {code}");
        }
    }
    for flags in ["--size 8 --variant x", "--variant x,hyper", "--box 3x2"] {
        folder.run(&format!("generate --count 9 --unique {flags} -o bank.txt"));
        folder.audit(&format!("bank.txt --minimal {flags}")).assert(9, &[]);
    }
}

#[test]
fn a_bank_has_one_size_unless_told_otherwise() {
    let [small, large] = [Size::Six, Size::Twelve]
        .map(|size| Generator::new(1).solved(&Geometry::new(size)).unwrap().to_string());
    let grids = [
        puzzle(0),
        &small,
        puzzle(1),
        &large,
        &small,
        puzzle(2),
        puzzle(3),
        puzzle(4),
        &format!("{:.<36}", "11"),
    ];
    let rows = |row: fn(usize, &str) -> String| {
        grids.iter().enumerate().map(|(id, grid)| row(id, grid)).collect::<String>()
    };
    let files = [
        rows(|_, grid| format!("{grid}\n")),
        format!("id,puzzle\n{}", rows(|id, grid| format!("{id},{grid}\n"))),
        format!(
            "[{}]",
            rows(|id, grid| format!("{},\n", json!({"id": id, "puzzle": grid.chars().collect::<Vec<_>>()})))
        ),
        format!("puzzles:\n{}", rows(|id, grid| format!("  - id: {id}\n    grid: '{grid}'\n"))),
    ];
    for (nth, file) in files.iter().enumerate() {
        let strict = audit(file, "").summary;
        assert!(
            strict["findings"]["malformed"] == 4
                && strict["notes"][0].as_str().unwrap().contains("would pass with --size any"),
            "{strict}"
        );
        let found = audit(file, "--size any --unique");
        assert_eq!(found.summary["inputs"][0]["sizes"], json!({"6": 3, "9": 5, "12": 1}), "{file}");
        assert_eq!((found.findings.len(), &found.findings[0]["code"]), (1, &json!("conflict")));
        assert_eq!(found.findings[0].get("id").is_some_and(|id| id == "8"), nth > 0);
        let twins = audit(file, "--size any --duplicates").summary;
        assert_eq!([&twins["findings"]["duplicate"], &twins["findings"]["not-compared"]], [1, 1]);
    }
}

#[test]
fn the_summary_names_the_option_that_would_help() {
    let tall = pairs(&Geometry::from_boxes(3, 2).unwrap(), 6);
    for (bank, flag) in [(&*X, "--variant x"), (&*HYPER, "--variant hyper"), (&tall, "--box 3x2")] {
        check(lines(bank), "--unique").assert_says(1, &format!("would pass with {flag}"));
        audit(lines(bank), &format!("--minimal {flag}")).assert(bank.len(), &[]);
    }
    let loose = format!("{:.<81}\n", "123").repeat(5);
    assert_eq!(audit(loose, "--unique").summary["notes"], json!([]));
}

#[test]
fn a_column_of_maps_may_start_late_or_be_damaged() {
    let (grid, clash) = (puzzle(0), fives([2, 27]));
    let late = format!("puzzle,layout\n{}{clash},{MAP}\n", format!("{grid},\n").repeat(300));
    audit(late, "").assert(301, &["302 conflict"]);
    audit(format!("puzzle,layout\n{grid},{}\n", &MAP[1..]), "").assert(1, &["2 malformed"]);
}

#[test]
fn a_reference_of_other_stored_rules_is_refused() {
    let folder = Folder::with("x.csv", format!("puzzle,variant\n{},x\n", X[0][0]));
    folder.write("classic.txt", &X[0][0]);
    folder.run("index add x.index x.csv");
    for args in
        ["x.csv --against classic.txt", "classic.txt --against x.csv", "classic.txt --against x.index"]
    {
        folder.run(&format!("check {args}")).assert_refused("no 9×9 grids of these rules");
    }
}

#[test]
fn matching_joins_turns_and_never_other_rules() {
    let ([x, _], [jigsaw, _]) = (&X[0], &JIGSAW[0]);
    // Swapping the first two rows is a symmetry only of the classic rules.
    let swapped = |grid: &str| format!("{}{}{}", &grid[9..18], &grid[..9], &grid[18..]);
    let (one, other) = (fives([0, 12]), fives([0, 14]));
    let rows = [
        (x.clone(), "x", String::new()),
        (x.clone(), "classic", String::new()),
        (reversed(x), "x", String::new()),
        (x.clone(), "x", String::new()),
        (one.clone(), "x", String::new()),
        (swapped(&one), "x", String::new()),
        (jigsaw.clone(), "", MAP.to_owned()),
        (reversed(jigsaw), "", reversed(MAP)),
        (other.clone(), "", MAP.to_owned()),
        (other, "", MAP.replacen("12", "21", 1)),
    ];
    let text = rows.iter().fold("puzzle,variant,regions\n".to_owned(), |text, (grid, variant, map)| {
        format!("{text}{grid},{variant},{map}\n")
    });
    audit(&text, "--duplicates --match exact").assert(10, &["5 duplicate"]);
    audit(&text, "--duplicates").assert(10, &["4 duplicate", "5 duplicate", "9 duplicate"]);

    let folder = Folder::with("bank.csv", &text);
    folder.write("x.txt", format!("{}\n", reversed(x)));
    folder.run("index add all.index bank.csv");
    assert_eq!(folder.audit("x.txt --variant x --against all.index").findings[0]["matches"]["record"], 1);
    assert_eq!(folder.audit("x.txt --against all.index").findings[0]["matches"]["record"], 2);
    folder.run("index add classic.index x.txt");
    folder
        .run("check x.txt --variant x --against classic.index")
        .assert_refused("no 9×9 grids of these rules (variant x)");
}

#[test]
fn repairs_follow_the_records_rules() {
    let [puzzle, right] = &JIGSAW[0];
    let text = |stored: &str| format!("puzzle,regions,solution\n{puzzle},{MAP},{stored}\n");
    let folder = Folder::with("bank.csv", text(solution(0)));
    folder.run("check bank.csv --fix --clean clean.csv");
    assert_eq!(folder.read("clean.csv"), text(right));
}

#[test]
fn show_draws_regions_and_marks_extra_units() {
    let ([puzzle, _], folder) =
        (&pairs(&Geometry::from_regions(JIGSAW_5.as_bytes()).unwrap(), 1)[0], Folder::new());
    let shown = folder.run(&format!("show {puzzle} --regions {JIGSAW_5}"));
    shown.assert_says(0, "jigsaw, no conflicts, a unique solution, minimal");
    shown.assert_says(0, "   +   +   +---+   +   +");
    folder
        .run(&format!("show {} --variant x", fives([0, 80])))
        .assert_says(1, " 2 | .  .* . | .  .  . | .  .* . |");
}

#[test]
fn rules_that_cannot_hold_are_refused() {
    let (five, six) = (format!("{:.<25}\n", "123"), format!("{:.<36}\n", "123"));
    let cases = [
        (&five, "", "has no boxes"),
        (&six, "--variant hyper", "hyper Sudoku is 4×4, 9×9 or 16×16"),
        (&six, "--box 3x3 --size 6", "the boxes or regions are for 9×9"),
        (&six, "--box 1x6", "a box has"),
        (&six, "--regions 1122", "has 4 cells"),
        (&six, "--variant thermo", "give classic, or any of"),
        (&lines(&X), "--variant x --max-rating 3", "only classic 9×9"),
    ];
    cases.into_iter().for_each(|(text, flags, why)| check(text, flags).assert_refused(why));
    Folder::with("bank", lines(&X))
        .run("export bank --variant x --fields minlex")
        .assert_refused("classic rules");
}
