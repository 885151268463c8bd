//! `check`: from options to outputs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{ArgMatches, Args as _, ColorChoice, FromArgMatches, ValueHint};

use super::signals::Signals;
use super::{config, progress};
use crate::audit::{self, Outputs};
use crate::policy::Baseline;
use crate::problem::{Problem, Result, bail, problem};
use crate::sink::report::{self, Examples, Kind, Report};
use crate::sink::terminal::{self, Console};
use crate::sink::{Destination, FindingsFile, Quarantine, Sink, ensure_distinct, is_stdout};
use crate::watch::Watch;
use crate::{Finding, Options, Status, Summary};

const DEFAULT_SHOWN: u64 = 20;

const EXAMPLES: &str = "\
Examples:
  sudoku-audit check dump.txt
  sudoku-audit check bank.csv.gz --unique --findings findings.jsonl
  sudoku-audit check test.parquet --against train.parquet
  sudoku-audit check puzzles.npy --solutions predictions.npy
  sudoku-audit check shards/ --allow malformed=0.1% --clean clean.txt --report report.html

Exit status: 0 if the data passes, 1 if it fails, 2 if the audit could not be finished.";

#[derive(clap::Args, Clone)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub(super) struct Args {
    /// Files, folders, or - for standard input (the default when that is not a terminal)
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,
    /// Take inputs and options from a TOML file; those given here win
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    config: Option<PathBuf>,
    /// Ignore this key of the configuration (repeatable)
    #[arg(long, value_name = "KEY", requires = "config")]
    unset: Vec<String>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Output")]
struct OutputArgs {
    /// Print the summary as JSON, alone on standard output
    #[arg(long)]
    json: bool,
    /// Write every finding as JSON Lines; - is standard output
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    findings: Option<PathBuf>,
    /// Write a .json, .html, .xml (JUnit) or .prom (Prometheus) report (repeatable)
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, value_parser = PathBufValueParser::new().try_map(Report::parse))]
    report: Vec<Report>,
    /// Write the records without a finding
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    clean: Option<PathBuf>,
    /// Write the records with a finding
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    rejects: Option<PathBuf>,
    /// Record today's findings as a baseline
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    write_baseline: Option<PathBuf>,
    /// Show this many findings (default 20)
    #[arg(long, value_name = "N")]
    max_shown: Option<u64>,
    /// Print nothing but errors
    #[arg(long, short)]
    quiet: bool,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

impl OutputArgs {
    /// Every path that is written, with its option.
    fn paths(&self) -> Vec<(&'static str, &Path)> {
        let files = [
            ("--findings", &self.findings),
            ("--clean", &self.clean),
            ("--rejects", &self.rejects),
            ("--write-baseline", &self.write_baseline),
        ];
        let files = files.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?)));
        let reports = self.report.iter().map(|report| ("--report", report.path.as_path()));
        self.json.then_some(("--json", Path::new("-"))).into_iter().chain(files).chain(reports).collect()
    }
}

impl Args {
    fn command() -> clap::Command {
        Args::augment_args(clap::Command::new("check").no_binary_name(true))
    }

    fn parse(args: Vec<OsString>) -> Result<(Args, ArgMatches)> {
        let parsed = Args::command()
            .try_get_matches_from(args)
            .and_then(|matches| Ok((Args::from_arg_matches(&matches)?, matches)));
        parsed.map_err(|error| {
            let text = error.to_string();
            let paragraphs =
                text.split("\n\n").filter(|part| !part.starts_with("Usage") && !part.starts_with("For more"));
            problem!("{}", crate::words::joined(paragraphs.flat_map(str::split_whitespace).skip(1), " "))
        })
    }

    /// Adds the configuration's options, if there is one. If it is at fault, the options stay.
    fn configure(&mut self, matches: &ArgMatches) -> Result<()> {
        if let Some(path) = self.config.clone() {
            let merged = config::merge(&path, &Args::command(), matches, &self.unset).and_then(Args::parse);
            *self = merged.map_err(|problem| problem.at(path.display()))?.0;
        }
        Ok(())
    }

