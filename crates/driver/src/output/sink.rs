//! What takes findings.

use crate::policy::NewBaseline;
use crate::problem::Result;
use crate::results::finding::Finding;

/// Takes findings in input order.
pub(crate) trait Sink: Send {
    /// How many of each code it needs. It may be given more.
    fn max_findings(&self) -> u64;
    /// Whether it needs the grid of the record that a finding matches, which costs room for every record's.
    fn wants_twins(&self) -> bool {
        false
    }
    fn take(&mut self, finding: &Finding) -> Result<()>;
}

impl Sink for NewBaseline {
    fn max_findings(&self) -> u64 {
        u64::MAX
    }

    fn take(&mut self, finding: &Finding) -> Result<()> {
        self.add(finding);
        Ok(())
    }
}
