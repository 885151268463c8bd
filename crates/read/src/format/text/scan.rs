//! Reads a chunk whose records are lines: plain lines, delimited text and JSON Lines.
//!
//! The plain idea is to parse each line and hand its fields to the assembler. It departs from that twice:
//!
//! 1. Most files have one width throughout, so a parsed line may start a [`RegularRun`], which needs no copy.
//! 2. Where widths vary, a shortcut reads the ordinary lines and leaves the others to the parser.

use std::ops::Range;

use sudoku_audit_core::Size;

use super::newline::Newline;
use super::run::RegularRun;
use crate::format::piece::Pace;
use crate::format::reader::{HOLE, MAX_RECORD};
use crate::prefetch::prefetch_ahead;
use crate::record::{Assembler, Position, has_hole};
use crate::search::byte_set;

/// After a wrong guess at a run, up to this many lines are parsed before the next.
const MAX_PAUSE: usize = 1024;
/// The copies of this many lines are still in the cache when they are checked.
const CACHED_LINES: u64 = 256;
/// The bytes that a shortcut needs ahead of it. The last lines of a chunk go to the full parser.
pub(in crate::format) const WINDOW: usize = 512;
pub(in crate::format) const TOO_LONG: &str = "the line is longer than the limit of 1 MiB";
pub(super) const SECOND_GRID: &str =
    "a second grid is on the line; give it a line of its own, or name its column with --solution-column";
pub(super) const THIRD_GRID: &str =
    "the line has a grid besides its puzzle and its solution; give it a line of its own";
/// What may end the grid on a plain line.
pub(super) const SEPARATORS: [u8; 9] = *b" \t\r\x0b\x0c,;:|";

#[inline]
pub(super) fn is_separator(byte: u8) -> bool {
    (const { &byte_set(&SEPARATORS) })[usize::from(byte)]
}

/// Whether a line with this first byte is surely no comment, and has nothing to trim. Grids start with a
/// digit or a blank at random, so both must take the same branches, or those would be mispredicted.
#[inline]
pub(super) fn starts_plainly(first: u8) -> bool {
    (b'-'..=b'~').contains(&first) && first != b'/' && first != b'`'
}

/// Why a line is a ruined record by itself, which no parser gets to see.
#[inline]
pub(super) fn why_unreadable(line: &[u8]) -> Option<&'static str> {
    if line.len() > MAX_RECORD { Some(TOO_LONG) } else { has_hole(line).then_some(HOLE) }
}

/// Where a line starts in its chunk.
#[derive(Clone, Copy)]
pub(in crate::format) struct LineStart {
    number: u64,
    offset: usize,
}

impl LineStart {
    #[inline(always)]
    pub fn position(self, len: usize) -> Position {
        Position { line: self.number, span: self.offset..self.offset + len }
    }
}

/// The line that a parser is asked to read. One that reads on over line ends updates it.
pub(in crate::format) struct Line<'a> {
    pub(super) text: &'a [u8],
    number: u64,
    pub(super) start: usize,
    pub(super) end: Range<usize>,
    pub(super) extra_lines: u64,
}

impl<'a> Line<'a> {
    #[inline]
    pub fn content(&self) -> &'a [u8] {
        &self.text[self.start..self.end.start]
    }

    #[inline]
    pub fn position(&self) -> Position {
        let is_too_long = self.end.start - self.start > MAX_RECORD;
        Position {
            line: self.number,
            span: self.start..if is_too_long { self.start + MAX_RECORD } else { self.end.end },
        }
    }
}

pub(in crate::format) struct LineScanner {
    newline: Newline,
    /// A shorter run of regular lines is parsed like any others.
    least_run: usize,
    longest_run: usize,
    /// Whether the checks take so little time that the cache matters more to them than long batches.
    is_light: bool,
}

impl LineScanner {
    pub fn new(newline: Newline, Pace { least_run, longest_run, is_bounded, .. }: Pace) -> LineScanner {
        LineScanner { newline, least_run, longest_run, is_light: !is_bounded }
    }

    /// `shortcut` adds an ordinary line's record and gives the line's length, or declines. `read` adds or
    /// skips any line.
    pub fn scan(
        &self,
        text: &[u8],
        assembler: &mut Assembler<'_>,
        shortcut: impl Fn(&[u8; WINDOW], LineStart, &mut Assembler<'_>) -> Option<usize>,
        mut read: impl FnMut(&mut Line<'_>, &mut Assembler<'_>),
    ) {
        let has_runs = self.newline == Newline::Lf && RegularRun::suits(assembler.schema());
        let has_shortcut = self.newline == Newline::Lf && assembler.size() == Size::Nine;
        let mut run = RegularRun::new(assembler, self.longest_run);
        let mut next = LineStart { number: 1, offset: 0 };
        let (mut pause, mut next_pause) = (0, 1);
        while next.offset < text.len() {
            let this @ LineStart { number, offset: start } = next;
            prefetch_ahead(text, start);
            let window = text[start..].first_chunk().filter(|_| has_shortcut);
            next = match window.and_then(|window| shortcut(window, this, assembler)) {
                Some(len) => LineStart { number: number + 1, offset: start + len },
                None => {
                    let end = self.newline.end_of_line(text, start);
                    let mut line = Line { text, number, start, end, extra_lines: 0 };
                    let content = line.content();
                    if let Some(why) = why_unreadable(content) {
                        assembler.ruined(line.position(), why, &content[..content.len().min(MAX_RECORD)]);
                    } else {
                        read(&mut line, assembler);
                    }
                    LineStart { number: number + 1 + line.extra_lines, offset: line.end.end }
                }
            };

            if number % CACHED_LINES == 0 && self.is_light {
                assembler.flush();
            }
            if pause > 0 {
                pause -= 1;
            } else if has_runs && next.number == number + 1 && run.learn(&text[start..next.offset], assembler)
            {
                let found_run = self.follow(&mut run, text, &mut next, assembler);
                (pause, next_pause) =
                    if found_run { (0, 1) } else { (next_pause, MAX_PAUSE.min(2 * next_pause)) };
            }
        }
        assembler.set_lines(next.number - 1);
    }

    /// Passes on the lines from `next` on that have the run's shape, and says whether there were enough.
    #[inline]
    fn follow(
        &self,
        run: &mut RegularRun,
        text: &[u8],
        next: &mut LineStart,
        assembler: &mut Assembler<'_>,
    ) -> bool {
        let mut count = run.measure(&text[next.offset..]);
        let found_run = count >= self.least_run;
        while count >= self.least_run {
            run.pass_on(text, next.position(run.width()), count, assembler);
            *next =
                LineStart { number: next.number + count as u64, offset: next.offset + count * run.width() };
            count = if count == self.longest_run { run.measure(&text[next.offset..]) } else { 0 };
        }
        found_run
    }
}
