//! One pass over all inputs: pieces are read on every thread, and their results merged in order.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use super::Engine;
use crate::layout::{self, Extent, Input, Pairing, Piece, Reading, Records, Request, Workspace};
use crate::problem::{Problem, Result, bail};
use crate::source::{Found, Skip, Sources, ensure_one_stdin};
use crate::{InputOptions, Origin};

/// What is done with records, on any thread.
pub(crate) trait Task: Sync {
    /// What one piece leaves.
    type Output: Send;

    /// Called for one piece at a time, in order.
    fn begin(&self) -> Self::Output;
    fn take(&self, output: &mut Self::Output, records: &Records<'_>);
}

/// What receives the outputs, in input order. An error from it ends the whole pass.
pub(crate) trait Merge<Output>: Send {
    fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()>;
    /// `before` is the extent of the input up to this piece. A break ends the pass.
    fn piece(&mut self, output: Output, before: Extent, extent: Extent) -> Result<ControlFlow<()>>;
    /// The open input was read to its end.
    fn close(&mut self, _reading: &Reading) {}
    fn skipped(&mut self, _origin: &Origin) {}
    /// An input could not be read, or not to its end. Unless this fails, the pass goes on.
    fn failed(&mut self, origin: &Origin, problem: Problem) -> Result<()> {
        Err(problem.at(origin))
    }
}

/// Inputs, and how to read them.
pub(crate) struct Inputs {
    sources: Sources,
    solutions: Option<Sources>,
    pub options: InputOptions,
    pub may_be_empty: bool,
}

impl Engine {
    /// `rereads` says that there will be more than one pass.
    pub fn inputs(&self, paths: &[PathBuf], options: &InputOptions, rereads: bool) -> Result<Inputs> {
        if paths.is_empty() {
            bail!("no input: name a file or a folder, or pipe the data in");
        }
        ensure_one_stdin(paths.iter().chain(&options.solutions))?;
        let skip = Skip::new(&options.exclude)?;
        let sources = |paths| Sources::new(paths, skip.clone(), self.map, rereads, &self.watch);
        let solutions =
            options.solutions.as_ref().map(std::slice::from_ref).map(sources).map(Sources::unwatched);
        Ok(Inputs { sources: sources(paths), solutions, options: options.clone(), may_be_empty: false })
    }

    /// Opens each input without reading its records.
    pub fn survey(&self, inputs: &Inputs, visit: &mut dyn FnMut(Result<&Reading, Problem>)) {
        let _ = self.walk(inputs, &mut |_, found| {
            match found {
                Found::Input(input) => visit(Ok(&input.reading)),
                Found::Failed(problem) => visit(Err(problem)),
                Found::Skipped => {}
            }
            ControlFlow::Continue(())
        });
    }

    pub fn pass<T: Task>(&self, inputs: &Inputs, task: &T, merge: &mut impl Merge<T::Output>) -> Result<()> {
        let (mut ended, mut has_table) = (Ok(()), false);
        let walked = self.walk(inputs, &mut |origin, found| {
            has_table |= origin.table.is_some() || matches!(found, Found::Failed(_));
            let read = self.watch.check().map_err(Stop::Pass).and_then(|()| match found {
                Found::Input(input) => self.read(origin, input, inputs.may_be_empty, task, merge),
                Found::Failed(Problem::Empty(_)) if inputs.may_be_empty => Ok(()),
                Found::Failed(problem) => Err(Stop::Input(problem)),
                Found::Skipped => {
                    merge.skipped(origin);
                    Ok(())
                }
            });
            let goes_on;
            (goes_on, ended) = match read {
                Ok(()) => (true, Ok(())),
                // After a gap in the puzzles, every later one would meet the wrong solution.
                Err(Stop::Input(problem)) => (
                    inputs.solutions.is_none(),
                    self.watch.check().and_then(|()| merge.failed(origin, problem)),
                ),
                Err(Stop::Pass(problem)) => (false, Err(problem)),
                Err(Stop::Early) => (false, Ok(())),
            };
            if goes_on && ended.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        if ended.and(walked)?.is_continue() && inputs.options.table.is_some() && !has_table {
            bail!("--table does nothing, since no input is a SQLite database");
        }
        Ok(())
    }

    fn walk(&self, inputs: &Inputs, visit: &mut layout::Visit<'_>) -> Result<ControlFlow<()>> {
        let request = Request { options: &inputs.options, wants_solutions: false, pace: self.pace };
        let Some(solutions) = &inputs.solutions else {
            return Ok(layout::walk(&inputs.sources, request, visit));
        };
        // The two inputs may differ in format, so each gets only the options that are surely its own.
        let for_puzzles = InputOptions { solution_column: None, ..inputs.options.clone() };
        let InputOptions { solution_column, size, .. } = inputs.options.clone();
        let for_solutions = InputOptions { solution_column, size, ..InputOptions::default() };
        std::thread::scope(|scope| {
            let solution_request = Request { options: &for_solutions, wants_solutions: true, ..request };
            let mut pairing = Pairing::start(scope, solutions, solution_request, self.kernel);
            let flow = layout::walk(
                &inputs.sources,
                Request { options: &for_puzzles, ..request },
                &mut |origin, found| match found {
                    Found::Input(input) => visit(origin, Found::Input(pairing.pair(input))),
                    other => visit(origin, other),
                },
            );
            if flow.is_continue() { pairing.finish().map(|()| flow) } else { Ok(flow) }
        })
    }

    fn read<T: Task>(
        &self,
        origin: &Origin,
        Input { reading, body }: Input<'_>,
        may_be_empty: bool,
        task: &T,
        merge: &mut impl Merge<T::Output>,
    ) -> Result<(), Stop> {
        merge.open(&Arc::new(origin.clone()), &reading).map_err(Stop::Pass)?;
        let mut before =
            Extent { records: 0, lines: reading.preamble_lines, skipped: reading.preamble_lines };
        let work = |workspace: &mut Workspace, job: Result<(Piece, T::Output)>| {
            let (piece, mut output) = job?;
            let extent = piece.read(workspace, &mut |records| {
                if self.watch.check().is_ok() {
                    task.take(&mut output, records);
                }
            })?;
            Ok((output, extent))
        };
        let mut accept = |result: Result<(T::Output, Extent)>| {
            self.watch.check().map_err(Stop::Pass)?;
            let (output, extent) = result.map_err(Stop::Input)?;
            let flow = merge.piece(output, before, extent).map_err(Stop::Pass)?;
            before += extent;
            if flow.is_break() { Err(Stop::Early) } else { Ok(()) }
        };
        let flow = body.with_pieces(reading.schema, |pieces| {
            let jobs = pieces.map(|piece| Ok((piece?, task.begin())));
            let workspace = || Workspace::new(self.kernel, reading.schema);
            self.ordered(jobs, workspace, work, |result| {
                accept(result).map_or_else(ControlFlow::Break, ControlFlow::Continue)
            })
        });
        match flow {
            ControlFlow::Break(stop) => Err(stop),
            _ if before.records == 0 && !may_be_empty => {
                Err(Stop::Input(Problem::Empty("the input is empty")))
            }
            _ => {
                merge.close(&reading);
                Ok(())
            }
        }
    }
}

enum Stop {
    /// This input cannot be read further.
    Input(Problem),
    /// Nothing more can be done.
    Pass(Problem),
    /// The merge has seen enough.
    Early,
}
