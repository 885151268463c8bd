//! How many findings an audit may have.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::error::Error;
use crate::problem::{Result, bail};
use crate::results::code::{Code, Codes};

/// How many findings of a code may pass. It can also be parsed from `CODE=N` or `CODE=P%`.
///
/// ```
/// use sudoku_audit::{Allowance, Code};
///
/// let mut options = sudoku_audit::Options::default();
/// options.policy.allow.push(Allowance::count(Code::Conflict, 10));
/// options.policy.allow.push("malformed=0.5%".parse()?);
/// # Ok::<(), sudoku_audit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allowance {
    code: Code,
    amount: Amount,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Amount {
    Count(u64),
    Percent(Percent),
}

/// A share of the records, from 0 to 100 per cent. It is parsed from `P%`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Percent(f64);

impl Percent {
    pub(crate) const DEFAULT_MAX_SHRINK: Percent = Percent(10.0);

    /// Returns `None` unless the number is from 0 to 100.
    pub fn new(percent: f64) -> Option<Percent> {
        (0.0..=100.0).contains(&percent).then_some(Percent(percent))
    }

    /// This share of a count, rounded down.
    pub(crate) fn of(self, count: u64) -> u64 {
        // In whole billionths of a per cent, so that 0.3% of 1,000 is 3 and not just under it.
        ((self.0 * 1e9).round() as u128 * u128::from(count) / 100_000_000_000) as u64
    }
}

impl FromStr for Percent {
    type Err = Error;

    fn from_str(text: &str) -> Result<Percent, Error> {
        // Without the sign, 0.1 could mean a tenth.
        let number = text.trim().strip_suffix('%').and_then(|number| number.trim().parse().ok());
        number.and_then(Percent::new).ok_or_else(|| Error::usage("give a share from 0% to 100%, as in 5%"))
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", self.0)
    }
}

impl Allowance {
    /// Lets so many findings of a code pass.
    pub fn count(code: Code, count: u64) -> Allowance {
        Allowance { code, amount: Amount::Count(count) }
    }

    /// Lets findings of a code pass in this share of the records.
    pub fn share(code: Code, share: Percent) -> Allowance {
        Allowance { code, amount: Amount::Percent(share) }
    }
}

impl FromStr for Allowance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Allowance, Error> {
        let usage = || Error::usage("give CODE=N or CODE=P%, as in conflict=10 or malformed=0.5%");
        let (code, amount) = text.split_once('=').ok_or_else(usage)?;
        let amount = match amount.trim() {
            share if share.ends_with('%') => share.parse().ok().map(Amount::Percent),
            count => count.parse().ok().map(Amount::Count),
        };
        Ok(Allowance { code: code.trim().parse()?, amount: amount.ok_or_else(usage)? })
    }
}

/// These are checked only if an input stores such values, which is not known until it is read.
const STORED_CODES: [Code; 4] =
    [Code::BadSolution, Code::SolutionMismatch, Code::ClueCount, Code::CopyMismatch];

/// What fails an audit.
pub(crate) struct Limits {
    pub allow: Vec<Allowance>,
    pub min_records: Option<u64>,
    pub baseline: Option<PathBuf>,
    pub history: Option<PathBuf>,
    pub max_shrink: Percent,
    pub accepts_changes: bool,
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
            Some(Amount::Percent(percent)) => percent.of(records),
        }
    }

    /// Refuses an allowance that cannot be applied. `checked` has the codes of all data sets, since an allowance may be
    /// meant for another one.
    pub fn validate(&self, checked: Codes) -> Result<()> {
        for Allowance { code, .. } in &self.allow {
            if !checked.contains(*code) && !STORED_CODES.contains(code) {
                bail!("--allow {code} does nothing, since {code} is not checked");
            }
            if self.fail_fast && matches!(self.amount(*code), Some(Amount::Percent(_))) {
                bail!("--fail-fast does not combine with a percentage in --allow, which needs every record");
            }
        }
        Ok(())
    }
}
