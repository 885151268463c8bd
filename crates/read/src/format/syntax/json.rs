//! The values of JSON. A short one is parsed into the tree in one go and keeps its text, and a longer one is entered.

use sudoku_audit_core::Size;

use super::cursor::{Container, Cursor, MAX_DEPTH, key_text};
use super::events::Events;
use super::source::Source;
use crate::document::{At, Frame, Item, Kind, LONGEST_GRID, Name, Span, Tree};
use crate::format::reader::MAX_RECORD;
use crate::problem::{Result, bail};
use crate::record::{Stencil, holds_grid};

pub use super::cursor::Fault;

pub(super) fn scan(source: &mut Source<'_>, events: &mut Events<'_>) -> Result<()> {
    while events.is_wanted() {
        let (line, ahead) = (source.line, source.ahead()?);
        let mut cursor = Cursor::new(ahead);
        let (next, passed) = (cursor.peek(), cursor.at);
        match next {
            _ if ahead.is_empty() => break,
            Err(fault) if passed == 0 => return broken(fault, line, ahead.len()),
            _ => source.skip_lines(passed),
        }
        if next.is_ok() {
            member(source, events, b"", source.offset(), 0)?;
            events.between_members(source)?;
        }
    }
    Ok(())
}

fn broken<T>(fault: Fault, line: u64, left: usize) -> Result<T> {
    if fault == Fault::CutShort && left > MAX_RECORD {
        bail!("line {line}: a JSON record is longer than the limit of 1 MiB");
    }
    bail!("line {line}: {fault}")
}

/// Reads the value that comes next. `start` is where its key has started.
#[inline(always)]
fn member(
    source: &mut Source<'_>,
    events: &mut Events<'_>,
    key: &[u8],
    start: u64,
    depth: usize,
) -> Result<()> {
    let (line, offset) = (source.line, source.offset());
    let index = events.tree.items.len();
    let (ahead, is_grid) = (source.ahead()?, events.is_grid(Name::key(key)));
    let at = At { start, ..At::new(line, offset..offset) };
    if is_grid {
        return pair(source, events, key, at, depth);
    }
    let is_frame = matches!(ahead, [b'[' | b'{', ..]);
    let text = &ahead[..ahead.len().min(if is_frame { LONGEST_GRID } else { MAX_RECORD + 1 })];
    match parse(text, &mut events.tree, At::new(line, offset..offset), depth, events.spelling.size) {
        Ok((len, lines)) => {
            if !key.is_empty() {
                let name = events.tree.keep(key);
                let item = &mut events.tree.items[index];
                item.name = name;
                item.is_key = true;
                item.at.start = start;
            }
            source.line += lines;
            source.skip(len);
            events.added(index, None)
        }
        // The members before a fault still count.
        Err(_) if is_frame && depth < MAX_DEPTH => {
            let container = Container::of(ahead[0]);
            source.skip(1);
            events.enter(Frame::Data, Name::key(key), at)?;
            members(source, events, container, depth + 1)
        }
        Err(fault) => broken(fault, line, ahead.len()),
    }
}

/// A member of a map from puzzles to their solutions.
#[cold]
fn pair(source: &mut Source<'_>, events: &mut Events<'_>, key: &[u8], at: At, depth: usize) -> Result<()> {
    events.enter(Frame::Data, Name::NONE, at)?;
    events.value(Name::NONE, Kind::Text, key, At::line(at.line))?;
    member(source, events, b"", at.value_start, depth)?;
    events.leave(source.offset())
}

fn members(
    source: &mut Source<'_>,
    events: &mut Events<'_>,
    mut container: Container,
    depth: usize,
) -> Result<()> {
    let mut key = Vec::new();
    while events.is_wanted() {
        events.between_members(source)?;
        let (line, offset) = (source.line, source.offset());
        let ahead = source.ahead()?;
        let mut cursor = Cursor::new(ahead);
        let next = cursor
            .next_in(&mut container)
            .or_else(|fault| broken(fault, line + cursor.lines, ahead.len()))?;
        key.clear();
        if let Some(member) = next.as_ref().filter(|member| !member.key.is_empty()) {
            key.extend_from_slice(&key_text(&ahead[member.key.clone()]));
        }
        let passed = cursor.at;
        source.line += cursor.lines;
        source.skip(passed);
        match next {
            Some(next) => member(source, events, &key, offset + next.start as u64, depth)?,
            None => return events.leave(source.offset()),
        }
    }
    Ok(())
}

/// Adds the value that starts `text` to a tree, and gives its length and its line ends. `at` is where the text
/// starts, and `depth` counts the frames around it. After a fault the tree is as it was.
#[inline(always)]
pub fn parse(text: &[u8], tree: &mut Tree, at: At, depth: usize, size: Size) -> Result<(usize, u64), Fault> {
    parse_around(b"", text, tree, at, depth, size)
}

/// The same, but a list under the key `whole` is one value. That is much quicker for cages, which are read from their text.
#[inline(always)]
pub fn parse_around(
    whole: &[u8],
    text: &[u8],
    tree: &mut Tree,
    at: At,
    depth: usize,
    size: Size,
) -> Result<(usize, u64), Fault> {
    let (first, base) = (tree.items.len(), tree.bytes.len() as u32);
    let mut parser =
        Parser { cursor: Cursor::new(text), tree, base, at, size, whole, has_escaped_keys: false };
    if let Err(fault) = parser.value(Span::default(), None, depth) {
        parser.tree.items.truncate(first);
        return Err(fault);
    }
    let Parser { cursor, has_escaped_keys, .. } = parser;
    tree.keep(&text[..cursor.at]);
    if has_escaped_keys {
        for index in first..tree.items.len() {
            let name = key_text(tree.node(index).name()).into_owned();
            tree.items[index].name = tree.keep(&name);
        }
    }
    Ok((cursor.at, cursor.lines))
}

