//! Splits the records into a clean copy and the rejects.
//!
//! Lines and CSV are written as the audit goes. Any other format needs all the rulings, or more of its input
//! than the audit reads, so it is copied afterwards.

mod copies;
mod csv;
mod form;
mod lines;
mod naming;
#[cfg_attr(not(feature = "zip"), path = "no_npz.rs")]
mod npz;
mod sorter;
mod survey;
mod target;

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex};

pub(crate) use self::sorter::{SortedPiece, Sorter};

use self::copies::{AuditedInput, Copies};
use self::form::FileForm;
use self::lines::LineFile;
use self::naming::Naming;
use self::sorter::Needs;
use self::survey::InputSurvey;
use self::target::Target;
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
use crate::words::{counted, joined};

pub(crate) struct Quarantine {
    /// Each with the file that is being written, and its number.
    targets: Vec<(Target, Option<(usize, LineFile)>)>,
    pub sorter: Arc<Sorter>,
    survey: InputSurvey,
    /// The inputs so far. The last is the open one.
    audited: Vec<AuditedInput>,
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
}

impl Quarantine {
    /// `None` unless the plans have one.
    pub fn create(plans: &[Plan]) -> Result<Option<Quarantine>> {
        let plan = &plans[0];
        let paths = [(Pile::Clean, &plan.outputs.clean), (Pile::Rejects, &plan.outputs.rejects)];
        let targets = paths.into_iter().filter_map(|(pile, path)| Some(Target::create(pile, path.as_ref()?)));
        let targets: Vec<_> = targets.map(|target| Ok((target?, None))).collect::<Result<_>>()?;
        let solver = plan.outputs.repairs.then(|| plan.checks.solver.max_solutions(2));
        Ok((!targets.is_empty()).then(|| Quarantine {
            targets,
            sorter: Arc::new(Sorter { needs: Mutex::default(), solver }),
            survey: InputSurvey::default(),
            audited: Vec::new(),
            rulings: Rulings::new(),
            keeps_rulings: plans.iter().any(|plan| plan.checks.codes.contains(Code::Duplicate)),
            is_copied: false,
            replaced: HashSet::new(),
            repaired: 0,
            unrepaired: 0,
            notes: Vec::new(),
        }))
    }

    /// Decides on the files, before any record is read. Returns whether some are written during the audit.
    pub fn prepare(
        &mut self,
        engine: &Engine,
        inputs: &[Inputs],
        plans: &[Plan],
        warnings: &mut Vec<String>,
    ) -> Result<bool> {
        self.survey = InputSurvey::of_datasets(engine, inputs)?;
        let paths = plans.iter().flat_map(|plan| &plan.inputs.paths);
        let solutions = plans[0].inputs.solutions.iter().filter(|_| !self.survey.solutions.is_empty());
        let (naming, mut lost) = (Naming::new(paths.chain(solutions).map(AsRef::as_ref)), BTreeSet::new());
        self.targets.iter_mut().try_for_each(|(target, _)| target.plan(&self.survey, &naming, &mut lost))?;
        if !lost.is_empty() {
            warnings.push(format!(
                "--clean and --rejects are written as CSV, which leaves behind {}",
                joined(lost, ", ")
            ));
        }
        for (target, open) in self.targets.iter_mut().filter(|(target, _)| !target.is_folder()) {
            *open = start(target, 0, self.survey.inputs().next().map(|(_, reading)| reading))?;
        }
        let has_copies = self.forms().any(is_copied);
        self.keeps_rulings |= has_copies;
        Ok(!self.forms().all(is_copied))
    }

    fn forms(&self) -> impl Iterator<Item = FileForm> {
        self.targets.iter().flat_map(|(target, _)| &target.files).map(|file| file.form)
    }

    pub fn open(&mut self, origin: &Origin, reading: &Reading, hints: &Hints) -> Result<()> {
        let (mut needs, first) = (Needs::default(), self.audited.last().map_or(0, |last| last.ordinals.end));
        self.is_copied = false;
        for (target, open) in &mut self.targets {
            let Some((file, _)) = target.route(origin) else {
                bail!("{origin}: the input changed during the audit")
            };
            if target.is_folder() {
                end(target, open.take(), &mut self.notes)?;
                *open = start(target, file, Some(reading))?;
            }
            let (form, is_clean) = (target.files[file].form, target.pile == Pile::Clean);
            self.is_copied |= is_copied(form);
            needs.failed_lines |= matches!(form, FileForm::Lines);
            needs.sound_lines |= matches!(form, FileForm::Lines) && is_clean;
            needs.rows |= matches!(form, FileForm::Csv(_));
            needs.anchors |= is_copied(form) && reading.is_document();
            needs.anchored_repairs |= needs.anchors && is_clean;
            needs.lacks_room |= is_copied(form) && is_clean && reading.lacks_room;
        }
        *lock(&self.sorter.needs) = needs;
        self.audited.push(AuditedInput {
            origin: origin.clone(),
            reading: reading.clone(),
            hints: hints.clone(),
            ordinals: first..first,
        });
        Ok(())
    }

