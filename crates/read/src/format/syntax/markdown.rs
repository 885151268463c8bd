//! The sections, code, lists, tables and paragraphs of Markdown.

use sudoku_audit_core::Size;

use super::code;
use super::events::Events;
use super::passage::{self, Passage};
use super::source::Source;
use super::tokens::Dialect;
use crate::document::{At, Frame, Kind, Name};
use crate::format::reader::MAX_RECORD;
use crate::infer::{Fill, names};
use crate::problem::{Result, bail};
use crate::record::{cells, prose};
use crate::stated::{Context, Statement};
use crate::words::decode;

/// A label such as `**Solution:**` has no more words. More are a sentence.
const LABEL_WORDS: usize = 4;
/// A cell of a table that is itself a grid has no more characters.
const LONGEST_CELL: usize = 2;
/// A row that starts with `- ` has words no longer than a box is wide. A longer word shows an item of a list.
const LONGEST_BOX_ROW: usize = 3;
/// The backticks or tildes that make a fence.
const FENCE_MARKS: usize = 3;

pub(super) fn scan(source: &mut Source<'_>, events: &mut Events<'_>) -> Result<()> {
    let mut scanner = Scanner {
        source,
        events,
        sections: Vec::new(),
        label: Vec::new(),
        paragraph: Vec::new(),
        paragraph_at: At::default(),
        end: 0,
        has_puzzle: false,
    };
    let mut line = Vec::new();
    while scanner.events.is_wanted()
        && let Some(at) = scanner.read_line(&mut line)?
    {
        scanner.line(&line, at)?;
    }
    scanner.end_paragraph()?;
    scanner.sections.iter().try_for_each(|_| scanner.events.leave(scanner.source.offset()))
}

/// Whether a line starts or ends a block of code. One with more backticks further on has its code inline.
pub(super) fn is_fence(line: &[u8]) -> bool {
    let marks = line.iter().take_while(|&&byte| byte == line[0] && b"`~".contains(&byte)).count();
    marks >= FENCE_MARKS && !line[marks..].contains(&b'`')
}

/// Whether a line has enough cells for a row, and no word, bracket or comma.
pub(super) fn is_bare_row(line: &[u8]) -> bool {
    let is_cell = |byte: &u8| byte.is_ascii_digit() || b"._-".contains(byte);
    line.iter().all(|byte| is_cell(byte) || b" \t|".contains(byte))
        && line.iter().any(u8::is_ascii_digit)
        && line.iter().filter(|byte| is_cell(byte)).count() >= Size::Four.side()
}

/// The level and the text of a heading.
pub(super) fn heading(line: &[u8]) -> Option<(usize, &[u8])> {
    let level = line.iter().take_while(|&&byte| byte == b'#').count();
    let text = line[level..].strip_prefix(b" ")?;
    (level > 0).then_some((level, text))
}

/// The text of an item in a list. A row of a grid that starts with `-` or `*` for a blank is no item.
pub(super) fn bullet(line: &[u8]) -> Option<&[u8]> {
    let number = line.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let text = match line[number..] {
        [b'-' | b'*' | b'+', b' ', ..] if number == 0 => &line[2..],
        [b'.' | b')', b' ', ..] if number > 0 => &line[number + 2..],
        _ => return None,
    };
    let mut words = text.split(|&byte| byte == b' ');
    (words.clone().count() == 1 || words.any(|word| word.len() > LONGEST_BOX_ROW))
        .then_some(text.trim_ascii())
}

/// Text without its emphasis and its code marks.
fn unmarked(text: &[u8]) -> &[u8] {
    let mut text = text.trim_ascii();
    while let [b'`', rest @ .., b'`'] | [b'*', b'*', rest @ .., b'*', b'*'] = text {
        text = rest.trim_ascii();
    }
    text
}

