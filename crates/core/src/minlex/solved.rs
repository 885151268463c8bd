//! The minimal form of a solved grid whose boxes are three columns wide: 6×6 and 9×9.
//!
//! Its first row reads 123… however the columns lie, so a digit's name is the position of its
//! column in that row. The second row then decides: its cells are made least from left to right,
//! and each puts the column that names it into the first position still possible.
//!
//! A symmetric grid has hundreds of ties. But two top bands that give one form are mirror images
//! of each other, so the search drops the later one as soon as it repeats the best form.

use std::ops::ControlFlow;

use super::{ORDERS, Rows};

/// Up to 16 small numbers in a register. An array would be stored and loaded again at each step.
#[derive(Clone, Copy)]
struct Nibbles(u64);

const UNSET: usize = 15;

impl Nibbles {
    const UNSET: Nibbles = Nibbles(u64::MAX);

    #[inline]
    fn get(self, index: usize) -> usize {
        (self.0 >> (4 * index)) as usize & 15
    }

    #[inline]
    fn set(&mut self, index: usize, value: usize) {
        self.0 ^= ((self.get(index) ^ value) as u64) << (4 * index);
    }
}

/// A partial order of the columns.
#[derive(Clone, Copy)]
struct Order {
    column_at: Nibbles,
    position_of: Nibbles,
    /// The first free position of each stack that has a place.
    free_in: Nibbles,
    /// Where the next stack will start.
    free: usize,
}

impl Order {
    const OPEN: Order =
        Order { column_at: Nibbles::UNSET, position_of: Nibbles::UNSET, free_in: Nibbles::UNSET, free: 0 };

    /// The first position that `column` can take.
    #[inline]
    fn first_position(&self, column: usize) -> usize {
        self.free_in.get(column / 3).min(self.free)
    }

    /// The position of `column`, which is placed if it has none yet.
    #[inline]
    fn place(&mut self, column: usize) -> usize {
        if self.position_of.get(column) == UNSET {
            let position = self.first_position(column);
            self.column_at.set(position, column);
            self.position_of.set(column, position);
            self.free_in.set(column / 3, position + 1);
            self.free += 3 * usize::from(position == self.free);
        }
        self.position_of.get(column)
    }
}

/// A view, and the rows that it puts into the top band. A band of two rows ignores the third.
#[derive(Clone, Copy, PartialEq)]
struct Top {
    view: usize,
    rows: [usize; 3],
}

fn tops<const SIDE: usize>(views: usize) -> impl Iterator<Item = Top> {
    let height = SIDE / 3;
    let orders = ORDERS.into_iter().filter(move |order| height == 3 || order[2] == 2);
    (0..3 * views).flat_map(move |band| {
        let top = move |order: [u8; 3]| order.map(|row| band % 3 * height + usize::from(row) % height);
        orders.clone().map(move |order| Top { view: band / 3, rows: top(order) })
    })
}

pub(super) fn minlex<const SIDE: usize>(views: &[Rows]) -> Rows {
    least::<SIDE>(views, tops::<SIDE>(views.len()))
}

/// The least form among the few top bands that rank highest by their cycles. No symmetry changes
/// those, so equivalent grids try the same bands. Indexes depend on this ranking: never change it.
pub(super) fn stable_form<const SIDE: usize>(views: &[Rows]) -> Rows {
    let height = SIDE / 3;
    // For each view and row, the cycles between the two rows that follow it, going round its band.
    let mut facing = [[0; 9]; 2];
    for (rows, facing) in views.iter().zip(&mut facing) {
        for (row, facing) in facing.iter_mut().enumerate().take(SIDE) {
            let other = |step: usize| &rows[row / height * height + (row + step) % height][..SIDE];
            *facing = cycles(other(1), other(2));
        }
    }
    let rank = |top: &Top| top.rows.map(|row| facing[top.view][row]);
    let highest = tops::<SIDE>(views.len()).map(|top| rank(&top)).max();
    least::<SIDE>(views, tops::<SIDE>(views.len()).filter(|top| Some(rank(top)) == highest))
}

