//! `generate`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::{Engine, Load};
use crate::generate::{Block, Recipe};
use crate::output::Destination;
use crate::plan::{Machine, is_stdout};
use crate::problem::Result;
use crate::results::code::{Code, PerCode};
use crate::results::summary::Status;
use crate::watch::Watch;
use crate::words::joined;

const EXAMPLES: &str = "\
Examples:
  sudoku-audit generate --count 25000000 -o dump.txt
  sudoku-audit generate --count 1000 --unique --with-solutions --damage 0.01
  sudoku-audit generate --count 100 --unique --min-rating 2.6 --max-rating 4.4
  sudoku-audit generate --count 100 --unique --variant killer -o killers.jsonl";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    recipe: Recipe,
    /// Where to write
    #[arg(long, short, value_name = "FILE", default_value = "-", value_hint = clap::ValueHint::FilePath)]
    output: PathBuf,
    /// Threads to use (default one for each core)
    #[arg(long, value_name = "N", value_parser = crate::options::parse_threads)]
    threads: Option<usize>,
}

pub(super) fn run(Args { recipe, output, threads }: &Args, watch: &Arc<Watch>) -> Result<Status> {
    /// A file that is written in large pieces is cached in large pages, which map faster.
    const PIECE: usize = 4 << 20;

    recipe.checks().validate_ratings()?;
    let line_bytes = (recipe.geometry()?.size().cells() as u64 + 1) * (1 + u64::from(recipe.with_solutions));
    let engine = Engine::new(Machine::with_threads(*threads), Load::Copying, watch);
    let mut out = Destination::create(output)?;
    let mut text = Vec::new();
    let mut damaged = 0;
    let mut planted = PerCode::<u64>::default();
    let accept = |block: Block| {
        damaged += block.damaged;
        Code::all().for_each(|code| planted[code] += block.planted[code]);
        watch.advance(block.text.len() as u64);
        text.extend(block.text);
        if text.len() >= PIECE {
            out.write(&text[..PIECE])?;
            text.drain(..PIECE);
        }
        watch.check()
    };
    watch.begin(recipe.count.saturating_mul(line_bytes));
    super::progress::with_progress(!is_stdout(output), watch, |_| {
        engine.workers.try_ordered(0..recipe.blocks(), |number| recipe.block(number, watch), accept)
    })?;
    out.write(&text)?;
    out.commit()?;

    if recipe.damage > 0.0 {
        let kinds = Code::all()
            .filter(|&code| planted[code] > 0 || code <= Code::Conflict)
            .map(|code| format!("{} {code}", planted[code]));
        writeln!(std::io::stderr(), "planted faults in {damaged} records: {}", joined(kinds, ", ")).ok();
    }
    Ok(Status::Pass)
}
