//! Reproducible test data. Each block of records has its own random stream, so the bytes do not
//! depend on the threads.

mod classic;
mod faults;
mod killer;

use sudoku_audit_core::{
    GenerateError, Generator, Geometry, Grid, Random, Rating, Requirements, Scale, Size, Symbols, Variant,
    classic_puzzles, classic_solutions,
};

use self::classic::{Values, thin};
use crate::options::{Checks, InputOptions, parse_bound, parse_box, parse_scale, parse_size, parse_variant};
use crate::problem::{Result, bail, problem};
use crate::results::code::{Code, PerCode};
use crate::watch::Watch;
use crate::words::grouped;

/// The records of a block are shuffled copies of this many solved grids, which no other block shares.
const SOLVED_PER_BLOCK: usize = 64;
/// Under other rules, a puzzle that need not be unique keeps each cell with this probability.
const KEPT: f64 = 0.4;

// The records of a block, which are fewer where each takes longer to make. Every block has its own random
// streams, so changing one of these changes what a seed gives.
const BLOCK_LEN: u64 = 4096;
const UNIQUE_BLOCK_LEN: u64 = 512;
/// For unique puzzles that are not classic 9×9 ones.
const OTHER_UNIQUE_BLOCK_LEN: u64 = 8;

/// The bytes of a line with a 9×9 puzzle and its solution.
const USUAL_LINE: usize = 2 * (81 + 1);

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
    /// Write the solutions too, as a CSV of puzzle,solution unless the puzzles are killers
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
    /// The rating scale: se for Sudoku Explainer's (default), or exchange for the Sudoku Exchange bank's
    #[arg(long, value_name = "NAME", value_parser = parse_scale)]
    pub scale: Option<Scale>,
    /// The cells to a side (default 9)
    #[arg(long, value_name = "N", value_parser = parse_size)]
    pub size: Option<Size>,
    /// The rows and columns of a box (default the squarest, and wider than high)
    #[arg(long = "box", value_name = "HxW", value_parser = parse_box)]
    pub boxes: Option<(usize, usize)>,
    /// Further rules, in any mix: x, hyper, killer, anti-knight, anti-king, non-consecutive, disjoint-groups
    #[arg(long, value_name = "NAME", value_parser = parse_variant)]
    pub variant: Option<Variant>,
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

    fn is_killer(&self) -> bool {
        self.variant.is_some_and(|variant| variant.killer)
    }

    fn block_len(&self) -> u64 {
        if !self.unique {
            BLOCK_LEN
        } else if self.is_killer()
            || self.geometry().is_ok_and(|geometry| geometry != Geometry::new(Size::Nine))
        {
            OTHER_UNIQUE_BLOCK_LEN
        } else {
            UNIQUE_BLOCK_LEN
        }
    }

    pub(crate) fn geometry(&self) -> Result<Geometry> {
        let hints = InputOptions { size: self.size, boxes: self.boxes, ..InputOptions::default() }.hints()?;
        let plain = hints.rules.shape.unwrap_or(Geometry::new(hints.size.unwrap_or_default()));
        let geometry =
            plain.with_variant(self.variant.unwrap_or_default()).map_err(|error| problem!("{error}"))?;
        if geometry.size().box_height() == 1 {
            bail!("a {} grid is a jigsaw, which cannot be generated", geometry.size());
        }
        if self.is_killer() && self.complete {
            bail!("a killer is a puzzle, so --complete cannot make one; --with-solutions adds its solution");
        }
        let is_classic = geometry == Geometry::new(Size::Nine) && !self.is_killer();
        if !is_classic && self.min_rating.or(self.max_rating).is_some() {
            bail!("only classic 9×9 puzzles can be rated");
        }
        Ok(geometry)
    }

    /// Puzzles of any geometry, each with its solution.
    fn other_pairs(
        &self,
        len: usize,
        geometry: &Geometry,
        random: &mut Random,
        watch: &Watch,
    ) -> Result<Vec<[Vec<u8>; 2]>> {
        let mut generator = Generator::new(random.below(u32::MAX as usize) as u64 ^ self.seed << 32);
        let fill = |_| {
            watch.check()?;
            generator
                .solved(geometry)
                .ok_or_else(|| problem!("no solved grid was found that keeps all these rules"))
        };
        let solved: Vec<Grid> = (0..len.min(SOLVED_PER_BLOCK)).map(fill).collect::<Result<_>>()?;
        let pair = |grid: &Grid| {
            watch.check()?;
            let solution = generator.shuffle(grid, geometry);
            // The first cell stays and the last goes, so that every fault has a place.
            let last = geometry.size().cells() - 1;
            let thinned = |(cell, &value): (usize, &u8)| {
                value * u8::from(cell == 0 || (cell < last && random.chance(KEPT)))
            };
            let puzzle = match self {
                Recipe { unique: true, .. } if self.is_killer() => vec![0; last + 1],
                Recipe { unique: true, .. } => generator.puzzle(&solution, geometry).values().to_vec(),
                Recipe { complete: true, .. } => solution.values().to_vec(),
                _ => solution.values().iter().enumerate().map(thinned).collect(),
            };
            Ok([puzzle, solution.values().to_vec()])
        };
        solved.iter().cycle().take(len).map(pair).collect()
    }

    pub(crate) fn blocks(&self) -> u64 {
        self.count.div_ceil(self.block_len()).max(1)
    }

    /// Classic 9×9 puzzles, each with its solution.
    fn classic_pairs(
        &self,
        len: usize,
        shapes: &mut Random,
        clues: &mut Random,
        watch: &Watch,
    ) -> Result<Vec<(Values, Values)>> {
        if !self.unique {
            let pair = |solution| (if self.complete { solution } else { thin(&solution, clues) }, solution);
            return Ok(classic_solutions(len, SOLVED_PER_BLOCK, shapes).into_iter().map(pair).collect());
        }
        let mut requirements = Requirements::new().scale(self.scale.unwrap_or_default());
        if self.min_rating.or(self.max_rating).is_some() {
            let highest = self.max_rating.unwrap_or(Rating::BEYOND);
            requirements = requirements.rating(self.min_rating.unwrap_or_default()..=highest);
        }
        let made = classic_puzzles(len, &requirements, shapes, clues, &|| watch.check().is_err());
        watch.check()?;
        let puzzles = made.map_err(|error| match error {
            GenerateError::RatingTooRare { tried } => problem!(
                "none of {} minimal puzzles in a row has such a rating; widen the range",
                grouped(tried as u64)
            ),
            _ => problem!("{error}"),
        })?;
        let values = |grid: &Grid| Values::try_from(grid.values()).expect("a 9×9 grid");
        Ok(puzzles.iter().map(|puzzle| (values(&puzzle.clues), values(&puzzle.solution))).collect())
    }

    pub(crate) fn block(&self, number: u64, watch: &Watch) -> Result<Block> {
        let len = (self.count - number * self.block_len()).min(self.block_len()) as usize;
        let [mut shapes, mut clues, mut faults] =
            [0, 1, 2].map(|stream| Random::new(self.seed, 3 * number + stream));
        let geometry = self.geometry()?;
        let mut block =
            Block { text: Vec::with_capacity(len * USUAL_LINE), damaged: 0, planted: PerCode::default() };
        if self.is_killer() {
            let mut generator = Generator::new(clues.below(u32::MAX as usize) as u64);
            for pair in self.other_pairs(len, &geometry, &mut shapes, watch)? {
                watch.check()?;
                self.add_killer(&mut block, pair, &geometry, &mut generator, &mut faults);
            }
            return Ok(block);
        }
        if self.with_solutions && number == 0 {
            block.text.extend(b"puzzle,solution\n");
        }
        let kinds = self.kinds_of_fault(&geometry);
        let mut add = |[puzzle, solution]: [&mut [u8]; 2]| {
            let fault = faults
                .chance(self.damage)
                .then(|| faults::plant(&kinds, &geometry, [puzzle, solution], &mut faults));
            block.add(puzzle, self.with_solutions.then_some(solution), fault, &mut faults);
        };
        if geometry == Geometry::new(Size::Nine) {
            let pairs = self.classic_pairs(len, &mut shapes, &mut clues, watch)?;
            pairs.into_iter().for_each(|(mut puzzle, mut solution)| add([&mut puzzle, &mut solution]));
        } else {
            let pairs = self.other_pairs(len, &geometry, &mut shapes, watch)?;
            pairs.into_iter().for_each(|[mut puzzle, mut solution]| add([&mut puzzle, &mut solution]));
        }
        Ok(block)
    }

    fn kinds_of_fault(&self, geometry: &Geometry) -> Vec<Code> {
        let is_minimal = self.unique && geometry.size() <= Size::Nine;
        let kinds = Code::Malformed.when(true)
            | Code::Conflict.when(true)
            | Code::Incomplete.when(self.complete)
            | Code::BadSolution.when(self.with_solutions)
            | Code::SolutionMismatch.when(self.with_solutions)
            | Code::Unsolvable.when(is_minimal)
            | Code::MultipleSolutions.when(is_minimal);
        kinds.iter().collect()
    }
}

