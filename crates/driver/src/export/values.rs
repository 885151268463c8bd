//! The values of one column for some rows.

use crate::words::decode;

/// A longer value says nothing of the length of the others.
const LONGEST_USUAL: usize = 256;

/// How the text of a value is to be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Null,
    Text,
    /// A number, a flag, or a list or a map in JSON. JSON has it without quotes.
    Literal,
}

/// Values as UTF-8 text, in the layout of an Arrow array.
pub(super) struct Texts {
    pub bytes: Vec<u8>,
    /// Where each starts, and then where the last ends.
    pub offsets: Vec<i32>,
    pub marks: Vec<Mark>,
}

impl Texts {
    pub fn with_capacity(rows: usize) -> Texts {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        Texts { bytes: Vec::new(), offsets, marks: Vec::with_capacity(rows) }
    }

    pub fn len(&self) -> usize {
        self.marks.len()
    }

    /// Adds the value that `write` appends, which must be UTF-8.
    #[inline]
    pub fn push_with(&mut self, mark: Mark, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.bytes);
        if self.marks.is_empty() {
            // Most columns have values of about one length.
            self.bytes.reserve(self.bytes.len().min(LONGEST_USUAL) * self.marks.capacity());
        }
        self.offsets.push(self.bytes.len() as i32);
        self.marks.push(mark);
    }

    #[inline]
    pub fn push(&mut self, mark: Mark, text: &[u8]) {
        self.push_with(mark, |bytes| match text.is_ascii() {
            true => bytes.extend_from_slice(text),
            false => bytes.extend_from_slice(decode(text).as_bytes()),
        });
    }

    #[inline]
    pub fn push_or_null(&mut self, mark: Mark, text: Option<impl AsRef<[u8]>>) {
        match text {
            Some(text) => self.push(mark, text.as_ref()),
            None => self.push_null(),
        }
    }

    #[inline]
    pub fn push_null(&mut self) {
        self.push_with(Mark::Null, |_| {});
    }

    #[inline]
    pub fn get(&self, row: usize) -> (Mark, &[u8]) {
        (self.marks[row], &self.bytes[self.offsets[row] as usize..self.offsets[row + 1] as usize])
    }

    #[cfg(feature = "arrow")]
    pub fn iter(&self) -> impl Iterator<Item = (Mark, &[u8])> {
        (0..self.len()).map(|row| self.get(row))
    }
}

pub(super) enum Values {
    Texts(Texts),
    /// A column of a Parquet or Arrow input.
    #[cfg(feature = "arrow")]
    Array(arrow_array::ArrayRef),
}

/// Some rows in the form in which they are written.
pub(super) enum Rows {
    /// Each with its line end.
    Lines(Texts),
    #[cfg(feature = "arrow")]
    Batch(arrow_array::RecordBatch),
}
