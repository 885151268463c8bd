//! Sorts rows within a memory budget. Each row has a key whose bytes compare as the rows should. When memory is full,
//! the rows so far go to a temporary file as a sorted run, and at the end the runs are merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{BufReader, Seek};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{ArrowError, DataType, Field, Schema};
use arrow_select::interleave::interleave_record_batch;

use super::arrow::{binary_array, failure};
use super::values::{Mark, Rows, Texts};
use crate::problem::{Problem, Result};
use crate::record::cells;
use crate::temporary;
use crate::watch::Watch;

/// Once there are this many runs they are merged into one, so that their open files and their buffers stay few.
const MOST_RUNS: usize = 64;
/// The most rows of one sorted batch.
const BATCH_ROWS: usize = 2048;
/// What a row costs while it is sorted, besides its values.
const BYTES_FOR_A_ROW: usize = size_of::<Place>();
/// A longer run of digits is a grid or a hash, not a number.
const LONGEST_NUMBER: usize = 32;

/// The keys of some values: numbers by their value, then `>9.4`, then text by its bytes. A row without a value comes
/// last in either direction.
pub(super) fn keys(values: &Texts, may_be_numbers: bool, is_descending: bool) -> Texts {
    let mut keys = Texts::with_capacity(values.len());
    for (mark, text) in values.iter() {
        keys.push_with(Mark::Text, |key| {
            key.push((mark == Mark::Null).into());
            let start = key.len();
            let number = match text {
                _ if !may_be_numbers || text.len() > LONGEST_NUMBER => None,
                [b'>', bound @ ..] => cells::number(bound).and(Some(f64::INFINITY)),
                _ => cells::number(text).filter(|number| !number.is_nan()),
            };
            key.push(number.is_none().into());
            if let Some(bits) = number.map(|number| (number + 0.0).to_bits()) {
                // With the sign flipped, and all bits of a negative number, floats sort as their bytes do.
                key.extend(if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }.to_be_bytes());
            }
            // A float rounds a long integer, so its digits decide among equals.
            if number.is_none_or(|number| number.is_finite() && number >= 2f64.powi(53)) {
                key.extend(text.iter().chain(&[0]));
            }
            if is_descending {
                key[start..].iter_mut().for_each(|byte| *byte = !*byte);
            }
        });
    }
    keys
}

/// The bytes that the values of a batch take.
pub(super) fn bytes_of(batch: &RecordBatch) -> usize {
    let bytes =
        |array: &ArrayRef| array.to_data().get_slice_memory_size().unwrap_or(array.get_array_memory_size());
    batch.columns().iter().map(bytes).sum()
}

/// A row among some batches, with the first bytes of its key.
#[derive(Clone, Copy)]
struct Place {
    prefix: u128,
    batch: u32,
    row: u32,
}

/// The key is the last column.
fn key_at(batch: &RecordBatch, row: usize) -> &[u8] {
    batch.column(batch.num_columns() - 1).as_binary::<i32>().value(row)
}

type Emit<'e> = &'e mut dyn FnMut(RecordBatch) -> Result<()>;

pub(super) struct Sorter<'a> {
    watch: &'a Watch,
    budget: usize,
    has_lines: bool,
    batches: Vec<RecordBatch>,
    bytes: usize,
    /// As many rows as keep the buffers of all runs within the budget.
    batch_rows: usize,
    runs: Vec<File>,
}

