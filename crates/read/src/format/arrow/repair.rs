//! A column of a batch with the right values in some rows, and the same type.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::*;
use arrow_buffer::OffsetBuffer;
use arrow_data::transform::MutableArrayData;
use arrow_schema::DataType;
use half::f16;

use super::column::Column;
use super::leaf::Leaf;
use crate::format::columnar::{Kind, Loaded as _, right_items};
use crate::format::copying::Part;
use crate::problem::Result;
use crate::record::{Repair, cells};
use crate::words::decode;

/// The text of a right value, or of one item if the value is a list.
type Item = Vec<u8>;

/// `array` is the column's outermost field, whose first row is the record `first`. `number` is the column's
/// place in the schema.
pub(super) fn repaired(
    array: &ArrayRef,
    number: usize,
    column: &Column,
    repairs: &[(u64, Repair)],
    first: u64,
    part: Part<'_>,
) -> Result<ArrayRef> {
    let (schema, mut old) = (&part.reading.schema, Leaf::new(array, column));
    let kind = Kind { is_numeric: column.is_numeric, is_list: column.is_list };
    let mut right = |(record, repair): &(u64, Repair)| {
        let row = (record - first) as usize;
        schema.role_of(number).filter(|&role| repair.changes(role))?;
        old.load(row..row + 1);
        Some((row, right_items(repair, schema, number, kind, &old.value(0).text())?))
    };
    let (rows, values): (Vec<usize>, Vec<Vec<Item>>) = repairs.iter().filter_map(&mut right).unzip();
    let Some((&row, role)) = rows.first().zip(schema.role_of(number)) else { return Ok(Arc::clone(array)) };
    let values: Vec<&[Item]> = values.iter().map(Vec::as_slice).collect();
    replaced(array, &column.path, &rows, &values, schema.spelling.size.side())
        .ok_or_else(|| part.cannot_repair(first + row as u64, role))
}

/// `path` leads through the structs around the column.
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
        rows.iter().all(|&row| is_there(row)).then_some(())?;
        return Some(Arc::new(StructArray::try_new(fields, arrays, nulls).ok()?));
    }
    let (old, new) = (array.to_data(), build(array.data_type(), values, side)?.to_data());
    let (mut mixed, mut done) = (MutableArrayData::try_new(vec![&old, &new], false, old.len()).ok()?, 0);
    for (nth, &row) in rows.iter().enumerate() {
        mixed.try_extend(0, done, row).and_then(|()| mixed.try_extend(1, nth, nth + 1)).ok()?;
        done = row + 1;
    }
    mixed.try_extend(0, done, old.len()).ok()?;
    Some(make_array(mixed.freeze()))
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
    let (field, mut lengths) = (Arc::clone(field), values.iter().map(|items| items.len().div_ceil(step)));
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
        DataType::Decimal128(_, scale) => {
            numbers!(Decimal128Type, |number| (number * 10f64.powi(scale.into())) as i128)
        }
        _ => return None,
    })
}
