//! A copy of text whose records take several lines. Titles, rules and gaps go with their grid.

use std::mem;

use sudoku_audit_core::Grid;

use super::head::recognise;
use super::layout::{self, TextSyntax};
use super::lines::first_token;
use super::newline::Newline;
use super::pairs::is_title;
use super::preamble::numbers;
use super::rows::{LineKind, Style};
use super::split::Splitter;
use crate::format::copying::{Copying, Edit, Edits, Out, Part};
use crate::format::decode::TextForm;
use crate::format::piece::Pace;
use crate::format::reader::Opened;
use crate::infer::names::family;
use crate::problem::Result;
use crate::record::{Spelling, cells, stamp, symbols};
use crate::stated::count_in_title;
use crate::words::decode;

pub(super) fn write(
    Opened { content, form, .. }: Opened<'_>,
    copying: &mut Copying<'_>,
    out: Out<'_>,
) -> Result<()> {
    let (mut feed, part) = (content.feed, copying.parts[0]);
    let (layout, newline) = recognise(&mut feed, copying.hints, layout::of)?;
    let style = if let TextSyntax::Blocks(style) = layout.syntax { Some(style) } else { None };
    let mut copier = Copier {
        part,
        style,
        form,
        out,
        lines: Vec::new(),
        record: None,
        solution: None,
        opening: None,
        is_first: true,
        title: None,
        has_words_below: false,
        titles: 0,
        is_in_doubt: false,
    };
    copier.out.write_all(&form.encode(form.mark()))?;

    let mut edits = Edits::new(part.selection);
    let mut number = 0;
    let mut scratch = Vec::new();
    for chunk in Splitter::new(feed, newline, None, Pace::PLAIN) {
        copying.watch.check()?;
        chunk?.with_bytes(&mut scratch, |text| {
            newline.lines(text).try_for_each(|(start, end)| {
                number += 1;
                copier.add(&text[start..end.end], edits.at(number)?)
            })
        })??;
    }
    copier.end_record(true)?;
    if copier.is_in_doubt {
        copying.warnings.push(format!(
            "{}: there is text both above the first grid and below the last, so it is unclear which grid the text \
             between two grids belongs to; it is kept or dropped with the grid below it",
            part.origin
        ));
    }
    edits.finish()
}

struct Line {
    /// With its end.
    text: Vec<u8>,
    kind: LineKind,
}

impl Line {
    fn has_cells(&self) -> bool {
        matches!(self.kind, LineKind::Row | LineKind::DamagedRow | LineKind::Grid)
    }

    fn is_title(&self) -> bool {
        self.kind == LineKind::Title
    }

    fn family(&self) -> String {
        family(&decode(cells::trim(&self.text)))
    }

    fn content(&self) -> &[u8] {
        &self.text[..Newline::Any.end_of_line(&self.text, 0).start]
    }
}

/// The record whose lines are being collected.
#[derive(Clone, Copy)]
struct OpenRecord {
    /// The index of its first row among those lines.
    first_row: usize,
    is_cut: bool,
}

struct Copier<'a> {
    part: Part<'a>,
    /// `None` where each grid is one line.
    style: Option<Style>,
    form: TextForm,
    out: Out<'a>,
    /// The lines of the open record from its title on, and those that have followed.
    lines: Vec<Line>,
    record: Option<OpenRecord>,
    /// Where its wrong solution starts, and the right one.
    solution: Option<(usize, Grid)>,
    /// What stands above the first record, until the second shows how much of that is a grid's own.
    opening: Option<Vec<Line>>,
    is_first: bool,
    /// What the numbered titles share, if the first record has one above it.
    title: Option<String>,
    /// Whether nothing is written above the first record, so that words belong to the grid above them.
    has_words_below: bool,
    /// How many titles the second record has. More than those head a section, and always stay.
    titles: usize,
    /// Whether words stand both above the grids and below the last, so that it is unclear whose they are.
    is_in_doubt: bool,
}

