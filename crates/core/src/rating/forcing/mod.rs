//! The top of the ladder: Nishio, and multiple, dynamic and nested forcing chains.
//!
//! ```text
//! units     the candidates, and claims about them
//! run       what follows from one assumption, in order, with the proof of each claim
//! patterns  what a run may try once nothing else follows
//! inner     whole rules that a nested run tries after those
//! steps     the steps that runs give, and which is the shortest
//! closure   what follows in any order, which tells which runs are needed
//! lanes     the same for an inner rule, with all assumptions at once
//! shortest  which units have the shortest multiple chains
//! ```

mod closure;
mod inner;
mod lanes;
mod patterns;
mod run;
mod shortest;
mod steps;
mod units;

use std::rc::Rc;

pub(super) use self::steps::Branching;

use self::closure::{Closures, Level};
use self::inner::{Cache, InnerStep};
use self::lanes::{Lanes, Strength};
use self::patterns::{Finder, Pattern};
use self::run::{NO_CAUSE, Run};
use self::steps::{Found, Search, Workspace};
use self::units::{UNITS, Units, to_bits};
use super::board::Board;
use super::geometry::{ALL_NINE, Cells, FIRST_ROW, HOUSE, each, peers};
use super::scale::{Rating, Scale, tenths_for_length};
use super::step::{Argument, Step};
use super::technique::Technique;
use crate::Kernel;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Rule {
    /// The cycles and forcing chains of the lower ladder. Here they are only an inner rule.
    Chains,
    Nishio,
    Multiple,
    Dynamic,
    /// Dynamic, with patterns and then these inner rules.
    Plus(&'static [Rule]),
}

const PLUS: Rule = Rule::Plus(&[]);
const NESTED_CHAINS: Rule = Rule::Plus(&[Rule::Chains]);
const NESTED_MULTIPLE: Rule = Rule::Plus(&[Rule::Chains, Rule::Multiple]);

impl Rule {
    fn has_patterns(self) -> bool {
        matches!(self, Rule::Plus(_))
    }
}

/// One level of the ladder.
#[derive(Clone, Copy)]
struct Rung {
    rule: Rule,
    technique: Technique,
    /// Its rating in tenths, before the length of a chain is added.
    base: u8,
    /// The closures that tell which runs it needs. Without any, it makes every run.
    level: Option<Level>,
}

impl Rung {
    const fn new(rule: Rule, technique: Technique, base: u8, level: Option<Level>) -> Rung {
        Rung { rule, technique, base, level }
    }

    const fn nested(inner_rules: &'static [Rule], base: u8, level: Option<Level>) -> Rung {
        Rung::new(Rule::Plus(inner_rules), Technique::NestedChains, base, level)
    }
}

/// The rungs of both scales.
const SHARED_RUNGS: [Rung; 7] = [
    Rung::new(Rule::Nishio, Technique::Nishio, 75, None),
    Rung::new(Rule::Multiple, Technique::MultipleChains, 80, None),
    Rung::new(Rule::Dynamic, Technique::DynamicChains, 85, Some(Level::Singles)),
    Rung::new(PLUS, Technique::DynamicChainsPlus, 90, Some(Level::Patterns)),
    Rung::new(NESTED_CHAINS, Technique::NestedChains, 95, Some(Level::Chains)),
    Rung::new(NESTED_MULTIPLE, Technique::NestedChains, 100, Some(Level::Multiple)),
    Rung::nested(&[Rule::Dynamic], 105, Some(Level::Dynamic)),
];
const TOP_SE_RUNGS: &[Rung] = &[Rung::nested(&[Rule::Dynamic, NESTED_CHAINS], 110, None)];
const TOP_EXCHANGE_RUNGS: &[Rung] = &[
    Rung::nested(&[PLUS], 105, None),
    Rung::nested(&[NESTED_CHAINS], 105, None),
    Rung::nested(&[NESTED_MULTIPLE], 105, None),
];

fn rungs(scale: Scale) -> impl Iterator<Item = Rung> {
    let top = match scale {
        Scale::Se => TOP_SE_RUNGS,
        Scale::Exchange => TOP_EXCHANGE_RUNGS,
    };
    SHARED_RUNGS.iter().chain(top).copied()
}

/// The loops that gain from a kernel's instructions.
pub(crate) enum Job<'a> {
    Follow(&'a mut Run),
    Close(&'a mut Lanes),
}

impl Job<'_> {
    #[inline(always)]
    pub fn run(self) {
        match self {
            Job::Follow(run) => run.follow(),
            Job::Close(lanes) => lanes.close(),
        }
    }
}

/// What all searches on one puzzle share.
struct Context<'a> {
    kernel: Kernel,
    should_stop: &'a dyn Fn() -> bool,
    finder: Finder,
    patterns: Vec<Pattern>,
    lanes: Lanes,
    cache: Cache,
    #[allow(clippy::vec_box, reason = "each is large, and is taken out and put back")]
    spaces: Vec<Box<Workspace>>,
}

