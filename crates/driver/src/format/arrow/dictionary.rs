//! Values that outlive their batch, as those of a dictionary do.

use std::collections::HashMap;
use std::sync::Arc;

use crate::format::columnar::UNEVEN_LISTS;
use crate::record::Value;

#[derive(Clone)]
pub(super) enum Owned {
    Null,
    Text(Box<[u8]>),
    /// It may be an id, which a float would round.
    Integer(i128),
    Number(f64),
    Numbers(Box<[f64]>),
    UnevenLists,
}

impl Owned {
    #[inline]
    pub fn value(&self) -> Value<'_> {
        match self {
            Owned::Null => Value::Null,
            Owned::Text(text) => Value::Text(text),
            Owned::Integer(integer) => Value::Number(*integer as f64),
            Owned::Number(number) => Value::Number(*number),
            Owned::Numbers(numbers) => Value::Numbers(numbers),
            Owned::UnevenLists => UNEVEN_LISTS,
        }
    }
}

/// Each dictionary by its id, as it stands at some batch.
pub(super) type Dictionaries = Arc<HashMap<i64, Dictionary>>;

/// A stream may add to a dictionary while earlier batches are in hand, so the parts are shared.
#[derive(Clone, Default)]
pub(super) struct Dictionary {
    /// Each with its first key.
    parts: Vec<(usize, Arc<[Owned]>)>,
}

impl Dictionary {
    pub fn append(&mut self, values: Vec<Owned>) {
        let first = self.parts.last().map_or(0, |(first, part)| first + part.len());
        self.parts.push((first, values.into()));
    }

    #[inline]
    pub fn get(&self, key: usize) -> Option<&Owned> {
        let (first, part) = &self.parts[self.parts.partition_point(|part| part.0 <= key).checked_sub(1)?];
        part.get(key - first)
    }
}
