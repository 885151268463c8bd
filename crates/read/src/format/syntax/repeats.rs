//! Notices where a long list may repeat one pattern, so that its members can be read without the scanner.

use super::source::Source;
use crate::document::Tree;

/// The bytes that are scanned between a try that failed and the next. They double with each failure.
const FIRST_PAUSE: u64 = 256;
const LONGEST_PAUSE: u64 = 256 << 10;
/// A run of this many members has paid for its try.
const WORTHWHILE: u64 = 16;

/// One member of a list, from the place where its scanner was before it to the same place after it.
#[derive(Clone, Copy)]
pub struct Period {
    /// Its index in the tree.
    pub item: usize,
    pub offset: u64,
    pub lines: u64,
}

/// Where a scanner has been between two members.
#[derive(Clone, Copy)]
struct Mark {
    offset: u64,
    line: u64,
    /// The index of the list, and the lengths of the tree.
    list: usize,
    passed: u64,
    items: usize,
    remarks: usize,
}

#[derive(Default)]
pub(super) struct Repeats {
    last: Option<Mark>,
    /// No try is made before this offset.
    pub next_try: u64,
    pause: u64,
}

impl Repeats {
    /// Notes a place between two members of the list at this index. Gives the member before it, if nothing else has come
    /// since the last such place.
    pub fn mark(&mut self, source: &Source<'_>, tree: &Tree, list: usize) -> Option<Period> {
        let (offset, line) = (source.offset(), source.line);
        let (items, remarks) = (tree.items.len(), tree.remarks.len());
        let last = self.last.replace(Mark { offset, line, list, passed: tree.passed, items, remarks })?;
        let is_one_member = (last.list, last.passed, last.remarks) == (list, tree.passed, remarks)
            && last.items < items
            && tree.node(last.items).end() == items;
        is_one_member.then(|| Period { item: last.items, offset: last.offset, lines: line - last.line })
    }

    /// Notes how many members a try has read, and where it has ended.
    pub fn tried(&mut self, members: u64, offset: u64) {
        self.pause =
            if members >= WORTHWHILE { 0 } else { (2 * self.pause).clamp(FIRST_PAUSE, LONGEST_PAUSE) };
        (self.last, self.next_try) = (None, offset + self.pause);
    }
}
