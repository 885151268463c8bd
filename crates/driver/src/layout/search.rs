//! Searches within a field, which ends too soon for a call of memchr to pay.

use std::ops::Range;

use wide::u8x32;

/// The first place in `range` that has one of the `wanted` bytes. Text past the range may be looked
/// at, and makes the search quicker.
#[inline(always)]
pub(super) fn find_any<const N: usize>(text: &[u8], range: Range<usize>, wanted: [u8; N]) -> Option<usize> {
    let mut at = range.start;
    while at < range.end {
        let block = text[at..].first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 32];
            padded[..text.len() - at].copy_from_slice(&text[at..]);
            padded
        });
        let block = u8x32::new(block);
        let hits = wanted
            .iter()
            .fold(u8x32::splat(0), |hits, &byte| hits | block.simd_eq(u8x32::splat(byte)))
            .to_bitmask();
        if hits != 0 {
            return Some(at + hits.trailing_zeros() as usize).filter(|&at| at < range.end);
        }
        at += 32;
    }
    None
}

#[inline(always)]
pub(super) fn has_any<const N: usize>(text: &[u8], wanted: [u8; N]) -> bool {
    find_any(text, 0..text.len(), wanted).is_some()
}
