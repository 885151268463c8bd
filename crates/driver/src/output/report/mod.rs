//! Reports: one file each, written when the audit has ended.

mod charts;
mod examples;
mod github;
mod html;
mod junit;
mod markdown;
mod prometheus;
mod reasons;
mod trend;

use self::examples::Examples;
use super::census::Census;
use super::destination::{self, Destination};
use super::document::json;
use super::sink::Sink;
use crate::history::{History, PastRun};
use crate::plan::{Report, ReportKind, is_step_summary};
use crate::problem::Result;
use crate::results::summary::Summary;

/// The reports to write, and what they show besides the summary.
pub(crate) struct Reports {
    all: Vec<Report>,
    examples: Examples,
    census: Census,
    needs_census: bool,
    /// The last runs of the history, if there is one.
    runs: Vec<PastRun>,
}

/// The charts show so many runs.
const RUNS_SHOWN: usize = 60;

impl Reports {
    pub fn new(all: Vec<Report>, has_history: bool) -> Reports {
        let has_html_report = all.iter().any(|report| report.kind == ReportKind::Html);
        Reports {
            all,
            examples: Examples::new(has_html_report),
            census: Census::default(),
            needs_census: has_html_report || has_history,
            runs: Vec::new(),
        }
    }

    /// The grids with each number of clues.
    pub fn clues(&self) -> &[u64] {
        &self.census.clues
    }

    pub fn show_history(&mut self, history: &History, summary: &Summary) {
        self.runs = history.latest(RUNS_SHOWN, summary, self.clues());
    }

    /// A report that cannot be written should not come to light only after hours.
    pub fn ensure_writable(&self) -> Result<()> {
        // Pipes are not tried: opening one and closing it again would end it for its reader.
        let mut files = self.all.iter().filter(|report| !destination::is_stream(&report.path));
        files.try_for_each(|report| Destination::create(&report.path).map(drop))
    }

    /// Where the findings go, and the counts for the charts, if a report shows them.
    pub(super) fn needs(&mut self) -> (Option<&mut dyn Sink>, Option<&mut Census>) {
        let examples = (!self.all.is_empty()).then_some(&mut self.examples as &mut dyn Sink);
        (examples, self.needs_census.then_some(&mut self.census))
    }

    /// Writes every report under its hidden name.
    pub(super) fn stage(&self, summary: &Summary) -> Result<Vec<Destination>> {
        self.all.iter().map(|report| self.stage_one(report, summary)).collect()
    }

    /// Replaces each report, or else removes it, so that an earlier pass is never taken for this run's.
    pub fn write_after_error(&self, summary: &mut Summary) {
        for report in &self.all {
            if let Err(problem) = self.stage_one(report, summary).and_then(Destination::commit) {
                summary.add_error(&problem);
                if let Err(problem) = destination::withdraw(&report.path) {
                    summary.add_error(&problem);
                }
            }
        }
    }

    fn stage_one(&self, report: &Report, summary: &Summary) -> Result<Destination> {
        let text = match report.kind {
            ReportKind::Json => json(summary),
            ReportKind::Html => html::render(summary, &self.examples, &self.census, &self.runs),
            // An earlier command may have left its last line open.
            ReportKind::Markdown if is_step_summary(&report.path) => {
                format!("\n{}", markdown::render(summary, &self.examples))
            }
            ReportKind::Markdown => markdown::render(summary, &self.examples),
            ReportKind::Github => github::render(summary, &self.examples),
            ReportKind::Junit => junit::render(summary, &self.examples),
            ReportKind::Svg => unreachable!("an audit is given no such report"),
            ReportKind::Prometheus => prometheus::render(summary),
        };
        let mut file = Destination::create(&report.path)?;
        file.write(text.as_bytes())?;
        file.flush().map(|()| file)
    }
}
