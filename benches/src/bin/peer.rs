//! Compares the solver and the canonical forms with the `sudoku` crate, on any files.
//!
//! Each file's puzzles are repeated in random disguises, so that no branch predictor learns them.
//! Our side is the whole process, file reading included; the peer gets its grids in memory. The two
//! take turns, and the best round of each counts.

use std::collections::HashSet;
use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use sudoku::Sudoku;
use sudoku_audit::sudoku_audit_core::{Batch, Grid, Kernel, Random, Size, Solver, Symbols};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Takes our binary and a set, and gives the cells of a table row.
type Comparison = fn(&str, &[Grid]) -> Result<String>;

const ROUNDS: usize = 5;
/// The puzzles of a first run, which only estimates the peer's rate.
const TRIAL_PUZZLES: usize = 2000;
/// The solvers get as many puzzles as the peer would solve in this time.
const PEER_SECONDS: f64 = 4.0;
/// In each round the peer is timed on one in so many of them.
const PEER_SHARE: usize = 8;
/// The puzzles that are solved in memory in each round.
const LIBRARY_PUZZLES: usize = 10_000;
/// The most puzzles on which the peer's canonical form is timed.
const MAX_PEER_FORMS: usize = 10_000;
/// A large prime. Stepping through a set by it spreads any run of picks over the whole set.
const SPREAD: usize = 1_000_003;
const USAGE: &str = "usage: peer solver|library|forms BINARY FILE...";

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [task, binary, files @ ..] = &args[..] else { return Err(USAGE.into()) };
    let (compare, header): (Comparison, _) = match task.as_str() {
        "solver" => {
            (solver, "| set | `sudoku` crate, puzzles/s | ours, as a multiple | 2 threads against 1 |")
        }
        "library" => (
            library,
            "| set | `solutions_up_to(2)`, puzzles/s | `Solver::solve` | a batch on the portable kernel |",
        ),
        "forms" => (forms, "| set | `canonicalized`, puzzles/s | `--duplicates` | `minlex` |"),
        _ => return Err(USAGE.into()),
    };
    println!("{header}\n|---|--:|--:|--:|");
    for file in files {
        let name = Path::new(file).file_stem().unwrap_or_default().display();
        let exported = run(binary, &["export", file])?;
        println!(
            "| {name} | {} |",
            compare(binary, &exported.lines().map(str::parse).collect::<std::result::Result<Vec<_>, _>>()?)?
        );
    }
    Ok(())
}

fn run(binary: &str, args: &[&str]) -> Result<String> {
    let output = Command::new(binary).args(args).output()?;
    match output.status.code() {
        Some(0 | 1) => Ok(String::from_utf8(output.stdout)?),
        _ => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

fn disguises(puzzles: &[Grid], count: usize) -> Result<Vec<String>> {
    let mut random = Random::new(0, 0);
    let mut disguise = |puzzle: &Grid| {
        Ok(Grid::from_bytes(&random.disguise(puzzle.values().try_into()?), Size::Nine, Symbols::Values)?
            .to_string())
    };
    (0..count).map(|nth| disguise(&puzzles[nth * SPREAD % puzzles.len()])).collect()
}

fn save(lines: &[String]) -> Result<tempfile::TempPath> {
    let path = tempfile::NamedTempFile::new()?.into_temp_path();
    std::fs::write(&path, lines.join("\n"))?;
    Ok(path)
}

fn parse(lines: &[String]) -> Result<Vec<Sudoku>> {
    lines
        .iter()
        .map(|line| Sudoku::from_str_line(line).map_err(|error| format!("{error:?}").into()))
        .collect()
}

/// Times some work on so many puzzles, raises `best` to its rate, and returns what it computed.
fn race<T>(best: &mut f64, puzzles: usize, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *best = best.max(puzzles as f64 / start.elapsed().as_secs_f64());
    result
}

fn count_unique(grids: &[Sudoku]) -> usize {
    grids.iter().filter(|grid| grid.is_uniquely_solvable()).count()
}

fn number_after(json: &str, key: &str) -> Result<usize> {
    let rest = json.split_once(&format!("\"{key}\": ")).ok_or("the summary lacks a key")?.1;
    Ok(rest.split([',', '\n']).next().unwrap_or_default().parse()?)
}

/// One command of ours on one kernel.
struct Contender {
    kernel: Kernel,
    args: &'static [&'static str],
    /// Its best so far, in puzzles a second.
    rate: f64,
}

impl Contender {
    fn on_each_vector_kernel(args: &'static [&'static str]) -> Vec<Contender> {
        Kernel::available().skip(1).map(|kernel| Contender { kernel, args, rate: 0.0 }).collect()
    }

    /// Times one run on a file with so many puzzles, and returns what it printed.
    fn run(&mut self, binary: &str, path: &Path, puzzles: usize) -> Result<String> {
        let path = path.to_string_lossy();
        let args = [self.args, &["--kernel", self.kernel.name(), &path]].concat();
        race(&mut self.rate, puzzles, || run(binary, &args))
    }

    fn multiple_of(&self, rate: f64) -> String {
        format!("{} {:.2}×", self.kernel.name(), self.rate / rate)
    }
}

