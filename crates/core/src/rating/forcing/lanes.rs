//! What follows from every candidate of a grid at once. Each assumption has a bit of its own in every set.
//!
//! That leaves out the order in which things follow, and so tells only which candidates a rule removes, and not how.

use super::units::{Claim, Claims, NODES, UNITS, Units, for_each_bit, has_several};

/// Which steps to look for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strength {
    /// A candidate leads to its own opposite, while nothing is erased.
    Chains,
    /// Also: all members of a unit lead to the same.
    Multiple,
    /// Only which units have the [shortest](super::shortest) such step.
    ShortestMultiple,
    /// Both, where false nodes are erased.
    Dynamic,
}

/// A grid's open candidates, numbered without gaps, and what has been found for them.
pub(crate) struct Lanes {
    strength: Strength,
    pub(super) nodes: Vec<u16>,
    /// The numbers of the members of each unit that has several, and where each unit ends among them.
    members: Vec<u16>,
    pub(super) ends: Vec<u16>,
    /// Which unit each of those is, and whether multiple chains may branch on it.
    pub(super) numbers: Vec<u16>,
    pub(super) allowed: Vec<bool>,
    pub(super) shortest: Vec<u16>,
    /// The candidates that lead to a contradiction, and those that all members of some unit make false.
    pub(super) removed: Vec<u16>,
    /// For chains, the true claims that follow from such a candidate. Only those can be on a cycle that removes anything.
    pub(super) near: Claims,
}

#[derive(Clone, Copy)]
pub(super) struct Set<const WORDS: usize>(pub [u64; WORDS]);

impl<const WORDS: usize> Set<WORDS> {
    pub(super) const NONE: Self = Set([0; WORDS]);
    pub(super) const ALL: Self = Set([u64::MAX; WORDS]);

    #[inline(always)]
    fn with(mut self, other: Self, both: impl Fn(u64, u64) -> u64) -> Self {
        for nth in 0..WORDS {
            self.0[nth] = both(self.0[nth], other.0[nth]);
        }
        self
    }

    #[inline(always)]
    pub(super) fn or(self, other: Self) -> Self {
        self.with(other, |own, other| own | other)
    }

    #[inline(always)]
    pub(super) fn and(self, other: Self) -> Self {
        self.with(other, |own, other| own & other)
    }

    #[inline(always)]
    pub(super) fn without(self, other: Self) -> Self {
        self.with(other, |own, other| own & !other)
    }

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub(super) fn has(&self, bit: usize) -> bool {
        self.0[bit / 64 % WORDS] >> (bit % 64) & 1 == 1
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, bit: usize) {
        self.0[bit / 64 % WORDS] |= 1 << (bit % 64);
    }
}

/// The assumptions under which a candidate is true, and those under which it is false.
#[derive(Clone, Copy)]
struct Assumptions<const WORDS: usize> {
    if_true: Set<WORDS>,
    if_false: Set<WORDS>,
}

impl Lanes {
    pub(super) fn new() -> Lanes {
        let (nodes, members, ends, numbers, allowed, shortest, removed) = Default::default();
        Lanes {
            strength: Strength::Chains,
            nodes,
            members,
            ends,
            numbers,
            allowed,
            shortest,
            removed,
            near: Claims::NONE,
        }
    }

    pub(super) fn load(&mut self, grid: &Units, strength: Strength) {
        let mut numbers = [0; NODES];
        self.strength = strength;
        [
            &mut self.nodes,
            &mut self.members,
            &mut self.ends,
            &mut self.numbers,
            &mut self.shortest,
            &mut self.removed,
        ]
        .into_iter()
        .for_each(Vec::clear);
        self.allowed.clear();
        for node in grid.open_nodes() {
            numbers[node] = self.nodes.len() as u16;
            self.nodes.push(node as u16);
        }
        // Units of one size come together, which makes the loops over their members easy to predict.
        let mut by_size = [[0u16; UNITS]; 10];
        let mut counts = [0; 10];
        for (unit, &places) in grid.0.iter().enumerate() {
            let size = crate::rating::geometry::count(places);
            by_size[size][counts[size]] = unit as u16;
            counts[size] += usize::from(has_several(places));
        }
        for (units, count) in by_size.iter().zip(counts) {
            for &unit in &units[..count] {
                self.members.extend(grid.members(unit.into()).map(|node| numbers[node]));
                self.ends.push(self.members.len() as u16);
                if strength == Strength::ShortestMultiple {
                    self.numbers.push(unit);
                    self.allowed.push(grid.allows_multiple(unit.into()));
                }
            }
        }
    }

    #[inline(always)]
    pub(crate) fn close(&mut self) {
        match self.nodes.len() {
            ..=128 => self.close_in::<2>(),
            129..=256 => self.close_in::<4>(),
            _ => self.close_in::<12>(),
        }
    }

    #[inline(always)]
    pub(super) fn units(&self) -> impl Iterator<Item = &[u16]> {
        self.ends
            .iter()
            .scan(0, |start, &end| Some(&self.members[std::mem::replace(start, end.into())..end.into()]))
    }

