//! What is remembered of an input for the copies and their proofs.

use std::ops::Range;
use std::sync::Arc;

use super::fingerprint::Fingerprint;
use crate::format::Reading;
use crate::plan::Hints;
use crate::record_verdicts::Subset;
use crate::results::finding::Origin;

pub(super) struct AuditedInput {
    pub origin: Origin,
    pub reading: Arc<Reading>,
    pub hints: Arc<Hints>,
    pub ordinals: Range<u64>,
    pub has_solutions: bool,
    pub repaired: u64,
    /// Of the records for the clean copy, with their repairs, and of the others.
    pub kept: Fingerprint,
    pub rejected: Fingerprint,
    /// Of each part's records, if they are split.
    pub parts: Vec<Fingerprint>,
}

impl AuditedInput {
    pub fn new(origin: Origin, reading: Reading, hints: Arc<Hints>, ordinals: Range<u64>) -> AuditedInput {
        let (has_solutions, repaired, kept, rejected) = Default::default();
        AuditedInput {
            origin,
            reading: Arc::new(reading),
            hints,
            ordinals,
            has_solutions,
            repaired,
            kept,
            rejected,
            parts: Vec::new(),
        }
    }

    pub fn fingerprint(&self, subset: Subset) -> Fingerprint {
        let mut fingerprint = match subset {
            Subset::Clean | Subset::InPlace => self.kept,
            Subset::Rejects => self.rejected,
            Subset::Part(part) => self.parts.get(usize::from(part)).copied().unwrap_or_default(),
        };
        if subset == Subset::InPlace {
            fingerprint += self.rejected;
        }
        fingerprint
    }
}
