//! Which syntaxes the first lines of some text show signs of.

use sudoku_audit_core::Size;

use super::tokens::Dialect;
use super::{markdown, yaml};
use crate::choices::Format;
use crate::detect::names;
use crate::problem::{Result, bail};
use crate::record::{Likeness, likeness};
use crate::words::decode;

/// Signs are looked for in so many lines, and in so many bytes of each.
const LINES: usize = 2000;
const LINE_BYTES: usize = 1024;
const SQL_STARTS: [&str; 5] = ["insert into", "insert or", "replace into", "create table", "copy "];
const CODE_STARTS: [&str; 17] = [
    "import ",
    "export ",
    "const ",
    "let ",
    "var ",
    "val ",
    "class ",
    "package ",
    "public ",
    "pub ",
    "private ",
    "static ",
    "final ",
    "func",
    "fun ",
    "return ",
    "module.exports",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Code(Dialect),
    Sql,
    Yaml,
    Markdown,
    Xml,
}

fn starts_with(line: &[u8], starts: &[&str]) -> bool {
    starts
        .iter()
        .any(|start| line.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes())))
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let lines =
        text.split(|byte| b"\r\n".contains(byte)).map(|line| line[..line.len().min(LINE_BYTES)].trim_ascii());
    lines.filter(|line| !line.is_empty()).take(LINES)
}

/// Whether a line is much of a grid.
fn is_data(line: &[u8]) -> bool {
    line.len() >= Size::Four.cells()
        && [Size::Nine, Size::Four].iter().any(|&size| likeness(line, size) >= Likeness::Part)
}

impl Syntax {
    /// The syntaxes with a sign up to the first grid, so that no later damage picks one, and whether there is a grid.
    pub fn signs_in(start: &[u8]) -> (Vec<Syntax>, bool) {
        if matches!(start.trim_ascii_start(), [b'<', b'?' | b'!' | b'a'..=b'z' | b'A'..=b'Z', ..])
            && !starts_with(start, &["<?php"])
        {
            return (vec![Syntax::Xml], true);
        }
        let first_data = lines(start)
            .position(|line| is_data(line) && !line.starts_with(b"#") && !line.starts_with(b"//"));
        let opening = || lines(start).take(first_data.map_or(LINES, |nth| nth + 1));
        let first = |is_sign: &dyn Fn(&[u8]) -> bool| opening().position(is_sign);
        let mut signs = [
            (
                first(&|line| {
                    starts_with(line, &SQL_STARTS) && (line.contains(&b'(') || line.ends_with(b"VALUES"))
                }),
                Syntax::Sql,
            ),
            (first(&is_code).or(is_foreign_literal(start).then_some(0)), Syntax::Code(dialect_of(start))),
            (first(&is_yaml).or_else(|| has_both_keys(start, first_data?).then_some(0)), Syntax::Yaml),
            (
                first(&|line| markdown::is_fence(line) || markdown::heading(line).is_some())
                    .filter(|_| is_markdown(start)),
                Syntax::Markdown,
            ),
        ];
        signs.sort_by_key(|&(line, syntax)| (syntax != Syntax::Sql, line));
        (signs.into_iter().filter_map(|(line, syntax)| line.map(|_| syntax)).collect(), first_data.is_some())
    }

    /// The syntaxes to try. An option leaves all open if the text shows no sign.
    pub fn possible(start: &[u8], asked: Option<Format>) -> Result<Vec<Syntax>> {
        let is_page = starts_with(start.trim_ascii_start(), &["<!doctype html", "<html"]);
        let any = vec![Syntax::Code(dialect_of(start)), Syntax::Markdown, Syntax::Yaml];
        match (Syntax::signs_in(start).0, asked) {
            (_, Some(Format::Xml)) => Ok(vec![Syntax::Xml]),
            (_, None) if is_page => {
                bail!("this is a web page, as a failed download leaves; --format embedded reads its scripts")
            }
            (signs, _) if signs.is_empty() || is_page => Ok(any),
            (signs, _) => Ok(signs),
        }
    }

    /// Whether no title above plain data would show signs of it.
    pub fn is_code(self) -> bool {
        matches!(self, Syntax::Code(_) | Syntax::Sql)
    }

    /// What the summary calls it, unless that is the format's name.
    pub fn detail(self) -> Option<String> {
        let name = match self {
            Syntax::Code(_) => "source code",
            Syntax::Sql => "SQL",
            Syntax::Yaml => "YAML",
            Syntax::Markdown => "Markdown",
            Syntax::Xml => return None,
        };
        Some(format!("in {name}"))
    }
}

fn dialect_of(start: &[u8]) -> Dialect {
    let has = |is_sign: fn(&[u8]) -> bool| lines(start).any(is_sign);
    let has_suite = has(|line| starts_with(line, &["def ", "for ", "if ", "class "]) && line.ends_with(b":"));
    let has_braces = has(|line| starts_with(line, &["//", "/*"]) || line.ends_with(b";"));
    if has_suite || (!has_braces && has(|line| starts_with(line, &["#", "\"\"\""]))) {
        Dialect::Python
    } else {
        Dialect::Braces
    }
}

