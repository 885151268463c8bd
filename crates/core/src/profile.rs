//! Statistics for each grid of a batch: how often it has each digit, and the symmetry of its clues.

use crate::{Batch, ClueSymmetry};

/// The statistics of a batch. Each figure is stored as a *plane*: a slice with one byte for each grid.
///
/// The figures of a malformed grid mean nothing, and nor do the digit counts of a grid with a conflict.
pub struct Profiles {
    /// The symmetries, and then a plane for each digit.
    planes: Vec<u8>,
    len: usize,
}

impl Profiles {
    pub(crate) fn new(batch: Batch<'_>) -> Profiles {
        Profiles { planes: vec![0; batch.len() * (1 + batch.size().side())], len: batch.len() }
    }

    /// For each grid, the bits of the symmetries that its pattern of clues has.
    #[inline]
    pub fn symmetries(&self) -> &[u8] {
        &self.planes[..self.len]
    }

    /// How often each grid has a digit, from 1.
    #[inline]
    pub fn digit(&self, digit: usize) -> &[u8] {
        &self.planes[digit * self.len..][..self.len]
    }

    #[inline(always)]
    pub(crate) fn plane_mut(&mut self, nth: usize) -> &mut [u8] {
        &mut self.planes[nth * self.len..][..self.len]
    }
}

pub(crate) fn scalar(batch: Batch<'_>, profiles: &mut Profiles) {
    let side = batch.size().side();
    for (index, grid) in (0..batch.len()).filter_map(|index| Some((index, batch.grid(index).ok()?))) {
        // The blanks land in the plane of the symmetries, which is then overwritten.
        for &value in grid.values() {
            let count = &mut profiles.plane_mut(value.into())[index];
            *count = count.wrapping_add(1);
        }
        let is_clue = |cell: usize| grid.values()[cell] != 0;
        let holds = |symmetry: &ClueSymmetry| {
            (0..side * side).all(|cell| is_clue(cell) == is_clue(symmetry.image(cell, side)))
        };
        profiles.plane_mut(0)[index] =
            ClueSymmetry::ALL.into_iter().filter(holds).map(ClueSymmetry::bit).sum();
    }
}
