//! What follows from every candidate at once, one strong link further in each round.
//!
//! ```text
//! if_false[v] = for each strong partner p of v: p, and if_true[p]
//! if_true[v]  = for each other member w of v's groups: if_false[w]
//! ```
//!
//! Each is the set of the vertices that are then true. Only those with a strong link can be, so only they get a
//! bit. The second line is worked out for each group, as the bits that one member has and those that two have.

use std::ops::{BitAnd, BitOr, Not};

use super::graph::{GROUPS, Graph, Mode};

/// A bit for each vertex that has a strong link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Set<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Set<WORDS> {
    pub const EMPTY: Self = Set([0; WORDS]);

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        (self & other).0.iter().fold(0, |all, word| all | word) != 0
    }
}

impl<const WORDS: usize> BitOr for Set<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Set(std::array::from_fn(|nth| self.0[nth] | other.0[nth]))
    }
}

impl<const WORDS: usize> BitAnd for Set<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Set(std::array::from_fn(|nth| self.0[nth] & other.0[nth]))
    }
}

impl<const WORDS: usize> Not for Set<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Set(self.0.map(|word| !word))
    }
}

pub(super) struct Reach<'a, const WORDS: usize> {
    graph: &'a Graph<'a>,
    mode: Mode,
    /// The vertices that have a strong link.
    pub linked: &'a [usize],
    /// Each vertex's own bit. This and `if_true` end with an extra empty set, which a missing partner points to.
    pub own: Vec<Set<WORDS>>,
    /// The bits of each vertex's rivals.
    pub rivals: Vec<Set<WORDS>>,
    pub if_true: Vec<Set<WORDS>>,
    pub if_false: Vec<Set<WORDS>>,
    /// The most strong links that have been followed.
    pub links: usize,
}

impl<'a, const WORDS: usize> Reach<'a, WORDS> {
    pub fn new(graph: &'a Graph<'a>, mode: Mode, linked: &'a [usize]) -> Self {
        let empty = || vec![Set::EMPTY; graph.vertices.len() + 1];
        let mut reach = Reach {
            graph,
            mode,
            linked,
            own: empty(),
            rivals: empty(),
            if_true: empty(),
            if_false: empty(),
            links: 0,
        };
        for (bit, &vertex) in linked.iter().enumerate() {
            reach.own[vertex].0[bit / 64] = 1 << (bit % 64);
        }
        of_rivals(graph, mode, linked, &reach.own, &mut reach.rivals);
        reach
    }

    /// Says whether anything new has been reached.
    pub fn advance(&mut self) -> bool {
        let mut news = Set::EMPTY;
        for &vertex in self.linked {
            let partners = self.graph.vertices[vertex].partners[self.mode.strong()]
                .iter()
                .map(|&partner| usize::from(partner));
            let reached =
                partners.fold(Set::EMPTY, |all, partner| all | self.own[partner] | self.if_true[partner]);
            news = news | reached & !self.if_false[vertex];
            self.if_false[vertex] = reached;
        }
        if news != Set::EMPTY {
            of_rivals(self.graph, self.mode, self.linked, &self.if_false, &mut self.if_true);
            self.links += 1;
        }
        news != Set::EMPTY
    }

    /// The vertices that make one of their own rivals true.
    pub fn refuted(&self) -> impl Iterator<Item = usize> {
        (0..self.graph.vertices.len()).filter(|&vertex| self.if_true[vertex].meets(self.rivals[vertex]))
    }

    /// Whether the one being true makes the other true.
    pub fn leads_to(&self, vertex: usize, other: usize) -> bool {
        self.if_true[vertex].meets(self.own[other])
    }
}

/// Gives each vertex the union of its rivals' sets. Only those of the `linked` vertices are not empty.
fn of_rivals<const WORDS: usize>(
    graph: &Graph<'_>,
    mode: Mode,
    linked: &[usize],
    sets: &[Set<WORDS>],
    unions: &mut [Set<WORDS>],
) {
    let mut groups = [(Set::EMPTY, Set::EMPTY); GROUPS];
    let has_cells = mode.weak().contains(&0);
    for &vertex in linked {
        let set = sets[vertex];
        let [cell, houses @ ..] = graph.vertices[vertex].groups;
        for group in houses.into_iter().chain(has_cells.then_some(cell)) {
            let (once, twice) = &mut groups[usize::from(group)];
            *twice = *twice | *once & set;
            *once = *once | set;
        }
    }
    for ((vertex, &set), union) in graph.vertices.iter().zip(sets).zip(unions) {
        let merge = |all: (Set<WORDS>, Set<WORDS>), &group: &u16| {
            (all.0 | groups[usize::from(group)].0, all.1 | groups[usize::from(group)].1)
        };
        let (once, twice) = vertex.groups.iter().fold((Set::EMPTY, Set::EMPTY), merge);
        *union = twice | once & !set;
    }
}
