//! The TOML configuration. Its keys are the options of `check`, in tables named after their groups,
//! so it is turned into arguments and meets the same parser.

use std::ffi::OsString;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, ValueHint};
use toml::Value;

use crate::problem::{Result, bail, problem};
use crate::sink::report::Report;
use crate::words::{decode, suggestion};

const VERSION: i64 = 1;
const TABLES: [&str; 5] = ["checks", "input", "policy", "output", "engine"];

fn key_of(arg: &Arg) -> &str {
    arg.get_long().unwrap_or(arg.get_id().as_str())
}

/// The arguments that the file and the command line amount to together.
pub(super) fn merge(
    path: &Path,
    command: &Command,
    given: &ArgMatches,
    unset: &[String],
) -> Result<Vec<OsString>> {
    let settings = read(path, command)?;
    if let Some(unknown) = unset.iter().find(|key| !settings.iter().any(|(arg, _)| key_of(arg) == *key)) {
        bail!("--unset {unknown} does nothing, since the file does not set it");
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    let (mut options, mut inputs) = (Vec::new(), vec![OsString::from("--")]);
    for arg in command.get_arguments() {
        let is_given = given.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine);
        // A limit on the command line replaces only the file's limit on the same code.
        let is_overridden =
            (is_given && key_of(arg) != "allow") || unset.iter().any(|key| key == key_of(arg));
        let mut values = Vec::new();
        for (_, value) in settings.iter().filter(|(set, _)| set.get_id() == arg.get_id() && !is_overridden) {
            values.extend(texts(arg, value)?.iter().map(|text| locate(arg, text, folder)));
        }
        values.extend(
            given
                .get_raw(arg.get_id().as_str())
                .filter(|_| is_given)
                .into_iter()
                .flatten()
                .map(OsString::from),
        );
        for value in values {
            let mut option = OsString::from(format!("--{}", key_of(arg)));
            if arg.get_action().takes_values() {
                option.extend([OsString::from("="), value.clone()]);
            }
            if arg.is_positional() { inputs.push(value) } else { options.push(option) }
        }
    }
    Ok([options, inputs].concat())
}

fn read<'a>(path: &Path, command: &'a Command) -> Result<Vec<(&'a Arg, Value)>> {
    let text = decode(&std::fs::read(path)?).trim_start_matches('\u{feff}').to_owned();
    let mut root: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
        problem!("line {line}: {}", error.message())
    })?;
    if let Some(version) = root.remove("version").filter(|version| version.as_integer() != Some(VERSION)) {
        bail!("this configuration has version {version}, and this release reads only version {VERSION}");
    }
    let known = || {
        command
            .get_arguments()
            .filter(|arg| !arg.is_hide_set() && !["config", "unset"].contains(&key_of(arg)))
    };
    let mut settings = Vec::new();
    for (name, value) in root {
        let entries = match value {
            Value::Table(table) if TABLES.contains(&name.as_str()) => table,
            Value::Table(_) if name != "allow" => {
                bail!("unknown table [{name}]; {}", suggestion(&name, TABLES))
            }
            value => toml::Table::from_iter([(name, value)]),
        };
        for (key, value) in entries {
            let arg = known().find(|arg| key_of(arg) == key.replace('_', "-"));
            settings.push((
                arg.ok_or_else(|| {
                    problem!("unknown key `{key}`; {}", suggestion(&key, known().map(key_of)))
                })?,
                value,
            ));
        }
    }
    Ok(settings)
}

/// One text for each time that the option would be typed.
fn texts(arg: &Arg, value: &Value) -> Result<Vec<String>> {
    let key = key_of(arg);
    Ok(match value {
        Value::Boolean(is_set) if !arg.get_action().takes_values() => {
            is_set.then(String::new).into_iter().collect()
        }
        _ if !arg.get_action().takes_values() => bail!("`{key}` must be true or false"),
        Value::String(text) => vec![text.clone()],
        Value::Integer(_) | Value::Float(_) => vec![value.to_string()],
        Value::Boolean(_) if key == "header" => vec![value.to_string()],
        Value::Array(items) if matches!(arg.get_action(), clap::ArgAction::Append) => {
            items.iter().map(|item| texts(arg, item)).collect::<Result<Vec<_>>>()?.concat()
        }
        Value::Table(limits) if key == "allow" => {
            let limit =
                |(code, amount): (&String, &Value)| Ok(format!("{code}={}", texts(arg, amount)?.concat()));
            limits.iter().map(limit).collect::<Result<_>>()?
        }
        _ => bail!("`{key}` cannot be of the type {}", value.type_str()),
    })
}

/// Makes a path relative to the file's folder.
fn locate(arg: &Arg, text: &str, folder: &Path) -> OsString {
    let has_kind = key_of(arg) == "report"
        && Report::parse(text.into()).is_ok_and(|report| report.path != Path::new(text));
    let (kind, path) = text.split_at(text.find(':').filter(|_| has_kind).map_or(0, |colon| colon + 1));
    let is_path = matches!(arg.get_value_hint(), ValueHint::AnyPath | ValueHint::FilePath) && path != "-";
    OsString::from_iter([kind.into(), if is_path { folder.join(path).into_os_string() } else { path.into() }])
}