impl Block {
    #[inline]
    fn add(&mut self, puzzle: &[u8], solution: Option<&[u8]>, fault: Option<Code>, random: &mut Random) {
        self.add_grid(puzzle, fault, random);
        if let Some(solution) = solution {
            self.text.push(b',');
            self.add_grid(solution, None, random);
            // A wrong given also differs from the stored solution.
            self.planted[Code::SolutionMismatch] +=
                u64::from(matches!(fault, Some(Code::Conflict | Code::Unsolvable)));
        }
        self.text.push(b'\n');
    }

    /// Writes a grid, and counts the fault of its record.
    #[inline]
    fn add_grid(&mut self, values: &[u8], fault: Option<Code>, random: &mut Random) {
        let start = self.text.len();
        self.text
            .extend(values.iter().map(|&value| Symbols::Digits.symbol(value.min(16)).unwrap_or_default()));
        if let Some(code) = fault {
            if code == Code::Malformed {
                faults::mangle(&mut self.text, start, random);
            }
            self.damaged += 1;
            self.planted[code] += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tuning the solver must not change these.
    #[test]
    fn a_seed_always_gives_the_same_records() {
        let usual = Recipe { count: 600, seed: 7, ..Recipe::default() };
        let unique = Recipe { unique: true, with_solutions: true, ..usual };
        let recipes = [
            Recipe { count: 20_000, complete: true, ..usual },
            unique,
            Recipe { count: 4, variant: parse_variant("x").ok(), ..unique },
            Recipe { count: 2, size: Some(Size::Twelve), ..unique },
        ];
        let hash = |recipe: Recipe| {
            recipe.to_bytes().iter().fold(0u64, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
        };
        assert_eq!(
            recipes.map(hash),
            [323278988728480332, 18028303498089425267, 13485279197758749296, 11286054863997783509]
        );
    }
}
