//! How good a model's answer to a puzzle is.

use sudoku_audit_core::{Answer, Grid, Solver};

use crate::record::Records;

/// The verdict on an answer. It gets the first of these that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Solved,
    NoAnswer,
    Incomplete,
    ChangedClue,
    Conflict,
}

impl Outcome {
    pub const ALL: [Outcome; 5] =
        [Outcome::Solved, Outcome::NoAnswer, Outcome::Incomplete, Outcome::ChangedClue, Outcome::Conflict];

    pub fn name(self) -> &'static str {
        ["solved", "no-answer", "incomplete", "changed-clue", "conflict"][self as usize]
    }

    /// Judges a record's answer. Its puzzle must be valid.
    pub fn of(records: &Records<'_>, index: usize) -> Outcome {
        let Some((solutions, answer)) = records.solutions.zip(answer(records, index)) else {
            return Outcome::NoAnswer;
        };
        if !answer.is_complete() {
            Outcome::Incomplete
        } else if !solutions.kept[index] {
            Outcome::ChangedClue
        } else if !solutions.field.verdicts[index].is_valid() {
            Outcome::Conflict
        } else {
            Outcome::Solved
        }
    }
}

fn answer(records: &Records<'_>, index: usize) -> Option<Grid> {
    records.solutions?.field.grids.grid(index).ok()
}

/// The blank cells of a puzzle, and how many of them an answer has right.
#[derive(Clone, Copy, Default)]
pub(crate) struct Blanks {
    pub all: u64,
    pub right: u64,
}

impl Blanks {
    /// `solved` is what the solver has found. Unless that is exactly one solution, no cell is counted.
    pub fn of(records: &Records<'_>, index: usize, solved: &Answer) -> Blanks {
        let Ok(puzzle) = records.puzzles.grids.grid(index) else { return Blanks::default() };
        if !solved.count.is_unique() {
            return Blanks::default();
        }
        let answer = answer(records, index).unwrap_or_else(|| Grid::empty(puzzle.size()));
        let blanks = (0..puzzle.size().cells()).filter(|&cell| puzzle.values()[cell] == 0);
        let right =
            blanks.clone().filter(|&cell| answer.values()[cell] == solved.solutions[0].values()[cell]);
        Blanks { right: right.count() as u64, all: blanks.count() as u64 }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Score {
    pub outcome: Outcome,
    /// The share of the blank cells that agree with the solution.
    pub cells_right: f64,
}

/// The score of each record whose puzzle is valid. Only the puzzles with a wrong answer need to be solved.
pub(crate) fn scores(records: &Records<'_>, solver: Solver) -> Vec<Option<Score>> {
    let score = |index: usize| {
        let outcome = records.puzzles.verdicts[index].is_valid().then(|| Outcome::of(records, index))?;
        Some(Score { outcome, cells_right: f64::from(outcome == Outcome::Solved) })
    };
    let mut scores: Vec<Option<Score>> = (0..records.len()).map(score).collect();
    let is_wrong = |score: Score| !matches!(score.outcome, Outcome::Solved | Outcome::NoAnswer);
    let wrong: Vec<usize> = (0..records.len()).filter(|&index| scores[index].is_some_and(is_wrong)).collect();
    if !wrong.is_empty() {
        let solved = solver.max_solutions(2).solve_some(records.puzzles.grids, wrong.iter().copied());
        for (index, solved) in wrong.into_iter().zip(solved) {
            let Blanks { all, right } = Blanks::of(records, index, &solved);
            if let Some(score) = &mut scores[index] {
                score.cells_right = right as f64 / all.max(1) as f64;
            }
        }
    }
    scores
}
