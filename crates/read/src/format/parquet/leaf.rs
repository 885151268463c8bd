//! One column of one row group, a few rows at a time, as its logical type means it.

use std::ops::Range;

use half::f16;
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::ColumnDescriptor;

use crate::format::columnar::{Loaded, NO_NUMBER, UNEVEN_LISTS, truth};
use crate::problem::Result;
use crate::record::Value;
use crate::words::uuid_text;

/// What the stored values mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Text,
    /// Numbers that are this many times too large. Only decimals have a scale.
    Number {
        scale: f64,
    },
    Float16,
}

impl Meaning {
    pub fn of(column: &ColumnDescriptor) -> Meaning {
        match (column.logical_type_ref(), column.converted_type(), column.physical_type()) {
            (Some(LogicalType::Float16), ..) => Meaning::Float16,
            (Some(LogicalType::Decimal { .. }), ..) | (_, ConvertedType::DECIMAL, _) => {
                Meaning::Number { scale: 10f64.powi(column.type_scale()) }
            }
            (.., Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY) => Meaning::Text,
            _ => Meaning::Number { scale: 1.0 },
        }
    }

    /// The number that a string of bytes stands for.
    fn number(self, bytes: &[u8]) -> f64 {
        match (self, bytes) {
            (Meaning::Float16, &[low, high]) => f16::from_le_bytes([low, high]).into(),
            (Meaning::Number { .. }, [first, rest @ ..]) => {
                rest.iter().fold(f64::from(*first as i8), |number, &byte| number * 256.0 + f64::from(byte))
            }
            _ => NO_NUMBER,
        }
    }
}

/// What one row has in the column.
enum RowContent {
    Null,
    /// The index of its value.
    One(usize),
    /// Its items in `list_numbers`, or their text in `list_text`.
    List(Range<usize>),
    UnevenLists,
}

pub(super) struct Leaf {
    reader: ColumnReader,
    meaning: Meaning,
    is_uuid: bool,
    /// The definition level of a value that is there.
    present: i16,
    /// The depth of lists.
    nesting: i16,
    levels: Levels,
    strings: Vec<ByteArray>,
    numbers: Vec<f64>,
    list_numbers: Vec<f64>,
    list_text: Vec<u8>,
    /// Empty if each row has one value, which is the usual case.
    rows: Vec<RowContent>,
}

#[derive(Default)]
struct Levels {
    definition: Vec<i16>,
    repetition: Vec<i16>,
}

impl Levels {
    fn read<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        values: &mut Vec<T::T>,
    ) -> Result<usize> {
        self.definition.clear();
        self.repetition.clear();
        values.clear();
        Ok(reader.read_records(rows, Some(&mut self.definition), Some(&mut self.repetition), values)?.0)
    }

    fn read_as<T: DataType, U>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        out: &mut Vec<U>,
        convert: impl Fn(T::T) -> U,
    ) -> Result<usize> {
        let mut values = Vec::with_capacity(rows);
        let rows = self.read(reader, rows, &mut values)?;
        out.clear();
        out.extend(values.into_iter().map(convert));
        Ok(rows)
    }
}

impl Leaf {
    pub fn new(group: &dyn RowGroupReader, column: usize) -> Result<Leaf> {
        let descriptor = group.metadata().column(column).column_descr();
        Ok(Leaf {
            reader: group.get_column_reader(column)?,
            meaning: Meaning::of(descriptor),
            is_uuid: false,
            present: descriptor.max_def_level(),
            nesting: descriptor.max_rep_level(),
            levels: Levels::default(),
            strings: Vec::new(),
            numbers: Vec::new(),
            list_numbers: Vec::new(),
            list_text: Vec::new(),
            rows: Vec::new(),
        })
    }

    /// The same, with long integers and UUIDs as their text. A float would round the former.
    pub fn of_ids(group: &dyn RowGroupReader, column: usize) -> Result<Leaf> {
        let (leaf, descriptor) = (Leaf::new(group, column)?, group.metadata().column(column).column_descr());
        let is_long =
            descriptor.physical_type() == Physical::INT64 && leaf.meaning == Meaning::Number { scale: 1.0 };
        let is_uuid = descriptor.logical_type_ref() == Some(&LogicalType::Uuid);
        Ok(Leaf { meaning: if is_long { Meaning::Text } else { leaf.meaning }, is_uuid, ..leaf })
    }