fn multiples(contenders: &[Contender], peer: f64) -> String {
    contenders.iter().map(|ours| ours.multiple_of(peer)).collect::<Vec<_>>().join(", ")
}

fn solver(binary: &str, puzzles: &[Grid]) -> Result<String> {
    let (mut peer, trial) = (0.0, parse(&disguises(puzzles, TRIAL_PUZZLES)?)?);
    black_box(race(&mut peer, trial.len(), || count_unique(&trial)));
    let lines = disguises(puzzles, (peer * PEER_SECONDS) as usize)?;
    let (path, grids) = (save(&lines)?, parse(&lines)?);
    let (sample, failures) = (&grids[..grids.len() / PEER_SHARE], grids.len() - count_unique(&grids));

    let mut on_one = Contender::on_each_vector_kernel(&["check", "--unique", "--json", "--threads=1"]);
    let mut on_two = Contender::on_each_vector_kernel(&["check", "--unique", "--json", "--threads=2"]);
    peer = 0.0;
    for _ in 0..ROUNDS {
        black_box(race(&mut peer, sample.len(), || count_unique(sample)));
        for contender in on_one.iter_mut().chain(&mut on_two) {
            if number_after(&contender.run(binary, &path, lines.len())?, "failed")? != failures {
                return Err("the two solvers disagree".into());
            }
        }
    }
    let scaling: Vec<_> = on_two.iter().zip(&on_one).map(|(two, one)| two.multiple_of(one.rate)).collect();
    Ok(format!("{peer:.0} | {} | {}", multiples(&on_one, peer), scaling.join(", ")))
}

/// Both sides get their grids in memory. The portable kernel only counts, as its rival does.
fn library(_: &str, puzzles: &[Grid]) -> Result<String> {
    let lines = disguises(puzzles, LIBRARY_PUZZLES)?;
    let (theirs, text) = (parse(&lines)?, lines.concat());
    let ours: Vec<Grid> = lines.iter().map(|line| line.parse()).collect::<std::result::Result<_, _>>()?;
    let batch = Batch::packed(text.as_bytes(), Size::Nine, Symbols::Digits);
    let kernel = |name| Kernel::named(name).unwrap_or_default();
    let (usual, portable) = (Solver::new().kernel(kernel("avx2")), Solver::new().kernel(kernel("scalar")));
    let solvers: [&dyn Fn() -> usize; 4] = [
        &|| theirs.iter().filter(|grid| grid.solutions_up_to(2).len() == 1).count(),
        &|| ours.iter().filter(|grid| usual.solve(grid).count.is_unique()).count(),
        &|| count_unique(&theirs),
        &|| portable.count_batch(batch).iter().filter(|count| count.is_unique()).count(),
    ];
    let (mut rates, mut answers) = ([0.0; 4], HashSet::new());
    for _ in 0..ROUNDS {
        answers.extend(rates.iter_mut().zip(solvers).map(|(rate, solver)| race(rate, lines.len(), solver)));
    }
    if answers.len() > 1 {
        return Err("the solvers disagree".into());
    }
    Ok(format!("{:.0} | {:.2}× | {:.2}×", rates[0], rates[1] / rates[0], rates[3] / rates[2]))
}

fn forms(binary: &str, puzzles: &[Grid]) -> Result<String> {
    let lines = disguises(puzzles, puzzles.len())?;
    let (path, sample) = (save(&lines)?, parse(&lines[..lines.len().min(MAX_PEER_FORMS)])?);
    let mut matchers = Contender::on_each_vector_kernel(&["check", "--duplicates", "--json", "--threads=1"]);
    let mut exporters = Contender::on_each_vector_kernel(&["export", "--fields=minlex", "--threads=1"]);
    let mut peer = 0.0;
    for _ in 0..ROUNDS {
        black_box(race(&mut peer, sample.len(), || {
            sample.iter().map(Sudoku::canonicalized).collect::<Vec<_>>()
        }));
        for (matcher, exporter) in matchers.iter_mut().zip(&mut exporters) {
            let duplicates = number_after(&matcher.run(binary, &path, lines.len())?, "duplicate")?;
            let forms = exporter.run(binary, &path, lines.len())?;
            if duplicates + forms.lines().collect::<HashSet<_>>().len() != lines.len() {
                return Err("the duplicates and the minlex forms disagree".into());
            }
        }
    }
    Ok(format!("{peer:.0} | {} | {}", multiples(&matchers, peer), multiples(&exporters, peer)))
}
