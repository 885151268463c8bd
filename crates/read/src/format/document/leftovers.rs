//! What is left of a document must mean what it did before a record was cut out of it.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};

use super::repair::Editor;
use crate::document::{Frame, Node};
use crate::format::splice::Change;
use crate::layout::Syntax;
use crate::problem::{Result, bail};
use crate::words::quoted;

const BY_HAND: &str = "and the program could break without it; remove it by hand, or write a .csv file";
/// How many bytes of the source are searched for the end of the previous statement, or for a key's colon.
const NEARBY: u64 = 256;

/// Fails if a record is a statement of a program, unless it is a variable or a plain call such as `add("…");` that stands
/// between other statements. A branch or a function may need its body.
pub(super) fn ensure_harmless_statement(
    editor: &Editor<'_>,
    node: Node<'_>,
    frame: Node<'_>,
    record: u64,
) -> Result<()> {
    let before = (editor.source)(node.at.start.saturating_sub(NEARBY)..node.at.start)?;
    let own = (editor.source)(node.at.start..node.at.end)?;
    let next = (editor.source)(node.at.end..node.at.end + 1);
    let is_call =
        own.iter().find(|byte| !is_in_name(byte) && !b".->".contains(byte)) == Some(&b'(') && own[0] != b'(';
    let is_in_series = before.trim_ascii_end().last().is_none_or(|last| b";{}".contains(last))
        && next.is_ok_and(|next| next == b";");
    let is_outermost = frame.index == 0 && before.last().is_none_or(|&last| last == b'\n');
    let has_label = own.starts_with(b"case ") || own.starts_with(b"default:");
    let is_variable = node.is_key && node.is_named();
    let is_harmless = !has_label && (is_call || is_variable) && (is_in_series || is_outermost);
    if !is_harmless {
        bail!("record {} is a statement of its own in line {}, {BY_HAND}", record + 1, node.at.line);
    }
    Ok(())
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Fails if a variable that is cut appears more than once in the program.
pub(super) fn ensure_unused(code: impl Read, variables: &BTreeSet<Vec<u8>>) -> Result<()> {
    let last_word = |name: &[u8]| name.rsplit(|byte| !is_in_name(byte)).next().map(<[u8]>::to_vec);
    let names: BTreeSet<Vec<u8>> = variables.iter().filter_map(|name| last_word(name)).collect();
    let mut seen = BTreeSet::new();
    for line in BufReader::new(code).split(b'\n').take_while(|_| !names.is_empty()) {
        let line = line?;
        let mut words = line.split(|byte| !is_in_name(byte)).filter_map(|word| names.get(word));
        if let Some(name) = words.find(|&name| !seen.insert(name)) {
            bail!("the variable {} is used elsewhere too, {BY_HAND}", quoted(name));
        }
    }
    Ok(())
}

/// Fails if a program reads one of the keys that are cut, as `levels.easy` does.
pub(super) fn ensure_unread(code: impl Read, keys: &BTreeSet<Vec<u8>>) -> Result<()> {
    for line in BufReader::new(code).split(b'\n').take_while(|_| !keys.is_empty()) {
        let line = line?;
        let after_dots = line.split(|&byte| byte == b'.').skip(1);
        let mut names = after_dots.filter_map(|rest| rest.split(|byte| !is_in_name(byte)).next());
        if let Some(key) = names.find(|&name| keys.contains(name)) {
            bail!("the key {} is used elsewhere too, {BY_HAND}", quoted(key));
        }
    }
    Ok(())
}

/// The change that keeps the type of a frame in which only `left` members stay. Python's tuple of one needs a comma, and
/// YAML's block without items is null.
pub(super) fn to_keep_type(editor: &Editor<'_>, frame: Node<'_>, left: usize) -> Result<Option<Change>> {
    let (at, Some(last)) = (frame.at, frame.members().last()) else { return Ok(None) };
    if left > 1 || frame.index == 0 || frame.frame() != Some(Frame::Data) || !at.is_known() {
        return Ok(None);
    }
    let insertion = |at: u64, text: &[u8]| Change::replace(at..at, text.to_vec());
    let opener = (editor.source)(at.value_start..at.value_start + 1)?;
    Ok(match (editor.syntax, left, opener[0]) {
        (Syntax::Code | Syntax::Python, 1, b'(') => {
            let has_comma = (editor.source)(last.at.end..at.value_end)?.trim_ascii_start().starts_with(b",");
            (!has_comma).then(|| insertion(at.value_end - 1, b","))
        }
        (Syntax::Yaml, 0, opener) if frame.is_key && !b"[{|>".contains(&opener) => {
            let key = (editor.source)(at.start..last.at.start.min(at.start + NEARBY))?;
            let colon = key.windows(2).position(|pair| pair[0] == b':' && pair[1].is_ascii_whitespace());
            colon.map(|colon| {
                insertion(at.start + colon as u64 + 1, if last.is_key { b" {}" } else { b" []" })
            })
        }
        _ => None,
    })
}

/// Fails if a SQL dump has a foreign key to one of the tables that lose rows.
pub(super) fn ensure_no_references(dump: impl Read, tables: &BTreeSet<Vec<u8>>) -> Result<()> {
    let bare = |name: &[u8]| -> Vec<u8> {
        let last = name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        last.iter().filter(|byte| !b"\"`[]".contains(byte)).map(u8::to_ascii_lowercase).collect()
    };
    for line in BufReader::new(dump).split(b'\n').take_while(|_| !tables.is_empty()) {
        let line = line?.to_ascii_lowercase();
        for at in memchr::memmem::find_iter(&line, b"references ") {
            let mut words =
                line[at..].split(|byte| b" (),;\r".contains(byte)).filter(|word| !word.is_empty());
            let name = bare(words.nth(1).unwrap_or_default());
            if tables.iter().any(|table| bare(table) == name) {
                bail!(
                    "a foreign key refers to {}, which would lose rows; load the dump into a database, or write a .csv file",
                    quoted(&name)
                );
            }
        }
    }
    Ok(())
}
