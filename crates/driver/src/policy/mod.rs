//! Whether findings fail an audit.

mod baseline;

pub(crate) use baseline::{Baseline, NewBaseline};

use crate::code::{Code, PerCode};
use crate::plan::{Amount, Limits};
use crate::problem::{Problem, problem};
use crate::summary::{Limit, Status, Summary};
use crate::words::{counted, grouped};

/// Gives the summary its limits and its verdict. `new` counts the findings not in the baseline.
pub(crate) fn judge(limits: &Limits, summary: &mut Summary, new: &PerCode<u64>) {
    if summary.inputs.is_empty() && summary.status != Status::Error && limits.min_records != Some(0) {
        summary.add_error(&Problem::empty("every input was skipped"));
    }
    let noun = if summary.baseline.is_some() { "new finding" } else { "finding" };
    for code in Code::all() {
        let (found, limit) = (new[code], limits.allowed(code, summary.records));
        let allowed = match limits.amount(code) {
            Some(_) if summary.complete && !summary.findings.contains_key(&code) => {
                summary.add_error(&problem!(
                    "--allow {code} does nothing, since no input stores what it checks"
                ));
                continue;
            }
            None if found == 0 => continue,
            None | Some(Amount::Count(_)) => grouped(limit),
            Some(Amount::Percent(percent)) => format!("{percent}% ({})", grouped(limit)),
        };
        let standing =
            if found > limit { format!("{} over", grouped(found - limit)) } else { "within".to_owned() };
        let standing = format!("{standing} the limit of {allowed}");
        let message = format!("{}, {standing}", counted(found, noun));
        summary.limits.push(Limit {
            name: code.name(),
            found,
            limit,
            passed: found <= limit,
            message,
            standing,
        });
    }
    if let Some(limit) = limits.min_records.filter(|_| summary.complete) {
        let found = summary.records;
        let standing = if found < limit {
            format!("{} short of", grouped(limit - found))
        } else {
            "no fewer than".to_owned()
        };
        let standing = format!("{standing} the minimum of {}", grouped(limit));
        let message = format!("{}, {standing}", counted(found, "record"));
        summary.limits.push(Limit {
            name: "min-records",
            found,
            limit,
            passed: found >= limit,
            message,
            standing,
        });
    }
    if limits.is_strict {
        summary.refuse_warnings();
    }
    if summary.limits.iter().any(|limit| !limit.passed) {
        summary.status = summary.status.max(Status::Fail);
    }
}
