//! The files that are written after the audit, each in the format of its input.

use std::collections::{HashMap, HashSet};
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::audited::AuditedInput;
use super::form::FileForm;
use super::npz::Npz;
use super::remarks::Remarks;
use super::target::Target;
use crate::choices::Format;
use crate::engine::{Engine, Inputs};
use crate::format::{self, Copying, Out, Part, SideArray};
use crate::plan::Hints;
use crate::problem::{ProblemKind, Result, bail};
use crate::record::Role;
use crate::record_verdicts::{RecordVerdicts, Selection, Subset};
use crate::results::finding::Origin;
use crate::source::{Content, Found};

pub(super) struct Copies<'a> {
    engine: &'a Engine,
    target: &'a mut Target,
    remarks: &'a mut Remarks,
    /// For each file or member, by its label: the inputs that it holds, or the one whose solutions it holds.
    contents: HashMap<String, (Vec<Part<'a>>, Arc<Hints>)>,
    /// The labels of the contents so far. Several data sets may each have a table of one database.
    written: HashSet<String>,
    archive: Option<OpenArchive>,
}

/// The `.npz` that is being filled.
struct OpenArchive {
    npz: Npz,
    /// Its number among the target's files.
    file: usize,
    has_no_record: bool,
}

impl<'a> Copies<'a> {
    pub fn new(engine: &'a Engine, target: &'a mut Target, remarks: &'a mut Remarks) -> Copies<'a> {
        Copies { engine, target, remarks, contents: HashMap::new(), written: HashSet::new(), archive: None }
    }

    /// Notes which records to copy from these inputs. It is called for the puzzles, and again for `--solutions`.
    pub fn expect(&mut self, audited: &'a [AuditedInput], record_verdicts: &'a RecordVerdicts) {
        for AuditedInput { origin, reading, hints, ordinals, .. } in audited {
            let part = Part {
                origin,
                reading,
                selection: record_verdicts.select(self.target.subset, ordinals.clone()),
            };
            self.contents
                .entry(origin.with_table(None).label())
                .or_insert_with(|| (Vec::with_capacity(1), Arc::clone(hints)))
                .0
                .push(part);
            if let Some(partner) = &reading.partner {
                self.contents.insert(partner.label(), (vec![part], Arc::new(hints.for_partner())));
            }
        }
    }

    pub fn write(&mut self, inputs: &Inputs) -> Result<()> {
        let mut written = Ok(());
        let _ = inputs.sources.walk(&mut |origin, found| {
            written = match found {
                Found::Input(content) => self.write_one(origin, content),
                Found::Failed(problem) if !self.is_wanted(origin) && problem.kind == ProblemKind::Empty => {
                    Ok(())
                }
                Found::Failed(problem) => Err(problem.at(origin)),
                Found::Skipped => Ok(()),
            };
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        written
    }

    pub fn finish(mut self) -> Result<()> {
        self.close_archive()
    }

    fn is_wanted(&self, origin: &Origin) -> bool {
        self.target.route(origin).is_some()
    }

    fn write_one(&mut self, origin: &Origin, content: Content<'_>) -> Result<()> {
        let Some((file, member)) = self.target.route(origin).map(|(file, member)| (file, member.to_owned()))
        else {
            return Ok(());
        };
        let form = self.target.files[file].form;
        let is_deflated = content.is_deflated;
        if !form.is_copied() || !self.written.insert(origin.with_table(None).label()) {
            return Ok(());
        }
        let work = self.work_for(origin, content).map_err(|problem| problem.at(origin))?;
        let selections = work.selections();
        let keeps_nothing = selections.iter().all(|selection| selection.kept() == 0);
        let is_repaired = |selection: &Selection<'_>| {
            [Role::Solution, Role::Clues].iter().any(|&role| selection.changes(role, 0..selection.len))
        };
        if self.target.subset == Subset::InPlace && !selections.iter().any(is_repaired) {
            return Ok(());
        }
        if matches!(form, FileForm::Own) {
            let is_empty = keeps_nothing && !selections.is_empty();
            let mut out = self.target.open(file)?;
            let written = work.write(self.engine, self.remarks, &mut out);
            out.explain(written.map_err(|problem| problem.at(origin)))?;
            return self.target.close(file, out, is_empty, &mut self.remarks.notes);
        }
        if self.archive.as_ref().is_some_and(|open| open.file != file) {
            self.close_archive()?;
        }
        let archive = match self.archive.take() {
            Some(open) => self.archive.insert(open),
            None => {
                let npz = Npz::new(self.target.open(file)?);
                self.archive.insert(OpenArchive { npz, file, has_no_record: true })
            }
        };
        archive.has_no_record &= keeps_nothing;
        archive.npz.add(&member, is_deflated, |out| {
            work.write(self.engine, self.remarks, out).map_err(|problem| problem.at(origin))
        })
    }

    fn close_archive(&mut self) -> Result<()> {
        let Some(OpenArchive { npz, file, has_no_record }) = self.archive.take() else { return Ok(()) };
        self.target.close(file, npz.finish()?, has_no_record, &mut self.remarks.notes)
    }

    fn work_for<'c>(&mut self, origin: &Origin, content: Content<'c>) -> Result<Work<'a, 'c>> {
        if let Some((parts, hints)) = self.contents.get(&origin.with_table(None).label()) {
            return Ok(Work::Records(content, parts.clone(), Arc::clone(hints)));
        }
        if self.contents.is_empty() {
            return Ok(Work::Empty(content));
        }
        let array = SideArray::open(content.feed)?;
        let selection = array.len().and_then(|len| self.described_by(origin, len));
        match (selection, array.len()) {
            (Some(_), _) if !array.can_be_filtered() => {
                bail!("it holds Python objects, so rows cannot be removed from it; save it with a dtype, or --exclude it")
            }
            (None, Some(2..)) => self.remarks.warnings.push(format!(
                "{origin}: its length and name do not show which puzzles it belongs to, so each copy has all of it"
            )),
            _ => {}
        }
        Ok(Work::Side(array, selection))
    }

    /// The records that a side array belongs to: those of the array that has its length and the most similar path.
    fn described_by(&self, side: &Origin, len: u64) -> Option<Selection<'a>> {
        let side = side.label();
        let words = |label: &str| {
            label.split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect::<HashSet<_>>()
        };
        let likeness = |part: &Part<'_>| words(&side).intersection(&words(&part.origin.label())).count();
        let parts = || {
            self.contents
                .values()
                .flat_map(|(parts, _)| parts)
                .filter(|part| part.selection.len == len && part.reading.format == Format::Npy)
        };
        let best = parts().max_by_key(|part| likeness(part))?;
        let is_clear = parts().all(|part| likeness(part) < likeness(best) || part.origin == best.origin);
        is_clear.then_some(best.selection)
    }
}

enum Work<'a, 'c> {
    Records(Content<'c>, Vec<Part<'a>>, Arc<Hints>),
    Side(SideArray<'c>, Option<Selection<'a>>),
    /// An input without records.
    Empty(Content<'c>),
}

impl<'a> Work<'a, '_> {
    fn selections(&self) -> Vec<Selection<'a>> {
        match self {
            Work::Records(_, parts, _) => parts.iter().map(|part| part.selection).collect(),
            Work::Side(_, selection) => selection.iter().copied().collect(),
            Work::Empty(_) => Vec::new(),
        }
    }

    fn write(self, engine: &Engine, remarks: &mut Remarks, out: Out<'_>) -> Result<()> {
        let Engine { workers, watch, .. } = engine;
        let Remarks { warnings, notes } = remarks;
        match self {
            Work::Records(content, parts, hints) => format::copy(
                content,
                &mut Copying { parts: &parts, hints: &hints, workers, watch, warnings, notes },
                out,
            ),
            Work::Side(array, selection) => array.write(selection, watch, out),
            Work::Empty(mut content) => Ok(io::copy(&mut content.feed, out).map(drop)?),
        }
    }
}
