//! The key by which a record is matched: 128 bits of XXH3 over its canonical cells.
//!
//! Among n different records, two share a key with odds of about n² / 2¹²⁹: under 10⁻²⁰ for a billion.

use bytemuck::{Pod, Zeroable};
use sudoku_audit_core::{Batch, Grid, Size, Solver};
use xxhash_rust::xxh3::xxh3_128;

use crate::Match;
use crate::engine::Task;
use crate::layout::Records;

#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Key(pub [u64; 2]);

impl Key {
    /// For a record that cannot be compared.
    pub const NONE: Key = Key([0; 2]);

    #[inline]
    fn of(values: &[u8]) -> Key {
        let hash = xxh3_128(values);
        Key([hash as u64, (hash >> 64) as u64])
    }

    fn of_class(grid: &Grid) -> Option<Key> {
        grid.representative().map(|form| Key::of(form.values()))
    }
}

pub(super) struct Keys {
    pub kind: Match,
    pub solver: Solver,
}

impl Task for Keys {
    type Output = Vec<Key>;

    fn begin(&self) -> Vec<Key> {
        Vec::new()
    }

    fn take(&self, keys: &mut Vec<Key>, records: &Records<'_>) {
        let (grids, verdicts) = (records.puzzles.grids, records.puzzles.verdicts);
        let mut add =
            |key: &dyn Fn(usize) -> Option<Key>| {
                keys.extend((0..grids.len()).map(|index| {
                    verdicts[index].is_valid().then(|| key(index)).flatten().unwrap_or(Key::NONE)
                }));
            };
        match self.kind {
            Match::Exact if grids.size() == Size::Nine => {
                let values = values_of(grids);
                add(&|index| Some(Key::of(&values[index])));
            }
            Match::Exact => add(&|index| Some(Key::of(grids.grid(index).ok()?.values()))),
            Match::Equivalent => add(&|index| Key::of_class(&grids.grid(index).ok()?)),
            Match::Solution => {
                let answers = self.solver.solve_batch(grids);
                add(&|index| {
                    Key::of_class(
                        answers[index].solutions.first().filter(|_| answers[index].count.is_unique())?,
                    )
                });
            }
        }
    }
}

/// The values of valid 9×9 grids, in a loop that the compiler vectorises.
fn values_of(grids: Batch<'_>) -> Vec<[u8; 81]> {
    let zero = grids.symbols().symbol(1).unwrap_or(1) - 1;
    let mut all = vec![[0; 81]; grids.len()];
    for (index, values) in all.iter_mut().enumerate() {
        for (value, byte) in values.iter_mut().zip(&grids.cells(index)[..81]) {
            *value = if byte.wrapping_sub(zero) <= 9 { byte.wrapping_sub(zero) } else { 0 };
        }
    }
    all
}
