//! The result of `stats`.

use std::collections::BTreeMap;

use serde::Serialize;
use sudoku_audit_core::Rating;

use super::counts::{Counts, SYMMETRIES, Score};
use super::options::StatsPlan;
use crate::check::score::Outcome;
use crate::choices::{Match, name_of};
use crate::rater::shown;
use crate::results::finding::Origin;
use crate::results::summary::InputSummary;

/// The description of a data set. It serializes as `stats --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Stats {
    pub(super) schema: u32,
    /// The figures of all records.
    #[serde(flatten)]
    pub all: Figures,
    /// The column that the groups come from, unless they are splits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// The figures of each split, or of each value of that column.
    pub groups: BTreeMap<String, Figures>,
    /// The names of the groups, in the order in which they are shown.
    #[serde(skip)]
    pub(super) order: Vec<String>,
    /// For each two groups, the records of the first that match one of the second. Within a group, its duplicates.
    pub leakage: BTreeMap<String, BTreeMap<String, u64>>,
    /// What counted as a match there.
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    pub matching: Option<Match>,
    /// Each input, in order. Its failed records are those that are no valid grid.
    pub inputs: Vec<InputSummary>,
    /// The files in folders and archives that were skipped by name, and the tables without grids.
    pub skipped: Vec<Origin>,
    /// What the figures leave out.
    pub warnings: Vec<String>,
}

/// The figures of some records. All but the first two are of the valid grids among them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// All records.
    pub records: u64,
    /// Those that are malformed, or break a rule.
    pub invalid: u64,
    /// The grids with each number of clues.
    pub clues: BTreeMap<usize, u64>,
    /// The clues with each digit, from 1.
    pub digits: BTreeMap<usize, u64>,
    /// The killers with each number of cages.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub cages: BTreeMap<usize, u64>,
    /// The cages with each number of cells.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub cage_sizes: BTreeMap<usize, u64>,
    /// The grids whose clues have each symmetry of `--symmetric`. One grid may have several.
    pub symmetry: BTreeMap<String, u64>,
    /// The grids that differ, under each kind of match.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub distinct: BTreeMap<String, u64>,
    /// The grids that each kind cannot compare, and that `distinct` and the leakage leave out.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub not_compared: BTreeMap<String, u64>,
    /// The puzzles with each rating.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ratings: Option<BTreeMap<String, u64>>,
    /// The puzzles that have none, since they have not exactly one solution or the search gave up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unrated: Option<u64>,
    /// How good the predictions are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accuracy: Option<Accuracy>,
}

/// How good some predictions are. A share of nothing is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Accuracy {
    /// The predictions for valid grids.
    pub predictions: u64,
    /// The share of them that solve their puzzle.
    pub puzzles: Option<f64>,
    /// The share of blank cells that agree with the solution, over the puzzles that have just one.
    pub cells: Option<f64>,
    /// The predictions that are `solved`, `no-answer`, `incomplete`, `changed-clue` and `conflict`.
    pub outcomes: BTreeMap<&'static str, u64>,
    /// The same for the puzzles of each rating.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub by_rating: BTreeMap<String, Accuracy>,
}

impl Accuracy {
    fn new(score: Score, by_rating: BTreeMap<String, Accuracy>) -> Accuracy {
        let share = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
        Accuracy {
            predictions: score.predictions(),
            puzzles: share(score.count(Outcome::Solved), score.predictions()),
            cells: share(score.right_blanks, score.blanks),
            outcomes: Outcome::ALL.map(|outcome| (outcome.name(), score.count(outcome))).into(),
            by_rating,
        }
    }
}

impl Figures {
    /// All but what matching finds.
    pub(super) fn new(counts: &Counts, plan: &StatsPlan) -> Figures {
        let rating = |tenths: usize| shown(Rating::from_tenths(tenths as u8), plan.ceiling).into_owned();
        let scores = counts.scores_by_rating.entries();
        let by_rating =
            scores.map(|(tenths, score)| (rating(tenths), Accuracy::new(score, BTreeMap::new()))).collect();
        let ratings: BTreeMap<_, _> =
            counts.ratings.entries().map(|(tenths, count)| (rating(tenths), count)).collect();
        Figures {
            records: counts.records,
            invalid: counts.records - counts.valid(),
            clues: counts.clues.entries().collect(),
            digits: counts.digits.entries().collect(),
            cages: counts.cages.entries().collect(),
            cage_sizes: counts.cage_sizes.entries().collect(),
            symmetry: (0..)
                .zip(SYMMETRIES)
                .map(|(nth, kind)| (name_of(kind), counts.symmetric.get(nth)))
                .collect(),
            distinct: BTreeMap::new(),
            not_compared: BTreeMap::new(),
            unrated: plan.rater.map(|_| counts.valid() - ratings.values().sum::<u64>()),
            ratings: plan.rater.map(|_| ratings),
            accuracy: plan.inputs.solutions.as_ref().map(|_| Accuracy::new(counts.score, by_rating)),
        }
    }

    pub(super) fn valid(&self) -> u64 {
        self.records - self.invalid
    }
}
