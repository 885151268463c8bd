//! Puzzles and solutions that are stored apart: in two lists, arrays, tables or files.
//!
//! Auditing each by itself would miss every solution that does not fit its puzzle.

use std::collections::HashMap;
use std::hash::Hash;

use sudoku_audit_core::Size;

use super::names;

pub use super::candidate::is_tally;

/// Records that have no solution beside them.
#[derive(Clone)]
pub struct Part {
    pub name: String,
    /// The file that holds it.
    pub file: String,
    pub records: u64,
    /// The size of its grids, where parts of different sizes may have nothing to do with each other.
    pub size: Option<Size>,
    /// Whether its grids have no blanks, or hardly any.
    pub is_solved: bool,
}

/// The indices of two parts.
pub struct Pair {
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
pub fn pairs(parts: &[Part]) -> Vec<Pair> {
    let (mut answers, mut questions) = sides(parts);
    if answers.is_empty() {
        return Vec::new();
    }
    // Stored solutions come before a model's.
    answers.sort_by_key(|&answer| names::PREDICTION.is_in(&parts[answer].name));
    let mut pairs = Vec::new();
    let pair = |puzzles: usize, solutions: usize| Pair {
        puzzles,
        solutions,
        is_sure: names_answers(&parts[solutions]) || parts[puzzles].file == parts[solutions].file,
    };
    let mut by_stem = grouped(&questions, |index| names::stem(&parts[index].name));
    answers.retain(|&solutions| {
        let answer = &parts[solutions];
        let puzzles =
            by_stem.get_mut(&names::stem(&answer.name)).filter(|_| names_answers(answer)).and_then(Vec::pop);
        if let Some(puzzles) = puzzles {
            pairs.push(pair(puzzles, solutions));
        }
        puzzles.is_none()
    });
    questions = by_stem.into_values().flatten().collect();
    questions.sort_unstable();
    if let (&[puzzles], &[solutions]) = (&questions[..], &answers[..]) {
        let fits = parts[puzzles].records == parts[solutions].records
            || (names_answers(&parts[solutions]) && pairs.is_empty());
        if fits {
            pairs.push(pair(puzzles, solutions));
        }
        return pairs;
    }
    let mut by_count = grouped(&questions, |index| parts[index].records);
    for solutions in answers.into_iter().filter(|&solutions| names_answers(&parts[solutions])) {
        let Some(alike) = by_count.get_mut(&parts[solutions].records) else { continue };
        let nearest = alike.partition_point(|&puzzles| puzzles < solutions).checked_sub(1);
        if let Some(nth) = nearest {
            pairs.push(pair(alike.remove(nth), solutions));
        }
    }
    pairs
}

/// The indices with each key, in order.
fn grouped<K: Eq + Hash>(indices: &[usize], key: impl Fn(usize) -> K) -> HashMap<K, Vec<usize>> {
    let mut groups = HashMap::<K, Vec<usize>>::new();
    indices.iter().for_each(|&index| groups.entry(key(index)).or_default().push(index));
    groups
}

/// The surest pair among some parts.
pub fn find(parts: &[Part]) -> Option<Pair> {
    let (answers, questions) = sides(parts);
    if answers.is_empty() {
        return None;
    }
    let by_size = grouped(&questions, |index| parts[index].size);
    let by_count = grouped(&questions, |index| (parts[index].size, parts[index].records));
    let by_file = grouped(&questions, |index| (parts[index].size, parts[index].records, &parts[index].file));
    let best_for = |solutions: usize| {
        let answer @ &Part { size, records, is_solved, .. } = &parts[solutions];
        let is_named = names::CERTAIN_ANSWERS.is(&answer.name) || (is_solved && names_answers(answer));
        let beside = by_file.get(&(size, records, &answer.file));
        let as_many = by_count.get(&(size, records));
        let (puzzles, is_sure) = match as_many.filter(|_| is_named).or(beside) {
            Some(puzzles) => (puzzles, true),
            None if is_named => (by_size.get(&size)?, true),
            None if is_solved => (as_many?, false),
            None => return None,
        };
        Some(Pair { puzzles: puzzles[0], solutions, is_sure })
    };
    let differ_in_length = |pair: &Pair| parts[pair.puzzles].records != parts[pair.solutions].records;
    answers.into_iter().filter_map(best_for).min_by_key(|pair| (!pair.is_sure, differ_in_length(pair)))
}
