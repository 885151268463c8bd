//! The sections, code, lists, tables and paragraphs of Markdown.

use sudoku_audit_core::Size;

use super::code;
use super::gatherer::Gatherer;
use super::item::{Frame, Name, ValueKind};
use super::passage;
use super::source::Source;
use super::tokens::Dialect;
use crate::format::reader::MAX_RECORD;
use crate::problem::{Result, bail};
use crate::record::{cells, prose};

/// A label such as `**Solution:**` has no more words. More are a sentence.
const LABEL_WORDS: usize = 4;
/// A cell of a table that is itself a grid has no more characters.
const LONGEST_CELL: usize = 2;
/// A row that starts with `- ` has words no longer than a box is wide. A longer word shows an item of a list.
const LONGEST_BOX_ROW: usize = 3;
/// The backticks or tildes that make a fence.
const FENCE_MARKS: usize = 3;

pub(super) fn scan(source: &mut Source<'_>, gatherer: &mut Gatherer<'_, '_>) -> Result<()> {
    let (sections, label, paragraph) = Default::default();
    let mut scanner = Scanner { source, gatherer, sections, label, paragraph, paragraph_line: 0 };
    let mut line = Vec::new();
    while scanner.gatherer.is_wanted()
        && let Some(number) = scanner.source.read_line(&mut line)?
    {
        scanner.line(line.trim_ascii(), number)?;
    }
    scanner.end_paragraph()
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
    Some((level, line[level..].strip_prefix(b" ")?)).filter(|_| level > 0)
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
fn name_in<'a>(text: &'a [u8], above: &'a [u8]) -> Name<'a> {
    Name::tag(Some(label_in(text)).filter(|own| !own.is_empty()).unwrap_or(above))
}

fn cells_of(row: &[u8]) -> Vec<&[u8]> {
    let row = row.trim_ascii();
    let row = row.strip_prefix(b"|").unwrap_or(row);
    row.strip_suffix(b"|").unwrap_or(row).split(|&byte| byte == b'|').map(unmarked).collect()
}

struct Scanner<'s, 't, 'g, 'a> {
    source: &'s mut Source<'t>,
    gatherer: &'s mut Gatherer<'g, 'a>,
    /// The level of each open section.
    sections: Vec<usize>,
    /// What the last paragraph calls whatever follows it.
    label: Vec<u8>,
    paragraph: Vec<u8>,
    paragraph_line: u64,
}

impl Scanner<'_, '_, '_, '_> {
    fn line(&mut self, line: &[u8], number: u64) -> Result<()> {
        let is_rule = |next: &[u8]| next.contains(&b'|') && !next.contains(&b'+') && cells::is_ruler(next);
        let starts_table = line.contains(&b'|')
            && self.paragraph.is_empty()
            && self.source.peek_line()?.is_some_and(is_rule);
        if !(line.is_empty()
            || starts_table
            || is_fence(line)
            || heading(line).is_some()
            || bullet(line).is_some())
        {
            if self.paragraph.len() > MAX_RECORD {
                bail!("line {}: a paragraph is longer than the limit of 1 MiB", self.paragraph_line);
            }
            self.paragraph_line = if self.paragraph.is_empty() { number } else { self.paragraph_line };
            self.paragraph.extend(line.iter().chain(b"\n"));
            return Ok(());
        }
        self.end_paragraph()?;
        if let Some((level, title)) = heading(line) {
            while self.sections.pop_if(|open| *open >= level).is_some() {
                self.gatherer.leave()?;
            }
            self.sections.push(level);
            self.label.clear();
            self.gatherer.enter(Frame::Data, Name::key(unmarked(title)), number)
        } else if let Some(text) = bullet(line) {
            self.list(text, number)
        } else if starts_table {
            self.table(&cells_of(line), number)
        } else if is_fence(line) {
            self.fence(line, number)
        } else {
            Ok(())
        }
    }

    fn end_paragraph(&mut self) -> Result<()> {
        let paragraph = std::mem::take(&mut self.paragraph);
        if paragraph.is_empty() {
            return Ok(());
        }
        let label = std::mem::take(&mut self.label);
        let sightings = prose::sightings(&paragraph, self.gatherer.spelling());
        if sightings.is_empty() {
            self.gatherer.words(&paragraph);
        }
        let is_one_line = |sighting: &prose::Sighting| !paragraph[sighting.span.clone()].contains(&b'\n');
        if !sightings.iter().all(is_one_line) {
            let name = |before| name_in(before, &label);
            return passage::add_sighted(&paragraph, &sightings, self.paragraph_line, name, self.gatherer);
        }
        for (number, line) in
            (self.paragraph_line..).zip(paragraph.trim_ascii_end().split(|&byte| byte == b'\n'))
        {
            self.inline(line, &label, number, false)?;
        }
        if sightings.is_empty() {
            self.label = label_in(&paragraph).to_vec();
        }
        Ok(())
    }

    /// Adds the grids of one line. Without any, what follows a label or is all of an item may be a ruined one.
    fn inline(&mut self, line: &[u8], label: &[u8], number: u64, is_item: bool) -> Result<()> {
        let sightings = prose::sightings(line, self.gatherer.spelling());
        if !sightings.is_empty() {
            let name = |before| name_in(before, label);
            return passage::add_sighted(line, &sightings, number, name, self.gatherer);
        }
        let labelled = memchr::memchr(b':', line).map(|colon| (label_in(&line[..colon]), &line[colon + 1..]));
        let is_one_word = !line.contains(&b' ') && line.iter().any(u8::is_ascii_digit);
        let (name, text) = match labelled {
            Some((own @ [_, ..], text)) => (own, text.strip_prefix(b"**").unwrap_or(text)),
            _ => (label, if is_item || is_one_word { line } else { b"" }),
        };
        if text.trim_ascii().is_empty() {
            return Ok(());
        }
        self.gatherer.value(Name::tag(name), ValueKind::Text, unmarked(text), number)
    }

    fn list(&mut self, first: &[u8], number: u64) -> Result<()> {
        let (label, mut line) = (std::mem::take(&mut self.label), Vec::new());
        self.gatherer.enter(Frame::Data, Name::key(&label), number)?;
        self.inline(first, b"", number, true)?;
        while self.gatherer.is_wanted()
            && self.source.peek_line()?.is_some_and(|next| bullet(next.trim_ascii()).is_some())
        {
            let number = self.source.read_line(&mut line)?.unwrap_or_default();
            self.inline(bullet(line.trim_ascii()).unwrap_or_default(), b"", number, true)?;
        }
        self.gatherer.leave()
    }

    fn table(&mut self, header: &[&[u8]], first_line: u64) -> Result<()> {
        let (label, mut line, side) =
            (std::mem::take(&mut self.label), Vec::new(), self.gatherer.spelling().size.side());
        let is_grid = header.len() == side && header.iter().all(|cell| cell.len() <= LONGEST_CELL);
        let mut rows = vec![header.join(&b',')];
        self.source.read_line(&mut line)?;
        self.gatherer.enter(Frame::Data, Name::tag(&label), first_line)?;
        while self.gatherer.is_wanted() && self.source.peek_line()?.is_some_and(|next| next.contains(&b'|')) {
            let number = self.source.read_line(&mut line)?.unwrap_or_default();
            if is_grid && rows.len() <= 2 * side {
                rows.push(cells_of(&line).join(&b','));
                continue;
            }
            self.gatherer.enter(Frame::Data, Name::NONE, number)?;
            for (nth, cell) in cells_of(&line).into_iter().enumerate() {
                self.gatherer.value(
                    Name::tag(header.get(nth).copied().unwrap_or_default()),
                    ValueKind::Text,
                    cell,
                    number,
                )?;
            }
            self.gatherer.leave()?;
        }
        if is_grid {
            // The header is the first row, or only heads the columns.
            let grid = rows[usize::from(rows.len() > side)..].join(&b"],["[..]);
            self.gatherer.value(
                Name::NONE,
                ValueKind::Text,
                &[&b"[["[..], &grid, b"]]"].concat(),
                first_line,
            )?;
        }
        self.gatherer.leave()
    }

    fn fence(&mut self, opening: &[u8], first_line: u64) -> Result<()> {
        let (label, mut line, mut text) = (std::mem::take(&mut self.label), Vec::new(), Vec::new());
        loop {
            if self.source.read_line(&mut line)?.is_none() {
                bail!("the text is cut short: the code in line {first_line} is never closed");
            } else if line.trim_ascii().starts_with(&opening[..FENCE_MARKS]) {
                break;
            } else if text.len() > MAX_RECORD {
                bail!("line {first_line}: a block of code is longer than the limit of 1 MiB");
            }
            text.extend(line.iter().chain(b"\n"));
        }
        let has_rows = text.split(|&byte| byte == b'\n').any(|line| is_bare_row(line.trim_ascii()));
        let is_code = !has_rows && text.iter().any(|byte| b"\"'[{".contains(byte));
        if !is_code {
            return passage::add(Name::tag(&label), &text, first_line + 1, self.gatherer);
        }
        let mut source = Source::new(&text[..]);
        source.line = first_line + 1;
        self.gatherer.enter(Frame::Block, Name::tag(&label), first_line)?;
        code::scan_excerpt(
            &mut source,
            if opening[FENCE_MARKS..].starts_with(b"py") { Dialect::Python } else { Dialect::Braces },
            self.gatherer,
        )?;
        self.gatherer.leave()
    }
}
