//! One column of one batch, a few rows at a time.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, downcast_dictionary_array, downcast_run_array};
use arrow_schema::DataType;

use super::column::Column;
use crate::format::reader::MAX_RECORD;
use crate::record::Value;
use crate::words::{decode, push_json_text, uuid_text};

/// Of a longer list, only the start is read. That is far too long for a grid already.
const MAX_ITEMS: usize = 4096;
/// What stands for a value that is neither text nor a number, and so is no cell.
const NO_NUMBER: f64 = -2.0;

/// One value, in the array that holds it directly. That is never a struct, a dictionary, a union or an array of runs.
#[derive(Clone, Copy)]
struct ArrayValue<'a> {
    array: &'a dyn Array,
    index: usize,
    /// If it is a list of structs, which field of each leads on to the column.
    path: &'a [usize],
}

impl<'a> ArrayValue<'a> {
    /// `None` for a null.
    #[inline]
    fn at(array: &'a dyn Array, index: usize, path: &'a [usize]) -> Option<ArrayValue<'a>> {
        downcast_dictionary_array! {
            array => ArrayValue::at(array.values(), array.key(index)?, path),
            DataType::Null => None,
            _ if array.is_null(index) => None,
            DataType::Struct(_) => ArrayValue::at(array.as_struct().column(*path.first()?), index, &path[1..]),
            DataType::Union(..) => {
                let union = array.as_union();
                ArrayValue::at(union.child(union.type_id(index)), union.value_offset(index), path)
            }
            DataType::RunEndEncoded(..) => downcast_run_array! {
                array => ArrayValue::at(array.values(), array.get_physical_index(index), path),
                _ => None,
            },
            _ => Some(ArrayValue { array, index, path }),
        }
    }

    #[inline]
    fn text(self) -> Option<&'a [u8]> {
        let ArrayValue { array, index, .. } = self;
        let text = match array.data_type() {
            DataType::Utf8 => array.as_string::<i32>().value(index).as_bytes(),
            DataType::LargeUtf8 => array.as_string::<i64>().value(index).as_bytes(),
            DataType::Utf8View => array.as_string_view().value(index).as_bytes(),
            DataType::Binary => array.as_binary::<i32>().value(index),
            DataType::LargeBinary => array.as_binary::<i64>().value(index),
            DataType::BinaryView => array.as_binary_view().value(index),
            DataType::FixedSizeBinary(_) => array.as_fixed_size_binary().value(index),
            _ => return None,
        };
        Some(&text[..text.len().min(MAX_RECORD)])
    }

    /// If it is a list, the array of its items and which they are.
    fn items(self) -> Option<(&'a dyn Array, Range<usize>)> {
        let ArrayValue { array, index, .. } = self;
        macro_rules! range {
            ($lists:expr, $values:ident, $len:ident) => {{
                let lists = $lists;
                (
                    lists.$values() as &dyn Array,
                    lists.value_offsets()[index] as usize,
                    lists.$len(index) as usize,
                )
            }};
        }
        let (values, start, len) = match array.data_type() {
            DataType::List(_) => range!(array.as_list::<i32>(), values, value_length),
            DataType::LargeList(_) => range!(array.as_list::<i64>(), values, value_length),
            DataType::ListView(_) => range!(array.as_list_view::<i32>(), values, value_size),
            DataType::LargeListView(_) => range!(array.as_list_view::<i64>(), values, value_size),
            DataType::Map(..) => range!(array.as_map(), entries, value_length),
            &DataType::FixedSizeList(_, len) => {
                (array.as_fixed_size_list().values() as &dyn Array, index * len as usize, len as usize)
            }
            _ => return None,
        };
        Some((values, start..start + len))
    }
}

