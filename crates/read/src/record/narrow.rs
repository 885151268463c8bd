//! Wide integers as one byte each, sixteen at a time.
//!
//! Each step halves the width and saturates, so a number that is no cell never becomes one: it ends as
//! 127, or as a negative byte.

use bytemuck::{cast, pod_read_unaligned};
use wide::{i8x16, i16x8};

use crate::prefetch::prefetch;

/// How far ahead bytes are fetched. The CPU's own prefetcher stops at the end of each page.
const AHEAD: usize = 4096;

/// Replaces `cells` with the integers of `width` bytes that lie in `bytes`, in this CPU's byte order.
pub fn narrow(bytes: &[u8], width: usize, cells: &mut Vec<u8>) {
    cells.resize(bytes.len() / width, 0);
    match width {
        1 => cells.copy_from_slice(bytes),
        2 => narrow_all::<2>(bytes, cells),
        4 => narrow_all::<4>(bytes, cells),
        _ => narrow_all::<8>(bytes, cells),
    }
}

fn narrow_all<const WIDTH: usize>(bytes: &[u8], cells: &mut [u8]) {
    let blocks = bytes.chunks_exact(16 * WIDTH);
    let (whole, last) = cells.as_chunks_mut();
    let mut padded = [0; 16 * 8];
    padded[..blocks.remainder().len()].copy_from_slice(blocks.remainder());
    last.copy_from_slice(&sixteen::<WIDTH>(&padded)[..last.len()]);
    for (cells, block) in whole.iter_mut().zip(blocks) {
        (0..WIDTH.div_ceil(4)).for_each(|line| prefetch(block, AHEAD + 64 * line));
        *cells = sixteen::<WIDTH>(block);
    }
}

#[inline(always)]
fn sixteen<const WIDTH: usize>(bytes: &[u8]) -> [u8; 16] {
    cast(i8x16::from_i16x16_saturate(cast([eight::<WIDTH>(bytes), eight::<WIDTH>(&bytes[8 * WIDTH..])])))
}

#[inline(always)]
fn eight<const WIDTH: usize>(bytes: &[u8]) -> i16x8 {
    let halved = |bytes: &[u8]| i16x8::from_i32x8_saturate(pod_read_unaligned(&bytes[..32]));
    match WIDTH {
        2 => pod_read_unaligned(&bytes[..16]),
        4 => halved(bytes),
        // Each 32-bit half is narrowed to 16 bits. The two then make a 32-bit number, which is small only if
        // the 64-bit one was.
        _ => i16x8::from_i32x8_saturate(cast([halved(bytes), halved(&bytes[32..])])),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_kept_and_nothing_else_becomes_one() {
        for width in [2, 4, 8] {
            let near_powers =
                (0..8 * width).flat_map(|bit| (-20..20).map(move |by| (1u64 << bit).wrapping_add_signed(by)));
            let numbers: Vec<u64> =
                near_powers.map(|number| number & u64::MAX >> (64 - 8 * width)).chain([9]).collect();
            let bytes: Vec<u8> =
                numbers.iter().flat_map(|number| number.to_le_bytes().into_iter().take(width)).collect();
            let mut cells = Vec::new();
            narrow(&bytes, width, &mut cells);
            let capped = cells.iter().map(|&cell| u64::from(cell).min(17));
            assert!(capped.eq(numbers.iter().map(|&number| number.min(17))), "width {width}");
        }
    }
}
