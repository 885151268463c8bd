//! Workflow commands, which GitHub Actions shows as annotations.

use super::examples::Examples;
use super::reasons::{LISTED, reasons};
use crate::finding::{Finding, Origin};
use crate::summary::Summary;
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

/// The reasons come first, since a step shows only ten annotations of each level.
pub(super) fn render(summary: &Summary, examples: &Examples) -> String {
    let title = |name: &str| [("title", format!("sudoku-audit {name}"))];
    let reasons =
        reasons(summary).into_iter().map(|reason| command("error", &title(reason.name), &reason.message));
    let warnings =
        summary.warnings.iter().take(LISTED).map(|warning| command("warning", &title("warning"), warning));
    let annotate = |finding: &Finding| {
        let Origin { path, member, table, .. } = &*finding.place.origin;
        let mut properties = vec![("file", path.strip_prefix("./").unwrap_or(path).to_owned())];
        // The lines of a member or a sheet are not those of the file.
        let line = finding.line.filter(|_| member.is_none() && table.is_none());
        properties.extend(line.map(|line| ("line", line.to_string())));
        properties.extend(title(finding.code.name()));
        let fails = summary.limit(finding.code).is_some_and(|limit| !limit.passed);
        let text =
            format!("{}: {}{}", finding.location(), finding.message, id_remark(finding.place.id.as_deref()));
        command(if fails { "error" } else { "warning" }, &properties, &text)
    };
    reasons.chain(warnings).chain(examples.all().map(annotate)).collect()
}
