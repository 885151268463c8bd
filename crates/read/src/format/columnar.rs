//! What Parquet and Arrow share: typed columns, of which only some are read, in parts that any thread
//! can decode.

use std::sync::Arc;

use super::copying::Part;
use super::piece::{Body, Length, Pace, Parser, Piece};
use super::reading::Reading;
use crate::choices::Format;
use crate::hints::Hints;
use crate::infer::{Sample, survey_table};
use crate::problem::Result;
use crate::record::{Assembler, Repair, Role, Schema, UncheckedColumn, Value};

/// The rows of each column that are decoded at a time: few enough to stay in the cache until they are used.
pub(super) const ROWS_AT_ONCE: usize = 512;
/// What stands for a value that is neither text nor a number, and so is no cell.
pub(super) const NO_NUMBER: f64 = -2.0;
pub(super) const UNEVEN_LISTS: Value<'static> =
    Value::Unusable("the rows are of unequal length", b"rows of unequal length");

/// A boolean that stands alone, as JSON writes it.
pub(super) fn truth(is_true: bool) -> &'static [u8] {
    if is_true { b"true" } else { b"false" }
}

/// The rows of one column that have been decoded.
pub(super) trait Loaded {
    /// The rows, if each is one number.
    fn numbers(&self) -> Option<&[f64]>;
    fn value(&self, row: usize) -> Value<'_>;
}

/// The schema, and whether each column is to be read. `sample(n)` gives the first `n` rows of each column.
pub(super) fn recognise(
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
        let is_further = |other: &UncheckedColumn| other.is_read() && other.columns.contains(&column);
        is_silent[column] || schema.role_of(column).is_some() || schema.unchecked.iter().any(is_further)
    };
    let is_read = (0..is_silent.len()).map(is_read).collect();
    Ok((schema, is_read))
}

/// Each part is a piece. But a part may be huge, so where the pace bounds the size of a piece, one thread
/// decodes them all and passes on small batches.
pub(super) fn body<'a>(
    parts: impl Iterator<Item = Result<Parser<'static>>> + Send + 'a,
    pace: Pace,
) -> Body<'a> {
    if !pace.is_bounded {
        return Body::Pieces(Box::new(parts.map(|part| part.map(Piece::Section))));
    }
    Body::sequential(Length::Long, move |assembler| {
        for part in parts {
            part?(assembler)?;
            if !assembler.is_wanted() {
                break;
            }
        }
        Ok(())
    })
}

/// Adds the rows that the columns have loaded. Those that are not read are `None`.
#[inline]
pub(super) fn assemble(columns: &[Option<impl Loaded>], rows: usize, assembler: &mut Assembler<'_>) {
    let field = |column: usize, row| columns[column].as_ref().map_or(Value::Null, |column| column.value(row));
    assembler.rows(rows, field, |column| columns[column].as_ref()?.numbers());
}

/// The right value of a column as text: the items of a list, or else one. `None` if the old one stays.
pub(super) fn right_items(
    repair: &Repair,
    schema: &Schema,
    column: usize,
    kind: Kind,
    old: &[u8],
) -> Option<Vec<Vec<u8>>> {
    let text = if kind.is_numeric {
        repair.column_numbers(schema, column)?.into_bytes()
    } else {
        repair.column_text(schema, column, old)?
    };
    Some(text.split(|&byte| kind.is_list && byte == b',').map(<[u8]>::to_vec).collect())
}

/// What the type of a column allows.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub is_numeric: bool,
    pub is_list: bool,
}

/// How a copyable table is read. `holds_grid` says whether a new grid could be written into one column.
pub(super) fn reading(format: Format, schema: Schema, holds_grid: impl Fn(usize) -> bool) -> Reading {
    let solution = schema.binding(Role::Solution).filter(|binding| binding.columns.len() == 1);
    let lacks_room = solution.is_some_and(|binding| !holds_grid(binding.columns.start));
    Reading { lacks_room, ..Reading::new(format, schema).copyable() }
}

/// A warning if pandas' metadata gives the rows' labels as a range, which cannot have gaps.
pub(super) fn lost_index(pandas: &str, Part { origin, selection, .. }: Part<'_>) -> Option<String> {
    let metadata: serde_json::Value = serde_json::from_str(pandas).ok()?;
    let index = &metadata["index_columns"][0];
    let says_something = !index["name"].is_null() || index["start"] != 0 || index["step"] != 1;
    (index["kind"] == "range" && says_something && selection.kept() != selection.len).then(|| {
        format!("{origin}: its pandas index is a range and no column, so a copy loses it; save it after reset_index()")
    })
}
