//! The explanation of a broken rule. Kernels only give verdicts, so this reads the same on every CPU.

use std::fmt;

use crate::size::MAX_SIDE;
use crate::{Cell, Grid, Size, Symbols, Unit};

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
        // The formatting macros would take longer than finding the conflict does.
        let mut text = String::with_capacity(64);
        match symbols.symbol(self.digit) {
            Some(symbol) if symbols != Symbols::Values => text.push(symbol.into()),
            _ => push_number(&mut text, self.digit.into()),
        }
        if self.cells.len() == 2 {
            text.push_str(" appears twice in ");
        } else {
            text.push_str(" appears ");
            push_number(&mut text, self.cells.len());
            text.push_str(" times in ");
        }
        let (noun, number) = self.unit.noun_and_number();
        text.push_str(noun);
        text.push(' ');
        push_number(&mut text, number);
        for (nth, cell) in self.cells.iter().enumerate() {
            text.push_str(if nth == 0 { " (r" } else { ", r" });
            push_number(&mut text, cell.row + 1);
            text.push('c');
            push_number(&mut text, cell.column + 1);
        }
        text + ")"
    }
}

#[inline]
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

#[inline(always)]
fn find(values: &[u8], size: Size) -> Vec<Conflict> {
    let (side, values, mut conflicts) = (size.side(), &values[..size.cells()], Vec::new());
    // A bit for each unit with a conflict. Its masks add up to more than their OR.
    let mut faulty = 0u64;
    for kind in 0..3 {
        for number in 0..side {
            let masks = (0..side).map(|nth| 1u32 << values[size.unit_cell(kind, number, nth)] >> 1);
            let (sum, all) = masks.fold((0, 0), |(sum, all), mask| (sum + mask, all | mask));
            faulty |= u64::from(sum != all) << (kind * side + number);
        }
    }
    for unit in set_bits(faulty) {
        let (kind, number) = (unit / side, unit % side);
        // For each digit, a bit for each cell of the unit that holds it.
        let (mut holders, mut repeated) = ([0u16; MAX_SIDE + 1], 0);
        for nth in 0..side {
            let digit = usize::from(values[size.unit_cell(kind, number, nth)]);
            repeated |= u64::from(holders[digit] != 0) << digit;
            holders[digit] |= 1 << nth;
        }
        for digit in set_bits(repeated & !1) {
            let cells =
                set_bits(holders[digit].into()).map(|nth| size.cell(size.unit_cell(kind, number, nth)));
            let unit = [Unit::Row, Unit::Column, Unit::Box][kind](number);
            conflicts.push(Conflict { unit, digit: digit as u8, cells: cells.collect() });
        }
    }
    conflicts
}

#[inline]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
