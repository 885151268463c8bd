//! Pointing and claiming: a digit whose places in one house all lie in another.

use std::ops::{ControlFlow, Range};

use super::geometry::{BOXES, Cells, HOUSE, LINES, count, has_several, home, member, ones};
use super::step::{Offer, Step};
use super::technique::Technique;
use super::view::View;

/// Visits each digit that has several places in one of `houses`, all within another: the two houses, the digit and
/// those places.
#[inline]
fn locked(
    view: &View,
    houses: Range<usize>,
    mut visit: impl FnMut(usize, usize, usize, Cells) -> ControlFlow<()>,
) -> ControlFlow<()> {
    for house in houses {
        let few = (0..9).fold(0u16, |few, digit| {
            few | u16::from(matches!(count(view.positions[house][digit]), 2 | 3)) << digit
        });
        for digit in ones(few) {
            let cells = view.places[digit] & HOUSE[house];
            let others = home(member(house, view.positions[house][digit].trailing_zeros() as usize))
                .houses
                .map(usize::from);
            for other in others.into_iter().filter(|&other| other != house && cells & !HOUSE[other] == 0) {
                visit(house, other, digit, cells)?;
            }
        }
    }
    ControlFlow::Continue(())
}

pub(super) fn direct_pointing(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    locked(view, BOXES, |house, line, digit, cells| {
        let mut struck = view.places[digit] & HOUSE[line] & !cells;
        while struck != 0 {
            let other = HOUSE[usize::from(home(struck.trailing_zeros() as usize).houses[0])];
            let left = view.places[digit] & other & !HOUSE[line];
            if left != 0 && !has_several(left) {
                offer(
                    Step::new(Technique::DirectPointing, cells, 1 << digit, 1 << house)
                        .placing(left.trailing_zeros() as usize, digit),
                )?;
            }
            struck &= !other;
        }
        ControlFlow::Continue(())
    })
}

pub(super) fn pointing(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    removals(view, Technique::Pointing, BOXES, offer)
}

pub(super) fn claiming(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    removals(view, Technique::Claiming, LINES, offer)
}

fn removals(
    view: &View,
    technique: Technique,
    houses: Range<usize>,
    offer: &mut Offer<'_>,
) -> ControlFlow<()> {
    locked(view, houses, |house, other, digit, cells| {
        Step::new(technique, cells, 1 << digit, 1 << house)
            .offer(view.candidates(1 << digit, HOUSE[other] & !cells), offer)
    })
}
