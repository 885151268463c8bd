//! The literals of source code, in any language that has brackets and strings.
//!
//! Commas part the *elements* of a frame. In each, a `:` or an `=` makes a name of what stood before it,
//! and a name before a bracket is a function or a type. All else that is no literal is passed over.

use std::mem;
use std::ops::Range;

use super::events::{COMMENTS, Events};
use super::passage::{self, Passage};
use super::source::Source;
use super::sql;
use super::tokens::{Dialect, Token, Tokens, verbatim};
use crate::document::{At, Frame, Kind, Name};
use crate::format::reader::MAX_RECORD;
use crate::gap::{LOOSE_STRINGS, PROSE};
use crate::problem::{Result, bail};
use crate::record::holds_grid;
use crate::stated::Topic;
use crate::words::decode;

/// The longest index or length, as in `cells[row * 9 + column]`. Longer text in brackets is a list.
const LONGEST_INDEX: usize = 40;
/// How far into the next line an operator is looked for that continues a statement.
const LONGEST_INDENT: usize = 40;
const LIST_MAKERS: [&str; 5] = ["listOf", "ArrayOf", "setOf", "List.of", "asList"];
/// After these words a bracket opens a value.
const KEYWORDS: [&[u8]; 6] = [b"return", b"default", b"yield", b"const", b"in", b"of"];

pub(super) fn scan(source: &mut Source<'_>, dialect: Dialect, events: &mut Events<'_>) -> Result<()> {
    let mut scanner = Scanner::new(source, dialect, events);
    scanner.run(false)?;
    if scanner.last == Token::Mark(b'=') && scanner.element.is_assigned && scanner.events.is_wanted() {
        bail!("the text is cut short: its last assignment has no value");
    }
    scanner.ensure_closed()
}

/// The same for an excerpt, which may leave brackets open.
pub(super) fn scan_excerpt(source: &mut Source<'_>, dialect: Dialect, events: &mut Events<'_>) -> Result<()> {
    let mut scanner = Scanner::new(source, dialect, events);
    scanner.run(false)?;
    scanner.levels.iter().try_for_each(|_| scanner.events.leave_after_members())
}

/// Scans only the list or the map that comes next. It may have the anchors and aliases of YAML. `name` is its key,
/// and `start` is where that starts.
pub(super) fn scan_value(
    source: &mut Source<'_>,
    name: &[u8],
    start: u64,
    events: &mut Events<'_>,
) -> Result<()> {
    let mut scanner = Scanner::new(source, Dialect::Python, events);
    scanner.element =
        Element { name: name.to_vec(), is_assigned: true, start: Some(start), ..Element::default() };
    scanner.is_yaml = true;
    scanner.run(true)?;
    scanner.ensure_closed()
}

/// A string may be SQL or JSON itself.
#[inline]
fn add_string(name: Name<'_>, text: &[u8], at: At, events: &mut Events<'_>) -> Result<()> {
    let (size, passage) = (events.spelling.size, Passage { text, base: verbatim(text, at.value()) });
    if text.len() <= size.cells() || !holds_grid(text, size) {
        return passage::add(name, passage, at, events);
    }
    let mut source = Source::within(text, at.line, passage.base);
    if text.split(|&byte| byte == b'\n').any(|line| sql::is_statement(line.trim_ascii())) {
        events.enter(Frame::Data, Name::NONE, at)?;
        sql::scan(&mut source, Dialect::Sql, events).and_then(|()| events.leave(at.end))
    } else if matches!(text.trim_ascii_start(), [b'[' | b'{', b'{' | b'"', ..]) {
        let start = source.offset();
        scan_value(&mut source, name.text, start, events)
    } else {
        passage::add(name, passage, at, events)
    }
}

