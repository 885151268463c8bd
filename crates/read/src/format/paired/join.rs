//! Finds the solution of each puzzle by its id. Solutions that come before their puzzle wait in memory.

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_128;

use crate::problem::{Result, bail};
use crate::words::{counted, quoted};

const BY_ORDER: &str = "--id-column none pairs the records by their order";

/// `T` says where a solution is.
pub(super) struct Join<T> {
    /// The solutions that no puzzle has asked for yet, by the hash of their id.
    waiting: HashMap<u128, Waiting<T>>,
    /// The same hashes for the puzzles so far.
    asked: HashSet<u128>,
    solutions: u64,
}

struct Waiting<T> {
    record: u64,
    id: Vec<u8>,
    solution: T,
}

/// pandas writes the whole number 3 as `3.0` if its column has a gap.
fn hash_of(id: &[u8]) -> u128 {
    xxh3_128(id.strip_suffix(b".0").filter(|whole| whole.iter().all(u8::is_ascii_digit)).unwrap_or(id))
}

impl<T> Join<T> {
    pub fn new() -> Join<T> {
        Join { waiting: HashMap::default(), asked: HashSet::default(), solutions: 0 }
    }

    /// Takes the next solution.
    pub fn offer(&mut self, id: &[u8], solution: T) -> Result<()> {
        self.solutions += 1;
        let (hash, record) = (hash_of(id), self.solutions);
        if id.is_empty() {
            bail!("record {record} has no id, so its puzzle is unknown; {BY_ORDER}");
        }
        let is_repeat = self.asked.contains(&hash)
            || self.waiting.insert(hash, Waiting { record, id: id.to_vec(), solution }).is_some();
        if is_repeat {
            bail!("record {record} repeats the id {}; keep one answer for each puzzle", quoted(id));
        }
        Ok(())
    }

    /// The solution with this id, if there is one. `read_on` offers more solutions, and says whether there were any.
    pub fn find(
        &mut self,
        id: &[u8],
        mut read_on: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<Option<T>> {
        if id.is_empty() {
            return Ok(None);
        }
        let hash = hash_of(id);
        while !self.waiting.contains_key(&hash) && !self.asked.contains(&hash) && read_on(self)? {}
        if !self.asked.insert(hash) {
            bail!(
                "two puzzles have the id {}, so --solutions cannot be joined by id; {BY_ORDER}",
                quoted(id)
            );
        }
        Ok(self.waiting.remove(&hash).map(|waiting| waiting.solution))
    }

    /// Fails if some solution has no puzzle.
    pub fn finish(&self) -> Result<()> {
        let Some(Waiting { record, id, .. }) = self.waiting.values().min_by_key(|waiting| waiting.record)
        else {
            return Ok(());
        };
        let (id, count) = (quoted(id), counted(self.waiting.len() as u64, "unknown id"));
        bail!(
            "--solutions: record {record} has the id {id}, which no puzzle has ({count} in all); {BY_ORDER}"
        )
    }
}
