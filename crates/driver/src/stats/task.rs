//! The part of `stats` that runs on every thread.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use sudoku_audit_core::{Profiles, Size, Unrated, Verdict};

use super::counts::{Counts, SYMMETRIES, Score};
use super::options::{Grouping, StatsPlan};
use crate::check::score::{Blanks, Outcome};
use crate::check::{refusal_among, symmetry};
use crate::choices::Match;
use crate::engine::Task;
use crate::matching::{Key, Keys};
use crate::rater::Raters;
use crate::record::{Records, Role, cells};

/// The kinds of match, in the order in which keys are kept.
pub(super) const KINDS: [Match; 3] = [Match::Exact, Match::Equivalent, Match::Solution];

pub(super) struct Describe<'a> {
    pub plan: &'a StatsPlan,
    raters: &'a Raters,
    /// Whether the records of the open input are to be searched for leaks.
    pub seeks_leaks: AtomicBool,
}

/// The result of one piece.
#[derive(Default)]
pub(super) struct Described {
    /// The text that each group has in the column, in the order of their first records.
    pub groups: Vec<(Vec<u8>, Counts)>,
    numbers: HashMap<Vec<u8>, usize, foldhash::fast::RandomState>,
    /// For each kind, the keys with the numbers of their groups.
    pub keys: [Vec<(Key, usize)>; KINDS.len()],
    pub sizes: Vec<(Size, u64)>,
    /// Why a record cannot be rated, whatever its clues.
    pub refusal: Option<Unrated>,
}

impl Described {
    fn number_of(&mut self, text: &[u8]) -> usize {
        self.numbers.get(text).copied().unwrap_or_else(|| {
            self.groups.push((text.to_vec(), Counts::default()));
            self.numbers.insert(text.to_vec(), self.numbers.len());
            self.groups.len() - 1
        })
    }
}

/// Consecutive records of one group, which are all valid or all invalid.
struct GroupRun {
    records: Range<usize>,
    group: usize,
    is_valid: bool,
}

impl<'a> Describe<'a> {
    pub fn new(plan: &'a StatsPlan, raters: &'a Raters) -> Describe<'a> {
        Describe { plan, raters, seeks_leaks: AtomicBool::new(false) }
    }

    fn runs(&self, described: &mut Described, records: &Records<'_>) -> Vec<GroupRun> {
        let verdicts = records.puzzles.verdicts;
        let text = |index: usize| match self.plan.grouping {
            Grouping::Column(role, _) => {
                Some(cells::trim(records.text(role, index))).filter(|text| !cells::is_null(text))
            }
            Grouping::Splits(_) => None,
        };
        let is_one_run = matches!(self.plan.grouping, Grouping::Splits(_))
            && verdicts.iter().fold(true, |all, verdict| all & verdict.is_valid());
        let (mut runs, mut start) = (Vec::new(), 0);
        while start < verdicts.len() {
            let group = text(start);
            let is_valid = verdicts[start].is_valid();
            let differs = |&index: &usize| verdicts[index].is_valid() != is_valid || text(index) != group;
            let next_run = if is_one_run { None } else { (start + 1..verdicts.len()).find(differs) };
            let end = next_run.unwrap_or(verdicts.len());
            runs.push(GroupRun {
                records: start..end,
                group: described.number_of(group.unwrap_or_default()),
                is_valid,
            });
            start = end;
        }
        runs
    }

    /// Adds the ratings and the scores, for which each puzzle is solved.
    fn search(
        &self,
        described: &mut Described,
        records: &Records<'_>,
        valid: impl Iterator<Item = (usize, usize)>,
    ) {
        let grids = records.puzzles.grids;
        let ratings = match self.plan.rater {
            Some(rater) => self.raters.rate(rater.up_to(self.plan.ceiling), grids),
            None => Vec::new(),
        };
        let answers = self.plan.inputs.solutions.as_ref().map(|_| self.plan.solver.solve_batch(grids));
        described.refusal = described.refusal.or(refusal_among(&ratings));
        for (index, group) in valid {
            let counts = &mut described.groups[group].1;
            let score = answers
                .as_ref()
                .map(|all| Score::of(Outcome::of(records, index), Blanks::of(records, index, &all[index])));
            counts.score += score.unwrap_or_default();
            if let Some(Ok(difficulty)) = ratings.get(index) {
                let tenths = usize::from(difficulty.rating.tenths());
                counts.ratings.add(tenths, 1);
                if let Some(score) = score {
                    counts.scores_by_rating.add(tenths, score);
                }
            }
        }
    }
}

