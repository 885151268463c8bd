//! Grids written a row to a line, with or without titles, rules and delimiters.
//!
//! Rows that follow each other are a run. A run of a grid's rows is a record. Shorter runs are joined
//! where they add up to one grid, so that a fault costs the grid that has it and shifts no other.

use std::mem;

use sudoku_audit_core::Size;

use super::drawing::Drawing;
use super::newline::Newline;
use super::rows::{LineKind, Style};
use super::scan::TOO_LONG;
use super::sections::Sections;
use super::split::Splitter;
use super::titles::Titles;
use super::{lines, preamble};
use crate::format::reader::MAX_RECORD;
use crate::problem::Result;
use crate::record::{Assembler, Likeness, Position, Skip, Spelling, cells, likeness};
use crate::stated::{Stated, Statement};
use crate::words::{counted, quoted};

pub(super) fn parse(
    style: Style,
    chunks: Splitter<'_>,
    newline: Newline,
    assembler: &mut Assembler<'_>,
) -> Result<()> {
    let mut reader = BlockReader::new(style);
    let mut scratch = Vec::new();
    // The last line, if it has no line end.
    let mut unended = Vec::new();
    // The drawing of some earlier grid, and how many grids were read without one since the last that had it.
    let (mut drawing, mut misses) = (None::<Drawing>, 0u64);
    for chunk in chunks {
        chunk?.with_bytes(&mut scratch, |text| {
            let (mut start, mut grid_start) = (0, 0);
            while start < text.len() {
                if reader.run.rows == 0 {
                    grid_start = start;
                    if let Some(drawing) = &drawing
                        && let Some(cells) = drawing.cells(&text[start..])
                    {
                        reader.drawn_grid(&cells, drawing.rules, assembler);
                        (start, misses) = (start + drawing.len(), 0);
                        continue;
                    }
                }
                let end = newline.end_of_line(text, start);
                reader.line(&text[start..end.start], assembler);
                if end.is_empty() {
                    unended = text[start..].to_vec();
                }
                start = end.end;
                misses += u64::from(reader.has_just_ended);
                if reader.has_just_ended
                    && misses.is_power_of_two()
                    && reader.has_begun()
                    && newline == Newline::Lf
                {
                    drawing = Drawing::of(&text[grid_start..start], &reader.style).or(drawing.take());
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
    if let Some(lost) = lost {
        lost.report(assembler);
    }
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
                let why = format!("the grid has {} instead of {side}", counted(rows as u64, "row"));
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
    /// The last title that stated no rules and resembled no grid.
    plain_title: Vec<u8>,
    sections: Sections,
}

impl BlockReader {
    pub fn new(style: Style) -> BlockReader {
        BlockReader {
            style,
            line: 0,
            held: Block::default(),
            joint: Joint::Break,
            run: Block::default(),
            whole: Block::default(),
            has_adjoining_grids: false,
            has_parted_grids: false,
            has_just_ended: false,
            titles: Titles::default(),
            plain_title: Vec::new(),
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
        let is_plain_title = self.is_like_plain_title(line);
        let kind = match (is_gap, is_plain_title) {
            (true, _) => LineKind::Gap,
            (_, true) => LineKind::Title,
            _ => self.style.classify(line, &mut self.run.cells),
        };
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
        if is_plain_title {
            self.sections.meet_title(line, Stated::NOTHING);
            return assembler.skip_known(position, Skip::Spacing, line);
        }
        if matches!(why, Skip::Title | Skip::Comment) {
            let (title, ignored) = (cells::trim(line), &assembler.schema().ignored);
            let statement = Statement::of_title(title);
            if why == Skip::Title
                && statement == Statement::NOTHING
                && likeness(line, assembler.size()) < Likeness::Part
            {
                line.clone_into(&mut self.plain_title);
            }
            self.sections.meet_title(title, assembler.left_out().take_words(title, statement, ignored));
        }
        assembler.skip_known(position, why, line);
    }

    /// Whether a line differs from the last plain title only in a number that follows its words, as `Grid 02` does from
    /// `Grid 01`. In a 9×9 grid every digit is a cell, so its value decides nothing.
    #[inline]
    fn is_like_plain_title(&self, line: &[u8]) -> bool {
        let is_alike =
            |(own, known): (&u8, &u8)| own == known || (own.is_ascii_digit() && known.is_ascii_digit());
        line.len() == self.plain_title.len()
            && line.first().is_some_and(u8::is_ascii_alphabetic)
            && line.iter().zip(&self.plain_title).all(is_alike)
            && line.iter().skip_while(|byte| !byte.is_ascii_digit()).all(|byte| !byte.is_ascii_alphabetic())
            && self.style.spelling == Spelling::digits(Size::Nine)
    }

    /// Whether the lines that open the text are over.
    fn has_begun(&self) -> bool {
        self.style.opening_lines == 0 && !self.style.has_header
    }

    /// Does what [`line`](BlockReader::line) would do for the nine rows of a 9×9 grid, and the rules among them.
    fn drawn_grid(&mut self, cells: &[u8; 81], rules: u64, assembler: &mut Assembler<'_>) {
        self.line += 1;
        self.titles.meet_grid();
        self.run.cells.extend_from_slice(cells);
        self.add_row(assembler);
        (0..rules).for_each(|_| assembler.skip_known(Position::NONE, Skip::Spacing, b""));
        (self.line, self.run.rows) = (self.line + rules + 8, 8);
        self.add_row(assembler);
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
            Joint::Gap(line) => (rows, (!self.held.rows.is_multiple_of(size.box_height())).then_some(line)),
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
