//! Splits the records into a clean copy and the rejects.
//!
//! Lines and CSV are written as the audit goes. Any other format needs all the rulings, or more of its input
//! than the audit reads, so it is copied afterwards. Then the copies are read back.

mod audited;
mod copies;
mod csv;
mod fingerprint;
mod form;
mod lines;
mod naming;
#[cfg_attr(not(feature = "zip"), path = "no_npz.rs")]
mod npz;
mod proof;
mod sorter;
mod survey;
mod target;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

pub(crate) use self::sorter::{SortedPiece, Sorter};

use self::audited::AuditedInput;
use self::copies::Copies;
use self::form::FileForm;
use self::lines::LineFile;
use self::naming::Naming;
use self::sorter::Needs;
use self::survey::InputSurvey;
use self::target::{PlannedFile, Target};
use crate::choices::Format;
use crate::code::Code;
use crate::engine::{Engine, Inputs};
use crate::finding::Origin;
use crate::format::Reading;
use crate::gap::Source;
use crate::lock::lock;
use crate::output::Staged;
use crate::plan::{Hints, Plan};
use crate::problem::{Result, bail};
use crate::record::Extent;
use crate::record::Role;
use crate::rulings::{Pile, Rulings};
use crate::stated::Stated;
use crate::summary::Summary;
use crate::words::counted;

pub(crate) struct Quarantine {
    /// Each with the file that is being written, and its number.
    targets: Vec<(Target, Option<(usize, LineFile)>)>,
    pub sorter: Arc<Sorter>,
    /// The arrays that `--solutions` names.
    solutions: Vec<(Origin, Reading)>,
    /// The inputs so far that are yet to be copied or proved, and the open one.
    audited: Vec<AuditedInput>,
    /// The records of all inputs so far.
    records: u64,
    rulings: Rulings,
    /// Whether rejections must be remembered, for a later copy or to choose among twins.
    keeps_rulings: bool,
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

impl Quarantine {
    /// `None` unless the plans have one.
    pub fn create(plans: &[Plan]) -> Result<Option<Quarantine>> {
        let plan = &plans[0];
        let paths = [(Pile::Clean, &plan.outputs.clean), (Pile::Rejects, &plan.outputs.rejects)];
        let targets = paths.into_iter().filter_map(|(pile, path)| Some(Target::create(pile, path.as_ref()?)));
        let targets = targets.chain(plan.outputs.is_in_place.then(|| Ok(Target::in_place())));
        let targets: Vec<_> = targets.map(|target| Ok((target?, None))).collect::<Result<_>>()?;
        let solver = plan.outputs.repairs.then(|| plan.checks.solver.max_solutions(2));
        Ok((!targets.is_empty()).then(|| Quarantine {
            targets,
            sorter: Arc::new(Sorter { needs: Mutex::default(), solver }),
            solutions: Vec::new(),
            records: 0,
            audited: Vec::new(),
            rulings: Rulings::new(),
            keeps_rulings: plans.iter().any(|plan| plan.checks.codes.contains(Code::Duplicate)),
            is_copied: false,
            replaced: HashSet::new(),
            repaired: 0,
            unrepaired: 0,
            notes: Vec::new(),
            closed: Ok(()),
        }))
    }

    /// Decides on the files, before any record is read. Returns whether some are written during the audit.
    pub fn prepare(&mut self, engine: &Engine, inputs: &mut [Inputs], plans: &[Plan]) -> Result<bool> {
        let survey = InputSurvey::of_datasets(engine, inputs)?;
        let paths = plans.iter().flat_map(|plan| &plan.inputs.paths);
        let solutions = plans[0].inputs.solutions.iter().filter(|_| !survey.solutions.is_empty());
        let naming = Naming::new(paths.chain(solutions).map(AsRef::as_ref));
        self.targets.iter_mut().try_for_each(|(target, _)| target.plan(&survey, &naming))?;
        for (target, open) in self.targets.iter_mut().filter(|(target, _)| !target.keeps_inputs_apart()) {
            *open = start(target, 0)?;
        }
        let has_csv = self.forms().any(|form| matches!(form, FileForm::Csv));
        inputs.iter_mut().for_each(|inputs| Arc::make_mut(&mut inputs.hints).carries_columns = has_csv);
        self.solutions = survey.solutions;
        let has_copies = self.forms().any(FileForm::is_copied);
        self.keeps_rulings |= has_copies;
        Ok(!self.forms().all(FileForm::is_copied))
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
            open.iter_mut().try_for_each(|(_, lines)| lines.open(reading))?;
            let (form, takes_repairs) = (target.files[file].form, target.pile != Pile::Rejects);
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
        self.audited.push(AuditedInput::new(
            origin.clone(),
            reading.clone(),
            hints.clone(),
            self.records..self.records,
        ));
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
        let keeps_twins = self.targets[0].0.pile == Pile::InPlace;
        *kept += sorted.fingerprint;
        for failure in &mut sorted.failures {
            let ordinal = ordinals.end + failure.record;
            if let Some(first) = first_twin(failure.record).filter(|_| failure.is_clean && !keeps_twins) {
                failure.is_clean = self.rulings.is_rejected(first) && self.replaced.insert(first);
            }
            failure.repair.take_if(|_| !failure.is_clean);
            *repaired += u64::from(failure.repair.is_some());
            *kept -= failure.stored;
            if failure.is_clean {
                *kept += failure.repaired
            } else {
                *rejected += failure.stored
            }
            match &failure.repair {
                Some(repair) if self.is_copied => self.rulings.repair(ordinal, repair)?,
                None if !failure.is_clean && self.keeps_rulings => self.rulings.reject(ordinal),
                _ => {}
            }
        }
        let mut failures = sorted.failures.iter().peekable();
        for (record, &anchors) in (0..).zip(&sorted.anchors) {
            let repair = failures
                .next_if(|failure| failure.record == record)
                .and_then(|failure| failure.repair.as_deref());
            self.rulings.mark(ordinals.end + record, anchors.moved(before.lines), repair);
        }
        (ordinals.end, self.unrepaired) =
            (ordinals.end + sorted.records, self.unrepaired + sorted.unrepaired);
        let mut files = self.targets.iter_mut().filter_map(|(_, open)| open.as_mut());
        files.try_for_each(|(_, file)| file.write(&sorted, (origin, reading), before))
    }

