//! One column of one row group, written again.
//!
//! Its values keep their physical type. The library's Arrow writer would refuse INT96 timestamps, drop the months of
//! an interval and reorder categories, so only a column with repairs takes that way.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::column::page::{PageReader, PageWriter};
use parquet::column::reader::ColumnReaderImpl;
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, ColumnWriterImpl, get_column_writer};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::reader::{FileReader as _, SerializedFileReader};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{SchemaDescriptor, Type};

use super::categories::Categories;
use super::checksums::{self, WithChecksums};
use super::file::RowGroup;
use crate::format::columnar::{self, BATCH_ROWS, Column, Section as _};
use crate::format::copying::{Part, changed};
use crate::problem::Result;
use crate::temporary;
use crate::watch::Watch;

/// The Arrow writer holds a row group in memory, so those of the temporary file are small.
const SCRATCH_GROUP_ROWS: usize = 16 * BATCH_ROWS;

/// Some rows of a column, counted through the file, and the pages that hold them.
struct Pages {
    rows: Range<u64>,
    reader: Box<dyn PageReader>,
}

/// The job of copying one column chunk, with only the selected rows and with their repairs.
pub(super) struct ChunkCopy<'a> {
    pub part: Part<'a>,
    pub watch: &'a Watch,
    pub group: &'a RowGroup,
    /// The rows of that group, counted through the file.
    pub rows: Range<u64>,
    pub columns: &'a [Column],
    pub number: usize,
    pub has_categories: bool,
}

impl ChunkCopy<'_> {
    pub fn write(
        &self,
        properties: &Arc<WriterProperties>,
        out: impl Write + Send,
    ) -> Result<ColumnCloseResult> {
        let file = &self.group.file;
        let mut sink = TrackedWrite::new(out);
        let chunk = file.metadata.row_group(self.group.number).column(self.number);
        let len = (self.rows.end - self.rows.start) as usize;
        let stored = || SerializedPageReader::new(Arc::new(file.bytes.clone()), chunk, len, None);
        let categories = if self.has_categories { Categories::of(chunk, stored()?)? } else { None };
        let pages: Box<dyn PageWriter> = match checksums::are_in(&file.bytes, chunk) {
            true => Box::new(WithChecksums(&mut sink)),
            false => Box::new(SerializedPageWriter::new(&mut sink)),
        };
        let writer = match &categories {
            Some(categories) => categories.writer(chunk.column_descr_ptr(), properties, pages)?,
            None => get_column_writer(chunk.column_descr_ptr(), Arc::clone(properties), pages),
        };
        let source = match self.has_repairs() {
            true => self.repaired_pages()?,
            false => vec![Pages { rows: self.rows.clone(), reader: Box::new(stored()?) }],
        };
        let closed = match writer {
            ColumnWriter::BoolColumnWriter(writer) => self.filter(source, writer),
            ColumnWriter::Int32ColumnWriter(writer) => self.filter(source, writer),
            ColumnWriter::Int64ColumnWriter(writer) => self.filter(source, writer),
            ColumnWriter::Int96ColumnWriter(writer) => self.filter(source, writer),
            ColumnWriter::FloatColumnWriter(writer) => self.filter(source, writer),
            ColumnWriter::DoubleColumnWriter(writer) => self.filter(source, writer),
            ColumnWriter::ByteArrayColumnWriter(writer) => self.filter(source, writer),
            ColumnWriter::FixedLenByteArrayColumnWriter(writer) => self.filter(source, writer),
        }?;
        match categories {
            Some(categories) => categories.correct(closed),
            None => Ok(closed),
        }
    }

    fn filter<T: DataType>(
        &self,
        source: Vec<Pages>,
        mut writer: ColumnWriterImpl<'_, T>,
    ) -> Result<ColumnCloseResult> {
        let mut definitions = Vec::new();
        let mut repetitions = Vec::new();
        let mut values = Vec::new();
        for Pages { rows, reader } in source {
            let mut reader = ColumnReaderImpl::<T>::new(Arc::clone(writer.get_descriptor()), reader);
            let mut reached = rows.start;
            for first in rows.clone().step_by(BATCH_ROWS) {
                self.watch.check()?;
                for run in self.part.selection.runs(first..rows.end.min(first + BATCH_ROWS as u64)) {
                    let gap = (run.start - reached) as usize;
                    let len = (run.end - run.start) as usize;
                    let skipped = reader.skip_records(gap)?;
                    let (read, ..) = reader.read_records(
                        len,
                        Some(&mut definitions),
                        Some(&mut repetitions),
                        &mut values,
                    )?;
                    if (skipped, read) != (gap, len) {
                        return Err(changed());
                    }
                    reached = run.end;
                }
                // Levels that cannot vary are not stored.
                let definition = (!definitions.is_empty()).then_some(&definitions[..]);
                let repetition = (!repetitions.is_empty()).then_some(&repetitions[..]);
                if definition.is_some() || !values.is_empty() {
                    writer.write_batch(&values, definition, repetition)?;
                }
                definitions.clear();
                repetitions.clear();
                values.clear();
            }
        }
        Ok(writer.close()?)
    }

    fn has_repairs(&self) -> bool {
        let role = self.part.reading.schema.role_of(self.number);
        role.is_some_and(|role| self.part.selection.changes(role, self.rows.clone()))
    }

    /// The chunk with all its rows and their repairs, from a temporary file that has only its outermost field.
    fn repaired_pages(&self) -> Result<Vec<Pages>> {
        let column = &self.columns[self.number];
        let metadata = &self.group.file.for_arrow;
        let field = Arc::clone(&metadata.parquet_schema().root_schema().get_fields()[column.field]);
        let stored = SchemaDescriptor::new(Arc::new(
            Type::group_type_builder("schema").with_fields(vec![field]).build()?,
        ));
        let quick = WriterProperties::builder()
            .set_dictionary_enabled(false)
            .set_statistics_enabled(EnabledStatistics::None)
            .set_max_row_group_row_count(Some(SCRATCH_GROUP_ROWS));
        let options = ArrowWriterOptions::new().with_properties(quick.build()).with_parquet_schema(stored);
        let schema = Arc::new(metadata.schema().project(&[column.field]).map_err(ParquetError::from)?);
        let scratch = tempfile::tempfile().map_err(temporary::explain)?;
        let mut writer = ArrowWriter::try_new_with_options(scratch, Arc::clone(&schema), options)?;
        let mut first = self.rows.start;
        for batch in self.group.decode(&[column.field], BATCH_ROWS)? {
            self.watch.check()?;
            let array = Arc::clone(batch?.column(0));
            let repairs = self.part.selection.repairs(first..first + array.len() as u64)?;
            let array = columnar::repaired(&array, self.number, column, &repairs, first, self.part)?;
            first += array.len() as u64;
            writer.write(
                &RecordBatch::try_new(Arc::clone(&schema), vec![array]).map_err(ParquetError::from)?,
            )?;
        }
        let leaf = self.columns[..self.number].iter().filter(|other| other.field == column.field).count();
        let scratch = SerializedFileReader::new(writer.into_inner()?)?;
        let pages = |(group, first): (usize, u64)| {
            let rows = first..self.rows.end.min(first + SCRATCH_GROUP_ROWS as u64);
            Ok(Pages { rows, reader: scratch.get_row_group(group)?.get_column_page_reader(leaf)? })
        };
        self.rows.clone().step_by(SCRATCH_GROUP_ROWS).enumerate().map(pages).collect()
    }
}
