//! The minimal form of a solved 9×9 grid.
//!
//! Its first row reads 123456789 however the columns lie, so a digit's name is the position of its
//! column in that row. The second row then decides: its cells are made least from left to right,
//! and each puts the column that names it into the first position still possible.

use super::{ORDERS, Rows};

const UNSET: u8 = u8::MAX;

/// A partial order of the columns.
#[derive(Clone, Copy)]
struct Order {
    column_at: [u8; 9],
    position_of: [u8; 9],
}

impl Order {
    /// The first position that `column` can take.
    fn first_position(&self, column: usize) -> usize {
        let stack = column / 3 * 3;
        match self.position_of[stack..stack + 3].iter().filter(|&&position| position != UNSET).max() {
            Some(&last_of_stack) => usize::from(last_of_stack) + 1,
            None if self.column_at[0] == UNSET => 0,
            None if self.column_at[3] == UNSET => 3,
            None => 6,
        }
    }

    /// The position of `column`, which is placed if it has none yet.
    fn place(&mut self, column: usize) -> u8 {
        if self.position_of[column] == UNSET {
            let position = self.first_position(column);
            self.column_at[position] = column as u8;
            self.position_of[column] = position as u8;
        }
        self.position_of[column]
    }
}

struct Search<'a> {
    rows: &'a Rows,
    /// The rows of the top band, in order.
    top: [usize; 3],
    /// For each digit, its column in the first row.
    home: [usize; 10],
    least_second_row: [u8; 9],
    best: Rows,
}

/// One of the two views, and the rows that it puts into the top band.
type Top = (usize, [usize; 3]);

fn tops() -> impl Iterator<Item = Top> {
    (0..6).flat_map(|band| ORDERS.map(|order| (band / 3, order.map(|row| band % 3 * 3 + usize::from(row)))))
}

pub(super) fn minlex(views: &[Rows; 2]) -> Rows {
    least(views, tops())
}

/// The least form among the few top bands that rank highest by their cycles. No symmetry changes
/// those, so equivalent grids try the same bands.
pub(super) fn representative(views: &[Rows; 2]) -> Rows {
    // Under each row's number stand the cycles between the other two of its band.
    let facing: [[u32; 9]; 2] = views.each_ref().map(|rows| {
        std::array::from_fn(|row| {
            let other = |step: usize| &rows[row / 3 * 3 + (row + step) % 3];
            cycles(other(1), other(2))
        })
    });
    let rank = |&(view, top): &Top| top.map(|row| facing[view][row]);
    let highest = tops().map(|top| rank(&top)).max();
    least(views, tops().filter(|top| Some(rank(top)) == highest))
}

/// The lengths of the cycles in which two rows permute the digits. Short ones are rarer, and count more.
fn cycles(upper: &[u8; 9], lower: &[u8; 9]) -> u32 {
    let mut below = [0; 16];
    for (&upper, &lower) in upper.iter().zip(lower) {
        below[usize::from(upper % 16)] = lower;
    }
    let (mut unseen, mut lengths) = (0b11_1111_1110u16, 0);
    while unseen != 0 {
        let (mut digit, mut length) = (unseen.trailing_zeros() as u8, 0);
        while unseen >> digit & 1 == 1 {
            unseen ^= 1 << digit;
            (digit, length) = (below[usize::from(digit % 16)], length + 1);
        }
        lengths += 1 << (2 * (9 - length));
    }
    lengths
}

fn least(views: &[Rows; 2], tops: impl Iterator<Item = Top>) -> Rows {
    let mut search = Search {
        rows: &views[0],
        top: [0; 3],
        home: [0; 10],
        least_second_row: [UNSET; 9],
        best: [[UNSET; 9]; 9],
    };
    for (view, top) in tops {
        (search.rows, search.top) = (&views[view], top);
        for (column, &digit) in search.rows[top[0]].iter().enumerate() {
            search.home[usize::from(digit)] = column;
        }
        search.extend(0, Order { column_at: [UNSET; 9], position_of: [UNSET; 9] });
    }
    search.best
}

impl Search<'_> {
    fn extend(&mut self, position: usize, order: Order) {
        match order.column_at.get(position) {
            None => self.finish(&order),
            Some(&UNSET) => {
                for column in 0..9 {
                    if order.position_of[column] == UNSET && order.first_position(column) == position {
                        let mut order = order;
                        order.place(column);
                        self.read_cell(position, column, order);
                    }
                }
            }
            Some(&column) => self.read_cell(position, column.into(), order),
        }
    }

    fn read_cell(&mut self, position: usize, column: usize, mut order: Order) {
        let name = order.place(self.home[usize::from(self.rows[self.top[1]][column])]);
        if name < self.least_second_row[position] {
            self.least_second_row[position] = name;
            self.least_second_row[position + 1..].fill(UNSET);
        }
        if name == self.least_second_row[position] {
            self.extend(position + 1, order);
        }
    }

    /// With the columns settled, the other rows only need sorting.
    fn finish(&mut self, order: &Order) {
        let read = |row: usize| {
            let name = |digit: u8| order.position_of[self.home[usize::from(digit)]] + 1;
            order.column_at.map(|column| name(self.rows[row][usize::from(column)]))
        };
        let top = self.top.map(read);
        if top[..] > self.best[..3] {
            return;
        }
        let mut bands = [3, 6].map(|step| {
            let first = (self.top[0] / 3 * 3 + step) % 9;
            let mut band = [first, first + 1, first + 2].map(read);
            band.sort_unstable_by_key(|row| row[0]);
            band
        });
        bands.sort_unstable_by_key(|band| band[0][0]);
        let form = std::array::from_fn(|row| if row < 3 { top[row] } else { bands[row / 3 - 1][row % 3] });
        self.best = self.best.min(form);
    }
}
