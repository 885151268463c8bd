//! Takes a batch of puzzles up a ladder.
//!
//! ```text
//! until every puzzle is solved or beyond the ceiling:
//!     in lanes: take all the singles and intersections that each puzzle's rating so far allows
//!     for each that is not solved: take the first other rung that has a step, and raise the rating to it
//! ```
//!
//! A puzzle that is stuck below a rung of the lanes is raised to it unseen. If that rung does not help, a higher one
//! must, so the rating is still right.

use std::ops::ControlFlow;

use super::board::{Board, Layers, View};
use super::ladder::{self, is_closed, is_in_lanes, is_moot};
use super::lanes::{Climber, Job};
use super::scale::{Rating, Scale};
use super::technique::Technique;
use crate::Kernel;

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

/// So many puzzles climb together, and stay in the nearest cache but one.
const TOGETHER: usize = 512;

struct Climb {
    climber: Climber,
    technique: Technique,
    is_beyond: bool,
}

/// Each puzzle has one solution. One that is rated above `ceiling` counts as beyond the ladder.
pub(super) fn rate(
    puzzles: impl Iterator<Item = Layers>,
    scale: Scale,
    ceiling: Rating,
    kernel: Kernel,
) -> Vec<Difficulty> {
    let (mut puzzles, mut difficulties) = (puzzles.peekable(), Vec::new());
    while puzzles.peek().is_some() {
        let start = |places: Layers| Climb {
            climber: Climber {
                board: Board { places, ..Board::EMPTY },
                rating: Technique::LastCell.least_rating(),
                is_fresh: true,
            },
            technique: Technique::LastCell,
            is_beyond: false,
        };
        let mut climbs: Vec<Climb> = puzzles.by_ref().take(TOGETHER).map(start).collect();
        let are_solved: Vec<bool> = climbs
            .iter()
            .map(|climb| {
                climb.climber.board.places.iter().fold(0, |all, cells| all | cells) == Board::EMPTY.open
            })
            .collect();
        let mut pending: Vec<&mut Climb> = climbs.iter_mut().collect();
        while !pending.is_empty() {
            kernel.deduce(Job::Settle(
                &mut pending.iter_mut().map(|climb| &mut climb.climber).collect::<Vec<_>>(),
            ));
            pending.retain_mut(|climb| {
                climb.is_beyond = climb.climber.board.open != 0
                    && !(climb.advance(scale, ceiling) && climb.climber.rating <= ceiling);
                climb.climber.board.open != 0 && !climb.is_beyond
            });
        }
        difficulties.extend(climbs.iter().zip(are_solved).map(
            |(climb, is_solved)| match climb.climber.rating {
                _ if is_solved => Difficulty::SOLVED,
                rating if climb.is_beyond || rating > ceiling => Difficulty::BEYOND,
                rating => Difficulty { rating, technique: Some(climb.technique) },
            },
        ));
    }
    difficulties
}

impl Climb {
    /// Says whether some rung up to the ceiling may help.
    fn advance(&mut self, scale: Scale, ceiling: Rating) -> bool {
        let (Climber { board, rating: reached, .. }, rungs) = (&mut self.climber, ladder::rungs(scale));
        let (useful, before, mut view) = (
            rungs.iter().rposition(|rung| rung.least_rating() <= ceiling).map_or(0, |last| last + 1),
            *board,
            None,
        );
        for &rung in rungs[..useful].iter().filter(|&&rung| !is_moot(rung, *reached)) {
            let mut taken = None;
            if is_in_lanes(rung) {
                taken = (rung.least_rating() > *reached).then_some((rung.least_rating(), rung));
            } else if is_closed(rung, scale) {
                ladder::find(
                    rung,
                    view.get_or_insert_with(|| View::of(&before)),
                    scale,
                    false,
                    &mut |step| {
                        step.apply(board);
                        taken = Some((step.rating, rung));
                        ControlFlow::Continue(())
                    },
                );
            } else if let Some(step) =
                ladder::step(rung, view.get_or_insert_with(|| View::of(&before)), scale, false)
            {
                step.apply(board);
                taken = Some((step.rating, step.technique));
            }
            if let Some(taken) = taken {
                if taken.0 > *reached {
                    (*reached, self.technique) = taken;
                }
                return true;
            }
        }
        false
    }
}
