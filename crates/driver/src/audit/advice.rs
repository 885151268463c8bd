//! A note for an input whose findings would largely disappear under another option, such as `--variant x`.

use std::collections::BTreeMap;

use crate::check::Cure;
use crate::words::counted;

/// Only the first failed records of an input are tried under other options.
pub(super) const MOST_TRIED: usize = 50;
/// Fewer records than this may be cured by chance, unless the input has no more.
const LEAST_CURED: usize = 3;

/// `cures` has an entry for each record that was tried.
pub(super) fn note(cures: &[Option<Cure>], records: u64) -> Option<String> {
    let mut counts = BTreeMap::<Cure, usize>::new();
    for &cure in cures.iter().flatten() {
        *counts.entry(cure).or_default() += 1;
    }
    let (cure, count) = counts.into_iter().max_by_key(|&(_, count)| count)?;
    let is_many = count * 3 > cures.len() && (count >= LEAST_CURED || count as u64 == records);
    let tried = counted(cures.len() as u64, "failed record");
    is_many.then(|| format!("{count} of the first {tried} would pass with {}", cure.flag()))
}
