//! Line ends.

use std::ops::Range;

/// The line ends of this much text decide which kind a file has.
const SAMPLE: usize = 32 << 10;
/// Bare CRs end lines if there is more than one for this many LFs. Fewer are damage.
const FEEDS_FOR_EACH_CR: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::format) enum Newline {
    /// LF or CRLF. A stray CR is damage within its line, and leaves line numbers alone.
    Lf,
    /// Also a bare CR.
    Any,
}

impl Newline {
    pub fn of(sample: &[u8]) -> Newline {
        let sample = &sample[..sample.len().min(SAMPLE)];
        let ends_line = |&at: &usize| !matches!(sample.get(at + 1), Some(b'\n' | b'\r'));
        let bare = memchr::memchr_iter(b'\r', sample).filter(ends_line).count();
        let feeds = memchr::memchr_iter(b'\n', sample).count();
        if bare > 0 && (feeds == 0 || (bare > 1 && bare * FEEDS_FOR_EACH_CR > feeds)) {
            Newline::Any
        } else {
            Newline::Lf
        }
    }

    /// Where the first line end in `text` lies.
    #[inline]
    pub fn find(self, text: &[u8]) -> Option<Range<usize>> {
        match self {
            Newline::Lf => memchr::memchr(b'\n', text)
                .map(|at| at - usize::from(at > 0 && text[at - 1] == b'\r')..at + 1),
            Newline::Any => memchr::memchr2(b'\n', b'\r', text)
                .map(|at| at..at + 1 + usize::from(text[at..].starts_with(b"\r\n"))),
        }
    }

    /// The end of the line that has `start` in it. The last line's may be empty.
    #[inline]
    pub fn end_of_line(self, text: &[u8], start: usize) -> Range<usize> {
        self.find(&text[start..]).map_or(text.len()..text.len(), |end| start + end.start..start + end.end)
    }

    /// Each line as its start and its line end.
    pub fn lines(self, text: &[u8]) -> impl Iterator<Item = (usize, Range<usize>)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let (start, end) = (next, (next < text.len()).then(|| self.end_of_line(text, next))?);
            next = end.end;
            Some((start, end))
        })
    }
}
