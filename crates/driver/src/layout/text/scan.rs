//! Reads a chunk whose records are lines: plain lines, delimited text and JSON Lines.
//!
//! The plain idea is to parse each line and copy its grids into a table. But most files have one
//! width throughout, so after a line is parsed, the lines below are presumed to have its *shape* and
//! are checked where they lie. The presumption is proved as it goes. A line whose bytes outside the
//! grids equal the parsed line's, and whose grids are all cells, would parse the same way.

use std::ops::Range;

use sudoku_audit_core::{Batch, Kernel, Size, Verdict};

use super::delimited::Delimited;
use super::lines::Lines;
use super::newline::Newline;
use super::quick::Quick;
use super::quotes::Dialect;
use super::{MAX_RECORD, json};
use crate::layout::records::{Row, Rows};
use crate::layout::{Extent, Field, Records, Schema, Stored, Table};
use crate::prefetch::prefetch;

/// Lines are presumed regular this many at a time: few enough that the kernel has prefetched them all.
const BLOCK: usize = 64;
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

/// Eight bytes of a line, and the part of them that lies outside the grids.
struct Probe {
    offset: usize,
    mask: u64,
    value: u64,
}

impl Probe {
    #[inline]
    fn load(line: &[u8], offset: usize) -> u64 {
        line[offset..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes))
    }

    /// How many lines at the start of `text` have these bytes, up to `most`.
    #[inline]
    fn matches(&self, text: &[u8], width: usize, most: usize) -> usize {
        let difference =
            |lines: &[u8], nth: usize| Probe::load(lines, nth * width + self.offset) ^ self.value;
        let mut rest = &text[..text.len().min(most * width)];
        let mut count = 0;
        // Four lines to a step, or the loop would cost more than the loads.
        while let Some((four, after)) = rest.split_at_checked(4 * width)
            && (0..4).fold(0, |any, nth| any | difference(four, nth)) & self.mask == 0
        {
            (rest, count) = (after, count + 4);
        }
        while let Some((line, after)) = rest.split_at_checked(width)
            && difference(line, 0) & self.mask == 0
        {
            (rest, count) = (after, count + 1);
        }
        count
    }
}

/// The shape of a line, and the verdicts on the lines that were last found to have it.
struct Run {
    schema: Schema,
    kernel: Kernel,
    width: usize,
    /// Where the puzzle starts, and then the solution if there is one.
    grids: Vec<usize>,
    probes: Vec<Probe>,
    verdicts: [Vec<Verdict>; 2],
}

impl Run {
    const MAX_FRAME: usize = 96;

    fn new(schema: Schema, kernel: Kernel, longest: usize) -> Run {
        Run {
            schema,
            kernel,
            width: 0,
            grids: Vec::new(),
            probes: Vec::new(),
            verdicts: [(); 2].map(|()| vec![Verdict::default(); longest]),
        }
    }

    /// Takes the shape of the line that the table has just read, if it has one.
    fn learn(&mut self, line: &[u8], table: &Table) -> bool {
        let (cells, count) = (self.schema.size.cells(), 1 + usize::from(self.schema.solution != Stored::No));
        let addresses = [table.puzzles.last_address, table.solutions.last_address];
        self.grids.clear();
        self.grids
            .extend(addresses[..count].iter().map(|address| address.wrapping_sub(line.as_ptr().addr())));
        if !line.ends_with(b"\n")
            || line.len() > count * cells + Run::MAX_FRAME
            || self.grids.iter().any(|&start| start >= line.len().saturating_sub(cells))
        {
            return false;
        }
        self.width = line.len();
        self.probes.clear();
        let grid_at = |at: usize| self.grids.iter().find(|&&start| (start..start + cells).contains(&at));
        let mut at = 0;
        while at < line.len() {
            if let Some(start) = grid_at(at) {
                at = start + cells;
                continue;
            }
            let offset = at.min(line.len() - 8);
            let mask =
                (0..8).filter(|byte| grid_at(offset + byte).is_none()).map(|byte| 0xff << (8 * byte)).sum();
            self.probes.push(Probe { offset, mask, value: Probe::load(line, offset) & mask });
            at = offset + 8;
        }
        true
    }

    /// How many lines at the start of `text` have the shape, up to a full batch.
    fn measure(&mut self, text: &[u8]) -> usize {
        let Schema { size, symbols, .. } = self.schema;
        let mut count = 0;
        loop {
            let block = &text[count * self.width..];
            let most = BLOCK.min(self.verdicts[0].len() - count);
            let mut regular =
                self.probes.iter().fold(most, |most, probe| probe.matches(block, self.width, most));
            if regular == 0 {
                return count;
            }
            for (&start, verdicts) in self.grids.iter().zip(&mut self.verdicts) {
                let verdicts = &mut verdicts[count..count + regular];
                self.kernel.check(
                    Batch::strided(&block[start..], self.width, size, symbols).take(regular),
                    verdicts,
                );
                if verdicts.iter().fold(false, |any, verdict| any | verdict.is_malformed()) {
                    regular = verdicts.iter().take_while(|verdict| !verdict.is_malformed()).count();
                }
            }
            count += regular;
            if regular < BLOCK {
                return count;
            }
        }
    }

    fn records<'a>(&'a self, text: &'a [u8], first: Row, count: usize) -> Records<'a> {
        let field = |nth: usize| {
            let bytes = &text[first.span.start + self.grids[nth]..];
            let grids = Batch::strided(bytes, self.width, self.schema.size, self.schema.symbols).take(count);
            Field::regular(grids, &self.verdicts[nth][..count])
        };
        let (puzzles, solutions) = (field(0), (self.grids.len() > 1).then(|| field(1)));
        Records { schema: self.schema, puzzles, solutions, clues: &[], rows: Rows::Regular(first), text }
    }
}
