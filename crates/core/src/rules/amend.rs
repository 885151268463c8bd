//! Corrects the verdicts of the classic kernels for a batch that has other rules.
//!
//! Characters and clues do not depend on the rules, and a variant only adds houses. So the classic kernels run first
//! and unchanged, and this looks at what they could not know.

use crate::geometry::{UnitCells, lines, variant_houses};
use crate::grid::digit_bit;
use crate::size::MAX_SIDE;
use crate::{Batch, Geometry, Grid, Variant, Verdict};

/// The houses that all grids of a batch share, and that their classic verdicts do not cover.
pub(super) struct SharedHouses {
    /// Unless the boxes are the usual ones: the rows, the columns, and any regions that are not each grid's own.
    pub basic: Vec<UnitCells>,
    pub diagonals: Vec<UnitCells>,
    pub windows: Vec<UnitCells>,
}

/// The kinds of house in which a grid repeats a digit.
#[derive(Clone, Copy)]
pub(super) struct Repeats {
    pub basic: bool,
    pub diagonals: bool,
    pub windows: bool,
}

impl SharedHouses {
    pub fn of(batch: Batch<'_>) -> SharedHouses {
        let size = batch.size();
        let mut basic = Vec::new();
        if !batch.has_usual_boxes() {
            basic.extend(lines(size));
            if let Some(geometry) = batch.geometry
                && batch.maps.is_none()
            {
                basic.extend(geometry.region_cells());
            }
        }
        let each = 0..if batch.variants.is_some() { batch.len() } else { 1 };
        let any = each
            .filter_map(|index| batch.variant(index))
            .fold(Variant::CLASSIC, |any, variant| any | variant);
        SharedHouses {
            basic,
            diagonals: variant_houses(size, Variant { windows: false, ..any }).collect(),
            windows: variant_houses(size, Variant { diagonals: false, ..any }).collect(),
        }
    }
}

impl Repeats {
    /// The verdict under a grid's own rules. A classic conflict may lie in a box, so it counts only if the grid has
    /// the usual boxes. A grid without a variant is malformed.
    #[inline(always)]
    pub fn verdict(self, classic: Verdict, variant: Option<Variant>, has_usual_boxes: bool) -> Verdict {
        let Variant { diagonals, windows, .. } = variant.unwrap_or_default();
        let extra = (diagonals & self.diagonals) | (windows & self.windows);
        let conflict = (has_usual_boxes & classic.has_conflict()) | self.basic | extra;
        Verdict::new(classic.is_malformed() | variant.is_none(), conflict, classic.clues() as u16)
    }
}

pub(crate) fn scalar(batch: Batch<'_>, verdicts: &mut [Verdict]) {
    let houses = SharedHouses::of(batch);
    for (index, verdict) in verdicts.iter_mut().enumerate() {
        *verdict = one(batch, index, &houses, *verdict);
    }
}

pub(super) fn one(batch: Batch<'_>, index: usize, houses: &SharedHouses, classic: Verdict) -> Verdict {
    let Ok(grid) = batch.grid(index) else { return classic };
    let mask = |cell: usize| digit_bit(grid.values()[cell]);
    let [basic, diagonals, windows] = [&houses.basic, &houses.diagonals, &houses.windows]
        .map(|all| all.iter().any(|house| has_repeat(house, &grid)));
    let mut repeats = Repeats { basic, diagonals, windows };
    let mut variant = batch.variant(index);
    match batch.map(index).map(Geometry::from_regions) {
        Some(Ok(own)) => {
            let mut seen = [0; MAX_SIDE];
            for (cell, &region) in own.regions().iter().enumerate() {
                repeats.basic |= seen[usize::from(region)] & mask(cell) != 0;
                seen[usize::from(region)] |= mask(cell);
            }
        }
        Some(Err(_)) => variant = None,
        None => {}
    }
    repeats.verdict(classic, variant, batch.has_usual_boxes())
}

#[inline]
pub(super) fn has_repeat(house: &UnitCells, grid: &Grid) -> bool {
    let masks = house.cells().iter().map(|&cell| digit_bit(grid.values()[usize::from(cell)]));
    // A sum of masks is their OR exactly when no bit occurs twice.
    masks.clone().sum::<u32>() != masks.fold(0, |all, mask| all | mask)
}
