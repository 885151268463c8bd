//! Cycles and forcing chains.
//!
//! [`reach`] tells how short the shortest chain is, and where a cycle could remove anything. Only then does
//! [`paths`] look for that cycle, or for the chain's nodes if someone wants to read them.

mod graph;
mod paths;
mod reach;

use std::ops::ControlFlow;

use self::graph::{Graph, Mode};
use self::paths::Paths;
use self::reach::{Reach, Set};
use super::board::Layers;
use super::geometry::{each, peers};
use super::scale::{Rating, tenths_for_length};
use super::step::{Offer, Step};
use super::technique::Technique;
use super::view::View;

/// Offers only the step that is to be taken. Its path is left out unless it `is_explained`.
pub(super) fn find(view: &View, is_explained: bool, offer: &mut Offer<'_>) -> ControlFlow<()> {
    // A new chain needs a new strong link.
    let has_new_pair = view.pairs & view.changed != 0;
    let has_new_link = view.newly_linked != 0;
    if !has_new_pair && !has_new_link {
        return ControlFlow::Continue(());
    }
    let mut search = Search { graph: &Graph::of(view), is_explained, best: None };
    for (mode, is_new) in [(Mode::X, has_new_link), (Mode::Y, has_new_pair), (Mode::Mixed, true)] {
        let graph = search.graph;
        if !is_new || search.most_links(cycle_technique(mode)) == 0 {
            continue;
        }
        let linked: Vec<usize> = (0..graph.vertices.len())
            .filter(|&vertex| mode != Mode::X || view.newly_linked >> graph.vertices[vertex].digit & 1 == 1)
            .filter(|&vertex| graph.partners(vertex, mode).next().is_some())
            .collect();
        // A set needs a bit for each linked vertex. Twelve words have room for all 729 candidates.
        match linked.len() {
            ..=64 => search.run(Reach::<1>::new(graph, mode, &linked), mode),
            65..=128 => search.run(Reach::<2>::new(graph, mode, &linked), mode),
            129..=256 => search.run(Reach::<4>::new(graph, mode, &linked), mode),
            _ => search.run(Reach::<12>::new(graph, mode, &linked), mode),
        }
    }
    search.best.map_or(ControlFlow::Continue(()), offer)
}

/// The technique of a mode's forcing chains, if the ladder has one.
fn chain_technique(mode: Mode) -> Option<Technique> {
    match mode {
        Mode::X => Some(Technique::XChain),
        Mode::Y => None,
        Mode::Mixed => Some(Technique::ForcingChain),
    }
}

fn cycle_technique(mode: Mode) -> Technique {
    match mode {
        Mode::X => Technique::XCycle,
        Mode::Y => Technique::YCycle,
        Mode::Mixed => Technique::Cycle,
    }
}

fn step_of(technique: Technique, nodes: usize) -> Step {
    Step::new(technique, 0, 0, 0).harder_by(tenths_for_length(nodes), nodes as u32)
}

struct Search<'a> {
    graph: &'a Graph<'a>,
    is_explained: bool,
    best: Option<Step>,
}

