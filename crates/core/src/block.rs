//! Memory access for the vector code: loading the grids that fill one vector, and prefetching the next ones.
//!
//! Both `rules/` and `kernel/` use this. It is apart from them so that `kernel/` can depend on `rules/`, and not the
//! other way round.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use crate::Batch;

const CACHE_LINE: usize = 64;

/// Some grids of a batch, whose bounds are checked once and not at each load.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a, const CELLS: usize = 81> {
    /// From the start of the first grid to the end of the last, with its `extra` bytes.
    bytes: &'a [u8],
    stride: usize,
    lanes: usize,
    /// How many bytes after each grid may be loaded too.
    extra: usize,
}

impl<'a, const CELLS: usize> Block<'a, CELLS> {
    /// # Panics
    ///
    /// If the batch lacks one of the `lanes` grids from `first` on, or the byte that `has_ends` promises.
    #[inline(always)]
    pub fn new(batch: Batch<'a>, first: usize, lanes: usize, has_ends: bool) -> Self {
        assert!(lanes > 0 && first < batch.len() && lanes <= batch.len() - first);
        let stride = batch.stride();
        let extra = usize::from(has_ends);
        Block {
            bytes: &batch.bytes()[first * stride..][..(lanes - 1) * stride + CELLS + extra],
            stride,
            lanes,
            extra,
        }
    }

    /// The same block, for a caller that has its stride as a constant.
    #[inline(always)]
    pub fn with_stride(self, stride: usize) -> Self {
        assert!(stride == self.stride);
        Block { stride, ..self }
    }

    /// The same grids, as if they began `extra` bytes later. The byte after each can then be loaded as its last cell.
    #[inline(always)]
    pub fn moved_to_ends(self) -> Self {
        Block { bytes: &self.bytes[self.extra..], extra: 0, ..self }
    }

    /// Some cells of one grid, from `first` on.
    #[inline(always)]
    pub fn cells<const COUNT: usize>(&self, lane: usize, first: usize) -> &'a [u8; COUNT] {
        assert!(lane < self.lanes && first <= CELLS - COUNT);
        // SAFETY: `bytes` reaches `CELLS` past the start of the last lane. That product did not overflow,
        // since the grid is in the batch.
        unsafe { &*self.bytes.as_ptr().add(lane * self.stride + first).cast() }
    }

    /// Prefetches a part of a later block. The caller loads 16 cells at a time and calls this for each load, which
    /// spreads the prefetches evenly.
    #[inline(always)]
    pub fn prefetch_part(&self, first: usize) {
        /// How far past the end of this block the prefetching starts.
        const BYTES_AHEAD: usize = 2048;
        let start =
            self.bytes.as_ptr_range().end.wrapping_add(BYTES_AHEAD + first * self.bytes.len() / CELLS);
        for line in 0..16 * self.lanes / CACHE_LINE + 1 {
            prefetch(start.wrapping_add(CACHE_LINE * line));
        }
    }

    /// What to prefetch while this block is checked, given the byte that ends its grids.
    #[inline(always)]
    pub fn ahead(&self, end: Option<u8>) -> Prefetcher {
        /// How far ahead to prefetch. Any further, and the bytes would fall out of the L1 cache before their turn.
        const GRIDS_AHEAD: usize = 80;
        /// The shortest line that holds two grids, each with a byte after it.
        const TWO_GRIDS: usize = 2 * (81 + 1);
        let start = self.bytes.as_ptr().wrapping_add(self.stride.wrapping_mul(GRIDS_AHEAD));
        let len = self.bytes.len();
        // A line with two grids is passed twice. Each pass asks for a half, so that the memory never idles.
        let end = if self.stride >= TWO_GRIDS { end } else { None };
        match end {
            Some(b'\n' | b'\r') => Prefetcher::new(start.wrapping_add(len / 2), len / 2),
            Some(_) => Prefetcher::new(start, len / 2),
            None => Prefetcher::new(start, len),
        }
    }
}

/// Bytes that are prefetched a few at a time, since a burst would stall the CPU.
pub(crate) struct Prefetcher {
    start: *const u8,
    step: usize,
}

impl Prefetcher {
    /// One for each transposition, and one for each box or row.
    const STEPS: usize = 5 + 9;

    #[inline(always)]
    fn new(start: *const u8, len: usize) -> Prefetcher {
        Prefetcher { start, step: len.div_ceil(Prefetcher::STEPS) }
    }

    /// Prefetches the next few cache lines.
    #[inline(always)]
    pub fn fetch(&mut self) {
        /// The cache lines that cover one step, where each line of the input is just a grid.
        const LINES: usize = 3;
        let fetch = |nth: usize| prefetch(self.start.wrapping_add(CACHE_LINE * nth));
        (0..LINES).for_each(fetch);
        if self.step > CACHE_LINE * LINES {
            (LINES..2 * LINES).for_each(fetch);
        }
        self.start = self.start.wrapping_add(self.step);
    }
}

/// Uninitialised room for one vector for each cell. Clearing it would take a tenth of the time of a short batch.
pub(crate) struct CellBuffer<B>(MaybeUninit<[B; 81]>);

impl<B: Copy> CellBuffer<B> {
    #[inline(always)]
    pub fn new() -> CellBuffer<B> {
        CellBuffer(MaybeUninit::uninit())
    }

    /// Writes all 81 cells. `sixteen` is given the index of a cell, and returns the 16 that start there.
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

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn prefetch(address: *const u8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: a prefetch is only a hint; it reads nothing and cannot fault.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}

/// Stable Rust has no prefetch for Arm.
#[cfg(target_arch = "aarch64")]
#[inline(always)]
pub(crate) fn prefetch(_: *const u8) {}
