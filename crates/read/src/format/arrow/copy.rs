//! A copy of Arrow data: a file or a stream as before, with the same schema, codec and batches.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions, make_array};
use arrow_data::transform::MutableArrayData;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::DataType;

use super::batch::{EncodedBatch, ensure_memory, guarded};
use super::messages::Batches;
use crate::format::columnar::{self, Column, columns, ensure_index_survives};
use crate::format::copying::{Copying, Out, Part};
use crate::problem::Result;

enum Writer<'a> {
    File(FileWriter<Out<'a>>),
    Stream(StreamWriter<Out<'a>>),
}

pub(super) fn write(batches: Batches<'_>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
    let schema = Arc::clone(&batches.schema);
    let is_stream = batches.is_stream();
    let part = copying.parts[0];
    let footer_metadata = batches.footer_metadata.clone();
    let columns = columns(&schema);
    let mut batches = batches.peekable();
    if let Some(pandas) = schema.metadata().get("pandas") {
        ensure_index_survives(pandas, part)?;
    }
    let codec = batches.peek().and_then(|batch| batch.as_ref().ok()?.outline().ok()?.codec);
    let mut writer = guarded(|| {
        let options = IpcWriteOptions::default().try_with_compression(codec)?;
        Ok(match is_stream {
            true => Writer::Stream(StreamWriter::try_new_with_options(out, &schema, options)?),
            false => Writer::File(FileWriter::try_new_with_options(out, &schema, options)?),
        })
    })?;
    let mut first = 0;
    for batch in batches {
        copying.watch.check()?;
        let batch = batch?;
        let rows = first..first + batch.outline()?.rows;
        first = rows.end;
        let kept = selected(&batch, &columns, rows, part)?;
        guarded(|| match &mut writer {
            _ if kept.num_rows() == 0 => Ok(()),
            Writer::File(writer) => writer.write(&kept),
            Writer::Stream(writer) => writer.write(&kept),
        })?;
    }
    part.ensure_count(first)?;
    guarded(|| match &mut writer {
        Writer::File(writer) => {
            footer_metadata.into_iter().for_each(|(key, value)| writer.write_metadata(key, value));
            writer.finish()
        }
        Writer::Stream(writer) => writer.finish(),
    })
}

fn selected(
    batch: &EncodedBatch,
    columns: &[Column],
    rows: Range<u64>,
    part: Part<'_>,
) -> Result<RecordBatch> {
    let (schema, mut arrays, _) = batch.unpack(None)?.into_parts();
    // The kept rows are copied into growing buffers, and the writer copies them once more.
    let bytes: usize = arrays.iter().map(|array| array.to_data().get_slice_memory_size().unwrap_or(0)).sum();
    ensure_memory(3 * bytes)?;
    let repairs = part.selection.repairs(rows.clone())?;
    for (number, column) in columns.iter().enumerate().filter(|_| !repairs.is_empty()) {
        arrays[column.field] =
            columnar::repaired(&arrays[column.field], number, column, &repairs, rows.start, part)?;
    }
    let within = |run: Range<u64>| (run.start - rows.start) as usize..(run.end - rows.start) as usize;
    let runs: Vec<Range<usize>> = part.selection.runs(rows.clone()).map(within).collect();
    let len = runs.iter().map(Range::len).sum();
    guarded(|| {
        let filter = |array: &ArrayRef| {
            let data = array.to_data();
            let mut kept = MutableArrayData::try_new(vec![&data], false, len)?;
            runs.iter().try_for_each(|run| kept.try_extend(0, run.start, run.end))?;
            Ok(compacted(make_array(kept.freeze())))
        };
        let arrays = arrays.iter().map(filter).collect::<Result<_, arrow_schema::ArrowError>>()?;
        RecordBatch::try_new_with_options(
            schema,
            arrays,
            &RecordBatchOptions::new().with_row_count(Some(len)),
        )
    })
}

/// Views would still carry the text of the rows that were left out.
fn compacted(array: ArrayRef) -> ArrayRef {
    match array.data_type() {
        DataType::Utf8View => Arc::new(array.as_string_view().gc()),
        DataType::BinaryView => Arc::new(array.as_binary_view().gc()),
        _ => array,
    }
}
