use crate::support::{Folder, audit, check, conflict, puzzle, solution};

fn with_cell(grid: &str, at: usize, cell: &str) -> String {
    format!("{}{cell}{}", &grid[..at], &grid[at + 1..])
}

/// A minimal puzzle, one with a clue too many, one too few, an unsolvable one and a conflict.
fn bank() -> String {
    let (p, s) = (puzzle(0), solution(0));
    let (blank, given) = (p.find('.').unwrap(), p.find(|c| c != '.').unwrap());
    let unsolvable = format!("{:.<81}", "12345678.........9");
    [p.to_owned(), with_cell(p, blank, &s[blank..=blank]), with_cell(p, given, "."), unsolvable, conflict(1)]
        .join("\n")
}

#[test]
fn each_check_adds_its_codes() {
    audit(bank(), "--solvable").assert(5, &["4 unsolvable", "5 conflict"]);
    audit(bank(), "--unique").assert(5, &["3 multiple-solutions", "4 unsolvable", "5 conflict"]);
    audit(bank(), "--minimal")
        .assert(5, &["2 not-minimal", "3 multiple-solutions", "4 unsolvable", "5 conflict"]);
    audit(".".repeat(81), "--unique --max-steps 3").assert(1, &["1 undecided"]);
    check(bank(), "--max-steps 3").assert_refused("--max-steps");
}

#[test]
fn the_evidence_holds() {
    let findings = audit(bank(), "--minimal").findings;
    let index =
        |cell: &serde_json::Value| (cell[0].as_u64().unwrap() * 9 + cell[1].as_u64().unwrap() - 10) as usize;
    audit(with_cell(findings[0]["grid"].as_str().unwrap(), index(&findings[0]["cells"][0]), "."), "--unique")
        .assert(1, &[]);

    let (grid, [a, b]) = (
        findings[1]["grid"].as_str().unwrap(),
        [0, 1].map(|nth| findings[1]["solutions"][nth].as_str().unwrap()),
    );
    audit(format!("puzzle,solution\n{grid},{a}\n{grid},{b}"), "").assert(2, &[]);
    let differing: Vec<usize> = (0..81).filter(|&at| a[at..=at] != b[at..=at]).collect();
    assert!(differing.len() >= 4);
    assert_eq!(findings[1]["cells"].as_array().unwrap().iter().map(index).collect::<Vec<_>>(), differing);
}

#[test]
fn export_solves() {
    let folder = Folder::with("bank", bank());
    let s = solution(0);
    assert_eq!(
        folder.run("export bank --fields solution,solution_count").stdout,
        format!("solution,solution_count\n{s},1\n{s},1\n,2\n,0\n,0\n")
    );
    assert_eq!(
        folder.pipe("export --fields solution_count --max-solutions 500", &[b'.'; 16]).stdout,
        "288\n"
    );
    let undecided = folder.pipe("export --fields solution --max-steps 1", &[b'.'; 81]);
    assert!(
        undecided.status == 1 && undecided.stdout.is_empty() && undecided.stderr.contains("-:1: undecided")
    );
}

#[test]
fn other_sizes_in_every_form() {
    for (height, width) in [(2, 2), (2, 3), (4, 4)] {
        let side = height * width;
        let solved: Vec<usize> = (0..side * side)
            .map(|at| (at / side % height * width + at / side / height + at) % side + 1)
            .collect();
        let open: Vec<usize> = solved
            .iter()
            .enumerate()
            .map(|(at, &value)| if at % (side + 1) == 0 { 0 } else { value })
            .collect();
        let spell = |values: &[usize], alphabet: &str| {
            values.iter().map(|&value| &alphabet[value..=value]).collect::<String>()
        };
        let list = |values: &[usize], separator: &str| {
            values.iter().map(usize::to_string).collect::<Vec<_>>().join(separator)
        };
        let [p, s] = [&open, &solved].map(|values| spell(values, ".123456789ABCDEFG"));
        let mut forms = vec![
            format!("{p}\n{p}\n"),
            format!("puzzle,solution\n{}\n{p},{s}\n", [p.replace('.', "0"), s.clone()].join(",")),
            format!("{{\"grid\": {open:?}}}\n").repeat(2),
            format!("{:?}", vec![open.chunks(side).collect::<Vec<_>>(); 2]),
            format!("{}\n", list(&open, ",")).repeat(2),
            (open.chunks(side).map(|row| list(row, " ") + "\n").collect::<String>() + "\n").repeat(2),
            (open.chunks(side).map(|row| spell(row, ".123456789ABCDEFG") + "\n").collect::<String>() + "\n")
                .repeat(2),
        ];
        forms.extend((side == 16).then(|| format!("{}\n", spell(&open, ".0123456789abcdef")).repeat(2)));
        for form in forms {
            let audit = audit(&form, "--unique");
            audit.assert(2, &[]);
            assert_eq!(audit.summary["inputs"][0]["size"], side, "{form}");
        }
        audit(format!("{p}\n{}\n{}\n", with_cell(&s, 0, &s[1..2]), puzzle(0)), &format!("--size {side}"))
            .assert(3, &["2 conflict", "3 malformed"]);
    }
    let zeros = format!("{:.<256}", "00");
    assert_eq!(
        audit(&zeros, "--symbols hex").message(0),
        "0 appears twice in row 1 (r1c1, r1c2); 0 appears twice in box 1 (r1c1, r1c2)"
    );
    audit(&zeros, "--symbols digits").assert(1, &[]);
}
