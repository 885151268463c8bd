//! The checks. They are stages of one evaluator, because they share a solve and suppress each other.

mod copies;
mod cures;
mod diagnose;
mod difficulty;
mod explain;
pub(crate) mod score;
pub(crate) mod symmetry;

use std::sync::Arc;

use sudoku_audit_core::{Cell, Count, Geometry, Kernel, Minimality, Rating, Solver, Unrated};

pub(crate) use cures::Cure;
pub(crate) use explain::text_of;

use crate::canonical_keys::{compared, has_class};
use crate::choices::Symmetry;
use crate::infer::names::OPTIONAL_SOLUTION;
use crate::plan::{CheckPlan, RatingPlan};
use crate::rater::Raters;
use crate::record::{Binding, Cause, Presence, Records, Role, Solutions, any_malformed, cells};
use crate::results::code::{Code, Codes};
use crate::stated::Stated;

pub(crate) struct Evaluator {
    checked: Codes,
    pub kernel: Kernel,
    solver: Solver,
    pub rating: Option<RatingPlan>,
    raters: Arc<Raters>,
    symmetry: Option<Symmetry>,
    needs_forms: bool,
}

/// The codes of each record of a batch. Words and evidence come later, and only if wanted.
pub(crate) struct Assessment {
    pub codes: Vec<Codes>,
    /// The clue that can go, for each record that is not minimal.
    redundant: Vec<(usize, Cell)>,
    /// Each record that was rated.
    pub ratings: Vec<(usize, Rating)>,
    /// Why a record cannot be rated, whatever its clues.
    pub refusal: Option<Unrated>,
}

impl Assessment {
    /// Drops the findings that may come only from rules which were stated and not checked.
    pub fn excuse_unchecked_rules(&mut self, records: &Records<'_>) {
        if !records.all_stated().is_unchecked() {
            return;
        }
        let under_any_rules = Codes::of(&[Code::SolutionMismatch, Code::ClueCount, Code::Asymmetric]);
        let under_more_rules = Codes::of(&[
            Code::Conflict,
            Code::BadSolution,
            Code::Unsolvable,
            Code::CopyMismatch,
            Code::BadCage,
        ]);
        for (index, codes) in self.codes.iter_mut().enumerate() {
            match records.stated(index) {
                stated if stated.has(Stated::UNKNOWN) => codes.0 &= under_any_rules.0,
                stated if stated.has(Stated::EXTRA) => codes.0 &= (under_any_rules | under_more_rules).0,
                _ => {}
            }
        }
    }

    /// Each record that has a finding.
    pub fn failures(&self) -> impl Iterator<Item = (usize, Codes)> {
        // Nearly all records are sound, so whole blocks of them are skipped at once.
        const STEP: usize = 32;
        let has_any = |(_, block): &(usize, &[Codes])| {
            !block.iter().fold(Codes::default(), |all, &codes| all | codes).is_empty()
        };
        let blocks = self.codes.chunks(STEP).enumerate().filter(has_any);
        blocks
            .flat_map(|(nth, block)| (nth * STEP..).zip(block.iter().copied()))
            .filter(|(_, codes)| !codes.is_empty())
    }
}

impl Evaluator {
    pub fn new(CheckPlan { codes, kernel, solver, rating, symmetry, needs_forms }: CheckPlan) -> Evaluator {
        Evaluator { checked: codes, kernel, solver, rating, raters: Arc::default(), symmetry, needs_forms }
    }

    /// Lets it share hard puzzles among threads, and be stopped in the middle of one.
    pub fn with_raters(self, raters: Arc<Raters>) -> Evaluator {
        Evaluator { raters, ..self }
    }

    /// The codes that records are checked for, given which roles they have.
    pub fn codes(&self, has: impl Fn(Role) -> bool) -> Codes {
        self.checked
            | Code::BadSolution.when(has(Role::Solution))
            | Code::SolutionMismatch.when(has(Role::Solution))
            | Code::ClueCount.when(has(Role::Clues))
            | Code::BadCage.when(has(Role::Cages))
    }

    /// `Undecided` is checked exactly when some check needs the solver.
    pub fn uses_solver(&self) -> bool {
        self.checked.contains(Code::Undecided)
    }