    #[inline(always)]
    fn close_in<const WORDS: usize>(&mut self) {
        if self.strength == Strength::ShortestMultiple {
            return self.find_shortest::<WORDS>();
        }
        let mut assumptions =
            vec![Assumptions::<WORDS> { if_true: Set::NONE, if_false: Set::NONE }; self.nodes.len()];
        assumptions.iter_mut().enumerate().for_each(|(own, when)| when.if_true.insert(own));
        let mut removed = Set::NONE;
        if self.strength == Strength::Dynamic {
            while self.sweep_erasing(&mut assumptions, &mut removed) {}
        } else {
            while self.sweep(&mut assumptions) {}
            removed = assumptions.iter().fold(removed, |all, when| all.or(when.if_true.and(when.if_false)));
        }
        if self.strength == Strength::Chains {
            self.near = Claims::NONE;
            if !removed.is_empty() {
                for (when, &node) in assumptions.iter().zip(&self.nodes) {
                    if !when.if_true.and(removed).is_empty() {
                        self.near.insert(Claim::new(node.into(), true));
                    }
                }
            }
        } else if removed.is_empty() {
            // While nothing is erased, one candidate makes another false exactly if that one makes it false.
            if self.strength == Strength::Dynamic {
                transpose(&mut assumptions);
            }
            for members in self.units() {
                removed = removed.or(members
                    .iter()
                    .fold(Set::ALL, |all, &own| all.and(assumptions[usize::from(own)].if_false)));
            }
        }
        for_each_bit(removed.0, |own| self.removed.extend(self.nodes.get(own)));
    }

    /// Says whether anything has become true.
    #[inline(always)]
    fn sweep<const WORDS: usize>(&self, assumptions: &mut [Assumptions<WORDS>]) -> bool {
        let mut news = Set::NONE;
        for members in self.units() {
            if let &[one, other] = members {
                let [a, b] = [assumptions[usize::from(one)], assumptions[usize::from(other)]];
                let a_true = a.if_true.or(b.if_false);
                let b_true = b.if_true.or(a.if_false);
                news = news.or(a_true.without(a.if_true)).or(b_true.without(b.if_true));
                assumptions[usize::from(one)] = Assumptions { if_true: a_true, if_false: b_true };
                assumptions[usize::from(other)] = Assumptions { if_true: b_true, if_false: a_true };
                news = news.or(b_true.without(a.if_false)).or(a_true.without(b.if_false));
                continue;
            }
            let mut once = Set::NONE;
            let mut twice = Set::NONE;
            for &own in members {
                let if_true = assumptions[usize::from(own)].if_true;
                twice = twice.or(once.and(if_true));
                once = once.or(if_true);
            }
            for &own in members {
                let when = &mut assumptions[usize::from(own)];
                let more = twice.or(once.without(when.if_true));
                news = news.or(more.without(when.if_false));
                when.if_false = when.if_false.or(more);
            }
        }
        !news.is_empty()
    }

    /// Says whether anything new follows from an assumption that is not `contradicted`.
    #[inline(always)]
    fn sweep_erasing<const WORDS: usize>(
        &self,
        assumptions: &mut [Assumptions<WORDS>],
        contradicted: &mut Set<WORDS>,
    ) -> bool {
        let mut news = Set::NONE;
        for members in self.units() {
            let mut is_settled = Set::NONE;
            let mut once = Set::NONE;
            let mut twice = Set::NONE;
            let mut clashes = Set::NONE;
            for &own in members {
                let Assumptions { if_true, if_false } = assumptions[usize::from(own)];
                clashes = clashes.or(is_settled.and(if_true));
                is_settled = is_settled.or(if_true);
                twice = twice.or(once.without(if_false));
                once = once.or(Set::ALL.without(if_false));
            }
            *contradicted = contradicted.or(clashes).or(Set::ALL.without(once));
            // Either a member is true and others are left, or just one is left and is not known to be true.
            news = news.or(is_settled.and(twice)).or(once.without(twice.or(is_settled)));
            for &own in members {
                let Assumptions { if_true, if_false } = assumptions[usize::from(own)];
                assumptions[usize::from(own)] = Assumptions {
                    if_true: if_true.or(Set::ALL.without(twice.or(if_false))),
                    if_false: if_false.or(is_settled.without(if_true)),
                };
            }
        }
        !news.without(*contradicted).is_empty()
    }
}

/// Gives each candidate the candidates that it makes false, in place of those that make it false.
#[inline(always)]
fn transpose<const WORDS: usize>(assumptions: &mut [Assumptions<WORDS>]) {
    assumptions.iter_mut().for_each(|when| when.if_true = std::mem::replace(&mut when.if_false, Set::NONE));
    for own in 0..assumptions.len() {
        for_each_bit(assumptions[own].if_true.0, |assumption| assumptions[assumption].if_false.insert(own));
    }
}
