//! What earlier runs found, and how this one differs from the last that passed.

mod compare;
mod file;

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

pub(crate) use self::compare::{compare, lost_datasets};
pub(crate) use self::file::History;
use crate::layout::Layout;
use crate::results::summary::{Status, Summary};

const VERSION: u32 = 1;

/// One line of the file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PastRun {
    #[serde(rename = "sudoku-audit-history")]
    version: u32,
    pub started: String,
    pub status: Status,
    /// Whether `--accept-changes` made it the reference.
    accepted: bool,
    pub records: u64,
    failed: u64,
    /// The count of each code that was checked.
    pub findings: BTreeMap<String, u64>,
    /// The grids with each number of clues.
    pub clues: BTreeMap<usize, u64>,
    datasets: Vec<PastDataset>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct PastDataset {
    /// Only the data sets of a configuration have one.
    name: Option<String>,
    records: u64,
    /// Each layout that some input had.
    layouts: Vec<Layout>,
    /// Where there are several layouts, the number of each input's, from 0.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    inputs: BTreeMap<String, usize>,
    /// The records that had a solved grid as their puzzle.
    #[serde(default)]
    solved: u64,
}

impl PastRun {
    /// `clues` counts the grids with each number of clues.
    fn of(summary: &Summary, clues: &[u64], accepts_changes: bool) -> PastRun {
        let dataset = |name: Option<&String>, records: u64| {
            let own = || summary.inputs.iter().filter(|input| input.dataset.as_ref() == name);
            let layouts: Vec<Layout> =
                compare::one_of_each_layout(own()).map(|input| Layout::clone(&input.layout)).collect();
            let numbers: HashMap<&Layout, usize> = layouts.iter().zip(0..).collect();
            let inputs = own()
                .filter(|_| layouts.len() > 1)
                .map(|input| (input.origin.label(), numbers[&*input.layout]))
                .collect();
            let solved = own().map(|input| input.solved).sum();
            PastDataset { name: name.cloned(), records, layouts, inputs, solved }
        };
        let datasets = match &summary.datasets[..] {
            [] => vec![dataset(None, summary.records)],
            named => named.iter().map(|named| dataset(Some(&named.name), named.records)).collect(),
        };
        PastRun {
            version: VERSION,
            started: summary.started.clone(),
            status: summary.status,
            accepted: accepts_changes && summary.complete && summary.status != Status::Error,
            records: summary.records,
            failed: summary.failed,
            findings: summary.findings.iter().map(|(code, &count)| (code.name().to_owned(), count)).collect(),
            clues: clues.iter().copied().enumerate().filter(|&(_, count)| count > 0).collect(),
            datasets,
        }
    }
}
