//! Searches within a field, which ends too soon for a call of memchr to pay.

use std::ops::Range;

use wide::u8x16;

/// The first place in `range` that has one of the `wanted` bytes. Text past the range may be looked
/// at, and makes the search quicker.
#[inline(always)]
pub(super) fn find_any<const N: usize>(text: &[u8], range: Range<usize>, wanted: [u8; N]) -> Option<usize> {
    let mut at = range.start;
    while at < range.end {
        let Some(&block) = text[at..].first_chunk() else {
            return (at..range.end)
                .find(|&at| wanted.iter().fold(false, |any, &byte| any | (byte == text[at])));
        };
        let hits = wanted
            .iter()
            .fold(u8x16::splat(0), |hits, &byte| hits | u8x16::new(block).simd_eq(u8x16::splat(byte)));
        if hits.to_bitmask() != 0 {
            return Some(at + hits.to_bitmask().trailing_zeros() as usize).filter(|&at| at < range.end);
        }
        at += 16;
    }
    None
}

#[inline(always)]
pub(super) fn has_any<const N: usize>(text: &[u8], wanted: [u8; N]) -> bool {
    find_any(text, 0..text.len(), wanted).is_some()
}
