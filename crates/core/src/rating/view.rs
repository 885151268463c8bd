//! A board indexed by digit, by cell and by house, for the techniques that take one step at a time.

use super::board::{Board, Layers, to_bands};
use super::geometry::{ALL_NINE, BITS, Cells, FIRST_COLUMN, FIRST_ROW, HOUSES, Nine, cell_at, count, ones};
use super::lanes::layout::{Sets, by_box, by_cell, by_column};
use crate::solver::cells::{PITCH, ROW};

pub(super) struct View {
    pub places: Layers,
    pub open: Cells,
    /// The candidates of each cell.
    digits: [Nine; BITS],
    /// For each house and digit, the places within the house.
    pub positions: [[Nine; 9]; HOUSES],
    /// The cells with two candidates, and with three.
    pub pairs: Cells,
    pub triples: Cells,
    /// The open cells that have changed [`since`](View::since) a dead end, and the digits that have new strong links.
    pub changed: Cells,
    pub newly_linked: Nine,
}

impl View {
    pub fn of(&Board { places, open }: &Board) -> View {
        let by_row: Sets<u32> = places.map(to_bands);
        let [mut boxes, mut columns, mut cells] = [by_row; 3];
        by_box(&mut boxes);
        by_column(&mut columns);
        by_cell(&mut cells);
        let members =
            |words: [u32; 3], group: usize| (words[group / 3] >> (group % 3 * PITCH as usize) & ROW) as Nine;
        let mut digits = [0; BITS];
        let mut positions = [[0; 9]; HOUSES];
        let mut over = [0; 4];
        for group in 0..9 {
            for set in 0..9 {
                digits[cell_at(group, set)] = members(cells[set], group);
                positions[group][set] = members(boxes[set], group);
                positions[FIRST_ROW + group][set] = members(by_row[set], group);
                positions[FIRST_COLUMN + group][set] = members(columns[set], group);
            }
        }
        // `over[n]` has the cells with more than `n` candidates.
        for cells in places {
            over = [
                over[0] | cells,
                over[1] | over[0] & cells,
                over[2] | over[1] & cells,
                over[3] | over[2] & cells,
            ];
        }
        View {
            places,
            open,
            digits,
            positions,
            pairs: over[1] & !over[2],
            triples: over[2] & !over[3],
            changed: open,
            newly_linked: ALL_NINE,
        }
    }

    /// Notes what is new since an earlier board on which no rung had a step, so that a search need look only there.
    #[inline]
    pub fn since(mut self, dead_end: Option<&View>) -> View {
        if let Some(old) = dead_end {
            self.changed = 0;
            self.newly_linked = 0;
            for digit in (0..9).filter(|&digit| old.places[digit] != self.places[digit]) {
                let is_new_link = |(new, old): (&[Nine; 9], &[Nine; 9])| {
                    (new[digit] != old[digit]) & (count(new[digit]) == 2)
                };
                self.changed |= (old.places[digit] ^ self.places[digit]) & self.open;
                self.newly_linked |=
                    Nine::from(self.positions.iter().zip(&old.positions).any(is_new_link)) << digit;
            }
        }
        self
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

    /// The cells that have any of some digits.
    #[inline]
    pub fn cells_with(&self, digits: Nine) -> Cells {
        ones(digits & ALL_NINE).fold(0, |cells, digit| cells | self.places[digit])
    }

    /// The candidates that have one of these digits and lie in one of these cells.
    #[inline]
    pub fn candidates(&self, digits: Nine, cells: Cells) -> Layers {
        let mut found = [0; 9];
        ones(digits & ALL_NINE).for_each(|digit| found[digit] = self.places[digit] & cells);
        found
    }
}
