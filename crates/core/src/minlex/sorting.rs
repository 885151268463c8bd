//! Sorting three cells by a table, since no branch on them could be predicted.

use super::ORDERS;

#[derive(Clone, Copy)]
pub(super) struct Sorted {
    /// The three values in their least order, four bits each.
    pub key: u16,
    /// A bit for each of [`ORDERS`] that gives the key. Blanks keep their order, because it stays open.
    pub orders: u16,
}

/// Sorts the first `open` of three values below 16. The fourth byte must be 0.
#[inline(always)]
pub(super) fn sort_open(values: [u8; 4], open: u8) -> Sorted {
    /// Multiplying by this gathers the three values in the top twelve bits.
    const GATHER: u32 = 1 << 28 | 1 << 16 | 1 << 4;
    TABLE[usize::from(open % 4)][(u32::from_le_bytes(values).wrapping_mul(GATHER) >> 20) as usize]
}

static TABLE: [[Sorted; 4096]; 4] = [table(0), table(1), table(2), table(3)];

const fn table(open: u8) -> [Sorted; 4096] {
    let mut table = [Sorted { key: u16::MAX, orders: 0 }; 4096];
    let mut index = 0;
    while index < 4096 * ORDERS.len() {
        let values = index / ORDERS.len();
        let order = index % ORDERS.len();
        let [a, b, c] = ORDERS[order];
        let least = &mut table[values];
        let key = nibble(values, a) << 8 | nibble(values, b) << 4 | nibble(values, c);
        let moves_only_open = open == 3 || (c == 2 && (open == 2 || a == 0));
        let keeps_blanks = (key >> 4 != 0 || a < b) && (key != 0 || b < c);
        if moves_only_open && keeps_blanks && key <= least.key {
            least.orders = if key < least.key { 0 } else { least.orders } | 1 << order;
            least.key = key;
        }
        index += 1;
    }
    table
}

const fn nibble(values: usize, nth: u8) -> u16 {
    (values >> (8 - 4 * nth)) as u16 & 15
}
