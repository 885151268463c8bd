//! Which units have the shortest multiple chains, found without making any run.
//!
//! Nothing is erased there, so a branch is a shortest path. What follows from every candidate is worked out at once, one
//! strong link further in each round. A claim that first follows in round `r` has a branch of `2r + 1` records if it is
//! true, and one more if it is false.

use super::lanes::{Lanes, Set};
use super::units::for_each_bit;

/// The candidates that one makes true, and those that it makes false.
type Reach<const WORDS: usize> = [Set<WORDS>; 2];

#[inline(always)]
fn both<const WORDS: usize>(
    one: Reach<WORDS>,
    other: Reach<WORDS>,
    join: impl Fn(Set<WORDS>, Set<WORDS>) -> Set<WORDS>,
) -> Reach<WORDS> {
    [join(one[0], other[0]), join(one[1], other[1])]
}

impl Lanes {
    /// Lists in `shortest` those of the `allowed` units whose best step is as short as any. The grid must have no forcing
    /// chain, so that no branch is its assumption alone.
    #[inline(always)]
    pub(super) fn find_shortest<const WORDS: usize>(&mut self) {
        let len = self.nodes.len();
        let none = [Set::<WORDS>::NONE; 2];
        let mut rounds = Vec::with_capacity(12 * len);
        rounds.resize(len, none);
        rounds.iter_mut().enumerate().for_each(|(own, reach)| reach[0].insert(own));
        for members in self.units() {
            let all = members.iter().fold(Set::NONE, |all, &own| all.or(rounds[usize::from(own)][0]));
            for &own in members {
                let [itself, rivals] = &mut rounds[usize::from(own)];
                *rivals = rivals.or(all.without(*itself));
            }
        }
        let mut best = usize::MAX;
        let mut shortest = Vec::new();
        let mut if_false = vec![none; len];
        let mut known = vec![none; self.ends.len()];
        for round in (1..).take_while(|&round| round < len) {
            if 2 * round + 3 > best || !self.advance(&mut rounds, &mut if_false) {
                break;
            }
            let latest = &rounds[round * len..];
            for (((members, known), &unit), &is_allowed) in
                self.units().zip(&mut known).zip(&self.numbers).zip(&self.allowed)
            {
                // One branch ends in this round, and the shortest of the others can take only its share of the rest.
                let share = best.saturating_sub(2 * round + 1) / (members.len() - 1);
                if !is_allowed || share < 2 {
                    continue;
                }
                let early = &rounds[((share - 1) / 2).min(round) * len..];
                let mut common = [Set::ALL; 2];
                let mut near = none;
                for &own in members {
                    common = both(common, latest[usize::from(own)], Set::and);
                    near = both(near, early[usize::from(own)], Set::or);
                }
                let news = both(both(common, std::mem::replace(known, common), Set::without), near, Set::and);
                if news[0].or(news[1]).is_empty() {
                    continue;
                }
                for (is_false, claims) in news.into_iter().enumerate() {
                    for_each_bit(claims.0, |claim| {
                        let lacks = |own: u16, earlier: usize| {
                            !rounds[earlier * len + usize::from(own)][is_false].has(claim)
                        };
                        let links: usize = members
                            .iter()
                            .map(|&own| (0..round).filter(|&earlier| lacks(own, earlier)).count())
                            .sum();
                        let length = 2 * links + (1 + is_false) * members.len();
                        if length < best {
                            best = length;
                            shortest.clear();
                        }
                        shortest.extend((length == best).then_some(unit));
                    });
                }
            }
        }
        shortest.dedup();
        self.shortest = shortest;
    }

    /// Adds a round, and says whether anything new follows in it.
    #[inline(always)]
    fn advance<const WORDS: usize>(
        &self,
        rounds: &mut Vec<Reach<WORDS>>,
        if_false: &mut [Reach<WORDS>],
    ) -> bool {
        let start = rounds.len();
        let none = [Set::NONE; 2];
        rounds.extend_from_within(start - self.nodes.len()..);
        let latest = &mut rounds[start..];
        let mut news = none;
        for members in self.units().take_while(|members| members.len() == 2) {
            for [own, other] in
                [[members[0], members[1]], [members[1], members[0]]].map(|pair| pair.map(usize::from))
            {
                news = both(news, both(latest[other], if_false[own], Set::without), Set::or);
                if_false[own] = both(if_false[own], latest[other], Set::or);
            }
        }
        for members in self.units() {
            let mut once = none;
            let mut twice = none;
            for &own in members {
                let reach = if_false[usize::from(own)];
                twice = both(twice, both(once, reach, Set::and), Set::or);
                once = both(once, reach, Set::or);
            }
            for own in members.iter().map(|&own| usize::from(own)) {
                latest[own] =
                    both(both(latest[own], twice, Set::or), both(once, if_false[own], Set::without), Set::or);
            }
        }
        !news[0].or(news[1]).is_empty()
    }
}
