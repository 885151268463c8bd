//! The minimal form by trying every order of the columns: for grids that repeat a digit,
//! on which the quicker methods cannot reason.

use super::Labels;
use crate::{Grid, Size};

/// No size that comes here has more cells to a side.
type Row = [u8; 9];

pub(super) fn minlex(grid: &Grid) -> Grid {
    let size = grid.size();
    let values = grid.values();
    let side = size.side();
    let mut search = Search { size, rows: [[0; 9]; 9], best: [[u8::MAX; 9]; 9] };
    let transposes = size.box_height() == size.box_width();
    for (row_step, column_step) in [(side, 1), (1, side)].into_iter().take(1 + usize::from(transposes)) {
        each_order(size, &mut Vec::with_capacity(side), &mut |columns| {
            for (row, cells) in search.rows.iter_mut().enumerate().take(side) {
                for (cell, column) in cells.iter_mut().zip(columns) {
                    *cell = values[row * row_step + column * column_step];
                }
            }
            search.extend(0, 0, Labels::default());
        });
    }
    let mut form = Grid::empty(size);
    for (cells, row) in form.values_mut().chunks_exact_mut(side).zip(&search.best) {
        cells.copy_from_slice(&row[..side]);
    }
    form
}

/// The lines that may follow those in `used`, where lines come in groups of `group`.
fn next_lines(used: u16, group: usize, side: usize) -> impl Iterator<Item = usize> {
    let starts_group = (used.count_ones() as usize).is_multiple_of(group);
    (0..side).filter(move |&line| {
        let group_is_begun = used >> (line / group * group) & ((1 << group) - 1) != 0;
        used >> line & 1 == 0 && (starts_group || group_is_begun)
    })
}

fn each_order(size: Size, columns: &mut Vec<usize>, visit: &mut impl FnMut(&[usize])) {
    if columns.len() == size.side() {
        return visit(columns);
    }
    let used = columns.iter().map(|column| 1 << column).sum();
    for column in next_lines(used, size.box_width(), size.side()) {
        columns.push(column);
        each_order(size, columns, visit);
        columns.pop();
    }
}

struct Search {
    size: Size,
    rows: [Row; 9],
    best: [Row; 9],
}

impl Search {
    fn extend(&mut self, depth: usize, used: u16, labels: Labels) {
        let height = self.size.box_height();
        let side = self.size.side();
        for row in next_lines(used, height, side) {
            // Of equal rows in a band, and of equal bands, the first stands for all.
            let band = row / height * height;
            let is_twin = |other: usize, this: usize, lines: usize| {
                used >> other & 1 == 0 && self.rows[other..other + lines] == self.rows[this..this + lines]
            };
            if (band..row).any(|other| is_twin(other, row, 1))
                || (0..band).step_by(height).any(|other| is_twin(other, band, height))
            {
                continue;
            }
            let mut labels = labels;
            let named = self.rows[row].map(|value| labels.name(value));
            if named < self.best[depth] {
                self.best[depth] = named;
                self.best[depth + 1..].fill([u8::MAX; 9]);
            }
            if named == self.best[depth] {
                self.extend(depth + 1, used | 1 << row, labels);
            }
        }
    }
}
