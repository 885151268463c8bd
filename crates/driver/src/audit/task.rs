//! The part of an audit that runs on every thread.

use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use sudoku_audit_core::{Size, Unrated, Variant, Verdict};

use super::advice::MOST_TRIED;
use crate::check::{Assessment, Cure, Evaluator};
use crate::clean::{SortedPiece, Sorter};
use crate::engine::Task;
use crate::lock::lock;
use crate::matching::{Matches, Share};
use crate::output::Census;
use crate::problem::Result;
use crate::record::{Presence, Records, Role};
use crate::results::code::{Code, Codes, PerCode};
use crate::results::finding::{Evidence, Finding, Place};
use crate::words::printable;

pub(super) struct AuditTask {
    pub evaluator: Evaluator,
    /// With several data sets, duplicates and overlap are searched for separately.
    pub matches: Vec<Arc<Matches>>,
    /// How many more findings of each code anyone wants explained. The rest are only counted.
    pub quotas: Mutex<PerCode<u64>>,
    /// How many more failed records of the open input are to be tried under other rules.
    pub cures_wanted: AtomicUsize,
    sorter: Option<Arc<Sorter>>,
    takes_census: bool,
    /// Drafts that have been reported, to be overwritten. The allocator is several times quicker where
    /// freeing and allocating alternate.
    pub spare_drafts: Mutex<Vec<Vec<Draft>>>,
}

/// A finding whose piece does not yet know its place in the input.
pub(super) struct Draft {
    /// Its record and its line count from the start of the piece.
    pub finding: Finding,
    /// The lines of the piece that were skipped before it.
    pub skipped: u64,
}

impl Draft {
    fn blank() -> Draft {
        let finding = Finding {
            place: Place { origin: Arc::default(), record: 0, id: None },
            line: None,
            code: Code::Malformed,
            message: String::new(),
            evidence: Evidence::default(),
            known: false,
        };
        Draft { finding, skipped: 0 }
    }
}

pub(super) struct Outcome {
    records: u64,
    pub failed: u64,
    /// The records that are grids without a blank.
    pub solved: u64,
    /// Those of them that pass without a stored solution, although other records have one.
    pub lone_solutions: u64,
    /// Whether some record may lack a solution, where that is allowed.
    pub lacks_solutions: bool,
    /// Whether findings may have been dropped, since a record has rules that cannot be checked.
    pub has_unchecked_rules: bool,
    /// The variant that every record states. It is the classic one if they differ, and `None` without records.
    pub variant: Option<Variant>,
    /// The codes that were checked. There may be more than the schema implies, if a key first appears after the
    /// sample.
    pub checked: Codes,
    pub counts: PerCode<u64>,
    /// The first `drafted` are this piece's. The rest are left over from an earlier piece.
    pub drafts: Vec<Draft>,
    pub drafted: usize,
    pub census: Census,
    pub refusal: Option<Unrated>,
    pub cures: Vec<Option<Cure>>,
    cures_wanted: usize,
    /// The size of each batch, and its records.
    pub sizes: Vec<(Size, u64)>,
    pub sorted: SortedPiece,
    /// One for each of the task's matches.
    pub shares: Result<Vec<Share>>,
    quotas: PerCode<u64>,
}

/// The variant of two runs of records together.
pub(super) fn common_variant(first: Option<Variant>, second: Option<Variant>) -> Option<Variant> {
    match (first, second) {
        (Some(first), Some(second)) if first != second => Some(Variant::CLASSIC),
        _ => first.or(second),
    }
}

/// Such as "equivalent to record 1 of bank.txt".
fn match_message(matches: &Matches, Place { origin, record, id }: &Place) -> String {
    let id = id.as_deref().map(|id| format!("id {}, ", printable(id))).unwrap_or_default();
    let is_stdin = origin.path == "-" && origin.member.is_none() && origin.table.is_none();
    let input: &dyn Display = if is_stdin { &"standard input" } else { origin };
    format!("{} {id}record {record} of {input}", matches.kind.relation())
}

impl AuditTask {
    pub fn new(
        evaluator: Evaluator,
        matches: Vec<Arc<Matches>>,
        quotas: PerCode<u64>,
        sorter: Option<Arc<Sorter>>,
        takes_census: bool,
    ) -> AuditTask {
        AuditTask {
            evaluator,
            matches,
            quotas: Mutex::new(quotas),
            cures_wanted: AtomicUsize::new(0),
            sorter,
            takes_census,
            spare_drafts: Mutex::default(),
        }
    }

    /// The record that a duplicate or an overlap matches: the search that found it, and its ordinal there.
    pub fn twin(&self, outcome: &Outcome, record: u64, code: Code) -> Option<(&Matches, u64)> {
        self.matches.iter().zip(outcome.shares.iter().flatten()).find_map(|(matches, share)| {
            let ordinal = match code {
                Code::Duplicate => share.within(record, 1).first()?.earlier(),
                Code::Overlap => share.within(record, 1).first()?.reference(),
                _ => None,
            };
            Some((&**matches, ordinal?))
        })
    }