    pub fn assess(&self, records: &Records<'_>) -> Assessment {
        let cells = records.schema.spelling.size.cells() as u16;
        let wants_complete = self.checked.contains(Code::Incomplete);
        let codes = records.puzzles.verdicts.iter().map(|verdict| {
            let has_blank = !verdict.is_malformed() & ((verdict.clues() as u16) < cells);
            Code::Malformed.when(verdict.is_malformed())
                | Code::Conflict.when(verdict.has_conflict())
                | Code::Incomplete.when(wants_complete & has_blank)
        });
        let mut assessment =
            Assessment { codes: codes.collect(), redundant: Vec::new(), ratings: Vec::new(), refusal: None };
        if let Some(solutions) = records.solutions {
            check_solutions(records, solutions, &mut assessment.codes);
        }
        if records.has(Role::Clues) {
            check_clues(records, &mut assessment.codes);
        }
        if records.has_copies() {
            copies::check(records, &mut assessment.codes);
        }
        if self.uses_solver() {
            self.search(records, &mut assessment);
        }
        if self.needs_forms && !records.schema.spelling.size.has_minlex() {
            self.check_comparable(records, &mut assessment.codes);
        }
        if let Some(wanted) = self.symmetry.map(symmetry::bits) {
            let profiles = self.kernel.profile(records.puzzles.grids);
            for (codes, bits) in assessment.codes.iter_mut().zip(profiles.symmetries()) {
                *codes |= Code::Asymmetric.when(bits & wanted == 0 && !codes.contains(Code::Malformed));
            }
        }
        if !records.puzzles.grids.is_classic() && any_malformed(records.puzzles.verdicts) {
            single_out_bad_cages(records, &mut assessment.codes);
        }
        assessment
    }

    /// Reports the valid grids that have no canonical form to be matched by.
    fn check_comparable(&self, records: &Records<'_>, codes: &mut [Codes]) {
        for (index, (codes, verdict)) in codes.iter_mut().zip(records.puzzles.verdicts).enumerate() {
            let geometry = records.puzzles.grids.geometry(index);
            let lacks_form = geometry.is_some_and(|geometry| !self.has_class(&geometry));
            *codes |= Code::NotCompared.when(lacks_form && verdict.is_valid());
        }
    }

    /// `NotCompared` is checked exactly when records are matched by their solutions.
    fn has_class(&self, geometry: &Geometry) -> bool {
        has_class(&compared(geometry, self.checked.contains(Code::NotCompared)))
    }

    /// The solver as the checks use it: it looks for a second solution only if one of them cares.
    fn solver(&self) -> Solver {
        let needs_two =
            self.checked.contains(Code::MultipleSolutions) || self.checked.contains(Code::NotCompared);
        self.solver.max_solutions(1 + u32::from(needs_two))
    }

    /// Judges the ratings, and returns the numbers of solutions, which the rater has to know anyway.
    fn rate(&self, plan: &RatingPlan, records: &Records<'_>, assessment: &mut Assessment) -> Vec<Count> {
        let rated = plan.judge(&self.raters, self.checked, records, &mut assessment.codes);
        assessment.refusal = refusal_among(&rated);
        let ratings = rated.iter().enumerate().filter_map(|(index, rated)| Some((index, rated.ok()?.rating)));
        assessment.ratings.extend(ratings);
        let count = |rated| match rated {
            Ok(_) => Count::Exactly(1),
            Err(Unrated::NoSolution) => Count::Exactly(0),
            Err(Unrated::MultipleSolutions) => Count::AtLeast(2),
            Err(_) => Count::Undecided,
        };
        rated.into_iter().map(count).collect()
    }

