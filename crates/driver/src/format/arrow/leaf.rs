//! One column of one batch, a few rows at a time.

use std::ops::Range;

use super::array::Array;
use super::dictionary::Owned;
use super::layout::Kind;
use crate::format::columnar::{self, UNEVEN_LISTS};
use crate::format::reader::MAX_RECORD;
use crate::problem::Result;
use crate::record::Value;

/// Of a longer list, only the start is read. That is far too long for a grid already.
const MAX_ITEMS: usize = 4096;

/// What one row has in the column.
enum Slot<'a> {
    Null,
    Text(&'a [u8]),
    /// An index of `numbers`.
    Number(usize),
    Entry(&'a Owned),
    /// A list's items in `numbers`, or with commas between them in `text`.
    Numbers(Range<usize>),
    Texts(Range<usize>),
    UnevenLists,
}

pub(super) struct Leaf<'a> {
    /// The structs and lists around the values, outermost first.
    outer: Vec<Array<'a>>,
    values: Array<'a>,
    is_numeric: bool,
    has_lists: bool,
    /// Empty if each row is one number.
    slots: Vec<Slot<'a>>,
    numbers: Vec<f64>,
    text: Vec<u8>,
}

/// How far the lists of one row have been read.
struct Walk {
    room: usize,
    /// The length of the first innermost list, which all must have.
    inner_len: Option<usize>,
    is_uneven: bool,
}

impl<'a> Leaf<'a> {
    pub fn new(outer: Vec<Array<'a>>, values: Array<'a>, is_numeric: bool) -> Leaf<'a> {
        let has_lists = outer.iter().any(|array| array.kind.is_list());
        Leaf {
            outer,
            values,
            is_numeric,
            has_lists,
            slots: Vec::new(),
            numbers: Vec::new(),
            text: Vec::new(),
        }
    }

    pub fn load(&mut self, rows: Range<usize>) -> Result<()> {
        self.slots.clear();
        self.numbers.clear();
        self.text.clear();
        let has_nulls = self.outer.iter().chain([&self.values]).any(|array| array.validity.is_some());
        match self.values.kind {
            Kind::Numbers(numbers) if !self.has_lists && !has_nulls => {
                self.values.decode(numbers, rows, &mut self.numbers)
            }
            _ => rows.into_iter().try_for_each(|row| self.slot(row).map(|slot| self.slots.push(slot))),
        }
    }

    #[inline]
    fn slot(&mut self, row: usize) -> Result<Slot<'a>> {
        for (depth, array) in self.outer.iter().enumerate() {
            if array.is_null(row)? {
                return Ok(Slot::Null);
            }
            if array.kind.is_list() {
                return self.list(depth, row);
            }
        }
        Ok(match self.values.kind {
            _ if self.values.is_null(row)? => Slot::Null,
            Kind::Numbers(numbers) => {
                numbers.decode(self.values.stored(numbers, row..row + 1)?, &mut self.numbers);
                Slot::Number(self.numbers.len() - 1)
            }
            Kind::Keys { keys, .. } => Slot::Entry(self.values.entry(keys, row)?),
            _ => Slot::Text(self.values.text(row)?),
        })
    }

    fn list(&mut self, depth: usize, row: usize) -> Result<Slot<'a>> {
        let (numbers, text) = (self.numbers.len(), self.text.len());
        let mut walk = Walk { room: MAX_ITEMS, inner_len: None, is_uneven: false };
        self.gather(depth + 1, self.outer[depth].items(row)?, &mut walk)?;
        Ok(match walk.is_uneven {
            true => Slot::UnevenLists,
            false if self.is_numeric => Slot::Numbers(numbers..self.numbers.len()),
            // Each item is followed by a comma.
            false => Slot::Texts(text..self.text.len().saturating_sub(1).max(text)),
        })
    }

    /// Appends all the values within some items of the array at `depth`.
    fn gather(&mut self, depth: usize, items: Range<usize>, walk: &mut Walk) -> Result<()> {
        let items = items.start..items.start + items.len().min(walk.room);
        walk.room -= items.len();
        let Some(&array) = self.outer.get(depth) else {
            walk.is_uneven |= *walk.inner_len.get_or_insert(items.len()) != items.len() && walk.room > 0;
            return self.append(items);
        };
        for index in items {
            if array.is_null(index)? {
                walk.is_uneven = true;
            } else {
                self.gather(depth + 1, array.items(index)?, walk)?;
            }
        }
        Ok(())
    }

    fn append(&mut self, items: Range<usize>) -> Result<()> {
        if let Kind::Numbers(numbers) = self.values.kind {
            return self.values.decode(numbers, items, &mut self.numbers);
        }
        for index in items {
            let value = match self.values.kind {
                _ if self.values.is_null(index)? => Value::Null,
                Kind::Keys { keys, .. } => self.values.entry(keys, index)?.value(),
                _ => Value::Text(self.values.text(index)?),
            };
            match value {
                Value::Number(number) if self.is_numeric => self.numbers.push(number),
                Value::Numbers(numbers) if self.is_numeric => {
                    self.numbers.extend(numbers.iter().take(MAX_ITEMS))
                }
                Value::Null if self.is_numeric => self.numbers.push(f64::NAN),
                // Lists of unequal length, which are no cell.
                _ if self.is_numeric => self.numbers.push(f64::INFINITY),
                _ => {
                    let text = value.text();
                    self.text.extend_from_slice(&text[..text.len().min(MAX_RECORD)]);
                    self.text.push(b',');
                }
            }
        }
        Ok(())
    }

    /// One row by itself, whatever was loaded.
    pub fn owned(&mut self, row: usize) -> Result<Owned> {
        self.numbers.clear();
        self.text.clear();
        Ok(match self.slot(row)? {
            Slot::Null => Owned::Null,
            Slot::Text(text) => Owned::Text(text[..text.len().min(MAX_RECORD)].into()),
            Slot::Number(index) => {
                let exact = match self.values.kind {
                    Kind::Numbers(numbers) => numbers.exact(self.values.stored(numbers, row..row + 1)?),
                    _ => None,
                };
                exact.map_or(Owned::Number(self.numbers[index]), Owned::Integer)
            }
            Slot::Entry(entry) => entry.clone(),
            Slot::Numbers(range) => Owned::Numbers(self.numbers[range].into()),
            Slot::Texts(range) => Owned::Text(self.text[range].into()),
            Slot::UnevenLists => Owned::UnevenLists,
        })
    }
}

impl columnar::Loaded for Leaf<'_> {
    fn numbers(&self) -> Option<&[f64]> {
        self.slots.is_empty().then_some(&self.numbers)
    }

    #[inline]
    fn value(&self, row: usize) -> Value<'_> {
        match self.slots.get(row).unwrap_or(&Slot::Number(row)) {
            Slot::Null => Value::Null,
            Slot::Text(text) => Value::Text(&text[..text.len().min(MAX_RECORD)]),
            Slot::Number(index) => Value::Number(self.numbers[*index]),
            Slot::Entry(entry) => entry.value(),
            Slot::Numbers(range) => Value::Numbers(&self.numbers[range.clone()]),
            Slot::Texts(range) => Value::Text(&self.text[range.clone()]),
            Slot::UnevenLists => UNEVEN_LISTS,
        }
    }
}
