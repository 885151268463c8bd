//! The explanation of a broken rule. Kernels only give verdicts, so this reads the same on every CPU.

use std::fmt;

use crate::size::MAX_SIDE;
use crate::{Cell, Geometry, Grid, House, Size, Symbols, Unit};

/// A digit that appears more than once in a unit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The row, column or box.
    pub unit: Unit,
    /// The repeated value, from 1.
    pub digit: u8,
    /// Every cell of the unit that holds it, in reading order.
    pub cells: Vec<Cell>,
}

impl Conflict {
    /// The conflict in words, with the digit written in `symbols`.
    pub fn describe(&self, symbols: Symbols) -> String {
        describe(self.unit.into(), self.digit, &self.cells, symbols)
    }
}

/// A digit that appears more than once in a house of any [`Geometry`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clash {
    /// The house.
    pub house: House,
    /// The repeated value, from 1.
    pub digit: u8,
    /// Every cell of the house that holds it, in reading order.
    pub cells: Vec<Cell>,
}

impl Clash {
    /// The clash in words, with the digit written in `symbols`.
    pub fn describe(&self, symbols: Symbols) -> String {
        describe(self.house, self.digit, &self.cells, symbols)
    }
}

impl fmt::Display for Clash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(Symbols::Digits))
    }
}

impl Geometry {
    /// Every clash, in the order of the [houses](Geometry::houses) and then by rising digit.
    ///
    /// # Panics
    ///
    /// If the grid has another size.
    pub fn clashes(&self, grid: &Grid) -> Vec<Clash> {
        self.assert_fits(grid);
        if self.is_classic() {
            let clash = |Conflict { unit, digit, cells }| Clash { house: unit.into(), digit, cells };
            return grid.conflicts().into_iter().map(clash).collect();
        }
        let mut clashes = Vec::new();
        for members in self.members() {
            let indices = || members.cells().iter().map(|&index| usize::from(index));
            let census: Census = indices().map(|index| CENSUS_OF[usize::from(grid.values()[index])]).sum();
            for (digit, _) in (1..).zip(census.to_le_bytes()).filter(|&(_, count)| count > 1) {
                let holders = indices().filter(|&index| grid.values()[index] == digit);
                clashes.push(Clash {
                    house: members.house,
                    digit,
                    cells: holders.map(|index| self.size().cell(index)).collect(),
                });
            }
        }
        clashes
    }
}

fn describe(house: House, digit: u8, cells: &[Cell], symbols: Symbols) -> String {
    // The formatting macros would take longer than finding the conflict does.
    let mut text = String::with_capacity(64);
    match symbols.symbol(digit) {
        Some(symbol) if symbols != Symbols::Values => text.push(symbol.into()),
        _ => push_number(&mut text, digit.into()),
    }
    if cells.len() == 2 {
        text.push_str(" appears twice in ");
    } else {
        text.push_str(" appears ");
        push_number(&mut text, cells.len());
        text.push_str(" times in ");
    }
    let (noun, number) = house.noun_and_number();
    text.push_str(noun);
    text.push(' ');
    push_number(&mut text, number);
    for (nth, cell) in cells.iter().enumerate() {
        text.push_str(if nth == 0 { " (r" } else { ", r" });
        push_number(&mut text, cell.row + 1);
        text.push('c');
        push_number(&mut text, cell.column + 1);
    }
    text + ")"
}

#[inline(always)]
fn push_number(text: &mut String, number: usize) {
    match u8::try_from(number) {
        Ok(digit @ ..10) => text.push((b'0' + digit).into()),
        _ => text.push_str(&number.to_string()),
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(Symbols::Digits))
    }
}

impl Grid {
    /// Every conflict: those in rows, then in columns, then in boxes, each by rising digit.
    pub fn conflicts(&self) -> Vec<Conflict> {
        // With the size as a constant, the loops unroll and nothing is divided.
        match self.size() {
            Size::Nine => find(self.values(), Size::Nine),
            size => find(self.values(), size),
        }
    }
}

/// How often each digit occurs in some cells, a byte for each.
type Census = u128;

/// The census of one cell, by its value.
const CENSUS_OF: [Census; MAX_SIDE + 1] = {
    let (mut table, mut digit) = ([0; MAX_SIDE + 1], 1);
    while digit <= MAX_SIDE {
        table[digit] = 1 << (8 * (digit - 1));
        digit += 1;
    }
    table
};
/// The bits that only a count of two or more has.
const MORE_THAN_ONCE: Census = Census::from_ne_bytes([!1; 16]);

#[inline(always)]
fn find(values: &[u8], size: Size) -> Vec<Conflict> {
    let (side, width, height) = (size.side(), size.box_width(), size.box_height());
    let mut units = [[0; MAX_SIDE]; 3];
    let [rows, columns, boxes] = &mut units;
    for (row, values) in values[..size.cells()].chunks_exact(side).enumerate() {
        for stack in 0..height {
            let mut in_box = 0;
            for column in (0..width).map(|nth| stack * width + nth) {
                let cell = CENSUS_OF[usize::from(values[column])];
                columns[column] += cell;
                in_box += cell;
            }
            rows[row] += in_box;
            boxes[row / height * height + stack] += in_box;
        }
    }

    // The faulty units are listed first, since a branch on each unit would often be mispredicted.
    let (mut faulty, mut count) = ([(0, 0); 3 * MAX_SIDE + 1], 0);
    for (kind, censuses) in (0u8..).zip(&units) {
        for (number, census) in (0u8..).zip(&censuses[..side]) {
            faulty[count] = (kind, number);
            count += usize::from(census & MORE_THAN_ONCE != 0);
        }
    }

    let mut conflicts = Vec::with_capacity(count);
    for (kind, number) in
        faulty[..count].iter().map(|&(kind, number)| (usize::from(kind), usize::from(number)))
    {
        let unit = [Unit::Row(number), Unit::Column(number), Unit::Box(number)][kind];
        let mut repeated = units[kind][number] & MORE_THAN_ONCE;
        while repeated != 0 {
            let digit = (repeated.trailing_zeros() / 8) as u8 + 1;
            repeated &= !(0xff * CENSUS_OF[usize::from(digit)]);
            let (mut holders, mut count) = ([0; MAX_SIDE], 0);
            for index in (0..side).map(|nth| size.unit_cell(kind, number, nth)) {
                holders[count] = index;
                count += usize::from(values[index] == digit);
            }
            let cells = holders[..count].iter().map(|&index| size.cell(index)).collect();
            conflicts.push(Conflict { unit, digit, cells });
        }
    }
    conflicts
}
