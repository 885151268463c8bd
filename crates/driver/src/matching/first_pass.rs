//! The first pass, which stores a key for every record of the references and the inputs.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use sudoku_audit_core::Size;

use super::comparable::{ensure_comparable, uncomparable};
use super::index::{Index, Lookup};
use super::keys::{Family, Key, Keyed};
use super::matcher::Matcher;
use super::strings::StringLog;
use super::twins::FirstPassOutput;
use crate::choices::{Format, Match, name_of};
use crate::engine::{Engine, Merge};
use crate::format::Reading;
use crate::gap::Gap;
use crate::plan::MatchPlan;
use crate::problem::{Problem, Result, bail};
use crate::record::{Extent, describe};
use crate::results::finding::Origin;
use crate::results::summary::{InputSummary, Summary};
use crate::words::counted;

pub(super) struct FirstPass<'a> {
    engine: &'a Engine,
    plan: &'a MatchPlan,
    pub summary: &'a mut Summary,
    pub matcher: Matcher,
    pub ids: StringLog,
    pub grids: StringLog,
    pub lookup: Lookup,
    /// The inputs' latest keys. They go to the matcher once they have been looked up in the indexes.
    waiting: Vec<Key>,
    most_waiting: usize,
    is_in_references: bool,
    /// The records so far, through all inputs.
    pub ordinal: u64,
    /// Each input, with the ordinal of its first record.
    pub origins: Vec<(u64, Arc<Origin>)>,
    /// The number of records in each piece of the audited inputs.
    pub pieces: Vec<u32>,
    /// The families of the reference set's records.
    reference_families: BTreeSet<Family>,
    /// The families of the open input's records.
    families: BTreeSet<Family>,
    /// An error if the last input could match nothing. It waits here, since [`Merge::close`] cannot fail.
    pub refusal: Result<()>,
    /// Whether some reference holds puzzles. No puzzle can match a solved grid by its cells.
    has_reference_puzzles: bool,
}

impl<'a> FirstPass<'a> {
    pub fn new(engine: &'a Engine, plan: &'a MatchPlan, summary: &'a mut Summary) -> Self {
        let memory = engine.memory();
        FirstPass {
            engine,
            plan,
            summary,
            matcher: Matcher::new(memory),
            ids: StringLog::new(memory),
            grids: StringLog::new(memory),
            lookup: Lookup::default(),
            waiting: Vec::new(),
            // This borrows from the spare memory of the matcher, which needs that only later, for its tables.
            most_waiting: Lookup::capacity(memory / 8),
            is_in_references: true,
            ordinal: 0,
            origins: Vec::new(),
            pieces: Vec::new(),
            reference_families: BTreeSet::new(),
            families: BTreeSet::new(),
            refusal: Ok(()),
            has_reference_puzzles: false,
        }
    }

    /// Gives an index's records the ordinals that its sources would have had.
    pub fn add_index(&mut self, path: &Path) -> Result<()> {
        let index = Index::open(path, &self.engine.watch)?;
        index.ensure_kind(self.plan.kind)?;
        let first = self.ordinal;
        let origin = Origin::of_path(path.to_string_lossy());
        for (source, description) in &index.sources {
            self.origins.push((self.ordinal, Arc::new(source.origin.clone())));
            self.ordinal += source.records;
            self.reference_families.extend(description.families());
            self.has_reference_puzzles |= !description.solved;
        }
        if index.records == 0 {
            self.summary
                .warnings
                .push(format!("{origin}: the index is empty, so nothing was compared with it"));
        }
        let sources = || index.sources.iter().map(|(source, _)| source);
        let size = sources().next().map_or(Size::default().side(), |source| source.size);
        let read_as = format!(
            "an index of {}, --match {}",
            counted(sources().count() as u64, "source"),
            name_of(index.kind())
        );
        self.summary.references.push(InputSummary {
            complete: true,
            records: index.records,
            failed: sources().map(|source| source.failed).sum(),
            ..InputSummary::new(origin, Format::Index, size, read_as)
        });
        self.lookup.add(first, index);
        Ok(())
    }

