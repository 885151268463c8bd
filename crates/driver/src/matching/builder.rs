//! The first pass, which files a key for every record of the references and the inputs.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use sudoku_audit_core::Size;

use super::ids::{IdLog, PieceIds};
use super::index::Index;
use super::keys::{Key, Keys};
use crate::choices::{Match, name_of};
use crate::engine::{Merge, Task};
use crate::finding::Origin;
use crate::format::Reading;
use crate::plan::MatchPlan;
use crate::problem::{Problem, Result, bail};
use crate::record::{Extent, Records};
use crate::summary::{InputSummary, Summary};

/// Takes the key and the id of each record.
pub(super) struct KeysAndIds(pub Keys);

impl Task for KeysAndIds {
    type Output = (Vec<Key>, PieceIds);

    fn begin(&self) -> Self::Output {
        Default::default()
    }

    fn take(&self, (keys, ids): &mut Self::Output, records: &Records<'_>) {
        ids.add(keys.len(), records);
        self.0.take(keys, records);
    }
}

pub(super) struct IndexBuilder<'a> {
    plan: &'a MatchPlan,
    pub summary: &'a mut Summary,
    pub index: Index,
    pub ids: IdLog,
    is_in_references: bool,
    /// The records so far, through all inputs.
    pub ordinal: u64,
    /// Each input, with the ordinal of its first record.
    pub origins: Vec<(u64, Arc<Origin>)>,
    /// The number of records in each piece of the audited inputs.
    pub pieces: Vec<u32>,
    reference_sizes: BTreeSet<Size>,
    /// Whether every reference holds solved grids, which no puzzle can match by its cells.
    are_references_solved: bool,
}

impl<'a> IndexBuilder<'a> {
    pub fn new(plan: &'a MatchPlan, memory: usize, summary: &'a mut Summary) -> Self {
        let (origins, pieces, reference_sizes) = Default::default();
        let index = Index::new(memory);
        IndexBuilder {
            plan,
            summary,
            index,
            ids: IdLog::new(memory),
            is_in_references: true,
            ordinal: 0,
            origins,
            pieces,
            reference_sizes,
            are_references_solved: !plan.references.is_empty(),
        }
    }

    /// The reference records that have a key.
    pub fn compared(&self) -> u64 {
        self.summary.references.iter().map(|reference| reference.records - reference.failed).sum()
    }

    pub fn start_inputs(&mut self) {
        self.is_in_references = false;
    }

    fn open_reference(&mut self) -> Option<&mut InputSummary> {
        self.summary.references.last_mut().filter(|_| self.is_in_references)
    }
}

impl Merge<(Vec<Key>, PieceIds)> for IndexBuilder<'_> {
    fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()> {
        let (size, kind) = (reading.schema.spelling.size, self.plan.kind);
        if size == Size::Sixteen && kind != Match::Exact {
            bail!("{origin}: {size} grids have no `{}` comparison; use --match exact", name_of(kind));
        }
        if self.is_in_references {
            self.reference_sizes.insert(size);
            self.are_references_solved &= reading.schema.seems_solved;
            self.summary.references.push(reading.summary(origin));
        } else if !self.reference_sizes.is_empty() && !self.reference_sizes.contains(&size) {
            bail!("{origin}: the reference set has no {size} grids to compare with");
        } else if self.are_references_solved && !reading.schema.seems_solved && kind != Match::Solution {
            let warning =
                "the reference set holds solved grids, which a puzzle matches only with --match solution";
            self.summary.warnings.push(format!("{origin}: {warning}"));
        }
        self.origins.push((self.ordinal, Arc::clone(origin)));
        Ok(())
    }

    fn piece(
        &mut self,
        (keys, ids): (Vec<Key>, PieceIds),
        before: Extent,
        extent: Extent,
    ) -> Result<ControlFlow<()>> {
        let MatchPlan { kind, allows_gaps, .. } = *self.plan;
        for (nth, &key) in (0..).zip(&keys) {
            if key != Key::NONE {
                self.index.insert(key, self.ordinal + nth)?;
            } else if let Some(reference) = self.open_reference() {
                reference.failed += 1;
                if !allows_gaps {
                    let also = if kind == Match::Solution { ", or has no unique solution" } else { "" };
                    bail!(
                        "{}: record {} cannot be compared: it is malformed or breaks a rule{also}; \
                         --allow-partial-reference leaves such records out",
                        reference.origin,
                        before.records + nth + 1
                    );
                }
            }
        }
        self.ids.append(self.ordinal, &ids)?;
        self.ordinal += keys.len() as u64;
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
        let Some(reference) = self.open_reference() else { return };
        (reference.complete, reference.unchecked) = (is_complete, reading.left_out.names.clone());
        let origin = reference.origin.clone();
        self.summary.warnings.extend(reading.warnings(&origin));
    }

    fn skipped(&mut self, origin: &Origin) {
        self.summary.skipped.extend(self.is_in_references.then(|| origin.clone()));
    }

    /// An input that fails here fails again in the audit, which reports it.
    fn failed(&mut self, origin: &Origin, problem: Problem) -> Result<()> {
        if self.is_in_references { Err(problem.at(origin)) } else { Ok(()) }
    }
}
