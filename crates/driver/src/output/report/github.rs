//! Workflow commands, which GitHub Actions shows as annotations.

use std::path::Path;

use super::examples::Examples;
use super::reasons::{LISTED, reasons};
use crate::results::finding::{Finding, Origin};
use crate::results::summary::Summary;
use crate::source::is_work_tree;
use crate::words::{id_remark, joined, printable};

fn message(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn command(level: &str, properties: &[(&str, String)], text: &str) -> String {
    let property = |(key, value): &(&str, String)| {
        format!("{key}={}", message(value).replace(':', "%3A").replace(',', "%2C"))
    };
    format!("::{level} {}::{}\n", joined(properties.iter().map(property), ","), message(text))
}

/// GitHub shows an annotation beside its line only if the path starts from the root of the repository.
fn from_root(path: &str) -> String {
    let inside = || {
        let file = Path::new(path).canonicalize().ok()?;
        let here = Path::new(".").canonicalize().ok()?;
        let root = here.ancestors().find(|folder| is_work_tree(folder) && file.starts_with(folder));
        let root = root.or_else(|| file.ancestors().find(|folder| is_work_tree(folder)))?;
        Some(joined(file.strip_prefix(root).ok()?.iter().map(|name| name.to_string_lossy()), "/"))
    };
    inside().unwrap_or_else(|| path.strip_prefix("./").unwrap_or(path).to_owned())
}

/// The reasons come first, since a step shows only ten annotations of each level.
pub(super) fn render(summary: &Summary, examples: &Examples) -> String {
    let title = |name: &str| [("title", format!("sudoku-audit {name}"))];
    let reasons =
        reasons(summary).into_iter().map(|reason| command("error", &title(reason.name), &reason.message));
    let warnings =
        summary.warnings.iter().take(LISTED).map(|warning| command("warning", &title("warning"), warning));
    let annotate = |finding: &Finding| {
        let Origin { path, member, table, .. } = &*finding.place.origin;
        let mut properties = vec![("file", from_root(path))];
        // The lines of a member or a sheet are not those of the file.
        if let Some(line) = finding.line
            && member.is_none()
            && table.is_none()
        {
            properties.push(("line", line.to_string()));
        }
        properties.extend(title(finding.code.name()));
        let fails = summary.limit(finding.code).is_some_and(|limit| !limit.passed);
        let text =
            format!("{}: {}{}", finding.location(), finding.message, id_remark(finding.place.id.as_deref()));
        command(if fails { "error" } else { "warning" }, &properties, &text)
    };
    reasons.chain(warnings).chain(examples.all().map(annotate)).collect()
}
