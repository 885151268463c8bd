//! Tunes the allocator for a process that frees and allocates buffers of a megabyte all the time.
#![allow(unsafe_code)]

/// By default glibc gives such buffers back to the system at once, and faulting them in again takes a tenth of the time
/// of reading Parquet.
pub(super) fn keep_freed_buffers() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these only set numbers in the allocator, under its own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
    }
}
