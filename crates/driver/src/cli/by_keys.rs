//! Commands whose options come as keys, as Python's do.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::check::{Args, Configured, DEFAULT_SHOWN, Setting, Settings, command_of, find};
use super::{export, infer, split};
use crate::audit::Listener;
use crate::export::export_watched;
use crate::index::{self, AddOptions};
use crate::options::{Flags, HasFlags};
use crate::output::json;
use crate::problem::{ProblemKind, Result, bail, problem};
use crate::results::finding::Finding;
use crate::split::split_watched;
use crate::stats::{StatsOptions, describe_watched};
use crate::watch::Watch;

#[derive(clap::Args)]
struct WithInputs<T: HasFlags> {
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    options: Flags<T>,
}

/// Runs a command, such as `check` or `index add`, with the options that these keys name, without printing and
/// without touching signals. It returns the result as JSON, or why the options are refused.
pub fn run_by_keys(command: &str, keys: &[(String, Setting)], watch: &Arc<Watch>) -> Result<String, String> {
    let result = match command {
        "check" => check(keys, watch),
        "stats" => stats(keys, watch),
        "export" => export(keys, watch),
        "split" => split(keys, watch),
        "infer" => infer(keys, watch),
        _ => index(command, keys, watch),
    };
    result.map_err(|problem| problem.to_string())
}

/// `what` names the command in a message.
fn settings<T: clap::Args>(keys: &[(String, Setting)], what: &str) -> Result<Settings> {
    let command = command_of::<T>();
    let mut settings = Settings::default();
    for (key, setting) in keys {
        if find(&command, key).is_err() && find(&command_of::<Args>(), key).is_ok() {
            bail!("`{key}` is an option of an audit, and does nothing for {what}");
        }
        settings.set(&command, key, setting, Path::new(""))?;
    }
    // Mapping needs a handler for SIGBUS, and a library must not own signals.
    settings.set(&command, "no-mmap", &Setting::Flag(true), Path::new(""))?;
    Ok(settings)
}

/// A failure is an object with the key `error`, unless the options are to blame.
fn or_error(result: Result<String>) -> Result<String> {
    result.or_else(|problem| match problem.kind {
        ProblemKind::Usage => Err(problem),
        _ => Ok(serde_json::json!({"error": problem.to_string()}).to_string()),
    })
}

fn export(keys: &[(String, Setting)], watch: &Arc<Watch>) -> Result<String> {
    let export::Args { inputs, output, options } = settings::<export::Args>(keys, "an export")?.parse()?;
    or_error(export_watched(&inputs, &output, &options, watch, None).map(|exported| json(&exported)))
}

fn split(keys: &[(String, Setting)], watch: &Arc<Watch>) -> Result<String> {
    let split::Args { inputs, output, options, .. } = settings::<split::Args>(keys, "a split")?.parse()?;
    or_error(split_watched(&inputs, &output, &options, watch).map(|parts| json(&parts)))
}

fn infer(keys: &[(String, Setting)], watch: &Arc<Watch>) -> Result<String> {
    let matches = settings::<infer::Args>(keys, "infer")?.matches::<infer::Args>()?;
    let args = <infer::Args as clap::FromArgMatches>::from_arg_matches(&matches)
        .map_err(|error| problem!("{error}"))?;
    or_error(infer::infer(args, &matches, watch, false).map(|inferred| json(&inferred)))
}

fn stats(keys: &[(String, Setting)], watch: &Arc<Watch>) -> Result<String> {
    type Stats = WithInputs<StatsOptions>;
    let Stats { inputs, options } = settings::<Stats>(keys, "stats")?.parse()?;
    or_error(describe_watched(&inputs, &options, watch).map(|stats| json(&stats)))
}

/// The first input is the index.
fn index(command: &str, keys: &[(String, Setting)], watch: &Arc<Watch>) -> Result<String> {
    type Add = WithInputs<AddOptions>;
    let Add { inputs, options } = settings::<Add>(keys, "an index")?.parse()?;
    let (path, inputs) = inputs.split_first().ok_or_else(|| problem!("no index is named"))?;
    or_error(match command {
        "index add" => index::add_watched(path, inputs, &options, watch).map(|added| json(&added)),
        _ => index::info_watched(path, watch).map(|info| json(&info)),
    })
}

/// The result is the summary and the first new findings.
fn check(keys: &[(String, Setting)], watch: &Arc<Watch>) -> Result<String> {
    let given = settings::<Args>(keys, "an audit")?;
    if given.has("unset") && !given.has("config") {
        bail!("`unset` needs `config`");
    }
    let configured = Configured::new(given.parse()?, &given);
    let mut examples = Vec::new();
    let keep = |finding: &Finding| {
        if !finding.known {
            examples.push(finding.clone());
        }
    };
    let left = configured.args.display.max_shown.unwrap_or(DEFAULT_SHOWN);
    let summary = configured.job().run(&mut Listener { on_finding: Box::new(keep), left }, watch);
    match summary.error_of_kind(ProblemKind::Clash) {
        Some(clash) => bail!("{clash}"),
        None => Ok(json(&(summary, examples))),
    }
}
