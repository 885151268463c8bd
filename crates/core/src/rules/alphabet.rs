//! An alphabet as tables of 16 bytes, from which a vector picks by nibbles.
//!
//! ASCII is taken as a chart whose rows are the high nibbles and whose columns are the low ones.

use crate::Symbols;

pub(super) struct Alphabet {
    /// The one byte of each column that is read the quick way: its digit, or else its last blank.
    /// That leaves out only `x`, `X` and `?`.
    pub usual: [u8; 16],
    /// The bit of each row that has cells.
    pub rows: [u8; 16],
    /// The bits of the rows in which each column has a cell.
    pub columns: [u8; 16],
    /// The bit of each column's digit. The nine has none, since a byte has only eight.
    pub masks: [u8; 16],
    /// What each column's digit adds to a *tally*, whose low nibble counts clues and whose high nibble counts nines.
    pub tallies: [u8; 16],
}

/// One in the high nibble of a tally.
pub(super) const ONE_NINE: u8 = 0x10;
/// The bit of the row that has the digits. A pick ignores it.
const DIGIT_ROW: u8 = 0x40;
/// The bits of the other rows. Blanks stand only in rows 2 to 7, so each has a bit of its own.
const BLANK_ROWS: [u8; 8] = [0, 0, 0x01, 0x02, 0x04, 0x08, 0x10, 0x20];
/// The mark on those rows. It makes a pick give 0.
const NO_DIGIT: u8 = 0x80;

impl Alphabet {
    #[inline(always)]
    pub fn of(symbols: Symbols) -> &'static Alphabet {
        match symbols {
            Symbols::Digits => &const { Alphabet::new(Symbols::Digits) },
            Symbols::Hex => &const { Alphabet::new(Symbols::Hex) },
            Symbols::Values => &const { Alphabet::new(Symbols::Values) },
        }
    }

    const fn new(symbols: Symbols) -> Alphabet {
        // No byte that picks from a table equals this, so a column without a cell has no usual byte.
        let usual = [u8::MAX; 16];
        let mut all = Alphabet { usual, rows: [0; 16], columns: [0; 16], masks: [0; 16], tallies: [0; 16] };
        let mut byte = 0;
        while byte < 128 {
            let row = byte / 16;
            let column = byte % 16;
            let value = symbols.table()[byte];
            let is_digit = value >= 1 && value <= 9;
            if value <= 9 {
                let has_digits = row == (symbols.zero() as usize + 1) / 16;
                all.rows[row] = if has_digits { DIGIT_ROW } else { BLANK_ROWS[row] | NO_DIGIT };
                all.columns[column] |= all.rows[row] & !NO_DIGIT;
                if is_digit || all.tallies[column] == 0 {
                    all.usual[column] = byte as u8;
                }
            }
            if is_digit {
                all.masks[column] = (1u16 << (value - 1)) as u8;
                all.tallies[column] = if value == 9 { ONE_NINE + 1 } else { 1 };
            }
            byte += 1;
        }
        all
    }
}
