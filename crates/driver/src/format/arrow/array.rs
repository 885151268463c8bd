//! One array of a batch, read where it lies. Each offset is checked as it is used, and text is never
//! taken for UTF-8, so nothing needs to be validated beforehand.

use std::ops::Range;

use super::corrupt;
use super::dictionary::{Dictionary, Owned};
use super::layout::Kind;
use super::number::NumberType;
use crate::problem::{Problem, Result};

/// A string view is its length, and then either a short string or a prefix, a buffer and an offset.
const VIEW: usize = 16;
const LONGEST_INLINE: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Array<'a> {
    pub kind: Kind,
    pub len: usize,
    /// A bit for each value that is there, unless all are.
    pub validity: Option<&'a [u8]>,
    /// Those after the validity.
    pub buffers: &'a [&'a [u8]],
    pub dictionary: Option<&'a Dictionary>,
}

#[cold]
fn out_of_bounds() -> Problem {
    corrupt("a value lies outside its column")
}

impl<'a> Array<'a> {
    #[inline]
    pub fn is_null(&self, index: usize) -> Result<bool> {
        if index >= self.len {
            return Err(out_of_bounds());
        }
        let is_unset = |bits| bit(bits, index).map(|is_set| !is_set).ok_or_else(out_of_bounds);
        self.validity.map_or(Ok(matches!(self.kind, Kind::Nulls)), is_unset)
    }

    /// Which values of the next array a list or a struct holds.
    #[inline]
    pub fn items(&self, index: usize) -> Result<Range<usize>> {
        let items = || match self.kind {
            Kind::Lists { width } => between_offsets(self.buffers[0], width, index),
            Kind::FixedLists { len } => span(index.checked_mul(len)?, len),
            Kind::ListViews { width } => {
                span(offset(self.buffers[0], width, index)?, offset(self.buffers[1], width, index)?)
            }
            _ => span(index, 1),
        };
        items().ok_or_else(out_of_bounds)
    }

    #[inline]
    pub fn text(&self, index: usize) -> Result<&'a [u8]> {
        let text = || match self.kind {
            Kind::Strings { width } => self.buffers[1].get(between_offsets(self.buffers[0], width, index)?),
            Kind::FixedStrings { len } => self.buffers[0].get(span(index.checked_mul(len)?, len)?),
            Kind::StringViews => self.viewed(index),
            Kind::Flags => Some(if bit(self.buffers[0], index)? { &b"true"[..] } else { b"false" }),
            _ => None,
        };
        text().ok_or_else(out_of_bounds)
    }

    #[inline]
    fn viewed(&self, index: usize) -> Option<&'a [u8]> {
        let view = self.buffers[0].as_chunks::<VIEW>().0.get(index)?;
        match offset(view, 4, 0)? {
            len @ ..=LONGEST_INLINE => Some(&view[4..4 + len]),
            len => self.buffers[1..].get(offset(view, 4, 2)?)?.get(span(offset(view, 4, 3)?, len)?),
        }
    }

    /// The bytes of some numbers.
    #[inline]
    pub fn stored(&self, numbers: NumberType, indices: Range<usize>) -> Result<&'a [u8]> {
        let [start, end] = [indices.start, indices.end].map(|index| index.saturating_mul(numbers.width()));
        self.buffers[0].get(start..end).filter(|_| indices.end <= self.len).ok_or_else(out_of_bounds)
    }

    /// Appends some numbers, with NaN for a null.
    pub fn decode(&self, numbers: NumberType, indices: Range<usize>, out: &mut Vec<f64>) -> Result<()> {
        let start = out.len();
        numbers.decode(self.stored(numbers, indices.clone())?, out);
        if self.validity.is_some() {
            for (number, index) in out[start..].iter_mut().zip(indices) {
                *number = if self.is_null(index)? { f64::NAN } else { *number };
            }
        }
        Ok(())
    }

    /// What a key stands for.
    #[inline]
    pub fn entry(&self, keys: NumberType, index: usize) -> Result<&'a Owned> {
        let key = keys.exact(self.stored(keys, index..index + 1)?).and_then(|key| usize::try_from(key).ok());
        key.and_then(|key| self.dictionary?.get(key)).ok_or_else(|| corrupt("a key is not in its dictionary"))
    }
}

#[inline]
fn bit(bits: &[u8], index: usize) -> Option<bool> {
    Some(bits.get(index / 8)? >> (index % 8) & 1 == 1)
}

#[inline]
fn span(start: usize, len: usize) -> Option<Range<usize>> {
    Some(start..start.checked_add(len)?)
}

#[inline]
fn offset(offsets: &[u8], width: usize, index: usize) -> Option<usize> {
    match width {
        4 => i32::from_le_bytes(*offsets.as_chunks().0.get(index)?).try_into().ok(),
        _ => i64::from_le_bytes(*offsets.as_chunks().0.get(index)?).try_into().ok(),
    }
}

#[inline]
fn between_offsets(offsets: &[u8], width: usize, index: usize) -> Option<Range<usize>> {
    let (start, end) = (offset(offsets, width, index)?, offset(offsets, width, index + 1)?);
    (start <= end).then_some(start..end)
}
