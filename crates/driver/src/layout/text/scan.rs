//! Reads a chunk whose records are lines: plain lines, delimited text and JSON Lines.
//!
//! The plain idea is to parse each line and copy its grids into a table. It departs from that twice:
//!
//! - Most files have one width throughout, so a parsed line may start a [`Run`], which needs no copy.
//! - Where widths vary, a shortcut reads the ordinary lines and leaves the others to the parser.

use std::ops::Range;

use sudoku_audit_core::{Kernel, Size};

use super::delimited::Delimited;
use super::lines::Lines;
use super::newline::Newline;
use super::quick::Quick;
use super::quotes::Dialect;
use super::run::Run;
use super::{MAX_RECORD, json};
use crate::layout::records::Row;
use crate::layout::{Extent, Records, Table};
use crate::prefetch::prefetch;

/// After a wrong guess, up to this many lines are parsed before the next.
const MAX_PAUSE: usize = 1024;
/// The bytes that a shortcut needs ahead of it. The last lines of a chunk go to the full parser.
pub(super) const WINDOW: usize = 512;
pub(super) const TOO_LONG: &str = "the line is longer than the limit of 1 MiB";

#[derive(Debug, PartialEq)]
pub(super) enum Syntax {
    Lines(Lines),
    Delimited(Delimited),
    Json(json::Keys),
}

impl Syntax {
    pub fn dialect(&self) -> Option<Dialect> {
        match self {
            Syntax::Delimited(delimited) => Some(delimited.dialect),
            _ => None,
        }
    }
}

/// The line that a syntax is asked to read. One that reads on over line ends updates it.
pub(super) struct Line<'a> {
    pub text: &'a [u8],
    pub start: usize,
    pub end: Range<usize>,
    pub extra_lines: u64,
}

impl<'a> Line<'a> {
    #[inline]
    pub fn content(&self) -> &'a [u8] {
        &self.text[self.start..self.end.start]
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Scanner {
    pub(super) syntax: Syntax,
    pub(super) newline: Newline,
    /// A shorter run of regular lines is parsed like any others.
    pub(super) least_run: usize,
    pub(super) longest_run: usize,
}

impl Scanner {
    pub fn scan(
        &self,
        text: &[u8],
        kernel: Kernel,
        table: &mut Table,
        take: &mut dyn FnMut(&Records<'_>),
    ) -> Extent {
        match &self.syntax {
            Syntax::Lines(lines) => self.scan_with(
                text,
                kernel,
                table,
                take,
                |window, table| Quick::FOR_LINES.read(window, table),
                |line, table| lines.read(line.content(), table),
            ),
            Syntax::Json(keys) => {
                let template = json::Template::learn(keys, &text[..text.len().min(WINDOW)]);
                self.scan_with(
                    text,
                    kernel,
                    table,
                    take,
                    |window, table| template.as_ref()?.read(window, table),
                    |line, table| keys.read_line(line.content(), table),
                )
            }
            Syntax::Delimited(delimited) => {
                let (quick, mut fields) =
                    (Quick::for_columns(delimited.dialect.delimiter, &delimited.roles), Vec::new());
                self.scan_with(
                    text,
                    kernel,
                    table,
                    take,
                    |window, table| quick.as_ref()?.read(window, table),
                    |line, table| delimited.read(line, &mut fields, table),
                )
            }
        }
    }

    /// `shortcut` adds an ordinary line's record to the table and gives the line's length, or declines.
    /// `read` adds any line's record, or returns false to skip the line.
    fn scan_with(
        &self,
        text: &[u8],
        kernel: Kernel,
        table: &mut Table,
        take: &mut dyn FnMut(&Records<'_>),
        shortcut: impl Fn(&[u8; WINDOW], &mut Table) -> Option<usize>,
        mut read: impl FnMut(&mut Line<'_>, &mut Table) -> bool,
    ) -> Extent {
        let has_shapes = self.newline == Newline::Lf && !table.schema.has_clues;
        let has_shortcut = self.newline == Newline::Lf && table.schema.size == Size::Nine;
        let mut run = Run::new(table.schema, kernel, self.longest_run);
        let (mut at, mut extent) = (0, Extent::default());
        let (mut pause, mut next_pause) = (0, 1);
        while at < text.len() {
            (0..4).for_each(|line| prefetch(text, at + 4096 + 64 * line));
            let len =
                text[at..].first_chunk().filter(|_| has_shortcut).and_then(|window| shortcut(window, table));
            let mut line = Line { text, start: at, end: at..at + len.unwrap_or(0), extra_lines: 0 };
            let is_record = len.is_some() || {
                line.end = self.newline.end_of_line(text, at);
                let is_too_long = line.content().len() > MAX_RECORD;
                if is_too_long {
                    table.push_malformed(TOO_LONG, &text[at..at + MAX_RECORD]);
                }
                is_too_long || read(&mut line, table)
            };
            let span = at..if line.end.start - at > MAX_RECORD { at + MAX_RECORD } else { line.end.end };
            let first_line = extent.lines + 1;
            at = line.end.end;
            extent.lines += 1 + line.extra_lines;
            if !is_record {
                extent.skipped += 1 + line.extra_lines;
                continue;
            }
            extent.records += 1;
            table.rows.push(Row { line: first_line, skipped: extent.skipped, span: span.clone() });

            if pause > 0 {
                pause -= 1;
            } else if has_shapes && line.extra_lines == 0 && run.learn(&text[span.clone()], table) {
                let mut count = run.measure(&text[at..]);
                (pause, next_pause) =
                    if count < self.least_run { (next_pause, MAX_PAUSE.min(2 * next_pause)) } else { (0, 1) };
                while count >= self.least_run {
                    table.deliver(kernel, text, take);
                    let first =
                        Row { line: extent.lines + 1, skipped: extent.skipped, span: at..at + span.len() };
                    take(&run.records(text, first, count));
                    at += count * span.len();
                    extent += Extent { records: count as u64, lines: count as u64, skipped: 0 };
                    count = if count == self.longest_run { run.measure(&text[at..]) } else { 0 };
                }
            }
            if table.is_full() {
                table.deliver(kernel, text, take);
            }
        }
        table.deliver(kernel, text, take);
        extent
    }
}
