//! Sets the options of `check` by name, as the configuration and Python's keywords do.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::args::Args;
use crate::choices::choice;
use crate::options::{
    Checks, InputOptions, parse_bound, parse_box, parse_bytes, parse_delimiter, parse_kernel, parse_scale,
    parse_sizes, parse_threads, parse_variant,
};
use crate::plan::Report;
use crate::problem::{Result, problem};
use crate::source::is_stdin;
use crate::stats::StatsOptions;
use crate::words::{printable, suggestion};

/// The value of a key.
pub enum Setting {
    /// True or false.
    Flag(bool),
    /// One text for each time that the option would be typed.
    Texts(Vec<OsString>),
}

/// The long name of each option, and `inputs`.
pub(super) fn known() -> Vec<String> {
    let command = Args::command();
    let shown = command.get_arguments().filter(|arg| !arg.is_hide_set());
    shown.map(|arg| arg.get_long().unwrap_or(arg.get_id().as_str()).to_owned()).collect()
}

impl Args {
    /// Relative paths start from `folder`.
    pub(super) fn set(&mut self, key: &str, setting: &Setting, folder: &Path) -> Result<()> {
        match self.assign(&key.replace('_', "-"), &Given { setting, folder }) {
            Ok(true) => Ok(()),
            Ok(false) => {
                Err(problem!("unknown key `{key}`; {}", suggestion(key, known().iter().map(String::as_str))))
            }
            Err(why) => Err(problem!("`{key}`: {}", printable(&why))),
        }
    }

    /// Says whether there is such a key.
    fn assign(&mut self, key: &str, given: &Given<'_>) -> Result<bool, String> {
        let (options, display) = (&mut self.options, &mut self.display);
        let (checks, input, policy) = (&mut options.checks, &mut options.input, &mut options.policy);
        let (engine, output) = (&mut options.engine, &mut options.output);
        match key {
            "inputs" => self.inputs = given.paths()?,
            "config" => self.config = given.path()?,
            "unset" => self.unset = given.all(str::parse)?,

            // The last entry of a name wins, so these go in front of those from the command line.
            "allow" => drop(policy.allow.splice(..0, given.all(str::parse)?)),
            "grade" => drop(checks.grade.splice(..0, given.all(str::parse)?)),
            "label" => drop(output.label.splice(..0, given.all(str::parse)?)),
            "min-records" => policy.min_records = given.one(str::parse)?,
            "baseline" => policy.baseline = given.path()?,
            "fail-fast" => policy.fail_fast = given.flag()?,
            "strict" => policy.strict = given.flag()?,

            "threads" => engine.threads = given.one(parse_threads)?,
            "kernel" => engine.kernel = given.one(parse_kernel)?.unwrap_or_default(),
            "no-mmap" => engine.mmap = !given.flag()?,
            "memory" => engine.memory = given.one(parse_bytes)?,
            "chunk-size" => engine.chunk_size = given.one(parse_bytes)?,

            "findings" => output.findings = given.path()?,
            "report" => output.report = given.reports()?,
            "clean" => output.clean = given.path()?,
            "fix" => output.fix = given.flag()?,
            "rejects" => output.rejects = given.path()?,
            "write-baseline" => output.write_baseline = given.path()?,
            "json" => display.json = given.flag()?,
            "max-shown" => display.max_shown = given.one(str::parse)?,
            "quiet" => display.quiet = given.flag()?,
            "color" => display.color = given.one(choice)?.unwrap_or_default(),
            _ => return Ok(assign_check(checks, key, given)? || assign_input(input, key, given)?),
        }
        Ok(true)
    }
}

fn assign_check(checks: &mut Checks, key: &str, given: &Given<'_>) -> Result<bool, String> {
    match key {
        "complete" => checks.complete = given.flag()?,
        "solvable" => checks.solvable = given.flag()?,
        "unique" => checks.unique = given.flag()?,
        "minimal" => checks.minimal = given.flag()?,
        "max-steps" => checks.max_steps = given.one(str::parse)?,
        "duplicates" => checks.duplicates = given.flag()?,
        "against" => checks.against = given.paths()?,
        "match" => checks.matching = given.one(choice)?,
        "allow-partial-reference" => checks.allow_partial_reference = given.flag()?,
        "symmetric" => {
            checks.symmetric =
                given.flag().map(|is_set| is_set.then(Default::default)).or_else(|_| given.one(choice))?;
        }
        "max-rating" => checks.max_rating = given.one(parse_bound)?,
        "min-rating" => checks.min_rating = given.one(parse_bound)?,
        "rating-column" => checks.rating_column = given.one(str::parse)?,
        "rating-tolerance" => checks.rating_tolerance = given.one(str::parse)?,
        "grade-column" => checks.grade_column = given.one(str::parse)?,
        "scale" => checks.scale = given.one(parse_scale)?,
        _ => return Ok(false),
    }
    Ok(true)
}

