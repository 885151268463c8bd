//! The limits that come from an earlier run.

use std::collections::HashSet;

use super::{PastDataset, PastRun};
use crate::layout::{Layout, StoredSolutions};
use crate::plan::{Limits, Percent};
use crate::results::summary::{InputSummary, Limit, Summary};
use crate::words::{counted, grouped, printable};

/// Compares a data set, all of which has been read, with what it was in the reference.
pub(crate) fn compare(
    reference: &PastRun,
    name: Option<&str>,
    limits: &Limits,
    summary: &Summary,
) -> Vec<Limit> {
    let Some(before) = reference.datasets.iter().find(|dataset| dataset.name.as_deref() == name) else {
        return Vec::new();
    };
    let since = format!("the run of {}", printable(&reference.started));
    let solved: u64 = summary.inputs.iter().map(|input| input.solved).sum();
    let of_records = shrinkage("record", before.records, summary.records, limits.max_shrink, &since);
    // A solved grid keeps every rule, so nothing else would show that solutions have overwritten the puzzles.
    let puzzles_before = before.records.saturating_sub(before.solved);
    let puzzles = summary.records.saturating_sub(solved);
    let of_puzzles = shrinkage("unsolved puzzle", puzzles_before, puzzles, limits.max_shrink, &since);
    vec![
        if of_records.passed && !of_puzzles.passed { of_puzzles } else { of_records },
        layout_change(before, summary, &since),
    ]
}

/// A limit for each data set of the reference that is not among `names`.
pub(crate) fn lost_datasets(reference: &PastRun, names: &[Option<&str>]) -> Vec<Limit> {
    let lost = reference.datasets.iter().filter(|dataset| !names.contains(&dataset.name.as_deref()));
    let limit = |PastDataset { name, records, .. }: &PastDataset| {
        let which = name.as_deref().map_or("without a name".into(), printable);
        let message = format!(
            "the run of {} had {} in the data set {which}, and this run has no such data set",
            printable(&reference.started),
            counted(*records, "record")
        );
        Limit { passed: false, ..Limit::at_most(Limit::MAX_SHRINK, *records, 0, message) }
    };
    lost.map(limit).collect()
}

fn shrinkage(noun: &str, before: u64, now: u64, most: Percent, since: &str) -> Limit {
    let lost = before.saturating_sub(now);
    let allowed = most.of(before);
    let records = counted(now, noun);
    let earlier = grouped(before);
    let share = 100.0 * lost as f64 / before.max(1) as f64;
    let message = match lost {
        0 => format!("within the limit; {records}, and {since} had {earlier}"),
        _ if lost <= allowed => {
            format!("within the limit; {records}, {share:.1}% fewer than the {earlier} of {since}")
        }
        _ => format!("{records}, {share:.1}% fewer than the {earlier} of {since}, and the limit is {most}"),
    };
    Limit::at_most(Limit::MAX_SHRINK, lost, allowed, message)
}

pub(super) fn one_of_each_layout<'a>(
    inputs: impl Iterator<Item = &'a InputSummary>,
) -> impl Iterator<Item = &'a InputSummary> {
    let mut seen = HashSet::new();
    inputs.filter(move |input| seen.insert(&input.layout))
}

/// An input must keep its layout, a new one must have one of the earlier layouts, and each of those must still be in use.
fn layout_change(before: &PastDataset, summary: &Summary, since: &str) -> Limit {
    let inputs: Vec<&InputSummary> = one_of_each_layout(summary.inputs.iter()).collect();
    // `all` is `None` if any pair has no differences. Otherwise the shortest account is of the nearest layout.
    let new = inputs.iter().filter_map(|input| {
        let all: Option<Vec<String>> =
            before.layouts.iter().map(|layout| differences(layout, input)).collect();
        let how = all?.into_iter().min_by_key(String::len)?;
        Some(format!("{} has changed since {since}: {how}", input.origin))
    });
    let lost = before.layouts.iter().filter_map(|layout| {
        let all: Option<Vec<String>> = inputs.iter().map(|input| differences(layout, input)).collect();
        let (input, how) = inputs.iter().zip(all?).min_by_key(|(_, how)| how.len())?;
        Some(format!("a layout of {since} is gone; {} comes nearest to it, but {how}", input.origin))
    });
    let changed = summary.inputs.iter().filter_map(|input| {
        let own = before.layouts.get(*before.inputs.get(&input.origin.label())?)?;
        Some(format!("{} has changed since {since}: {}", input.origin, differences(own, input)?))
    });
    let mut changes: Vec<String> = changed.collect();
    if changes.is_empty() {
        changes.extend(new);
    }
    if changes.is_empty() {
        changes.extend(lost);
    }
    let message = changes.first().map_or(format!("none since {since}"), String::clone);
    Limit::at_most(Limit::LAYOUT_CHANGE, changes.len() as u64, 0, message)
}

fn differences(before: &Layout, input: &InputSummary) -> Option<String> {
    let mut now = Layout::clone(&input.layout);
    if *before == now {
        return None;
    }
    // Where a layout is pinned, the reader enforces its variant and which records have solutions. So
    // `Layout::differences` does not look at those.
    match (before.stored_solutions, now.stored_solutions) {
        (Some(StoredSolutions::Required), Some(StoredSolutions::Optional)) => {
            return Some("some of its records have no solution".to_owned());
        }
        // Without that column the input may have another format too, which would say less.
        (Some(StoredSolutions::Required), Some(StoredSolutions::None)) if before.format != now.format => {
            return Some("it no longer has solutions".to_owned());
        }
        (Some(StoredSolutions::Optional), Some(StoredSolutions::Required)) => {
            now.stored_solutions = before.stored_solutions;
        }
        _ => {}
    }
    let variant = |layout: &Layout| layout.variant.clone().unwrap_or("classic".to_owned());
    before.differences(&now, &input.unchecked, |_| false).or_else(|| {
        (before.variant != now.variant)
            .then(|| format!("its variant is {}, and not {}", variant(&now), variant(before)))
    })
}
