//! The search for 9×9 puzzles, one in each lane of a vector.
//!
//! All lanes make one *sweep*, or pass of deductions, together. Then each lane acts alone. If it is stuck, it guesses
//! and pushes the alternative on its own stack. After a contradiction or a solution, it pops an alternative. If its
//! puzzle is finished, it takes the next one.
//!
//! What a lane does depends on its puzzle alone, so counts, solutions and steps are the same on every kernel.

use super::board::Board;
use super::classic::ClassicBoard;
use super::variants::{SharedRules, VariantBoard};
use super::words::Words;
use super::{Count, DeferredPuzzle, KEPT_SOLUTIONS, Limits, OnSolution};
use crate::{Batch, Verdict};

/// Guesses without a new solution, after which a puzzle is left to the [general search](super::general).
const MAX_FRUITLESS_GUESSES: u64 = 1000;
/// How many entries a lane's stack of alternatives grows by.
const STACK_GROWTH: usize = 16;

/// The puzzles that a kernel is asked to solve, and where its results go.
pub(crate) struct SolveJob<'a> {
    pub(super) puzzles: Batch<'a>,
    /// Only the valid puzzles are searched.
    pub(super) verdicts: &'a [Verdict],
    pub rules: SharedRules,
    pub(super) limits: Limits,
    pub(super) counts: &'a mut [Count],
    pub(super) on_solution: OnSolution<'a>,
    /// The puzzles that were given up before the limit, since they ran out of [`MAX_FRUITLESS_GUESSES`].
    pub(super) stalled: Vec<DeferredPuzzle>,
}

/// How far the search in one lane has come.
#[derive(Default)]
struct LaneSearch<Snapshot> {
    puzzle: usize,
    found: u32,
    steps: u64,
    give_up_at: u64,
    /// A stack of `depth` entries. It never shrinks, so that a push writes its entry only once.
    alternatives: Vec<Snapshot>,
    depth: usize,
}

#[inline(always)]
pub(crate) fn run_classic<W: Words>(job: &mut SolveJob<'_>) {
    run(job, ClassicBoard::<W>::new());
}

#[inline(always)]
pub(crate) fn run_variant<W: Words>(job: &mut SolveJob<'_>) {
    run(job, VariantBoard::<W>::new(job.rules));
}

#[inline(always)]
fn run<W: Words, B: Board<W>>(job: &mut SolveJob<'_>, mut board: B) {
    let all_lanes = u32::MAX >> (32 - W::LANES);
    let mut searches: Vec<LaneSearch<B::Snapshot>> = (0..W::LANES).map(|_| LaneSearch::default()).collect();
    let searches = &mut searches[..W::LANES];
    let mut lane_bits = W::splat(0);
    for lane in 0..W::LANES {
        *lane_bits.lane(lane) = 1 << lane;
    }
    let verdicts = job.verdicts;
    let mut waiting = (0..verdicts.len()).filter(|&puzzle| verdicts[puzzle].is_valid());
    // A bit for each lane that has a puzzle.
    let mut busy = 0;

    loop {
        let mut fresh = 0;
        for lane in EachLane::<W>::of(all_lanes & !busy) {
            let Some(puzzle) = waiting.next() else { break };
            board.load(lane, job.puzzles, puzzle);
            searches[lane].start(puzzle, job.limits);
            fresh |= 1 << lane;
        }
        if fresh != 0 {
            board.start(lane_bits.masked(!fresh).ones_if_zero());
            busy |= fresh;
        }
        if busy == 0 {
            return;
        }

        let swept = board.sweep();
        let alive = busy & swept.contradictions.zero_lanes();
        let filled = alive & swept.open.zero_lanes();
        let stuck = alive & !filled & swept.singles.zero_lanes();
        let solved = if filled == 0 { 0 } else { filled & board.gaps().zero_lanes() };
        let mut ended = (busy & !alive) | filled;

        if stuck != 0 {
            let mut choices = board.choices(stuck);
            for lane in EachLane::<W>::of(stuck) {
                let search = &mut searches[lane];
                if !search.step(job) {
                    busy &= !(1 << lane);
                }
                board.guess(lane, choices.pick(lane, search.steps, B::PEERS), search.push());
            }
        }
        for lane in EachLane::<W>::of(solved) {
            if !searches[lane].count_solution(job, &mut board, lane) {
                busy &= !(1 << lane);
                ended &= !(1 << lane);
            }
        }
        for lane in EachLane::<W>::of(ended) {
            let search = &mut searches[lane];
            if let Some(alternative) = search.pop() {
                board.restore(lane, alternative);
            } else {
                job.counts[search.puzzle] = Count::Exactly(search.found);
                busy &= !(1 << lane);
            }
        }
    }
}

impl<Snapshot: Copy + Default> LaneSearch<Snapshot> {
    #[inline(always)]
    fn start(&mut self, puzzle: usize, limits: Limits) {
        self.puzzle = puzzle;
        self.found = 0;
        self.steps = 0;
        self.depth = 0;
        self.give_up_at = limits.steps.min(MAX_FRUITLESS_GUESSES);
    }

    /// Counts a guess, and says whether the search may go on.
    #[inline(always)]
    fn step(&mut self, job: &mut SolveJob<'_>) -> bool {
        let goes_on = self.steps != self.give_up_at;
        if !goes_on {
            job.counts[self.puzzle] = Count::Undecided;
            let unsettled = DeferredPuzzle { index: self.puzzle, spent: self.steps };
            job.stalled.extend((self.steps < job.limits.steps).then_some(unsettled));
        }
        self.steps += 1;
        goes_on
    }

    /// Counts the solution in a lane, and says whether more are wanted.
    #[inline(always)]
    fn count_solution<W: Words>(
        &mut self,
        job: &mut SolveJob<'_>,
        board: &mut impl Board<W>,
        lane: usize,
    ) -> bool {
        if let Some(on_solution) = &mut job.on_solution
            && self.found < KEPT_SOLUTIONS
        {
            on_solution(self.puzzle, self.found, board.solution(lane));
        }
        self.found += 1;
        self.give_up_at = job.limits.steps.min(self.steps + MAX_FRUITLESS_GUESSES);
        if self.found == job.limits.solutions {
            job.counts[self.puzzle] = Count::AtLeast(self.found);
        }
        self.found < job.limits.solutions
    }

    #[inline(always)]
    fn push(&mut self) -> &mut Snapshot {
        if self.depth == self.alternatives.len() {
            self.alternatives.resize(self.depth + STACK_GROWTH, Snapshot::default());
        }
        self.depth += 1;
        &mut self.alternatives[self.depth - 1]
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<&Snapshot> {
        self.depth = self.depth.checked_sub(1)?;
        self.alternatives.get(self.depth)
    }
}

/// The lanes whose bits are set.
struct EachLane<W>(u32, std::marker::PhantomData<W>);

impl<W> EachLane<W> {
    #[inline(always)]
    fn of(bits: u32) -> Self {
        EachLane(bits, std::marker::PhantomData)
    }
}

impl<W: Words> Iterator for EachLane<W> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let bits = self.0;
        self.0 &= bits.wrapping_sub(1);
        // The remainder changes nothing, but spares every use of the lane a bounds check.
        (bits != 0).then_some(bits.trailing_zeros() as usize % W::LANES)
    }
}