    fn draft(
        &self,
        outcome: &mut Outcome,
        records: &Records<'_>,
        assessment: &Assessment,
        wanted: &[(usize, Code)],
    ) {
        if outcome.drafted == 0 {
            outcome.drafts = lock(&self.spare_drafts).pop().unwrap_or_default();
        }
        let explained = self.evaluator.explain(records, assessment, wanted);
        for (&(index, code), (mut message, mut evidence)) in wanted.iter().zip(explained) {
            let record = outcome.records + index as u64;
            if let Some((matches, other)) = self.twin(outcome, record, code) {
                match matches.place(other) {
                    Ok(place) => {
                        message = match_message(matches, &place);
                        evidence.matches = Some(place);
                        evidence.twin = matches.twin(other, records, index).map(Box::new);
                    }
                    Err(problem) => outcome.shares = Err(problem),
                }
            }
            if outcome.drafted == outcome.drafts.len() {
                outcome.drafts.push(Draft::blank());
            }
            let Draft { finding, skipped } = &mut outcome.drafts[outcome.drafted];
            finding.place.record = record + 1;
            finding.code = code;
            *skipped = records.skipped_before(index);
            finding.line = Some(records.position(index).line).filter(|&line| line > 0);
            finding.place.id = records.id(index);
            finding.message = message;
            finding.evidence = evidence;
            outcome.drafted += 1;
        }
    }
}

impl Task for AuditTask {
    type Output = Outcome;

    fn begin(&self) -> Outcome {
        Outcome {
            records: 0,
            failed: 0,
            solved: 0,
            lone_solutions: 0,
            lacks_solutions: false,
            has_unchecked_rules: false,
            variant: None,
            checked: Codes::default(),
            counts: PerCode::default(),
            drafts: Vec::new(),
            drafted: 0,
            census: Census::default(),
            refusal: None,
            cures: Vec::new(),
            cures_wanted: self.cures_wanted.load(Relaxed),
            sizes: Vec::new(),
            sorted: self.sorter.as_deref().map(Sorter::begin).unwrap_or_default(),
            shares: self.matches.iter().map(|matches| matches.next_share()).collect(),
            quotas: *lock(&self.quotas),
        }
    }

    fn begin_early(&self) -> Option<Outcome> {
        (self.matches.is_empty() && self.sorter.is_none())
            .then(|| Outcome { cures_wanted: MOST_TRIED, ..self.begin() })
    }

    fn take(&self, outcome: &mut Outcome, records: &Records<'_>) {
        let mut assessment = self.evaluator.assess(records);
        for matched in
            outcome.shares.iter().flatten().flat_map(|share| share.within(outcome.records, records.len()))
        {
            assessment.codes[(matched.ordinal - outcome.records) as usize] |= matched.codes();
        }
        assessment.excuse_unchecked_rules(records);
        let stated = records.all_stated();
        outcome.has_unchecked_rules |= stated.is_unchecked();
        let is_for_all = stated.variant() != Variant::CLASSIC
            && (0..records.len()).all(|index| records.stated(index).variant() == stated.variant());
        let variant = if is_for_all { stated.variant() } else { Variant::CLASSIC };
        outcome.variant = common_variant(outcome.variant, Some(variant));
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
            self.draft(outcome, records, &assessment, &wanted);
        }
        let cells = records.schema.spelling.size.cells();
        let is_solved = |verdict: &Verdict| u16::from(verdict.clues() as u16 == cells as u16);
        // A batch has far fewer records than a u16 can count, and narrow sums vectorise best.
        let solved = records.puzzles.verdicts.iter().map(is_solved).sum::<u16>();
        outcome.solved += u64::from(solved);
        if matches!(records.schema.presence(Role::Solution), Some(Presence::Optional | Presence::Late))
            && !outcome.lacks_solutions
        {
            let is_absent = |(verdict, codes): (&Verdict, &Codes)| verdict.is_malformed() && codes.is_empty();
            outcome.lacks_solutions = records
                .solutions
                .is_none_or(|stored| stored.field.verdicts.iter().zip(&assessment.codes).any(is_absent));
        }
        // In a table such a record is a finding. In a document it may be in a list of its own, and sound.
        let is_document = || {
            records
                .schema
                .binding(Role::Solution)
                .is_some_and(|own| (own.columns.is_empty() || records.schema.is_document) && own.is_certain())
        };
        if let Some(solutions) = records.solutions.filter(|_| solved > 0 && is_document()) {
            let is_lone_solution = |&index: &usize| {
                is_solved(&records.puzzles.verdicts[index]) == 1
                    && solutions.field.verdicts[index].is_malformed()
                    && !assessment.codes[index].contains(Code::BadSolution)
            };
            outcome.lone_solutions += (0..records.len()).filter(is_lone_solution).count() as u64;
        }
        outcome.checked |= self.evaluator.codes(|role| records.has(role))
            | Code::CopyMismatch.when(records.has_copies())
            | Code::BadCage.when(outcome.counts[Code::BadCage] > 0)
            | Code::NotCompared.when(outcome.counts[Code::NotCompared] > 0);
        outcome.refusal = outcome.refusal.or(assessment.refusal);
        if outcome.failed > outcome.cures.len() as u64 {
            let tried = assessment.failures().take(outcome.cures_wanted - outcome.cures.len());
            outcome.cures.extend(tried.map(|(index, codes)| self.evaluator.cure(records, index, codes)));
        }
        if records.schema.is_any_size {
            outcome.sizes.push((records.schema.spelling.size, records.len() as u64));
        }
        if self.takes_census {
            outcome.census.count_clues(records);
            if let Some(plan) = &self.evaluator.rating {
                outcome.census.count_ratings(plan, records, &assessment.ratings);
            }
        }
        if let Some(sorter) = &self.sorter {
            sorter.sort(records, &assessment, &mut outcome.sorted);
        }
        outcome.records += records.len() as u64;
    }

    fn take_text(&self, outcome: &mut Outcome, text: &[u8]) {
        outcome.sorted.keep_text(text);
    }
}