    /// Gives the matcher the keys that wait, each after the stored record that it matches.
    pub fn look_up(&mut self) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let found = self.lookup.find(&self.waiting, self.engine)?;
        let first = self.ordinal - self.waiting.len() as u64;
        for ((key, stored), ordinal) in self.waiting.drain(..).zip(found).zip(first..) {
            for ordinal in stored.into_iter().chain((key != Key::NONE).then_some(ordinal)) {
                self.matcher.insert(key, ordinal)?;
            }
        }
        Ok(())
    }

    /// The reference records that cannot be compared.
    pub fn gaps(&self) -> u64 {
        self.summary.references.iter().map(|reference| reference.failed).sum()
    }

    fn insert(&mut self, keys: &[Key], before: Extent) -> Result<()> {
        let MatchPlan { kind, allows_gaps, .. } = *self.plan;
        for (nth, &key) in (0..).zip(keys) {
            if key != Key::NONE {
                self.matcher.insert(key, self.ordinal + nth)?;
            } else if let Some(reference) = self.open_reference() {
                reference.failed += 1;
                if !allows_gaps {
                    return Err(uncomparable(&reference.origin, before.records + nth + 1, kind));
                }
            }
        }
        Ok(())
    }

    /// The reference records that have a key.
    pub fn compared(&self) -> u64 {
        self.summary.references.iter().map(|reference| reference.records - reference.failed).sum()
    }

    pub fn start_inputs(&mut self) {
        self.is_in_references = false;
    }

    /// Refuses the open input if no record of it could match one of the reference set.
    fn ensure_common_family(&self) -> Result<()> {
        let others = &self.reference_families;
        if self.is_in_references || others.is_empty() || !self.families.is_disjoint(others) {
            return Ok(());
        }
        let (Some((side, words)), Some((_, origin))) = (self.families.first(), self.origins.last()) else {
            return Ok(());
        };
        let words = if words.is_empty() { "classic" } else { words };
        let has_size = others.iter().any(|(other, _)| other == side);
        let which = if has_size { format!(" of these rules ({words})") } else { String::new() };
        bail!("{origin}: the reference set has no {side}×{side} grids{which} to compare with")
    }

    fn open_reference(&mut self) -> Option<&mut InputSummary> {
        self.summary.references.last_mut().filter(|_| self.is_in_references)
    }
}

impl Merge<FirstPassOutput> for FirstPass<'_> {
    fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()> {
        let kind = self.plan.kind;
        self.refusal.clone().and(ensure_comparable(origin, reading, kind))?;
        self.families = BTreeSet::from_iter(
            reading.geometry().map(|geometry| (geometry.size().side(), describe(&geometry))),
        );
        if self.is_in_references {
            self.has_reference_puzzles |= !reading.schema.seems_solved;
            self.summary.references.push(InputSummary::of(origin, reading));
        } else if self.reference_families.is_empty() {
            // There is no reference, or only an index that is still empty.
        } else if !self.has_reference_puzzles && !reading.schema.seems_solved && kind != Match::Solution {
            self.summary.add_gap(origin, &Gap::SolvedReference);
        }
        self.origins.push((self.ordinal, Arc::clone(origin)));
        self.ensure_common_family()
    }

    fn piece(
        &mut self,
        FirstPassOutput { keyed: Keyed { keys, ids, families }, grids }: FirstPassOutput,
        before: Extent,
        extent: Extent,
    ) -> Result<ControlFlow<()>> {
        if self.is_in_references || self.lookup.is_empty() {
            self.insert(&keys, before)?;
        } else {
            self.waiting.extend_from_slice(&keys);
        }
        let known = if self.is_in_references { &mut self.reference_families } else { &mut self.families };
        known.extend(families);
        self.ids.append(self.ordinal, &ids)?;
        self.grids.append(self.ordinal, &grids)?;
        self.ordinal += keys.len() as u64;
        if self.waiting.len() >= self.most_waiting {
            self.look_up()?;
        }
        match self.open_reference() {
            Some(reference) => {
                reference.records += extent.records;
                reference.skipped_lines += extent.skipped;
            }
            None => self.pieces.push(keys.len() as u32),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn close(&mut self, reading: &Reading, is_complete: bool) {
        self.refusal = self.ensure_common_family();
        let Some(reference) = self.open_reference() else { return };
        reference.complete = is_complete;
        reference.unchecked = reading.left_out.names.clone();
        let origin = reference.origin.clone();
        let gaps = reading.left_out.gaps.iter().filter(|gap| gap.hides_puzzles());
        gaps.for_each(|gap| self.summary.add_gap(&origin, gap));
    }

    fn skipped(&mut self, origin: &Origin) {
        if self.is_in_references {
            self.summary.skipped.push(origin.clone());
        }
    }

    /// An input that fails here fails again in the audit, which reports it.
    fn failed(&mut self, origin: &Origin, problem: Problem) -> Result<()> {
        if self.is_in_references { Err(problem.at(origin)) } else { Ok(()) }
    }
}
