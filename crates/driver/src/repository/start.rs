//! As much of a file's start as it takes to say what the file is.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::infer::is_binary;

/// This much tells whether a file is binary.
pub(super) const START_BYTES: usize = 1024;

/// The first [`START_BYTES`] of a binary file, or as much as `longest` of a text.
pub(super) fn read_start(path: &Path, longest: usize) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever, and a link that leads nowhere is as good as an empty file.
    let Some(metadata) = path.metadata().ok().filter(|metadata| metadata.is_file()) else {
        return Ok(Vec::new());
    };
    let mut file = File::open(path)?.take(START_BYTES as u64);
    let mut start = Vec::with_capacity(START_BYTES);
    if file.read_to_end(&mut start)? == START_BYTES && is_text(&start) {
        start.reserve(metadata.len().min(longest as u64) as usize);
        file.set_limit((longest - START_BYTES) as u64);
        file.read_to_end(&mut start)?;
    }
    Ok(start)
}

/// A crash leaves NUL bytes in a text, so those do not make it binary.
pub(super) fn is_text(start: &[u8]) -> bool {
    !is_binary(start.iter().take(START_BYTES).filter(|&&byte| byte != 0))
}