    fn ensure_harmless(&self) -> Result<()> {
        let Options { checks, input, policy, .. } = &self.options;
        let others =
            checks.against.iter().chain(&input.solutions).chain(&policy.baseline).chain(&self.config);
        let inputs: Vec<PathBuf> = self.inputs.iter().chain(others).cloned().collect();
        ensure_distinct(&self.output.paths(), &inputs, &input.exclude)
    }
}

pub(super) fn run(
    mut args: Args,
    matches: &ArgMatches,
    watch: &Arc<Watch>,
    signals: &Signals,
) -> Result<Status> {
    let configured = args.configure(matches);
    args.inputs = super::inputs_or_stdin(&args.inputs);
    args.ensure_harmless()?;
    let output = &args.output;
    super::set_color(output.color);
    let (reports, engine) = (output.report.clone(), args.options.engine.clone());
    signals.before_forced_exit(move |problem| {
        let mut summary = Summary::new(&engine);
        summary.add_error(problem);
        write_error_reports(&reports, &mut summary, &Examples::default());
    });

    let is_for_people = !output.quiet && !output.json;
    let lists_all = output.findings.as_deref().is_some_and(is_stdout);
    let max_shown = output.max_shown.unwrap_or(if is_for_people && !lists_all { DEFAULT_SHOWN } else { 0 });
    let stdout_is_taken = output.paths().iter().any(|(_, path)| is_stdout(path));
    let (summary, mut console) = progress::with_progress(!output.quiet, watch, |bar| {
        let mut console = Console::new(stdout_is_taken, max_shown, bar);
        (audit_to_files(&args, configured, &mut console, watch), console)
    });
    if is_for_people && !summary.output_closed {
        console.summarise(&summary);
    }
    let closed = Problem::ClosedPipe.to_string();
    summary.errors.iter().filter(|error| **error != closed).for_each(|error| terminal::complain(error));
    if output.json {
        super::print(report::json(&summary).as_bytes())?;
    }
    console.finish().map(|()| summary.status)
}

/// Runs `check` with these arguments, without printing and without touching signals. It returns the
/// JSON summary and the first findings as JSON, or why the arguments are wrong.
pub fn check_quietly(args: Vec<OsString>, watch: &Arc<Watch>) -> Result<(String, Vec<String>), String> {
    struct First(u64, Vec<String>);

    impl Sink for First {
        fn appetite(&self) -> u64 {
            self.0
        }

        fn take(&mut self, finding: &Finding) -> Result<()> {
            if (self.1.len() as u64) < self.0 && !finding.known {
                self.1.push(report::json(finding));
            }
            Ok(())
        }
    }

    let run = || {
        let (mut args, matches) = Args::parse(args)?;
        let configured = args.configure(&matches);
        args.ensure_harmless()?;
        // Mapping needs a handler for SIGBUS, and a library must not own signals.
        args.options.engine.mmap = false;
        let mut first = First(args.output.max_shown.unwrap_or(DEFAULT_SHOWN), Vec::new());
        Ok((report::json(&audit_to_files(&args, configured, &mut first, watch)), first.1))
    };
    run().map_err(|problem: Problem| problem.to_string())
}

/// The files that are filled during the audit.
#[derive(Default)]
struct Files {
    findings: Option<FindingsFile>,
    quarantine: Option<Quarantine>,
    baseline: Option<(Baseline, Destination)>,
}