impl Copier<'_> {
    fn add(&mut self, text: &[u8], mut edit: Edit) -> Result<()> {
        if edit.is_marked {
            self.end_record(false)?;
            self.record = Some(OpenRecord { first_row: self.lines.len(), is_cut: edit.is_cut });
        }
        if let Some(solution) = edit.wrong_values.pop().and_then(|wrong| wrong.repair.solution) {
            self.solution = Some((self.lines.len(), solution));
        }
        let mut line = Line { text: text.to_vec(), kind: LineKind::Gap };
        line.kind = self.classify(line.content());
        self.lines.push(line);
        Ok(())
    }

    fn classify(&self, line: &[u8]) -> LineKind {
        match (self.style, cells::trim(line)) {
            (Some(style), line)
                if style.has_delimiter_gaps && line.iter().all(|byte| b",;".contains(byte)) =>
            {
                LineKind::Gap
            }
            (Some(style), _) => style.classify(line, &mut Vec::new()),
            (None, []) => LineKind::Gap,
            (None, line)
                if cells::is_remark(line)
                    || is_title(line, self.spelling().size, self.part.reading.has_numbered_pairs) =>
            {
                LineKind::Title
            }
            (None, _) => LineKind::Grid,
        }
    }

    fn spelling(&self) -> Spelling {
        self.part.reading.schema.spelling
    }

    /// Writes or drops the open record, and leaves in `lines` what stands above the next.
    fn end_record(&mut self, is_last: bool) -> Result<()> {
        let Some(OpenRecord { first_row, is_cut }) = self.record else {
            let title = self.lines.iter().rfind(|line| line.is_title());
            self.has_words_below = title.is_none_or(|title| {
                numbers(cells::trim(&title.text)).is_some() && self.part.reading.announced.is_some()
            });
            self.title = title.map(Line::family).filter(|family| family.contains('#'));
            self.opening = Some(mem::take(&mut self.lines));
            return Ok(());
        };
        let rows_end =
            self.lines.iter().rposition(Line::has_cells).map_or(0, |last| last + 1).max(first_row + 1);
        let between = &self.lines[rows_end..];
        let next_title =
            self.title.as_ref().and_then(|title| between.iter().position(|line| line.family() == *title));
        let last_word = between.iter().rposition(Line::is_title).filter(|_| self.has_words_below);
        let below = match last_word {
            Some(last) => last + 1 + own_lines(&between[last + 1..]),
            None => own_lines(&between[..next_title.unwrap_or(between.len())]),
        };
        let next = self.lines.split_off(rows_end + below);
        let mut own = mem::replace(&mut self.lines, next);
        if let Some((start, solution)) = self.solution.take() {
            let (puzzle, stored) = own[first_row..rows_end.max(start + 1)].split_at(start - first_row);
            let (right, end) = (self.solution_lines(puzzle, stored, &solution), start + stored.len());
            own.splice(start..end, [Line { text: right, kind: LineKind::Row }]);
        }
        let section = self.section_lines(&own[..first_row]);
        if mem::take(&mut self.is_first) {
            self.titles = self.lines.iter().filter(|line| line.is_title() && !is_last).count();
            self.write_opening(is_cut, if is_last { 0 } else { self.lines.len() })?;
        }
        let rest = if is_last { mem::take(&mut self.lines) } else { Vec::new() };
        self.is_in_doubt = self.titles > 0 && rest.iter().any(Line::is_title);
        let kept = if is_cut { &own[..section] } else { &own[..] };
        kept.iter().chain(&rest).try_for_each(|line| self.write(&line.text))
    }

    /// How many of the lines above a grid head a section.
    fn section_lines(&self, above: &[Line]) -> usize {
        let last = above.iter().enumerate().filter(|(_, line)| line.is_title()).nth_back(self.titles);
        last.map_or(0, |(at, _)| {
            at + 1 + above[at + 1..].iter().take_while(|line| line.kind == LineKind::Gap).count()
        })
    }

    /// Writes what stands above the first record. Its last lines are that record's own, and are cut with it,
    /// as far as they are like the `heading` lines above the second record.
    fn write_opening(&mut self, is_cut: bool, heading: usize) -> Result<()> {
        let mut opening = self.opening.take().unwrap_or_default();
        let alike = opening.iter().rev().zip(self.lines.iter().rev().take(heading));
        let own = alike.take_while(|(first, second)| first.kind == second.kind).count();
        let own = opening.split_off(opening.len() - own);
        let opening: Vec<u8> = opening.into_iter().flat_map(|line| line.text).collect();
        let selection = self.part.selection;
        let count = self.part.reading.announced.filter(|&count| count == selection.len);
        self.write(&count.map(|count| recounted(&opening, count, selection.kept())).unwrap_or(opening))?;
        own.iter().filter(|_| !is_cut).try_for_each(|line| self.write(&line.text))
    }

    /// The solution drawn as the stored one was, or else as the puzzle is.
    fn solution_lines(&self, puzzle: &[Line], stored: &[Line], solution: &Grid) -> Vec<u8> {
        let spelling = self.spelling();
        let like = |lines: &[Line]| {
            let rows = &lines[..=lines.iter().rposition(Line::has_cells)?];
            let text: Vec<u8> = rows.iter().flat_map(|line| &line.text).copied().collect();
            // A remark may follow a grid on its line.
            let (token, _) = first_token(&text);
            let grid = if token.len() == spelling.size.cells() { token } else { &text };
            let is_sound = rows.iter().all(|line| {
                matches!(line.kind, LineKind::Row | LineKind::Grid | LineKind::Rule | LineKind::Gap)
            });
            // A stray character among the cells must not survive.
            let reads_back =
                |new: &Vec<u8>| self.style.is_some() || cells::grid(new, spelling).as_ref() == Some(solution);
            let new = stamp(grid, solution, spelling).filter(|new| is_sound && reads_back(new))?;
            Some([&new, &text[grid.len()..]].concat())
        };
        let plain = || {
            let (cells, end) = (symbols(solution, spelling), &puzzle[0].text[puzzle[0].content().len()..]);
            let width = if self.style.is_some() { spelling.size.side() } else { cells.len() };
            cells.chunks(width).flat_map(|row| [row, end].concat()).collect()
        };
        like(stored).or_else(|| like(puzzle)).unwrap_or_else(plain)
    }

    fn write(&mut self, text: &[u8]) -> Result<()> {
        Ok(self.out.write_all(&self.form.encode(text))?)
    }
}

