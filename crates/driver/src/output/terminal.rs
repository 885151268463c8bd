//! What people read: findings, the summary, and drawn grids.

use std::fmt;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use indicatif::ProgressBar;

use super::sink::Sink;
use crate::problem::{Problem, ProblemKind, Result};
use crate::results::code::Code;
use crate::results::finding::Finding;
use crate::results::summary::{DatasetSummary, InputSummary, Status, Summary};
use crate::words::{counted, grouped, joined, printable};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(super) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
/// The summary lists so many inputs, skipped files or warnings. The JSON has all.
const LISTED: usize = 20;

/// Writes `sudoku-audit: cause` to standard error. If even that fails, nobody is left to tell.
pub(crate) fn complain(cause: &str) {
    writeln!(io::stderr(), "sudoku-audit: {}", printable(cause)).ok();
}

pub(crate) fn warn(warning: &str) {
    writeln!(io::stderr(), "sudoku-audit: warning: {}", printable(warning)).ok();
}

/// Text with colours, which are left out unless it goes to a terminal.
pub(crate) struct Console {
    out: Box<dyn Write + Send>,
    progress: ProgressBar,
    /// The first write that failed. Nothing is written after it, and the audit goes on.
    failure: Option<Problem>,
    max_shown: u64,
    shown: u64,
}

impl Console {
    pub fn new(to_stderr: bool, max_shown: u64, progress: ProgressBar) -> Console {
        let out: Box<dyn Write + Send> =
            if to_stderr { Box::new(anstream::stderr()) } else { Box::new(anstream::stdout()) };
        Console { out, progress, failure: None, max_shown, shown: 0 }
    }

    pub fn print(&mut self, text: &str) {
        if self.failure.is_none() {
            let written =
                self.progress.suspend(|| self.out.write_all(text.as_bytes()).and_then(|()| self.out.flush()));
            self.failure = written.err().map(|error| Problem::from(error).at("standard output"));
        }
    }

    pub fn summarise(&mut self, summary: &Summary) {
        self.print(&Overview { summary, shown: self.shown }.to_string());
    }

    /// A reader that has gone is no failure: it has seen what it wanted.
    pub fn finish(self) -> Result<()> {
        self.failure.filter(|problem| problem.kind != ProblemKind::ClosedPipe).map_or(Ok(()), Err)
    }
}

impl Sink for Console {
    fn max_findings(&self) -> u64 {
        self.max_shown
    }

    fn take(&mut self, finding: &Finding) -> Result<()> {
        if self.shown < self.max_shown && !finding.known {
            self.shown += 1;
            // Where records share a line or have none, the line alone does not find them.
            let record = finding.place.record;
            let which = match &finding.place.id {
                Some(id) => format!(" {FAINT}[id {}]{FAINT:#}", printable(id)),
                None if finding.line.is_none_or(|line| line < record) => {
                    format!(" {FAINT}[record {record}]{FAINT:#}")
                }
                None => String::new(),
            };
            self.print(&format!(
                "{BOLD}{}:{BOLD:#} {BAD}{}:{BAD:#} {}{which}\n",
                finding.location(),
                finding.code,
                finding.message
            ));
        }
        Ok(())
    }
}

struct Overview<'a> {
    summary: &'a Summary,
    shown: u64,
}

fn list<T>(f: &mut fmt::Formatter<'_>, items: &[T], noun: &str, line: impl Fn(&T) -> String) -> fmt::Result {
    items.iter().take(LISTED).try_for_each(|item| writeln!(f, "{}", line(item)))?;
    match items.len().saturating_sub(LISTED) {
        0 => Ok(()),
        more => writeln!(
            f,
            "{FAINT}and {} (--json lists all){FAINT:#}",
            counted(more as u64, &format!("more {noun}"))
        ),
    }
}

fn describe(input: &InputSummary, noun: &str) -> String {
    let mut counts = counted(input.records, noun);
    if input.failed > 0 {
        counts += &format!(", {} failed", grouped(input.failed));
    }
    // The next line mentions the header. To call it skipped would suggest that a record was lost.
    let skipped = input.skipped_lines.saturating_sub(u64::from(input.layout.header == Some(true)));
    if skipped > 0 {
        counts += &format!(", {} skipped", counted(skipped, "line"));
    }
    if !input.complete {
        counts += ", not read to its end";
    }
    let unchecked = unchecked(input).map(|names| format!("\n  not checked: {names}")).unwrap_or_default();
    format!(
        "{BOLD}{}{BOLD:#}  {counts}\n  {FAINT}read as {}{unchecked}{FAINT:#}",
        input.origin, input.read_as
    )
}

/// What was not audited in a repository, with a line for each reason.
pub(crate) fn passed_over(summary: &Summary) -> Vec<String> {
    const NAMED: usize = 8;
    let mut lines = Vec::new();
    if !summary.without_grids.is_empty() {
        let files = counted(summary.without_grids.len() as u64, "file");
        lines.push(format!("{files} without grids (--json lists them)"));
    }
    if !summary.ignored.is_empty() {
        let names =
            summary.ignored.iter().take(NAMED).map(|path| printable(path.strip_prefix("./").unwrap_or(path)));
        let more = (summary.ignored.len() > NAMED)
            .then(|| format!("and {} more", summary.ignored.len() - NAMED).into());
        lines.push(format!("ignored: {}", joined(names.chain(more), ", ")));
    }
    lines
}

