//! A copy of a Parquet file with the same schema, metadata, codecs and row groups.
//!
//! Each column of each row group is written by any thread, and those chunks are joined in order.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parquet::arrow::parquet_to_arrow_schema;
use parquet::basic::Encoding;
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterVersion};
use parquet::file::writer::SerializedFileWriter;
use tempfile::{SpooledData, SpooledTempFile};

use super::chunk::ChunkCopy;
use super::file::{ParquetFile, RowGroup, guarded};
use crate::format::columnar::{columns, ensure_index_survives};
use crate::format::copying::{Copying, Out};
use crate::problem::Result;

/// A longer chunk waits in a temporary file.
const IN_MEMORY: usize = 512 << 10;

pub(super) fn write(file: &Arc<ParquetFile>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
    let metadata = &file.metadata;
    let part = copying.parts[0];
    let watch = copying.watch;
    let schema = metadata.file_metadata().schema_descr();
    let properties = Arc::new(properties(metadata));
    let mut groups = Vec::new();
    let mut first = 0;
    for (number, group) in metadata.row_groups().iter().enumerate() {
        let rows = first..first + group.num_rows() as u64;
        first = rows.end;
        let keeps_any = part.selection.runs(rows.clone()).next().is_some();
        if keeps_any {
            groups.push((RowGroup { file: Arc::clone(file), number }, rows));
        }
    }
    part.ensure_count(first)?;
    let entries = metadata.file_metadata().key_value_metadata();
    let pandas = entries.into_iter().flatten().find(|entry| entry.key == "pandas");
    ensure_index_survives(pandas.and_then(|entry| entry.value.as_deref()).unwrap_or_default(), part)?;
    // Only the Arrow schema that a writer may have left among the metadata says which columns are categories.
    let as_written = guarded(|| Ok(columns(&parquet_to_arrow_schema(schema, entries)?))).unwrap_or_default();
    let columns = &columns(file.for_arrow.schema());

    let mut writer = SerializedFileWriter::new(out, schema.root_schema_ptr(), Arc::clone(&properties))?;
    let jobs = groups.iter().flat_map(|group| (0..schema.num_columns()).map(move |column| (group, column)));
    let encode = |((group, rows), number): (&(RowGroup, Range<u64>), usize)| {
        let mut bytes = SpooledTempFile::new(IN_MEMORY);
        let rows = rows.clone();
        let has_categories = as_written.get(number).is_some_and(|column| column.is_dictionary);
        let chunk = ChunkCopy { part, watch, group, rows, columns, number, has_categories };
        let closed = guarded(|| chunk.write(&properties, &mut bytes))?;
        Ok(EncodedChunk { bytes, closed })
    };
    let mut chunks = Vec::new();
    copying.workers.try_ordered(jobs, encode, |chunk: EncodedChunk| -> Result<()> {
        chunks.push(chunk);
        if chunks.len() == schema.num_columns() {
            append_row_group(&mut writer, chunks.drain(..))?;
        }
        Ok(())
    })?;
    writer.close()?;
    Ok(())
}

/// A column chunk that waits for the others of its row group.
struct EncodedChunk {
    bytes: SpooledTempFile,
    closed: ColumnCloseResult,
}

fn append_row_group(
    writer: &mut SerializedFileWriter<impl Write + Send>,
    chunks: impl Iterator<Item = EncodedChunk>,
) -> Result<()> {
    let mut group = writer.next_row_group()?;
    for EncodedChunk { bytes, closed } in chunks {
        match bytes.into_inner() {
            SpooledData::InMemory(bytes) => group.append_column(&Bytes::from(bytes.into_inner()), closed),
            SpooledData::OnDisk(file) => group.append_column(&file, closed),
        }?;
    }
    group.close()?;
    Ok(())
}

/// How the file was written, as far as its first row group shows.
fn properties(metadata: &ParquetMetaData) -> WriterProperties {
    let first = metadata.row_groups().first();
    let mut properties = WriterProperties::builder()
        .set_writer_version(WriterVersion::PARQUET_1_0)
        .set_key_value_metadata(metadata.file_metadata().key_value_metadata().cloned())
        .set_sorting_columns(first.and_then(|group| group.sorting_columns().cloned()));
    for chunk in first.iter().flat_map(|group| group.columns()) {
        let statistics = match (chunk.column_index_offset(), chunk.statistics()) {
            (Some(_), _) => EnabledStatistics::Page,
            (None, Some(_)) => EnabledStatistics::Chunk,
            (None, None) => EnabledStatistics::None,
        };
        // A writer that has given up its dictionary met too many values, and so would we.
        let has_given_up =
            chunk.page_encoding_stats_mask().is_some_and(|pages| pages.is_set(Encoding::PLAIN));
        let path = || chunk.column_path().clone();
        properties = properties
            .set_column_compression(path(), chunk.compression())
            .set_column_dictionary_enabled(path(), chunk.dictionary_page_offset().is_some() && !has_given_up)
            .set_column_statistics_enabled(path(), statistics)
            .set_column_bloom_filter_enabled(path(), chunk.bloom_filter_offset().is_some());
    }
    properties.build()
}
