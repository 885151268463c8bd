//! The ways in which Arrow stores a number.

use arrow_ipc as ipc;
use half::f16;

#[derive(Clone, Copy)]
pub(super) enum NumberType {
    Integer {
        width: usize,
        is_signed: bool,
    },
    Float {
        width: usize,
    },
    /// A signed integer that is `scale` times too large.
    Decimal {
        width: usize,
        scale: f64,
    },
}

impl NumberType {
    pub const fn signed(width: usize) -> NumberType {
        NumberType::Integer { width, is_signed: true }
    }

    pub fn of_integer(integer: ipc::Int<'_>) -> Option<NumberType> {
        let width = width_among(integer.bitWidth(), [1, 2, 4, 8])?;
        Some(NumberType::Integer { width, is_signed: integer.is_signed() })
    }

    /// Dates and times count as the integers that they are stored as.
    pub fn of(field: ipc::Field<'_>) -> Option<NumberType> {
        Some(match field.type_type() {
            ipc::Type::Int => NumberType::of_integer(field.type_as_int()?)?,
            ipc::Type::FloatingPoint => {
                let precision = usize::try_from(field.type_as_floating_point()?.precision().0).ok()?;
                NumberType::Float { width: *[2, 4, 8].get(precision)? }
            }
            ipc::Type::Decimal => {
                let decimal = field.type_as_decimal()?;
                let width = width_among(decimal.bitWidth(), [4, 8, 16, 32])?;
                NumberType::Decimal { width, scale: 10f64.powi(decimal.scale()) }
            }
            ipc::Type::Date if field.type_as_date()?.unit() == ipc::DateUnit::DAY => NumberType::signed(4),
            ipc::Type::Date | ipc::Type::Timestamp | ipc::Type::Duration => NumberType::signed(8),
            ipc::Type::Time => NumberType::signed(width_among(field.type_as_time()?.bitWidth(), [4, 8])?),
            _ => return None,
        })
    }

    pub fn width(self) -> usize {
        match self {
            NumberType::Integer { width, .. }
            | NumberType::Float { width }
            | NumberType::Decimal { width, .. } => width,
        }
    }

    /// Appends the numbers that lie in `bytes`.
    pub fn decode(self, bytes: &[u8], out: &mut Vec<f64>) {
        fn each<const WIDTH: usize>(bytes: &[u8], out: &mut Vec<f64>, number: impl Fn([u8; WIDTH]) -> f64) {
            out.extend(bytes.as_chunks().0.iter().map(|&bytes| number(bytes)));
        }
        use NumberType::{Decimal, Float, Integer};
        match self {
            Integer { width: 1, is_signed: true } => each(bytes, out, |b| i8::from_le_bytes(b).into()),
            Integer { width: 2, is_signed: true } => each(bytes, out, |b| i16::from_le_bytes(b).into()),
            Integer { width: 4, is_signed: true } => each(bytes, out, |b| i32::from_le_bytes(b).into()),
            Integer { is_signed: true, .. } => each(bytes, out, |b| i64::from_le_bytes(b) as f64),
            Integer { width: 1, .. } => each(bytes, out, |b| u8::from_le_bytes(b).into()),
            Integer { width: 2, .. } => each(bytes, out, |b| u16::from_le_bytes(b).into()),
            Integer { width: 4, .. } => each(bytes, out, |b| u32::from_le_bytes(b).into()),
            Integer { .. } => each(bytes, out, |b| u64::from_le_bytes(b) as f64),
            Float { width: 2 } => each(bytes, out, |b| f16::from_le_bytes(b).into()),
            Float { width: 4 } => each(bytes, out, |b| f32::from_le_bytes(b).into()),
            Float { .. } => each(bytes, out, f64::from_le_bytes),
            Decimal { width, scale } => {
                out.extend(bytes.chunks_exact(width).map(|bytes| integer(bytes, true) as f64 / scale));
            }
        }
    }

    /// The number in `bytes` without any rounding, if the type has no fractions.
    #[inline]
    pub fn exact(self, bytes: &[u8]) -> Option<i128> {
        match self {
            NumberType::Integer { is_signed, .. } => Some(integer(bytes, is_signed)),
            NumberType::Decimal { scale: 1.0, .. } => Some(integer(bytes, true)),
            _ => None,
        }
    }
}

fn width_among<const N: usize>(bits: i32, widths: [usize; N]) -> Option<usize> {
    widths.into_iter().find(|&width| 8 * width as i32 == bits)
}

/// One that is too wide saturates, so it never becomes a cell.
#[inline]
fn integer(bytes: &[u8], is_signed: bool) -> i128 {
    let is_negative = is_signed && bytes.last().is_some_and(|&highest| highest > 0x7f);
    let append = |number: i128, &byte: &u8| number.saturating_mul(256).saturating_add(byte.into());
    bytes.iter().rev().fold(-i128::from(is_negative), append)
}
