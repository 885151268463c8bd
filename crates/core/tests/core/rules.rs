use fastrand::Rng;
use sudoku_audit_core::{Batch, Kernel, Size, Symbols, Verdict};

use crate::{oracle, samples};

const SYMBOLS: [Symbols; 3] = [Symbols::Digits, Symbols::Hex, Symbols::Values];

pub fn assert_kernels_agree_with_oracle(batch: Batch<'_>) {
    let expected: Vec<_> =
        (0..batch.len()).map(|at| oracle::verdict(batch.cells(at), batch.symbols())).collect();
    for kernel in Kernel::available() {
        let mut verdicts = vec![Verdict::default(); batch.len()];
        kernel.check(batch, &mut verdicts);
        for (at, (verdict, &expected)) in verdicts.iter().zip(&expected).enumerate() {
            let found = (verdict.is_malformed(), verdict.has_conflict(), verdict.clues());
            assert_eq!(found, expected, "{kernel:?} on {}", batch.cells(at).escape_ascii());
            assert_eq!(verdict.is_valid(), !expected.0 && !expected.1);
        }
    }
    for (at, &(malformed, conflict, _)) in expected.iter().enumerate() {
        let explained = batch.grid(at).ok().map(|grid| !grid.conflicts().is_empty());
        assert_eq!(explained, (!malformed).then_some(conflict));
    }
}

/// Keeps the other tests from passing merely because a kernel went undetected.
#[test]
fn every_kernel_that_the_cpu_supports_is_offered() {
    let mut expected = vec!["scalar"];
    #[cfg(target_arch = "x86_64")]
    {
        expected.extend(is_x86_feature_detected!("avx2").then_some("avx2"));
        expected.extend(is_x86_feature_detected!("avx512vbmi2").then_some("avx512"));
    }
    expected.extend(cfg!(target_arch = "aarch64").then_some("neon"));
    assert_eq!(Kernel::available().map(Kernel::name).collect::<Vec<_>>(), expected);
    assert_eq!(Some(&Kernel::best().name()), expected.last());
}

#[test]
fn every_pair_of_cells_for_every_digit() {
    let mut bytes = Vec::new();
    for digit in b'1'..=b'9' {
        for (a, b) in (0..81).flat_map(|a| (0..a).map(move |b| (a, b))) {
            bytes.extend((0..81).map(|cell| if cell == a || cell == b { digit } else { b'.' }));
        }
    }
    assert_eq!(bytes.len(), 9 * 3240 * 81);
    assert_kernels_agree_with_oracle(Batch::packed(&bytes, Size::Nine, Symbols::Digits));
}

#[test]
fn every_pair_of_cells_and_every_byte_in_the_other_sizes() {
    for size in [Size::Four, Size::Six, Size::Eight, Size::Twelve, Size::Sixteen] {
        let cells = size.cells();
        let mut bytes = Vec::new();
        for (a, b) in (0..cells).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let digit = ((a + 3 * b) % size.side() + 1) as u8;
            bytes.extend((0..cells).map(|cell| if cell == a || cell == b { digit } else { 0 }));
        }
        assert_kernels_agree_with_oracle(Batch::packed(&bytes, size, Symbols::Values));
        for symbols in SYMBOLS {
            // Each byte shares its row with each digit in turn.
            let mut bytes = Vec::new();
            for (nth, byte) in (0..=255).cycle().take(256 * size.side()).enumerate() {
                let (mut grid, cell) = (vec![symbols.symbol(0).unwrap(); cells], nth * 7 % cells);
                (grid[cell], grid[cell ^ 1]) = (byte, symbols.symbol((nth / 256 + 1) as u8).unwrap());
                bytes.extend(grid);
            }
            assert_kernels_agree_with_oracle(Batch::packed(&bytes, size, symbols));
        }
    }
}

