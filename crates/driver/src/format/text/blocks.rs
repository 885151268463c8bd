//! Grids written a row to a line, with or without titles, rules and delimiters.
//!
//! Rows that follow each other are a run. A run of a grid's rows is a record. Shorter runs are joined
//! where they add up to one grid, so that a fault costs the grid that has it and shifts no other.

use std::mem;

use sudoku_audit_core::{Grid, Size};

use super::head::{Head, SampledLine};
use super::newline::Newline;
use super::rows::{LineKind, Style};
use super::scan::TOO_LONG;
use super::split::Splitter;
use super::titles::Titles;
use super::{lines, preamble};
use crate::choices::Alphabet;
use crate::detect::{Fill, alphabet_of_cells, alphabet_of_rows};
use crate::format::reader::MAX_RECORD;
use crate::plan::Hints;
use crate::problem::Result;
use crate::record::{
    Assembler, COMMON_SIZES, Position, Records, Schema, Skip, Spelling, assemble, cells, rare_sizes,
};
use crate::words::{counted, quoted};

/// Each style is tried on so many lines.
const TRIED_LINES: usize = 600;
/// With more ruined blocks than this for each whole one, the lines are numbers that fit by chance.
const MALFORMED_FOR_EACH_GRID: usize = 8;

/// The style under which most lines of the sample make whole grids, and its merit on the scale of
/// [`Survey::merit`](crate::detect::Survey::merit): two for a row of a whole grid, one for another row.
/// Then what it makes of each block.
pub(super) fn recognise(head: &Head<'_>, hints: &Hints) -> (Style, usize, Vec<Fill>) {
    let all_lines =
        || head.newline.lines(head.whole_lines()).map(|(start, end)| &head.bytes[start..end.start]);
    let lines: Vec<&[u8]> = all_lines().take(TRIED_LINES).collect();
    let trials = styles(head, &lines, hints).into_iter().map(|style| (Trial::of(style, &lines), style));
    let (trial, mut style) = trials.max_by_key(|(trial, _)| trial.rank()).expect("some size is always open");
    if hints.alphabet.is_none() {
        style.spelling.alphabet = alphabet_of_cells(&trial.cells, style.spelling);
    }
    let has_whole_grids =
        trial.whole_rows / style.spelling.size.side() * MALFORMED_FOR_EACH_GRID > trial.malformed;
    let is_plausible = has_whole_grids || trial.rows * 2 > head.content.len().min(TRIED_LINES);
    let merit = if is_plausible { trial.rows + trial.whole_rows } else { 0 };
    (style, merit * all_lines().count() / lines.len().max(1), trial.fills(style.spelling))
}

/// The number on the first line, unless it is the size or other grids are numbered too.
pub(super) fn announced(head: &Head<'_>, size: Size) -> Option<u64> {
    if let (1.., numbers) = opening(head) {
        return preamble::announced(&numbers, size);
    }
    let is_short = |line: &&SampledLine<'_>| line.text.len() < size.side();
    let numbers =
        head.content.iter().filter(is_short).filter(|line| preamble::count(line.text).is_some()).count();
    let first = preamble::count(head.content.first().filter(is_short)?.text)?;
    (numbers == 1 && first > size.side() as u64).then_some(first)
}

/// How many lines at the start give the count and the size, and their numbers. One number alone does not.
fn opening(head: &Head<'_>) -> (usize, Vec<u64>) {
    let lines: Vec<Vec<u64>> =
        head.content.iter().take(3).map_while(|line| preamble::numbers(line.text)).collect();
    let numbers = lines.concat();
    let has_size = numbers.iter().any(|&number| number <= Size::Sixteen.side() as u64);
    if lines.len() <= 2 && numbers.len() > 1 && has_size { (lines.len(), numbers) } else { (0, Vec::new()) }
}

/// Every style that the lines leave open. On a tie, the later one is likelier.
fn styles(head: &Head<'_>, lines: &[&[u8]], hints: &Hints) -> Vec<Style> {
    let is_lettered =
        hints.alphabet.unwrap_or_else(|| alphabet_of_rows(lines, Size::Nine)) == Alphabet::Letters;
    let has_digit =
        |line: &[u8]| line.iter().any(if is_lettered { u8::is_ascii_alphabetic } else { u8::is_ascii_digit });
    let has = |applies: &dyn Fn(&[u8]) -> bool| lines.iter().any(|line| applies(line));
    let maybe = |is_open: bool| [true, false].into_iter().filter(move |&choice| is_open || !choice);
    let has_inner_empty = |line: &[u8]| {
        let mut fields = line.split(|byte| b",;\t".contains(byte)).rev().skip(1);
        has_digit(line) && fields.any(|field| cells::bare(field).is_empty())
    };
    let has_empty_cells = has(&has_inner_empty);
    let is_numbered = head.content.first().is_some_and(|line| preamble::is_numbering(line.text));

    let (opening_lines, _) = opening(head);
    let asked_size = hints.size.or((hints.alphabet == Some(Alphabet::Hex)).then_some(Size::Sixteen));
    let sizes = rare_sizes().chain(COMMON_SIZES);
    let mut styles = Vec::new();
    for size in sizes.filter(|&size| asked_size.is_none_or(|asked| asked == size)) {
        let spelling =
            Spelling { size, alphabet: hints.alphabet.unwrap_or_else(|| alphabet_of_rows(lines, size)) };
        for has_dash_rows in maybe(has(&|line| line.contains(&b'-') && has_digit(line))) {
            for has_delimiter_gaps in maybe(has(&is_bare_delimiters)) {
                let headers = maybe(is_numbered).map(|guess| hints.header.unwrap_or(guess));
                styles.extend(headers.map(|has_header| Style {
                    spelling,
                    has_dash_rows,
                    has_empty_cells,
                    has_delimiter_gaps,
                    has_header,
                    opening_lines,
                }));
            }
        }
    }
    styles
}

