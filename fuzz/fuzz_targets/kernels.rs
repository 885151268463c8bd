#![no_main]

#[allow(dead_code)]
#[path = "../../crates/core/tests/core/oracle.rs"]
mod oracle;

use sudoku_audit_core::{Batch, Kernel, Size, Solver, Symbols, Verdict};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [shape, gap, bytes @ ..] = data else { return };
    let size = [Size::Nine, Size::Sixteen, Size::Four, Size::Six][usize::from(shape / 4 % 4)];
    let symbols = [Symbols::Digits, Symbols::Hex, Symbols::Values][usize::from(shape % 3)];
    let batch = Batch::strided(bytes, size.cells() + usize::from(gap % 9), size, symbols);
    let expected: Vec<_> =
        (0..batch.len()).map(|index| oracle::verdict(batch.cells(index), symbols)).collect();
    let solver = Solver::new().max_steps(200);
    let answers = solver.solve_batch(batch.take(3));
    for kernel in Kernel::available() {
        let mut verdicts = vec![Verdict::default(); batch.len()];
        kernel.check(batch, &mut verdicts);
        let found =
            verdicts.iter().map(|verdict| (verdict.is_malformed(), verdict.has_conflict(), verdict.clues()));
        assert!(found.eq(expected.iter().copied()), "{kernel:?}");
        assert_eq!(solver.kernel(kernel).solve_batch(batch.take(3)), answers, "{kernel:?}");
    }
    // The naive solver is quick enough only on well-filled grids.
    for (index, answer) in answers
        .iter()
        .enumerate()
        .filter(|&(index, _)| expected[index].2 * 5 > size.cells() * 2 && size != Size::Sixteen)
    {
        let count = oracle::decode(batch.cells(index), symbols).map(|grid| oracle::count_solutions(&grid, 2));
        assert!(answer.count.solutions().is_none_or(|found| Some(found) == count));
    }
});
