//! Which column has which role. Options decide first, then names, then content.

use sudoku_audit_core::Size;

use super::candidate::{Candidate, is_tally};
use super::maps::{holds_maps, is_named_map};
use super::names::{self, OPTIONAL_SOLUTION};
use super::sample::Sample;
use super::spelling::spelling_of;
use super::{refusal, runs};
use crate::plan::{Asked, Force, Hints};
use crate::problem::{Problem, Result, bail, problem};
use crate::record::{
    Binding, Likeness, Presence, Role, Schema, Spelling, UncheckedColumn, cells, likeness, names_variant,
};
use crate::words::{joined, printable, quoted};

/// A column with fewer than one in this many of the fullest column's grids holds them by the way.
const SPARSE_ONE_IN: usize = 10;
/// An error lists so many columns.
const LISTED: usize = 20;
/// A longer value is no number of clues, in whichever way it is written.
const LONGEST_COUNT: usize = 14;

/// How good a column's claim to be the puzzle is, the weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// Solved grids, or a few puzzles among remarks.
    SomeGrids,
    /// Words with a grid among them, or a name for grids over something else.
    Doubtful,
    DamagedGrids,
    /// Solved grids under a name for grids.
    NamedGrids,
    /// A name for the puzzle over something else.
    NameAlone,
    Puzzles,
    /// Grids under a name that mentions the puzzle.
    Mention,
    Name,
}

/// A test that makes a column the solution, and which records then have one.
type Rule = (Presence, fn(&Candidate) -> bool);

/// What the columns of a sample hold.
pub(crate) struct Survey {
    spelling: Spelling,
    all: Vec<Candidate>,
    /// The column of region maps. It is not counted as grids.
    maps: Option<usize>,
}

impl Survey {
    /// For the columns of a table, several of which may hold one grid.
    pub fn of_columns(samples: Vec<Sample>, hints: &Hints) -> Survey {
        let runs = runs::find(&samples, hints);
        Survey::of(Candidate::all(samples, runs), hints)
    }

    /// For fields that each stand by themselves.
    pub fn of_fields(samples: Vec<Sample>, hints: &Hints) -> Survey {
        Survey::of(Candidate::all(samples, Vec::new()), hints)
    }

    fn of(mut all: Vec<Candidate>, hints: &Hints) -> Survey {
        let asked = hints.columns[hints.sought].column().and_then(|asked| find(&all, asked));
        let maps = match hints.columns[Role::Regions].column() {
            Some(asked) => find(&all, asked),
            None => {
                (0..all.len()).find(|&index| all.len() > 1 && Some(index) != asked && holds_maps(&all[index]))
            }
        };
        let is_other = |(index, _): &(usize, &mut Candidate)| Some(*index) != maps;
        let readings = all.iter_mut().enumerate().filter(is_other).map(|(index, candidate)| {
            let (spelling, grids) = candidate.spell(hints);
            let is_chosen = asked.map_or_else(|| names::PUZZLE.is(&candidate.name), |asked| asked == index);
            let longest = candidate.values.iter().map(Vec::len).max();
            ((is_chosen && grids > 0, grids * spelling.size.side(), longest), spelling)
        });
        let best = readings.max_by_key(|&(rank, _)| rank).map(|(_, spelling)| spelling);
        let spelling = best.unwrap_or_else(|| spelling_of(&[], hints).0);
        all.iter_mut()
            .enumerate()
            .filter(is_other)
            .for_each(|(_, column)| column.count(spelling, hints.is_any_size));
        Survey { spelling, all, maps }
    }

    pub fn has_maps(&self) -> bool {
        self.maps.is_some()
    }

    pub fn spelling(&self) -> Spelling {
        self.spelling
    }

    pub fn has_cell_columns(&self) -> bool {
        self.all.iter().any(|candidate| candidate.columns.len() > 1 && candidate.grids > 0)
    }

