//! Finds which rule a grid breaks, and puts that in words.
//!
//! The kernels only say whether a grid is valid. The details all come from here, so they are the same on every CPU.

use std::fmt;

use crate::cages::DigitSets;
use crate::grid::digit_bit;
use crate::size::MAX_SIDE;
use crate::{Cage, Cell, Geometry, Grid, Size, Symbols, Unit};

/// A broken rule. Most often a digit appears more than once in a unit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The row, column, box or other unit in which the rule is broken.
    pub unit: Unit,
    /// The repeated value, from 1. Of two consecutive values it is the lower one, and for a cage's sum it is 0.
    pub digit: u8,
    /// The cells that break the rule, in reading order. For a sum they are the whole cage.
    pub cells: Vec<Cell>,
    /// Only the message of a conflict in a cage needs this.
    cage: Option<Box<FilledCage>>,
}

/// A cage, and the values in its cells.
#[derive(Clone, Debug, PartialEq, Eq)]
struct FilledCage {
    cage: Cage,
    values: Vec<u8>,
}

impl Conflict {
    /// The conflict in words, with the digits written in `symbols`.
    pub fn describe(&self, symbols: Symbols) -> String {
        let name = |digit: u8| {
            let mut text = String::new();
            push_digit(&mut text, digit, symbols);
            text
        };
        let cells = || Vec::from_iter(self.cells.iter().map(Cell::to_string)).join(" and ");
        match self.cage.as_deref() {
            Some(FilledCage { cage, .. }) if self.digit != 0 => {
                format!("{cage} repeats {} in {}", name(self.digit), cells())
            }
            Some(FilledCage { cage, values }) if values.contains(&0) => {
                let given =
                    Vec::from_iter(values.iter().filter(|&&value| value != 0).map(|&value| name(value)));
                format!("{cage} has {}, and no other digits make up its sum", given.join(" and "))
            }
            Some(FilledCage { cage, values }) => {
                format!("{cage} adds up to {}", values.iter().map(|&value| u32::from(value)).sum::<u32>())
            }
            None if self.unit == Unit::Neighbours => {
                let [low, high] = [self.digit, self.digit + 1].map(name);
                format!("the neighbours {} hold the consecutive digits {low} and {high}", cells())
            }
            None => describe(self.unit, self.digit, &self.cells, symbols),
        }
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(Symbols::Digits))
    }
}

impl Geometry {
    /// Every conflict, in the order of the [houses](Geometry::houses) and then by rising digit. Those of cages and then
    /// those of pairs of cells come last.
    ///
    /// # Panics
    ///
    /// If the grid has another size.
    pub fn clashes(&self, grid: &Grid) -> Vec<Conflict> {
        self.assert_fits(grid);
        if self.is_classic() {
            return grid.conflicts();
        }
        let size = self.size();
        let mut conflicts = Vec::new();
        for (unit, cells) in self.houses() {
            conflicts.extend(repeats(unit, &cells, grid));
        }
        for (nth, cage) in self.cage_list().into_iter().enumerate() {
            conflicts.extend(in_cage(Unit::Cage(nth), cage, grid));
        }
        for pair in self.variant().pairs(size).into_iter().filter(|pair| pair.is_broken_by(grid.values())) {
            let cells = pair.cells.map(|cell| size.cell(cell));
            let digit = grid.get(cells[0]).min(grid.get(cells[1]));
            conflicts.push(Conflict { unit: pair.unit, digit, cells: cells.into(), cage: None });
        }
        conflicts
    }
}

fn repeats(unit: Unit, cells: &[Cell], grid: &Grid) -> Vec<Conflict> {
    let counts: DigitCounts = cells.iter().map(|&cell| COUNTS_OF_VALUE[usize::from(grid.get(cell))]).sum();
    let repeated = (1..).zip(counts.to_le_bytes()).filter(|&(_, count)| count > 1);
    let holders = |digit: u8| cells.iter().copied().filter(|&cell| grid.get(cell) == digit).collect();
    repeated.map(|(digit, _)| Conflict { unit, digit, cells: holders(digit), cage: None }).collect()
}

/// The repeated digits of a cage or, if it has none, a sum that its digits cannot have.
fn in_cage(unit: Unit, cage: Cage, grid: &Grid) -> Vec<Conflict> {
    let mut conflicts = repeats(unit, &cage.cells, grid);
    let values: Vec<u8> = cage.cells.iter().map(|&cell| grid.get(cell)).collect();
    let digits = values.iter().fold(0, |digits, &value| digits | digit_bit(value) as u16);
    let is_possible = |sum| DigitSets::of(grid.size()).has_superset(values.len(), sum, digits);
    if conflicts.is_empty() && !cage.sum.is_none_or(is_possible) {
        conflicts.push(Conflict { unit, digit: 0, cells: cage.cells.clone(), cage: None });
    }
    let filled = FilledCage { cage, values };
    for conflict in &mut conflicts {
        conflict.cage = Some(Box::new(filled.clone()));
    }
    conflicts
}

