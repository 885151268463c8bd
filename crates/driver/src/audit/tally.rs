//! The part of an audit that runs in input order: findings get their place, meet the baseline and
//! the policy, and go to the sinks.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use sudoku_audit_core::{Size, Variant};

use super::advice::{self, MOST_TRIED};
use super::apart::Unpaired;
use super::shards;
use super::task::{AuditTask, Draft, Outcome, common_variant};
use crate::check::Cure;
use crate::clean::RecordFiles;
use crate::engine::{Engine, Inputs, Merge};
use crate::format::Reading;
use crate::gap::{Gap, SOLVED_GRIDS, Source};
use crate::layout::StoredSolutions;
use crate::lock::lock;
use crate::majority;
use crate::output::Outputs;
use crate::plan::{Asked, InputPlan, Plan};
use crate::policy::Baseline;
use crate::problem::{Problem, ProblemKind, Result, bail, problem};
use crate::record::{Extent, Presence, Role};
use crate::results::code::{Code, Codes, PerCode};
use crate::results::finding::Origin;
use crate::results::summary::{InputSummary, Status, Summary};

/// One data set, and how it is audited.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub plan: &'a Plan,
    pub engine: &'a Engine,
    pub inputs: &'a Inputs,
    pub task: &'a AuditTask,
}

/// What a data set's audit leaves.
pub(super) struct Tallied {
    pub summary: Summary,
    /// The findings that the baseline does not list.
    pub new: PerCode<u64>,
}

pub(super) struct Tally<'a, 'o> {
    task: &'a AuditTask,
    plan: &'a Plan,
    engine: &'a Engine,
    inputs: &'a Inputs,
    baseline: Option<&'a mut Baseline>,
    outputs: &'a mut Outputs<'o>,
    record_files: Option<&'a mut RecordFiles>,
    summary: &'a mut Summary,
    new: &'a mut PerCode<u64>,
    origin: Arc<Origin>,
    seen: Seen,
    unpaired: Unpaired,
    /// The inputs that have nothing in them, where that is allowed.
    empty: Vec<Origin>,
}

/// What the records of the open input have shown so far.
#[derive(Default)]
struct Seen {
    /// The grids that have no blank.
    solved: u64,
    /// Those of them that stand alone in a record, and so may be solutions that have lost their puzzle.
    lone_solutions: u64,
    lacks_solutions: bool,
    has_unchecked_rules: bool,
    has_clue_counts: bool,
    /// The variant that all of them state.
    variant: Option<Variant>,
    /// For each of the first failed records, the option under which it would pass.
    cures: Vec<Option<Cure>>,
}

/// What a piece adds to the counts.
#[derive(Default)]
struct Counts {
    extent: Extent,
    failed: u64,
    checked: Codes,
    findings: PerCode<u64>,
}

impl<'a, 'o> Tally<'a, 'o> {
    pub fn new(
        Subject { plan, engine, inputs, task }: Subject<'a>,
        baseline: Option<&'a mut Baseline>,
        outputs: &'a mut Outputs<'o>,
        record_files: Option<&'a mut RecordFiles>,
        Tallied { summary, new }: &'a mut Tallied,
    ) -> Self {
        Tally {
            task,
            plan,
            engine,
            inputs,
            baseline,
            outputs,
            record_files,
            summary,
            new,
            origin: Arc::default(),
            seen: Seen::default(),
            unpaired: Unpaired::default(),
            empty: Vec::new(),
        }
    }

