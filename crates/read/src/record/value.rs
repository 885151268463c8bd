//! One field, as a format finds it.

use std::borrow::Cow;

use sudoku_audit_core::Size;

use super::cells::{self, LEAST_SCIENTIFIC, Misfit};
use super::records::{Field, Records};
use super::schema::Role;
use super::spelling::Spelling;
use crate::choices::Alphabet;

#[derive(Clone, Copy)]
pub enum Value<'a> {
    /// The record has no such field. The text is what it has instead, as evidence.
    Missing(&'a [u8]),
    Null,
    Text(&'a [u8]),
    Number(f64),
    /// A number that a text format wrote without quotes.
    Numeral(&'a [u8]),
    /// A list of numbers, in which NaN is a null.
    Numbers(&'a [f64]),
    /// Something that can hold no grid: why, and its text.
    Unusable(&'a str, &'a [u8]),
    /// One grid of a batch that was assembled before.
    Assembled(&'a Field<'a>, usize),
}

impl<'a> Value<'a> {
    pub const MISSING: Value<'static> = Value::Missing(b"");

    /// What a record that was assembled before has in a role.
    #[inline]
    pub fn of(records: &'a Records<'a>, role: Role, index: usize) -> Value<'a> {
        match (role, &records.solutions) {
            (Role::Puzzle, _) => Value::Assembled(&records.puzzles, index),
            (Role::Solution, Some(solutions)) => Value::Assembled(&solutions.field, index),
            _ if records.has(role) => Value::Text(records.text(role, index)),
            _ => Value::MISSING,
        }
    }

    /// The value as a text format would write it.
    #[inline]
    pub fn text(self) -> Cow<'a, [u8]> {
        match self {
            Value::Missing(_) | Value::Null => Cow::Borrowed(b""),
            Value::Text(text) | Value::Numeral(text) | Value::Unusable(_, text) => Cow::Borrowed(text),
            Value::Number(number) if number.abs() < LEAST_SCIENTIFIC => {
                number.to_string().into_bytes().into()
            }
            Value::Number(number) => format!("{number:e}").into_bytes().into(),
            Value::Numbers(numbers) => list_text(numbers.iter().copied()).into(),
            Value::Assembled(field, index) => Cow::Borrowed(field.flaw(index).excerpt),
        }
    }

    /// The spelling of this one grid, where records may have any size. It is the `usual` one unless the value
    /// shows another.
    pub(super) fn spelling(self, usual: Spelling) -> Spelling {
        let has_as_many = |text, size: Size| {
            matches!(
                cells::gather(text, usual.resized(size), &mut Vec::new()),
                Ok(()) | Err(Misfit::Cell(..))
            )
        };
        let size = match self {
            Value::Text(text) if text.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'.') => {
                let size = Size::from_cells(text.len());
                // Beside dots for the blanks, a 0 is a digit.
                if let Some(size) =
                    size.filter(|&size| size > Size::Nine && text.contains(&b'0') && text.contains(&b'.'))
                {
                    return Spelling { size, alphabet: Alphabet::Hex };
                }
                size
            }
            Value::Text(text) => [usual.size]
                .iter()
                .chain(Size::ALL.iter().rev())
                .copied()
                .find(|&size| has_as_many(text, size)),
            Value::Numbers(numbers) => Size::from_cells(numbers.len()),
            Value::Assembled(field, _) => Some(field.grids.size()),
            _ => None,
        };
        size.map_or(usual, |size| usual.resized(size))
    }

    /// The cell that it stands for, in a grid that has a column for each.
    #[inline]
    pub(super) fn cell(self, spelling: Spelling) -> Option<u8> {
        match self {
            Value::Null => Some(0),
            Value::Number(number) => spelling.value_of(number),
            Value::Text(text) => spelling.symbols().value(cells::symbol(text, spelling)?, spelling.size),
            _ => None,
        }
    }
}

/// Numbers with commas between them.
pub(super) fn list_text(numbers: impl Iterator<Item = f64>) -> Vec<u8> {
    let mut text = Vec::new();
    for number in numbers {
        // Formatting a float would be most of what it costs to sample an array.
        match number as u8 {
            digit @ 0..=9 if f64::from(digit).to_bits() == number.to_bits() => text.push(b'0' + digit),
            _ => text.extend(number.to_string().bytes()),
        }
        text.push(b',');
    }
    text.pop();
    text
}