/// Appends some values, with NaN for a null. If the array is not of numbers, it appends nothing and returns `false`.
fn append_numbers(array: &dyn Array, indices: Range<usize>, numbers: &mut Vec<f64>) -> bool {
    let start = numbers.len();
    let unscaled = |number: i128, scale: i8| number as f64 / 10f64.powi(scale.into());
    macro_rules! append {
        ($type:ty) => {
            append!($type, |number| number as f64)
        };
        ($type:ty, $convert:expr) => {
            numbers
                .extend(array.as_primitive::<$type>().values()[indices.clone()].iter().copied().map($convert))
        };
    }
    match *array.data_type() {
        DataType::Int8 => append!(Int8Type),
        DataType::Int16 => append!(Int16Type),
        DataType::Int32 => append!(Int32Type),
        DataType::Int64 => append!(Int64Type),
        DataType::UInt8 => append!(UInt8Type),
        DataType::UInt16 => append!(UInt16Type),
        DataType::UInt32 => append!(UInt32Type),
        DataType::UInt64 => append!(UInt64Type),
        DataType::Float16 => append!(Float16Type, f64::from),
        DataType::Float32 => append!(Float32Type, f64::from),
        DataType::Float64 => append!(Float64Type, f64::from),
        DataType::Decimal32(_, scale) => append!(Decimal32Type, |number| unscaled(number.into(), scale)),
        DataType::Decimal64(_, scale) => append!(Decimal64Type, |number| unscaled(number.into(), scale)),
        DataType::Decimal128(_, scale) => append!(Decimal128Type, |number| unscaled(number, scale)),
        DataType::Decimal256(_, scale) => {
            append!(Decimal256Type, |number| number
                .to_i128()
                .map_or(NO_NUMBER, |number| unscaled(number, scale)))
        }
        // A date or a time is the number that stores it, as in Parquet.
        ref other => match other
            .primitive_width()
            .filter(|_| other.is_temporal() && !matches!(other, DataType::Interval(_)))
        {
            Some(4) => numbers.extend(
                array.to_data().buffer::<i32>(0)[indices.clone()].iter().map(|&days| f64::from(days)),
            ),
            Some(8) => numbers
                .extend(array.to_data().buffer::<i64>(0)[indices.clone()].iter().map(|&ticks| ticks as f64)),
            _ => return false,
        },
    }
    if let Some(nulls) = array.nulls() {
        indices
            .zip(start..)
            .filter(|&(index, _)| nulls.is_null(index))
            .for_each(|(_, at)| numbers[at] = f64::NAN);
    }
    true
}

/// Appends a value as JSON, with all the fields of its structs. It stops soon after the text has reached the `limit`.
fn write_whole(array: &dyn Array, index: usize, limit: usize, out: &mut Vec<u8>) {
    let mut write_all =
        |brackets: &[u8; 2], members: &mut dyn Iterator<Item = (Option<&str>, &dyn Array, usize)>| {
            out.push(brackets[0]);
            for (nth, (key, array, index)) in members.enumerate() {
                if out.len() > limit {
                    return;
                }
                if nth > 0 {
                    out.push(b',');
                }
                if let Some(key) = key {
                    push_json_text(out, key);
                    out.push(b':');
                }
                write_whole(array, index, limit, out);
            }
            out.push(brackets[1]);
        };
    if let Some(fields) = array.as_struct_opt().filter(|fields| fields.is_valid(index)) {
        let all = fields.fields().iter().zip(fields.columns());
        return write_all(
            b"{}",
            &mut all.map(|(field, array)| (Some(field.name().as_str()), &**array, index)),
        );
    }
    let value = ArrayValue::at(array, index, &[]);
    let mut number = Vec::new();
    match (value, value.and_then(ArrayValue::items), value.and_then(ArrayValue::text)) {
        (_, Some((array, items)), _) => write_all(b"[]", &mut items.map(|index| (None, array, index))),
        (_, _, Some(text)) => push_json_text(out, &decode(text)),
        (Some(ArrayValue { array, index, .. }), ..)
            if append_numbers(array, index..index + 1, &mut number) =>
        {
            out.extend_from_slice(&Value::Number(number[0]).text())
        }
        (Some(ArrayValue { array, index, .. }), ..) => out.extend(
            array.as_boolean_opt().map_or("{}".to_owned(), |flags| flags.value(index).to_string()).bytes(),
        ),
        (None, ..) => out.extend(b"null"),
    }
}

