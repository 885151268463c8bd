//! A JSON scanner that builds nothing.
//!
//! serde_json cannot serve here: detection must read a sample that breaks off anywhere, records must
//! keep their exact bytes, and Python writes `NaN` and Latin-1 into files that users call JSON.

use std::borrow::Cow;
use std::fmt;

use sudoku_audit_core::Size;

use crate::record::Stencil;
use crate::record::cells::is_remark;
use crate::record::holds_grid;
use crate::search::{find_any, has_any};
use crate::words::decode;

pub(super) const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    CutShort,
    Expected(&'static str),
    TooDeep,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::CutShort => f.write_str("the JSON is cut short"),
            Fault::Expected(what) => write!(f, "invalid JSON: expected {what}"),
            Fault::TooDeep => write!(f, "the JSON is nested deeper than the limit of {MAX_DEPTH}"),
        }
    }
}

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
}

/// An object or array that a cursor has entered.
#[derive(Clone, Copy)]
pub(super) struct Container {
    close: u8,
    /// The values met so far.
    pub len: usize,
}

impl Container {
    pub fn is_object(&self) -> bool {
        self.close == b'}'
    }
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Cursor<'a> {
        Cursor { text, at: 0 }
    }

    /// The next byte after white space and remarks.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<u8, Fault> {
        if self.text.get(self.at) == Some(&b' ') {
            self.at += 1;
        }
        match self.text.get(self.at) {
            Some(&next) if next > b' ' && !matches!(next, b'#' | b'/' | b'`') => Ok(next),
            _ => self.peek_further(),
        }
    }

    fn peek_further(&mut self) -> Result<u8, Fault> {
        loop {
            match self.text.get(self.at) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                Some(b'#' | b'/' | b'`') if self.skip_remark()? => {}
                next => return next.copied().ok_or(Fault::CutShort),
            }
        }
    }

    /// Passes over a comment or a Markdown fence, and says whether there was one.
    #[cold]
    fn skip_remark(&mut self) -> Result<bool, Fault> {
        let rest = &self.text[self.at..];
        let line = memchr::memchr(b'\n', rest).map_or(rest, |end| &rest[..end]);
        // Only the closing fence may end the text; anything else there may go on.
        if line.len() == rest.len() && line != b"```" {
            return Err(Fault::CutShort);
        }
        // JSON has no comments. We tolerate them, but one with a grid could hide a record, and stays a fault.
        let is_harmless = is_remark(line) && !Size::ALL.iter().any(|&size| holds_grid(line, size));
        self.at += if is_harmless { line.len() } else { 0 };
        Ok(is_harmless)
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8, what: &'static str) -> Result<(), Fault> {
        if self.peek()? != byte {
            return Err(Fault::Expected(what));
        }
        self.at += 1;
        Ok(())
    }

    /// Enters the next value if it is an object or an array.
    #[inline(always)]
    pub fn enter(&mut self) -> Result<Option<Container>, Fault> {
        let close = match self.peek()? {
            b'{' => b'}',
            b'[' => b']',
            _ => return Ok(None),
        };
        self.at += 1;
        Ok(Some(Container { close, len: 0 }))
    }

    /// Moves to the container's next value and returns its key, which is empty in an array. At the
    /// end it leaves the container and returns `None`.
    #[inline(always)]
    pub fn next_in(&mut self, container: &mut Container) -> Result<Option<&'a [u8]>, Fault> {
        if container.len > 0 && self.peek()? != container.close {
            self.expect(b',', "a comma or a closing bracket")?;
        }
        if self.peek()? == container.close {
            self.at += 1;
            return Ok(None);
        }
        let mut key = &[][..];
        if container.is_object() {
            key = self.string()?;
            self.expect(b':', "a colon")?;
        }
        self.peek()?;
        container.len += 1;
        Ok(Some(key))
    }

    /// A string's text, still escaped.
    #[inline(always)]
    fn string(&mut self) -> Result<&'a [u8], Fault> {
        self.expect(b'"', "a key in quotes")?;
        let start = self.at;
        loop {
            self.at = find_any(self.text, self.at..self.text.len(), *b"\"\\").ok_or(Fault::CutShort)?;
            if self.text[self.at] == b'"' {
                self.at += 1;
                return Ok(&self.text[start..self.at - 1]);
            }
            self.at += 2;
        }
    }

    /// Passes over the next value, which lies inside `depth` containers, and returns its text.
    #[inline(always)]
    pub fn value(&mut self, depth: usize) -> Result<&'a [u8], Fault> {
        let (first, start) = (self.peek()?, self.at);
        match first {
            b'"' => drop(self.string()?),
            b'{' | b'[' => self.container(depth)?,
            _ => self.scalar()?,
        }
        Ok(&self.text[start..self.at])
    }

    fn container(&mut self, depth: usize) -> Result<(), Fault> {
        if let Some(stencil) = Stencil::of_list(&self.text[self.at..]).filter(|_| depth + 1 < MAX_DEPTH) {
            self.at += stencil.len();
            return Ok(());
        }
        let mut container = self.enter()?.filter(|_| depth < MAX_DEPTH).ok_or(Fault::TooDeep)?;
        while self.next_in(&mut container)?.is_some() {
            self.value(depth + 1)?;
        }
        Ok(())
    }

    #[inline]
    fn scalar(&mut self) -> Result<(), Fault> {
        let rest = &self.text[self.at..];
        let number = rest
            .iter()
            .take_while(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E'))
            .count();
        // A number at the very end may go on in bytes that are not read yet.
        if number > 0 && number < rest.len() && rest[number - 1].is_ascii_digit() {
            self.at += number;
            return Ok(());
        }
        let words = ["null", "true", "false", "NaN", "Infinity", "-Infinity"].map(str::as_bytes);
        match words.iter().find(|word| rest.starts_with(word)) {
            Some(word) => self.at += word.len(),
            None if number == rest.len() || words.iter().any(|word| word.starts_with(rest)) => {
                return Err(Fault::CutShort);
            }
            None => return Err(Fault::Expected("a value")),
        }
        Ok(())
    }
}

/// What a value says: a string without its quotes and escapes, anything else as it stands.
#[inline(always)]
pub(super) fn content(value: &[u8]) -> Cow<'_, [u8]> {
    match value {
        [b'"', inner @ .., b'"'] if !has_any(inner, [b'\\']) => Cow::Borrowed(inner),
        [b'"', ..] => serde_json::from_str::<String>(&decode(value))
            .map_or(Cow::Borrowed(value), |text| text.into_bytes().into()),
        _ => Cow::Borrowed(value),
    }
}

/// What a key says, from its text between the quotes.
pub(super) fn key_text(key: &[u8]) -> String {
    if key.contains(&b'\\') { decode(&content(&[b"\"", key, b"\""].concat())) } else { decode(key) }
}
