//! The steps of a rule that has several branches, or a contradiction: from Nishio up.
//!
//! Each branch is a run. A step has a claim that all branches of a set have recorded, or refutes the assumption of a
//! run that has contradicted itself. The best step has the fewest records in its proofs.

use std::rc::Rc;

use super::closure::Closure;
use super::inner::InnerStep;
use super::run::{Links, NO_CAUSE, Record, Run, Trace, TraceRanges, TraceStore};
use super::units::{CELL, Claim, Claims, Units, first_member, has_several, homes};
use super::{Context, Rule};
use crate::rating::geometry::count;

/// What the branches of a step are. Of two steps of one length, the earlier kind is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::rating) enum Branching {
    /// A candidate is true, or it is false.
    Double,
    /// Each candidate of a cell.
    Cell,
    /// Each place of a digit in a house.
    House,
    /// The two claims of one run that contradict each other.
    Contradiction,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// The records in all its proofs, and in those of the inner steps that they use.
    pub length: u32,
    pub branching: Branching,
    order: SearchOrder,
}

/// When Sudoku Explainer would find a step. Of two steps that are otherwise equal, it takes the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SearchOrder {
    /// The node that its search is at.
    node: u16,
    /// Which of the sets of branches at that node the step has.
    branch_set: u8,
    concludes_false: bool,
    /// Which record of the first branch the conclusion is.
    record: u16,
}

#[derive(Clone, Copy)]
pub(super) struct Found {
    pub rank: Rank,
    pub conclusion: Claim,
    /// The unit of a step on a cell or a house, or else the claim that the first run assumes.
    pub source: usize,
}

/// A run that has been made.
struct FinishedRun {
    ranges: TraceRanges,
    claims: Claims,
    contradicted: Option<usize>,
}

/// Memory that searches reuse.
pub(super) struct Workspace {
    pub run: Box<Run>,
    traces: TraceStore,
    made: Vec<FinishedRun>,
    /// For each claim, one more than the index of the run that assumes it, or 0.
    slots: [u16; Claim::COUNT],
    /// The inner steps that the runs have used.
    inner: Vec<Rc<InnerStep>>,
    /// For each claim, the records that its proofs have in the branches so far.
    sizes: [u32; Claim::COUNT],
}

impl Workspace {
    pub fn new() -> Box<Workspace> {
        let (traces, made, inner) = Default::default();
        Box::new(Workspace { run: Run::new(), traces, made, slots: [0; _], inner, sizes: [0; _] })
    }
}

pub(super) struct Search<'s, 'c> {
    grid: &'s Units,
    rule: Rule,
    /// The closures tell which runs can be skipped. Without them, every run is made.
    closures: Option<&'s [Option<Box<Closure>>]>,
    context: &'s mut Context<'c>,
    space: &'s mut Workspace,
    /// The best step for each conclusion, or else just the best of all.
    best: Vec<Option<Found>>,
}

impl<'s, 'c> Search<'s, 'c> {
    pub fn new(
        grid: &'s Units,
        rule: Rule,
        wants_all: bool,
        closures: Option<&'s [Option<Box<Closure>>]>,
        (context, space): (&'s mut Context<'c>, &'s mut Workspace),
    ) -> Self {
        space.run.set_base(grid);
        space.traces.clear();
        space.made.clear();
        space.inner.clear();
        space.slots.fill(0);
        Search {
            grid,
            rule,
            closures,
            context,
            space,
            best: vec![None; if wants_all { Claim::COUNT } else { 1 }],
        }
    }

    /// The steps, the best first. Only the `nodes` are assumed, and only the `units` are branched on.
    pub fn steps(
        &mut self,
        nodes: impl Iterator<Item = usize> + Clone,
        units: impl Iterator<Item = usize>,
    ) -> Vec<Found> {
        let mut live = Claims::NONE;
        let rule = self.rule;
        for node in nodes.clone() {
            [false, true].into_iter().for_each(|is_true| live.insert(Claim::new(node, is_true)));
            if self.rule != Rule::Multiple && self.closure(node).is_none_or(|closure| closure.is_contradicted)
            {
                self.refute(Claim::new(node, true));
            }
        }
        if rule != Rule::Multiple {
            for node in nodes {
                self.assume_false(node, &live);
            }
        }
        for unit in units {
            self.branch_on(unit, &live);
        }
        let mut all: Vec<Found> = self.best.iter().flatten().copied().collect();
        all.sort_unstable_by_key(|found| found.rank);
        all
    }

    fn closure(&self, node: usize) -> Option<&'s Closure> {
        self.closures?[node].as_deref()
    }

