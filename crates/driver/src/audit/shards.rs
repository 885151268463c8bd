//! Numbered shards: which are missing, and which differ from their siblings.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;

use crate::gap::Gap;
use crate::ignored::Ignored;
use crate::infer::names::family;
use crate::results::code::Code;
use crate::results::finding::Origin;
use crate::results::summary::InputSummary;

/// A number after one of these words is that of a shard.
const SHARD_WORDS: [&str; 4] = ["part", "shard", "chunk", "batch"];
/// So is one that starts with a zero after one of these.
const SPLIT_WORDS: [&str; 5] = ["train", "test", "valid", "validation", "data"];
/// And so is any of this many digits that starts with a zero.
const PADDED: usize = 5;

/// A path such as `data/train-00002-of-00004.parquet`, cut around the number of its shard.
struct Shard<'a> {
    before: &'a str,
    digits: &'a str,
    after: &'a str,
    number: u64,
    /// How many there are, if the name says so.
    total: Option<u64>,
}

/// What the shards of one series share. After the total, each may have a hash of its own.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SeriesKey<'a> {
    before: &'a str,
    total: Option<u64>,
    extensions: &'a str,
}

struct Series<'a> {
    /// The first input of the series, and its name.
    origin: &'a Origin,
    shard: Shard<'a>,
    present: BTreeSet<u64>,
}

impl<'a> Shard<'a> {
    fn of(path: &str) -> Option<Shard<'_>> {
        let name_start = path.rfind(['/', '\\', '!']).map_or(0, |at| at + 1);
        let number_before =
            |end: usize| path[..end].trim_end_matches(|c: char| c.is_ascii_digit()).len()..end;
        let shard = |digits: Range<usize>, total| {
            let before = &path[..digits.start];
            let after = &path[digits.end..];
            let digits = &path[digits];
            Some(Shard { before, digits, after, number: digits.parse().ok()?, total })
        };
        let with_total = ["-of-", "_of_"].into_iter().find_map(|mark| {
            let at = name_start + path[name_start..].rfind(mark)?;
            let total = path[at + mark.len()..].split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
            shard(number_before(at), Some(total))
        });
        // Spark puts a random id after the number, and leaves out the numbers of empty parts.
        let is_extension = |part: &&str| part.starts_with(|c: char| c.is_ascii_alphabetic());
        let extensions = path[name_start..]
            .rsplit('.')
            .take(path[name_start..].matches('.').count())
            .take_while(is_extension);
        let stem_end = path.len() - extensions.map(|extension| extension.len() + 1).sum::<usize>();
        with_total.or_else(|| {
            shard(number_before(stem_end), None).filter(|Shard { before, digits, .. }| {
                let word = before.trim_end_matches(['-', '_', '.']).to_lowercase();
                SHARD_WORDS.iter().any(|known| word.ends_with(known))
                    || (digits.starts_with('0')
                        && (digits.len() >= PADDED || SPLIT_WORDS.iter().any(|known| word.ends_with(known))))
            })
        })
    }

    fn series(&self) -> SeriesKey<'a> {
        let extensions = self.after.find('.').map_or("", |at| &self.after[at..]);
        SeriesKey { before: self.before, total: self.total, extensions }
    }

    fn sibling(&self, number: u64) -> String {
        format!(
            "{}{number:0width$}{}",
            self.before,
            self.after,
            width = if self.digits.starts_with('0') { self.digits.len() } else { 1 }
        )
    }
}

