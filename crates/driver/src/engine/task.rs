//! The part of a pass that runs on every thread.

use super::Engine;
use crate::format::{Piece, Reading, Workspace};
use crate::problem::Result;
use crate::record::{Account, Records};

/// What is done with records, on any thread.
pub(crate) trait Task: Sync {
    /// What one piece leaves.
    type Output: Send;

    /// Called for one piece at a time, in order.
    fn begin(&self) -> Self::Output;
    fn take(&self, output: &mut Self::Output, records: &Records<'_>);

    /// The same as `begin` for a piece of an input that the merge has not come to, unless the task needs the order.
    fn begin_early(&self) -> Option<Self::Output> {
        None
    }

    /// Where the whole text of the piece should be put, if it is wanted and its records are lines.
    fn text_of<'o>(&self, _output: &'o mut Self::Output) -> Option<&'o mut Vec<u8>> {
        None
    }
}

impl Engine {
    /// Does the task on one piece.
    pub(super) fn work<T: Task>(
        &self,
        reading: &Reading,
        task: &T,
        workspace: &mut Workspace<'_>,
        piece: Piece,
        mut output: T::Output,
    ) -> Result<(T::Output, Account)> {
        let mut text = task.text_of(&mut output).map(|_| Vec::new());
        let take = &mut |records: &Records<'_>| {
            if self.watch.check().is_ok() {
                reading.rules.apply(self.kernel, records, |records| task.take(&mut output, records));
            }
        };
        let account = piece
            .read_with_text(workspace, take, &mut |all| text.iter_mut().for_each(|text| text.extend(all)))?;
        if let Some((place, text)) = task.text_of(&mut output).zip(text) {
            *place = text;
        }
        Ok((output, account))
    }
}
