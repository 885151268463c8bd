//! The Parquet file. Encoding takes longer than all else, so each row group gets a thread.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves,
};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use super::arrow::{failure, schema_of};
use super::row_writer::RowWriter;
use super::table::Column;
use super::values::Rows;
use crate::engine::Engine;
use crate::output::{Compressed, extension, unpacked_name};
use crate::problem::Result;

/// The bytes of a row group before it is encoded, unless memory is short.
const GROUP_BYTES: usize = 32 << 20;
/// No more row groups than this are encoded at once. One thread reads the input, and could not feed more.
const MOST_AT_ONCE: usize = 8;

type Encoded = Result<Vec<ArrowColumnChunk>, ParquetError>;

pub(super) struct ParquetWriter {
    file: SerializedFileWriter<Compressed>,
    factory: ArrowRowGroupWriterFactory,
    group_bytes: usize,
    most_at_once: usize,
    /// The rows of the next group, and their bytes.
    waiting: Vec<RecordBatch>,
    waiting_bytes: usize,
    encoding: VecDeque<JoinHandle<Encoded>>,
}

impl ParquetWriter {
    pub fn new(out: Compressed, name: &Path, columns: &[Column], engine: &Engine) -> Result<ParquetWriter> {
        // Spark names the codec before the extension, as in `part.zstd.parquet`.
        let codec = match &*extension(&unpacked_name(name).with_extension("")) {
            "zst" | "zstd" => Compression::ZSTD(Default::default()),
            "gz" | "gzip" => Compression::GZIP(Default::default()),
            _ => Compression::SNAPPY,
        };
        // The library stores categories in the order in which they appear, so they must not be marked as ordered.
        let schema = schema_of(columns);
        let fields = schema.fields().iter().map(|field| field.as_ref().clone().with_dict_is_ordered(false));
        let properties = WriterProperties::builder().set_compression(codec).build();
        let writer =
            ArrowWriter::try_new(out, Arc::new(Schema::new(Vec::from_iter(fields))), Some(properties));
        let (file, factory) = writer.and_then(ArrowWriter::into_serialized_writer).map_err(failure)?;
        let group_bytes = GROUP_BYTES.min(engine.memory() / 8);
        let most_at_once =
            engine.workers.threads.min(MOST_AT_ONCE).min(engine.memory() / 8 / group_bytes.max(1));
        Ok(ParquetWriter {
            file,
            factory,
            group_bytes,
            most_at_once,
            waiting: Vec::new(),
            waiting_bytes: 0,
            encoding: VecDeque::new(),
        })
    }

    fn start_group(&mut self) -> Result<(), ParquetError> {
        self.write_groups(self.most_at_once.saturating_sub(1))?;
        let writers =
            self.factory.create_column_writers(self.file.flushed_row_groups().len() + self.encoding.len())?;
        let batches = std::mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        self.encoding.push_back(thread::Builder::new().spawn(|| encode(writers, batches))?);
        Ok(())
    }

    /// Waits for the oldest groups and writes them, until only `left` remain.
    fn write_groups(&mut self, left: usize) -> Result<(), ParquetError> {
        for thread in self.encoding.drain(..self.encoding.len().saturating_sub(left)) {
            let chunks = thread
                .join()
                .unwrap_or_else(|_| Err(ParquetError::General("the encoder has failed".to_owned())))?;
            let mut group = self.file.next_row_group()?;
            chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
            group.close()?;
        }
        Ok(())
    }
}

fn encode(mut writers: Vec<ArrowColumnWriter>, batches: Vec<RecordBatch>) -> Encoded {
    for batch in batches {
        let mut writers = writers.iter_mut();
        for (field, array) in batch.schema_ref().fields().iter().zip(batch.columns()) {
            for (leaf, writer) in compute_leaves(field, array)?.iter().zip(&mut writers) {
                writer.write(leaf)?;
            }
        }
    }
    writers.into_iter().map(ArrowColumnWriter::close).collect()
}

impl RowWriter for ParquetWriter {
    fn write(&mut self, rows: Rows) -> Result<()> {
        let Rows::Batch(batch) = rows else { unreachable!("a table gets batches") };
        self.waiting_bytes += super::sort::bytes_of(&batch);
        self.waiting.push(batch);
        let written = if self.waiting_bytes >= self.group_bytes { self.start_group() } else { Ok(()) };
        self.file.inner().explain(written.map_err(failure))
    }

    fn finish(mut self: Box<Self>) -> Result<Compressed> {
        let started = if self.waiting.is_empty() { Ok(()) } else { self.start_group() };
        let written = started.and_then(|()| self.write_groups(0));
        self.file.inner().explain(written.map_err(failure))?;
        self.file.into_inner().map_err(failure)
    }
}
