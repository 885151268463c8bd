//! `index add` and `index info`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Subcommand, ValueHint};

use super::{progress, stdio};
use crate::choices::name_of;
use crate::index::{self, AddOptions, Added, Info};
use crate::options::Flags;
use crate::output::{json, terminal};
use crate::problem::Result;
use crate::results::summary::Status;
use crate::watch::Watch;
use crate::words::{counted, grouped, printable, printable_path};

const EXAMPLES: &str = "\
Examples:
  sudoku-audit index add accepted.index archive/
  sudoku-audit check tonight.csv --against accepted.index --clean clean.csv
  sudoku-audit index add accepted.index clean.csv";

#[derive(Subcommand)]
#[command(after_help = EXAMPLES)]
pub(super) enum Command {
    /// Create or extend an index
    Add(Box<AddArgs>),
    /// Verify an index, and say what it holds
    Info {
        /// The index
        #[arg(value_hint = ValueHint::FilePath)]
        index: PathBuf,
        /// Print that as JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct AddArgs {
    /// The index, which is made if it does not exist
    #[arg(value_hint = ValueHint::FilePath)]
    index: PathBuf,
    /// Files, folders, or - for standard input
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,
    /// Print what was added as JSON
    #[arg(long)]
    json: bool,
    /// Print nothing but warnings and errors
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    options: Flags<AddOptions>,
}

pub(super) fn run(command: Command, watch: &Arc<Watch>) -> Result<Status> {
    let text = match command {
        Command::Add(args) => {
            let add = |_| index::add_watched(&args.index, &args.inputs, &args.options, watch);
            let added = progress::with_progress(!args.quiet, watch, add)?;
            added.warnings.iter().for_each(|warning| terminal::warn(warning));
            match (args.json, args.quiet) {
                (true, _) => json(&added),
                (_, true) => String::new(),
                _ => describe_add(&args.index, &added),
            }
        }
        Command::Info { index, json: is_json } => {
            let info = index::info_watched(&index, watch)?;
            if is_json { json(&info) } else { describe(&index, &info) }
        }
    };
    stdio::print(text.as_bytes()).map(|()| Status::Pass)
}

fn describe_add(index: &Path, Added { records, added, notes, .. }: &Added) -> String {
    let mut text: String = notes.iter().map(|note| format!("note: {note}\n")).collect();
    let new = counted(added.iter().map(|source| source.records).sum(), "record");
    let all = counted(*records, "record");
    writeln!(text, "{}  {new} added, {all} in all", printable_path(index)).ok();
    text
}

fn describe(index: &Path, Info { schema, matching, records, bytes, sources }: &Info) -> String {
    let mut text = format!(
        "{}  {} from {}\n  version {schema}, --match {}, {}, verified\n",
        printable_path(index),
        counted(*records, "record"),
        counted(sources.len() as u64, "source"),
        name_of(*matching),
        indicatif::DecimalBytes(*bytes),
    );
    for source in sources {
        let gaps = if source.failed > 0 {
            format!(", {} not compared", grouped(source.failed))
        } else {
            String::new()
        };
        writeln!(
            text,
            "  {}  {}  {}{gaps}",
            printable(&source.added),
            source.origin,
            counted(source.records, "record")
        )
        .ok();
    }
    text
}