    /// Reports what only the inputs together show to be missing. `run` has the references that were read.
    pub fn compare_inputs(&mut self, run: &Summary) {
        let InputPlan { paths, hints, .. } = &self.plan.inputs;
        let summary = &mut *self.summary;
        let reads_solutions = hints.columns[Role::Solution] != Asked::Off;
        let mut gaps: Vec<(Origin, Gap)> =
            std::mem::take(&mut self.unpaired).gaps().filter(|_| reads_solutions).collect();
        gaps.extend(shards::differing(&summary.inputs, reads_solutions, !hints.is_any_size));
        // `--fail-fast` leaves the later shards unopened.
        if summary.complete {
            let has_references = self.plan.checks.codes.contains(Code::Overlap);
            let met = summary
                .inputs
                .iter()
                .chain(run.references.iter().filter(|_| has_references))
                .map(|input| &input.origin)
                .chain(summary.skipped.iter().chain(&run.skipped));
            let references =
                self.plan.matching.iter().flat_map(|matching| &matching.references).map(|(named, _)| named);
            let named: HashSet<&Path> = paths.iter().chain(references).map(PathBuf::as_path).collect();
            gaps.extend(shards::missing(met.chain(&self.empty), |path| named.contains(path), &hints.ignored));
        }
        gaps.iter().for_each(|(origin, gap)| summary.add_gap(origin, gap));
    }

    /// Gives the drafts their place in the input, and passes them to the sinks. `known` counts those that the
    /// baseline lists. If `--fail-fast` stops within the piece, this returns the counts up to that record.
    fn report(
        &mut self,
        drafts: &mut [Draft],
        before: Extent,
        known: &mut PerCode<u64>,
    ) -> Result<Option<Counts>> {
        let mut counts = Counts::default();
        let mut is_stopping = false;
        for Draft { finding, skipped } in drafts {
            let extent =
                Extent { records: finding.place.record, lines: finding.line.unwrap_or(0), skipped: *skipped };
            let code = finding.code;
            let is_next_record = extent.records != counts.extent.records;
            if is_stopping && is_next_record {
                break;
            }
            if !Arc::ptr_eq(&finding.place.origin, &self.origin) {
                finding.place.origin = Arc::clone(&self.origin);
            }
            finding.place.record += before.records;
            finding.line = finding.line.map(|line| before.lines + line);
            finding.known = self.baseline.as_mut().is_some_and(|baseline| baseline.claim(finding));
            self.outputs.sinks.iter_mut().try_for_each(|sink| sink.take(finding))?;

            counts.extent = extent;
            counts.failed += u64::from(is_next_record);
            counts.checked |= code.when(true);
            counts.findings[code] += 1;
            known[code] += u64::from(finding.known);
            is_stopping |= self.plan.limits.fail_fast
                && self.new[code] + counts.findings[code] - known[code] > self.plan.limits.allowed(code, 0);
        }
        Ok(is_stopping.then_some(counts))
    }

    /// Adds the sizes of a piece's first `records`. `batches` is empty unless sizes may vary, and records that it
    /// does not cover have the input's size.
    fn add_sizes(&mut self, batches: &[(Size, u64)], mut records: u64) {
        let Some(input) = self.summary.inputs.last_mut() else { return };
        for (side, count) in
            batches.iter().map(|(size, count)| (size.side(), *count)).chain([(input.size, u64::MAX)])
        {
            let count = count.min(records);
            records -= count;
            if count > 0 {
                *input.sizes.entry(side).or_default() += count;
            }
        }
    }

    fn add(&mut self, counts: &Counts, known: &PerCode<u64>) {
        let Some(input) = self.summary.inputs.last_mut() else { return };
        let mut quotas = lock(&self.task.quotas);
        for code in counts.checked.iter() {
            *input.findings.entry(code).or_default() += counts.findings[code];
            *self.summary.findings.entry(code).or_default() += counts.findings[code];
            self.new[code] += counts.findings[code] - known[code];
            // One is always left for the other findings of the record at which --fail-fast stops.
            quotas[code] =
                quotas[code].saturating_sub(counts.findings[code]).max(self.plan.limits.fail_fast.into());
        }
        input.records += counts.extent.records;
        input.skipped_lines += counts.extent.skipped;
        input.failed += counts.failed;
        self.summary.records += counts.extent.records;
        self.summary.failed += counts.failed;
    }
}

