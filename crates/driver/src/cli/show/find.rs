//! Finds the record that `--record` or `--id` names in an input.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use super::{Args, Description, Inquiry, describe_alone};
use crate::engine::{Engine, Load, Merge, Task};
use crate::format::Reading;
use crate::lock::lock;
use crate::plan::Machine;
use crate::problem::{Result, bail};
use crate::record::{Assembler, Extent, Position, Records, Value};
use crate::results::finding::Origin;

use crate::watch::Watch;
use crate::words::{counted, id_remark, printable};

/// The record's description, under a line that says where it is.
pub(super) fn find(args: &Args, inquiry: &Inquiry, watch: &Arc<Watch>) -> Result<Description> {
    // On one thread the batches come in order, so the task can count them itself.
    let engine = Engine::new(Machine::with_threads(Some(1)), Load::Copying, watch);
    let inputs = engine.inputs(&args.input.plan(std::slice::from_ref(&args.subject))?, false);
    let search = RecordSearch {
        wanted: args.record.unwrap_or(1),
        id: args.id.as_deref(),
        seen: Mutex::new(0),
        inquiry,
    };
    let mut result = SearchResult::default();
    engine.pass(&inputs, &search, &mut result)?;
    let subject = args.subject.display();
    let records = counted(result.records, "record");
    match (result.found, search.id) {
        (Some(found), _) => Ok(found),
        (None, Some(id)) => bail!("{subject}: no record has the id `{}`; it has {records}", printable(id)),
        (None, None) => bail!("{subject}: there is no record {}; it has {records}", search.wanted),
    }
}

struct RecordSearch<'a> {
    /// The record's number, unless its id is given.
    wanted: u64,
    id: Option<&'a str>,
    seen: Mutex<u64>,
    inquiry: &'a Inquiry,
}

/// A record that was searched for.
struct Hit {
    /// From the start of its piece, or 0 where the format has no lines.
    line: u64,
    id: Option<String>,
    description: Description,
}

impl Task for RecordSearch<'_> {
    type Output = Option<Hit>;

    fn begin(&self) -> Option<Hit> {
        None
    }

    fn take(&self, hit: &mut Option<Hit>, records: &Records<'_>) {
        let mut seen = lock(&self.seen);
        let is_wanted = |&index: &usize| match self.id {
            Some(id) => records.id(index).as_deref() == Some(id),
            None => *seen + index as u64 + 1 == self.wanted,
        };
        if hit.is_none()
            && let Some(index) = (0..records.len()).find(is_wanted)
        {
            let add = |assembler: &mut Assembler<'_>| {
                records.copies(index).for_each(|field| assembler.add_field(field));
                assembler.record(Position::NONE, |role| Value::of(records, role, index));
            };
            let description = describe_alone(records.schema, add, records.stated(index), self.inquiry);
            *hit = Some(Hit { line: records.position(index).line, id: records.id(index), description });
        }
        *seen += records.len() as u64;
    }
}

#[derive(Default)]
struct SearchResult {
    origin: Arc<Origin>,
    records: u64,
    found: Option<Description>,
}

impl Merge<Option<Hit>> for SearchResult {
    fn open(&mut self, origin: &Arc<Origin>, _: &Reading) -> Result<()> {
        self.origin = Arc::clone(origin);
        Ok(())
    }

    fn piece(&mut self, hit: Option<Hit>, before: Extent, extent: Extent) -> Result<ControlFlow<()>> {
        self.records += extent.records;
        self.found = hit.map(|Hit { line, id, description: Description { text, status } }| {
            let line = if line > 0 { format!(", line {}", before.lines + line) } else { String::new() };
            let text = format!("{}{line}{}\n\n{text}", self.origin, id_remark(id.as_deref()));
            Description { text, status }
        });
        Ok(if self.found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}
