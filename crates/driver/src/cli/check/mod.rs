//! `check`: from arguments to a job, and from its summary to the terminal.

mod args;
mod by_keys;
mod config;
mod keys;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use clap::ArgMatches;
use clap::parser::ValueSource;

pub(super) use self::args::Args;
use self::args::DEFAULT_SHOWN;
pub use self::by_keys::run_by_keys;
pub use self::keys::Setting;
use super::signals::Signals;
use super::{progress, stdio};
use crate::output::json;
use crate::output::terminal::{self, Console};
use crate::plan::{Report, is_stdout};
use crate::problem::{ProblemKind, Result, problem};
use crate::summary::Status;
use crate::watch::Watch;

pub(super) fn run(
    mut args: Args,
    matches: &ArgMatches,
    watch: &Arc<Watch>,
    signals: &Signals,
) -> Result<Status> {
    let is_given = |key: &str| {
        let command = Args::command();
        let mut named =
            command.get_arguments().filter(|arg| arg.get_long().unwrap_or(arg.get_id().as_str()) == key);
        named.any(|arg| matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine))
    };
    let fault = args.ensure_no_shell_glob(matches).and(args.configure(is_given)).err();
    args.inputs = stdio::inputs_or_stdin(&args.inputs);
    let (job, display, outputs) = (args.job(fault), &args.display, args.options.output.plan());
    stdio::set_color(display.color);
    signals.before_forced_exit(job.last_words());

    let is_for_people = !display.quiet && !display.json;
    let lists_all = outputs.findings.as_deref().is_some_and(is_stdout);
    let max_shown = display.max_shown.unwrap_or(if is_for_people && !lists_all { DEFAULT_SHOWN } else { 0 });
    let stdout_is_taken = display.json || outputs.paths().any(|(_, path)| is_stdout(path));
    let (summary, mut console) = progress::with_progress(!display.quiet, watch, |bar| {
        let mut console = Console::new(stdout_is_taken, max_shown, bar);
        (job.run(&mut console, watch), console)
    });
    if is_for_people && summary.error_of_kind(ProblemKind::ClosedPipe).is_none() {
        console.summarise(&summary);
    }
    summary.errors_to_tell().for_each(terminal::complain);
    if display.json {
        stdio::print(json(&summary).as_bytes())?;
    }
    console.finish().map(|()| summary.status)
}

/// Writes an error into the reports that an unparsable command line names, so that nobody takes an earlier
/// run's pass for this one's. Every other word is treated as an input, so that no report overwrites it.
pub(super) fn report_unparsed(words: &[OsString]) {
    let split = |word: &OsString| match word.to_str().and_then(|word| word.split_once('=')) {
        Some((flag, value)) if flag.starts_with("--") => vec![flag.into(), value.into()],
        _ => vec![word.clone()],
    };
    let (mut args, mut others, mut words) = (Args::default(), Vec::new(), words.iter().flat_map(split));
    let mut configs = Vec::new();
    while let Some(word) = words.next() {
        match word.to_str() {
            Some("--report") => {
                args.options.output.report.extend(words.next().and_then(|path| Report::new(path).ok()))
            }
            Some("--config") => configs.extend(words.next().map(PathBuf::from)),
            _ => others.push(word.into()),
        }
    }
    let has_reports = !args.options.output.report.is_empty();
    let configs: Vec<Option<PathBuf>> =
        if configs.is_empty() { vec![None] } else { configs.into_iter().map(Some).collect() };
    others.extend(configs.iter().flatten().cloned());
    for config in configs {
        let mut args = Args { config, ..args.clone() };
        args.configure(|key| key == "report" && has_reports).ok();
        args.inputs.extend_from_slice(&others);
        args.options.output.report.retain(|report| report.path.is_file() && !is_stdout(&report.path));
        args.job(None).last_words()(&problem!("the command line cannot be parsed"));
    }
}
