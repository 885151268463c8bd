//! What a game uses.

use sudoku_audit_core::{
    Cages, Cell, Count, Geometry, GeometryError, Grid, GridError, Size, Solver, Unit, Variant,
};

#[test]
fn a_move_meets_the_houses_of_its_geometry() {
    let (mut grid, corner, centre) =
        (Grid::empty(Size::Nine), Cell { row: 0, column: 0 }, Cell { row: 4, column: 4 });
    let classic = Geometry::new(Size::Nine);
    let diagonal = classic.clone().with_variant(Variant::X).unwrap();
    grid.set(centre, 5).unwrap();
    assert_eq!(
        (grid.get(centre), grid.set(corner, 10)),
        (5, Err(GridError::Value { cell: corner, value: 10 }))
    );
    assert_eq!([&classic, &diagonal].map(|rules| rules.rivals(&grid, corner, 5)), [vec![], vec![centre]]);
    assert_eq!(diagonal.candidates(&grid, corner), [1, 2, 3, 4, 6, 7, 8, 9]);
    assert_eq!([classic.peers(centre).len(), diagonal.peers(centre).len()], [20, 32]);
    let houses = diagonal.houses();
    assert_eq!(
        (houses.len(), houses[28].0, houses[28].1[0]),
        (29, Unit::Diagonal(1), Cell { row: 0, column: 8 })
    );
}

#[test]
fn one_call_solves_a_grid_under_any_rules() {
    let top_left = [Cell { row: 0, column: 0 }, Cell { row: 0, column: 1 }];
    let mut cages = Cages::new(Size::Four);
    cages.add(Some(3), &top_left).unwrap();
    let classic = Geometry::new(Size::Four);
    let diagonal = classic.clone().with_variant(Variant::X).unwrap();
    let killer = diagonal.clone().with_cages(cages);

    let solver = Solver::new().max_solutions(1000);
    let empty = Grid::empty(Size::Four);
    // The cage allows one of the six pairs of digits.
    for (rules, count) in [(classic, 288), (diagonal, 48), (killer, 8)] {
        assert_eq!(solver.count_with(&empty, &rules), Count::Exactly(count));
        let answer = solver.solve_with(&empty, &rules);
        assert_eq!((answer.count, answer.solutions.len()), (Count::Exactly(count), 2));
        assert!(answer.solutions.iter().all(|grid| grid.is_complete() && rules.clashes(grid).is_empty()));
    }
}

#[test]
fn a_conflict_names_its_unit_under_any_rules() {
    let diagonal = Geometry::new(Size::Four).with_variant(Variant::X).unwrap();
    let grid: Grid = "1..1...........1".parse().unwrap();
    let conflicts = diagonal.clashes(&grid);
    let units: Vec<Unit> = conflicts.iter().map(|conflict| conflict.unit).collect();
    assert_eq!(units, [Unit::Row(0), Unit::Column(3), Unit::Diagonal(0)]);
    assert_eq!(conflicts[..2], grid.conflicts());
}

#[test]
fn grids_come_from_arrays_and_lines() {
    let expected: Grid = format!("{:.<16}", "1..4").parse().unwrap();
    assert_eq!(Grid::from_values(expected.values()), Ok(expected.clone()));
    for text in [
        "1004\r\n0000\r\n0000\r\n0000\r\n",
        "1--4\n----\n----\n----",
        "\n+--+--+\n|1.|.4|\n|..|..|\n+--+--+\n|..|..|\n|..|..|",
    ] {
        assert_eq!(Grid::from_lines(text), Ok(expected.clone()), "{text}");
    }
    assert_eq!(
        Grid::from_lines("1..4\n...\n.....\n...."),
        Err(GridError::Row { row: 1, expected: 4, found: 3 })
    );
    assert!(Grid::from_values(&[0; 80]).is_err() && Grid::from_lines("").is_err());
}

#[test]
fn impossible_geometries_are_refused() {
    assert_eq!(
        [(1, 9), (5, 5), (usize::MAX, 2)].map(|(height, width)| Geometry::from_boxes(height, width).err()),
        [Some(GeometryError::Boxes); 3]
    );
    assert_eq!(Geometry::new(Size::Six).with_variant(Variant::HYPER), Err(GeometryError::Windows(Size::Six)));
    let error = Geometry::from_regions(b"aabbaabbccddcddd").unwrap_err();
    assert_eq!(error.to_string(), "the region that starts at r3c1 should have 4 cells, and has 3");
    assert!(Geometry::from_regions(&Vec::from_iter(0..=255)).is_err());
    assert_eq!(Geometry::from_regions(b"ddccddccbbaabbaa"), Ok(Geometry::new(Size::Four)));
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_game_reads_back() {
    let jigsaw = Geometry::from_regions(b"aaabacbbccdbcddd").unwrap().with_variant(Variant::X).unwrap();
    let game = (
        "1..4.4..2..3..2.".parse::<Grid>().unwrap(),
        [jigsaw, Geometry::new(Size::Five), Geometry::from_boxes(3, 2).unwrap()],
    );
    let json = serde_json::to_string(&game).unwrap();
    assert!(json.starts_with("[\"1..4.4..2..3..2.\","));
    assert_eq!(serde_json::from_str(&json).ok(), Some(game));
    assert!(serde_json::from_str::<Grid>("\"123\"").is_err());
}
