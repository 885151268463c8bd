//! Puzzles and solutions that are stored apart: in two lists, arrays, tables or files.
//!
//! Auditing each by itself would miss every solution that does not fit its puzzle.

use super::names;

pub(crate) use super::candidate::is_tally;

/// Records that have no solution beside them.
#[derive(Clone)]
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

fn names_answers(Part { name, is_solved, .. }: &Part) -> bool {
    names::SOLUTION.is_anywhere_in(name)
        || names::RESULT.is_in(name)
        || names::PREDICTION.is_in(name)
        || (*is_solved && names::EXPECTED.is_in(name))
}

/// The parts that could be solutions, and the others.
fn sides(parts: &[Part]) -> (Vec<usize>, Vec<usize>) {
    (0..parts.len()).partition(|&index| parts[index].is_solved || names_answers(&parts[index]))
}

/// The pairs that leave no doubt, among parts that belong together.
///
/// Parts whose names differ only in their roles pair first. Of the rest, two pair if no others are left, and a
/// part that is named for solutions pairs with the nearest one before it that has as many records.
pub(crate) fn pairs(parts: &[Part]) -> Vec<Pair> {
    let (mut answers, mut questions) = sides(parts);
    if answers.is_empty() {
        return Vec::new();
    }
    // Stored solutions come before a model's.
    answers.sort_by_key(|&answer| names::PREDICTION.is_in(&parts[answer].name));
    let stems: Vec<Vec<String>> = parts.iter().map(|part| names::stem(&part.name)).collect();
    let mut pairs = Vec::new();
    for by_name in [true, false] {
        let are_only_two = answers.len() == 1 && questions.len() == 1;
        answers.retain(|&solutions| {
            let (answer, is_named) = (&parts[solutions], names_answers(&parts[solutions]));
            let fits = |&puzzles: &usize| match parts[puzzles].records == answer.records {
                _ if by_name => is_named && stems[puzzles] == stems[solutions],
                true => are_only_two || (is_named && puzzles < solutions),
                false => are_only_two && is_named && pairs.is_empty(),
            };
            let Some(nth) = questions.iter().rposition(fits) else { return true };
            let puzzles = questions.remove(nth);
            pairs.push(Pair { puzzles, solutions, is_sure: is_named || parts[puzzles].file == answer.file });
            false
        });
    }
    pairs
}

/// The surest pair among some parts.
pub(crate) fn find(parts: &[Part]) -> Option<Pair> {
    let is_named: Vec<bool> = parts.iter().map(names_answers).collect();
    let is_certain: Vec<bool> = parts.iter().map(|part| names::CERTAIN_ANSWERS.is(&part.name)).collect();
    let (answers, questions) = sides(parts);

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
