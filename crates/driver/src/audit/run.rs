//! Reads and checks the data sets in turn, and gives the verdict on all of them.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::comparisons::{self, Comparison};
use super::dataset::in_dataset;
use super::scope;
use super::tally::{Subject, Tallied, Tally};
use super::task::AuditTask;
use crate::check::Evaluator;
use crate::choices::Match;
use crate::clean::RecordFiles;
use crate::engine::{Engine, Inputs, Load};
use crate::gap::Gap;
use crate::history::{self, History, PastRun};
use crate::matching::Matches;
use crate::output::{Outputs, Staged};
use crate::plan::{InputPlan, Limits, Plan};
use crate::policy::{self, Baseline};
use crate::problem::{Problem, Result, problem};
use crate::results::code::{Code, PerCode};
use crate::results::summary::{BaselineSummary, Limit, Status, Summary};
use crate::watch::Watch;
use crate::words::printable;

/// With more findings to explain than this, a piece is kept small.
const MANY_FINDINGS: u64 = 10_000;

/// Data sets that name the same file share its entries.
type Baselines<'a> = HashMap<&'a Path, Baseline>;

pub(super) struct Run<'a> {
    pub plans: &'a [Plan],
    pub shares_duplicates: bool,
    pub scope: Option<&'a InputPlan>,
    pub watch: &'a Arc<Watch>,
}

impl<'a> Run<'a> {
    /// What makes a duplicate, as far as a baseline is concerned.
    pub fn match_kind(plans: &[Plan]) -> Option<Match> {
        let matching = plans.iter().filter_map(|plan| plan.matching.as_ref());
        matching.min_by_key(|matching| !matching.finds_duplicates).map(|matching| matching.kind)
    }

    /// Fills in the summary, and returns the clean copies and the rejects.
    pub fn audit(
        &self,
        outputs: Outputs<'_>,
        record_files: Option<RecordFiles>,
        mut history: Option<&mut History>,
        summary: &mut Summary,
    ) -> Vec<Staged> {
        let unread = |_| {
            let mut part = summary.part();
            part.complete = false;
            Tallied { summary: part, new: PerCode::default() }
        };
        let mut parts: Vec<Tallied> = self.plans.iter().map(unread).collect();
        let mut baselines = Baselines::new();
        let staged = self.read(outputs, record_files, &mut baselines, &mut parts, summary);
        let staged = staged.inspect_err(|problem| summary.add_error(problem)).unwrap_or_default();
        if let Some(Err(problem)) = history.as_mut().map(|history| history.lock()) {
            summary.add_error(&problem);
        }
        if history.as_ref().is_some_and(|history| history.reference().is_none()) {
            summary.notes.push(
                "no earlier run in the history has passed, so there is none to compare with".to_owned(),
            );
        }
        self.judge(parts, &baselines, history.and_then(|history| history.reference()), summary);
        // If data was lost, a new clean copy would overwrite the last one that still has it.
        if summary.has_changed() && !staged.is_empty() {
            summary
                .notes
                .push("no copy was written, because the data has changed since the last good run".to_owned());
            summary.repaired = None;
            return Vec::new();
        }
        staged
    }

