//! The part of an audit that runs on every thread.

use std::sync::Mutex;

use sudoku_audit_core::Verdict;

use crate::check::{Assessment, Evaluator};
use crate::choices::Match;
use crate::code::{Code, Codes, PerCode};
use crate::engine::Task;
use crate::finding::Evidence;
use crate::lock::lock;
use crate::matching::{Matched, Matches, Share};
use crate::output::{Piles, Sorter};
use crate::problem::Result;
use crate::record::Records;

pub(super) struct AuditTask {
    pub evaluator: Evaluator,
    pub matches: Option<Matches>,
    /// How many more findings of each code anyone wants explained. The rest are only counted.
    pub quotas: Mutex<PerCode<u64>>,
    sorter: Option<Sorter>,
    counts_clues: bool,
}

/// A finding whose piece does not yet know its place in the input.
pub(super) struct Draft {
    /// Within the piece, from 0.
    pub record: u64,
    /// Within the piece, from 1; 0 where the format has no lines.
    pub line: u64,
    /// The lines of the piece that were skipped before it.
    pub skipped: u64,
    pub code: Code,
    pub message: String,
    pub evidence: Evidence,
}

pub(super) struct Outcome {
    records: u64,
    pub failed: u64,
    /// The records that are grids without a blank.
    pub solved: u64,
    /// A key that came after the sample may add to those of the schema.
    pub checked: Codes,
    pub counts: PerCode<u64>,
    pub drafts: Vec<Draft>,
    pub clue_counts: Vec<u64>,
    pub piles: Piles,
    pub share: Option<Result<Share>>,
    quotas: PerCode<u64>,
}

impl AuditTask {
    pub fn new(
        evaluator: Evaluator,
        matches: Option<Matches>,
        quotas: PerCode<u64>,
        sorter: Option<Sorter>,
        counts_clues: bool,
    ) -> AuditTask {
        AuditTask { evaluator, matches, quotas: Mutex::new(quotas), sorter, counts_clues }
    }

    fn draft(
        &self,
        outcome: &Outcome,
        records: &Records<'_>,
        assessment: &Assessment,
        wanted: &[(usize, Code)],
    ) -> Vec<Draft> {
        let explained = self.evaluator.explain(records, assessment, wanted);
        let draft = |(&(index, code), (message, evidence)): (&(usize, Code), (String, Evidence))| {
            let mut draft = Draft {
                record: outcome.records + index as u64,
                line: records.position(index).line,
                skipped: records.skipped_before(index),
                code,
                message,
                evidence,
            };
            let other = outcome.matched(draft.record, 1).first().and_then(|matched| match code {
                Code::Duplicate => matched.earlier(),
                Code::Overlap => matched.reference(),
                _ => None,
            });
            if let Some((matches, other)) = self.matches.as_ref().zip(other) {
                let place = matches.place(other);
                let relation = match matches.kind {
                    Match::Exact => "the same as",
                    Match::Equivalent => "equivalent to",
                    Match::Solution => "its solution is equivalent to that of",
                };
                draft.message = format!("{relation} record {} of {}", place.record, place.origin);
                draft.evidence.matches = Some(place);
            }
            draft
        };
        wanted.iter().zip(explained).map(draft).collect()
    }
}

impl Outcome {
    /// The matches of `count` records from `first` on.
    fn matched(&self, first: u64, count: usize) -> &[Matched] {
        let Some(Ok(Share { matched, .. })) = &self.share else { return &[] };
        let [from, to] = [first, first + count as u64]
            .map(|ordinal| matched.partition_point(|found| found.ordinal < ordinal));
        &matched[from..to]
    }
}

impl Task for AuditTask {
    type Output = Outcome;

    fn begin(&self) -> Outcome {
        Outcome {
            records: 0,
            failed: 0,
            solved: 0,
            checked: Codes::default(),
            counts: PerCode::default(),
            drafts: Vec::new(),
            clue_counts: Vec::new(),
            piles: Piles::default(),
            share: self.matches.as_ref().map(Matches::next_share),
            quotas: *lock(&self.quotas),
        }
    }

    fn take(&self, outcome: &mut Outcome, records: &Records<'_>) {
        let mut assessment = self.evaluator.assess(records);
        for matched in outcome.matched(outcome.records, records.len()) {
            assessment.codes[(matched.ordinal - outcome.records) as usize] |= Code::Duplicate
                .when(matched.earlier().is_some())
                | Code::Overlap.when(matched.reference().is_some());
        }
        let mut wanted = Vec::new();
        assessment.failures().for_each(|(index, codes)| {
            outcome.failed += 1;
            for code in codes.iter() {
                if outcome.counts[code] < outcome.quotas[code] {
                    wanted.push((index, code));
                }
                outcome.counts[code] += 1;
            }
        });
        if !wanted.is_empty() {
            let drafts = self.draft(outcome, records, &assessment, &wanted);
            outcome.drafts.extend(drafts);
        }
        let cells = records.schema.spelling.size.cells();
        let is_solved = |verdict: &Verdict| u16::from(verdict.clues() as u16 == cells as u16);
        // A batch has far fewer records than a u16 can count, and narrow sums vectorise best.
        outcome.solved += u64::from(records.puzzles.verdicts.iter().map(is_solved).sum::<u16>());
        outcome.checked |= self.evaluator.codes(|role| records.has(role));
        if self.counts_clues {
            outcome.clue_counts.resize(cells + 1, 0);
            for verdict in records.puzzles.verdicts {
                outcome.clue_counts[verdict.clues()] += u64::from(!verdict.is_malformed());
            }
        }
        if let Some(sorter) = &self.sorter {
            sorter.sort(records, &assessment.codes, &mut outcome.piles);
        }
        outcome.records += records.len() as u64;
    }
}
