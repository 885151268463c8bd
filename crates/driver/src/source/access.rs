//! The quickest way to read a file, which depends on where its bytes are.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::file::SharedFile;
use super::is_stdin;

/// A file up to this size is quickest to read in one go.
const SMALL_FILE: u64 = 256 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// From front to back, which a disk's read-ahead serves best.
    Streamed,
    /// Each thread copies its own chunks.
    Positioned,
    Mapped,
}

impl Access {
    pub fn choose(file: &SharedFile, may_map: bool) -> Access {
        if file.len() <= SMALL_FILE {
            return Access::Streamed;
        }
        #[cfg(target_os = "linux")]
        if let Some(map) = super::mapping::Mapping::new(file.handle(), file.len()) {
            if !linux::is_cached(map.bytes()) {
                linux::read_further_ahead(file.handle());
                return Access::Streamed;
            }
            if may_map && linux::is_costly_to_map(map.bytes()) {
                return Access::Positioned;
            }
        }
        if may_map { Access::Mapped } else { Access::Positioned }
    }
}

/// Opens standard input, a pipe or a device.
pub(super) fn open_stream(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    let file = (!is_stdin(path)).then(|| File::open(path)).transpose()?;
    #[cfg(target_os = "linux")]
    file.as_ref().map_or_else(|| linux::read_further_ahead(&io::stdin()), linux::read_further_ahead);
    Ok(match file {
        Some(file) => Box::new(file),
        None => Box::new(io::stdin()),
    })
}

#[cfg(target_os = "linux")]
mod linux {
    use std::hint::black_box;
    use std::os::fd::AsRawFd;

    const SAMPLES: usize = 16;
    const LARGE_PAGE: usize = 2 << 20;
    /// Further than the 64 KiB that one fault maps of small pages.
    const DISTANT: usize = 128 << 10;

    /// Offsets all over a map, each of which starts a page of any size.
    fn samples(map: &[u8]) -> impl Iterator<Item = usize> {
        (0..SAMPLES).map(|nth| map.len() / SAMPLES * nth / LARGE_PAGE * LARGE_PAGE)
    }

    /// Whether most of a mapped file is in the page cache.
    pub fn is_cached(map: &[u8]) -> bool {
        let is_resident = |&offset: &usize| {
            let (page, mut state) = (map[offset..].as_ptr().cast_mut(), 0);
            // SAFETY: the address starts a page of the map, and one page takes one byte of state.
            unsafe { libc::mincore(page.cast(), 1, &mut state) != 0 || state & 1 == 1 }
        };
        samples(map).filter(is_resident).count() * 2 > SAMPLES
    }

    /// Whether a long file is cached in small pages, which take longer to map than to copy. Touching
    /// two distant bytes of a large page is one fault, where small pages take two.
    pub fn is_costly_to_map(map: &[u8]) -> bool {
        if map.len() < 2 * SAMPLES * LARGE_PAGE {
            return false;
        }
        let before = faults();
        for offset in samples(map) {
            black_box(map[offset] ^ map[offset + DISTANT]);
        }
        faults() - before > SAMPLES as libc::c_long * 3 / 2
    }

    fn faults() -> libc::c_long {
        // SAFETY: a zeroed `rusage` is valid, and the call only fills it.
        unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
            usage.ru_minflt + usage.ru_majflt
        }
    }

    /// Lets a disk or the writer of a pipe get further ahead. The call that does not apply just fails.
    pub fn read_further_ahead(source: &impl AsRawFd) {
        // SAFETY: both calls take only numbers, and change nothing but the sizes of buffers.
        unsafe {
            libc::posix_fadvise(source.as_raw_fd(), 0, 0, libc::POSIX_FADV_SEQUENTIAL);
            libc::fcntl(source.as_raw_fd(), libc::F_SETPIPE_SZ, 1 << 20);
        }
    }
}
