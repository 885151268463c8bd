//! The grids that fill the lanes of one vector.

use std::mem::MaybeUninit;

use crate::Batch;

/// Some 9×9 grids of a batch, whose bounds are checked once and not at each load.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    /// From the start of the first grid to the end of the last, with its `extra` bytes.
    bytes: &'a [u8],
    stride: usize,
    lanes: usize,
    /// How many bytes after each grid may be loaded too.
    extra: usize,
}

impl<'a> Block<'a> {
    /// # Panics
    ///
    /// If the batch lacks one of the `lanes` grids from `first` on, or the byte that `has_ends` promises.
    #[inline(always)]
    pub fn new(batch: Batch<'a>, first: usize, lanes: usize, has_ends: bool) -> Block<'a> {
        assert!(lanes > 0 && first < batch.len() && lanes <= batch.len() - first);
        let (stride, extra) = (batch.stride(), usize::from(has_ends));
        Block {
            bytes: &batch.bytes()[first * stride..][..(lanes - 1) * stride + 81 + extra],
            stride,
            lanes,
            extra,
        }
    }

    /// The same block, for a caller that has its stride as a constant.
    #[inline(always)]
    pub fn with_stride(self, stride: usize) -> Block<'a> {
        assert!(stride == self.stride);
        Block { stride, ..self }
    }

    /// The same grids, as if they began `extra` bytes later.
    #[inline(always)]
    pub fn moved_to_ends(self) -> Block<'a> {
        Block { bytes: &self.bytes[self.extra..], extra: 0, ..self }
    }

    /// Some cells of one grid, from `first` on.
    #[inline(always)]
    pub fn cells<const COUNT: usize>(&self, lane: usize, first: usize) -> &'a [u8; COUNT] {
        assert!(lane < self.lanes && first <= 81 - COUNT);
        // SAFETY: `bytes` reaches 81 past the start of the last lane. That product did not overflow,
        // since the grid is in the batch.
        unsafe { &*self.bytes.as_ptr().add(lane * self.stride + first).cast() }
    }

    /// Asks for a ninth of a later block. Stable Rust has no prefetch for Arm.
    #[inline(always)]
    pub fn prefetch(&self, _ninth: usize) {
        #[cfg(target_arch = "x86_64")]
        {
            /// Nine times so many cache lines cover 32 plain lines.
            const CACHE_LINES: usize = 5;
            let ninth =
                self.stride.wrapping_mul(super::GRIDS_AHEAD).wrapping_add(self.bytes.len() / 9 * _ninth);
            let start = self.bytes.as_ptr().wrapping_add(ninth);
            (0..CACHE_LINES).for_each(|nth| super::prefetch(start.wrapping_add(64 * nth)));
            if self.bytes.len() > 9 * 64 * CACHE_LINES {
                (CACHE_LINES..2 * CACHE_LINES).for_each(|nth| super::prefetch(start.wrapping_add(64 * nth)));
            }
        }
    }
}

/// Room for a vector for each cell. Clearing it would take a tenth of the time of a short batch.
pub(crate) struct Room<B>(MaybeUninit<[B; 81]>);

impl<B: Copy> Room<B> {
    #[inline(always)]
    pub fn new() -> Room<B> {
        Room(MaybeUninit::uninit())
    }

    /// `sixteen` gives the cells from some index on.
    #[inline(always)]
    pub fn fill(&mut self, mut sixteen: impl FnMut(usize) -> [B; 16], last: B) -> &mut [B; 81] {
        let cells = self.0.as_mut_ptr().cast::<B>();
        // SAFETY: five writes of 16 and one of 1 cover exactly the 81 cells.
        unsafe {
            for nth in 0..5 {
                cells.add(16 * nth).cast::<[B; 16]>().write(sixteen(16 * nth));
            }
            cells.add(80).write(last);
            self.0.assume_init_mut()
        }
    }
}
