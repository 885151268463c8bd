//! What the [search in lanes](super::lanes) needs of a board, which holds one 9×9 puzzle in each lane.
//!
//! Inference never branches on a puzzle, and no lane affects another. The classic rules and the variants each have a
//! board of their own, since their inference is quickest on different layouts.

use super::choice::{CellBit, Choices, Peers};
use super::words::Words;
use crate::{Batch, Grid};

/// Where a sweep left each lane.
pub(super) struct AfterSweep<W> {
    /// Zero in the lanes that have no contradiction.
    pub contradictions: W,
    /// Zero where no single is left to follow up. Guessing then costs less than a sweep to make sure.
    pub singles: W,
    /// Zero where no cell has several candidates.
    pub open: W,
}

pub(super) trait Board<W: Words> {
    /// One lane of the board.
    type Snapshot: Copy + Default;

    const PEERS: &Peers;

    /// Puts a valid puzzle into a lane.
    fn load(&mut self, lane: usize, puzzles: Batch<'_>, index: usize);

    /// Ends the loading of the lanes in which `fresh` is all ones.
    #[inline(always)]
    fn start(&mut self, _fresh: W) {}

    /// Applies naked singles, locked candidates and hidden singles once.
    fn sweep(&mut self) -> AfterSweep<W>;

    /// Of the lanes without an open cell, zero in those that are solved.
    fn gaps(&self) -> W;

    /// The cells to guess at. They are needed only in the `stuck` lanes.
    fn choices(&self, stuck: u32) -> Choices<W>;

    /// Gives a cell its lowest candidate. `otherwise` gets the lane with that candidate struck out instead.
    fn guess(&mut self, lane: usize, cell: CellBit, otherwise: &mut Self::Snapshot);

    fn restore(&mut self, lane: usize, snapshot: &Self::Snapshot);

    /// The digits of a solved lane.
    fn solution(&mut self, lane: usize) -> Grid;
}
