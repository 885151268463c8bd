//! How bytes stand for cells.

use crate::Size;

/// What a table holds for a byte that is no cell.
const FOREIGN: u8 = u8::MAX;
/// The blanks of every text alphabet. `0` is one too, unless it is a digit.
const BLANKS: &[u8] = b".-_*xX?";

/// The alphabet in which a grid is written, one byte a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Symbols {
    /// `1`-`9`, then `A`-`G` in either case. The blanks are `0 . - _ * x X ?`.
    #[default]
    Digits,
    /// `0`-`9`, then `A`-`F`, for the values 1 to 16. The blanks are `. - _ * x X ?`.
    Hex,
    /// Not text: each byte is the value itself, and 0 is a blank.
    Values,
}

impl Symbols {
    /// The value that `byte` stands for in a grid of this size: 0 for a blank, `None` for no cell.
    #[inline]
    pub fn value(self, byte: u8, size: Size) -> Option<u8> {
        let value = self.table()[usize::from(byte)];
        (usize::from(value) <= size.side()).then_some(value)
    }

    /// The byte that stands for `value`, or `None` above 16. In text, a blank is `.`.
    #[inline]
    pub fn symbol(self, value: u8) -> Option<u8> {
        (value <= 16).then(|| self.write(value))
    }

    /// The byte of a value up to 16. It is computed and not looked up, so that a loop of it vectorises.
    #[inline(always)]
    pub(crate) fn write(self, value: u8) -> u8 {
        let digit = self.zero() + value;
        let symbol = if digit > b'9' { digit + (b'A' - b'9' - 1) } else { digit };
        if value == 0 { self.blank() } else { symbol }
    }

    /// Reads cells by subtraction, which is quicker than a table. It knows only the values up to 9 and the usual
    /// blank, and says whether that was enough. If not, `values` holds nonsense.
    #[inline]
    pub(crate) fn read_usual(self, bytes: &[u8], size: Size, values: &mut [u8]) -> bool {
        // In hex, subtraction would take `/`, the byte below `0`, for a blank.
        if self == Symbols::Hex {
            return false;
        }
        let zero = self.zero();
        let blank = self.blank();
        let mut largest = 0;
        for (&byte, value) in bytes.iter().zip(values) {
            *value = if byte == blank { 0 } else { byte.wrapping_sub(zero) };
            largest = largest.max(*value);
        }
        usize::from(largest) <= size.side().min(9)
    }

    #[inline(always)]
    fn blank(self) -> u8 {
        if self == Symbols::Values { 0 } else { b'.' }
    }

    /// The value of every byte, or [`FOREIGN`].
    #[inline]
    pub(crate) const fn table(self) -> &'static [u8; 256] {
        match self {
            Symbols::Digits => &const { text_table(b"0123456789ABCDEFG", 0) },
            Symbols::Hex => &const { text_table(b"0123456789ABCDEF", 1) },
            Symbols::Values => &const { value_table() },
        }
    }

    /// The byte just below the one for the value 1. The values 1 to 9 follow it in every alphabet.
    #[inline]
    pub(crate) const fn zero(self) -> u8 {
        match self {
            Symbols::Digits => b'0',
            Symbols::Hex => b'0' - 1,
            Symbols::Values => 0,
        }
    }
}

const fn text_table(alphabet: &[u8], first_value: u8) -> [u8; 256] {
    let mut table = [FOREIGN; 256];
    let mut at = 0;
    while at < BLANKS.len() {
        table[BLANKS[at] as usize] = 0;
        at += 1;
    }
    at = 0;
    while at < alphabet.len() {
        table[alphabet[at] as usize] = first_value + at as u8;
        table[alphabet[at].to_ascii_lowercase() as usize] = first_value + at as u8;
        at += 1;
    }
    table
}

const fn value_table() -> [u8; 256] {
    let mut table = [FOREIGN; 256];
    let mut value = 0;
    while value <= 16 {
        table[value] = value as u8;
        value += 1;
    }
    table
}
