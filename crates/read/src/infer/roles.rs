//! Which column has which role. Options decide first, then names, then content.

use std::collections::HashSet;

use sudoku_audit_core::Size;

use super::cages::is_part_of_cages;
use super::candidate::{Candidate, best_of, find};
use super::names::{self, OPTIONAL_SOLUTION};
use super::survey::{LISTED_COLUMNS, Survey};
use super::{refusal, replies};
use crate::hints::{Asked, Force, Hints};
use crate::layout::StoredSolutions;
use crate::majority;
use crate::problem::{Doubt, Problem, Result, bail, problem};
use crate::record::{Presence, Role, cells, shape};
use crate::stated::{Stated, Statement};
use crate::words::joined;

/// A column with fewer than one in this many of the fullest column's grids is no column of puzzles.
const SPARSE_ONE_IN: usize = 10;
/// A longer value is no number of clues, in whichever way it is written.
const LONGEST_COUNT: usize = 14;

/// The columns that have a job. Each is an index into the survey's candidates.
pub(super) struct Roles {
    /// The puzzle comes first.
    pub assigned: Vec<Assignment>,
    /// The column that would be the solution, had an option not turned solutions off.
    pub turned_off: Option<usize>,
    pub id: Option<usize>,
}

/// A role, and the candidate that has it.
#[derive(Clone, Copy)]
pub(super) struct Assignment {
    pub role: Role,
    pub index: usize,
    pub presence: Presence,
}

impl Assignment {
    fn required(role: Role, index: usize) -> Assignment {
        Assignment { role, index, presence: Presence::Required }
    }
}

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
    /// Unsolved grids, under any name.
    Puzzles,
    /// Grids under a name that mentions the puzzle.
    Mention,
    /// A name for the puzzle over grids, or over nothing if it can mean nothing else.
    Name,
}

/// What decides among the columns that could be the puzzle. An earlier field outweighs all later ones.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PuzzleRank {
    claim: Claim,
    is_unsolved: bool,
    /// Whether it has over half as many grids as the fullest column, counting its damaged ones.
    is_dense: bool,
    is_bare: bool,
    is_prose_named_for_puzzle: bool,
    is_named_for_grids: bool,
    has_sound_grid: bool,
}

/// A test that makes a column the solution, and which records then have one.
type SolutionRule = (Presence, fn(&Candidate) -> bool);

impl Survey {
    /// Gives the columns their roles.
    pub(super) fn choose_roles(&self, hints: &Hints) -> Result<Roles> {
        let named_solution = match &hints.columns[Role::Solution] {
            Asked::Column(asked) => {
                let is_optional = hints.stored_solutions() == Some(StoredSolutions::Optional);
                let presence = if is_optional { Presence::Optional } else { Presence::Required };
                Some(Assignment {
                    role: Role::Solution,
                    index: self.asked(&Role::Solution.flag(), asked)?,
                    presence,
                })
            }
            _ => self.named_solution(self.asked_for(Role::Puzzle, hints)?),
        };
        let solution = named_solution.map(|solution| solution.index);
        let puzzle = if self.lacks_givens(solution, hints) {
            Assignment { role: Role::Puzzle, index: self.all.len() - 1, presence: Presence::Late }
        } else {
            let index = self.main_column(solution, hints)?;
            self.ensure_usable(&self.all[index], hints)?;
            Assignment::required(Role::Puzzle, index)
        };

        let mut assigned = vec![puzzle];
        let puzzle = puzzle.index;
        let mut turned_off = None;
        if hints.sought == Role::Puzzle {
            let solution = named_solution.filter(|solution| solution.index != puzzle);
            // A list called `targets` may be the sums of cages.
            let is_sums = |column: &Candidate| {
                column.grids == 0 && is_part_of_cages(column, &self.all, self.spelling.size)
            };
            let solution = solution
                .or_else(|| self.unnamed_solution(puzzle))
                .filter(|own| !is_sums(&self.all[own.index]));
            if hints.columns[Role::Solution] == Asked::Off {
                turned_off = solution.map(|solution| solution.index);
            } else {
                assigned.extend(solution);
            }
            assigned.extend(self.clues(puzzle, hints)?.map(|index| Assignment::required(Role::Clues, index)));
            self.add_tags(&mut assigned, hints)?;
        }
        Ok(Roles { assigned, turned_off, id: self.id(hints)? })
    }

