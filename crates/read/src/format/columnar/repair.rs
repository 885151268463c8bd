//! A column of a batch with the right values in some rows, and the same type.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::*;
use arrow_buffer::{OffsetBuffer, i256};
use arrow_data::ArrayData;
use arrow_data::transform::MutableArrayData;
use arrow_schema::DataType;
use half::f16;

use super::column::Column;
use super::leaf::{Leaf, StoredItem};
use crate::format::copying::Part;
use crate::problem::Result;
use crate::record::{Repair, Value, cells};
use crate::words::decode;

/// The text of a right value, or of one item if the value is a list.
type Item = Vec<u8>;

/// `array` is the column's outermost field, whose first row is the record `first`. `number` is the column's
/// place in the schema.
pub(in crate::format) fn repaired(
    array: &ArrayRef,
    number: usize,
    column: &Column,
    repairs: &[(u64, Repair)],
    first: u64,
    part: Part<'_>,
) -> Result<ArrayRef> {
    let schema = &part.reading.schema;
    let mut leaf = Leaf::new(array, column);
    let Some(role) = schema.role_of(number) else { return Ok(Arc::clone(array)) };
    // Where the old value has room for the right one, only its items change, so that it keeps its shape.
    let mut places = Vec::new();
    let mut items = Vec::new();
    // Any other row is built anew, with the shape of a `model` row if there is one.
    let mut rows = Vec::new();
    let mut values = Vec::new();
    let mut repairs = repairs.iter().filter(|(_, repair)| repair.changes(role)).peekable();
    let mut model = None;
    let Some(&&(earliest, _)) = repairs.peek() else { return Ok(Arc::clone(array)) };
    for (record, repair) in repairs {
        let row = (record - first) as usize;
        leaf.load(row..row + 1);
        let text = match column.is_numeric {
            true => repair.column_numbers(schema, number).map(String::into_bytes),
            false => repair.column_text(schema, number, &leaf.value(0).text()),
        };
        let text = text.filter(|_| !column.shares_values).ok_or_else(|| part.cannot_repair(*record, role))?;
        let old = leaf.items(row);
        let is_whole = !matches!(leaf.value(0), Value::Unusable(..));
        let new = if column.is_list { parted_like(&text, &old) } else { Some(vec![text.clone()]) };
        let has_room = |new: &Vec<Item>| {
            is_whole && old.iter().zip(new).all(|(old, new)| old.place.is_some() || new.is_empty())
        };
        if let Some(new) = new.filter(has_room) {
            let changes = old.iter().zip(new).filter_map(|(old, new)| Some((old.place?, new)));
            for (place, new) in changes {
                places.push(place);
                items.push(new);
            }
            continue;
        }
        let fits = |other: &Vec<StoredItem<'_>>| {
            parted_like(&text, other).is_some() && other.iter().all(|item| item.place.is_some())
        };
        let model = model.get_or_insert_with(|| (0..array.len()).map(|other| leaf.items(other)).find(fits));
        let each_cell = || text.split(|&byte| column.is_list && byte == b',').map(<[u8]>::to_vec).collect();
        let like_model =
            model.as_ref().filter(|_| column.is_list).and_then(|model| parted_like(&text, model));
        values.push(like_model.unwrap_or_else(each_cell));
        rows.push(row);
    }
    let values: Vec<&[Item]> = values.iter().map(Vec::as_slice).collect();
    let misfit = |record| part.cannot_repair(record, role);
    let array = make_array(
        with_items(array.to_data(), &column.path, &places, &items).ok_or_else(|| misfit(earliest))?,
    );
    let Some(&row) = rows.first() else { return Ok(array) };
    replaced(&array, &column.path, &rows, &values, schema.spelling.size.side())
        .ok_or_else(|| misfit(first + row as u64))
}

/// Cuts the text of a list so that each item has as many commas as that of a `model`.
fn parted_like(text: &[u8], model: &[StoredItem<'_>]) -> Option<Vec<Item>> {
    let pieces = |text| <[u8]>::split(text, |&byte| byte == b',');
    let mut rest = pieces(text);
    let item = |old: &StoredItem<'_>| {
        let own: Option<Vec<&[u8]>> =
            (0..=memchr::memchr_iter(b',', old.text).count()).map(|_| rest.next()).collect();
        Some(own?.join(&b','))
    };
    let items: Option<Vec<Item>> = model.iter().map(item).collect();
    items.filter(|_| rest.next().is_none())
}

/// Puts the items at these rising places of the innermost array. `path` leads through the structs around that.
fn with_items(data: ArrayData, path: &[usize], places: &[usize], items: &[Item]) -> Option<ArrayData> {
    let (child, path) = match data.data_type() {
        _ if places.is_empty() => return Some(data),
        DataType::Struct(_) => (path[0], &path[1..]),
        kind if kind.is_nested() => (0, path),
        kind => return mixed(&data, places, &build_plain(kind, &Vec::from_iter(items))?.to_data()),
    };
    let mut children = data.child_data().to_vec();
    children[child] = with_items(children[child].clone(), path, places, items)?;
    data.into_builder().child_data(children).build().ok()
}

