//! The rules on partial and complete grids with 0%, 1% and 100% bad records: each kernel alone,
//! and whole files through the library.
#![allow(missing_docs, reason = "criterion's macros write undocumented functions")]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use sudoku_audit::internal::Recipe;
use sudoku_audit::sudoku_audit_core::{Batch, Kernel, Size, Symbols, Verdict};
use sudoku_audit::{Audit, Options};

fn recipes(count: u64) -> impl Iterator<Item = (String, Recipe)> {
    [("partial", false), ("complete", true)].into_iter().flat_map(move |(name, complete)| {
        [0.0, 0.01, 1.0].map(|damage| {
            (
                format!("{name}, {}% bad", damage * 100.0),
                Recipe { count, damage, complete, ..Recipe::default() },
            )
        })
    })
}

fn kernels(criterion: &mut Criterion) {
    for (name, recipe) in recipes(4096) {
        let text = String::from_utf8(recipe.to_bytes()).expect("generated text is ASCII");
        let lines: String = text.lines().map(|line| format!("{line:z<81.81}\n")).collect();
        let batch = Batch::strided(lines.as_bytes(), 82, Size::Nine, Symbols::Digits);
        let is_valid = |index| batch.grid(index).is_ok_and(|grid| grid.conflicts().is_empty());
        let mut group = criterion.benchmark_group(format!("kernel/{name}"));
        group.throughput(Throughput::Elements(recipe.count));
        for kernel in Kernel::available() {
            let mut verdicts = vec![Verdict::default(); batch.len()];
            kernel.check(batch, &mut verdicts);
            assert!(
                verdicts.iter().enumerate().all(|(index, verdict)| verdict.is_valid() == is_valid(index))
            );
            group
                .bench_function(kernel.name(), |bencher| bencher.iter(|| kernel.check(batch, &mut verdicts)));
        }
    }
}

fn files(criterion: &mut Criterion) {
    for (name, recipe) in recipes(1_000_000) {
        let (text, file) = (recipe.to_bytes(), tempfile::NamedTempFile::new().expect("a temporary file"));
        std::fs::write(&file, &text).expect("room for it");
        let mut group = criterion.benchmark_group(format!("file/{name}"));
        group.throughput(Throughput::Bytes(text.len() as u64)).sample_size(20);
        for kernel in Kernel::available() {
            let mut options = Options::default();
            options.engine.kernel = kernel;
            let check = || Audit::new(&[&file], &options).run().records;
            assert_eq!(check(), recipe.count);
            group.bench_function(kernel.name(), |bencher| bencher.iter(check));
        }
    }
}

criterion_group!(benches, kernels, files);
criterion_main!(benches);
