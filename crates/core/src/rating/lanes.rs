//! Singles, pointing and claiming on one board in each lane, all instances at once, until none is left.
//!
//! Most of any solution is made of these, and the order in which they are taken changes nothing.
//! Nothing here branches on a board, and no lane affects another.

// Indices run over several arrays in step, which iterators would only obscure.
#![allow(clippy::needless_range_loop)]

use super::board::{Board, Layers, from_bands};
use super::scale::Rating;
use super::technique::Technique;
use crate::solver::cells::{
    ALL, Cells, PITCH, ROW, TRIADS, all_but_first, any, next_row, other_boxes, other_columns, rows_with,
};
use crate::solver::words::Words;

/// A board on its way up the ladder.
pub(crate) struct Climber {
    pub(super) board: Board,
    /// The techniques up to this rating may be used.
    pub(super) rating: Rating,
    /// Whether `board.places` still holds the givens, and not the candidates.
    pub(super) is_fresh: bool,
}

/// A board with the digits that are placed on it, so that a contradiction shows.
#[derive(Clone, Copy)]
pub(crate) struct Trial {
    pub(super) board: Board,
    pub(super) placed: Layers,
}

/// What a kernel is asked to do.
pub(crate) enum Job<'a, 'c> {
    /// Takes every step that each climber's rating allows.
    Settle(&'a mut [&'c mut Climber]),
    /// Places each candidate in a copy of the trial, follows the singles, and notes those that end in a contradiction.
    Refute { trial: &'a Trial, candidates: &'a [(u8, u8)], refuted: &'a mut Layers },
}

#[inline(always)]
pub(crate) fn run<W: Words>(job: Job<'_, '_>) {
    match job {
        Job::Settle(climbers) => {
            for climbers in climbers.chunks_mut(W::LANES) {
                settle::<W>(climbers);
            }
        }
        Job::Refute { trial, candidates, refuted } => {
            for candidates in candidates.chunks(W::LANES) {
                refute::<W>(trial, candidates, refuted);
            }
        }
    }
}

#[inline(always)]
fn settle<W: Words>(climbers: &mut [&mut Climber]) {
    let none = W::splat(0);
    let mut lanes = Lanes { places: [[none; 3]; 9], placed: [[none; 3]; 9], open: [none; 3] };
    let mut allowed = Allowed { boxes: none, lines: none, naked: none, pointing: none, claiming: none };
    let is_fresh = climbers[0].is_fresh;
    for (lane, climber) in climbers.iter().enumerate() {
        load(&mut lanes, &mut allowed, lane, climber);
    }
    if is_fresh {
        let givens = std::mem::replace(&mut lanes.places, [[W::splat(ALL); 3]; 9]);
        for digit in 0..9 {
            lanes.place(digit, givens[digit]);
        }
    }
    lanes.take_singles(&allowed);
    while !is_empty(allowed.pointing) && lanes.take_intersections(&allowed) {
        lanes.take_singles(&allowed);
    }
    for (lane, climber) in climbers.iter_mut().enumerate() {
        store(&mut lanes, lane, climber);
    }
}

/// This is never inlined: with vector instructions allowed, the compiler scatters the words, which is slower.
#[inline(never)]
fn load<W: Words>(lanes: &mut Lanes<W>, allowed: &mut Allowed<W>, lane: usize, climber: &Climber) {
    let lane = lane % W::LANES;
    for band in 0..3 {
        *lanes.open[band].lane(lane) = (climber.board.open >> (32 * band)) as u32;
        for digit in 0..9 {
            *lanes.places[digit][band].lane(lane) = (climber.board.places[digit] >> (32 * band)) as u32;
        }
    }
    let allows = |technique: Technique| if climber.rating >= technique.least_rating() { u32::MAX } else { 0 };
    *allowed.boxes.lane(lane) = allows(Technique::BoxSingle);
    *allowed.lines.lane(lane) = allows(Technique::LineSingle);
    *allowed.naked.lane(lane) = allows(Technique::NakedSingle);
    *allowed.pointing.lane(lane) = allows(Technique::Pointing);
    *allowed.claiming.lane(lane) = allows(Technique::Claiming);
}

