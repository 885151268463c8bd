//! Grids written a row to a line, with or without titles, rules and delimiters.
//!
//! Rows that follow each other are a run. A run of a grid's rows is a record. Shorter runs are joined
//! where they add up to one grid, so that a fault costs the grid that has it and shifts no other.

use std::mem;

use super::newline::Newline;
use super::rows::{LineKind, Style};
use super::scan::TOO_LONG;
use super::sections::Sections;
use super::split::Splitter;
use super::titles::Titles;
use super::{lines, preamble};
use crate::format::reader::MAX_RECORD;
use crate::problem::Result;
use crate::record::{Assembler, Position, Skip, cells};
use crate::stated::{Stated, Statement};
use crate::words::{counted, quoted};

pub(super) fn parse(
    style: Style,
    chunks: Splitter<'_>,
    newline: Newline,
    assembler: &mut Assembler<'_>,
) -> Result<()> {
    let (mut reader, mut scratch, mut unended) = (BlockReader::new(style), Vec::new(), Vec::new());
    for chunk in chunks {
        chunk?.with_bytes(&mut scratch, |text| {
            for (start, end) in newline.lines(text) {
                reader.line(&text[start..end.start], assembler);
                if end.is_empty() {
                    unended = text[start..].to_vec();
                }
            }
        })?;
        if !assembler.is_wanted() {
            break;
        }
    }
    // What is left of a row belongs to a grid that is short of rows, if there is one.
    let lost = reader.titles.meet_end(&unended, &style).filter(|_| reader.held.rows == 0);
    reader.finish(assembler);
    lost.into_iter().for_each(|lost| lost.report(assembler));
    Ok(())
}

pub(super) fn is_bare_delimiters(line: &[u8]) -> bool {
    !line.is_empty() && line.iter().all(|byte| b",;\t".contains(byte))
}

/// Some rows of one grid.
#[derive(Default)]
struct Block {
    first_line: u64,
    rows: usize,
    cells: Vec<u8>,
    /// Its first fault.
    damage: Option<String>,
    stated: Stated,
}

impl Block {
    /// Makes it a record, and leaves it empty.
    fn end(&mut self, assembler: &mut Assembler<'_>) {
        let (position, side) = (Position::line(self.first_line), assembler.size().side());
        if self.rows == 0 {
            self.damage = None;
            return;
        }
        assembler.state(self.stated);
        match (mem::take(&mut self.rows), self.damage.take()) {
            (_, Some(damage)) => assembler.ruined(position, damage, &self.cells),
            (rows, None) if rows == side => assembler.gathered(position, &self.cells),
            (rows, None) => {
                let why = format!("the grid has {} of {side}", counted(rows as u64, "row"));
                assembler.ruined(position, why, &self.cells);
            }
        }
        self.cells.clear();
    }
}

/// What stands between two runs.
#[derive(Clone, Copy)]
enum Joint {
    Comments,
    /// One line, by its number.
    Gap(u64),
    Title(u64),
    /// More than one gap or title.
    Break,
}

pub(super) struct BlockReader {
    style: Style,
    line: u64,
    /// The short runs before this one, which it may complete.
    held: Block,
    /// What stands between those and this one.
    joint: Joint,
    /// The rows of this run that are no whole grid yet.
    run: Block,
    /// The last whole grid of this run. It waits, since a single row after it would be one row too many.
    whole: Block,
    /// Whether some grid has followed another directly, and whether some has not.
    has_adjoining_grids: bool,
    has_parted_grids: bool,
    /// Whether the last line completed a grid.
    has_just_ended: bool,
    titles: Titles,
    sections: Sections,
}

impl BlockReader {
    pub fn new(style: Style) -> BlockReader {
        let (held, run, whole) = Default::default();
        BlockReader {
            style,
            line: 0,
            held,
            joint: Joint::Break,
            run,
            whole,
            has_adjoining_grids: false,
            has_parted_grids: false,
            has_just_ended: false,
            titles: Titles::default(),
            sections: Sections::default(),
        }
    }

    pub fn is_delimiter_gap(&self, line: &[u8]) -> bool {
        self.has_just_ended && self.style.has_delimiter_gaps && is_bare_delimiters(line)
    }

