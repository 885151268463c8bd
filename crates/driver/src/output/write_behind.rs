//! A file that starts going to the disk while it is still being written.

use std::fs::File;
use std::io::{self, Write};

/// So many bytes are handed to the disk at a time.
const STEP: u64 = 8 << 20;

/// Every output is synced before it is put in place. Without this, the disk would only begin its work then.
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
            // Linux takes this advice by starting to write the pages. It keeps them in the cache, since they are dirty.
            #[cfg(target_os = "linux")]
            rustix::fs::fadvise(
                &self.file,
                self.handed_over,
                STEP.try_into().ok(),
                rustix::fs::Advice::DontNeed,
            )
            .ok();
            self.handed_over += STEP;
        }
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
