//! Random numbers that stay the same for a seed in every release, which no library promises.

/// SplitMix64.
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

    #[inline]
    pub(super) fn below(&mut self, bound: usize) -> usize {
        (((self.next() >> 32) * bound as u64) >> 32) as usize
    }

    pub(super) fn chance(&mut self, probability: f64) -> bool {
        ((self.next() >> 11) as f64) < probability * (1u64 << 53) as f64
    }

    #[inline]
    pub(super) fn shuffled<const N: usize>(&mut self) -> [usize; N] {
        let mut order = std::array::from_fn(|index| index);
        for last in (1..N).rev() {
            order.swap(last, self.below(last + 1));
        }
        order
    }

    /// The same grid under a random symmetry.
    pub fn disguise(&mut self, values: &[u8; 81]) -> [u8; 81] {
        let steps = if self.below(2) == 0 { [9, 1] } else { [1, 9] };
        let [rows, columns] = steps.map(|step| {
            self.shuffled::<3>().map(|group| self.shuffled::<3>().map(|line| (3 * group + line) * step))
        });
        let mut names = [0; 16];
        names[1..10].copy_from_slice(&self.shuffled::<9>().map(|name| name as u8 + 1));
        let mut grid = [0; 81];
        for (cells, row) in grid.as_chunks_mut::<9>().0.iter_mut().zip(rows.as_flattened()) {
            for (cell, column) in cells.iter_mut().zip(columns.as_flattened()) {
                *cell = names[usize::from(values[row + column] % 16)];
            }
        }
        grid
    }
}