impl Files {
    fn create(Args { options, output, .. }: &Args) -> Result<Files> {
        if output.quiet && output.max_shown.is_some() {
            bail!("--max-shown does nothing with --quiet");
        }
        let needs_all =
            |(flag, _): &(&str, &Path)| matches!(*flag, "--clean" | "--rejects" | "--write-baseline");
        if let Some((flag, _)) =
            output.paths().into_iter().find(needs_all).filter(|_| options.policy.fail_fast)
        {
            bail!("--fail-fast does not combine with {flag}, which needs every record");
        }
        let create = |path: &Option<PathBuf>| path.as_deref().map(Destination::create).transpose();
        // A report that cannot be written should not come to light only after hours.
        for report in output.report.iter().filter(|report| !report.path.exists() || report.path.is_dir()) {
            Destination::create(&report.path)?;
        }
        let piles = [create(&output.clean)?, create(&output.rejects)?];
        Ok(Files {
            findings: create(&output.findings)?.map(FindingsFile),
            quarantine: piles.iter().any(Option::is_some).then(|| Quarantine::new(piles)),
            baseline: create(&output.write_baseline)?
                .map(|file| (Baseline::new(options.checks.match_kind()), file)),
        })
    }

    /// The files that only a finished audit may replace, safely on disk.
    fn finish_data(&mut self) -> Result<Vec<Destination>> {
        let mut files: Vec<Destination> =
            self.quarantine.take().into_iter().flat_map(|quarantine| quarantine.files).flatten().collect();
        if let Some((baseline, mut file)) = self.baseline.take() {
            file.write_with(|out| baseline.write(out))?;
            files.push(file);
        }
        files.iter_mut().try_for_each(Destination::sync)?;
        Ok(files)
    }
}

fn audit_to_files(args: &Args, configured: Result<()>, shown: &mut dyn Sink, watch: &Arc<Watch>) -> Summary {
    let reports = &args.output.report;
    let (mut examples, mut clue_counts) = (Examples::default(), Vec::new());
    let mut files = match configured.and_then(|()| Files::create(args)) {
        Ok(files) => files,
        Err(problem) => {
            let mut summary = Summary::new(&args.options.engine);
            summary.add_error(&problem);
            write_error_reports(reports, &mut summary, &examples);
            return summary;
        }
    };
    let mut sinks: Vec<&mut dyn Sink> = vec![shown];
    sinks.extend(files.findings.as_mut().map(|sink| sink as &mut dyn Sink));
    sinks.extend(files.baseline.as_mut().map(|(sink, _)| sink as &mut dyn Sink));
    sinks.extend((!reports.is_empty()).then_some(&mut examples as &mut dyn Sink));
    let has_page = reports.iter().any(|report| report.kind == Kind::Html);
    let outputs = Outputs {
        sinks,
        quarantine: files.quarantine.as_mut(),
        clue_counts: has_page.then_some(&mut clue_counts),
    };
    let mut summary = audit::run(&args.inputs, &args.options, outputs, watch);

    // The findings so far are true after an error too, unless writing them is what failed.
    let findings = files.findings.take().filter(|_| watch.check().is_ok() && !summary.inputs.is_empty());
    let mut published = findings.map_or(Ok(()), |findings| findings.0.commit());
    if summary.status != Status::Error {
        // Everything is written before anything is renamed, so a full disk replaces nothing.
        published = published.and_then(|()| {
            let mut staged = files.finish_data()?;
            for report in reports {
                staged.push(stage(report, &summary, &examples, &clue_counts)?);
            }
            watch.check()?;
            staged.into_iter().try_for_each(Destination::commit)
        });
    }
    drop(files);
    if let Err(problem) = published {
        summary.add_error(&problem);
    }
    if summary.status == Status::Error {
        write_error_reports(reports, &mut summary, &examples);
    }
    summary
}

fn stage(
    report: &Report,
    summary: &Summary,
    examples: &Examples,
    clue_counts: &[u64],
) -> Result<Destination> {
    let mut file = Destination::create(&report.path)?;
    file.write(report.render(summary, examples, clue_counts).as_bytes())?;
    file.flush().map(|()| file)
}

/// Replaces each report that it can, so that an earlier pass is not taken for this run's.
fn write_error_reports(reports: &[Report], summary: &mut Summary, examples: &Examples) {
    for report in reports {
        if let Err(problem) = stage(report, summary, examples, &[]).and_then(Destination::commit) {
            summary.add_error(&problem);
        }
    }
}
