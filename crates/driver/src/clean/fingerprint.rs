//! A few numbers that stand for some records, in whatever order and spelling.

use std::num::Wrapping;
use std::ops::{AddAssign, SubAssign};

use sudoku_audit_core::{Grid, Size, Symbols};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::record::{Field, Records, Repair, Role, cages, cells};

/// Each sum counts only what is well-formed, since a copy need not explain a malformed value in the same words.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Fingerprint {
    pub records: u64,
    pub puzzles: Wrapping<u64>,
    pub solutions: Wrapping<u64>,
    /// Hashes each puzzle together with its solution, its clue count and its cages.
    pub wholes: Wrapping<u64>,
}

impl Fingerprint {
    pub fn of_all(records: &Records<'_>) -> Fingerprint {
        let mut all = Fingerprint::default();
        (0..records.len()).for_each(|index| all += Fingerprint::of(records, index, None));
        all
    }

    /// One record, as it is after the repair.
    #[inline]
    pub fn of(records: &Records<'_>, index: usize, repair: Option<&Repair>) -> Fingerprint {
        let Some(puzzle) = hash(&records.puzzles, index) else {
            return Fingerprint { records: 1, ..Fingerprint::default() };
        };
        let right = repair.and_then(|repair| repair.solution.as_ref()).map(|grid| xxh3_64(grid.values()));
        let solution = right.or_else(|| hash(&records.solutions?.field, index)).unwrap_or(0);
        let clues = repair.and_then(|repair| repair.clues).map(u64::from);
        let clues = clues.or_else(|| cells::whole_number(records.text(Role::Clues, index))).unwrap_or(0);
        let cages =
            records.puzzles.grids.cages(index).map_or(0, |own| xxh3_64(cages::written(own).as_bytes()));
        let whole = xxh3_64_with_seed(bytemuck::bytes_of(&[puzzle, solution]), clues ^ cages);
        Fingerprint {
            records: 1,
            puzzles: Wrapping(puzzle),
            solutions: Wrapping(solution),
            wholes: Wrapping(whole),
        }
    }
}

#[inline]
fn hash(field: &Field<'_>, index: usize) -> Option<u64> {
    match (field.grids.size(), field.grids.symbols(), field.grids.cells(index).first_chunk::<81>()) {
        // This is the usual case, and far quicker than making a grid.
        (Size::Nine, Symbols::Digits, Some(cells)) if !field.verdicts[index].is_malformed() => {
            Some(xxh3_64(&cells.map(|byte| if byte.is_ascii_digit() { byte - b'0' } else { 0 })))
        }
        _ => field.grids.grid(index).ok().as_ref().map(Grid::values).map(xxh3_64),
    }
}

impl AddAssign for Fingerprint {
    fn add_assign(&mut self, other: Fingerprint) {
        self.records += other.records;
        self.puzzles += other.puzzles;
        self.solutions += other.solutions;
        self.wholes += other.wholes;
    }
}

impl SubAssign for Fingerprint {
    fn sub_assign(&mut self, other: Fingerprint) {
        self.records -= other.records;
        self.puzzles -= other.puzzles;
        self.solutions -= other.solutions;
        self.wholes -= other.wholes;
    }
}
