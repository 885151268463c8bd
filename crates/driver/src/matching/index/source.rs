//! What an index remembers of one input.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::matching::keys::Family;
use crate::results::finding::Origin;

/// One input that was added to an index.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// Its name when it was added.
    #[serde(flatten)]
    pub origin: Origin,
    /// Its records.
    pub records: u64,
    /// Those of them that could not be compared, and so have no key.
    pub failed: u64,
    /// The cells to a side of its grids.
    pub size: usize,
    /// When it was added, in RFC 3339.
    pub added: String,
}

/// The same as it is stored, in JSON. The segments know how many records there are.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Description {
    pub(super) path: String,
    pub(super) member: Option<String>,
    pub(super) table: Option<String>,
    pub(super) failed: u64,
    pub(super) size: usize,
    /// The sides and the rules of its records, unless all are classic ones of its size.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) families: BTreeSet<Family>,
    /// Whether its grids are solved ones.
    pub solved: bool,
    pub(super) added: String,
    /// A hash of its keys in order, by which the same records are known under any name.
    pub(super) digest: String,
}

impl Description {
    pub fn families(&self) -> impl Iterator<Item = Family> {
        self.families.iter().cloned().chain(self.families.is_empty().then(|| (self.size, String::new())))
    }

    pub(super) fn source(&self, records: u64) -> Source {
        let Description { path, member, table, failed, size, added, .. } = self.clone();
        Source { origin: Origin::new(path, member, table), records, failed, size, added }
    }
}