/// How many of the lines between two grids belong to the first: all up to a gap's end, or else one rule.
fn own_lines(between: &[Line]) -> usize {
    let is_gap = |line: &Line| line.kind == LineKind::Gap;
    match between.iter().position(is_gap) {
        Some(gap) => gap + between[gap..].iter().take_while(|line| is_gap(line)).count(),
        None => usize::from(between.first().is_some_and(|line| line.kind == LineKind::Rule)),
    }
}

/// The lines above the data, with another number of records in the one that announces it.
pub fn recounted(opening: &[u8], old: u64, new: u64) -> Vec<u8> {
    let (old, new) = (old.to_string(), new.to_string());
    let mut words = Vec::new();
    let may_count =
        |text: &[u8]| text.first().is_some_and(u8::is_ascii_digit) || count_in_title(text).is_some();
    for line in opening.split_inclusive(|byte| b"\r\n".contains(byte)) {
        let own = line.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        words.extend(own.map(|word| (word, word == old.as_bytes() && may_count(cells::trim(line)))));
    }
    let nth = words.iter().position(|&(_, is_count)| is_count);
    words
        .iter()
        .enumerate()
        .flat_map(|(at, (word, _))| if Some(at) == nth { new.as_bytes() } else { word })
        .copied()
        .collect()
}