    /// The open input has ended. `has_solutions` says whether any of its records had one.
    pub fn close(&mut self, reading: &Reading, has_solutions: bool, warnings: &mut Vec<String>) {
        let Some(mut input) = self.audited.pop() else { return };
        Arc::make_mut(&mut input.reading)
            .left_out
            .parallel_lists
            .clone_from(&reading.left_out.parallel_lists);
        // A folder may have very many small files, so those that are read alike share one reading.
        if let Some(last) =
            self.audited.last().filter(|last| input.repaired == 0 && input.reading.is_like(&last.reading))
        {
            input.reading = Arc::clone(&last.reading);
        }
        (input.has_solutions, self.records) = (has_solutions, input.ordinals.end);
        self.repaired += input.repaired;
        self.rulings.end_input(input.ordinals.start);
        self.warn(&input.origin, reading, warnings);
        for (target, open) in self.targets.iter_mut().filter(|(target, _)| target.keeps_inputs_apart()) {
            let file = open.take().filter(|_| target.pile != Pile::InPlace || input.repaired > 0);
            self.closed = self.closed.clone().and_then(|()| end(target, file, &mut self.notes));
        }
        let shares_file = self.sorter.solver.is_some()
            && self.targets.iter().any(|(target, _)| !target.keeps_inputs_apart());
        self.audited.extend((self.is_copied || input.repaired > 0 || shares_file).then_some(input));
    }

    fn warn(&mut self, origin: &Origin, reading: &Reading, warnings: &mut Vec<String>) {
        let mut files =
            self.targets.iter().filter_map(|(target, _)| Some(&target.files[target.route(origin)?.0]));
        let is_stated_by_folder = |(source, _): &(Source, Stated)| matches!(source, Source::Field(key) if origin.path.contains(&format!("{key}=")));
        let applied = &reading.left_out.applied;
        let loses_variant = |file: &PlannedFile| match &file.columns {
            Some(columns) => !applied.is_empty() && !columns.has(Role::Variant),
            _ => {
                applied.iter().any(is_stated_by_folder)
                    && self.targets.iter().any(|(target, _)| !target.keeps_inputs_apart())
            }
        };
        if files.any(loses_variant) {
            warnings.push(format!("{origin}: --clean and --rejects do not state the variant of their records; check them with --variant"));
        }
        if let count @ 1.. = std::mem::take(&mut self.unrepaired) {
            let records = counted(count, "record");
            warnings.push(format!(
                "{origin}: --fix cannot repair {records}, since the input has no place for a right solution"
            ));
        }
    }

    /// Writes what is left, after an audit that has read everything.
    pub fn finish(
        mut self,
        engine: &Engine,
        inputs: &[Inputs],
        summary: &mut Summary,
    ) -> Result<Vec<Staged>> {
        self.closed?;
        let solution_input = inputs[0].solutions.as_deref().filter(|_| !self.solutions.is_empty());
        let (mut first, hints) = (0, solution_input.map(|input| input.hints.clone()).unwrap_or_default());
        let solutions = self.solutions.drain(..).map(|(origin, reading)| {
            let ordinals = first..first + reading.announced.unwrap_or(0);
            first = ordinals.end;
            AuditedInput::new(origin, reading, hints.clone(), ordinals)
        });
        let (solutions, mut staged): (Vec<_>, _) = (solutions.collect(), Vec::new());
        for (mut target, open) in self.targets {
            end(&mut target, open, &mut self.notes)?;
            if target.files.iter().any(|file| file.form.is_copied()) {
                let mut copies = Copies::new(engine, &mut target, summary);
                copies.expect(&self.audited, &self.rulings);
                copies.expect(&solutions, &self.rulings);
                inputs.iter().chain(solution_input).try_for_each(|inputs| copies.write(inputs))?;
                copies.finish()?;
            }
            proof::prove(engine, &target, &self.audited, &solutions)?;
            staged.extend(target.into_staged()?);
        }
        summary.notes.append(&mut self.notes);
        // Copying an input for both piles makes the same remarks twice.
        for remarks in [&mut summary.notes, &mut summary.warnings] {
            let mut seen = HashSet::new();
            remarks.retain(|remark| seen.insert(remark.clone()));
        }
        summary.repaired = self.sorter.solver.map(|_| self.repaired);
        Ok(staged)
    }
}

/// Opens a file, if it is written during the audit.
fn start(target: &mut Target, file: usize) -> Result<Option<(usize, LineFile)>> {
    if target.files[file].form.is_copied() {
        return Ok(None);
    }
    let columns = target.files[file].columns.as_deref().cloned();
    Ok(Some((file, LineFile::new(target.open(file)?, target.pile, columns)?)))
}

fn end(target: &mut Target, open: Option<(usize, LineFile)>, notes: &mut Vec<String>) -> Result<()> {
    let Some((file, lines)) = open else { return Ok(()) };
    let is_empty = lines.records == 0;
    target.close(file, lines.finish()?, is_empty, notes)
}