    /// `summary` gets only what belongs to no one data set.
    fn read(
        &self,
        mut outputs: Outputs<'_>,
        mut record_files: Option<RecordFiles>,
        baselines: &mut Baselines<'a>,
        parts: &mut [Tallied],
        summary: &mut Summary,
    ) -> Result<Vec<Staged>> {
        let plans = self.plans;
        let comparisons = comparisons::of(plans, self.shares_duplicates)?;
        for path in plans.iter().filter_map(|plan| plan.limits.baseline.as_deref()) {
            if !baselines.contains_key(path) {
                baselines.insert(path, Baseline::read(path, Run::match_kind(plans))?);
            }
        }
        if let Some(census) = &mut outputs.census {
            for grade in plans.iter().flat_map(|plan| &plan.checks.rating).flat_map(|rating| &rating.grades) {
                if !census.grades.contains(grade) {
                    census.grades.push(grade.clone());
                }
            }
        }

        // The load depends on the clean copies, so another engine looks at the inputs first.
        let scout = Engine::new(plans[0].machine, Load::Copying, self.watch);
        let open = |plan: &Plan| {
            let mut inputs = scout.inputs(&plan.inputs, record_files.is_some() || plan.matching.is_some());
            inputs.may_be_empty = plan.limits.min_records == Some(0);
            inputs
        };
        let mut inputs: Vec<Inputs> = plans.iter().map(open).collect();
        let prepare = |record_files: &mut RecordFiles| record_files.prepare(&scout, &mut inputs, plans);
        let writes_records = record_files.as_mut().map_or(Ok(false), prepare)?;
        let load = plans.iter().map(|plan| load(plan, &outputs, writes_records)).max().unwrap_or(Load::Light);
        let engine = Engine::new(plans[0].machine, load, self.watch);
        let matches = self.find_matches(&engine, &comparisons, &inputs, &outputs, summary)?;

        let mut audited = 0;
        for (((plan, inputs), matches), part) in plans.iter().zip(&inputs).zip(matches).zip(&mut *parts) {
            matches.iter().for_each(|matches| matches.begin_dataset(audited));
            let sorter = record_files.as_ref().map(|record_files| Arc::clone(&record_files.sorter));
            let evaluator = Evaluator::new(plan.checks.clone()).with_raters(Arc::clone(&engine.raters));
            let quotas = quotas(&plan.limits, &outputs);
            let task = AuditTask::new(evaluator, matches, quotas, sorter, outputs.census.is_some());
            let baseline = plan.limits.baseline.as_deref().and_then(|path| baselines.get_mut(path));
            part.summary.complete = true;
            part.summary.findings.extend(plan.checks.codes.iter().map(|code| (code, 0)));
            part.summary.baseline = baseline.as_ref().map(|_| BaselineSummary::default());
            let subject = Subject { plan, engine: &engine, inputs, task: &task };
            let mut tally = Tally::new(subject, baseline, &mut outputs, record_files.as_mut(), part);
            let passed = engine.pass(inputs, &task, &mut tally).map(|()| tally.compare_inputs(summary));
            audited += part.summary.records;
            if let Err(problem) = &passed {
                part.summary.add_error(&in_dataset(plan.name.as_deref())(problem.clone()));
            }
            // A pass that has stopped early leaves its share of the matches, which the next would take for its own.
            let has_stopped = !part.summary.complete && (plan.limits.fail_fast || inputs.solutions.is_some());
            if passed.is_err() || has_stopped {
                return Ok(Vec::new());
            }
        }
        if let Some(scope) = self.scope {
            let parts: Vec<&Summary> = parts.iter().map(|part| &part.summary).collect();
            for origin in scope::strays(&scout, scope, &inputs, &parts) {
                summary.add_gap(&origin, &Gap::NoDataset);
            }
        }
        let has_error = parts
            .iter()
            .map(|part| &part.summary)
            .chain([&*summary])
            .any(|part| part.status == Status::Error);
        let Some(record_files) = record_files.filter(|_| !has_error) else { return Ok(Vec::new()) };
        let repaired = record_files.repaired();
        let (staged, mut remarks) = record_files.finish(&engine, &inputs)?;
        summary.warnings.append(&mut remarks.warnings);
        summary.notes.append(&mut remarks.notes);
        summary.repaired = repaired;
        Ok(staged)
    }

    /// For each data set, the matches of the comparisons that it takes part in.
    fn find_matches(
        &self,
        engine: &Engine,
        comparisons: &[Comparison],
        inputs: &[Inputs],
        outputs: &Outputs<'_>,
        summary: &mut Summary,
    ) -> Result<Vec<Vec<Arc<Matches>>>> {
        let wants_twins = outputs.sinks.iter().any(|sink| sink.wants_twins());
        let mut all = vec![Vec::new(); inputs.len()];
        for Comparison { plan, members } in comparisons {
            let inputs: Vec<&Inputs> = members.iter().map(|&nth| &inputs[nth]).collect();
            let solver = self.plans[members[0]].checks.solver;
            let mut references = summary.part();
            let found = Matches::find(engine, &inputs, plan, solver, wants_twins, &mut references);
            summary.absorb(references, None);
            let matches = Arc::new(found?);
            members.iter().for_each(|&nth| all[nth].push(Arc::clone(&matches)));
        }
        Ok(all)
    }

