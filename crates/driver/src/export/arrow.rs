//! Columns as Arrow arrays and back, and the Arrow file.

use std::fmt::Display;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BinaryArray, RecordBatch, StringArray, UInt32Array, make_array};
use arrow_buffer::OffsetBuffer;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_ipc::writer::{DictionaryHandling, FileWriter, IpcWriteOptions};
use arrow_json::writer::{EncoderOptions, make_encoder};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use arrow_select::concat::concat;
use arrow_select::take::take;
use foldhash::HashMap;

use super::row_writer::RowWriter;
use super::table::Column;
use super::values::{Mark, Rows, Texts, Values};
use crate::output::Compressed;
use crate::problem::{Problem, Result, problem};
use crate::record::ArrowRows;
use crate::words::{decode, printable, quoted};

pub(super) fn failure(error: impl Display) -> Problem {
    problem!("the table cannot be written: {}", printable(&error.to_string()))
}

pub(super) fn in_column(field: &Field) -> impl Fn(ArrowError) -> Problem {
    move |error| {
        let name = quoted(field.name().as_bytes());
        problem!(
            "the column {name} cannot be written as {}: {}; --keep can leave it out",
            field.data_type(),
            printable(&error.to_string())
        )
    }
}

pub(super) fn schema_of(columns: &[Column]) -> SchemaRef {
    Arc::new(Schema::new(Vec::from_iter(columns.iter().map(|column| column.field.clone()))))
}

/// The values of some of an input's rows in the column of this name, if it has one.
pub(super) fn column_of(
    rows: &ArrowRows,
    name: &[u8],
    indices: &[usize],
) -> Result<Option<ArrayRef>, ArrowError> {
    let fields = rows.batches.front().map(|batch| batch.schema_ref().fields());
    let Some(number) =
        fields.and_then(|fields| fields.iter().position(|field| field.name().as_bytes() == name))
    else {
        return Ok(None);
    };
    let all = concat(&Vec::from_iter(rows.batches.iter().map(|batch| &**batch.column(number))))?;
    if all.len() == indices.len() {
        return Ok(Some(all));
    }
    take(&all, &UInt32Array::from_iter_values(indices.iter().map(|&index| index as u32)), None).map(Some)
}

/// Lists and structs become JSON.
pub(super) fn texts_of(array: &dyn Array) -> Result<Texts, ArrowError> {
    let kind =
        if let DataType::Dictionary(_, values) = array.data_type() { values } else { array.data_type() };
    let field = Arc::new(Field::new("", array.data_type().clone(), true));
    let options = EncoderOptions::default().with_explicit_nulls(true);
    let mut encoder = kind.is_nested().then(|| make_encoder(&field, array, &options)).transpose()?;
    let formatter = ArrayFormatter::try_new(array, &FormatOptions::new())?;
    let is_literal = kind.is_numeric() || *kind == DataType::Boolean;
    let nulls = array.logical_nulls();
    let mut texts = Texts::with_capacity(array.len());
    let mut text = String::new();
    for row in 0..array.len() {
        if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
            texts.push_null();
        } else if let Some(encoder) = &mut encoder {
            texts.push_with(Mark::Literal, |json| encoder.encode(row, json));
        } else {
            text.clear();
            formatter.value(row).write(&mut text)?;
            // JSON has no number for these.
            let is_special = ["inf", "-inf", "NaN"].contains(&&*text);
            let mark = if is_literal && !is_special { Mark::Literal } else { Mark::Text };
            texts.push_with(mark, |bytes| bytes.extend_from_slice(text.as_bytes()));
        }
    }
    Ok(texts)
}

pub(super) fn binary_array(Texts { bytes, offsets, marks }: Texts) -> BinaryArray {
    let nulls = marks.contains(&Mark::Null).then(|| marks.iter().map(|&mark| mark != Mark::Null).collect());
    BinaryArray::new(OffsetBuffer::new(offsets.into()), bytes.into(), nulls)
}

pub(super) fn batch_of(columns: &[Column], values: Vec<Values>) -> Result<RecordBatch> {
    let arrays = values
        .into_iter()
        .zip(columns)
        .map(|(values, Column { field, .. })| array_of(values, field).map_err(in_column(field)));
    RecordBatch::try_new(schema_of(columns), arrays.collect::<Result<_>>()?).map_err(failure)
}