    pub fn line(&mut self, line: &[u8], assembler: &mut Assembler<'_>) {
        self.line += 1;
        let position = Position::line(self.line);
        if line.len() > MAX_RECORD {
            self.finish(assembler);
            return assembler.ruined(position, TOO_LONG, &line[..MAX_RECORD]);
        }
        if self.style.opening_lines > 0 && preamble::numbers(cells::trim(line)).is_some() {
            self.style.opening_lines -= 1;
            return assembler.skip(position, Skip::Title, line);
        }
        let is_gap = self.is_delimiter_gap(line);
        let kind = if is_gap { LineKind::Gap } else { self.style.classify(line, &mut self.run.cells) };
        self.has_just_ended = false;
        match kind {
            LineKind::Row | LineKind::DamagedRow | LineKind::Grid => self.titles.meet_grid(),
            LineKind::Gap | LineKind::Comment => self.titles.meet_gap(),
            LineKind::Title | LineKind::Rule => {}
        }
        let why = match kind {
            LineKind::Row | LineKind::DamagedRow | LineKind::Title
                if mem::take(&mut self.style.has_header) =>
            {
                self.run.cells.clear();
                Skip::Header
            }
            LineKind::Row => return self.add_row(assembler),
            LineKind::DamagedRow => {
                let side = assembler.size().side();
                let why = || format!("line {} is not a row of {side} cells: {}", self.line, quoted(line));
                self.run.damage.get_or_insert_with(why);
                self.run.cells.extend_from_slice(cells::trim(line));
                return self.add_row(assembler);
            }
            LineKind::Grid => {
                self.finish(assembler);
                assembler.state(self.sections.meet_grid());
                return lines::read(line, position, None, assembler);
            }
            LineKind::Rule => Skip::Spacing,
            LineKind::Gap => {
                self.end_run(Joint::Gap(self.line), assembler);
                Skip::Spacing
            }
            LineKind::Comment => {
                self.end_run(Joint::Comments, assembler);
                Skip::Comment
            }
            LineKind::Title => {
                self.end_run(Joint::Title(self.line), assembler);
                if let Some(lost) = self.titles.meet_title(line, self.line, &self.style) {
                    self.held.end(assembler);
                    lost.report(assembler);
                }
                Skip::Title
            }
        };
        if matches!(why, Skip::Title | Skip::Comment) {
            let (title, ignored) = (cells::trim(line), &assembler.schema().ignored);
            self.sections.meet_title(
                title,
                assembler.left_out().take_words(title, Statement::of_title(title), ignored),
            );
        }
        assembler.skip_known(position, why, line);
    }

    fn add_row(&mut self, assembler: &mut Assembler<'_>) {
        if self.run.rows == 0 {
            (self.run.first_line, self.run.stated) = (self.line, self.sections.meet_grid());
        }
        self.run.rows += 1;
        self.has_just_ended = self.run.rows == assembler.size().side();
        if self.has_just_ended {
            self.has_adjoining_grids |= self.whole.rows > 0;
            self.held.end(assembler);
            self.whole.end(assembler);
            mem::swap(&mut self.whole, &mut self.run);
        }
    }

    /// Joins a short run to those held before it if it fits, and notes what follows it.
    fn end_run(&mut self, next: Joint, assembler: &mut Assembler<'_>) {
        if self.whole.rows > 0 {
            // A single row after a grid is its own, and one too many. But if no gap has parted any grids,
            // a row at the very end may as well be the start of a grid that was cut off.
            let is_parted = !matches!(next, Joint::Break) || self.has_parted_grids;
            if self.run.rows == 1 && self.run.damage.is_none() && is_parted && !self.has_adjoining_grids {
                self.whole.rows += mem::take(&mut self.run.rows);
                self.whole.cells.append(&mut self.run.cells);
            }
            self.has_parted_grids = true;
            self.whole.end(assembler);
        }
        if self.run.rows == 0 {
            self.joint = match (self.joint, next) {
                (Joint::Comments, other) | (other, Joint::Comments) => other,
                _ => Joint::Break,
            };
            return;
        }
        let (size, rows) = (assembler.size(), self.held.rows + self.run.rows);
        // A gap within a band of boxes, or a title where just one row is lacking, is taken for a ruined row.
        // `usize::MAX` rows never fit, and so keep the runs apart.
        let (rows, ruined_line) = match mem::replace(&mut self.joint, next) {
            _ if self.held.rows == 0 => (usize::MAX, None),
            Joint::Comments => (rows, None),
            Joint::Gap(line) => {
                (rows, Some(line).filter(|_| !self.held.rows.is_multiple_of(size.box_height())))
            }
            Joint::Title(line) if rows + 1 == size.side() => (rows + 1, Some(line)),
            Joint::Title(_) | Joint::Break => (usize::MAX, None),
        };
        if rows > size.side() {
            self.held.end(assembler);
            return mem::swap(&mut self.held, &mut self.run);
        }
        let ruined = ruined_line.map(|line| format!("line {line} is not a row of {} cells", size.side()));
        self.held.damage = self.held.damage.take().or(ruined).or(self.run.damage.take());
        self.held.cells.append(&mut self.run.cells);
        (self.held.rows, self.run.rows) = (rows, 0);
        if rows == size.side() {
            self.held.end(assembler);
        }
    }

    pub fn finish(&mut self, assembler: &mut Assembler<'_>) {
        self.end_run(Joint::Break, assembler);
        self.held.end(assembler);
    }
}
