//! The one reader of Parquet and Arrow: typed columns, of which only some are decoded, in sections that any thread
//! can take.

mod column;
mod ids;
mod leaf;
mod regular;
mod repair;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::RecordBatch;

pub(super) use self::column::{Column, columns};
pub(super) use self::repair::repaired;

use self::leaf::Leaf;
use self::regular::GridColumns;
use super::copying::Part;
use super::piece::{Body, Length, Pace, Parser, Piece};
use super::reader::{Input, Request};
use super::reading::Reading;
use crate::choices::Format;
use crate::hints::Hints;
use crate::infer::{Sample, survey_table};
use crate::problem::{Problem, Result, bail, problem};
use crate::record::{Assembler, Carry, Role, Schema, UncheckedColumn, Value};
use crate::words::printable;

/// The rows of each column that are used at a time: few enough to stay in the cache.
const ROWS_AT_ONCE: usize = 512;
/// The rows that a format is asked to decode at a time.
pub(super) const BATCH_ROWS: usize = 4 * ROWS_AT_ONCE;

pub(super) type Batches = Box<dyn Iterator<Item = Result<RecordBatch>> + Send>;

/// Some rows of a table that can be decoded by themselves: a row group of Parquet, or a batch of Arrow.
pub(super) trait Section: Send + Sync {
    /// Decodes the outermost fields of these rising numbers. The format may ignore `batch_rows`.
    fn decode(&self, fields: &[usize], batch_rows: usize) -> Result<Batches>;
    /// Decodes all fields, with the types that their writer gave them.
    fn decode_whole(&self) -> Result<Batches>;
}

pub(super) fn input<'a>(
    format: Format,
    fields: &arrow_schema::Schema,
    mut sections: impl Iterator<Item = Result<Arc<dyn Section>>> + Send + 'a,
    request: Request<'_>,
) -> Result<Input<'a>> {
    let columns = Arc::<[Option<Column>]>::from(column::to_read(fields));
    let mut sampled = Vec::new();
    let (mut schema, is_read) =
        recognise(request.hints, |rows| sample(&mut sections, &columns, &mut sampled, rows))?;
    schema.unchecked.retain(|column| columns[column.columns.start].is_some());
    let solution = schema.binding(Role::Solution).filter(|binding| binding.columns.len() == 1);
    let lacks_room =
        solution.is_some_and(|binding| !columns[binding.columns.start].iter().all(Column::can_take_grid));
    let carries_rows = schema.carry == Carry::Everything;
    if carries_rows {
        schema.carry = Carry::Nothing;
    }
    let parsers =
        sampled.into_iter().map(Ok).chain(sections).map(move |section| -> Result<Parser<'static>> {
            let section = section?;
            let columns = Arc::clone(&columns);
            let is_read = Arc::clone(&is_read);
            Ok(Box::new(move |assembler| read(section, &columns, &is_read, carries_rows, assembler)))
        });
    let reading = Reading { lacks_room, ..Reading::new(format, schema).copyable() };
    Ok(Input { reading, body: body(parsers, request.pace) })
}

/// The schema, and whether each column is to be read. `sample(n)` gives the first `n` rows of each column.
fn recognise(
    hints: &Hints,
    mut sample: impl FnMut(usize) -> Result<Vec<Sample>>,
) -> Result<(Schema, Arc<[bool]>)> {
    // An unchecked column that has shown nothing yet is read too, in case grids come later.
    let mut is_silent = Vec::new();
    let schema = hints.apply(|hints| {
        let survey = survey_table(hints, |rows| {
            let samples = sample(rows)?;
            is_silent = samples.iter().map(|sample| sample.values.iter().all(Vec::is_empty)).collect();
            Ok(samples)
        });
        survey?.schema(hints)
    })?;
    let is_read = |column: usize| {
        let is_further = |other: &UncheckedColumn| other.columns.contains(&column) && other.is_read();
        is_silent[column] || schema.role_of(column).is_some() || schema.unchecked.iter().any(is_further)
    };
    let is_read = (0..is_silent.len()).map(is_read).collect();
    Ok((schema, is_read))
}

/// A stream cannot be read twice, so the sections that the sample takes are kept in `sampled`.
fn sample(
    sections: &mut impl Iterator<Item = Result<Arc<dyn Section>>>,
    columns: &[Option<Column>],
    sampled: &mut Vec<Arc<dyn Section>>,
    mut rows: usize,
) -> Result<Vec<Sample>> {
    let named = |column: &Column| Sample { is_numeric: column.is_numeric, ..Sample::named(&column.name) };
    let mut samples: Vec<Sample> =
        columns.iter().map(|column| column.as_ref().map(named).unwrap_or_default()).collect();
    let fields = fields_of(columns.iter().flatten());
    for nth in 0.. {
        if nth == sampled.len() && rows > 0 {
            sampled.extend(sections.next().transpose()?);
        }
        let Some(section) = sampled.get(nth).filter(|_| rows > 0 && !fields.is_empty()) else { break };
        let Some(batch) = section.decode(&fields, rows)?.next().transpose()? else { continue };
        let wanted = batch.num_rows().min(rows);
        for (column, sample) in columns.iter().zip(&mut samples) {
            let Some(column) = column else { continue };
            let mut leaf = leaf_of(column, &batch, &fields);
            leaf.load(0..wanted);
            (0..wanted).for_each(|row| sample.push(&leaf.value(row).text()));
        }
        rows -= wanted;
    }
    Ok(samples)
}

