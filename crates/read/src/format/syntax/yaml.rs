//! The keys and lists of YAML, by their indents.

use base64::prelude::{BASE64_STANDARD, Engine as _};

use super::code;
use super::events::{COMMENTS, Events};
use super::passage::{self, Passage};
use super::source::Source;
use crate::document::{At, Frame, Kind, Name};
use crate::format::reader::MAX_RECORD;
use crate::gap::PROSE;
use crate::problem::{Result, bail};
use crate::record::{cells, holds_grid};
use crate::words::decode;

/// How far the colon after a key is looked for.
const LONGEST_KEY: usize = 1024;
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

pub(super) fn scan(source: &mut Source<'_>, events: &mut Events<'_>) -> Result<()> {
    events.enter(Frame::Data, Name::NONE, At::line(1))?;
    let mut scanner = Scanner {
        source,
        events,
        levels: Vec::new(),
        is_document_empty: true,
        start: 0,
        end: 0,
        key: Vec::new(),
        text: Vec::new(),
        line: Vec::new(),
    };
    while scanner.events.is_wanted() && scanner.next_line()? {}
    Ok(())
}

/// A key without a value on its line, or an item of a list.
struct Level {
    indent: usize,
    is_item: bool,
    has_keys: bool,
}

struct Scanner<'s, 't, 'g> {
    source: &'s mut Source<'t>,
    events: &'s mut Events<'g>,
    levels: Vec<Level>,
    is_document_empty: bool,
    /// Where the key or the dash before the next value starts, and where the last line of a value ends.
    start: u64,
    end: u64,
    /// Buffers for the key, its value and one line.
    key: Vec<u8>,
    text: Vec<u8>,
    line: Vec<u8>,
}

fn indent_of(line: &[u8]) -> usize {
    line.iter().take_while(|byte| b" \t".contains(byte)).count()
}

fn word_len(text: &[u8]) -> usize {
    text.iter().take_while(|byte| !byte.is_ascii_whitespace()).count()
}

/// Whether text starts with the dash of a list.
pub(super) fn is_item(text: &[u8]) -> bool {
    matches!(text, [b'-'] | [b'-', b' ' | b'\t' | b'\r' | b'\n', ..])
}

/// The key that starts a line, and the length of it with its colon.
pub(super) fn key_of(text: &[u8]) -> Option<(&[u8], usize)> {
    let after_quotes = match text.first()? {
        b'[' | b'{' | b'#' => return None,
        &quote @ (b'"' | b'\'') => memchr::memchr(quote, &text[1..])? + 1,
        _ => 0,
    };
    let line = &text[..text.len().min(LONGEST_KEY)];
    let line = &line[..memchr::memchr(b'\n', line).unwrap_or(line.len())];
    let pasted_gap =
        |at: usize| if line[at + 1..].starts_with(NO_BREAK_SPACE) { NO_BREAK_SPACE.len() } else { 0 };
    let is_end = |&at: &usize| {
        at >= after_quotes && (line.get(at + 1).is_none_or(u8::is_ascii_whitespace) || pasted_gap(at) > 0)
    };
    let colon = memchr::memchr_iter(b':', line)
        .find(is_end)
        .filter(|&at| comment_in(&line[after_quotes..at]).is_none())?;
    Some((cells::bare(&line[..colon]), colon + 1 + pasted_gap(colon)))
}

fn comment_in(text: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'#', text).find(|&at| at == 0 || text[at - 1].is_ascii_whitespace())
}

/// Passes over text where only comments may stand. A stray byte in an indent puts whole records there.
fn skip_comments(text: &[u8], first_line: u64, events: &mut Events<'_>) -> Result<()> {
    for (number, line) in (first_line..).zip(text.split(|&byte| byte == b'\n')) {
        let (stray, comment) = line.split_at(comment_in(line).unwrap_or(line.len()));
        if holds_grid(stray, events.spelling.size) {
            bail!(
                "line {number}: the YAML is broken: a grid stands after the end of a value; check the indents and the quotes"
            );
        }
        events.remark(COMMENTS, comment);
    }
    events.hand_on_if_long()
}