#[test]
fn every_byte_in_every_position() {
    let rng = &mut Rng::with_seed(1);
    let solved = samples::solved(Size::Nine, rng);
    for symbols in SYMBOLS {
        for clues in [0, 30, 81] {
            let base = samples::grid(&samples::thin(&solved, clues, rng)).to_bytes(symbols);
            let mut bytes = Vec::new();
            for (cell, byte) in (0..81).flat_map(|cell| (0..=255).map(move |byte| (cell, byte))) {
                bytes.extend([&base[..cell], &[byte], &base[cell + 1..]].concat());
            }
            assert_kernels_agree_with_oracle(Batch::packed(&bytes, Size::Nine, symbols));
        }
    }
}

/// A kernel may look closer at a whole block for one odd byte, and so hide that it missed another.
#[test]
fn one_odd_byte_among_ordinary_grids_at_the_common_strides() {
    let rng = &mut Rng::with_seed(4);
    let puzzle = samples::grid(&samples::thin(&samples::solved(Size::Nine, rng), 30, rng));
    for (symbols, stride) in SYMBOLS.into_iter().flat_map(|symbols| [81, 82, 83, 164].map(|n| (symbols, n))) {
        let mut record = puzzle.to_bytes(symbols);
        record.resize(stride, b'\n');
        for nth in 0..2 * 256 {
            let mut bytes = record.repeat(40);
            bytes[nth % 40 * stride + nth % 81] = nth as u8;
            assert_kernels_agree_with_oracle(Batch::strided(&bytes, stride, Size::Nine, symbols));
        }
    }
}

/// A block of solved grids takes a way of its own, which one bad grid among them must not pass.
#[test]
fn one_fault_among_solved_grids() {
    let rng = &mut Rng::with_seed(5);
    for symbols in SYMBOLS {
        let solved = samples::grid(&samples::solved(Size::Nine, rng)).to_bytes(symbols);
        let mut faulty = Vec::new();
        let mut add = |change: &dyn Fn(&mut [u8])| {
            let mut grid = solved.clone();
            change(&mut grid);
            faulty.push(grid);
        };
        for cell in 0..81 {
            (0..cell).for_each(|other| add(&|grid| grid.swap(cell, other)));
            for byte in b"0123456789.-_*\0\x01\x08\x09\x0a" {
                add(&|grid| grid[cell] = *byte);
            }
            // Whole rows or columns that change places break only the boxes.
            let (a, b) = (cell / 9, cell % 9);
            add(&|grid| (0..9).for_each(|nth| grid.swap(9 * a + nth, 9 * b + nth)));
            add(&|grid| (0..9).for_each(|nth| grid.swap(9 * nth + a, 9 * nth + b)));
        }
        for grid in faulty {
            let mut bytes = solved.repeat(32);
            bytes[81 * rng.usize(..32)..][..81].copy_from_slice(&grid);
            let batch = Batch::packed(&bytes, Size::Nine, symbols);
            let (mut expected, mut found) = ([Verdict::default(); 32], [Verdict::default(); 32]);
            Kernel::named("scalar").unwrap().check(batch, &mut expected);
            for kernel in Kernel::available().skip(1) {
                kernel.check(batch, &mut found);
                assert_eq!(found, expected, "{kernel:?} on {}", grid.escape_ascii());
            }
        }
    }
}

#[test]
fn a_run_ends_at_the_first_foreign_byte_or_wrong_end() {
    let rng = &mut Rng::with_seed(6);
    for (size, stride) in [
        (Size::Four, 17),
        (Size::Six, 37),
        (Size::Sixteen, 258),
        (Size::Nine, 82),
        (Size::Nine, 83),
        (Size::Nine, 164),
    ] {
        let (solved, cells) = (samples::solved(size, rng), size.cells());
        for count in 1..140 {
            let clues = rng.choice([cells / 3, cells]).unwrap();
            let mut line = samples::grid(&samples::thin(&solved, clues, rng)).to_bytes(Symbols::Digits);
            line.resize(stride, b'\n');
            let (mut bytes, fault) = (line.repeat(count), count.min(rng.usize(..count * 3 / 2)));
            match rng.u8(..3) {
                _ if fault == count => {}
                0 => bytes[fault * stride + cells] = rng.choice(*b"1.\r\0").unwrap(),
                1 => bytes[fault * stride + rng.usize(..cells)] = b'\n',
                _ => bytes.truncate(fault * stride + cells),
            }
            let batch = Batch::strided(&bytes, stride, size, Symbols::Digits);
            for kernel in Kernel::available() {
                let mut verdicts = vec![Verdict::default(); batch.len()];
                assert_eq!(kernel.check_run(batch, b'\n', &mut verdicts), fault, "{kernel:?}");
                assert!(
                    verdicts[..fault].iter().all(|verdict| verdict.is_valid() && verdict.clues() == clues)
                );
            }
        }
    }
}

