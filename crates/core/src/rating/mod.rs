//! Rates how hard a puzzle is for a person, as Sudoku Explainer does, and finds its trial-and-error depth.
//!
//! The *ladder* is the list of techniques from the easiest to the hardest, and each entry is a *rung*. The rater always
//! takes a step from the lowest rung that has one. A puzzle's rating is that of its hardest step. The *ceiling* is the
//! highest rating that the rater will try.

mod board;
mod bug;
mod chains;
mod climb;
mod depth;
mod exclusion;
mod explanation;
pub(crate) mod forcing;
mod geometry;
mod intersections;
mod ladder;
pub(crate) mod lanes;
mod links;
mod loops;
mod scale;
mod sets;
mod singles;
mod step;
mod technique;
mod view;
mod wings;

use std::{error, fmt};

pub use climb::{Difficulty, PendingRating};
pub use scale::{ParseRatingError, Rating, Scale};
pub use step::{Candidate, Step};
pub use technique::Technique;

use self::board::{Board, layers};
use self::climb::Ladder;
use self::forcing::Forcing;
use self::view::View;
use crate::{Answer, Batch, Count, Grid, Size, Solver};

/// Why a grid has no rating.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unrated {
    /// The ladders are for classic 9×9 puzzles.
    Size(Size),
    /// It is malformed, breaks a rule or cannot be solved.
    NoSolution,
    /// Some techniques assume that there is one solution.
    MultipleSolutions,
    /// The solver used up its steps.
    Undecided,
    /// It has other rules than the classic ones.
    Variant,
}

impl fmt::Display for Unrated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Unrated::Size(size) => write!(f, "only classic 9×9 puzzles can be rated, and this is {size}"),
            Unrated::Variant => f.write_str("only classic 9×9 puzzles can be rated, and this is a variant"),
            Unrated::NoSolution => f.write_str("the puzzle has no solution"),
            Unrated::MultipleSolutions => f.write_str("the puzzle has several solutions"),
            Unrated::Undecided => f.write_str("the search for a solution used up its budget"),
        }
    }
}

impl error::Error for Unrated {}

/// A solution in the steps that a ladder takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Walk {
    /// The steps, in order.
    pub steps: Vec<Step>,
    /// The grid after them. It has blanks if the puzzle is beyond the ladder.
    pub grid: Grid,
}

impl Walk {
    /// The first of the steps with the highest rating, unless the ladder does not reach the end.
    pub fn hardest(&self) -> Option<&Step> {
        if !self.grid.is_complete() {
            return None;
        }
        // Of equal steps, `max_by_key` gives the last.
        self.steps.iter().rev().max_by_key(|step| step.rating)
    }

    /// The grid before the hardest step, or else where the ladder ends.
    pub fn position(&self) -> Grid {
        let mut grid = self.grid.clone();
        let hardest = self.hardest();
        let later = self.steps.iter().skip_while(|&step| Some(step) != hardest);
        for Candidate { cell, .. } in later.filter_map(Step::places) {
            grid.values_mut()[9 * cell.row + cell.column] = 0;
        }
        grid
    }

    /// The two further figures of a label such as `ED=9.1/2.6/1.2`: the highest rating up to the first digit that is
    /// placed, and the rating of the first step.
    pub fn opening(&self) -> [Rating; 2] {
        let otherwise = if self.grid.is_complete() { Difficulty::SOLVED } else { Difficulty::BEYOND }.rating;
        let placing = self.steps.iter().position(|step| step.places().is_some());
        let highest = placing.and_then(|last| self.steps[..=last].iter().map(Step::rating).max());
        [highest, self.steps.first().map(Step::rating)].map(|rating| rating.unwrap_or(otherwise))
    }