    /// Reads up to `rows` rows, and says how many there were.
    pub fn load(&mut self, rows: usize) -> Result<usize> {
        let rows = self.read_values(rows)?;
        self.rows.clear();
        if self.nesting == 0 && self.strings.len() + self.numbers.len() == rows {
            return Ok(rows);
        }
        let mut indices = 0..;
        let present = self.levels.definition.iter().map(|&level| level == self.present);
        let items = present.map(|is_present| if is_present { indices.next() } else { None });
        if self.nesting == 0 {
            self.rows.extend(items.map(|index| index.map_or(RowContent::Null, RowContent::One)));
        } else {
            let items: Vec<Option<usize>> = items.collect();
            self.gather_lists(&items);
        }
        Ok(rows)
    }

    fn read_values(&mut self, rows: usize) -> Result<usize> {
        let Leaf { levels, strings, numbers, meaning, .. } = self;
        numbers.clear();
        let rows = match &mut self.reader {
            ColumnReader::ByteArrayColumnReader(reader) => levels.read(reader, rows, strings),
            ColumnReader::FixedLenByteArrayColumnReader(reader) if self.is_uuid => {
                levels.read_as(reader, rows, strings, |bytes| uuid_text(bytes.data()).into())
            }
            ColumnReader::Int64ColumnReader(reader) if *meaning == Meaning::Text => {
                levels.read_as(reader, rows, strings, |id| id.to_string().into_bytes().into())
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                levels.read_as(reader, rows, strings, Into::into)
            }
            ColumnReader::Int32ColumnReader(reader) => levels.read_as(reader, rows, numbers, Into::into),
            ColumnReader::Int64ColumnReader(reader) => {
                levels.read_as(reader, rows, numbers, |number| number as f64)
            }
            ColumnReader::FloatColumnReader(reader) => levels.read_as(reader, rows, numbers, Into::into),
            ColumnReader::DoubleColumnReader(reader) => levels.read(reader, rows, numbers),
            // Both become numbers that are no cell, and that `value` can still tell apart.
            ColumnReader::BoolColumnReader(reader) => {
                levels.read_as(reader, rows, numbers, |is_true| NO_NUMBER - f64::from(is_true))
            }
            ColumnReader::Int96ColumnReader(reader) => levels.read_as(reader, rows, numbers, |_| NO_NUMBER),
        }?;
        if *meaning != Meaning::Text && !strings.is_empty() {
            *numbers = strings.drain(..).map(|bytes| meaning.number(bytes.data())).collect();
        }
        if let Meaning::Number { scale } = *meaning
            && scale != 1.0
        {
            numbers.iter_mut().for_each(|number| *number /= scale);
        }
        Ok(rows)
    }

    /// `items` has the index of each value in a list, or `None` for a null.
    fn gather_lists(&mut self, mut items: &[Option<usize>]) {
        self.list_numbers.clear();
        self.list_text.clear();
        for repetition in self.levels.repetition.chunk_by(|_, &next| next != 0) {
            let own;
            (own, items) = items.split_at(repetition.len());
            let inner_lists = || repetition.chunk_by(|_, &next| next == self.nesting).map(<[i16]>::len);
            self.rows.push(if own == [None] {
                RowContent::Null
            } else if inner_lists().min() != inner_lists().max() {
                RowContent::UnevenLists
            } else if self.meaning == Meaning::Text {
                let strings =
                    own.iter().map(|index| index.map_or(&[][..], |index| self.strings[index].data()));
                let start = self.list_text.len();
                self.list_text.extend(strings.collect::<Vec<_>>().join(&b','));
                RowContent::List(start..self.list_text.len())
            } else {
                let start = self.list_numbers.len();
                self.list_numbers
                    .extend(own.iter().map(|index| index.map_or(f64::NAN, |index| self.numbers[index])));
                RowContent::List(start..self.list_numbers.len())
            });
        }
    }
}

impl Loaded for Leaf {
    fn numbers(&self) -> Option<&[f64]> {
        (self.rows.is_empty() && self.meaning != Meaning::Text).then_some(&self.numbers)
    }

    #[inline]
    fn value(&self, row: usize) -> Value<'_> {
        match (self.rows.get(row).unwrap_or(&RowContent::One(row)), self.meaning) {
            (RowContent::Null, _) => Value::Null,
            (RowContent::One(index), Meaning::Text) => Value::Text(self.strings[*index].data()),
            (RowContent::One(index), _) if matches!(self.reader, ColumnReader::BoolColumnReader(_)) => {
                Value::Text(truth(self.numbers[*index] != NO_NUMBER))
            }
            (RowContent::One(index), _) => Value::Number(self.numbers[*index]),
            (RowContent::List(range), Meaning::Text) => Value::Text(&self.list_text[range.clone()]),
            (RowContent::List(range), _) => Value::Numbers(&self.list_numbers[range.clone()]),
            (RowContent::UnevenLists, _) => UNEVEN_LISTS,
        }
    }
}