impl Merge<Outcome> for Tally<'_, '_> {
    fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()> {
        self.seen = Seen::default();
        self.task.cures_wanted.store(MOST_TRIED, Relaxed);
        self.origin = Arc::clone(origin);
        self.summary.inputs.push(InputSummary::of(origin, reading));
        let checked = self.task.evaluator.codes(|role| reading.schema.stores(role))
            | Code::CopyMismatch.when(reading.schema.has_copies());
        self.add(&Counts { checked, ..Counts::default() }, &PerCode::default());
        self.record_files
            .as_mut()
            .map_or(Ok(()), |record_files| record_files.open(origin, reading, &self.inputs.hints))
    }

    fn piece(&mut self, mut outcome: Outcome, before: Extent, extent: Extent) -> Result<ControlFlow<()>> {
        let shares = outcome.shares.as_ref().map_err(Problem::clone)?;
        if shares.iter().any(|share| share.records != extent.records) {
            bail!("{}: the file changed during the audit", self.origin);
        }
        if let Some(why) = outcome.refusal {
            bail!("{}: {why}", self.origin);
        }
        let mut known = PerCode::default();
        let stopped_at = self.report(&mut outcome.drafts[..outcome.drafted], before, &mut known)?;
        if outcome.drafted > 0 {
            lock(&self.task.spare_drafts).push(std::mem::take(&mut outcome.drafts));
        }
        if let Some(counts) = stopped_at {
            self.add(&counts, &known);
            self.add_sizes(&outcome.sizes, counts.extent.records);
            self.summary.complete = false;
            return Ok(ControlFlow::Break(()));
        }
        self.add(
            &Counts { extent, failed: outcome.failed, checked: outcome.checked, findings: outcome.counts },
            &known,
        );
        self.add_sizes(&outcome.sizes, extent.records);
        self.seen.cures.extend(outcome.cures.iter().take(MOST_TRIED - self.seen.cures.len()));
        self.task.cures_wanted.store(MOST_TRIED - self.seen.cures.len(), Relaxed);
        self.seen.solved += outcome.solved;
        self.seen.lacks_solutions |= outcome.lacks_solutions;
        self.seen.has_unchecked_rules |= outcome.has_unchecked_rules;
        self.seen.lone_solutions += outcome.lone_solutions;
        self.seen.has_clue_counts |= outcome.checked.contains(Code::ClueCount);
        self.seen.variant = common_variant(self.seen.variant, outcome.variant);
        if let Some(census) = &mut self.outputs.census {
            census.merge(
                &outcome.census,
                self.plan.checks.rating.as_ref().map_or(&[], |rating| &rating.grades),
            );
        }
        if let Some(record_files) = &mut self.record_files {
            let sorted = std::mem::take(&mut outcome.sorted);
            let first_twin = |record| {
                self.task
                    .twin(&outcome, record, Code::Duplicate)
                    .and_then(|(matches, ordinal)| matches.audited(ordinal))
            };
            record_files.add(sorted, first_twin, before)?;
        }
        Ok(ControlFlow::Continue(()))
    }

