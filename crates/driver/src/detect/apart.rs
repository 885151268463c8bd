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
    /// Whether its grids have no blanks.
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
    let is_solution: Vec<bool> =
        parts.iter().map(|part| names::SOLUTION.is_anywhere_in(&part.name)).collect();
    let is_result: Vec<bool> = parts.iter().map(|part| names::RESULT.is_in(&part.name)).collect();
    let could_be_solutions =
        |&index: &usize| parts[index].is_solved || is_solution[index] || is_result[index];
    let (answers, questions): (Vec<usize>, Vec<usize>) = (0..parts.len()).partition(could_be_solutions);

    let judge = |puzzles: usize, solutions: usize| {
        let (question, answer) = (&parts[puzzles], &parts[solutions]);
        let (same_file, same_count) = (question.file == answer.file, question.records == answer.records);
        let is_sure = ((is_solution[solutions] || is_result[solutions]) && answer.is_solved)
            || (same_file && (same_count || names::SOLUTION.is(&answer.name)));
        (is_sure || (same_count && answer.is_solved))
            .then_some((same_count, Pair { puzzles, solutions, is_sure }))
    };
    let pairs = answers
        .iter()
        .flat_map(|&answer| questions.iter().filter_map(move |&question| judge(question, answer)));
    pairs.min_by_key(|(same_count, pair)| (!pair.is_sure, !same_count)).map(|(_, pair)| pair)
}