fn fields_of<'a>(columns: impl Iterator<Item = &'a Column>) -> Vec<usize> {
    let mut fields: Vec<usize> = columns.map(|column| column.field).collect();
    fields.dedup();
    fields
}

/// A column in a batch that has only these `fields`.
fn leaf_of<'a>(column: &'a Column, batch: &'a RecordBatch, fields: &[usize]) -> Leaf<'a> {
    Leaf::new(batch.column(fields.partition_point(|&field| field < column.field)), column)
}

fn read(
    section: Arc<dyn Section>,
    columns: &[Option<Column>],
    is_read: &[bool],
    carries_rows: bool,
    assembler: &mut Assembler<'_>,
) -> Result<()> {
    if let Some(column) = assembler.schema().id.and_then(|id| columns[id].clone()) {
        assembler.defer_ids(ids::finder(Arc::clone(&section), column));
    }
    let columns =
        || columns.iter().zip(is_read).map(|(column, is_read)| column.as_ref().filter(|_| *is_read));
    let fields = fields_of(columns().flatten());
    let grid_columns = regular::columns(assembler.schema(), is_read);
    for batch in if carries_rows { section.decode_whole() } else { section.decode(&fields, BATCH_ROWS) }? {
        let mut batch = batch?;
        if carries_rows {
            // A batch of records should not span two of these, which would have to be joined.
            assembler.flush();
            assembler.arrow_rows.batches.push_back(batch.clone());
            batch = batch.project(&fields).map_err(|error| problem!("{error}"))?;
        }
        let mut leaves: Vec<_> = columns().map(|column| Some(leaf_of(column?, &batch, &fields))).collect();
        let mut first = 0;
        while first < batch.num_rows() {
            let array = |column: usize| leaves[column].as_ref().map(|leaf| leaf.array);
            let regular = grid_columns.and_then(|GridColumns { puzzles, solutions }| {
                regular::read(array(puzzles)?, solutions.and_then(array), first, assembler)
            });
            first += regular.unwrap_or_else(|| {
                let rows = first..batch.num_rows().min(first + ROWS_AT_ONCE);
                leaves.iter_mut().flatten().for_each(|leaf| leaf.load(rows.clone()));
                let field =
                    |column: usize, row| leaves[column].as_ref().map_or(Value::Null, |leaf| leaf.value(row));
                assembler.rows(rows.len(), field, |column| leaves[column].as_ref()?.numbers());
                rows.len()
            });
            if !assembler.is_wanted() {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Each section is a piece. But a section may be huge, so where the pace bounds the size of a piece, one thread
/// decodes them all and passes on small batches.
fn body<'a>(parsers: impl Iterator<Item = Result<Parser<'static>>> + Send + 'a, pace: Pace) -> Body<'a> {
    if !pace.is_bounded {
        return Body::Pieces(Box::new(parsers.map(|parser| parser.map(Piece::Section))));
    }
    Body::sequential(Length::Long, move |assembler| {
        for parser in parsers {
            parser?(assembler)?;
            if !assembler.is_wanted() {
                break;
            }
        }
        Ok(())
    })
}

/// What a failure of Arrow's or Parquet's library means. `what` names the data.
pub(super) fn failure(what: &str, cause: &str) -> Problem {
    if ["alloc", "memory"].iter().any(|word| cause.to_lowercase().contains(word)) {
        out_of_memory(what)
    } else {
        problem!("{what} is cut short or corrupt: {}", printable(cause))
    }
}

pub(super) fn out_of_memory(what: &str) -> Problem {
    problem!(
        "there is not enough memory for {what}; allow more, or write it in smaller batches or row groups"
    )
}

/// The libraries panic on some corrupt data, and where memory runs out.
pub(super) fn guarded<T>(what: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(failure(what, cause.unwrap_or("its values do not fit its schema")))
    })
}

/// Fails if pandas' metadata gives the rows' labels as a range, which cannot have gaps.
pub(super) fn ensure_index_survives(pandas: &str, Part { selection, .. }: Part<'_>) -> Result<()> {
    let metadata: serde_json::Value = serde_json::from_str(pandas).unwrap_or_default();
    let index = &metadata["index_columns"][0];
    let says_something = !index["name"].is_null() || index["start"] != 0 || index["step"] != 1;
    if index["kind"] == "range" && says_something && selection.kept() != selection.len {
        bail!(
            "its pandas index is stored as a range, so a copy would lose it; save the table with index=True"
        );
    }
    Ok(())
}