impl Context<'_> {
    /// Whether the caller wants to stop. Every search then ends early, and its result is thrown away.
    fn is_stopped(&self) -> bool {
        (self.should_stop)()
    }

    fn follow(&self, run: &mut Run) {
        self.kernel.force(Job::Follow(run));
    }

    fn close_lanes(&mut self, grid: &Units, strength: Strength) -> &Lanes {
        self.lanes.load(grid, strength);
        self.kernel.force(Job::Close(&mut self.lanes));
        &self.lanes
    }

    fn take_workspace(&mut self) -> Box<Workspace> {
        self.spaces.pop().unwrap_or_else(Workspace::new)
    }

    /// Gives a run all the removals of the first family of patterns, or else of the first inner rule, that has any.
    fn remove_more(
        &mut self,
        grid: &Units,
        rule: Rule,
        run: &mut Run,
        used: &mut Vec<Rc<InnerStep>>,
    ) -> bool {
        let mut nodes = Vec::new();
        let mut has_removed = false;
        self.finder.find(grid, &run.copy, &mut self.patterns);
        for pattern in &self.patterns {
            pattern.nodes(self.finder.scale, &mut nodes);
            has_removed |= run.remove(&nodes, pattern.reasons.into_iter(), NO_CAUSE);
        }
        let Rule::Plus(inner_rules) = rule else { return has_removed };
        for &inner in inner_rules {
            if has_removed || self.is_stopped() {
                break;
            }
            for step in self.inner_steps(inner, &run.copy).iter() {
                let reasons = step.units().into_iter().map(|unit| (unit, ALL_NINE));
                if run.remove(&step.removes, reasons, used.len() as u32) {
                    used.push(Rc::clone(step));
                    has_removed = true;
                }
            }
        }
        has_removed
    }
}

/// Finds the steps of one puzzle, and keeps what it has learnt from each for the next.
pub(super) struct Forcing<'a> {
    context: Context<'a>,
    ceiling: Rating,
    /// The open cells for which the closures were made.
    closures: Option<(Cells, Closures)>,
    nishio: [NishioResult; 9],
}

/// The best step of Nishio for one digit. It stays right until the digit's places change.
#[derive(Default)]
struct NishioResult {
    places: Cells,
    best: Option<(Found, Step)>,
}

