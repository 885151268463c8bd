//! A message with its body, which the library decodes on any thread.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer;
use arrow_ipc as ipc;
use arrow_schema::{ArrowError, DataType, FieldRef, Schema, SchemaRef};

use crate::format::columnar::{self, Batches, Section};
use crate::problem::{Problem, Result, bail};
use crate::source::Chunk;

const WHAT: &str = "the Arrow data";
/// The most that one batch may take, both as it is stored and unpacked.
const MAX_BATCH: u64 = (2 << 30) - 1;

pub(super) type Dictionaries = Arc<HashMap<i64, ArrayRef>>;

pub(super) fn corrupt(cause: &str) -> Problem {
    columnar::failure(WHAT, cause)
}

/// A length that the file states for a batch, if it is within the limit.
pub(super) fn batch_len(len: impl TryInto<u64>) -> Result<usize> {
    match len.try_into() {
        Ok(len @ ..=MAX_BATCH) => Ok(len as usize),
        Ok(_) => bail!("an Arrow batch takes 2 GiB or more, or its length is corrupt; write smaller batches"),
        Err(_) => Err(corrupt("a length is negative")),
    }
}

pub(super) fn guarded<T>(decode: impl FnOnce() -> Result<T, ArrowError>) -> Result<T> {
    columnar::guarded(WHAT, || decode().map_err(|error| corrupt(&error.to_string())))
}

/// The library aborts where it gets no memory, so this asks for it first.
pub(super) fn ensure_memory(bytes: usize) -> Result<()> {
    let mut trial = Vec::<u8>::new();
    let reserved = trial.try_reserve_exact(bytes);
    std::hint::black_box(trial);
    reserved.map_err(|_| columnar::out_of_memory(WHAT))
}

pub(super) fn parse(header: &[u8]) -> Result<ipc::Message<'_>> {
    ipc::root_as_message(header).map_err(|_| corrupt("the header of a batch or of the schema is damaged"))
}

pub(super) fn schema_of(schema: Option<ipc::Schema<'_>>) -> Result<SchemaRef> {
    let schema = schema.ok_or_else(|| corrupt("it has no schema"))?;
    if !schema.endianness().equals_to_target_endianness() {
        bail!("the Arrow data is in the byte order of another kind of CPU");
    }
    guarded(|| ipc::convert::try_fb_to_schema(schema)).map(Arc::new)
}

pub(super) struct EncodedBatch {
    pub header: Vec<u8>,
    pub body: Chunk,
    pub schema: SchemaRef,
    pub dictionaries: Dictionaries,
}

/// What the header of a batch says, without decoding its body.
pub(super) struct Outline {
    pub rows: u64,
    pub codec: Option<ipc::CompressionType>,
}

impl EncodedBatch {
    /// A copy of the body, since the library views parts of it as `str`, which mapped bytes must never be.
    fn bytes(&self, batch: Option<ipc::RecordBatch<'_>>) -> Result<Buffer> {
        let bytes = self.body.to_vec()?;
        let packed = batch.filter(|batch| batch.compression().is_some()).and_then(|batch| batch.buffers());
        // A packed buffer starts with its unpacked length, which is negative if it was left as it is.
        let unpacked_len = |buffer: &ipc::Buffer| {
            let len = bytes
                .get(usize::try_from(buffer.offset()).ok()?..)?
                .first_chunk()
                .filter(|_| buffer.length() > 0)?;
            u64::try_from(i64::from_le_bytes(*len)).ok()
        };
        let total = packed.into_iter().flatten().filter_map(unpacked_len).fold(0, u64::saturating_add);
        ensure_memory(batch_len(total)?)?;
        Ok(Buffer::from_vec(bytes))
    }

    pub fn outline(&self) -> Result<Outline> {
        let batch = parse(&self.header)?
            .header_as_record_batch()
            .ok_or_else(|| corrupt("its footer points at no batch"))?;
        let codec = batch.compression().map(|compression| compression.codec());
        Ok(Outline { rows: batch_len(batch.length())? as u64, codec })
    }

    /// Decodes the fields of these numbers, or all.
    pub fn unpack(&self, fields: Option<&[usize]>) -> Result<RecordBatch> {
        self.unpack_as(Arc::clone(&self.schema), fields)
    }

    fn unpack_as(&self, schema: SchemaRef, fields: Option<&[usize]>) -> Result<RecordBatch> {
        let message = parse(&self.header)?;
        let batch =
            message.header_as_record_batch().ok_or_else(|| corrupt("its footer points at no batch"))?;
        let bytes = self.bytes(Some(batch))?;
        guarded(|| {
            ipc::reader::read_record_batch(
                &bytes,
                batch,
                schema,
                &self.dictionaries,
                fields,
                &message.version(),
            )
        })
    }

    /// The dictionaries, with the one that this message brings.
    pub fn into_dictionaries(mut self) -> Result<Dictionaries> {
        let message = parse(&self.header)?;
        let Some(batch) = message.header_as_dictionary_batch() else {
            return Err(corrupt(
                "it has something other than a batch among its batches, as when files are joined",
            ));
        };
        let bytes = self.bytes(batch.data())?;
        let known = Arc::make_mut(&mut self.dictionaries);
        guarded(|| ipc::reader::read_dictionary(&bytes, batch, &self.schema, known, &message.version()))?;
        Ok(self.dictionaries)
    }
}

impl Section for EncodedBatch {
    fn decode_whole(&self) -> Result<Batches> {
        Ok(Box::new(std::iter::once(self.unpack(None))))
    }

    fn decode(&self, fields: &[usize], _: usize) -> Result<Batches> {
        // Strings are read as bytes, so that invalid UTF-8 spoils only its own record. That is quicker too.
        let as_bytes = |field: &FieldRef| {
            let kind = match field.data_type() {
                DataType::Utf8 => DataType::Binary,
                DataType::LargeUtf8 => DataType::LargeBinary,
                DataType::Utf8View => DataType::BinaryView,
                _ => return Arc::clone(field),
            };
            Arc::new(field.as_ref().clone().with_data_type(kind))
        };
        let schema = Schema::new(self.schema.fields().iter().map(as_bytes).collect::<Vec<_>>());
        Ok(Box::new(std::iter::once(self.unpack_as(Arc::new(schema), Some(fields)))))
    }
}
