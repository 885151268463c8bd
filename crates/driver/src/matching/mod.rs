//! Duplicates and overlap.
//!
//! A first pass over the references and the inputs files a key for every record. Equal keys are
//! then paired up, within the memory budget. The audit proper reads the inputs again and is handed
//! each piece's matches, so that findings, baselines and quarantine need nothing special.

mod builder;
mod ids;
mod index;
mod keys;
mod store;

use std::sync::{Arc, Mutex};

use sudoku_audit_core::Solver;

pub(crate) use index::{Index, Matched};
pub(crate) use keys::{Key, Keys};

use self::builder::{IndexBuilder, KeysAndIds};
use self::ids::IdLog;
use self::index::Sorted;
use crate::choices::Match;
use crate::engine::{Engine, Inputs};
use crate::finding::{Origin, Place};
use crate::lock::lock;
use crate::plan::MatchPlan;
use crate::problem::{Result, bail};
use crate::summary::Summary;
use crate::words::counted;

/// Every match, ready to be handed out piece by piece.
pub(crate) struct Matches {
    pub kind: Match,
    /// Each input, with the ordinal of its first record. Ordinals count through all inputs.
    origins: Vec<(u64, Arc<Origin>)>,
    ids: IdLog,
    remaining: Mutex<Remaining>,
}

struct Remaining {
    sorted: Sorted,
    /// The number of records in each piece.
    pieces: std::vec::IntoIter<u32>,
    ordinal: u64,
}

/// One piece's part of the matches. Their ordinals count from the start of the piece.
#[derive(Default)]
pub(crate) struct Share {
    pub records: u64,
    pub matched: Vec<Matched>,
}

impl Matches {
    /// Makes the first pass. The summary gets what was read of the references.
    pub fn find(
        engine: &Engine,
        inputs: &Inputs,
        plan: &MatchPlan,
        solver: Solver,
        summary: &mut Summary,
    ) -> Result<Matches> {
        let keys = KeysAndIds(Keys { kind: plan.kind, solver });
        let mut builder = IndexBuilder::new(plan, engine.memory(), summary);
        for (named, paths) in &plan.references {
            let (reference, before) = (inputs.reference(named, paths), builder.compared());
            engine.pass(&reference, &keys, &mut builder).map_err(|problem| problem.at("--against"))?;
            let note = |origin| format!("{origin} is an input, so it was left out of the reference set");
            builder.summary.notes.extend(reference.into_left_out().into_iter().map(note));
            if builder.compared() == before {
                bail!("--against: {}: no records that can be compared", named.display());
            }
        }
        let (references, not_compared) = (builder.ordinal, builder.ordinal - builder.compared());
        builder.summary.reference_records = (!plan.references.is_empty()).then_some(references);
        if not_compared > 0 {
            let count = counted(not_compared, "record");
            builder.summary.warnings.push(format!("{count} of the reference set could not be compared"));
        }
        builder.start_inputs();
        engine.pass(inputs, &keys, &mut builder)?;

        let sorted = builder.index.resolve(engine, references, plan.finds_duplicates)?;
        let remaining =
            Mutex::new(Remaining { sorted, pieces: builder.pieces.into_iter(), ordinal: references });
        Ok(Matches { kind: plan.kind, origins: builder.origins, ids: builder.ids, remaining })
    }

    /// The matches of the next piece. The second pass cuts the same pieces as the first.
    pub fn next_share(&self) -> Result<Share> {
        let remaining = &mut *lock(&self.remaining);
        let (first, records) = (remaining.ordinal, remaining.pieces.next().map_or(0, u64::from));
        remaining.ordinal += records;
        let mut matched = Vec::new();
        while let Some(found) = remaining.sorted.next_before(remaining.ordinal)? {
            matched.push(Matched { ordinal: found.ordinal - first, ..found });
        }
        Ok(Share { records, matched })
    }

    pub fn place(&self, ordinal: u64) -> Place {
        let (first, origin) = &self.origins[self.origins.partition_point(|&(first, _)| first <= ordinal) - 1];
        Place { origin: Arc::clone(origin), record: ordinal - first + 1, id: self.ids.get(ordinal) }
    }
}
