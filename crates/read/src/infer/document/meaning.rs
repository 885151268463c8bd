//! What the name of a value says.

use crate::hints::Hints;
use crate::infer::cages::may_be_cage_map;
use crate::infer::names;
use crate::record::Role;

#[derive(Clone, Copy, Default)]
pub(super) struct Meaning {
    /// Whether an option names it for the puzzle.
    pub is_asked: bool,
    pub is_ignored: bool,
    /// It says only what role a grid has.
    pub is_role: bool,
    pub mentions_puzzle: bool,
    pub mentions_grids: bool,
    pub is_plural: bool,
    /// It is `puzzle` or `puzzles`, or the like.
    pub is_surely_puzzle: bool,
    pub is_solution: bool,
    pub is_reply: bool,
    pub is_id: bool,
    pub may_be_regions: bool,
    pub may_be_cage_map: bool,
}

impl Meaning {
    pub fn of(name: &str, hints: &Hints) -> Meaning {
        let is_id = names::IDS.iter().any(|ids| ids.is_in(name));
        let mentions_grids =
            (names::CERTAIN_GRID.is_in(name) || names::CERTAIN_ANSWERS.is_in(name)) && !is_id;
        let is_solution = names::SOLUTION.is_in(name) || names::RESULT.is(name);
        let is_asked_for = |role: Role| {
            let asked = hints.columns[role].column().and_then(|asked| asked.rsplit('.').next());
            asked.is_some_and(|asked| !name.is_empty() && asked.eq_ignore_ascii_case(name))
        };
        let is_numbered = names::family(name).contains('#');
        Meaning {
            is_asked: is_asked_for(hints.sought),
            is_ignored: !name.is_empty() && hints.ignored.covers(name),
            is_role: is_asked_for(hints.sought)
                || names::KNOWN.is(name)
                || (names::SOLUTION.is_in(name) && !is_numbered),
            mentions_puzzle: names::PUZZLE.is_in(name) && !is_solution && !is_id,
            mentions_grids,
            is_plural: mentions_grids && name.ends_with(['s', 'S']),
            is_surely_puzzle: names::CERTAIN_PUZZLE.is(name),
            is_solution: (is_solution || is_asked_for(Role::Solution)) && !is_asked_for(hints.sought),
            is_reply: names::REPLY.is_in(name),
            is_id,
            may_be_cage_map: may_be_cage_map(name),
            may_be_regions: names::tag(name) == Some(Role::Regions) || is_asked_for(Role::Regions),
        }
    }
}
