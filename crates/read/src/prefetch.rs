//! Software prefetching, for loops whose next addresses the CPU cannot foresee in time.
#![allow(unsafe_code)]

/// Asks for the memory at `items[index]`, which need not exist.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is only a hint; it reads nothing and cannot fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index).cast());
    }
}

/// For a loop over records of up to four cache lines: asks for those a page after `offset`.
#[inline(always)]
pub fn prefetch_ahead(text: &[u8], offset: usize) {
    (0..4).for_each(|line| prefetch(text, offset + 4096 + 64 * line));
}
