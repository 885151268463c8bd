//! Cuts text into chunks of whole records, reading as little of it as it can.

use super::dialect::{Closing, Dialect, MAX_CONTINUATION};
use super::newline::Newline;
use super::pairs::PairStarts;
use super::scan::why_unreadable;
use crate::format::piece::Pace;
use crate::format::reader::MAX_RECORD;
use crate::problem::Result;
use crate::source::{Chunk, Feed};

/// Enough of a line to show that it is too long, whatever its line end.
const OVERLONG: usize = MAX_RECORD + 3;
/// The bytes in which a line end is looked for at first. Only a very long line needs more.
const FIRST_PROBE: usize = 2048;
/// A line that is too long is passed over in steps of this size.
const SKIP_STEP: usize = 256 << 10;

pub(super) struct Splitter<'a> {
    feed: Feed<'a>,
    newline: Newline,
    /// Present where a quoted field can hold a line end.
    dialect: Option<Dialect>,
    /// Present where each puzzle has its solution below it, and must not be cut from it.
    pub pairs: Option<PairStarts>,
    pace: Pace,
    /// The bytes of all chunks so far.
    taken: usize,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    AtRecord,
    /// The last chunk ended with the start of a line too long to hold.
    InLongLine,
    /// Only a read error, if there was one, is still to be reported.
    Exhausted,
    Done,
}

impl<'a> Splitter<'a> {
    pub fn new(feed: Feed<'a>, newline: Newline, dialect: Option<Dialect>, pace: Pace) -> Splitter<'a> {
        let pace = if feed.is_mapped() { pace } else { pace.copied() };
        Splitter { feed, newline, dialect, pairs: None, pace, taken: 0, state: State::AtRecord }
    }

    /// The length of the next chunk, and the state after it.
    fn cut(&mut self) -> (usize, State) {
        // A stream may end at any time, so all that is known of its length is what has come.
        let target = self.pace.chunk_of(self.feed.remaining().unwrap_or(self.taken));
        let dialect = self.dialect;
        let is_outside_quotes = |after: &[u8]| dialect.is_none_or(|it| it.closing(after) == Closing::Never);
        for probe in [FIRST_PROBE, OVERLONG + 2] {
            let window = self.feed.probe(target..target + probe);
            match self.newline.find(window).filter(|end| end.end < window.len()) {
                Some(end) if is_outside_quotes(&window[end.end..]) => {
                    return (target + end.end, State::AtRecord);
                }
                Some(_) => break,
                None if window.len() < probe => {
                    return (self.remainder(target + probe), State::Exhausted);
                }
                None => {}
            }
        }
        self.cut_by_parsing(target)
    }

    /// The bytes from the line at `start` to the next that starts a pair, or to the end of the input. Where no puzzle
    /// comes for a megabyte, it gives up.
    fn up_to_next_pair(&mut self, start: usize) -> usize {
        let Some(pairs) = &self.pairs else { return 0 };
        let newline = self.newline;
        for probe in [FIRST_PROBE, OVERLONG] {
            let window = self.feed.probe(start..start + probe);
            let whole_lines = || newline.lines(window).take_while(|(_, end)| end.end < window.len());
            let next = whole_lines().find(|(at, end)| pairs.includes(&window[*at..end.start]));
            match next {
                Some((at, _)) => return at,
                None if window.len() < probe => {
                    self.state = State::Exhausted;
                    return self.remainder(start + probe).saturating_sub(start);
                }
                None => {}
            }
        }
        0
    }

    /// The rest of an input that is shorter than `bound`, less a last line that an error cut off.
    fn remainder(&mut self, bound: usize) -> usize {
        if let Some(len) = self.feed.remaining() {
            return len;
        }
        let (newline, is_whole) = (self.newline, self.feed.failure().is_ok());
        let rest = self.feed.peek(0..bound);
        let whole_lines = || {
            newline
                .lines(rest)
                .map(|(_, end)| end)
                .filter(|end| !end.is_empty())
                .last()
                .map_or(0, |end| end.end)
        };
        if is_whole { rest.len() } else { whole_lines() }
    }

    /// The slow way, where looking ahead from the target does not show a safe place.
    fn cut_by_parsing(&mut self, target: usize) -> (usize, State) {
        let bound = target + 2 * OVERLONG + MAX_CONTINUATION;
        let text = self.feed.peek(0..bound);
        let (mut at, mut fields) = (0, Vec::new());
        while at <= target {
            let mut end = self.newline.end_of_line(text, at);
            let line = &text[at..end.start];
            // A quote counts only where the parser would see it, or the two would pair later ones differently.
            if let Some(dialect) = self.dialect
                && why_unreadable(line).is_none()
                && let Some(first) = dialect.first_field(line)
            {
                end = dialect.split(text, at + first, end, &mut fields).line_end;
            }
            if end.end == text.len() && text.len() < bound {
                return (self.remainder(bound), State::Exhausted);
            }
            if end.end == text.len() {
                return (bound - 2, State::InLongLine);
            }
            at = end.end;
        }
        (at, State::AtRecord)
    }

    fn skip_line(&mut self) -> State {
        loop {
            let window = self.feed.peek(0..SKIP_STEP);
            let (len, end) = (window.len(), self.newline.find(window));
            match end {
                Some(end) if end.end < SKIP_STEP => {
                    self.feed.skip(end.end);
                    return State::AtRecord;
                }
                _ if len < SKIP_STEP => return State::Exhausted,
                // The last bytes stay, since they may be half of a CRLF.
                _ => self.feed.skip(len - 2),
            }
        }
    }
}

impl Iterator for Splitter<'_> {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        if self.state == State::InLongLine {
            self.state = self.skip_line();
        }
        if self.state == State::AtRecord {
            let (mut len, state) = self.cut();
            self.state = state;
            if self.state == State::AtRecord {
                len += self.up_to_next_pair(len);
            }
            self.taken = self.taken.saturating_add(len);
            if len > 0 {
                return Some(Ok(self.feed.take(len)));
            }
        }
        let was_exhausted = std::mem::replace(&mut self.state, State::Done) == State::Exhausted;
        self.feed.failure().err().filter(|_| was_exhausted).map(Err)
    }
}