impl Task for Describe<'_> {
    type Output = Described;

    fn begin(&self) -> Described {
        Described::default()
    }

    fn begin_early(&self) -> Option<Described> {
        Some(self.begin())
    }

    fn take(&self, described: &mut Described, records: &Records<'_>) {
        let plan = self.plan;
        let grids = records.puzzles.grids;
        let runs = self.runs(described, records);
        let profiles = plan.kernel.profile(grids);
        let counter = Counter { profiles, size: grids.size(), symmetries: SYMMETRIES.map(symmetry::bits) };
        for GroupRun { records: run, group, is_valid } in &runs {
            let counts = &mut described.groups[*group].1;
            counts.records += run.len() as u64;
            if *is_valid {
                counter.count(run.clone(), records.puzzles.verdicts, counts);
            }
        }
        described.sizes.push((grids.size(), records.len() as u64));

        let valid = runs
            .iter()
            .filter(|run| run.is_valid)
            .flat_map(|run| run.records.clone().map(|index| (index, run.group)));
        if records.has(Role::Cages) {
            for (cages, group) in
                valid.clone().filter_map(|(index, group)| Some((grids.cages(index)?, group)))
            {
                let counts = &mut described.groups[group].1;
                counts.cages.add(cages.len(), 1);
                cages.to_vec().iter().for_each(|cage| counts.cage_sizes.add(cage.cells.len(), 1));
            }
        }
        if plan.rater.is_some() || plan.inputs.solutions.is_some() {
            self.search(described, records, valid.clone());
        }
        let leak = plan.leak.filter(|_| self.seeks_leaks.load(Relaxed));
        for (nth, kind) in
            KINDS.into_iter().enumerate().filter(|&(_, kind)| plan.counts_distinct || leak == Some(kind))
        {
            let mut keys = Vec::new();
            Keys { kind, solver: plan.solver }.take(&mut keys, records);
            for (index, group) in valid.clone().filter(|&(index, _)| keys[index] != Key::NONE) {
                described.keys[nth].push((keys[index], group));
                described.groups[group].1.keyed.add(nth, 1);
            }
        }
    }
}

/// Counts what needs no search.
struct Counter {
    profiles: Profiles,
    size: Size,
    /// The bits of each of [`SYMMETRIES`].
    symmetries: [u8; SYMMETRIES.len()],
}

impl Counter {
    /// This many counts of a digit add up without overflowing a `u16`, and narrow sums vectorise best.
    const NARROW_SUM: usize = 2048;

    fn count(&self, run: Range<usize>, verdicts: &[Verdict], counts: &mut Counts) {
        verdicts[run.clone()].iter().for_each(|verdict| counts.clues.add(verdict.clues(), 1));
        let sum = |plane: &[u8], value: &dyn Fn(&[u8]) -> u16| -> u64 {
            plane[run.clone()].chunks(Counter::NARROW_SUM).map(|some| u64::from(value(some))).sum()
        };
        for digit in 1..=self.size.side() {
            counts.digits.add(
                digit,
                sum(self.profiles.digit(digit), &|some| some.iter().map(|&count| u16::from(count)).sum()),
            );
        }
        if self.profiles.symmetries()[run.clone()].iter().fold(0, |any, bits| any | bits) == 0 {
            return;
        }
        for (nth, wanted) in self.symmetries.into_iter().enumerate() {
            let count = |some: &[u8]| some.iter().map(|bits| u16::from(bits & wanted != 0)).sum();
            counts.symmetric.add(nth, sum(self.profiles.symmetries(), &count));
        }
    }
}
