//! Our own random numbers, since libraries do not promise that a seed gives the same ones in every release.

/// SplitMix64. It is public only so that the driver can use it, and is no part of the stable API.
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    /// Streams of one seed are unrelated.
    pub fn new(seed: u64, stream: u64) -> Random {
        Random(Random(Random(seed).next() ^ stream).next())
    }

    #[inline]
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A new stream, which is unrelated to the rest of this one.
    pub(crate) fn split(&mut self) -> Random {
        Random::new(self.next(), 0)
    }

    /// A number in `0..bound`.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        (((self.next() >> 32) * bound as u64) >> 32) as usize
    }

    /// The position of one of the set bits of a mask, which must have some.
    #[inline]
    pub(crate) fn set_bit_of(&mut self, mut mask: u16) -> u32 {
        for _ in 0..self.below(mask.count_ones() as usize) {
            mask &= mask - 1;
        }
        mask.trailing_zeros()
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        ((self.next() >> 11) as f64) < probability * (1u64 << 53) as f64
    }

    /// Sixteen random bits each, which is plenty for a choice among 81.
    #[inline]
    pub fn fractions<const N: usize>(&mut self) -> [u16; N] {
        let mut fractions = [0; N];
        self.fill(&mut fractions);
        fractions
    }

    #[inline(always)]
    fn fill(&mut self, fractions: &mut [u16]) {
        for four in fractions.chunks_mut(4) {
            let bits = self.next();
            four.iter_mut().enumerate().for_each(|(nth, fraction)| *fraction = (bits >> (16 * nth)) as u16);
        }
    }

    /// The numbers below `N`, in a random order.
    #[inline(always)]
    pub fn shuffled<const N: usize>(&mut self) -> [usize; N] {
        let mut order = [0; N];
        arrange(&mut order, &self.fractions::<N>());
        order
    }

    /// The numbers below `len`, in a random order.
    pub fn order(&mut self, len: usize) -> Vec<usize> {
        let mut order = vec![0; len];
        let mut fractions = vec![0; len];
        self.fill(&mut fractions);
        arrange(&mut order, &fractions);
        order
    }

    /// The offsets of nine rows or columns that are `step` apart, in an order that keeps their groups.
    fn lines(&mut self, step: usize) -> [usize; 9] {
        let mut offsets = [0; 9];
        for (three, group) in offsets.as_chunks_mut::<3>().0.iter_mut().zip(self.shuffled::<3>()) {
            let [a, b, c] = self.shuffled::<3>();
            *three = [(3 * group + a) * step, (3 * group + b) * step, (3 * group + c) * step];
        }
        offsets
    }

    /// The same classic 9×9 grid under a random symmetry.
    #[inline]
    pub fn disguise(&mut self, values: &[u8; 81]) -> [u8; 81] {
        // Rows are 9 cells apart and columns 1. The other way round, the grid is transposed.
        let row_step = 1 + 8 * self.below(2);
        let rows = self.lines(row_step);
        let columns = self.lines(10 - row_step);
        let mut names = [0; 16];
        names[1..].iter_mut().zip(self.shuffled::<9>()).for_each(|(name, new)| *name = new as u8 + 1);
        let mut grid = [0; 81];
        for (cells, row) in grid.as_chunks_mut::<9>().0.iter_mut().zip(rows) {
            for (cell, column) in cells.iter_mut().zip(columns) {
                *cell = names[usize::from(values[row + column] % 16)];
            }
        }
        grid
    }
}

/// The inside-out Fisher–Yates shuffle, with one fraction for each item.
#[inline(always)]
fn arrange(order: &mut [usize], fractions: &[u16]) {
    for (last, &fraction) in fractions.iter().enumerate() {
        let other = (usize::from(fraction) * (last + 1)) >> 16;
        order[last] = order[other];
        order[other] = last;
    }
}