    /// How much of the sample this way to split it explains: two for each grid of a record, and one
    /// for each damaged one.
    pub fn merit(&self) -> usize {
        let Some(best) = self.all.iter().max_by_key(|candidate| candidate.merit()) else { return 0 };
        let others = self.all.iter().filter(|other| other.columns != best.columns && other.is_mostly_grids());
        best.merit() + others.map(Candidate::merit).max().unwrap_or(0)
    }

    /// The grids in the column that has most.
    pub fn most_grids(&self) -> usize {
        self.all.iter().map(|candidate| candidate.grids).max().unwrap_or(0)
    }

    /// Whether a larger sample is unlikely to change the roles.
    pub fn is_settled(&self) -> bool {
        let may_fill = |candidate: &Candidate| candidate.filled == 0 && names::RESULT.is(&candidate.name);
        self.most_grids() > 0 && !self.all.iter().any(may_fill)
    }

    /// Whether some column resembles grids, or is named for them and holds more than ids.
    #[cfg(feature = "sqlite")]
    pub fn is_about_grids(&self) -> bool {
        let is_named = |column @ Candidate { name, .. }: &Candidate| {
            (names::CERTAIN_GRID.is(name) || names::CERTAIN_ANSWERS.is(name)) && !column.is_short()
        };
        self.all.iter().any(|column| column.resembles_grids() || is_named(column))
    }

