//! The plain kernel: a u16 mask for each row, column and box, and no branch that depends on a cell.
//!
//! Each digit is one bit. Adding the masks of a unit gives their OR exactly when no bit occurs
//! twice, and a sum is never less than the OR. So one comparison settles the grid: the ORs of all
//! units must add up to three times the sum of all cells.

use crate::{Batch, Size, Symbols, Verdict};

pub(crate) fn check(batch: Batch<'_>, verdicts: &mut [Verdict]) {
    match batch.size() {
        Size::Four => check_sized::<2, 2, 16>(batch, verdicts),
        Size::Five => check_sized::<1, 5, 25>(batch, verdicts),
        Size::Six => check_sized::<2, 3, 36>(batch, verdicts),
        Size::Seven => check_sized::<1, 7, 49>(batch, verdicts),
        Size::Eight => check_sized::<2, 4, 64>(batch, verdicts),
        Size::Nine => check_sized::<3, 3, 81>(batch, verdicts),
        Size::Ten => check_sized::<2, 5, 100>(batch, verdicts),
        Size::Eleven => check_sized::<1, 11, 121>(batch, verdicts),
        Size::Twelve => check_sized::<3, 4, 144>(batch, verdicts),
        Size::Thirteen => check_sized::<1, 13, 169>(batch, verdicts),
        Size::Fourteen => check_sized::<2, 7, 196>(batch, verdicts),
        Size::Fifteen => check_sized::<3, 5, 225>(batch, verdicts),
        Size::Sixteen => check_sized::<4, 4, 256>(batch, verdicts),
    }
}

/// A table entry holds a digit's mask in its low 16 bits. In the sum of a grid's entries, the masks add up below
/// bit 32, and the two fields above count clues and foreign bytes.
const ONE_CLUE: u64 = 1 << 32;
const ONE_FOREIGN: u64 = 1 << 48;

const fn entries(symbols: Symbols, side: usize) -> [u64; 256] {
    let mut entries = [ONE_FOREIGN; 256];
    let mut byte = 0;
    while byte < 256 {
        match symbols.table()[byte] as usize {
            0 => entries[byte] = 0,
            value if value <= side => entries[byte] = ONE_CLUE | 1 << (value - 1),
            _ => {}
        }
        byte += 1;
    }
    entries
}

fn check_sized<const HEIGHT: usize, const WIDTH: usize, const CELLS: usize>(
    batch: Batch<'_>,
    verdicts: &mut [Verdict],
) {
    let side = HEIGHT * WIDTH;
    let entries = match batch.symbols() {
        Symbols::Digits => &const { entries(Symbols::Digits, HEIGHT * WIDTH) },
        Symbols::Hex => &const { entries(Symbols::Hex, HEIGHT * WIDTH) },
        Symbols::Values => &const { entries(Symbols::Values, HEIGHT * WIDTH) },
    };
    for (index, verdict) in verdicts.iter_mut().enumerate() {
        let mut cells = 0u64;
        let mut units = 0u32;
        let mut columns = [0u16; 16];
        for band in batch.array::<CELLS>(index).chunks_exact(HEIGHT * side) {
            let mut boxes = [0u16; HEIGHT];
            for line in band.chunks_exact(side) {
                let mut row = 0u16;
                for (column, &byte) in line.iter().enumerate() {
                    let entry = entries[usize::from(byte)];
                    cells += entry;
                    row |= entry as u16;
                    columns[column] |= entry as u16;
                    boxes[column / WIDTH] |= entry as u16;
                }
                units += u32::from(row);
            }
            units += total(&boxes);
        }
        units += total(&columns[..side]);
        *verdict = Verdict::new(cells >= ONE_FOREIGN, units != 3 * cells as u32, (cells / ONE_CLUE) as u16);
    }
}

#[inline(always)]
fn total(masks: &[u16]) -> u32 {
    masks.iter().map(|&mask| u32::from(mask)).sum()
}

/// Whether each solution holds every digit of its puzzle in the same cell.
pub(crate) fn keeps_givens(puzzles: Batch<'_>, solutions: Batch<'_>, kept: &mut [bool]) {
    let size = puzzles.size();
    let blank = puzzles.symbols().write(0);
    let zero = if puzzles.symbols() == Symbols::Digits { b'0' } else { blank };
    for (index, kept) in kept.iter_mut().enumerate() {
        let mut pairs = puzzles.cells(index).iter().zip(solutions.cells(index));
        // This first test vectorises, and settles a sound pair with the usual blanks.
        let is_plain =
            |all, (&given, &answer)| all & ((given == answer) | (given == blank) | (given == zero));
        *kept = (puzzles.symbols() == solutions.symbols() && pairs.clone().fold(true, is_plain))
            || pairs.all(|(&given, &answer)| {
                let given = puzzles.symbols().value(given, size);
                matches!(given, None | Some(0)) || given == solutions.symbols().value(answer, size)
            });
    }
}
