//! Reproducible test data. Each block of records has its own random stream, so the bytes do not
//! depend on the threads.

mod random;

use sudoku_audit_core::{Batch, Grid, Rating, Scale, Size, Solver, Symbols};

pub use self::random::Random;
use crate::code::{Code, PerCode};
use crate::options::{Checks, parse_bound, parse_scale};
use crate::problem::{Result, bail};
use crate::watch::Watch;
use crate::words::grouped;

type Values = [u8; 81];

/// The records of a block are disguises of this many solved grids, which no other block shares.
const SOLVED_PER_BLOCK: usize = 64;
const CLUES: std::ops::Range<usize> = 22..46;
/// After so many puzzles in a row whose ratings are all unwanted, the search ends.
const MOST_MISSES: usize = 50_000;

/// What to generate.
#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct Recipe {
    /// The number of records
    #[arg(long, value_name = "N")]
    pub count: u64,
    /// The same seed gives the same bytes
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// The share of records that get a fault, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = parse_share)]
    pub damage: f64,
    /// Write a CSV of puzzle,solution
    #[arg(long)]
    pub with_solutions: bool,
    /// Make minimal puzzles with one solution
    #[arg(long)]
    pub unique: bool,
    /// Make solved grids
    #[arg(long, conflicts_with_all = ["unique", "with_solutions"])]
    pub complete: bool,
    /// Keep only the puzzles that are rated at least this
    #[arg(long, value_name = "R", value_parser = parse_bound, requires = "unique")]
    pub min_rating: Option<Rating>,
    /// Keep only the puzzles that are rated at most this
    #[arg(long, value_name = "R", value_parser = parse_bound, requires = "unique")]
    pub max_rating: Option<Rating>,
    /// The ladder: se for Sudoku Explainer's (default), or exchange for the Sudoku Exchange bank's
    #[arg(long, value_name = "NAME", value_parser = parse_scale)]
    pub scale: Option<Scale>,
}

fn parse_share(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| "give a number from 0 to 1".to_owned())
}

/// Some records, and the findings that an audit must make in them.
pub(crate) struct Block {
    pub text: Vec<u8>,
    pub damaged: u64,
    pub planted: PerCode<u64>,
}

impl Recipe {
    /// All the records, made on this thread. It panics if their ratings are too rare.
    pub fn to_bytes(&self) -> Vec<u8> {
        let block =
            |number| self.block(number, &Watch::default()).unwrap_or_else(|problem| panic!("{problem}"));
        (0..self.blocks()).flat_map(|number| block(number).text).collect()
    }

    /// The checks that the ratings must pass.
    pub(crate) fn checks(&self) -> Checks {
        Checks {
            min_rating: self.min_rating,
            max_rating: self.max_rating,
            scale: self.scale,
            ..Checks::default()
        }
    }

    fn block_len(&self) -> u64 {
        if self.unique { 512 } else { 4096 }
    }

    pub(crate) fn blocks(&self) -> u64 {
        self.count.div_ceil(self.block_len()).max(1)
    }

    /// Puzzles, each with its solution.
    fn pairs(&self, len: usize, shapes: &mut Random, clues: &mut Random) -> Vec<(Values, Values)> {
        let solved =
            solved_grids(if self.unique { self.block_len() as usize } else { SOLVED_PER_BLOCK }, shapes);
        let solutions: Vec<Values> =
            solved.iter().cycle().take(len).map(|grid| shapes.disguise(grid)).collect();
        let puzzles = match self {
            Recipe { unique: true, .. } => minimal_puzzles(&solutions, clues),
            Recipe { complete: true, .. } => solutions.clone(),
            _ => solutions.iter().map(|solution| thin(solution, clues)).collect(),
        };
        puzzles.into_iter().zip(solutions).collect()
    }

