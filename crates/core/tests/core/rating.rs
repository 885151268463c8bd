//! Ratings, steps and depths.

use std::collections::HashSet;
use std::sync::LazyLock;

use fastrand::Rng;
use sudoku_audit_core::{
    Batch, Candidate, Difficulty, Grid, Kernel, Rater, Rating, Scale, Size, Solver, Symbols, Unrated,
};

use crate::oracle::are_peers;
use crate::samples::{disguise, grid, solved};
use crate::{plain_forcing, plain_rater};

const SCALES: [Scale; 2] = [Scale::Se, Scale::Exchange];
/// One generated puzzle for each rating and technique that a long search met, with both on each scale.
const RATED: &str = include_str!("rated.csv");
/// Easter Monster, by JPF.
const MONSTER: &str = "1.......2.9.4...5...6...7...5.9.3.......7.......85..4.7.....6...3...9.8...2.....1";

/// Those, and random ones with every number of blanks.
static PUZZLES: LazyLock<Vec<Grid>> = LazyLock::new(|| {
    let mut rng = Rng::with_seed(15);
    let mut random = |tried: usize| {
        let (mut values, mut cells) = (solved(Size::Nine, &mut rng), Vec::from_iter(0..81));
        rng.shuffle(&mut cells);
        for cell in cells.into_iter().take(tried) {
            let clue = std::mem::take(&mut values[cell]);
            values[cell] = if Solver::new().count(&grid(&values)).is_unique() { 0 } else { clue };
        }
        grid(&values)
    };
    let listed = RATED.lines().skip(1).map(|line| line[..81].parse().unwrap());
    listed.chain((0..400).map(&mut random)).collect()
});

