use fastrand::Rng;
use sudoku_audit_core::{Batch, Count, Grid, Kernel, Minimality, Size, Solver, Symbols};

use crate::{oracle, samples};

/// Puzzles with one solution or many, and with none where a clue was altered.
fn puzzles(size: Size, count: usize, rng: &mut Rng) -> Vec<Vec<u8>> {
    let cells = size.cells();
    let clues = if size == Size::Sixteen { 135..170 } else { cells / 3..cells * 3 / 5 };
    let puzzle = |_| {
        let mut puzzle = samples::thin(&samples::solved(size, rng), rng.usize(clues.clone()), rng);
        for _ in 0..10 * rng.usize(..2) {
            let mut altered = puzzle.clone();
            altered[rng.usize(..cells)] = rng.u8(1..=size.side() as u8);
            if !oracle::has_conflict(&altered) {
                puzzle = altered;
            }
        }
        puzzle
    };
    (0..count).map(puzzle).collect()
}

#[test]
fn counts_agree_with_a_naive_solver_and_survive_symmetries() {
    let rng = &mut Rng::with_seed(5);
    for (size, count) in [(Size::Four, 200), (Size::Six, 200), (Size::Nine, 400), (Size::Sixteen, 30)] {
        let puzzles = puzzles(size, count, rng);
        let expected: Vec<u32> = puzzles.iter().map(|puzzle| oracle::count_solutions(puzzle, 20)).collect();
        assert!([0, 1, 2].iter().all(|count| expected.contains(count)), "{size}: {expected:?}");
        let expected: Vec<_> =
            expected.iter().map(|&n| if n == 20 { Count::AtLeast(n) } else { Count::Exactly(n) }).collect();
        let disguised: Vec<u8> = puzzles.iter().flat_map(|puzzle| samples::disguise(puzzle, rng)).collect();
        for kernel in Kernel::available() {
            for bytes in [&puzzles.concat(), &disguised] {
                let solver = Solver::new().kernel(kernel).max_solutions(20);
                assert_eq!(
                    solver.count_batch(Batch::packed(bytes, size, Symbols::Values)),
                    expected,
                    "{kernel:?}"
                );
            }
        }
    }
}

#[test]
fn solutions_are_real_and_the_same_in_any_lane_of_any_kernel() {
    let puzzles = puzzles(Size::Nine, 150, &mut Rng::with_seed(6));
    for steps in [3, Solver::DEFAULT_MAX_STEPS] {
        let solver = Solver::new().max_steps(steps);
        let alone: Vec<_> = puzzles.iter().map(|puzzle| solver.solve(&samples::grid(puzzle))).collect();
        assert_eq!(alone.iter().any(|answer| answer.count == Count::Undecided), steps == 3);
        for (puzzle, answer) in
            puzzles.iter().zip(&alone).filter(|(_, answer)| answer.count != Count::Undecided)
        {
            assert_eq!(Some(answer.solutions.len() as u32), answer.count.solutions());
            assert!(answer.solutions.windows(2).all(|pair| pair[0] != pair[1]));
            for solution in answer.solutions.iter().map(Grid::values) {
                assert!(!oracle::has_conflict(solution) && !solution.contains(&0));
                assert!(puzzle.iter().zip(solution).all(|(&given, &digit)| given == 0 || given == digit));
            }
        }
        for symbols in [Symbols::Digits, Symbols::Hex] {
            let text: Vec<u8> =
                puzzles.iter().flat_map(|puzzle| samples::grid(puzzle).to_bytes(symbols)).collect();
            for kernel in Kernel::available() {
                assert_eq!(
                    solver.kernel(kernel).solve_batch(Batch::packed(&text, Size::Nine, symbols)),
                    alone
                );
            }
        }
    }
}

#[test]
fn what_is_no_valid_grid_has_no_solution() {
    let text = format!("{:.<81}{:.<81}", "11", "a");
    let counts = Solver::new().count_batch(Batch::packed(text.as_bytes(), Size::Nine, Symbols::Digits));
    assert_eq!(counts, [Count::Exactly(0); 2]);
}

/// Three digits have two cells left in the last box. Guesses elsewhere never find that out.
#[test]
fn a_contradiction_in_one_corner_does_not_stall_the_search() {
    let mut rows = [[0; 9]; 9];
    rows[6][..3].copy_from_slice(&[1, 2, 3]);
    (rows[0][6], rows[1][6], rows[2][6]) = (2, 3, 1);
    (rows[7][7], rows[8][8]) = (4, 5);
    let rng = &mut Rng::with_seed(7);
    for _ in 0..30 {
        let puzzle = samples::grid(&samples::disguise(rows.as_flattened(), rng));
        assert_eq!(Solver::new().max_steps(20_000).count(&puzzle), Count::Exactly(0), "{puzzle}");
    }
}

#[test]
fn minimality_agrees_with_removing_each_clue() {
    let rng = &mut Rng::with_seed(8);
    let mut puzzle = samples::solved(Size::Nine, rng);
    let without = |puzzle: &[u8], cell: usize| [&puzzle[..cell], &[0], &puzzle[cell + 1..]].concat();
    let (mut stages, mut expected) = (Vec::new(), Vec::new());
    while let Some(cell) =
        (0..81).find(|&cell| puzzle[cell] != 0 && oracle::count_solutions(&without(&puzzle, cell), 2) == 1)
    {
        stages.push(samples::grid(&puzzle));
        expected.push(Minimality::Redundant(Size::Nine.cell(cell)));
        puzzle[cell] = 0;
    }
    stages.push(samples::grid(&puzzle));
    expected.push(Minimality::Minimal);
    assert_eq!(Solver::new().minimality(&stages), expected);
    assert_eq!(Solver::new().max_steps(0).minimality(&[samples::grid(&puzzle)]), [Minimality::Undecided]);
}

#[test]
fn the_known_numbers_of_4x4_puzzles() {
    let solver = Solver::new();
    assert_eq!(solver.max_solutions(1000).count(&Grid::empty(Size::Four)), Count::Exactly(288));
    // Relabelling makes 24 grids of each that starts 1234, with the same numbers of puzzles.
    let fill =
        |code: u32| (0..16).map(move |cell| (0b1110_0100 | code << 8) >> (2 * cell) & 3).map(|v| v as u8 + 1);
    let second_rows =
        (0..256).filter(|&code| !oracle::has_conflict(&fill(code).take(8).chain([0; 8]).collect::<Vec<_>>()));
    let codes = second_rows.flat_map(|second| (0..1 << 16).map(move |rest| second | rest << 8));
    let grids: Vec<Vec<u8>> =
        codes.map(|code| fill(code).collect()).filter(|g: &Vec<u8>| !oracle::has_conflict(g)).collect();
    let (mut unique, mut minimal) = (0, 0);
    for grid in &grids {
        let subset = |kept: usize| (0..16).map(move |cell| grid[cell] * (kept >> cell & 1) as u8);
        let puzzles: Vec<u8> = (0..1 << 16).flat_map(subset).collect();
        let counts = solver.count_batch(Batch::packed(&puzzles, Size::Four, Symbols::Values));
        for kept in (0..1 << 16).filter(|&kept| counts[kept].is_unique()) {
            unique += 1;
            minimal += usize::from(
                (0..16).all(|cell| kept >> cell & 1 == 0 || !counts[kept ^ 1 << cell].is_unique()),
            );
        }
    }
    assert_eq!((24 * grids.len(), 24 * unique, 24 * minimal), (288, 13_579_680, 85_632));
}
