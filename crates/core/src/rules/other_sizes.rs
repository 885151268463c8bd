//! The rules on the common sizes other than 9×9, for byte vectors.
//!
//! It is the plain idea of the [9×9 kernel](super::transposed), with one grid in each lane and the same transposing.
//! A byte has a bit for each of eight digits, so a grid of more is checked twice: for the digits up to 8, and for the rest.

// Indices run over several arrays in step, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

use super::bytes::Bytes;
use super::scalar;
use super::transposed::transpose;
use crate::block::Block;
use crate::{Batch, Size, Symbols, Verdict};

#[inline(always)]
pub(crate) fn check<B: Bytes>(batch: Batch<'_>, verdicts: &mut [Verdict]) {
    match batch.size() {
        _ if batch.len() < B::LANES => scalar::check(batch, verdicts),
        Size::Four => check_blocks::<B, 2, 2, 16>(batch, verdicts),
        Size::Six => check_blocks::<B, 2, 3, 36>(batch, verdicts),
        Size::Eight => check_blocks::<B, 2, 4, 64>(batch, verdicts),
        Size::Twelve => check_blocks::<B, 3, 4, 144>(batch, verdicts),
        Size::Sixteen => check_blocks::<B, 4, 4, 256>(batch, verdicts),
        _ => scalar::check(batch, verdicts),
    }
}

/// An alphabet as tables of 16 bytes. ASCII is taken as a chart whose rows are the high nibbles and whose columns are
/// the low ones. The blanks of each row are a class with a bit of its own, and so are its digits.
struct NibbleTables {
    /// The classes of each row, and of each column. A byte is in the class that both have, or is foreign.
    rows: [u8; 16],
    columns: [u8; 16],
    /// What to add to a digit of each row to get its value from 0.
    offsets: [u8; 16],
}

/// The classes of blanks are the bits below this.
const FIRST_DIGIT_CLASS: u8 = 0x10;

impl NibbleTables {
    const fn new(symbols: Symbols, side: usize) -> NibbleTables {
        let mut tables = NibbleTables { rows: [0; 16], columns: [0; 16], offsets: [0; 16] };
        let mut next_class = [1, FIRST_DIGIT_CLASS];
        let mut classes = [[0; 2]; 8];
        let mut byte = 0;
        while byte < 128 {
            let row = byte / 16;
            let value = symbols.table()[byte];
            let kind = (value != 0) as usize;
            if value as usize <= side {
                if classes[row][kind] == 0 {
                    classes[row][kind] = next_class[kind];
                    next_class[kind] <<= 1;
                }
                tables.rows[row] |= classes[row][kind];
                tables.columns[byte % 16] |= classes[row][kind];
                if value != 0 {
                    tables.offsets[row] = (value - 1).wrapping_sub(byte as u8);
                }
            }
            byte += 1;
        }
        tables
    }
}

/// The bit of each value from 0, among the low digits and among the high ones.
const MASKS: [[u8; 16]; 2] = [
    [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0],
    [0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128],
];

