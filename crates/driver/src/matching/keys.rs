//! The key by which a record is matched: 128 bits of XXH3 over its canonical cells.
//!
//! Among n different records, two share a key with odds of about n² / 2¹²⁹: under 10⁻²⁰ for a billion.
//! Indexes store keys, so none may ever change.

use std::collections::BTreeSet;

use bytemuck::{Pod, Zeroable};
use sudoku_audit_core::{Batch, Grid, Size, Solver, Verdict};
use xxhash_rust::xxh3::xxh3_128;

use super::strings::Strings;
use crate::canonical_keys;
use crate::choices::Match;
use crate::engine::Task;
use crate::record::{Records, describe};

#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Key(pub [u64; 2]);

impl Key {
    /// For a record that cannot be compared.
    pub const NONE: Key = Key([0; 2]);

    #[inline]
    fn of(values: &[u8]) -> Key {
        let hash = xxh3_128(values);
        Key([hash as u64, (hash >> 64) as u64])
    }

    fn of_class(grid: &Grid) -> Option<Key> {
        grid.stable_form().map(|form| Key::of(form.values()))
    }
}

/// The task that takes the key of each record.
pub(crate) struct Keys {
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
        let indices = 0..grids.len();
        let if_valid =
            |(key, verdict): (Option<Key>, &Verdict)| key.filter(|_| verdict.is_valid()).unwrap_or(Key::NONE);
        match self.kind {
            _ if !grids.is_classic() => {
                let answers =
                    if self.kind == Match::Solution { self.solver.solve_batch(grids) } else { Vec::new() };
                let form = |index: usize| {
                    let (grid, geometry) = (grids.grid(index).ok()?, grids.geometry(index)?);
                    match self.kind {
                        Match::Exact => Some(canonical_keys::exact(&grid, &geometry)),
                        Match::Equivalent => canonical_keys::class(&grid, &geometry),
                        Match::Solution if answers[index].count.is_unique() => canonical_keys::class(
                            &answers[index].solutions[0],
                            &canonical_keys::compared(&geometry, true),
                        ),
                        Match::Solution => None,
                    }
                };
                keys.extend(
                    indices.map(|index| form(index).map(|form| Key::of(&form))).zip(verdicts).map(if_valid),
                );
            }
            Match::Exact if grids.size() == Size::Nine => {
                // A few at a time, so that the values are stored before they are hashed and still in cache.
                const AT_ONCE: usize = 32;
                let mut values = [[0; 81]; AT_ONCE];
                for (first, verdicts) in indices.step_by(values.len()).zip(verdicts.chunks(values.len())) {
                    read_values(grids, first, &mut values[..verdicts.len()]);
                    keys.extend(
                        values.iter().map(|values| Some(Key::of(values))).zip(verdicts).map(if_valid),
                    );
                }
            }
            Match::Exact => keys.extend(
                indices
                    .map(|index| Some(Key::of(grids.grid(index).ok()?.values())))
                    .zip(verdicts)
                    .map(if_valid),
            ),
            Match::Equivalent => {
                let valid =
                    indices.map(|index| grids.grid(index).ok().filter(|_| verdicts[index].is_valid()));
                keys.extend(valid.map(|grid| grid.as_ref().and_then(Key::of_class).unwrap_or(Key::NONE)));
            }
            Match::Solution => {
                let answers = self.solver.solve_batch(grids);
                let unique = answers
                    .iter()
                    .map(|answer| answer.solutions.first().filter(|_| answer.count.is_unique()));
                keys.extend(unique.map(|solution| solution.and_then(Key::of_class).unwrap_or(Key::NONE)));
            }
        }
    }
}

/// The side of a grid, and a description of its rules that is empty for the classic ones. Records of different
/// families never match.
pub(crate) type Family = (usize, String);

#[derive(Default)]
pub(crate) struct Keyed {
    pub keys: Vec<Key>,
    pub ids: Strings,
    /// The families of the records that have a key.
    pub families: BTreeSet<Family>,
}

/// Takes the key and the id of each record.
pub(crate) struct KeysAndIds(pub Keys);

impl Task for KeysAndIds {
    type Output = Keyed;

    fn begin(&self) -> Keyed {
        Keyed::default()
    }

    fn take(&self, Keyed { keys, ids, families }: &mut Keyed, records: &Records<'_>) {
        let before = keys.len();
        let grids = records.puzzles.grids;
        ids.add_ids(before, records);
        self.0.take(keys, records);
        let keyed = (0..records.len()).filter(|index| keys[before + index] != Key::NONE);
        let geometries = keyed.take(if grids.is_classic() { 1 } else { usize::MAX }).filter_map(|index| {
            Some(canonical_keys::compared(&grids.geometry(index)?, self.0.kind == Match::Solution))
        });
        families.extend(geometries.map(|geometry| (geometry.size().side(), describe(&geometry))));
    }
}

/// The values of valid 9×9 grids, in a loop that the compiler vectorises.
fn read_values(grids: Batch<'_>, first: usize, all: &mut [[u8; 81]]) {
    let zero = grids.symbols().symbol(1).unwrap_or(1) - 1;
    for (index, values) in (first..).zip(all) {
        for (value, byte) in values.iter_mut().zip(&grids.cells(index)[..81]) {
            *value = if byte.wrapping_sub(zero) <= 9 { byte.wrapping_sub(zero) } else { 0 };
        }
    }
}
