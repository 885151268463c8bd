//! Rates a batch of puzzles by trying the rungs of the ladder in order.
//!
//! ```text
//! until every puzzle is solved or beyond the ceiling:
//!     take all the singles and intersections that each puzzle's rating so far allows
//!     for each other rung, in order:
//!         try it on the puzzles that are still stuck; raise the rating of those that it helps
//! ```
//!
//! A puzzle that is stuck below a rung of singles or intersections is raised to it without a look at whether it helps.
//! If it does not, a higher rung must, so the rating is still right.

use std::ops::ControlFlow;

use super::board::Board;
use super::forcing::Forcing;
use super::ladder::{self, has_room_for, is_closed, is_redundant};
use super::lanes::{Deduction, RatedBoard, is_settled, is_swept};
use super::scale::{Rating, Scale};
use super::technique::Technique;
use super::view::View;
use crate::{Batch, Kernel};

/// How hard a puzzle is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difficulty {
    /// The rating of its hardest step.
    pub rating: Rating,
    /// The technique of the first such step. A solved grid has none, nor has a puzzle beyond the ladder.
    pub technique: Option<Technique>,
}

impl Difficulty {
    pub(super) const BEYOND: Difficulty = Difficulty { rating: Rating::BEYOND, technique: None };
    pub(super) const SOLVED: Difficulty = Difficulty { rating: Rating(0), technique: None };
}

/// How many puzzles climb at a time. It is few enough that they stay in the L2 cache.
pub(super) const RATED_TOGETHER: usize = 1024;

/// What the ladder knows of a puzzle besides its [`RatedBoard`], which is all that the kernels see.
struct Progress {
    difficulty: Difficulty,
    /// The rungs before this one have no step on the board as it is.
    next_rung: usize,
    /// The view of the board, if a rung has needed one since the board last changed.
    view: Option<Box<View>>,
    /// The last board on which no rung had a step. A hard puzzle comes to many, and little changes between them.
    dead_end: Option<Box<View>>,
}

/// A puzzle that is being rated. Its two parts are borrowed apart, so that a kernel can be given just the boards.
struct ActivePuzzle<'a> {
    rated: &'a mut RatedBoard,
    progress: &'a mut Progress,
}

/// A puzzle whose rating may not be known yet. Above 7.5 each is rated by itself, so that the caller can spread those
/// few slow ones over threads.
#[doc(hidden)]
pub struct PendingRating {
    rated: RatedBoard,
    progress: Progress,
    ladder: Ladder,
}

impl PendingRating {
    fn as_active(&mut self) -> ActivePuzzle<'_> {
        ActivePuzzle { rated: &mut self.rated, progress: &mut self.progress }
    }

    /// Lowers its ceiling, and gives it back if it is still unfinished.
    pub(super) fn below(&mut self, ceiling: Rating) -> Option<&mut PendingRating> {
        self.ladder.ceiling = self.ladder.ceiling.min(ceiling);
        self.is_unfinished().then_some(self)
    }

    /// Whether [`finish`](PendingRating::finish) has anything to do.
    pub(super) fn is_unfinished(&self) -> bool {
        let least = self.rated.rating.max(Technique::Nishio.least_rating());
        self.rated.board.open != 0 && least <= self.ladder.ceiling
    }

    /// Tries the rest of the ladder. If `should_stop` returns true before the end, the puzzle counts as beyond the
    /// ladder.
    pub fn finish(&mut self, should_stop: &dyn Fn() -> bool) {
        let ladder @ Ladder { scale, ceiling, kernel, .. } = self.ladder;
        let mut forcing = Forcing::new(scale, ceiling, kernel, should_stop);
        while self.is_unfinished() {
            let Some(step) = forcing.step(&self.rated.board).filter(|step| step.rating <= ceiling) else {
                return;
            };
            self.progress.dead_end = Some(Box::new(View::of(&self.rated.board)));
            step.apply(&mut self.rated.board);
            let mut pending = vec![self.as_active()];
            pending[0].raise(step.rating, step.technique);
            pending[0].progress.next_rung = 0;
            ladder.settle(&mut pending);
            ladder.climb(pending);
        }
    }

    pub(super) fn difficulty(&self) -> Difficulty {
        if self.rated.board.open == 0 { self.progress.difficulty } else { Difficulty::BEYOND }
    }
}

/// The rungs up to a ceiling.
#[derive(Clone, Copy)]
pub(super) struct Ladder {
    rungs: &'static [Technique],
    scale: Scale,
    ceiling: Rating,
    kernel: Kernel,
}

