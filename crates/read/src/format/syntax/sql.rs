//! The rows of an SQL dump: those of `INSERT`, and of PostgreSQL's `COPY`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::events::{COMMENTS, Events};
use super::source::Source;
use super::tokens::{Dialect, Token, Tokens};
use crate::document::{At, Frame, Kind, Name};
use crate::gap::OTHER_STATEMENTS;
use crate::layout::Syntax;
use crate::problem::{Result, bail};
use crate::search::starts_with_any;

/// The most tables whose columns are remembered, and the most columns of each.
const MAX_NAMES: usize = 2048;
/// What starts a line of `CREATE TABLE` that is no column.
const CONSTRAINTS: [&str; 6] = ["primary", "unique", "constraint", "foreign", "check", "index"];
/// What stands before a table's name.
const BEFORE_TABLE: [&str; 5] = ["table", "into", "copy", "exists", "only"];
const STARTS: [&str; 5] = ["insert into", "insert or", "replace into", "create table", "copy "];

/// Whether a trimmed line starts a statement of a dump.
pub(super) fn is_statement(line: &[u8]) -> bool {
    starts_with_any(line, &STARTS) && (line.contains(&b'(') || line.to_ascii_uppercase().ends_with(b"VALUES"))
}

/// Whether a backslash escapes in the strings of a dump. Only the dumps of PostgreSQL and SQLite say that it does not.
pub(super) fn dialect(start: &[u8]) -> Syntax {
    let has = |mark: &str| memchr::memmem::find(start, mark.as_bytes()).is_some();
    let is_standard = ["PostgreSQL", "BEGIN TRANSACTION", "PRAGMA "].into_iter().any(has)
        && !has("standard_conforming_strings = off");
    if is_standard { Syntax::Sql } else { Syntax::Mysql }
}

pub(super) fn scan(source: &mut Source<'_>, dialect: Dialect, events: &mut Events<'_>) -> Result<()> {
    let tokens = Tokens::new(source, dialect);
    let mut scanner =
        Scanner { tokens, events, tables: HashMap::new(), table: Vec::new(), columns: Vec::new() };
    while scanner.events.is_wanted() && scanner.statement()? {
        scanner.events.between_members(scanner.tokens.source)?;
    }
    Ok(())
}

struct Scanner<'s, 't, 'g> {
    tokens: Tokens<'s, 't>,
    events: &'s mut Events<'g>,
    /// The columns of each table that was created.
    tables: HashMap<Vec<u8>, Vec<Vec<u8>>>,
    /// The table and the columns of the statement that is being read.
    table: Vec<u8>,
    columns: Vec<Vec<u8>>,
}