fn rate(rater: Rater, puzzles: &[Grid]) -> Vec<Difficulty> {
    let values: Vec<u8> = puzzles.iter().flat_map(Grid::values).copied().collect();
    rater
        .rate_batch(Batch::packed(&values, Size::Nine, Symbols::Values))
        .into_iter()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn ratings_within_the_closure_are_those_of_the_definitions() {
    let expected: Vec<Option<u8>> =
        PUZZLES.iter().map(|puzzle| plain_rater::rating(puzzle.values())).collect();
    assert_eq!(expected.iter().flatten().collect::<HashSet<_>>().len(), 18, "every rung, and a solved grid");
    for scale in SCALES {
        let within = |tenths: &u8| *tenths <= scale.closure().tenths();
        for ((puzzle, rated), expected) in
            PUZZLES.iter().zip(rate(Rater::new().scale(scale), &PUZZLES)).zip(&expected)
        {
            assert_eq!(
                Some(rated.rating.tenths()).filter(within),
                expected.filter(within),
                "{puzzle} {scale:?}"
            );
        }
    }
}

/// Compares the steps above 7.5 that are `wanted` with those of the definitions, and gives their ratings.
fn compare_steps(puzzle: &Grid, scale: Scale, mut is_wanted: impl FnMut(u8) -> bool) -> Vec<u8> {
    let node = |Candidate { cell, digit }| 81 * cell.row + 9 * cell.column + usize::from(digit) - 1;
    let place = |grid: &mut [bool; 729], placed: usize| {
        let clashes = |other: usize| {
            other / 9 == placed / 9 || (other % 9 == placed % 9 && are_peers(81, other / 9, placed / 9))
        };
        (0..729).for_each(|other| grid[other] &= !clashes(other));
    };
    let (mut grid, mut compared) = ([true; 729], Vec::new());
    for (cell, &value) in puzzle.values().iter().enumerate().filter(|&(_, &value)| value > 0) {
        place(&mut grid, 9 * cell + usize::from(value) - 1);
    }
    for step in Rater::new().scale(scale).walk(puzzle).unwrap().steps {
        let (tenths, placed) = (step.rating().tenths(), step.places().map(node));
        if step.technique().least_rating().tenths() > 75 && is_wanted(tenths) {
            let conclusion = placed.map_or_else(|| (node(step.removes()[0]), false), |placed| (placed, true));
            assert_eq!(
                Some((tenths.into(), conclusion)),
                plain_forcing::step(&grid, scale),
                "{puzzle} {scale:?}: {step}"
            );
            compared.push(tenths);
        }
        step.removes().into_iter().for_each(|removed| grid[node(removed)] = false);
        placed.inspect(|&placed| place(&mut grid, placed));
    }
    compared
}

#[test]
fn steps_above_7_5_are_those_of_the_definitions() {
    for scale in SCALES {
        let all: HashSet<u8> =
            PUZZLES.iter().flat_map(|puzzle| compare_steps(puzzle, scale, |_| true)).collect();
        assert!([83, 89, 92].iter().all(|tenths| all.contains(tenths)), "{all:?}");
    }
}

#[test]
#[ignore = "slow; scripts/test runs it"]
fn nested_steps_are_those_of_the_definitions() {
    // The plain search is slow, so it takes the first step of each rating.
    let (monster, mut seen) = (MONSTER.parse().unwrap(), HashSet::new());
    let compared = compare_steps(&monster, Scale::Se, |tenths| seen.insert(tenths));
    assert_eq!(compared.iter().max(), Some(&116), "as published");
}

#[test]
fn listed_puzzles_keep_their_ratings() {
    let words = |rated: &Difficulty| {
        format!("{},{}", rated.rating, rated.technique.map_or("", |technique| technique.name()))
    };
    let [se, exchange] = SCALES.map(|scale| rate(Rater::new().scale(scale), &PUZZLES));
    for (nth, line) in RATED.lines().skip(1).enumerate() {
        assert_eq!(format!("{},{},{}", PUZZLES[nth], words(&se[nth]), words(&exchange[nth])), line);
    }
}

#[test]
fn no_step_contradicts_the_solution_and_a_walk_agrees_with_a_batch() {
    let mut rng = Rng::with_seed(1);
    let disguised = PUZZLES.iter().map(|puzzle| grid(&disguise(puzzle.values(), &mut rng)));
    let puzzles: Vec<Grid> = PUZZLES.iter().cloned().chain(disguised).collect();
    for rater in SCALES.map(|scale| Rater::new().scale(scale)) {
        for (puzzle, rated) in puzzles.iter().zip(rate(rater, &puzzles)) {
            let (walk, solution) =
                (rater.walk(puzzle).unwrap(), Solver::new().solve(puzzle).solutions.remove(0));
            let is_right = |candidate: &Candidate| {
                solution.values()[9 * candidate.cell.row + candidate.cell.column] == candidate.digit
            };
            for step in &walk.steps {
                assert!(
                    step.places().iter().all(is_right) && !step.removes().iter().any(is_right),
                    "{puzzle}: {step}"
                );
                assert!(
                    !step.cells().is_empty() && (step.places().is_some() || !step.removes().is_empty()),
                    "{puzzle}: {step}"
                );
            }
            assert_eq!(
                (walk.difficulty(), walk.grid == solution),
                (rated, rated.rating != Rating::BEYOND),
                "{puzzle}"
            );
        }
    }
}

#[test]
fn symmetries_change_no_rating_within_the_closure() {
    let mut rng = Rng::with_seed(2);
    for scale in SCALES.repeat(4) {
        let disguised: Vec<Grid> =
            PUZZLES.iter().map(|puzzle| grid(&disguise(puzzle.values(), &mut rng))).collect();
        let rater = Rater::new().scale(scale).up_to(scale.closure());
        assert_eq!(rate(rater, &disguised), rate(rater, &PUZZLES));
    }
}

#[test]
fn neither_the_kernel_nor_the_batch_changes_a_rating() {
    for scale in SCALES {
        let alone: Vec<Difficulty> =
            PUZZLES.iter().map(|puzzle| Rater::new().scale(scale).rate(puzzle).unwrap()).collect();
        for kernel in Kernel::available() {
            assert_eq!(
                rate(Rater::new().scale(scale).solver(Solver::new().kernel(kernel)), &PUZZLES),
                alone,
                "{kernel:?}"
            );
        }
    }
}

#[test]
fn a_ceiling_changes_no_rating_below_it() {
    let listed = &PUZZLES[..RATED.lines().count()];
    for rater in SCALES.map(|scale| Rater::new().scale(scale)) {
        let full = rate(rater, listed);
        for ceiling in (0..=95).map(Rating::from_tenths) {
            let expected =
                full.iter().map(|rated| if rated.rating > ceiling { Rating::BEYOND } else { rated.rating });
            assert!(
                rate(rater.up_to(ceiling), listed).iter().map(|rated| rated.rating).eq(expected),
                "{ceiling}"
            );
        }
    }
}

#[test]
fn depths_are_those_of_the_definition() {
    let monster: Grid = MONSTER.parse().unwrap();
    for puzzle in PUZZLES.iter().step_by(9).chain([&monster]) {
        let expected = (0..2).find(|&depth| plain_rater::yields_to(puzzle.values(), depth)).unwrap_or(2);
        for kernel in Kernel::available() {
            assert_eq!(
                Rater::new().solver(Solver::new().kernel(kernel)).depth(puzzle),
                Ok(expected),
                "{puzzle}"
            );
        }
    }
}

#[test]
fn only_classic_puzzles_with_one_solution_are_rated() {
    let cases = [
        (Grid::empty(Size::Nine), Unrated::MultipleSolutions),
        (format!("{:.<81}", "11").parse().unwrap(), Unrated::NoSolution),
        (Grid::empty(Size::Six), Unrated::Size(Size::Six)),
    ];
    for (puzzle, why) in cases {
        let rater = Rater::new();
        assert_eq!(
            [rater.rate(&puzzle).err(), rater.walk(&puzzle).err(), rater.depth(&puzzle).err()],
            [Some(why); 3]
        );
    }
    let hasty = Rater::new().solver(Solver::new().max_steps(1));
    assert_eq!(hasty.rate(&MONSTER.parse().unwrap()), Err(Unrated::Undecided));
}
