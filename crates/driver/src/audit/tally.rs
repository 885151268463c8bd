//! The part of an audit that runs in input order: findings get their place, meet the baseline and
//! the policy, and go to the sinks.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::Outputs;
use super::task::{AuditTask, Draft, Outcome};
use crate::code::{Code, PerCode};
use crate::engine::{Merge, lock};
use crate::layout::{Extent, Reading};
use crate::policy::Baseline;
use crate::problem::{Problem, Result, bail};
use crate::words::{counted, grouped};
use crate::{BaselineSummary, Finding, InputSummary, Origin, Place, Policy, Summary};

pub(super) struct Tally<'a, 'o> {
    task: &'a AuditTask,
    policy: &'a Policy,
    baseline: Option<Baseline>,
    outputs: Outputs<'o>,
    summary: &'a mut Summary,
    /// The findings that the baseline does not list.
    new: &'a mut PerCode<u64>,
    origin: Arc<Origin>,
}

/// What a piece adds to the counts.
#[derive(Default)]
struct Counts {
    extent: Extent,
    failed: u64,
    findings: PerCode<u64>,
}

impl<'a, 'o> Tally<'a, 'o> {
    pub fn new(
        task: &'a AuditTask,
        policy: &'a Policy,
        baseline: Option<Baseline>,
        outputs: Outputs<'o>,
        summary: &'a mut Summary,
        new: &'a mut PerCode<u64>,
    ) -> Self {
        Tally { task, policy, baseline, outputs, summary, new, origin: Arc::default() }
    }

    pub fn finish(self, reached_end: bool) {
        let Some(baseline) = self.baseline else { return };
        let (codes, new) = (self.summary.findings.keys(), Code::all().map(|code| self.new[code]).sum());
        let fixed = if reached_end && self.summary.complete {
            codes.map(|&code| baseline.unclaimed(code)).sum()
        } else {
            0
        };
        self.summary.baseline =
            Some(BaselineSummary { known: self.summary.findings.values().sum::<u64>() - new, new, fixed });
    }

    /// Passes the drafts on, and counts them. If `--fail-fast` stops at one, also says where.
    fn report(
        &mut self,
        drafts: Vec<Draft>,
        before: Extent,
        known: &mut PerCode<u64>,
    ) -> Result<Option<Counts>> {
        let (mut counts, mut is_stopping) = (Counts::default(), false);
        for Draft { record, row, code, message, evidence } in drafts {
            let is_next_record = record + 1 != counts.extent.records;
            if is_stopping && is_next_record {
                break;
            }
            let place = Place { origin: Arc::clone(&self.origin), record: before.records + record + 1 };
            let line = (row.line > 0).then_some(before.lines + row.line);
            let mut finding = Finding { place, line, code, message, evidence, known: false };
            finding.known = self.baseline.as_mut().is_some_and(|baseline| baseline.claim(&finding));
            self.outputs.sinks.iter_mut().try_for_each(|sink| sink.take(&finding))?;

            counts.extent = Extent { records: record + 1, lines: row.line, skipped: row.skipped };
            counts.failed += u64::from(is_next_record);
            counts.findings[code] += 1;
            known[code] += u64::from(finding.known);
            is_stopping |= self.policy.fail_fast
                && self.new[code] + counts.findings[code] - known[code] > self.policy.allowed(code, 0);
        }
        Ok(is_stopping.then_some(counts))
    }

    fn add(&mut self, counts: &Counts, known: &PerCode<u64>) {
        let Some(input) = self.summary.inputs.last_mut() else { return };
        let mut quotas = lock(&self.task.quotas);
        for (&code, count) in &mut input.findings {
            *count += counts.findings[code];
            *self.summary.findings.entry(code).or_default() += counts.findings[code];
            self.new[code] += counts.findings[code] - known[code];
            // One is always left for the other findings of the record at which --fail-fast stops.
            quotas[code] =
                quotas[code].saturating_sub(counts.findings[code]).max(self.policy.fail_fast.into());
        }
        input.records += counts.extent.records;
        input.skipped_lines += counts.extent.skipped;
        input.failed += counts.failed;
        self.summary.records += counts.extent.records;
        self.summary.failed += counts.failed;
    }
}

impl Merge<Outcome> for Tally<'_, '_> {
    fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()> {
        self.origin = Arc::clone(origin);
        let findings = self.task.evaluator.codes(reading.schema).iter().map(|code| (code, 0)).collect();
        self.summary.inputs.push(InputSummary {
            origin: Origin::clone(origin),
            format: reading.format,
            size: reading.schema.size.side(),
            read_as: reading.describe(),
            complete: false,
            records: 0,
            failed: 0,
            skipped_lines: reading.preamble_lines,
            findings,
        });
        self.add(&Counts::default(), &PerCode::default());
        self.summary.warnings.extend(reading.warnings.iter().map(|warning| format!("{origin}: {warning}")));
        Ok(())
    }

    fn piece(&mut self, outcome: Outcome, before: Extent, extent: Extent) -> Result<ControlFlow<()>> {
        if outcome.share.transpose()?.is_some_and(|share| share.records != extent.records) {
            bail!("{}: the file changed during the audit", self.origin);
        }
        let mut known = PerCode::default();
        if let Some(counts) = self.report(outcome.drafts, before, &mut known)? {
            self.add(&counts, &known);
            self.summary.complete = false;
            return Ok(ControlFlow::Break(()));
        }
        self.add(&Counts { extent, failed: outcome.failed, findings: outcome.counts }, &known);
        if let Some(totals) = &mut self.outputs.clue_counts {
            totals.resize(totals.len().max(outcome.clue_counts.len()), 0);
            totals.iter_mut().zip(outcome.clue_counts).for_each(|(total, count)| *total += count);
        }
        if let Some(quarantine) = &mut self.outputs.quarantine {
            quarantine.write(outcome.piles, &self.origin, before)?;
        }
        Ok(ControlFlow::Continue(()))
    }

    fn close(&mut self, reading: &Reading) {
        let Some(input) = self.summary.inputs.last_mut() else { return };
        input.complete = true;
        if let Some(announced) = reading.announced.filter(|&announced| announced != input.records) {
            let found = counted(input.records, "record");
            self.summary.warnings.push(format!(
                "{}: the count above the data says {}, but it has {found}",
                self.origin,
                grouped(announced)
            ));
        }
    }

    fn skipped(&mut self, origin: &Origin) {
        self.summary.skipped.push(origin.clone());
    }

    fn failed(&mut self, origin: &Origin, problem: Problem) -> Result<()> {
        if let Some(input) = self.summary.inputs.last_mut().filter(|input| input.origin == *origin) {
            input.complete = false;
        }
        self.summary.add_error(&problem.at(origin));
        Ok(())
    }
}
