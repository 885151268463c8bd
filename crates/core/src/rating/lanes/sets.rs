//! Naked sets, hidden sets and fish, as one search in several [layouts](super::layout).
//!
//! ```text
//! for each choice of n sets that are not empty:
//!     in the groups where they have only n members between them, each of them owns those members
//! a member that some set owns is struck from every set that does not
//! ```
//!
//! No smaller set may be left, so two such choices share a member only if they strike the same.

use super::houses::is_empty;
use super::layout::{Sets, by_box, by_cell, by_column, by_line};
use crate::solver::cells::{ALL, all_but_first, rows_with};
use crate::solver::words::Words;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SetKind {
    Hidden,
    /// A hidden set, used only where it leaves another digit one place.
    Direct,
    Naked,
    Fish,
}

#[derive(Clone, Copy)]
enum HouseKind {
    Row,
    Column,
    Box,
}

/// The candidates that all sets of this kind and size remove.
#[inline(always)]
pub(super) fn struck<W: Words>(places: &Sets<W>, kind: SetKind, size: usize) -> Sets<W> {
    let mut all = [[W::splat(0); 3]; 9];
    let houses =
        &[HouseKind::Row, HouseKind::Column, HouseKind::Box][..if kind == SetKind::Fish { 2 } else { 3 }];
    for &house in houses {
        let mut sets = *places;
        arrange_houses(&mut sets, house);
        arrange_sets(&mut sets, kind);
        if strike(&mut sets, kind, size) {
            arrange_sets(&mut sets, kind);
            arrange_houses(&mut sets, house);
            for (all, struck) in all.as_flattened_mut().iter_mut().zip(sets.as_flattened()) {
                *all = all.or(*struck);
            }
        }
    }
    all
}

#[inline(always)]
fn arrange_houses<W: Words>(sets: &mut Sets<W>, house: HouseKind) {
    match house {
        HouseKind::Row => {}
        HouseKind::Column => by_column(sets),
        HouseKind::Box => by_box(sets),
    }
}

#[inline(always)]
fn arrange_sets<W: Words>(sets: &mut Sets<W>, kind: SetKind) {
    match kind {
        SetKind::Hidden | SetKind::Direct => {}
        SetKind::Naked => by_cell(sets),
        SetKind::Fish => by_line(sets),
    }
}

/// Leaves in each set only the members that are struck from it, and says whether any lane has one.
#[inline(always)]
fn strike<W: Words>(sets: &mut Sets<W>, kind: SetKind, size: usize) -> bool {
    let none = W::splat(0);
    let mut any = W::splat(0);
    for word in 0..3 {
        let mut usable = [none; 9];
        for nth in 0..9 {
            // An empty set counts as a full one, which is in no choice.
            usable[nth] = sets[nth][word].or(W::splat(ALL).without(rows_with(sets[nth][word])));
        }
        let owned = match size {
            2 => owned::<W, 2>(&usable),
            3 => owned::<W, 3>(&usable),
            _ => owned::<W, 4>(&usable),
        };
        let mut taken = none;
        for members in owned {
            taken = taken.or(members);
        }
        for nth in 0..9 {
            let mut struck = taken.without(owned[nth]);
            if kind == SetKind::Direct {
                let mut to_single = none;
                for members in owned {
                    let left = sets[nth][word].without(members);
                    to_single = to_single.or(members.without(rows_with(all_but_first(left))));
                }
                struck = struck.and(to_single);
            }
            sets[nth][word] = sets[nth][word].and(struck);
            any = any.or(sets[nth][word]);
        }
    }
    !is_empty(any)
}

/// The ways to choose four of nine. No other size has more.
const MAX_CHOICES: usize = 126;

/// Each way to choose `N` of nine, and the number of ways.
const fn choices<const N: usize>() -> ([[u8; N]; MAX_CHOICES], usize) {
    let mut choices = [[0; N]; MAX_CHOICES];
    let mut len = 0;
    let mut chosen = 0u32;
    while chosen < 1 << 9 {
        let mut rest = chosen;
        let mut nth = 0;
        while chosen.count_ones() == N as u32 && rest != 0 {
            choices[len][nth] = rest.trailing_zeros() as u8;
            rest &= rest - 1;
            nth += 1;
        }
        len += nth / N;
        chosen += 1;
    }
    (choices, len)
}

/// For each set, the members that it owns: those of a choice of `N` sets that have only `N` between them.
#[inline(always)]
fn owned<W: Words, const N: usize>(sets: &[W; 9]) -> [W; 9] {
    let (choices, len) = &const { choices::<N>() };
    let mut owned = [W::splat(0); 9];
    for choice in &choices[..*len] {
        let mut members = W::splat(0);
        for &nth in choice {
            members = members.or(sets[usize::from(nth)]);
        }
        let mut excess = members;
        for _ in 0..N {
            excess = all_but_first(excess);
        }
        let members = members.without(rows_with(excess));
        for &nth in choice {
            owned[usize::from(nth)] = owned[usize::from(nth)].or(members);
        }
    }
    owned
}
