use sudoku_audit_core::{Batch, Cell, Grid, GridError, Size, Symbols, Unit};

#[test]
fn errors_name_the_place() {
    let parse = |text: &str| text.parse::<Grid>().unwrap_err();
    assert_eq!(parse("123"), GridError::Length { expected: 81, found: 3 });
    let cell = Cell { row: 1, column: 2 };
    assert_eq!(parse(&format!("{:.<81}", "...........A")), GridError::Character { cell, byte: b'A' });
    assert_eq!(parse(&format!("{:.<81}", "...........é")), GridError::Character { cell, byte: 0xc3 });
    let mut rows = [[0; 9]; 9];
    rows[1][2] = 10;
    assert_eq!(Grid::try_from(rows), Err(GridError::Value { cell, value: 10 }));
}

#[test]
fn every_blank_reads_alike() {
    for blank in ".0-_*xX?".chars() {
        let grid: Grid = format!("5{}", blank.to_string().repeat(80)).parse().unwrap();
        assert_eq!(grid.to_string(), format!("{:.<81}", "5"));
    }
}

#[test]
fn every_value_has_its_symbol() {
    let values: Vec<u8> = (0..=16).cycle().take(256).collect();
    let grid = Grid::from_bytes(&values, Size::Sixteen, Symbols::Values).unwrap();
    assert!(grid.to_bytes(Symbols::Digits).starts_with(b".123456789ABCDEFG."));
    assert!(grid.to_bytes(Symbols::Hex).starts_with(b".0123456789ABCDEF."));
    assert_eq!((grid.to_bytes(Symbols::Values), Symbols::Digits.symbol(17)), (values, None));
}

#[test]
fn an_explanation_lists_every_conflict() {
    let grid: Grid = format!("{:.<81}", "11......1.........2.................2").parse().unwrap();
    let conflicts = grid.conflicts();
    let units: Vec<_> = conflicts.iter().map(|conflict| (conflict.unit, conflict.digit)).collect();
    assert_eq!(units, [(Unit::Row(0), 1), (Unit::Column(0), 2), (Unit::Box(0), 1)]);
    assert_eq!(conflicts[0].to_string(), "1 appears 3 times in row 1 (r1c1, r1c2, r1c9)");
    assert_eq!(conflicts[1].describe(Symbols::Hex), "1 appears twice in column 1 (r3c1, r5c1)");
}

#[test]
fn a_batch_holds_only_whole_grids() {
    let lengths = [0, 80, 81, 82, 162, 163, 164];
    let counts =
        lengths.map(|length| Batch::strided(&vec![0; length], 82, Size::Nine, Symbols::Values).len());
    assert_eq!(counts, [0, 0, 1, 1, 1, 2, 2]);
}
