//! The roles of fields that only come after the sample.

use sudoku_audit_core::Size;

use super::cages::is_cage_list;
use super::candidate::is_tally;
use super::maps::is_named_map;
use super::names;
use super::roles::may_be_count;
use crate::hints::{Asked, Hints};
use crate::record::{Binding, Likeness, Presence, Role, Schema, likeness};

/// Lets any record bring the roles that the sample did not have, in a format whose records name their
/// own fields.
pub fn admit_late_roles(schema: &mut Schema, hints: &Hints) {
    if hints.sought != Role::Puzzle {
        return;
    }
    for role in [Role::Solution, Role::Clues, Role::Variant, Role::Regions, Role::Cages] {
        if schema.binding(role).is_none() && hints.columns[role] == Asked::Nothing {
            schema.bindings.push(Binding::unnamed(role, Presence::Late));
        }
    }
}

/// The role of a field that the sample did not have, by its name and its value.
pub fn late_role(name: &str, value: &[u8], size: Size) -> Option<Role> {
    if names::CLUES.is(name) && may_be_count(value) {
        return Some(Role::Clues);
    }
    if let Some(role) = names::tag(name).filter(|&role| role == Role::Variant || is_named_map(name, value)) {
        return Some(role);
    }
    if is_cage_list(name, value) {
        return Some(Role::Cages);
    }
    if (names::PUZZLE.is(name) || names::GRID.is(name)) && likeness(value, size) >= Likeness::Part {
        return Some(Role::Puzzle);
    }
    let may_be_solution = names::SOLUTION.is_in(name) || names::RESULT.is(name);
    let is_solution = names::is_one_solution(name)
        || (names::SOLUTION.is(name) && !is_tally(value))
        || (may_be_solution && likeness(value, size) >= Likeness::Part);
    is_solution.then_some(Role::Solution)
}