fn assign_input(input: &mut InputOptions, key: &str, given: &Given<'_>) -> Result<bool, String> {
    match key {
        "format" => input.format = given.one(choice)?,
        "puzzle-column" => input.puzzle_column = given.one(str::parse)?,
        "solution-column" => input.solution_column = given.one(str::parse)?,
        "id-column" => input.id_column = given.one(str::parse)?,
        "clues-column" => input.clues_column = given.one(str::parse)?,
        "solutions" => input.solutions = given.path()?,
        "ignore" => input.ignore = given.all(str::parse)?,
        "table" => input.table = given.one(str::parse)?,
        "size" => input.sizes = given.one(parse_sizes)?,
        "box" => input.boxes = given.one(parse_box)?,
        "variant" => input.variant = given.all(parse_variant)?.into_iter().reduce(|all, one| all | one),
        "variant-column" => input.variant_column = given.one(str::parse)?,
        "regions" => input.regions = given.one(str::parse)?,
        "regions-column" => input.regions_column = given.one(str::parse)?,
        "symbols" => input.symbols = given.one(choice)?,
        "delimiter" => input.delimiter = given.one(parse_delimiter)?,
        "header" => input.header = given.flag().map(Some).or_else(|_| given.one(yes_or_no))?,
        "encoding" => input.encoding = given.one(choice)?,
        "exclude" => input.exclude = given.all(str::parse)?,
        _ => return Ok(false),
    }
    Ok(true)
}

/// Sets an option that only `stats` has, and says whether there is such a key.
pub(super) fn set_for_stats(
    options: &mut StatsOptions,
    key: &str,
    setting: &Setting,
) -> Result<bool, String> {
    let given = Given { setting, folder: Path::new("") };
    match key.replace('_', "-").as_str() {
        "by" => options.by = given.one(str::parse)?,
        "split" => options.split = given.all(str::parse)?,
        "no-splits" => options.no_splits = given.flag()?,
        "distinct" => options.distinct = given.flag()?,
        "rate" => options.rate = given.flag()?,
        _ => return Ok(false),
    }
    Ok(true)
}

struct Given<'a> {
    setting: &'a Setting,
    folder: &'a Path,
}

impl Given<'_> {
    fn flag(&self) -> Result<bool, String> {
        match self.setting {
            Setting::Flag(is_set) => Ok(*is_set),
            Setting::Texts(_) => Err("it must be true or false".to_owned()),
        }
    }

    fn texts(&self) -> Result<&[OsString], String> {
        match self.setting {
            Setting::Flag(_) => Err("it takes a value, and not true or false".to_owned()),
            Setting::Texts(texts) => Ok(texts),
        }
    }

    fn all<T, E: Display>(&self, parse: impl Fn(&str) -> Result<T, E>) -> Result<Vec<T>, String> {
        let parse = |text: &OsString| {
            let text = text.to_string_lossy();
            parse(&text).map_err(|why| format!("invalid value '{text}': {why}"))
        };
        self.texts()?.iter().map(parse).collect()
    }

    fn one<T, E: Display>(&self, parse: impl Fn(&str) -> Result<T, E>) -> Result<Option<T>, String> {
        only(self.all(parse)?)
    }

    fn path(&self) -> Result<Option<PathBuf>, String> {
        only(self.paths()?)
    }

    fn locate(&self, path: &Path) -> PathBuf {
        if is_stdin(path) { path.to_owned() } else { self.folder.join(path) }
    }

    fn paths(&self) -> Result<Vec<PathBuf>, String> {
        Ok(self.texts()?.iter().map(|text| self.locate(Path::new(text))).collect())
    }

    fn reports(&self) -> Result<Vec<Report>, String> {
        let report =
            |text| Report::new(text).map(|report| Report { path: self.locate(&report.path), ..report });
        self.texts()?.iter().map(report).collect()
    }
}

fn only<T>(mut values: Vec<T>) -> Result<Option<T>, String> {
    if values.len() > 1 { Err("it takes one value, and not a list".to_owned()) } else { Ok(values.pop()) }
}

fn yes_or_no(text: &str) -> Result<bool, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "yes" | "y" | "true" | "t" | "on" | "1" => Ok(true),
        "no" | "n" | "false" | "f" | "off" | "0" => Ok(false),
        _ => Err("give yes or no"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_option_has_a_key() {
        for key in known() {
            let assigned =
                Args::default().assign(&key, &Given { setting: &Setting::Flag(true), folder: Path::new("") });
            assert_ne!(assigned, Ok(false), "{key}");
        }
    }
}