fn describe(unit: Unit, digit: u8, cells: &[Cell], symbols: Symbols) -> String {
    // The formatting macros would take longer than finding the conflict does.
    let mut text = String::with_capacity(64);
    push_digit(&mut text, digit, symbols);
    if cells.len() == 2 {
        text.push_str(" appears twice in ");
    } else {
        text.push_str(" appears ");
        push_number(&mut text, cells.len());
        text.push_str(" times in ");
    }
    let (noun, number) = unit.noun_and_number();
    text.push_str(noun);
    if let Some(number) = number {
        text.push(' ');
        push_number(&mut text, number);
    }
    for (nth, cell) in cells.iter().enumerate() {
        text.push_str(if nth == 0 { " (r" } else { ", r" });
        push_number(&mut text, cell.row + 1);
        text.push('c');
        push_number(&mut text, cell.column + 1);
    }
    text + ")"
}

#[inline(always)]
fn push_digit(text: &mut String, digit: u8, symbols: Symbols) {
    match symbols.symbol(digit) {
        Some(symbol) if symbols != Symbols::Values => text.push(symbol.into()),
        _ => push_number(text, digit.into()),
    }
}

#[inline(always)]
fn push_number(text: &mut String, number: usize) {
    match u8::try_from(number) {
        Ok(digit @ ..10) => text.push((b'0' + digit).into()),
        _ => text.push_str(&number.to_string()),
    }
}

impl Grid {
    /// Every conflict under the classic rules: those in rows, then in columns, then in boxes, each by rising digit.
    /// For other rules, use [`Geometry::clashes`].
    pub fn conflicts(&self) -> Vec<Conflict> {
        // With the size as a constant, the loops unroll and nothing is divided.
        match self.size() {
            Size::Nine => find(self.values(), Size::Nine),
            size => find(self.values(), size),
        }
    }
}

/// How often each digit occurs in some cells, a byte for each.
type DigitCounts = u128;

/// The counts of one cell, by its value.
const COUNTS_OF_VALUE: [DigitCounts; MAX_SIDE + 1] = {
    let mut table = [0; MAX_SIDE + 1];
    let mut digit = 1;
    while digit <= MAX_SIDE {
        table[digit] = 1 << (8 * (digit - 1));
        digit += 1;
    }
    table
};
/// The bits that only a count of two or more has.
const MORE_THAN_ONCE: DigitCounts = DigitCounts::from_ne_bytes([!1; 16]);

#[inline(always)]
fn find(values: &[u8], size: Size) -> Vec<Conflict> {
    let side = size.side();
    let width = size.box_width();
    let height = size.box_height();
    let mut units = [[0; MAX_SIDE]; 3];
    let [rows, columns, boxes] = &mut units;
    for (row, values) in values[..size.cells()].chunks_exact(side).enumerate() {
        for stack in 0..height {
            let mut in_box = 0;
            for column in (0..width).map(|nth| stack * width + nth) {
                let cell = COUNTS_OF_VALUE[usize::from(values[column])];
                columns[column] += cell;
                in_box += cell;
            }
            rows[row] += in_box;
            boxes[row / height * height + stack] += in_box;
        }
    }

    // The faulty units are listed first, since a branch on each unit would often be mispredicted.
    let mut faulty = [(0, 0); 3 * MAX_SIDE + 1];
    let mut count = 0;
    for (kind, all_counts) in (0u8..).zip(&units) {
        for (number, counts) in (0u8..).zip(&all_counts[..side]) {
            faulty[count] = (kind, number);
            count += usize::from(counts & MORE_THAN_ONCE != 0);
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
            repeated &= !(0xff * COUNTS_OF_VALUE[usize::from(digit)]);
            let mut holders = [0; MAX_SIDE];
            let mut count = 0;
            for index in (0..side).map(|nth| size.unit_cell(kind, number, nth)) {
                holders[count] = index;
                count += usize::from(values[index] == digit);
            }
            let cells = holders[..count].iter().map(|&index| size.cell(index)).collect();
            conflicts.push(Conflict { unit, digit, cells, cage: None });
        }
    }
    conflicts
}
