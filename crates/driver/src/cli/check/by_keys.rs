//! Commands whose options come as keys, as Python's do.

use std::path::Path;
use std::sync::Arc;

use super::args::{Args, DEFAULT_SHOWN};
use super::keys::{Setting, set_for_stats};
use crate::audit::Listener;
use crate::finding::Finding;
use crate::index::{self, AddOptions};
use crate::options::{Checks, EngineOptions, Options};
use crate::output::json;
use crate::problem::{Problem, ProblemKind};
use crate::stats::{StatsOptions, describe_watched};
use crate::watch::Watch;

/// Runs `check`, `stats`, `index add` or `index info` with the options that these keys name, without printing and
/// without touching signals. It returns the result as JSON, or why the options are refused.
pub fn run_by_keys(command: &str, keys: &[(String, Setting)], watch: &Arc<Watch>) -> Result<String, String> {
    let (mut args, mut stats) = (Args::default(), StatsOptions::default());
    for (key, setting) in keys {
        if command == "stats"
            && set_for_stats(&mut stats, key, setting).map_err(|why| format!("`{key}`: {why}"))?
        {
            continue;
        }
        args.set(key, setting, Path::new("")).map_err(|problem| problem.to_string())?;
    }
    match command {
        "check" => check_by_keys(args, keys, watch),
        "stats" => stats_by_keys(args, stats, keys, watch),
        _ => index_by_keys(command, args, keys, watch),
    }
}

/// Refuses the keys that are no option of `T`.
fn ensure_known<T: clap::Args>(keys: &[(String, Setting)], what: &str) -> Result<(), String> {
    let known = T::augment_args(clap::Command::new(""));
    let is_known =
        |key: &str| key == "inputs" || known.get_arguments().any(|arg| arg.get_long() == Some(key));
    let unknown = keys.iter().find(|(key, _)| !is_known(&key.replace('_', "-")));
    unknown.map_or(Ok(()), |(key, _)| {
        Err(format!("`{key}` is an option of an audit, and does nothing for {what}"))
    })
}

/// A failure is an object with the key `error`.
fn or_error(result: Result<String, Problem>) -> Result<String, String> {
    Ok(result.unwrap_or_else(|problem| serde_json::json!({"error": problem.to_string()}).to_string()))
}

fn stats_by_keys(
    args: Args,
    own: StatsOptions,
    keys: &[(String, Setting)],
    watch: &Arc<Watch>,
) -> Result<String, String> {
    ensure_known::<StatsOptions>(keys, "stats")?;
    let Options { checks: Checks { matching, scale, max_steps, .. }, input, engine, output, .. } =
        args.options;
    let options = StatsOptions {
        matching,
        scale,
        max_steps,
        input,
        engine: EngineOptions { mmap: false, ..engine },
        report: output.report,
        ..own
    };
    or_error(describe_watched(&args.inputs, &options, watch).map(|stats| json(&stats)))
}

/// The first input is the index.
fn index_by_keys(
    command: &str,
    args: Args,
    keys: &[(String, Setting)],
    watch: &Arc<Watch>,
) -> Result<String, String> {
    ensure_known::<AddOptions>(keys, "an index")?;
    let Options { checks, input, engine, .. } = args.options;
    let Checks { matching, allow_partial_reference, max_steps, .. } = checks;
    let options = AddOptions { matching, allow_partial_reference, max_steps, input, engine };
    let result = match (command, args.inputs.split_first().ok_or("no index is named")?) {
        ("index add", (path, inputs)) => {
            index::add_watched(path, inputs, &options, watch).map(|added| json(&added))
        }
        (_, (path, _)) => index::info_watched(path, watch).map(|info| json(&info)),
    };
    or_error(result)
}

/// The result is the summary and the first new findings.
fn check_by_keys(mut args: Args, keys: &[(String, Setting)], watch: &Arc<Watch>) -> Result<String, String> {
    if args.config.is_none() && !args.unset.is_empty() {
        return Err("`unset` needs `config`".to_owned());
    }
    let fault = args.configure(|name| keys.iter().any(|(key, _)| key.replace('_', "-") == name)).err();
    // Mapping needs a handler for SIGBUS, and a library must not own signals.
    args.options.engine.mmap = false;

    let mut examples = Vec::new();
    let keep = |finding: &Finding| examples.extend((!finding.known).then(|| finding.clone()));
    let mut listener =
        Listener { on_finding: Box::new(keep), left: args.display.max_shown.unwrap_or(DEFAULT_SHOWN) };
    let summary = args.job(fault).run(&mut listener, watch);
    drop(listener);
    match summary.error_of_kind(ProblemKind::Clash) {
        Some(clash) => Err(clash.to_owned()),
        None => Ok(json(&(summary, examples))),
    }
}