fn rated_boards<'a>(puzzles: &'a mut [ActivePuzzle<'_>]) -> Vec<&'a mut RatedBoard> {
    puzzles.iter_mut().map(|puzzle| &mut *puzzle.rated).collect()
}

impl Ladder {
    pub fn new(scale: Scale, ceiling: Rating, kernel: Kernel) -> Ladder {
        let rungs = ladder::rungs(scale);
        let useful = rungs.iter().rposition(|rung| rung.least_rating() <= ceiling).map_or(0, |last| last + 1);
        Ladder { rungs: &rungs[..useful], scale, ceiling, kernel }
    }

    /// Takes the puzzles at these indices as far as the rungs up to 7.5 go. Each must have one solution.
    pub fn start(&self, puzzles: Batch<'_>, indices: &[usize]) -> Vec<PendingRating> {
        let fresh = |_| PendingRating {
            rated: RatedBoard { board: Board::EMPTY, rating: Rating::default(), has_step: false },
            progress: Progress { difficulty: Difficulty::SOLVED, next_rung: 0, view: None, dead_end: None },
            ladder: *self,
        };
        let mut all: Vec<PendingRating> = indices.iter().map(fresh).collect();
        let mut pending: Vec<ActivePuzzle<'_>> = all.iter_mut().map(PendingRating::as_active).collect();
        self.kernel.deduce(Deduction::Start {
            puzzles,
            indices,
            rated_boards: &mut rated_boards(&mut pending),
        });
        self.climb(pending);
        all
    }

    /// The puzzles must have taken all the singles and intersections that their ratings allow.
    fn climb(&self, mut pending: Vec<ActivePuzzle<'_>>) {
        loop {
            pending.retain(|puzzle| puzzle.rated.board.open != 0);
            pending = self.advance(pending);
            if pending.is_empty() {
                return;
            }
            self.settle(&mut pending);
        }
    }

    fn settle(&self, pending: &mut [ActivePuzzle<'_>]) {
        self.kernel.deduce(Deduction::Settle(&mut rated_boards(pending)));
        for ActivePuzzle { rated, progress } in pending {
            // A board that has changed starts again from the first rung.
            progress.next_rung *= usize::from(!rated.has_step);
        }
    }

    /// Gives each stuck puzzle the first rung that may help it. Returns those that have one within the ceiling.
    fn advance<'a>(&self, mut stuck: Vec<ActivePuzzle<'a>>) -> Vec<ActivePuzzle<'a>> {
        let mut helped = Vec::with_capacity(stuck.len());
        for (nth, &rung) in self.rungs.iter().enumerate() {
            let is_due = |puzzle: &ActivePuzzle<'_>| {
                let reached = puzzle.rated.rating;
                puzzle.progress.next_rung <= nth
                    && if is_settled(rung) {
                        reached < rung.least_rating()
                    } else {
                        !is_redundant(rung, reached)
                    }
                    && has_room_for(rung, &puzzle.rated.board)
            };
            // One hard puzzle would leave the other lanes idle.
            let is_in_lanes =
                is_swept(rung) && !matches!(&stuck[..], [only] if only.rated.rating > self.scale.closure());
            if is_in_lanes {
                let due = stuck.iter_mut().filter(|puzzle| is_due(puzzle));
                let rated_boards = &mut due.map(|puzzle| &mut *puzzle.rated).collect::<Vec<_>>();
                self.kernel.deduce(Deduction::Sweep {
                    rung,
                    takes_steps: is_closed(rung, self.scale),
                    rated_boards,
                });
            }
            helped.extend(
                stuck.extract_if(.., |puzzle| {
                    is_due(puzzle) && puzzle.take(rung, nth, is_in_lanes, self.scale)
                }),
            );
        }
        stuck.iter_mut().for_each(|puzzle| puzzle.progress.view = None);
        helped.retain(|puzzle| puzzle.rated.rating <= self.ceiling);
        helped
    }
}

impl ActivePuzzle<'_> {
    /// Says whether the rung, which is the `nth`, may have helped.
    #[inline]
    fn take(&mut self, rung: Technique, nth: usize, is_in_lanes: bool, scale: Scale) -> bool {
        let taken = match is_in_lanes {
            true if !self.rated.has_step => None,
            true if is_closed(rung, scale) => Some((rung.least_rating(), rung)),
            false if is_settled(rung) => Some((rung.least_rating(), rung)),
            _ => self.step(rung, scale),
        };
        let Some((rating, technique)) = taken else { return false };
        self.raise(rating, technique);
        self.progress.next_rung = if is_settled(rung) { nth + 1 } else { 0 };
        self.progress.view = None;
        true
    }

    #[inline]
    fn raise(&mut self, rating: Rating, technique: Technique) {
        if rating > self.rated.rating {
            self.rated.rating = rating;
            self.progress.difficulty = Difficulty { rating, technique: Some(technique) };
        }
    }

    /// Takes one step, or all where their order does not matter.
    fn step(&mut self, rung: Technique, scale: Scale) -> Option<(Rating, Technique)> {
        let board = &mut self.rated.board;
        let new_view = || Box::new(View::of(board).since(self.progress.dead_end.as_deref()));
        let view = self.progress.view.get_or_insert_with(new_view);
        let mut taken = None;
        if is_closed(rung, scale) {
            ladder::find(rung, view, scale, false, &mut |step| {
                step.apply(board);
                taken = Some((step.rating, step.technique));
                ControlFlow::Continue(())
            });
        } else if let Some(step) = ladder::step(rung, view, scale, false) {
            step.apply(board);
            taken = Some((step.rating, step.technique));
        }
        taken
    }
}
