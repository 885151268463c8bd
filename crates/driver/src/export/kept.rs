//! The columns that the inputs have. Text does not say their types, and JSON not even their names, so a first pass
//! over such inputs finds out.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use arrow_schema::{DataType, Field};
use foldhash::HashMap;
use sudoku_audit_core::Symbols;

use super::types::{type_of, widen, writable};
use crate::choices::Format;
use crate::engine::{Engine, Inputs, Merge, Task};
use crate::format::Reading;
use crate::layout::Syntax;
use crate::lock::lock;
use crate::problem::{Problem, Result, bail};
use crate::record::{Extent, REMARK, Records, Role, ValueKind};
use crate::results::finding::Origin;
use crate::source::Found;
use crate::words::{grouped, joined, quoted};

/// Records with more keys than this use their keys as data, and are no table.
const MOST_COLUMNS: usize = 10_000;

/// What any thread must know of the open input to read its columns.
#[derive(Clone, Default)]
pub(super) struct OpenInput {
    pub label: Arc<str>,
    /// Whether its format tells `"7"` from `7`.
    pub has_typed_strings: bool,
    /// Whether the solutions are a model's answers, and no part of the input.
    is_paired: bool,
}

impl OpenInput {
    pub fn new(origin: &Origin, reading: &Reading, inputs: &Inputs) -> OpenInput {
        OpenInput {
            label: origin.label().into(),
            has_typed_strings: matches!(reading.format, Format::Json | Format::Jsonl | Format::Sqlite)
                || matches!(reading.syntax, Some(Syntax::Code | Syntax::Python)),
            is_paired: inputs.solutions.is_some(),
        }
    }

    /// Shows `take` the name, the kind and the text of each value of a record. A remark, a solution or an id that has no
    /// column is given one.
    #[inline]
    pub fn each_value(
        &self,
        records: &Records<'_>,
        index: usize,
        mut take: impl FnMut(&[u8], ValueKind, &[u8]),
    ) {
        for field in records.carried(index) {
            take(field.name, field.expectation.carried_as.unwrap_or(ValueKind::String), field.text);
        }
        if let remark @ [_, ..] = records.remark(index) {
            take(REMARK.as_bytes(), ValueKind::String, remark);
        }
        let has_no_column =
            || records.schema.binding(Role::Solution).is_some_and(|binding| binding.name.is_empty());
        let stored = records.solutions.filter(|_| !self.is_paired && has_no_column());
        if let Some(solution) = stored.and_then(|stored| stored.field.grids.grid(index).ok()) {
            take(Role::Solution.name().as_bytes(), ValueKind::Grid, &solution.to_bytes(Symbols::Digits));
        }
        if records.schema.id.is_none()
            && records.has_ids()
            && let Some(id) = records.id(index)
        {
            take(b"id", ValueKind::String, id.as_bytes());
        }
    }
}

/// Finds the number of a column by its name. Most records have their columns in one order, so the next one is tried first.
#[derive(Default)]
pub(super) struct Names {
    all: Vec<Vec<u8>>,
    numbers: HashMap<Vec<u8>, usize>,
}

impl Names {
    #[inline]
    pub fn find(&self, name: &[u8], next: &mut usize) -> Option<usize> {
        let found = if self.all.get(*next).is_some_and(|own| own == name) {
            *next
        } else {
            *self.numbers.get(name)?
        };
        *next = found + 1;
        Some(found)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn add(&mut self, name: &[u8]) -> usize {
        self.numbers.insert(name.to_vec(), self.all.len());
        self.all.push(name.to_vec());
        self.all.len() - 1
    }
}

/// A column of the inputs.
#[derive(Clone)]
pub(super) struct InputColumn {
    /// Its name as the inputs write it, which need not be UTF-8.
    pub name: Vec<u8>,
    pub field: Field,
}

/// Some columns in the order in which they came.
#[derive(Default)]
struct Columns {
    names: Names,
    fields: Vec<Field>,
}

impl Columns {
    #[inline]
    fn number_of(&mut self, name: &[u8], next: &mut usize) -> usize {
        self.names.find(name, next).unwrap_or_else(|| {
            self.fields.push(Field::new(crate::words::decode(name), DataType::Null, true));
            self.names.add(name)
        })
    }

    fn add(&mut self, name: &[u8], field: &Field) {
        let number = self.number_of(name, &mut 0);
        let known = &mut self.fields[number];
        let mut kind = known.data_type().clone();
        if kind == DataType::Null {
            *known = field.clone().with_nullable(true);
        } else if kind != *field.data_type() {
            widen(&mut kind, field.data_type());
            *known = Field::new(known.name(), kind, true);
        }
    }

