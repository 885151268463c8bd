//! Classic 9×9 puzzles, many at a time, which lets the solver and the rater use their vectors.
//!
//! The solver is asked only for counts, so tuning its search does not change what a seed gives. The public functions
//! here are for the `generate` command, which has its own random streams. They are not part of the stable API.

use super::{GenerateError, Puzzle, Requirements, cells_tied_to, is_first_of_its_group};
use crate::random::Random;
use crate::{Batch, ClueSymmetry, Grid, Rating, Size, Solver, Symbols};

type Values = [u8; 81];

/// How many puzzles are made at a time. Changing it changes what a seed gives.
const BATCH_LEN: usize = 512;
/// After this many puzzles in a row with unwanted ratings, the search gives up.
const MOST_MISSES: usize = 50_000;

/// Makes `count` puzzles that meet the requirements, or fewer if it `should_stop`.
pub fn classic_puzzles(
    count: usize,
    requirements: &Requirements,
    grid_random: &mut Random,
    clue_random: &mut Random,
    should_stop: &dyn Fn() -> bool,
) -> Result<Vec<Puzzle>, GenerateError> {
    let mut kept = Vec::new();
    let mut misses = 0;
    while kept.len() < count && !should_stop() {
        if misses >= MOST_MISSES {
            return Err(GenerateError::RatingTooRare { tried: misses });
        }
        let len = if requirements.ratings.is_some() { BATCH_LEN } else { BATCH_LEN.min(count - kept.len()) };
        let solutions = classic_solutions(len, BATCH_LEN, grid_random);
        let puzzles = remove_clues(&solutions, requirements.symmetry, clue_random);
        let wanted = have_wanted_ratings(&puzzles, requirements, should_stop);
        // A rater that was stopped may have given wrong ratings.
        if should_stop() {
            break;
        }
        for ((clues, solution), is_wanted) in puzzles.iter().zip(&solutions).zip(wanted) {
            if is_wanted {
                kept.push(Puzzle { clues: to_grid(clues), solution: to_grid(solution) });
                misses = 0;
            } else {
                misses += 1;
            }
        }
    }
    kept.truncate(count);
    Ok(kept)
}

/// Makes `count` solved grids by shuffling `originals` new ones in turn. Shuffling is much quicker than filling.
pub fn classic_solutions(count: usize, originals: usize, random: &mut Random) -> Vec<Values> {
    let mut solved = vec![[0; 81]; originals];
    for grid in &mut solved {
        fill(grid, 0, &mut [0; 27], random);
    }
    solved.iter().cycle().take(count).map(|grid| random.disguise(grid)).collect()
}

/// Fills the cells from this one on, and says whether that was possible. `used` has the digits of each row, column and
/// box. Backtracking in reading order is quick on 9×9, where the general search takes several times as long.
fn fill(grid: &mut Values, cell: usize, used: &mut [u16; 27], random: &mut Random) -> bool {
    if cell == 81 {
        return true;
    }
    let units = [cell / 9, 9 + cell % 9, 18 + cell / 27 * 3 + cell % 9 / 3];
    let mut free = units.iter().fold(0o777, |free: u16, &unit| free & !used[unit]);
    while free != 0 {
        let digit = random.set_bit_of(free);
        grid[cell] = digit as u8 + 1;
        units.iter().for_each(|&unit| used[unit] ^= 1 << digit);
        if fill(grid, cell + 1, used, random) {
            return true;
        }
        units.iter().for_each(|&unit| used[unit] ^= 1 << digit);
        free ^= 1 << digit;
    }
    false
}

/// Takes each clue away in a random order, and puts it back if the solution is then not unique.
fn remove_clues(solutions: &[Values], symmetry: Option<ClueSymmetry>, random: &mut Random) -> Vec<Values> {
    let is_tried = |&cell: &usize| is_first_of_its_group(cell, Size::Nine, symmetry);
    let random_order = |_| random.shuffled::<81>().into_iter().filter(is_tried).collect();
    let orders: Vec<Vec<usize>> = solutions.iter().map(random_order).collect();
    let solver = Solver::new().max_steps(u64::MAX);
    let mut puzzles = solutions.to_vec();
    for round in 0..(0..81).filter(is_tried).count() {
        for (puzzle, order) in puzzles.iter_mut().zip(&orders) {
            for cell in cells_tied_to(order[round], Size::Nine, symmetry) {
                puzzle[cell] = 0;
            }
        }
        for (index, count) in solver.count_batch(to_batch(&puzzles)).into_iter().enumerate() {
            if !count.is_unique() {
                for cell in cells_tied_to(orders[index][round], Size::Nine, symmetry) {
                    puzzles[index][cell] = solutions[index][cell];
                }
            }
        }
    }
    puzzles
}

fn have_wanted_ratings(
    puzzles: &[Values],
    requirements: &Requirements,
    should_stop: &dyn Fn() -> bool,
) -> Vec<bool> {
    let Some(ratings) = &requirements.ratings else { return vec![true; puzzles.len()] };
    let rated = requirements.rater_for(ratings).rate_batch_with(
        to_batch(puzzles),
        |_| Rating::MAX,
        |hard| hard.into_iter().for_each(|pending| pending.finish(should_stop)),
    );
    rated.iter().map(|result| result.is_ok_and(|difficulty| ratings.contains(&difficulty.rating))).collect()
}

fn to_batch(grids: &[Values]) -> Batch<'_> {
    Batch::packed(grids.as_flattened(), Size::Nine, Symbols::Values)
}

fn to_grid(values: &Values) -> Grid {
    let mut grid = Grid::empty(Size::Nine);
    grid.values_mut().copy_from_slice(values);
    grid
}
