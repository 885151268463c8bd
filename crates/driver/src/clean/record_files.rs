//! Takes the records piece by piece, and sees to it that each gets into the files of its subset.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use sudoku_audit_core::Solver;

use super::audited::AuditedInput;
use super::copies::Copies;
use super::form::FileForm;
use super::lines::LineFile;
use super::naming::Naming;
use super::read_back;
use super::remarks::Remarks;
use super::sorter::{Needs, SortedPiece, Sorter};
use super::survey::InputSurvey;
use super::target::{PlannedFile, Target};
use crate::choices::Format;
use crate::engine::{Engine, Inputs};
use crate::format::Reading;
use crate::gap::Source;
use crate::lock::lock;
use crate::output::Staged;
use crate::plan::{Hints, InputPlan, Plan};
use crate::problem::{Result, bail};
use crate::record::{Carry, Extent, Role};
use crate::record_verdicts::{RecordVerdicts, Subset};
use crate::results::code::Code;
use crate::results::finding::Origin;
use crate::stated::Stated;
use crate::words::counted;

pub(crate) struct RecordFiles {
    /// Each target, with the number and the writer of its open file.
    targets: Vec<(Target, Option<(usize, LineFile)>)>,
    pub sorter: Arc<Sorter>,
    /// The arrays that `--solutions` names.
    solutions: Vec<(Origin, Reading)>,
    /// The inputs so far that are yet to be copied or verified, and the open one.
    audited: Vec<AuditedInput>,
    /// The records of all inputs so far.
    records: u64,
    pub(super) record_verdicts: RecordVerdicts,
    /// Whether rejections must be remembered, for a later copy or to choose among twins.
    keeps_verdicts: bool,
    /// Whether the open input is copied after the audit, so that its repairs must be remembered.
    is_copied: bool,
    /// The rejected records for which a later twin is kept.
    replaced: HashSet<u64>,
    repaired: u64,
    /// The records of the open input that could be repaired if they had a place for the solution.
    unrepaired: u64,
    notes: Vec<String>,
    /// Whether the files of the inputs so far could be finished.
    closed: Result<()>,
}

impl RecordFiles {
    /// `None` unless the plans ask for `--clean`, `--rejects` or `--in-place`.
    pub fn create(plans: &[Plan]) -> Result<Option<RecordFiles>> {
        let plan = &plans[0];
        let paths = [(Subset::Clean, &plan.outputs.clean), (Subset::Rejects, &plan.outputs.rejects)];
        let targets =
            paths.into_iter().filter_map(|(subset, path)| Some(Target::create(subset, path.as_ref()?)));
        let targets = targets.chain(plan.outputs.is_in_place.then(|| Ok(Target::in_place())));
        let targets: Vec<Target> = targets.collect::<Result<_>>()?;
        let solver = plan.outputs.repairs.then(|| plan.checks.solver.max_solutions(2));
        let has_twins = plans.iter().any(|plan| plan.checks.codes.contains(Code::Duplicate));
        Ok((!targets.is_empty()).then(|| RecordFiles::new(targets, solver, has_twins)))
    }

    /// With a `solver`, records are repaired.
    pub(super) fn new(targets: Vec<Target>, solver: Option<Solver>, keeps_verdicts: bool) -> RecordFiles {
        RecordFiles {
            targets: targets.into_iter().map(|target| (target, None)).collect(),
            sorter: Arc::new(Sorter { needs: Mutex::default(), solver }),
            solutions: Vec::new(),
            records: 0,
            audited: Vec::new(),
            record_verdicts: RecordVerdicts::new(),
            keeps_verdicts,
            is_copied: false,
            replaced: HashSet::new(),
            repaired: 0,
            unrepaired: 0,
            notes: Vec::new(),
            closed: Ok(()),
        }
    }

    /// Decides on the files, before any record is read. Returns whether some are written during the audit.
    pub fn prepare(&mut self, engine: &Engine, inputs: &mut [Inputs], plans: &[Plan]) -> Result<bool> {
        let survey = InputSurvey::of_datasets(engine, inputs)?;
        self.plan(survey, inputs, &Vec::from_iter(plans.iter().map(|plan| &plan.inputs)))?;
        Ok(!self.forms().all(FileForm::is_copied))
    }

    pub(super) fn plan(
        &mut self,
        survey: InputSurvey,
        inputs: &mut [Inputs],
        plans: &[&InputPlan],
    ) -> Result<()> {
        let paths = plans.iter().flat_map(|plan| &plan.paths);
        let solutions = plans[0].solutions.iter().filter(|_| !survey.solutions.is_empty());
        let naming = Naming::new(paths.chain(solutions).map(AsRef::as_ref));
        self.targets.iter_mut().try_for_each(|(target, _)| target.plan(&survey, &naming))?;
        for (target, open) in self.targets.iter_mut().filter(|(target, _)| !target.keeps_inputs_apart()) {
            *open = start(target, 0)?;
        }
        let has_csv = self.forms().any(|form| matches!(form, FileForm::Csv));
        let carry = if has_csv { Carry::OtherColumns } else { Carry::Nothing };
        inputs.iter_mut().for_each(|inputs| Arc::make_mut(&mut inputs.hints).carry = carry);
        self.solutions = survey.solutions;
        let has_copies = self.forms().any(FileForm::is_copied);
        self.keeps_verdicts |= has_copies;
        Ok(())
    }

