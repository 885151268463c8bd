//! `bench`: every method on the same grids in memory, with the answers checked against each other.

mod grids;
mod results;
mod textbook;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use clap::ValueHint;
use clap::builder::{PathBufValueParser, TypedValueParser};
use sudoku_audit_core::{Kernel, Rater, Solver, Verdict};

use self::grids::{Grids, LINE, batch, first};
use self::results::{Measurement, Results};
use super::stdio::Shown;
use crate::engine::{Engine, Load};
use crate::options::parse_threads;
use crate::output::Footprint;
use crate::output::document::DocumentFiles;
use crate::plan::{Machine, Report};
use crate::problem::{Result, bail};
use crate::results::summary::Status;
use crate::watch::Watch;

/// Slow methods get only the first grids.
const TEXTBOOK_GRIDS: usize = 50_000;
const SOLVER_GRIDS: usize = 16_384;
const RATED_GRIDS: usize = 1024;

/// The grids that a thread takes at a time. They are fewer where each takes longer.
const RULES_JOB: usize = 16_384;
const SOLVER_JOB: usize = 2048;
const RATING_JOB: usize = 64;

const EXAMPLES: &str = "\
Examples:
  sudoku-audit bench --runs 15 --report bench.html
  sudoku-audit bench bank.txt --threads 1,8 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Measure on this input's 9×9 grids instead of generated ones
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    input: Option<PathBuf>,
    /// The grids to measure on; fewer are repeated. The default is more than a cache holds
    #[arg(long, value_name = "N", default_value_t = 4_000_000, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// How often to time each row, after one run that warms it up
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// The numbers of threads to try besides 1 (default the powers of two, and all cores)
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_threads)]
    threads: Vec<usize>,
    /// Print JSON, with every sample, instead of tables
    #[arg(long)]
    json: bool,
    /// Write a .html, .md, .svg or .json report (repeatable)
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, value_parser = PathBufValueParser::new().try_map(Report::of_document))]
    report: Vec<Report>,
}

/// From some lines to an answer for each.
type Method<'a, T> = Box<dyn Fn(&[u8]) -> Vec<T> + Sync + 'a>;

/// One row of the results: a method on some number of threads.
struct Contender<'a, T> {
    name: String,
    threads: usize,
    lines: &'a [u8],
    method: Method<'a, T>,
}

/// A contender with its threads, and the seconds that each of its runs took.
struct Timed<'a, T> {
    engine: Engine,
    row: Contender<'a, T>,
    samples: Vec<f64>,
}

struct Bench<'a> {
    runs: usize,
    thread_counts: Vec<usize>,
    watch: &'a Arc<Watch>,
}

