//! The explanation of a broken rule. Kernels only give verdicts, so this reads the same on every CPU.

use std::fmt;

use crate::{Cell, Grid, Symbols, Unit};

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
        let digit = match symbols.symbol(self.digit) {
            Some(symbol) if symbols != Symbols::Values => char::from(symbol).to_string(),
            _ => self.digit.to_string(),
        };
        let times = match self.cells.len() {
            2 => "twice".to_owned(),
            count => format!("{count} times"),
        };
        let cells: Vec<String> = self.cells.iter().map(Cell::to_string).collect();
        format!("{digit} appears {times} in {} ({})", self.unit, cells.join(", "))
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
        let (size, values) = (self.size(), self.values());
        let mut conflicts = Vec::new();
        for unit in 0..3 * size.side() {
            let indices = (0..size.side()).map(|nth| size.unit_cell(unit, nth));
            let (mut seen, mut repeated) = (0u32, 0u32);
            for index in indices.clone() {
                repeated |= seen & 1 << values[index];
                seen |= 1 << values[index];
            }
            for digit in (1..=size.side() as u8).filter(|digit| repeated >> digit & 1 == 1) {
                let holders = indices.clone().filter(|&index| values[index] == digit);
                let cells = holders.map(|index| size.cell(index)).collect();
                conflicts.push(Conflict { unit: size.unit(unit), digit, cells });
            }
        }
        conflicts
    }
}