    #[cfg(feature = "sqlite")]
    pub fn has_asked_column(&self, hints: &Hints) -> bool {
        let asked = hints.columns[hints.sought].column();
        self.all.iter().any(|column| asked.is_some_and(|asked| column.name.eq_ignore_ascii_case(asked)))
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

    pub fn schema(&self, hints: &Hints) -> Result<Schema> {
        let named_solution = match &hints.columns[Role::Solution] {
            Asked::Column(asked) => Some((self.asked(&Role::Solution.flag(), asked)?, Presence::Required)),
            _ => self.named_solution(self.asked_for(Role::Puzzle, hints)?),
        };
        let puzzle = self.main_column(named_solution.map(|(index, _)| index), hints)?;
        self.ensure_usable(&self.all[puzzle], hints)?;

        let mut roles = vec![(Role::Puzzle, puzzle, Presence::Required)];
        let mut excused = None;
        if hints.sought == Role::Puzzle {
            let solution = named_solution.filter(|&(index, _)| index != puzzle);
            let solution = solution.or_else(|| self.unnamed_solution(puzzle));
            if hints.columns[Role::Solution] == Asked::Off {
                excused = solution.map(|(index, _)| index);
            } else {
                roles.extend(solution.map(|(index, presence)| (Role::Solution, index, presence)));
            }
            roles.extend(self.clues(puzzle, hints)?.map(|index| (Role::Clues, index, Presence::Required)));
            self.add_tags(&mut roles, hints)?;
        }
        self.schema_with(&roles, excused, hints)
    }

    /// The puzzle's role comes first. `excused` is a column of grids that an option has turned off.
    fn schema_with(
        &self,
        roles: &[(Role, usize, Presence)],
        excused: Option<usize>,
        hints: &Hints,
    ) -> Result<Schema> {
        let bindings = roles.iter().map(|&(role, index, presence)| {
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
        });
        let others =
            self.all.iter().enumerate().filter(|(index, _)| roles.iter().all(|role| role.1 != *index));
        let unchecked = others.map(|(index, candidate)| UncheckedColumn {
            columns: candidate.columns.clone(),
            name: candidate.label(),
            resembles_grids: candidate.resembles_grids(),
            rivals_solutions: candidate.is_solved()
                && !names::SOLUTION.is(&candidate.name)
                && !names::RESULT.is(&candidate.name)
                && hints.columns[Role::Solution].column().is_none(),
            names_variant: candidate.values.iter().any(|value| names_variant(cells::bare(value), false)),
            is_excused: [excused, self.maps].contains(&Some(index))
                || (candidate.is_mask() && !names::PUZZLE.is(&candidate.name)),
        });
        let puzzle = &self.all[roles[0].1];
        let is_guessed = hints.sought == Role::Puzzle && hints.columns[Role::Puzzle].column().is_none();
        Ok(Schema {
            spelling: self.spelling,
            is_any_size: hints.is_any_size,
            bindings: bindings.collect(),
            unchecked: unchecked.collect(),
            id: self.id(hints)?.map(|index| self.all[index].columns.start),
            is_anonymous: hints.id == Asked::Off,
            ignores_clues: hints.columns[Role::Clues] == Asked::Off || hints.sought != Role::Puzzle,
            has_lists: puzzle.values.iter().any(|value| value.len() > self.spelling.size.cells() * 3 / 2),
            seems_solved: puzzle.is_solved(),
            is_solution_alone: is_guessed && puzzle.is_solved() && names::SOLUTION.is_in(&puzzle.name),
        })
    }

    fn add_tags(&self, roles: &mut Vec<(Role, usize, Presence)>, hints: &Hints) -> Result<()> {
        let is_variant =
            |column: &Candidate| names::tag(&column.name) == Some(Role::Variant) && column.grids == 0;
        for role in Role::TAGS {
            let with_hint = |why| problem!("{why}. It must be a field of each record");
            let found = match role {
                _ if hints.columns[role] != Asked::Nothing => {
                    self.asked_for(role, hints).map_err(with_hint)?
                }
                Role::Variant => self.all.iter().position(is_variant),
                Role::Regions => self.maps,
                _ => None,
            };
            let is_taken = |index| roles.iter().any(|&(_, column, _)| column == index);
            let Some(index) =
                found.filter(|&index| hints.columns[role] != Asked::Nothing || !is_taken(index))
            else {
                continue;
            };
            // A column called `label` may have been taken for the solution.
            roles.retain(|&(_, column, presence)| column != index || presence != Presence::IfGrid);
            if let Some((other, ..)) = roles.iter().find(|(_, column, _)| *column == index) {
                bail!(
                    "{}: {} is the {} column already",
                    role.flag(),
                    describe(&self.all[index]),
                    other.name()
                );
            }
            roles.push((role, index, Presence::Required));
        }
        Ok(())
    }

    fn asked_for(&self, role: Role, hints: &Hints) -> Result<Option<usize>> {
        hints.columns[role].column().map(|asked| self.asked(&role.flag(), asked)).transpose()
    }

    fn asked(&self, flag: &str, asked: &str) -> Result<usize> {
        let Some(index) = find(&self.all, asked) else {
            let known = joined(self.all.iter().take(LISTED).map(describe), ", ");
            bail!("{flag}: there is no column `{}`; there are {known}", printable(asked));
        };
        Ok(index)
    }

    /// The column whose grids the input is read for.
    fn main_column(&self, solution: Option<usize>, hints: &Hints) -> Result<usize> {
        if let Some(asked) = self.asked_for(hints.sought, hints)? {
            return Ok(asked);
        }
        let is_empty = self.all.iter().all(|candidate| candidate.values.is_empty());
        if !is_empty && hints.format.is_none() {
            refusal::ensure_some_grids(&self.all, hints)?;
        }
        let best =
            if hints.sought == Role::Solution { self.predictions(solution) } else { self.puzzles(solution) };
        match best[..] {
            [index] => return Ok(index),
            [_, _, ..] if !is_empty => {
                let labels =
                    joined(best.iter().take(LISTED).map(|&index| describe(&self.all[index])), " and ");
                bail!(
                    "{labels} could each be the {}; choose one with {}",
                    hints.sought.name(),
                    hints.sought.flag()
                );
            }
            _ => {}
        }
        if let Some(solution) = solution.filter(|&index| self.all[index].resembles_grids()) {
            self.ensure_no_lost_puzzle(&self.all[solution])?;
            return Ok(solution);
        }
        let length = |&index: &usize| self.all[index].values.iter().map(Vec::len).sum::<usize>();
        (0..self.all.len()).rev().max_by_key(length).ok_or_else(|| Problem::empty("the input is empty"))
    }

    fn ensure_usable(&self, puzzle: &Candidate, hints: &Hints) -> Result<()> {
        if let Some(other) = puzzle.other_start {
            let (first, flag) = (puzzle.columns.start + 1, hints.sought.flag());
            bail!(
                "the cells could start in column {first} or {0}; say which with {flag} {first} or {0}",
                other + 1
            );
        }
        if hints.force == Force::OnTrial && puzzle.grids * 2 <= puzzle.values.len() {
            bail!("the options do not fit");
        }
        Ok(())
    }

    /// Solutions are audited alone only where no column seems to have been their puzzle.
    fn ensure_no_lost_puzzle(&self, solution: &Candidate) -> Result<()> {
        let is_named = |other @ Candidate { name, .. }: &&Candidate| {
            let mentions_grids = names::PUZZLE.is_anywhere_in(name) || names::GRID.is_anywhere_in(name);
            names::LIKELY_PUZZLE.is(name) || names::GRID.is(name) || (mentions_grids && other.filled == 0)
        };
        if let Some(lost) = self.all.iter().find(is_named).filter(|_| solution.is_solved()) {
            let (lost, solution) = (describe(lost), describe(solution));
            bail!("{lost} holds no grids, and {solution} does; --puzzle-column names the one to audit");
        }
        Ok(())
    }

    fn claim(&self, candidate: &Candidate) -> Option<Claim> {
        let name = candidate.name.as_str();
        let has_grids = candidate.has_grids();
        let are_puzzles =
            !candidate.is_solved() && candidate.grids * SPARSE_ONE_IN >= self.most_grids().max(1);
        let claims = [
            (Claim::Name, names::PUZZLE.is(name) && candidate.merit() > 0),
            (Claim::Name, names::CERTAIN_PUZZLE.is(name) && candidate.filled == 0),
            (Claim::Mention, names::PUZZLE.is_in(name) && has_grids),
            (Claim::Puzzles, are_puzzles || (names::GRID.is(name) && has_grids && !candidate.is_solved())),
            (Claim::NameAlone, names::LIKELY_PUZZLE.is(name) && !candidate.is_short()),
            (Claim::NamedGrids, names::GRID.is_in(name) && candidate.is_solved()),
            (Claim::DamagedGrids, candidate.is_mostly_grids() && !candidate.is_solved()),
            (Claim::Doubtful, candidate.embedded * 2 > candidate.filled),
            (Claim::Doubtful, names::CERTAIN_GRID.is(name) && !candidate.is_short()),
            (Claim::SomeGrids, has_grids),
        ];
        // A prompt or a reply may repeat what a column of bare grids has.
        let highest = match candidate {
            _ if names::REPLY.is_in(name) && !names::PUZZLE.is_in(name) && !names::GRID.is_in(name) => {
                Claim::SomeGrids
            }
            Candidate { is_in_prose: true, .. } => Claim::Puzzles,
            _ => Claim::Name,
        };
        claims.into_iter().find_map(|(claim, holds)| holds.then_some(claim.min(highest)))
    }

    /// The columns with the best claim to be the puzzle.
    fn puzzles(&self, solution: Option<usize>) -> Vec<usize> {
        let rank = |index: usize| {
            let candidate = &self.all[index];
            let claim = self.claim(candidate).filter(|_| Some(index) != solution)?;
            let is_dense = (candidate.grids + candidate.damaged) * 2 > self.most_grids();
            Some((
                claim,
                !candidate.is_solved(),
                is_dense,
                !candidate.is_in_prose,
                names::PUZZLE.is_in(&candidate.name) && candidate.is_in_prose,
                names::GRID.is_in(&candidate.name),
                candidate.grids > 0,
            ))
        };
        best_of(self.all.len(), rank)
    }

    /// The columns with the best claim to be the solutions of another input.
    fn predictions(&self, solution: Option<usize>) -> Vec<usize> {
        let rank = |index: usize| {
            let candidate = &self.all[index];
            let is_prediction = names::PREDICTION.is(&candidate.name)
                || (names::PREDICTION.is_in(&candidate.name) && candidate.resembles_grids());
            // Beside a stored solution, a model's own column is what there is to score.
            let is_reply = (names::REPLY.is_in(&candidate.name) || names::OUTPUT.is_in(&candidate.name))
                && candidate.has_grids();
            let rank = (
                is_prediction,
                is_reply,
                Some(index) == solution,
                candidate.is_solved(),
                candidate.has_grids(),
            );
            Some(rank).filter(|&rank| rank != Default::default())
        };
        best_of(self.all.len(), rank)
    }

    fn named_solution(&self, puzzle: Option<usize>) -> Option<(usize, Presence)> {
        let rules: [Rule; 6] = [
            (Presence::Required, |column @ Candidate { name, .. }| {
                names::SOLUTION.is(name) && column.grids > 0
            }),
            (Presence::Optional, |column| column.name == OPTIONAL_SOLUTION),
            (Presence::Required, |column @ Candidate { name, .. }| {
                names::SOLUTION.is_in(name) && column.has_grids()
            }),
            (Presence::Required, |column @ Candidate { name, .. }| {
                names::is_one_solution(name) || (names::SOLUTION.is(name) && !column.is_tally())
            }),
            (Presence::Required, |column @ Candidate { name, .. }| {
                names::RESULT.is(name) && column.has_grids()
            }),
            (Presence::Required, |column @ Candidate { name, .. }| {
                names::RESULT.is_in(name) && column.is_solved()
            }),
        ];
        rules.into_iter().find_map(|(presence, applies)| {
            let fitting =
                (0..self.all.len()).filter(|&index| Some(index) != puzzle && applies(&self.all[index]));
            Some((fitting.min_by_key(|&index| names::REPLY.is_in(&self.all[index].name))?, presence))
        })
    }

    /// A column of solved grids; else, without a header, one of damaged grids; else one whose name may
    /// mean the solution.
    fn unnamed_solution(&self, puzzle: usize) -> Option<(usize, Presence)> {
        let rules: [Rule; 4] = [
            (Presence::Optional, |column| column.is_mostly_grids() && column.is_solved()),
            (Presence::Optional, |column| {
                column.is_mostly_grids() && column.grids == 0 && column.name.is_empty()
            }),
            (Presence::IfGrid, |column| names::SOLUTION.is_in(&column.name) && column.filled == 0),
            (Presence::IfGrid, |column| names::SOLUTION.is(&column.name) || names::RESULT.is(&column.name)),
        ];
        rules.into_iter().find_map(|(presence, applies)| {
            let is_it = |&index: &usize| {
                let column = &self.all[index];
                let is_whole = column.columns.len() == 1 || presence != Presence::IfGrid;
                // Beside a bare puzzle, a sentence with a grid in it is a note.
                let is_note =
                    if column.is_in_prose { !self.all[puzzle].is_in_prose } else { column.embedded > 0 };
                index != puzzle && is_whole && !is_note && applies(column)
            };
            Some(((0..self.all.len()).find(is_it)?, presence))
        })
    }

    fn id(&self, hints: &Hints) -> Result<Option<usize>> {
        let rank = |column: &Candidate| {
            let by_name = names::IDS.iter().position(|names| names.is(&column.name));
            let rank = if column.is_key { Some(0) } else { by_name.map(|nth| nth + 1) };
            // The `id` of a record comes before that of its `author`.
            Some((
                column.name.matches('.').count(),
                rank.filter(|_| column.columns.len() == 1 && column.grids == 0)?,
            ))
        };
        match &hints.id {
            Asked::Nothing => Ok((0..self.all.len())
                .filter_map(|index| Some((rank(&self.all[index])?, index)))
                .min()
                .map(|best| best.1)),
            Asked::Off => Ok(None),
            Asked::Column(asked) => self.asked("--id-column", asked).map(Some),
        }
    }

    fn clues(&self, puzzle: usize, hints: &Hints) -> Result<Option<usize>> {
        let is_count = |&index: &usize| {
            let Candidate { name, values, grids, .. } = &self.all[index];
            let long = values.iter().filter(|value| value.len() > LONGEST_COUNT).count();
            index != puzzle && names::CLUES.is(name) && *grids == 0 && long * 2 <= values.len()
        };
        match &hints.columns[Role::Clues] {
            Asked::Nothing => Ok((0..self.all.len()).find(is_count)),
            Asked::Off => Ok(None),
            Asked::Column(asked) => self.asked(&Role::Clues.flag(), asked).map(Some),
        }
    }
}

/// Surveys the first rows of a table, and more of them if those do not settle it.
pub(crate) fn survey_table(
    hints: &Hints,
    mut sample: impl FnMut(usize) -> Result<Vec<Sample>>,
) -> Result<Survey> {
    let [few, many] = super::sample::SAMPLE_ROWS;
    let survey = Survey::of_columns(sample(few)?, hints);
    let has_more = survey.all.iter().any(|column| column.values.len() == few);
    if survey.is_settled() || !has_more { Ok(survey) } else { Ok(Survey::of_columns(sample(many)?, hints)) }
}

/// The indices that share the highest rank.
fn best_of<R: Ord>(len: usize, rank: impl Fn(usize) -> Option<R>) -> Vec<usize> {
    let best = (0..len).filter_map(&rank).max();
    (0..len).filter(|&index| best.is_some() && rank(index) == best).collect()
}

/// The column of this number from 1, or of this name, or whose dotted name ends with it in any case.
fn find(all: &[Candidate], asked: &str) -> Option<usize> {
    let number = asked.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    let ends_with_it =
        |name: &str| name.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case(asked));
    all.iter()
        .position(|candidate| number.is_some_and(|column| candidate.columns.contains(&column)))
        .or_else(|| all.iter().position(|candidate| candidate.name == asked))
        .or_else(|| all.iter().position(|candidate| ends_with_it(&candidate.name)))
}

