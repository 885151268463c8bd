//! [Profiles] of 9×9 grids with byte vectors, one grid in each lane.
//!
//! A valid grid has no digit more than nine times, so one byte counts two digits, in a nibble each.

use super::alphabet::Alphabet;
use super::bytes::Bytes;
use super::transposed::{Loaded, load, mark_blanks};
use crate::block::{Block, CellBuffer};
use crate::profile::scalar;
use crate::{Batch, ClueSymmetry, Profiles};

/// The bytes that count nine digits, two in each.
const PAIRS: usize = 5;
/// Where each symmetry takes each cell.
static IMAGES: [[u8; 81]; 6] = {
    let mut images = [[0; 81]; 6];
    let mut nth = 0;
    while nth < 6 * 81 {
        images[nth / 81][nth % 81] = ClueSymmetry::ALL[nth / 81].image(nth % 81, 9) as u8;
        nth += 1;
    }
    images
};

#[inline(always)]
pub(crate) fn profile<B: Bytes>(batch: Batch<'_>, profiles: &mut Profiles) {
    if batch.len() < B::LANES {
        return scalar(batch, profiles);
    }
    let alphabet = Alphabet::of(batch.symbols());
    let mut room = CellBuffer::<B>::new();
    let mut tables = [[0; 16]; PAIRS];
    for digit in 0..9 {
        let column = usize::from(batch.symbols().zero()) + 1 + digit;
        tables[digit / 2][column % 16] = 1 << (digit % 2 * 4);
    }
    let is_digit = B::repeat(&alphabet.tallies).and(B::splat(1));
    for start in (0..batch.len()).step_by(B::LANES) {
        // The last block overlaps the one before, so that all its lanes have a grid.
        let first = start.min(batch.len() - B::LANES);
        let block = Block::new(batch, first, B::LANES, false);
        let Loaded { cells, is_usual, .. } = load(&block, None, alphabet, &mut room, &mut block.ahead(None));
        if !is_usual {
            mark_blanks(cells, alphabet);
        }
        let mut counts = [B::splat(0); PAIRS];
        for cell in cells.iter_mut() {
            for pair in 0..PAIRS {
                counts[pair] = counts[pair].add(cell.pick(B::repeat(&tables[pair])));
            }
            *cell = cell.pick(is_digit);
        }
        store(symmetries(cells), &mut profiles.plane_mut(0)[first..]);
        for digit in 0..9 {
            let both = counts[digit / 2];
            let count = if digit % 2 == 0 { both.and(B::splat(0x0f)) } else { both.high_nibbles() };
            store(count, &mut profiles.plane_mut(digit + 1)[first..]);
        }
    }
}

#[inline(always)]
fn store<B: Bytes>(lanes: B, plane: &mut [u8]) {
    plane[..B::LANES].copy_from_slice(lanes.to_array().as_ref());
}

/// `clues` is 1 where a cell has a digit.
#[inline(always)]
fn symmetries<B: Bytes>(clues: &[B; 81]) -> B {
    let mut bits = B::splat(0);
    for (symmetry, images) in ClueSymmetry::ALL.into_iter().zip(&IMAGES) {
        let mut differs = B::splat(0);
        for (row, images) in clues.as_chunks::<9>().0.iter().zip(images.as_chunks::<9>().0) {
            for (clue, &image) in row.iter().zip(images) {
                differs = differs.or(clue.xor(clues[usize::from(image)]));
            }
            // In most banks a few rows rule out every lane.
            if differs.xor(B::splat(1)).is_zero() {
                break;
            }
        }
        bits = bits.or(differs.less(B::splat(1)).and(B::splat(symmetry.bit())));
    }
    bits
}
