//! The part of an export that runs in input order.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::kept::OpenInput;
use super::row_writer::RowWriter;
use super::task::{Batch, Encoded, ExportTask, Omission, Piece, Stage};
use super::{Exported, OnOmission};
use crate::engine::{Engine, Inputs, Merge};
use crate::format::Reading;
use crate::lock::lock;
use crate::output::Destination;
use crate::problem::{Problem, Result, problem};
use crate::record::Extent;
use crate::results::finding::Origin;
use crate::words::{joined, printable};

/// The warnings name at most this many of the records that are left out.
const NAMED_OMISSIONS: u64 = 20;

pub(super) struct Writer<'a> {
    task: &'a ExportTask,
    inputs: &'a Inputs,
    out: Box<dyn RowWriter>,
    #[cfg(feature = "arrow")]
    sorter: super::sort::Sorter<'a>,
    /// Picks the rows of a table by the place of their records among all.
    #[cfg(feature = "arrow")]
    pub is_wanted: Option<&'a (dyn Fn(u64) -> bool + Sync)>,
    pub on_omission: Option<OnOmission<'a>>,
    origin: Arc<Origin>,
    /// The records before the next piece, through all inputs.
    records: u64,
    exported: Exported,
    /// The inputs that could not be read to their end.
    failures: Vec<Problem>,
}

impl<'a> Writer<'a> {
    pub fn new(
        task: &'a ExportTask,
        _engine: &'a Engine,
        inputs: &'a Inputs,
        out: Box<dyn RowWriter>,
    ) -> Writer<'a> {
        Writer {
            task,
            inputs,
            out,
            #[cfg(feature = "arrow")]
            sorter: super::sort::Sorter::new(_engine.memory(), &_engine.watch),
            #[cfg(feature = "arrow")]
            is_wanted: None,
            on_omission: None,
            origin: Arc::default(),
            records: 0,
            exported: Exported::default(),
            failures: Vec::new(),
        }
    }

    /// Gives back the file, which is whole but not yet in its place.
    #[cfg_attr(not(feature = "arrow"), allow(unused_mut))]
    pub fn finish(mut self) -> Result<(Destination, Exported)> {
        match &self.failures[..] {
            [] => {}
            [only] => return Err(only.clone()),
            several => return Err(problem!("{}", joined(several, "; "))),
        }
        #[cfg(feature = "arrow")]
        self.sorter.finish(|rows| self.out.write(rows))?;
        Ok((self.out.finish()?.finish()?, self.exported))
    }

    fn name_omissions(&mut self, omissions: &[Omission], before: Extent) {
        let mut lines = Vec::new();
        for Omission { record, line, reason } in omissions {
            let position = if *line > 0 { before.lines + line } else { before.records + record + 1 };
            lines.push(format!("{}:{position}: {reason}", self.origin));
        }
        match &mut self.on_omission {
            Some(on_omission) if !lines.is_empty() => on_omission(&lines.join("\n")),
            Some(_) => {}
            None => {
                let room = NAMED_OMISSIONS.saturating_sub(self.exported.left_out) as usize;
                self.exported.warnings.extend(lines.into_iter().take(room));
            }
        }
        self.exported.left_out += omissions.len() as u64;
    }

    #[cfg(feature = "arrow")]
    fn write(&mut self, Encoded { rows, keys }: Encoded, records: &[u64]) -> Result<()> {
        use super::values::Rows;

        match (rows, keys, self.is_wanted) {
            (rows, Some(keys), _) => self.sorter.add(rows, keys),
            (Rows::Batch(batch), _, Some(is_wanted)) => {
                let wanted = records.iter().map(|record| Some(is_wanted(self.records + record))).collect();
                let batch = arrow_select::filter::filter_record_batch(&batch, &wanted)
                    .map_err(super::arrow::failure)?;
                self.out.write(Rows::Batch(batch))
            }
            (rows, ..) => self.out.write(rows),
        }
    }

    #[cfg(not(feature = "arrow"))]
    fn write(&mut self, Encoded { rows }: Encoded, _: &[u64]) -> Result<()> {
        self.out.write(rows)
    }
}

impl Merge<Piece> for Writer<'_> {
    fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()> {
        *lock(&self.task.input) = OpenInput::new(origin, reading, self.inputs);
        self.origin = Arc::clone(origin);
        for lost in self.task.table.rules_left_out(&reading.schema) {
            let name = printable(lost);
            self.exported.warnings.push(format!(
                "{origin}: the puzzles are written without their rules in {name}; add --keep {name} if they are to be checked again"
            ));
        }
        Ok(())
    }

    fn piece(&mut self, piece: Piece, before: Extent, extent: Extent) -> Result<ControlFlow<()>> {
        let batches = piece.batches.map_err(|problem| problem.at(&self.origin))?;
        self.name_omissions(&piece.left_out, before);
        for Batch { records, stage } in batches {
            let encoded = match stage {
                Stage::Values(values) => {
                    self.task.number(values, records.iter().map(|record| before.records + record + 1))?
                }
                Stage::Encoded(encoded) => encoded,
            };
            self.write(encoded, &records)?;
            self.exported.rows += records.len() as u64;
        }
        self.records += extent.records;
        Ok(ControlFlow::Continue(()))
    }

    fn close(&mut self, reading: &Reading, _is_complete: bool) {
        self.exported.warnings.extend(reading.warnings(&self.origin));
    }

    fn failed(&mut self, origin: &Origin, problem: Problem) -> Result<()> {
        self.failures.push(problem.at(origin));
        Ok(())
    }
}
