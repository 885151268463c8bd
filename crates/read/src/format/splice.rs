//! Writes a text again with some of its bytes cut or replaced.

use std::ops::Range;

use super::copying::{Out, changed};
use super::decode::TextForm;
use crate::problem::Result;
use crate::source::Feed;
use crate::watch::Watch;

/// How far the white space and the comment after a member are followed, and how much is held back before one.
pub(super) const WIDEST_GAP: u64 = 4 << 10;
/// The bytes that are read or written at a time.
const BUFFER: usize = 256 << 10;

pub(super) struct Change {
    pub range: Range<u64>,
    action: Action,
}

enum Action {
    /// A member of a list, in which this byte stands between members.
    Cut(u8),
    Replace(Vec<u8>),
}

impl Change {
    pub fn cut(range: Range<u64>, separator: u8) -> Change {
        Change { range, action: Action::Cut(separator) }
    }

    pub fn replace(range: Range<u64>, new: Vec<u8>) -> Change {
        Change { range, action: Action::Replace(new) }
    }

    pub fn is_cut(&self) -> bool {
        matches!(self.action, Action::Cut(_))
    }
}

/// A short text with the replacements among these changes. Cuts are ignored.
pub(super) fn replaced(text: &[u8], mut changes: Vec<Change>) -> Vec<u8> {
    changes.sort_by_key(|change| change.range.start);
    let mut text = text.to_vec();
    for Change { range, action } in changes.into_iter().rev() {
        if let Action::Replace(new) = action {
            text.splice(range.start as usize..range.end as usize, new);
        }
    }
    text
}

/// Writes the text of `feed` with these changes. A change within a range that is cut is ignored.
pub(super) fn write(
    feed: Feed<'_>,
    mut changes: Vec<Change>,
    form: TextForm,
    watch: &Watch,
    out: Out<'_>,
) -> Result<()> {
    changes.sort_by_key(|change| (change.range.start, std::cmp::Reverse(change.range.end)));
    let mut splicer = Splicer { feed, at: 0, held: Vec::new(), form, watch, out };
    for Change { range, action } in changes {
        if range.end <= splicer.at && range.start < splicer.at {
            continue;
        }
        splicer.pass(range.start, true)?;
        splicer.pass(range.end, false)?;
        if splicer.at < range.end {
            return Err(changed());
        }
        match action {
            Action::Cut(separator) => splicer.close_gap(separator),
            Action::Replace(new) => splicer.held.extend(new),
        }
    }
    splicer.pass(u64::MAX, true)?;
    Ok(splicer.out.write_all(&form.encode(&splicer.held))?)
}

struct Splicer<'a> {
    feed: Feed<'a>,
    at: u64,
    /// The end of the output so far, which a cut may still take back.
    held: Vec<u8>,
    form: TextForm,
    watch: &'a Watch,
    out: Out<'a>,
}

impl Splicer<'_> {
    /// Moves on to an offset, or to the end of the text. The bytes on the way are copied or dropped.
    fn pass(&mut self, end: u64, is_kept: bool) -> Result<()> {
        while self.at < end {
            let bytes = self.feed.peek(0..(end - self.at).min(BUFFER as u64) as usize);
            let len = bytes.len();
            self.held.extend_from_slice(if is_kept { bytes } else { b"" });
            if len == 0 {
                return self.feed.failure();
            }
            self.skip(len);
            if self.held.len() > BUFFER {
                self.watch.check()?;
                let starts_character = |byte: &u8| byte & 0xc0 != 0x80;
                let settled = &self.held[..self.held.len() - WIDEST_GAP as usize];
                let len = settled.iter().rposition(starts_character).unwrap_or(0);
                self.out.write_all(&self.form.encode(&self.held[..len]))?;
                self.held.drain(..len);
            }
        }
        Ok(())
    }

    fn skip(&mut self, len: usize) {
        self.feed.skip(len);
        self.at += len as u64;
    }

    /// Takes away what belonged to a member that has just been cut: its separator, and its lines if it had them to itself.
    fn close_gap(&mut self, separator: u8) {
        let ahead = self.feed.peek(0..WIDEST_GAP as usize);
        let spaces = |text: &[u8]| text.iter().take_while(|byte| b" \t".contains(byte)).count();
        let white = |text: &[u8]| text.len() - text.trim_ascii_start().len();
        let next = ahead.get(white(ahead)).copied();
        let has_separator = next == Some(separator);
        let after = if has_separator { white(ahead) + 1 } else { 0 };
        let rest = &ahead[after + spaces(&ahead[after..])..];
        let has_comment =
            starts_comment(rest) && (rest.len() < ahead.len() || !is_line_end(self.held.last()));
        let comment =
            if has_comment { rest.iter().take_while(|byte| !b"\r\n".contains(byte)).count() } else { 0 };
        let line_end = match rest[comment..] {
            [b'\r', b'\n', ..] => Some(2),
            [b'\r' | b'\n', ..] => Some(1),
            [] => Some(0),
            _ => None,
        };
        let indent = self.held.iter().rev().take_while(|byte| b" \t".contains(byte)).count();
        let starts_line = is_line_end(self.held[..self.held.len() - indent].last());
        let following =
            if has_separator { next } else { rest[comment..].trim_ascii_start().first().copied() };
        let is_last = separator == b',' && following.is_some_and(|next| b")]};".contains(&next));
        // How many bytes go after the member, and how many of those before it stay.
        let (len, kept) = match line_end.filter(|_| starts_line) {
            Some(end) => (ahead.len() - rest.len() + comment + end, self.held.len() - indent),
            None if has_separator => (after + white(&ahead[after..]), self.held.len()),
            None if starts_line && !is_last && next != Some(b'<') => (0, self.held.len()),
            None if self.last_comma().is_some_and(|at| at + 1 < self.held.trim_ascii_end().len()) => {
                (0, self.held.len())
            }
            None => (0, self.held.trim_ascii_end().len()),
        };
        self.held.truncate(kept);
        // The last member had no comma of its own, so the one before it goes.
        if !has_separator
            && separator == b','
            && (is_last || self.is_before_clause())
            && let Some(at) = self.last_comma()
        {
            self.held.remove(at);
        }
        self.skip(len);
    }

    /// Where the output so far has a comma that only white space and a comment follow.
    fn last_comma(&self) -> Option<usize> {
        let text = self.held.trim_ascii_end();
        let line = text.iter().rposition(|byte| b"\r\n".contains(byte)).map_or(0, |end| end + 1);
        let ends_code = |&at: &usize| {
            let rest = text[at + 1..].trim_ascii_start();
            text[at] == b','
                && (rest.is_empty()
                    || (starts_comment(rest) && text.len() < self.held.len() && !text.ends_with(b",")))
        };
        (line..text.len()).rfind(ends_code)
    }

    /// Whether a clause follows the rows of an SQL statement.
    fn is_before_clause(&mut self) -> bool {
        let ahead = self.feed.peek(0..WIDEST_GAP as usize).trim_ascii_start();
        self.held.trim_ascii_end().ends_with(b"),") && ahead.first().is_none_or(u8::is_ascii_alphabetic)
    }
}

fn starts_comment(text: &[u8]) -> bool {
    [&b"//"[..], b"#", b"-- "].iter().any(|mark| text.starts_with(mark))
}

/// The start of the text counts too.
fn is_line_end(byte: Option<&u8>) -> bool {
    byte.is_none_or(|byte| b"\r\n".contains(byte))
}
