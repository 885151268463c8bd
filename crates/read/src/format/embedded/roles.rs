//! Whether the items of a frame are one record, and which of them has which role.
//!
//! Options decide first, then what the same place held in the sample, then names, then content.

use super::item::{Look, ValueKind};
use crate::format::places::PlaceId;
use crate::hints::{Asked, Hints};
use crate::infer::{Fill, is_named_map, names};
use crate::record::Role;
use crate::stated::Topic;
use crate::words::decode;

/// What the name of a place says. It is worked out once.
#[derive(Clone, Copy, Default)]
pub(super) struct Meaning {
    /// The role whose option names it.
    pub asked: Option<Role>,
    pub is_puzzle: bool,
    /// It can mean nothing else.
    pub is_surely_puzzle: bool,
    is_grid: bool,
    pub mentions_grids: bool,
    /// It is `puzzles`, `solutions` or the like.
    pub is_plural: bool,
    is_reply: bool,
    /// It is the solution whatever it holds.
    is_solution: bool,
    /// It is the solution if it holds a grid.
    may_be_solution: bool,
    /// It is one solution or a list of them, and nothing else.
    pub is_answers: bool,
    pub is_clues: bool,
    /// Which of [`Role::TAGS`] it is. For regions, its value must also be a map.
    tag: Option<Role>,
    /// These two follow from all the keys that lead to the place.
    pub topic: Topic,
    pub is_ignored: bool,
    pub is_regions: bool,
    /// The lower, the surer it is the id.
    pub id_rank: Option<usize>,
    /// It says only what role a grid has, and so is no id of one.
    pub is_role: bool,
    pub is_numbered: bool,
}

impl Meaning {
    pub fn of(name: &str, path: &str, hints: &Hints) -> Meaning {
        let is = |asked: &Asked| {
            asked
                .column()
                .is_some_and(|asked| names::family(asked).eq_ignore_ascii_case(&names::family(name)))
        };
        let is_open = |role: Role| hints.columns[role].column().is_none();
        let may_be_solution =
            (names::SOLUTION.is_in(name) || names::RESULT.is(name)) && is_open(Role::Solution);
        let mentions_id = names::IDS.iter().any(|ids| ids.is_in(name));
        let mentions_grids =
            (names::CERTAIN_GRID.is_in(name) || names::CERTAIN_ANSWERS.is_in(name)) && !mentions_id;
        let asked = Role::all().find(|&role| is(&hints.columns[role]));
        let by_name = names::tag(name)
            .or_else(|| names::shape(name))
            .filter(|&role| hints.columns[role] == Asked::Nothing);
        Meaning {
            asked,
            tag: asked.filter(|role| Role::TAGS.contains(role)).or(by_name),
            topic: Topic::of(path),
            is_ignored: hints.ignored.covers(path) || hints.ignored.covers(name),
            is_regions: names::is_surely_regions(name),
            is_puzzle: names::PUZZLE.is_in(name) && !may_be_solution && !mentions_id,
            is_surely_puzzle: names::CERTAIN_PUZZLE.is(name)
                && !name.ends_with(['s', 'S'])
                && !name.contains(char::is_numeric),
            is_grid: names::GRID.is(name),
            mentions_grids,
            is_plural: mentions_grids && name.ends_with(['s', 'S']),
            is_reply: names::REPLY.is_in(name),
            is_solution: names::is_one_solution(name) && may_be_solution,
            may_be_solution,
            is_answers: names::CERTAIN_ANSWERS.is(name) && hints.may_pair(),
            is_clues: is(&hints.columns[Role::Clues])
                || (names::CLUES.is(name) && hints.columns[Role::Clues] == Asked::Nothing),
            id_rank: match &hints.id {
                Asked::Nothing => names::IDS.iter().position(|names| names.is(name)),
                asked => is(asked).then_some(0),
            },
            is_role: names::KNOWN.is(name),
            is_numbered: names::family(name).contains('#'),
        }
    }

    /// The tag that a value in this place is.
    #[inline]
    pub fn tag_of(&self, name: &[u8], text: &[u8]) -> Option<Role> {
        self.tag.filter(|&role| {
            role != Role::Regions || self.asked.is_some() || is_named_map(&decode(name), text)
        })
    }
}

/// All that is known of one item.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    pub place: PlaceId,
    pub kind: ValueKind,
    pub look: Look,
    pub meaning: Meaning,
    pub tag: Option<Role>,
    /// What most items in its place were.
    pub usual: Option<Role>,
    pub is_record: bool,
    pub has_solution: bool,
    pub is_named: bool,
}

impl Evidence {
    fn is_grid(&self) -> bool {
        self.is_record
            || matches!(self.look, Look::Grid(_))
            || (self.look == Look::Cells && self.meaning.mentions_grids)
    }

    /// The role that it has whatever stands beside it.
    fn sure_role(&self) -> Option<Role> {
        let Meaning { asked, is_solution, may_be_solution, .. } = self.meaning;
        let is_literal = self.kind != ValueKind::Word;
        match self.usual {
            _ if self.has_solution => Some(Role::Puzzle),
            _ if asked.is_some() => asked.filter(|role| role.is_grid()),
            Some(Role::Solution) => Some(Role::Solution),
            _ if (is_solution && is_literal)
                || (may_be_solution && (self.is_grid() || self.look == Look::Prose)) =>
            {
                Some(Role::Solution)
            }
            // A solved grid may have been taken for the puzzle only because that was ruined.
            Some(Role::Puzzle) if is_literal && self.look != Look::Grid(Fill::Solved) => Some(Role::Puzzle),
            _ if self.look == Look::Grid(Fill::Open) || (self.meaning.is_puzzle && self.is_grid()) => {
                Some(Role::Puzzle)
            }
            _ => None,
        }
    }
}

