//! Standard input and output, as every command uses them.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::ColorChoice;

use crate::output::Destination;
use crate::problem::{ProblemKind, Result};

/// Writes a finished result to standard output. A reader that has gone changes nothing about it.
pub(super) fn print(bytes: &[u8]) -> Result<()> {
    let mut out = Destination::create(Path::new("-"))?;
    out.write(bytes)
        .and_then(|()| out.commit())
        .or_else(|problem| if problem.kind == ProblemKind::ClosedPipe { Ok(()) } else { Err(problem) })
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
