//! The minimal form of a solved grid whose boxes are three columns wide: 6×6 and 9×9.
//!
//! A [table](super::second_rows) tells which top bands give the least second row, and with which orders of the
//! columns. Only those few are written out and compared.
//!
//! A symmetric grid has hundreds of ties. But two top bands that give one form are mirror images
//! of each other, so the later one is dropped as soon as it repeats the best form.

use super::second_rows::{Order, packed, second_row};
use super::{ORDERS, Rows};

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
    let mut unseen = (2u16 << upper.len()) - 2;
    let mut lengths = 0;
    while unseen != 0 {
        let mut digit = unseen.trailing_zeros() as u8;
        let mut length = 0;
        while unseen >> digit & 1 == 1 {
            unseen ^= 1 << digit;
            digit = below[usize::from(digit % 16)];
            length += 1;
        }
        lengths += 1 << (2 * (9 - length));
    }
    lengths
}

/// Each row of a form as a [packed] number. Digits count from 0.
type Form<const SIDE: usize> = [u64; SIDE];

fn least<const SIDE: usize>(views: &[Rows], tops: impl Iterator<Item = Top>) -> Rows {
    let with_second_row = |top: Top| {
        let [first, second] = [0, 1].map(|nth| &views[top.view][top.rows[nth]]);
        let mut columns = [0; 16];
        (0..SIDE).for_each(|column| columns[usize::from(first[column] % 16)] = column as u8);
        (top, second_row::<SIDE>(std::array::from_fn(|column| columns[usize::from(second[column] % 16)])))
    };
    let tops: Vec<_> = tops.map(with_second_row).collect();
    let least_class = tops.iter().map(|(_, second)| second.class).min();

    let mut best = [u64::MAX; SIDE];
    let mut best_top = None;
    for (top, second) in tops.into_iter().filter(|(_, second)| Some(second.class) == least_class) {
        for order in &second.orders {
            match arranged(&views[top.view], top, order, &best) {
                Some(form) if form < best => (best, best_top) = (form, Some(top)),
                Some(form) if form == best && best_top != Some(top) => break,
                _ => {}
            }
        }
    }
    let mut form = Rows::default();
    for (cells, row) in form.iter_mut().zip(best) {
        (0..SIDE).for_each(|column| cells[column] = (row >> (4 * (SIDE - 1 - column))) as u8 % 16 + 1);
    }
    form
}

/// The least form with this top band and order of the columns, unless that band is already higher than the `best`.
#[inline]
fn arranged<const SIDE: usize>(
    rows: &Rows,
    top: Top,
    order: &Order,
    best: &Form<SIDE>,
) -> Option<Form<SIDE>> {
    let height = SIDE / 3;
    let digit = |row: usize, position: usize| usize::from(rows[row][usize::from(order[position])] % 16);
    let mut names = [0; 16];
    (0..SIDE).for_each(|position| names[digit(top.rows[0], position)] = position as u8);
    let read =
        |row: usize| packed(&std::array::from_fn::<_, SIDE, _>(|position| names[digit(row, position)]));

    // The rows above the band's last are the same in all forms that are compared.
    let last_of_band = read(top.rows[height - 1]);
    if last_of_band > best[height - 1] {
        return None;
    }
    let mut form = [last_of_band; SIDE];
    let (upper, lower) = form.split_at_mut(height);
    upper[..height - 1].iter_mut().zip(top.rows).for_each(|(cells, row)| *cells = read(row));
    let below = (top.rows[0] / height + 1) * height;
    lower.iter_mut().zip(below..).for_each(|(cells, row)| *cells = read(row % SIDE));
    let (middle, bottom) = lower.split_at_mut(height);
    middle.sort_unstable();
    bottom.sort_unstable();
    if middle[0] > bottom[0] {
        middle.swap_with_slice(bottom);
    }
    Some(form)
}
