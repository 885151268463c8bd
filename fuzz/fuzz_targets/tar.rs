#![no_main]

// Random changes would never get past a header's checksum, so each is put right first.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut archive = data.to_vec();
    for header in archive.chunks_exact_mut(512).filter(|block| block[257..].starts_with(b"ustar")) {
        header[148..156].fill(b' ');
        let sum: u32 = header.iter().copied().map(u32::from).sum();
        header[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
    }
    sudoku_audit_fuzz::audit_twice(&archive, Some(sudoku_audit::Format::Lines));
});
