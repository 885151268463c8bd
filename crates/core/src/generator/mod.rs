//! Seeded grids and puzzles.

mod cages;
pub(crate) mod classic;
mod requirements;
mod search;

pub use requirements::{GenerateError, Requirements};

use self::search::{Outcome, PlainSearch};
use crate::minlex::turned::sources;
use crate::random::Random;
use crate::{Cell, ClueSymmetry, Geometry, Grid, Size, Solver, Variant};

/// The guesses that may go into proving a clue of a large puzzle redundant. More would make such puzzles slow.
const THINNING_GUESSES: u32 = 100;
/// Some geometries have no solved grid, and others are too hard to fill, so the search ends after so many starts.
const ATTEMPTS: u32 = 200;
/// Each start gets so many guesses more than the one before.
const FILLING_GUESSES: u32 = 200;

/// A generated puzzle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Puzzle {
    /// The grid that a player starts from.
    pub clues: Grid,
    /// Its only solution.
    pub solution: Grid,
}

/// Makes random puzzles and solved grids. Within one release, a seed gives the same ones on every CPU.
///
/// ```
/// use sudoku_audit_core::{ClueSymmetry, Generator, Geometry, Requirements, Size, Solver};
///
/// let rules = Geometry::new(Size::Six);
/// let symmetric = Requirements::new().symmetry(ClueSymmetry::HalfTurn);
/// let puzzle = Generator::new(7).generate(&rules, &symmetric)?;
/// assert_eq!(Solver::new().solve(&puzzle.clues).solutions, [puzzle.solution]);
/// # Ok::<(), sudoku_audit_core::GenerateError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    random: Random,
}

impl Generator {
    /// A generator with this seed.
    pub fn new(seed: u64) -> Generator {
        Generator { random: Random::new(seed, 0) }
    }

    /// A puzzle that has one solution and meets the requirements.
    ///
    /// It has as few clues as [`puzzle`](Generator::puzzle) leaves, except for those that the symmetry needs.
    pub fn generate(
        &mut self,
        geometry: &Geometry,
        requirements: &Requirements,
    ) -> Result<Puzzle, GenerateError> {
        Ok(self.generate_many(1, geometry, requirements)?.remove(0))
    }

    /// Like [`generate`](Generator::generate), for `count` puzzles. For classic 9×9 ones this is much faster than
    /// making them one by one.
    pub fn generate_many(
        &mut self,
        count: usize,
        geometry: &Geometry,
        requirements: &Requirements,
    ) -> Result<Vec<Puzzle>, GenerateError> {
        if geometry.size() == Size::Nine && geometry.is_classic() {
            let mut clue_random = self.random.split();
            return classic::classic_puzzles(
                count,
                requirements,
                &mut self.random,
                &mut clue_random,
                &|| false,
            );
        }
        if requirements.ratings.is_some() {
            return Err(GenerateError::CannotRate);
        }
        let mut puzzles = Vec::new();
        for _ in 0..count {
            let solution = self.solved(geometry).ok_or(GenerateError::NoSolvedGrid)?;
            let clues = self.remove_clues(&solution, geometry, requirements.symmetry);
            puzzles.push(Puzzle { clues, solution });
        }
        Ok(puzzles)
    }

    /// A solved grid, unless a short search finds none. Some jigsaws and small variants have none.
    pub fn solved(&mut self, geometry: &Geometry) -> Option<Grid> {
        let mut search = PlainSearch::new(geometry);
        let empty = Grid::empty(geometry.size());
        for attempt in 1..=ATTEMPTS {
            match search.solve(&empty, None, attempt * FILLING_GUESSES, &mut self.random) {
                Outcome::Found(grid) => return Some(*grid),
                Outcome::Impossible => break,
                Outcome::OutOfGuesses => {}
            }
        }
        None
    }

    /// Takes clues from a grid in a random order, as long as its solution stays the only one.
    ///
    /// Up to 9×9 the result is minimal. A larger one also keeps each clue that a short search cannot prove
    /// redundant.
    ///
    /// # Panics
    ///
    /// If the grid does not have the geometry's size.
    pub fn puzzle(&mut self, solution: &Grid, geometry: &Geometry) -> Grid {
        geometry.assert_fits(solution);
        self.remove_clues(solution, geometry, None)
    }

