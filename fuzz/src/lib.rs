//! What every parser's target does with its bytes.

use sudoku_audit::internal::audit_bytes;
use sudoku_audit::{Format, Options};
use sudoku_audit_core::{Kernel, Size};

/// Audits the bytes in one chunk and in the smallest, on different kernels. Nothing may panic, the
/// results must be equal, and no message may carry a control character.
pub fn audit_twice(data: &[u8], format: Option<Format>) {
    // Trying every size would take most of a parser's time. The `detect` target does that.
    let size = format.map(|_| any_of(&[Size::Four, Size::Nine], data));
    let [whole, cut] =
        [(Kernel::best(), None), (Kernel::available().next().unwrap(), Some(1 + data.len() as u64 % 300))]
            .map(|(kernel, chunk_size)| {
                let mut options = Options::default();
                (options.input.format, options.input.size) = (format, size);
                (options.engine.kernel, options.engine.threads) = (kernel, Some(1));
                options.engine.chunk_size = chunk_size;
                let mut findings = Vec::new();
                let summary = audit_bytes(data, &options, |finding| findings.push(finding.clone()));
                assert_eq!(summary.findings.values().sum::<u64>(), findings.len() as u64);
                assert!(findings.iter().all(|finding| !finding.message.contains(char::is_control)));
                let skipped: u64 = summary.inputs.iter().map(|input| input.skipped_lines).sum();
                // Damaged solutions end the reading, which may or may not have met damage in the puzzles.
                (summary.status, summary.records, skipped, summary.errors.last().cloned(), findings)
            });
    assert_eq!(whole, cut);
}

/// A choice that a change to any byte can turn, so that no input is stuck with the wrong one.
pub fn any_of<T: Copy>(choices: &[T], data: &[u8]) -> T {
    choices[data.iter().copied().map(usize::from).sum::<usize>() % choices.len()]
}