    /// Runs the checks that need the solver.
    fn search(&self, records: &Records<'_>, assessment: &mut Assessment) {
        let puzzles = &records.puzzles;
        let counts = match &self.rating {
            Some(plan) => self.rate(plan, records, assessment),
            None => self.solver().count_batch(puzzles.grids),
        };
        for ((codes, count), verdict) in assessment.codes.iter_mut().zip(&counts).zip(puzzles.verdicts) {
            let found = match count {
                Count::Exactly(1) | Count::AtLeast(1) => continue,
                _ if !verdict.is_valid() => continue,
                Count::Undecided => Code::Undecided.when(true),
                Count::Exactly(0) => Code::Unsolvable.when(true) | Code::NotCompared.when(true),
                _ => Code::MultipleSolutions.when(true) | Code::NotCompared.when(true),
            };
            codes.0 |= found.0 & self.checked.0;
        }
        if !self.checked.contains(Code::NotMinimal) {
            return;
        }
        let unique: Vec<usize> = (0..counts.len()).filter(|&index| counts[index].is_unique()).collect();
        for (&index, minimality) in unique.iter().zip(self.solver.minimality_batch(puzzles.grids, &unique)) {
            assessment.codes[index] |= Code::Undecided.when(minimality == Minimality::Undecided);
            if let Minimality::Redundant(cell) = minimality {
                assessment.codes[index] |= Code::NotMinimal.when(true);
                assessment.redundant.push((index, cell));
            }
        }
    }
}

/// The code of a record that the kernels call malformed.
pub(crate) fn why_malformed(records: &Records<'_>, index: usize) -> Code {
    if records.fault_of_cages(index).is_some() { Code::BadCage } else { Code::Malformed }
}

/// Replaces `Malformed` with `BadCage` where only the cages are at fault.
fn single_out_bad_cages(records: &Records<'_>, codes: &mut [Codes]) {
    for (index, codes) in codes.iter_mut().enumerate().filter(|(_, codes)| codes.contains(Code::Malformed)) {
        codes.0 &= !Code::Malformed.when(true).0;
        *codes |= why_malformed(records, index).when(true);
    }
}

/// Finds a puzzle that is not classic 9×9. The rater cannot take it, and that ends the whole job.
pub(crate) fn refusal_among<T>(rated: &[Result<T, Unrated>]) -> Option<Unrated> {
    rated
        .iter()
        .filter_map(|rated| rated.as_ref().err())
        .find(|why| matches!(why, Unrated::Size(_) | Unrated::Variant))
        .copied()
}

fn check_solutions(
    records: &Records<'_>,
    Solutions { field: solutions, kept }: Solutions<'_>,
    codes: &mut [Codes],
) {
    let cells = records.schema.spelling.size.cells() as u16;
    let verdicts = records.puzzles.verdicts.iter().zip(solutions.verdicts);
    for ((codes, &kept), (puzzle, solution)) in codes.iter_mut().zip(kept).zip(verdicts) {
        let is_solved = solution.is_valid() & (solution.clues() as u16 == cells);
        *codes |= Code::BadSolution.when(!puzzle.is_malformed() & !is_solved)
            | Code::SolutionMismatch.when(!puzzle.is_malformed() & !solution.is_malformed() & !kept);
    }
    if records.schema.presence(Role::Solution) != Some(Presence::Required) {
        for index in (0..codes.len()).filter(|&index| solutions.verdicts[index].is_malformed()) {
            if let Cause::Absent(_) = solutions.flaw(index).cause {
                codes[index].0 &= !Code::BadSolution.when(true).0;
                if has_lost_puzzle(records, index) {
                    codes[index] = Code::Malformed.when(true);
                }
            }
        }
    }
}

/// Whether a record is only a solved grid, although the input has a column of solutions. A line looks like that when
/// it has lost its puzzle, or was broken in two.
fn has_lost_puzzle(records: &Records<'_>, index: usize) -> bool {
    let is_column =
        |own: &Binding| own.is_certain() && !own.columns.is_empty() && own.name != OPTIONAL_SOLUTION;
    records.puzzles.verdicts[index].clues() == records.schema.spelling.size.cells()
        && !records.puzzles.verdicts[index].is_malformed()
        && !records.schema.seems_solved
        && !records.schema.is_document
        && records.schema.binding(Role::Solution).is_some_and(is_column)
}

fn check_clues(records: &Records<'_>, codes: &mut [Codes]) {
    for (index, (codes, verdict)) in codes.iter_mut().zip(records.puzzles.verdicts).enumerate() {
        let stored = records.text(Role::Clues, index);
        let is_right = cells::whole_number(stored)
            .map_or_else(|| cells::is_null(stored), |n| n == verdict.clues() as u64);
        *codes |= Code::ClueCount.when(!is_right && !verdict.is_malformed());
    }
}
