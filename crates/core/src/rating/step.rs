//! One use of a technique, and how the techniques hand theirs over.

use std::ops::ControlFlow;

use super::board::{Board, Layers};
use super::forcing::Branching;
use super::geometry::{ALL_NINE, Cells, Nine, each, ones, to_cell};
use super::scale::Rating;
use super::technique::Technique;
use crate::Cell;

/// A digit in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// The cell.
    pub cell: Cell,
    /// From 1 to 9.
    pub digit: u8,
}

/// A cell's number and a digit from 0.
pub(super) type Node = (usize, usize);

pub(super) fn to_candidate((cell, digit): Node) -> Candidate {
    Candidate { cell: to_cell(cell), digit: digit as u8 + 1 }
}

/// One step of a solution. It is displayed in plain words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub(super) technique: Technique,
    pub(super) rating: Rating,
    /// Of two steps with the same rating, the one with the lower rank is taken.
    pub(super) rank: u32,
    /// The pattern: its cells, its digits, and a bit for each house that it is about.
    pub(super) cells: Cells,
    pub(super) digits: Nine,
    pub(super) houses: u32,
    /// The cells with a part of their own: a pivot, the ends of a chain, the roofs of a loop, or excluders.
    pub(super) key_cells: Cells,
    /// The nodes of a chain or a cycle, which are true and false in turn.
    pub(super) path: Vec<Node>,
    pub(super) placed: Option<Node>,
    pub(super) removed: Layers,
    pub(super) argument: Option<Box<Argument>>,
}

/// Why a step from Nishio up holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Argument {
    pub branching: Branching,
    /// What each branch claims to be true or false, from its assumption to its end.
    pub branches: Vec<Vec<(Node, bool)>>,
    pub inner_steps: usize,
    /// The claims of the branches and of the inner steps.
    pub length: usize,
}

/// A callback for each step that a technique finds. It returns `Break` to end the search.
pub(super) type Offer<'a> = dyn FnMut(Step) -> ControlFlow<()> + 'a;

impl Step {
    /// A pattern that does nothing yet.
    #[inline]
    pub(super) fn new(technique: Technique, cells: Cells, digits: Nine, houses: u32) -> Step {
        let rating = technique.least_rating();
        Step {
            technique,
            rating,
            rank: 0,
            cells,
            digits,
            houses,
            key_cells: 0,
            path: Vec::new(),
            placed: None,
            removed: [0; 9],
            argument: None,
        }
    }

    /// Makes it some tenths harder than the technique's simplest form, and gives it a rank among equally hard steps.
    #[inline]
    pub(super) fn harder_by(self, tenths: usize, rank: u32) -> Step {
        Step { rating: Rating::from_tenths(self.rating.0 + tenths as u8), rank, ..self }
    }

    #[inline]
    pub(super) fn hinging_on(self, key_cells: Cells) -> Step {
        Step { key_cells, ..self }
    }

    #[inline]
    pub(super) fn placing(self, cell: usize, digit: usize) -> Step {
        Step { placed: Some((cell, digit)), ..self }
    }

    /// Offers it with these removals, unless there are none.
    #[inline]
    pub(super) fn offer(self, removed: Layers, offer: &mut Offer<'_>) -> ControlFlow<()> {
        if removed.iter().fold(0, |all, cells| all | cells) == 0 {
            ControlFlow::Continue(())
        } else {
            offer(Step { removed, ..self })
        }
    }

    pub(super) fn apply(&self, board: &mut Board) {
        board.remove(&self.removed);
        if let Some((cell, digit)) = self.placed {
            board.place(digit, 1 << cell);
        }
    }

    /// The technique.
    pub fn technique(&self) -> Technique {
        self.technique
    }

    /// The rating of this use of it.
    pub fn rating(&self) -> Rating {
        self.rating
    }

    /// The cells of the pattern, in reading order.
    pub fn cells(&self) -> Vec<Cell> {
        each(self.cells).map(to_cell).collect()
    }

    /// The digit that it places, if it does.
    pub fn places(&self) -> Option<Candidate> {
        self.placed.map(to_candidate)
    }

    /// The candidates that it removes, in reading order. Those that a placed digit removes are not listed.
    pub fn removes(&self) -> Vec<Candidate> {
        let digits = |cell: usize| {
            ones(ALL_NINE)
                .filter(move |&digit| self.removed[digit] >> cell & 1 == 1)
                .map(move |digit| (cell, digit))
        };
        each(self.removed.iter().fold(0, |all, cells| all | cells))
            .flat_map(digits)
            .map(to_candidate)
            .collect()
    }
}
