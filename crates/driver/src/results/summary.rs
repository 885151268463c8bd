//! The result of an audit.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::choices::Format;
use crate::format::Reading;
use crate::gap::{Effect, Gap};
use crate::layout::Layout;
use crate::problem::{Problem, ProblemKind};
use crate::results::code::Code;
use crate::results::finding::Origin;
use crate::words::{grouped, printable};

/// The verdict on the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Everything was checked or named as ignored, and the data passes.
    Pass,
    /// The data fails the policy.
    Fail,
    /// The audit could not be done or finished, or left something unchecked.
    Error,
}

impl Status {
    /// 0, 1 or 2.
    pub fn exit_code(self) -> u8 {
        self as u8
    }

    pub(crate) fn name(self) -> &'static str {
        ["pass", "fail", "error"][self as usize]
    }
}

/// The result of an audit. It serializes as the JSON summary.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    schema: u32,
    /// The verdict.
    pub status: Status,
    /// Whether every input was read to its end.
    pub complete: bool,
    /// The records that were audited.
    pub records: u64,
    /// The records with a finding.
    pub failed: u64,
    /// The true count of every code that was checked, whatever the policy allows.
    pub findings: BTreeMap<Code, u64>,
    /// Each data set of the configuration, in order. It is empty if there are none.
    pub datasets: Vec<DatasetSummary>,
    /// Each input that could be opened, in order.
    pub inputs: Vec<InputSummary>,
    /// Each input of the reference set, in order. Its failed records are those that could not be compared.
    pub references: Vec<InputSummary>,
    /// The files in folders and archives that were skipped by name, and the tables without grids.
    pub skipped: Vec<Origin>,
    /// In a git work tree, the folders and files that were not opened, such as those that git ignores.
    pub ignored: Vec<String>,
    /// In a git work tree, the files that have no grid.
    pub without_grids: Vec<String>,
    /// What kept the audit from finishing or from checking everything, each as `path: cause`.
    pub errors: Vec<String>,
    /// What looks wrong but leaves the verdict true, and fails only a strict audit.
    pub warnings: Vec<String>,
    /// What was decided that a user may not expect, and that fails nothing.
    pub notes: Vec<String>,
    /// Each limit that was set or exceeded.
    pub limits: Vec<Limit>,
    /// How the findings compare with the baseline, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineSummary>,
    /// The records read from the reference set, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference_records: Option<u64>,
    /// The records that the clean copy has with other values, if repairs were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repaired: Option<u64>,
    /// The instruction set that was used.
    pub kernel: &'static str,
    /// The threads that were used.
    pub threads: usize,
    /// The labels that the options gave.
    pub labels: BTreeMap<String, String>,
    /// When the audit started, in RFC 3339.
    pub started: String,
    /// How long the audit took.
    pub seconds: f64,
    /// The kind of each error.
    #[serde(skip)]
    error_kinds: Vec<ProblemKind>,
    /// What each input has left unchecked. The errors and warnings say the same in words.
    #[serde(skip)]
    pub(crate) gaps: Vec<(Origin, Gap)>,
    /// The inputs that could not be read, each with the cause.
    #[serde(skip)]
    pub(crate) unread: Vec<(Origin, Problem)>,
}

/// The result for one data set of a configuration.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DatasetSummary {
    /// Its name.
    pub name: String,
    /// Its verdict.
    pub status: Status,
    /// Whether each of its inputs was read to its end.
    pub complete: bool,
    /// Its records.
    pub records: u64,
    /// Its records with a finding.
    pub failed: u64,
    /// The count of every code that it was checked for.
    pub findings: BTreeMap<Code, u64>,
    /// Each of its limits that was set or exceeded.
    pub limits: Vec<Limit>,
}

/// What was found in one input.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InputSummary {
    /// Which input it is.
    #[serde(flatten)]
    pub origin: Origin,
    /// The data set that it belongs to, if the configuration has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dataset: Option<String>,
    /// Its format.
    pub format: Format,
    /// The cells to a side of its grids, or of most of the first ones.
    pub size: usize,
    /// For each such side, its records. It is empty for a reference.
    pub sizes: BTreeMap<usize, u64>,
    /// How it was read, in words.
    pub read_as: String,
    /// The same as data.
    pub layout: Arc<Layout>,
    /// Whether it was read to its end.
    pub complete: bool,
    /// Its records.
    pub records: u64,
    /// Its records with a finding.
    pub failed: u64,
    /// Its empty lines, comments, titles and headers.
    pub skipped_lines: u64,
    /// The names of its columns, keys, arrays or tables that were not checked.
    pub unchecked: Vec<String>,
    /// The count of every code that it was checked for.
    pub findings: BTreeMap<Code, u64>,
    /// The array beside it that holds its solutions.
    #[serde(skip)]
    pub(crate) partner: Option<Origin>,
    /// Its records that have a solved grid as their puzzle.
    #[serde(skip)]
    pub(crate) solved: u64,
}

