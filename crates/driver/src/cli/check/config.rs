//! The TOML configuration. Its keys are the options of `check`, in tables named after their groups.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;

use toml::Value;

use super::args::Args;
use super::keys::Setting;
use crate::problem::{Result, bail, problem};
use crate::words::{decode, suggestion};

const VERSION: i64 = 1;
const TABLES: [&str; 6] = ["checks", "difficulty", "input", "policy", "output", "engine"];
/// The keys whose entries have names. The command line replaces only an entry of the same name.
const NAMED_ENTRIES: [&str; 3] = ["allow", "grade", "label"];
/// The other keys that take a list.
const LISTS: [&str; 6] = ["inputs", "against", "exclude", "ignore", "report", "variant"];

impl Args {
    /// Adds the configuration's options, if there is one, except those that `is_given` already. A bad key
    /// does not stop the others from being taken, so that the configured reports can show the error.
    pub(super) fn configure(&mut self, is_given: impl Fn(&str) -> bool) -> Result<()> {
        let Some(path) = self.config.clone() else { return Ok(()) };
        self.configure_from(&path, is_given).map_err(|problem| problem.at(path.display()))
    }

    fn configure_from(&mut self, path: &Path, is_given: impl Fn(&str) -> bool) -> Result<()> {
        let (entries, folder) = (read(path)?, path.parent().unwrap_or(Path::new("")));
        let name = |key: &str| key.replace('_', "-");
        let mut configured =
            match self.unset.iter().find(|&unset| entries.iter().all(|(key, _)| name(key) != *unset)) {
                Some(unknown) => {
                    Err(problem!("--unset {unknown} does nothing, since the file does not set it"))
                }
                None => Ok(()),
            };
        let mut seen = HashSet::new();
        for (key, value) in &entries {
            let name = name(key);
            if !seen.insert(name.clone()) {
                configured = configured.and(Err(problem!("`{key}` is set twice; keep one of them")));
            }
            let is_overridden = is_given(&name) && !NAMED_ENTRIES.contains(&name.as_str());
            if !is_overridden && !self.unset.contains(&name) {
                configured =
                    configured.and(setting(key, value).and_then(|setting| self.set(key, &setting, folder)));
            }
        }
        configured
    }
}

fn read(path: &Path) -> Result<Vec<(String, Value)>> {
    let text = decode(&std::fs::read(path)?).trim_start_matches('\u{feff}').to_owned();
    let mut root: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
        problem!("line {line}: {}", error.message())
    })?;
    if let Some(version) = root.remove("version").filter(|version| version.as_integer() != Some(VERSION)) {
        bail!("this configuration has version {version}, and this release reads only version {VERSION}");
    }
    let entries = root.into_iter().flat_map(|(name, value)| match value {
        Value::Table(table) if TABLES.contains(&name.as_str()) => table.into_iter().collect(),
        value => vec![(name, value)],
    });
    Ok(entries.collect())
}

fn setting(key: &str, value: &Value) -> Result<Setting> {
    let text = |value: &Value| match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(_) | Value::Float(_) => Ok(value.to_string()),
        _ => Err(problem!("`{key}` cannot be of the type {}", value.type_str())),
    };
    let has_names = NAMED_ENTRIES.contains(&key);
    let texts: Result<Vec<String>> = match value {
        _ if ["config", "unset"].contains(&key) => bail!("`{key}` belongs on the command line"),
        Value::Boolean(is_set) => return Ok(Setting::Flag(*is_set)),
        Value::Table(entries) if has_names => {
            entries.iter().map(|(name, value)| Ok(format!("{name}={}", text(value)?))).collect()
        }
        Value::Table(_) => bail!("unknown table [{key}]; {}", suggestion(key, TABLES)),
        Value::Array(items) if has_names || LISTS.contains(&key) => {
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
