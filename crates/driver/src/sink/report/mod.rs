//! Reports: one file each, written when the audit has ended.

mod html;
mod junit;
mod prometheus;

use std::ffi::OsStr;
use std::path::PathBuf;

use super::Sink;
use crate::code::{Code, PerCode};
use crate::problem::Result;
use crate::{Finding, Summary};

/// The findings of each code that a report shows.
const EXAMPLES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Json,
    Html,
    Junit,
    Prometheus,
}

#[derive(Clone, Debug)]
pub(crate) struct Report {
    pub kind: Kind,
    pub path: PathBuf,
}

impl Report {
    /// Reads `FILE`, whose extension gives the kind, or `KIND:FILE`.
    pub fn parse(path: PathBuf) -> Result<Report, String> {
        let kind = |name: &str| match name.to_ascii_lowercase().as_str() {
            "json" => Some(Kind::Json),
            "html" | "htm" => Some(Kind::Html),
            "xml" | "junit" => Some(Kind::Junit),
            "prom" => Some(Kind::Prometheus),
            _ => None,
        };
        let prefixed = path.to_str().and_then(|text| text.split_once(':'));
        let prefixed =
            prefixed.and_then(|(name, path)| Some(Report { kind: kind(name)?, path: path.into() }));
        let by_name = path
            .extension()
            .and_then(OsStr::to_str)
            .and_then(kind)
            .or(super::is_stdout(&path).then_some(Kind::Json));
        prefixed.or_else(|| Some(Report { kind: by_name?, path })).ok_or_else(|| {
            "name a .json, .html, .xml or .prom file, or put the kind in front, as in prom:FILE".to_owned()
        })
    }

    pub fn render(&self, summary: &Summary, examples: &Examples, clue_counts: &[u64]) -> String {
        match self.kind {
            Kind::Json => json(summary),
            Kind::Html => html::render(summary, examples, clue_counts),
            Kind::Junit => junit::render(summary, examples),
            Kind::Prometheus => prometheus::render(summary),
        }
    }
}

pub(crate) fn json(summary: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(summary).expect("a summary has only string keys") + "\n"
}

/// The first findings of each code that the baseline does not list.
#[derive(Default)]
pub(crate) struct Examples(PerCode<Vec<Finding>>);

impl Examples {
    fn of(&self, code: Code) -> &[Finding] {
        &self.0[code]
    }
}

impl Sink for Examples {
    fn appetite(&self) -> u64 {
        EXAMPLES as u64
    }

    fn take(&mut self, finding: &Finding) -> Result<()> {
        let kept = &mut self.0[finding.code];
        if kept.len() < EXAMPLES && !finding.known {
            kept.push(finding.clone());
        }
        Ok(())
    }
}

/// Seconds since 1970.
fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs())
}
