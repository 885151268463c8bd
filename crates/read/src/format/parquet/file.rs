//! A Parquet file that many threads read. Files that were joined end to end are refused.

use std::io::{BufReader, Read};
use std::sync::{Arc, OnceLock};

use arrow_schema::{DataType, FieldRef, Schema};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_schema};
use parquet::basic::{ConvertedType, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use crate::format::columnar::{self, BATCH_ROWS, Batches, Section};
use crate::majority;
use crate::problem::{Problem, Result, bail};
use crate::source::{FileReader, SharedFile};

const WHAT: &str = "the Parquet file";
pub(super) const MAGIC: &[u8] = b"PAR1";
/// The library reads a page's header through a buffer, and then the page by itself.
const PAGE_HEADER_BUFFER: usize = 1024;
/// Another file's footer is taken to be as long as this file's, up to this length.
const LONG_FOOTER: u64 = 1024;
/// The bytes that are searched at a time.
const SEARCH_STEP: usize = 1 << 20;

pub(super) struct ParquetFile {
    pub bytes: SharedFile,
    pub metadata: ParquetMetaData,
    /// The same, for the Arrow reader. Strings are bytes in it, so that invalid UTF-8 spoils only its own record.
    pub for_arrow: ArrowReaderMetadata,
    as_written: OnceLock<Result<ArrowReaderMetadata>>,
}

pub(super) struct RowGroup {
    pub file: Arc<ParquetFile>,
    pub number: usize,
}

impl From<ParquetError> for Problem {
    fn from(error: ParquetError) -> Problem {
        columnar::failure(WHAT, &error.to_string())
    }
}

/// The library's own reader for files shares one cursor between threads.
impl ChunkReader for SharedFile {
    type T = BufReader<FileReader>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(PAGE_HEADER_BUFFER, self.reader(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<bytes::Bytes, ParquetError> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF("a page lies past the end of the file".to_owned()));
        }
        let mut bytes = vec![0; length];
        self.reader(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        SharedFile::len(self)
    }
}

pub(super) fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    columnar::guarded(WHAT, read)
}

impl ParquetFile {
    pub fn open(bytes: SharedFile) -> Result<Arc<ParquetFile>> {
        guarded(|| {
            let metadata = ParquetMetaDataReader::new().parse_and_finish(&bytes)?;
            if has_room_for_another(&bytes, &metadata)? && has_end_followed_by_start(&bytes)? {
                bail!(
                    "this is several Parquet files joined end to end, and only one of them could be read; keep them apart"
                );
            }
            let stored = SchemaDescriptor::new(without_strings(
                &metadata.file_metadata().schema_descr().root_schema_ptr(),
            )?);
            // A view points into its page, which saves a copy of each grid.
            let viewed = |field: &FieldRef| match field.data_type() {
                DataType::Binary => Arc::new(field.as_ref().clone().with_data_type(DataType::BinaryView)),
                _ => Arc::clone(field),
            };
            let fields: Vec<FieldRef> =
                parquet_to_arrow_schema(&stored, None)?.fields().iter().map(viewed).collect();
            let options = ArrowReaderOptions::new()
                .with_parquet_schema(Arc::new(stored))
                .with_schema(Arc::new(Schema::new(fields)));
            Ok(Arc::new(ParquetFile {
                for_arrow: ArrowReaderMetadata::load(&bytes, options)?,
                as_written: OnceLock::new(),
                bytes,
                metadata,
            }))
        })
    }

    /// The metadata for the Arrow reader, with the types that the file's writer gave.
    pub fn as_written(&self) -> Result<&ArrowReaderMetadata> {
        let load = || guarded(|| Ok(ArrowReaderMetadata::load(&self.bytes, ArrowReaderOptions::new())?));
        self.as_written.get_or_init(load).as_ref().map_err(Problem::clone)
    }
}

