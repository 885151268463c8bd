//! Standard input and output, as every command uses them.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::ColorChoice;
use indicatif::ProgressBar;
use serde::Serialize;

use crate::output::document::{Document, DocumentFiles};
use crate::output::terminal::{self, Console};
use crate::output::{Destination, Footprint, json};
use crate::plan::{Report, is_stdout};
use crate::problem::{ProblemKind, Result};
use crate::results::summary::Status;

/// Writes a finished result to standard output. A reader that has gone changes nothing about it.
pub(super) fn print(bytes: &[u8]) -> Result<()> {
    let mut out = Destination::create(Path::new("-"))?;
    match out.write(bytes).and_then(|()| out.commit()) {
        Err(problem) if problem.kind == ProblemKind::ClosedPipe => Ok(()),
        written => written,
    }
}

/// Standard input stands in for missing inputs, unless it is a terminal.
pub(super) fn inputs_or_stdin(inputs: &[PathBuf]) -> Vec<PathBuf> {
    if inputs.is_empty() && !std::io::stdin().is_terminal() { vec!["-".into()] } else { inputs.to_vec() }
}

pub(super) fn set_color(choice: ColorChoice) {
    match choice {
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        ColorChoice::Auto => {}
    }
}

/// What a command that has a document and JSON leaves on standard output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shown {
    Document,
    Json,
    Nothing,
}

impl Shown {
    /// Refuses reports that would replace an input, or share standard output with the JSON.
    pub fn choose(is_json: bool, is_quiet: bool, reports: &[Report], footprint: &Footprint) -> Result<Shown> {
        let json = is_json.then_some(("--json", Path::new("-")));
        footprint.ensure_harmless(json.into_iter().chain(DocumentFiles::paths(reports)))?;
        Ok(Shown::of(is_json, is_quiet || reports.iter().any(|report| is_stdout(&report.path))))
    }

    pub fn of(is_json: bool, is_quiet: bool) -> Shown {
        match (is_json, is_quiet) {
            (true, _) => Shown::Json,
            (false, true) => Shown::Nothing,
            (false, false) => Shown::Document,
        }
    }

    /// The document has the warnings. Without it they go to standard error.
    pub fn print(self, document: &Document, figures: &impl Serialize, warnings: &[String]) -> Result<Status> {
        if self == Shown::Document {
            let mut console = Console::new(false, 0, ProgressBar::hidden());
            console.print(&document.terminal());
            return console.finish().map(|()| Status::Pass);
        }
        warnings.iter().for_each(|warning| terminal::warn(warning));
        let text = if self == Shown::Json { json(figures) } else { String::new() };
        print(text.as_bytes()).map(|()| Status::Pass)
    }
}
