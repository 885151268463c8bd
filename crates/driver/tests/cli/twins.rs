//! The transformation that links a record to its twin is applied, as the docs describe it.

use serde_json::Value;
use sudoku_audit::sudoku_audit_core::{Generator, Geometry, Grid, Size, Solver, Variant};

use crate::support::{Folder, audit, puzzle};

const MAP: &str = "111222333111242333151242336551242366555444766585494776885499976888899776889997776";

fn moved(values: &[u8], transformation: &Value) -> Vec<u8> {
    let list = |key: &str| -> Vec<usize> { serde_json::from_value(transformation[key].clone()).unwrap() };
    let (rows, columns, mut moved) = (list("rows"), list("columns"), Vec::new());
    for row in &rows {
        for column in &columns {
            let (row, column) =
                if transformation["transpose"] == true { (column, row) } else { (row, column) };
            moved.push(values[(row - 1) * rows.len() + column - 1]);
        }
    }
    moved
}

/// Whether two maps put the same cells together.
fn are_alike(a: &[u8], b: &[u8]) -> bool {
    (0..a.len()).all(|one| (0..one).all(|other| (a[one] == a[other]) == (b[one] == b[other])))
}

fn assert_links(finding: &Value, geometry: &Geometry) {
    let transformation = &finding["transformation"];
    let [twin, grid] = ["twin", "grid"].map(|key| {
        let grid: Grid = finding[key].as_str().unwrap_or_else(|| panic!("{finding}")).parse().unwrap();
        let solution = || Solver::new().solutions(&grid, geometry).next().unwrap();
        if transformation["of_solutions"] == true { solution() } else { grid }
    });
    let digits: Vec<u8> = serde_json::from_value(transformation["digits"].clone()).unwrap();
    let rename = |value: u8| if value == 0 { 0 } else { digits[usize::from(value) - 1] };
    assert_eq!(
        Vec::from_iter(moved(twin.values(), transformation).into_iter().map(rename)),
        grid.values(),
        "{finding}"
    );
    assert!((1..=digits.len() as u8).all(|digit| digits.contains(&digit)), "{finding}");

    let [own, twins] = [&finding["regions"], finding.get("twin_regions").unwrap_or(&finding["regions"])]
        .map(|map| map.as_str().map_or(geometry.regions(), str::as_bytes));
    assert!(are_alike(&moved(twins, transformation), own), "{finding}");
}

#[test]
fn every_duplicate_comes_with_a_transformation_that_makes_it() {
    let x = |size| Geometry::new(size).with_variant(Variant::X).unwrap();
    let rules = [
        (Geometry::new(Size::Nine), ""),
        (Geometry::new(Size::Four), ""),
        (Geometry::new(Size::Six), ""),
        (Geometry::from_boxes(3, 2).unwrap(), "--box 3x2"),
        (x(Size::Nine), "--variant x"),
        (x(Size::Ten), "--variant x"),
    ];
    let mut generator = Generator::new(17);
    for (geometry, flags) in rules {
        let solution = generator.solved(&geometry).unwrap();
        let mut sparse = Grid::empty(geometry.size());
        sparse.set(geometry.size().cell(geometry.size().cells() - 2), 3).unwrap();
        let originals = [generator.puzzle(&solution, &geometry), solution, sparse];
        let bank: Vec<Grid> = (0..45).map(|nth| generator.shuffle(&originals[nth % 3], &geometry)).collect();
        let text: String = bank.iter().map(|grid| format!("{grid}\n")).collect();
        for (kind, expected) in [("equivalent", 42), ("solution", 29)] {
            let found = audit(
                &text,
                &format!("--duplicates --match {kind} --memory 1K --solution-column none {flags}"),
            );
            let duplicates =
                Vec::from_iter(found.findings.iter().filter(|finding| finding["code"] == "duplicate"));
            assert_eq!(duplicates.len(), expected, "{kind} {flags}");
            for finding in duplicates {
                assert_eq!(
                    finding["twin"],
                    bank[finding["matches"]["record"].as_u64().unwrap() as usize - 1].to_string()
                );
                assert_links(finding, &geometry);
            }
        }
    }
}

#[test]
fn a_jigsaw_has_its_twins_map_and_a_piped_reference_its_grids() {
    let (grid, reversed) = (format!("{:.<81}", "12.3"), |text: &str| text.chars().rev().collect::<String>());
    let folder = Folder::with(
        "bank",
        format!("puzzle,regions\n{},{}\n{},\n", reversed(&grid), reversed(MAP), reversed(puzzle(0))),
    );
    let reference = format!("puzzle,regions\n{},\n{grid},{MAP}\n", puzzle(0));
    let found = folder.audit_piped("bank --against - --report a.html", reference.as_bytes());
    assert_eq!(
        (&found.findings[0]["twin_regions"], &found.findings[1]["twin"]),
        (&MAP.into(), &puzzle(0).into())
    );
    found.findings.iter().for_each(|finding| assert_links(finding, &Geometry::new(Size::Nine)));
    let page = folder.read("a.html");
    assert_eq!(page.matches("<figcaption>its twin").count(), 2);
    assert!(page.contains("put the rows in the order 9 8 7 6 5 4 3 2 1"), "{page}");
}
