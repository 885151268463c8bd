//! The part of `stats` that runs in input order: pieces are added to their groups.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::counts::{Counts, Score};
use super::figures::{Figures, Stats};
use super::options::{Grouping, StatsPlan};
use super::splits::usual_place;
use super::task::{Describe, Described, KINDS};
use crate::audit::Unpaired;
use crate::check::score::Outcome;
use crate::choices::name_of;
use crate::engine::{Engine, Inputs, Merge};
use crate::format::Reading;
use crate::gap::Gap;
use crate::majority;
use crate::matching::{Distinct, KeyCounter, ensure_comparable};
use crate::plan::Asked;
use crate::problem::{Result, bail};
use crate::record::{Extent, Role};
use crate::results::finding::Origin;
use crate::results::summary::{InputSummary, Summary};
use crate::words::{counted, decode, grouped, quoted};

/// After this many groups, all further values share one, so that memory is bounded.
const MOST_GROUPS: usize = 1000;
/// A larger matrix of leaks is of no use to a reader.
const MOST_CROSSED: usize = 64;
const EMPTY: &str = "(none)";
const OVERFLOW: &str = "(others)";

pub(super) struct Gather<'a> {
    task: &'a Describe<'a>,
    plan: &'a StatsPlan,
    inputs: &'a Inputs,
    /// Only its inputs, its skipped files and its warnings are used.
    summary: Summary,
    unpaired: Unpaired,
    /// The group without a name has the inputs that are in no split.
    groups: Vec<(Option<String>, Counts)>,
    /// The position of each name in `groups`.
    numbers: HashMap<Option<String>, usize>,
    /// For each split, the number of the first path that has it.
    paths: HashMap<String, usize>,
    counters: [Option<KeyCounter>; KINDS.len()],
    /// The budget of each counter.
    memory: usize,
    /// The split of the open input.
    split: Option<String>,
    /// The grids of the open input that have no blank.
    solved: u64,
    first_in_no_split: Option<Origin>,
    opened: HashSet<String>,
}

