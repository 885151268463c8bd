//! Puzzles and solutions that are stored apart: in two lists, arrays, tables or files.
//!
//! Auditing each by itself would miss every solution that does not fit its puzzle.

use super::names;

pub(crate) use super::candidate::is_tally;

/// Records that have no solution beside them.
pub(crate) struct Part {
    pub name: String,
    /// The file that holds it.
    pub file: String,
    pub records: u64,
    /// Whether its grids have no blanks, or hardly any.
    pub is_solved: bool,
}

/// The indices of two parts.
pub(crate) struct Pair {
    pub puzzles: usize,
    pub solutions: usize,
    /// Whether a name or a shared file says so, and not only the content.
    pub is_sure: bool,
}

/// The surest pair among some parts.
pub(crate) fn find(parts: &[Part]) -> Option<Pair> {
    let names_answers = |name: &str| {
        names::SOLUTION.is_anywhere_in(name) || names::RESULT.is_in(name) || names::PREDICTION.is_in(name)
    };
    let is_named: Vec<bool> = parts.iter().map(|part| names_answers(&part.name)).collect();
    let is_certain: Vec<bool> = parts.iter().map(|part| names::CERTAIN_ANSWERS.is(&part.name)).collect();
    let could_be_solutions = |&index: &usize| parts[index].is_solved || is_named[index];
    let (answers, questions): (Vec<usize>, Vec<usize>) = (0..parts.len()).partition(could_be_solutions);

    let judge = |puzzles: usize, solutions: usize| {
        let (question, answer) = (&parts[puzzles], &parts[solutions]);
        let (same_file, same_count) = (question.file == answer.file, question.records == answer.records);
        let is_sure =
            is_certain[solutions] || (is_named[solutions] && answer.is_solved) || (same_file && same_count);
        (is_sure || (same_count && answer.is_solved))
            .then_some((same_count, Pair { puzzles, solutions, is_sure }))
    };
    let pairs = answers
        .iter()
        .flat_map(|&answer| questions.iter().filter_map(move |&question| judge(question, answer)));
    pairs.min_by_key(|(same_count, pair)| (!pair.is_sure, !same_count)).map(|(_, pair)| pair)
}