impl InputSummary {
    /// The summary of an input of which nothing is counted yet.
    pub(crate) fn of(origin: &Origin, reading: &Reading) -> InputSummary {
        let size = reading.schema.spelling.size.side();
        InputSummary {
            layout: Arc::new(reading.layout(false)),
            partner: reading.partner.clone(),
            ..InputSummary::new(origin.clone(), reading.format, size, reading.describe())
        }
    }

    pub(crate) fn new(origin: Origin, format: Format, size: usize, read_as: String) -> InputSummary {
        InputSummary {
            origin,
            dataset: None,
            partner: None,
            solved: 0,
            layout: Arc::default(),
            format,
            size,
            sizes: BTreeMap::new(),
            read_as,
            complete: false,
            records: 0,
            failed: 0,
            skipped_lines: 0,
            unchecked: Vec::new(),
            findings: BTreeMap::new(),
        }
    }
}

/// One limit of the policy.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Limit {
    /// A code, `min-records`, `max-shrink` or `layout-change`.
    pub name: &'static str,
    /// The findings that the baseline does not list, the records, the records that were lost, or the changed layouts.
    pub found: u64,
    /// The most that is allowed. For `min-records` it is the least.
    pub limit: u64,
    /// Whether the limit holds.
    pub passed: bool,
    /// The same in words.
    pub message: String,
    /// Those words without the count.
    #[serde(skip)]
    pub(crate) standing: String,
}

impl Limit {
    pub(crate) const MIN_RECORDS: &str = "min-records";
    pub(crate) const MAX_SHRINK: &str = "max-shrink";
    pub(crate) const LAYOUT_CHANGE: &str = "layout-change";

    pub(crate) fn at_most(name: &'static str, found: u64, limit: u64, message: String) -> Limit {
        Limit { name, found, limit, passed: found <= limit, standing: message.clone(), message }
    }

    /// Whether it limits the findings of a code, and not the data as a whole.
    pub(crate) fn is_for_code(&self) -> bool {
        self.name.parse::<Code>().is_ok()
    }

    fn is_from_history(&self) -> bool {
        [Limit::MAX_SHRINK, Limit::LAYOUT_CHANGE].contains(&self.name)
    }

    fn name_dataset(&mut self, name: &str) {
        let is_sentence = self.is_from_history();
        for words in [&mut self.message, &mut self.standing] {
            let name = printable(name);
            *words = if is_sentence { format!("{name}: {words}") } else { format!("{words} in {name}") };
        }
    }

    /// Adds the same limit of another data set. Where any is exceeded, the words tell only of those.
    fn add(&mut self, other: Limit) {
        self.found += other.found;
        self.limit = self.limit.saturating_add(other.limit);
        if self.passed == other.passed {
            self.message += &format!("; {}", other.message);
            self.standing += &format!("; {}", other.standing);
        } else if self.passed {
            self.passed = false;
            self.message = other.message;
            self.standing = other.standing;
        }
    }
}

/// How the findings compare with a baseline.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct BaselineSummary {
    /// Findings that it lists.
    pub known: u64,
    /// Findings that it does not.
    pub new: u64,
    /// Its entries of checked codes that were not found again; 0 unless the audit is complete.
    pub fixed: u64,
}

impl Summary {
    pub(crate) fn new(kernel: &'static str, threads: usize, labels: BTreeMap<String, String>) -> Summary {
        Summary {
            schema: 1,
            status: Status::Pass,
            complete: true,
            records: 0,
            failed: 0,
            findings: BTreeMap::new(),
            datasets: Vec::new(),
            inputs: Vec::new(),
            references: Vec::new(),
            skipped: Vec::new(),
            ignored: Vec::new(),
            without_grids: Vec::new(),
            notes: Vec::new(),
            errors: Vec::new(),
            warnings: Vec::new(),
            limits: Vec::new(),
            baseline: None,
            reference_records: None,
            repaired: None,
            kernel,
            threads,
            labels,
            started: humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string(),
            seconds: 0.0,
            error_kinds: Vec::new(),
            gaps: Vec::new(),
            unread: Vec::new(),
        }
    }

    /// An empty summary for a part of the same audit.
    pub(crate) fn part(&self) -> Summary {
        Summary::new(self.kernel, self.threads, BTreeMap::new())
    }