/// The element or the statement that is being read.
#[derive(Default)]
struct Element {
    name: Vec<u8>,
    /// Whether a `:` or an `=` has come, so that a brace opens data.
    is_assigned: bool,
    /// The name before a statement's `:`, which a type follows.
    declared: Vec<u8>,
    /// The last function that was named, which names the block after it.
    callee: Vec<u8>,
    has_value: bool,
    /// How many `?` of conditional expressions still lack their `:`.
    choices: usize,
    /// Where its first token starts.
    start: Option<u64>,
}

impl Element {
    #[inline]
    fn clear(&mut self) {
        [&mut self.name, &mut self.declared, &mut self.callee].into_iter().for_each(Vec::clear);
        self.is_assigned = false;
        self.has_value = false;
        self.choices = 0;
        self.start = None;
    }
}

/// A bracket that is still open.
struct Level {
    closer: u8,
    frame: Frame,
    line: u64,
    /// Whether its elements are keys and values in turn, as those of Java's `Map.of` are.
    takes_turns: bool,
    /// The element of the frame around it.
    outer: Element,
}

struct Scanner<'s, 't, 'g> {
    tokens: Tokens<'s, 't>,
    events: &'s mut Events<'g>,
    levels: Vec<Level>,
    element: Element,
    /// The last word or string and its line. What follows decides whether it is a name or a value.
    pending: Option<(Token, u64)>,
    pending_text: Vec<u8>,
    pending_range: Range<u64>,
    /// The last token that was no comment and no line end, and where it ends.
    last: Token,
    last_end: u64,
    is_yaml: bool,
    held: Option<HeldBracket>,
}

/// A round bracket that only strings have followed so far. If it closes after them, it opens no frame, and only
/// lets one string run over several lines.
struct HeldBracket {
    line: u64,
    range: Range<u64>,
    /// The token before it.
    last: Token,
}

impl<'s, 't, 'g> Scanner<'s, 't, 'g> {
    fn new(source: &'s mut Source<'t>, dialect: Dialect, events: &'s mut Events<'g>) -> Self {
        Scanner {
            tokens: Tokens::new(source, dialect),
            events,
            levels: Vec::new(),
            element: Element::default(),
            pending: None,
            pending_text: Vec::new(),
            pending_range: 0..0,
            last: Token::End,
            last_end: 0,
            is_yaml: false,
            held: None,
        }
    }