/// The lengths of the cycles in which two rows permute the digits. Short ones are rarer, and count more.
#[inline]
fn cycles(upper: &[u8], lower: &[u8]) -> u32 {
    let mut below = [0; 16];
    for (&upper, &lower) in upper.iter().zip(lower) {
        below[usize::from(upper % 16)] = lower;
    }
    let (mut unseen, mut lengths) = ((2u16 << upper.len()) - 2, 0);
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

struct Search<'a, const SIDE: usize> {
    rows: &'a Rows,
    top: Top,
    /// For each digit, its column in the first row.
    home: Nibbles,
    least_second_row: [usize; SIDE],
    /// Each row as a number whose nibbles are its cells, from 0.
    best: [u64; SIDE],
    best_top: Top,
}

fn least<const SIDE: usize>(views: &[Rows], tops: impl Iterator<Item = Top>) -> Rows {
    let top = Top { view: 0, rows: [0; 3] };
    let mut search = Search {
        rows: &views[0],
        top,
        home: Nibbles::UNSET,
        least_second_row: [UNSET; SIDE],
        best: [u64::MAX; SIDE],
        best_top: top,
    };
    for top in tops {
        (search.rows, search.top) = (&views[top.view], top);
        for (column, &digit) in search.rows[top.rows[0]][..SIDE].iter().enumerate() {
            search.home.set(digit.into(), column);
        }
        let _ = search.extend(0, Order::OPEN);
    }
    let mut form = Rows::default();
    for (cells, row) in form.iter_mut().zip(search.best) {
        (0..SIDE).for_each(|column| cells[column] = Nibbles(row).get(SIDE - 1 - column) as u8 + 1);
    }
    form
}

impl<const SIDE: usize> Search<'_, SIDE> {
    const HEIGHT: usize = SIDE / 3;

    /// Tries every way to go on from `position`. It breaks if the top band needs no more tries.
    fn extend(&mut self, mut position: usize, mut order: Order) -> ControlFlow<()> {
        while position < SIDE && order.column_at.get(position) != UNSET {
            if !self.reads_least(position, &mut order) {
                return ControlFlow::Continue(());
            }
            position += 1;
        }
        if position == SIDE {
            return self.finish(&order);
        }
        for column in 0..SIDE {
            if (order.position_of.get(column) == UNSET) & (order.first_position(column) == position) {
                let mut order = order;
                order.place(column);
                if self.reads_least(position, &mut order) {
                    self.extend(position + 1, order)?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Names a cell of the second row, and says whether no order has given it a lower name.
    #[inline]
    fn reads_least(&mut self, position: usize, order: &mut Order) -> bool {
        let digit = self.rows[self.top.rows[1]][order.column_at.get(position)];
        let name = order.place(self.home.get(digit.into()));
        if name < self.least_second_row[position] {
            self.least_second_row[position] = name;
            self.least_second_row[position + 1..].fill(UNSET);
        }
        name == self.least_second_row[position]
    }

    /// With the columns settled, the other rows only need sorting.
    fn finish(&mut self, order: &Order) -> ControlFlow<()> {
        let mut names = [0; 16];
        (1..=SIDE).for_each(|digit| names[digit] = order.position_of.get(self.home.get(digit)) as u8);
        let columns: [usize; SIDE] = std::array::from_fn(|position| order.column_at.get(position));
        let read = |row: usize| {
            let name = |column: usize| u64::from(names[usize::from(self.rows[row][column] % 16)]);
            columns.iter().fold(0, |cells, &column| cells << 4 | name(column))
        };
        let mut form = [0; SIDE];
        let (top, lower) = form.split_at_mut(Self::HEIGHT);
        top.iter_mut().zip(self.top.rows).for_each(|(cells, row)| *cells = read(row));
        if *top > self.best[..Self::HEIGHT] {
            return ControlFlow::Continue(());
        }
        let below = (self.top.rows[0] / Self::HEIGHT + 1) * Self::HEIGHT;
        lower.iter_mut().zip(below..).for_each(|(cells, row)| *cells = read(row % SIDE));
        let (middle, bottom) = lower.split_at_mut(Self::HEIGHT);
        middle.sort_unstable();
        bottom.sort_unstable();
        if middle[0] > bottom[0] {
            middle.swap_with_slice(bottom);
        }
        if form < self.best {
            (self.best, self.best_top) = (form, self.top);
        }
        let is_mirror_image = form == self.best && self.top != self.best_top;
        if is_mirror_image { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
