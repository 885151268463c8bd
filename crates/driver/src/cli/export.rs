//! `export`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueHint;

use crate::export::{ExportOptions, export_watched};
use crate::options::Flags;
use crate::output::terminal;
use crate::plan::is_stdout;
use crate::problem::Result;
use crate::results::summary::Status;
use crate::watch::Watch;

const EXAMPLES: &str = "\
Examples:
  sudoku-audit export bank.parquet -o bank.txt
  sudoku-audit export bank.csv --fields id,rating,technique --sort rating
  sudoku-audit export a.csv b.jsonl --keep all -o all.parquet
  sudoku-audit export test.csv --solutions replies.jsonl --fields id,outcome

A malformed or undecided record is named on standard error, left out, and makes the exit status 1.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Files, folders, or - for standard input (the default when that is not a terminal)
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<PathBuf>,
    /// Write a .txt, .csv, .tsv, .jsonl, .parquet or .arrow file; add .gz, .zst, .xz or .bz2 to compress it
    #[arg(long, short, value_name = "FILE", default_value = "-", value_hint = ValueHint::FilePath)]
    pub output: PathBuf,
    #[command(flatten)]
    pub options: Flags<ExportOptions>,
}

pub(super) fn run(args: Args, watch: &Arc<Watch>) -> Result<Status> {
    let paths = super::stdio::inputs_or_stdin(&args.inputs);
    let exported = super::progress::with_progress(!is_stdout(&args.output), watch, |_| {
        let tell = &mut |lines: &str| drop(writeln!(std::io::stderr(), "{lines}"));
        export_watched(&paths, &args.output, &args.options, watch, Some(tell))
    })?;
    exported.warnings.iter().for_each(|warning| terminal::warn(warning));
    Ok(if exported.left_out > 0 { Status::Fail } else { Status::Pass })
}
