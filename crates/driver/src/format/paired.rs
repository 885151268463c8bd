//! Gives each record of the inputs its solution from a second input.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::Scope;

use sudoku_audit_core::{Kernel, Size};

use super::piece::Body;
use super::reader::{Input, Visit};
use crate::problem::{Result, bail};
use crate::record::{
    Assembler, Binding, Field, GridColumn, Position, Presence, Records, Role, Schema, Spelling,
};
use crate::source::Found;
use crate::words::{counted, grouped};

/// The solutions are read so many batches ahead of the puzzles.
const BATCHES_AHEAD: usize = 4;

/// The solutions, which another thread reads a little ahead.
pub(crate) struct Pairing {
    kernel: Kernel,
    batches: Receiver<Result<GridColumn>>,
    current: GridColumn,
    next: usize,
    paired: u64,
}

impl Pairing {
    /// `walk` opens each input of solutions in turn.
    pub fn start<'s>(
        scope: &'s Scope<'s, '_>,
        kernel: Kernel,
        walk: impl FnOnce(&mut Visit<'_>) -> Result<()> + Send + 's,
    ) -> Pairing {
        let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
        scope.spawn(move || {
            let walked = walk(&mut |origin, found| {
                let goes_on = match found {
                    Found::Input(input) => send_all(input, kernel, &sender),
                    Found::Skipped => Ok(true),
                    Found::Failed(problem) => Err(problem),
                };
                let goes_on = goes_on.unwrap_or_else(|problem| {
                    sender.send(Err(problem.at(format_args!("--solutions {origin}")))).ok();
                    false
                });
                if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            walked.or_else(|problem| sender.send(Err(problem))).ok();
        });
        let current = GridColumn::new(Spelling::digits(Size::Nine), false);
        Pairing { kernel, batches, current, next: 0, paired: 0 }
    }

    /// Whether a solution is left. If so, it is `next` in `current`.
    fn has_next(&mut self) -> Result<bool> {
        while self.next == self.current.field().verdicts.len() {
            let Ok(batch) = self.batches.recv() else { return Ok(false) };
            (self.current, self.next) = (batch?, 0);
        }
        Ok(true)
    }

    /// The same input, which stores no solutions of its own, with the next ones.
    pub fn pair<'a>(&'a mut self, Input { mut reading, body }: Input<'a>) -> Input<'a> {
        let own_schema = Arc::clone(&reading.schema);
        let mut schema = Schema::clone(&own_schema);
        let is_numeric = schema.puzzle().is_numeric;
        schema.bindings.push(Binding { is_numeric, ..Binding::unnamed(Role::Solution, Presence::Required) });
        (reading.schema, reading.original) = (Arc::new(schema), None);
        reading.details.push("solutions paired from --solutions".to_owned());
        let parse = move |assembler: &mut Assembler<'_>| {
            let mut skipped = 0;
            let account = body.drain(self.kernel, &own_schema, &mut |records, before| {
                let mut place = |index| {
                    let now = before.extent.skipped + records.skipped_before(index);
                    let line = before.extent.lines + records.position(index).line;
                    (Position::line(line), now - std::mem::replace(&mut skipped, now))
                };
                let mut done = 0;
                while done < records.len() {
                    let count = assembler.pairs((records, done), self.next_of(records)?, &mut place);
                    (done, self.next, self.paired) =
                        (done + count, self.next + count, self.paired + count as u64);
                }
                Ok(assembler.is_wanted())
            })?;
            assembler.inherit(account.extent.skipped.saturating_sub(skipped), &account.left_out);
            Ok(())
        };
        Input { reading, body: Body::Sequential(Box::new(parse)) }
    }

    /// A batch, and the index in it of the next solution for these records.
    fn next_of(&mut self, records: &Records<'_>) -> Result<(Field<'_>, usize)> {
        if !self.has_next()? {
            let count = counted(self.paired, "record");
            bail!("unequal lengths: --solutions has only {count}, and there are more puzzles");
        }
        let solutions = self.current.field();
        let (size, other) = (records.puzzles.grids.size(), solutions.grids.size());
        if size != other {
            bail!("the puzzles are {size}, but the grids of --solutions are {other}");
        }
        Ok((solutions, self.next))
    }

    /// Fails if solutions are left over.
    pub fn finish(mut self) -> Result<()> {
        let mut total = self.paired;
        while self.has_next()? {
            (self.next, total) = (self.next + 1, total + 1);
        }
        if total != self.paired {
            let (solutions, puzzles) = (counted(total, "record"), grouped(self.paired));
            bail!("unequal lengths: --solutions has {solutions}, and the puzzles are {puzzles}");
        }
        Ok(())
    }
}

/// Sends the grids of one input, and says whether more are wanted.
fn send_all(
    Input { reading, body }: Input<'_>,
    kernel: Kernel,
    to: &SyncSender<Result<GridColumn>>,
) -> Result<bool> {
    let (schema, mut is_wanted) = (&reading.schema, true);
    body.drain(kernel, schema, &mut |records, _| {
        let mut column = GridColumn::new(schema.spelling, schema.puzzle().is_numeric);
        column.append(&records.puzzles, 0..records.len());
        column.check_rules(kernel);
        is_wanted = to.send(Ok(column)).is_ok();
        Ok(is_wanted)
    })?;
    Ok(is_wanted)
}
