//! The paths from one candidate, by a breadth-first search that visits each true vertex once.

use std::ops::{ControlFlow, Range};

use super::graph::{Graph, Mode};

/// A true vertex, with the false one before it and the index of the true one before that.
#[derive(Clone, Copy)]
struct Visit {
    vertex: usize,
    by: usize,
    from: usize,
    links: usize,
}

pub(super) struct Paths<'a> {
    graph: &'a Graph<'a>,
    mode: Mode,
    visits: Vec<Visit>,
    is_seen: Vec<bool>,
    /// Each pair of a false vertex and the true one after it, for the vertices that have been visited.
    moves: Vec<(u16, u16)>,
    moves_of: Vec<Option<Range<u32>>>,
}

impl<'a> Paths<'a> {
    pub fn new(graph: &'a Graph<'a>, mode: Mode) -> Paths<'a> {
        let len = graph.vertices.len();
        let visits = Vec::with_capacity(len);
        let moves = Vec::with_capacity(len);
        Paths { graph, mode, visits, is_seen: vec![false; len], moves, moves_of: vec![None; len] }
    }

    fn moves_of(&mut self, vertex: usize) -> Range<u32> {
        let graph = self.graph;
        let moves = &mut self.moves;
        let mode = self.mode;
        let list = || {
            let first = moves.len() as u32;
            graph.rivals(vertex, mode).for_each(|by| {
                graph.partners(by, mode).for_each(|next| moves.push((by as u16, next as u16)))
            });
            first..moves.len() as u32
        };
        self.moves_of[vertex].get_or_insert_with(list).clone()
    }

    /// Shows `meet` each pair of a false vertex and the true one after it, within `most` strong links of `start`.
    /// It also gets the index of the visit that they follow. It visits only what `is_useful`.
    fn search(
        &mut self,
        start: usize,
        most: usize,
        is_useful: impl Fn(usize) -> bool,
        mut meet: impl FnMut(&Self, usize, usize, usize) -> ControlFlow<()>,
    ) {
        self.visits.drain(..).for_each(|visit| self.is_seen[visit.vertex] = false);
        self.visits.push(Visit { vertex: start, by: start, from: 0, links: 0 });
        self.is_seen[start] = true;
        let mut from = 0;
        while let Some(&Visit { vertex, by: before, links, .. }) =
            self.visits.get(from).filter(|visit| visit.links < most)
        {
            for nth in self.moves_of(vertex) {
                let (by, next) = self.moves[nth as usize];
                let by = usize::from(by);
                let next = usize::from(next);
                if by != before && meet(self, from, by, next).is_break() {
                    return;
                }
                if by != before && !self.is_seen[next] && is_useful(next) {
                    self.is_seen[next] = true;
                    self.visits.push(Visit { vertex: next, by, from, links: links + 1 });
                }
            }
            from += 1;
        }
    }

    /// From the start to a visit, true and false in turn.
    fn path_to(&self, mut index: usize) -> Vec<usize> {
        let mut path = Vec::new();
        while index > 0 {
            path.extend([self.visits[index].vertex, self.visits[index].by]);
            index = self.visits[index].from;
        }
        path.push(self.visits[0].vertex);
        path.reverse();
        path
    }

    /// A shortest path from "it is true" to "it is false", with both ends.
    pub fn refutation(&mut self, start: usize) -> Vec<usize> {
        let (rivals, mut found): (Vec<usize>, _) =
            (self.graph.rivals(start, self.mode).collect(), Vec::new());
        self.search(
            start,
            usize::MAX,
            |_| true,
            |paths, from, by, next| {
                if !rivals.contains(&next) {
                    return ControlFlow::Continue(());
                }
                found = [paths.path_to(from), vec![by, next, start]].concat();
                ControlFlow::Break(())
            },
        );
        found
    }

    /// The cycles through `start` that have from two to `most` strong links, the shortest first, until `take` breaks.
    pub fn cycles(
        &mut self,
        start: usize,
        most: usize,
        leads_back: impl Fn(usize) -> bool,
        mut take: impl FnMut(&[usize]) -> ControlFlow<()>,
    ) {
        self.search(start, most, leads_back, |paths, from, by, next| match next == start && from > 0 {
            true => take(&[paths.path_to(from), vec![by]].concat()),
            false => ControlFlow::Continue(()),
        });
    }
}