    /// What [`Rater::rate`] says of the puzzle.
    pub fn difficulty(&self) -> Difficulty {
        let otherwise = if self.grid.is_complete() { Difficulty::SOLVED } else { Difficulty::BEYOND };
        self.hardest()
            .map_or(otherwise, |step| Difficulty { rating: step.rating, technique: Some(step.technique) })
    }
}

/// Rates classic 9×9 puzzles that have one solution.
///
/// A batch is many times faster than its grids one by one. Results are the same on every kernel, and whatever
/// else is in the batch.
///
/// ```
/// use sudoku_audit_core::{Grid, Rater, Technique};
///
/// let puzzle: Grid = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79".parse()?;
/// let difficulty = Rater::new().rate(&puzzle)?;
/// assert_eq!((difficulty.rating.to_string(), difficulty.technique), ("1.2".into(), Some(Technique::BoxSingle)));
///
/// let walk = Rater::new().walk(&puzzle)?;
/// assert_eq!(walk.steps[0].to_string(), "8 has one place in box 2: so r1c6 is 8");
/// assert_eq!(Rater::new().depth(&puzzle)?, 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Rater {
    solver: Solver,
    scale: Scale,
    ceiling: Rating,
}

impl Default for Rater {
    fn default() -> Rater {
        Rater::new()
    }
}

impl Rater {
    /// A rater on Sudoku Explainer's scale and the best kernel.
    pub fn new() -> Rater {
        Rater { solver: Solver::new(), scale: Scale::Se, ceiling: Rating::MAX }
    }

    /// Rates on this scale.
    pub fn scale(self, scale: Scale) -> Rater {
        Rater { scale, ..self }
    }

    /// Takes the kernel and the budget of this solver, with which it proves that a puzzle has one solution.
    pub fn solver(self, solver: Solver) -> Rater {
        Rater { solver: solver.max_solutions(2), ..self }
    }

    /// Climbs no higher than this. Any harder puzzle is then rated [`Rating::BEYOND`], far sooner. Without a ceiling, a
    /// puzzle above 10 takes a good part of a second.
    pub fn up_to(self, ceiling: Rating) -> Rater {
        Rater { ceiling: ceiling.min(Rating::MAX), ..self }
    }

    /// Rates one puzzle.
    pub fn rate(&self, puzzle: &Grid) -> Result<Difficulty, Unrated> {
        self.rate_batch(puzzle.as_batch())[0]
    }

    /// Rates each puzzle.
    pub fn rate_batch(&self, puzzles: Batch<'_>) -> Vec<Result<Difficulty, Unrated>> {
        self.rate_batch_with(
            puzzles,
            |_| Rating::MAX,
            |hard| hard.into_iter().for_each(|pending| pending.finish(&|| false)),
        )
    }

    /// Like [`rate_batch`](Rater::rate_batch), for a caller that has threads. Puzzles above 7.5 are slow, so they are
    /// passed to `finish`, which must call [`PendingRating::finish`] on each. `ceiling` may lower the ceiling for the
    /// puzzle at an index.
    #[doc(hidden)]
    pub fn rate_batch_with(
        &self,
        puzzles: Batch<'_>,
        ceiling: impl Fn(usize) -> Rating,
        finish: impl FnOnce(Vec<&mut PendingRating>),
    ) -> Vec<Result<Difficulty, Unrated>> {
        if puzzles.size() != Size::Nine {
            return vec![Err(Unrated::Size(puzzles.size())); puzzles.len()];
        }
        let counts = self.solver.count_batch(puzzles).into_iter().enumerate();
        let ratable: Vec<_> =
            counts.map(|(index, count)| ensure_classic(puzzles, index).and(ensure_unique(count))).collect();
        let unique: Vec<usize> = (0..ratable.len()).filter(|&index| ratable[index].is_ok()).collect();
        let ladder = Ladder::new(self.scale, self.ceiling, self.solver.kernel);
        let mut all = Vec::from_iter(
            unique.chunks(climb::RATED_TOGETHER).map(|indices| ladder.start(puzzles, indices)),
        );
        let hard = all.iter_mut().flatten().zip(unique).filter(|(pending, _)| pending.is_unfinished());
        finish(hard.filter_map(|(pending, index)| pending.below(ceiling(index))).collect());
        let mut rated = all.iter().flatten().map(PendingRating::difficulty);
        ratable
            .into_iter()
            .map(|ratable| ratable.and_then(|()| rated.next().ok_or(Unrated::NoSolution)))
            .collect()
    }