impl<'a> Sorter<'a> {
    pub fn new(memory: usize, watch: &'a Watch) -> Sorter<'a> {
        Sorter {
            watch,
            budget: memory / 3,
            has_lines: false,
            batches: Vec::new(),
            bytes: 0,
            batch_rows: BATCH_ROWS,
            runs: Vec::new(),
        }
    }

    pub fn add(&mut self, rows: Rows, keys: Texts) -> Result<()> {
        let bytes = |name: &str| Arc::new(Field::new(name, DataType::Binary, true));
        self.has_lines = matches!(rows, Rows::Lines(_));
        let (mut fields, mut arrays) = match rows {
            Rows::Lines(lines) => (vec![bytes("line")], vec![Arc::new(binary_array(lines)) as ArrayRef]),
            Rows::Batch(batch) => (batch.schema_ref().fields().to_vec(), batch.columns().to_vec()),
        };
        fields.push(bytes("key"));
        arrays.push(Arc::new(binary_array(keys)));
        let batch = RecordBatch::try_new(Arc::new(Schema::new(fields)), arrays).map_err(failure)?;
        self.bytes += bytes_of(&batch) + batch.num_rows() * BYTES_FOR_A_ROW;
        self.batches.push(batch);
        if self.bytes >= self.budget { self.spill() } else { Ok(()) }
    }

    /// Passes on all rows in order.
    pub fn finish(mut self, mut write: impl FnMut(Rows) -> Result<()>) -> Result<()> {
        let has_lines = self.has_lines;
        let emit = &mut |mut batch: RecordBatch| {
            batch.remove_column(batch.num_columns() - 1);
            if !has_lines {
                return write(Rows::Batch(batch));
            }
            let mut lines = Texts::with_capacity(batch.num_rows());
            for line in batch.column(0).as_binary::<i32>().iter().flatten() {
                lines.push_with(Mark::Text, |bytes| bytes.extend_from_slice(line));
            }
            write(Rows::Lines(lines))
        };
        if self.runs.is_empty() {
            return self.sort(emit);
        }
        self.spill()?;
        self.merge(emit)
    }

    fn spill(&mut self) -> Result<()> {
        let rows: usize = self.batches.iter().map(RecordBatch::num_rows).sum();
        if rows == 0 {
            return Ok(());
        }
        self.batch_rows = (rows / (2 * MOST_RUNS)).clamp(1, self.batch_rows);
        let run = write_run(|emit| self.sort(emit))?;
        self.runs.push(run);
        if self.runs.len() == MOST_RUNS {
            let merged = write_run(|emit| self.merge(emit))?;
            self.runs.push(merged);
        }
        Ok(())
    }

    /// Passes on the rows that are in memory.
    fn sort(&mut self, emit: Emit<'_>) -> Result<()> {
        let batches = std::mem::take(&mut self.batches);
        self.bytes = 0;
        let mut places = Vec::with_capacity(batches.iter().map(RecordBatch::num_rows).sum());
        for (number, batch) in (0..).zip(&batches) {
            places.extend((0..batch.num_rows()).map(|row| {
                let mut prefix = [0; size_of::<u128>()];
                prefix.iter_mut().zip(key_at(batch, row)).for_each(|(own, byte)| *own = *byte);
                Place { prefix: u128::from_be_bytes(prefix), batch: number, row: row as u32 }
            }));
        }
        let keys = Vec::from_iter(
            batches.iter().map(|batch| batch.column(batch.num_columns() - 1).as_binary::<i32>()),
        );
        let rest =
            |place: &Place| (keys[place.batch as usize].value(place.row as usize), place.batch, place.row);
        places.sort_unstable_by(|a, b| a.prefix.cmp(&b.prefix).then_with(|| rest(a).cmp(&rest(b))));
        let batches = Vec::from_iter(&batches);
        places.chunks(self.batch_rows).try_for_each(|places| {
            self.watch.check()?;
            let rows = Vec::from_iter(places.iter().map(|place| (place.batch as usize, place.row as usize)));
            emit(interleave_record_batch(&batches, &rows).map_err(failure)?)
        })
    }

    /// Passes on the rows of all runs. Of rows with equal keys, that of the earlier run comes first.
    fn merge(&mut self, emit: Emit<'_>) -> Result<()> {
        let open = |file: File| StreamReader::try_new(BufReader::new(file), None).map_err(in_temporary_file);
        let mut runs = self.runs.drain(..).map(open).collect::<Result<Vec<_>>>()?;
        // The batch that each run is at, and then those that have ended since the last rows were passed on.
        let mut batches = Vec::new();
        for run in &mut runs {
            batches.extend(run.next().transpose().map_err(in_temporary_file)?);
        }
        let head = |(run, batch): (usize, &RecordBatch)| Reverse((key_at(batch, 0).to_vec(), run, 0));
        let mut heads: BinaryHeap<_> = batches.iter().enumerate().map(head).collect();
        let mut rows: Vec<(usize, usize)> = Vec::new();
        while let Some(Reverse((mut key, run, row))) = heads.pop() {
            rows.push((run, row));
            let mut next_row = (row + 1 < batches[run].num_rows()).then_some(row + 1);
            if next_row.is_none()
                && let Some(next) = runs[run].next().transpose().map_err(in_temporary_file)?
            {
                for (batch, _) in rows.iter_mut().filter(|(batch, _)| *batch == run) {
                    *batch = batches.len();
                }
                let ended = std::mem::replace(&mut batches[run], next);
                batches.push(ended);
                next_row = Some(0);
            }
            if let Some(row) = next_row {
                key.clear();
                key.extend_from_slice(key_at(&batches[run], row));
                heads.push(Reverse((key, run, row)));
            }
            if rows.len() == self.batch_rows || heads.is_empty() {
                self.watch.check()?;
                emit(interleave_record_batch(&Vec::from_iter(&batches), &rows).map_err(failure)?)?;
                rows.clear();
                batches.truncate(runs.len());
            }
        }
        Ok(())
    }
}

/// A temporary file with the batches that `fill` passes on, ready to be read. There must be at least one.
fn write_run(fill: impl FnOnce(Emit<'_>) -> Result<()>) -> Result<File> {
    let mut file = tempfile::tempfile().map_err(temporary::explain)?;
    let mut writer = None;
    fill(&mut |batch| {
        let writer = match &mut writer {
            Some(writer) => writer,
            none => none.insert(
                StreamWriter::try_new_buffered(&file, batch.schema_ref()).map_err(in_temporary_file)?,
            ),
        };
        writer.write(&batch).map_err(in_temporary_file)
    })?;
    writer.map_or(Ok(()), |mut writer| writer.finish()).map_err(in_temporary_file)?;
    file.rewind().map_err(temporary::explain)?;
    Ok(file)
}

fn in_temporary_file(error: ArrowError) -> Problem {
    match error {
        ArrowError::IoError(_, error) => temporary::explain(error),
        other => failure(other),
    }
}
