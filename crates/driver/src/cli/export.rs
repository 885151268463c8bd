//! `export`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueHint;
use sudoku_audit_core::{Rater, Rating, Scale};

use crate::check::Evaluator;
use crate::engine::{Engine, Load};
use crate::export::{Export, ExportField, Writer};
use crate::options::{Checks, EngineOptions, InputOptions, parse_ceiling, parse_scale};
use crate::output::{Destination, Footprint};
use crate::plan::is_stdout;
use crate::problem::{Result, bail};
use crate::rater::USUAL_CEILING;
use crate::summary::Status;
use crate::watch::Watch;

const EXAMPLES: &str = "\
Examples:
  sudoku-audit export bank.parquet -o bank.txt
  sudoku-audit export bank.txt --fields puzzle,solution,clues
  sudoku-audit export bank.csv --fields id,rating,technique

A malformed or undecided record is named on standard error, left out, and makes the exit status 1.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Files, folders, or - for standard input (the default when that is not a terminal)
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,
    /// One field is written bare; several make CSV with a header
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "puzzle")]
    fields: Vec<ExportField>,
    /// Where to write
    #[arg(long, short, value_name = "FILE", default_value = "-", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// Count solutions up to this many (default 2)
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_solutions: Option<u32>,
    /// The ladder: se for Sudoku Explainer's (default), or exchange for the Sudoku Exchange bank's
    #[arg(long, value_name = "NAME", value_parser = parse_scale)]
    scale: Option<Scale>,
    /// Stop at this rating, and print >R for a harder puzzle (default 9.4, at most 12)
    #[arg(long, value_name = "R", value_parser = parse_ceiling)]
    rate_up_to: Option<Rating>,
    /// Guesses after which a search is undecided (default 1000000)
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    engine: EngineOptions,
}

pub(super) fn run(args: Args, watch: &Arc<Watch>) -> Result<Status> {
    let paths = super::stdio::inputs_or_stdin(&args.inputs);
    let checks = Checks { max_steps: args.max_steps, ..Checks::default() }.plan(args.engine.kernel);
    let mut export = Export {
        fields: args.fields,
        solver: checks.solver,
        rater: Rater::new().solver(checks.solver).scale(args.scale.unwrap_or_default()),
        raters: Arc::default(),
        ceiling: args.rate_up_to.unwrap_or(USUAL_CEILING),
        evaluator: Evaluator::new(checks),
        max_solutions: args.max_solutions.unwrap_or(2),
    };
    if args.max_solutions.is_some() && !export.fields.contains(&ExportField::SolutionCount) {
        bail!("--max-solutions does nothing without the field solution_count");
    }
    if args.max_steps.is_some() && !export.uses_solver() {
        bail!("--max-steps does nothing without a field that needs the solver, such as solution");
    }
    if let Some(option) = args.scale.and(Some("--scale")).or(args.rate_up_to.and(Some("--rate-up-to")))
        && !export.fields.iter().any(|field| field.needs_ladder())
    {
        bail!("{option} does nothing without the field rating, technique, ep or ed");
    }
    let read: Vec<PathBuf> = paths.iter().chain(&args.input.solutions).cloned().collect();
    Footprint::new(read, &args.input.exclude).ensure_harmless([("the output", args.output.as_path())])?;

    let is_slow = export.uses_solver() || export.fields.contains(&ExportField::Minlex);
    let engine =
        Engine::new(args.engine.plan(), if is_slow { Load::Searching } else { Load::Verbose }, watch);
    export.raters = Arc::clone(&engine.raters);
    let inputs = engine.inputs(&args.input.plan(&paths)?, false);
    let mut writer = Writer::new(Destination::create(&args.output)?, &export.fields)?;
    super::progress::with_progress(!is_stdout(&args.output), watch, |_| {
        engine.pass(&inputs, &export, &mut writer)
    })?;
    if writer.status != Status::Error {
        writer.out.commit()?;
    }
    Ok(writer.status)
}
