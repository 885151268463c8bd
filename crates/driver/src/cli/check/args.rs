//! The arguments of `check`, from the command line and the configuration.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{ArgMatches, Args as _, ColorChoice, FromArgMatches, ValueHint};

use super::config;
use crate::Options;
use crate::problem::{Result, problem};
use crate::sink::ensure_distinct;
use crate::sink::report::Report;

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
pub(in crate::cli) struct Args {
    /// Files, folders, or - for standard input (the default when that is not a terminal)
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    pub(super) inputs: Vec<PathBuf>,
    /// Take inputs and options from a TOML file; those given here win
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    config: Option<PathBuf>,
    /// Ignore this key of the configuration (repeatable)
    #[arg(long, value_name = "KEY", requires = "config")]
    unset: Vec<String>,
    #[command(flatten)]
    pub(super) options: Options,
    #[command(flatten)]
    pub(super) output: OutputArgs,
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputArgs {
    /// Print the summary as JSON, alone on standard output
    #[arg(long)]
    pub(super) json: bool,
    /// Write every finding as JSON Lines; - is standard output
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(super) findings: Option<PathBuf>,
    /// Write a .json, .html, .xml (JUnit) or .prom (Prometheus) report (repeatable)
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, value_parser = PathBufValueParser::new().try_map(Report::parse))]
    pub(super) report: Vec<Report>,
    /// Write the records without a finding
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(super) clean: Option<PathBuf>,
    /// Write the records with a finding
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(super) rejects: Option<PathBuf>,
    /// Record today's findings as a baseline
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(super) write_baseline: Option<PathBuf>,
    /// Show this many findings (default 20)
    #[arg(long, value_name = "N")]
    pub(super) max_shown: Option<u64>,
    /// Print nothing but errors
    #[arg(long, short)]
    pub(super) quiet: bool,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub(super) color: ColorChoice,
}

impl OutputArgs {
    /// Every path that is written, with its option.
    pub(super) fn paths(&self) -> Vec<(&'static str, &Path)> {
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

    pub(super) fn parse(args: Vec<OsString>) -> Result<(Args, ArgMatches)> {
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
    pub(super) fn configure(&mut self, matches: &ArgMatches) -> Result<()> {
        if let Some(path) = self.config.clone() {
            let merged = config::merge(&path, &Args::command(), matches, &self.unset).and_then(Args::parse);
            *self = merged.map_err(|problem| problem.at(path.display()))?.0;
        }
        Ok(())
    }

    pub(super) fn ensure_harmless(&self) -> Result<()> {
        let Options { checks, input, policy, .. } = &self.options;
        let others =
            checks.against.iter().chain(&input.solutions).chain(&policy.baseline).chain(&self.config);
        let inputs: Vec<PathBuf> = self.inputs.iter().chain(others).cloned().collect();
        ensure_distinct(&self.output.paths(), &inputs, &input.exclude)
    }
}