    fn made(&self, assumption: Claim) -> Option<&FinishedRun> {
        usize::from(self.space.slots[assumption.index()]).checked_sub(1).map(|slot| &self.space.made[slot])
    }

    fn trace(&self, assumption: Claim) -> Trace<'_> {
        self.space.traces.get(&self.made(assumption).expect("a run that has been made").ranges)
    }

    /// All that the run from a true node can record, as far as that is known without making it.
    fn outlook(&self, node: usize) -> Option<&Claims> {
        let made = self.made(Claim::new(node, true)).map(|made| &made.claims);
        made.or_else(|| {
            self.closure(node).filter(|closure| !closure.is_contradicted).map(|closure| &closure.claims)
        })
    }

    /// Whatever follows from a node being false also follows from each of its rivals being true. So that run is of
    /// use only if all those are contradicted, or the others have something in common with the node being true.
    fn assume_false(&mut self, node: usize, live: &Claims) {
        let assumption = Claim::new(node, false);
        let has_one_rival = |(unit, _): (usize, u16)| count(self.grid.0[unit]) == 2;
        if !self.rule.has_patterns() && !homes(node).into_iter().any(has_one_rival) {
            return;
        }
        let allows_double = self.rule != Rule::Nishio && count(self.grid.0[node / 9]) > 2;
        let mut common = live.clone();
        let mut are_contradicted = true;
        if self.outlook(node).is_some_and(|own| !common.retain(own)) {
            return;
        }
        let rivals =
            self.grid.rivals(node).filter(|rival| self.rule != Rule::Nishio || rival / 9 != node / 9);
        for rival in rivals {
            let sound = match (self.closure(rival), self.made(Claim::new(rival, true))) {
                (Some(closure), _) => (!closure.is_contradicted).then_some(&closure.claims),
                (None, made) => made.filter(|made| made.contradicted.is_none()).map(|made| &made.claims),
            };
            are_contradicted &= sound.is_none();
            if sound.is_some_and(|claims| !allows_double || !common.retain(claims)) {
                return;
            }
        }
        if are_contradicted {
            self.refute(assumption);
        }
        if allows_double {
            let assumptions = [assumption.opposite(), assumption];
            self.meet(&assumptions, common, (Branching::Double, assumptions[0].index()), (node, 2));
        }
    }

    fn branch_on(&mut self, unit: usize, live: &Claims) {
        if !has_several(self.grid.0[unit]) {
            return;
        }
        // A step on a cell is found after those on its last candidate, and one on a house with its first place.
        let first = first_member(unit, self.grid.0[unit]);
        let kind = unit / 81;
        let (branching, found) = if kind == CELL {
            (Branching::Cell, (9 * unit + 8, 6))
        } else {
            (Branching::House, (first, 2 + kind as u8))
        };
        if self.rule == Rule::Multiple && !self.grid.allows_multiple(unit) {
            return;
        }
        let mut common = live.clone();
        let mut assumptions = [Claim::default(); 9];
        let mut len = 0;
        for node in self.grid.members(unit) {
            if self.outlook(node).is_some_and(|claims| !common.retain(claims)) {
                return;
            }
            assumptions[len] = Claim::new(node, true);
            len += 1;
        }
        self.meet(&assumptions[..len], common, (branching, unit), found);
    }

    fn make(&mut self, assumption: Claim) {
        if self.made(assumption).is_some() {
            return;
        }
        let Workspace { run, inner, traces, made, slots, .. } = &mut *self.space;
        let links = match self.rule {
            Rule::Nishio => Links::NISHIO,
            Rule::Multiple => Links::MIXED,
            _ => Links::DYNAMIC,
        };
        run.start(links, assumption);
        self.context.follow(run);
        while run.contradicted.is_none()
            && self.rule.has_patterns()
            && self.context.remove_more(self.grid, self.rule, run, inner)
        {
            if run.contradicted.is_none() {
                self.context.follow(run);
            }
        }
        let trace = run.trace();
        let mut claims = Claims::NONE;
        let recorded = trace.records.len() - usize::from(run.contradicted.is_some());
        trace.records[..recorded].iter().for_each(|record| claims.insert(record.claim));
        made.push(FinishedRun { ranges: traces.add(trace), claims, contradicted: run.contradicted });
        slots[assumption.index()] = made.len() as u16;
    }

    fn slot(&self, conclusion: Claim) -> usize {
        if self.best.len() == 1 { 0 } else { conclusion.index() }
    }

    /// No step to this conclusion is wanted if it is longer.
    fn longest(&self, conclusion: Claim) -> u32 {
        self.best[self.slot(conclusion)].map_or(u32::MAX, |best| best.rank.length)
    }

    fn refute(&mut self, assumption: Claim) {
        self.make(assumption);
        if let Some(earlier) = self.made(assumption).and_then(|made| made.contradicted) {
            let records = self.trace(assumption).records;
            let length = u32::from(records[earlier].size + records[records.len() - 1].size);
            let order = SearchOrder {
                node: assumption.node() as u16,
                branch_set: u8::from(!assumption.is_true()),
                concludes_false: false,
                record: 0,
            };
            let rank = Rank { length, branching: Branching::Contradiction, order };
            self.offer(Found { rank, conclusion: assumption.opposite(), source: assumption.index() });
        }
    }

    /// Offers the claims that the runs from all the assumptions record. Those are among the `common` ones.
    fn meet(
        &mut self,
        assumptions: &[Claim],
        mut common: Claims,
        (branching, source): (Branching, usize),
        (node, branch_set): (usize, u8),
    ) {
        // The runs that have been made may show that the others need not be.
        let mut order = [Claim::default(); 9];
        let order = &mut order[..assumptions.len()];
        order.copy_from_slice(assumptions);
        order.sort_unstable_by_key(|&assumption| self.made(assumption).is_none());
        for (nth, &assumption) in order.iter().enumerate() {
            self.make(assumption);
            let Some(made) = self.made(assumption).filter(|made| common.retain(&made.claims)) else { return };
            let ranges = made.ranges.clone();
            let recorded = usize::from(made.contradicted.is_some());
            // A proof has at least the assumption and the conclusion.
            let to_come = 2 * (assumptions.len() - 1 - nth) as u32;
            let mut short = Claims::NONE;
            let records = self.space.traces.get(&ranges).records;
            for &Record { claim, size, .. } in
                records[..records.len() - recorded].iter().filter(|record| common.has(record.claim))
            {
                let total = u32::from(size) + if nth == 0 { 0 } else { self.space.sizes[claim.index()] };
                self.space.sizes[claim.index()] = total;
                if total + to_come <= self.longest(claim) {
                    short.insert(claim);
                }
            }
            if !common.retain(&short) {
                return;
            }
        }
        for index in 0..self.trace(assumptions[0]).records.len() {
            let conclusion = self.trace(assumptions[0]).records[index].claim;
            if common.has(conclusion) {
                let order = SearchOrder {
                    node: node as u16,
                    branch_set,
                    concludes_false: !conclusion.is_true(),
                    record: index as u16,
                };
                let rank = Rank { length: self.space.sizes[conclusion.index()], branching, order };
                self.offer(Found { rank, conclusion, source });
            }
        }
    }

    /// Keeps a step if it is the best so far, once the inner steps that it uses have been added to its length.
    fn offer(&mut self, mut found: Found) {
        let slot = self.slot(found.conclusion);
        let is_better =
            |search: &Self, found: &Found| search.best[slot].is_none_or(|best| found.rank < best.rank);
        if !self.space.inner.is_empty() && is_better(self, &found) {
            found.rank.length += self.inner_steps(&found).iter().map(|step| step.length).sum::<u32>();
        }
        if is_better(self, &found) {
            self.best[slot] = Some(found);
        }
    }

    /// The branches of a step: the trace of each, and the record that it ends with.
    pub fn branches(&self, &Found { rank, conclusion, source }: &Found) -> Vec<(Trace<'_>, usize)> {
        let reaching = |assumption: Claim| {
            let trace = self.trace(assumption);
            (trace, trace.records.iter().position(|record| record.claim == conclusion).unwrap_or(0))
        };
        let assumption = Claim(source as u16);
        match rank.branching {
            Branching::Double => vec![reaching(assumption), reaching(assumption.opposite())],
            Branching::Cell | Branching::House => {
                self.grid.members(source).map(|node| reaching(Claim::new(node, true))).collect()
            }
            Branching::Contradiction => {
                let trace = self.trace(assumption);
                let earlier = self.made(assumption).and_then(|made| made.contradicted);
                let mut ends = [earlier.unwrap_or(0), trace.records.len() - 1];
                ends.sort_by_key(|&end| !trace.records[end].claim.is_true());
                ends.map(|end| (trace, end)).into()
            }
        }
    }

    /// The different inner steps that a step's proofs use.
    pub fn inner_steps(&self, found: &Found) -> Vec<&InnerStep> {
        let mut all = Vec::new();
        for (trace, end) in self.branches(found) {
            trace.for_proof(end, |record| {
                if !record.claim.is_true() && record.cause != NO_CAUSE {
                    all.push(&*self.space.inner[record.cause as usize]);
                }
            });
        }
        all.sort_unstable_by_key(|step| step.identity);
        all.dedup_by_key(|step| step.identity);
        all
    }
}
