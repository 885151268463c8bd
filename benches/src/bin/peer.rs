//! Compares the solver and the canonical forms with the `sudoku` crate, on any files.
//!
//! Each file's puzzles are repeated in random disguises, so that no branch predictor learns them.
//! Our side is the whole process, file reading included; the peer gets its grids in memory. The two
//! take turns, and the best round of each counts.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use sudoku::Sudoku;
use sudoku_audit::sudoku_audit_core::{Grid, Kernel, Random, Size, Symbols};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Takes our binary and a set, and gives the cells of a table row.
type Comparison = fn(&str, &[Grid]) -> Result<String>;

const ROUNDS: usize = 5;
const USAGE: &str = "usage: peer solver|forms BINARY FILE...";

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [task, binary, files @ ..] = &args[..] else { return Err(USAGE.into()) };
    let (compare, header): (Comparison, _) = match task.as_str() {
        "solver" => {
            (solver, "| set | `sudoku` crate, puzzles/s | ours, as a multiple | 2 threads against 1 |")
        }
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
    // A step that no set's length shares a factor with spreads any part over the whole set.
    (0..count).map(|nth| disguise(&puzzles[nth * 1_000_003 % puzzles.len()])).collect()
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

/// Keeps the best rate of a contender, and returns what it computed.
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

fn solver(binary: &str, puzzles: &[Grid]) -> Result<String> {
    let (mut peer, trial) = (0.0, parse(&disguises(puzzles, 2000)?)?);
    black_box(race(&mut peer, trial.len(), || count_unique(&trial)));
    let lines = disguises(puzzles, (peer * 4.0) as usize)?;
    let (path, grids) = (save(&lines)?, parse(&lines)?);
    let (sample, failures) = (&grids[..grids.len() / 8], grids.len() - count_unique(&grids));

    let mut contenders: Vec<_> = Kernel::available().skip(1).map(|kernel| (kernel, "1", 0.0)).collect();
    contenders.push((Kernel::best(), "2", 0.0));
    peer = 0.0;
    for _ in 0..ROUNDS {
        black_box(race(&mut peer, sample.len(), || count_unique(sample)));
        for (kernel, threads, best) in &mut contenders {
            let args = [
                "check",
                "--unique",
                "--json",
                "--kernel",
                kernel.name(),
                "--threads",
                threads,
                &path.to_string_lossy(),
            ];
            if number_after(&race(best, lines.len(), || run(binary, &args))?, "failed")? != failures {
                return Err("the two solvers disagree".into());
            }
        }
    }
    let [singles @ .., (.., on_two)] = &contenders[..] else { unreachable!("one was pushed") };
    let multiples: Vec<_> = singles
        .iter()
        .rev()
        .map(|(kernel, _, rate)| format!("{} {:.1}×", kernel.name(), rate / peer))
        .collect();
    Ok(format!(
        "{peer:.0} | {} | {:.2}×",
        multiples.join(", "),
        on_two / singles.last().map_or(f64::NAN, |single| single.2)
    ))
}

fn forms(binary: &str, puzzles: &[Grid]) -> Result<String> {
    let lines = disguises(puzzles, puzzles.len())?;
    let (path, sample) = (save(&lines)?, parse(&lines[..lines.len().min(10_000)])?);
    let path = path.to_string_lossy();
    let [mut peer, mut duplicates, mut minlex] = [0.0; 3];
    for _ in 0..ROUNDS {
        black_box(race(&mut peer, sample.len(), || {
            sample.iter().map(Sudoku::canonicalized).collect::<Vec<_>>()
        }));
        let summary = race(&mut duplicates, lines.len(), || {
            run(binary, &["check", "--duplicates", "--json", "--threads=1", &path])
        })?;
        let forms = race(&mut minlex, lines.len(), || {
            run(binary, &["export", "--fields=minlex", "--threads=1", &path])
        })?;
        if number_after(&summary, "duplicate")?
            + forms.lines().collect::<std::collections::HashSet<_>>().len()
            != lines.len()
        {
            return Err("the duplicates and the minlex forms disagree".into());
        }
    }
    Ok(format!("{peer:.0} | {:.0}× | {:.0}×", duplicates / peer, minlex / peer))
}
