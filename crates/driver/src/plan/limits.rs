//! How many findings an audit may have.

use std::path::PathBuf;
use std::str::FromStr;

use crate::code::{Code, Codes};
use crate::problem::{Result, bail};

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
pub(crate) enum Amount {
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
const STORED_CODES: [Code; 4] =
    [Code::BadSolution, Code::SolutionMismatch, Code::ClueCount, Code::CopyMismatch];

/// What fails an audit.
pub(crate) struct Limits {
    pub allow: Vec<Allowance>,
    pub min_records: Option<u64>,
    pub baseline: Option<PathBuf>,
    pub fail_fast: bool,
    /// Whether a warning is an error.
    pub is_strict: bool,
}

impl Limits {
    pub fn amount(&self, code: Code) -> Option<Amount> {
        self.allow.iter().rfind(|allowance| allowance.code == code).map(|allowance| allowance.amount)
    }

    /// The most findings of a code that pass among so many records.
    pub fn allowed(&self, code: Code, records: u64) -> u64 {
        match self.amount(code) {
            None => 0,
            Some(Amount::Count(count)) => count,
            // In whole billionths of a per cent, so that 0.3% of 1,000 is 3 and not just under it.
            Some(Amount::Percent(percent)) => {
                ((percent * 1e9).round() as u128 * u128::from(records) / 100_000_000_000) as u64
            }
        }
    }

    /// `checked` has the codes of all data sets, since an allowance may be meant for another one.
    pub fn validate(&self, checked: Codes) -> Result<()> {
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
}
