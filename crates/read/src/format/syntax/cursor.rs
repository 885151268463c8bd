//! The tokens of JSON.
//!
//! serde_json cannot serve here: inference must read a sample that breaks off anywhere, records must
//! keep their exact bytes, and Python writes `NaN` and Latin-1 into files that users call JSON.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use sudoku_audit_core::Size;

use crate::document::json_content;
use crate::record::cells::is_remark;
use crate::record::holds_grid;
use crate::search::find_any;

pub(super) const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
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
    /// The line ends that it has passed between tokens.
    pub lines: u64,
}

/// The start of a container's next value.
pub(super) struct Member {
    /// Where it starts, with any key.
    pub start: usize,
    /// The text between the quotes of its key, which is empty in an array.
    pub key: Range<usize>,
    pub has_escapes: bool,
}

/// An object or array that a cursor has entered.
#[derive(Clone, Copy)]
pub(super) struct Container {
    close: u8,
    is_empty: bool,
}

impl Container {
    /// The one that this bracket opens.
    #[inline]
    pub fn of(bracket: u8) -> Container {
        Container { close: if bracket == b'{' { b'}' } else { b']' }, is_empty: true }
    }
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Cursor<'a> {
        Cursor { text, at: 0, lines: 0 }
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
            self.at +=
                self.text[self.at.min(self.text.len())..].iter().take_while(|&&byte| byte == b' ').count();
            match self.text.get(self.at) {
                Some(b'\r' | b'\t') => self.at += 1,
                Some(b'\n') => (self.at, self.lines) = (self.at + 1, self.lines + 1),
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

    /// Moves to the container's next value. At the end it leaves the container and returns `None`.
    #[inline(always)]
    pub fn next_in(&mut self, container: &mut Container) -> Result<Option<Member>, Fault> {
        if !container.is_empty && self.peek()? != container.close {
            self.expect(b',', "a comma or a closing bracket")?;
        }
        if self.peek()? == container.close {
            self.at += 1;
            return Ok(None);
        }
        let mut member = Member { start: self.at, key: 0..0, has_escapes: false };
        if container.close == b'}' {
            member.has_escapes = self.string()?;
            member.key = member.start + 1..self.at - 1;
            self.expect(b':', "a colon")?;
            self.peek()?;
        }
        container.is_empty = false;
        Ok(Some(member))
    }

    /// Passes over the object or the array that starts here, and checks that it is JSON.
    pub fn skip_frame(&mut self, depth: usize) -> Result<(), Fault> {
        let mut container = Container::of(self.text[self.at]);
        self.at += 1;
        while self.next_in(&mut container)?.is_some() {
            match self.text[self.at..] {
                [b'0'..=b'9', b',' | b']' | b'}', ..] => self.at += 1,
                [b'0'..=b'9', b'0'..=b'9', b',' | b']' | b'}', ..] => self.at += 2,
                [b'[' | b'{', ..] if depth >= MAX_DEPTH => return Err(Fault::TooDeep),
                [b'[' | b'{', ..] => self.skip_frame(depth + 1)?,
                [b'"', ..] => drop(self.string()?),
                _ => self.scalar()?,
            }
        }
        Ok(())
    }

    /// Passes over a string, and says whether it has escapes.
    #[inline(always)]
    pub fn string(&mut self) -> Result<bool, Fault> {
        self.expect(b'"', "a key in quotes")?;
        let mut has_escapes = false;
        loop {
            self.at = find_any(self.text, self.at..self.text.len(), *b"\"\\").ok_or(Fault::CutShort)?;
            if self.text[self.at] == b'"' {
                self.at += 1;
                return Ok(has_escapes);
            }
            (self.at, has_escapes) = (self.at + 2, true);
        }
    }

    #[inline]
    pub fn scalar(&mut self) -> Result<(), Fault> {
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

/// What a key says, from its text between the quotes.
#[inline]
pub(super) fn key_text(key: &[u8]) -> Cow<'_, [u8]> {
    if key.contains(&b'\\') {
        json_content(&[b"\"", key, b"\""].concat()).into_owned().into()
    } else {
        key.into()
    }
}
