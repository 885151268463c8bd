//! The size and the alphabet of an input, and the one conversion from numbers to cells.

use sudoku_audit_core::{Size, Symbols};

use super::narrow::narrow;
use crate::choices::Alphabet;

/// The value of a number that is no cell in any size.
const NO_CELL: u8 = u8::MAX;

/// The sizes that most grids have. The likeliest is last, since the last wins a tie.
pub const COMMON_SIZES: [Size; 4] = [Size::Four, Size::Six, Size::Sixteen, Size::Nine];

/// The others, which need better evidence.
pub fn rare_sizes() -> impl Iterator<Item = Size> + Clone {
    Size::ALL.iter().copied().filter(|size| !COMMON_SIZES.contains(size))
}

/// A type in which arrays and columns store cells.
pub trait Number: Copy + Send + Sync {
    /// The number as a cell's value, or else a byte that no size has. NaN is a blank.
    fn to_cell(self) -> u8;
    /// The number, for messages.
    fn to_f64(self) -> f64;
    /// Many numbers as cells.
    fn to_cells(numbers: &[Self]) -> Vec<u8> {
        numbers.iter().map(|number| number.to_cell()).collect()
    }
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Number for $type {
            #[inline(always)]
            fn to_cell(self) -> u8 {
                u8::try_from(self).unwrap_or(NO_CELL)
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
            fn to_cell(self) -> u8 {
                /// Added to a small number, this rounds it and leaves it in the lowest bits. A cast would
                /// take several times as long.
                const ROUNDER: $type = 1.0 / <$type>::EPSILON;
                let whole = (self + ROUNDER).to_bits() as u8;
                let other = if self.is_nan() { 0 } else { NO_CELL };
                if <$type>::from(whole) == self { whole } else { other }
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
    fn to_cell(self) -> u8 {
        self.to_f32().to_cell()
    }

    fn to_f64(self) -> f64 {
        self.into()
    }
}

/// The value of a cell that has a flag for each class, if at most one is set. With a class more than there are
/// digits, the first is the blank.
pub fn one_hot(flags: impl ExactSizeIterator<Item = f64>, side: usize) -> Option<f64> {
    let first = side + 1 - flags.len();
    let mut set = (first..).zip(flags).filter(|&(_, flag)| flag != 0.0);
    match (set.next(), set.next()) {
        (None, _) => Some(0.0),
        (Some((value, 1.0)), None) => Some(value as f64),
        _ => None,
    }
}

/// How the grids of an input are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spelling {
    pub size: Size,
    pub alphabet: Alphabet,
}

impl Spelling {
    pub fn digits(size: Size) -> Spelling {
        Spelling { size, alphabet: Alphabet::Digits }
    }

    /// How a grid of another size is written in the same input. Only in a large one can a 0 be a digit.
    pub fn resized(self, size: Size) -> Spelling {
        let is_large = size > Size::Nine;
        let fits = if is_large { self.alphabet != Alphabet::Letters } else { self.alphabet != Alphabet::Hex };
        if fits || size == self.size { Spelling { size, ..self } } else { Spelling::digits(size) }
    }

    /// What each character stands for, once letters have become digits.
    #[inline]
    pub fn symbols(self) -> Symbols {
        if matches!(self.alphabet, Alphabet::Hex | Alphabet::ZeroBased) {
            Symbols::Hex
        } else {
            Symbols::Digits
        }
    }

    /// Whether a stored number is a cell's value as it is.
    #[inline]
    pub fn has_plain_numbers(self) -> bool {
        matches!(self.alphabet, Alphabet::Digits | Alphabet::Letters)
    }

    /// Whether a cell of a list can be its own character, and need not be read as a number.
    #[inline]
    pub fn has_plain_digits(self) -> bool {
        !matches!(self.alphabet, Alphabet::PlusOne | Alphabet::Letters)
    }

    /// The character that a kernel knows a cell by.
    #[inline]
    pub fn symbol_of(self, byte: u8) -> Option<u8> {
        let value = self.symbols().value(byte, self.size);
        if self.alphabet != Alphabet::Letters || value == Some(0) {
            return value.map(|_| byte);
        }
        let nth =
            byte.to_ascii_uppercase().checked_sub(b'A').filter(|&nth| usize::from(nth) < self.size.side());
        self.symbols().symbol(nth? + 1)
    }

    #[inline]
    pub fn is_cell(self, byte: u8) -> bool {
        self.symbol_of(byte).is_some()
    }

    /// The value that a number stands for, or else a byte that no size has.
    #[inline(always)]
    pub fn cell_of(self, number: f64) -> u8 {
        match self.alphabet {
            Alphabet::PlusOne => number - 1.0,
            Alphabet::Hex | Alphabet::ZeroBased => number + 1.0,
            Alphabet::MinusOne if number == -1.0 => 0.0,
            _ => number,
        }
        .to_cell()
    }

    /// The number that stands for a value other than the blank.
    pub fn number_of(self, value: u8) -> u8 {
        match self.alphabet {
            Alphabet::PlusOne => value + 1,
            Alphabet::Hex | Alphabet::ZeroBased => value - 1,
            _ => value,
        }
    }

    /// The value that a number stands for, if it is a cell.
    #[inline]
    pub fn value_of(self, number: f64) -> Option<u8> {
        Some(self.cell_of(number)).filter(|&value| usize::from(value) <= self.size.side())
    }
}
