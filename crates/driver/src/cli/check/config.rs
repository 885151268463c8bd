//! The TOML configuration. Its keys are the options of `check`, in tables named after their groups.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, Command};
use toml::{Table, Value};

use super::settings::{INPUTS, NAMED_ENTRIES, Setting, Settings, find, key_of};
use crate::audit::in_dataset;
use crate::layout::Layout;
use crate::problem::{Problem, Result, bail, problem};
use crate::words::{decode, quoted, suggestion};

pub(in crate::cli) const VERSION: i64 = 1;
const TABLES: [&str; 6] = ["checks", "difficulty", "input", "policy", "output", "engine"];
/// The groups whose options hold for the whole run.
const NOT_FOR_DATASETS: [&str; 2] = ["Output", "Engine"];

#[derive(Default)]
pub(super) struct Config {
    pub settings: Settings,
    pub datasets: Vec<DatasetConfig>,
    /// The first thing that is wrong with it. The other keys are still taken, so that its reports can show the error.
    pub fault: Option<Problem>,
}

/// One `[[dataset]]`.
pub(super) struct DatasetConfig {
    pub name: String,
    pub settings: Settings,
    /// The whole `[dataset.layout]`, including the keys that are options too.
    pub layout: Option<Table>,
}

/// Reads the keys of one file.
struct Reader<'a> {
    command: &'a Command,
    folder: &'a Path,
    unset: &'a [String],
    seen: HashSet<String>,
}

impl Config {
    /// Leaves out the keys that `unset` names.
    pub fn read(path: &Path, command: &Command, unset: &[String]) -> Config {
        let mut reader =
            Reader { command, folder: path.parent().unwrap_or(Path::new("")), unset, seen: HashSet::new() };
        let mut config = Config::default();
        let read = parse(path).and_then(|root| reader.read(root, &mut config));
        Config { fault: read.err().map(|problem| problem.at(path.display())), ..config }
    }
}

fn parse(path: &Path) -> Result<Table> {
    let text = decode(&std::fs::read(path)?).trim_start_matches('\u{feff}').to_owned();
    let mut root: Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
        problem!("line {line}: {}", error.message())
    })?;
    if let Some(version) = root.remove("version").filter(|version| version.as_integer() != Some(VERSION)) {
        bail!("this configuration has version {version}, and this release reads only version {VERSION}");
    }
    Ok(root)
}

impl Reader<'_> {
    fn read(&mut self, mut root: Table, config: &mut Config) -> Result<()> {
        let datasets = root.remove("dataset");
        self.set_all(root, &mut config.settings)?;
        let datasets = match datasets {
            None => Vec::new(),
            Some(Value::Array(datasets)) => datasets,
            Some(_) => bail!("each data set starts with [[dataset]], in double brackets"),
        };
        for (number, dataset) in (1..).zip(datasets) {
            let Value::Table(mut table) = dataset else { bail!("each data set starts with [[dataset]]") };
            let name = match table.remove("name") {
                Some(Value::String(name)) if !name.is_empty() => name,
                _ => bail!("data set {number} needs a `name`, in quotes"),
            };
            if config.datasets.iter().any(|earlier| earlier.name == name) {
                bail!("two data sets are called {}", quoted(name.as_bytes()));
            }
            config.datasets.push(self.dataset(name.clone(), table).map_err(in_dataset(Some(&name)))?);
        }
        match self.unset.iter().find(|&unset| !self.seen.contains(unset)) {
            Some(unknown) => bail!("--unset {unknown} does nothing, since the file does not set it"),
            None => Ok(()),
        }
    }

    fn dataset(&mut self, name: String, mut table: Table) -> Result<DatasetConfig> {
        let layout = match table.remove("layout") {
            None => None,
            Some(Value::Table(layout)) => {
                Some(layout.into_iter().map(|(key, value)| (key.replace('_', "-"), value)).collect())
            }
            Some(_) => bail!("`layout` must be a table, under [dataset.layout]"),
        };
        for (key, _) in entries(table.clone()) {
            if find(self.command, &key).is_ok_and(is_for_whole_run) {
                bail!("`{key}` holds for the whole run, so it belongs above the first [[dataset]]");
            }
        }
        let mut settings = Settings::default();
        self.set_all(table, &mut settings)?;
        if !settings.has(INPUTS) {
            bail!("it has no `inputs`");
        }
        let layout = layout.map(|mut layout: Table| {
            self.seen.extend(layout.keys().cloned());
            layout.retain(|key, _| !self.unset.iter().any(|unset| unset == key));
            layout
        });
        Ok(DatasetConfig { name, settings, layout })
    }

    /// Returns the first error, but sets the keys after it too.
    fn set_all(&mut self, table: Table, settings: &mut Settings) -> Result<()> {
        let mut outcome = Ok(());
        let mut own = HashSet::new();
        for (key, value) in entries(table) {
            let name = key.replace('_', "-");
            if !own.insert(name.clone()) {
                outcome = outcome.and(Err(problem!("`{key}` is set twice; keep one of them")));
            } else if !self.unset.contains(&name) {
                let set = setting(&key, &value)
                    .and_then(|setting| settings.set(self.command, &key, &setting, self.folder));
                outcome = outcome.and(set);
            }
        }
        self.seen.extend(own);
        outcome
    }
}

