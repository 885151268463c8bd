//! Short texts beside the grids of a batch.

/// One text for each record, up to the last that has any.
#[derive(Default)]
pub(super) struct Texts {
    pub bytes: Vec<u8>,
    pub ends: Vec<usize>,
}

impl Texts {
    /// Gives a record its text. Those since the last that had any get an empty one.
    #[inline]
    pub fn set(&mut self, index: usize, text: &[u8]) {
        self.set_with(index, |bytes| bytes.extend_from_slice(text));
    }

    /// The same for the text that `write` appends.
    #[inline(always)]
    pub fn set_with(&mut self, index: usize, write: impl FnOnce(&mut Vec<u8>)) {
        self.ends.resize(index, self.bytes.len());
        write(&mut self.bytes);
        self.ends.push(self.bytes.len());
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        let start = || index.checked_sub(1).map_or(0, |last| self.ends[last]);
        self.ends.get(index).map_or(&[], |&end| &self.bytes[start()..end])
    }

    pub fn truncate(&mut self, len: usize) {
        self.ends.truncate(len);
        self.bytes.truncate(self.ends.last().copied().unwrap_or(0));
    }
}