/// The `old` array, with the elements of `new` at these rising places.
fn mixed(old: &ArrayData, places: &[usize], new: &ArrayData) -> Option<ArrayData> {
    let mut mixed = MutableArrayData::try_new(vec![old, new], false, old.len()).ok()?;
    let mut done = 0;
    for (nth, &place) in places.iter().enumerate() {
        mixed.try_extend(0, done, place).and_then(|()| mixed.try_extend(1, nth, nth + 1)).ok()?;
        done = place + 1;
    }
    mixed.try_extend(0, done, old.len()).ok()?;
    Some(mixed.freeze())
}

/// Builds these rows anew. `path` leads through the structs around the column.
fn replaced(
    array: &ArrayRef,
    path: &[usize],
    rows: &[usize],
    values: &[&[Item]],
    side: usize,
) -> Option<ArrayRef> {
    if let Some((&field, rest)) = path.split_first() {
        let (fields, mut arrays, nulls) = array.as_struct_opt()?.clone().into_parts();
        arrays[field] = replaced(&arrays[field], rest, rows, values, side)?;
        // A null struct can be given a value only if this is its one field. Any other would have to be made up.
        let is_there =
            |row: usize| array.is_valid(row) || (fields.len() == 1 && rows.binary_search(&row).is_ok());
        let nulls = nulls.map(|_| (0..array.len()).map(is_there).collect());
        if !rows.iter().all(|&row| is_there(row)) {
            return None;
        }
        return Some(Arc::new(StructArray::try_new(fields, arrays, nulls).ok()?));
    }
    mixed(&array.to_data(), rows, &build(array.data_type(), values, side)?.to_data()).map(make_array)
}

/// An array with one element for each value. Lists within lists have a row of the grid each.
fn build(kind: &DataType, values: &[&[Item]], side: usize) -> Option<ArrayRef> {
    let (DataType::List(field) | DataType::LargeList(field) | DataType::FixedSizeList(field, _)) = kind
    else {
        let items: Option<Vec<&Item>> =
            values.iter().map(|items| items.first().filter(|_| items.len() == 1)).collect();
        return build_plain(kind, &items?);
    };
    let step = if field.data_type().is_nested() { side } else { 1 };
    let members: Vec<&[Item]> = values.iter().flat_map(|items| items.chunks(step)).collect();
    let field = Arc::clone(field);
    let mut lengths = values.iter().map(|items| items.len().div_ceil(step));
    let members = build(field.data_type(), &members, side)?;
    Some(match *kind {
        DataType::List(_) => {
            Arc::new(ListArray::try_new(field, OffsetBuffer::from_lengths(lengths), members, None).ok()?)
        }
        DataType::FixedSizeList(_, len) => {
            let fits = lengths.all(|length| length == len as usize);
            Arc::new(FixedSizeListArray::try_new(field, len, members, None).ok().filter(|_| fits)?)
        }
        _ => {
            Arc::new(LargeListArray::try_new(field, OffsetBuffer::from_lengths(lengths), members, None).ok()?)
        }
    })
}

fn build_plain(kind: &DataType, items: &[&Item]) -> Option<ArrayRef> {
    let scaled = |number: f64, scale: i8| (number * 10f64.powi(scale.into())) as i128;
    let texts = || items.iter().map(|item| decode(item));
    macro_rules! numbers {
        ($type:ty) => {
            numbers!($type, |number| number as _)
        };
        ($type:ty, $convert:expr) => {{
            let numbers: Option<Vec<_>> =
                items.iter().map(|item| cells::number(item).map($convert)).collect();
            Arc::new(PrimitiveArray::<$type>::new(numbers?.into(), None).with_data_type(kind.clone()))
        }};
    }
    Some(match *kind {
        DataType::Utf8 => Arc::new(StringArray::from_iter_values(texts())),
        DataType::LargeUtf8 => Arc::new(LargeStringArray::from_iter_values(texts())),
        DataType::Utf8View => Arc::new(StringViewArray::from_iter_values(texts())),
        DataType::Binary => Arc::new(BinaryArray::from_iter_values(items)),
        DataType::LargeBinary => Arc::new(LargeBinaryArray::from_iter_values(items)),
        DataType::BinaryView => Arc::new(BinaryViewArray::from_iter_values(items)),
        DataType::FixedSizeBinary(len) => {
            Arc::new(FixedSizeBinaryArray::try_from_sparse_iter_with_size(items.iter().map(Some), len).ok()?)
        }
        DataType::Int8 => numbers!(Int8Type),
        DataType::Int16 => numbers!(Int16Type),
        DataType::Int32 => numbers!(Int32Type),
        DataType::Int64 => numbers!(Int64Type),
        DataType::UInt8 => numbers!(UInt8Type),
        DataType::UInt16 => numbers!(UInt16Type),
        DataType::UInt32 => numbers!(UInt32Type),
        DataType::UInt64 => numbers!(UInt64Type),
        DataType::Float16 => numbers!(Float16Type, f16::from_f64),
        DataType::Float32 => numbers!(Float32Type),
        DataType::Float64 => numbers!(Float64Type),
        DataType::Decimal32(_, scale) => numbers!(Decimal32Type, |number| scaled(number, scale) as i32),
        DataType::Decimal64(_, scale) => numbers!(Decimal64Type, |number| scaled(number, scale) as i64),
        DataType::Decimal128(_, scale) => numbers!(Decimal128Type, |number| scaled(number, scale)),
        DataType::Decimal256(_, scale) => {
            numbers!(Decimal256Type, |number| i256::from_i128(scaled(number, scale)))
        }
        _ => return None,
    })
}
