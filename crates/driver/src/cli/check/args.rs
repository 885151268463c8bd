//! The arguments of `check`.

use std::path::{Path, PathBuf};

use clap::{ArgMatches, ColorChoice, ValueHint};

use crate::infer::names::family;
use crate::options::{Flags, Options};
use crate::problem::{Result, bail};

const EXAMPLES: &str = "\
Examples:
  sudoku-audit check dump.txt
  sudoku-audit check bank.csv.gz --unique --findings findings.jsonl
  sudoku-audit check test.parquet --against 'train-*.parquet'
  sudoku-audit check puzzles.npy --solutions predictions.npy
  sudoku-audit check shards/ --strict --clean clean/ --report report.html

Exit status: 0 if the data passes, 1 if it fails, 2 if the audit could not be finished.";

const SHORT_EXAMPLE: &str = "\
Examples:
  sudoku-audit check puzzles.csv --unique --duplicates

Exit status: 0 if the data passes, 1 if it fails, 2 if the audit could not be finished.
`sudoku-audit check --help` lists every option.";

/// The options that `-h` lists, so that it fits one screen.
const MOST_USED: [&str; 9] =
    ["inputs", "config", "unique", "duplicates", "allow", "history", "report", "clean", "json"];

pub(in crate::cli) fn shorten_help(check: clap::Command) -> clap::Command {
    check.mut_args(|arg| {
        let is_listed = MOST_USED.contains(&arg.get_id().as_str());
        arg.hide_short_help(!is_listed)
    })
}

pub(in crate::cli) const DEFAULT_SHOWN: u64 = 20;
/// Two names that share a shorter prefix do so by chance, as `test` and `train` do.
const SHARED_START: usize = 2;

#[derive(clap::Args, Clone, Default)]
#[command(after_help = SHORT_EXAMPLE, after_long_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// Files, folders, or - for standard input (the default when that is not a terminal)
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    pub(in crate::cli) inputs: Vec<PathBuf>,
    /// Take inputs and options from a TOML file; those given here win
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(in crate::cli) config: Option<PathBuf>,
    /// Ignore this key of the configuration (repeatable)
    #[arg(long, value_name = "KEY", requires = "config", hide_short_help = true)]
    pub(in crate::cli) unset: Vec<String>,
    #[command(flatten)]
    pub(in crate::cli) options: Flags<Options>,
    #[command(flatten)]
    pub(in crate::cli) display: Display,
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Output")]
pub(in crate::cli) struct Display {
    /// Print the summary as JSON, alone on standard output
    #[arg(long)]
    pub json: bool,
    /// Show this many findings (default 20)
    #[arg(long, value_name = "N")]
    pub max_shown: Option<u64>,
    /// Print nothing but errors
    #[arg(long, short)]
    pub quiet: bool,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto", hide_short_help = true)]
    pub color: ColorChoice,
}

impl Args {
    /// Refuses an unquoted glob. In `test --against train-*` the shell gives the option only the first shard, and
    /// the others would be audited as inputs.
    pub(in crate::cli) fn ensure_no_shell_glob(&self, matches: &ArgMatches) -> Result<()> {
        let indices = |id| matches.indices_of(id).into_iter().flatten();
        let inputs: Vec<(usize, &PathBuf)> = indices("inputs").zip(&self.inputs).collect();
        for (at, reference) in indices("against").zip(&self.options.checks.against) {
            let (before, after) = inputs.split_at(inputs.partition_point(|&(index, _)| index < at));
            let Some(&(_, next)) = after.first().filter(|&&(index, _)| index == at + 1) else { continue };
            let has_own_inputs = !before.is_empty() || self.config.is_some();
            if has_own_inputs && is_sibling(next, reference, before.iter().map(|(_, path)| path.as_path())) {
                bail!(
                    "--against takes one path, so {} would be audited and not compared with; if the shell \
                     expanded a glob, put it in quotes, and otherwise name all inputs before --against",
                    next.display()
                );
            }
        }
        Ok(())
    }
}

/// Whether a path is named like another shard of the reference, and more so than like the inputs.
fn is_sibling<'a>(path: &Path, reference: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> bool {
    let shared_start = |other: &Path| {
        let [this, other] = [path, other].map(|path| path.as_os_str().as_encoded_bytes());
        this.iter().zip(other).take_while(|(a, b)| a == b).count()
    };
    let shared = shared_start(reference);
    family(&path.to_string_lossy()) == family(&reference.to_string_lossy())
        || (shared >= SHARED_START && inputs.all(|input| shared_start(input) < shared))
}
