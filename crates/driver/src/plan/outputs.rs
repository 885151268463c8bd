//! The files that an audit is to write.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::error::Error;
use crate::problem::{Problem, ProblemKind};

const LABEL_USAGE: &str = "give KEY=VALUE, as in bank=daily";
/// The labels that the metrics have of their own.
const RESERVED_LABELS: [&str; 4] = ["status", "code", "limit", "state"];
const DOCUMENT_KINDS: &str = "name a .html, .md, .svg or .json file, or put the kind in front, as in md:FILE";

pub(crate) fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name))
}

/// Whether a path is the summary of a GitHub Actions step, which other commands of the step write to as well.
pub(crate) fn is_step_summary(path: &Path) -> bool {
    std::env::var_os("GITHUB_STEP_SUMMARY").is_some_and(|summary| path == summary)
}

pub(crate) fn names_folder(path: &Path) -> bool {
    path.to_string_lossy().ends_with(std::path::is_separator)
}

#[derive(Clone, Default)]
pub(crate) struct OutputPlan {
    pub findings: Option<PathBuf>,
    pub clean: Option<PathBuf>,
    pub rejects: Option<PathBuf>,
    /// Whether the clean copy gets the records that can be repaired.
    pub repairs: bool,
    /// Whether the repairs go into the inputs themselves.
    pub is_in_place: bool,
    pub baseline: Option<PathBuf>,
    pub reports: Vec<Report>,
    pub labels: BTreeMap<String, String>,
}

impl OutputPlan {
    pub fn has_html_report(&self) -> bool {
        self.reports.iter().any(|report| report.kind == ReportKind::Html)
    }

    /// The files that are filled during the audit, each with its option.
    pub fn data_paths(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let files = [
            ("--findings", &self.findings),
            ("--clean", &self.clean),
            ("--rejects", &self.rejects),
            ("--write-baseline", &self.baseline),
        ];
        files.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?)))
    }

    /// Those, and the reports.
    pub fn paths(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        self.data_paths().chain(self.reports.iter().map(|report| ("--report", report.path.as_path())))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReportKind {
    Json,
    Html,
    Markdown,
    Github,
    Junit,
    Prometheus,
    /// Only [`Report::of_document`] makes one.
    Svg,
}

/// A report to write when the audit has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub(crate) kind: ReportKind,
    pub(crate) path: PathBuf,
}

impl Report {
    /// Takes `FILE`, whose extension is `.json`, `.html`, `.md`, `.xml` (JUnit) or `.prom`, or else `KIND:FILE`.
    /// `github:-` prints workflow annotations.
    pub fn new(path: impl Into<PathBuf>) -> Result<Report, String> {
        let path = path.into();
        let kind = |name: &str| match name.to_ascii_lowercase().as_str() {
            "json" => Some(ReportKind::Json),
            "html" | "htm" => Some(ReportKind::Html),
            "md" | "markdown" => Some(ReportKind::Markdown),
            "github" => Some(ReportKind::Github),
            "xml" | "junit" => Some(ReportKind::Junit),
            "prom" => Some(ReportKind::Prometheus),
            _ => None,
        };
        let prefixed = path.to_str().and_then(|text| text.split_once(':'));
        let prefixed =
            prefixed.and_then(|(name, path)| Some(Report { kind: kind(name)?, path: path.into() }));
        let by_name = path.extension().and_then(OsStr::to_str).and_then(kind);
        let by_name = by_name.or(is_stdout(&path).then_some(ReportKind::Json));
        let by_name = by_name.or(is_step_summary(&path).then_some(ReportKind::Markdown));
        prefixed.or_else(|| Some(Report { kind: by_name?, path })).ok_or_else(|| {
            "name a .json, .html, .md, .xml or .prom file, or put the kind in front, as in github:-"
                .to_owned()
        })
    }

    /// A report of `stats` or `bench`, which have other kinds.
    pub(crate) fn of_document(path: PathBuf) -> Result<Report, String> {
        if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg")) {
            return Ok(Report { kind: ReportKind::Svg, path });
        }
        Report::new(path).map_err(|_| DOCUMENT_KINDS.to_owned())?.if_document()
    }

    pub(crate) fn if_document(self) -> Result<Report, String> {
        let is_known =
            matches!(self.kind, ReportKind::Html | ReportKind::Markdown | ReportKind::Svg | ReportKind::Json);
        is_known.then_some(self).ok_or_else(|| DOCUMENT_KINDS.to_owned())
    }
}

/// What tells one job's results from another's. It is parsed from `KEY=VALUE`.
///
/// ```
/// let mut options = sudoku_audit::Options::default();
/// options.output.label.push("bank=daily".parse()?);
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub(crate) key: String,
    pub(crate) value: String,
}

impl Label {
    /// Fails unless Prometheus would take it as a label.
    pub fn new(key: &str, value: &str) -> Result<Label, Error> {
        let is_name = key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !key.starts_with("__");
        let fault = if value.is_empty() {
            // Prometheus takes an empty value for no label at all.
            LABEL_USAGE.to_owned()
        } else if !is_name {
            "a key has only letters, digits and _, and starts with neither a digit nor __".to_owned()
        } else if RESERVED_LABELS.contains(&key) {
            format!("the metrics have a label `{key}` of their own")
        } else {
            return Ok(Label { key: key.to_owned(), value: value.to_owned() });
        };
        Err(Error::of(Problem::new(ProblemKind::Usage, fault)))
    }
}

impl FromStr for Label {
    type Err = String;

    fn from_str(text: &str) -> Result<Label, String> {
        let (key, value) = text.split_once('=').ok_or(LABEL_USAGE)?;
        Label::new(key, value).map_err(|error| error.to_string())
    }
}