impl Scanner<'_, '_, '_> {
    /// Reads the next line and those that continue it, unless the text has ended.
    fn next_line(&mut self) -> Result<bool> {
        let (number, ahead) = (self.source.line, self.source.ahead()?);
        let mut indent = indent_of(ahead);
        match ahead[indent..] {
            [] => return Ok(false),
            [b'\r' | b'\n' | b'#', ..] | [b'%', b'A'..=b'Z', ..] => return self.skip_line().map(|()| true),
            [b'-', b'-', b'-', next, ..] | [b'.', b'.', b'.', next, ..]
                if indent == 0 && next.is_ascii_whitespace() =>
            {
                return self.next_document(number).map(|()| true);
            }
            _ => self.is_document_empty = false,
        }
        // A list may stand at the indent of its key.
        let starts_item = is_item(&ahead[indent..]);
        let has_ended = |level: &mut Level| {
            // An item among the keys of another item is really its sibling, indented wrongly or with a tab.
            (starts_item && level.is_item && level.has_keys)
                || level.indent > indent
                || (level.indent == indent && (level.is_item || !starts_item))
        };
        while self.levels.pop_if(has_ended).is_some() {
            self.events.leave_after_members()?;
        }
        if starts_item {
            self.events.between_members(self.source)?;
        }
        self.source.skip(indent);
        loop {
            self.start = self.source.offset();
            let ahead = self.source.ahead()?;
            if !is_item(ahead) {
                break;
            }
            let gap = 1 + indent_of(&ahead[1..]);
            let (rest, own_indent) = (&ahead[gap..], indent);
            let is_frame = is_item(rest) || key_of(rest).is_some();
            self.source.skip(gap);
            indent += gap;
            if !is_frame {
                self.key.clear();
                return self.value(own_indent, true).map(|()| true);
            }
            self.enter(Level { indent: own_indent, is_item: true, has_keys: false }, Name::NONE)?;
        }
        let ahead = self.source.ahead()?;
        let (key, len) = key_of(ahead).unwrap_or_default();
        if len == 0 && indent == 0 && !matches!(ahead, [b'[' | b'{', ..]) {
            self.source.read_line(&mut self.line)?;
            self.events.remark(PROSE, &self.line);
            return Ok(true);
        }
        if let Some(level) = self.levels.last_mut() {
            level.has_keys |= len > 0;
        }
        self.key.clear();
        self.key.extend_from_slice(key);
        self.source.skip(len);
        self.value(indent, false).map(|()| true)
    }

    fn enter(&mut self, level: Level, name: Name<'_>) -> Result<()> {
        self.levels.push(level);
        let at = At { start: self.start, ..At::new(self.source.line, self.source.range(0..0)) };
        self.events.enter(Frame::Data, name, at)
    }

    fn skip_line(&mut self) -> Result<()> {
        let number = self.source.read_line(&mut self.line)?.unwrap_or_default();
        skip_comments(&self.line, number, self.events)
    }

    fn next_document(&mut self, line: u64) -> Result<()> {
        if !std::mem::replace(&mut self.is_document_empty, true) {
            (0..=self.levels.drain(..).count()).try_for_each(|_| self.events.leave_after_members())?;
            self.events.enter(Frame::Data, Name::NONE, At::new(line + 1, self.source.range(0..0)))?;
        }
        // A document may start on the line of its mark.
        self.source.skip("---".len());
        let ahead = self.source.ahead()?;
        if matches!(ahead[indent_of(ahead)..], [] | [b'\r' | b'\n' | b'#' | b'!', ..]) {
            return self.skip_line();
        }
        self.is_document_empty = false;
        self.key.clear();
        self.start = self.source.offset();
        self.value(0, false)
    }

    /// Reads the value of the key or the item at `indent`.
    fn value(&mut self, indent: usize, is_item: bool) -> Result<()> {
        let mut binary_tag = None;
        loop {
            let offset = self.source.offset();
            let ahead = self.source.ahead()?;
            // An anchor or a tag.
            let is_marked = matches!(ahead, [b'&' | b'!', ..]);
            let len = if is_marked { word_len(ahead) } else { indent_of(ahead) };
            if let [b'&', name @ ..] = &ahead[..len] {
                self.events.name_next(name);
            }
            binary_tag = binary_tag.or((&ahead[..len] == b"!!binary").then_some(offset));
            match len {
                0 => break,
                len => self.source.skip(len),
            }
        }
        let (mut number, offset) = (self.source.line, self.source.offset());
        let style = self.source.ahead()?.first().copied().unwrap_or(b'\n');
        match style {
            b'[' | b'{' => {
                return code::scan_value(self.source, &self.key, self.start, self.events)
                    .and_then(|()| self.skip_line());
            }
            b'\r' | b'\n' | b'#' => {
                let key = std::mem::take(&mut self.key);
                let name = if is_item { Name::NONE } else { Name::key(&key) };
                self.enter(Level { indent, is_item, has_keys: false }, name)?;
                return self.skip_line();
            }
            b'|' | b'>' => {
                self.skip_line()?;
                self.end = offset + self.line.trim_ascii_end().len() as u64;
                self.text.clear();
                number += 1;
            }
            _ => {
                self.source.read_line(&mut self.text)?;
                self.end = offset + self.text.len() as u64;
            }
        }
        self.read_continuation(indent, style)?;
        let (text, after) = match style {
            b'|' | b'>' => (&self.text[..], 0),
            b'"' | b'\'' => {
                let (text, rest) = unquoted(&self.text).unwrap_or_else(|| (self.text.clone(), b""));
                let value_lines = memchr::memchr_iter(b'\n', &self.text[..self.text.len() - rest.len()]);
                skip_comments(rest, number + value_lines.count() as u64, self.events)?;
                let after = if rest.contains(&b'\n') { 0 } else { rest.len() };
                self.text = text;
                (&self.text[..], after)
            }
            _ => {
                let (text, comment) = self.text.split_at(comment_in(&self.text).unwrap_or(self.text.len()));
                self.events.remark(COMMENTS, comment);
                (text.trim_ascii(), self.text.len() - text.trim_ascii_end().len())
            }
        };
        let name = Name::key(&self.key);
        let at = At { start: self.start, ..At::new(number, offset..self.end - after as u64) };
        if text == b"~" || Kind::of_word(text) == Kind::Null {
            return self.events.value(name, Kind::Null, b"", at);
        }
        if let Some(value_start) = binary_tag {
            let digits: Vec<u8> = text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
            let bytes =
                BASE64_STANDARD.decode(&digits).unwrap_or_else(|_| [b"!!binary ", &digits[..]].concat());
            return self.events.value(name, Kind::Text, &bytes, At { value_start, ..at });
        }
        // A grid with stars for its blanks is no alias.
        match text {
            [b'*', alias @ ..]
                if style == b'*'
                    && (alias.first().is_some_and(u8::is_ascii_lowercase)
                        || self.events.has_alias(alias)) =>
            {
                self.events.repeat(alias, name, at)
            }
            _ => passage::add(name, Passage { text, base: None }, at, self.events),
        }
    }

    /// Appends the lines that are indented further. `style` is the value's first character.
    fn read_continuation(&mut self, indent: usize, style: u8) -> Result<()> {
        let (is_block, is_plain) = (b"|>".contains(&style), !b"|>\"'".contains(&style));
        let first_line = self.source.line;
        loop {
            let ahead = self.source.ahead()?;
            let own = indent_of(ahead);
            let goes_on = match ahead.get(own) {
                Some(b'\r' | b'\n') => !is_plain,
                Some(b'#') => !is_plain && own > indent,
                Some(_) => own > indent && (!is_plain || key_of(&ahead[own..]).is_none()),
                None => false,
            };
            if !goes_on {
                return Ok(());
            }
            let offset = self.source.offset();
            self.source.read_line(&mut self.line)?;
            if !self.line.trim_ascii().is_empty() {
                self.end = offset + self.line.trim_ascii_end().len() as u64;
            }
            if !is_block {
                self.text.push(b'\n');
            }
            self.text.extend_from_slice(self.line.trim_ascii());
            if is_block {
                self.text.push(b'\n');
            }
            if self.text.len() > MAX_RECORD {
                bail!("line {first_line}: a value is longer than the limit of 1 MiB");
            }
        }
    }
}

