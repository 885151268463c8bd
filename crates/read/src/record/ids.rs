//! The records' own names.
//!
//! Only a finding needs one, so a format that can go back to a record does not read its id until then.

use super::cells;
use super::texts::Texts;

/// Of a longer id, only the start is kept.
const LONGEST: usize = 256;

/// Appends the id of a record. It gets the number of the record, counted from when the finder was set, and
/// the bytes of its line if records are lines.
pub type FindId = Box<dyn Fn(u64, &[u8], &mut Vec<u8>) + Send>;

/// The ids of a batch.
#[derive(Default)]
pub(super) struct Ids {
    pub stored: Texts,
    pub find: Option<FindId>,
    /// How many records have gone by since `find` was set, before this batch.
    pub passed: u64,
}

impl Ids {
    pub fn exist(&self) -> bool {
        self.find.is_some() || !self.stored.ends.is_empty()
    }

    #[inline]
    pub fn set(&mut self, index: usize, id: &[u8]) {
        self.stored.set(index, &id[..id.len().min(LONGEST)]);
    }

    /// Appends a record's id, or nothing if it has none.
    pub fn write(&self, index: usize, original: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        match &self.find {
            Some(find) => find(self.passed + index as u64, original, out),
            None => out.extend_from_slice(self.stored.get(index)),
        }
        let id = cells::trim(&out[start..]);
        if id.len() < out.len() - start {
            let id = id.to_vec();
            out.splice(start.., id);
        }
        out.truncate(start + LONGEST);
    }

    /// Finds the ids of `count` records now, for a batch that goes to another thread. Returns the ids of the
    /// next batch, which take `find` over.
    pub fn settle(&mut self, count: usize) -> Ids {
        let mut id = Vec::new();
        let unread = if self.find.is_some() { count } else { 0 };
        for index in 0..unread {
            id.clear();
            self.write(index, b"", &mut id);
            self.stored.set(index, &id);
        }
        Ids { stored: Texts::default(), find: self.find.take(), passed: self.passed + count as u64 }
    }
}
