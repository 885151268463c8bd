//! The technique that players call BUG, the bivalue universal grave.
//!
//! A *grave* is a grid in which every open cell has two candidates, and every digit has two places or none in each
//! house. It cannot have exactly one solution. So if a grid would be a grave without some *extra* candidates, one of
//! those is true.

use std::ops::ControlFlow;

use super::board::Layers;
use super::geometry::{
    Cells, HOUSE, Nine, cells_of, common_peers, count, each, has_several, home, houses_around, ones,
};
use super::scale::Scale;
use super::sets::{choose, small};
use super::step::{Offer, Step};
use super::technique::Technique;
use super::view::View;

/// The largest naked set in which the extras are tried. A set of six rates 6.2.
const MAX_SET_SIZE: usize = 6;

/// The candidates without which the grid would be a grave, or `None` if no such candidates are found.
fn extras(view: &View, scale: Scale) -> Option<Layers> {
    let mut extras = [0; 9];
    let mut suspects = [0; 9];
    for (positions, house) in view.positions.iter().zip(HOUSE) {
        for digit in (0..9).filter(|&digit| !matches!(count(positions[digit]), 0 | 2)) {
            let crowded = Some(view.places[digit] & house & !view.pairs).filter(|&cells| cells != 0)?;
            suspects[digit] |= crowded;
            extras[digit] |= if has_several(crowded) { 0 } else { crowded };
        }
    }
    if scale == Scale::Exchange && suspects.iter().filter(|&&cells| cells != 0).count() == 1 {
        extras = suspects;
    }
    let left = |digit: usize| view.places[digit] & !extras[digit];
    let has_pairs =
        each(view.open).all(|cell| (0..9).filter(|&digit| left(digit) >> cell & 1 == 1).count() == 2);
    let is_even =
        || (0..9).all(|digit| HOUSE.iter().all(|house| matches!((left(digit) & house).count_ones(), 0 | 2)));
    (has_pairs && is_even()).then_some(extras)
}

pub(super) fn find(view: &View, scale: Scale, offer: &mut Offer<'_>) -> ControlFlow<()> {
    let Some(extras) = extras(view, scale) else { return ControlFlow::Continue(()) };
    let cells: Cells = extras.iter().fold(0, |all, cells| all | cells);
    let digits = (0..9).fold(0, |digits, digit| digits | Nine::from(extras[digit] != 0) << digit);
    let step = |harder: usize| Step::new(Technique::Bug, cells, digits, 0).harder_by(harder, 0);
    let all_but_extras = |kept: Nine| -> Layers {
        let others = view.candidates(!kept, cells);
        std::array::from_fn(|digit| others[digit] & !extras[digit])
    };
    if !has_several(cells) {
        return step(0).offer(all_but_extras(0), offer);
    }
    if count(digits) == 1 {
        step(1).offer(view.candidates(digits, common_peers(cells)), offer)?;
    }
    let houses = houses_around(cells);
    let shared = each(cells).fold(!digits, |shared, cell| shared & view.digits(cell));
    if cells.count_ones() == 2 && houses != 0 && count(shared) == 1 {
        step(1).offer(all_but_extras(shared), offer)?;
    }

    // The extras count as one cell of a naked set.
    if count(digits) <= 1 {
        return ControlFlow::Continue(());
    }
    let mut tries: Vec<(usize, usize)> = ones(houses)
        .flat_map(|house| (count(digits)..=MAX_SET_SIZE).map(move |size| (house, size)))
        .collect();
    tries.sort_by_key(|&(_, size)| if scale == Scale::Exchange { size } else { 0 });
    tries.into_iter().try_for_each(|(house, size)| {
        let sets = view.digits_in(house);
        let own = each(cells).fold(0, |own, cell| own | 1 << home(cell).places[house / 9]);
        choose(&sets, small(&sets, size) & !own, size - 1, (0, size), &mut |places, members| {
            let is_set = count(members) == size && digits & !members == 0;
            let victims = if is_set { HOUSE[house] & !cells & !cells_of(house, places) } else { 0 };
            step(size).offer(view.candidates(members, victims), offer)
        })
    })
}
