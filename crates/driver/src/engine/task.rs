//! The part of a pass that runs on every thread.

use std::cell::RefCell;

use super::Engine;
use crate::format::{Piece, Reading, Workspace};
use crate::problem::Result;
use crate::record::{Account, Records};

/// What is done with records, on any thread.
pub(crate) trait Task: Sync {
    /// The result of one piece.
    type Output: Send;

    /// Called for one piece at a time, in order.
    fn begin(&self) -> Self::Output;
    fn take(&self, output: &mut Self::Output, records: &Records<'_>);

    /// Like `begin`, for a piece of an input that the merge has not reached. `None` if the task needs its pieces in order.
    fn begin_early(&self) -> Option<Self::Output> {
        None
    }

    /// Called after the last records of a piece with all its text, if those records are lines.
    fn take_text(&self, _output: &mut Self::Output, _text: &[u8]) {}
}

impl Engine {
    /// Does the task on one piece.
    pub(super) fn work<T: Task>(
        &self,
        reading: &Reading,
        task: &T,
        workspace: &mut Workspace<'_>,
        piece: Piece,
        output: T::Output,
    ) -> Result<(T::Output, Account)> {
        let output = RefCell::new(output);
        let take = &mut |records: &Records<'_>| {
            if self.watch.check().is_ok() {
                reading
                    .rules
                    .apply(self.kernel, records, |records| task.take(&mut output.borrow_mut(), records));
            }
        };
        let account =
            piece.read_with_text(workspace, take, |text| task.take_text(&mut output.borrow_mut(), text))?;
        Ok((output.into_inner(), account))
    }
}