/// What a quoted value says and what follows it, unless it is never closed.
fn unquoted(text: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let (&quote, mut rest) = text.split_first()?;
    let mut plain = Vec::new();
    loop {
        let len = memchr::memchr3(quote, b'\\', b'\n', rest)?;
        plain.extend_from_slice(&rest[..len]);
        rest = match (quote, &rest[len..]) {
            // Writers wrap long text. One line end stands for a space, and each further one for a line end.
            (_, wrapped @ [b'\n', ..]) => {
                let ends = wrapped.iter().take_while(|&&byte| byte == b'\n').count();
                plain.extend(if ends == 1 { &b" "[..] } else { &wrapped[1..ends] });
                &wrapped[ends..]
            }
            (b'\'', [b'\'', b'\'', after @ ..]) => {
                plain.push(quote);
                after
            }
            (b'"', [b'\\', escape @ (b'x' | b'u'), after @ ..]) => {
                let (digits, after) = after.split_at_checked(if *escape == b'x' { 2 } else { 4 })?;
                let character = u32::from_str_radix(&decode(digits), 16).ok().and_then(char::from_u32);
                plain.extend(character.unwrap_or(char::REPLACEMENT_CHARACTER).to_string().bytes());
                after
            }
            // At the end of a line, a backslash joins the next to it.
            (b'"', [b'\\', escaped, after @ ..]) => {
                plain.extend(match escaped {
                    b'\n' => None,
                    b'n' => Some(b'\n'),
                    b'r' | b't' => Some(b' '),
                    _ => Some(*escaped),
                });
                after
            }
            (_, [first, after @ ..]) if *first == quote => return Some((plain, after)),
            (_, [first, after @ ..]) => {
                plain.push(*first);
                after
            }
            (_, []) => return None,
        };
    }
}