impl Bench<'_> {
    /// Each kernel on one thread, and the best on more.
    fn kernels<'a, T: 'a>(
        &self,
        lines: &'a [u8],
        method: fn(Kernel, &[u8]) -> Vec<T>,
    ) -> impl Iterator<Item = Contender<'a, T>> {
        let more_threads = self.thread_counts[1..].iter().map(|&threads| (Kernel::best(), threads));
        Kernel::available().map(|kernel| (kernel, 1)).chain(more_threads).map(move |(kernel, threads)| {
            Contender {
                name: format!("{} kernel", kernel.name()),
                threads,
                lines,
                method: Box::new(move |lines| method(kernel, lines)),
            }
        })
    }

    /// Times each row, and checks that all give the same answers. The rows take turns, so that a slow spell of
    /// the machine affects them alike. A thread takes `job` grids at a time.
    fn race<T: PartialEq + Send>(
        &self,
        task: &'static str,
        job: usize,
        rows: Vec<Contender<'_, T>>,
    ) -> Result<Vec<Measurement>> {
        let engine = |threads| Engine::new(Machine::with_threads(Some(threads)), Load::Light, self.watch);
        let mut timed: Vec<_> = rows
            .into_iter()
            .map(|row| Timed { engine: engine(row.threads), row, samples: Vec::new() })
            .collect();
        let mut agreed = Vec::new();
        let mut answers = Vec::new();
        for _ in 0..=self.runs {
            for Timed { engine, row: Contender { name, lines, method, .. }, samples } in &mut timed {
                answers.clear();
                let method = &*method;
                let start = Instant::now();
                engine.workers.try_ordered(
                    lines.chunks(LINE * job),
                    |lines| Ok(method(lines)),
                    |some| {
                        answers.extend(some);
                        self.watch.check()
                    },
                )?;
                samples.push(start.elapsed().as_secs_f64());
                if let Some(at) = agreed.iter().zip(&answers).position(|(a, b)| a != b) {
                    bail!("{name} disagrees with the other methods on grid {}", at + 1);
                }
                agreed.extend(answers.drain(agreed.len().min(answers.len())..));
            }
        }
        // The first run only warms up.
        let measure = |Timed { row, samples, .. }: Timed<'_, T>| {
            Measurement::new(task, row.name, row.threads, row.lines, samples[1..].into())
        };
        Ok(timed.into_iter().map(measure).collect())
    }

    fn rules(&self, lines: &[u8]) -> Result<Vec<Measurement>> {
        let textbook = textbook::METHODS.map(|(name, is_valid)| Contender {
            name: name.to_owned(),
            threads: 1,
            lines: first(TEXTBOOK_GRIDS, lines),
            method: Box::new(move |lines| lines.chunks(LINE).map(is_valid).collect()),
        });
        let kernels = self.kernels(lines, |kernel, lines| {
            let mut verdicts = vec![Verdict::default(); lines.len() / LINE];
            kernel.check(batch(lines), &mut verdicts);
            verdicts.iter().map(|verdict| verdict.is_valid()).collect()
        });
        // Merely reading every byte is the speed that no method can beat. It gives no answers.
        let read = |lines: &[u8]| {
            std::hint::black_box(
                lines.as_chunks().0.iter().fold(0, |all, &word| all ^ u64::from_ne_bytes(word)),
            );
            Vec::new()
        };
        let floor = |&threads: &usize| Contender {
            name: "read floor".to_owned(),
            threads,
            lines,
            method: Box::new(read),
        };
        self.race(
            "rules",
            RULES_JOB,
            textbook.into_iter().chain(kernels).chain(self.thread_counts.iter().map(floor)).collect(),
        )
    }

    fn searches(&self, puzzles: &[u8]) -> Result<impl Iterator<Item = Measurement>> {
        let solvers = self.kernels(first(SOLVER_GRIDS, puzzles), |kernel, lines| {
            Solver::new().kernel(kernel).count_batch(batch(lines))
        });
        let raters = self.kernels(first(RATED_GRIDS, puzzles), |kernel, lines| {
            Rater::new().solver(Solver::new().kernel(kernel)).rate_batch(batch(lines))
        });
        let solved = self.race("solver", SOLVER_JOB, solvers.collect())?;
        let rated = self.race("rating", RATING_JOB, raters.collect())?;
        Ok(solved.into_iter().chain(rated))
    }
}

/// 1 comes first, since every ratio needs it.
fn thread_counts(asked: &[usize]) -> Vec<usize> {
    let cores = Machine::with_threads(None).threads;
    let usual =
        (1..=cores).filter(|&threads| asked.is_empty() && (threads.is_power_of_two() || threads == cores));
    let started = asked.iter().map(|&threads| Machine::with_threads(Some(threads)).threads);
    std::collections::BTreeSet::from_iter(usual.chain(started).chain([1])).into_iter().collect()
}

pub(super) fn run(args: &Args, watch: &Arc<Watch>) -> Result<Status> {
    let footprint = Footprint::new(Vec::from_iter(args.input.clone()), &Default::default());
    let shown = Shown::choose(args.json, false, &args.report, &footprint)?;
    let reports = DocumentFiles::create(&args.report)?;
    let count = args.count as usize;
    let grids = Grids::new(args.input.as_ref(), count, SOLVER_GRIDS, watch)?;
    let bench = Bench { runs: args.runs.into(), thread_counts: thread_counts(&args.threads), watch };
    let mut rows = bench.rules(&grids.for_rules)?;
    rows.extend(bench.searches(&grids.puzzles)?);

    let results = Results::new(count, bench.runs, rows);
    reports.commit(&results.document(), &results)?;
    shown.print(&results.document(), &results, results.warnings())
}
