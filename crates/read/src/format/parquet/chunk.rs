//! One column of one row group, written again. Values keep their physical type, so any logical one survives.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use half::f16;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer, get_typed_column_writer};
use parquet::data_type::{AsBytes, ByteArray, DataType};
use parquet::file::properties::WriterProperties;
use parquet::file::reader::RowGroupReader;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescriptor;

use super::categories::Categories;
use super::leaf::Meaning;
use crate::format::columnar::{Kind, right_items};
use crate::format::copying::{Part, changed};
use crate::problem::Result;
use crate::record::{Repair, cells};
use crate::temporary;
use crate::watch::Watch;

/// The rows that are in hand at a time.
const STEP: u64 = 2048;
/// A decimal is written as the last bytes of an `i128`, or as all of them where the length is free.
const DECIMAL_BYTES: usize = size_of::<i128>();

/// The job of copying one column chunk, with only the selected rows and with their repairs.
pub(super) struct ChunkCopy<'a> {
    pub part: Part<'a>,
    pub watch: &'a Watch,
    pub column: usize,
    pub has_categories: bool,
    /// The rows of its row group, counted through the file.
    pub rows: Range<u64>,
}

/// Some rows as Parquet has them: an entry for each value, null or empty list, and the values that are there.
struct StoredRows<T> {
    definition: Vec<i16>,
    repetition: Vec<i16>,
    values: Vec<T>,
}

/// Where a row starts among the entries, and among the values.
#[derive(Clone, Copy, Default)]
struct RowStart {
    entry: usize,
    value: usize,
}

impl<T> StoredRows<T> {
    fn new() -> StoredRows<T> {
        StoredRows { definition: Vec::new(), repetition: Vec::new(), values: Vec::new() }
    }

    fn clear(&mut self) {
        self.definition.clear();
        self.repetition.clear();
        self.values.clear();
    }

    /// The start of the row that comes `rows` after another. `present` is the definition level of a value
    /// that is there. Levels that cannot vary are not stored, so either list may be empty.
    fn after(&self, start: RowStart, rows: usize, present: i16) -> RowStart {
        let entry = match self.repetition.get(start.entry..).filter(|levels| !levels.is_empty()) {
            Some(levels) => {
                let mut starts = levels.iter().enumerate().filter(|(_, level)| **level == 0);
                start.entry + starts.nth(rows).map_or(levels.len(), |(at, _)| at)
            }
            None => start.entry + rows,
        };
        let levels = self.definition.get(start.entry..entry);
        let values = levels.map_or(rows, |levels| levels.iter().filter(|&&level| level == present).count());
        RowStart { entry, value: start.value + values }
    }

    /// The values are moved out of `other`.
    fn take(&mut self, other: &mut StoredRows<T>, from: RowStart, to: RowStart)
    where
        T: Default,
    {
        self.definition.extend_from_slice(other.definition.get(from.entry..to.entry).unwrap_or_default());
        self.repetition.extend_from_slice(other.repetition.get(from.entry..to.entry).unwrap_or_default());
        self.values.extend(other.values[from.value..to.value].iter_mut().map(std::mem::take));
    }
}