/// The batch must fill a vector.
#[inline(always)]
fn check_blocks<B: Bytes, const HEIGHT: usize, const WIDTH: usize, const CELLS: usize>(
    batch: Batch<'_>,
    verdicts: &mut [Verdict],
) {
    let tables = match batch.symbols() {
        Symbols::Digits => &const { NibbleTables::new(Symbols::Digits, HEIGHT * WIDTH) },
        Symbols::Hex => &const { NibbleTables::new(Symbols::Hex, HEIGHT * WIDTH) },
        Symbols::Values => &const { NibbleTables::new(Symbols::Values, HEIGHT * WIDTH) },
    };
    let mut values = [B::splat(0); CELLS];
    for start in (0..batch.len()).step_by(B::LANES) {
        // The last block overlaps the one before, so that all its lanes have a grid.
        let first = start.min(batch.len() - B::LANES);
        let block = Block::<CELLS>::new(batch, first, B::LANES, false);
        let (least_class, minus_blanks) = read(&block, tables, &mut values);
        let mut repeated = B::splat(0);
        for masks in &MASKS[..(HEIGHT * WIDTH).div_ceil(8)] {
            repeated = repeated.or(repeats::<B, HEIGHT, WIDTH>(&values, B::repeat(masks)));
        }

        let least_class = least_class.to_array();
        let repeated = repeated.to_array();
        let even = minus_blanks[0].to_array();
        let odd = minus_blanks[1].to_array();
        for (lane, verdict) in verdicts[first..][..B::LANES].iter_mut().enumerate() {
            let clues = CELLS as i16 + i16::from(even[lane] as i8) + i16::from(odd[lane] as i8);
            *verdict = Verdict::new(least_class[lane] == 0, repeated[lane] != 0, clues as u16);
        }
    }
}

/// Gives each cell its value from 0, or all ones for a blank. It returns the least class of each lane's bytes, and minus
/// the number of blanks in the even cells and in the odd ones. One byte could not count those of an empty 16×16 grid.
#[inline(always)]
fn read<B: Bytes, const CELLS: usize>(
    block: &Block<'_, CELLS>,
    tables: &NibbleTables,
    values: &mut [B; CELLS],
) -> (B, [B; 2]) {
    let rows = B::repeat(&tables.rows);
    let columns = B::repeat(&tables.columns);
    let offsets = B::repeat(&tables.offsets);
    let mut least_class = B::splat(u8::MAX);
    let mut minus_blanks = [B::splat(0); 2];
    for start in (0..CELLS).step_by(16) {
        // The last cells overlap those before, so that no load goes past its grid.
        let first = start.min(CELLS - 16);
        block.prefetch_part(start);
        let sixteen = transpose::<B, CELLS>(block, first);
        for cell in start..first + 16 {
            let bytes = sixteen[cell - first];
            let row = bytes.high_nibbles();
            let class = row.pick(rows).and(bytes.pick(columns));
            let is_blank = class.less(B::splat(FIRST_DIGIT_CLASS));
            least_class = least_class.min(class);
            minus_blanks[cell % 2] = minus_blanks[cell % 2].add(is_blank);
            values[cell] = bytes.add(row.pick(offsets)).or(is_blank);
        }
    }
    (least_class, minus_blanks)
}

/// Not zero in the lanes where a digit that has one of the `masks` is repeated in a unit.
#[inline(always)]
fn repeats<B: Bytes, const HEIGHT: usize, const WIDTH: usize>(values: &[B], masks: B) -> B {
    let side = HEIGHT * WIDTH;
    let mut repeated = B::splat(0);
    let mut columns = [[B::splat(0); WIDTH]; HEIGHT];
    for band in values.chunks_exact(HEIGHT * side) {
        let mut rows = [B::splat(0); HEIGHT];
        for (stack, columns) in columns.iter_mut().enumerate() {
            // The part of each column that lies in this box, and the box so far.
            let mut parts = [B::splat(0); WIDTH];
            let mut in_box = B::splat(0);
            for row in 0..HEIGHT {
                let mut part = B::splat(0);
                for column in 0..WIDTH {
                    let mask = band[row * side + stack * WIDTH + column].pick(masks);
                    join(&mut part, mask, &mut repeated);
                    // A repeat within a part of a column is one in the box too.
                    parts[column] = parts[column].or(mask);
                }
                join(&mut in_box, part, &mut repeated);
                join(&mut rows[row], part, &mut repeated);
            }
            for column in 0..WIDTH {
                join(&mut columns[column], parts[column], &mut repeated);
            }
        }
    }
    repeated
}

#[inline(always)]
fn join<B: Bytes>(seen: &mut B, more: B, repeated: &mut B) {
    *repeated = repeated.or(seen.and(more));
    *seen = seen.or(more);
}
