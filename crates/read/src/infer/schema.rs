//! The schema of a survey: its columns with their roles, and what is known of the others.

use sudoku_audit_core::Grid;

use super::cages::{asked_spelling, is_part_of_cages};
use super::candidate::Candidate;
use super::names;
use super::roles::{Assignment, Roles};
use super::sample::LONGEST_VALUE;
use super::survey::Survey;
use crate::hints::{Asked, Hints};
use crate::majority;
use crate::problem::Result;
use crate::record::{Binding, FurtherGrids, Role, Schema, Shown, UncheckedColumn, cells, shows_grid};
use crate::stated::{Statement, Topic, has_word};

/// A value is a list if it has more than this many characters for every two cells. A run has two, and a
/// list about four.
const LIST_LEN_PER_TWO_CELLS: usize = 3;

/// This many values of a further column are compared with the puzzles.
const COMPARED: usize = 50;

impl Survey {
    pub fn schema(&self, hints: &Hints) -> Result<Schema> {
        let Roles { assigned, turned_off, id } = self.choose_roles(hints)?;
        let others = (0..self.all.len()).filter(|&index| {
            !self.all[index].columns.is_empty() && assigned.iter().all(|taken| taken.index != index)
        });
        let puzzle = &self.all[assigned[0].index];
        let is_guessed = hints.sought == Role::Puzzle && hints.columns[Role::Puzzle].column().is_none();
        let has_sizes = assigned.iter().any(|assignment| assignment.role == Role::Size);
        let longest_run = self.spelling.size.cells() * LIST_LEN_PER_TWO_CELLS / 2;
        let mut unchecked: Vec<UncheckedColumn> = others
            .map(|index| self.unchecked(index, puzzle, turned_off, hints))
            .chain(self.ignored.iter().map(ignored))
            .collect();
        unchecked.sort_by_key(|column| column.columns.start);
        Ok(Schema {
            ignored: hints.ignored.clone(),
            spelling: self.spelling,
            is_any_size: hints.is_any_size
                || (has_sizes && puzzle.columns.len() <= 1 && hints.allows_own_sizes()),
            cages: self
                .cages
                .map_or(asked_spelling(hints), |cages| cages.spelling(&self.all, self.spelling.size, hints)),
            bindings: assigned.iter().map(|&assignment| self.binding(assignment)).collect(),
            unchecked,
            id: id.map(|index| self.all[index].columns.start),
            is_anonymous: hints.id == Asked::Off,
            ignores_clues: hints.columns[Role::Clues] == Asked::Off || hints.sought != Role::Puzzle,
            has_lists: puzzle.values.iter().any(|value| value.len() > longest_run),
            is_document: false,
            holds_answers: hints.sought == Role::Solution,
            carry: hints.carry,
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

    fn unchecked(
        &self,
        index: usize,
        puzzle: &Candidate,
        turned_off: Option<usize>,
        hints: &Hints,
    ) -> UncheckedColumn {
        let candidate = &self.all[index];
        let name = candidate.label();
        let is_off = [turned_off, self.maps].contains(&Some(index)) || self.has_cages_in(index);
        let is_mask = candidate.is_mask() && !names::PUZZLE.is(&candidate.name);
        let topic = match Topic::of(&candidate.name) {
            _ if is_off => Topic::Unrelated,
            Topic::Unknown if is_mask => Topic::Givens { is_sure: false },
            _ if self.killers() == 0 && is_part_of_cages(candidate, &self.all, self.spelling.size) => {
                Topic::Constraint(Statement::CAGES)
            }
            topic => topic,
        };
        let is_statement =
            |value: &Vec<u8>| !Statement::of_field(&name, topic, cells::bare(value)).stated.is_classic();
        let lacks_givens = puzzle.is_solved() || puzzle.columns.is_empty();
        let may_list_givens = matches!(topic, Topic::Givens { is_sure } if is_sure || lacks_givens);
        UncheckedColumn {
            columns: candidate.columns.clone(),
            topic,
            grids: if is_off || is_mask {
                FurtherGrids::Excused
            } else {
                self.further_grids(candidate, topic, puzzle, hints)
            },
            states_rules: topic.is_about_rules()
                || may_list_givens
                || (topic == Topic::Unknown && has_word(name.as_bytes(), "title"))
                || candidate.texts().iter().any(is_statement),
            rivals_solutions: candidate.is_solved()
                && !names::SOLUTION.is(&candidate.name)
                && !names::RESULT.is(&candidate.name)
                && !names::TRUTH.is_in(&candidate.name)
                && hints.columns[Role::Solution].column().is_none(),
            name,
        }
    }

    fn further_grids(
        &self,
        column: &Candidate,
        topic: Topic,
        puzzle: &Candidate,
        hints: &Hints,
    ) -> FurtherGrids {
        let may_have_grid =
            |value: &Vec<u8>| value.len() == LONGEST_VALUE || shows_grid(value, self.spelling);
        if !column.resembles_grids() && !column.texts().iter().take(COMPARED).any(may_have_grid) {
            return FurtherGrids::Unseen;
        } else if topic == Topic::Reply || hints.sought == Role::Solution {
            return if column.resembles_grids() { FurtherGrids::Others } else { FurtherGrids::Unseen };
        }
        let grid = |value: &Vec<u8>| {
            let gathered = || Grid::from_bytes(value, self.spelling.size, self.spelling.symbols()).ok();
            cells::grid(value, self.spelling).or_else(gathered).or_else(|| cells::any_grid(value))
        };
        let expected =
            |value| grid(value).map(|grid| grid.minlex().filter(|_| topic == Topic::Minlex).unwrap_or(grid));
        let puzzles: Vec<Option<Grid>> = puzzle.values.iter().map(expected).collect();
        let values = column
            .texts()
            .iter()
            .enumerate()
            .filter(|(_, value)| !cells::is_null(cells::bare(value)))
            .take(COMPARED);
        let agrees = |&(row, value): &(usize, &Vec<u8>)| {
            let own_size = cells::any_grid(value).filter(|_| hints.is_any_size).map(|grid| grid.size());
            let shown = Shown::in_text(
                cells::bare(value),
                self.spelling.resized(own_size.unwrap_or(self.spelling.size)),
            );
            // JSON records that lack a key put its column out of step, and then any puzzle may be the record's own.
            let own = if column.values.len() == puzzles.len() { &puzzles[row..=row] } else { &puzzles[..] };
            // A value that the sample has cut may end with a step on the way to the solution.
            let is_cut = value.len() == LONGEST_VALUE;
            own.iter()
                .flatten()
                .any(|own| (is_cut && shown.has(own)) || shown.difference(own, false, |_| true).is_none())
        };
        match values.clone().filter(agrees).count() {
            agreeing if majority::is_most(agreeing, values.clone().count()) => FurtherGrids::Copies,
            // A column that only a few damaged rows reach is left to their findings.
            0 if values.clone().all(|(_, value)| value.len() < LONGEST_VALUE)
                && majority::is_most(column.grids + column.damaged, puzzles.len()) =>
            {
                FurtherGrids::Others
            }
            _ => FurtherGrids::Mixed,
        }
    }
}

fn ignored(column: &Candidate) -> UncheckedColumn {
    UncheckedColumn {
        columns: column.columns.clone(),
        name: column.label(),
        topic: Topic::Unrelated,
        grids: FurtherGrids::Excused,
        states_rules: false,
        rivals_solutions: false,
    }
}
