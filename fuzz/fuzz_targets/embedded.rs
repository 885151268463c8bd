#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| sudoku_audit_fuzz::audit_twice(
    data,
    Some(sudoku_audit::Format::Embedded)
));
