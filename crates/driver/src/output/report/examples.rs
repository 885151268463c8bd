//! The first findings of each code that the baseline does not list.

use crate::code::{Code, PerCode};
use crate::finding::Finding;
use crate::output::sink::Sink;
use crate::problem::Result;

/// The findings of each code that a report shows.
const EXAMPLES: usize = 6;

#[derive(Default)]
pub(super) struct Examples(PerCode<Vec<Finding>>);

impl Examples {
    pub fn of(&self, code: Code) -> &[Finding] {
        &self.0[code]
    }
}

impl Sink for Examples {
    fn max_findings(&self) -> u64 {
        EXAMPLES as u64
    }

    fn take(&mut self, finding: &Finding) -> Result<()> {
        let kept = &mut self.0[finding.code];
        if kept.len() < EXAMPLES && !finding.known {
            kept.push(finding.clone());
        }
        Ok(())
    }
}
