//! Every second row that a solved grid can have, with the orders of the columns that make it least.
//!
//! The first row of a minimal form reads 123… however the columns lie, so a digit's name is the position of its column
//! in that row. The second row is then a permutation that takes each column to another stack. A 9×9 grid has only
//! 12,096 of those, and reordering the columns sorts them into 15 classes.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::ORDERS;

/// The column at each position.
pub(super) type Order = [u8; 9];

/// A second row, and the orders of the columns that make it least.
pub(super) struct SecondRow {
    /// Which least row it becomes. A lower class has a lower row.
    pub class: u8,
    pub orders: Vec<Order>,
}

/// Its keys are [packed] rows.
type Table = HashMap<u64, SecondRow>;

/// Looks a second row up. Each of its cells is the column in which the first row has that digit.
#[inline]
pub(super) fn second_row<const SIDE: usize>(cells: [u8; SIDE]) -> &'static SecondRow {
    static TABLES: [OnceLock<Table>; 2] = [const { OnceLock::new() }; 2];
    &TABLES[usize::from(SIDE == 9)].get_or_init(table::<SIDE>)[&packed(&cells)]
}

/// Orders rows as their cells do.
#[inline]
pub(super) fn packed(cells: &[u8]) -> u64 {
    cells.iter().fold(0, |packed, &cell| packed << 4 | u64::from(cell))
}

/// Building this takes a millisecond or two.
fn table<const SIDE: usize>() -> Table {
    let orders = column_orders(SIDE / 3);
    let mut table = Table::new();
    let mut class = 0;
    // Rows come in rising order, so one that is not in the table yet is the least of a new class.
    each_second_row(&mut [0; SIDE], 0, &mut |least| {
        if table.contains_key(&packed(least)) {
            return;
        }
        for &order in &orders {
            let mut row = [0; SIDE];
            for (&column, &name) in order.iter().zip(least) {
                row[usize::from(column)] = order[usize::from(name)];
            }
            table.entry(packed(&row)).or_insert(SecondRow { class, orders: Vec::new() }).orders.push(order);
        }
        class += 1;
    });
    table
}

fn column_orders(stacks: usize) -> Vec<Order> {
    let mut orders = Vec::new();
    for by_stack in ORDERS.iter().filter(|order| stacks == 3 || order[2] == 2) {
        orders.extend((0..6usize.pow(stacks as u32)).map(|within| {
            std::array::from_fn(|at| 3 * by_stack[at / 3] + ORDERS[within / [1, 6, 36][at / 3] % 6][at % 3])
        }));
    }
    orders
}

fn each_second_row<const SIDE: usize>(row: &mut [u8; SIDE], at: usize, visit: &mut impl FnMut(&[u8; SIDE])) {
    if at == SIDE {
        return visit(row);
    }
    for column in 0..SIDE as u8 {
        if usize::from(column) / 3 != at / 3 && !row[..at].contains(&column) {
            row[at] = column;
            each_second_row(row, at + 1, visit);
        }
    }
}
