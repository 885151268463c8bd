//! Which syntaxes the start of some text shows signs of.

use super::{list, markdown, signs, sql, yaml};
use crate::choices::Format;
use crate::hints::Hints;
use crate::infer::{BINARY_DATA, is_binary, names};
use crate::layout::Syntax;
use crate::problem::{Result, bail};
use crate::search::starts_with_any;
use crate::words::decode;

/// How many lines are searched for signs, and how many bytes of each.
const LINES: usize = 2000;
const LINE_BYTES: usize = 1024;
/// After this many rows with nothing around them, the text is plainly grids.
const BARE_ROWS: usize = 4;
/// PHP, and the components of Vue and Svelte, start as XML would.
const CODE_TAGS: [&str; 3] = ["<?php", "<script", "<template>"];

/// Whether it is source code or SQL, whose signs a title above plain data would hardly show by chance.
pub fn is_code(syntax: Syntax) -> bool {
    matches!(syntax, Syntax::Code | Syntax::Python | Syntax::Sql | Syntax::Mysql)
}

/// The start of some text.
pub struct Start<'a> {
    text: &'a [u8],
    /// Its lines up to the first grid. Only they show signs, so that no later damage picks a syntax.
    opening: Vec<&'a [u8]>,
    pub has_grid: bool,
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = text
        .split(|&byte| byte == b'\n' || byte == b'\r')
        .map(|line| line[..line.len().min(LINE_BYTES)].trim_ascii());
    lines.filter(|line| !line.is_empty()).take(LINES)
}

impl<'a> Start<'a> {
    pub fn of(text: &'a [u8]) -> Start<'a> {
        let mut start = Start { text: text.trim_ascii_start(), opening: Vec::new(), has_grid: false };
        let mut rows = 0;
        for line in lines(text) {
            start.opening.push(line);
            rows += usize::from(markdown::is_bare_row(line));
            start.has_grid = rows == BARE_ROWS || signs::is_grid(line);
            if start.has_grid {
                break;
            }
        }
        start
    }

    /// The syntaxes that it shows signs of, the likeliest first.
    pub fn syntaxes(&self) -> Vec<Syntax> {
        if matches!(self.text, [b'<', b'?' | b'!' | b'a'..=b'z' | b'A'..=b'Z', ..])
            && !starts_with_any(self.text, &CODE_TAGS)
        {
            return vec![Syntax::Xml];
        }
        if list::is_list(self.text) {
            return vec![Syntax::List];
        }
        if self.opening.first().is_some_and(|line| signs::is_header(line)) {
            return Vec::new();
        }
        // Its first document may look like a literal of any language.
        if lines(self.text).any(|line| starts_with_any(line, &["--- {", "--- ["])) {
            return vec![Syntax::Yaml];
        }
        let first = |is_sign: fn(&[u8]) -> bool| self.opening.iter().position(|line| is_sign(line));
        let sql = first(sql::is_statement).map(|_| (0, sql::dialect(self.text)));
        let code = first(signs::is_code).or_else(|| self.is_foreign_literal().then_some(0));
        let yaml = first(signs::is_yaml).or_else(|| self.has_keys().then_some(self.opening.len()));
        let markdown = first(|line| markdown::is_fence(line) || markdown::heading(line).is_some());
        let found = [
            sql,
            code.map(|line| (line, self.dialect())),
            yaml.map(|line| (line, Syntax::Yaml)),
            markdown.filter(|_| self.is_document()).map(|line| (line, Syntax::Markdown)),
        ];
        let mut found: Vec<(usize, Syntax)> = found.into_iter().flatten().collect();
        found.sort_by_key(|&(line, _)| line);
        found.into_iter().map(|(_, syntax)| syntax).collect()
    }

    /// The syntaxes to try. If the text shows no sign of any, `--format` has asked for one, and the common ones are tried.
    pub fn possible(&self, hints: &Hints) -> Result<Vec<Syntax>> {
        if let Some(pinned) = hints.layout.as_ref().and_then(|layout| layout.syntax) {
            return Ok(vec![pinned]);
        }
        let is_page = starts_with_any(self.text, &["<!doctype html", "<html"]);
        // Noise shows every sign by chance. NUL bytes are left to the scanners, which say where they are.
        let is_noise = !self.has_grid && is_binary(self.text.iter().filter(|&&byte| byte != 0));
        match (self.syntaxes(), hints.format) {
            (_, Some(Format::Xml)) => Ok(vec![Syntax::Xml]),
            (_, None) if is_noise => bail!("{BINARY_DATA}"),
            (_, None) if is_page => {
                bail!(
                    "this is a web page, perhaps from a failed download; if its scripts hold the grids, --format embedded reads them"
                )
            }
            (found, _) if found.is_empty() || is_page => {
                Ok(vec![self.dialect(), Syntax::Markdown, Syntax::Yaml])
            }
            (found, _) => Ok(found),
        }
    }

    fn dialect(&self) -> Syntax {
        let has = |is_sign: fn(&[u8]) -> bool| lines(self.text).any(is_sign);
        let has_braces = || has(|line| starts_with_any(line, &["//", "/*"]) || line.ends_with(b";"));
        let is_python =
            has(signs::is_python) || (has(|line| starts_with_any(line, &["#", "\"\"\""])) && !has_braces());
        if is_python { Syntax::Python } else { Syntax::Code }
    }

    /// Whether it starts as JSON does, and is a literal of another language. `[Puzzle]` is a title.
    fn is_foreign_literal(&self) -> bool {
        let has = |mark: &str| memchr::memmem::find(self.text, mark.as_bytes()).is_some();
        let is_title = matches!(self.text, [b'[', b'A'..=b'Z', ..]) && !self.text.starts_with(b"[None");
        if !matches!(self.text, [b'[' | b'{' | b'(', ..]) || is_title || has("\":") {
            return false;
        }
        let first_key =
            memchr::memchr(b'{', self.text).and_then(|at| self.text[at + 1..].trim_ascii_start().first());
        first_key.is_some_and(u8::is_ascii_alphabetic)
            || (!has("\"") && ["'", "None", "nil", "(", "{{"].into_iter().any(has))
    }

    /// Whether the first grid has a key, and that is in a map or next to another role's. Keys that only number
    /// the grids make delimited text.
    fn has_keys(&self) -> bool {
        let key = |line: &[u8]| {
            yaml::key_of(line)
                .filter(|_| !line.starts_with(b"\""))
                .map(|(key, _)| names::family(&decode(key)))
        };
        let Some((last, earlier)) = self.opening.split_last() else { return false };
        let Some(own) = key(last) else { return false };
        let above = earlier.last();
        let below = lines(self.text).nth(self.opening.len());
        let is_other_role =
            |other: String| other != own && (names::KNOWN.is_in(&own) || names::KNOWN.is_in(&other));
        above.is_some_and(|line| line.ends_with(b":"))
            || above.copied().into_iter().chain(below).filter_map(key).any(is_other_role)
    }

    /// Whether there is more to some Markdown than headings around one block or table, which the other readers take.
    fn is_document(&self) -> bool {
        let (mut fences, mut has_table) = (0, false);
        lines(self.text).any(|line| {
            fences += usize::from(markdown::is_fence(line));
            if fences % 2 == 1 || markdown::is_fence(line) || markdown::heading(line).is_some() {
                return fences > 2 || has_table;
            }
            has_table |= line.starts_with(b"|") && signs::is_grid(line);
            let is_prose = line[0].is_ascii_alphabetic() && line.contains(&b' ');
            signs::is_marked_up(line) || (is_prose && (fences > 0 || has_table))
        })
    }
}
