//! Every finding, as JSON Lines.

use std::io::Write;

use super::destination::Destination;
use super::sink::Sink;
use crate::finding::Finding;
use crate::problem::Result;

pub(crate) struct FindingsFile(pub Destination);

impl Sink for FindingsFile {
    fn max_findings(&self) -> u64 {
        u64::MAX
    }

    fn take(&mut self, finding: &Finding) -> Result<()> {
        self.0.write_with(|out| {
            serde_json::to_writer(&mut *out, finding)?;
            out.write_all(b"\n")
        })
    }
}