/// The values in the type of their column.
fn array_of(values: Values, field: &Field) -> Result<ArrayRef, ArrowError> {
    let kind = field.data_type();
    let array: ArrayRef = match values {
        Values::Array(array) if array.data_type() == kind => return Ok(array),
        Values::Array(array) if array.data_type().is_nested() => match kind {
            DataType::Utf8 => return array_of(Values::Texts(texts_of(&array)?), field),
            // The library casts no struct to one with more fields.
            _ => return cast(&array, kind).or_else(|_| parse_json(&texts_of(&array)?, field)),
        },
        Values::Array(array) if kind.is_floating() && array.data_type().is_integer() => {
            return array_of(Values::Texts(texts_of(&array)?), field);
        }
        Values::Array(array) => array,
        Values::Texts(texts) if texts.marks.iter().all(|&mark| mark == Mark::Null) => {
            return Ok(arrow_array::new_null_array(kind, texts.len()));
        }
        Values::Texts(texts) if kind.is_nested() => return parse_json(&texts, field),
        Values::Texts(texts) => {
            if kind.is_floating() {
                texts.iter().try_for_each(|(_, text)| ensure_fits_a_float(text))?;
            }
            Arc::new(StringArray::try_from_binary(binary_array(texts))?)
        }
    };
    cast(&array, kind)
}

/// A column of floats may have got a whole number from another row or input, and a cast would round it.
fn ensure_fits_a_float(text: &[u8]) -> Result<(), ArrowError> {
    match decode(text).parse::<i128>() {
        Ok(whole) if whole as f64 as i128 != whole => {
            Err(ArrowError::CastError(format!("{whole} would be rounded")))
        }
        _ => Ok(()),
    }
}

/// A value that does not fit is an error, and not a null.
fn cast(array: &dyn Array, kind: &DataType) -> Result<ArrayRef, ArrowError> {
    cast_with_options(array, kind, &CastOptions { safe: false, ..CastOptions::default() })
}

fn parse_json(texts: &Texts, field: &Field) -> Result<ArrayRef, ArrowError> {
    let mut lines = Vec::new();
    for (mark, text) in texts.iter() {
        lines.extend_from_slice(if mark == Mark::Null { b"null" } else { text });
        lines.push(b'\n');
    }
    let mut decoder = arrow_json::ReaderBuilder::new_with_field(field.clone())
        .with_batch_size(texts.len() + 1)
        .build_decoder()?;
    decoder.decode(&lines)?;
    Ok(decoder
        .flush()?
        .map_or_else(|| arrow_array::new_empty_array(field.data_type()), |batch| Arc::clone(batch.column(0))))
}

pub(super) struct ArrowWriter {
    writer: FileWriter<Compressed>,
    /// For each column, its categories so far.
    categories: Vec<Categories>,
}

impl ArrowWriter {
    pub fn new(out: Compressed, columns: &[Column]) -> Result<ArrowWriter> {
        let options = IpcWriteOptions::default().with_dictionary_handling(DictionaryHandling::Delta);
        let writer = FileWriter::try_new_with_options(out, &schema_of(columns), options).map_err(failure)?;
        Ok(ArrowWriter { writer, categories: columns.iter().map(|_| Categories::default()).collect() })
    }
}

impl RowWriter for ArrowWriter {
    fn write(&mut self, rows: Rows) -> Result<()> {
        let Rows::Batch(batch) = rows else { unreachable!("a table gets batches") };
        let (schema, arrays, _) = batch.into_parts();
        let arrays =
            arrays.into_iter().zip(&mut self.categories).map(|(array, categories)| categories.adopt(array));
        let batch = arrays.collect::<Result<_, _>>().and_then(|arrays| RecordBatch::try_new(schema, arrays));
        let written = batch.and_then(|batch| self.writer.write(&batch));
        self.writer.get_ref().explain(written.map_err(failure))
    }

    fn finish(self: Box<Self>) -> Result<Compressed> {
        self.writer.into_inner().map_err(failure)
    }
}

/// An Arrow file has one dictionary for a column, which may only grow. Each part of an input may have its own.
#[derive(Default)]
struct Categories {
    values: Option<ArrayRef>,
    numbers: HashMap<Option<Vec<u8>>, u32>,
}

impl Categories {
    /// Re-encodes a dictionary array with these categories, which gain any new ones. Other arrays stay as they are.
    fn adopt(&mut self, array: ArrayRef) -> Result<ArrayRef, ArrowError> {
        let Some(own) = array.as_any_dictionary_opt() else { return Ok(array) };
        let (mut new, mut numbers) = (Vec::new(), Vec::new());
        for (index, (mark, text)) in (0..).zip(texts_of(own.values())?.iter()) {
            let next = self.numbers.len() as u32;
            let number = *self.numbers.entry((mark != Mark::Null).then(|| text.to_vec())).or_insert(next);
            if number == next {
                new.push(index);
            }
            numbers.push(number);
        }
        let new = take(own.values(), &UInt32Array::from(new), None)?;
        let values = match self.values.take() {
            Some(known) if new.is_empty() => known,
            Some(known) => concat(&[&known, &new])?,
            None => new,
        };
        let keys = cast(&take(&UInt32Array::from(numbers), own.keys(), None)?, own.keys().data_type())?;
        let data = keys.into_data().into_builder().data_type(array.data_type().clone());
        Ok(make_array(data.child_data(vec![self.values.insert(values).to_data()]).build()?))
    }
}
