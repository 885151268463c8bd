//! The part of an export that runs on every thread.

use std::sync::Mutex;

use arrow_schema::DataType;

#[cfg(feature = "arrow")]
use super::arrow;
use super::computed::{Computed, Computer};
use super::file::FileFormat;
use super::kept::{Names, OpenInput};
use super::options::Field;
use super::table::{Source, Table};
use super::types::type_of;
use super::values::{Mark, Rows, Texts, Values};
use crate::check::{Evaluator, why_malformed};
use crate::engine::Task;
use crate::lock::lock;
use crate::problem::{Result, problem};
use crate::record::{Records, ValueKind};
use crate::results::code::Code;
use crate::words::id_remark;

pub(super) struct ExportTask {
    pub table: Table,
    pub format: FileFormat,
    #[cfg_attr(not(feature = "arrow"), allow(dead_code))]
    pub is_descending: bool,
    pub computer: Computer,
    pub evaluator: Evaluator,
    pub input: Mutex<OpenInput>,
}

/// The result of one piece.
pub(super) struct Piece {
    input: OpenInput,
    records: u64,
    pub batches: Result<Vec<Batch>>,
    pub left_out: Vec<Omission>,
}

/// The rows for one batch of records.
pub(super) struct Batch {
    /// The number of each row's record, from 0 within the piece.
    pub records: Vec<u64>,
    pub stage: Stage,
}

pub(super) enum Stage {
    /// A column needs the numbers of the records, which only the merge knows.
    Values(Vec<Values>),
    Encoded(Encoded),
}

pub(super) struct Encoded {
    pub rows: Rows,
    /// Present if the rows are to be sorted.
    #[cfg(feature = "arrow")]
    pub keys: Option<Texts>,
}

/// A record that gets no row. Its place counts from the start of the piece.
pub(super) struct Omission {
    pub record: u64,
    /// 0 where the format has no lines.
    pub line: u64,
    pub reason: String,
}

impl Task for ExportTask {
    type Output = Piece;

    fn begin(&self) -> Piece {
        Piece { input: lock(&self.input).clone(), records: 0, batches: Ok(Vec::new()), left_out: Vec::new() }
    }

    fn take(&self, piece: &mut Piece, records: &Records<'_>) {
        match (self.batch(piece, records), &mut piece.batches) {
            (Ok(batch), Ok(_)) if batch.records.is_empty() => {}
            (Ok(batch), Ok(batches)) => batches.push(batch),
            (Err(problem), batches @ Ok(_)) => *batches = Err(problem),
            (_, Err(_)) => {}
        }
        piece.records += records.len() as u64;
    }
}

impl ExportTask {
    fn batch(&self, piece: &mut Piece, records: &Records<'_>) -> Result<Batch> {
        let computed = self.computer.compute(&self.table, records).map_err(|why| problem!("{why}"))?;
        let (indices, left_out): (Vec<usize>, Vec<usize>) = (0..records.len()).partition(|&index| {
            !records.puzzles.verdicts[index].is_malformed() && !computed.is_undecided(index)
        });
        if !left_out.is_empty() {
            self.leave_out(piece, records, &left_out);
        }
        let values = self.values(&piece.input, records, &computed, &indices)?;
        let needs_numbers = self.table.has(|field| field == Field::Record);
        Ok(Batch {
            records: indices.iter().map(|&index| piece.records + index as u64).collect(),
            stage: if needs_numbers { Stage::Values(values) } else { Stage::Encoded(self.encode(values)?) },
        })
    }

    fn leave_out(&self, piece: &mut Piece, records: &Records<'_>, indices: &[usize]) {
        let code = |index: usize| match records.puzzles.verdicts[index].is_malformed() {
            true => why_malformed(records, index),
            false => Code::Undecided,
        };
        let codes: Vec<(usize, Code)> = indices.iter().map(|&index| (index, code(index))).collect();
        let assessment = self.evaluator.assess(records);
        let explained = self.evaluator.explain(records, &assessment, &codes);
        for (&(index, code), (message, _)) in codes.iter().zip(explained) {
            piece.left_out.push(Omission {
                record: piece.records + index as u64,
                line: records.position(index).line,
                reason: format!("{code}: {message}{}", id_remark(records.id(index).as_deref())),
            });
        }
    }

    fn values(
        &self,
        input: &OpenInput,
        records: &Records<'_>,
        computed: &Computed,
        indices: &[usize],
    ) -> Result<Vec<Values>> {
        let mut kept = self.kept_texts(input, records, indices).into_iter();
        let values = self.table.columns.iter().map(|column| match &column.source {
            Source::Field(field) => {
                Ok(Values::Texts(self.computer.values(*field, records, computed, &input.label, indices)))
            }
            Source::Input(_name) => {
                let texts = kept.next().map(Values::Texts);
                #[cfg(feature = "arrow")]
                let texts = {
                    let array =
                        records.arrow_rows.map(|rows| arrow::column_of(rows, _name, indices)).transpose();
                    array.map_err(arrow::in_column(&column.field))?.flatten().map(Values::Array).or(texts)
                };
                texts.ok_or_else(|| problem!("a kept column has no values"))
            }
        });
        values.collect()
    }