    /// Whether the records are killers without a column of puzzles. A solved grid beside cages is their solution.
    /// A column called `puzzle` that holds ids or the word `killer` is not taken for damaged grids.
    fn lacks_givens(&self, solution: Option<usize>, hints: &Hints) -> bool {
        let says_killer = |value: &Vec<u8>| Statement::of_remark(value).stated.has(Stated::KILLER);
        let may_have_givens = |&index: &usize| match &self.all[index] {
            column if column.resembles_grids() => !column.is_solved(),
            column => !column.is_short() && !column.values.iter().any(says_killer),
        };
        self.killers() > 0
            && hints.columns[Role::Puzzle].column().is_none()
            && !self.puzzles(solution).iter().any(may_have_givens)
    }

    /// Adds the columns of [`Role::TAGS`]. Labels are read only where an option names them.
    fn add_tags(&self, assigned: &mut Vec<Assignment>, hints: &Hints) -> Result<()> {
        let is_variant =
            |column: &Candidate| names::tag(&column.name) == Some(Role::Variant) && column.grids == 0;
        for role in Role::TAGS {
            let with_hint = |why| problem!("{why}. It must be a field of each record");
            let is_asked = hints.columns[role] != Asked::Nothing;
            let found = match role {
                Role::CageSums if hints.columns[Role::Cages] == Asked::Off => None,
                _ if is_asked => self.asked_for(role, hints).map_err(with_hint)?,
                Role::Variant => (0..self.all.len())
                    .find(|&index| is_variant(&self.all[index]) && !self.has_cages_in(index)),
                Role::Cages => self.cages.map(|columns| columns.cages),
                Role::CageSums => self.cages.and_then(|columns| columns.sums),
                Role::Regions => self.maps,
                Role::Size | Role::Boxes => self.shapes(role, &self.all[assigned[0].index]),
                _ => None,
            };
            let is_taken = |index| assigned.iter().any(|other| other.index == index);
            let Some(index) = found.filter(|&index| is_asked || !is_taken(index)) else { continue };
            // A column called `label` may have been taken for the solution.
            assigned.retain(|other| other.index != index || other.presence != Presence::IfGrid);
            if let Some(other) = assigned.iter().find(|other| other.index == index) {
                let column = self.all[index].describe();
                bail!("{}: {column} is the {} column already", hints.flag(role), other.role.name());
            }
            // A bank may have classic puzzles beside a few killers.
            let is_optional = role == Role::Cages && !majority::is_most(self.killers(), self.most_grids());
            assigned.push(Assignment {
                role,
                index,
                presence: if is_optional { Presence::Optional } else { Presence::Required },
            });
        }
        Ok(())
    }

    /// The column that is named for sizes or box shapes, if most of its values fit some puzzle of the sample.
    fn shapes(&self, role: Role, puzzles: &Candidate) -> Option<usize> {
        let fits_puzzles = |column: &Candidate| {
            let mut sizes: HashSet<Size> =
                puzzles.values.iter().filter_map(|value| Some(cells::any_grid(value)?.size())).collect();
            sizes.insert(self.spelling.size);
            // Killers without a column of puzzles may have any size.
            if puzzles.columns.is_empty() {
                sizes.extend(Size::ALL);
            }
            let fits = |value: &&Vec<u8>| sizes.iter().any(|&size| shape::fits(role, value, size));
            majority::is_most(column.values.iter().filter(fits).count(), column.filled)
        };
        self.all.iter().position(|column| names::shape(&column.name) == Some(role) && fits_puzzles(column))
    }

