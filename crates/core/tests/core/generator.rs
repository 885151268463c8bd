//! Generated puzzles meet their requirements.

use sudoku_audit_core::{
    Cell, ClueSymmetry, GenerateError, Generator, Geometry, Grid, Rater, Rating, Requirements, Scale, Size,
    Solver, Variant,
};

/// Where a symmetry moves a cell of a grid.
fn moved(Cell { row, column }: Cell, grid: &Grid, symmetry: ClueSymmetry) -> Cell {
    let last = grid.size().side() - 1;
    match symmetry {
        ClueSymmetry::HalfTurn => Cell { row: last - row, column: last - column },
        ClueSymmetry::LeftRight => Cell { row, column: last - column },
        ClueSymmetry::TopBottom => Cell { row: last - row, column },
        ClueSymmetry::MainDiagonal => Cell { row: column, column: row },
        ClueSymmetry::OtherDiagonal => Cell { row: last - column, column: last - row },
        ClueSymmetry::QuarterTurn => Cell { row: column, column: last - row },
    }
}

fn clue_cells(grid: &Grid) -> impl Iterator<Item = Cell> {
    (0..grid.size().cells()).map(|index| grid.size().cell(index)).filter(|&cell| grid.get(cell) != 0)
}

fn has_symmetry(grid: &Grid, symmetry: ClueSymmetry) -> bool {
    clue_cells(grid).all(|cell| grid.get(moved(cell, grid, symmetry)) != 0)
}

#[test]
fn a_symmetric_puzzle_is_unique_and_has_no_clue_to_spare() {
    let diagonal = Geometry::new(Size::Nine).with_variant(Variant::X).unwrap();
    let mut generator = Generator::new(1);
    for rules in [Geometry::new(Size::Nine), Geometry::new(Size::Six), Geometry::new(Size::Ten), diagonal] {
        for symmetry in ClueSymmetry::ALL {
            let requirements = Requirements::new().symmetry(symmetry);
            for puzzle in generator.generate_many(2, &rules, &requirements).unwrap() {
                let clues = puzzle.clues;
                assert!(has_symmetry(&clues, symmetry), "{clues} {symmetry:?}");
                assert_eq!(Solver::new().solve_with(&clues, &rules).solutions, [puzzle.solution]);
                if rules.size() > Size::Nine {
                    continue;
                }
                for mut cell in clue_cells(&clues) {
                    let mut thinner = clues.clone();
                    for _ in 0..4 {
                        thinner.set(cell, 0).unwrap();
                        cell = moved(cell, &clues, symmetry);
                    }
                    assert!(!Solver::new().count_with(&thinner, &rules).is_unique(), "{clues} {cell}");
                }
            }
        }
    }
}

#[test]
fn ratings_lie_in_the_range() {
    let rules = Geometry::new(Size::Nine);
    let tenths = Rating::from_tenths;
    for scale in [Scale::Se, Scale::Exchange] {
        for range in [tenths(0)..=tenths(15), tenths(42)..=tenths(42), tenths(66)..=Rating::BEYOND] {
            let requirements =
                Requirements::new().rating(range.clone()).scale(scale).symmetry(ClueSymmetry::HalfTurn);
            let puzzles = Generator::new(2).generate_many(3, &rules, &requirements).unwrap();
            assert_eq!(puzzles.len(), 3);
            for puzzle in puzzles {
                let rating = Rater::new().scale(scale).rate(&puzzle.clues).unwrap().rating;
                assert!(range.contains(&rating), "{} is rated {rating}", puzzle.clues);
                assert!(has_symmetry(&puzzle.clues, ClueSymmetry::HalfTurn));
            }
        }
    }
}

#[test]
fn a_seed_gives_the_same_puzzles_and_each_call_gives_new_ones() {
    let rules = Geometry::new(Size::Nine);
    let any = Requirements::new();
    let mut generator = Generator::new(3);
    let mut puzzles = generator.generate_many(600, &rules, &any).unwrap();
    assert_eq!(Generator::new(3).generate_many(600, &rules, &any).unwrap(), puzzles);
    puzzles.push(generator.generate(&rules, &any).unwrap());
    let solutions: std::collections::HashSet<Grid> =
        puzzles.into_iter().map(|puzzle| puzzle.solution).collect();
    assert_eq!(solutions.len(), 601);
    assert_eq!(generator.generate_many(0, &rules, &any), Ok(Vec::new()));
}

#[test]
fn impossible_requirements_are_errors() {
    let mut generator = Generator::new(4);
    let trivial = Requirements::new().rating(Rating::default()..=Rating::default());
    assert_eq!(generator.generate(&Geometry::new(Size::Six), &trivial), Err(GenerateError::CannotRate));

    // A quarter turn leaves few cells to try, which makes the 50,000 misses quick.
    let too_rare =
        generator.generate(&Geometry::new(Size::Nine), &trivial.symmetry(ClueSymmetry::QuarterTurn));
    assert!(matches!(too_rare, Err(GenerateError::RatingTooRare { tried: 50_000.. })));

    let unsolvable = Geometry::new(Size::Four).with_variant(Variant::NON_CONSECUTIVE).unwrap();
    assert_eq!(generator.generate(&unsolvable, &Requirements::new()), Err(GenerateError::NoSolvedGrid));
}
