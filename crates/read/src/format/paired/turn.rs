//! Pieces of puzzles are read in any order, but must claim their solutions in the order of the input.

use std::sync::mpsc::{self, Receiver, SyncSender};

use crate::problem::{Problem, Result, problem};

/// A piece's place in the queue for solutions.
pub(super) struct Turn {
    from_last: Receiver<Result<()>>,
    to_next: SyncSender<Result<()>>,
}

impl Turn {
    /// Waits until the piece before this one has claimed its solutions. Fails if that piece could not.
    pub fn wait(&self) -> Result<()> {
        self.from_last.recv().map_err(|_| stopped())?
    }

    /// Tells the next piece that this one has claimed its solutions, or why it could not.
    pub fn pass_on(&self, claimed: Result<()>) {
        self.to_next.send(claimed).ok();
    }
}

/// Each call of the result gives the next turn. The first need not wait.
pub(super) fn turns() -> impl FnMut() -> Turn {
    let (start, mut from_last) = mpsc::sync_channel(1);
    start.send(Ok(())).ok();
    move || {
        let (to_next, for_next) = mpsc::sync_channel(1);
        Turn { from_last: std::mem::replace(&mut from_last, for_next), to_next }
    }
}

/// What a piece says if one before it has failed. That one's problem is reported first.
pub(super) fn stopped() -> Problem {
    problem!("the puzzles could not be paired with their solutions, because of an earlier error")
}