#[test]
fn a_digit_repeated_any_number_of_times() {
    for &size in Size::ALL {
        for digit in 1..=size.side() as u8 {
            let repeated = |times| (0..size.cells()).map(move |cell| if cell < times { digit } else { 0 });
            let bytes: Vec<u8> = (0..=size.cells()).flat_map(repeated).collect();
            assert_kernels_agree_with_oracle(Batch::packed(&bytes, size, Symbols::Values));
        }
    }
}

#[test]
fn seeded_mutations_at_every_length_and_stride() {
    let rng = &mut Rng::with_seed(2);
    for (&size, symbols) in Size::ALL.iter().flat_map(|size| SYMBOLS.map(|symbols| (size, symbols))) {
        for count in (0..70).step_by(if size == Size::Sixteen { 5 } else { 1 }) {
            let (cells, stride) = (size.cells(), size.cells() + rng.usize(..70));
            let solved = samples::solved(size, rng);
            let mut bytes: Vec<u8> = (0..count * stride).map(|_| rng.u8(..)).collect();
            for record in bytes.chunks_exact_mut(stride) {
                let values = samples::thin(&samples::disguise(&solved, rng), rng.usize(..=cells), rng);
                record[..cells].copy_from_slice(&samples::grid(&values).to_bytes(symbols));
                match rng.u8(..4) {
                    0 => record.swap(rng.usize(..cells), rng.usize(..cells)),
                    1 => record[rng.usize(..cells)] = symbols.symbol(rng.u8(..=16)).unwrap(),
                    2 => record[rng.usize(..cells)] = rng.u8(..),
                    _ => {}
                }
            }
            assert_kernels_agree_with_oracle(Batch::strided(&bytes, stride, size, symbols));
        }
    }
}

#[test]
fn a_changed_given_is_noticed_in_every_cell() {
    let rng = &mut Rng::with_seed(3);
    for (&size, symbols) in Size::ALL.iter().flat_map(|size| SYMBOLS.map(|symbols| (size, symbols))) {
        let solved = samples::solved(size, rng);
        let (mut puzzles, mut solutions, mut expected) = (Vec::new(), Vec::new(), Vec::new());
        for (cell, value) in
            (0..size.cells()).flat_map(|cell| (0..=size.side() as u8).map(move |v| (cell, v)))
        {
            let (puzzle, mut solution) = (samples::thin(&solved, size.cells() / 2, rng), solved.clone());
            solution[cell] = value;
            expected.push(puzzle[cell] == 0 || puzzle[cell] == value);
            puzzles.extend(samples::grid(&puzzle).to_bytes(symbols));
            solutions.extend(samples::grid(&solution).to_bytes(symbols));
            // Sound pairs stand between, since a kernel may look closer at a whole block for one change.
            for _ in 0..rng.usize(8..12) {
                let blank =
                    if symbols == Symbols::Values { 0 } else { rng.choice(*b"................x").unwrap() };
                let text = samples::grid(&puzzle).to_bytes(symbols);
                puzzles.extend(text.iter().map(|&byte| if byte == b'.' { blank } else { byte }));
                solutions.extend(samples::grid(&solved).to_bytes(symbols));
            }
            expected.resize(puzzles.len() / size.cells(), true);
        }
        for kernel in Kernel::available() {
            let mut kept = vec![false; expected.len()];
            let [puzzles, solutions] =
                [&puzzles, &solutions].map(|bytes| Batch::packed(bytes, size, symbols));
            kernel.keeps_givens(puzzles, solutions, &mut kept);
            assert_eq!(kept, expected, "{kernel:?}");
        }
    }
}
