//! The paths from one candidate, by a search in breadth that visits each true vertex once.

use std::ops::ControlFlow;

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
}

impl<'a> Paths<'a> {
    pub fn new(graph: &'a Graph<'a>, mode: Mode) -> Paths<'a> {
        Paths { graph, mode, visits: Vec::new(), is_seen: Vec::new() }
    }

    /// Shows `meet` each pair of a false vertex and the true one after it, within `most` strong links of `start`.
    /// It also gets the index of the visit that they follow.
    fn search(
        &mut self,
        start: usize,
        most: usize,
        mut meet: impl FnMut(&Self, usize, usize, usize) -> ControlFlow<()>,
    ) {
        self.visits.clear();
        self.visits.push(Visit { vertex: start, by: start, from: 0, links: 0 });
        self.is_seen.clear();
        self.is_seen.resize(self.graph.vertices.len(), false);
        self.is_seen[start] = true;
        let (graph, mut from) = (self.graph, 0);
        while let Some(&Visit { vertex, by: before, links, .. }) =
            self.visits.get(from).filter(|visit| visit.links < most)
        {
            for by in graph.rivals(vertex, self.mode).filter(|&by| by != before) {
                for next in graph.partners(by, self.mode) {
                    if meet(self, from, by, next).is_break() {
                        return;
                    }
                    if !std::mem::replace(&mut self.is_seen[next], true) {
                        self.visits.push(Visit { vertex: next, by, from, links: links + 1 });
                    }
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
        self.search(start, usize::MAX, |paths, from, by, next| {
            if !rivals.contains(&next) {
                return ControlFlow::Continue(());
            }
            found = [paths.path_to(from), vec![by, next, start]].concat();
            ControlFlow::Break(())
        });
        found
    }

    /// The cycles through `start` that have from two to `most` strong links, the shortest first, until `take` breaks.
    pub fn cycles(&mut self, start: usize, most: usize, mut take: impl FnMut(&[usize]) -> ControlFlow<()>) {
        self.search(start, most, |paths, from, by, next| match next == start && from > 0 {
            true => take(&[paths.path_to(from), vec![by]].concat()),
            false => ControlFlow::Continue(()),
        });
    }
}
