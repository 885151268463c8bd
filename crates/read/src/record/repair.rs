//! The right values of a record, in the spelling of its input.

use sudoku_audit_core::Grid;

use super::schema::{Role, Schema};
use super::stamp::{stamp, symbols};
use super::{cells, prose};
use crate::words::joined;

/// Each value is present if the stored one is wrong.
#[derive(Clone, Debug)]
pub struct Repair {
    pub solution: Option<Grid>,
    pub clues: Option<u16>,
}

impl Repair {
    pub fn changes(&self, role: Role) -> bool {
        match role {
            Role::Solution => self.solution.is_some(),
            Role::Clues => self.clues.is_some(),
            _ => false,
        }
    }

    /// The text that replaces `old` in a role, unless that stays.
    pub fn text(&self, schema: &Schema, role: Role, old: &[u8]) -> Option<Vec<u8>> {
        match role {
            Role::Solution => Some(solution_text(self.solution.as_ref()?, schema, old)),
            Role::Clues => {
                let example = schema.binding(role).map_or(&[][..], |binding| &binding.example);
                let model = if cells::number(old).is_some() { old } else { example };
                let fraction = if model.ends_with(b".0") { ".0" } else { "" };
                Some(format!("{}{fraction}", self.clues?).into_bytes())
            }
            _ => None,
        }
    }

    /// The same for a column of a table, which may hold only one cell.
    pub fn column_text(&self, schema: &Schema, column: usize, old: &[u8]) -> Option<Vec<u8>> {
        let binding = schema.binding(schema.role_of(column)?)?;
        if binding.columns.len() == 1 {
            return self.text(schema, binding.role, old);
        }
        let row = self.text(schema, binding.role, b"")?;
        let row = if row.contains(&b',') { row } else { self.numbers(schema, binding.role)?.into_bytes() };
        row.split(|&byte| byte == b',').nth(column - binding.columns.start).map(<[u8]>::to_vec)
    }

    /// What a column of numbers gets, with commas between them.
    #[cfg(any(feature = "parquet", feature = "arrow"))]
    pub fn column_numbers(&self, schema: &Schema, column: usize) -> Option<String> {
        let binding = schema.binding(schema.role_of(column)?)?;
        let all = self.numbers(schema, binding.role)?;
        match binding.columns.len() {
            1 => Some(all),
            _ => all.split(',').nth(column - binding.columns.start).map(str::to_owned),
        }
    }

    fn numbers(&self, schema: &Schema, role: Role) -> Option<String> {
        match role {
            Role::Solution => {
                let values = self.solution.as_ref()?.values().iter();
                Some(joined(values.map(|&value| schema.spelling.number_of(value)), ","))
            }
            Role::Clues => Some(self.clues?.to_string()),
            _ => None,
        }
    }
}

/// Writes a solution in the form of a model: the `old` value if that is a full grid, or else an example from
/// the sample. A model is used only if the result reads back as the solution.
fn solution_text(solution: &Grid, schema: &Schema, old: &[u8]) -> Vec<u8> {
    let spelling = schema.spelling.resized(solution.size());
    let stored = schema.binding(Role::Solution);
    let like = |model: &[u8]| {
        stamp(model, solution, spelling).filter(|text| cells::grid(text, spelling).as_ref() == Some(solution))
    };
    let within_prose = || {
        let span = prose::sightings(old, spelling).pop()?.span;
        let text =
            [&old[..span.start], &stamp(&old[span.clone()], solution, spelling)?, &old[span.end..]].concat();
        let found = prose::only_grid(&text, spelling, Role::Solution).ok()?;
        (Grid::from_bytes(&found, spelling.size, spelling.symbols()).ok()? == *solution).then_some(text)
    };
    // Solutions that are no column of their own are written as the puzzles are.
    let example = &stored.filter(|binding| !binding.columns.is_empty()).unwrap_or(schema.puzzle()).example;
    let is_whole = cells::grid(old, spelling).is_some_and(|grid| grid.is_complete());
    let in_prose = stored.is_some_and(|binding| binding.is_in_prose).then(within_prose).flatten();
    let models = if is_whole { [old, example] } else { [example, old] };
    in_prose.or_else(|| models.into_iter().find_map(like)).unwrap_or_else(|| symbols(solution, spelling))
}