    fn forms(&self) -> impl Iterator<Item = FileForm> {
        self.targets.iter().flat_map(|(target, _)| &target.files).map(|file| file.form)
    }

    pub fn open(&mut self, origin: &Origin, reading: &Reading, hints: &Arc<Hints>) -> Result<()> {
        let mut needs = Needs::default();
        self.is_copied = false;
        for (target, open) in &mut self.targets {
            let Some((file, _)) = target.route(origin) else {
                bail!("{origin}: the input changed during the audit")
            };
            if target.keeps_inputs_apart() {
                *open = start(target, file)?;
            }
            if let Some((_, lines)) = open {
                lines.open(reading)?;
            }
            let form = target.files[file].form;
            let takes_repairs = target.subset != Subset::Rejects;
            self.is_copied |= form.is_copied();
            needs.text |= matches!(form, FileForm::Lines);
            needs.rows |= matches!(form, FileForm::Csv);
            needs.anchors |= form.is_copied() && reading.is_document();
            needs.anchored_repairs |= needs.anchors && takes_repairs;
            needs.lacks_room |= form.is_copied() && takes_repairs && reading.lacks_room;
        }
        needs.remarks = reading.format == Format::Lines && reading.original.is_some();
        needs.fingerprints = self.is_copied || self.sorter.solver.is_some();
        *lock(&self.sorter.needs) = needs;
        let ordinals = self.records..self.records;
        self.audited.push(AuditedInput::new(origin.clone(), reading.clone(), hints.clone(), ordinals));
        Ok(())
    }

    /// Takes the next piece. `first_twin` gives the ordinal of the first record that one of them matches.
    pub fn add(
        &mut self,
        mut sorted: SortedPiece,
        first_twin: impl Fn(u64) -> Option<u64>,
        before: Extent,
    ) -> Result<()> {
        let Some(AuditedInput { origin, reading, ordinals, repaired, kept, rejected, .. }) =
            self.audited.last_mut()
        else {
            return Ok(());
        };
        let keeps_twins = self.targets[0].0.subset == Subset::InPlace;
        *kept += sorted.fingerprint;
        for failure in &mut sorted.failures {
            let ordinal = ordinals.end + failure.record;
            if let Some(first) = first_twin(failure.record).filter(|_| failure.is_clean && !keeps_twins) {
                // A duplicate is kept only as the first replacement for a twin that was rejected.
                failure.is_clean = self.record_verdicts.is_rejected(first) && self.replaced.insert(first);
            }
            if !failure.is_clean {
                failure.repair = None;
            }
            *repaired += u64::from(failure.repair.is_some());
            *kept -= failure.stored;
            if failure.is_clean {
                *kept += failure.repaired
            } else {
                *rejected += failure.stored
            }
            match &failure.repair {
                Some(repair) if self.is_copied => self.record_verdicts.repair(ordinal, repair)?,
                None if !failure.is_clean && self.keeps_verdicts => self.record_verdicts.reject(ordinal),
                _ => {}
            }
        }
        let mut failures = sorted.failures.iter().peekable();
        for (record, &anchors) in (0..).zip(&sorted.anchors) {
            let repair = failures
                .next_if(|failure| failure.record == record)
                .and_then(|failure| failure.repair.as_deref());
            self.record_verdicts.mark(ordinals.end + record, anchors.moved(before.lines), repair);
        }
        ordinals.end += sorted.records;
        self.unrepaired += sorted.unrepaired;
        let mut files = self.targets.iter_mut().filter_map(|(_, open)| open.as_mut());
        files.try_for_each(|(_, file)| file.write(&sorted, origin, reading, before))
    }

    /// Takes the next piece of a split, whose records have been dealt.
    pub fn add_parts(&mut self, sorted: SortedPiece, before: Extent) -> Result<()> {
        let parts = &sorted.parts;
        if self.keeps_verdicts {
            self.record_verdicts.parts.extend_from_slice(parts);
        }
        if let Some(input) = self.audited.last_mut() {
            input.parts.resize(self.targets.len(), Default::default());
            for (&part, &fingerprint) in parts.iter().zip(&sorted.fingerprints) {
                input.parts[usize::from(part)] += fingerprint;
            }
        }
        self.add(sorted, |_| None, before)
    }

    /// The records that have been repaired, if that was asked for.
    pub fn repaired(&self) -> Option<u64> {
        self.sorter.solver.map(|_| self.repaired)
    }

