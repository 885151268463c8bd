//! The order of an audit's steps, and what is left on disk if one of them fails.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::dataset::Dataset;
use super::run::Run;
use crate::clean::RecordFiles;
use crate::history::History;
use crate::options::Options;
use crate::output::{Files, Footprint, Reports, Sink};
use crate::plan::Plan;
use crate::problem::{Problem, Result};
use crate::repository::{self, PassedOver};
use crate::results::code::Codes;
use crate::results::summary::{Status, Summary};
use crate::source::ensure_one_stdin;
use crate::watch::Watch;

pub(crate) struct Job<'a> {
    /// There is at least one, and all have the same options for the engine and the output.
    datasets: Vec<Dataset>,
    /// Whether the data sets that are searched for duplicates are compared with each other too.
    pub shares_duplicates: bool,
    /// Inputs that must each be in some data set, and how they are listed.
    pub scope: Option<Dataset>,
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
    pub fn new(datasets: Vec<Dataset>) -> Job<'a> {
        Job {
            datasets,
            shares_duplicates: false,
            scope: None,
            config: None,
            prints_json: false,
            fault: None,
            stdin: None,
        }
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
        let mut history = None;
        let published = self.fault.clone().map_or(harmless, Err).and_then(|()| {
            let mut plans = self.plans()?;
            reports.ensure_writable()?;
            let limits = &plans[0].limits;
            history = limits
                .history
                .as_ref()
                .map(|path| History::open(path, limits.accepts_changes))
                .transpose()?;
            let mut scope =
                self.scope.as_ref().map(|scope| scope.options.input.plan(&scope.inputs)).transpose()?;
            let machine = plans[0].machine;
            for inputs in plans.iter_mut().map(|plan| &mut plan.inputs).chain(&mut scope) {
                let PassedOver { ignored, without_grids, notes } =
                    repository::narrow(inputs, machine, watch)?;
                summary.notes.extend(notes);
                let text = |path: &PathBuf| path.to_string_lossy().into_owned();
                summary.ignored.extend(ignored.iter().map(text));
                summary.without_grids.extend(without_grids.iter().map(text));
            }
            let mut files = Files::create(&plans[0].outputs, Run::match_kind(&plans))?;
            let record_files = RecordFiles::create(&plans)?;
            let run = Run {
                plans: &plans,
                scope: scope.as_ref(),
                shares_duplicates: self.shares_duplicates,
                watch,
            };
            let staged =
                run.audit(files.outputs(sink, &mut reports), record_files, history.as_mut(), &mut summary);
            summary.seconds = start.elapsed().as_secs_f64();
            if let Some(history) = &history {
                reports.show_history(history, &summary);
            }
            files.commit(staged, &summary, &reports, watch)
        });
        if let Err(problem) = published {
            summary.add_error(&problem);
        }
        // The history comes last, so that it never has a pass for a run that then ended with an error.
        if let Some(Err(problem)) = history.map(|history| history.add(&summary, reports.clues())) {
            summary.add_error(&problem);
        }
        if summary.status == Status::Error {
            reports.write_after_error(&mut summary);
        }
        summary
    }

    fn plans(&self) -> Result<Vec<Plan>> {
        let mut plans: Vec<Plan> = self.datasets.iter().map(Dataset::plan).collect::<Result<_>>()?;
        let checked = plans.iter().fold(Codes::default(), |all, plan| all | plan.checks.codes);
        for plan in &mut plans {
            plan.limits.validate(checked)?;
            plan.inputs.stdin = self.stdin.clone();
        }
        ensure_one_stdin(plans.iter().flat_map(|plan| &plan.inputs.paths))?;
        Ok(plans)
    }

    fn options(&self) -> &Options {
        &self.datasets[0].options
    }

    fn empty_summary(&self) -> Summary {
        let machine = self.options().engine.plan();
        let mut summary =
            Summary::new(machine.kernel.name(), machine.threads, self.options().output.plan().labels);
        let codes =
            self.datasets.iter().flat_map(|dataset| dataset.options.checks.plan(machine.kernel).codes.iter());
        summary.findings.extend(codes.map(|code| (code, 0)));
        summary
    }

    /// The reports that would overwrite no input and no other output, and an error if any output would or an input
    /// must not be opened.
    fn reports(&self) -> (Reports, Result<()>) {
        let footprint = |Dataset { inputs, options, .. }: &Dataset| {
            let read =
                inputs.iter().cloned().chain(options.paths_read()).chain(self.config.map(Path::to_owned));
            Footprint::new(read.collect(), &options.input)
        };
        let footprints: Vec<Footprint> = self.datasets.iter().chain(&self.scope).map(footprint).collect();
        let outputs = self.options().output.plan();
        let json = self.prints_json.then_some(("--json", Path::new("-")));
        let history = self.options().policy.history.as_deref().map(|path| ("--history", path));
        let written = || json.into_iter().chain(outputs.paths()).chain(history);
        let harmless = footprints.iter().try_for_each(|footprint| footprint.ensure_harmless(written()));
        let mut reports = outputs.reports.clone();
        if harmless.is_err() {
            reports.retain(|report| {
                let others = || outputs.data_paths().chain(history);
                footprints.iter().all(|footprint| footprint.is_harmless_report(&report.path, others()))
            });
        }
        let reports = Reports::new(reports, history.is_some());
        (reports, harmless.and_then(|()| footprints.iter().try_for_each(Footprint::ensure_no_open_database)))
    }
}
