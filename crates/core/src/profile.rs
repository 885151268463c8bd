//! What a data card says of each grid: how often it has each digit, and the symmetry of its clues.

use crate::Batch;

/// The profiles of a batch. Each figure is a *plane*, which has a byte for each grid.
///
/// The figures of a malformed grid mean nothing, and nor do the digit counts of a grid with a conflict.
pub struct Profiles {
    /// The symmetries, and then a plane for each digit.
    planes: Vec<u8>,
    len: usize,
}

/// One way to move the cells of a grid.
#[derive(Clone, Copy)]
pub enum Motion {
    /// A turn by 180°.
    HalfTurn,
    /// Swapping left and right.
    LeftRight,
    /// Swapping top and bottom.
    TopBottom,
    /// A reflection in the diagonal from the top left.
    MainDiagonal,
    /// A reflection in the diagonal from the top right.
    OtherDiagonal,
    /// A turn by 90°.
    QuarterTurn,
}

impl Motion {
    /// Every motion.
    pub const ALL: [Motion; 6] = {
        use Motion::{HalfTurn, LeftRight, MainDiagonal, OtherDiagonal, QuarterTurn, TopBottom};
        [HalfTurn, LeftRight, TopBottom, MainDiagonal, OtherDiagonal, QuarterTurn]
    };

    /// Its bit in [`Profiles::symmetries`].
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }

    /// Where it takes a cell of a grid with this side.
    pub const fn image(self, cell: usize, side: usize) -> usize {
        let (row, column, last) = (cell / side, cell % side, side - 1);
        let (row, column) = match self {
            Motion::HalfTurn => (last - row, last - column),
            Motion::LeftRight => (row, last - column),
            Motion::TopBottom => (last - row, column),
            Motion::MainDiagonal => (column, row),
            Motion::OtherDiagonal => (last - column, last - row),
            Motion::QuarterTurn => (column, last - row),
        };
        row * side + column
    }
}

impl Profiles {
    pub(crate) fn new(batch: Batch<'_>) -> Profiles {
        Profiles { planes: vec![0; batch.len() * (1 + batch.size().side())], len: batch.len() }
    }

    /// For each grid, the bits of the motions that leave its pattern of clues as it is.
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
        let holds =
            |motion: &Motion| (0..side * side).all(|cell| is_clue(cell) == is_clue(motion.image(cell, side)));
        profiles.plane_mut(0)[index] = Motion::ALL.into_iter().filter(holds).map(Motion::bit).sum();
    }
}
