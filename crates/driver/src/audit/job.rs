//! The order of an audit's steps, and what is left on disk if one of them fails.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::tally::Tally;
use super::task::AuditTask;
use crate::check::Evaluator;
use crate::choices::Match;
use crate::code::{Code, PerCode};
use crate::engine::{Engine, Load};
use crate::matching::Matches;
use crate::options::Options;
use crate::output::{Files, Footprint, Outputs, Reports, Sink, Staged};
use crate::plan::{Limits, Plan};
use crate::policy::{self, Baseline};
use crate::problem::{Problem, Result};
use crate::quarantine::Quarantine;
use crate::summary::{Status, Summary};
use crate::watch::Watch;

/// With more findings to explain than this, a piece is kept small.
const MANY_FINDINGS: u64 = 10_000;

pub(crate) struct Job<'a> {
    inputs: &'a [PathBuf],
    options: &'a Options,
    /// The file that the options came from, which no output may replace either.
    pub config: Option<&'a Path>,
    /// Whether the caller prints the summary to standard output.
    pub prints_json: bool,
    /// What was wrong with the options. The job then only leaves reports that say so.
    pub fault: Option<Problem>,
    /// What stands in for standard input.
    pub stdin: Option<Arc<[u8]>>,
}

impl<'a> Job<'a> {
    pub fn new(inputs: &'a [PathBuf], options: &'a Options) -> Job<'a> {
        Job { inputs, options, config: None, prints_json: false, fault: None, stdin: None }
    }

    /// Returns a function that writes the reports with an error in them, for when the process must end before
    /// the job does.
    pub fn last_words(&self) -> impl FnOnce(&Problem) + Send + 'static {
        let mut summary = self.empty_summary();
        let (reports, _) = self.reports();
        move |problem| {
            summary.add_error(problem);
            reports.write_after_error(&mut summary);
        }
    }

    pub fn run(self, sink: &mut dyn Sink, watch: &Arc<Watch>) -> Summary {
        let start = Instant::now();
        let mut summary = self.empty_summary();
        let (mut reports, harmless) = self.reports();
        let prepared = self.fault.map_or(harmless, Err).and_then(|()| {
            let mut plan = self.options.plan(self.inputs)?;
            plan.inputs.stdin = self.stdin;
            reports.ensure_writable()?;
            Ok((Files::create(&plan)?, Quarantine::create(&plan)?, plan))
        });
        let published = prepared.and_then(|(mut files, quarantine, plan)| {
            let mut new = PerCode::default();
            let outputs = files.outputs(sink, &mut reports);
            let audited = audit(&plan, outputs, quarantine, watch, &mut summary, &mut new);
            let staged = audited.inspect_err(|problem| summary.add_error(problem)).unwrap_or_default();
            policy::judge(&plan.limits, &mut summary, &new);
            summary.seconds = start.elapsed().as_secs_f64();
            files.commit(staged, &summary, &reports, watch)
        });
        if let Err(problem) = published {
            summary.add_error(&problem);
        }
        if summary.status == Status::Error {
            reports.write_after_error(&mut summary);
        }
        summary
    }

    fn empty_summary(&self) -> Summary {
        let machine = self.options.engine.plan();
        let mut summary =
            Summary::new(machine.kernel.name(), machine.threads, self.options.output.plan().labels);
        summary.findings.extend(self.options.checks.plan(machine.kernel).codes.iter().map(|code| (code, 0)));
        summary
    }

    /// The reports that would overwrite no input and no other output, and an error if any output would or an input
    /// must not be opened.
    fn reports(&self) -> (Reports, Result<()>) {
        let read = self
            .inputs
            .iter()
            .cloned()
            .chain(self.options.paths_read())
            .chain(self.config.map(Path::to_owned));
        let footprint = Footprint::new(read.collect(), &self.options.input.exclude);
        let outputs = self.options.output.plan();
        let json = self.prints_json.then_some(("--json", Path::new("-")));
        let harmless = footprint.ensure_harmless(json.into_iter().chain(outputs.paths()));
        let mut reports = outputs.reports.clone();
        if harmless.is_err() {
            reports.retain(|report| footprint.is_harmless_report(&report.path, &outputs));
        }
        (Reports::new(reports), harmless.and_then(|()| footprint.ensure_no_open_database()))
    }
}

/// Reads and checks everything, and writes the quarantine. `new` counts the findings that the baseline does not list.
fn audit(
    plan: &Plan,
    mut outputs: Outputs<'_>,
    mut quarantine: Option<Quarantine>,
    watch: &Arc<Watch>,
    summary: &mut Summary,
    new: &mut PerCode<u64>,
) -> Result<Vec<Staged>> {
    let (limits, kind) = (&plan.limits, plan.matching.as_ref().map(|matching| matching.kind));
    let baseline = limits.baseline.as_deref().map(|path| Baseline::read(path, kind)).transpose()?;
    let evaluator = Evaluator::new(plan.checks.clone());
    if let Some((census, rating)) = outputs.census.as_mut().zip(plan.checks.rating.as_ref()) {
        census.grades = rating.grades.clone();
    }

    let quotas = quotas(limits, &outputs, baseline.is_some());
    // The load depends on the quarantine's files, so another engine looks at the inputs first.
    let scout = Engine::new(plan.machine, Load::Copying, watch);
    let mut inputs = scout.inputs(&plan.inputs, quarantine.is_some() || kind.is_some());
    inputs.may_be_empty = limits.min_records == Some(0);
    let prepare =
        |quarantine: &mut Quarantine| quarantine.prepare(&scout, &inputs, plan, &mut summary.warnings);
    let writes_records = quarantine.as_mut().map_or(Ok(false), prepare)?;
    let load = if evaluator.uses_solver() || kind == Some(Match::Equivalent) {
        Load::Searching
    } else if Code::all().any(|code| quotas[code] > MANY_FINDINGS) {
        Load::Verbose
    } else if writes_records || kind.is_some() {
        Load::Copying
    } else {
        Load::Light
    };

    let engine = Engine::new(plan.machine, load, watch);
    let wants_twins = outputs.sinks.iter().any(|sink| sink.wants_twins());
    let find = |matching| Matches::find(&engine, &inputs, matching, plan.checks.solver, wants_twins, summary);
    let matches = plan.matching.as_ref().map(find).transpose()?;
    let sorter = quarantine.as_ref().map(|quarantine| Arc::clone(&quarantine.sorter));

    let task = AuditTask::new(evaluator, matches, quotas, sorter, outputs.census.is_some());
    let mut tally = Tally::new(&task, plan, baseline, outputs, quarantine.as_mut(), summary, new);
    let passed = engine.pass(&inputs, &task, &mut tally);
    tally.finish(passed.is_ok());
    passed?;
    let quarantine = quarantine.filter(|_| summary.status != Status::Error);
    quarantine.map_or(Ok(Vec::new()), |quarantine| quarantine.finish(&engine, &inputs, summary))
}

/// How many findings of each code need words and evidence. The rest are only counted.
fn quotas(limits: &Limits, outputs: &Outputs<'_>, has_baseline: bool) -> PerCode<u64> {
    let wanted = outputs.sinks.iter().map(|sink| sink.max_findings()).max().unwrap_or(0);
    let mut quotas = PerCode::default();
    for code in Code::all() {
        let until_failure = if limits.fail_fast { limits.allowed(code, 0).saturating_add(1) } else { 0 };
        // A baseline knows a finding by its evidence, so every one needs that.
        quotas[code] = if has_baseline { u64::MAX } else { wanted.max(until_failure) };
    }
    quotas
}
