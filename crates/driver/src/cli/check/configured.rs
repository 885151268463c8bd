//! The data sets that the options and a configuration ask for together.
//!
//! The command line is strongest. Then come a data set's own tables, its layout, and the top of the file.

use std::path::{Path, PathBuf};

use clap::Command;

use super::args::Args;
use super::config::{self, Config, DatasetConfig};
use super::settings::{INPUTS, Settings, command_of};
use crate::audit::{Dataset, Job, in_dataset};
use crate::options::{Flags, Options};
use crate::problem::{Problem, Result, bail, problem};
use crate::source::expand;
use crate::words::printable_path;

pub(in crate::cli) struct Configured {
    /// What holds for the whole run.
    pub args: Args,
    /// There is at least one.
    pub datasets: Vec<Dataset>,
    pub fault: Option<Problem>,
}

impl Configured {
    /// `args` is what `given` parses to.
    pub fn new(args: Args, given: &Settings) -> Configured {
        let Some(path) = args.config.clone() else { return Configured::alone(args, None) };
        let command = command_of::<Args>();
        let Config { settings, datasets, fault } = Config::read(&path, &command, &args.unset);
        let all: Args = match settings.clone().under(given).parse() {
            Ok(all) => all,
            Err(problem) => return Configured::alone(args, fault.or(Some(problem))),
        };
        if datasets.is_empty() || fault.is_some() {
            return Configured::alone(all, fault);
        }
        let one = |config: DatasetConfig| {
            let name = config.name.clone();
            dataset(config, &settings, given, &command).map_err(in_dataset(Some(&name)))
        };
        let datasets = datasets
            .into_iter()
            .map(one)
            .collect::<Result<_>>()
            .and_then(|datasets| narrowed(datasets, &args.inputs));
        match datasets {
            Ok(datasets) => Configured { args: all, datasets, fault: None },
            Err(problem) => Configured::alone(all, Some(problem.at(path.display()))),
        }
    }

    fn alone(args: Args, fault: Option<Problem>) -> Configured {
        Configured {
            datasets: vec![Dataset::unnamed(args.inputs.clone(), args.options.0.clone())],
            args,
            fault,
        }
    }

    pub fn job(&self) -> Job<'_> {
        let args = &self.args;
        let mut job = Job::new(self.datasets.clone());
        job.fault = self.fault.clone();
        if job.fault.is_none() && args.display.quiet && args.display.max_shown.is_some() {
            job.fault = Some(problem!("--max-shown does nothing with --quiet"));
        }
        job.config = args.config.as_deref();
        job.prints_json = args.display.json;
        if self.datasets[0].name.is_some() && !args.inputs.is_empty() {
            let mut scope = Dataset::unnamed(expanded(args.inputs.clone()), Options::default());
            scope.options.input.exclude.clone_from(&args.options.input.exclude);
            scope.options.input.include.clone_from(&args.options.input.include);
            job.scope = Some(scope);
        }
        job.shares_duplicates = args.options.checks.duplicates;
        job
    }
}

fn dataset(config: DatasetConfig, top: &Settings, given: &Settings, command: &Command) -> Result<Dataset> {
    let mut given = given.clone();
    given.remove(INPUTS);
    let own = config.settings.under(&given);
    let layout = config.layout.map(|table| config::layout(table, command, &own)).transpose()?;
    let (layout, pinned) = layout.unzip();
    let Args { inputs, options: Flags(options), .. } =
        top.clone().under(&pinned.unwrap_or_default()).under(&own).parse()?;
    Ok(Dataset { name: Some(config.name), inputs: expanded(inputs), options, layout })
}

/// A glob that matches nothing stays, and fails as a missing file does.
fn expanded(patterns: Vec<PathBuf>) -> Vec<PathBuf> {
    patterns.into_iter().flat_map(|pattern| expand(&pattern).unwrap_or(vec![pattern])).collect()
}

/// The data sets with just the inputs that the command line names, if it names any.
fn narrowed(mut datasets: Vec<Dataset>, named: &[PathBuf]) -> Result<Vec<Dataset>> {
    if named.is_empty() {
        return Ok(datasets);
    }
    if let [only] = &mut datasets[..] {
        only.inputs = named.to_vec();
        return Ok(datasets);
    }
    let named: Vec<(&PathBuf, PathBuf)> = named.iter().map(|path| (path, canonical(path))).collect();
    let mut is_found = vec![false; named.len()];
    for dataset in &mut datasets {
        for input in std::mem::take(&mut dataset.inputs) {
            let own = canonical(&input);
            for ((path, asked), is_found) in named.iter().zip(&mut is_found) {
                // If one path lies within the other, the inner one is audited.
                let inner = if asked.starts_with(&own) {
                    Some(*path)
                } else {
                    own.starts_with(asked).then_some(&input)
                };
                *is_found |= inner.is_some();
                dataset.inputs.extend(inner.cloned());
            }
        }
    }
    if let Some(nth) = is_found.iter().position(|is_found| !is_found) {
        bail!("{} is in none of the data sets", printable_path(named[nth].0));
    }
    datasets.retain(|dataset| !dataset.inputs.is_empty());
    Ok(datasets)
}

/// A path without links. `bank.zip!a.txt` becomes `bank.zip/a.txt`, so that a member or a table lies within its file.
fn canonical(path: &Path) -> PathBuf {
    let in_file = || {
        let (file, member) = path.to_str()?.split_once('!')?;
        Some(Path::new(file).canonicalize().ok()?.join(member))
    };
    path.canonicalize().ok().or_else(in_file).unwrap_or_else(|| path.to_owned())
}
