//! Counting and finding solutions.
//!
//! Most 9×9 puzzles are solved in `lanes`, where each lane of a vector holds one puzzle. The rest go one at a time to
//! one of three searches: `constrained` for cages and other rules that the lanes do not know, `sixteen` for classic
//! 16×16, and `general` for everything else.

mod board;
pub(crate) mod cells;
mod choice;
mod classic;
pub(crate) mod constrained;
mod general;
pub(crate) mod lanes;
mod minimal;
mod sixteen;
pub(crate) mod variants;
pub(crate) mod weighted;
pub(crate) mod words;

pub use minimal::Minimality;

use self::constrained::ConstrainedSearch;
use self::general::GeneralSearch;
use self::sixteen::SixteenSearch;
use self::variants::SharedRules;
use self::weighted::WeightedSearch;
use crate::batch::BatchBuilder;
use crate::{Batch, Geometry, Grid, Kernel, Size, Symbols, Variant, Verdict};

/// How many solutions a puzzle has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Count {
    /// The search ran to its end.
    Exactly(u32),
    /// The search stopped at [`Solver::max_solutions`].
    AtLeast(u32),
    /// The search used up [`Solver::max_steps`].
    Undecided,
}

impl Count {
    /// Whether the puzzle is proven to have one solution and no other.
    pub fn is_unique(self) -> bool {
        self == Count::Exactly(1)
    }

    /// The solutions that were counted, or `None` if the search was cut off.
    pub fn solutions(self) -> Option<u32> {
        match self {
            Count::Exactly(count) | Count::AtLeast(count) => Some(count),
            Count::Undecided => None,
        }
    }
}

/// How many solutions a puzzle has, and the first few of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// How many solutions there are.
    pub count: Count,
    /// The first two, or as many as were found.
    pub solutions: Vec<Grid>,
}

/// The solutions of a puzzle, from [`Solver::solutions`].
pub struct Solutions(Box<dyn WeightedSearch>);

impl Iterator for Solutions {
    type Item = Grid;

    fn next(&mut self) -> Option<Grid> {
        let mut steps_left = u64::MAX;
        self.0.next_solution(&mut steps_left).ok()?
    }
}

#[derive(Clone, Copy, Debug)]
struct Limits {
    solutions: u32,
    steps: u64,
}

/// How many solutions an [`Answer`] keeps. Two are enough to show that a puzzle is not unique.
const KEPT_SOLUTIONS: u32 = 2;

/// A puzzle that is left to a search that takes one at a time.
struct DeferredPuzzle {
    index: usize,
    /// The guesses that it has taken in a lane, which count against its limit.
    spent: u64,
}

/// A callback for each solution that is kept. It gets the index of the puzzle, the number of the solution from 0, and
/// the grid.
type OnSolution<'a> = Option<&'a mut dyn FnMut(usize, u32, Grid)>;

/// Counts and finds solutions. It never assumes that a puzzle has only one.
///
/// A batch is many times faster than its grids one by one, since each takes a lane of a vector.
/// Results are the same on every kernel, and whatever else is in the batch. A grid that is
/// malformed or breaks a rule has no solution. For other rules than the classic ones, use
/// [`solve_with`](Solver::solve_with) or give the batch [a geometry](Batch::with_geometry).
///
/// ```
/// use sudoku_audit_core::{Count, Grid, Solver};
///
/// let puzzle: Grid = "1..4.4..2..3..2.".parse()?;
/// let answer = Solver::new().solve(&puzzle);
/// assert_eq!(answer.count, Count::Exactly(1));
/// assert_eq!(answer.solutions[0].to_string(), "1234341221434321");
///
/// let empty: Grid = "................".parse()?;
/// assert_eq!(Solver::new().max_solutions(1000).count(&empty), Count::Exactly(288));
/// # Ok::<(), sudoku_audit_core::GridError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Solver {
    pub(crate) kernel: Kernel,
    limits: Limits,
}

impl Solver {
    /// The search budget of a new solver.
    pub const DEFAULT_MAX_STEPS: u64 = 1_000_000;

    /// A solver on the best kernel that stops at two solutions.
    pub fn new() -> Solver {
        Solver { kernel: Kernel::best(), limits: Limits { solutions: 2, steps: Solver::DEFAULT_MAX_STEPS } }
    }

    /// Runs on this kernel.
    pub fn kernel(self, kernel: Kernel) -> Solver {
        Solver { kernel, ..self }
    }

