//! The warnings and notes that come up while copies are written.

use std::collections::HashSet;

#[derive(Default)]
pub(crate) struct Remarks {
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

impl Remarks {
    /// Copying an input for several subsets makes the same remarks each time.
    pub(super) fn drop_repeats(&mut self) {
        for remarks in [&mut self.warnings, &mut self.notes] {
            let mut seen = HashSet::new();
            remarks.retain(|remark| seen.insert(remark.clone()));
        }
    }
}
