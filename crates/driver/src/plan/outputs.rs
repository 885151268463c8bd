//! The files that an audit is to write.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::error::Error;

const LABEL_USAGE: &str = "give KEY=VALUE, as in bank=daily";
/// The labels that the metrics have of their own.
const RESERVED_LABELS: [&str; 4] = ["status", "code", "limit", "state"];
const AUDIT_KINDS: &str =
    "name a .json, .html, .md, .xml or .prom file, or put the kind in front, as in github:-";
const DOCUMENT_KINDS: &str = "name a .html, .md, .svg or .json file, or put the kind in front, as in md:FILE";

/// The system would only say that the output itself does not exist.
pub(crate) fn ensure_folder(output: &Path) -> io::Result<()> {
    if std::path::absolute(output)?.parent().is_none_or(Path::exists) {
        return Ok(());
    }
    Err(io::Error::new(io::ErrorKind::NotFound, "the folder for this output does not exist; create it first"))
}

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

    /// Every file that is written, each with its option.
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

impl ReportKind {
    fn named(name: &str) -> Option<ReportKind> {
        match name.to_ascii_lowercase().as_str() {
            "json" => Some(ReportKind::Json),
            "html" | "htm" => Some(ReportKind::Html),
            "md" | "markdown" => Some(ReportKind::Markdown),
            "github" => Some(ReportKind::Github),
            "xml" | "junit" => Some(ReportKind::Junit),
            "prom" => Some(ReportKind::Prometheus),
            _ => None,
        }
    }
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
    pub fn new(path: impl Into<PathBuf>) -> Result<Report, Error> {
        let path = path.into();
        if let Some((name, rest)) = path.to_str().and_then(|text| text.split_once(':'))
            && let Some(kind) = ReportKind::named(name)
        {
            return Ok(Report { kind, path: rest.into() });
        }
        let kind = match path.extension().and_then(OsStr::to_str).and_then(ReportKind::named) {
            Some(kind) => kind,
            None if is_stdout(&path) => ReportKind::Json,
            None if is_step_summary(&path) => ReportKind::Markdown,
            None => return Err(Error::usage(AUDIT_KINDS)),
        };
        Ok(Report { kind, path })
    }

    /// A report of `stats` or `bench`, which have other kinds.
    pub(crate) fn of_document(path: PathBuf) -> Result<Report, Error> {
        if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg")) {
            return Ok(Report { kind: ReportKind::Svg, path });
        }
        let report = Report::new(path).map_err(|_| Error::usage(DOCUMENT_KINDS))?;
        report.ensure_document()?;
        Ok(report)
    }

    /// Fails unless `stats` and `bench` can write a report of this kind.
    pub(crate) fn ensure_document(&self) -> Result<(), Error> {
        match self.kind {
            ReportKind::Html | ReportKind::Markdown | ReportKind::Svg | ReportKind::Json => Ok(()),
            _ => Err(Error::usage(DOCUMENT_KINDS)),
        }
    }
}

/// What tells one job's results from another's. It is parsed from `KEY=VALUE`.
///
/// ```
/// let mut options = sudoku_audit::Options::default();
/// options.output.label.push("bank=daily".parse()?);
/// # Ok::<(), sudoku_audit::Error>(())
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
        if value.is_empty() {
            // Prometheus takes an empty value for no label at all.
            Err(Error::usage(LABEL_USAGE))
        } else if !is_name {
            Err(Error::usage("a key has only letters, digits and _, and starts with neither a digit nor __"))
        } else if RESERVED_LABELS.contains(&key) {
            Err(Error::usage(format!("the metrics have a label `{key}` of their own; choose another key")))
        } else {
            Ok(Label { key: key.to_owned(), value: value.to_owned() })
        }
    }
}

impl FromStr for Label {
    type Err = Error;

    fn from_str(text: &str) -> Result<Label, Error> {
        let (key, value) = text.split_once('=').ok_or_else(|| Error::usage(LABEL_USAGE))?;
        Label::new(key, value)
    }
}
