//! The floor for a whole-file audit: maps a file and reads every byte, on all cores.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The bytes that a thread takes at a time.
const CHUNK: usize = 4 << 20;

fn fold(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let start = rest.iter().map(|&byte| u64::from(byte)).sum();
    words.iter().fold(start, |all, &word| all ^ u64::from_ne_bytes(word))
}

fn main() -> std::io::Result<()> {
    let file = std::fs::File::open(std::env::args_os().nth(1).expect("usage: floor FILE"))?;
    // SAFETY: the benchmark made the file, and nothing else touches it.
    let map = unsafe { memmap2::Mmap::map(&file)? };
    let next = AtomicUsize::new(0);
    let read = || {
        std::iter::from_fn(|| map.chunks(CHUNK).nth(next.fetch_add(1, Relaxed)))
            .map(fold)
            .fold(0, |a, b| a ^ b)
    };
    let cores = std::thread::available_parallelism()?.get();
    let checksum = std::thread::scope(|scope| {
        let threads: Vec<_> = (1..cores).map(|_| scope.spawn(read)).collect();
        threads.into_iter().fold(read(), |all, thread| all ^ thread.join().expect("reading does not panic"))
    });
    println!("{checksum:x}");
    Ok(())
}
