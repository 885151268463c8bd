#![no_main]

use sudoku_audit_core::Size;
use sudoku_audit_fuzz::any_of;
use sudoku_audit_read::choices::Alphabet::{Digits, Hex, Letters, MinusOne, PlusOne, ZeroBased};
use sudoku_audit_read::record::{Spelling, answer};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let alphabet = any_of(&[Digits, Hex, PlusOne, Letters, ZeroBased, MinusOne], data);
    // The size is chosen by other bytes, so that it meets every alphabet.
    for size in [Size::Four, Size::Nine, any_of(Size::ALL, &data[data.len() / 2..])] {
        let _ = answer(data, Spelling { size, alphabet });
    }
});