impl<'a> Forcing<'a> {
    pub fn new(
        scale: Scale,
        ceiling: Rating,
        kernel: Kernel,
        should_stop: &'a dyn Fn() -> bool,
    ) -> Forcing<'a> {
        let finder = Finder { scale, mostly_open: [0; 4] };
        let context = Context {
            kernel,
            should_stop,
            finder,
            patterns: Vec::new(),
            lanes: Lanes::new(),
            cache: Cache::default(),
            spaces: Vec::new(),
        };
        Forcing { context, ceiling, closures: None, nishio: Default::default() }
    }

    /// The step of the first rule that has any, on a board where the lower ladder has none. It may be above the ceiling.
    pub fn step(&mut self, board: &Board) -> Option<Step> {
        let grid = Units::of(board);
        let ceiling = self.ceiling;
        let is_mostly_open =
            |house: usize| u16::from((HOUSE[house] & board.open).count_ones() >= 5) << (house % 9);
        let [boxes, rows, columns] = [0, 9, 18].map(|first| (first..first + 9).map(is_mostly_open).sum());
        self.context.finder.mostly_open = [0, boxes, rows, columns];
        self.closures.take_if(|(open, _)| *open != board.open);
        self.closures.iter_mut().for_each(|(_, closures)| closures.shrink_to(&grid));

        let mut space = self.context.take_workspace();
        let mut within_reach = rungs(self.context.finder.scale)
            .take_while(|rung| rung.technique.least_rating().max(Rating(rung.base)) <= ceiling);
        let step = within_reach.find_map(|rung| self.best_step(rung, board, &grid, &mut space));
        self.context.spaces.push(space);
        if self.context.is_stopped() { None } else { step }
    }

    fn best_step(&mut self, rung: Rung, board: &Board, grid: &Units, space: &mut Workspace) -> Option<Step> {
        let Rung { rule, level, .. } = rung;
        let context = &mut self.context;
        if rule == Rule::Nishio {
            for (digit, known) in self.nishio.iter_mut().enumerate() {
                if known.places == board.places[digit] {
                    continue;
                }
                *known = NishioResult { places: board.places[digit], best: None };
                if has_dead_place(board.places[digit]) {
                    let nodes = grid.open_nodes().filter(|node| node % 9 == digit);
                    let mut search = Search::new(grid, rule, false, None, (context, space));
                    known.best = best(&mut search, nodes, Vec::new(), rung);
                }
            }
            let steps = self.nishio.iter().filter_map(|known| known.best.as_ref());
            return steps.min_by_key(|(found, _)| found.rank).map(|(_, step)| step.clone());
        }
        let units: Vec<usize> = match rule {
            _ if context.is_stopped() => Vec::new(),
            // It is quicker to learn that there is no such step than to look for the shortest.
            Rule::Multiple
                if self.closures.is_some()
                    && context.close_lanes(grid, Strength::Multiple).removed.is_empty() =>
            {
                Vec::new()
            }
            Rule::Multiple => context
                .close_lanes(grid, Strength::ShortestMultiple)
                .shortest
                .iter()
                .map(|&unit| unit.into())
                .collect(),
            _ => (0..UNITS).collect(),
        };
        if units.is_empty() {
            return None;
        }
        let closures = level.map(|level| {
            self.closures.get_or_insert_with(|| (board.open, Closures::new(grid))).1.at(level, context)
        });
        best(&mut Search::new(grid, rule, false, closures, (context, space)), grid.open_nodes(), units, rung)
            .map(|(_, step)| step)
    }
}

/// Whether a digit has a place that is in no template: no way to put the digit once in every house.
/// Nishio can refute only such a place.
fn has_dead_place(places: Cells) -> bool {
    /// Completes a template. It takes `unused` places where it can.
    fn complete(left: Cells, rows: &[Cells], unused: Cells) -> Option<Cells> {
        let Some((row, rows)) = rows.split_first() else { return Some(0) };
        let mut cells = each(left & row & unused).chain(each(left & row & !unused));
        cells.find_map(|cell| Some(complete(left & !peers(cell), rows, unused)? | 1 << cell))
    }
    let rows = Vec::from_iter(HOUSE[FIRST_ROW..][..9].iter().copied().filter(|row| row & places != 0));
    let mut unused = places;
    while let Some(cell) = each(unused).next() {
        match complete(places & !peers(cell), &rows, unused) {
            Some(way) => unused &= !way,
            None => return true,
        }
    }
    false
}

fn best(
    search: &mut Search<'_, '_>,
    nodes: impl Iterator<Item = usize> + Clone,
    units: Vec<usize>,
    Rung { technique, base, .. }: Rung,
) -> Option<(Found, Step)> {
    let found = *search.steps(nodes, units.into_iter()).first()?;
    let length = found.rank.length as usize;
    let (cell, digit) = to_bits(found.conclusion.node());
    let mut step = Step::new(technique, 0, 0, 0);
    step.rating = Rating::from_tenths(base + tenths_for_length(length) as u8).max(step.rating);
    if found.conclusion.is_true() {
        step.placed = Some((cell, digit));
    } else {
        step.removed[digit] = 1 << cell;
    }
    let branch = |(trace, end): (run::Trace<'_>, usize)| {
        let mut records = Vec::new();
        trace.for_proof(end, |record| records.push(record));
        // A proof that is a plain chain comes from its end.
        if trace.proofs.is_empty() {
            records.reverse();
        }
        Vec::from_iter(records.iter().map(|record| (to_bits(record.claim.node()), record.claim.is_true())))
    };
    let branches: Vec<Vec<_>> = search.branches(&found).into_iter().map(branch).collect();
    step.cells = branches.iter().flatten().fold(0, |cells, ((cell, _), _)| cells | 1 << cell);
    let branching = found.rank.branching;
    let inner_steps = search.inner_steps(&found).len();
    if branching == Branching::House {
        step.houses = 1 << (found.source / 9 - 9);
    }
    step.argument = Some(Box::new(Argument { branching, branches, inner_steps, length }));
    Some((found, step))
}
