//! Options by name, as the command line, a configuration and Python's keywords give them.
//!
//! Each becomes words of a command line, and clap parses those. So an option is declared only where clap derives it.

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};

use crate::plan::Report;
use crate::problem::{Problem, Result, problem};
use crate::source::is_stdin;
use crate::words::{joined, printable, suggestion};

/// The key of the arguments that have no option before them.
pub(in crate::cli) const INPUTS: &str = "inputs";
/// The keys whose entries have names. Only an entry of the same name replaces another.
pub(in crate::cli) const NAMED_ENTRIES: [&str; 3] = ["allow", "grade", "label"];

/// The value of a key.
pub enum Setting {
    /// True or false.
    Flag(bool),
    /// One text for each time that the option would be typed.
    Texts(Vec<OsString>),
}

/// The words of each option that is set. A flag that is set to false has none.
#[derive(Clone, Default)]
pub(in crate::cli) struct Settings(BTreeMap<String, Vec<OsString>>);

pub(in crate::cli) fn command_of<T: clap::Args>() -> Command {
    T::augment_args(Command::new("").no_binary_name(true))
}

pub(in crate::cli) fn key_of(arg: &Arg) -> &str {
    arg.get_long().unwrap_or(arg.get_id().as_str())
}

/// The option that a key names. A key may have `_` for `-`.
pub(in crate::cli) fn find<'c>(command: &'c Command, key: &str) -> Result<&'c Arg> {
    command.get_arguments().find(|arg| key_of(arg) == key.replace('_', "-")).ok_or_else(|| {
        let known = command.get_arguments().filter(|arg| !arg.is_hide_set()).map(key_of);
        problem!("unknown key `{key}`; {}", suggestion(key, known))
    })
}

/// The options that a command line has, each with its values.
pub(in crate::cli) fn typed<'a>(
    command: &'a Command,
    matches: &'a ArgMatches,
) -> impl Iterator<Item = (&'a Arg, Vec<&'a OsStr>)> {
    let is_typed = |arg: &&Arg| matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine);
    command
        .get_arguments()
        .filter(is_typed)
        .map(|arg| (arg, matches.get_raw(arg.get_id().as_str()).into_iter().flatten().collect()))
}

