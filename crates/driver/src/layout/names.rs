//! What the name of a column or key says about its role.

/// The one heading under which a solution may be left out.
pub(crate) const OPTIONAL_SOLUTION: &str = "optional_solution";
/// The first of [`PUZZLE_NAMES`], which never name anything else.
pub(super) const SURE_PUZZLE_NAMES: &[&str] = PUZZLE_NAMES.split_at(6).0;
pub(super) const PUZZLE_NAMES: &[&str] = &[
    "puzzle", "quiz", "quizze", "question", "problem", "mission", "unsolved", "given", "clue", "start",
    "initial",
];
pub(super) const GRID_NAMES: &[&str] = &["sudoku", "grid", "board", "input", "value", "cell", "data", "x"];
pub(super) const SOLUTION_NAMES: &[&str] = &["solution", "answer", "solved", "soln", "sol"];
pub(super) const RESULT_NAMES: &[&str] = &["target", "label", "output", "result", "y"];
pub(super) const PREDICTION_NAMES: &[&str] = &["prediction", "predicted", "pred"];
pub(super) const CLUE_NAMES: &[&str] =
    &["clue", "given", "numclue", "nclue", "cluecount", "numgiven", "givencount"];

/// The last part of a name, as singular words in lower case.
fn words(name: &str) -> Vec<String> {
    let last = name.rsplit('.').find(|part| part.parse::<u32>().is_err()).unwrap_or_default();
    let mut spaced = String::new();
    for (before, c) in std::iter::once(' ').chain(last.chars()).zip(last.chars()) {
        spaced.extend((before.is_lowercase() && c.is_uppercase()).then_some(' '));
        spaced.extend(c.to_lowercase());
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word.strip_suffix('s').unwrap_or(word).to_owned()).collect()
}

pub(super) fn is_called(name: &str, names: &[&str]) -> bool {
    names.contains(&words(name).concat().as_str())
}

pub(super) fn mentions(name: &str, names: &[&str]) -> bool {
    words(name).iter().any(|word| names.contains(&word.as_str()))
}

pub(super) fn names_solution(name: &str) -> bool {
    mentions(name, SOLUTION_NAMES)
}

/// Whether a name says what its column is for.
pub(super) fn is_known_name(name: &str) -> bool {
    [PUZZLE_NAMES, GRID_NAMES, SOLUTION_NAMES, RESULT_NAMES, PREDICTION_NAMES]
        .iter()
        .any(|names| is_called(name, names))
}
