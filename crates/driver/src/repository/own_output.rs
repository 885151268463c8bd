//! The files that this program writes. They quote grids, and are no banks.

use std::path::Path;

use super::start::{START_BYTES, read_start};
use crate::words::decode;

const OWN_STARTS: [&str; 8] = [
    "sudoku-audit baseline ",
    "{\"sudoku-audit-history\":",
    "{\n  \"schema\": 1,\n  \"status\": ",
    "## Sudoku audit: ",
    "# HELP sudoku_audit_",
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"sudoku-audit\"",
    "version = 1\n\n# ",
    "::error title=sudoku-audit ",
];

/// Whether a file is empty, or is a report, a list of findings, a baseline, a history or a configuration from an earlier run.
pub(crate) fn is_own_output(path: &Path) -> bool {
    read_start(path, START_BYTES).is_ok_and(|start| start.is_empty() || starts_as_own_output(&start))
}

pub(super) fn starts_as_own_output(text: &[u8]) -> bool {
    let start = decode(&text[..text.len().min(START_BYTES)]).replace('\r', "");
    let is_finding = start.starts_with("{\"path\":")
        && ["\"record\":", "\"code\":", "\"message\":"].iter().all(|key| start.contains(key));
    is_finding
        || start.contains(" sudoku-audit</title>")
        || OWN_STARTS.iter().any(|own| start.starts_with(own))
}
