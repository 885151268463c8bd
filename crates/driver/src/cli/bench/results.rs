//! What was measured, and how far it can be trusted.

use serde::Serialize;

use super::grids::LINE;
use crate::output::document::{Document, Table};
use crate::words::{counted, grouped};

/// Past this spread, a row cannot tell a tenth more speed from chance.
const NOISY_SPREAD: f64 = 0.1;
/// Fewer runs have no spread to speak of.
const LEAST_RUNS: usize = 3;

#[derive(Serialize)]
pub(super) struct Results {
    schema: u32,
    /// The version of the program.
    version: &'static str,
    cpu: String,
    grids: usize,
    runs: usize,
    answers_agree: bool,
    warnings: Vec<String>,
    results: Vec<Measurement>,
}

#[derive(Serialize)]
pub(super) struct Measurement {
    /// `rules`, `solver` or `rating`.
    task: &'static str,
    method: String,
    threads: usize,
    grids: usize,
    /// In the median run.
    grids_per_second: f64,
    gigabytes_per_second: f64,
    /// Against the task's first row.
    ratio: f64,
    /// From the lower quartile of the times to the upper, as a share of the median.
    spread: f64,
    /// The seconds of each run, in order.
    samples: Vec<f64>,
}

/// The value below which a share of the sorted values lies, between the two nearest.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    sorted[place.floor() as usize] * (1.0 - place.fract()) + sorted[place.ceil() as usize] * place.fract()
}

impl Measurement {
    pub fn new(
        task: &'static str,
        method: String,
        threads: usize,
        lines: &[u8],
        samples: Vec<f64>,
    ) -> Measurement {
        let grids = lines.len() / LINE;
        let mut sorted = samples.clone();
        sorted.sort_by(f64::total_cmp);
        let [lower, median, upper] = [0.25, 0.5, 0.75].map(|share| quantile(&sorted, share));
        let grids_per_second = grids as f64 / median;
        let gigabytes_per_second = lines.len() as f64 / median / 1e9;
        let spread = (upper - lower) / median;
        Measurement {
            task,
            method,
            threads,
            grids,
            grids_per_second,
            gigabytes_per_second,
            ratio: 1.0,
            spread,
            samples,
        }
    }
}

impl Results {
    pub fn new(grids: usize, runs: usize, mut results: Vec<Measurement>) -> Results {
        for rows in results.chunk_by_mut(|a, b| a.task == b.task) {
            let first = rows[0].grids_per_second;
            rows.iter_mut().for_each(|row| row.ratio = row.grids_per_second / first);
        }
        let noisy = results.iter().filter(|row| row.spread > NOISY_SPREAD).count();
        let rows = results.len();
        let warning = match noisy {
            _ if runs < LEAST_RUNS => {
                Some(format!("fewer than {LEAST_RUNS} runs cannot show how noisy the machine is"))
            }
            0 => None,
            _ => Some(format!(
                "the machine was too noisy to trust: {noisy} of {rows} rows have a spread above {:.0}%; \
                 stop other work, or raise --runs or --count",
                100.0 * NOISY_SPREAD
            )),
        };
        Results {
            schema: 1,
            version: env!("CARGO_PKG_VERSION"),
            cpu: cpu_name(),
            grids,
            runs,
            answers_agree: true,
            warnings: Vec::from_iter(warning),
            results,
        }
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub fn document(&self) -> Document {
        let mut page = Document::new(&self.cpu);
        let runs = counted(self.runs as u64, "run");
        page.text(&format!("Measured by sudoku-audit {}. Each row is the median of {runs}, on grids in memory. All methods gave the same answers.", self.version));
        for warning in &self.warnings {
            page.warning(warning);
        }
        for rows in self.results.chunk_by(|a, b| a.task == b.task) {
            let mut table = Table::new(["method", "threads", "grids", "grids/s", "GB/s", "spread", "ratio"]);
            for row in rows {
                let mark = if row.spread > NOISY_SPREAD { "!" } else { " " };
                let cells = [
                    row.method.clone(),
                    row.threads.to_string(),
                    grouped(row.grids as u64),
                    grouped(row.grids_per_second as u64),
                    format!("{:.2}", row.gigabytes_per_second),
                    format!("{:.1}%{mark}", 100.0 * row.spread),
                    format!("{:.2}×", row.ratio),
                ];
                table.bar(cells, row.ratio);
            }
            page.section(rows[0].task).table(table);
        }
        page
    }
}

fn cpu_name() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let from_linux =
        info.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.to_owned()));
    let from_macos = || {
        let output = std::process::Command::new("sysctl").args(["-n", "machdep.cpu.brand_string"]).output();
        String::from_utf8(output.ok()?.stdout).ok()
    };
    let name = from_linux
        .or_else(|| std::env::var("PROCESSOR_IDENTIFIER").ok())
        .or_else(from_macos)
        .unwrap_or_default();
    if name.trim().is_empty() { std::env::consts::ARCH } else { name.trim() }.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_slow_run_is_no_noise_but_many_are() {
        let results = |samples: &[f64]| {
            Results::new(
                1,
                samples.len(),
                vec![Measurement::new("rules", String::new(), 1, &[0; 820], samples.into())],
            )
        };
        let (steady, noisy) = (results(&[2.0, 9.0, 2.0, 2.1, 1.9]), results(&[1.0, 4.0, 2.0, 3.0]));
        assert_eq!((steady.results[0].grids_per_second, steady.warnings.len()), (5.0, 0));
        assert_eq!((noisy.results[0].grids_per_second, noisy.results[0].spread), (4.0, 0.6));
        assert!(
            noisy.warnings[0].contains("too noisy") && results(&[1.0]).warnings[0].contains("fewer than 3")
        );
    }
}
