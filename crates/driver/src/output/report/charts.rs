//! The histograms of the HTML report.

use sudoku_audit_core::Rating;

use crate::output::census::Census;
use crate::rater::shown;
use crate::words::{counted, printable};

/// About so many bars get a label.
const LABELS: usize = 14;

pub(super) struct Bar {
    pub label: String,
    pub count: u64,
    pub percent_of_tallest: f64,
    pub is_labelled: bool,
    /// Whether its ratings lie outside their grade, or its run did not pass.
    pub is_wrong: bool,
}

/// The ratings of the puzzles that store one grade.
pub(super) struct GradeChart {
    pub name: String,
    pub caption: String,
    pub bars: Vec<Bar>,
}

/// One bar for each of the `values`.
pub(super) fn bars(counts: &[u64], values: &[usize], label: impl Fn(usize) -> String) -> Vec<Bar> {
    let tallest = counts.iter().copied().max().unwrap_or(0).max(1) as f64;
    let step = values.len() / (LABELS + 1) + 1;
    let bar = |(nth, &value): (usize, &usize)| Bar {
        label: label(value),
        count: counts[value],
        percent_of_tallest: (1000.0 * counts[value] as f64 / tallest).ceil() / 10.0,
        is_labelled: (values.len() - 1 - nth).is_multiple_of(step),
        is_wrong: false,
    };
    values.iter().enumerate().map(bar).collect()
}

fn occurring(counts: &[u64]) -> Vec<usize> {
    (0..counts.len()).filter(|&value| counts[value] > 0).collect()
}

/// From the least number of clues that occurs to the greatest.
pub(super) fn clues(census: &Census) -> Vec<Bar> {
    let found = occurring(&census.clues);
    let values =
        found.first().zip(found.last()).map_or(Vec::new(), |(&first, &last)| (first..=last).collect());
    bars(&census.clues, &values, |clues| clues.to_string())
}

fn rating_label(census: &Census) -> impl Fn(usize) -> String {
    |tenths| shown(Rating::from_tenths(tenths as u8), census.ceiling.unwrap_or(Rating::MAX)).into_owned()
}

/// The scale has gaps, so only the ratings that occur get a bar.
pub(super) fn ratings(census: &Census) -> Vec<Bar> {
    let counts = census.all_ratings();
    bars(&counts, &occurring(&counts), rating_label(census))
}

/// All have the same ratings along their axis.
pub(super) fn grades(census: &Census) -> Vec<GradeChart> {
    let values = occurring(&census.all_ratings());
    let chart = |(nth, counts): (usize, &Vec<u64>)| {
        let grade = census.grades.get(nth);
        let mut bars = bars(counts, &values, rating_label(census));
        for (bar, &tenths) in bars.iter_mut().zip(&values) {
            bar.is_wrong = grade.is_none_or(|grade| !grade.tenths.contains(&(tenths as u16)));
        }
        let all = counts.iter().sum();
        let wrong: u64 = bars.iter().filter(|bar| bar.is_wrong).map(|bar| bar.count).sum();
        let puzzles = counted(all, "puzzle");
        let (name, caption) = match grade {
            Some(grade) => {
                let share = 100.0 * wrong as f64 / all.max(1) as f64;
                let caption = format!("{}; {puzzles}, {share:.1}% outside", grade.range());
                (printable(&grade.name).into_owned(), caption)
            }
            None => ("Any other grade".to_owned(), puzzles),
        };
        (all > 0 && !census.grades.is_empty()).then_some(GradeChart { name, caption, bars })
    };
    census.ratings.iter().enumerate().filter_map(chart).collect()
}
