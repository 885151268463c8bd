//! What any thread finds out about a piece for the clean copy. Which twin is kept is decided later, in order.

use std::ops::Range;
use std::sync::Mutex;

use sudoku_audit_core::Solver;

use super::csv::CsvFields;
use super::fingerprint::Fingerprint;
use crate::check::Assessment;
use crate::lock::lock;
use crate::record::{Anchors, Records, Repair, Role};
use crate::results::code::{Code, Codes};

/// What the subsets need of the open input.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    /// The text of each piece.
    pub text: bool,
    /// The fingerprints of the records, to verify the copy.
    pub fingerprints: bool,
    /// The fields of every record, for a CSV.
    pub rows: bool,
    /// Whether a CSV would lose what follows a grid on its line.
    pub remarks: bool,
    /// Where each record stands in its document.
    pub anchors: bool,
    /// Whether a solution can be repaired only where it has an anchor.
    pub anchored_repairs: bool,
    /// Whether no solution can be repaired, because the type that stores them cannot take a right one.
    pub lacks_room: bool,
}

pub(crate) struct Sorter {
    pub(super) needs: Mutex<Needs>,
    /// Present if records are to be repaired.
    pub(super) solver: Option<Solver>,
}

/// What the subsets need of one piece.
#[derive(Default)]
pub(crate) struct SortedPiece {
    needs: Needs,
    pub(super) records: u64,
    pub(super) failures: Vec<Failure>,
    pub(super) text: Vec<u8>,
    /// The fingerprint of all its records as they are stored.
    pub(super) fingerprint: Fingerprint,
    pub(super) rows: CsvFields,
    pub(super) anchors: Vec<Anchors>,
    /// The records that could be repaired if they had a place for the solution.
    pub(super) unrepaired: u64,
    /// Only a split has these: for each record its part, its bytes in the text, and its fingerprint.
    pub(super) parts: Vec<u8>,
    spans: Vec<Range<usize>>,
    pub(super) fingerprints: Vec<Fingerprint>,
    /// What each part gets. It is empty until the records have been dealt.
    pub shares: Vec<PartOfPiece>,
}

/// What one part of a split gets of a piece.
pub(crate) struct PartOfPiece {
    pub records: u64,
    pub(super) text: Vec<u8>,
}

/// A record that has a finding.
pub(super) struct Failure {
    /// From 0, within the piece.
    pub record: u64,
    pub codes: Codes,
    /// Its part of the text.
    pub span: Range<usize>,
    pub repair: Option<Box<Repair>>,
    /// Its fingerprint as it is stored, and after the repair.
    pub stored: Fingerprint,
    pub repaired: Fingerprint,
    /// Whether it goes into the clean copy. For a duplicate this is provisional, until the merge knows whether
    /// its first twin was kept.
    pub is_clean: bool,
}

impl Sorter {
    pub fn begin(&self) -> SortedPiece {
        SortedPiece { needs: *lock(&self.needs), ..SortedPiece::default() }
    }

    pub fn sort(&self, records: &Records<'_>, assessment: &Assessment, sorted: &mut SortedPiece) {
        let needs = sorted.needs;
        let first_failure = sorted.failures.len();
        for (index, codes) in assessment.failures() {
            let stored = if needs.fingerprints {
                Fingerprint::of(records, index, None)
            } else {
                Fingerprint::default()
            };
            sorted.failures.push(Failure {
                record: sorted.records + index as u64,
                codes,
                span: records.position(index).span,
                repair: None,
                stored,
                repaired: stored,
                is_clean: codes == Code::Duplicate.when(true),
            });
        }
        if needs.fingerprints {
            sorted.fingerprint += Fingerprint::of_all(records);
        }
        if let Some(solver) = &self.solver {
            sorted.find_repairs(first_failure, records, solver);
        }
        sorted.add(records);
    }

