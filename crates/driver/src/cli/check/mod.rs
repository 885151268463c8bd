//! `check`: from options to outputs.

mod args;
mod config;
mod files;

use std::ffi::OsString;
use std::sync::Arc;

use clap::ArgMatches;

pub(super) use self::args::Args;
use self::files::{audit_to_files, write_error_reports};
use super::progress;
use super::signals::Signals;
use crate::problem::{Problem, Result};
use crate::sink::report::{self, Examples};
use crate::sink::terminal::{self, Console};
use crate::sink::{Sink, is_stdout};
use crate::watch::Watch;
use crate::{Finding, Status, Summary};

const DEFAULT_SHOWN: u64 = 20;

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