    fn close(&mut self, reading: &Reading, is_complete: bool) {
        let summary = &mut *self.summary;
        let origin = &self.origin;
        let checked = self.plan.checks.codes;
        let Some((input, earlier)) = summary.inputs.split_last_mut() else { return };
        input.complete = is_complete;
        input.unchecked = reading.left_out.names.clone();
        let records = input.records;
        let grids = records - input.findings[&Code::Malformed];
        input.solved = self.seen.solved;
        let has_solutions = input.findings.contains_key(&Code::BadSolution);
        let mut layout = reading.layout(has_solutions);
        // What all records have in common is part of the layout, although the reader would have allowed more.
        if reading.schema.stores(Role::Solution)
            && layout.solution_column.is_some()
            && !self.seen.lacks_solutions
        {
            layout.stored_solutions = Some(StoredSolutions::Required);
        }
        if layout.variant_column.is_none() && !reading.left_out.applied.is_empty() {
            let stated = self.seen.variant.filter(|&variant| variant != Variant::CLASSIC);
            layout.variant = stated.map(|variant| variant.to_string()).or(layout.variant);
        }
        // A document may be read with a key for clue counts that none of its records has.
        layout.clues_column.take_if(|_| records > 0 && !self.seen.has_clue_counts);
        if input.sizes.len() == 1 && !self.inputs.hints.is_any_size {
            layout.size = input.sizes.keys().next().copied();
        }
        // Shards may be very many, and most have the layout of the one before.
        let same = earlier.last().map(|last| &last.layout).filter(|last| ***last == layout);
        input.layout = same.cloned().unwrap_or_else(|| Arc::new(layout));
        let differences = self.inputs.hints.misfit(&input.layout, &input.unchecked).filter(|_| is_complete);
        // If most records fail, the pinned layout may be wrong. Inferring it anew shows how.
        let is_misread = is_complete && majority::is_at_least_half(input.failed, records);
        let misfit = is_misread.then(|| self.engine.misfit(self.inputs, origin)).flatten();
        if let Some(gap) = misfit.or(differences) {
            summary.add_gap(origin, &gap);
        }
        summary.notes.extend(reading.notes(origin));
        // Whoever asks for grids without blanks expects no puzzles.
        let is_settled =
            |gap: &&Gap| matches!(gap, Gap::SolutionsAlone(_)) && checked.contains(Code::Incomplete);
        for gap in reading.left_out.gaps.iter().filter(|gap| !is_settled(gap)) {
            summary.add_gap(origin, gap);
        }
        if !is_complete {
            return;
        }
        // Findings were dropped for such records, so they must not pass even if the reader has reported no gap.
        if self.seen.has_unchecked_rules && summary.status != Status::Error {
            summary.add_gap(origin, &Gap::Rules(Source::Words(origin.label()), None));
        }
        if self.seen.solved > 0 && checked.contains(Code::Unsolvable) {
            if self.seen.solved < grids && !self.inputs.hints.ignored.covers(SOLVED_GRIDS) {
                summary.add_gap(origin, &Gap::SomeSolved(self.seen.solved));
            } else if self.seen.solved == grids {
                summary.add_gap(origin, &Gap::AllSolved);
            }
        }
        // Puzzles without a key get their solutions from another list, which is judged where it is paired.
        let is_solution_late = reading.schema.presence(Role::Solution) == Some(Presence::Late)
            && !reading.schema.puzzle().name.is_empty();
        let may_lack_solutions = self.inputs.hints.stored_solutions() == Some(StoredSolutions::Optional);
        if has_solutions && self.seen.lacks_solutions && is_solution_late && !may_lack_solutions {
            summary.add_gap(origin, &Gap::LateSolutions);
        }
        if self.seen.lone_solutions > 0 {
            summary.add_gap(origin, &Gap::LoneSolutions(self.seen.lone_solutions));
        }
        summary.notes.extend(advice::note(&self.seen.cures, records).map(|note| format!("{origin}: {note}")));
        if let Some(record_files) = &mut self.record_files {
            record_files.close(reading, has_solutions, &mut summary.warnings);
        }
        if !has_solutions && records > 0 {
            self.unpaired.add(origin, &reading.schema, records, self.seen.solved);
        }
    }

    fn empty(&mut self, origin: &Origin) {
        self.empty.push(origin.clone());
    }

    fn skipped(&mut self, origin: &Origin) {
        self.summary.skipped.push(origin.clone());
    }

    fn failed(&mut self, origin: &Origin, problem: Problem) -> Result<()> {
        if let Some(input) = self.summary.inputs.last_mut().filter(|input| input.origin == *origin) {
            input.complete = false;
        }
        // What stops a reader before the first record is most likely what differs from the layout.
        let is_unread =
            self.summary.inputs.last().is_none_or(|input| input.origin != *origin || input.records == 0);
        let misfit =
            if problem.kind == ProblemKind::Empty { None } else { self.engine.misfit(self.inputs, origin) };
        if let Some(gap) = &misfit {
            self.summary.add_error(&problem!("{origin}: {gap}"));
        }
        if misfit.is_none() || !is_unread {
            self.summary.add_error(&problem.clone().at(origin));
        }
        self.summary.unread.push((origin.clone(), problem));
        Ok(())
    }
}
