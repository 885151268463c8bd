//! Duplicates and overlap.
//!
//! A first pass over the references and the inputs stores a key for every record. Equal keys are
//! then paired up, within the memory budget. The audit proper reads the inputs again and is handed
//! each piece's matches, so that findings, baselines and the clean copy need nothing special.

mod comparable;
mod distinct;
mod first_pass;
pub(crate) mod index;
mod keys;
mod matcher;
mod store;
mod strings;
mod transformation;
mod twins;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use sudoku_audit_core::Solver;

pub(crate) use comparable::ensure_comparable;
pub(crate) use distinct::{Distinct, KeyCounter};
pub(crate) use keys::{Key, Keys, KeysAndIds};
pub(crate) use matcher::{Matched, Matcher};
pub(crate) use store::Partitions;

use self::first_pass::FirstPass;
use self::index::{Index, Lookup};
use self::matcher::SortedMatches;
use self::strings::StringLog;
use self::twins::FirstPassTask;
use crate::choices::Match;
use crate::engine::{Engine, Inputs};
use crate::lock::lock;
use crate::plan::MatchPlan;
use crate::problem::{Result, bail};
use crate::record::Records;
use crate::results::finding::{Origin, Place, Twin};
use crate::results::summary::Summary;
use crate::words::{counted, decode};

/// Every match, ready to be handed out piece by piece.
pub(crate) struct Matches {
    pub kind: Match,
    /// Each input, with the ordinal of its first record. Ordinals count through all inputs.
    origins: Vec<(u64, Arc<Origin>)>,
    ids: StringLog,
    /// `None` if no finding is to have its twin.
    grids: Option<StringLog>,
    solver: Solver,
    lookup: Lookup,
    remaining: Mutex<Remaining>,
}

struct Remaining {
    sorted: SortedMatches,
    /// The number of records in each piece.
    pieces: std::vec::IntoIter<u32>,
    ordinal: u64,
    /// For each data set so far, the ordinal of its first record here and among all audited records.
    starts: Vec<(u64, u64)>,
}

/// One piece's part of the matches. Their ordinals count from the start of the piece.
#[derive(Default)]
pub(crate) struct Share {
    pub records: u64,
    pub matched: Vec<Matched>,
}

impl Share {
    /// The matches of `count` records from `first` on.
    pub fn within(&self, first: u64, count: usize) -> &[Matched] {
        let [from, to] = [first, first + count as u64]
            .map(|ordinal| self.matched.partition_point(|found| found.ordinal < ordinal));
        &self.matched[from..to]
    }
}

impl Matches {
    /// Makes the first pass. The summary gets what was read of the references.
    pub fn find(
        engine: &Engine,
        inputs: &[&Inputs],
        plan: &MatchPlan,
        solver: Solver,
        wants_twins: bool,
        summary: &mut Summary,
    ) -> Result<Matches> {
        let keeps_grids = wants_twins && plan.kind != Match::Exact;
        let keys = FirstPassTask { keys: KeysAndIds(Keys { kind: plan.kind, solver }), keeps_grids };
        let mut pass = FirstPass::new(engine, plan, summary);
        for (named, paths) in &plan.references {
            add_reference(engine, inputs, named, paths, &keys, &mut pass)
                .map_err(|problem| problem.at("--against"))?;
        }
        let references = pass.ordinal;
        pass.summary.reference_records = (!plan.references.is_empty()).then_some(references);
        if pass.gaps() > 0 {
            let count = counted(pass.gaps(), "record");
            pass.summary.warnings.push(format!("{count} of the reference set could not be compared"));
        }
        pass.start_inputs();
        inputs.iter().try_for_each(|inputs| engine.pass(inputs, &keys, &mut pass))?;
        pass.refusal.clone().and_then(|()| pass.look_up())?;

        // The braces move `pass`, so that its other fields are freed before the matcher needs the room.
        let FirstPass { matcher, pieces, origins, ids, grids, lookup, .. } = { pass };
        let sorted = matcher.resolve(engine, references, plan.finds_duplicates)?;
        let remaining = Mutex::new(Remaining {
            sorted,
            pieces: pieces.into_iter(),
            ordinal: references,
            starts: Vec::new(),
        });
        let grids = wants_twins.then_some(grids);
        Ok(Matches { kind: plan.kind, origins, ids, grids, solver, lookup, remaining })
    }

    /// The next pieces belong to another data set. `audited` counts the records of the earlier ones.
    pub fn begin_dataset(&self, audited: u64) {
        let remaining = &mut *lock(&self.remaining);
        remaining.starts.push((remaining.ordinal, audited));
    }

    /// The place among all audited records of the one with this ordinal.
    pub fn audited(&self, ordinal: u64) -> Option<u64> {
        let remaining = lock(&self.remaining);
        let (first, audited) = remaining.starts.iter().rfind(|&&(first, _)| first <= ordinal)?;
        Some(audited + (ordinal - first))
    }

    /// The matches of the next piece. The second pass cuts the same pieces as the first.
    pub fn next_share(&self) -> Result<Share> {
        let remaining = &mut *lock(&self.remaining);
        let first = remaining.ordinal;
        let records = remaining.pieces.next().map_or(0, u64::from);
        remaining.ordinal += records;
        let mut matched = Vec::new();
        while let Some(found) = remaining.sorted.next_before(remaining.ordinal)? {
            matched.push(Matched { ordinal: found.ordinal - first, ..found });
        }
        Ok(Share { records, matched })
    }

    /// What links a record of a batch to the one with this ordinal.
    pub fn twin(&self, ordinal: u64, records: &Records<'_>, index: usize) -> Option<Twin> {
        twins::evidence(records, index, self.grids.as_ref()?.get(ordinal), self.kind, self.solver)
    }

    pub fn place(&self, ordinal: u64) -> Result<Place> {
        let (first, origin) = &self.origins[self.origins.partition_point(|&(first, _)| first <= ordinal) - 1];
        let id = match self.lookup.locate(ordinal) {
            Some((index, record)) => index.id(record)?,
            None => self.ids.get(ordinal).as_deref().map(decode),
        };
        Ok(Place { origin: Arc::clone(origin), record: ordinal - first + 1, id })
    }
}

/// Reads what one `--against` names: files, indexes, or by a glob some of each.
fn add_reference(
    engine: &Engine,
    inputs: &[&Inputs],
    named: &Path,
    paths: &[PathBuf],
    keys: &FirstPassTask,
    pass: &mut FirstPass<'_>,
) -> Result<()> {
    let (indexes, files): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| Index::is_at(path));
    indexes.iter().try_for_each(|path| pass.add_index(path))?;
    if files.is_empty() {
        return Ok(());
    }
    let reference = inputs[0].reference(named, &files, inputs);
    let before = pass.compared();
    engine.pass(&reference, keys, pass)?;
    let note = |origin| format!("{origin} is an input, so it was left out of the reference set");
    pass.summary.notes.extend(reference.into_left_out().into_iter().map(note));
    if pass.compared() == before && indexes.is_empty() {
        bail!("{}: it has no records that can be compared", named.display());
    }
    Ok(())
}