#[inline(never)]
fn store<W: Words>(lanes: &mut Lanes<W>, lane: usize, climber: &mut Climber) {
    let cells = |bands: &mut Cells<W>| from_bands(bands.each_mut().map(|band| *band.lane(lane % W::LANES)));
    let open = cells(&mut lanes.open);
    (climber.board.open, climber.is_fresh) = (open, false);
    for digit in (0..9).filter(|_| open != 0) {
        climber.board.places[digit] = cells(&mut lanes.places[digit]) & open;
    }
}

#[inline(always)]
fn refute<W: Words>(trial: &Trial, candidates: &[(u8, u8)], refuted: &mut Layers) {
    let (none, all) = (W::splat(0), W::splat(u32::MAX));
    let (mut lanes, mut tried) =
        (Lanes { places: [[none; 3]; 9], placed: [[none; 3]; 9], open: [none; 3] }, [[none; 3]; 9]);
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

/// All ones in the lanes that may use each technique. The last cell of a house is always allowed.
struct Allowed<W> {
    boxes: W,
    lines: W,
    naked: W,
    pointing: W,
    claiming: W,
}

struct Lanes<W> {
    /// Cells that are no longer open may linger here.
    places: [Cells<W>; 9],
    placed: [Cells<W>; 9],
    open: Cells<W>,
}

impl<W: Words> Lanes<W> {
    /// ```text
    /// until a round places nothing:
    ///     note the cells that have one candidate, or are the last of a house
    ///     for each digit:
    ///         place it in those, and where it has one position in a house
    /// ```
    #[inline(always)]
    fn take_singles(&mut self, allowed: &Allowed<W>) {
        let (has_naked, needs_last_cells) = (!is_empty(allowed.naked), allowed.lines.zero_lanes() != 0);
        loop {
            let (before, mut forced) = (self.open, [W::splat(0); 3]);
            if needs_last_cells {
                forced = alone(self.open, W::splat(u32::MAX), W::splat(u32::MAX));
            }
            if has_naked {
                for band in 0..3 {
                    let [mut once, mut twice] = [W::splat(0); 2];
                    for digit in 0..9 {
                        twice = twice.or(once.and(self.places[digit][band]));
                        once = once.or(self.places[digit][band]);
                    }
                    forced[band] = forced[band].or(allowed.naked.without(twice));
                }
            }
            for digit in 0..9 {
                let places = self.open_places(digit);
                let mut singles = alone(places, allowed.boxes, allowed.lines);
                for band in 0..3 {
                    singles[band] = singles[band].or(places[band].and(forced[band]));
                }
                self.place(digit, singles);
            }
            let changed =
                any([before[0].xor(self.open[0]), before[1].xor(self.open[1]), before[2].xor(self.open[2])]);
            if is_empty(changed.without(any(self.open).ones_if_zero())) {
                return;
            }
        }
    }

    #[inline(always)]
    fn open_places(&self, digit: usize) -> Cells<W> {
        let (places, open) = (self.places[digit], self.open);
        [places[0].and(open[0]), places[1].and(open[1]), places[2].and(open[2])]
    }

    #[inline(always)]
    fn place(&mut self, digit: usize, cells: Cells<W>) {
        let columns = [columns_with(cells[0]), columns_with(cells[1]), columns_with(cells[2])];
        for band in 0..3 {
            let seen = rows_with(cells[band])
                .or(in_each_row(any(columns).or(whole_triads(triads_with(columns[band])))));
            self.places[digit][band] = self.places[digit][band].without(seen);
            self.placed[digit][band] = self.placed[digit][band].or(cells[band]);
            self.open[band] = self.open[band].without(cells[band]);
        }
    }

    /// Says whether any lane has lost a candidate.
    #[inline(always)]
    fn take_intersections(&mut self, Allowed { pointing, claiming, .. }: &Allowed<W>) -> bool {
        let mut lost = W::splat(0);
        for digit in 0..9 {
            let places = self.open_places(digit);
            let columns = [columns_with(places[0]), columns_with(places[1]), columns_with(places[2])];
            let mut pointers = columns;
            for band in 0..3 {
                pointers[band] = columns[band].without(beside(columns[band])).and(*pointing);
            }
            for band in 0..3 {
                let (next, last, triads) = ((band + 1) % 3, (band + 2) % 3, triads_with(places[band]));
                let by_rows = along(triads.without(across(triads)).and(*pointing))
                    .or(across(triads.without(along(triads)).and(*claiming)));
                let claims = columns[band].without(columns[next].or(columns[last])).and(*claiming);
                let struck = whole_triads(by_rows)
                    .or(in_each_row(pointers[next].or(pointers[last]).or(beside(claims))));
                lost = lost.or(places[band].and(struck));
                self.places[digit][band] = places[band].without(struck);
            }
        }
        !is_empty(lost)
    }

    /// Not zero where a cell has no candidate, or a digit has no place in a house or is placed twice in one.
    #[inline(always)]
    fn contradictions(&self) -> W {
        let (mut faults, mut empty) = (W::splat(0), self.open);
        for digit in 0..9 {
            let (placed, places) = (self.placed[digit], self.open_places(digit));
            let (crowded, mut columns) = (crowded(placed), W::splat(0));
            for band in 0..3 {
                let cells = places[band].or(placed[band]);
                let used = columns_with(cells);
                columns = columns.or(used);
                empty[band] = empty[band].without(places[band]);
                faults =
                    faults.or(rows_with(cells).xor(W::splat(ALL))).or(triads_with(used).xor(W::splat(0o111)));
                faults = faults.or(crowded.boxes[band].or(crowded.rows[band]).or(crowded.columns));
            }
            faults = faults.or(columns.xor(W::splat(ROW)));
        }
        faults.or(any(empty))
    }
}

#[inline(always)]
fn is_empty<W: Words>(words: W) -> bool {
    words.zero_lanes() == u32::MAX >> (32 - W::LANES)
}

/// The houses that have more than one of some cells. Boxes and columns are given as one row.
struct Crowded<W> {
    boxes: Cells<W>,
    rows: Cells<W>,
    columns: W,
}

#[inline(always)]
fn crowded<W: Words>(cells: Cells<W>) -> Crowded<W> {
    let (mut once, mut twice, mut boxes, mut rows) = (cells, cells, cells, cells);
    for band in 0..3 {
        once[band] = columns_with(cells[band]);
        twice[band] =
            two_of([cells[band], cells[band].right(PITCH), cells[band].right(2 * PITCH)]).masked(ROW);
        let several_columns = two_of([once[band], once[band].right(1), once[band].right(2)]).masked(TRIADS);
        boxes[band] = whole_triads(triads_with(twice[band]).or(several_columns));
        rows[band] = rows_with(all_but_first(cells[band]));
    }
    Crowded { boxes, rows, columns: any(twice).or(two_of(once)) }
}

/// The cells that are alone in their box, in the lanes of `boxes`, or in a line, in those of `lines`.
#[inline(always)]
fn alone<W: Words>(mut cells: Cells<W>, boxes: W, lines: W) -> Cells<W> {
    let crowded = crowded(cells);
    for band in 0..3 {
        let free = boxes.without(crowded.boxes[band]).or(lines.without(crowded.columns)).masked(ROW);
        cells[band] = cells[band].and(in_each_row(free).or(lines.without(crowded.rows[band])));
    }
    cells
}

#[inline(always)]
fn two_of<W: Words>([a, b, c]: [W; 3]) -> W {
    a.and(b).or(c.and(a.or(b)))
}

/// A band as one row.
#[inline(always)]
fn columns_with<W: Words>(band: W) -> W {
    band.or(band.right(PITCH)).or(band.right(2 * PITCH)).masked(ROW)
}

#[inline(always)]
fn in_each_row<W: Words>(row: W) -> W {
    row.or(row.left(PITCH)).or(row.left(2 * PITCH))
}

/// The first cell of each three in a row and a box of which any is set.
#[inline(always)]
fn triads_with<W: Words>(cells: W) -> W {
    cells.or(cells.right(1)).or(cells.right(2)).masked(TRIADS)
}

#[inline(always)]
fn whole_triads<W: Words>(firsts: W) -> W {
    firsts.left(3).sub(firsts)
}

/// The same cells in the other boxes of their row.
#[inline(always)]
fn along<W: Words>(cells: W) -> W {
    let [next, last] = other_boxes(cells);
    next.or(last)
}

/// The same cells in the other rows of their box.
#[inline(always)]
fn across<W: Words>(cells: W) -> W {
    next_row(cells).or(next_row(next_row(cells))).masked(ALL)
}

/// The same cells in the other columns of their box.
#[inline(always)]
fn beside<W: Words>(cells: W) -> W {
    let [next, last] = other_columns(cells);
    next.or(last)
}
