//! Which output files an audit leaves, and in what order they replace the earlier ones.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Args;
use crate::audit::{self, Outputs};
use crate::policy::Baseline;
use crate::problem::{Result, bail};
use crate::sink::report::{Examples, Kind, Report};
use crate::sink::{Destination, FindingsFile, Quarantine, Sink};
use crate::watch::Watch;
use crate::{Status, Summary};

/// The files that are filled during the audit.
#[derive(Default)]
struct Files {
    findings: Option<FindingsFile>,
    quarantine: Option<Quarantine>,
    baseline: Option<(Baseline, Destination)>,
}

impl Files {
    fn create(Args { options, output, .. }: &Args) -> Result<Files> {
        if output.quiet && output.max_shown.is_some() {
            bail!("--max-shown does nothing with --quiet");
        }
        let needs_all =
            |(flag, _): &(&str, &Path)| matches!(*flag, "--clean" | "--rejects" | "--write-baseline");
        if let Some((flag, _)) =
            output.paths().into_iter().find(needs_all).filter(|_| options.policy.fail_fast)
        {
            bail!("--fail-fast does not combine with {flag}, which needs every record");
        }
        let create = |path: &Option<PathBuf>| path.as_deref().map(Destination::create).transpose();
        // A report that cannot be written should not come to light only after hours.
        for report in output.report.iter().filter(|report| !report.path.exists() || report.path.is_dir()) {
            Destination::create(&report.path)?;
        }
        let piles = [create(&output.clean)?, create(&output.rejects)?];
        Ok(Files {
            findings: create(&output.findings)?.map(FindingsFile),
            quarantine: piles.iter().any(Option::is_some).then(|| Quarantine::new(piles)),
            baseline: create(&output.write_baseline)?
                .map(|file| (Baseline::new(options.checks.match_kind()), file)),
        })
    }

    /// The files that only a finished audit may replace, safely on disk.
    fn finish_data(&mut self) -> Result<Vec<Destination>> {
        let mut files: Vec<Destination> =
            self.quarantine.take().into_iter().flat_map(|quarantine| quarantine.files).flatten().collect();
        if let Some((baseline, mut file)) = self.baseline.take() {
            file.write_with(|out| baseline.write(out))?;
            files.push(file);
        }
        files.iter_mut().try_for_each(Destination::sync)?;
        Ok(files)
    }
}

pub(super) fn audit_to_files(
    args: &Args,
    configured: Result<()>,
    shown: &mut dyn Sink,
    watch: &Arc<Watch>,
) -> Summary {
    let reports = &args.output.report;
    let (mut examples, mut clue_counts) = (Examples::default(), Vec::new());
    let mut files = match configured.and_then(|()| Files::create(args)) {
        Ok(files) => files,
        Err(problem) => {
            let mut summary = Summary::new(&args.options.engine);
            summary.add_error(&problem);
            write_error_reports(reports, &mut summary, &examples);
            return summary;
        }
    };
    let mut sinks: Vec<&mut dyn Sink> = vec![shown];
    sinks.extend(files.findings.as_mut().map(|sink| sink as &mut dyn Sink));
    sinks.extend(files.baseline.as_mut().map(|(sink, _)| sink as &mut dyn Sink));
    sinks.extend((!reports.is_empty()).then_some(&mut examples as &mut dyn Sink));
    let has_page = reports.iter().any(|report| report.kind == Kind::Html);
    let outputs = Outputs {
        sinks,
        quarantine: files.quarantine.as_mut(),
        clue_counts: has_page.then_some(&mut clue_counts),
    };
    let mut summary = audit::run(&args.inputs, &args.options, outputs, watch);

    // The findings so far are true after an error too, unless writing them is what failed.
    let findings = files.findings.take().filter(|_| watch.check().is_ok() && !summary.inputs.is_empty());
    let mut published = findings.map_or(Ok(()), |findings| findings.0.commit());
    if summary.status != Status::Error {
        // Everything is written before anything is renamed, so a full disk replaces nothing.
        published = published.and_then(|()| {
            let mut staged = files.finish_data()?;
            for report in reports {
                staged.push(stage(report, &summary, &examples, &clue_counts)?);
            }
            watch.check()?;
            staged.into_iter().try_for_each(Destination::commit)
        });
    }
    drop(files);
    if let Err(problem) = published {
        summary.add_error(&problem);
    }
    if summary.status == Status::Error {
        write_error_reports(reports, &mut summary, &examples);
    }
    summary
}

fn stage(
    report: &Report,
    summary: &Summary,
    examples: &Examples,
    clue_counts: &[u64],
) -> Result<Destination> {
    let mut file = Destination::create(&report.path)?;
    file.write(report.render(summary, examples, clue_counts).as_bytes())?;
    file.flush().map(|()| file)
}

/// Replaces each report that it can, so that an earlier pass is not taken for this run's.
pub(super) fn write_error_reports(reports: &[Report], summary: &mut Summary, examples: &Examples) {
    for report in reports {
        if let Err(problem) = stage(report, summary, examples, &[]).and_then(Destination::commit) {
            summary.add_error(&problem);
        }
    }
}