    /// Makes pairs until enough of them have a wanted rating.
    fn rated_pairs(
        &self,
        len: usize,
        shapes: &mut Random,
        clues: &mut Random,
        watch: &Watch,
    ) -> Result<Vec<(Values, Values)>> {
        let Some(plan) = self.checks().plan(Default::default()).rating else {
            return Ok(self.pairs(len, shapes, clues));
        };
        let (rater, mut kept, mut misses) = (plan.rater.up_to(plan.ceiling), Vec::new(), 0);
        while kept.len() < len {
            watch.check()?;
            if misses >= MOST_MISSES {
                bail!(
                    "none of {} minimal puzzles in a row has such a rating; widen the range",
                    grouped(misses as u64)
                );
            }
            let pairs = self.pairs(self.block_len() as usize, shapes, clues);
            let puzzles: Vec<u8> = pairs.iter().flat_map(|(puzzle, _)| *puzzle).collect();
            for (pair, rated) in
                pairs.into_iter().zip(rater.rate_batch(Batch::packed(&puzzles, Size::Nine, Symbols::Values)))
            {
                let is_wanted = rated.is_ok_and(|rated| plan.allowed.contains(&rated.rating));
                misses = if is_wanted { 0 } else { misses + 1 };
                kept.extend(is_wanted.then_some(pair));
            }
        }
        kept.truncate(len);
        Ok(kept)
    }

    pub(crate) fn block(&self, number: u64, watch: &Watch) -> Result<Block> {
        let len = (self.count - number * self.block_len()).min(self.block_len()) as usize;
        let [mut shapes, mut clues, mut faults] =
            [0, 1, 2].map(|stream| Random::new(self.seed, 3 * number + stream));
        let pairs = self.rated_pairs(len, &mut shapes, &mut clues, watch)?;

        let mut block =
            Block { text: Vec::with_capacity(len * 164), damaged: 0, planted: PerCode::default() };
        if self.with_solutions && number == 0 {
            block.text.extend(b"puzzle,solution\n");
        }
        let text = |mut values: Values| {
            values.iter_mut().for_each(|value| *value += if *value == 0 { b'.' } else { b'0' });
            values
        };
        for (mut puzzle, mut solution) in pairs {
            let fault =
                faults.chance(self.damage).then(|| self.plant(&mut puzzle, &mut solution, &mut faults));
            let start = block.text.len();
            block.text.extend(text(puzzle));
            if let Some(code) = fault {
                if code == Code::Malformed {
                    mangle(&mut block.text, start, &mut faults);
                }
                block.damaged += 1;
                block.planted[code] += 1;
                // A wrong given also differs from the stored solution.
                let also_differs = self.with_solutions && matches!(code, Code::Conflict | Code::Unsolvable);
                block.planted[Code::SolutionMismatch] += u64::from(also_differs);
            }
            if self.with_solutions {
                block.text.push(b',');
                block.text.extend(text(solution));
            }
            block.text.push(b'\n');
        }
        Ok(block)
    }

