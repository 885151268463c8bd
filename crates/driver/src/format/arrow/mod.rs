//! Arrow IPC, as a file (Feather) or a stream. One thread reads the headers, and all decode batches.
//!
//! The library only parses headers. Its own reader would copy each batch, validate every string, and
//! allocate whatever a corrupt length asks for.

mod array;
mod batch;
mod body;
mod dictionary;
mod footer;
mod ids;
mod layout;
mod leaf;
mod messages;
mod number;

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Mutex};

use self::batch::Batch;
use self::body::Scratch;
use self::messages::Batches;
use super::columnar::{self, ROWS_AT_ONCE};
use super::piece::Parser;
use super::reader::{Input, Opened, Reader, Request, Visit};
use super::reading::Reading;
use crate::choices::Format;
use crate::detect::Sample;
use crate::lock::lock;
use crate::problem::{Problem, Result, bail, problem};
use crate::record::Assembler;
use crate::source::Found;

/// With its padding, since a 16×16 grid may start with these letters.
const FEATHER_1: &[u8] = b"FEA1\0\0\0\0";
/// A longer batch is shared among the threads, if it needs no unpacking.
const ROWS_IN_A_PIECE: usize = 64 << 10;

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
        Opened { mut content, origin, .. }: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let mut batches = match content.feed.peek(0..FEATHER_1.len()) {
            start if start.starts_with(messages::MARK) => Batches::of_stream(content.feed)?,
            start if start.starts_with(footer::MAGIC) => Batches::of_file(content)?,
            _ => bail!("this is Feather version 1; save it again as version 2, which is Arrow IPC"),
        };
        let mut sampled = Vec::new();
        let (schema, is_read) =
            columnar::recognise(request.hints, |rows| sample(&mut batches, &mut sampled, rows))?;
        let decoder = Arc::new(Decoder { is_read, spare: Mutex::default() });
        let parts = sampled.into_iter().map(Ok).chain(batches).flat_map(move |batch| match batch {
            Ok(batch) => decoder.parts(batch).map(Ok).collect(),
            Err(problem) => vec![Err(problem)],
        });
        let input =
            Input { reading: Reading::new(Format::Arrow, schema), body: columnar::body(parts, request.pace) };
        Ok(visit(origin, Found::Input(input)))
    }
}

fn corrupt(cause: &str) -> Problem {
    problem!("the Arrow data is cut short or corrupt: {cause}")
}

/// A stream cannot be read twice, so the batches that the sample takes are kept in `sampled`.
fn sample(batches: &mut Batches<'_>, sampled: &mut Vec<Batch>, rows: usize) -> Result<Vec<Sample>> {
    let mut held: usize = sampled.iter().map(|batch| batch.rows).sum();
    while held < rows
        && let Some(batch) = batches.next().transpose()?
    {
        held += batch.rows;
        sampled.extend((batch.rows > 0).then_some(batch));
    }
    let columns = batches.layout.columns.iter();
    let mut samples: Vec<Sample> = columns
        .map(|column| Sample { is_numeric: column.is_numeric, ..Sample::named(&column.name) })
        .collect();
    for (column, sample) in samples.iter_mut().enumerate() {
        for batch in sampled.iter() {
            let wanted = batch.rows.min(rows - sample.values.len());
            if wanted > 0 {
                batch.values(column, 0..wanted)?.iter().for_each(|value| sample.push(&value.value().text()));
            }
        }
    }
    Ok(samples)
}

/// What the threads share to decode the batches of one input.
struct Decoder {
    is_read: Arc<[bool]>,
    spare: Mutex<Vec<Scratch>>,
}

impl Decoder {
    fn parts(self: &Arc<Self>, batch: Batch) -> impl Iterator<Item = Parser<'static>> {
        let step = if batch.body.is_at_hand() { ROWS_IN_A_PIECE } else { batch.rows.max(1) };
        let batch = Arc::new(batch);
        (0..batch.rows).step_by(step).map(move |first| -> Parser<'static> {
            let (decoder, batch) = (Arc::clone(self), Arc::clone(&batch));
            Box::new(move |assembler| decoder.read(&batch, first..batch.rows.min(first + step), assembler))
        })
    }

    fn read(&self, batch: &Arc<Batch>, rows: Range<usize>, assembler: &mut Assembler<'_>) -> Result<()> {
        if let Some(column) = assembler.schema().id {
            assembler.defer_ids(ids::finder(Arc::clone(batch), column, rows.clone()));
        }
        let mut scratch = lock(&self.spare).pop().unwrap_or_default();
        let read = batch.with_leaves(
            |column| self.is_read[column],
            &mut scratch,
            |leaves| {
                for first in rows.clone().step_by(ROWS_AT_ONCE) {
                    if !assembler.is_wanted() {
                        break;
                    }
                    let some = first..rows.end.min(first + ROWS_AT_ONCE);
                    leaves.iter_mut().flatten().try_for_each(|leaf| leaf.load(some.clone()))?;
                    columnar::assemble(leaves, some.len(), assembler);
                }
                Ok(())
            },
        );
        lock(&self.spare).push(scratch);
        read
    }
}
