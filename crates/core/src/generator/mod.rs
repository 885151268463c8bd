//! Seeded grids and puzzles.

mod cages;
mod search;

use self::search::{Outcome, PlainSearch};
use crate::minlex::turned::sources;
use crate::random::Random;
use crate::{Cell, Geometry, Grid, Size, Solver};

/// The guesses that may go into proving a clue of a large puzzle redundant. More would make such puzzles slow.
const THINNING_GUESSES: u32 = 100;
/// Some geometries have no solved grid, and others are too hard to fill, so the search ends after so many starts.
const ATTEMPTS: u32 = 200;
/// Each start gets so many guesses more than the one before.
const FILLING_GUESSES: u32 = 200;

/// Makes random grids. A seed gives the same ones on every CPU.
///
/// ```
/// use sudoku_audit_core::{Count, Generator, Geometry, Size, Solver};
///
/// let (geometry, mut generator) = (Geometry::new(Size::Six), Generator::new(7));
/// let solution = generator.solved(&geometry).unwrap();
/// let puzzle = generator.puzzle(&solution, &geometry);
/// assert_eq!(Solver::new().solve(&puzzle).solutions, [solution]);
/// assert_eq!(Solver::new().count(&generator.shuffle(&puzzle, &geometry)), Count::Exactly(1));
/// ```
#[derive(Clone, Debug)]
pub struct Generator(Random);

impl Generator {
    /// A generator with this seed.
    pub fn new(seed: u64) -> Generator {
        Generator(Random::new(seed, 0))
    }

    /// A solved grid, unless a short search finds none. Some jigsaws and small variants have none.
    pub fn solved(&mut self, geometry: &Geometry) -> Option<Grid> {
        let (mut search, empty) = (PlainSearch::new(geometry), Grid::empty(geometry.size()));
        for attempt in 1..=ATTEMPTS {
            match search.solve(&empty, None, attempt * FILLING_GUESSES, &mut self.0) {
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
        let mut short_search = (solution.size() > Size::Nine).then(|| PlainSearch::new(geometry));
        let mut puzzle = solution.clone();
        for cell in self.0.order(puzzle.size().cells()) {
            let clue = std::mem::take(&mut puzzle.values_mut()[cell]);
            if !self.is_unique([&puzzle, solution], geometry, short_search.as_mut()) {
                puzzle.values_mut()[cell] = clue;
            }
        }
        puzzle
    }

    /// Whether a puzzle has no other solution than this one. A `short_search` may fail to prove that.
    fn is_unique(
        &mut self,
        [puzzle, solution]: [&Grid; 2],
        geometry: &Geometry,
        short_search: Option<&mut PlainSearch>,
    ) -> bool {
        match short_search {
            Some(search) => {
                matches!(
                    search.solve(puzzle, Some(solution), THINNING_GUESSES, &mut self.0),
                    Outcome::Impossible
                )
            }
            None => Solver::new().max_steps(u64::MAX).count_batch(puzzle.as_batch().with_geometry(geometry))
                [0]
            .is_unique(),
        }
    }

    /// The same puzzle in disguise. As far as the rules allow, the digits are relabelled, the lines are shuffled and the
    /// grid is turned or reflected.
    ///
    /// # Panics
    ///
    /// If the grid does not have the geometry's size.
    pub fn shuffle(&mut self, grid: &Grid, geometry: &Geometry) -> Grid {
        geometry.assert_fits(grid);
        let (size, side) = (grid.size(), grid.size().side());
        // Of the eight turns and reflections, four would transpose oblong boxes, and any may move regions or cages.
        let turns = geometry
            .boxes()
            .filter(|_| !geometry.variant().killer)
            .map_or(1, |(height, width)| if height == width { 8 } else { 4 });
        let turned: Vec<usize> = sources(size, self.0.below(turns)).collect();
        // Lines may be shuffled only where that breaks up no region, and there are no further rules.
        let groups = geometry.boxes().filter(|_| geometry.variant() == Default::default());
        let [rows, columns] = groups.map_or([(); 2].map(|()| (0..side).collect()), |(height, width)| {
            [self.lines(height, width), self.lines(width, height)]
        });
        let names =
            if geometry.variant().allows_renaming() { self.0.order(side) } else { (0..side).collect() };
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
        let order = self.0.order(groups);
        let lines =
            |group: usize| self.0.order(in_a_group).into_iter().map(move |nth| group * in_a_group + nth);
        order.into_iter().flat_map(lines).collect()
    }
}
