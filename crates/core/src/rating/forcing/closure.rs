//! All that follows from each candidate being true, without the order in which it follows.
//!
//! That tells whether a rule has a step, and which runs are worth making. A closure only grows as the grid loses
//! candidates and as the rule gets stronger, so each is carried over from the step before and from the rule below.

use super::Context;
use super::lanes::Strength;
use super::units::{Claim, Claims, NODES, Units, first_member, for_each_bit, has_several, homes, members};

/// What a closure uses. It may find a little more than the runs of its rule do, but never less.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Singles,
    Patterns,
    Chains,
    Multiple,
    Dynamic,
}

const LEVELS: [Level; 5] = [Level::Singles, Level::Patterns, Level::Chains, Level::Multiple, Level::Dynamic];

#[derive(Clone)]
pub(super) struct Closure {
    copy: Units,
    /// It may have claims about candidates that the grid has lost since.
    pub claims: Claims,
    pub is_contradicted: bool,
}

/// The false claims in a word of claims.
const FALSE_CLAIMS: u64 = 0x5555_5555_5555_5555;

impl Closure {
    /// Erases the nodes, and all that singles then rule out. That empties the list.
    fn erase(&mut self, nodes: &mut Vec<u16>) {
        while let Some(node) = nodes.pop().map(usize::from) {
            if self.claims.has(Claim::new(node, false)) || self.is_contradicted {
                continue;
            }
            self.claims.insert(Claim::new(node, false));
            self.copy.erase(node);
            for (unit, _) in homes(node) {
                let left = self.copy.0[unit];
                self.is_contradicted |= left == 0;
                if left != 0 && !has_several(left) {
                    self.place(first_member(unit, left), nodes);
                }
            }
        }
    }

    #[inline]
    fn place(&mut self, node: usize, rivals: &mut Vec<u16>) {
        if !self.claims.has(Claim::new(node, true)) {
            self.claims.insert(Claim::new(node, true));
            self.copy.rivals(node).for_each(|rival| rivals.push(rival as u16));
        }
    }

    /// Takes over what a weaker closure has erased, and says whether any of that is new.
    fn catch_up(&mut self, weaker: &Closure, nodes: &mut Vec<u16>) -> bool {
        self.is_contradicted |= weaker.is_contradicted;
        if self.is_contradicted {
            return false;
        }
        let news =
            weaker.claims.0.iter().zip(&self.claims.0).map(|(theirs, own)| theirs & !own & FALSE_CLAIMS);
        for_each_bit(news, |claim| nodes.push(claim as u16 / 2));
        let has_news = !nodes.is_empty();
        self.erase(nodes);
        has_news
    }

    /// Goes on from a closure under singles. No pattern has had anything to remove from the grid `before`.
    fn complete(&mut self, level: Level, mut before: Units, context: &mut Context<'_>, nodes: &mut Vec<u16>) {
        while level != Level::Singles && !self.is_contradicted && !context.is_stopped() {
            context.finder.find(&before, &self.copy, &mut context.patterns);
            let removals = context.patterns.iter().flat_map(|pattern| pattern.removes);
            nodes.extend(removals.flat_map(|(unit, places)| members(unit, places)).map(|node| node as u16));
            if nodes.is_empty() {
                let strength = match level {
                    Level::Singles | Level::Patterns => return,
                    Level::Chains => Strength::Chains,
                    Level::Multiple => Strength::Multiple,
                    Level::Dynamic => Strength::Dynamic,
                };
                nodes.extend_from_slice(&context.close_lanes(&self.copy, strength).removed);
                if nodes.is_empty() {
                    return;
                }
                before = self.copy.clone();
            }
            self.erase(nodes);
        }
    }
}

/// The closures of one puzzle. They last until a digit is placed.
pub(super) struct Closures {
    /// What the grid itself has lost since then.
    grid: Closure,
    /// For each level, the closure of each node that has been asked for.
    levels: [Vec<Option<Box<Closure>>>; LEVELS.len()],
    /// How many levels are up to date.
    fresh: usize,
}

impl Closures {
    pub fn new(grid: &Units) -> Closures {
        let grid = Closure { copy: grid.clone(), claims: Claims::NONE, is_contradicted: false };
        Closures { grid, levels: Default::default(), fresh: 0 }
    }

    /// Takes note of a grid that has only lost candidates.
    pub fn shrink_to(&mut self, grid: &Units) {
        for (cell, (old, new)) in self.grid.copy.cells().iter().zip(grid.cells()).enumerate() {
            members(cell, old & !new).for_each(|node| self.grid.claims.insert(Claim::new(node, false)));
        }
        self.grid.copy = grid.clone();
        self.fresh = 0;
    }

    /// The closure of each of the grid's candidates, by its node.
    pub fn at(&mut self, level: Level, context: &mut Context<'_>) -> &[Option<Box<Closure>>] {
        let mut nodes = Vec::new();
        while self.fresh <= level as usize {
            let (below, rest) = self.levels.split_at_mut(self.fresh);
            rest[0].resize(NODES, None);
            for node in self.grid.copy.open_nodes() {
                let weaker = below.last().and_then(|below| below[node].as_deref()).unwrap_or(&self.grid);
                let is_new = rest[0][node].is_none();
                let own = rest[0][node].get_or_insert_with(|| Box::new(weaker.clone()));
                if is_new && below.is_empty() {
                    own.place(node, &mut nodes);
                    own.erase(&mut nodes);
                }
                let before = (self.fresh > 0)
                    .then(|| if is_new && self.fresh == 1 { &self.grid.copy } else { &own.copy }.clone());
                if (is_new || own.catch_up(weaker, &mut nodes))
                    && let Some(before) = before
                {
                    own.complete(LEVELS[self.fresh], before, context, &mut nodes);
                }
            }
            self.fresh += 1;
        }
        &self.levels[level as usize]
    }
}
