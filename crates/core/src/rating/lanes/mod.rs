//! The lower rungs on one board in each lane, with all instances of a technique at once.
//!
//! The order of these steps changes nothing, and no lane affects another.

// Indices run over several arrays in step, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

mod houses;
pub(super) mod layout;
mod sets;
mod singles;

pub(super) use self::houses::alone;
use self::houses::is_empty;
use self::layout::Sets;
use self::sets::SetKind;
use self::singles::{Allowed, Lanes, direct_pointing};
use super::board::{Board, Layers, from_bands};
use super::scale::Rating;
use super::technique::Technique::{self, *};
use crate::Batch;
use crate::solver::cells::{ALL, Cells, any, givens};
use crate::solver::words::Words;

/// A board, and the rating that its puzzle has reached so far.
pub(crate) struct RatedBoard {
    pub(super) board: Board,
    /// The techniques up to this rating may be used.
    pub(super) rating: Rating,
    /// Whether the last deduction found a step for it.
    pub(super) has_step: bool,
}

/// A board with the digits that are placed on it, so that a contradiction shows.
#[derive(Clone, Copy)]
pub(crate) struct TrialBoard {
    pub(super) board: Board,
    pub(super) placed: Layers,
}

/// What a kernel is asked to do.
pub(crate) enum Deduction<'a, 'c> {
    /// Gives the nth board the candidates of the puzzle at the nth index.
    Start { puzzles: Batch<'a>, indices: &'a [usize], rated_boards: &'a mut [&'c mut RatedBoard] },
    /// Takes the singles and intersections that each board's rating allows, until none is left.
    Settle(&'a mut [&'c mut RatedBoard]),
    /// Looks for the steps of a rung that [is swept](is_swept). No earlier rung may have any.
    Sweep { rung: Technique, takes_steps: bool, rated_boards: &'a mut [&'c mut RatedBoard] },
    /// Places each candidate in a copy of the trial, follows the singles, and notes those that end in a contradiction.
    Refute { trial: &'a TrialBoard, candidates: &'a [(u8, u8)], refuted: &'a mut Layers },
}

/// Whether [`Deduction::Settle`] takes the rung's steps.
pub(super) fn is_settled(rung: Technique) -> bool {
    matches!(rung, LastCell | BoxSingle | LineSingle | NakedSingle | Pointing | Claiming)
}

/// Whether [`Deduction::Sweep`] finds the rung's steps.
pub(super) fn is_swept(rung: Technique) -> bool {
    rung == DirectPointing || set_of(rung).is_some()
}

/// The kind and the size of the sets that a rung looks for, if it does.
fn set_of(rung: Technique) -> Option<(SetKind, usize)> {
    Some(match rung {
        DirectHiddenPair => (SetKind::Direct, 2),
        DirectHiddenTriple => (SetKind::Direct, 3),
        NakedPair => (SetKind::Naked, 2),
        NakedTriple => (SetKind::Naked, 3),
        NakedQuad => (SetKind::Naked, 4),
        HiddenPair => (SetKind::Hidden, 2),
        HiddenTriple => (SetKind::Hidden, 3),
        HiddenQuad => (SetKind::Hidden, 4),
        XWing => (SetKind::Fish, 2),
        Swordfish => (SetKind::Fish, 3),
        Jellyfish => (SetKind::Fish, 4),
        _ => return None,
    })
}

#[inline(always)]
pub(crate) fn run<W: Words>(deduction: Deduction<'_, '_>) {
    match deduction {
        Deduction::Start { puzzles, indices, rated_boards } => {
            for (indices, rated_boards) in indices.chunks(W::LANES).zip(rated_boards.chunks_mut(W::LANES)) {
                start::<W>(puzzles, indices, rated_boards);
            }
        }
        Deduction::Settle(rated_boards) => {
            for rated_boards in rated_boards.chunks_mut(W::LANES) {
                settle::<W>(rated_boards);
            }
        }
        Deduction::Sweep { rung, takes_steps, rated_boards } => {
            for rated_boards in rated_boards.chunks_mut(W::LANES) {
                sweep::<W>(rung, takes_steps, rated_boards);
            }
        }
        Deduction::Refute { trial, candidates, refuted } => {
            for candidates in candidates.chunks(W::LANES) {
                refute::<W>(trial, candidates, refuted);
            }
        }
    }
}

#[inline(always)]
fn start<W: Words>(puzzles: Batch<'_>, indices: &[usize], rated_boards: &mut [&mut RatedBoard]) {
    let mut planes = [[W::splat(0); 3]; 4];
    let mut cells = [[W::splat(0); 3]; 9];
    for (lane, &index) in indices.iter().enumerate() {
        let bits = W::bit_planes(puzzles.array(index), puzzles.symbols().zero());
        for (vector, word) in planes.as_flattened_mut().iter_mut().zip(bits.as_flattened()) {
            *vector.lane(lane) = *word;
        }
    }
    for band in 0..3 {
        let (digits, _) = givens(&planes, band);
        for digit in 0..9 {
            cells[digit][band] = digits[digit];
        }
    }
    let mut lanes = Lanes::filled_with(ALL);
    for digit in 0..9 {
        lanes.place(digit, cells[digit]);
    }
    for (lane, rated) in rated_boards.iter_mut().enumerate() {
        store(&mut lanes, lane, &mut rated.board);
    }
}

