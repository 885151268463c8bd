//! An audit from start to end: matching, the checks on every thread, the tally, the verdict.

mod tally;
mod task;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use self::tally::Tally;
use self::task::AuditTask;
use crate::check::Evaluator;
use crate::code::{Code, PerCode};
use crate::engine::{Engine, Load};
use crate::matching::Matches;
use crate::policy::Baseline;
use crate::problem::Result;
use crate::sink::{Quarantine, Sink};
use crate::source::ensure_one_stdin;
use crate::watch::Watch;
use crate::{Finding, Match, Options, Summary};

/// Audits files, folders or `-` (standard input), and passes every finding to `on_finding` in
/// input order. The crate's front page has an example.
///
/// Nothing is returned as an error. Whatever goes wrong makes the status
/// [`Error`](crate::Status::Error) and is listed in [`Summary::errors`].
pub fn audit(
    inputs: &[impl AsRef<Path>],
    options: &Options,
    on_finding: impl FnMut(&Finding) + Send,
) -> Summary {
    struct Callback<F>(F);

    impl<F: FnMut(&Finding) + Send> Sink for Callback<F> {
        fn appetite(&self) -> u64 {
            u64::MAX
        }

        fn take(&mut self, finding: &Finding) -> Result<()> {
            (self.0)(finding);
            Ok(())
        }
    }

    let paths: Vec<PathBuf> = inputs.iter().map(|path| path.as_ref().to_owned()).collect();
    let mut callback = Callback(on_finding);
    let outputs = Outputs { sinks: vec![&mut callback], quarantine: None, clue_counts: None };
    run(&paths, options, outputs, &Arc::default())
}

/// What an audit feeds besides its summary.
pub(crate) struct Outputs<'a> {
    pub sinks: Vec<&'a mut dyn Sink>,
    pub quarantine: Option<&'a mut Quarantine>,
    /// The number of grids with each number of clues.
    pub clue_counts: Option<&'a mut Vec<u64>>,
}

pub(crate) fn run(paths: &[PathBuf], options: &Options, outputs: Outputs<'_>, watch: &Arc<Watch>) -> Summary {
    let start = Instant::now();
    let mut summary = Summary::new(&options.engine);
    summary.findings.extend(options.checks.codes().iter().map(|code| (code, 0)));
    let mut new = PerCode::default();
    if let Err(problem) = attempt(paths, options, outputs, watch, &mut summary, &mut new) {
        summary.add_error(&problem);
    }
    options.policy.judge(&mut summary, &new);
    summary.seconds = start.elapsed().as_secs_f64();
    summary
}

fn attempt(
    paths: &[PathBuf],
    options: &Options,
    mut outputs: Outputs<'_>,
    watch: &Arc<Watch>,
    summary: &mut Summary,
    new: &mut PerCode<u64>,
) -> Result<()> {
    let Options { checks, policy, .. } = options;
    ensure_one_stdin(paths.iter().chain(&checks.against).chain(&options.input.solutions))?;
    checks.validate()?;
    policy.validate(checks.codes())?;
    let baseline =
        policy.baseline.as_deref().map(|path| Baseline::read(path, checks.match_kind())).transpose()?;
    let evaluator = Evaluator::new(checks, options.engine.kernel);

    let appetite = outputs.sinks.iter().map(|sink| sink.appetite()).max().unwrap_or(0);
    let mut quotas = PerCode::default();
    for code in Code::all() {
        let until_failure = if policy.fail_fast { policy.allowed(code, 0).saturating_add(1) } else { 0 };
        quotas[code] = if baseline.is_some() { u64::MAX } else { appetite.max(until_failure) };
    }
    let load = if evaluator.uses_solver() || checks.match_kind() == Some(Match::Equivalent) {
        Load::Searching
    } else if Code::all().any(|code| quotas[code] > 10_000) {
        Load::Verbose
    } else if outputs.quarantine.is_some() || checks.match_kind().is_some() {
        Load::Copying
    } else {
        Load::Light
    };

    let engine = Engine::new(&options.engine, load, watch);
    let mut inputs = engine.inputs(
        paths,
        &options.input,
        checks.match_kind().is_some() || outputs.quarantine.is_some(),
    )?;
    inputs.may_be_empty = policy.min_records == Some(0);
    let matches =
        checks.match_kind().map(|kind| Matches::find(&engine, &inputs, checks, kind)).transpose()?;
    if let Some(matches) = &matches {
        summary.reference_records = (!checks.against.is_empty()).then_some(matches.reference_records);
        summary.warnings.extend(matches.warning());
    }
    let sorter = outputs
        .quarantine
        .as_mut()
        .map(|quarantine| quarantine.prepare(&engine, &inputs, &mut summary.warnings))
        .transpose()?;

    let task = AuditTask::new(evaluator, matches, quotas, sorter, outputs.clue_counts.is_some());
    let mut tally = Tally::new(&task, policy, baseline, outputs, summary, new);
    let passed = engine.pass(&inputs, &task, &mut tally);
    tally.finish(passed.is_ok());
    passed
}