    /// The column whose grids the input is read for.
    fn main_column(&self, solution: Option<usize>, hints: &Hints) -> Result<usize> {
        if let Some(asked) = self.asked_for(hints.sought, hints)? {
            return Ok(asked);
        }
        let is_empty = self.all.iter().all(|candidate| candidate.values.is_empty());
        let best =
            if hints.sought == Role::Solution { self.predictions(solution) } else { self.puzzles(solution) };
        // A weak model may give no grid at all.
        let has_replies =
            hints.size_of_puzzles.is_some() && best.iter().any(|&index| !self.all[index].name.is_empty());
        if !is_empty && hints.format.is_none() && !has_replies {
            refusal::ensure_some_grids(&self.all, hints)?;
        }
        // A table that merges several sources has each one's own column beside the common one.
        let has_all = |&&index: &&usize| {
            best.iter().all(|&other| self.all[other].repeats(&self.all[index], self.spelling))
        };
        if best.len() > 1
            && hints.sought == Role::Puzzle
            && let Some(&common) = best.iter().find(has_all)
        {
            return Ok(common);
        }
        match best[..] {
            [index] => return Ok(index),
            // Whichever is taken, the findings will say what has ruined its grids.
            [first, ..]
                if best.iter().all(|&index| self.all[index].grids == 0 && self.all[index].damaged > 0) =>
            {
                return Ok(first);
            }
            [_, _, ..] if !is_empty => {
                let rivals: Vec<_> =
                    best.iter().take(LISTED_COLUMNS).map(|&index| &self.all[index]).collect();
                return Err(doubt_among(&rivals, hints.sought));
            }
            _ => {}
        }
        if let Some(solution) = solution.filter(|&index| self.all[index].resembles_grids()) {
            self.ensure_no_lost_puzzle(&self.all[solution])?;
            return Ok(solution);
        }
        // No column has a claim, so the first of those with the most text is read.
        let length = |&index: &usize| self.all[index].values.iter().map(Vec::len).sum::<usize>();
        let longest = (0..self.all.len()).rev().max_by_key(length);
        longest.ok_or_else(|| Problem::empty("the input is empty, or has no field that could hold a grid"))
    }

    fn ensure_usable(&self, puzzle: &Candidate, hints: &Hints) -> Result<()> {
        if let Some(other) = puzzle.other_start {
            let [first, second] = [puzzle.columns.start + 1, other + 1];
            let flag = hints.sought.flag();
            let cause = format!(
                "the cells could start in column {first} or {second}; say which with {flag} {first} or {second}"
            );
            let choices = vec![first.to_string(), second.to_string()];
            return Err(Problem::doubt(
                &cause,
                Doubt { key: hints.sought.key(), choices, has_rivals: false },
            ));
        }
        if hints.force == Force::Tentative && !majority::is_most(puzzle.grids, puzzle.values.len()) {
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
            let doubt = Doubt {
                key: Role::Puzzle.key(),
                choices: vec![lost.option(), solution.option()],
                has_rivals: false,
            };
            let (lost, solution) = (lost.describe(), solution.describe());
            let cause =
                format!("{lost} holds no grids, and {solution} does; --puzzle-column names the one to audit");
            return Err(Problem::doubt(&cause, doubt));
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
            (Claim::Doubtful, majority::is_most(candidate.embedded, candidate.filled)),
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
            let claim =
                self.claim(candidate).filter(|_| Some(index) != solution && !self.has_cages_in(index))?;
            Some(PuzzleRank {
                claim,
                is_unsolved: !candidate.is_solved(),
                is_dense: majority::is_most(candidate.grids + candidate.damaged, self.most_grids()),
                is_bare: !candidate.is_in_prose,
                is_prose_named_for_puzzle: names::PUZZLE.is_in(&candidate.name) && candidate.is_in_prose,
                is_named_for_grids: names::GRID.is_in(&candidate.name),
                has_sound_grid: candidate.grids > 0,
            })
        };
        best_of(self.all.len(), rank)
    }