struct Parser<'a, 't> {
    cursor: Cursor<'a>,
    tree: &'t mut Tree,
    /// Where the text will be in the tree's bytes, and where it is in the document.
    base: u32,
    at: At,
    size: Size,
    whole: &'a [u8],
    has_escaped_keys: bool,
}

impl Parser<'_, '_> {
    #[inline(always)]
    fn span(&self, start: usize, end: usize) -> Span {
        Span(self.base + start as u32, self.base + end as u32)
    }

    #[inline(always)]
    fn is_whole(&self, Span(start, end): Span) -> bool {
        !self.whole.is_empty()
            && self.cursor.text[(start - self.base) as usize..(end - self.base) as usize] == *self.whole
    }

    /// `start` is where its key starts, if it has one.
    #[inline(always)]
    fn value(&mut self, name: Span, start: Option<usize>, depth: usize) -> Result<(), Fault> {
        let first = self.cursor.peek()?;
        let from = self.cursor.at;
        let line = self.at.line + self.cursor.lines;
        let index = self.tree.items.len();
        let kind = match first {
            b'"' if self.cursor.string()? => Kind::Escaped,
            b'"' => Kind::Text,
            b'[' | b'{' if depth >= MAX_DEPTH => return Err(Fault::TooDeep),
            b'[' if start.is_some() && self.is_whole(name) => {
                self.cursor.skip_frame(depth + 1).map(|()| Kind::Cells)?
            }
            b'[' if self.cells() => Kind::Cells,
            b'[' | b'{' => {
                self.members(Container::of(first), depth + 1).map(|()| Kind::Frame(Frame::Data))?
            }
            b'n' | b'N' => self.cursor.scalar().map(|()| Kind::Null)?,
            b't' | b'f' => self.cursor.scalar().map(|()| Kind::Word)?,
            _ => self.cursor.scalar().map(|()| Kind::Number)?,
        };
        let (quotes, end) = (usize::from(kind == Kind::Text), self.cursor.at);
        let [start, value_start, value_end] =
            [start.unwrap_or(from), from, end].map(|at| self.at.start + at as u64);
        let item = Item {
            name,
            text: self.span(from + quotes, end - quotes),
            at: At { line, start, end: value_end, value_start, value_end },
            kind,
            is_key: name.0 < name.1,
            ..Item::default()
        };
        match kind {
            Kind::Frame(_) => {
                self.tree.items[index] = Item { inside: (self.tree.items.len() - index - 1) as u32, ..item }
            }
            _ => self.tree.items.push(item),
        }
        Ok(())
    }

    #[inline(never)]
    fn members(&mut self, mut container: Container, depth: usize) -> Result<(), Fault> {
        self.tree.items.push(Item::default());
        self.cursor.at += 1;
        while let Some(member) = self.cursor.next_in(&mut container)? {
            let name = self.span(member.key.start, member.key.end);
            self.has_escaped_keys |= member.has_escapes;
            if holds_grid(&self.cursor.text[member.key], self.size) {
                self.pair(name, member.start, depth)?;
            } else {
                self.value(name, Some(member.start), depth)?;
            }
        }
        Ok(())
    }

    /// A member of a map from puzzles to their solutions.
    #[cold]
    fn pair(&mut self, key: Span, start: usize, depth: usize) -> Result<(), Fault> {
        let (index, at) = (self.tree.items.len(), At::line(self.at.line + self.cursor.lines));
        self.tree
            .items
            .extend([Item::default(), Item { text: key, at, kind: Kind::Text, ..Item::default() }]);
        self.value(Span::default(), None, depth)?;
        let at = At::new(at.line, self.at.start + start as u64..self.at.start + self.cursor.at as u64);
        let inside = (self.tree.items.len() - index - 1) as u32;
        self.tree.items[index] = Item { at, inside, kind: Kind::Frame(Frame::Data), ..Item::default() };
        Ok(())
    }

    /// Passes over a whole grid or one of its rows, if a list of small numbers and nulls comes next.
    #[inline(never)]
    fn cells(&mut self) -> bool {
        if let Some(stencil) = Stencil::of_list(&self.cursor.text[self.cursor.at..]) {
            self.cursor.at += stencil.len();
            return true;
        }
        let mut cursor = self.cursor.clone();
        let mut count = 0;
        let mut has_number = false;
        loop {
            cursor.at += 1;
            let is_null = cursor.peek() == Ok(b'n');
            cursor.at += match cursor.text[cursor.at..] {
                [b'0'..=b'9', b'.', b'0', ..] => 3,
                [b'1' | b'-', b'0'..=b'9', ..] => 2,
                [b'0'..=b'9', ..] => 1,
                [b'n', b'u', b'l', b'l', ..] => 4,
                _ => return false,
            };
            count += 1;
            has_number |= !is_null;
            match cursor.peek() {
                Ok(b',') => {}
                Ok(b']') if has_number && count >= Size::Four.side() => break,
                _ => return false,
            }
        }
        self.cursor = Cursor { at: cursor.at + 1, ..cursor };
        true
    }
}