    /// Gives each data set its verdict, and adds it to the summary.
    fn judge(
        &self,
        parts: Vec<Tallied>,
        baselines: &Baselines<'_>,
        reference: Option<&PastRun>,
        summary: &mut Summary,
    ) {
        if self.plans.iter().any(|plan| plan.limits.is_strict) {
            summary.refuse_warnings();
        }
        let new = parts.iter().flat_map(|part| Code::all().map(|code| part.new[code])).sum();
        let has_baseline = parts.iter().any(|part| part.summary.baseline.is_some());
        for (plan, Tallied { summary: mut part, new }) in self.plans.iter().zip(parts) {
            let is_skipped = part.complete && part.inputs.is_empty() && plan.limits.min_records != Some(0);
            if is_skipped && part.status != Status::Error {
                part.add_error(&in_dataset(plan.name.as_deref())(Problem::empty("every input was skipped")));
            }
            policy::judge(&plan.limits, &mut part, &new);
            if let Some(reference) = reference.filter(|_| part.complete) {
                let limits = history::compare(reference, plan.name.as_deref(), &plan.limits, &part);
                self.add_changes(limits, &mut part);
            }
            // A data set that was never reached has not passed.
            if !part.complete && part.status == Status::Pass {
                part.status = summary.status.max(Status::Fail);
            }
            summary.absorb(part, plan.name.as_deref());
        }
        if let Some(reference) = reference {
            let names: Vec<Option<&str>> = self.plans.iter().map(|plan| plan.name.as_deref()).collect();
            self.add_changes(history::lost_datasets(reference, &names), summary);
        }
        if self.plans.len() > 1 {
            // One data set skips the tables of another.
            let audited: HashSet<String> = summary.inputs.iter().map(|input| input.origin.label()).collect();
            summary.skipped.retain(|origin| !audited.contains(&origin.label()));
        }
        let unclaimed = |&code: &Code| baselines.values().map(move |baseline| baseline.unclaimed(code));
        let fixed = summary.findings.keys().filter(|_| summary.complete).flat_map(unclaimed).sum();
        let known = summary.findings.values().sum::<u64>() - new;
        summary.baseline = has_baseline.then_some(BaselineSummary { known, new, fixed });
        if summary.complete {
            self.refuse_idle_options(summary);
        }
    }

    /// Adds the limits that come from the history. With `--accept-changes`, those that do not hold become notes.
    fn add_changes(&self, limits: Vec<Limit>, summary: &mut Summary) {
        for mut limit in limits {
            if limit.passed {
                summary.add_limit(limit);
            } else if self.plans[0].limits.accepts_changes {
                summary.notes.push(format!("accepted: {}", limit.message));
            } else {
                limit.message += "; if that is intended, run once with --accept-changes";
                summary.add_limit(limit);
            }
        }
    }

    /// An option that had no effect on any data set is an error, since the user expected it to have one.
    fn refuse_idle_options(&self, summary: &mut Summary) {
        let ignored = || self.plans.iter().map(|plan| &plan.inputs.hints.ignored);
        let mut names = ignored().flat_map(|ignored| ignored.names());
        let unmet = names.find(|name| !ignored().any(|ignored| ignored.has_met(name)));
        if let Some(name) = unmet
            && summary.status != Status::Error
            && summary.records > 0
        {
            let name = printable(name);
            summary.add_error(&problem!(
                "--ignore {name} does nothing, since no input has anything of that name"
            ));
        }
        // Where no glob has matched, only files were named, or the empty folder is an error already.
        let globs = || self.plans.iter().flat_map(|plan| plan.inputs.exclusions.included());
        let matched: HashSet<&str> = globs().filter_map(|(glob, is_met)| is_met.then_some(glob)).collect();
        if let Some((glob, _)) = globs().find(|(glob, _)| !matched.is_empty() && !matched.contains(glob)) {
            summary.add_error(&problem!(
                "--include {} matches no file; correct it or remove it",
                printable(glob)
            ));
        }
        let is_allowed = |code: &Code| self.plans.iter().any(|plan| plan.limits.amount(*code).is_some());
        if let Some(code) = Code::all().filter(is_allowed).find(|code| !summary.findings.contains_key(code)) {
            summary.add_error(&problem!("--allow {code} does nothing, since no input stores what it checks"));
        }
    }
}

fn load(plan: &Plan, outputs: &Outputs<'_>, writes_records: bool) -> Load {
    let kind = plan.matching.as_ref().map(|matching| matching.kind);
    let quotas = quotas(&plan.limits, outputs);
    if Evaluator::new(plan.checks.clone()).uses_solver() || kind == Some(Match::Equivalent) {
        Load::Searching
    } else if Code::all().any(|code| quotas[code] > MANY_FINDINGS) {
        Load::Verbose
    } else if writes_records || kind.is_some() {
        Load::Copying
    } else {
        Load::Light
    }
}

/// How many findings of each code need words and evidence. The rest are only counted.
fn quotas(limits: &Limits, outputs: &Outputs<'_>) -> PerCode<u64> {
    let wanted = outputs.sinks.iter().map(|sink| sink.max_findings()).max().unwrap_or(0);
    let mut quotas = PerCode::default();
    for code in Code::all() {
        let until_failure = if limits.fail_fast { limits.allowed(code, 0).saturating_add(1) } else { 0 };
        // A baseline knows a finding by its evidence, so every one needs that.
        quotas[code] = if limits.baseline.is_some() { u64::MAX } else { wanted.max(until_failure) };
    }
    quotas
}