impl Scanner<'_, '_, '_> {
    fn next(&mut self) -> Result<Token> {
        loop {
            match self.tokens.next()? {
                Token::Comment => {
                    self.events.remark(COMMENTS, &self.tokens.text);
                    self.events.hand_on_if_long()?;
                }
                Token::Mark(b'\n') => {}
                token => return Ok(token),
            }
        }
    }

    fn is(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.tokens.text.eq_ignore_ascii_case(word.as_bytes()))
    }

    fn is_start_of(&self, words: &[&str]) -> bool {
        let text = self.tokens.text.to_ascii_lowercase();
        words.iter().any(|word| word.as_bytes().starts_with(&text))
    }

    fn cut_short<T>(&self) -> Result<T> {
        bail!("line {}: the SQL is cut short", self.tokens.line);
    }

    /// Reads one statement, and says whether the text goes on.
    fn statement(&mut self) -> Result<bool> {
        let mut token = self.next()?;
        let may_insert = token == Token::Word && self.is_start_of(&["insert", "replace"]);
        let (start, line) = (self.tokens.range.start, self.tokens.line);
        let mut is_creating = false;
        let mut is_inserting = false;
        let mut is_copying = false;
        let mut expects_table = false;
        let mut has_columns = false;
        // Whether the rows of an `INSERT` come from a query or the like, so that it needs no `VALUES`.
        let mut has_other_source = false;
        self.table.clear();
        loop {
            match token {
                Token::End if is_inserting || may_insert || is_copying => return self.cut_short(),
                Token::End => return Ok(false),
                Token::Mark(b';') if is_copying => return self.copied_rows().map(|()| true),
                Token::Mark(b';') if may_insert && is_inserting && !has_other_source => {
                    bail!("line {line}: the INSERT has no VALUES, so its rows cannot be read")
                }
                Token::Mark(b';') => return Ok(true),
                Token::Word if self.is(&["values", "value"]) && is_inserting => {
                    if !has_columns {
                        self.columns.clone_from(self.tables.get(&self.table).unwrap_or(&Vec::new()));
                    }
                    return self.rows(start);
                }
                Token::Word if self.is(&BEFORE_TABLE) && !has_columns => {
                    expects_table = true;
                    is_inserting |= self.is(&["into"]) && !is_creating;
                }
                Token::Word if may_insert && self.is(&["select", "set", "exec", "execute"]) => {
                    (has_other_source, expects_table) = (true, false)
                }
                Token::Word if self.is(&["stdin"]) => is_copying = true,
                Token::Word if self.is(&["create"]) => is_creating = true,
                // A name may come in parts, of which the last is the table's.
                Token::Word | Token::String if expects_table => {
                    let last = self.tokens.text.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
                    self.table = last.to_ascii_lowercase();
                    self.events.remark(OTHER_STATEMENTS, &self.tokens.text);
                }
                Token::Mark(b'(') if expects_table => {
                    (expects_table, has_columns) = (false, true);
                    self.column_names()?;
                    if is_creating && self.tables.len() < MAX_NAMES {
                        self.tables.insert(self.table.clone(), self.columns.clone());
                    }
                }
                Token::Word | Token::String => self.events.remark(OTHER_STATEMENTS, &self.tokens.text),
                _ => {}
            }
            token = self.next()?;
        }
    }

    /// Reads up to the closing bracket, and shows `take` each word and string with the number of its part.
    fn parts(&mut self, mut take: impl FnMut(&mut Self, Token, usize) -> Result<()>) -> Result<()> {
        let (mut depth, mut nth) = (1usize, 0);
        while depth > 0 {
            match self.next()? {
                Token::End => return self.cut_short(),
                Token::Mark(b'(') => depth += 1,
                Token::Mark(b')') => depth -= 1,
                Token::Mark(b',') => nth += usize::from(depth == 1),
                Token::Mark(_) => {}
                token => take(self, token, nth)?,
            }
        }
        Ok(())
    }

    fn column_names(&mut self) -> Result<()> {
        self.columns.clear();
        self.parts(|this, token, nth| {
            if nth == this.columns.len()
                && nth < MAX_NAMES
                && !(token == Token::Word && this.is(&CONSTRAINTS))
            {
                this.columns.push(this.tokens.text.clone());
            } else {
                this.events.remark(OTHER_STATEMENTS, &this.tokens.text);
            }
            Ok(())
        })
    }

    /// Reads the rows after `VALUES`, and says whether the text goes on. `start` is where the statement starts.
    fn rows(&mut self, start: u64) -> Result<bool> {
        let (mut is_row_due, mut rows) = (true, None::<Range<u64>>);
        while self.events.is_wanted() {
            match self.next()? {
                Token::Mark(b'(') => {
                    let first = rows.map_or(self.tokens.range.start, |rows| rows.start);
                    self.row()?;
                    rows = Some(first..self.tokens.range.end);
                }
                Token::End if is_row_due => return self.cut_short(),
                Token::Mark(b',') => {
                    is_row_due = true;
                    self.events.between_members(self.tokens.source)?;
                    continue;
                }
                token => return self.end_insert(token, start, rows.unwrap_or_default()),
            }
            is_row_due = false;
        }
        Ok(false)
    }

    /// A clause may follow the rows, or the next statement without a semicolon.
    fn end_insert(&mut self, mut token: Token, start: u64, rows: Range<u64>) -> Result<bool> {
        let has_clause = token == Token::Word && self.is(&["on", "returning", "as"]);
        while token != Token::End && token != Token::Mark(b';') {
            self.events.remark(OTHER_STATEMENTS, &self.tokens.text);
            if !has_clause {
                break;
            }
            token = self.next()?;
        }
        let end = if has_clause { self.tokens.range.start } else { rows.end };
        self.events.statement(rows, start..end);
        Ok(token != Token::End)
    }

    /// A value may be an expression, such as `replace('…', …)`. Its first literal stands for it.
    fn row(&mut self) -> Result<()> {
        let at = At::new(self.tokens.line, self.tokens.range.clone());
        self.events.enter(Frame::Arguments, Name::tag(&self.table), at)?;
        let mut filled = 0;
        self.parts(|this, token, nth| {
            let (text, line) = (&this.tokens.text, this.tokens.line);
            let kind = if token == Token::String { Kind::Text } else { Kind::of_word(text) };
            let is_flag = || kind == Kind::Word && this.is(&["true", "false"]);
            if nth < filled || (kind == Kind::Word && !is_flag()) {
                this.events.remark(OTHER_STATEMENTS, text);
                return Ok(());
            }
            let name = |nth: usize| this.columns.get(nth).map_or(Name::NONE, |column| Name::tag(column));
            (filled..nth)
                .try_for_each(|skipped| this.events.value(name(skipped), Kind::Word, b"", At::line(line)))?;
            filled = nth + 1;
            this.events.value(name(nth), kind, text, At::new(line, this.tokens.range.clone()))
        })?;
        self.events.leave(self.tokens.range.end)
    }

    /// Reads the lines after `COPY … FROM stdin;`.
    fn copied_rows(&mut self) -> Result<()> {
        let mut row = Vec::new();
        self.tokens.source.read_line(&mut row)?;
        while self.events.is_wanted() {
            self.events.between_members(self.tokens.source)?;
            let mut start = self.tokens.source.offset();
            let Some(line) = self.tokens.source.read_line(&mut row)? else {
                bail!("line {}: the SQL is cut short", self.tokens.source.line - 1);
            };
            if row == br"\." {
                break;
            }
            self.events.enter(Frame::Arguments, Name::tag(&self.table), At::new(line, start..start))?;
            for (nth, field) in row.split(|&byte| byte == b'\t').enumerate() {
                let name = self.columns.get(nth).map_or(Name::NONE, |column| Name::tag(column));
                let kind = if field == br"\N" { Kind::Null } else { Kind::Text };
                let at = At::new(line, start..start + field.len() as u64);
                self.events.value(name, kind, &unescaped(field), at)?;
                start += field.len() as u64 + 1;
            }
            self.events.leave_after_members()?;
        }
        Ok(())
    }
}

/// A field of `COPY`, where a backslash stands before line ends, tabs and itself.
fn unescaped(field: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(b'\\', field).is_none() {
        return Cow::Borrowed(field);
    }
    let mut bytes = field.iter().copied();
    let next = || match bytes.next()? {
        b'\\' => Some(match bytes.next().unwrap_or(b'\\') {
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            escaped => escaped,
        }),
        plain => Some(plain),
    };
    std::iter::from_fn(next).collect()
}