/// What a frame holds. The numbers are indices of its items.
pub(super) enum FrameContent {
    NoGrid,
    Record { puzzle: Option<usize>, solution: Option<usize> },
    Collection,
}

/// Where a frame stands.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    /// Whether it stands among others of its kind.
    pub is_listed: bool,
    /// Whether it has a name of its own, as a list does and a tuple seldom.
    pub is_named: bool,
}

fn indices_where(items: &[Evidence], test: impl Fn(&Evidence) -> bool) -> Vec<usize> {
    (0..items.len()).filter(|&nth| test(&items[nth])).collect()
}

pub(super) fn assign(items: &[Evidence], setting: Setting) -> FrameContent {
    if let Some(usual) = as_usual(items) {
        return usual;
    }
    let [mut puzzles, mut solutions] = [Role::Puzzle, Role::Solution]
        .map(|role| indices_where(items, |item| item.sure_role() == Some(role)));
    let mut undecided = indices_where(items, |item| item.sure_role().is_none() && item.is_grid());
    if puzzles.len() > 1 {
        // A record may keep a saved game or a mask beside the grid that is named as its puzzle.
        let is_first = |Meaning { asked, is_puzzle, is_numbered, .. }| {
            asked.is_some() || (setting.is_listed && is_puzzle && !is_numbered)
        };
        let has_listed_record = items.iter().any(|item| item.is_record && !item.is_named);
        puzzles.retain(|&nth| is_first(items[nth].meaning));
        // Of two keys that are each named as the puzzle, the trial takes the first and reports the doubt.
        if puzzles.iter().all(|&nth| items[nth].meaning.is_surely_puzzle && !items[nth].is_record) {
            puzzles.sort_by_key(|&nth| items[nth].meaning.asked.is_none());
            puzzles.truncate(1);
        }
        if puzzles.len() != 1 || has_listed_record {
            return FrameContent::Collection;
        }
    }
    if puzzles.is_empty() {
        puzzles = damaged_puzzles(items, !undecided.is_empty() || !solutions.is_empty())
            .unwrap_or_else(|| undecided.clone());
        undecided.retain(|nth| !puzzles.contains(nth));
    }
    // In a list, a damaged grid is more likely the next puzzle than a solution.
    let is_next = |item: &Evidence| {
        item.look != Look::Grid(Fill::Solved) && !item.is_named && (item.is_record || setting.is_named)
    };
    if undecided.iter().any(|&nth| is_next(&items[nth])) {
        return FrameContent::Collection;
    }
    if solutions.is_empty() {
        solutions = undecided;
    }
    match (&puzzles[..], &solutions[..]) {
        ([], []) => FrameContent::NoGrid,
        ([] | [_], [] | [_]) => FrameContent::Record { puzzle: puzzles.pop(), solution: solutions.pop() },
        // A second solution, such as a model's, is left out with a warning.
        (&[puzzle], [first, ..])
            if setting.is_listed && items[*first].is_named && !items[*first].meaning.is_numbered =>
        {
            let stored = solutions.iter().copied().min_by_key(|&nth| items[nth].meaning.is_reply);
            FrameContent::Record { puzzle: Some(puzzle), solution: stored }
        }
        _ => FrameContent::Collection,
    }
}

/// A shortcut for a record with one puzzle, at most one solution and no other grid.
#[inline]
fn as_usual(items: &[Evidence]) -> Option<FrameContent> {
    let (mut puzzle, mut solution) = (None, None);
    for (nth, item) in items.iter().enumerate() {
        let is_surprise = match item.sure_role() {
            Some(Role::Puzzle) => puzzle.replace(nth).is_some(),
            Some(_) => solution.replace(nth).is_some(),
            None => item.is_grid(),
        };
        if is_surprise {
            return None;
        }
    }
    puzzle.map(|_| FrameContent::Record { puzzle, solution })
}

/// The items that stand for the puzzle where none is a sound one, so that no solution is audited in its place.
fn damaged_puzzles(items: &[Evidence], has_grid: bool) -> Option<Vec<usize>> {
    let has_solution = items.iter().any(|item| item.sure_role() == Some(Role::Solution) && item.is_grid());
    let tests: [&dyn Fn(&Evidence) -> bool; 4] = [
        &|item| {
            item.look == Look::Grid(Fill::Ruined) || (item.look == Look::Cells && item.meaning.mentions_grids)
        },
        &|item| item.meaning.is_puzzle && !item.meaning.is_clues && (has_grid || item.look == Look::Prose),
        &|item| item.meaning.is_grid && has_solution,
        &|item| item.look == Look::Prose && !item.is_named,
    ];
    let passing = |test: &dyn Fn(&Evidence) -> bool| {
        indices_where(items, |item| item.sure_role().is_none() && test(item))
    };
    tests.into_iter().map(passing).find(|found| !found.is_empty())
}
