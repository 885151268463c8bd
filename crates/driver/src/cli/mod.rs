//! The command line.

mod allocator;
mod bench;
mod by_keys;
mod check;
mod export;
mod generate;
mod index;
mod infer;
mod progress;
mod show;
mod signals;
mod split;
mod stats;
mod stdio;

use std::ffi::OsString;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use by_keys::run_by_keys;
pub use check::Setting;

use crate::output::terminal;
use crate::problem::ProblemKind;
use crate::results::summary::Status;

const EXAMPLES: &str = "\
Examples:
  sudoku-audit check dump.txt
  sudoku-audit check puzzles.csv --unique --duplicates
  sudoku-audit show puzzles.csv --record 1042
  sudoku-audit stats dataset/ --report card.md
  sudoku-audit generate --count 1000000 --damage 0.01 | sudoku-audit check

Exit status: 0 if the data passes, 1 if it fails, 2 if the audit could not be finished.";

/// Audits Sudoku dumps of any size, and names each bad record with proof
#[derive(Parser)]
#[command(name = "sudoku-audit", bin_name = "sudoku-audit", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Audit files, folders or standard input
    Check(Box<check::Args>),
    /// Print how the inputs are read, as a configuration that pins it
    Infer(Box<infer::Args>),
    /// Draw one grid with its faults marked, and say what is wrong
    Show(Box<show::Args>),
    /// Describe a data set: clues, symmetry, leaks between splits, a model's accuracy
    Stats(Box<stats::Args>),
    /// Write the records as a table, with computed fields and the input's own columns
    Export(Box<export::Args>),
    /// Split a data set into parts such as train and test, without leaks between them
    Split(Box<split::Args>),
    /// Remember accepted puzzles, for check --against
    #[command(subcommand)]
    Index(Box<index::Command>),
    /// Write a reproducible test dump
    Generate(generate::Args),
    /// Measure each method and kernel on this machine
    Bench(Box<bench::Args>),
    /// Write completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// An option that takes one value may be given only once, since the earlier value would be dropped in silence. Flags
/// and the options that change no result may come again, as after a shell's alias, and the last one counts.
fn allow_harmless_repeats(command: clap::Command) -> clap::Command {
    const HARMLESS: [&str; 6] = ["threads", "kernel", "memory", "chunk_size", "color", "max_shown"];
    command.mut_subcommands(allow_harmless_repeats).mut_args(|arg| {
        let id = arg.get_id().clone();
        let is_harmless = !arg.get_action().takes_values() || HARMLESS.contains(&id.as_str());
        if is_harmless { arg.overrides_with(id) } else { arg }
    })
}

/// Runs the command, and returns its exit status. This takes over the process's signals.
pub fn main(args: impl IntoIterator<Item = OsString>) -> u8 {
    let args: Vec<OsString> = args.into_iter().collect();
    let parsed = allow_harmless_repeats(Cli::command())
        .mut_subcommands(
            |command| if command.get_name() == "check" { check::shorten_help(command) } else { command },
        )
        .try_get_matches_from(&args)
        .and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let (cli, matches) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => {
            error.print().ok();
            if !error.use_stderr() {
                return 0;
            }
            if let [_, command, rest @ ..] = &args[..]
                && command == "check"
            {
                check::report_unparsed(rest);
            }
            return Status::Error.exit_code();
        }
    };
    allocator::keep_freed_buffers();
    let watch = Arc::default();
    let signals = signals::Signals::install(&watch);
    let matches = matches.subcommand().map_or(&matches, |(_, matches)| matches);
    let ended = match cli.command {
        Command::Check(args) => check::run(*args, matches, &watch, &signals),
        Command::Infer(args) => infer::run(*args, matches, &watch),
        Command::Show(args) => show::run(*args, &watch),
        Command::Stats(args) => stats::run(*args, &watch),
        Command::Export(args) => export::run(*args, &watch),
        Command::Split(args) => split::run(*args, &watch),
        Command::Index(command) => index::run(*command, &watch),
        Command::Generate(args) => generate::run(&args, &watch),
        Command::Bench(args) => bench::run(&args, &watch),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sudoku-audit", &mut script);
            stdio::print(&script).map(|()| Status::Pass)
        }
    };
    let status = ended.unwrap_or_else(|problem| {
        if problem.kind != ProblemKind::ClosedPipe {
            terminal::complain(&problem.to_string());
        }
        Status::Error
    });
    signals.exit_code().unwrap_or(status.exit_code())
}
