//! The minimal form of a valid puzzle, grown a row at a time.
//!
//! Every arrangement that ties for the least rows so far is kept. Columns that have been blank so
//! far are interchangeable, so their order is left open until a row puts a digit in one.

use super::{ORDERS, Rows};

/// Stands for a digit that has no name yet. It sorts last, since its name will be higher than any so far.
const NEW: u8 = 15;
/// The ties for which room is made at the start.
const INITIAL_TIES: usize = 32;

/// One way to lay out the rows so far: which of them are used, the order of the columns, and the digits' names.
#[derive(Clone, Copy)]
struct Arrangement {
    view: u8,
    used_rows: u16,
    stacks: [Stack; 3],
    /// The name of each digit, or [`NEW`]; a blank is 0.
    names: [u8; 16],
    named: u8,
}

#[derive(Clone, Copy)]
struct Stack {
    columns: [u8; 3],
    /// How many columns have been blank so far. They are the first ones, since blanks are lowest.
    open: u8,
}

/// `present` has a bit for each row that is part of the grid.
pub(super) fn minlex(views: &[Rows], present: u16) -> Rows {
    let stacks = [0, 3, 6].map(|first| Stack { columns: [first, first + 1, first + 2], open: 3 });
    let mut names = [NEW; 16];
    names[0] = 0;
    let mut current = Vec::with_capacity(INITIAL_TIES);
    current.extend((0..views.len() as u8).map(|view| Arrangement {
        view,
        used_rows: 0,
        stacks,
        names,
        named: 0,
    }));
    // The index of each arrangement that ties for the least next row, with that row.
    let mut best: Vec<(usize, usize)> = Vec::with_capacity(INITIAL_TIES);
    let mut next = Vec::with_capacity(INITIAL_TIES);

    let (mut form, mut labels_used) = ([[0; 9]; 9], 0);
    let side = present.count_ones() as usize;
    for (depth, form_row) in form.iter_mut().enumerate() {
        let mut least = u64::MAX;
        for (index, arrangement) in current.iter().enumerate() {
            let rows = &views[usize::from(arrangement.view)];
            let mut choices = arrangement.next_rows(present);
            while choices != 0 {
                let row = choices.trailing_zeros() as usize;
                choices &= choices - 1;
                let key = arrangement.least_key(&rows[row]);
                if key < least {
                    least = key;
                    best.clear();
                }
                // Empty rows of one band are interchangeable, so the first stands for all.
                let is_twin =
                    |&(other_index, other): &(usize, usize)| other_index == index && other / 3 == row / 3;
                if key == least && !(key == 0 && best.last().is_some_and(is_twin)) {
                    best.push((index, row));
                }
            }
        }
        unpack(least, &mut labels_used, form_row);
        if depth + 1 == side {
            break;
        }
        next.clear();
        for &(index, row) in &best {
            let mut arrangement = current[index];
            arrangement.used_rows |= 1 << row;
            arrangement.place(&views[usize::from(arrangement.view)][row], least, &mut next);
        }
        std::mem::swap(&mut current, &mut next);
    }
    form
}

/// Writes out the cells of a [key](Arrangement::least_key). Each new digit takes the next label.
#[inline]
fn unpack(key: u64, labels_used: &mut u8, row: &mut [u8; 9]) {
    for (column, cell) in row.iter_mut().enumerate() {
        let name = (key >> (32 - 4 * column)) as u8 & 15;
        *labels_used += u8::from(name == NEW);
        *cell = if name == NEW { *labels_used } else { name };
    }
}

impl Arrangement {
    /// The rest of the band that is begun, or else every unused row.
    #[inline]
    fn next_rows(&self, present: u16) -> u16 {
        let unused = !self.used_rows & present;
        let begun = (self.used_rows | self.used_rows >> 1 | self.used_rows >> 2) & 0o111;
        let rest_of_band = unused & (begun * 7);
        if rest_of_band == 0 { unused } else { rest_of_band }
    }

    #[inline]
    fn names_in(&self, columns: [u8; 3], row: &[u8; 9]) -> [u16; 3] {
        columns.map(|column| self.names[usize::from(row[usize::from(column)] % 16)].into())
    }

