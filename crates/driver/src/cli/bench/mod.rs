//! `bench`: every method on the same grids in memory, with the answers checked against each other.

mod textbook;

use std::fmt::Write as _;
use std::hint::black_box;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;
use sudoku_audit_core::{Batch, Kernel, Rater, Size, Solver, Symbols, Verdict};

use crate::engine::{Engine, Load, Merge, Task};
use crate::finding::Origin;
use crate::format::Reading;
use crate::generate::Recipe;
use crate::options::InputOptions;
use crate::plan::Machine;
use crate::problem::{Result, bail};
use crate::record::{Extent, Records};
use crate::summary::Status;
use crate::watch::Watch;
use crate::words::grouped;

const LINE: usize = 82;
/// Slow methods get only the first grids.
const SLOW_GRIDS: usize = 50_000;
const SOLVER_GRIDS: usize = 16_384;
const RATED_GRIDS: usize = 1024;
const ROUNDS: usize = 3;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Measure on this input's 9×9 grids instead of generated ones
    #[arg(value_name = "INPUT", value_hint = clap::ValueHint::AnyPath)]
    input: Option<PathBuf>,
    /// The grids to measure on; fewer are repeated. The default is more than a cache holds
    #[arg(long, value_name = "N", default_value_t = 4_000_000, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Results {
    schema: u32,
    cpu: String,
    grids: usize,
    answers_agree: bool,
    results: Vec<Measurement>,
}

#[derive(Serialize)]
struct Measurement {
    /// `rules`, `solver` or `rating`.
    task: &'static str,
    method: String,
    threads: usize,
    grids_per_second: f64,
    gigabytes_per_second: f64,
    /// Against the task's first row.
    ratio: f64,
}

struct Bench<'a> {
    rows: Vec<Measurement>,
    watch: &'a Arc<Watch>,
}

impl Bench<'_> {
    /// Times `method` on `lines`, at its best of a few rounds, and returns its answers.
    fn time<T: Send>(
        &mut self,
        task: &'static str,
        name: &str,
        threads: usize,
        lines: &[u8],
        method: impl Fn(&[u8]) -> Vec<T> + Sync,
    ) -> Result<Vec<T>> {
        let engine = Engine::new(Machine::with_threads(Some(threads)), Load::Light, self.watch);
        let (mut best, mut answers) = (f64::INFINITY, Vec::new());
        let grids_in_a_job = match task {
            "rating" => 64,
            "solver" => 2048,
            _ => 16_384,
        };
        for _ in 0..ROUNDS {
            self.watch.check()?;
            answers.clear();
            let (start, jobs) = (Instant::now(), lines.chunks(LINE * grids_in_a_job));
            let _: ControlFlow<()> = engine.workers.ordered(
                jobs,
                || (),
                |(), lines| method(lines),
                |some| {
                    answers.extend(some);
                    ControlFlow::Continue(())
                },
            );
            best = best.min(start.elapsed().as_secs_f64());
        }
        let grids_per_second = (lines.len() / LINE) as f64 / best;
        let ratio = self
            .rows
            .iter()
            .find(|row| row.task == task)
            .map_or(1.0, |first| grids_per_second / first.grids_per_second);
        let gigabytes_per_second = lines.len() as f64 / best / 1e9;
        self.rows.push(Measurement {
            task,
            method: name.to_owned(),
            threads,
            grids_per_second,
            gigabytes_per_second,
            ratio,
        });
        Ok(answers)
    }
}

fn batch(lines: &[u8]) -> Batch<'_> {
    Batch::strided(lines, LINE, Size::Nine, Symbols::Digits)
}

/// Keeps the longest answers so far, of which all others must be the start.
fn compare<T: PartialEq>(agreed: &mut Vec<T>, answers: Vec<T>, method: &str) -> Result<()> {
    if let Some(at) = agreed.iter().zip(&answers).position(|(a, b)| a != b) {
        bail!("{method} disagrees with the other methods on grid {}", at + 1);
    }
    if answers.len() > agreed.len() {
        *agreed = answers;
    }
    Ok(())
}

