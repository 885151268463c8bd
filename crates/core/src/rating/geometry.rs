//! Cells, houses and sets of them, in the [solver's layout](crate::solver::cells): a cell is the number of its bit.

use std::ops::{BitOr, Range};

use crate::{Cell, Unit};

/// Three bands of 32 bits.
pub(super) type Cells = u128;
/// A bit for each digit from 0 to 8, or for each of a house's nine cells.
pub(super) type Nine = u16;
pub(super) const ALL_NINE: Nine = 0o777;

/// Tables have this many entries, so that a cell's number needs no check.
pub(super) const BITS: usize = 128;
/// Houses are numbered from 0: the boxes, then the rows, then the columns.
pub(super) const HOUSES: usize = 27;
pub(super) const FIRST_ROW: usize = 9;
pub(super) const FIRST_COLUMN: usize = 18;
pub(super) const BOXES: Range<usize> = 0..FIRST_ROW;
pub(super) const LINES: Range<usize> = FIRST_ROW..HOUSES;

pub(super) const fn cell_at(row: usize, column: usize) -> usize {
    row / 3 * 32 + row % 3 * 10 + column
}

/// The cells of each house, in reading order.
pub(super) const MEMBERS: [[u8; 9]; HOUSES] = {
    let mut members = [[0; 9]; HOUSES];
    let mut at = 0;
    while at < 81 {
        let house = at / 9;
        let nth = at % 9;
        members[house][nth] = cell_at(house / 3 * 3 + nth / 3, house % 3 * 3 + nth % 3) as u8;
        members[FIRST_ROW + house][nth] = cell_at(house, nth) as u8;
        members[FIRST_COLUMN + house][nth] = cell_at(nth, house) as u8;
        at += 1;
    }
    members
};

pub(super) static HOUSE: [Cells; HOUSES] = {
    let mut houses = [0; HOUSES];
    let mut at = 0;
    while at < HOUSES * 9 {
        houses[at / 9] |= 1 << MEMBERS[at / 9][at % 9];
        at += 1;
    }
    houses
};

/// Where a cell lies: its box, row and column, and its place within each.
#[derive(Clone, Copy)]
pub(super) struct Home {
    pub houses: [u8; 3],
    pub places: [u8; 3],
}

static HOMES: [Home; BITS] = {
    let mut homes = [Home { houses: [0; 3], places: [0; 3] }; BITS];
    let mut at = 0;
    while at < HOUSES * 9 {
        let home = &mut homes[MEMBERS[at / 9][at % 9] as usize];
        home.houses[at / 81] = (at / 9) as u8;
        home.places[at / 81] = (at % 9) as u8;
        at += 1;
    }
    homes
};

static PEERS: [Cells; BITS] = {
    let mut peers = [0; BITS];
    let mut at = 0;
    while at < HOUSES * 9 {
        let cell = MEMBERS[at / 9][at % 9] as usize;
        peers[cell] |= HOUSE[at / 9] & !(1 << cell);
        at += 1;
    }
    peers
};

static COUNTS: [u8; 512] = {
    let mut counts = [0; 512];
    let mut set = 0;
    while set < 512 {
        counts[set] = set.count_ones() as u8;
        set += 1;
    }
    counts
};

/// A table, since not every x86 CPU counts bits in one instruction.
#[inline]
pub(super) fn count(set: Nine) -> usize {
    COUNTS[usize::from(set) % 512].into()
}

#[inline]
pub(super) fn has_several(cells: Cells) -> bool {
    cells & cells.wrapping_sub(1) != 0
}

#[inline]
pub(super) fn home(cell: usize) -> Home {
    HOMES[cell % BITS]
}

/// A bit for each of a cell's three houses.
#[inline]
pub(super) fn houses_of(cell: usize) -> u32 {
    home(cell).houses.iter().map(|house| 1 << house).fold(0, u32::bitor)
}

/// The houses that hold all of some cells.
#[inline]
pub(super) fn houses_around(cells: Cells) -> u32 {
    each(cells).fold((1 << HOUSES) - 1, |houses, cell| houses & houses_of(cell))
}

#[inline]
pub(super) fn peers(cell: usize) -> Cells {
    PEERS[cell % BITS]
}

/// The cells that see each of these.
#[inline]
pub(super) fn common_peers(cells: Cells) -> Cells {
    each(cells).fold(Cells::MAX, |common, cell| common & peers(cell))
}

#[inline]
pub(super) fn member(house: usize, nth: usize) -> usize {
    MEMBERS[house][nth].into()
}

/// The cells at some places of a house.
#[inline]
pub(super) fn cells_of(house: usize, places: Nine) -> Cells {
    ones(places).fold(0, |cells, nth| cells | 1 << member(house, nth))
}

/// The numbers of the set bits, rising.
#[inline]
pub(super) fn ones(set: impl Into<u32>) -> impl Iterator<Item = usize> + Clone {
    let mut rest: u32 = set.into();
    std::iter::from_fn(move || {
        let lowest = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
        rest &= rest - 1;
        Some(lowest)
    })
}

/// Some cells in reading order.
#[inline]
pub(super) fn each(mut cells: Cells) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (cells != 0).then(|| cells.trailing_zeros() as usize)?;
        cells &= cells - 1;
        Some(lowest)
    })
}

pub(super) fn to_cell(cell: usize) -> Cell {
    let Home { places: [_, column, row], .. } = home(cell);
    Cell { row: row.into(), column: column.into() }
}

pub(super) fn to_unit(house: usize) -> Unit {
    [Unit::Box, Unit::Row, Unit::Column][house / 9](house % 9)
}