fn is_code(line: &[u8]) -> bool {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
    let is_assignment = |at: usize| {
        let (name, value) = (line[..at].trim_ascii_end(), line[at + 1..].trim_ascii_start());
        let value = &value[value.iter().take_while(|byte| is_in_name(byte)).count()..];
        name.last().is_some_and(|last| is_in_name(last) || b"]>:".contains(last))
            && !name.iter().any(|byte| b"\"'/".contains(byte))
            && value.first().is_some_and(|first| b"[({\"'`\\".contains(first))
    };
    let line = line.strip_prefix(b"@").filter(|call| !call.is_empty()).unwrap_or(line);
    let name = line.iter().take_while(|byte| is_in_name(byte)).count();
    let is_call = line[0].is_ascii_alphabetic()
        && matches!(line[name..], [b'(', ..])
        && line.iter().any(|byte| b"\"'[".contains(byte));
    let is_declaration = CODE_STARTS.iter().any(|start| line.starts_with(start.as_bytes()))
        && (b"{[(;,".contains(&line[line.len() - 1]) || line.contains(&b'='));
    !b"#/".contains(&line[0])
        && (memchr::memchr(b'=', line).is_some_and(is_assignment)
            || is_call
            || is_declaration
            || line.ends_with(b");")
            || (line[0].is_ascii_alphabetic() && line.ends_with(b" {") && !line.ends_with(b": {")))
}

/// Whether text starts as JSON does, and is a literal of another language.
fn is_foreign_literal(start: &[u8]) -> bool {
    let text = start.trim_ascii_start();
    let first_key = text.iter().position(|&byte| byte == b'{').map(|at| text[at + 1..].trim_ascii_start());
    let has = |mark: &str| memchr::memmem::find(text, mark.as_bytes()).is_some();
    matches!(text, [b'[' | b'{' | b'(', ..])
        && !matches!(text, [b'[', b'A'..=b'M' | b'O'..=b'Z', ..])
        && (!text.contains(&b'"') && ["'", "None", "nil", "(", "{{"].into_iter().any(has)
            || !has("\":") && first_key.is_some_and(|key| key.first().is_some_and(u8::is_ascii_alphabetic)))
}

fn is_yaml(line: &[u8]) -> bool {
    let item = yaml::is_item(line).then(|| line[1..].trim_ascii());
    let value = |text: &'_ [u8]| yaml::key_of(text).map(|(_, len)| text[len..].trim_ascii().to_vec());
    match item {
        Some(item) => {
            let is_grid = item.split(|&byte| byte == b' ').next().is_some_and(|word| {
                word.len() >= Size::Nine.side() && word.iter().any(u8::is_ascii_alphanumeric)
            });
            value(item).is_some()
                || is_grid
                || matches!(item, [b'"' | b'\'' | b'[' | b'{', ..])
                || item.len() == 3 && item.starts_with(b"- ") && item[2].is_ascii_digit()
        }
        None => {
            !b"\"{".contains(&line[0])
                && value(line)
                    .is_some_and(|value| matches!(value[..], [b'"' | b'\'' | b'[' | b'|' | b'{', ..]))
        }
    }
}

/// Whether keys on the line of the first grid and near it name different things, as in a map of records.
fn has_both_keys(start: &[u8], first_data: usize) -> bool {
    let key = |line: &[u8]| {
        yaml::key_of(line).filter(|_| !b"\"{[".contains(&line[0])).map(|(key, _)| names::family(&decode(key)))
    };
    let near: Vec<Option<String>> =
        lines(start).skip(first_data.saturating_sub(1)).take(3).map(key).collect();
    let own = near[usize::from(first_data > 0)].as_ref();
    let is_map_above =
        first_data > 0 && lines(start).nth(first_data - 1).is_some_and(|line| line.ends_with(b":"));
    own.is_some_and(|own| {
        is_map_above
            || near
                .iter()
                .flatten()
                .any(|other| other != own && (names::KNOWN.is_in(own) || names::KNOWN.is_in(other)))
    })
}

/// Whether there is more to some Markdown than headings around one block of data, which the other readers take.
fn is_markdown(start: &[u8]) -> bool {
    let (mut is_fenced, mut blocks, mut has_table) = (false, 0, false);
    lines(start).any(|line| {
        let is_opening = markdown::is_fence(line) && !is_fenced;
        is_fenced ^= markdown::is_fence(line);
        blocks += usize::from(is_opening);
        let is_free = !is_fenced && !markdown::is_fence(line) && markdown::heading(line).is_none();
        has_table |= is_free && line.starts_with(b"|") && is_data(line);
        let is_marked_grid =
            (line.contains(&b'`') || line.starts_with(b"**") || markdown::bullet(line).is_some())
                && is_data(line);
        let has_empty_cells = line.starts_with(b"|")
            && line.split(|&byte| byte == b'|').filter(|cell| cell.trim_ascii().is_empty()).count()
                > Size::Four.side();
        let is_prose = line[0].is_ascii_alphabetic() && line.contains(&b' ');
        blocks > 1 || is_free && (is_marked_grid || has_empty_cells || is_prose && (blocks > 0 || has_table))
    })
}
