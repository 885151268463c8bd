//! Naked sets, hidden sets and fish. Each is `N` of nine sets that have only `N` members between them.

use std::ops::ControlFlow;

use super::geometry::{FIRST_COLUMN, FIRST_ROW, HOUSE, HOUSES, Nine, cells_of, count, member, ones};
use super::step::{Offer, Step};
use super::technique::Technique::*;
use super::view::View;

/// Visits each choice of `len` of the `eligible` sets whose union with `start` has at most `most` members. `visit`
/// gets a bit for each chosen set, and that union.
#[inline]
pub(super) fn choose(
    sets: &[Nine; 9],
    eligible: Nine,
    len: usize,
    (start, most): (Nine, usize),
    visit: &mut impl FnMut(Nine, Nine) -> ControlFlow<()>,
) -> ControlFlow<()> {
    fn extend(
        sets: &[Nine; 9],
        mut rest: Nine,
        left: usize,
        (chosen, members): (Nine, Nine),
        most: usize,
        visit: &mut impl FnMut(Nine, Nine) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        while count(rest) >= left {
            let nth = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            let chosen = chosen | 1 << nth;
            let members = members | sets[nth];
            match left {
                _ if count(members) > most => {}
                1 => visit(chosen, members)?,
                _ => extend(sets, rest, left - 1, (chosen, members), most, visit)?,
            }
        }
        ControlFlow::Continue(())
    }
    match len {
        0 => visit(0, start),
        _ if count(eligible) < len => ControlFlow::Continue(()),
        _ => extend(sets, eligible, len, (0, start), most, visit),
    }
}

/// A bit for each set that has from two to `most` members.
#[inline]
pub(super) fn small(sets: &[Nine; 9], most: usize) -> Nine {
    (0..9).fold(0, |small, nth| small | Nine::from((2..=most).contains(&count(sets[nth]))) << nth)
}

/// Visits each `N` sets that have only `N` members between them, if some other set has one of those to lose.
#[inline]
fn closed<const N: usize>(
    sets: &[Nine; 9],
    mut visit: impl FnMut(Nine, Nine) -> ControlFlow<()>,
) -> ControlFlow<()> {
    choose(sets, small(sets, N), N, (0, N), &mut |chosen, members| {
        let others =
            (0..9).fold(0, |others, nth| others | if chosen >> nth & 1 == 0 { sets[nth] } else { 0 });
        if others & members == 0 { ControlFlow::Continue(()) } else { visit(chosen, members) }
    })
}

/// The number of sets that are not empty. Where those are few, the ones left over by a pattern form a pattern too,
/// which an earlier rung has found.
#[inline]
fn in_use(sets: &[Nine; 9]) -> usize {
    sets.iter().filter(|&&set| set != 0).count()
}

pub(super) fn naked<const N: usize>(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    (0..HOUSES).filter(|&house| in_use(&view.positions[house]) >= 2 * N).try_for_each(|house| {
        closed::<N>(&view.digits_in(house), |places, digits| {
            let cells = cells_of(house, places);
            let step = Step::new([NakedPair, NakedTriple, NakedQuad][N - 2], cells, digits, 1 << house);
            step.offer(view.candidates(digits, HOUSE[house] & !cells), offer)
        })
    })
}

pub(super) fn hidden<const N: usize>(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    (0..HOUSES).filter(|&house| in_use(&view.positions[house]) > 2 * N).try_for_each(|house| {
        closed::<N>(&view.positions[house], |digits, places| {
            let cells = cells_of(house, places);
            Step::new([HiddenPair, HiddenTriple, HiddenQuad][N - 2], cells, digits, 1 << house)
                .offer(view.candidates(!digits, cells), offer)
        })
    })
}

/// A hidden set that is used only to place another digit of its house.
pub(super) fn direct<const N: usize>(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    (0..HOUSES).try_for_each(|house| {
        let positions = &view.positions[house];
        closed::<N>(positions, |digits, places| {
            let is_left_one =
                |&digit: &usize| positions[digit] & places != 0 && count(positions[digit] & !places) == 1;
            (0..9).filter(is_left_one).try_for_each(|digit| {
                let step = Step::new(
                    [DirectHiddenPair, DirectHiddenTriple][N - 2],
                    cells_of(house, places),
                    digits,
                    1 << house,
                );
                offer(
                    step.placing(
                        member(house, (positions[digit] & !places).trailing_zeros() as usize),
                        digit,
                    ),
                )
            })
        })
    })
}

pub(super) fn fish<const N: usize>(view: &View, offer: &mut Offer<'_>) -> ControlFlow<()> {
    for (bases, covers) in [(FIRST_COLUMN, FIRST_ROW), (FIRST_ROW, FIRST_COLUMN)] {
        for digit in 0..9 {
            let lines: [Nine; 9] = std::array::from_fn(|line| view.positions[bases + line][digit]);
            if in_use(&lines) < 2 * N {
                continue;
            }
            closed::<N>(&lines, |chosen, crossing| {
                let all = |first: usize, lines: Nine| {
                    ones(lines).fold(0, |cells, line| cells | HOUSE[first + line])
                };
                let cells = all(bases, chosen) & view.places[digit];
                let houses = u32::from(chosen) << bases;
                let step = Step::new([XWing, Swordfish, Jellyfish][N - 2], cells, 1 << digit, houses);
                step.offer(view.candidates(1 << digit, all(covers, crossing) & !cells), offer)
            })?;
        }
    }
    ControlFlow::Continue(())
}