impl<'a> Gather<'a> {
    pub fn new(task: &'a Describe<'a>, inputs: &'a Inputs, memory: usize) -> Gather<'a> {
        let plan = task.plan;
        Gather {
            task,
            plan,
            inputs,
            summary: Summary::new("", 0, BTreeMap::new()),
            unpaired: Unpaired::default(),
            groups: Vec::new(),
            numbers: HashMap::new(),
            paths: HashMap::new(),
            counters: Default::default(),
            memory: if plan.counts_distinct { memory / KINDS.len() } else { memory },
            split: None,
            solved: 0,
            first_in_no_split: None,
            opened: HashSet::new(),
        }
    }

    /// The number of the group of the open input's records that have this text.
    fn number_of(&mut self, text: &[u8]) -> usize {
        let name = match self.plan.grouping {
            Grouping::Splits(_) => self.split.clone(),
            Grouping::Column(..) => Some(if text.is_empty() { EMPTY.to_owned() } else { decode(text) }),
        };
        let has_room = self.groups.len() < MOST_GROUPS || self.numbers.contains_key(&name);
        let name = if has_room { name } else { Some(OVERFLOW.to_owned()) };
        *self.numbers.entry(name).or_insert_with_key(|name| {
            self.groups.push((name.clone(), Counts::default()));
            self.groups.len() - 1
        })
    }

    pub fn finish(mut self, engine: &Engine) -> Result<Stats> {
        let plan = self.plan;
        let named = self.groups.iter().filter(|(name, _)| name.is_some()).count();
        let leak = plan.leak.filter(|_| named > 0 && self.groups.len() <= MOST_CROSSED);
        self.judge(named, leak.is_some())?;
        let mut all = Counts::default();
        self.groups.iter().for_each(|(_, counts)| all.merge(counts));
        self.summary.warnings.extend(doubts(all.score));
        // Each group, and last the whole.
        let every = || self.groups.iter().map(|(_, counts)| counts).chain([&all]);
        let mut figures: Vec<Figures> = every().map(|counts| Figures::new(counts, plan)).collect();
        let mut leakage = BTreeMap::new();
        for (nth, (kind, counter)) in KINDS.into_iter().zip(self.counters).enumerate() {
            if !plan.counts_distinct && leak != Some(kind) {
                continue;
            }
            let counter = counter.unwrap_or_else(|| KeyCounter::new(0));
            let Distinct { keys, keys_by_group, shared } =
                counter.resolve(engine, self.groups.len(), leak == Some(kind))?;
            for ((figures, counts), keys) in
                figures.iter_mut().zip(every()).zip(keys_by_group.into_iter().chain([keys]))
            {
                let gaps = counts.valid() - counts.keyed.get(nth);
                if plan.counts_distinct {
                    figures.distinct.insert(name_of(kind), keys);
                }
                if gaps > 0 {
                    figures.not_compared.insert(name_of(kind), gaps);
                }
            }
            leakage.extend(by_name(&self.groups, shared.into_iter().map(|row| by_name(&self.groups, row))));
        }
        let all = figures.pop().expect("the last figures are those of the whole");
        let Summary { inputs, mut skipped, mut warnings, .. } = self.summary;
        skipped.retain(|origin| !self.opened.contains(&origin.label()));
        if let Some(&gaps) = leak.and_then(|kind| all.not_compared.get(&name_of(kind))) {
            let grids = counted(gaps, "valid grid");
            warnings.push(format!("{grids} could not be compared, so the leakage may be greater"));
        }
        let by = if let Grouping::Column(_, column) = &plan.grouping { Some(column.clone()) } else { None };
        // Splits keep the order in which they were given. Of other groups, the usual splits come first, then numbers, then words.
        let mut order: Vec<String> = self.groups.iter().filter_map(|(name, _)| name.clone()).collect();
        let rank = |name: &String| (self.paths.get(name), usual_place(name));
        let number = |name: &String| name.parse().unwrap_or(f64::INFINITY);
        order.sort_by(|a, b| rank(a).cmp(&rank(b)).then(number(a).total_cmp(&number(b))).then(a.cmp(b)));
        Ok(Stats {
            order,
            schema: 1,
            all,
            by,
            groups: by_name(&self.groups, figures),
            leakage,
            matching: leak,
            inputs,
            skipped,
            warnings,
        })
    }

    /// Warns of what the figures leave out, or refuses it.
    fn judge(&mut self, named_groups: usize, has_leakage: bool) -> Result<()> {
        let Gather { plan, summary, .. } = self;
        for (origin, gap) in
            self.unpaired.gaps().filter(|_| plan.inputs.hints.columns[Role::Solution] != Asked::Off)
        {
            // The figures would count the solutions as puzzles.
            if matches!(gap, Gap::Unpaired { is_sure: true, .. }) {
                bail!("{origin}: {gap}");
            }
            summary.warnings.push(format!("{origin}: {gap}"));
        }
        if summary.inputs.is_empty() {
            bail!("every input was skipped");
        }
        if plan.insists_on_leaks && named_groups == 0 {
            bail!(
                "--match has nothing to compare, since there are no splits; name some with --split or --by"
            );
        }
        let warnings = &mut summary.warnings;
        if let Some(origin) = &self.first_in_no_split
            && named_groups > 0
        {
            warnings.push(format!(
                "{origin} is in no split, so it counts only in the totals; --split can put it into one"
            ));
        }
        if self.groups.len() > MOST_GROUPS {
            let most = grouped(MOST_GROUPS as u64);
            warnings
                .push(format!("there are more than {most} groups, so the rest are counted as {OVERFLOW}"));
        }
        if plan.leak.is_some() && named_groups > 0 && !has_leakage {
            warnings
                .push(format!("leakage is not computed, since there are more than {MOST_CROSSED} groups"));
        }
        Ok(())
    }
}

/// What may explain a low accuracy better than the model does.
fn doubts(score: Score) -> impl Iterator<Item = String> {
    let of_all = |count: u64| format!("{} of {}", grouped(count), counted(score.predictions(), "prediction"));
    let missing = score.count(Outcome::NoAnswer);
    let changed = score.count(Outcome::ChangedClue);
    let missing = (missing > 0).then(|| {
        format!(
            "{} are missing or have no grid, and count as wrong; `sudoku-audit check` names them",
            of_all(missing)
        )
    });
    let changed = majority::is_most(changed, score.predictions())
        .then(|| format!("{} change a clue; are they in the order of the puzzles?", of_all(changed)));
    missing.into_iter().chain(changed)
}

fn by_name<T>(
    groups: &[(Option<String>, Counts)],
    values: impl IntoIterator<Item = T>,
) -> BTreeMap<String, T> {
    groups.iter().zip(values).filter_map(|((name, _), value)| Some((name.clone()?, value))).collect()
}

impl Merge<Described> for Gather<'_> {
    fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()> {
        let is_in_group = match &self.plan.grouping {
            Grouping::Splits(splits) => {
                self.split = splits.of(self.inputs.sources.reached(), origin);
                if let Some(split) = &self.split {
                    self.paths.entry(split.clone()).or_insert(self.inputs.sources.reached());
                }
                self.split.is_some()
            }
            Grouping::Column(..) => true,
        };
        if !is_in_group {
            self.first_in_no_split.get_or_insert_with(|| Origin::clone(origin));
        } else if let Some(kind) = self.plan.leak {
            ensure_comparable(origin, reading, kind)?;
        }
        self.task.seeks_leaks.store(is_in_group, Relaxed);
        if !self.opened.insert(origin.label()) {
            self.summary.warnings.push(format!("{origin}: it is named twice, so its records count twice"));
        }
        let mut input = InputSummary::of(origin, reading);
        if let Some(split) = &self.split {
            input.read_as += &format!(", in the split {}", quoted(split.as_bytes()));
        }
        self.summary.inputs.push(input);
        self.solved = 0;
        Ok(())
    }

