//! Where results go: the terminal, files and reports.

mod board;
mod destination;
mod findings;
mod quarantine;
pub(crate) mod report;
pub(crate) mod terminal;

pub(crate) use board::Board;
pub(crate) use destination::{Destination, ensure_distinct, is_stdout};
pub(crate) use findings::FindingsFile;
pub(crate) use quarantine::{Piles, Quarantine, Sorter};

use crate::Finding;
use crate::policy::Baseline;
use crate::problem::Result;

/// Takes findings in input order.
pub(crate) trait Sink: Send {
    /// How many of each code it needs. It may be given more.
    fn appetite(&self) -> u64;
    fn take(&mut self, finding: &Finding) -> Result<()>;
}

impl Sink for Baseline {
    fn appetite(&self) -> u64 {
        u64::MAX
    }

    fn take(&mut self, finding: &Finding) -> Result<()> {
        self.add(finding);
        Ok(())
    }
}
