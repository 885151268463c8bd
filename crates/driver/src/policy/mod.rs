//! Whether findings fail an audit.

mod baseline;

pub(crate) use baseline::{Baseline, NewBaseline};

use crate::plan::{Amount, Limits};
use crate::results::code::{Code, PerCode};
use crate::results::summary::{Limit, Status, Summary};
use crate::words::{counted, grouped};

/// Gives the summary its limits and its verdict. `new` counts the findings not in the baseline.
pub(crate) fn judge(limits: &Limits, summary: &mut Summary, new: &PerCode<u64>) {
    for code in Code::all() {
        if !summary.complete || summary.findings.contains_key(&code) {
            let limit = limit_of_code(limits, code, new[code], summary);
            summary.limits.extend(limit);
        }
    }
    if let Some(minimum) = limits.min_records.filter(|_| summary.complete) {
        summary.limits.push(limit_of_records(summary.records, minimum));
    }
    if limits.is_strict {
        summary.refuse_warnings();
    }
    if summary.limits.iter().any(|limit| !limit.passed) {
        summary.status = summary.status.max(Status::Fail);
    }
}

/// `None` for a code that has neither an allowance nor a new finding.
fn limit_of_code(limits: &Limits, code: Code, found: u64, summary: &Summary) -> Option<Limit> {
    let limit = limits.allowed(code, summary.records);
    let allowed = match limits.amount(code) {
        None if found == 0 => return None,
        None | Some(Amount::Count(_)) => grouped(limit),
        Some(Amount::Percent(percent)) => format!("{percent} ({})", grouped(limit)),
    };
    let standing =
        if found > limit { format!("{} over", grouped(found - limit)) } else { "within".to_owned() };
    let standing = format!("{standing} the limit of {allowed}");
    let noun = if summary.baseline.is_some() { "new finding" } else { "finding" };
    let message = format!("{}, {standing}", counted(found, noun));
    Some(Limit { name: code.name(), found, limit, passed: found <= limit, message, standing })
}

fn limit_of_records(found: u64, limit: u64) -> Limit {
    let standing = if found < limit {
        format!("{} short of", grouped(limit - found))
    } else {
        "no fewer than".to_owned()
    };
    let standing = format!("{standing} the minimum of {}", grouped(limit));
    let message = format!("{}, {standing}", counted(found, "record"));
    Limit { name: Limit::MIN_RECORDS, found, limit, passed: found >= limit, message, standing }
}
