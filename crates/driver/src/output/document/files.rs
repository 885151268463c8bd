//! The reports of `stats` and `bench`: a document as a page, Markdown or a picture, or its figures as JSON.

use std::path::Path;

use serde::Serialize;

use super::Document;
use crate::output::destination::Destination;
use crate::plan::{Report, ReportKind};
use crate::problem::{Result, problem};

/// They are opened before the work, so that one that cannot be written shows at once.
pub(crate) struct DocumentFiles(Vec<(ReportKind, Destination)>);

impl DocumentFiles {
    pub fn paths(reports: &[Report]) -> impl Iterator<Item = (&'static str, &Path)> {
        reports.iter().map(|report| ("--report", report.path.as_path()))
    }

    pub fn create(reports: &[Report]) -> Result<DocumentFiles> {
        let create = |report: &Report| {
            report.ensure_document().map_err(|why| problem!("--report: {why}"))?;
            Ok((report.kind, Destination::create(&report.path)?))
        };
        reports.iter().map(create).collect::<Result<_>>().map(DocumentFiles)
    }

    pub fn commit(mut self, document: &Document, figures: &impl Serialize) -> Result<()> {
        for (kind, file) in &mut self.0 {
            let text = match kind {
                ReportKind::Html => document.html(),
                ReportKind::Markdown => document.markdown(),
                ReportKind::Svg => document.svg(),
                _ => json(figures),
            };
            file.write(text.as_bytes()).and_then(|()| file.flush())?;
        }
        self.0.into_iter().try_for_each(|(_, file)| file.commit())
    }
}

pub(crate) fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("it has only strings and numbers as keys") + "\n"
}