/// What one row has in the column.
enum RowContent<'a> {
    Null,
    Text(&'a [u8]),
    /// An index of `numbers`.
    Number(usize),
    /// A list's items in `numbers`, or with commas between them in `text`.
    Numbers(Range<usize>),
    Texts(Range<usize>),
    UnevenLists,
}

/// How far the lists of one row have been read.
struct ListProgress {
    /// How many more items may be read.
    room: usize,
    /// The length of the first innermost list, which all must have.
    inner_len: Option<usize>,
    is_uneven: bool,
    /// Where the row starts in the text.
    text_start: usize,
}

/// A value that is not a list, or one item of a list.
pub(super) struct StoredItem<'a> {
    /// Its index in the innermost array, or `None` for a null.
    pub place: Option<usize>,
    pub text: &'a [u8],
}

pub(super) struct Leaf<'a> {
    /// Its outermost field.
    pub array: &'a dyn Array,
    column: &'a Column,
    /// Empty if each row is one number.
    rows: Vec<RowContent<'a>>,
    numbers: Vec<f64>,
    text: Vec<u8>,
}

impl<'a> Leaf<'a> {
    pub fn new(array: &'a dyn Array, column: &'a Column) -> Leaf<'a> {
        Leaf { array, column, rows: Vec::new(), numbers: Vec::new(), text: Vec::new() }
    }

    pub fn load(&mut self, rows: Range<usize>) {
        self.rows.clear();
        self.numbers.clear();
        self.text.clear();
        let has_nulls = self.array.null_count() > 0;
        if let Some(strings) = self.array.as_binary_opt::<i32>().filter(|_| !has_nulls) {
            self.rows.extend(rows.map(|row| RowContent::Text(strings.value(row))));
        } else if let Some(views) = self.array.as_binary_view_opt().filter(|_| !has_nulls) {
            self.rows.extend(rows.map(|row| RowContent::Text(views.value(row))));
        } else if has_nulls || !append_numbers(self.array, rows.clone(), &mut self.numbers) {
            for row in rows {
                let content = ArrayValue::at(self.array, row, &self.column.path)
                    .map_or(RowContent::Null, |value| self.content(value));
                self.rows.push(content);
            }
        }
    }

    /// Appends one row as an id. A float would round a long integer.
    pub fn write_id(&mut self, row: usize, id: &mut Vec<u8>) {
        let Some(value @ ArrayValue { array, index, .. }) =
            ArrayValue::at(self.array, row, &self.column.path)
        else {
            return;
        };
        match array.data_type() {
            DataType::Int64 => {
                id.extend(itoa::Buffer::new().format(array.as_primitive::<Int64Type>().value(index)).bytes())
            }
            DataType::UInt64 => {
                id.extend(itoa::Buffer::new().format(array.as_primitive::<UInt64Type>().value(index)).bytes())
            }
            DataType::FixedSizeBinary(16) => id.extend(value.text().map(uuid_text).unwrap_or_default()),
            _ => {
                self.load(row..row + 1);
                id.extend_from_slice(&self.value(0).text());
            }
        }
    }

    #[inline]
    fn content(&mut self, value: ArrayValue<'a>) -> RowContent<'a> {
        if let Some(text) = value.text() {
            return RowContent::Text(text);
        }
        if let Some(booleans) = value.array.as_boolean_opt() {
            return RowContent::Text(if booleans.value(value.index) { b"true" } else { b"false" });
        }
        let (numbers, text) = (self.numbers.len(), self.text.len());
        if self.column.is_cages {
            write_whole(value.array, value.index, text + MAX_RECORD, &mut self.text);
            return RowContent::Texts(text..self.text.len());
        }
        let mut progress =
            ListProgress { room: MAX_ITEMS, inner_len: None, is_uneven: false, text_start: text };
        self.gather(Some(value), &mut progress);
        match value.items() {
            None if self.column.is_numeric => RowContent::Number(numbers),
            Some(_) if progress.is_uneven => RowContent::UnevenLists,
            Some(_) if self.column.is_numeric => RowContent::Numbers(numbers..self.numbers.len()),
            // Each item is followed by a comma.
            _ => RowContent::Texts(text..self.text.len().saturating_sub(1).max(text)),
        }
    }

    /// Appends a value, or all within it.
    fn gather(&mut self, value: Option<ArrayValue<'a>>, progress: &mut ListProgress) {
        match (value, value.and_then(ArrayValue::items)) {
            _ if self.text.len() - progress.text_start > MAX_RECORD => {}
            (Some(ArrayValue { path, .. }), Some((array, items))) => {
                let items = items.start..items.start + items.len().min(progress.room);
                progress.room -= items.len();
                if array.data_type().is_nested() {
                    progress.is_uneven |= items.clone().any(|index| array.is_null(index));
                } else {
                    progress.is_uneven |=
                        *progress.inner_len.get_or_insert(items.len()) != items.len() && progress.room > 0;
                }
                if !(self.column.is_numeric && append_numbers(array, items.clone(), &mut self.numbers)) {
                    items.for_each(|index| self.gather(ArrayValue::at(array, index, path), progress));
                }
            }
            _ if !self.column.is_numeric => {
                // A union may have numbers among its texts.
                let mut number = Vec::new();
                if let Some(ArrayValue { array, index, .. }) = value {
                    append_numbers(array, index..index + 1, &mut number);
                }
                self.text.extend(number.iter().flat_map(|&number| Value::Number(number).text().into_owned()));
                let text = value.and_then(ArrayValue::text).unwrap_or_default();
                self.text.extend(text.iter().chain(b","));
            }
            (Some(ArrayValue { array, index, .. }), _)
                if append_numbers(array, index..index + 1, &mut self.numbers) => {}
            _ => self.numbers.push(if value.is_some() { NO_NUMBER } else { f64::NAN }),
        }
    }

    /// The innermost values of a row.
    pub fn items(&self, row: usize) -> Vec<StoredItem<'a>> {
        fn add<'a>(value: Option<ArrayValue<'a>>, all: &mut Vec<StoredItem<'a>>) {
            match value.and_then(|value| Some((value.items()?, value.path))) {
                Some(((array, items), path)) => {
                    items.take(MAX_ITEMS).for_each(|index| add(ArrayValue::at(array, index, path), all))
                }
                None => all.push(StoredItem {
                    place: value.map(|value| value.index),
                    text: value.and_then(ArrayValue::text).unwrap_or_default(),
                }),
            }
        }
        let mut all = Vec::new();
        add(ArrayValue::at(self.array, row, &self.column.path), &mut all);
        all
    }

    /// The loaded rows, if each is one number.
    pub fn numbers(&self) -> Option<&[f64]> {
        self.rows.is_empty().then_some(&self.numbers)
    }

    #[inline]
    pub fn value(&self, row: usize) -> Value<'_> {
        match self.rows.get(row).unwrap_or(&RowContent::Number(row)) {
            RowContent::Null => Value::Null,
            RowContent::Text(text) => Value::Text(text),
            RowContent::Number(index) => Value::Number(self.numbers[*index]),
            RowContent::Numbers(range) => Value::Numbers(&self.numbers[range.clone()]),
            RowContent::Texts(range) => Value::Text(&self.text[range.clone()]),
            RowContent::UnevenLists => {
                Value::Unusable("the rows are of unequal length", b"rows of unequal length")
            }
        }
    }
}
