//! The words, strings, comments and marks of source code and SQL.

use std::ops::Range;

use super::source::Source;
use crate::format::reader::MAX_RECORD;
use crate::problem::{Result, bail};
use crate::search::find_any;

/// How far the end of a regular expression is looked for.
const LONGEST_PATTERN: usize = 256;

/// The few differences between languages that would make a scanner lose its way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// JavaScript, Java, Kotlin, Swift and the other heirs of C.
    Braces,
    /// There `//` divides.
    Python,
    /// There `--` starts a comment, a quote is escaped by doubling it, and any string may have line ends.
    Sql,
    /// The same, but a backslash escapes.
    Mysql,
}

impl Dialect {
    fn is_sql(self) -> bool {
        matches!(self, Dialect::Sql | Dialect::Mysql)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    /// A name or a number.
    Word,
    String,
    Comment,
    /// Any other character, a line end too.
    Mark(u8),
    End,
}

pub(super) struct Tokens<'s, 'a> {
    pub source: &'s mut Source<'a>,
    dialect: Dialect,
    /// The last token's text, without quotes and escapes, and where it started.
    pub text: Vec<u8>,
    pub line: u64,
    /// Where it stands, with its quotes.
    pub range: Range<u64>,
    /// The byte before it.
    pub before: u8,
    /// Whether the last token was an operator, after which a slash starts a pattern.
    expects_value: bool,
}

impl<'s, 'a> Tokens<'s, 'a> {
    pub fn new(source: &'s mut Source<'a>, dialect: Dialect) -> Self {
        Tokens {
            source,
            dialect,
            text: Vec::new(),
            line: 0,
            range: 0..0,
            before: b'\n',
            expects_value: false,
        }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Token> {
        let ahead = loop {
            let ahead = self.source.ahead()?;
            match ahead.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count() {
                0 => {
                    self.before = self.source.last();
                    break self.source.ahead()?;
                }
                spaces => self.source.skip(spaces),
            }
        };
        self.text.clear();
        let (dialect, before) = (self.dialect, self.before);
        let (token, len) = match *ahead {
            [] => (Token::End, Some(0)),
            [b'"' | b'\'' | b'`', ..] => string(ahead, dialect, &mut self.text),
            [b'X' | b'x', b'\'', ..] if dialect.is_sql() => blob(ahead, dialect, &mut self.text),
            // PostgreSQL's own kinds of strings.
            [b'E', b'\'', ..] if dialect == Dialect::Sql => {
                let (token, len) = string(&ahead[1..], Dialect::Mysql, &mut self.text);
                (token, len.map(|len| len + 1))
            }
            [b'$', ..] if dialect == Dialect::Sql && dollar_quote(ahead).is_some() => {
                dollar_string(ahead, &mut self.text)
            }
            // A path and a link in the text of JSX.
            [b'/', b'*', b'.', ..] if before.is_ascii_alphanumeric() => (Token::Comment, Some(2)),
            [b'/', b'/', next, ..] if before == b':' && next.is_ascii_alphabetic() => {
                (Token::Comment, Some(2))
            }
            [b'/', b'*', ..] if dialect != Dialect::Python => comment(ahead, b"*/", &mut self.text),
            [b'/', b'/', ..] if dialect == Dialect::Braces => comment(ahead, b"\n", &mut self.text),
            [b'/', ..] if dialect == Dialect::Braces && self.expects_value => pattern(ahead, &mut self.text),
            [b'-', b'-', ..] if dialect.is_sql() => comment(ahead, b"\n", &mut self.text),
            // Elsewhere a `#` may start a private name or a raw string.
            [b'#', next, ..] if dialect == Dialect::Python || next.is_ascii_whitespace() => {
                comment(ahead, b"\n", &mut self.text)
            }
            // An escape outside a string is in a pattern, or joins two lines.
            [b'\\', b'\r', b'\n', ..] => (Token::Comment, Some(3)),
            [b'\\', _, ..] => (Token::Comment, Some(2)),
            [first, ..] => match word_len(ahead) {
                0 => (Token::Mark(first), Some(1)),
                len => {
                    self.text.extend_from_slice(&ahead[..len]);
                    (Token::Word, Some(len))
                }
            },
        };
        // Plain quotes with no escape between them hold no line end.
        let is_plain = !dialect.is_sql() && len == Some(self.text.len() + 2) && ahead[0] != b'`';
        let left = ahead.len();
        self.expects_value = matches!(token, Token::Mark(b'=' | b'(' | b',' | b':' | b'!' | b'&' | b'|'));
        (self.line, self.range) = (self.source.line, self.source.range(0..len.unwrap_or(0)));
        let what = match token {
            Token::Comment => "comment",
            Token::Word => "word",
            _ => "string",
        };
        match len {
            Some(len @ ..=MAX_RECORD) if token == Token::Comment || (token == Token::String && !is_plain) => {
                self.source.skip_lines(len)
            }
            Some(len @ ..=MAX_RECORD) => {
                self.source.skip(len);
                self.source.line += u64::from(token == Token::Mark(b'\n'));
            }
            None if left <= MAX_RECORD => bail!("line {}: the text is cut short within a {what}", self.line),
            _ => bail!("line {}: a {what} is longer than the limit of 1 MiB", self.line),
        }
        Ok(token)
    }
}

/// The length of the name or the number at the start, which may be 0.
#[inline]
fn word_len(text: &[u8]) -> usize {
    let is_number = matches!(text, [b'0'..=b'9' | b'.', ..] | [b'-', b'0'..=b'9' | b'.', ..]);
    let is_in_word = |(at, &byte): (usize, &u8)| match byte {
        b'-' => is_number,
        b'+' => is_number && text[at - 1].eq_ignore_ascii_case(&b'e'),
        _ => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..),
    };
    text.iter().enumerate().take_while(|&item| is_in_word(item)).count()
}

/// Copies the comment that starts `text` to `out`. Gives its token, and its length unless it never ends.
fn comment(text: &[u8], end: &[u8], out: &mut Vec<u8>) -> (Token, Option<usize>) {
    let found = memchr::memmem::find(&text[1..], end).map(|at| at + 1);
    let len = if end == b"\n" { found.or(Some(text.len())) } else { found.map(|at| at + end.len()) };
    out.extend_from_slice(&text[..len.unwrap_or(0)]);
    (Token::Comment, len)
}

/// The same for a regular expression. It counts as a comment, since its quotes and brackets open nothing.
#[cold]
fn pattern(text: &[u8], out: &mut Vec<u8>) -> (Token, Option<usize>) {
    let line =
        text[..text.len().min(LONGEST_PATTERN)].split(|&byte| byte == b'\n').next().unwrap_or_default();
    let Some(end) = (1..line.len()).find(|&at| line[at] == b'/' && line[at - 1] != b'\\') else {
        return (Token::Mark(b'/'), Some(1));
    };
    out.extend_from_slice(&line[..end]);
    (Token::Comment, Some(end + 1))
}

/// The `$tag$` that starts some text.
fn dollar_quote(text: &[u8]) -> Option<&[u8]> {
    let tag = text[1..].iter().take_while(|byte| byte.is_ascii_alphabetic() || **byte == b'_').count();
    text.get(..tag + 2).filter(|quote| quote.ends_with(b"$"))
}

/// The same for a string between two such quotes.
#[cold]
fn dollar_string(text: &[u8], out: &mut Vec<u8>) -> (Token, Option<usize>) {
    let quote = dollar_quote(text).unwrap_or_default();
    let len = memchr::memmem::find(&text[quote.len()..], quote);
    out.extend_from_slice(&text[quote.len()..][..len.unwrap_or(0)]);
    (Token::String, len.map(|len| len + 2 * quote.len()))
}

/// The same for a string that is written as `X'3132'`, with two hexadecimal digits for each byte.
#[cold]
fn blob(text: &[u8], dialect: Dialect, out: &mut Vec<u8>) -> (Token, Option<usize>) {
    let mut digits = Vec::new();
    let (token, len) = string(&text[1..], dialect, &mut digits);
    let value = |digit: &u8| char::from(*digit).to_digit(16).map(|value| value as u8);
    let bytes = digits.chunks(2).map(|pair| Some(value(&pair[0])? << 4 | value(pair.get(1)?)?));
    out.extend(bytes.collect::<Option<Vec<u8>>>().unwrap_or_else(|| [b"X", &digits[..]].concat()));
    (token, len.map(|len| len + 1))
}

/// The same for any other string. A quote that its line does not close is an apostrophe in a pattern or a text.
#[inline]
fn string(text: &[u8], dialect: Dialect, out: &mut Vec<u8>) -> (Token, Option<usize>) {
    let (quote, is_sql) = (text[0], dialect.is_sql());
    let escape = if dialect == Dialect::Sql { quote } else { b'\\' };
    let quotes = if !is_sql && quote != b'`' && text.starts_with(&[quote; 3]) { 3 } else { 1 };
    let is_one_line = quotes == 1 && quote != b'`' && !is_sql;
    let stops = [quote, escape, if is_one_line { b'\n' } else { quote }];
    let mut at = quotes;
    while let Some(found) = find_any(text, at..text.len().min(MAX_RECORD), stops) {
        out.extend_from_slice(&text[at..found]);
        at = match text[found..] {
            [b'\n', ..] => {
                out.clear();
                return (Token::Mark(quote), Some(1));
            }
            [b'\\', b'\n', ..] => found + 2,
            [b'\\', b'\r', b'\n', ..] => found + 3,
            [b'\\', escaped, ..] => {
                match escaped {
                    b'n' => out.push(b'\n'),
                    b'r' | b't' => out.push(b' '),
                    b'\\' | b'"' | b'\'' | b'`' | b'/' => out.push(escaped),
                    _ => out.extend([b'\\', escaped]),
                }
                found + 2
            }
            [_, next, ..] if is_sql && next == quote => {
                out.push(quote);
                found + 2
            }
            _ if text[found..].starts_with(&[quote; 3][..quotes]) => {
                return (Token::String, Some(found + quotes));
            }
            _ => {
                out.push(text[found]);
                found + 1
            }
        };
    }
    (Token::String, None)
}

/// Where the text of a string starts, if it is written verbatim between single or triple quotes.
#[inline]
pub(super) fn verbatim(text: &[u8], string: Range<u64>) -> Option<u64> {
    let quotes = (string.end - string.start).checked_sub(text.len() as u64)?;
    matches!(quotes, 2 | 6).then_some(string.start + quotes / 2)
}
