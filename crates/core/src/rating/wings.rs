//! Wings: a few cells of which one must hold a digit.

use std::ops::ControlFlow;

use super::board::Layers;
use super::geometry::{Cells, HOUSES, Nine, cells_of, common_peers, count, each, ones, peers};
use super::sets::{choose, small};
use super::step::{Offer, Step};
use super::technique::Technique::{self, *};
use super::view::View;

pub(super) fn xy(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    around(view, XyWing, view.pairs, offer)
}

pub(super) fn xyz(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    around(view, XyzWing, view.triples, offer)
}

/// A pivot, and two cells with two candidates that it sees.
#[inline]
fn around(view: &View, technique: Technique, pivots: Cells, offer: &mut Offer<'_>) -> ControlFlow<()> {
    for pivot in each(pivots) {
        let own = view.digits(pivot);
        // The cells that have one of the pivot's digits, and those that have two.
        let (once, twice) = ones(own).fold((0, 0), |(once, twice), digit| {
            (once | view.places[digit], twice | once & view.places[digit])
        });
        let mut wings = peers(pivot) & view.pairs & if technique == XyWing { once & !twice } else { twice };
        while wings & wings.wrapping_sub(1) != 0 {
            let first = wings.trailing_zeros() as usize;
            wings &= wings - 1;
            for second in each(wings) {
                let a = view.digits(first);
                let b = view.digits(second);
                if a == b || a & b == 0 || count(own | a | b) != 3 {
                    continue;
                }
                let z = (a & b).trailing_zeros() as usize;
                let cells = 1 << pivot | 1 << first | 1 << second;
                let victims = view.places[z]
                    & peers(first)
                    & peers(second)
                    & if own & a & b == 0 { !0 } else { peers(pivot) };
                if victims != 0 {
                    Step::new(technique, cells, own | a | b, 0)
                        .hinging_on(1 << pivot)
                        .offer(view.candidates(a & b, victims), offer)?;
                }
            }
        }
    }
    ControlFlow::Continue(())
}

/// `N - 1` cells of a house with `N` digits, and a cell with two of those.
pub(super) fn large<const N: usize>(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    (0..HOUSES).try_for_each(|house| {
        let sets = view.digits_in(house);
        choose(&sets, small(&sets, N), N - 1, (0, N), &mut |places, digits| {
            let cells = cells_of(house, places);
            let tips = if count(digits) == N { view.pairs & !view.cells_with(!digits) & !cells } else { 0 };
            each(tips).try_for_each(|tip| {
                let Some(removed) = removals(view, cells, digits, tip) else {
                    return ControlFlow::Continue(());
                };
                let (technique, harder) = match (N, ones(places).map(|nth| count(sets[nth])).max()) {
                    (4, most) => (WxyzWing, usize::from(most == Some(3))),
                    (_, Some(3)) => (VwxyzWing, 2),
                    (_, most) => (VwxyzWing, usize::from(most != Some(5))),
                };
                // Of equally hard steps, the one that removes most is taken.
                let rank = u32::MAX - removed.iter().map(|cells| cells.count_ones()).sum::<u32>();
                Step::new(technique, cells | 1 << tip, digits, 0)
                    .hinging_on(1 << tip)
                    .harder_by(harder, rank)
                    .offer(removed, offer)
            })
        })
    })
}

/// What a large wing removes. It is `None` unless, for one of the tip's digits, the tip sees all of the `cells`
/// that have it.
fn removals(view: &View, cells: Cells, digits: Nine, tip: usize) -> Option<Layers> {
    let own = view.digits(tip);
    let linked = ones(own)
        .filter(|&digit| view.places[digit] & cells & !peers(tip) == 0)
        .fold(0, |linked, digit| linked | 1 << digit);
    if linked == 0 {
        return None;
    }
    let used = if linked == own { digits } else { own & !linked };
    let all = cells | 1 << tip;
    let mut removed = [0; 9];
    for digit in ones(used) {
        removed[digit] = view.places[digit] & common_peers(view.places[digit] & all) & !all;
    }
    Some(removed)
}
