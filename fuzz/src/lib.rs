//! What every parser's target does with its bytes.

use sudoku_audit::internal::audit_bytes;
use sudoku_audit::{Format, Options};
use sudoku_audit_core::Kernel;

/// Audits the bytes in one chunk and in the smallest, on different kernels. Nothing may panic, the
/// results must be equal, and no message may carry a control character.
pub fn audit_twice(data: &[u8], format: Option<Format>) {
    let [whole, cut] =
        [(Kernel::best(), None), (Kernel::available().next().unwrap(), Some(1 + data.len() as u64 % 300))]
            .map(|(kernel, chunk_size)| {
                let mut options = Options::default();
                (options.input.format, options.engine.kernel, options.engine.threads) =
                    (format, kernel, Some(1));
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
