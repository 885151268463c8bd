//! Aligned pair and triple exclusion: the ways to fill some *base* cells, less those that empty an *excluder*.

use std::ops::ControlFlow;

use super::geometry::{BITS, Cells, Nine, each, has_several, ones, peers};
use super::step::{Offer, Step};
use super::technique::Technique;
use super::view::View;

/// The cells that see at least two of the excluders.
fn seeing_two(excluders: Cells) -> Cells {
    each(excluders).fold((0, 0), |(once, twice), cell| (once | peers(cell), twice | once & peers(cell))).1
}

/// The cells that come before this one in reading order.
fn before(cell: usize) -> Cells {
    (1 << cell) - 1
}

pub(super) fn pair(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    // An excluder that lacks the digits of either base cell excludes nothing.
    let mut excluders = [0; BITS];
    for later in each(view.open) {
        excluders[later] = peers(later) & view.pairs & view.cells_with(view.digits(later));
        for earlier in each(seeing_two(excluders[later]) & view.open & before(later)) {
            let shared = excluders[earlier] & excluders[later];
            if has_several(shared) {
                conclude(view, Technique::AlignedPair, [earlier, later], shared, offer)?;
            }
        }
    }
    ControlFlow::Continue(())
}

pub(super) fn triple(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    let small = view.pairs | view.triples;
    for last in each(view.open) {
        for second in each(seeing_two(peers(last) & small) & view.open & before(last)) {
            let excluders = peers(last) & peers(second) & small;
            for first in each(seeing_two(excluders) & view.open & before(second)) {
                let (base, cells) = ([first, second, last], 1 << first | 1 << second | 1 << last);
                if each(cells & small).any(|cell| peers(cell) & cells != 0) {
                    let foreign = !(view.digits(first) | view.digits(second) | view.digits(last));
                    let excluders = excluders & peers(first) & !view.cells_with(foreign);
                    conclude(view, Technique::AlignedTriple, base, excluders, offer)?;
                }
            }
        }
    }
    ControlFlow::Continue(())
}

#[inline]
fn conclude<const N: usize>(
    view: &View,
    technique: Technique,
    base: [usize; N],
    excluders: Cells,
    offer: &mut Offer<'_>,
) -> ControlFlow<()> {
    let (all, last) = (base.map(|cell| view.digits(cell)), N - 1);
    let sees = |a: usize, b: usize| peers(base[a]) >> base[b] & 1 == 1;
    let mut possible = [0; N];
    // For each way to fill all but the last cell, the digits that are left for that one.
    let seconds = |first: usize| if N == 2 { 1 } else { all[1] & !(Nine::from(sees(0, 1)) << first) };
    for (first, second) in
        ones(all[0]).flat_map(|first| ones(seconds(first)).map(move |second| (first, second)))
    {
        let (first, second): (Nine, Nine) = (1 << first, if N == 2 { 0 } else { 1 << second });
        let mut left =
            all[last] & !if sees(0, last) { first } else { 0 } & !if sees(1, last) { second } else { 0 };
        for rest in each(excluders).map(|cell| view.digits(cell) & !(first | second)) {
            left &= if rest == 0 {
                0
            } else if rest.is_power_of_two() {
                !rest
            } else {
                !0
            };
        }
        if left != 0 {
            possible[0] |= first;
            possible[1] |= second;
            possible[last] |= left;
        }
        if possible == all {
            return ControlFlow::Continue(());
        }
    }
    let mut removed = [0; 9];
    (0..N).for_each(|nth| ones(all[nth] & !possible[nth]).for_each(|digit| removed[digit] |= 1 << base[nth]));
    Step::new(technique, base.iter().fold(0, |cells, cell| cells | 1 << cell), 0, 0)
        .hinging_on(excluders)
        .offer(removed, offer)
}