/// What was not checked in an input, in words. The column of ids is left out, since it is used to name the records.
pub(crate) fn unchecked(input: &InputSummary) -> Option<String> {
    // A number is the column's position, and may be the name of another column.
    let id = input.layout.id_column.as_ref().filter(|id| id.parse::<usize>().is_err());
    let names: Vec<&String> = input.unchecked.iter().filter(|&name| Some(name) != id).collect();
    let mut text = joined(names.iter().take(LISTED).map(|name| printable(name)), ", ");
    if names.len() > LISTED {
        text += &format!(", and {} more", names.len() - LISTED);
    }
    (!names.is_empty()).then_some(text)
}

impl fmt::Display for Overview<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary = self.summary;
        if summary.inputs.is_empty() && summary.status == Status::Error {
            return Ok(());
        }
        let new = summary.baseline.map_or(summary.findings.values().sum(), |baseline| baseline.new);
        if new > self.shown && self.shown > 0 {
            writeln!(
                f,
                "{FAINT}and {} (--findings FILE lists all){FAINT:#}",
                counted(new - self.shown, "more finding")
            )?;
        }
        if self.shown > 0 {
            writeln!(f)?;
        }
        list(f, &summary.inputs, "input", |input| describe(input, "record"))?;
        list(f, &summary.references, "reference", |reference| describe(reference, "reference record"))?;
        list(f, &summary.skipped, "skipped file", |origin| format!("{FAINT}{origin}  skipped{FAINT:#}"))?;
        passed_over(summary).iter().try_for_each(|line| writeln!(f, "{FAINT}{line}{FAINT:#}"))?;
        list(f, &summary.notes, "note", |note| format!("{BOLD}note:{BOLD:#} {note}"))?;
        list(f, &summary.warnings, "warning", |warning| {
            format!("{WARNING}warning:{WARNING:#} {}", printable(warning))
        })?;
        writeln!(f)?;
        self.datasets(f)?;
        self.counts(f)?;

        let (style, verdict) = verdict(summary);
        let threads = counted(summary.threads as u64, "thread");
        let effort = format!("{}, {}, {threads}", duration(summary.seconds), summary.kernel);
        writeln!(
            f,
            "\n{style}{}{style:#}  {verdict}  {FAINT}({effort}){FAINT:#}",
            summary.status.name().to_uppercase()
        )
    }
}

impl Overview<'_> {
    fn datasets(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let datasets = &self.summary.datasets;
        let width =
            datasets.iter().map(|dataset| printable(&dataset.name).chars().count()).max().unwrap_or(0);
        for DatasetSummary { name, status, records, failed, .. } in datasets {
            let style = if *status == Status::Pass { GOOD } else { BAD };
            let name = printable(name);
            let status = status.name();
            let counts = format!("{}, {} failed", counted(*records, "record"), grouped(*failed));
            writeln!(f, "  {name:<width$}  {style}{status:<5}{style:#}  {counts}")?;
        }
        if datasets.is_empty() { Ok(()) } else { writeln!(f) }
    }

    fn counts(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary = self.summary;
        let width = summary.findings.values().map(|&count| grouped(count).len()).max().unwrap_or(1);
        for (&code, &count) in &summary.findings {
            let style = if count == 0 {
                Style::new()
            } else if summary.limit(code).is_some_and(|limit| !limit.passed) {
                BAD
            } else {
                WARNING
            };
            let line = format!(
                "  {style}{code:<18}  {:>width$}{style:#}  {}",
                grouped(count),
                summary.standing(code)
            );
            writeln!(f, "{}", line.trim_end())?;
        }
        for limit in summary.limits.iter().filter(|limit| !limit.is_for_code()) {
            let style = if limit.passed { Style::new() } else { BAD };
            writeln!(f, "  {style}{}:{style:#} {}", limit.name, limit.message)?;
        }
        if let Some(baseline) = summary.baseline {
            let [known, new, fixed] = [baseline.known, baseline.new, baseline.fixed].map(grouped);
            writeln!(f, "  baseline: {known} known, {new} new, {fixed} fixed")?;
        }
        if let Some(records) = summary.reference_records {
            writeln!(f, "  compared against {}", counted(records, "reference record"))?;
        }
        if let Some(records) = summary.repaired {
            writeln!(f, "  repaired {}", counted(records, "record"))?;
        }
        if !summary.findings.contains_key(&Code::MultipleSolutions) {
            writeln!(f, "  {FAINT}uniqueness was not checked (--unique){FAINT:#}")?;
        }
        Ok(())
    }
}

/// The verdict as a phrase.
pub(super) fn verdict(summary: &Summary) -> (Style, String) {
    let records = counted(summary.records, "record");
    let findings = match summary.failed {
        0 => format!("no findings in {records}"),
        failed => format!("findings in {} of {records}", grouped(failed)),
    };
    match summary.status {
        Status::Error if summary.complete && summary.error_of_kind(ProblemKind::Unchecked).is_some() => {
            (BAD, format!("not everything could be checked; so far {findings}"))
        }
        Status::Error if summary.complete => (BAD, format!("--strict allows no warning; {findings}")),
        Status::Error => (BAD, format!("the audit is incomplete; so far {findings}")),
        Status::Fail if !summary.complete => (BAD, format!("stopped early, with {findings}")),
        Status::Fail if summary.has_changed() => {
            (BAD, format!("the data has changed since the last good run; {findings}"))
        }
        Status::Fail if summary.failed == 0 => (BAD, format!("only {records}")),
        Status::Fail => (BAD, findings),
        Status::Pass if summary.failed > 0 => (GOOD, format!("{findings}, all within the policy")),
        Status::Pass => (GOOD, findings),
    }
}

fn duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", (seconds * 1e3).max(1.0)) } else { format!("{seconds:.1} s") }
}
