//! The verdict as Markdown, for a job's summary.

use super::examples::Examples;
use super::reasons::{LISTED, Reason, news, reasons};
use crate::output::document::{Document, Table};
use crate::output::terminal;
use crate::results::code::Code;
use crate::results::summary::Summary;
use crate::words::{grouped, id_remark};

pub(super) fn render(summary: &Summary, examples: &Examples) -> String {
    let status = summary.status.name().to_uppercase();
    let mut page = Document::new(&format!("Sudoku audit: {status}, {}", terminal::verdict(summary).1));
    for Reason { name, message, .. } in reasons(summary) {
        page.text(&format!("{name}: {message}"));
    }
    for text in news(summary).iter().chain(summary.notes.iter().take(LISTED)) {
        page.text(text);
    }
    for warning in summary.warnings.iter().take(LISTED) {
        page.warning(warning);
    }

    let mut checks = Table::new(["code", "meaning", "limit", "findings"]).with_words(3);
    for (&code, &count) in &summary.findings {
        checks.row([code.name(), code.meaning(), &summary.standing(code), &grouped(count)]);
    }
    page.section("Checks").table(checks);
    if !summary.findings.contains_key(&Code::MultipleSolutions) {
        page.text("Uniqueness was not checked.");
    }

    if !summary.datasets.is_empty() {
        let mut datasets = Table::new(["data set", "verdict", "records", "failed"]).with_words(2);
        for dataset in &summary.datasets {
            datasets.row([
                &dataset.name,
                dataset.status.name(),
                &grouped(dataset.records),
                &grouped(dataset.failed),
            ]);
        }
        page.section("Data sets").table(datasets);
    }

    let mut inputs = Table::new(["input", "not checked", "records", "failed"]).with_words(2);
    for input in summary.worst_inputs(LISTED) {
        let name = format!("{}{}", input.origin, if input.complete { "" } else { " (not read to its end)" });
        inputs.row([
            name,
            terminal::unchecked(input).unwrap_or_default(),
            grouped(input.records),
            grouped(input.failed),
        ]);
    }
    page.section(if summary.inputs.len() > LISTED { "The worst inputs" } else { "Inputs" }).table(inputs);

    for line in terminal::passed_over(summary) {
        page.text(&line);
    }

    let mut findings = Table::new(["place", "code", "finding"]).with_words(3);
    for finding in examples.all() {
        let place = finding.location() + &id_remark(finding.place.id.as_deref());
        findings.row([&place, finding.code.name(), &finding.message]);
    }
    if examples.all().next().is_some() {
        page.section("The first findings of each code").table(findings);
    }
    page.markdown()
}