    fn run(&mut self, is_one_value: bool) -> Result<()> {
        while self.events.is_wanted() {
            let token = self.tokens.next()?;
            let is_spacing = matches!(token, Token::Comment | Token::Mark(b'\n'));
            if !is_spacing {
                self.element.start.get_or_insert(self.tokens.range.start);
            }
            let goes_on = is_spacing || matches!(token, Token::String | Token::Mark(b'+'));
            if let Some(held) = self.held.take_if(|_| !goes_on) {
                if token == Token::Mark(b')') && self.pending.is_some() {
                    self.pending_range = held.range.start..self.tokens.range.end;
                    (self.last, self.last_end) = (Token::String, self.tokens.range.end);
                    continue;
                }
                self.open_held(held)?;
            }
            match token {
                Token::End => return self.flush(),
                Token::Comment => {
                    self.events.remark(COMMENTS, &self.tokens.text);
                    self.events.hand_on_if_long()?;
                }
                Token::Mark(b'(')
                    if self.pending.is_none()
                        && self.element.is_assigned
                        && !self.element.has_value
                        && !is_one_value =>
                {
                    self.held = Some(HeldBracket {
                        line: self.tokens.line,
                        range: self.tokens.range.clone(),
                        last: self.last,
                    })
                }
                Token::Mark(b'\n')
                    if self.held.is_none() && self.is_in_block() && !self.statement_goes_on()? =>
                {
                    self.end_element()?
                }
                Token::Word | Token::String => self.literal(token)?,
                Token::Mark(b'[') if self.skip_index()? => continue,
                Token::Mark(mark) => self.mark(mark)?,
            }
            if !is_spacing {
                (self.last, self.last_end) = (token, self.tokens.range.end);
            }
            if is_one_value && self.levels.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Opens the frame of a held bracket after all, as if the bracket had just been read.
    fn open_held(&mut self, HeldBracket { mut line, mut range, last }: HeldBracket) -> Result<()> {
        let (strings, last) = (self.pending.take(), mem::replace(&mut self.last, last));
        mem::swap(&mut line, &mut self.tokens.line);
        mem::swap(&mut range, &mut self.tokens.range);
        self.open(b'(')?;
        self.element.start = Some(if strings.is_some() { self.pending_range.start } else { range.start });
        (self.tokens.line, self.tokens.range) = (line, range);
        (self.pending, self.last) = (strings, last);
        Ok(())
    }

    fn ensure_closed(&self) -> Result<()> {
        match self.levels.last().filter(|_| self.events.is_wanted()) {
            Some(level) => bail!("the text is cut short: a bracket in line {} is never closed", level.line),
            None => Ok(()),
        }
    }

    #[inline]
    fn is_in_block(&self) -> bool {
        self.levels.last().is_none_or(|level| level.frame == Frame::Block)
    }

    fn statement_goes_on(&mut self) -> Result<bool> {
        let next =
            self.tokens.source.ahead()?.iter().take(LONGEST_INDENT).find(|byte| !b" \t".contains(byte));
        Ok(matches!(self.last, Token::Mark(b'=' | b'+' | b'?' | b'>')) && self.element.is_assigned
            || matches!(next, Some(b'+' | b'{' | b'=' | b'?' | b':')))
    }

    #[inline]
    fn literal(&mut self, token: Token) -> Result<()> {
        let text = &self.tokens.text;
        match (self.pending, token) {
            // Strings side by side, or with a `+`, are one.
            (Some((Token::String, _)), Token::String) => {
                self.pending_text.extend_from_slice(text);
                self.pending_range.end = self.tokens.range.end;
                return self.ensure_short();
            }
            (None, Token::Word) if self.is_yaml && self.tokens.before == b'&' => {
                self.events.name_next(text);
                return Ok(());
            }
            (None, Token::Word)
                if self.is_yaml && self.tokens.before == b'*' && self.events.has_alias(text) =>
            {
                let at = self
                    .at(self.tokens.line, self.tokens.range.start.saturating_sub(1)..self.tokens.range.end);
                return self.events.repeat(text, Name::key(&self.element.name), at);
            }
            (Some(_), Token::Word) if text == b"to" && !self.is_in_block() => {
                self.take_name();
                return Ok(());
            }
            (Some((Token::Word, _)), _)
                if Kind::of_word(&self.pending_text) == Kind::Word && self.pending_text[0] != b'.' =>
            {
                let declares = token == Token::Word && self.pending_text == b"const";
                self.element.is_assigned |= KEYWORDS.contains(&&self.pending_text[..]) && !declares;
            }
            _ => self.flush()?,
        }
        mem::swap(&mut self.pending_text, &mut self.tokens.text);
        (self.pending, self.pending_range) = (Some((token, self.tokens.line)), self.tokens.range.clone());
        Ok(())
    }

    /// Where a value of the element stands.
    #[inline]
    fn at(&self, line: u64, value: Range<u64>) -> At {
        At { start: self.element.start.unwrap_or(value.start), ..At::new(line, value) }
    }

    fn ensure_short(&self) -> Result<()> {
        if self.pending_text.len() > MAX_RECORD {
            bail!("line {}: a string is longer than the limit of 1 MiB", self.tokens.line);
        }
        Ok(())
    }

    #[inline]
    fn mark(&mut self, mark: u8) -> Result<()> {
        let before = self.tokens.before;
        match mark {
            // Within a type, as in `levels: Record<string, string>`.
            b',' if !self.element.declared.is_empty() => self.drop_pending(),
            b',' if !self.element.is_assigned
                && self.levels.last().is_some_and(|level| level.takes_turns) =>
            {
                self.take_name()
            }
            b',' | b';' => {
                // A hole in a list.
                if mark == b',' && matches!(self.last, Token::Mark(b',' | b'[')) && !self.is_in_block() {
                    let hole = At::new(self.tokens.line, self.tokens.range.start..self.tokens.range.start);
                    self.events.value(Name::NONE, Kind::Null, b"", hole)?;
                }
                self.end_element()?;
                if mark == b',' && !self.is_in_block() {
                    self.events.between_members(self.tokens.source)?;
                }
            }
            b'(' | b'[' | b'{' => self.open(mark)?,
            b')' | b']' | b'}' => self.close(mark)?,
            b'?' if before.is_ascii_whitespace() && self.tokens.source.ahead()?.starts_with(b" ") => {
                self.drop_pending();
                self.element.is_assigned = true;
                self.element.choices += 1;
            }
            b':' if self.element.choices > 0 => {
                self.flush()?;
                self.element.choices -= 1;
            }
            // An arrow leads from a case to its value.
            b'>' if before == b'-' => {
                self.drop_pending();
                self.element.is_assigned = true;
            }
            b'=' if b"=!<".contains(&before) || self.tokens.source.ahead()?.starts_with(b"=") => {
                self.drop_pending()
            }
            b':' if self.is_in_block() && !self.element.is_assigned => {
                if self.pending.is_some() && self.element.declared.is_empty() {
                    self.element.declared.extend_from_slice(&self.pending_text);
                }
                self.drop_pending();
            }
            b'=' if !self.element.declared.is_empty() => {
                (self.element.name, self.element.is_assigned) = (mem::take(&mut self.element.declared), true);
                self.drop_pending();
            }
            b':' | b'=' => self.take_name(),
            _ => {}
        }
        Ok(())
    }

    /// Passes over the pending token, which is part of a condition, a label or a type.
    fn drop_pending(&mut self) {
        if self.pending.take().is_some() {
            self.events.remark(LOOSE_STRINGS, &self.pending_text);
        }
    }

    fn take_name(&mut self) {
        if self.pending.take().is_some() {
            self.events.remark(LOOSE_STRINGS, &self.element.name);
            mem::swap(&mut self.element.name, &mut self.pending_text);
        }
        (self.element.is_assigned, self.element.has_value) = (true, false);
    }

    /// Hands on the pending token as a value.
    #[inline]
    fn flush(&mut self) -> Result<()> {
        let Some((token, line)) = self.pending.take() else { return Ok(()) };
        let (name, text) = (Name::key(&self.element.name), &self.pending_text);
        let kind = if token == Token::String { Kind::Text } else { Kind::of_word(text) };
        // YAML has no variables, so a word in it is text.
        let kind = if self.is_yaml && kind == Kind::Word { Kind::Text } else { kind };
        if self.is_in_block() && !self.element.is_assigned {
            self.events.remark(if token == Token::String { LOOSE_STRINGS } else { PROSE }, text);
            return Ok(());
        }
        let at = self.at(line, self.pending_range.clone());
        match (kind, mem::replace(&mut self.element.has_value, true)) {
            (Kind::Text, _) => add_string(name, text, at, self.events),
            (Kind::Word, true) => {
                self.events.remark(PROSE, text);
                Ok(())
            }
            _ => self.events.value(name, kind, text, at),
        }
    }

    #[inline]
    fn end_element(&mut self) -> Result<()> {
        self.end_value()?;
        self.element.clear();
        Ok(())
    }

    #[inline]
    fn end_value(&mut self) -> Result<()> {
        let is_last_token = self.pending.is_some() && !self.element.has_value;
        self.flush()?;
        let has_code_after_value = self.element.has_value && !is_last_token && self.last_end > 0;
        if has_code_after_value && let Some(start) = self.element.start {
            self.events.extend_member(start, self.last_end);
        }
        Ok(())
    }

    /// Passes over an index or the length in a type, whose `[` has just come.
    fn skip_index(&mut self) -> Result<bool> {
        let (before, ahead) = (self.tokens.before, self.tokens.source.ahead()?);
        let is_inside = |byte: &&u8| !b"[](),\"'\n".contains(byte);
        let len = ahead.iter().take(LONGEST_INDEX).take_while(is_inside).count();
        let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        let precedes_type = ahead.get(len + 1).is_some_and(|&next| next == b'[' || is_in_name(next));
        let follows_name =
            is_in_name(before) && self.last == Token::Word && !KEYWORDS.contains(&&self.pending_text[..]);
        // A computed key, as in `{ [Level.easy]: … }`.
        if ahead[len..].starts_with(b"]:") && len > 0 && self.pending.is_none() && !self.element.is_assigned {
            (self.pending, self.pending_text) =
                (Some((Token::Word, self.tokens.line)), ahead[..len].to_vec());
        } else if ahead.get(len) != Some(&b']') || !(follows_name || b"])".contains(&before) || precedes_type)
        {
            return Ok(false);
        }
        // `levels[3] = …` names its value as `levels3` does.
        if follows_name && self.pending.is_some() && ahead[..len].iter().all(u8::is_ascii_digit) {
            self.pending_text.extend_from_slice(&ahead[..len]);
        }
        self.tokens.source.skip(len + 1);
        Ok(true)
    }

    fn open(&mut self, mark: u8) -> Result<()> {
        let is_word =
            matches!(self.pending, Some((Token::Word, _))) && Kind::of_word(&self.pending_text) == Kind::Word;
        if is_word {
            self.pending = None;
            self.element.is_assigned |= KEYWORDS.contains(&&self.pending_text[..]);
            self.element.callee.clone_from(&self.pending_text);
        }
        self.flush()?;
        let is_statement = self.is_in_block() && !self.element.is_assigned && self.last != Token::End;
        let frame = match mark {
            b'{' if matches!(self.last, Token::Mark(b')' | b'>')) => Frame::Block,
            b'{' if is_statement => Frame::Block,
            b'(' if self.element.has_value && is_word => Frame::Aside,
            // `listOf(5)` is a list of one, and no mere wrapper.
            b'(' if is_word
                && LIST_MAKERS.iter().any(|end| self.element.callee.ends_with(end.as_bytes())) =>
            {
                Frame::Data
            }
            b'(' if is_word => Frame::Arguments,
            _ => Frame::Data,
        };
        let has_own_name = self.element.name.is_empty() && (self.is_in_block() || frame == Frame::Block);
        let name = match frame {
            Frame::Block if !self.element.declared.is_empty() => Name::tag(&self.element.declared),
            _ if has_own_name || (frame == Frame::Aside && self.element.name.is_empty()) => {
                Name::tag(&self.element.callee)
            }
            // As in `Cage(17, …)`.
            Frame::Arguments
                if self.element.name.is_empty()
                    && matches!(Topic::of(&decode(&self.element.callee)), Topic::Constraint(_)) =>
            {
                Name::tag(&self.element.callee)
            }
            _ => Name::key(&self.element.name),
        };
        self.events.enter(frame, name, self.at(self.tokens.line, self.tokens.range.clone()))?;
        let closer = match mark {
            b'(' => b')',
            b'[' => b']',
            _ => b'}',
        };
        self.levels.push(Level {
            closer,
            frame,
            line: self.tokens.line,
            takes_turns: frame == Frame::Arguments && self.element.callee.ends_with(b"Map.of"),
            outer: mem::take(&mut self.element),
        });
        Ok(())
    }

    /// Closes the innermost bracket of this kind and all within it, or nothing. A mismatch is no error, since
    /// the other bracket was in something that only looked like code.
    fn close(&mut self, mark: u8) -> Result<()> {
        let Some(depth) = self.levels.iter().rposition(|level| level.closer == mark) else { return Ok(()) };
        self.end_value()?;
        while self.levels.len() > depth
            && let Some(Level { frame, outer, .. }) = self.levels.pop()
        {
            self.events.leave(self.tokens.range.end)?;
            self.element = Element { has_value: true, ..outer };
            if frame == Frame::Block {
                self.element.clear();
            }
        }
        Ok(())
    }
}
