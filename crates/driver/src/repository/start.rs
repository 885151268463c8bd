//! As much of a file's start as it takes to say what the file is.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::infer::is_binary;

/// This much tells whether a file is binary.
pub(super) const START_BYTES: usize = 1024;
/// Of a longer text, only this much is read.
pub(super) const LONGEST_TEXT: usize = 1 << 20;

/// The first [`START_BYTES`] of a binary file, or the first [`LONGEST_TEXT`] of a text.
pub(super) fn read_start(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever, and a link that leads nowhere is as good as an empty file.
    let Some(metadata) = path.metadata().ok().filter(|metadata| metadata.is_file()) else {
        return Ok(Vec::new());
    };
    let (mut file, mut start) = (File::open(path)?.take(START_BYTES as u64), Vec::with_capacity(START_BYTES));
    if file.read_to_end(&mut start)? == START_BYTES && is_text(&start) {
        start.reserve(metadata.len().min(LONGEST_TEXT as u64) as usize);
        file.set_limit((LONGEST_TEXT - START_BYTES) as u64);
        file.read_to_end(&mut start)?;
    }
    Ok(start)
}

/// A crash leaves NUL bytes in a text, so those do not make it binary.
pub(super) fn is_text(start: &[u8]) -> bool {
    !is_binary(start.iter().take(START_BYTES).filter(|&&byte| byte != 0))
}
