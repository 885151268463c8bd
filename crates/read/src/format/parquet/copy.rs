//! A copy of a Parquet file with the same schema, metadata, codecs and row groups.
//!
//! Each column of each row group is written by any thread, and those chunks are joined in order.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterVersion};
use parquet::file::reader::FileReader as _;
use parquet::file::writer::SerializedFileWriter;
use tempfile::{SpooledData, SpooledTempFile};

use super::categories;
use super::chunk::ChunkCopy;
use super::file::{ParquetFile, guarded};
use crate::format::columnar::lost_index;
use crate::format::copying::{Copying, Out};
use crate::problem::Result;

/// A longer chunk waits in a temporary file.
const IN_MEMORY: usize = 512 << 10;

pub(super) fn write(file: &ParquetFile, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
    let (metadata, part, watch) = (file.metadata(), copying.parts[0], copying.watch);
    let (schema, properties) = (metadata.file_metadata().schema_descr(), Arc::new(properties(metadata)));
    let (mut groups, mut first) = (Vec::new(), 0);
    for (number, group) in metadata.row_groups().iter().enumerate() {
        let rows = first..first + group.num_rows() as u64;
        first = rows.end;
        groups.extend(part.selection.runs(rows.clone()).next().map(|_| (number, rows)));
    }
    part.ensure_count(first)?;
    let stored = |key: &str| {
        metadata.file_metadata().key_value_metadata()?.iter().find(|entry| entry.key == key)?.value.as_deref()
    };
    copying.warnings.extend(stored("pandas").and_then(|pandas| lost_index(pandas, part)));
    let categorical = guarded(|| Ok(stored("ARROW:schema").map(categories::columns).unwrap_or_default()))?;

    let mut writer = SerializedFileWriter::new(out, schema.root_schema_ptr(), Arc::clone(&properties))?;
    let jobs = groups.iter().flat_map(|group| (0..schema.num_columns()).map(move |column| (group, column)));
    let encode = |((group, rows), column): (&(usize, Range<u64>), usize)| {
        let (mut bytes, rows) = (SpooledTempFile::new(IN_MEMORY), rows.clone());
        let has_categories =
            matches!(schema.column(column).path().parts(), [name] if categorical.contains(name));
        let chunk = ChunkCopy { part, watch, column, has_categories, rows };
        let closed = guarded(|| chunk.write(&*file.get_row_group(*group)?, &properties, &mut bytes))?;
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
        let path = || chunk.column_path().clone();
        properties = properties
            .set_column_compression(path(), chunk.compression())
            .set_column_dictionary_enabled(path(), chunk.dictionary_page_offset().is_some())
            .set_column_statistics_enabled(path(), statistics)
            .set_column_bloom_filter_enabled(path(), chunk.bloom_filter_offset().is_some());
    }
    properties.build()
}
