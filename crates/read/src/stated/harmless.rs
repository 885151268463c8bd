//! Remarks that are known to mention no rules.
//!
//! A file has few different remarks once their digits are set aside, and looking up each of their words would take
//! several times as long as checking the grid.

use wide::u8x32;

use super::vocabulary::mentions_rules;

/// The longest remark that is remembered.
const WIDTH: usize = 32;
const SLOTS: usize = 1024;
/// Odd numbers with no pattern in their bits, which spread the remarks over the slots.
const MIXERS: [u64; 4] =
    [0x9e37_79b9_7f4a_7c15, 0x243f_6a88_85a3_08d3, 0xb7e1_5162_8aed_2a6b, 0x6a09_e667_f3bc_c909];

/// A cache in which each remark has one slot, and replaces the remark that was there. It is allocated on first use.
#[derive(Default)]
pub struct HarmlessRemarks(Vec<u8x32>);

impl HarmlessRemarks {
    /// Whether the first `len` bytes of some text are sure to mention no rules. The bytes after them only spare a copy.
    #[inline(always)]
    pub fn contains(&mut self, text: &[u8], len: usize) -> bool {
        let Some(&bytes) = text.first_chunk::<WIDTH>().filter(|_| len <= WIDTH) else { return false };
        let (bytes, zero) = (u8x32::new(bytes), u8x32::splat(b'0'));
        let above_zero = bytes - zero;
        let is_digit = above_zero.simd_eq(above_zero.min(u8x32::splat(9)));
        let places = u8x32::new(std::array::from_fn(|place| place as u8));
        let is_past_end = places.simd_eq(places.max(u8x32::splat(len as u8)));
        let key = (bytes - (above_zero & is_digit)) & !is_past_end;
        let words: [u64; 4] = bytemuck::cast(key);
        let mixed = words.iter().zip(MIXERS).fold(0, |mixed, (word, mixer)| mixed ^ word.wrapping_mul(mixer));
        let slot = (mixed >> (u64::BITS - SLOTS.ilog2())) as usize;
        self.0.get(slot).is_some_and(|known| known.simd_eq(key).all()) || self.learn(slot, key, &text[..len])
    }

    #[cold]
    fn learn(&mut self, slot: usize, key: u8x32, remark: &[u8]) -> bool {
        let is_harmless = !mentions_rules(remark);
        if is_harmless {
            self.0.resize(SLOTS, u8x32::splat(0));
            self.0[slot] = key;
        }
        is_harmless
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_digits_and_what_follows_the_end_are_set_aside() {
        let mut known = HarmlessRemarks::default();
        let mut contains = |remark: &str| known.contains(format!("{remark:x<40}").as_bytes(), remark.len());
        for _ in 0..2 {
            assert!(contains(" 9x9 sudoku") && contains(" 6x6 sudoku") && contains(" windok"));
            assert!(!contains(" 9x  sudoku") && !contains(" windoku"));
        }
    }
}
