//! The steps of an inner rule, which a nested run tries on its copy of the candidates.

use std::collections::HashMap;
use std::rc::Rc;

use super::lanes::Strength;
use super::patterns::sort_removals;
use super::run::{Links, NO_CAUSE, Record, Run, Trace};
use super::steps::{Branching, Search};
use super::units::{
    Claim, Claims, NODES, UNITS, Units, first_member, for_each_bit, has_one, homes, members, shared_unit,
    to_bits,
};
use super::{Context, Rule};
use crate::rating::geometry::{each, peers, to_cell};
use crate::rating::scale::tenths_for_length;

/// The cache is emptied once it has about so many bytes.
const CACHE_BYTES: usize = 48 << 20;

pub(super) struct InnerStep {
    pub length: u32,
    pub removes: Vec<u16>,
    /// It holds because of what has been erased from these units.
    units: [u64; UNITS.div_ceil(64)],
    /// A hash of its branches. Two runs that use the same step count it once.
    pub identity: u64,
}

impl InnerStep {
    fn new(length: u32, removes: Vec<u16>) -> InnerStep {
        InnerStep { length, removes, units: [0; _], identity: 0 }
    }

    fn add_unit(&mut self, unit: usize) {
        self.units[unit / 64] |= 1 << (unit % 64);
    }

    fn add_branch(&mut self, trace: Trace<'_>, end: usize) {
        let mut nodes = 0u64;
        trace.for_proof(end, |Record { claim, cause, .. }| {
            nodes = nodes.wrapping_add(mixed(claim.0.into()));
            if claim.is_true() && cause != NO_CAUSE {
                self.add_unit(cause as usize);
            }
        });
        self.identity = mixed(mixed(self.identity ^ nodes) ^ u64::from(trace.records[end].claim.0));
    }

    pub fn units(&self) -> Vec<usize> {
        let mut all = Vec::with_capacity(32);
        for_each_bit(self.units, |unit| all.push(unit));
        all
    }
}

fn mixed(number: u64) -> u64 {
    let product = u128::from(number ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

type InnerSteps = Rc<[Rc<InnerStep>]>;

/// Remembers the steps of each rule on each grid, since many runs reach the same grid.
#[derive(Default)]
pub(super) struct Cache {
    steps: HashMap<(Rule, [u16; 81]), InnerSteps>,
    bytes: usize,
}

/// What a conclusion removes. One that is true removes only the other candidates of its cell.
fn removals(grid: &Units, conclusion: Claim) -> Vec<u16> {
    let node = conclusion.node();
    let (cell, bit) = homes(conclusion.node())[0];
    if conclusion.is_true() {
        members(cell, grid.0[cell] & !bit).map(|other| other as u16).collect()
    } else {
        vec![node as u16]
    }
}

impl Context<'_> {
    /// The steps of a rule in its own order, less those that remove only what earlier ones do.
    pub fn inner_steps(&mut self, rule: Rule, grid: &Units) -> InnerSteps {
        let key = (rule, *grid.cells());
        if let Some(known) = self.cache.steps.get(&key) {
            return Rc::clone(known);
        }
        let strength = match rule {
            Rule::Chains => Some(Strength::Chains),
            Rule::Multiple => Some(Strength::Multiple),
            Rule::Dynamic => Some(Strength::Dynamic),
            _ => None,
        };
        let mut steps = Vec::new();
        if strength.is_none_or(|strength| !self.close_lanes(grid, strength).removed.is_empty()) {
            let mut space = self.take_workspace();
            if rule == Rule::Chains {
                steps = self.chains(grid, &mut space.run);
            } else {
                steps = branching(&mut Search::new(grid, rule, true, None, (self, &mut space)), grid);
            }
            self.spaces.push(space);
        }
        let steps: InnerSteps = steps.into_iter().map(Rc::new).collect();
        self.cache.bytes += 2 * size_of_val(&key) + 2 * size_of::<InnerStep>() * steps.len();
        if self.cache.bytes > CACHE_BYTES {
            self.cache = Cache::default();
        }
        self.cache.steps.insert(key, Rc::clone(&steps));
        steps
    }

    /// The cycles and the forcing chains. The lanes must have been closed on the grid.
    fn chains(&mut self, grid: &Units, run: &mut Run) -> Vec<InnerStep> {
        let mut refuted = Claims::NONE;
        let near = self.lanes.near.clone();
        self.lanes.removed.iter().for_each(|&node| refuted.insert(Claim::new(node.into(), true)));
        let mut found = Chains { grid, ranks: vec![ChainRank::MAX; NODES], steps: Vec::new() };
        run.set_base(grid);
        // With each kind of link come the ratings of its cycles, and of its chains if the ladder has any.
        let modes =
            [(Links::ONE_DIGIT, 65, Some(66)), (Links::IN_CELLS, 65, None), (Links::MIXED, 70, Some(70))];
        for (mode, (links, of_cycles, of_chains)) in modes.into_iter().enumerate() {
            for start in grid.open_nodes().filter(|&start| near.has(Claim::new(start, true))) {
                let strong = homes(start)
                    .into_iter()
                    .zip(links.strong)
                    .filter(|&((unit, bit), is_allowed)| is_allowed && has_one(grid.0[unit] & !bit));
                let partners: Vec<(usize, usize)> =
                    strong.map(|((unit, bit), _)| (first_member(unit, grid.0[unit] & !bit), unit)).collect();
                let rank = |base: usize, length: u16, which: u64| {
                    let rating = (base + tenths_for_length(length.into())) as u64;
                    rating << 48 | u64::from(length) << 32 | (mode as u64) << 16 | (start as u64) << 2 | which
                };
                let is_refuted = |node: usize| of_chains.is_some() && refuted.has(Claim::new(node, true));
                let assumptions = [
                    (true, is_refuted(start) || !partners.is_empty()),
                    (false, partners.iter().any(|&(node, _)| is_refuted(node))),
                ];
                for (is_true, _) in assumptions.into_iter().filter(|&(_, is_promising)| is_promising) {
                    let assumption = Claim::new(start, is_true);
                    run.start(links, assumption);
                    self.follow(run);
                    if is_true {
                        found.add_cycles(run.trace(), links, &partners, |length| rank(of_cycles, length, 0));
                    }
                    if let Some((base, end)) = of_chains.zip(run.index_of(assumption.opposite())) {
                        let Record { size, claim, .. } = run.trace().records[end];
                        let step =
                            found.add(rank(base, size, 2 - u64::from(is_true)), size, removals(grid, claim));
                        step.into_iter().for_each(|step| step.add_branch(run.trace(), end));
                    }
                }
            }
        }
        let Chains { ranks, mut steps, .. } = found;
        steps.retain(|(rank, step)| step.removes.iter().any(|&node| ranks[usize::from(node)] == *rank));
        steps.sort_by_key(|&(rank, _)| rank);
        steps.iter_mut().for_each(|(_, step)| sort_removals(&mut step.removes, self.finder.scale));
        steps.into_iter().map(|(_, step)| step).collect()
    }
}

fn branching(search: &mut Search<'_, '_>, grid: &Units) -> Vec<InnerStep> {
    let mut is_removed = [false; NODES];
    let mut all = Vec::new();
    for found in search.steps(grid.open_nodes(), 0..UNITS) {
        let mut step = InnerStep::new(found.rank.length, removals(grid, found.conclusion));
        if step.removes.iter().any(|&node| !is_removed[usize::from(node)]) {
            step.removes.iter().for_each(|&node| is_removed[usize::from(node)] = true);
            search.branches(&found).into_iter().for_each(|(trace, end)| step.add_branch(trace, end));
            if matches!(found.rank.branching, Branching::Cell | Branching::House) {
                step.add_unit(found.source);
            }
            all.push(step);
        }
    }
    all
}

/// From the highest bits down: the rating, the length, the kind of links, the first node, and whether it is a cycle, a
/// chain from true or one from false.
type ChainRank = u64;

struct Chains<'a> {
    grid: &'a Units,
    /// That of the best step that removes each node.
    ranks: Vec<ChainRank>,
    steps: Vec<(ChainRank, InnerStep)>,
}

