//! Amends verdicts for the rules that no vector kernel knows: cages, pairs of cells and disjoint groups.

use super::amend::has_repeat;
use crate::variant::CellPair;
use crate::{Batch, Variant, Verdict};

pub(crate) fn amend(batch: Batch<'_>, verdicts: &mut [Verdict]) {
    // Most grids have the variant of the one before.
    let mut last = Variant::CLASSIC;
    let mut pairs = Vec::<CellPair>::new();
    for (index, verdict) in verdicts.iter_mut().enumerate() {
        let variant = batch.variant(index).unwrap_or_default();
        if variant != last {
            last = variant;
            pairs = variant.pairs(batch.size());
        }
        let mut groups = Vec::new();
        if variant.disjoint_groups {
            match batch.geometry(index) {
                Some(geometry) => groups = geometry.disjoint_groups(),
                None => *verdict = Verdict::NOT_A_GRID,
            }
        }
        if verdict.is_valid()
            && verdict.clues() > 0
            && let Ok(grid) = batch.grid(index)
        {
            let is_broken = batch.cages(index).is_some_and(|cages| !cages.allow(grid.values()))
                || pairs.iter().any(|pair| pair.is_broken_by(grid.values()))
                || groups.iter().any(|group| has_repeat(group, &grid));
            *verdict = Verdict::new(false, is_broken, verdict.clues() as u16);
        }
    }
}