fn describe(candidate: &Candidate) -> String {
    let label = candidate.label();
    if label == candidate.name { quoted(label.as_bytes()) } else { label }
}

/// Lets any record bring the roles that the sample did not have, in a format whose records name their
/// own fields.
pub(crate) fn admit_late_roles(schema: &mut Schema, hints: &Hints) {
    for role in [Role::Solution, Role::Clues, Role::Variant, Role::Regions]
        .into_iter()
        .filter(|_| hints.sought == Role::Puzzle)
    {
        if schema.binding(role).is_none() && hints.columns[role] == Asked::Nothing {
            schema.bindings.push(Binding::unnamed(role, Presence::Late));
        }
    }
}

/// The role of a field that the sample did not have, by its name and its value.
pub(crate) fn late_role(name: &str, value: &[u8], size: Size) -> Option<Role> {
    if names::CLUES.is(name) && value.len() <= LONGEST_COUNT {
        return Some(Role::Clues);
    }
    if let Some(role) = names::tag(name).filter(|&role| role == Role::Variant || is_named_map(name, value)) {
        return Some(role);
    }
    let may_be_solution = names::SOLUTION.is_in(name) || names::RESULT.is(name);
    let is_solution = names::is_one_solution(name)
        || (names::SOLUTION.is(name) && !is_tally(value))
        || (may_be_solution && likeness(value, size) >= Likeness::Part);
    is_solution.then_some(Role::Solution)
}
