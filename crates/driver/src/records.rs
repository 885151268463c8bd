//! The records of a file, one at a time.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{IntoIter, SyncSender, sync_channel};

use sudoku_audit_core::{Geometry, Grid};

use crate::engine::{Engine, Load, Merge, Task};
use crate::error::Error;
use crate::format::Reading;
use crate::gap::Effect;
use crate::options::InputOptions;
use crate::output::Footprint;
use crate::plan::Machine;
use crate::problem::{Problem, Result, problem};
use crate::record::{self, Extent, Field};
use crate::results::finding::{Origin, Place};
use crate::watch::Watch;

/// The reader waits when it is this many records ahead.
const RECORDS_AHEAD: usize = 1024;

/// One record, as it is stored. It has not been checked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// Its input, its number there, and its id.
    pub place: Place,
    /// Its line, from 1, where the format has lines.
    pub line: Option<u64>,
    /// The puzzle, or `None` if the record is malformed. An [`audit`](crate::audit()) says why.
    pub puzzle: Option<Grid>,
    /// The stored solution, if there is one and it is a grid.
    pub solution: Option<Grid>,
    /// The puzzle's rules, with its regions and cages, or `None` if the record is malformed.
    pub rules: Option<Geometry>,
}

/// Reads a file, a folder or `-` (standard input) in any format that an audit reads.
///
/// An input that cannot be read, or that has grids or rules which would be left out, gives an error as the last item.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("bank.csv");
/// std::fs::write(&path, format!("id,puzzle\nfirst,{:.<81}\n", "123"))?;
///
/// let records: Vec<_> = sudoku_audit::records(&path, &Default::default()).collect::<Result<_, _>>()?;
/// assert_eq!(records[0].place.id.as_deref(), Some("first"));
/// assert_eq!(records[0].puzzle.as_ref().map(|grid| grid.clues()), Some(3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn records(input: impl AsRef<Path>, options: &InputOptions) -> Records {
    let paths = [input.as_ref().to_owned()];
    let options = options.clone();
    let (sender, receiver) = sync_channel(RECORDS_AHEAD);
    let watch = Arc::new(Watch::default());
    let engine = Engine::new(Machine::with_threads(Some(1)), Load::Verbose, &watch);
    // The readers call back with batches, so they need a thread of their own to be asked for a record at a time.
    let reader = std::thread::spawn(move || {
        let mut sender = Sender { sender, origin: Arc::default(), unchecked: None };
        let read = Footprint::new(paths.to_vec(), &options).ensure_no_open_database().and_then(|()| {
            let plan = options.plan(&paths).map_err(Problem::of_usage)?;
            engine.pass(&engine.inputs(&plan, false), &Collect, &mut sender)
        });
        if let Some(problem) = read.err().or(sender.unchecked) {
            sender.sender.send(Err(Error::of(problem))).ok();
        }
    });
    Records { items: receiver.into_iter(), reader: Some(reader), watch }
}

/// The iterator that [`records()`] returns.
pub struct Records {
    items: IntoIter<Result<Record, Error>>,
    reader: Option<std::thread::JoinHandle<()>>,
    watch: Arc<Watch>,
}

impl Iterator for Records {
    type Item = Result<Record, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let item = self.items.next();
        // A reader that has panicked must not look like the end of the file.
        if item.is_none()
            && let Some(reader) = self.reader.take()
            && let Err(panic) = reader.join()
        {
            std::panic::resume_unwind(panic);
        }
        item
    }
}

impl Drop for Records {
    fn drop(&mut self) {
        self.watch.stop("the records are no longer wanted");
    }
}

struct Collect;

impl Task for Collect {
    type Output = Vec<Record>;

    fn begin(&self) -> Vec<Record> {
        Vec::new()
    }

    fn take(&self, all: &mut Vec<Record>, records: &record::Records<'_>) {
        for index in 0..records.len() {
            let grid = |field: &Field<'_>| {
                if field.verdicts[index].is_malformed() { None } else { field.grids.grid(index).ok() }
            };
            let puzzle = grid(&records.puzzles);
            all.push(Record {
                place: Place { origin: Arc::default(), record: all.len() as u64 + 1, id: records.id(index) },
                line: Some(records.position(index).line).filter(|&line| line > 0),
                solution: records.solutions.and_then(|solutions| grid(&solutions.field)),
                rules: puzzle.as_ref().and_then(|_| records.puzzles.grids.geometry(index)),
                puzzle,
            });
        }
    }
}

/// Gives the records their place in the input, and hands them to the iterator.
struct Sender {
    sender: SyncSender<Result<Record, Error>>,
    origin: Arc<Origin>,
    /// The error for an input that has grids or rules which its records do not show.
    unchecked: Option<Problem>,
}

impl Merge<Vec<Record>> for Sender {
    fn open(&mut self, origin: &Arc<Origin>, _: &Reading) -> Result<()> {
        self.origin = Arc::clone(origin);
        self.unchecked.take().map_or(Ok(()), Err)
    }

    fn piece(&mut self, records: Vec<Record>, before: Extent, _: Extent) -> Result<ControlFlow<()>> {
        for mut record in records {
            record.place.origin = Arc::clone(&self.origin);
            record.place.record += before.records;
            record.line = record.line.map(|line| before.lines + line);
            if self.sender.send(Ok(record)).is_err() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn close(&mut self, reading: &Reading, _: bool) {
        let gap = reading.left_out.gaps.iter().find(|gap| gap.effect() == Effect::Refusal);
        self.unchecked = gap.map(|gap| problem!("{}: {gap}", self.origin));
    }
}
