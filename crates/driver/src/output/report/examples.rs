//! The first findings of each code that the baseline does not list.

use crate::output::sink::Sink;
use crate::problem::Result;
use crate::results::code::{Code, PerCode};
use crate::results::finding::Finding;

/// The findings of each code that a report shows.
const EXAMPLES: usize = 6;

pub(super) struct Examples {
    kept: PerCode<Vec<Finding>>,
    pub are_drawn: bool,
}

impl Examples {
    pub fn new(are_drawn: bool) -> Examples {
        Examples { kept: PerCode::default(), are_drawn }
    }

    pub fn all(&self) -> impl Iterator<Item = &Finding> {
        Code::all().flat_map(|code| self.of(code))
    }

    pub fn of(&self, code: Code) -> &[Finding] {
        &self.kept[code]
    }
}

impl Sink for Examples {
    fn max_findings(&self) -> u64 {
        EXAMPLES as u64
    }

    fn wants_twins(&self) -> bool {
        self.are_drawn
    }

    fn take(&mut self, finding: &Finding) -> Result<()> {
        let kept = &mut self.kept[finding.code];
        if kept.len() < EXAMPLES && !finding.known {
            kept.push(finding.clone());
        }
        Ok(())
    }
}
