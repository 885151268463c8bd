//! Singles, one at a time. A batch takes them in [`lanes`](super::lanes) instead.

use std::ops::ControlFlow;

use super::geometry::{BOXES, HOUSE, HOUSES, LINES, count, each, has_several, member};
use super::step::{Offer, Step};
use super::technique::Technique;
use super::view::View;

pub(super) fn last_cell(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    hidden(
        view,
        Technique::LastCell,
        (0..HOUSES).filter(|&house| !has_several(HOUSE[house] & view.open)),
        offer,
    )
}

pub(super) fn in_box(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    hidden(view, Technique::BoxSingle, BOXES, offer)
}

pub(super) fn in_line(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    hidden(view, Technique::LineSingle, LINES, offer)
}

fn hidden(
    view: &View,
    technique: Technique,
    houses: impl Iterator<Item = usize>,
    offer: &mut Offer<'_>,
) -> ControlFlow<()> {
    for house in houses {
        for (digit, &positions) in
            view.positions[house].iter().enumerate().filter(|(_, positions)| count(**positions) == 1)
        {
            let cell = member(house, positions.trailing_zeros() as usize);
            offer(Step::new(technique, 1 << cell, 1 << digit, 1 << house).placing(cell, digit))?;
        }
    }
    ControlFlow::Continue(())
}

pub(super) fn naked(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    each(view.open).filter(|&cell| count(view.digits(cell)) == 1).try_for_each(|cell| {
        let digits = view.digits(cell);
        offer(
            Step::new(Technique::NakedSingle, 1 << cell, digits, 0)
                .placing(cell, digits.trailing_zeros() as usize),
        )
    })
}
