//! The schema of a survey: its columns with their roles, and what is known of the others.

use super::candidate::Candidate;
use super::names;
use super::roles::{Assignment, Roles};
use super::survey::Survey;
use crate::plan::{Asked, Hints};
use crate::problem::Result;
use crate::record::{Binding, Role, Schema, UncheckedColumn, cells, names_variant};

/// A value is a list if it has more than this many characters for every two cells. A run has two, and a
/// list about four.
const LIST_LEN_PER_TWO_CELLS: usize = 3;

impl Survey {
    pub fn schema(&self, hints: &Hints) -> Result<Schema> {
        let Roles { assigned, turned_off, id } = self.choose_roles(hints)?;
        let others = (0..self.all.len()).filter(|&index| assigned.iter().all(|taken| taken.index != index));
        let puzzle = &self.all[assigned[0].index];
        let is_guessed = hints.sought == Role::Puzzle && hints.columns[Role::Puzzle].column().is_none();
        let longest_run = self.spelling.size.cells() * LIST_LEN_PER_TWO_CELLS / 2;
        Ok(Schema {
            spelling: self.spelling,
            is_any_size: hints.is_any_size,
            bindings: assigned.iter().map(|&assignment| self.binding(assignment)).collect(),
            unchecked: others.map(|index| self.unchecked(index, turned_off, hints)).collect(),
            id: id.map(|index| self.all[index].columns.start),
            is_anonymous: hints.id == Asked::Off,
            ignores_clues: hints.columns[Role::Clues] == Asked::Off || hints.sought != Role::Puzzle,
            has_lists: puzzle.values.iter().any(|value| value.len() > longest_run),
            seems_solved: puzzle.is_solved(),
            is_solution_alone: is_guessed && puzzle.is_solved() && names::SOLUTION.is_in(&puzzle.name),
        })
    }

    /// The schema of a format without columns, whose sample is one field.
    pub fn bare_schema(&self, hints: &Hints) -> Result<Schema> {
        let mut schema =
            self.schema(&Hints { columns: Default::default(), id: Asked::Nothing, ..hints.clone() })?;
        schema.is_anonymous = hints.id == Asked::Off;
        schema.ignores_clues = hints.columns[Role::Clues] == Asked::Off;
        schema.bindings[0].name.clear();
        Ok(schema)
    }

    fn binding(&self, Assignment { role, index, presence }: Assignment) -> Binding {
        let candidate @ &Candidate { ref columns, is_numeric, is_in_prose, .. } = &self.all[index];
        let name = candidate.label();
        Binding {
            role,
            columns: columns.clone(),
            is_named: name == candidate.name,
            name,
            presence,
            is_numeric,
            is_in_prose,
            example: candidate.example(role, self.spelling),
        }
    }

    fn unchecked(&self, index: usize, turned_off: Option<usize>, hints: &Hints) -> UncheckedColumn {
        let candidate = &self.all[index];
        UncheckedColumn {
            columns: candidate.columns.clone(),
            name: candidate.label(),
            resembles_grids: candidate.resembles_grids(),
            rivals_solutions: candidate.is_solved()
                && !names::SOLUTION.is(&candidate.name)
                && !names::RESULT.is(&candidate.name)
                && hints.columns[Role::Solution].column().is_none(),
            names_variant: candidate.values.iter().any(|value| names_variant(cells::bare(value), false)),
            is_excused: [turned_off, self.maps].contains(&Some(index))
                || (candidate.is_mask() && !names::PUZZLE.is(&candidate.name)),
        }
    }
}
