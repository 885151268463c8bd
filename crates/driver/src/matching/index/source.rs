//! What an index remembers of one input.

use serde::{Deserialize, Serialize};

use crate::finding::Origin;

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
    /// What differs from the classic rules, in words. It is null where the records may differ in size or rules.
    #[serde(default = "classic")]
    pub rules: Option<String>,
    /// Whether its grids are solved ones.
    pub solved: bool,
    pub(super) added: String,
    /// A hash of its keys in order, by which the same records are known under any name.
    pub(super) digest: String,
}

fn classic() -> Option<String> {
    Some(String::new())
}

impl Description {
    pub(super) fn source(&self, records: u64) -> Source {
        let Description { path, member, table, failed, size, added, .. } = self.clone();
        Source { origin: Origin { path, member, table }, records, failed, size, added }
    }
}
