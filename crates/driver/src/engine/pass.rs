//! One pass over all inputs: pieces are read on every thread, and their results merged in order.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::Engine;
use super::inputs::Inputs;
use super::scouts::Scouts;
use super::task::Task;
use crate::choices::Format;
use crate::format::{Input, Piece, Reading, Workspace};
use crate::gap::Gap;
use crate::problem::{Problem, ProblemKind, Result};
use crate::record::{Account, Extent};
use crate::results::finding::Origin;
use crate::source::Found;

/// What receives the outputs, in input order. An error from it ends the whole pass.
pub(crate) trait Merge<Output>: Send {
    fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()>;
    /// `before` is the extent of the input up to this piece. A break ends the pass.
    fn piece(&mut self, output: Output, before: Extent, extent: Extent) -> Result<ControlFlow<()>>;
    /// The open input has ended. The reading now lists all that was left out of it.
    fn close(&mut self, _reading: &Reading, _is_complete: bool) {}
    fn skipped(&mut self, _origin: &Origin) {}
    /// An input is empty, and [`Inputs::may_be_empty`] allows that.
    fn empty(&mut self, _origin: &Origin) {}
    /// An input could not be read, or not to its end. Unless this fails, the pass goes on.
    fn failed(&mut self, origin: &Origin, problem: Problem) -> Result<()> {
        Err(problem.at(origin))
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

impl Engine {
    /// What a pass would come across, and how it would read each input.
    pub fn survey(&self, inputs: &Inputs) -> Vec<(Origin, Found<Reading>)> {
        let mut all = Vec::new();
        self.survey_each(inputs, |origin, found| all.push((origin, found)));
        all
    }

    /// The same, an input at a time.
    pub fn survey_each(&self, inputs: &Inputs, mut take: impl FnMut(Origin, Found<Reading>)) {
        // The pass proper reports whatever goes wrong.
        let _ = inputs.walk(self.kernel, self.pace, &mut |origin, found| {
            let found = match found {
                Found::Input(Input { mut reading, .. }) => {
                    reading.begin(origin, &inputs.hints);
                    Found::Input(reading)
                }
                Found::Skipped => Found::Skipped,
                Found::Failed(problem) => Found::Failed(problem),
            };
            take(origin.clone(), found);
            ControlFlow::Continue(())
        });
    }

    /// For an input that cannot be read by its pinned layout: infers its layout anew, and says what has changed.
    pub fn misfit(&self, inputs: &Inputs, origin: &Origin) -> Option<Gap> {
        inputs.hints.layout.as_ref()?;
        let differences = |(_, found)| match found {
            Found::Input(reading) => {
                let mut found = Reading::layout(&reading, false);
                // Solutions may show only after the sample.
                found.stored_solutions = None;
                // Where records store their size, the sample shows the usual one.
                found.size = Some(reading.schema.spelling.size.side());
                inputs.hints.misfit(&found, &[])
            }
            _ => None,
        };
        self.survey(&inputs.unpinned(origin)?).into_iter().find_map(differences)
    }

    pub fn pass<T: Task>(&self, inputs: &Inputs, task: &T, merge: &mut impl Merge<T::Output>) -> Result<()> {
        std::thread::scope(|scope| self.walk(inputs, task, merge, Scouts::start(scope, self, inputs, task)))
    }

    fn walk<T: Task>(
        &self,
        inputs: &Inputs,
        task: &T,
        merge: &mut impl Merge<T::Output>,
        mut scouts: Option<Scouts<'_, T::Output>>,
    ) -> Result<()> {
        let mut ended = Ok(());
        let walked = inputs.walk(self.kernel, self.pace, &mut |origin, found| {
            let read = self.watch.check().map_err(Stop::Pass).and_then(|()| match found {
                Found::Input(input) => {
                    // An array may get its solutions from the file beside it, of which a scout knows nothing.
                    let scouted = scouts
                        .as_mut()
                        .and_then(|scouts| scouts.take(origin))
                        .filter(|_| input.reading.format != Format::Npy);
                    self.read(origin, input, scouted, inputs, task, merge)
                }
                Found::Failed(problem) if problem.kind == ProblemKind::Empty && inputs.may_be_empty => {
                    merge.empty(origin);
                    Ok(())
                }
                Found::Failed(problem) => Err(Stop::Input(problem)),
                Found::Skipped => {
                    merge.skipped(origin);
                    Ok(())
                }
            });
            let goes_on = match read {
                Ok(()) => true,
                Err(Stop::Input(problem)) => {
                    ended = self.watch.check().and_then(|()| merge.failed(origin, problem));
                    // After a gap in the puzzles, every later one would meet the wrong solution.
                    ended.is_ok() && !inputs.is_paired()
                }
                Err(Stop::Pass(problem)) => {
                    ended = Err(problem);
                    false
                }
                Err(Stop::Early) => false,
            };
            if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        ended.and(walked)
    }

    fn read<T: Task>(
        &self,
        origin: &Origin,
        Input { mut reading, body }: Input<'_>,
        scouted: Option<impl Iterator<Item = Result<(T::Output, Account)>>>,
        Inputs { hints, may_be_empty, .. }: &Inputs,
        task: &T,
        merge: &mut impl Merge<T::Output>,
    ) -> Result<(), Stop> {
        reading.begin(origin, hints);
        reading.rules.ensure_possible(&reading.schema).map_err(Stop::Input)?;
        merge.open(&Arc::new(origin.clone()), &reading).map_err(Stop::Pass)?;
        let mut so_far = Account::default();
        let mut accept = |result: Result<(T::Output, Account)>| {
            self.watch.check().map_err(Stop::Pass)?;
            let (output, account) = result.map_err(Stop::Input)?;
            if merge.piece(output, so_far.extent, account.extent).map_err(Stop::Pass)?.is_break() {
                return Err(Stop::Early);
            }
            so_far.add(&account);
            Ok(())
        };
        let mut accept = |result| accept(result).map_or_else(ControlFlow::Break, ControlFlow::Continue);
        let flow = match scouted {
            Some(mut results) => results.try_for_each(&mut accept),
            None => body.with_pieces(self.kernel, &reading.schema, |pieces| {
                let jobs = pieces.map(|piece| Ok((piece?, task.begin())));
                let workspace = || Workspace::new(self.kernel, &reading.schema);
                let work = |workspace: &mut Workspace<'_>, job: Result<(Piece, T::Output)>| {
                    job.and_then(|(piece, output)| self.work(&reading, task, workspace, piece, output))
                };
                self.workers.ordered(jobs, workspace, work, &mut accept)
            }),
        };
        let is_lacking = so_far.extent.records == 0 && !may_be_empty;
        let stop = flow.break_value().or(is_lacking
            .then(|| Stop::Input(Problem::empty("the input is empty, apart from any header or comments"))));
        reading.left_out.merge(&so_far.left_out);
        reading.end(stop.is_none().then_some(so_far.extent.records), hints);
        merge.close(&reading, stop.is_none());
        stop.map_or(Ok(()), Err)
    }
}
