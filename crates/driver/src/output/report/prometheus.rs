//! Prometheus text, for node_exporter's textfile collector.

use std::fmt::Write;

use crate::results::summary::{DatasetSummary, Status, Summary};
use crate::words::joined;

const STATUSES: [Status; 3] = [Status::Pass, Status::Fail, Status::Error];

/// No label holds a path: a folder of shards would make a new series for each, every night.
pub(super) fn render(summary: &Summary) -> String {
    let mut text = String::new();
    let escaped = |value: &str| value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    let label = |key: &str, value: &str| format!("{key}=\"{}\"", escaped(value));
    let mut gauge = |name: &str, help: &str, samples: Vec<(Option<String>, f64)>| {
        if !samples.is_empty() {
            writeln!(text, "# HELP sudoku_audit_{name} {help}\n# TYPE sudoku_audit_{name} gauge").ok();
        }
        for (own, value) in samples {
            // A job may have a label `dataset` too, and no sample may have two.
            let of_job =
                summary.labels.iter().filter(|(key, _)| *key != "dataset" || !name.starts_with("dataset_"));
            let labels = joined(of_job.map(|(key, value)| label(key, value)).chain(own), ",");
            let labels = if labels.is_empty() { labels } else { format!("{{{labels}}}") };
            writeln!(text, "sudoku_audit_{name}{labels} {value}").ok();
        }
    };
    let one = |value: f64| vec![(None, value)];
    let labelled = |key: &str, name: &str, value: u64| (Some(label(key, name)), value as f64);

    let statuses =
        STATUSES.map(|status| labelled("status", status.name(), (status == summary.status).into()));
    gauge("status", "1 for the verdict of the last audit.", statuses.into());
    gauge("complete", "Whether every input was read to its end.", one(u8::from(summary.complete).into()));
    gauge("records", "Records audited.", one(summary.records as f64));
    gauge("failed_records", "Records with a finding.", one(summary.failed as f64));
    gauge(
        "findings",
        "Findings of each code that was checked.",
        summary.findings.iter().map(|(code, &count)| labelled("code", code.name(), count)).collect(),
    );
    let exceeded = summary.limits.iter().map(|limit| labelled("limit", limit.name, (!limit.passed).into()));
    gauge("limit_exceeded", "1 for each limit of the policy that does not hold.", exceeded.collect());
    let states = summary
        .baseline
        .iter()
        .flat_map(|baseline| [("known", baseline.known), ("new", baseline.new), ("fixed", baseline.fixed)]);
    gauge(
        "baseline_findings",
        "Findings against the baseline.",
        states.map(|(state, count)| labelled("state", state, count)).collect(),
    );
    let of_dataset = |dataset: &DatasetSummary, key: &str, name: &str, value: u64| {
        (Some(format!("{},{}", label("dataset", &dataset.name), label(key, name))), value as f64)
    };
    let datasets = || summary.datasets.iter();
    let statuses = datasets().flat_map(|dataset| {
        STATUSES.map(|status| of_dataset(dataset, "status", status.name(), (status == dataset.status).into()))
    });
    gauge("dataset_status", "1 for the verdict on each data set.", statuses.collect());
    let records = datasets().map(|dataset| labelled("dataset", &dataset.name, dataset.records));
    gauge("dataset_records", "Records audited in each data set.", records.collect());
    let failed = datasets().map(|dataset| labelled("dataset", &dataset.name, dataset.failed));
    gauge("dataset_failed_records", "Records with a finding in each data set.", failed.collect());
    let findings = datasets().flat_map(|dataset| {
        dataset.findings.iter().map(|(code, &count)| of_dataset(dataset, "code", code.name(), count))
    });
    gauge("dataset_findings", "Findings of each code in each data set.", findings.collect());
    gauge("inputs", "Inputs opened.", one(summary.inputs.len() as f64));
    gauge("errors", "Errors that kept the audit from finishing.", one(summary.errors.len() as f64));
    gauge("warnings", "Warnings, which fail only a strict audit.", one(summary.warnings.len() as f64));
    gauge("duration_seconds", "How long the audit took.", one(summary.seconds));
    gauge(
        "last_run_timestamp_seconds",
        "When the audit ended.",
        one(std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as f64),
    );
    text
}
