//! What any thread finds out about a piece for the quarantine. Which twin is kept is decided later, in order.

use std::ops::Range;
use std::sync::Mutex;

use sudoku_audit_core::Solver;

use super::csv::Rows;
use crate::check::Assessment;
use crate::code::{Code, Codes};
use crate::lock::lock;
use crate::record::{Anchors, Records, Repair, Role};

/// What the piles need of the open input.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    /// The bytes of the records that have a finding, and of the others.
    pub failed_lines: bool,
    pub sound_lines: bool,
    pub rows: bool,
    pub anchors: bool,
    /// Whether a solution can be repaired only where it has an anchor, and whether none can be.
    pub anchored_repairs: bool,
    pub lacks_room: bool,
}

pub(crate) struct Sorter {
    pub(super) needs: Mutex<Needs>,
    /// Present if records are to be repaired.
    pub(super) solver: Option<Solver>,
}

/// One piece.
#[derive(Default)]
pub(crate) struct Sorted {
    needs: Needs,
    pub(super) records: u64,
    pub(super) cases: Vec<Case>,
    pub(super) lines: Vec<u8>,
    pub(super) rows: Rows,
    pub(super) anchors: Vec<Anchors>,
    /// The records that could be repaired if they had a place for the solution.
    pub(super) placeless: u64,
}

/// A record that has a finding.
pub(super) struct Case {
    /// From 0, within the piece.
    pub record: u64,
    pub codes: Codes,
    /// Its part of the lines.
    pub span: Range<usize>,
    pub repair: Option<Box<Repair>>,
    /// Until the twins are settled, whether it would be clean without them.
    pub is_clean: bool,
}

impl Sorter {
    pub fn begin(&self) -> Sorted {
        Sorted { needs: *lock(&self.needs), ..Sorted::default() }
    }

    pub fn sort(&self, records: &Records<'_>, assessment: &Assessment, sorted: &mut Sorted) {
        let (needs, first_case, mut done) = (sorted.needs, sorted.cases.len(), 0);
        let add_lines = |lines: &mut Vec<u8>, indices: Range<usize>, are_needed: bool| {
            indices.filter(|_| are_needed).for_each(|index| lines.extend_from_slice(records.original(index)));
            lines.len()
        };
        for (index, codes) in assessment.failures() {
            let start = add_lines(&mut sorted.lines, done..index, needs.sound_lines);
            let span = start..add_lines(&mut sorted.lines, index..index + 1, needs.failed_lines);
            let is_clean = codes == Code::Duplicate.when(true);
            sorted.cases.push(Case {
                record: sorted.records + index as u64,
                codes,
                span,
                repair: None,
                is_clean,
            });
            done = index + 1;
        }
        add_lines(&mut sorted.lines, done..records.len(), needs.sound_lines);
        (0..records.len()).filter(|_| needs.rows).for_each(|index| sorted.rows.add(records, index));
        sorted
            .anchors
            .extend((0..records.len()).filter(|_| needs.anchors).map(|index| records.anchors(index)));
        self.solver.inspect(|solver| sorted.find_repairs(first_case, records, solver));
        sorted.records += records.len() as u64;
    }
}

impl Sorted {
    fn find_repairs(&mut self, first_case: usize, records: &Records<'_>, solver: &Solver) {
        let of_solution = Code::BadSolution.when(true) | Code::SolutionMismatch.when(true);
        let forgiven = of_solution | Code::ClueCount.when(true) | Code::Duplicate.when(true);
        let index_of = |case: &Case| (case.record - self.records) as usize;
        let open = self.cases[first_case..]
            .iter_mut()
            .filter(|case| !case.is_clean && case.codes | forgiven == forgiven);
        let cases: Vec<&mut Case> = open.collect();
        let answers = solver.solve_some(records.puzzles.grids, cases.iter().map(|case| index_of(case)));
        for (case, answer) in cases.into_iter().zip(answers) {
            let puzzle = records.puzzles.verdicts[index_of(case)];
            let repair = Repair {
                solution: answer.solutions.first().filter(|_| case.codes.0 & of_solution.0 != 0).cloned(),
                clues: case.codes.contains(Code::ClueCount).then(|| puzzle.clues() as u16),
            };
            let lacks_anchor = self.needs.anchored_repairs && records.anchors(index_of(case)).solution == 0;
            let is_placeless = repair.changes(Role::Solution) && (lacks_anchor || self.needs.lacks_room);
            self.placeless += u64::from(answer.count.is_unique() && is_placeless);
            if answer.count.is_unique() && !is_placeless {
                (case.is_clean, case.repair) = (true, Some(Box::new(repair)));
            }
        }
    }
}
