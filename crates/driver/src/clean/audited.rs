//! What is remembered of an input to copy it and to verify the copy.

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
    /// The records for the clean copy, with their repairs.
    pub kept: Fingerprint,
    pub rejected: Fingerprint,
    /// The records of each part of a split.
    pub parts: Vec<Fingerprint>,
}

impl AuditedInput {
    pub fn new(origin: Origin, reading: Reading, hints: Arc<Hints>, ordinals: Range<u64>) -> AuditedInput {
        AuditedInput {
            origin,
            reading: Arc::new(reading),
            hints,
            ordinals,
            has_solutions: false,
            repaired: 0,
            kept: Fingerprint::default(),
            rejected: Fingerprint::default(),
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