    /// Adds a part of the audit. `dataset` is its name, if it is a data set of a configuration.
    pub(crate) fn absorb(&mut self, mut part: Summary, dataset: Option<&str>) {
        if let Some(name) = dataset {
            self.datasets.push(DatasetSummary {
                name: name.to_owned(),
                status: part.status,
                complete: part.complete,
                records: part.records,
                failed: part.failed,
                findings: part.findings.clone(),
                limits: part.limits.clone(),
            });
            part.inputs.iter_mut().for_each(|input| input.dataset = Some(name.to_owned()));
            part.limits.iter_mut().for_each(|limit| limit.name_dataset(name));
        }
        self.status = self.status.max(part.status);
        self.complete &= part.complete;
        self.records += part.records;
        self.failed += part.failed;
        part.findings.into_iter().for_each(|(code, count)| *self.findings.entry(code).or_default() += count);
        part.limits.into_iter().for_each(|limit| self.add_limit(limit));
        if let Some(records) = part.reference_records {
            *self.reference_records.get_or_insert(0) += records;
        }
        // There may be very many, so they are not copied where that can be helped.
        if self.inputs.is_empty() {
            self.inputs = part.inputs
        } else {
            self.inputs.append(&mut part.inputs)
        }
        self.references.append(&mut part.references);
        self.skipped.append(&mut part.skipped);
        self.errors.append(&mut part.errors);
        self.error_kinds.append(&mut part.error_kinds);
        self.warnings.append(&mut part.warnings);
        self.notes.append(&mut part.notes);
        self.gaps.append(&mut part.gaps);
        self.unread.append(&mut part.unread);
    }

    pub(crate) fn add_limit(&mut self, limit: Limit) {
        if !limit.passed {
            self.status = self.status.max(Status::Fail);
        }
        match self.limits.iter_mut().find(|known| known.name == limit.name) {
            Some(known) => known.add(limit),
            None => self.limits.push(limit),
        }
    }

    /// Whether the data has shrunk or changed its layout since the history's reference.
    pub(crate) fn has_changed(&self) -> bool {
        self.limits.iter().any(|limit| !limit.passed && limit.is_from_history())
    }

    pub(crate) fn add_error(&mut self, problem: &Problem) {
        /// An output that has failed says so again when it is closed, after a few other errors at most.
        const RECENT: usize = 8;
        let words = problem.to_string();
        if !self.errors.iter().rev().take(RECENT).any(|error| *error == words) {
            self.errors.push(words);
            self.error_kinds.push(problem.kind);
        }
        self.status = Status::Error;
        self.complete = false;
    }

    /// Adds what an input has left unchecked, as an error or a warning. The input may have been read to its end.
    pub(crate) fn add_gap(&mut self, origin: &Origin, gap: &Gap) {
        let words = format!("{origin}: {gap}");
        self.gaps.push((origin.clone(), gap.clone()));
        match gap.effect() {
            Effect::Warning => self.warnings.push(words),
            Effect::Refusal => {
                self.errors.push(words);
                self.error_kinds.push(ProblemKind::Unchecked);
                self.status = Status::Error;
            }
        }
    }

    /// Makes each warning an error too. The inputs may still have been read to their end.
    pub(crate) fn refuse_warnings(&mut self) {
        for warning in &self.warnings {
            self.errors.push(format!("--strict: {warning}"));
            self.error_kinds.push(ProblemKind::Other);
            self.status = Status::Error;
        }
    }

    pub(crate) fn limit(&self, code: Code) -> Option<&Limit> {
        self.limits.iter().find(|limit| limit.name == code.name())
    }

    /// How a code's count compares with its limit, in words. It is empty without an allowance or a baseline.
    pub(crate) fn standing(&self, code: Code) -> String {
        match self.limit(code) {
            Some(limit) if self.baseline.is_some() => {
                format!("{} new, {}", grouped(limit.found), limit.standing)
            }
            Some(limit) if limit.limit > 0 => limit.standing.clone(),
            _ => String::new(),
        }
    }

    /// At most `count` inputs, those with most failed records first.
    pub(crate) fn worst_inputs(&self, count: usize) -> Vec<&InputSummary> {
        let mut inputs: Vec<&InputSummary> = self.inputs.iter().collect();
        inputs.sort_by_key(|input| std::cmp::Reverse(input.failed));
        inputs.truncate(count);
        inputs
    }

    pub(crate) fn error_of_kind(&self, kind: ProblemKind) -> Option<&str> {
        Some(&self.errors[self.error_kinds.iter().position(|&other| other == kind)?])
    }

    /// The errors, apart from those that only say that something was left unchecked.
    pub(crate) fn failures(&self) -> impl Iterator<Item = &str> {
        let errors = self.errors.iter().zip(&self.error_kinds);
        errors.filter(|(_, kind)| **kind != ProblemKind::Unchecked).map(|(error, _)| error.as_str())
    }

    /// The errors to print. A closed pipe is left out, since its reader has seen what it wanted.
    pub(crate) fn errors_to_tell(&self) -> impl Iterator<Item = &str> {
        let errors = self.errors.iter().zip(&self.error_kinds);
        errors.filter(|(_, kind)| **kind != ProblemKind::ClosedPipe).map(|(error, _)| error.as_str())
    }
}