fn is_for_whole_run(arg: &Arg) -> bool {
    ["history", "accept-changes"].contains(&key_of(arg))
        || arg.get_help_heading().is_some_and(|group| NOT_FOR_DATASETS.contains(&group))
}

/// The keys of a table and of the groups in it.
fn entries(table: Table) -> impl Iterator<Item = (String, Value)> {
    table.into_iter().flat_map(|(name, value)| match value {
        Value::Table(table) if TABLES.contains(&name.as_str()) => table.into_iter().collect(),
        value => vec![(name, value)],
    })
}

/// A `[dataset.layout]` as data, and its keys that are options. `stronger` has the options that replace those.
pub(super) fn layout(mut table: Table, command: &Command, stronger: &Settings) -> Result<(Layout, Settings)> {
    let mut settings = Settings::default();
    for (key, value) in table.iter_mut() {
        if key.ends_with("-column") && value.as_str().is_some_and(|column| stronger.ignores(column)) {
            *value = "none".into();
        }
        if find(command, key).is_ok() && !stronger.has(key) {
            settings.set(command, key, &setting(key, value)?, Path::new(""))?;
        }
        if key.ends_with("-column")
            && let Value::Integer(number) = value
        {
            *value = number.to_string().into();
        }
    }
    table.retain(|key, value| !stronger.has(key) && (key, value.as_str()) != ("size", Some("any")));
    let layout = table.try_into().map_err(|error: toml::de::Error| {
        problem!("[dataset.layout]: {}", error.to_string().trim().replace('\n', " "))
    })?;
    Ok((layout, settings))
}

fn setting(key: &str, value: &Value) -> Result<Setting> {
    let text = |value: &Value| match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(_) | Value::Float(_) => Ok(value.to_string()),
        _ => Err(problem!("`{key}` takes text or a number, and not a TOML {}", value.type_str())),
    };
    let texts: Result<Vec<String>> = match value {
        _ if ["config", "unset"].contains(&key) => bail!("`{key}` belongs on the command line"),
        Value::Boolean(is_set) => return Ok(Setting::Flag(*is_set)),
        Value::Table(entries) if NAMED_ENTRIES.contains(&key) => {
            entries.iter().map(|(name, value)| Ok(format!("{name}={}", text(value)?))).collect()
        }
        Value::Table(_) => bail!("unknown table [{key}]; {}", suggestion(key, TABLES)),
        Value::Array(items) => {
            let item = |item| match setting(key, item)? {
                Setting::Texts(texts) => Ok(texts),
                Setting::Flag(_) => text(item).map(|text| vec![text.into()]),
            };
            return Ok(Setting::Texts(items.iter().map(item).collect::<Result<Vec<_>>>()?.concat()));
        }
        _ => text(value).map(|text| vec![text]),
    };
    Ok(Setting::Texts(texts?.into_iter().map(OsString::from).collect()))
}