    fn remove_clues(&mut self, solution: &Grid, geometry: &Geometry, symmetry: Option<ClueSymmetry>) -> Grid {
        let size = solution.size();
        let mut short_search = short_search_for(geometry);
        let mut puzzle = solution.clone();
        for cell in self.random.order(size.cells()) {
            if !is_first_of_its_group(cell, size, symmetry) {
                continue;
            }
            let mut thinner = puzzle.clone();
            for cell in cells_tied_to(cell, size, symmetry) {
                thinner.values_mut()[cell] = 0;
            }
            if self.is_unique(&thinner, solution, geometry, short_search.as_mut()) {
                puzzle = thinner;
            }
        }
        puzzle
    }

    /// Whether a puzzle has no other solution than this one. A `short_search` may fail to prove that.
    fn is_unique(
        &mut self,
        puzzle: &Grid,
        solution: &Grid,
        geometry: &Geometry,
        short_search: Option<&mut PlainSearch>,
    ) -> bool {
        match short_search {
            Some(search) => {
                let other = search.solve(puzzle, Some(solution), THINNING_GUESSES, &mut self.random);
                matches!(other, Outcome::Impossible)
            }
            None => Solver::new().max_steps(u64::MAX).count_with(puzzle, geometry).is_unique(),
        }
    }

    /// An equivalent puzzle that looks different. As far as the rules allow, the digits are relabelled, the lines are shuffled and the
    /// grid is turned or reflected.
    ///
    /// # Panics
    ///
    /// If the grid does not have the geometry's size.
    pub fn shuffle(&mut self, grid: &Grid, geometry: &Geometry) -> Grid {
        geometry.assert_fits(grid);
        let size = grid.size();
        let side = grid.size().side();
        // Of the eight turns and reflections, four would transpose oblong boxes, and any may move regions or cages.
        let turns = match geometry.boxes() {
            Some(_) if geometry.variant().killer => 1,
            Some((height, width)) if height == width => 8,
            Some(_) => 4,
            None => 1,
        };
        let turned: Vec<usize> = sources(size, self.random.below(turns)).collect();
        // Moving a line would break up the regions of a jigsaw, and change what a variant's rules apply to.
        let mut rows: Vec<usize> = (0..side).collect();
        let mut columns = rows.clone();
        if let Some((height, width)) = geometry.boxes()
            && geometry.variant() == Variant::CLASSIC
        {
            rows = self.lines(height, width);
            columns = self.lines(width, height);
        }
        let names =
            if geometry.variant().allows_renaming() { self.random.order(side) } else { (0..side).collect() };
        let mut shuffled = Grid::empty(size);
        for (index, value) in shuffled.values_mut().iter_mut().enumerate() {
            let Cell { row, column } = size.cell(index);
            let old = grid.values()[turned[rows[row] * side + columns[column]]];
            *value = old.checked_sub(1).map_or(0, |digit| names[usize::from(digit)] as u8 + 1);
        }
        shuffled
    }

    /// Rows or columns, in an order that keeps their groups.
    fn lines(&mut self, in_a_group: usize, groups: usize) -> Vec<usize> {
        let order = self.random.order(groups);
        let lines =
            |group: usize| self.random.order(in_a_group).into_iter().map(move |nth| group * in_a_group + nth);
        order.into_iter().flat_map(lines).collect()
    }
}

/// Above 9×9 a full proof that a puzzle is unique can take very long, so a search with a small budget stands in.
fn short_search_for(geometry: &Geometry) -> Option<PlainSearch> {
    (geometry.size() > Size::Nine).then(|| PlainSearch::new(geometry))
}

/// A cell, and those that the symmetry moves it to. They are a *group*: all of them are clues, or none is.
fn cells_tied_to(cell: usize, size: Size, symmetry: Option<ClueSymmetry>) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(cell), move |&last| {
        let next = symmetry?.image(last, size.side());
        (next != cell).then_some(next)
    })
}

/// Each group is tried only once, when its first cell comes up.
fn is_first_of_its_group(cell: usize, size: Size, symmetry: Option<ClueSymmetry>) -> bool {
    cells_tied_to(cell, size, symmetry).all(|other| cell <= other)
}