pub(super) fn run(args: &Args, watch: &Arc<Watch>) -> Result<Status> {
    let count = args.count as usize;
    let (distinct, puzzles) = match &args.input {
        Some(path) => load(path, count, watch).map(|lines| (lines.clone(), lines))?,
        None => {
            let damaged =
                Recipe { count: count.min(1 << 18) as u64, damage: 0.02, ..Recipe::default() }.to_bytes();
            let is_grid = |line: &&[u8]| line.len() == LINE && batch(line).grid(0).is_ok();
            let unique = Recipe { count: count.min(SOLVER_GRIDS) as u64, unique: true, ..Recipe::default() }
                .to_bytes();
            (
                damaged.split_inclusive(|&byte| byte == b'\n').filter(is_grid).collect::<Vec<_>>().concat(),
                unique,
            )
        }
    };
    let mut lines = distinct.repeat((count * LINE).div_ceil(distinct.len().max(1)));
    lines.truncate(count * LINE);
    let cores = Machine::with_threads(None).threads;
    let thread_counts: Vec<usize> =
        (1..=cores).filter(|&threads| threads.is_power_of_two() || threads == cores).collect();
    let more_threads = thread_counts[1..].iter().map(|&threads| (Kernel::best(), threads));
    let runs: Vec<(Kernel, usize)> =
        Kernel::available().map(|kernel| (kernel, 1)).chain(more_threads).collect();

    let mut bench = Bench { rows: Vec::new(), watch };
    let (mut validity, mut counts, mut ratings) = (Vec::new(), Vec::new(), Vec::new());
    for (name, is_valid) in textbook::METHODS {
        let first = &lines[..lines.len().min(SLOW_GRIDS * LINE)];
        compare(
            &mut validity,
            bench.time("rules", name, 1, first, |lines| lines.chunks(LINE).map(is_valid).collect())?,
            name,
        )?;
    }
    for &(kernel, threads) in &runs {
        let check = |lines: &[u8]| {
            let mut verdicts = vec![Verdict::default(); lines.len() / LINE];
            kernel.check(batch(lines), &mut verdicts);
            verdicts.iter().map(|verdict| verdict.is_valid()).collect()
        };
        compare(
            &mut validity,
            bench.time("rules", &format!("{} kernel", kernel.name()), threads, &lines, check)?,
            kernel.name(),
        )?;
    }
    for &threads in &thread_counts {
        let read = |lines: &[u8]| {
            vec![lines.as_chunks().0.iter().fold(0, |all, &word| all ^ u64::from_ne_bytes(word))]
        };
        black_box(bench.time("rules", "read floor", threads, &lines, read)?);
    }
    for &(kernel, threads) in &runs {
        let (first, name) =
            (&puzzles[..puzzles.len().min(SOLVER_GRIDS * LINE)], format!("{} kernel", kernel.name()));
        let solve = |lines: &[u8]| Solver::new().kernel(kernel).count_batch(batch(lines));
        compare(&mut counts, bench.time("solver", &name, threads, first, solve)?, kernel.name())?;
    }
    for &(kernel, threads) in &runs {
        let (first, name) =
            (&puzzles[..puzzles.len().min(RATED_GRIDS * LINE)], format!("{} kernel", kernel.name()));
        let rate = |lines: &[u8]| Rater::new().solver(Solver::new().kernel(kernel)).rate_batch(batch(lines));
        compare(&mut ratings, bench.time("rating", &name, threads, first, rate)?, kernel.name())?;
    }

    let results =
        Results { schema: 1, cpu: cpu_name(), grids: count, answers_agree: true, results: bench.rows };
    super::stdio::print(
        if args.json { crate::output::report::json(&results) } else { table(&results) }.as_bytes(),
    )?;
    Ok(Status::Pass)
}

fn table(results: &Results) -> String {
    let mut text =
        format!("{}, {} grids in memory, best of {ROUNDS}\n", results.cpu, grouped(results.grids as u64));
    for rows in results.results.chunk_by(|a, b| a.task == b.task) {
        writeln!(text, "\n{:<18}{:>8}{:>15}{:>9}{:>10}", rows[0].task, "threads", "grids/s", "GB/s", "ratio")
            .ok();
        for Measurement { method, threads, grids_per_second, gigabytes_per_second, ratio, .. } in rows {
            let rate = grouped(*grids_per_second as u64);
            writeln!(text, "{method:<18}{threads:>8}{rate:>15}{gigabytes_per_second:>9.2}{ratio:>9.2}×").ok();
        }
    }
    text + "\nAll methods gave the same answers.\n"
}

fn cpu_name() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let from_linux =
        info.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.to_owned()));
    let from_macos = || {
        String::from_utf8(
            std::process::Command::new("sysctl")
                .args(["-n", "machdep.cpu.brand_string"])
                .output()
                .ok()?
                .stdout,
        )
        .ok()
    };
    let name = from_linux
        .or_else(|| std::env::var("PROCESSOR_IDENTIFIER").ok())
        .or_else(from_macos)
        .unwrap_or_default();
    if name.trim().is_empty() { std::env::consts::ARCH } else { name.trim() }.to_owned()
}

/// The first grids of an input, as plain lines.
fn load(path: &PathBuf, count: usize, watch: &Arc<Watch>) -> Result<Vec<u8>> {
    struct AsLines;
    struct Loaded(Vec<u8>, usize);

    impl Task for AsLines {
        type Output = Vec<u8>;

        fn begin(&self) -> Vec<u8> {
            Vec::new()
        }

        fn take(&self, lines: &mut Vec<u8>, records: &Records<'_>) {
            for grid in (0..records.len()).filter_map(|index| records.puzzles.grids.grid(index).ok()) {
                lines.extend(grid.to_bytes(Symbols::Digits));
                lines.push(b'\n');
            }
        }
    }

    impl Merge<Vec<u8>> for Loaded {
        fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()> {
            if reading.schema.spelling.size != Size::Nine {
                bail!("{origin}: bench measures 9×9 grids, and these are {}", reading.schema.spelling.size);
            }
            Ok(())
        }

        fn piece(&mut self, lines: Vec<u8>, _: Extent, _: Extent) -> Result<ControlFlow<()>> {
            self.0.extend(lines);
            Ok(if self.0.len() < self.1 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        }
    }

    let (engine, mut loaded) =
        (Engine::new(Machine::with_threads(None), Load::Copying, watch), Loaded(Vec::new(), count * LINE));
    engine.pass(
        &engine.inputs(&InputOptions::default().plan(std::slice::from_ref(path))?, false),
        &AsLines,
        &mut loaded,
    )?;
    if loaded.0.is_empty() {
        bail!("{}: no record is a grid", path.display());
    }
    Ok(loaded.0)
}