    #[inline]
    fn least_stack_key(&self, stack: Stack, row: &[u8; 9]) -> u16 {
        stack_key(sort_first(self.names_in(stack.columns, row), stack.open))
    }

    /// Stacks that have been blank so far are the first ones too.
    #[inline]
    fn open_stacks(&self) -> u8 {
        self.stacks.iter().map(|stack| u8::from(stack.open == 3)).sum()
    }

    /// The least that `row` can read, four bits a cell.
    #[inline]
    fn least_key(&self, row: &[u8; 9]) -> u64 {
        let [a, b, c] = self.stacks;
        let keys = [self.least_stack_key(a, row), self.least_stack_key(b, row), self.least_stack_key(c, row)];
        let [a, b, c] = sort_first(keys, self.open_stacks()).map(u64::from);
        a << 24 | b << 12 | c
    }

    /// Adds every way to order the open columns and stacks so that `row` reads `key`.
    fn place(&self, row: &[u8; 9], key: u64, out: &mut Vec<Arrangement>) {
        let wanted = [24, 12, 0].map(|shift| (key >> shift) as u16 & 0xfff);
        if self.stacks.iter().all(|stack| stack.open <= 1) {
            return out.push(self.with_stacks(self.stacks, row));
        }
        let keys = self.stacks.map(|stack| self.least_stack_key(stack, row));
        for order in fitting_orders(keys, wanted, self.open_stacks()) {
            let mut ways = [[self.stacks[0]; 6]; 3];
            let mut counts = [0; 3];
            for at in 0..3 {
                let stack = self.stacks[usize::from(order[at])];
                let cells = [8, 4, 0].map(|shift| wanted[at] >> shift & 15);
                let blanks = (wanted[at].leading_zeros() / 4 - 1) as u8;
                for order in fitting_orders(self.names_in(stack.columns, row), cells, stack.open) {
                    let columns = order.map(|from| stack.columns[usize::from(from)]);
                    ways[at][counts[at]] = Stack { columns, open: stack.open.min(blanks) };
                    counts[at] += 1;
                }
            }
            for &a in &ways[0][..counts[0]] {
                for &b in &ways[1][..counts[1]] {
                    out.extend(ways[2][..counts[2]].iter().map(|&c| self.with_stacks([a, b, c], row)));
                }
            }
        }
    }

    #[inline]
    fn with_stacks(&self, stacks: [Stack; 3], row: &[u8; 9]) -> Arrangement {
        let mut next = Arrangement { stacks, ..*self };
        if next.named < 9 {
            for column in stacks.iter().flat_map(|stack| stack.columns) {
                let name = &mut next.names[usize::from(row[usize::from(column)] % 16)];
                next.named += u8::from(*name == NEW);
                *name = if *name == NEW { next.named } else { *name };
            }
        }
        next
    }
}

#[inline]
fn stack_key([a, b, c]: [u16; 3]) -> u16 {
    a << 8 | b << 4 | c
}

/// Sorts the first `count` of three, without a branch.
#[inline]
fn sort_first([a, b, c]: [u16; 3], count: u8) -> [u16; 3] {
    let (low, high) = (a.min(b), a.max(b));
    let two = std::hint::select_unpredictable(count == 2, [low, high, c], [a, b, c]);
    std::hint::select_unpredictable(count == 3, [low.min(c), high.min(c).max(low), high.max(c)], two)
}

/// The orders of the first `open` items that make them read `wanted`. Blanks keep their order,
/// because it stays open.
#[inline]
fn fitting_orders(items: [u16; 3], wanted: [u16; 3], open: u8) -> impl Iterator<Item = [u8; 3]> {
    let mut fitting = 0u8;
    for (index, &[a, b, c]) in ORDERS.iter().enumerate() {
        let moves_only_open = (open == 3) | ((c == 2) & ((open == 2) | (a == 0)));
        let reads_right = [a, b, c].map(|from| items[usize::from(from)]) == wanted;
        let blanks_in_order = ((wanted[0] | wanted[1] != 0) | (a < b)) & ((wanted != [0; 3]) | (b < c));
        fitting |= u8::from(moves_only_open & reads_right & blanks_in_order) << index;
    }
    std::iter::from_fn(move || {
        let order = ORDERS.get(fitting.trailing_zeros() as usize).copied();
        fitting &= fitting.wrapping_sub(1);
        order
    })
}