impl ChunkCopy<'_> {
    pub fn write(
        &self,
        group: &dyn RowGroupReader,
        properties: &Arc<WriterProperties>,
        out: impl Write + Send,
    ) -> Result<ColumnCloseResult> {
        let (column, mut sink) =
            (group.metadata().column(self.column).column_descr_ptr(), TrackedWrite::new(out));
        let categories = if self.has_categories { Categories::of(group, self.column)? } else { None };
        let pages = SerializedPageWriter::new(&mut sink);
        let writer = match &categories {
            Some(categories) => categories.writer(Arc::clone(&column), properties, pages)?,
            None => get_column_writer(Arc::clone(&column), Arc::clone(properties), Box::new(pages)),
        };
        let meaning = Meaning::of(&column);
        let number = |text: &[u8]| match meaning {
            Meaning::Number { scale } => Some(cells::number(text)? * scale),
            _ => cells::number(text),
        };
        let bytes = |text: &[u8], len: usize| match meaning {
            Meaning::Text => Some(text.to_vec()),
            Meaning::Float16 => Some(f16::from_f64(number(text)?).to_le_bytes().to_vec()),
            Meaning::Number { .. } => {
                Some((number(text)? as i128).to_be_bytes().get(DECIMAL_BYTES.checked_sub(len)?..)?.to_vec())
            }
        };
        let len = column.type_length().max(0) as usize;
        let fixed = |text: &[u8]| {
            bytes(text, len).filter(|bytes| bytes.len() == len).map(|bytes| ByteArray::from(bytes).into())
        };
        let closed = match group.get_column_reader(self.column)? {
            ColumnReader::BoolColumnReader(reader) => self.filter(reader, writer, &column, &|_| None),
            ColumnReader::Int96ColumnReader(reader) => self.filter(reader, writer, &column, &|_| None),
            ColumnReader::Int32ColumnReader(reader) => {
                self.filter(reader, writer, &column, &|text| Some(number(text)? as i32))
            }
            ColumnReader::Int64ColumnReader(reader) => {
                self.filter(reader, writer, &column, &|text| Some(number(text)? as i64))
            }
            ColumnReader::FloatColumnReader(reader) => {
                self.filter(reader, writer, &column, &|text| Some(number(text)? as f32))
            }
            ColumnReader::DoubleColumnReader(reader) => self.filter(reader, writer, &column, &number),
            ColumnReader::ByteArrayColumnReader(reader) => {
                self.filter(reader, writer, &column, &|text| Some(bytes(text, DECIMAL_BYTES)?.into()))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                self.filter(reader, writer, &column, &fixed)
            }
        }?;
        sink.flush().map_err(temporary::explain)?;
        match categories {
            Some(categories) => categories.correct(closed),
            None => Ok(closed),
        }
    }

    /// `value_of` turns the text of a right value into the column's type.
    fn filter<T: DataType>(
        &self,
        mut reader: ColumnReaderImpl<T>,
        writer: ColumnWriter<'_>,
        column: &ColumnDescriptor,
        value_of: &dyn Fn(&[u8]) -> Option<T::T>,
    ) -> Result<ColumnCloseResult> {
        let (selection, present) = (self.part.selection, column.max_def_level());
        let (mut writer, mut read, mut kept) =
            (get_typed_column_writer::<T>(writer), StoredRows::new(), StoredRows::new());
        for first in self.rows.clone().step_by(STEP as usize) {
            self.watch.check()?;
            let (rows, StoredRows { definition, repetition, values }) =
                (first..self.rows.end.min(first + STEP), &mut read);
            let count = (rows.end - first) as usize;
            if reader.read_records(count, Some(definition), Some(repetition), values)?.0 != count {
                return Err(changed());
            }
            let (mut repairs, mut row, mut start) =
                (self.repairs(rows.clone())?.into_iter().peekable(), first, RowStart::default());
            let mut start_of = |next: u64, read: &StoredRows<T::T>| {
                (start, row) = (read.after(start, (next - row) as usize, present), next);
                start
            };
            for run in selection.runs(rows) {
                let mut from = start_of(run.start, &read);
                while let Some((row, repair)) = repairs.next_if(|(row, _)| *row < run.end) {
                    let (own, next) = (start_of(row, &read), start_of(row + 1, &read));
                    kept.take(&mut read, from, own);
                    let old: Vec<&[u8]> =
                        read.values[own.value..next.value].iter().map(AsBytes::as_bytes).collect();
                    let values = self.right_values(&repair, column, &old.join(&b','), value_of);
                    let role = self.part.reading.schema.role_of(self.column).unwrap_or_default();
                    self.add_row(
                        &mut kept,
                        column,
                        values.ok_or_else(|| self.part.cannot_repair(row, role))?,
                    );
                    from = next;
                }
                let to = start_of(run.end, &read);
                kept.take(&mut read, from, to);
            }
            let definition = (present > 0).then_some(&kept.definition[..]);
            writer.write_batch(
                &kept.values,
                definition,
                (column.max_rep_level() > 0).then_some(&kept.repetition),
            )?;
            read.clear();
            kept.clear();
        }
        Ok(writer.close()?)
    }

    /// The repairs of these rows that change this column.
    fn repairs(&self, rows: Range<u64>) -> Result<Vec<(u64, Repair)>> {
        let Some(role) = self.part.reading.schema.role_of(self.column) else { return Ok(Vec::new()) };
        let mut repairs = self.part.selection.repairs(rows)?;
        repairs.retain(|(_, repair)| repair.changes(role));
        Ok(repairs)
    }

    fn right_values<T>(
        &self,
        repair: &Repair,
        column: &ColumnDescriptor,
        old: &[u8],
        value_of: &dyn Fn(&[u8]) -> Option<T>,
    ) -> Option<Vec<T>> {
        let kind =
            Kind { is_numeric: Meaning::of(column) != Meaning::Text, is_list: column.max_rep_level() > 0 };
        right_items(repair, &self.part.reading.schema, self.column, kind, old)?
            .iter()
            .map(|item| value_of(item))
            .collect()
    }

    /// Lists within lists have a row of the grid each.
    fn add_row<T>(&self, entries: &mut StoredRows<T>, column: &ColumnDescriptor, values: Vec<T>) {
        let (side, nesting) = (self.part.reading.schema.spelling.size.side(), column.max_rep_level());
        let repetition = |nth: usize| match nth {
            0 => 0,
            _ if nesting > 1 && nth.is_multiple_of(side) => nesting - 1,
            _ => nesting,
        };
        entries.definition.extend(values.iter().map(|_| column.max_def_level()));
        entries.repetition.extend((0..values.len()).map(repetition));
        entries.values.extend(values);
    }
}