    /// Stops at this many solutions. A limit of 0 counts as 1.
    pub fn max_solutions(mut self, solutions: u32) -> Solver {
        self.limits.solutions = solutions.max(1);
        self
    }

    /// Gives a puzzle up after this many guesses.
    pub fn max_steps(mut self, steps: u64) -> Solver {
        self.limits.steps = steps;
        self
    }

    /// Counts the solutions of one puzzle under the classic rules.
    pub fn count(&self, puzzle: &Grid) -> Count {
        self.count_batch(puzzle.as_batch())[0]
    }

    /// Counts the solutions of one puzzle under the classic rules, and keeps the first two.
    pub fn solve(&self, puzzle: &Grid) -> Answer {
        self.solve_batch(puzzle.as_batch()).remove(0)
    }

    /// Counts the solutions of one puzzle under any rules.
    ///
    /// # Panics
    ///
    /// If the puzzle does not have the geometry's size.
    pub fn count_with(&self, puzzle: &Grid, geometry: &Geometry) -> Count {
        self.count_batch(puzzle.as_batch().with_geometry(geometry))[0]
    }

    /// Counts the solutions of one puzzle under any rules, and keeps the first two.
    ///
    /// # Panics
    ///
    /// If the puzzle does not have the geometry's size.
    pub fn solve_with(&self, puzzle: &Grid, geometry: &Geometry) -> Answer {
        self.solve_batch(puzzle.as_batch().with_geometry(geometry)).remove(0)
    }

    /// Counts the solutions of some puzzles that have the same rules, as one batch.
    ///
    /// # Panics
    ///
    /// If a puzzle does not have the geometry's size.
    pub fn count_all(&self, puzzles: &[Grid], geometry: &Geometry) -> Vec<Count> {
        puzzles.iter().for_each(|puzzle| geometry.assert_fits(puzzle));
        let values: Vec<u8> = puzzles.iter().flat_map(Grid::values).copied().collect();
        self.count_batch(Batch::packed(&values, geometry.size(), Symbols::Values).with_geometry(geometry))
    }

    /// Every solution of a puzzle, one at a time. Neither limit of this solver applies.
    ///
    /// # Panics
    ///
    /// If the puzzle does not have the geometry's size.
    pub fn solutions(&self, puzzle: &Grid, geometry: &Geometry) -> Solutions {
        geometry.assert_fits(puzzle);
        let mut search = self.search_for(geometry);
        if let Some(cages) = geometry.cages() {
            search.set_cages(cages);
        }
        search.start(puzzle);
        Solutions(search)
    }

    /// Counts the solutions of each puzzle.
    pub fn count_batch(&self, puzzles: Batch<'_>) -> Vec<Count> {
        self.search(puzzles, None)
    }

    /// Counts the solutions of each puzzle, and keeps the first two.
    pub fn solve_batch(&self, puzzles: Batch<'_>) -> Vec<Answer> {
        let mut found = vec![Vec::new(); puzzles.len()];
        let mut keep = |puzzle: usize, nth: u32, solution| {
            // A search that starts over finds its solutions anew.
            found[puzzle].truncate(nth as usize);
            found[puzzle].reserve_exact(1);
            found[puzzle].push(solution);
        };
        let counts = self.search(puzzles, Some(&mut keep));
        counts.into_iter().zip(found).map(|(count, solutions)| Answer { count, solutions }).collect()
    }

    /// Like [`solve_batch`](Solver::solve_batch), but only for the puzzles that have these indices.
    pub fn solve_some(&self, puzzles: Batch<'_>, indices: impl IntoIterator<Item = usize>) -> Vec<Answer> {
        let mut some = BatchBuilder::of(puzzles);
        for index in indices {
            // A malformed grid is replaced by values that are out of range, so that it stays malformed.
            match puzzles.grid(index) {
                Ok(puzzle) => some.push(index, puzzle.values()),
                Err(_) => some.push(index, &vec![u8::MAX; puzzles.size().cells()]),
            };
        }
        self.solve_batch(some.batch())
    }

