//! The candidates of a puzzle.

use super::geometry::{Cells, cell_at, each, peers};

/// For each digit, a set of cells.
pub(super) type Layers = [Cells; 9];

#[derive(Clone, Copy)]
pub(crate) struct Board {
    /// Where each digit is a candidate.
    pub(super) places: Layers,
    pub(super) open: Cells,
}

/// The cells of each digit in a 9×9 grid.
pub(super) fn layers(values: &[u8]) -> Layers {
    let mut bands = [[0u32; 16]; 3];
    for (band, rows) in bands.iter_mut().zip(values.as_chunks::<27>().0) {
        for (at, &value) in rows.iter().enumerate() {
            band[usize::from(value) % 16] |= 1 << cell_at(at / 9, at % 9);
        }
    }
    std::array::from_fn(|digit| from_bands(bands.map(|band| band[digit + 1])))
}

#[inline(always)]
pub(super) fn from_bands([first, second, third]: [u32; 3]) -> Cells {
    Cells::from(first) | Cells::from(second) << 32 | Cells::from(third) << 64
}

#[inline(always)]
pub(super) fn to_bands(cells: Cells) -> [u32; 3] {
    [cells as u32, (cells >> 32) as u32, (cells >> 64) as u32]
}

impl Board {
    pub(super) const EMPTY: Board = {
        let band = crate::solver::cells::ALL as Cells;
        let all = band | band << 32 | band << 64;
        Board { places: [all; 9], open: all }
    };

    pub(super) fn of(givens: &Layers) -> Board {
        let mut board = Board::EMPTY;
        (0..9).for_each(|digit| board.place(digit, givens[digit]));
        board
    }

    pub(super) fn place(&mut self, digit: usize, cells: Cells) {
        self.places[digit] &= !each(cells).fold(0, |seen, cell| seen | peers(cell));
        self.open &= !cells;
        self.places.iter_mut().for_each(|places| *places &= !cells);
    }

    pub(super) fn remove(&mut self, candidates: &Layers) {
        self.places.iter_mut().zip(candidates).for_each(|(places, gone)| *places &= !gone);
    }
}
