//! The one vote by which content is recognised, so that a few ruined values never change how the rest is read.

use std::ops::Add;

/// Whether the part is more than half of the whole.
#[inline]
pub fn is_most<N: Copy + Add<Output = N> + PartialOrd>(part: N, whole: N) -> bool {
    part + part > whole
}

/// The same, but a tie counts for the part.
#[inline]
pub fn is_at_least_half<N: Copy + Add<Output = N> + PartialOrd>(part: N, whole: N) -> bool {
    part + part >= whole
}

/// Whether something applies to more than half of the items. It never does if there are none.
pub fn holds_for<T>(items: impl IntoIterator<Item = T>, mut applies: impl FnMut(T) -> bool) -> bool {
    let (part, whole) =
        items.into_iter().fold((0, 0), |(part, whole), item| (part + usize::from(applies(item)), whole + 1));
    is_most(part, whole)
}