    fn search(&self, puzzles: Batch<'_>, mut on_solution: OnSolution<'_>) -> Vec<Count> {
        let mut verdicts = vec![Verdict::default(); puzzles.len()];
        self.kernel.check(puzzles, &mut verdicts);
        let mut counts = vec![Count::Exactly(0); puzzles.len()];

        // The lanes settle nearly every 9×9 puzzle. Those that stall there, all other sizes, and the rules that the
        // lanes do not know go one by one.
        let mut deferred = Vec::new();
        if puzzles.size() != Size::Nine || puzzles.may_have_scalar_only_rules() {
            for (index, verdict) in verdicts.iter_mut().enumerate().filter(|(_, verdict)| verdict.is_valid())
            {
                let has_scalar_only_rules = puzzles.cages(index).is_some()
                    || puzzles.variant(index).is_some_and(Variant::has_scalar_only_rules);
                if has_scalar_only_rules || puzzles.size() != Size::Nine {
                    deferred.push(DeferredPuzzle { index, spent: 0 });
                    // This makes the lanes skip it.
                    *verdict = Verdict::NOT_A_GRID;
                }
            }
        }
        if puzzles.size() == Size::Nine {
            for (rules, verdicts) in group_by_rules(puzzles, verdicts) {
                let mut job = lanes::SolveJob {
                    puzzles,
                    verdicts: &verdicts,
                    rules,
                    limits: self.limits,
                    counts: &mut counts,
                    on_solution: on_solution.as_mut().map(|keep| &mut **keep as _),
                    stalled: Vec::new(),
                };
                self.kernel.solve(&mut job);
                deferred.extend(job.stalled);
            }
        }

        // A search builds tables for its geometry, so it is kept until a puzzle has another.
        let mut last: Option<(Geometry, Box<dyn WeightedSearch>)> = None;
        for DeferredPuzzle { index, spent } in deferred {
            if last.is_none() || puzzles.has_own_rules() {
                let Some(geometry) = puzzles.geometry(index) else { continue };
                last.take_if(|(known, _)| !known.equals_ignoring_cages(&geometry));
                let (_, search) = last.get_or_insert_with(|| (geometry.clone(), self.search_for(&geometry)));
                if let Some(cages) = geometry.cages() {
                    search.set_cages(cages);
                }
            }
            let (Ok(puzzle), Some((_, search))) = (puzzles.grid(index), &mut last) else { continue };
            let limits = Limits { steps: self.limits.steps - spent, ..self.limits };
            counts[index] = search.count(&puzzle, limits, &mut |nth, solution| {
                if let Some(keep) = &mut on_solution {
                    keep(index, nth, solution);
                }
            });
        }
        counts
    }

    fn search_for(&self, geometry: &Geometry) -> Box<dyn WeightedSearch> {
        if geometry.variant().has_scalar_only_rules() {
            Box::new(ConstrainedSearch::new(geometry, self.kernel))
        } else if geometry.size() == Size::Sixteen && geometry.is_classic() {
            Box::new(SixteenSearch::new())
        } else {
            Box::new(GeneralSearch::new(geometry.clone()))
        }
    }
}

/// Splits a batch of 9×9 puzzles by their rules, since one search in the lanes knows only one kind. Each group gets
/// a copy of the verdicts in which all other puzzles are malformed, so that its search skips them.
fn group_by_rules(puzzles: Batch<'_>, verdicts: Vec<Verdict>) -> Vec<(SharedRules, Vec<Verdict>)> {
    if puzzles.is_classic() {
        return vec![(SharedRules::CLASSIC, verdicts)];
    }
    let mut groups: Vec<(SharedRules, Vec<Verdict>)> = Vec::new();
    for (index, &verdict) in verdicts.iter().enumerate().filter(|(_, verdict)| verdict.is_valid()) {
        let rules = SharedRules {
            variant: puzzles.variant(index).unwrap_or_default(),
            has_boxes: has_usual_boxes(puzzles, index),
        };
        let nth = groups.iter().position(|(known, _)| *known == rules).unwrap_or_else(|| {
            groups.push((rules, vec![Verdict::NOT_A_GRID; verdicts.len()]));
            groups.len() - 1
        });
        groups[nth].1[index] = verdict;
    }
    groups
}

/// A region map may happen to draw the usual boxes. Its puzzle must then get the classic search, so that its result
/// does not depend on how its rules were given.
fn has_usual_boxes(puzzles: Batch<'_>, index: usize) -> bool {
    let Some(map) = puzzles.map(index) else { return puzzles.has_usual_boxes() };
    // The corners of the first box rule out nearly every jigsaw.
    [2, 18, 20].iter().all(|&corner| map[corner] == map[0])
        && puzzles.geometry(index).is_some_and(|geometry| geometry.has_usual_boxes())
}

impl Default for Solver {
    fn default() -> Solver {
        Solver::new()
    }
}
