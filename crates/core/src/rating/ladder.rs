//! The two ladders up to 7.5, above which [`forcing`](super::forcing) goes on. A solver takes a step of the first rung
//! that has one, and starts again from the first rung.

use std::ops::ControlFlow;

use super::board::Board;
use super::geometry::{HOUSE, has_several};
use super::scale::{Rating, Scale};
use super::step::{Offer, Step};
use super::technique::Technique::{self, *};
use super::view::View;
use super::{bug, chains, exclusion, intersections, links, loops, sets, singles, wings};

#[rustfmt::skip]
const SE: &[Technique] = &[
    LastCell, BoxSingle, LineSingle, DirectPointing, DirectHiddenPair, NakedSingle, DirectHiddenTriple,
    Pointing, Claiming, NakedPair, XWing, HiddenPair, NakedTriple, Swordfish, HiddenTriple,
    XyWing, XyzWing,
    UniqueRectangle, NakedQuad, Jellyfish, HiddenQuad,
    Bug,
    AlignedPair, XCycle, AlignedTriple,
];

#[rustfmt::skip]
const EXCHANGE: &[Technique] = &[
    LastCell, BoxSingle, LineSingle, DirectPointing, DirectHiddenPair, NakedSingle, DirectHiddenTriple,
    Pointing, Claiming, NakedPair, XWing, HiddenPair, NakedTriple, Swordfish, HiddenTriple,
    TwoStrongLinks, XyWing, XyzWing,
    UniqueRectangle, NakedQuad, Jellyfish, HiddenQuad,
    ThreeStrongLinks, WxyzWing, Bug, VwxyzWing,
    AlignedPair, XCycle, AlignedTriple,
];

/// Each rung is named by its simplest technique. Loops share that of the rectangle, and all chains that of the X-cycle.
pub(super) fn rungs(scale: Scale) -> &'static [Technique] {
    match scale {
        Scale::Se => SE,
        Scale::Exchange => EXCHANGE,
    }
}

/// Whether the rung and those before it end in one state, in whatever order their steps are taken. All its steps
/// may then be taken at once.
pub(super) fn is_closed(rung: Technique, scale: Scale) -> bool {
    rung == HiddenTriple || rung.least_rating() <= scale.closure()
}

/// Whether a direct technique adds nothing at the rating reached, since its removal and its single are both allowed.
pub(super) fn is_redundant(rung: Technique, reached: Rating) -> bool {
    match rung {
        DirectPointing => reached >= Pointing.least_rating(),
        DirectHiddenPair => reached >= HiddenPair.least_rating(),
        DirectHiddenTriple => reached >= HiddenTriple.least_rating(),
        _ => false,
    }
}

/// If a house has seven open cells or fewer, the cells outside a set of four form a smaller set. That one removes the
/// same candidates, and an earlier rung has already found it.
#[inline]
pub(super) fn has_room_for(rung: Technique, board: &Board) -> bool {
    match rung {
        NakedQuad | HiddenQuad => HOUSE.iter().any(|house| !has_several(house & !board.open)),
        Jellyfish => board
            .places
            .iter()
            .any(|&places| HOUSE[..9].iter().filter(|&house| house & places != 0).count() > 7),
        _ => true,
    }
}

pub(super) fn find(rung: Technique, view: &View, scale: Scale, is_explained: bool, offer: &mut Offer<'_>) {
    let _ = match rung {
        LastCell => singles::last_cell(view, offer),
        BoxSingle => singles::in_box(view, offer),
        LineSingle => singles::in_line(view, offer),
        NakedSingle => singles::naked(view, offer),
        DirectPointing => intersections::direct_pointing(view, offer),
        Pointing => intersections::pointing(view, offer),
        Claiming => intersections::claiming(view, offer),
        DirectHiddenPair => sets::direct::<2>(view, offer),
        DirectHiddenTriple => sets::direct::<3>(view, offer),
        NakedPair => sets::naked::<2>(view, offer),
        NakedTriple => sets::naked::<3>(view, offer),
        NakedQuad => sets::naked::<4>(view, offer),
        HiddenPair => sets::hidden::<2>(view, offer),
        HiddenTriple => sets::hidden::<3>(view, offer),
        HiddenQuad => sets::hidden::<4>(view, offer),
        XWing => sets::fish::<2>(view, offer),
        Swordfish => sets::fish::<3>(view, offer),
        Jellyfish => sets::fish::<4>(view, offer),
        TwoStrongLinks => links::find::<2>(view, offer),
        ThreeStrongLinks => links::find::<3>(view, offer),
        XyWing => wings::xy(view, offer),
        XyzWing => wings::xyz(view, offer),
        WxyzWing => wings::large::<4>(view, offer),
        VwxyzWing => wings::large::<5>(view, offer),
        UniqueRectangle | UniqueLoop => loops::find(view, scale, offer),
        Bug => bug::find(view, scale, offer),
        AlignedPair => exclusion::pair(view, offer),
        AlignedTriple => exclusion::triple(view, offer),
        XCycle | YCycle | XChain | Cycle | ForcingChain => chains::find(view, is_explained, offer),
        Nishio | MultipleChains | DynamicChains | DynamicChainsPlus | NestedChains => unreachable!("no rung"),
    };
}

/// The step that a rung takes: the first that it finds, or where its ratings vary, the first of the lowest.
pub(super) fn step(rung: Technique, view: &View, scale: Scale, is_explained: bool) -> Option<Step> {
    let takes_lowest =
        matches!(rung, TwoStrongLinks | ThreeStrongLinks | WxyzWing | VwxyzWing | UniqueRectangle);
    let mut best: Option<Step> = None;
    find(rung, view, scale, is_explained, &mut |step| {
        if best.as_ref().is_none_or(|best| (step.rating, step.rank) < (best.rating, best.rank)) {
            best = Some(step);
        }
        if takes_lowest { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    best
}
