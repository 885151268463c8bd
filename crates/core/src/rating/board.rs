//! The candidates of a puzzle, and the views of them that the techniques search.

use super::geometry::{BITS, Cells, HOUSES, Nine, cell_at, each, home, ones, peers};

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

/// A board from every side.
pub(super) struct View {
    pub places: Layers,
    pub open: Cells,
    digits: [Nine; BITS],
    /// For each house and digit, the places within the house.
    pub positions: [[Nine; 9]; HOUSES],
    /// The cells with two candidates, and with three.
    pub pairs: Cells,
    pub triples: Cells,
}

impl View {
    pub fn of(&Board { places, open }: &Board) -> View {
        let (mut digits, mut positions, mut over) = ([0; BITS], [[0; 9]; HOUSES], [0; 4]);
        for (digit, &cells) in places.iter().enumerate() {
            over = [
                over[0] | cells,
                over[1] | over[0] & cells,
                over[2] | over[1] & cells,
                over[3] | over[2] & cells,
            ];
            for cell in each(cells) {
                digits[cell % BITS] |= 1 << digit;
                let home = home(cell);
                (0..3).for_each(|kind| {
                    positions[usize::from(home.houses[kind])][digit] |= 1 << home.places[kind]
                });
            }
        }
        View { places, open, digits, positions, pairs: over[1] & !over[2], triples: over[2] & !over[3] }
    }

    #[inline]
    pub fn digits(&self, cell: usize) -> Nine {
        self.digits[cell % BITS]
    }

    /// The candidates of each cell of a house.
    #[inline]
    pub fn digits_in(&self, house: usize) -> [Nine; 9] {
        super::geometry::MEMBERS[house].map(|cell| self.digits(cell.into()))
    }

    /// Those of some digits that are candidates in some cells.
    #[inline]
    pub fn candidates(&self, digits: Nine, cells: Cells) -> Layers {
        let mut found = [0; 9];
        ones(digits & 0o777).for_each(|digit| found[digit] = self.places[digit] & cells);
        found
    }
}
