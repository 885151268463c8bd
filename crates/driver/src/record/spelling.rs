//! The size and the alphabet of an input, and the one conversion from numbers to cells.

use sudoku_audit_core::{Size, Symbols};

use super::narrow::narrow;
use crate::choices::Alphabet;

/// The value of a number that is no cell in any size.
const NO_CELL: u8 = u8::MAX;

/// A type in which arrays and columns store cells.
pub trait Number: Copy + Send + Sync {
    /// The number plus `shift` as a cell's value, or else a byte that no size has. NaN is a blank.
    fn to_cell(self, shift: i8) -> u8;
    /// The number, for messages.
    fn to_f64(self) -> f64;
    /// Many numbers as cells, without a shift.
    fn to_cells(numbers: &[Self]) -> Vec<u8> {
        numbers.iter().map(|number| number.to_cell(0)).collect()
    }
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Number for $type {
            #[inline(always)]
            fn to_cell(self, shift: i8) -> u8 {
                self.checked_sub(<$type>::from(shift < 0))
                    .and_then(|number| u8::try_from(number).ok())
                    .map_or(NO_CELL, |number| number.saturating_add(u8::from(shift > 0)))
            }

            fn to_f64(self) -> f64 {
                self as f64
            }

            fn to_cells(numbers: &[Self]) -> Vec<u8> {
                let mut cells = Vec::new();
                narrow(bytemuck::cast_slice(numbers), size_of::<Self>(), &mut cells);
                cells
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 i8 i16 i32 i64);

macro_rules! floats {
    ($($type:ty)*) => {$(
        impl Number for $type {
            #[inline(always)]
            fn to_cell(self, shift: i8) -> u8 {
                /// Added to a small number, this rounds it and leaves it in the lowest bits. A cast would
                /// take several times as long.
                const ROUNDER: $type = 1.0 / <$type>::EPSILON;
                let whole = (self + ROUNDER).to_bits() as u8;
                let other = if self.is_nan() { 0 } else { NO_CELL };
                if <$type>::from(whole) == self { whole.to_cell(shift) } else { other }
            }

            fn to_f64(self) -> f64 {
                self.into()
            }
        }
    )*};
}

floats!(f32 f64);

impl Number for half::f16 {
    #[inline(always)]
    fn to_cell(self, shift: i8) -> u8 {
        self.to_f32().to_cell(shift)
    }

    fn to_f64(self) -> f64 {
        self.into()
    }
}

/// How the grids of an input are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spelling {
    pub size: Size,
    pub alphabet: Alphabet,
}

impl Spelling {
    pub fn digits(size: Size) -> Spelling {
        Spelling { size, alphabet: Alphabet::Digits }
    }

    /// What each character stands for.
    #[inline]
    pub fn symbols(self) -> Symbols {
        if self.alphabet == Alphabet::Hex { Symbols::Hex } else { Symbols::Digits }
    }

    /// What a stored number lacks to be a cell's value.
    #[inline]
    pub fn shift(self) -> i8 {
        match self.alphabet {
            Alphabet::Digits | Alphabet::Letters | Alphabet::MinusOne => 0,
            Alphabet::Hex | Alphabet::ZeroBased => 1,
            Alphabet::PlusOne => -1,
        }
    }

    #[inline]
    pub fn is_cell(self, byte: u8) -> bool {
        self.symbols().value(byte, self.size).is_some()
    }

    /// The value that a number stands for, if it is a cell.
    #[inline]
    pub fn value_of(self, number: f64) -> Option<u8> {
        Some(number.to_cell(self.shift())).filter(|&value| usize::from(value) <= self.size.side())
    }
}
