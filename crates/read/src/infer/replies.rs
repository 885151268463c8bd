//! The columns of the input that `--solutions` names, which may be the log of a model's run.

use std::collections::HashSet;

use super::candidate::{Candidate, best_of};
use super::names;
use super::survey::Survey;
use crate::record::is_conversation;

/// What decides among the columns that could hold the answers. An earlier field outweighs all later ones.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct AnswerRank {
    is_prediction: bool,
    /// Beside a stored solution, a model's own column is what there is to score.
    is_reply_with_grids: bool,
    is_surely_reply: bool,
    is_named_solution: bool,
    is_solved: bool,
    has_grids: bool,
    may_be_reply: bool,
}

impl AnswerRank {
    fn of(column: &Candidate, is_named_solution: bool) -> Option<AnswerRank> {
        let name = column.name.as_str();
        let is_chat = !names::PUZZLE.is_in(name) && column.texts().iter().any(|text| is_conversation(text));
        let rank = AnswerRank {
            is_prediction: names::PREDICTION.is(name)
                || (names::PREDICTION.is_in(name) && column.resembles_grids()),
            is_reply_with_grids: (names::REPLY.is_in(name) || names::OUTPUT.is_in(name))
                && column.has_grids(),
            is_surely_reply: is_chat
                || names::NOTHING_BUT_REPLY.is(name)
                || (names::CERTAIN_REPLY.is(name) && !column.is_tally()),
            is_named_solution,
            is_solved: column.is_solved(),
            has_grids: column.has_grids(),
            may_be_reply: names::MAYBE_REPLY.is(name),
        };
        (rank != AnswerRank::default() && !names::REASONING.is_in(name)).then_some(rank)
    }
}

impl Survey {
    /// The columns with the best claim to be the solutions of another input.
    pub(super) fn predictions(&self, solution: Option<usize>) -> Vec<usize> {
        let mut best =
            best_of(self.all.len(), |index| AnswerRank::of(&self.all[index], Some(index) == solution));
        // To score the right solutions in place of a model's answers would pass every one of them.
        if let [only] = best[..]
            && names::is_reference(&self.all[only].name)
        {
            best.extend((0..self.all.len()).filter(|&index| may_be_reply(&self.all[index], &self.all[only])));
        }
        best
    }
}

fn may_be_reply(column: &Candidate, reference: &Candidate) -> bool {
    let name = column.name.as_str();
    let has_answers = column.is_solved() || (names::is_reference(name) && column.has_grids());
    let has_text = column.resembles_grids() || (column.filled > 0 && !column.is_tally());
    (has_answers || (has_text && names::MAYBE_REPLY.is_anywhere_in(name)))
        && !names::PUZZLE.is_anywhere_in(name)
        && column.values != reference.values
}

/// How sure it is that a column has the ids of the puzzles, from 0 for the surest. `usual` is its rank in any other input.
pub(super) fn rank_as_id(column: &Candidate, usual: Option<usize>) -> Option<usize> {
    // A batch of requests has ids of its own, and gives back those of the puzzles under this name.
    if column.name == "custom_id" {
        return Some(0);
    }
    // A wrong guess here ends in an error about unknown ids, where pairing by order would be wrong in silence.
    let is_unique = || column.values.iter().collect::<HashSet<_>>().len() == column.values.len();
    usual.or_else(|| (names::SOME_ID.is_in(&column.name) && is_unique()).then_some(usize::MAX))
}