    /// Plants one of the faults that suit the recipe. A malformed record is left to the caller.
    fn plant(&self, puzzle: &mut Values, solution: &mut Values, random: &mut Random) -> Code {
        let mut kinds = vec![Code::Malformed, Code::Conflict];
        kinds.extend(self.complete.then_some(Code::Incomplete));
        kinds.extend(
            self.with_solutions.then_some([Code::BadSolution, Code::SolutionMismatch]).into_iter().flatten(),
        );
        kinds
            .extend(self.unique.then_some([Code::Unsolvable, Code::MultipleSolutions]).into_iter().flatten());
        let code = kinds[random.below(kinds.len())];
        let order = random.shuffled::<81>();
        let first =
            |is_given: bool| order.into_iter().find(|&cell| (puzzle[cell] != 0) == is_given).unwrap_or(0);
        let (given, blank) = (first(true), first(false));
        match code {
            Code::Conflict => {
                let shares_unit = |&cell: &usize| {
                    cell / 9 == given / 9
                        || cell % 9 == given % 9
                        || (cell / 27, cell % 9 / 3) == (given / 27, given % 9 / 3)
                };
                puzzle[order.into_iter().filter(shares_unit).find(|&cell| cell != given).unwrap_or(0)] =
                    puzzle[given];
            }
            Code::Incomplete | Code::MultipleSolutions => puzzle[given] = 0,
            Code::BadSolution => solution[blank] = solution[blank] % 9 + 1,
            Code::SolutionMismatch => *solution = solution.map(|digit| digit % 9 + 1),
            Code::Unsolvable => {
                let wrong_digits = order
                    .into_iter()
                    .filter(|&cell| puzzle[cell] == 0)
                    .flat_map(|cell| (1..=9).map(move |digit| (cell, digit)));
                let altered =
                    wrong_digits.filter(|&(cell, digit)| digit != solution[cell]).map(|(cell, digit)| {
                        std::array::from_fn(|at| if at == cell { digit } else { puzzle[at] })
                    });
                let is_valid = |values: &Values| {
                    Grid::from_bytes(values, Size::Nine, Symbols::Values).is_ok_and(|grid| grid.is_valid())
                };
                *puzzle = altered
                    .into_iter()
                    .find(is_valid)
                    .expect("a minimal puzzle has a cell with two candidates");
            }
            _ => {}
        }
        code
    }
}

/// Makes the grid at the end of `text` too short, too long or foreign.
fn mangle(text: &mut Vec<u8>, start: usize, random: &mut Random) {
    let at = start + random.below(81);
    match random.below(3) {
        0 => drop(text.remove(at)),
        1 => text.insert(at, b'.'),
        _ => text[at] = b'z',
    }
}

/// The three boxes on the diagonal share no unit, so any filling of them can be completed.
fn solved_grids(count: usize, random: &mut Random) -> Vec<Values> {
    let mut seeds = vec![[0; 81]; count];
    for seed in &mut seeds {
        for corner in [0, 30, 60] {
            for (nth, digit) in random.shuffled::<9>().into_iter().enumerate() {
                seed[corner + nth / 3 * 9 + nth % 3] = digit as u8 + 1;
            }
        }
    }
    let answers = Solver::new().frozen().max_solutions(1).solve_batch(Batch::packed(
        seeds.as_flattened(),
        Size::Nine,
        Symbols::Values,
    ));
    answers.iter().filter_map(|answer| answer.solutions.first()?.values().try_into().ok()).collect()
}

/// Keeps a random number of random cells, without a branch on either.
fn thin(solution: &Values, random: &mut Random) -> Values {
    let (mut puzzle, mut wanted) = (*solution, CLUES.start + random.below(CLUES.len()));
    for (cell, (value, fraction)) in puzzle.iter_mut().zip(&random.fractions::<81>()).enumerate() {
        let keep = (usize::from(*fraction) * (81 - cell)) >> 16 < wanted;
        wanted -= usize::from(keep);
        *value *= u8::from(keep);
    }
    puzzle
}

/// Takes each clue away in a random order, and puts it back if the solution is then not unique.
fn minimal_puzzles(solutions: &[Values], random: &mut Random) -> Vec<Values> {
    let orders: Vec<[usize; 81]> = solutions.iter().map(|_| random.shuffled()).collect();
    let mut puzzles = solutions.to_vec();
    for round in 0..81 {
        puzzles.iter_mut().zip(&orders).for_each(|(puzzle, order)| puzzle[order[round]] = 0);
        let counts =
            Solver::new().count_batch(Batch::packed(puzzles.as_flattened(), Size::Nine, Symbols::Values));
        for (index, _) in counts.iter().enumerate().filter(|(_, count)| !count.is_unique()) {
            let cell = orders[index][round];
            puzzles[index][cell] = solutions[index][cell];
        }
    }
    puzzles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_gives_the_grids_that_it_gave_in_the_first_release() {
        let bytes = Recipe { count: 20_000, seed: 7, complete: true, ..Recipe::default() }.to_bytes();
        let hash = bytes.iter().fold(0u64, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        assert_eq!(hash, 275_757_478_392_689_420);
    }
}
