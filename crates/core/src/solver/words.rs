//! What the solver needs of a vector.

use super::cells::{ALL, PITCH, rows_with};

/// A vector of `u32`, each lane of which belongs to another puzzle.
pub(crate) trait Words: Copy {
    const LANES: usize;

    fn splat(word: u32) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// The bits of `self` that are not in `other`.
    fn without(self, other: Self) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    /// Shifts each lane left.
    fn left(self, bits: i32) -> Self;
    /// Shifts each lane right, and fills it with zeros.
    fn right(self, bits: i32) -> Self;
    /// All ones in the lanes that are zero, and zero in the others.
    fn ones_if_zero(self) -> Self;
    /// One bit for each lane that is zero.
    fn zero_lanes(self) -> u32;
    fn lane(&mut self, lane: usize) -> &mut u32;

    #[inline(always)]
    fn masked(self, mask: u32) -> Self {
        self.and(Self::splat(mask))
    }

    /// The bits of `set` where `self` has a one, and of `clear` elsewhere.
    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        set.and(self).or(clear.without(self))
    }

    /// For each of the 27 places in a band, two words of the [classic board](super::classic): one with the givens that
    /// stand there in the three bands, and one with every digit in the blanks.
    ///
    /// The digit `d` is the byte `zero + d`; other bytes are blanks.
    #[inline(always)]
    fn digit_bits(cells: &[u8; 81], zero: u8) -> [[u32; 27]; 2] {
        static BITS: [u16; 256] = {
            let mut bits = [0; 256];
            let mut digit = 1;
            while digit <= 9 {
                bits[digit] = 1 << (digit - 1);
                digit += 1;
            }
            bits
        };
        let bit = |at: usize| u32::from(BITS[usize::from(cells[at].wrapping_sub(zero))]);
        let givens = std::array::from_fn(|at| bit(at) | bit(27 + at) << PITCH | bit(54 + at) << (2 * PITCH));
        [givens, givens.map(|word| ALL ^ rows_with(word))]
    }

    /// For each of the four bits of a digit and each band, the cells whose digit has that bit, in
    /// the low 27 bits of a word. The bits above those mean nothing.
    ///
    /// The digit `d` is the byte `zero + d`; other bytes are blanks.
    #[inline(always)]
    fn bit_planes(cells: &[u8; 81], zero: u8) -> [[u32; 3]; 4] {
        const LOW_BITS: u64 = 0x0101_0101_0101_0101;
        /// Multiplying by this gathers the low bits of eight bytes in the top byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let mut values = [0; 88];
        for (value, cell) in values.iter_mut().zip(cells) {
            *value = Some(cell.wrapping_sub(zero)).filter(|&value| value <= 9).unwrap_or(0);
        }
        let mut planes = [0u128; 4];
        for (at, &eight) in values.as_chunks().0.iter().enumerate() {
            for (bit, plane) in planes.iter_mut().enumerate() {
                let bits = (u64::from_le_bytes(eight) >> bit & LOW_BITS).wrapping_mul(GATHER) >> 56;
                *plane |= u128::from(bits) << (8 * at);
            }
        }
        planes.map(|plane| [plane as u32, (plane >> 27) as u32, (plane >> 54) as u32])
    }
}

/// Two vectors used as one. Their instructions alternate, so the CPU can work on one while it waits for the other.
#[derive(Clone, Copy)]
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), allow(dead_code))]
pub(crate) struct Pair<W>([W; 2]);

impl<W: Words> Words for Pair<W> {
    const LANES: usize = 2 * W::LANES;

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Pair([self.0[0].and(other.0[0]), self.0[1].and(other.0[1])])
    }
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Pair([self.0[0].or(other.0[0]), self.0[1].or(other.0[1])])
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Pair([self.0[0].xor(other.0[0]), self.0[1].xor(other.0[1])])
    }
    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Pair([self.0[0].without(other.0[0]), self.0[1].without(other.0[1])])
    }
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Pair([self.0[0].add(other.0[0]), self.0[1].add(other.0[1])])
    }
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Pair([self.0[0].sub(other.0[0]), self.0[1].sub(other.0[1])])
    }
    #[inline(always)]
    fn left(self, bits: i32) -> Self {
        Pair([self.0[0].left(bits), self.0[1].left(bits)])
    }
    #[inline(always)]
    fn right(self, bits: i32) -> Self {
        Pair([self.0[0].right(bits), self.0[1].right(bits)])
    }
    #[inline(always)]
    fn splat(word: u32) -> Self {
        Pair([W::splat(word); 2])
    }
    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        Pair([self.0[0].select(set.0[0], clear.0[0]), self.0[1].select(set.0[1], clear.0[1])])
    }
    #[inline(always)]
    fn ones_if_zero(self) -> Self {
        Pair([self.0[0].ones_if_zero(), self.0[1].ones_if_zero()])
    }
    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        self.0[0].zero_lanes() | self.0[1].zero_lanes() << W::LANES
    }
    #[inline(always)]
    fn lane(&mut self, lane: usize) -> &mut u32 {
        self.0[lane / W::LANES].lane(lane % W::LANES)
    }
    #[inline(always)]
    fn digit_bits(cells: &[u8; 81], zero: u8) -> [[u32; 27]; 2] {
        W::digit_bits(cells, zero)
    }
    #[inline(always)]
    fn bit_planes(cells: &[u8; 81], zero: u8) -> [[u32; 3]; 4] {
        W::bit_planes(cells, zero)
    }
}
