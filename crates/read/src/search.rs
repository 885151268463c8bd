//! Byte searches within one field. Fields are too short for a call of memchr to pay.

use std::ops::Range;

use wide::{u8x16, u8x32};

/// Text up to this long cannot hide a 9×9 grid.
pub const SHORT: usize = 64;

/// Which bytes are among these.
pub const fn byte_set(members: &[u8]) -> [bool; 256] {
    let (mut set, mut nth) = ([false; 256], 0);
    while nth < members.len() {
        set[members[nth] as usize] = true;
        nth += 1;
    }
    set
}

/// The first place in `range` that has one of the `wanted` bytes. Text past the range may be looked
/// at, and makes the search quicker.
#[inline(always)]
pub fn find_any<const N: usize>(text: &[u8], range: Range<usize>, wanted: [u8; N]) -> Option<usize> {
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
pub fn has_any<const N: usize>(text: &[u8], wanted: [u8; N]) -> bool {
    find_any(text, 0..text.len(), wanted).is_some()
}

/// Whether a grid lacks the `special` byte, and has nothing below `-`: no line end, space or quote.
#[inline(always)]
pub fn is_bare(grid: &[u8; 81], special: u8) -> bool {
    let block = |start: usize| u8x16::new(grid[start..].first_chunk().copied().unwrap_or_default());
    let (floor, starts) = (u8x16::splat(b'-'), [0, 16, 32, 48, 64, 65]);
    let (mut least, mut hits) = (floor, u8x16::splat(0));
    for start in starts {
        least = least.min(block(start));
    }
    if special >= b'-' {
        for start in starts {
            hits |= block(start).simd_eq(u8x16::splat(special));
        }
    }
    least.simd_eq(floor | hits).all()
}

/// Whether a grid has only digits and, if they are allowed, dots.
#[inline(always)]
pub fn is_digits_and_dots(grid: &[u8; 81], allows_dots: bool) -> bool {
    let dot = u8x16::splat(if allows_dots { b'.' } else { b'0' });
    let mut are_cells = u8x16::splat(u8::MAX);
    for start in [0, 16, 32, 48, 64, 65] {
        let block = u8x16::new(grid[start..].first_chunk().copied().unwrap_or_default());
        let digits = block - u8x16::splat(b'0');
        are_cells &= digits.simd_eq(digits.min(u8x16::splat(9))) | block.simd_eq(dot);
    }
    are_cells.all()
}

/// Whether a text starts with any of these, in either case.
pub fn starts_with_any(text: &[u8], starts: &[&str]) -> bool {
    starts
        .iter()
        .any(|start| text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes())))
}