/// The few words that end some text, if they stand alone in their line.
fn label_in(text: &[u8]) -> &[u8] {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    let text = &text[..text.iter().rposition(is_word).map_or(0, |last| last + 1)];
    let line = text.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let label = &line[line.iter().position(is_word).unwrap_or(0)..];
    // The start of a link is no label.
    if label.split(|&byte| byte == b' ').count() <= LABEL_WORDS
        && !label.contains(&b'(')
        && !label.starts_with(b"http")
    {
        label
    } else {
        b""
    }
}

/// The label that ends some text, or else the one from above it.
fn label_or<'a>(text: &'a [u8], above: &'a [u8]) -> &'a [u8] {
    Some(label_in(text)).filter(|own| !own.is_empty()).unwrap_or(above)
}

fn cells_of(row: &[u8]) -> Vec<&[u8]> {
    let row = row.trim_ascii();
    let row = row.strip_prefix(b"|").unwrap_or(row);
    row.strip_suffix(b"|").unwrap_or(row).split(|&byte| byte == b'|').map(unmarked).collect()
}

struct Scanner<'s, 't, 'g> {
    source: &'s mut Source<'t>,
    events: &'s mut Events<'g>,
    /// The level of each open section.
    sections: Vec<usize>,
    /// What the last paragraph calls whatever follows it.
    label: Vec<u8>,
    paragraph: Vec<u8>,
    paragraph_at: At,
    /// Where the last line that was not empty ends.
    end: u64,
    /// Whether the last grid of the section was a puzzle.
    has_puzzle: bool,
}