    /// The column whose name makes it the solution, by the first rule that fits any. A model's reply comes last.
    fn named_solution(&self, puzzle: Option<usize>) -> Option<Assignment> {
        let rules: [SolutionRule; 6] = [
            (Presence::Required, |column| names::SOLUTION.is(&column.name) && column.grids > 0),
            (Presence::Optional, |column| column.name == OPTIONAL_SOLUTION),
            (Presence::Required, |column| names::SOLUTION.is_in(&column.name) && column.has_grids()),
            (Presence::Required, |column| {
                names::is_one_solution(&column.name)
                    || (names::SOLUTION.is(&column.name) && !column.is_tally())
            }),
            (Presence::Required, |column| names::RESULT.is(&column.name) && column.has_grids()),
            (Presence::Required, |column| names::RESULT.is_in(&column.name) && column.is_solved()),
        ];
        rules.into_iter().find_map(|(presence, applies)| {
            let fitting =
                (0..self.all.len()).filter(|&index| Some(index) != puzzle && applies(&self.all[index]));
            let index = fitting.min_by_key(|&index| names::REPLY.is_in(&self.all[index].name))?;
            Some(Assignment { role: Role::Solution, index, presence })
        })
    }

    /// A column of solved grids; else, without a header, one of damaged grids; else one whose name may
    /// mean the solution.
    fn unnamed_solution(&self, puzzle: usize) -> Option<Assignment> {
        let rules: [SolutionRule; 4] = [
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
            Some(Assignment { role: Role::Solution, index: (0..self.all.len()).find(is_it)?, presence })
        })
    }

    fn id(&self, hints: &Hints) -> Result<Option<usize>> {
        let rank = |column: &Candidate| {
            let by_name = names::IDS.iter().position(|names| names.is(&column.name));
            let rank = if column.is_key { Some(0) } else { by_name.map(|nth| nth + 1) };
            let rank = if hints.sought == Role::Solution { replies::rank_as_id(column, rank) } else { rank };
            let rank = rank.filter(|_| column.columns.len() == 1 && column.grids == 0)?;
            // The `id` of a record comes before that of its `author`.
            let depth = column.name.matches('.').count();
            Some((depth, rank))
        };
        let by_name = || {
            let ranked = (0..self.all.len()).filter_map(|index| Some((rank(&self.all[index])?, index)));
            ranked.min().map(|(_, index)| index)
        };
        match &hints.id {
            Asked::Nothing => Ok(by_name()),
            Asked::Off => Ok(None),
            // The option is for the puzzles, and their solutions may call the id otherwise.
            Asked::Column(asked) if hints.sought == Role::Solution => {
                Ok(find(&self.all, asked).filter(|_| asked.parse::<usize>().is_err()).or_else(by_name))
            }
            Asked::Column(asked) => self.asked("--id-column", asked).map(Some),
        }
    }

    fn clues(&self, puzzle: usize, hints: &Hints) -> Result<Option<usize>> {
        let is_count = |&index: &usize| {
            let Candidate { name, values, grids, .. } = &self.all[index];
            let long = values.iter().filter(|value| !may_be_count(value)).count();
            index != puzzle
                && !self.has_cages_in(index)
                && names::CLUES.is(name)
                && *grids == 0
                && !majority::is_most(long, values.len())
        };
        match &hints.columns[Role::Clues] {
            Asked::Nothing => Ok((0..self.all.len()).find(is_count)),
            Asked::Off => Ok(None),
            Asked::Column(asked) => self.asked(&Role::Clues.flag(), asked).map(Some),
        }
    }
}

/// The refusal of several columns with the same claim to a role.
fn doubt_among(rivals: &[&Candidate], role: Role) -> Problem {
    let labels = rivals.iter().map(|rival| rival.describe());
    let choices = rivals.iter().map(|rival| rival.option()).collect();
    let cause = format!(
        "{} could each be the {}; choose one with {}",
        joined(labels, " and "),
        role.name(),
        role.flag()
    );
    Problem::doubt(&cause, Doubt { key: role.key(), choices, has_rivals: true })
}

pub(super) fn may_be_count(value: &[u8]) -> bool {
    value.len() <= LONGEST_COUNT && !value.starts_with(b"[")
}
