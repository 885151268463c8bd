//! The type of a column that is kept: the narrowest one that holds all its values.

use std::sync::Arc;

use arrow_schema::{DataType, Field, Fields};
use serde_json::Value;

use crate::record::ValueKind;
use crate::words::decode;

/// A float holds this many digits exactly. A longer run of digits is an id or a grid.
const FLOAT_DIGITS: usize = 17;
/// A map with more keys than this uses its keys as data, and is written as JSON.
const MOST_FIELDS: usize = 256;

/// The type of one value. `has_typed_strings` says that the format tells `"7"` from `7`.
#[inline]
pub(super) fn type_of(kind: ValueKind, text: &[u8], has_typed_strings: bool) -> DataType {
    match kind {
        ValueKind::String if has_typed_strings => DataType::Utf8,
        _ if text.is_empty() => DataType::Null,
        ValueKind::Grid => DataType::Utf8,
        ValueKind::Nested => {
            serde_json::from_str(&decode(text)).ok().as_ref().and_then(type_of_json).unwrap_or(DataType::Utf8)
        }
        // Programs write an exponent with a sign or after a fraction, so `12e3` is a hash.
        ValueKind::String
            if text.contains(&b'e')
                && text.iter().all(u8::is_ascii_alphanumeric)
                && text[0].is_ascii_digit() =>
        {
            DataType::Utf8
        }
        ValueKind::Literal | ValueKind::String => type_of_literal(text.trim_ascii()),
    }
}

/// A number must be written as JSON would write it, so that `007` and `+1` stay text.
fn type_of_literal(text: &[u8]) -> DataType {
    if matches!(text, b"true" | b"false" | b"True" | b"False" | b"TRUE" | b"FALSE") {
        return DataType::Boolean;
    }
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let (whole, rest) = unsigned.split_at(unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let digits =
        || unsigned.iter().take_while(|byte| !b"eE".contains(byte)).skip_while(|byte| b"0.".contains(byte));
    match (whole, rest) {
        ([] | [b'0', _, ..], _) => DataType::Utf8,
        (_, []) if whole.len() <= FLOAT_DIGITS || decode(text).parse::<i64>().is_ok() => DataType::Int64,
        (_, [b'.' | b'e' | b'E', .., b'0'..=b'9'])
            if digits().filter(|byte| byte.is_ascii_digit()).count() <= FLOAT_DIGITS
                && serde_json::from_str::<f64>(&decode(text)).is_ok() =>
        {
            DataType::Float64
        }
        _ => DataType::Utf8,
    }
}

fn type_of_json(value: &Value) -> Option<DataType> {
    Some(match value {
        Value::Null => DataType::Null,
        Value::Bool(_) => DataType::Boolean,
        Value::Number(number) if number.is_i64() => DataType::Int64,
        Value::Number(number) if number.is_f64() => DataType::Float64,
        Value::Number(_) => return None,
        Value::String(_) => DataType::Utf8,
        Value::Array(items) => {
            let item =
                items.iter().try_fold(DataType::Null, |all, item| common(&all, &type_of_json(item)?))?;
            DataType::new_list(item, true)
        }
        Value::Object(members) => {
            let fields =
                members.iter().map(|(name, value)| Some(Field::new(name, type_of_json(value)?, true)));
            DataType::Struct(fields.collect::<Option<_>>()?)
        }
    })
}

/// The type that holds the values of both. Where there is no other, that is text.
#[inline]
pub(super) fn widen(known: &mut DataType, other: &DataType) {
    if known != other {
        *known = common(known, other).unwrap_or(DataType::Utf8);
    }
}

fn common(first: &DataType, second: &DataType) -> Option<DataType> {
    use DataType::*;
    Some(match (first, second) {
        _ if first == second => first.clone(),
        (Null, other) | (other, Null) => other.clone(),
        (Dictionary(_, values), other) | (other, Dictionary(_, values)) => common(values, other)?,
        _ if first.is_integer() && second.is_integer() => Int64,
        _ if [first, second].iter().all(|own| own.is_integer() || own.is_floating()) => Float64,
        (Utf8 | LargeUtf8, Utf8 | LargeUtf8) => Utf8,
        (Timestamp(unit, zone), Timestamp(other_unit, other_zone)) if zone == other_zone => {
            Timestamp(*unit.max(other_unit), zone.clone())
        }
        (
            List(own) | LargeList(own) | FixedSizeList(own, _),
            List(other) | LargeList(other) | FixedSizeList(other, _),
        ) => DataType::new_list(common(own.data_type(), other.data_type())?, true),
        (Struct(own), Struct(other)) => Struct(common_fields(own, other)?),
        _ => return None,
    })
}

fn common_fields(own: &Fields, other: &Fields) -> Option<Fields> {
    let widened = own.iter().map(|field| {
        let kind = other.find(field.name()).map_or(&DataType::Null, |(_, other)| other.data_type());
        Some(Field::new(field.name(), common(field.data_type(), kind)?, true))
    });
    let new = other.iter().filter(|field| own.find(field.name()).is_none());
    let fields: Fields = widened
        .chain(new.map(|field| Some(field.as_ref().clone().with_nullable(true))))
        .collect::<Option<_>>()?;
    (fields.len() <= MOST_FIELDS).then_some(fields)
}

/// The type in which a column is written. Views are replaced, since they would bring the text of other rows along.
/// `None` for a struct without fields, which Parquet cannot store.
pub(super) fn writable(kind: &DataType) -> Option<DataType> {
    use DataType::*;
    let inner = |field: &Arc<Field>| {
        Some(Arc::new(field.as_ref().clone().with_data_type(writable(field.data_type())?)))
    };
    Some(match kind {
        Utf8View => Utf8,
        BinaryView => Binary,
        List(item) | ListView(item) => List(inner(item)?),
        LargeList(item) | LargeListView(item) => LargeList(inner(item)?),
        FixedSizeList(item, len) => FixedSizeList(inner(item)?, *len),
        Dictionary(keys, values) => Dictionary(keys.clone(), Box::new(writable(values)?)),
        RunEndEncoded(_, values) => writable(values.data_type())?,
        Struct(fields) if fields.is_empty() => return None,
        Struct(fields) => Struct(fields.iter().map(inner).collect::<Option<_>>()?),
        other => other.clone(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_a_number_only_if_nothing_is_lost() {
        let cases = [
            (DataType::Int64, "0 7 -12 9223372036854775807"),
            (DataType::Float64, "0.5 -3.25 1e-7 0.30000000000000004"),
            (DataType::Boolean, "true False"),
            (
                DataType::Utf8,
                "007 +1 12e3 1. .5 1.2.3 9223372036854775808 12.456789123456789123 1e999 1,5 - NaN",
            ),
        ];
        for (kind, texts) in cases {
            for text in texts.split(' ') {
                assert_eq!(type_of(ValueKind::String, text.as_bytes(), false), kind, "{text}");
            }
        }
        assert_eq!(type_of(ValueKind::String, b"7", true), DataType::Utf8);
    }
}