impl Scanner<'_, '_, '_> {
    /// Reads a line with its end, so that a run of lines is as it stands in the text.
    fn read_line(&mut self, line: &mut Vec<u8>) -> Result<Option<At>> {
        let start = self.source.offset();
        let Some(number) = self.source.read_line(line)? else { return Ok(None) };
        let at = At::new(number, start..start + line.trim_ascii_end().len() as u64);
        let line_end = (self.source.offset() - start) as usize - line.len();
        line.extend(&b"\r\n"[2 - line_end.min(2)..]);
        self.end = if at.end > start { at.end } else { self.end };
        Ok(Some(at))
    }

    fn line(&mut self, whole: &[u8], at: At) -> Result<()> {
        let line = whole.trim_ascii();
        let is_rule = |next: &[u8]| next.contains(&b'|') && !next.contains(&b'+') && cells::is_ruler(next);
        let starts_table = line.contains(&b'|')
            && self.paragraph.is_empty()
            && self.source.peek_line()?.is_some_and(is_rule);
        let ends_paragraph = line.is_empty()
            || starts_table
            || is_fence(line)
            || heading(line).is_some()
            || bullet(line).is_some();
        if !ends_paragraph {
            if self.paragraph.len() > MAX_RECORD {
                bail!("line {}: a paragraph is longer than the limit of 1 MiB", self.paragraph_at.line);
            }
            if self.paragraph.is_empty() {
                self.paragraph_at = at;
            }
            self.paragraph.extend_from_slice(whole);
            return Ok(());
        }
        self.end_paragraph()?;
        if let Some((level, title)) = heading(line) {
            while self.sections.pop_if(|open| *open >= level).is_some() {
                self.events.leave(at.start)?;
            }
            self.sections.push(level);
            self.label.clear();
            self.has_puzzle = false;
            self.events.enter(Frame::Section, Name::key(unmarked(title)), at)
        } else if bullet(line).is_some() {
            self.list(whole, at)
        } else if starts_table {
            self.table(whole, at)
        } else if is_fence(line) {
            self.fence(line, at)
        } else {
            Ok(())
        }
    }

    /// Writers word their labels freely, so a grid outside a list is named `puzzle` or `solution` whatever its label.
    /// A label that states rules is kept.
    fn name_of<'a>(&mut self, label: &'a [u8], text: &[u8], is_grid: bool) -> Name<'a> {
        let (words, fill) = (decode(label), Fill::of_text(text, self.events.spelling));
        let is_puzzle = names::CERTAIN_GRID.is_in(&words) || names::LIKELY_PUZZLE.is_in(&words);
        let is_solution =
            names::SOLUTION.is_in(&words) || (!is_puzzle && self.has_puzzle && fill == Fill::Solved);
        let has_role = is_grid
            || fill != Fill::Ruined
            || (is_puzzle && names::KNOWN.is(&words))
            || names::SOLUTION.is(&words);
        if !has_role
            || names::REPLY.is_in(&words)
            || !Statement::of_words(label, Context::Label).stated.is_classic()
        {
            return Name::tag(label);
        }
        self.has_puzzle = !is_solution && fill != Fill::Solved;
        Name::tag(if is_solution { b"solution" } else { b"puzzle" })
    }

    fn end_paragraph(&mut self) -> Result<()> {
        let (paragraph, at) = (std::mem::take(&mut self.paragraph), self.paragraph_at);
        if paragraph.is_empty() {
            return Ok(());
        }
        let label = std::mem::take(&mut self.label);
        let passage = Passage { text: &paragraph, base: Some(at.start) };
        let sightings = prose::sightings(&paragraph, self.events.spelling);
        if sightings.is_empty() {
            self.events.words(&paragraph);
            self.events.hand_on_if_long()?;
        }
        let is_one_line = |sighting: &prose::Sighting| !paragraph[sighting.span.clone()].contains(&b'\n');
        if !sightings.iter().all(is_one_line) {
            return passage::add_sighted(
                passage,
                &paragraph,
                &sightings,
                at.line,
                &mut |before, grid, at| {
                    let name = self.name_of(label_or(before, &label), grid, true);
                    self.events.value(name, Kind::Text, grid, at)
                },
            );
        }
        for (number, line) in (at.line..).zip(paragraph.trim_ascii_end().split(|&byte| byte == b'\n')) {
            self.inline(passage, line.trim_ascii(), Some(&label), passage.at(number, line.trim_ascii()))?;
        }
        if sightings.is_empty() {
            self.label = label_in(&paragraph).to_vec();
        }
        Ok(())
    }

    /// Adds the grids of one line. If it has none, the text after a label, or a whole item of a list, is added since it
    /// may be a damaged grid. `above` is the label above the line, and is `None` for an item of a list.
    fn inline(&mut self, passage: Passage<'_>, line: &[u8], above: Option<&[u8]>, whole: At) -> Result<()> {
        let (sightings, label) = (prose::sightings(line, self.events.spelling), above.unwrap_or_default());
        let is_alone = sightings.len() <= 1;
        let mut add = |label: &[u8], text: &[u8], at: At, is_grid: bool| {
            let name = if above.is_some() { self.name_of(label, text, is_grid) } else { Name::tag(label) };
            let at = if is_alone { At { start: whole.start, end: whole.end, ..at } } else { at };
            self.events.value(name, Kind::Text, text, at)
        };
        if !sightings.is_empty() {
            let take = &mut |before, grid: &[u8], at| add(label_or(before, label), grid, at, true);
            return passage::add_sighted(passage, line, &sightings, whole.line, take);
        }
        let labelled = memchr::memchr(b':', line).map(|colon| (label_in(&line[..colon]), &line[colon + 1..]));
        let is_one_word = !line.contains(&b' ') && line.iter().any(u8::is_ascii_digit);
        let (name, text) = match labelled {
            Some((own @ [_, ..], text)) => (own, text.strip_prefix(b"**").unwrap_or(text)),
            _ if above.is_none() || is_one_word => (label, line),
            _ => return Ok(()),
        };
        if text.trim_ascii().is_empty() {
            return Ok(());
        }
        add(name, unmarked(text), passage.at(whole.line, unmarked(text)), false)
    }

    fn list(&mut self, first: &[u8], mut at: At) -> Result<()> {
        let (label, mut line) = (std::mem::take(&mut self.label), first.to_vec());
        self.events.enter(Frame::Data, Name::key(&label), at)?;
        loop {
            let passage = Passage { text: &line, base: Some(at.start) };
            self.inline(passage, bullet(line.trim_ascii()).unwrap_or(&line), None, at)?;
            let goes_on = self.source.peek_line()?.is_some_and(|next| bullet(next.trim_ascii()).is_some());
            if !goes_on || !self.events.is_wanted() {
                return self.events.leave(self.end);
            }
            at = self.read_line(&mut line)?.unwrap_or_default();
        }
    }

    fn table(&mut self, first: &[u8], start: At) -> Result<()> {
        let label = std::mem::take(&mut self.label);
        let header = cells_of(first);
        let mut line = Vec::new();
        let side = self.events.spelling.size.side();
        let is_grid = header.len() == side && header.iter().all(|cell| cell.len() <= LONGEST_CELL);
        let mut rows = vec![header.join(&b',')];
        self.read_line(&mut line)?;
        if !is_grid {
            self.events.enter(Frame::Data, Name::tag(&label), start)?;
        }
        while self.events.is_wanted()
            && self.source.peek_line()?.is_some_and(|next| next.contains(&b'|'))
            && (!is_grid || rows.len() <= 2 * side)
        {
            let at = self.read_line(&mut line)?.unwrap_or_default();
            if is_grid {
                rows.push(cells_of(&line).join(&b','));
                continue;
            }
            self.events.enter(Frame::Data, Name::NONE, at)?;
            for (nth, cell) in cells_of(&line).into_iter().enumerate() {
                let name = Name::tag(header.get(nth).copied().unwrap_or_default());
                let own = Passage { text: &line, base: Some(at.start) }.at(at.line, cell);
                self.events.value(name, Kind::Text, cell, own)?;
            }
            self.events.leave(at.end)?;
        }
        if !is_grid {
            return self.events.leave(self.end);
        }
        // The header is the first row, or only heads the columns.
        let grid = [&b"[["[..], &rows[usize::from(rows.len() > side)..].join(&b"],["[..]), b"]]"].concat();
        let name = self.name_of(&label, &grid, true);
        self.events.value(name, Kind::Text, &grid, At::new(start.line, start.start..self.end))
    }

    fn fence(&mut self, opening: &[u8], start: At) -> Result<()> {
        let label = std::mem::take(&mut self.label);
        let (mut line, mut text) = (Vec::new(), Vec::new());
        let (first_line, base) = (start.line, self.source.offset());
        loop {
            if self.read_line(&mut line)?.is_none() {
                bail!(
                    "the text is cut short: the block of code that starts in line {first_line} is never closed"
                );
            } else if line.trim_ascii().starts_with(&opening[..FENCE_MARKS]) {
                break;
            } else if text.len() > MAX_RECORD {
                bail!("line {first_line}: a block of code is longer than the limit of 1 MiB");
            }
            text.extend_from_slice(&line);
        }
        let has_rows = text.split(|&byte| byte == b'\n').any(|line| is_bare_row(line.trim_ascii()));
        let is_code = !has_rows && text.iter().any(|byte| b"\"'[{".contains(byte));
        if !is_code {
            let passage = Passage { text: &text, base: Some(base) };
            let at =
                At { start: start.start, end: self.end, ..passage.at(first_line + 1, text.trim_ascii()) };
            let name = self.name_of(&label, &text, has_rows);
            return passage::add(name, passage, at, self.events);
        }
        let mut source = Source::within(&text, first_line + 1, Some(base));
        self.events.enter(Frame::Block, Name::tag(&label), start)?;
        let dialect =
            if opening[FENCE_MARKS..].starts_with(b"py") { Dialect::Python } else { Dialect::Braces };
        code::scan_excerpt(&mut source, dialect, self.events)?;
        self.events.leave(self.end)
    }
}
