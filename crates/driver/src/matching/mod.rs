//! Duplicates and overlap.
//!
//! A first pass over the references and the inputs files a key for every record. Equal keys are
//! then paired up, within the memory budget. The audit proper reads the inputs again and is handed
//! each piece's matches, so that findings, baselines and quarantine need nothing special.

mod index;
mod keys;
mod store;

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use sudoku_audit_core::Size;

pub(crate) use index::Matched;

use self::index::{Index, Sorted};
use self::keys::{Key, Keys};
use crate::engine::{Engine, Inputs, Merge, lock};
use crate::layout::{Extent, Reading};
use crate::options::name_of;
use crate::problem::{Problem, Result, bail};
use crate::words::counted;
use crate::{Checks, InputOptions, Match, Origin, Place};

/// Every match, ready to be handed out piece by piece.
pub(crate) struct Matches {
    pub kind: Match,
    pub reference_records: u64,
    /// The reference records that were left out.
    not_compared: u64,
    /// Each input, with the ordinal of its first record. Ordinals count through all inputs.
    origins: Vec<(u64, Arc<Origin>)>,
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
    pub fn find(engine: &Engine, inputs: &Inputs, checks: &Checks, kind: Match) -> Result<Matches> {
        let keys = Keys { kind, solver: checks.solver(engine.kernel) };
        let mut filing = Filing {
            index: Index::new(engine.memory()),
            kind,
            allows_gaps: checks.allow_partial_reference,
            is_reference: true,
            ordinal: 0,
            origins: Vec::new(),
            pieces: Vec::new(),
            reference_sizes: BTreeSet::new(),
            not_compared: 0,
        };
        for path in &checks.against {
            let before = filing.ordinal - filing.not_compared;
            engine
                .pass(&reference(engine, path, inputs)?, &keys, &mut filing)
                .map_err(|problem| problem.at("--against"))?;
            if filing.ordinal - filing.not_compared == before {
                bail!("--against: {}: no records that can be compared", path.display());
            }
        }
        let reference_records = filing.ordinal;
        filing.is_reference = false;
        filing.pieces.clear();
        engine.pass(inputs, &keys, &mut filing)?;

        let sorted = filing.index.resolve(engine, reference_records, checks.duplicates)?;
        let remaining =
            Mutex::new(Remaining { sorted, pieces: filing.pieces.into_iter(), ordinal: reference_records });
        Ok(Matches {
            kind,
            reference_records,
            not_compared: filing.not_compared,
            origins: filing.origins,
            remaining,
        })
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

    pub fn warning(&self) -> Option<String> {
        (self.not_compared > 0).then(|| {
            format!("{} of the reference set could not be compared", counted(self.not_compared, "record"))
        })
    }

    pub fn place(&self, ordinal: u64) -> Place {
        let (first, origin) = &self.origins[self.origins.partition_point(|&(first, _)| first <= ordinal) - 1];
        Place { origin: Arc::clone(origin), record: ordinal - first + 1 }
    }
}

/// A reference is read with the inputs' options if they fit it, and otherwise by its content alone.
fn reference(engine: &Engine, path: &PathBuf, inputs: &Inputs) -> Result<Inputs> {
    let shared = InputOptions {
        solutions: None,
        solution_column: None,
        clues_column: None,
        table: None,
        ..inputs.options.clone()
    };
    let mut reference = engine.inputs(std::slice::from_ref(path), &shared, true)?;
    let mut fits = true;
    engine.survey(&reference, &mut |opened| fits &= opened.is_ok());
    if !fits {
        reference.options = InputOptions::default();
    }
    Ok(reference)
}

/// The first pass.
struct Filing {
    index: Index,
    kind: Match,
    allows_gaps: bool,
    is_reference: bool,
    ordinal: u64,
    origins: Vec<(u64, Arc<Origin>)>,
    pieces: Vec<u32>,
    reference_sizes: BTreeSet<Size>,
    not_compared: u64,
}

impl Merge<Vec<Key>> for Filing {
    fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()> {
        let size = reading.schema.size;
        if size == Size::Sixteen && self.kind != Match::Exact {
            bail!("{origin}: {size} grids have no `{}` comparison; use --match exact", name_of(self.kind));
        }
        if self.is_reference {
            self.reference_sizes.insert(size);
        } else if !self.reference_sizes.is_empty() && !self.reference_sizes.contains(&size) {
            bail!("{origin}: the reference set has no {size} grids to compare with");
        }
        self.origins.push((self.ordinal, Arc::clone(origin)));
        Ok(())
    }

    fn piece(&mut self, keys: Vec<Key>, before: Extent, _: Extent) -> Result<ControlFlow<()>> {
        for (nth, &key) in (0..).zip(&keys) {
            if key != Key::NONE {
                self.index.insert(key, self.ordinal + nth)?;
            } else if let Some((_, origin)) =
                self.origins.last().filter(|_| self.is_reference && !self.allows_gaps)
            {
                let also = if self.kind == Match::Solution { ", or has no unique solution" } else { "" };
                bail!(
                    "{origin}: record {} cannot be compared: it is malformed or breaks a rule{also}; \
                     --allow-partial-reference leaves such records out",
                    before.records + nth + 1
                );
            } else {
                self.not_compared += u64::from(self.is_reference);
            }
        }
        self.ordinal += keys.len() as u64;
        self.pieces.push(keys.len() as u32);
        Ok(ControlFlow::Continue(()))
    }

    /// An input that fails here fails again in the audit, which reports it.
    fn failed(&mut self, origin: &Origin, problem: Problem) -> Result<()> {
        if self.is_reference { Err(problem.at(origin)) } else { Ok(()) }
    }
}
