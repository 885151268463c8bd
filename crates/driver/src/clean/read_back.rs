//! Reads each copy back before it is put in place. It must have just the kept records, with their repairs.

use std::collections::BTreeMap;
use std::num::Wrapping;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::audited::AuditedInput;
use super::fingerprint::Fingerprint;
use super::form::FileForm;
use super::target::Target;
use crate::engine::{Engine, Merge, Task};
use crate::format::Reading;
use crate::plan::{Asked, Hints, InputPlan};
use crate::problem::{Problem, Result, bail};
use crate::record::cages::CageSpelling;
use crate::record::{Carry, Extent, Records, Role};
use crate::record_verdicts::Subset;
use crate::results::finding::Origin;
use crate::words::counted;

/// A file, an array or a table of a copy, and what it should hold.
struct StagedCopy<'a> {
    input: &'a AuditedInput,
    form: FileForm,
    expected: Fingerprint,
    has_repairs: bool,
}

/// `solutions` are the arrays that `--solutions` names.
pub(super) fn verify(
    engine: &Engine,
    target: &Target,
    audited: &[AuditedInput],
    solutions: &[AuditedInput],
) -> Result<()> {
    let mut copies = BTreeMap::<PathBuf, StagedCopy<'_>>::new();
    for input in audited {
        let Some((path, form)) = target.staged_path(&input.origin) else { continue };
        let copy = copies.entry(path).or_insert(StagedCopy {
            input,
            form,
            expected: Fingerprint::default(),
            has_repairs: false,
        });
        copy.expected += input.fingerprint(target.subset);
        copy.has_repairs |= input.repaired > 0 && target.subset != Subset::Rejects;
    }
    // Arrays of solutions need not be divided into files as their puzzles are, so only their total is compared.
    let mut unmatched = Wrapping(0);
    let mut arrays = Vec::from_iter(solutions.iter().map(|own| (&own.origin, own.hints.clone())));
    for (path, copy) in copies.iter().filter(|(_, copy)| copy.form.is_copied() || copy.has_repairs) {
        let AuditedInput { origin, reading, hints, .. } = copy.input;
        let has_solutions_apart =
            copy.form.is_copied() && (reading.partner.is_some() || !solutions.is_empty());
        copy.verify(engine, path, target.subset, has_solutions_apart)
            .map_err(|problem| problem.at(origin).at(target.subset.flag()))?;
        if has_solutions_apart {
            unmatched += copy.expected.solutions;
        }
        if let Some(partner) = &reading.partner {
            arrays.push((partner, Arc::new(hints.for_partner())));
        }
    }
    if !target.subset.is_for_use() {
        return Ok(());
    }
    for (origin, hints) in &arrays {
        let Some((path, _)) = target.staged_path(origin) else { continue };
        unmatched -= read(engine, &path, hints).map_or(Wrapping(0), |found| found.puzzles);
    }
    if unmatched.0 != 0 {
        bail!(
            "{}: the copied solutions are not those of the kept records, so nothing is written",
            target.subset.flag()
        );
    }
    Ok(())
}

impl StagedCopy<'_> {
    fn verify(&self, engine: &Engine, path: &Path, subset: Subset, has_solutions_apart: bool) -> Result<()> {
        let StagedCopy { input, expected, .. } = self;
        let hints = &input.hints;
        // A copy without a grid cannot be read back, since nothing shows its format.
        if expected.puzzles.0 == 0 {
            return Ok(());
        }
        let agrees = |found: &Fingerprint| {
            (found.records == expected.records || subset == Subset::Rejects)
                && found.puzzles == expected.puzzles
                && (found.wholes == expected.wholes || has_solutions_apart)
        };
        let [pinned, unpinned] = match self.form {
            FileForm::Csv => [csv_hints(&input.reading), csv_hints(&input.reading)],
            _ => [input.reading.pinned(hints, input.has_solutions), Hints::clone(hints)],
        };
        // Only the rejects may have had a pinned column. So the second try reads the copy as the next audit would.
        let found = read(engine, path, &pinned);
        if found.as_ref().is_ok_and(agrees) || read(engine, path, &unpinned).as_ref().is_ok_and(agrees) {
            return Ok(());
        }
        engine.watch.check()?;
        let why = match found {
            Err(problem) => format!("cannot be read back ({problem})"),
            Ok(found) if found.records == expected.records => {
                "reads back with other values than it should have".to_owned()
            }
            Ok(found) => {
                format!("reads back as {}, and not {}", counted(found.records, "record"), expected.records)
            }
        };
        bail!(
            "the copy {why}, so nothing is written. This happens where other parts of the file refer to a record that \
             is removed or repaired; a .csv copy may be possible"
        )
    }
}

fn csv_hints(Reading { schema, .. }: &Reading) -> Hints {
    let mut hints = Hints { is_any_size: schema.is_any_size, header: Some(true), ..Hints::default() };
    hints.size = (!schema.is_any_size).then_some(schema.spelling.size);
    hints.cage_base = CageSpelling::WRITTEN.base.filter(|_| schema.stores(Role::Cages));
    hints.columns[Role::Puzzle] = Asked::Column("1".to_owned());
    hints
}

fn read(engine: &Engine, path: &Path, hints: &Hints) -> Result<Fingerprint> {
    let hints = Hints { carry: Carry::Nothing, table: None, ..hints.clone() };
    let plan = InputPlan {
        paths: vec![path.to_owned()],
        solutions: None,
        exclusions: Default::default(),
        hints,
        stdin: None,
    };
    let mut found = Fingerprint::default();
    engine.pass(&engine.inputs(&plan, false).lenient(), &ReadBack, &mut found)?;
    Ok(found)
}

struct ReadBack;

impl Task for ReadBack {
    type Output = Fingerprint;

    fn begin(&self) -> Fingerprint {
        Fingerprint::default()
    }

    fn take(&self, found: &mut Fingerprint, records: &Records<'_>) {
        *found += Fingerprint::of_all(records);
    }
}

impl Merge<Fingerprint> for Fingerprint {
    fn open(&mut self, _: &Arc<Origin>, _: &Reading) -> Result<()> {
        Ok(())
    }

    fn piece(&mut self, found: Fingerprint, _: Extent, _: Extent) -> Result<ControlFlow<()>> {
        *self += found;
        Ok(ControlFlow::Continue(()))
    }

    /// The name of the hidden file would only confuse.
    fn failed(&mut self, _: &Origin, problem: Problem) -> Result<()> {
        Err(problem)
    }
}
