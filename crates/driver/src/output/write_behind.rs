//! A file that starts going to the disk while it is still being written.

use std::fs::File;
use std::io::{self, Write};

/// So many bytes are handed to the disk at a time.
const STEP: u64 = 8 << 20;

/// Clean copies and the parts of a split are synced before they are put in place. Without this, the disk would only begin its work then.
pub(super) struct WriteBehind {
    file: File,
    written: u64,
    /// The bytes that the disk has been asked to take.
    handed_over: u64,
}

impl WriteBehind {
    pub fn new(file: File) -> WriteBehind {
        WriteBehind { file, written: 0, handed_over: 0 }
    }
}

impl Write for WriteBehind {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.file.write(bytes)?;
        self.written += len as u64;
        if self.written - self.handed_over >= STEP {
            hand_over(&self.file, self.handed_over);
            self.handed_over += STEP;
        }
        Ok(len)
    }

    /// Gives back the room that was reserved and not used.
    fn flush(&mut self) -> io::Result<()> {
        if self.handed_over > 0 { self.file.set_len(self.written) } else { Ok(()) }
    }
}

/// Starts writing the step at `offset`, and reserves room for the next one. Both only save time, so they may fail.
#[cfg(target_os = "linux")]
fn hand_over(file: &File, offset: u64) {
    use rustix::fs::{Advice, FallocateFlags, fadvise, fallocate};
    // Linux takes this advice by starting to write the pages. It keeps them in the cache, since they are dirty.
    fadvise(file, offset, STEP.try_into().ok(), Advice::DontNeed).ok();
    // Otherwise ext4 would reserve each page by itself, which takes longer than copying it.
    fallocate(file, FallocateFlags::KEEP_SIZE, offset + STEP, STEP).ok();
}

#[cfg(not(target_os = "linux"))]
fn hand_over(_: &File, _: u64) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_file_has_just_what_was_written() {
        let (file, bytes) =
            (tempfile::NamedTempFile::new().unwrap(), Vec::from_iter((0..STEP + 99).map(|nth| nth as u8)));
        let mut out = WriteBehind::new(file.reopen().unwrap());
        bytes.chunks(1 << 20).try_for_each(|chunk| out.write_all(chunk).and_then(|()| out.flush())).unwrap();
        assert!(std::fs::read(file.path()).unwrap() == bytes);
    }
}
