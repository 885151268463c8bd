//! Gives each record of the inputs its solution from a second input.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver};
use std::thread::Scope;

use sudoku_audit_core::Kernel;

use super::table::Outbox;
use super::{Body, Column, Input, Request, Stored};
use crate::problem::{Problem, Result, bail, problem};
use crate::source::{Found, Sources};
use crate::words::{counted, grouped};

/// The solutions, which another thread reads a little ahead.
pub(crate) struct Pairing {
    kernel: Kernel,
    batches: Receiver<Result<Column>>,
    current: Column,
    next: usize,
    paired: u64,
}

impl Pairing {
    pub fn start<'s>(
        scope: &'s Scope<'s, '_>,
        solutions: &'s Sources,
        request: Request<'s>,
        kernel: Kernel,
    ) -> Pairing {
        let (sender, batches) = mpsc::sync_channel(4);
        let send = move |batch| sender.send(batch).map_err(|_| Problem::ClosedPipe);
        scope.spawn(move || {
            super::walk(solutions, request, &mut |origin, found| {
                let read = match found {
                    Found::Input(Input { reading, body }) => {
                        body.drain(kernel, reading.schema, &mut |records, _| {
                            let mut column = Column::new(records.schema.size, records.schema.symbols);
                            (0..records.len()).for_each(|index| column.push_from(&records.puzzles, index));
                            column.screen(kernel);
                            send(Ok(column))
                        })
                    }
                    Found::Skipped => return ControlFlow::Continue(()),
                    Found::Failed(problem) => Err(problem),
                };
                read.map_or_else(
                    |problem| {
                        send(Err(problem.at(format_args!("--solutions {origin}")))).ok();
                        ControlFlow::Break(())
                    },
                    |_| ControlFlow::Continue(()),
                )
            })
        });
        Pairing { kernel, batches, current: Column::default(), next: 0, paired: 0 }
    }

    /// Whether a solution is left. If so, it is `next` in `current`.
    fn has_next(&mut self) -> Result<bool> {
        while self.next == self.current.field().verdicts.len() {
            let Ok(batch) = self.batches.recv() else { return Ok(false) };
            (self.current, self.next) = (batch?, 0);
        }
        Ok(true)
    }

    /// The same input, with the next solutions in place of any that it stores.
    pub fn pair<'a>(&'a mut self, Input { mut reading, body }: Input<'a>) -> Input<'a> {
        let own_schema = reading.schema;
        reading.schema.solution = Stored::Always;
        reading.original = None;
        reading.details.push("solutions paired from --solutions".to_owned());
        let parse = move |outbox: &mut Outbox<'_>| {
            let mut skipped = 0;
            let extent = body.drain(self.kernel, own_schema, &mut |records, before| {
                for index in 0..records.len() {
                    if !self.has_next()? {
                        bail!(
                            "unequal lengths: --solutions has only {}, and there are more puzzles",
                            counted(self.paired, "record")
                        );
                    }
                    if self.current.size() != own_schema.size {
                        bail!(
                            "the puzzles are {}, but the grids of --solutions are {}",
                            own_schema.size,
                            self.current.size()
                        );
                    }
                    outbox.table.puzzles.push_from(&records.puzzles, index);
                    outbox.table.solutions.push_from(&self.current.field(), self.next);
                    outbox.table.clues.extend(records.clues.get(index).cloned());
                    (self.next, self.paired) = (self.next + 1, self.paired + 1);
                    let row = records.row(index);
                    outbox.skipped += before.skipped + row.skipped
                        - std::mem::replace(&mut skipped, before.skipped + row.skipped);
                    outbox.end_row(before.lines + row.line)?;
                }
                Ok(())
            })?;
            outbox.skipped += extent.skipped - skipped;
            Ok(())
        };
        Input { reading, body: Body::Sequential(Box::new(parse)) }
    }

    /// Fails if solutions are left over.
    pub fn finish(mut self) -> Result<()> {
        let mut total = self.paired;
        while self.has_next()? {
            (self.next, total) = (self.next + 1, total + 1);
        }
        let unequal = || {
            problem!(
                "unequal lengths: --solutions has {}, and the puzzles are {}",
                counted(total, "record"),
                grouped(self.paired)
            )
        };
        if total == self.paired { Ok(()) } else { Err(unequal()) }
    }
}