    /// Solves one puzzle step by step, as far as the ladder reaches.
    pub fn walk(&self, puzzle: &Grid) -> Result<Walk, Unrated> {
        self.walk_until(puzzle, false, &|| false)
    }

    /// Like [`walk`](Rater::walk), but it can end early: after the first digit is placed if `to_first_digit` is set, or
    /// once `should_stop` returns true.
    #[doc(hidden)]
    pub fn walk_until(
        &self,
        puzzle: &Grid,
        to_first_digit: bool,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Walk, Unrated> {
        self.ensure_ratable(puzzle)?;
        let mut forcing = Forcing::new(self.scale, self.ceiling, self.solver.kernel, should_stop);
        let mut board = Board::of(&layers(puzzle.values()));
        let mut walk = Walk { steps: Vec::new(), grid: puzzle.clone() };
        while board.open != 0 && !(to_first_digit && walk.grid != *puzzle) {
            let view = View::of(&board);
            let step = ladder::rungs(self.scale)
                .iter()
                .find_map(|&rung| ladder::step(rung, &view, self.scale, true));
            let step = step.or_else(|| forcing.step(&board));
            let Some(step) = step.filter(|step| step.rating <= self.ceiling) else { break };
            step.apply(&mut board);
            if let Some(Candidate { cell, digit }) = step.places() {
                walk.grid.values_mut()[9 * cell.row + cell.column] = digit;
            }
            walk.steps.push(step);
        }
        Ok(walk)
    }

    fn ensure_ratable(&self, puzzle: &Grid) -> Result<(), Unrated> {
        if puzzle.size() == Size::Nine {
            ensure_unique(self.solver.count(puzzle))
        } else {
            Err(Unrated::Size(puzzle.size()))
        }
    }

    /// Berthier's trial-and-error depth of one puzzle: 0 if singles solve it, and at most 3, which means 3 or more.
    pub fn depth(&self, puzzle: &Grid) -> Result<u8, Unrated> {
        self.depth_batch(puzzle.as_batch())[0]
    }

    /// The depth of each puzzle.
    pub fn depth_batch(&self, puzzles: Batch<'_>) -> Vec<Result<u8, Unrated>> {
        if puzzles.size() != Size::Nine {
            return vec![Err(Unrated::Size(puzzles.size())); puzzles.len()];
        }
        let depth = |(index, answer): (usize, Answer)| {
            ensure_classic(puzzles, index).and(ensure_unique(answer.count))?;
            let puzzle = puzzles.grid(index).map_err(|_| Unrated::NoSolution)?;
            Ok(depth::of(&layers(puzzle.values()), &layers(answer.solutions[0].values()), self.solver.kernel))
        };
        self.solver.solve_batch(puzzles).into_iter().enumerate().map(depth).collect()
    }
}

fn ensure_classic(puzzles: Batch<'_>, index: usize) -> Result<(), Unrated> {
    let is_variant =
        !puzzles.is_classic() && puzzles.geometry(index).is_some_and(|geometry| !geometry.is_classic());
    if is_variant { Err(Unrated::Variant) } else { Ok(()) }
}

fn ensure_unique(count: Count) -> Result<(), Unrated> {
    match count {
        Count::Exactly(1) => Ok(()),
        Count::Exactly(0) => Err(Unrated::NoSolution),
        Count::Undecided => Err(Unrated::Undecided),
        _ => Err(Unrated::MultipleSolutions),
    }
}
