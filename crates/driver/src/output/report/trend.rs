//! The charts of the HTML report that show a history, with a bar for each run.

use super::charts::{self, Bar};
use crate::history::PastRun;
use crate::results::summary::Status;
use crate::words::printable;

/// The style sheet has a colour for each.
const BANDS: usize = 6;

pub(super) struct Trend {
    pub records: Vec<Bar>,
    pub findings: Vec<Bar>,
    /// The ranges of clues, such as `22 to 25`.
    pub bands: Vec<String>,
    pub mixes: Vec<Mix>,
}

/// How the grids of one run are spread over the bands.
pub(super) struct Mix {
    pub label: String,
    pub percents: Vec<f64>,
}

/// `None` without a history.
pub(super) fn of(runs: &[PastRun]) -> Option<Trend> {
    runs.first()?;
    // The month and the day of a time in RFC 3339.
    let label = |nth: usize| printable(runs[nth].started.get(5..10).unwrap_or_default()).into_owned();
    let bars = |count: fn(&PastRun) -> u64| {
        let counts: Vec<u64> = runs.iter().map(count).collect();
        let mut bars = charts::bars(&counts, &Vec::from_iter(0..runs.len()), label);
        for (bar, run) in bars.iter_mut().zip(runs) {
            bar.is_wrong = run.status != Status::Pass;
        }
        bars
    };

    let clues = || runs.iter().flat_map(|run| run.clues.keys().copied());
    let fewest = clues().min().unwrap_or(0);
    let most = clues().max().unwrap_or(0);
    let width = (most - fewest) / BANDS + 1;
    let bands: Vec<_> = (fewest..=most).step_by(width).map(|low| low..=most.min(low + width - 1)).collect();
    let mix = |(nth, run): (usize, &PastRun)| {
        let all = run.clues.values().sum::<u64>().max(1) as f64;
        let percent = |band| 100.0 * run.clues.range(band).map(|(_, count)| count).sum::<u64>() as f64 / all;
        Mix { label: label(nth), percents: bands.iter().cloned().map(percent).collect() }
    };
    let name = |band: &std::ops::RangeInclusive<usize>| match (band.start(), band.end()) {
        (low, high) if low == high => low.to_string(),
        (low, high) => format!("{low} to {high}"),
    };
    Some(Trend {
        records: bars(|run| run.records),
        findings: bars(|run| run.findings.values().sum()),
        mixes: runs.iter().enumerate().map(mix).collect(),
        bands: bands.iter().map(name).collect(),
    })
}