    /// The open input has ended. `has_solutions` says whether any of its records had one.
    pub fn close(&mut self, reading: &Reading, has_solutions: bool, warnings: &mut Vec<String>) {
        let Some(mut input) = self.audited.pop() else { return };
        let left_out = &mut Arc::make_mut(&mut input.reading).left_out;
        left_out.parallel_lists.clone_from(&reading.left_out.parallel_lists);
        // A folder may have very many small files, so those that are read alike share one reading.
        if let Some(last) = self.audited.last()
            && input.repaired == 0
            && input.reading.is_like(&last.reading)
        {
            input.reading = Arc::clone(&last.reading);
        }
        input.has_solutions = has_solutions;
        self.records = input.ordinals.end;
        self.repaired += input.repaired;
        self.record_verdicts.end_input(input.ordinals.start);
        self.warn(&input.origin, reading, warnings);
        for (target, open) in self.targets.iter_mut().filter(|(target, _)| target.keeps_inputs_apart()) {
            let file = open.take().filter(|_| target.subset != Subset::InPlace || input.repaired > 0);
            self.closed = self.closed.clone().and_then(|()| end(target, file, &mut self.notes));
        }
        // A repair in any input makes us read their common file back, and then all of them are needed.
        let may_be_read_back = self.sorter.solver.is_some() && self.joins_inputs();
        if self.is_copied || input.repaired > 0 || may_be_read_back {
            self.audited.push(input);
        }
    }

    /// Whether some target is one file for all inputs.
    fn joins_inputs(&self) -> bool {
        self.targets.iter().any(|(target, _)| !target.keeps_inputs_apart())
    }

    fn warn(&mut self, origin: &Origin, reading: &Reading, warnings: &mut Vec<String>) {
        let mut files =
            self.targets.iter().filter_map(|(target, _)| Some(&target.files[target.route(origin)?.0]));
        let is_stated_by_folder = |(source, _): &(Source, Stated)| match source {
            Source::Field(key) => origin.path.contains(&format!("{key}=")),
            _ => false,
        };
        let applied = &reading.left_out.applied;
        let loses_variant = |file: &PlannedFile| match &file.columns {
            Some(columns) => !applied.is_empty() && !columns.has(Role::Variant),
            None => applied.iter().any(is_stated_by_folder) && self.joins_inputs(),
        };
        if files.any(loses_variant) {
            warnings.push(format!(
                "{origin}: the copy does not say which variant these records are; give --variant when you check it"
            ));
        }
        if let count @ 1.. = std::mem::take(&mut self.unrepaired) {
            let records = counted(count, "record");
            warnings.push(format!(
                "{origin}: --fix cannot repair {records}, since the input has no place for a right solution"
            ));
        }
    }

    /// Writes what is left, after an audit that has read everything.
    pub fn finish(mut self, engine: &Engine, inputs: &[Inputs]) -> Result<(Vec<Staged>, Remarks)> {
        self.closed?;
        let mut remarks = Remarks::default();
        let solution_input = inputs[0].solutions.as_deref().filter(|_| !self.solutions.is_empty());
        let hints = solution_input.map(|input| input.hints.clone()).unwrap_or_default();
        let mut first = 0;
        let solutions = self.solutions.drain(..).map(|(origin, reading)| {
            let ordinals = first..first + reading.announced.unwrap_or(0);
            first = ordinals.end;
            AuditedInput::new(origin, reading, hints.clone(), ordinals)
        });
        let solutions: Vec<AuditedInput> = solutions.collect();
        let mut staged = Vec::new();
        for (mut target, open) in self.targets {
            end(&mut target, open, &mut self.notes)?;
            if target.files.iter().any(|file| file.form.is_copied()) {
                let mut copies = Copies::new(engine, &mut target, &mut remarks);
                copies.expect(&self.audited, &self.record_verdicts);
                copies.expect(&solutions, &self.record_verdicts);
                inputs.iter().chain(solution_input).try_for_each(|inputs| copies.write(inputs))?;
                copies.finish()?;
            }
            read_back::verify(engine, &target, &self.audited, &solutions)?;
            staged.extend(target.into_staged()?);
        }
        remarks.notes.append(&mut self.notes);
        remarks.drop_repeats();
        Ok((staged, remarks))
    }
}

/// Opens a file, if it is written during the audit.
fn start(target: &mut Target, file: usize) -> Result<Option<(usize, LineFile)>> {
    if target.files[file].form.is_copied() {
        return Ok(None);
    }
    let columns = target.files[file].columns.as_deref().cloned();
    Ok(Some((file, LineFile::new(target.open(file)?, target.subset, columns)?)))
}

fn end(target: &mut Target, open: Option<(usize, LineFile)>, notes: &mut Vec<String>) -> Result<()> {
    let Some((file, lines)) = open else { return Ok(()) };
    let is_empty = lines.records == 0;
    target.close(file, lines.finish()?, is_empty, notes)
}