    /// Takes the next piece. `first_twin` gives the ordinal of the first record that one of them matches.
    pub fn add(
        &mut self,
        mut sorted: SortedPiece,
        first_twin: impl Fn(u64) -> Option<u64>,
        before: Extent,
    ) -> Result<()> {
        let Some(AuditedInput { origin, reading, ordinals, .. }) = self.audited.last_mut() else {
            return Ok(());
        };
        for failure in &mut sorted.failures {
            let ordinal = ordinals.end + failure.record;
            if let Some(first) = first_twin(failure.record).filter(|_| failure.is_clean) {
                failure.is_clean = self.rulings.is_rejected(first) && self.replaced.insert(first);
            }
            failure.repair.take_if(|_| !failure.is_clean);
            self.repaired += u64::from(failure.repair.is_some());
            match &failure.repair {
                Some(repair) if self.is_copied => {
                    self.rulings.repair(ordinal, repair, reading.schema.spelling.size)?
                }
                None if !failure.is_clean && self.keeps_rulings => self.rulings.reject(ordinal),
                _ => {}
            }
        }
        let mut failures = sorted.failures.iter().peekable();
        for (record, &anchors) in (0..).zip(&sorted.anchors) {
            let repair = failures
                .next_if(|failure| failure.record == record)
                .and_then(|failure| failure.repair.as_deref());
            self.rulings.mark(ordinals.end + record, anchors, repair);
        }
        (ordinals.end, self.unrepaired) =
            (ordinals.end + sorted.records, self.unrepaired + sorted.unrepaired);
        let mut files = self.targets.iter_mut().filter_map(|(_, open)| open.as_mut());
        files.try_for_each(|(_, file)| file.write(&sorted, (origin, reading), before))
    }

    /// The open input has ended. `has_solutions` says whether any of its records had one.
    pub fn close(&mut self, reading: &Reading, has_solutions: bool, warnings: &mut Vec<String>) {
        let Some(AuditedInput { origin, ordinals, reading: kept, .. }) = self.audited.last_mut() else {
            return;
        };
        kept.left_out.parallel_lists.clone_from(&reading.left_out.parallel_lists);
        self.rulings.end_input(ordinals.start);
        let forms =
            self.targets.iter().filter_map(|(target, _)| Some(target.files[target.route(origin)?.0].form));
        if has_solutions
            && forms.clone().any(|form| matches!(form, FileForm::Csv(columns) if columns.solutions.is_none()))
        {
            warnings.push(format!(
                "{origin}: --clean and --rejects lack the solutions that its first records lack"
            ));
        }
        let is_stated_by_folder = |(source, _): &(Source, Stated)| matches!(source, Source::Field(key) if origin.path.contains(&format!("{key}=")));
        let applied = &reading.left_out.applied;
        let loses_variant = |form: FileForm| match form {
            FileForm::Csv(columns) => !applied.is_empty() && !columns.has(Role::Variant),
            _ => {
                applied.iter().any(is_stated_by_folder)
                    && self.targets.iter().any(|(target, _)| !target.is_folder())
            }
        };
        if forms.clone().any(loses_variant) {
            warnings.push(format!("{origin}: --clean and --rejects do not state the variant of their records; check them with --variant"));
        }
        if let count @ 1.. = std::mem::take(&mut self.unrepaired) {
            let records = counted(count, "record");
            warnings.push(format!(
                "{origin}: --fix leaves {records} among the rejects, for want of a place for the solution"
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
        let solution_input = inputs[0].solutions.as_deref().filter(|_| !self.survey.solutions.is_empty());
        let (mut first, hints) = (0, solution_input.map(|input| input.hints.clone()).unwrap_or_default());
        let solutions = self.survey.solutions.drain(..).map(|(origin, reading)| {
            let ordinals = first..first + reading.announced.unwrap_or(0);
            first = ordinals.end;
            AuditedInput { origin, reading, hints: hints.clone(), ordinals }
        });
        let (solutions, mut staged): (Vec<_>, _) = (solutions.collect(), Vec::new());
        for (mut target, open) in self.targets {
            end(&mut target, open, &mut self.notes)?;
            if target.files.iter().any(|file| is_copied(file.form)) {
                let mut copies = Copies::new(engine, &mut target, summary);
                copies.expect(&self.audited, &self.rulings);
                copies.expect(&solutions, &self.rulings);
                inputs.iter().chain(solution_input).try_for_each(|inputs| copies.write(inputs))?;
                copies.finish()?;
            }
            staged.push(target.into_staged()?);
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

fn is_copied(form: FileForm) -> bool {
    matches!(form, FileForm::Own | FileForm::Arrays)
}

/// Opens a file, if it is written during the audit.
fn start(target: &mut Target, file: usize, first: Option<&Reading>) -> Result<Option<(usize, LineFile)>> {
    let columns = match target.files[file].form {
        FileForm::Own | FileForm::Arrays => return Ok(None),
        FileForm::Lines => None,
        FileForm::Csv(columns) => Some(columns),
    };
    Ok(Some((file, LineFile::new(target.open(file)?, target.pile, columns, first)?)))
}

fn end(target: &mut Target, open: Option<(usize, LineFile)>, notes: &mut Vec<String>) -> Result<()> {
    open.map_or(Ok(()), |(file, lines)| target.close(file, lines.out, lines.records == 0, notes))
}
