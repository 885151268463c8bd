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
        let is_new = (excluders[later] | 1 << later) & view.changed != 0;
        let others = before(later) & if is_new { view.open } else { view.changed };
        for earlier in each(if others == 0 { 0 } else { seeing_two(excluders[later]) & others }) {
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
            // Two of the base cells must see each other, and one of those two must be small.
            let is_small = |cell: usize| small >> cell & 1 == 1;
            let twins = match [last, second]
                .map(|cell| peers(cell) & if is_small(cell) { Cells::MAX } else { small })
            {
                [of_last, _] if of_last >> second & 1 == 1 => Cells::MAX,
                [of_last, of_second] => of_last | of_second,
            };
            // A new step has a base cell or an excluder that has changed.
            let firsts = view.open
                & twins
                & before(second)
                & match view.changed & (1 << last | 1 << second) {
                    0 => each(excluders & view.changed).fold(view.changed, |all, cell| all | peers(cell)),
                    _ => Cells::MAX,
                };
            if firsts == 0 {
                continue;
            }
            for first in each(seeing_two(excluders) & firsts) {
                let base = [first, second, last];
                let mut useful = 0;
                let mut digits = 0;
                let foreign = !(view.digits(first) | view.digits(second) | view.digits(last));
                for cell in each(excluders & peers(first)) {
                    let fits = view.digits(cell) & foreign == 0;
                    useful |= Cells::from(fits) << cell;
                    digits |= view.digits(cell) * Nine::from(fits);
                }
                if useful != 0 && !has_two_free_cells(view, base, digits) {
                    conclude(view, Technique::AlignedTriple, base, useful, offer)?;
                }
            }
        }
    }
    ControlFlow::Continue(())
}

/// A base cell is free if it has a digit that neither an excluder nor a base cell that it sees has. It cannot help to
/// remove anything from the other two, and whatever those could remove by themselves is gone already.
#[inline]
fn has_two_free_cells(view: &View, [a, b, c]: [usize; 3], of_excluders: Nine) -> bool {
    let seen = |cell: usize, other: usize| view.digits(other) * (peers(cell) >> other & 1) as Nine;
    let is_free = |[cell, one, other]: [usize; 3]| {
        view.digits(cell) & !(of_excluders | seen(cell, one) | seen(cell, other)) != 0
    };
    [[a, b, c], [b, a, c], [c, a, b]].map(|cells| u8::from(is_free(cells))).iter().sum::<u8>() > 1
}

#[inline]
fn conclude<const N: usize>(
    view: &View,
    technique: Technique,
    base: [usize; N],
    excluders: Cells,
    offer: &mut Offer<'_>,
) -> ControlFlow<()> {
    let all = base.map(|cell| view.digits(cell));
    let last = N - 1;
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
