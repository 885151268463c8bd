//! The configuration that `infer` writes.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use clap::{Arg, ArgAction};
use toml::Value;

use super::groups::Group;
use crate::cli::check::{VERSION, is_path, key_of};
use crate::problem::Doubt;
use crate::source::is_stdin;
use crate::words::{counted, joined, printable};

/// A data set's comments tell of no more gaps than this.
const LISTED_GAPS: usize = 10;

/// `named` and `given` have the inputs and the input options of the command line, and `folder` is where the file will be.
pub(super) fn configuration(
    groups: &[Group<'_>],
    named: &[PathBuf],
    given: &[(&Arg, Vec<&OsStr>)],
    folder: &Path,
) -> String {
    let mut lines = vec![format!("version = {VERSION}")];
    let listed: HashSet<&Path> = groups.iter().flat_map(|group| &group.inputs).map(Path::new).collect();
    if !named.iter().all(|path| listed.contains(path.as_path())) {
        lines.push("\n# Everything in these must be in one of the data sets.".to_owned());
        lines.push(entry("inputs", named.iter().map(|path| from_folder(path, folder)).collect::<Vec<_>>()));
        let filters = given.iter().filter(|(arg, _)| ["exclude", "include"].contains(&key_of(arg)));
        for (arg, globs) in filters {
            let globs: Vec<String> = globs.iter().map(|glob| glob.to_string_lossy().into_owned()).collect();
            lines.push(entry(key_of(arg), globs));
        }
    }
    for group @ Group { name, inputs, guesses } in groups {
        let records = counted(guesses.iter().map(|guess| guess.input.records).sum(), "record");
        let inputs: Vec<String> = inputs.iter().map(|input| from_folder(Path::new(input), folder)).collect();
        lines.push(format!("\n# {records} in {}", counted(guesses.len() as u64, "input")));
        lines.extend(["[[dataset]]".to_owned(), entry("name", name.as_str()), entry("inputs", inputs)]);

        let layout = toml::to_string(&guesses[0].input.layout).unwrap_or_default();
        let is_in_layout = |key: &str| layout.lines().any(|line| line.starts_with(&format!("{key} = ")));
        lines.push(format!("\n[dataset.layout]\n{}", layout.trim_end()));
        let mut input = BTreeMap::<&str, Vec<String>>::new();
        // The layout has only the variant that the input states, to which that of the option is added.
        for (arg, values) in
            given.iter().filter(|(arg, _)| key_of(arg) == "variant" || !is_in_layout(key_of(arg)))
        {
            let text = |value: &&OsStr| {
                if is_path(arg) {
                    from_folder(Path::new(value), folder)
                } else {
                    value.to_string_lossy().into_owned()
                }
            };
            input.insert(key_of(arg), values.iter().map(text).collect());
        }
        if let Some(Doubt { key, choices, has_rivals }) = &guesses[0].doubt {
            lines.push(format!("# {key} is a guess. It could also be:"));
            lines.extend(choices[1..].iter().map(|choice| format!("# {}", entry(key, choice.as_str()))));
            if *has_rivals {
                lines.push(
                    "# Only one of those columns is audited, so the others are ignored below.".to_owned(),
                );
                input.entry("ignore").or_default().extend_from_slice(&choices[1..]);
            }
        }
        let is_list = |key: &str| {
            key == "ignore"
                || given
                    .iter()
                    .any(|(arg, _)| key_of(arg) == key && matches!(arg.get_action(), ArgAction::Append))
        };
        let settings = input
            .into_iter()
            .map(|(key, values)| if is_list(key) { entry(key, values) } else { entry(key, values.concat()) });
        let settings: Vec<String> = settings.chain(comments_on_gaps(group)).collect();
        if !settings.is_empty() {
            lines.push("\n[dataset.input]".to_owned());
        }
        lines.extend(settings);
    }
    lines.join("\n") + "\n"
}

/// What keeps a data set from passing, with the keys that would settle it. That is for the user to decide.
fn comments_on_gaps(group: &Group<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    let mut told = Vec::new();
    for (origin, gap) in
        group.guesses.iter().flat_map(|guess| guess.gaps.iter().map(|gap| (&guess.input.origin, gap)))
    {
        if told.len() < LISTED_GAPS && !told.contains(&gap) {
            told.push(gap);
            lines.push(format!("# {origin} cannot pass: {}.", printable(&gap.cause())));
            let settings = gap.settings().into_iter().map(|(key, value)| {
                if key == "ignore" { entry(key, vec![value]) } else { entry(key, value) }
            });
            lines.extend(settings.map(|setting| format!("# {setting}")));
        }
    }
    lines
}

/// A key with its value, on one line, so that it can stand in a comment too.
fn entry(key: &str, value: impl Into<Value>) -> String {
    // TOML reads JSON's strings, which have no line ends in them.
    let text = |value: &Value| serde_json::json!(value).to_string();
    match value.into() {
        Value::Array(items) => format!("{key} = [{}]", joined(items.iter().map(text), ", ")),
        value => format!("{key} = {}", text(&value)),
    }
}

/// A path from the working folder, as seen from `folder`.
fn from_folder(path: &Path, folder: &Path) -> String {
    let moved = || {
        let here = Path::new(".").canonicalize().ok()?;
        let there = folder.canonicalize().ok()?;
        let target: PathBuf = here.join(path).components().collect();
        let shared = there.components().zip(target.components()).take_while(|(a, b)| a == b).count();
        let up = there.components().skip(shared).map(|_| Component::ParentDir);
        let relative: PathBuf = up.chain(target.components().skip(shared)).collect();
        Some(if shared <= 1 {
            target
        } else if relative.as_os_str().is_empty() {
            ".".into()
        } else {
            relative
        })
    };
    let moved = if path.is_absolute() || is_stdin(path) { None } else { moved() };
    moved.as_deref().unwrap_or(path).to_string_lossy().into_owned()
}
