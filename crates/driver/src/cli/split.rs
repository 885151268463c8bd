//! `split`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueHint;

use super::stdio::{self, Shown};
use crate::options::Flags;
use crate::problem::Result;
use crate::results::summary::Status;
use crate::split::{SplitOptions, split_watched};
use crate::watch::Watch;

const EXAMPLES: &str = "\
Examples:
  sudoku-audit split bank.parquet --into train=80,val=10,test=10 -o splits/
  sudoku-audit split bank.csv --into train=90,test=10 --stratify rating -o out/

Records that match each other always go into the same part.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Files, folders, or - for standard input (the default when that is not a terminal)
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<PathBuf>,
    /// The folder for the parts, which are written in the input's format
    #[arg(long, short, value_name = "DIR/", value_hint = ValueHint::DirPath)]
    pub output: PathBuf,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
    /// Print nothing but warnings and errors
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    pub options: Flags<SplitOptions>,
}

pub(super) fn run(args: Args, watch: &Arc<Watch>) -> Result<Status> {
    let paths = stdio::inputs_or_stdin(&args.inputs);
    let parts = super::progress::with_progress(!args.quiet, watch, |_| {
        split_watched(&paths, &args.output, &args.options, watch)
    })?;
    Shown::of(args.json, args.quiet).print(&parts.document(), &parts, &parts.warnings)
}