#[inline(always)]
fn settle<W: Words>(rated_boards: &mut [&mut RatedBoard]) {
    let none = W::splat(0);
    let mut lanes = Lanes::filled_with(0);
    let mut allowed = Allowed { boxes: none, lines: none, naked: none, pointing: none, claiming: none };
    for (lane, rated) in rated_boards.iter().enumerate() {
        load(&mut lanes, lane, &rated.board);
        allow(&mut allowed, lane, rated.rating);
    }
    lanes.take_singles(&allowed);
    while !is_empty(allowed.pointing) && lanes.take_intersections(&allowed) {
        lanes.take_singles(&allowed);
    }
    for (lane, rated) in rated_boards.iter_mut().enumerate() {
        rated.has_step = store(&mut lanes, lane, &mut rated.board);
    }
}

#[inline(always)]
fn sweep<W: Words>(rung: Technique, takes_steps: bool, rated_boards: &mut [&mut RatedBoard]) {
    let mut lanes = Lanes::filled_with(0);
    for (lane, rated) in rated_boards.iter().enumerate() {
        load(&mut lanes, lane, &rated.board);
    }
    let mut struck: Sets<W> = lanes.places;
    match set_of(rung) {
        Some((kind, size)) => struck = sets::struck(&lanes.places, kind, size),
        None => {
            for cells in &mut struck {
                *cells = direct_pointing(*cells);
            }
        }
    }
    let mut lost = W::splat(0);
    for digit in 0..9 {
        lost = lost.or(any(struck[digit]));
        for band in 0..3 {
            lanes.places[digit][band] = lanes.places[digit][band].without(struck[digit][band]);
        }
    }
    let unchanged = lost.zero_lanes();
    for (lane, rated) in rated_boards.iter_mut().enumerate() {
        rated.has_step = unchanged >> lane & 1 == 0;
        if rated.has_step && takes_steps {
            store(&mut lanes, lane, &mut rated.board);
        }
    }
}

/// This is never inlined: with vector instructions allowed, the compiler scatters the words, which is slower.
#[inline(never)]
fn load<W: Words>(lanes: &mut Lanes<W>, lane: usize, board: &Board) {
    let lane = lane % W::LANES;
    for band in 0..3 {
        *lanes.open[band].lane(lane) = (board.open >> (32 * band)) as u32;
        for digit in 0..9 {
            *lanes.places[digit][band].lane(lane) = (board.places[digit] >> (32 * band)) as u32;
        }
    }
}

#[inline(always)]
fn allow<W: Words>(allowed: &mut Allowed<W>, lane: usize, rating: Rating) {
    let allows = |technique: Technique| if rating >= technique.least_rating() { u32::MAX } else { 0 };
    *allowed.boxes.lane(lane) = allows(BoxSingle);
    *allowed.lines.lane(lane) = allows(LineSingle);
    *allowed.naked.lane(lane) = allows(NakedSingle);
    *allowed.pointing.lane(lane) = allows(Pointing);
    *allowed.claiming.lane(lane) = allows(Claiming);
}

/// Says whether the board has changed.
#[inline(never)]
fn store<W: Words>(lanes: &mut Lanes<W>, lane: usize, board: &mut Board) -> bool {
    let cells = |bands: &mut Cells<W>| from_bands(bands.each_mut().map(|band| *band.lane(lane % W::LANES)));
    let open = cells(&mut lanes.open);
    let mut changes = std::mem::replace(&mut board.open, open) ^ open;
    if open == 0 {
        return changes != 0;
    }
    for digit in 0..9 {
        let places = cells(&mut lanes.places[digit]) & open;
        changes |= std::mem::replace(&mut board.places[digit], places) ^ places;
    }
    changes != 0
}

#[inline(always)]
fn refute<W: Words>(trial: &TrialBoard, candidates: &[(u8, u8)], refuted: &mut Layers) {
    let none = W::splat(0);
    let all = W::splat(u32::MAX);
    let mut lanes = Lanes::filled_with(0);
    let mut tried = [[none; 3]; 9];
    for band in 0..3 {
        lanes.open[band] = W::splat((trial.board.open >> (32 * band)) as u32);
        for digit in 0..9 {
            lanes.places[digit][band] = W::splat((trial.board.places[digit] >> (32 * band)) as u32);
            lanes.placed[digit][band] = W::splat((trial.placed[digit] >> (32 * band)) as u32);
        }
    }
    for (lane, &(digit, cell)) in candidates.iter().enumerate() {
        *tried[usize::from(digit)][usize::from(cell / 32)].lane(lane) = 1 << (cell % 32);
    }
    for digit in 0..9 {
        lanes.place(digit, tried[digit]);
    }
    lanes.take_singles(&Allowed { boxes: all, lines: all, naked: all, pointing: none, claiming: none });
    let sound = lanes.contradictions().zero_lanes();
    for (lane, &(digit, cell)) in candidates.iter().enumerate() {
        refuted[usize::from(digit)] |= u128::from(sound >> lane & 1 == 0) << cell;
    }
}