fn without_strings(kind: &TypePtr) -> Result<TypePtr> {
    Ok(Arc::new(match &**kind {
        Type::GroupType { basic_info, fields } => Type::GroupType {
            basic_info: basic_info.clone(),
            fields: fields.iter().map(without_strings).collect::<Result<_>>()?,
        },
        Type::PrimitiveType { basic_info, physical_type: Physical::BYTE_ARRAY, .. }
            if basic_info.converted_type() != ConvertedType::DECIMAL =>
        {
            Type::primitive_type_builder(kind.name(), Physical::BYTE_ARRAY)
                .with_repetition(basic_info.repetition())
                .build()?
        }
        other => other.clone(),
    }))
}

impl Section for RowGroup {
    fn decode(&self, fields: &[usize], batch_rows: usize) -> Result<Batches> {
        let fields = ProjectionMask::roots(self.file.for_arrow.parquet_schema(), fields.iter().copied());
        self.batches(&self.file.for_arrow, fields, batch_rows)
    }

    fn decode_whole(&self) -> Result<Batches> {
        self.batches(self.file.as_written()?, ProjectionMask::all(), BATCH_ROWS)
    }
}

impl RowGroup {
    fn batches(
        &self,
        for_arrow: &ArrowReaderMetadata,
        fields: ProjectionMask,
        batch_rows: usize,
    ) -> Result<Batches> {
        let ParquetFile { bytes, metadata, .. } = &*self.file;
        let mut reader = guarded(|| {
            Ok(ParquetRecordBatchReaderBuilder::new_with_metadata(bytes.clone(), for_arrow.clone())
                .with_row_groups(vec![self.number])
                .with_projection(fields)
                .with_batch_size(batch_rows)
                .build()?)
        })?;
        let mut left = metadata.row_group(self.number).num_rows();
        let mut next = move || {
            let batch = reader.next().transpose().map_err(ParquetError::from)?;
            left -= batch.as_ref().map_or(0, |batch| batch.num_rows() as i64);
            if left < 0 || (left > 0 && batch.is_none()) {
                return Err(columnar::failure(
                    WHAT,
                    "a column and its row group differ in their number of rows",
                ));
            }
            Ok(batch)
        };
        Ok(Box::new(std::iter::from_fn(move || guarded(&mut next).transpose())))
    }
}

/// Whether the footer leaves enough bytes unexplained to be another file's footer.
fn has_room_for_another(file: &SharedFile, metadata: &ParquetMetaData) -> Result<bool> {
    let mut footer_len = [0; 4];
    let trailer = (footer_len.len() + MAGIC.len()) as u64;
    file.read_exact_at(&mut footer_len, file.len() - trailer)?;
    let footer_len = u64::from(u32::from_le_bytes(footer_len));
    let ends = metadata.row_groups().iter().flat_map(|group| group.columns()).flat_map(|chunk| {
        let (start, len) = chunk.byte_range();
        let bloom_filter = chunk.bloom_filter_offset().zip(chunk.bloom_filter_length());
        let indices = [chunk.column_index_range(), chunk.offset_index_range()]
            .map(|range| range.map(|range| range.end));
        indices
            .into_iter()
            .chain([Some(start + len), bloom_filter.map(|(start, len)| start as u64 + len as u64)])
    });
    let explained = ends.flatten().max().unwrap_or(MAGIC.len() as u64) + footer_len + trailer;
    Ok(majority::is_most(file.len().saturating_sub(explained), footer_len.min(LONG_FOOTER)))
}

/// Whether one file ends and another starts somewhere in it.
fn has_end_followed_by_start(file: &SharedFile) -> Result<bool> {
    let joint = MAGIC.repeat(2);
    let mut bytes = Vec::new();
    for start in (0..file.len()).step_by(SEARCH_STEP) {
        bytes.resize((file.len() - start).min((SEARCH_STEP + joint.len()) as u64) as usize, 0);
        file.read_exact_at(&mut bytes, start)?;
        if memchr::memmem::find(&bytes, &joint).is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
