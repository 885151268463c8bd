//! Arrow IPC, as a file (Feather) or a stream. One thread reads the headers, and all decode batches.

mod batch;
mod column;
mod copy;
mod footer;
mod leaf;
mod messages;
mod repair;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use self::batch::EncodedBatch;
use self::column::Column;
use self::leaf::Leaf;
use self::messages::Batches;
use super::columnar::{self, Loaded, ROWS_AT_ONCE};
use super::copying::{Copying, Out};
use super::piece::Parser;
use super::reader::{Input, Opened, Reader, Request, Visit};
use crate::choices::Format;
use crate::infer::Sample;
use crate::problem::{Result, bail};
use crate::record::{Assembler, FindId};
use crate::source::{Content, Found};

/// How Feather version 1 starts. The padding is included, since a 16×16 grid may start with these letters.
const FEATHER_1: &[u8] = b"FEA1\0\0\0\0";

pub(super) struct Arrow;

impl Reader for Arrow {
    fn name(&self) -> &'static str {
        "Arrow IPC"
    }

    fn reads(&self, format: Format) -> bool {
        format == Format::Arrow
    }

    fn sniff(&self, start: &[u8]) -> bool {
        let is_stream = start.starts_with(messages::MARK) && start.contains(&0);
        is_stream || start.starts_with(footer::MAGIC) || start.starts_with(FEATHER_1)
    }

    fn open(
        &self,
        Opened { content, origin, .. }: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let mut batches = batches_of(content)?;
        let (columns, mut sampled) = (Arc::<[Column]>::from(column::columns(&batches.schema)), Vec::new());
        let (schema, is_read) =
            columnar::recognise(request.hints, |rows| sample(&mut batches, &columns, &mut sampled, rows))?;
        let mut reading = columnar::reading(Format::Arrow, schema, |column| {
            let Column { is_numeric, is_list, is_dictionary, .. } = columns[column];
            (is_list || !is_numeric) && !is_dictionary
        });
        BTreeMap::from_iter(batches.schema.metadata())
            .into_iter()
            .for_each(|(key, value)| reading.read_metadata(key, value));
        let parts = sampled.into_iter().map(Ok).chain(batches).map(move |batch| -> Result<Parser<'static>> {
            let (batch, columns, is_read) = (Arc::new(batch?), Arc::clone(&columns), Arc::clone(&is_read));
            Ok(Box::new(move |assembler| read(&batch, &columns, &is_read, assembler)))
        });
        let input = Input { reading, body: columnar::body(parts, request.pace) };
        Ok(visit(origin, Found::Input(input)))
    }

    fn copy(&self, opened: Opened<'_>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
        copy::write(batches_of(opened.content)?, copying, out)
    }
}

fn batches_of(mut content: Content<'_>) -> Result<Batches<'_>> {
    match content.feed.peek(0..FEATHER_1.len()) {
        start if start.starts_with(messages::MARK) => Batches::of_stream(content.feed),
        start if start.starts_with(footer::MAGIC) => Batches::of_file(content),
        _ => bail!("this is Feather version 1; save it again as version 2, which is Arrow IPC"),
    }
}

/// A stream cannot be read twice, so the batches that the sample takes are kept in `sampled`.
fn sample(
    batches: &mut Batches<'_>,
    columns: &[Column],
    sampled: &mut Vec<EncodedBatch>,
    mut rows: usize,
) -> Result<Vec<Sample>> {
    let named = |column: &Column| Sample { is_numeric: column.is_numeric, ..Sample::named(&column.name) };
    let mut samples: Vec<Sample> = columns.iter().map(named).collect();
    for nth in 0.. {
        if nth == sampled.len() && rows > 0 {
            sampled.extend(batches.next().transpose()?);
        }
        let Some(batch) = sampled.get(nth).filter(|_| rows > 0) else { break };
        let batch = batch.decode(None)?;
        let wanted = batch.num_rows().min(rows);
        for (column, sample) in columns.iter().zip(&mut samples) {
            let mut leaf = Leaf::new(batch.column(column.field), column);
            leaf.load(0..wanted);
            (0..wanted).for_each(|row| sample.push(&leaf.value(row).text()));
        }
        rows -= wanted;
    }
    Ok(samples)
}

fn read(
    batch: &Arc<EncodedBatch>,
    columns: &Arc<[Column]>,
    is_read: &[bool],
    assembler: &mut Assembler<'_>,
) -> Result<()> {
    if let Some(column) = assembler.schema().id {
        assembler.defer_ids(id_finder(Arc::clone(batch), Arc::clone(columns), column));
    }
    let columns = || columns.iter().zip(is_read).map(|(column, is_read)| is_read.then_some(column));
    let mut fields: Vec<usize> = columns().flatten().map(|column| column.field).collect();
    fields.dedup();
    let batch = batch.decode(Some(&fields))?;
    let array = |column: &Column| batch.column(fields.partition_point(|&field| field < column.field));
    let mut leaves: Vec<_> =
        columns().map(|column| column.map(|column| Leaf::new(array(column), column))).collect();
    for first in (0..batch.num_rows()).step_by(ROWS_AT_ONCE) {
        let rows = first..batch.num_rows().min(first + ROWS_AT_ONCE);
        leaves.iter_mut().flatten().for_each(|leaf| leaf.load(rows.clone()));
        columnar::assemble(&leaves, rows.len(), assembler);
        if !assembler.is_wanted() {
            break;
        }
    }
    Ok(())
}

/// The column of ids is not decoded until one is asked for. If it cannot be, the finding stands without.
fn id_finder(batch: Arc<EncodedBatch>, columns: Arc<[Column]>, column: usize) -> FindId {
    let decoded = OnceCell::new();
    Box::new(move |row, _, id| {
        if let Ok(ids) = decoded.get_or_init(|| batch.decode(Some(&[columns[column].field]))) {
            Leaf::new(ids.column(0), &columns[column]).write_id(row as usize, id);
        }
    })
}