impl Search<'_> {
    fn improves(&self, technique: Technique, nodes: usize) -> bool {
        let rating = Rating::from_tenths(technique.least_rating().0 + tenths_for_length(nodes) as u8);
        self.best.as_ref().is_none_or(|best| (rating, nodes as u32) < (best.rating, best.rank))
    }

    /// The most strong links with which a cycle would be better than the best step so far.
    fn most_links(&self, technique: Technique) -> usize {
        match self.best {
            Some(_) => (2..).take_while(|links| self.improves(technique, 2 * links)).last().unwrap_or(0),
            None => usize::MAX,
        }
    }

    fn run<const WORDS: usize>(&mut self, mut reach: Reach<'_, WORDS>, mode: Mode) {
        let mut chain = chain_technique(mode);
        let cycle = cycle_technique(mode);
        while reach.links < self.most_links(cycle) && reach.advance() {
            if let Some(technique) = chain
                && let Some(refuted) = self.first_refuted(&reach, mode)
            {
                self.take_chain(technique, refuted, 2 * reach.links + 2, mode);
                // Any later chain would be longer.
                chain = None;
                if mode == Mode::Mixed {
                    // Only a cycle that is this chain without its ends could be shorter.
                    if !reach.refuted().any(|vertex| self.has_ring(&reach, vertex)) {
                        return;
                    }
                    break;
                }
            }
        }
        // What a cycle removes is refuted by a part of it, and so leads to all of it.
        let near = reach.refuted().fold(Set::EMPTY, |near, vertex| near | reach.if_true[vertex]);
        let mut paths = None;
        for &start in
            reach.linked.iter().filter(|&&start| near.meets(reach.own[start]) && reach.leads_to(start, start))
        {
            let paths = paths.get_or_insert_with(|| Paths::new(self.graph, mode));
            let most = self.most_links(cycle);
            paths.cycles(
                start,
                most,
                |vertex| reach.leads_to(vertex, start),
                |path| self.take_cycle(cycle, path),
            );
        }
    }

    /// The refuted vertex that comes first in reading order. A chain that also proves a strong partner of its vertex
    /// true counts as being at whichever of the two comes first.
    fn first_refuted<const WORDS: usize>(&self, reach: &Reach<'_, WORDS>, mode: Mode) -> Option<usize> {
        reach.refuted().min_by_key(|&vertex| {
            let proven = self
                .graph
                .partners(vertex, mode)
                .filter(|&partner| reach.if_true[vertex].meets(reach.own[partner]));
            proven.fold(vertex, usize::min)
        })
    }

    /// Whether a chain joins two cells that see each other and this vertex, and have its digit.
    fn has_ring<const WORDS: usize>(&self, reach: &Reach<'_, WORDS>, vertex: usize) -> bool {
        let (cell, digit) = self.graph.vertices[vertex].node();
        let rivals = self.graph.view.places[digit] & peers(cell);
        each(rivals).any(|first| {
            let reached = reach.if_false[self.graph.vertex_of((first, digit))];
            each(rivals & peers(first))
                .any(|last| reached.meets(reach.own[self.graph.vertex_of((last, digit))]))
        })
    }

    fn take_chain(&mut self, technique: Technique, refuted: usize, nodes: usize, mode: Mode) {
        if self.improves(technique, nodes) {
            let (cell, digit) = self.graph.vertices[refuted].node();
            let mut removed = [0; 9];
            removed[digit] = 1 << cell;
            let path =
                if self.is_explained { Paths::new(self.graph, mode).refutation(refuted) } else { Vec::new() };
            self.keep(step_of(technique, nodes), &path, removed);
        }
    }

    /// Breaks once no later cycle of the same search can be better.
    fn take_cycle(&mut self, technique: Technique, path: &[usize]) -> ControlFlow<()> {
        let mut seen = [[0; 9]; 2];
        let mut inside = 0;
        for (nth, (cell, digit)) in path.iter().map(|&vertex| self.graph.vertices[vertex].node()).enumerate()
        {
            seen[nth % 2][digit] |= peers(cell);
            inside |= 1 << cell;
        }
        let removed: Layers = std::array::from_fn(|digit| {
            self.graph.view.places[digit] & seen[0][digit] & seen[1][digit] & !inside
        });
        if removed == [0; 9] {
            return ControlFlow::Continue(());
        }
        self.keep(step_of(technique, path.len()), path, removed);
        ControlFlow::Break(())
    }

    fn keep(&mut self, step: Step, path: &[usize], removed: Layers) {
        let path: Vec<_> = path.iter().map(|&vertex| self.graph.vertices[vertex].node()).collect();
        let cells = path.iter().fold(0, |cells, (cell, _)| cells | 1 << cell);
        self.best = Some(Step { cells, path, removed, ..step });
    }
}
