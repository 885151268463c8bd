//! What the solver needs of a vector.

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
    fn left(self, bits: i32) -> Self;
    fn right(self, bits: i32) -> Self;
    /// All ones in the lanes that are zero, and zero in the others.
    fn ones_if_zero(self) -> Self;
    /// One bit for each lane that is zero.
    fn zero_lanes(self) -> u32;
    fn lanes(&mut self) -> &mut [u32];

    #[inline(always)]
    fn masked(self, mask: u32) -> Self {
        self.and(Self::splat(mask))
    }

    /// The bits of `set` where `self` has a one, and of `clear` elsewhere.
    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        set.and(self).or(clear.without(self))
    }

    /// For each of the four bits of a digit and each band, the cells whose digit has that bit, in
    /// the low 27 bits of a word. The digit `d` is the byte `zero + d`; other bytes are blanks.
    #[inline(always)]
    fn bit_planes(cells: &[u8; 81], zero: u8) -> [[u32; 3]; 4] {
        const LOW_BITS: u64 = 0x0101_0101_0101_0101;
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
