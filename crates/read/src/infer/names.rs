//! What the name of a column, a key or a file says about its content.

use crate::record::Role;
use crate::stated::REPLY_WORDS;
use crate::words::{decode, write_family};

/// The one heading under which a solution may be left out.
pub const OPTIONAL_SOLUTION: &str = "optional_solution";

/// A list of names as [`words`] gives them: in lower case and without a last `s`, so `quizzes` is `quizze`.
#[derive(Clone, Copy)]
pub struct Names(&'static [&'static [&'static str]]);

const PUZZLE_ONLY: &[&str] = &["puzzle", "quiz", "quizze"];
const TASK: &[&str] = &["question", "problem", "mission"];
const START: &[&str] = &["unsolved", "given", "clue", "start", "initial", "prompt"];
const BOARD_ONLY: &[&str] = &["sudoku", "grid", "board"];
const DATA: &[&str] = &["input", "value", "cell", "data", "x"];
const SOLUTION_ONLY: &[&str] = &["solution", "answer", "solved", "soln", "sol"];
const OUTCOME: &[&str] = &["target", "label", "output", "result", "y"];
const REPLY_ONLY: &[&str] = &["reply", "response", "completion"];
const FORECAST: &[&str] = &["prediction", "predicted", "pred"];

/// The puzzle, and never anything else.
pub const CERTAIN_PUZZLE: Names = Names(&[PUZZLE_ONLY]);
/// The puzzle, unless a better column stands beside it.
pub const LIKELY_PUZZLE: Names = Names(&[PUZZLE_ONLY, TASK]);
/// The puzzle, if it holds grids.
pub const PUZZLE: Names = Names(&[PUZZLE_ONLY, TASK, START]);
/// Grids of any kind, and never anything else.
pub const CERTAIN_GRID: Names = Names(&[PUZZLE_ONLY, BOARD_ONLY]);
/// Grids of any kind, if it holds them.
pub const GRID: Names = Names(&[BOARD_ONLY, DATA]);
pub const SOLUTION: Names = Names(&[SOLUTION_ONLY]);
/// The solution, if it holds grids.
pub const RESULT: Names = Names(&[OUTCOME]);
/// What a test calls the solution, if it holds solved grids.
pub const EXPECTED: Names = Names(&[&["expected", "want"]]);
pub const PREDICTION: Names = Names(&[FORECAST]);
/// Solutions or predictions, and never anything else.
pub const CERTAIN_ANSWERS: Names = Names(&[&["solution"], FORECAST]);
pub const CLUES: Names =
    Names(&[&["clue", "given", "numclue", "nclue", "cluecount", "numgiven", "ngiven", "givencount"]]);
/// A record's own size, if it agrees with most grids.
pub const SIZE: Names =
    Names(&[&["size", "gridsize", "boardsize", "puzzlesize", "sudokusize", "side", "dimension"]]);
/// The same for the shape of its boxes.
pub const BOXES: Names =
    Names(&[&["box", "boxshape", "boxsize", "boxdim", "blockshape", "blocksize", "subgridsize"]]);
/// A list of cages, even if the sample has none in it.
pub const CAGES: Names = Names(&[&["cage", "killercage"]]);
/// A map of cages, if it holds one.
pub const MAP: Names = Names(&[&["area", "region", "group", "map", "layout", "zone"]]);
/// The sums of such a map.
pub const SUMS: Names = Names(&[&["sum", "total"]]);
/// What a model wrote, which is neither the puzzle nor the solution that is stored for it.
pub const REPLY: Names = Names(&[REPLY_WORDS]);
/// The same, in a file of solutions.
pub const OUTPUT: Names = Names(&[&["output", "guess", "attempt"]]);
/// A model's whole reply, even if the first ones have no grid.
pub const CERTAIN_REPLY: Names = Names(&[REPLY_ONLY, &["generation", "output"]]);
/// The same, even if it is a number or a flag.
pub const NOTHING_BUT_REPLY: Names = Names(&[REPLY_ONLY]);
/// In a file of solutions, what may be a model's reply or the right solution beside it.
pub const MAYBE_REPLY: Names = Names(&[&["answer", "text", "content", "message", "resp"]]);
/// In a file of solutions, the right solution that stands beside a model's reply.
pub const TRUTH: Names = Names(&[&["truth", "gold", "expected", "reference", "correct"]]);
/// What a model wrote before its reply.
pub const REASONING: Names = Names(&[&["reasoning", "thinking", "thought"]]);
/// In a file of solutions, a word of any name for the puzzle's id.
pub const SOME_ID: Names = Names(&[&["id", "idx"]]);
/// A record's own name, the surest first.
pub const IDS: [Names; 3] = [
    Names(&[&["id"]]),
    Names(&[&[
        "puzzleid",
        "sudokuid",
        "gridid",
        "boardid",
        "gameid",
        "levelid",
        "questionid",
        "problemid",
        "taskid",
        "customid",
    ]]),
    Names(&[&["uuid", "guid", "uid", "oid", "key", "pk", "identifier"]]),
];
/// Any column of grids.
pub const KNOWN: Names =
    Names(&[PUZZLE_ONLY, TASK, START, BOARD_ONLY, DATA, SOLUTION_ONLY, OUTCOME, FORECAST]);

impl Names {
    fn has(self, word: &str) -> bool {
        self.0.iter().any(|list| list.contains(&word))
    }

    /// Whether the last part of a dotted name is one of these.
    pub fn is(self, name: &str) -> bool {
        self.has(&words(last_part(name)).concat())
    }

    /// Whether one of these is a word in the last part of a dotted name.
    pub fn is_in(self, name: &str) -> bool {
        self.is_anywhere_in(last_part(name))
    }

    /// Whether one of these is a word in any part of a name, with or without a number after it.
    pub fn is_anywhere_in(self, name: &str) -> bool {
        words(name).iter().any(|word| self.has(word.trim_end_matches(char::is_numeric)))
    }
}

/// Whether a column in a file of solutions may hold the right ones, and not a model's.
pub fn is_reference(name: &str) -> bool {
    (SOLUTION.is(name) || RESULT.is(name) || TRUTH.is_in(name)) && !CERTAIN_REPLY.is(name)
}

/// `solution` and `answer` are always a grid, where `solutions` and `solved` may be a count or a flag.
pub fn is_one_solution(name: &str) -> bool {
    is_exactly(name, &["solution", "answer"])
}

fn is_exactly(name: &str, known: &[&str]) -> bool {
    known.iter().any(|known| last_part(name).eq_ignore_ascii_case(known))
}

/// Whether a name can only mean region maps. A `region`, in the singular, may be a part of the world.
pub fn is_surely_regions(name: &str) -> bool {
    is_exactly(name, &["regions", "areas"])
}

/// Whether a text under this name is meant for people.
pub fn is_note(name: &str) -> bool {
    Names(&[&["note", "comment", "description", "text", "version", "about", "hint", "created", "updated"]])
        .is_in(name)
}

/// Whether a list under this name describes records. If it is as long as their list, it has a value for each.
pub fn is_label(name: &str) -> bool {
    const LABELS: &[&str] = &[
        "id",
        "index",
        "indice",
        "rating",
        "difficulty",
        "difficultie",
        "grade",
        "level",
        "label",
        "clue",
        "score",
        "source",
        "name",
        "title",
        "date",
        "author",
        "seed",
    ];
    Names(&[LABELS]).is_in(name)
}

/// Whether a list of this name and length may be the steps of a scale, such as easy, medium and hard.
pub fn may_be_scale(name: &str, len: u64) -> bool {
    const MOST_STEPS: u64 = 10;
    len <= MOST_STEPS && Names(&[&["difficulty", "difficultie", "grade", "level", "label"]]).is_in(name)
}

/// The role that a name has in a record's rules. It is the regions only if it holds maps.
pub fn tag(name: &str) -> Option<Role> {
    let is_regions = Names(&[&["region", "area", "layout", "regionmap"]]).is(name);
    if is_exactly(name, &["variant", "variants", "rules"]) {
        Some(Role::Variant)
    } else {
        is_regions.then_some(Role::Regions)
    }
}

/// The role that a name has in a record's shape, if its values agree with the grids.
pub fn shape(name: &str) -> Option<Role> {
    if SIZE.is(name) { Some(Role::Size) } else { BOXES.is(name).then_some(Role::Boxes) }
}

/// What follows the last dot. Indices into lists do not count, and nor does the `grid` of `solution.grid`.
fn last_part(name: &str) -> &str {
    let mut parts = name.rsplit('.').filter(|part| part.parse::<u32>().is_err());
    let last = parts.next().unwrap_or_default();
    let is = |names: Names, part: &str| names.has(&words(part).concat());
    let has_role = |parent: &&str| is(CERTAIN_PUZZLE, parent) || is(SOLUTION, parent);
    parts.next().filter(|parent| has_role(parent) && is(GRID, last)).unwrap_or(last)
}

/// The words of `snake_case` or `camelCase`, in the singular and in lower case.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, c) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        if before.is_lowercase() && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word.strip_suffix('s').unwrap_or(word).to_owned()).collect()
}

/// What names that differ only in their digits share: `level#` for `level7`, and `#` for a hash or a grid.
pub fn family(name: &str) -> String {
    let mut family = Vec::new();
    write_family(name.as_bytes(), &mut family);
    decode(&family)
}

/// The words of a name that say what role its grids have.
pub fn role_words(name: &str) -> Vec<String> {
    words(name).into_iter().filter(|word| KNOWN.has(word)).collect()
}

/// What a name says besides the role of its grids: `easy` for `easyPuzzles` and for `solutions.easy`.
pub fn stem(name: &str) -> Vec<String> {
    let parts = words(name).into_iter().flat_map(|word| {
        let (letters, digits) = word.split_at(word.trim_end_matches(char::is_numeric).len());
        [letters.to_owned(), digits.to_owned()]
    });
    parts.filter(|part| !part.is_empty() && !KNOWN.has(part)).collect()
}
