//! `infer`: reads the inputs as `check` would, and prints how as a configuration.

mod groups;
mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{ArgMatches, ValueHint};

use self::groups::Guess;
use super::check::{command_of, typed};
use crate::audit::{Dataset, Job, Listener};
use crate::options::{EngineOptions, Flags, InputOptions, Options};
use crate::output::{CONFIGURATION, Destination, Footprint, terminal};
use crate::plan::is_stdout;
use crate::problem::{Doubt, Result, bail};
use crate::record::Role;
use crate::results::summary::{Status, Summary};
use crate::watch::Watch;
use crate::words::{decode, printable, printable_path};

const EXAMPLES: &str = "\
Examples:
  sudoku-audit infer bank.csv
  sudoku-audit infer levels/ -o audit.toml
  sudoku-audit check --config audit.toml

With that configuration, an input whose columns or size have changed does not pass.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Files, folders, or - for standard input (the default when that is not a terminal)
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,
    /// Where to write; paths in a file start from its folder
    #[arg(long, short, value_name = "FILE", default_value = "-", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    #[command(flatten)]
    input: Flags<InputOptions>,
    #[command(flatten)]
    engine: Flags<EngineOptions>,
}

#[derive(serde::Serialize)]
pub(super) struct Inferred {
    configuration: String,
    warnings: Vec<String>,
}

pub(super) fn run(mut args: Args, matches: &ArgMatches, watch: &Arc<Watch>) -> Result<Status> {
    args.inputs = super::stdio::inputs_or_stdin(&args.inputs);
    let inferred = super::progress::with_progress(true, watch, |_| infer(args, matches, watch, true))?;
    inferred.warnings.iter().for_each(|warning| terminal::warn(warning));
    Ok(Status::Pass)
}

/// Writes the configuration, unless it would go to standard output and `may_print` is false.
pub(super) fn infer(
    args: Args,
    matches: &ArgMatches,
    watch: &Arc<Watch>,
    may_print: bool,
) -> Result<Inferred> {
    let Args { inputs: paths, output, input: Flags(input), engine: Flags(engine) } = args;
    let inputs: Vec<PathBuf> = paths.iter().chain(&input.solutions).cloned().collect();
    Footprint::new(inputs, &input).ensure_harmless([(CONFIGURATION, output.as_path())])?;
    ensure_no_settings(&output)?;
    let out = (may_print || !is_stdout(&output)).then(|| Destination::create(&output)).transpose()?;

    let options = Options { input, engine, ..Options::default() };
    let summary = read(paths.clone(), options.clone(), watch);
    let guesses = guess(&summary, &options, watch)?;
    let passed_over: Vec<&str> =
        summary.ignored.iter().chain(&summary.without_grids).map(String::as_str).collect();
    let folder = output.parent().filter(|_| !is_stdout(&output)).unwrap_or(Path::new(""));
    let command = command_of::<Flags<InputOptions>>();
    let given: Vec<_> = typed(&command, matches).collect();
    let configuration =
        text::configuration(&groups::of(&guesses, &paths, &passed_over), &paths, &given, folder);
    if let Some(mut out) = out {
        out.write(configuration.as_bytes())?;
        out.commit()?;
    }
    let mut warnings = Vec::new();
    for Guess { input, doubt, gaps } in &guesses {
        let guessed = doubt.iter().map(|doubt| format!("{} is a guess", doubt.key));
        for cause in guessed.chain(gaps.iter().map(|gap| gap.cause())) {
            warnings.push(format!("{}: {cause}; see the comments in the configuration", input.origin));
        }
    }
    Ok(Inferred { configuration, warnings })
}

/// Refuses to replace a configuration to which someone has added checks, limits or reports. The job would go on passing
/// without them.
fn ensure_no_settings(output: &Path) -> Result<()> {
    const INFERRED_KEYS: [&str; 7] = ["version", "inputs", "exclude", "input", "dataset", "name", "layout"];
    let text = if output.is_file() { std::fs::read(output).unwrap_or_default() } else { Vec::new() };
    let Ok(old) = decode(&text).parse::<toml::Table>() else { return Ok(()) };
    let datasets = old.get("dataset").and_then(toml::Value::as_array).into_iter().flatten();
    let tables = datasets.filter_map(toml::Value::as_table).chain([&old]);
    match tables.flat_map(toml::Table::keys).find(|key| !INFERRED_KEYS.contains(&key.as_str())) {
        Some(key) => bail!(
            "{}: this would erase your settings, such as `{}`; run infer without -o, and copy the new layout into the file",
            printable_path(output),
            printable(key)
        ),
        None => Ok(()),
    }
}

fn read(paths: Vec<PathBuf>, options: Options, watch: &Arc<Watch>) -> Summary {
    Job::new(vec![Dataset::unnamed(paths, options)])
        .run(&mut Listener { on_finding: Box::new(|_| {}), left: 0 }, watch)
}

/// The best reading of each input. It is an error if some input has none.
fn guess(summary: &Summary, options: &Options, watch: &Arc<Watch>) -> Result<Vec<Guess>> {
    let mut guesses = Guess::all(summary, None);
    for (origin, problem) in &summary.unread {
        let Some(doubt) = problem.doubt.as_deref().filter(|_| Path::new(&origin.path).is_file()) else {
            return Err(problem.clone().at(origin));
        };
        let again = read(vec![origin.label().into()], choose(options.clone(), doubt), watch);
        ensure_read(&again, 0)?;
        guesses.extend(Guess::all(&again, Some(doubt)));
    }
    ensure_read(summary, summary.unread.len()).map(|()| guesses)
}

/// Fails if the audit had more errors than the `settled` ones, which a guess has resolved. Gaps do not count.
fn ensure_read(summary: &Summary, settled: usize) -> Result<()> {
    match summary.failures().nth(settled) {
        Some(error) => bail!("{error}"),
        None => Ok(()),
    }
}

/// The options with the likeliest choice.
fn choose(mut options: Options, Doubt { key, choices, has_rivals }: &Doubt) -> Options {
    let input = &mut options.input;
    let column =
        if *key == Role::Solution.key() { &mut input.solution_column } else { &mut input.puzzle_column };
    *column = choices.first().cloned();
    if *has_rivals {
        input.ignore.extend(choices.iter().skip(1).cloned());
    }
    options
}