/// The gaps in each series of shards among some inputs, each with the series' first input. `is_named` says whether the
/// user has named a path itself, and not a folder or an archive around it.
pub(super) fn missing<'a>(
    origins: impl Iterator<Item = &'a Origin>,
    is_named: impl Fn(&Path) -> bool,
    ignored: &Ignored,
) -> Vec<(Origin, Gap)> {
    let files: Vec<(Origin, String)> = origins
        .map(|origin| origin.with_table(None))
        .map(|origin| (origin.clone(), origin.label()))
        .collect();
    let mut series = BTreeMap::new();
    for (origin, shard) in files.iter().filter_map(|(origin, label)| Some((origin, Shard::of(label)?))) {
        let number = shard.number;
        series
            .entry(shard.series())
            .or_insert(Series { origin, shard, present: BTreeSet::new() })
            .present
            .insert(number);
    }
    let gap = |Series { origin, shard, present }: Series<'_>| {
        let (&least, &most) = present.first().zip(present.last())?;
        let is_picked = origin.member.is_none() && is_named(Path::new(&origin.path));
        let expected = match shard.total {
            // One shard that is named by itself is audited by itself.
            _ if is_picked && present.len() == 1 => return None,
            Some(total) if least > 0 && (most == total || shard.digits.len() < PADDED) => {
                1..total.saturating_add(1)
            }
            Some(total) => 0..total,
            None if is_picked || present.len() == 1 => least..most,
            None => least.min(1)..most,
        };
        let name = |number: u64| {
            shard.sibling(number).rsplit(['/', '\\', '!']).next().unwrap_or_default().to_owned()
        };
        // A shard that is there, and was left out by the user, is not lost.
        let is_lost = |number: &u64| {
            !present.contains(number)
                && !Path::new(&shard.sibling(*number)).exists()
                && !ignored.covers(&name(*number))
        };
        let first = expected.clone().find(is_lost)?;
        let others = expected.end - first - 1 - present.range(first..expected.end).count() as u64;
        Some((origin.clone(), Gap::MissingShard { name: name(first), others }))
    };
    series.into_values().filter_map(gap).collect()
}

/// What the inputs whose paths differ only in their digits are compared with.
struct Model<'a> {
    first: &'a InputSummary,
    with_solutions: Option<&'a InputSummary>,
    /// Whether the numbers in their names are the sizes of their grids.
    are_sizes: bool,
}

/// The inputs that lack the solutions or the size of one whose path differs only in its digits.
pub(super) fn differing(
    inputs: &[InputSummary],
    compares_solutions: bool,
    compares_sizes: bool,
) -> Vec<(Origin, Gap)> {
    let has_solutions = |input: &InputSummary| input.findings.contains_key(&Code::BadSolution);
    let mut families = HashMap::<String, Vec<&InputSummary>>::new();
    let whole = || inputs.iter().filter(|input| input.complete && input.records > 0);
    // In `6x6.txt` and `sudoku16.txt`, the number is a size and no shard's.
    let names_size = |input: &InputSummary| {
        let label = input.origin.label();
        let is_size = |number: &str| number == input.size.to_string();
        Shard::of(&label).is_none() && label.split(|c: char| !c.is_ascii_digit()).any(is_size)
    };
    for input in whole() {
        families.entry(family(&input.origin.label())).or_default().push(input);
    }
    let mut gaps = Vec::new();
    let mut models = HashMap::new();
    for input in whole() {
        let family = family(&input.origin.label());
        let siblings = &families[&family];
        let &mut Model { first, with_solutions, are_sizes } = models.entry(family).or_insert_with(|| Model {
            first: siblings[0],
            with_solutions: siblings.iter().copied().find(|other| has_solutions(other)),
            are_sizes: siblings.iter().all(|other| names_size(other)),
        });
        if compares_sizes && input.size != first.size && !are_sizes {
            let sibling = first.origin.to_string();
            let gap = Gap::ShardOfOtherSize { size: input.size, sibling, usual: first.size };
            gaps.push((input.origin.clone(), gap));
        }
        if let Some(sibling) = with_solutions
            && compares_solutions
            && !has_solutions(input)
        {
            let gap = Gap::ShardWithoutSolutions { sibling: sibling.origin.to_string() };
            gaps.push((input.origin.clone(), gap));
        }
    }
    gaps
}
