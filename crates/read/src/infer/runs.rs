//! Grids that are stored with a column for each cell.

use std::ops::Range;

use sudoku_audit_core::Size;

use super::names::family;
use super::sample::Sample;
use crate::choices::Alphabet;
use crate::hints::Hints;
use crate::majority;
use crate::record::{COMMON_SIZES, Spelling, cells, rare_sizes};

/// The spelling that accepts the most values as cells.
const WIDEST: Spelling = Spelling { size: Size::Sixteen, alphabet: Alphabet::MinusOne };

/// The adjacent columns that hold one grid.
pub(super) struct ColumnRun {
    pub columns: Range<usize>,
    /// Where else it could start, if a small index or rating beside it looks like a cell too.
    pub other_start: Option<usize>,
}

pub(super) fn find(samples: &[Sample], hints: &Hints) -> Vec<ColumnRun> {
    // A column that only a few overlong rows reach is part of no grid.
    let samples =
        &samples[..samples.iter().take_while(|s| s.values.len() == samples[0].values.len()).count()];
    let mut runs = Vec::new();
    let mut at = 0;
    let mut named_end = 0;
    let mut cells_end = 0;
    while at < samples.len() {
        let rest = &samples[at..];
        // A stretch of like columns ends where it did for the column before, so it is measured only once.
        if named_end <= at {
            named_end = at + named_alike(rest);
        }
        if cells_end <= at {
            cells_end = at + rest.iter().take_while(|s| holds_cells(s)).count();
        }
        let (named, with_cells) = (named_end - at, cells_end - at);
        let run = match (grid_width(named, hints), grid_width(with_cells, hints)) {
            (Some(width), by_content)
                if named.is_multiple_of(width) && by_content.is_none_or(|w| w <= width) =>
            {
                ColumnRun { columns: at..at + width, other_start: None }
            }
            (_, Some(width)) => {
                let asked = asked_start(samples, hints).and_then(|start| start.checked_sub(at));
                let (start, other_start) = start_of(&rest[..with_cells], width, asked);
                let other_start = other_start.map(|other| at + other);
                ColumnRun { columns: at + start..at + start + width, other_start }
            }
            _ => {
                at += 1;
                continue;
            }
        };
        at = run.columns.end;
        runs.push(run);
    }
    runs
}

/// How many columns a grid takes, where `len` adjacent ones could be cells. `None` if they are too few.
fn grid_width(len: usize, hints: &Hints) -> Option<usize> {
    let fits = |size: &Size| size.cells() <= len && hints.size.is_none_or(|asked| asked == *size);
    let common = COMMON_SIZES.into_iter().filter(fits).max().map(Size::cells);
    // A rare size must explain the columns better than a common one: as one grid or two, and perhaps an index.
    let is_close =
        |cells: &usize| len / cells <= 2 && len % cells < common.map_or(2, |other| (len % other).min(2));
    let mut rare = rare_sizes().filter(|size| fits(size) && size.box_height() > 1).map(Size::cells);
    hints.size.filter(fits).map(Size::cells).or_else(|| rare.find(is_close)).or(common)
}

/// How many of the first columns have names that differ only in their digits, and short values.
fn named_alike(samples: &[Sample]) -> usize {
    let family_of = |sample: &Sample| sample.name.as_deref().map(family).filter(|name| name.contains('#'));
    let Some(first) = family_of(&samples[0]) else { return 0 };
    let is_short = |sample: &Sample| sample.values.iter().all(|value| cells::any_grid(value).is_none());
    samples.iter().take_while(|sample| family_of(sample).as_ref() == Some(&first) && is_short(sample)).count()
}

fn holds_cells(sample: &Sample) -> bool {
    majority::holds_for(&sample.values, |value| cells::symbol(cells::bare(value), WIDEST).is_some())
}

fn asked_start(samples: &[Sample], hints: &Hints) -> Option<usize> {
    let asked = hints.columns[hints.sought].column()?;
    let by_number = asked.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    by_number.or_else(|| samples.iter().position(|sample| sample.name.as_deref() == Some(asked)))
}

/// Where the grids start among columns that all look like cells, and where else they might.
fn start_of(samples: &[Sample], width: usize, asked: Option<usize>) -> (usize, Option<usize>) {
    let spare = samples.len() % width;
    if let Some(start) = asked.filter(|&start| start <= spare) {
        return (start, None);
    }
    let is_named = |start: &usize| named_alike(&samples[*start..*start + width]) == width;
    if let Some(start) = (0..=spare).find(is_named) {
        return (start, None);
    }
    let outside = |start: usize| samples[..start].iter().chain(&samples[samples.len() - spare + start..]);
    let merit = |start: usize| outside(start).map(unlikeness_to_cells).sum::<usize>();
    let most = (0..=spare).map(merit).max().unwrap_or(0);
    let mut best = (0..=spare).filter(|&start| merit(start) == most);
    let first = best.next().unwrap_or(0);
    // Lines that end with a delimiter are common, and those that start with one are not.
    let ends_empty = samples[samples.len() - spare..].iter().all(is_empty);
    (first, best.next().filter(|_| !ends_empty))
}

fn is_empty(sample: &Sample) -> bool {
    sample.values.iter().all(|value| cells::bare(value).is_empty())
}

/// How strongly a column says that it is no cell: 2 if it counts up or is empty, 1 if it has no blank.
fn unlikeness_to_cells(sample: &Sample) -> usize {
    let numbers = (0..)
        .zip(&sample.values)
        .filter_map(|(row, value)| Some((row, cells::whole_number(cells::bare(value))?)));
    let numbers: Vec<(u64, u64)> = numbers.filter(|&(row, number)| row == 0 || number > 0).collect();
    let steps = numbers.windows(2).filter(|pair| pair[0].1 + pair[1].0 == pair[1].1 + pair[0].0).count();
    if is_empty(sample) || (steps > 0 && steps * 2 + 1 >= sample.values.len()) {
        return 2;
    }
    usize::from(numbers.iter().filter(|&&(_, number)| number > 0).count() == sample.values.len())
}
