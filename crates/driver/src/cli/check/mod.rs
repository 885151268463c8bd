//! `check`: from arguments to a job, and from its summary to the terminal.

mod args;
mod config;
mod configured;
mod settings;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use clap::ArgMatches;

pub(super) use self::args::{Args, DEFAULT_SHOWN, shorten_help};
pub(super) use self::config::VERSION;
pub(super) use self::configured::Configured;
pub use self::settings::Setting;
pub(super) use self::settings::{Settings, command_of, find, is_path, key_of, typed};
use super::signals::Signals;
use super::{progress, stdio};
use crate::output::json;
use crate::output::terminal::{self, Console};
use crate::plan::{Report, is_stdout};
use crate::problem::{ProblemKind, Result, problem};
use crate::results::summary::Status;
use crate::watch::Watch;
use crate::words::printable_path;

pub(super) fn run(args: Args, matches: &ArgMatches, watch: &Arc<Watch>, signals: &Signals) -> Result<Status> {
    let glob_fault = args.ensure_no_shell_glob(matches).err();
    let mut configured = Configured::new(args, &Settings::typed(&command_of::<Args>(), matches));
    configured.fault = glob_fault.or(configured.fault);
    let first = &mut configured.datasets[0];
    if first.name.is_none() {
        first.inputs = stdio::inputs_or_stdin(&first.inputs);
    }
    let job = configured.job();
    let display = &configured.args.display;
    let outputs = configured.args.options.output.plan();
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
    let is_toml = |input: &&PathBuf| input.extension() == Some("toml".as_ref());
    if let Some(input) = configured.args.inputs.iter().find(is_toml).filter(|_| summary.records == 0) {
        terminal::complain(&format!(
            "if {} is a configuration, give it with --config",
            printable_path(input)
        ));
    }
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
    let mut reports = Vec::new();
    let mut configs = Vec::new();
    let mut others = Vec::<PathBuf>::new();
    let mut words = words.iter().flat_map(split);
    while let Some(word) = words.next() {
        match word.to_str() {
            Some("--report") => reports.extend(words.next().and_then(|path| Report::new(path).ok())),
            Some("--config") => configs.extend(words.next().map(|path| Some(PathBuf::from(path)))),
            _ => others.push(word.into()),
        }
    }
    others.extend(configs.iter().flatten().cloned());
    if configs.is_empty() {
        configs.push(None);
    }
    for config in configs {
        let mut configured = Configured::new(Args { config, ..Args::default() }, &Settings::default());
        let first = &mut configured.datasets[0];
        first.inputs.extend_from_slice(&others);
        let named = &mut first.options.output.report;
        if !reports.is_empty() {
            named.clone_from(&reports);
        }
        named.retain(|report| report.path.is_file() && !is_stdout(&report.path));
        configured.job().last_words()(&problem!("the command line cannot be parsed"));
    }
}
