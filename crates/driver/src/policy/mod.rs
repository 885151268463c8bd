//! Whether findings fail an audit.

mod baseline;

use std::str::FromStr;

pub(crate) use baseline::Baseline;

use crate::code::{Code, Codes, PerCode};
use crate::problem::{Result, bail};
use crate::words::{counted, grouped};
use crate::{Limit, Policy, Status, Summary};

/// How many findings of a code may pass. It is parsed from `CODE=N` or `CODE=P%`.
///
/// ```
/// let mut options = sudoku_audit::Options::default();
/// options.policy.allow.push("malformed=0.5%".parse()?);
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allowance {
    code: Code,
    amount: Amount,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Amount {
    Count(u64),
    Percent(f64),
}

impl FromStr for Allowance {
    type Err = String;

    fn from_str(text: &str) -> Result<Allowance, String> {
        let usage = || "give CODE=N or CODE=P%, as in conflict=10 or malformed=0.5%".to_owned();
        let (code, amount) = text.split_once('=').ok_or_else(usage)?;
        let amount = match amount.trim().strip_suffix('%') {
            Some(percent) => percent
                .trim()
                .parse()
                .ok()
                .filter(|percent| (0.0..=100.0).contains(percent))
                .map(Amount::Percent),
            None => amount.trim().parse().ok().map(Amount::Count),
        };
        Ok(Allowance { code: code.trim().parse()?, amount: amount.ok_or_else(usage)? })
    }
}

/// Whether an input has these depends on what it stores, so they are known only after reading.
const STORED_CODES: [Code; 3] = [Code::BadSolution, Code::SolutionMismatch, Code::ClueCount];

impl Policy {
    fn amount(&self, code: Code) -> Option<Amount> {
        self.allow.iter().rfind(|allowance| allowance.code == code).map(|allowance| allowance.amount)
    }

    /// The most findings of a code that pass among so many records.
    pub(crate) fn allowed(&self, code: Code, records: u64) -> u64 {
        match self.amount(code) {
            None => 0,
            Some(Amount::Count(count)) => count,
            // In whole billionths of a per cent, so that 0.3% of 1,000 is 3 and not just under it.
            Some(Amount::Percent(percent)) => {
                ((percent * 1e9).round() as u128 * u128::from(records) / 100_000_000_000) as u64
            }
        }
    }

    pub(crate) fn validate(&self, checked: Codes) -> Result<()> {
        for Allowance { code, .. } in &self.allow {
            if !checked.contains(*code) && !STORED_CODES.contains(code) {
                bail!("--allow {code} does nothing, since {code} is not checked");
            }
            if self.fail_fast && matches!(self.amount(*code), Some(Amount::Percent(_))) {
                bail!("--fail-fast does not combine with a percentage, which needs every record");
            }
        }
        Ok(())
    }

    /// Gives the summary its limits and its verdict. `new` counts the findings not in the baseline.
    pub(crate) fn judge(&self, summary: &mut Summary, new: &PerCode<u64>) {
        let noun = if summary.baseline.is_some() { "new finding" } else { "finding" };
        for code in Code::all() {
            let (found, limit) = (new[code], self.allowed(code, summary.records));
            let allowed = match self.amount(code) {
                Some(_) if summary.complete && !summary.findings.contains_key(&code) => {
                    summary.add_error(&crate::problem::problem!(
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
            let message = format!("{}, {standing} the limit of {allowed}", counted(found, noun));
            summary.limits.push(Limit { name: code.name(), found, limit, passed: found <= limit, message });
        }
        if let Some(limit) = self.min_records.filter(|_| summary.complete) {
            let found = summary.records;
            let standing = if found < limit {
                format!("{} short of", grouped(limit - found))
            } else {
                "no fewer than".to_owned()
            };
            let message =
                format!("{}, {standing} the minimum of {}", counted(found, "record"), grouped(limit));
            summary.limits.push(Limit { name: "min-records", found, limit, passed: found >= limit, message });
        }
        if summary.limits.iter().any(|limit| !limit.passed) {
            summary.status = summary.status.max(Status::Fail);
        }
    }
}