    /// The values of each kept column, as far as the records have them as text.
    fn kept_texts(&self, input: &OpenInput, records: &Records<'_>, indices: &[usize]) -> Vec<Texts> {
        let mut names = Names::default();
        let mut columns = Vec::new();
        for column in &self.table.columns {
            if let Source::Input(name) = &column.source {
                names.add(name);
                columns.push((column.field.data_type(), Texts::with_capacity(indices.len())));
            }
        }
        if names.is_empty() {
            return Vec::new();
        }
        for (row, &index) in indices.iter().enumerate() {
            let mut next = 0;
            input.each_value(records, index, |name, kind, text| {
                let column = names.find(name, &mut next).map(|number| &mut columns[number]);
                if let Some((column_type, texts)) = column.filter(|(_, texts)| texts.len() == row) {
                    push_kept(texts, column_type, kind, text, input.has_typed_strings);
                }
            });
            for (_, texts) in columns.iter_mut().filter(|(_, texts)| texts.len() == row) {
                texts.push_null();
            }
        }
        columns.into_iter().map(|(_, texts)| texts).collect()
    }

    /// Gives the rows the numbers of their records, and encodes them.
    pub fn number(
        &self,
        mut values: Vec<Values>,
        records: impl Iterator<Item = u64> + Clone,
    ) -> Result<Encoded> {
        for (column, values) in self.table.columns.iter().zip(&mut values) {
            if column.source == Source::Field(Field::Record) {
                let mut numbers = Texts::with_capacity(records.size_hint().0);
                records.clone().for_each(|record| {
                    numbers.push(Mark::Literal, itoa::Buffer::new().format(record).as_bytes())
                });
                *values = Values::Texts(numbers);
            }
        }
        self.encode(values)
    }

    fn encode(&self, mut values: Vec<Values>) -> Result<Encoded> {
        #[cfg(feature = "arrow")]
        let keys = self.table.sort_by.map(|number| self.keys(number, &values[number])).transpose()?;
        values.truncate(self.table.written);
        let columns = &self.table.columns[..self.table.written];
        let rows = match self.format {
            FileFormat::Lines(format) => {
                let texts = values.into_iter().zip(columns).map(|(values, _column)| match values {
                    Values::Texts(texts) => Ok(texts),
                    #[cfg(feature = "arrow")]
                    Values::Array(array) => arrow::texts_of(&array).map_err(arrow::in_column(&_column.field)),
                });
                Rows::Lines(format.lines(columns, texts.collect::<Result<_>>()?))
            }
            #[cfg(feature = "arrow")]
            _ => Rows::Batch(arrow::batch_of(columns, values)?),
        };
        Ok(Encoded {
            rows,
            #[cfg(feature = "arrow")]
            keys,
        })
    }

    #[cfg(feature = "arrow")]
    fn keys(&self, number: usize, values: &Values) -> Result<Texts> {
        let column = &self.table.columns[number];
        let is_computed_text = matches!(column.source, Source::Field(field) if field != Field::Id)
            && *column.field.data_type() == DataType::Utf8;
        let keys = |texts: &Texts| super::sort::keys(texts, !is_computed_text, self.is_descending);
        match values {
            Values::Texts(texts) => Ok(keys(texts)),
            Values::Array(array) => {
                arrow::texts_of(array).map(|texts| keys(&texts)).map_err(arrow::in_column(&column.field))
            }
        }
    }
}

/// Adds one value of a kept column.
#[inline]
fn push_kept(
    texts: &mut Texts,
    column_type: &DataType,
    kind: ValueKind,
    text: &[u8],
    has_typed_strings: bool,
) {
    let is_string = kind == ValueKind::String && has_typed_strings;
    match (kind, column_type) {
        _ if text.is_empty() && !is_string => texts.push_null(),
        (ValueKind::Nested, _) => {
            // A line end in JSON is only layout.
            let one_line: Vec<u8> =
                text.split(|&byte| byte == b'\n').flat_map(<[u8]>::trim_ascii).copied().collect();
            let is_json = column_type.is_nested() || crate::document::is_json(&one_line);
            texts.push(if is_json { Mark::Literal } else { Mark::Text }, &one_line);
        }
        // In a column of mixed types, JSON keeps a number as a number.
        (ValueKind::Literal, DataType::Utf8) if type_of(kind, text, true) != DataType::Utf8 => {
            texts.push(Mark::Literal, text)
        }
        _ if column_type.is_numeric() || *column_type == DataType::Boolean => {
            texts.push(Mark::Literal, text.trim_ascii())
        }
        _ => texts.push(Mark::Text, text),
    }
}