    /// Adds the columns of a Parquet or Arrow input. Returns `false` for any other, which has to be read to find them.
    fn add_declared(&mut self, origin: &Origin, reading: &Reading) -> Result<bool> {
        #[cfg(feature = "arrow")]
        if let Some(schema) = &reading.arrow_schema {
            for (nth, field) in schema.fields().iter().enumerate() {
                if schema.index_of(field.name()).ok() != Some(nth) {
                    bail!("{origin}: two columns are called {}; rename one", quoted(field.name().as_bytes()));
                }
                let kind = writable(field.data_type()).unwrap_or(DataType::Utf8);
                self.add(field.name().as_bytes(), &field.as_ref().clone().with_data_type(kind));
            }
            return Ok(true);
        }
        let _ = (origin, reading);
        Ok(false)
    }
}

/// All columns of the inputs, in the order in which they first appear.
pub(super) fn input_columns(engine: &Engine, inputs: &Inputs, wants_all: bool) -> Result<Vec<InputColumn>> {
    let mut columns = Columns::default();
    let mut are_known = Ok(true);
    engine.survey_each(inputs, |origin, found| {
        if let (Found::Input(reading), Ok(true)) = (found, &are_known) {
            are_known = columns.add_declared(&origin, &reading);
        }
    });
    if !are_known? {
        let task = FindTypes(Mutex::default());
        let mut merge =
            Gather { task: &task, inputs, columns, origin: Arc::default(), wants_all, refusal: Ok(()) };
        engine.pass(inputs, &task, &mut merge)?;
        columns = merge.refusal.map(|()| merge.columns)?;
    }
    let column = |(name, field): (Vec<u8>, Field)| {
        let kind =
            writable(field.data_type()).filter(|kind| *kind != DataType::Null).unwrap_or(DataType::Utf8);
        InputColumn { name, field: field.with_data_type(kind) }
    };
    Ok(columns.names.all.into_iter().zip(columns.fields).map(column).collect())
}

fn is_id(name: &[u8]) -> bool {
    name.eq_ignore_ascii_case(b"id") || name.ends_with(b"_id")
}

struct FindTypes(Mutex<OpenInput>);

impl Task for FindTypes {
    type Output = (OpenInput, Columns);

    fn begin(&self) -> Self::Output {
        (lock(&self.0).clone(), Columns::default())
    }

    fn take(&self, (input, columns): &mut Self::Output, records: &Records<'_>) {
        for index in (0..records.len()).filter(|&index| !records.puzzles.verdicts[index].is_malformed()) {
            let mut next = 0;
            input.each_value(records, index, |name, kind, text| {
                let number = columns.number_of(name, &mut next);
                let field = &mut columns.fields[number];
                if *field.data_type() != DataType::Utf8 {
                    let mut kind = type_of(kind, text, input.has_typed_strings);
                    // The ids 1.1 and 1.10 differ.
                    if kind == DataType::Float64 && is_id(name) {
                        kind = DataType::Utf8;
                    }
                    if kind != *field.data_type() {
                        widen(&mut kind, field.data_type());
                        field.set_data_type(kind);
                    }
                }
            });
        }
    }
}

struct Gather<'a> {
    task: &'a FindTypes,
    inputs: &'a Inputs,
    columns: Columns,
    origin: Arc<Origin>,
    wants_all: bool,
    /// An error that waits here, since [`Merge::close`] cannot fail.
    refusal: Result<()>,
}

impl Merge<(OpenInput, Columns)> for Gather<'_> {
    fn open(&mut self, origin: &Arc<Origin>, reading: &Reading) -> Result<()> {
        *lock(&self.task.0) = OpenInput::new(origin, reading, self.inputs);
        self.origin = Arc::clone(origin);
        self.columns.add_declared(origin, reading).map(drop)
    }

    fn piece(&mut self, (_, found): (OpenInput, Columns), _: Extent, _: Extent) -> Result<ControlFlow<()>> {
        found.names.all.iter().zip(&found.fields).for_each(|(name, field)| self.columns.add(name, field));
        if self.columns.fields.len() > MOST_COLUMNS {
            bail!(
                "{}: --keep takes at most {} columns, and the records have more keys",
                self.origin,
                grouped(MOST_COLUMNS as u64)
            );
        }
        Ok(ControlFlow::Continue(()))
    }

    fn close(&mut self, reading: &Reading, _: bool) {
        let lists = &reading.left_out.parallel_lists;
        if self.wants_all && !lists.is_empty() {
            self.refusal = Err(crate::problem::problem!(
                "{}: --keep all would lose {}, since such a list stands beside the records and not in them; \
                 save the table with an object for each record, as pandas does with orient=\"records\"",
                self.origin,
                joined(lists.iter().map(|list| quoted(list.as_bytes())), " and ")
            ));
        }
    }

    /// An input that fails here fails again in the export, which reports it.
    fn failed(&mut self, _: &Origin, _: Problem) -> Result<()> {
        Ok(())
    }
}