/// What one style makes of some lines.
#[derive(Default)]
struct Trial {
    rows: usize,
    /// The rows of bare delimiters that follow a grid.
    gaps: usize,
    /// The rows that are in whole grids, and their cells.
    whole_rows: usize,
    cells: Vec<u8>,
    malformed: usize,
    /// Whether each block is a whole grid.
    are_whole: Vec<bool>,
}

impl Trial {
    fn of(style: Style, lines: &[&[u8]]) -> Trial {
        let (mut trial, mut rows, mut gaps) = (Trial::default(), 0, 0);
        let mut take = |records: &Records<'_>| {
            for (index, verdict) in records.puzzles.verdicts.iter().enumerate() {
                trial.are_whole.push(!verdict.is_malformed());
                if verdict.is_malformed() {
                    trial.malformed += 1;
                } else {
                    trial.whole_rows += style.spelling.size.side();
                    trial.cells.extend(records.puzzles.grids.cells(index));
                }
            }
        };
        let read = |assembler: &mut Assembler<'_>| {
            let mut reader = BlockReader::new(style);
            for line in lines {
                // A grid on one line is read too, but is no sign of this layout.
                let kind = style.classify(line, &mut Vec::new());
                rows += usize::from(kind == LineKind::Row);
                gaps += usize::from(reader.is_delimiter_gap(line));
                if kind != LineKind::Grid {
                    reader.line(line, assembler);
                }
            }
            reader.finish(assembler);
        };
        assemble(&Schema::bare(style.spelling), read, &mut take);
        Trial { rows, gaps, ..trial }
    }

    fn fills(&self, spelling: Spelling) -> Vec<Fill> {
        let (size, symbols) = (spelling.size, spelling.symbols());
        let mut clues = self
            .cells
            .chunks(size.cells())
            .map(|cells| Some(Grid::from_bytes(cells, size, symbols).ok()?.clues()));
        self.are_whole
            .iter()
            .map(|&is_whole| Fill::of(if is_whole { clues.next().flatten() } else { None }, size))
            .collect()
    }

    /// Whole grids count first. A gap counts twice, since taken for a row it would fill a grid as well.
    fn rank(&self) -> (usize, usize) {
        ((self.whole_rows + 2 * self.gaps).saturating_sub(self.malformed.min(self.whole_rows / 2)), self.rows)
    }
}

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

fn is_bare_delimiters(line: &[u8]) -> bool {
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
}

impl Block {
    /// Makes it a record, and leaves it empty.
    fn end(&mut self, assembler: &mut Assembler<'_>) {
        let (position, side) = (Position::line(self.first_line), assembler.size().side());
        match (mem::take(&mut self.rows), self.damage.take()) {
            (0, _) => return,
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

struct BlockReader {
    style: Style,
    line: u64,
    /// The short runs before this one, which it may complete.
    held: Block,
    joint: Joint,
    run: Block,
    /// The grid that the run began with. It waits, since one more row would be its own.
    whole: Block,
    /// Whether some grid has followed another directly, and whether some has not.
    has_adjoining_grids: bool,
    has_parted_grids: bool,
    has_just_ended: bool,
    titles: Titles,
}

impl BlockReader {
    fn new(style: Style) -> BlockReader {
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
        }
    }

    fn is_delimiter_gap(&self, line: &[u8]) -> bool {
        self.has_just_ended && self.style.has_delimiter_gaps && is_bare_delimiters(line)
    }

    fn line(&mut self, line: &[u8], assembler: &mut Assembler<'_>) {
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
        assembler.skip(position, why, line);
    }

    fn add_row(&mut self, assembler: &mut Assembler<'_>) {
        if self.run.rows == 0 {
            self.run.first_line = self.line;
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
            // Where nothing has parted the grids yet, a last row may as well be all that is left of one.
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

    fn finish(&mut self, assembler: &mut Assembler<'_>) {
        self.end_run(Joint::Break, assembler);
        self.held.end(assembler);
    }
}
