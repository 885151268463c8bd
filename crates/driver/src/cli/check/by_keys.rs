//! Commands whose options come as keys, as Python's do.

use std::path::Path;
use std::sync::Arc;

use super::args::{Args, DEFAULT_SHOWN};
use super::keys::Setting;
use crate::audit::Listener;
use crate::finding::Finding;
use crate::index::{self, AddOptions};
use crate::options::{Checks, Options};
use crate::output::report;
use crate::problem::ProblemKind;
use crate::watch::Watch;

/// Runs `check`, `index add` or `index info` with the options that these keys name, without printing and
/// without touching signals. It returns the result as JSON, or why the options are refused.
pub fn run_by_keys(command: &str, keys: &[(String, Setting)], watch: &Arc<Watch>) -> Result<String, String> {
    let mut args = Args::default();
    for (key, setting) in keys {
        args.set(key, setting, Path::new("")).map_err(|problem| problem.to_string())?;
    }
    if command == "check" {
        check_by_keys(args, keys, watch)
    } else {
        index_by_keys(command, args, keys, watch)
    }
}

/// The first input is the index. A failure is an object with the key `error`.
fn index_by_keys(
    command: &str,
    args: Args,
    keys: &[(String, Setting)],
    watch: &Arc<Watch>,
) -> Result<String, String> {
    let known = <AddOptions as clap::Args>::augment_args(clap::Command::new("add"));
    let is_known =
        |key: &str| key == "inputs" || known.get_arguments().any(|arg| arg.get_long() == Some(key));
    if let Some((key, _)) = keys.iter().find(|(key, _)| !is_known(&key.replace('_', "-"))) {
        return Err(format!("`{key}` is an option of an audit, and does nothing for an index"));
    }
    let Options { checks, input, engine, .. } = args.options;
    let Checks { matching, allow_partial_reference, max_steps, .. } = checks;
    let options = AddOptions { matching, allow_partial_reference, max_steps, input, engine };
    let result = match (command, args.inputs.split_first().ok_or("no index is named")?) {
        ("index add", (path, inputs)) => {
            index::add_watched(path, inputs, &options, watch).map(|added| report::json(&added))
        }
        (_, (path, _)) => index::info_watched(path, watch).map(|info| report::json(&info)),
    };
    Ok(result.unwrap_or_else(|problem| serde_json::json!({"error": problem.to_string()}).to_string()))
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
        None => Ok(report::json(&(summary, examples))),
    }
}
