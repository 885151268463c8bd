//! Reads several compressed files at once. One thread decodes a file more slowly than it checks the records, so threads
//! that shared one file would mostly wait for the decoder.
//!
//! Each *scout* is a thread that takes the next file and does all its pieces. The pass still opens every file in turn, and
//! then merges what the scout has made of it.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::Scope;

use super::Engine;
use super::inputs::Inputs;
use super::task::Task;
use crate::format::{self, Input, Request, Workspace};
use crate::lock::lock;
use crate::problem::{Result, problem};
use crate::record::Account;
use crate::results::finding::Origin;
use crate::source::Found;

/// How many pieces of one file may wait for the merge. Each leaves little more than counts.
const PIECES_AHEAD: usize = 2048;

/// The result of a piece, or `None` after the last.
type Message<Output> = Option<Box<Result<(Output, Account)>>>;

pub(super) struct Scouts<'a, Output> {
    /// The files that the pass has not come to, and the results of each in the same order.
    paths: VecDeque<&'a Path>,
    results: Receiver<Receiver<Message<Output>>>,
}

impl<'a, Output: Send> Scouts<'a, Output> {
    /// `None` unless the inputs and the task suit scouts.
    pub fn start<T: Task<Output = Output>>(
        scope: &'a Scope<'a, '_>,
        engine: &'a Engine,
        inputs: &'a Inputs,
        task: &'a T,
    ) -> Option<Self>
    where
        Output: 'a,
    {
        let threads = engine.workers.threads;
        if threads == 1 || engine.pace.is_bounded || inputs.is_paired() || task.begin_early().is_none() {
            return None;
        }
        let paths = inputs.sources.compressed_files();
        if paths.len() < 2 {
            return None;
        }
        let scouts = threads.min(paths.len());
        let (announce, results) = mpsc::sync_channel(scouts);
        let waiting = Arc::new(Mutex::new((paths.clone().into_iter(), announce)));
        for _ in 0..scouts {
            let waiting = Arc::clone(&waiting);
            let next_file = move || {
                let (paths, announce) = &mut *lock(&waiting);
                let path = paths.next()?;
                let (sender, receiver) = mpsc::sync_channel(PIECES_AHEAD);
                announce.send(receiver).ok().map(|()| (path, sender))
            };
            let scout = move || {
                while let Some((path, sender)) = next_file() {
                    read_file(path, threads / scouts, engine, inputs, task, &sender);
                }
            };
            std::thread::Builder::new().spawn_scoped(scope, scout).ok()?;
        }
        Some(Scouts { paths: paths.into(), results })
    }

    /// The results of an input's pieces, if a scout reads it.
    pub fn take(
        &mut self,
        origin: &Origin,
    ) -> Option<impl Iterator<Item = Result<(Output, Account)>> + use<Output>> {
        // Files that the pass has had no use for are dropped.
        let passed = self.paths.iter().position(|path| path.to_string_lossy() == origin.path)?;
        self.paths.drain(..=passed);
        let messages = self.results.iter().nth(passed).filter(|_| is_whole_file(origin))?;
        let next = move || match messages.recv() {
            Ok(message) => message.map(|result| *result),
            Err(_) => Some(Err(problem!("the file was not read to its end, and may have changed meanwhile"))),
        };
        Some(std::iter::from_fn(next))
    }
}

fn is_whole_file(origin: &Origin) -> bool {
    origin.member.is_none() && origin.table.is_none()
}

fn read_file<T: Task>(
    path: &Path,
    threads: usize,
    engine: &Engine,
    inputs: &Inputs,
    task: &T,
    sender: &SyncSender<Message<T::Output>>,
) {
    let mut sources = inputs.sources.alike(&[path.to_owned()]).unwatched();
    sources.threads = threads;
    let send = |result| sender.send(Some(Box::new(result))).is_ok();
    let mut was_read = false;
    let request = Request { hints: &inputs.hints, pace: engine.pace };
    let flow = format::walk(&sources, request, &mut |origin, found| {
        was_read = match found {
            Found::Input(Input { mut reading, body }) if is_whole_file(origin) => {
                reading.begin(origin, &inputs.hints);
                reading.rules.ensure_possible(&reading.schema).is_ok()
                    && body.with_pieces(engine.kernel, &reading.schema, |mut pieces| {
                        let workspace = &mut Workspace::new(engine.kernel, &reading.schema);
                        pieces.all(|piece| {
                            let Some(output) = task.begin_early() else { return false };
                            send(
                                piece.and_then(|piece| engine.work(&reading, task, workspace, piece, output)),
                            )
                        })
                    })
            }
            Found::Failed(problem) => {
                send(Err(problem));
                false
            }
            _ => false,
        };
        if was_read { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    if was_read && flow.is_continue() {
        sender.send(None).ok();
    }
}