impl Settings {
    pub fn typed(command: &Command, matches: &ArgMatches) -> Settings {
        let words = |(arg, values): (&Arg, Vec<&OsStr>)| {
            (key_of(arg).to_owned(), values.into_iter().map(|value| word(arg, value)).collect())
        };
        Settings(typed(command, matches).map(words).collect())
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn ignores(&self, column: &str) -> bool {
        self.0.get("ignore").is_some_and(|words| words.contains(&format!("--ignore={column}").into()))
    }

    pub fn remove(&mut self, key: &str) {
        self.0.remove(key);
    }

    /// Relative paths start from `folder`. A key with a bad value is left as it was.
    pub fn set(&mut self, command: &Command, key: &str, setting: &Setting, folder: &Path) -> Result<()> {
        let arg = find(command, key)?;
        let words = values(arg, setting).and_then(|values| {
            let checked =
                |value: &OsString| ensure_valid(arg, value).map(|()| word(arg, &located(arg, value, folder)));
            values.iter().map(checked).collect()
        });
        self.0.insert(key_of(arg).to_owned(), words.map_err(|why| problem!("`{key}`: {}", printable(&why)))?);
        Ok(())
    }

    /// These settings, overridden by those of `stronger`.
    pub fn under(mut self, stronger: &Settings) -> Settings {
        for (key, words) in &stronger.0 {
            let own = self.0.entry(key.clone()).or_default();
            // The last entry of a name wins.
            if !NAMED_ENTRIES.contains(&key.as_str()) {
                own.clear();
            }
            own.extend_from_slice(words);
        }
        self
    }

    pub fn matches<T: clap::Args>(&self) -> Result<ArgMatches> {
        let options = self.0.iter().filter(|(key, _)| *key != INPUTS).flat_map(|(_, words)| words);
        let end = OsString::from("--");
        let words = options.chain([&end]).chain(self.0.get(INPUTS).into_iter().flatten());
        command_of::<T>().try_get_matches_from(words).map_err(first_paragraph)
    }

    pub fn parse<T: clap::Args>(&self) -> Result<T> {
        T::from_arg_matches(&self.matches::<T>()?).map_err(first_paragraph)
    }
}

fn first_paragraph(error: clap::Error) -> Problem {
    let text = error.to_string();
    let lines = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
    problem!("{}", joined(lines.map(str::trim), " "))
}

fn word(arg: &Arg, value: &OsStr) -> OsString {
    match arg.get_long() {
        None => value.to_owned(),
        Some(long) if !arg.get_action().takes_values() => format!("--{long}").into(),
        Some(long) => [format!("--{long}=").as_ref(), value].into_iter().collect(),
    }
}

/// One value for each time that the option would be typed.
fn values(arg: &Arg, setting: &Setting) -> Result<Vec<OsString>, String> {
    let action = arg.get_action();
    let key = key_of(arg);
    match setting {
        Setting::Flag(is_set) if key == "header" => Ok(vec![is_set.to_string().into()]),
        Setting::Flag(is_set) if key == "symmetric" || !action.takes_values() => {
            // `any` is what `--symmetric` means by itself. For a flag, `word` drops the value.
            Ok(if *is_set { vec!["any".into()] } else { Vec::new() })
        }
        Setting::Flag(_) => Err("it takes a value, and not true or false".to_owned()),
        Setting::Texts(_) if !action.takes_values() => Err("it must be true or false".to_owned()),
        Setting::Texts(texts) if texts.len() <= 1 || matches!(action, ArgAction::Append) => Ok(texts.clone()),
        Setting::Texts(texts) if key == "variant" => Ok(vec![texts.join(OsStr::new(","))]),
        Setting::Texts(_) => Err("it takes one value, and not a list".to_owned()),
    }
}

fn ensure_valid(arg: &Arg, value: &OsStr) -> Result<(), String> {
    if !arg.get_action().takes_values() {
        return Ok(());
    }
    let alone = Arg::new("value")
        .value_parser(arg.get_value_parser().clone())
        .value_delimiter(arg.get_value_delimiter());
    let Err(error) =
        Command::new("").no_binary_name(true).arg(alone).try_get_matches_from([OsStr::new("--"), value])
    else {
        return Ok(());
    };
    let choices = arg.get_possible_values();
    let why = match error.source() {
        _ if key_of(arg) == "header" => "give yes or no".to_owned(),
        Some(cause) => cause.to_string(),
        None if error.kind() == ErrorKind::InvalidUtf8 => "it is not UTF-8".to_owned(),
        None if choices.is_empty() => "it is empty".to_owned(),
        None => format!("the choices are {}", joined(choices.iter().map(|choice| choice.get_name()), ", ")),
    };
    Err(format!("invalid value '{}': {why}", value.display()))
}

pub(in crate::cli) fn is_path(arg: &Arg) -> bool {
    matches!(arg.get_value_hint(), ValueHint::AnyPath | ValueHint::FilePath)
}

/// A value as seen from the working folder, if it is a path from `folder`.
fn located(arg: &Arg, value: &OsStr, folder: &Path) -> OsString {
    if !is_path(arg) {
        return value.to_owned();
    }
    // A report may have its kind before its path.
    let path = match Report::new(value) {
        Ok(report) if key_of(arg) == "report" => report.path,
        _ => value.into(),
    };
    let kind = value.to_str().zip(path.to_str()).and_then(|(whole, path)| whole.strip_suffix(path));
    let mut located = OsString::from(kind.unwrap_or_default());
    located.push(if is_stdin(&path) { path } else { folder.join(path) });
    located
}