impl Chains<'_> {
    /// Keeps a step if it is the best so far for something that it removes. The caller then adds its branch.
    fn add(&mut self, rank: ChainRank, length: u16, removes: Vec<u16>) -> Option<&mut InnerStep> {
        removes.iter().any(|&node| rank < self.ranks[usize::from(node)]).then_some(())?;
        removes
            .iter()
            .for_each(|&node| self.ranks[usize::from(node)] = rank.min(self.ranks[usize::from(node)]));
        self.steps.push((rank, InnerStep::new(length.into(), removes)));
        self.steps.last_mut().map(|(_, step)| step)
    }

    /// A cycle goes on from a true node of the run to a strong partner of its start, which makes the start true again.
    fn add_cycles(
        &mut self,
        trace: Trace<'_>,
        links: Links,
        partners: &[(usize, usize)],
        rank: impl Fn(u16) -> ChainRank,
    ) {
        let mut path = Vec::new();
        for (index, last) in trace.records.iter().enumerate().skip(1).filter(|(_, last)| last.claim.is_true())
        {
            let closing = partners.iter().enumerate().filter_map(|(nth, &(partner, strong))| {
                let is_first = partners[..nth].iter().all(|&(other, _)| other != partner);
                let weak = shared_unit(last.claim.node(), partner)
                    .filter(|&unit| links.weak_in_cells || unit >= 81)?;
                (is_first && partner != last.claim.node()).then_some((weak / 81, partner, strong))
            });
            let mut closing: Vec<_> = closing.collect();
            closing.sort_unstable();
            for (_, partner, strong) in closing {
                path.clear();
                path.push(Claim::new(partner, false));
                trace.for_proof(index, |record| path.push(record.claim));
                if path[1..].contains(&path[0]) {
                    continue;
                }
                let removes = self.removed_by(&path);
                if let Some(step) = self.add(rank(last.size + 1), last.size + 1, removes) {
                    step.add_branch(trace, index);
                    step.identity = mixed(step.identity ^ partner as u64);
                    step.add_unit(strong);
                    path.chunks(2)
                        .filter_map(|link| shared_unit(link[0].node(), link[1].node()))
                        .for_each(|unit| step.add_unit(unit));
                }
            }
        }
    }

    /// The candidates outside the cells of a cycle that see a true and a false node of their digit.
    fn removed_by(&self, cycle: &[Claim]) -> Vec<u16> {
        let mut seen = [[0; 9]; 2];
        let mut inside = 0u128;
        let mut removed = Vec::new();
        for claim in cycle {
            let (cell, digit) = to_bits(claim.node());
            seen[usize::from(claim.is_true())][digit] |= peers(cell);
            inside |= 1 << cell;
        }
        for (digit, (by_false, by_true)) in seen[0].into_iter().zip(seen[1]).enumerate() {
            for cell in each(by_false & by_true & !inside).map(to_cell) {
                let cell = 9 * cell.row + cell.column;
                removed.extend((self.grid.0[cell] >> digit & 1 == 1).then_some((9 * cell + digit) as u16));
            }
        }
        removed
    }
}
