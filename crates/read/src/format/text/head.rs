//! The first whole lines of some text, from which its layout is recognised.

use std::ops::Range;

use super::newline::Newline;
use crate::format::reader::MAX_RECORD;
use crate::hints::Hints;
use crate::infer::SAMPLE_ROWS;
use crate::problem::Result;
use crate::record::{Likeness, cells, likeness_in_any_size};
use crate::source::Feed;

/// The bytes of the small sample and of the large one. [`SAMPLE_ROWS`] limits their lines.
pub(in crate::format) const SAMPLE_BYTES: [usize; 2] = [128 << 10, 4 << 20];

pub(in crate::format) struct SampledLine<'a> {
    /// Without the white space around it.
    pub text: &'a [u8],
    pub(super) start: usize,
    pub(super) end: Range<usize>,
}

pub(in crate::format) struct Head<'a> {
    /// All the bytes that were looked at. They may end within a line.
    pub bytes: &'a [u8],
    pub(super) newline: Newline,
    /// The lines that are neither empty nor comments.
    pub content: Vec<SampledLine<'a>>,
    /// The last comment above them, which is how NumPy writes a header.
    pub(super) comment_above: Option<SampledLine<'a>>,
    /// Where the whole lines end.
    pub(super) len: usize,
    /// Whether there is no larger sample.
    pub is_last: bool,
}

impl<'a> Head<'a> {
    /// The sample in `bytes`, which were read for the `nth` of [`SAMPLE_BYTES`].
    pub fn of(bytes: &'a [u8], nth: usize) -> Head<'a> {
        let (newline, is_whole) = (Newline::of(bytes), bytes.len() < SAMPLE_BYTES[nth]);
        let mut content = Vec::new();
        let mut comment_above = None;
        let mut len = 0;
        for (start, end) in newline.lines(bytes) {
            let may_go_on = end.end == bytes.len() && !is_whole && end.start - start <= MAX_RECORD;
            if content.len() == SAMPLE_ROWS[nth] || may_go_on {
                break;
            }
            len = end.end;
            let line = SampledLine { text: cells::trim(&bytes[start..end.start]), start, end };
            if is_comment(line.text) {
                if content.is_empty() {
                    comment_above = Some(line);
                }
            } else if !line.text.is_empty() {
                content.push(line);
            }
        }
        let is_last = nth + 1 == SAMPLE_BYTES.len() || (is_whole && len == bytes.len());
        Head { bytes, newline, content, comment_above, len, is_last }
    }

    pub(super) fn whole_lines(&self) -> &'a [u8] {
        &self.bytes[..self.len]
    }
}

/// A line such as `#17,<grid>` or `#17 <grid>` is a numbered record, whatever the delimiter turns out to be.
fn is_comment(line: &[u8]) -> bool {
    let has_fields =
        || line.get(1).is_some_and(u8::is_ascii_digit) || line.iter().any(|byte| b",;\t".contains(byte));
    cells::is_remark(line) && !(has_fields() && likeness_in_any_size(line) >= Likeness::Part)
}

/// Shows `recognise` a larger sample each time that it answers `None`. It must decide on the last one.
pub(in crate::format) fn recognise<T>(
    feed: &mut Feed<'_>,
    hints: &Hints,
    recognise: impl Fn(&Head<'_>, &Hints) -> Result<Option<T>>,
) -> Result<(T, Newline)> {
    let found = hints.apply(|hints| {
        let mut nth = 0;
        loop {
            let head = Head::of(feed.peek(0..SAMPLE_BYTES[nth]), nth);
            if let Some(found) = recognise(&head, hints)? {
                return Ok((found, head.newline));
            }
            nth += 1;
        }
    });
    // What was cut short cannot be expected to make sense.
    found.or_else(|problem| feed.failure().and(Err(problem)))
}