    /// Notes what a split needs of each record, since any part may get it.
    pub fn note_each(&self, records: &Records<'_>, sorted: &mut SortedPiece) {
        if sorted.needs.text {
            sorted.spans.extend((0..records.len()).map(|index| records.position(index).span));
        }
        if sorted.needs.fingerprints {
            sorted.fingerprints.extend((0..records.len()).map(|index| Fingerprint::of(records, index, None)));
        }
        sorted.add(records);
    }
}

impl SortedPiece {
    fn add(&mut self, records: &Records<'_>) {
        if self.needs.rows {
            (0..records.len()).for_each(|index| self.rows.add(records, index, self.needs.remarks));
        }
        if self.needs.anchors {
            self.anchors.extend((0..records.len()).map(|index| records.anchors(index)));
        }
        self.records += records.len() as u64;
    }

    pub fn keep_text(&mut self, text: &[u8]) {
        if self.needs.text {
            self.text = text.to_vec();
        }
    }

    /// Gives each record its part of a split, and each of the `count` parts its lines of the piece's `text`.
    pub fn deal(&mut self, parts: Vec<u8>, count: usize, text: &[u8]) {
        let share = |part: u8| {
            let records = parts.iter().filter(|&&own| own == part).count();
            let room = if self.needs.text { text.len() / parts.len().max(1) * (records + 1) } else { 0 };
            PartOfPiece { records: records as u64, text: Vec::with_capacity(room) }
        };
        self.shares = (0..count as u8).map(share).collect();
        if self.needs.text {
            self.deal_lines(&parts, text);
        }
        self.parts = parts;
    }

    /// The same, for a piece that has kept its text.
    pub fn deal_kept(&mut self, parts: Vec<u8>, count: usize) {
        let text = std::mem::take(&mut self.text);
        self.deal(parts, count, &text);
    }

    /// What stands between the records, such as a comment, goes to every part.
    fn deal_lines(&mut self, parts: &[u8], text: &[u8]) {
        let mut done = 0;
        for (span, &part) in self.spans.iter().zip(parts) {
            if done < span.start {
                self.shares
                    .iter_mut()
                    .for_each(|share| share.text.extend_from_slice(&text[done..span.start]));
            }
            self.shares[usize::from(part)].text.extend_from_slice(&text[span.clone()]);
            done = done.max(span.end);
        }
        self.shares.iter_mut().for_each(|share| share.text.extend_from_slice(&text[done..]));
    }

    fn find_repairs(&mut self, first_failure: usize, records: &Records<'_>, solver: &Solver) {
        let of_solution = Code::BadSolution.when(true) | Code::SolutionMismatch.when(true);
        let forgiven = of_solution | Code::ClueCount.when(true) | Code::Duplicate.when(true);
        let index_of = |failure: &Failure| (failure.record - self.records) as usize;
        let open = self.failures[first_failure..]
            .iter_mut()
            .filter(|failure| !failure.is_clean && failure.codes | forgiven == forgiven);
        let failures: Vec<&mut Failure> = open.collect();
        let answers =
            solver.solve_some(records.puzzles.grids, failures.iter().map(|failure| index_of(failure)));
        for (failure, answer) in failures.into_iter().zip(answers) {
            if !answer.count.is_unique() {
                continue;
            }
            let index = index_of(failure);
            let has_wrong_solution = failure.codes.0 & of_solution.0 != 0;
            let clues = records.puzzles.verdicts[index].clues() as u16;
            let repair = Repair {
                solution: if has_wrong_solution { answer.solutions.first().cloned() } else { None },
                clues: failure.codes.contains(Code::ClueCount).then_some(clues),
            };
            let lacks_anchor = self.needs.anchored_repairs && records.anchors(index).solution == 0;
            if repair.changes(Role::Solution) && (lacks_anchor || self.needs.lacks_room) {
                self.unrepaired += 1;
                continue;
            }
            if self.needs.fingerprints {
                failure.repaired = Fingerprint::of(records, index, Some(&repair));
            }
            failure.is_clean = true;
            failure.repair = Some(Box::new(repair));
        }
    }
}
