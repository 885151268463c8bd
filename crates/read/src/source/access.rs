//! The quickest way to read a file, which depends on where its bytes are.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::file::SharedFile;
use super::listing::is_stdin;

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
    /// For a member of an archive that is read in this way.
    #[cfg(feature = "tar")]
    pub fn for_part(self, len: u64) -> Access {
        if len <= SMALL_FILE { Access::Streamed } else { self }
    }

    pub fn choose(file: &SharedFile, may_map: bool) -> Access {
        if file.len() <= SMALL_FILE {
            return Access::Streamed;
        }
        #[cfg(target_os = "linux")]
        if !linux::is_cached(file) {
            linux::read_further_ahead(file.handle());
            return Access::Streamed;
        } else if may_map && linux::is_costly_to_map(file) {
            return Access::Positioned;
        }
        if may_map { Access::Mapped } else { Access::Positioned }
    }
}

/// Opens standard input, a pipe or a device.
pub(super) fn open_stream(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    let file = (!is_stdin(path)).then(|| File::open(path)).transpose()?;
    #[cfg(target_os = "linux")]
    match &file {
        Some(file) => linux::read_further_ahead(file),
        None => linux::read_further_ahead(&io::stdin()),
    }
    Ok(match file {
        Some(file) => Box::new(file),
        None => Box::new(io::stdin()),
    })
}

#[cfg(target_os = "linux")]
mod linux {
    use std::hint::black_box;
    use std::io::IoSliceMut;
    use std::os::fd::AsFd;

    use rustix::io::{Errno, ReadWriteFlags, preadv2};

    use super::SharedFile;
    use crate::source::mapping::{Mapping, page_faults};

    /// The places at which a file is probed.
    const SAMPLES: u64 = 16;
    const LARGE_PAGE: u64 = 2 << 20;
    /// The distance between two probed bytes. It is more than the 64 KiB that one fault maps of small pages.
    const DISTANT: usize = 128 << 10;
    /// Halfway between the one fault that a sample takes in large pages and the two that it takes in small ones.
    const MOST_FAULTS: u64 = SAMPLES * 3 / 2;
    /// What a pipe is asked to hold. By default, Linux allows an ordinary user no more.
    const PIPE_SIZE: usize = 1 << 20;

    /// Offsets all over a file, each of which starts a page of any size.
    fn samples(file: &SharedFile) -> impl Iterator<Item = u64> {
        (0..SAMPLES).map(|nth| file.len() / SAMPLES * nth / LARGE_PAGE * LARGE_PAGE)
    }

    /// Whether nearly all of a file is in the page cache, or its file system cannot say.
    pub fn is_cached(file: &SharedFile) -> bool {
        let must_wait = |&offset: &u64| {
            preadv2(file.handle(), &mut [IoSliceMut::new(&mut [0])], offset, ReadWriteFlags::NOWAIT)
                == Err(Errno::AGAIN)
        };
        // One miss is allowed. Each starts a read from the disk, so the search stops at the second.
        samples(file).filter(must_wait).nth(1).is_none()
    }

    /// Whether a long file is cached in small pages, which take longer to map than to copy. Touching
    /// two distant bytes of a large page is one fault, where small pages take two.
    pub fn is_costly_to_map(file: &SharedFile) -> bool {
        let is_long = file.len() >= 2 * SAMPLES * LARGE_PAGE;
        is_long
            && Mapping::new(file.handle(), file.len()).is_some_and(|map| {
                let before = page_faults();
                for offset in samples(file).map(|offset| offset as usize) {
                    black_box(map.bytes()[offset] ^ map.bytes()[offset + DISTANT]);
                }
                page_faults() - before > MOST_FAULTS
            })
    }

    /// Lets a disk or the writer of a pipe get further ahead. The call that does not apply just fails.
    pub fn read_further_ahead(source: &impl AsFd) {
        rustix::fs::fadvise(source, 0, None, rustix::fs::Advice::Sequential).ok();
        rustix::pipe::fcntl_setpipe_size(source, PIPE_SIZE).ok();
    }
}