    fn piece(&mut self, described: Described, _: Extent, extent: Extent) -> Result<ControlFlow<()>> {
        let numbers: Vec<usize> = described.groups.iter().map(|(text, _)| self.number_of(text)).collect();
        let Some(input) = self.summary.inputs.last_mut() else { return Ok(ControlFlow::Continue(())) };
        if let Some(why) = described.refusal {
            bail!("{}: {why}", input.origin);
        }
        input.records += extent.records;
        input.skipped_lines += extent.skipped;
        for (size, count) in &described.sizes {
            *input.sizes.entry(size.side()).or_default() += count;
        }
        for ((_, counts), &number) in described.groups.iter().zip(&numbers) {
            self.groups[number].1.merge(counts);
            input.failed += counts.records - counts.valid();
            self.solved += counts.clues.get(input.size.pow(2));
        }
        for (counter, keys) in
            self.counters.iter_mut().zip(described.keys).filter(|(_, keys)| !keys.is_empty())
        {
            let counter = counter.get_or_insert_with(|| KeyCounter::new(self.memory));
            keys.into_iter().try_for_each(|(key, group)| counter.insert(key, numbers[group] as u16))?;
        }
        Ok(ControlFlow::Continue(()))
    }

    fn close(&mut self, reading: &Reading, is_complete: bool) {
        let Summary { inputs, warnings, .. } = &mut self.summary;
        let Some(input) = inputs.last_mut() else { return };
        input.complete = is_complete;
        input.unchecked = reading.left_out.names.clone();
        warnings.extend(reading.warnings(&input.origin));
        if !reading.schema.stores(Role::Solution) {
            self.unpaired.add(&input.origin, &reading.schema, input.records, self.solved);
        }
    }

    fn skipped(&mut self, origin: &Origin) {
        self.summary.skipped.push(origin.clone());
    }
}
