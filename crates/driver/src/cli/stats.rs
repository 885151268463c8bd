//! `stats`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{ColorChoice, ValueHint};

use super::progress;
use super::stdio::{self, Shown};
use crate::options::Flags;
use crate::output::Footprint;
use crate::problem::Result;
use crate::results::summary::Status;
use crate::stats::{StatsOptions, describe_watched};
use crate::watch::Watch;

const EXAMPLES: &str = "\
Examples:
  sudoku-audit stats dataset/ --distinct --report card.md
  sudoku-audit stats bank.csv --by difficulty --rate
  sudoku-audit stats --split train=a.csv --split test=b.csv
  sudoku-audit stats test.npy --solutions predictions.npy --rate

The exit status is 2 if an input could not be read to its end, and else 0.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Files, folders, or - for standard input
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Print nothing but warnings and errors
    #[arg(long, short)]
    quiet: bool,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto", hide_short_help = true)]
    color: ColorChoice,
    #[command(flatten)]
    options: Flags<StatsOptions>,
}

pub(super) fn run(args: Args, watch: &Arc<Watch>) -> Result<Status> {
    stdio::set_color(args.color);
    let options = &args.options;
    let inputs = if options.split.is_empty() { stdio::inputs_or_stdin(&args.inputs) } else { args.inputs };
    let footprint = Footprint::new(inputs.clone(), &options.input);
    let shown = Shown::choose(args.json, args.quiet, &options.report, &footprint)?;
    let stats = progress::with_progress(!args.quiet, watch, |_| describe_watched(&inputs, options, watch))?;
    shown.print(&stats.card(), &stats, &stats.warnings)
}
