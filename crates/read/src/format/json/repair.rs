//! One JSON record with a right value, and otherwise the same bytes.

use std::ops::Range;

use super::cursor::{Cursor, content, key_text};
use super::keys::{Keys, Step};
use crate::record::{Repair, Role, Schema, cells};
use crate::words::{decode, push_json_text};

/// `None` if the role's value is right, or has no place in the record.
pub(super) fn record(
    text: &[u8],
    keys: &Keys,
    schema: &Schema,
    role: Role,
    repair: &Repair,
) -> Option<Vec<u8>> {
    let start = text.iter().position(|byte| b"[{".contains(byte)).unwrap_or(0);
    let picked = keys.pick(&mut Cursor { text, at: start }, schema).ok()?;
    let puzzle = picked.values[Role::Puzzle].unwrap_or_default();
    let right = value(picked.values[role].unwrap_or_default(), puzzle, schema, role, repair)?;
    let (place, new) = match picked.values[role] {
        Some(old) => (range_in(text, old), right),
        None => insertion(Cursor { text, at: start }, &keys.path_of(role)?, right)?,
    };
    Some([&text[..place.start], &new, &text[place.end..]].concat())
}

/// The JSON that replaces `old`, as a string, a list or a number. A list goes into a string if the old value
/// or the record's `puzzle` is stored so.
pub(super) fn value(
    old: &[u8],
    puzzle: &[u8],
    schema: &Schema,
    role: Role,
    repair: &Repair,
) -> Option<Vec<u8>> {
    let text = repair.text(schema, role, &content(old))?;
    let is_string = match role {
        Role::Clues => old.starts_with(b"\"") && cells::number(&content(old)).is_some(),
        _ => {
            let is_list = text.starts_with(b"[") && Cursor::new(&text).value(0) == Ok(&text);
            !is_list || old.starts_with(b"\"[") || puzzle.starts_with(b"\"[")
        }
    };
    Some(if is_string { string(&decode(&text)) } else { text })
}

fn string(text: &str) -> Vec<u8> {
    let mut json = Vec::new();
    push_json_text(&mut json, text);
    json
}

fn range_in(whole: &[u8], part: &[u8]) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// The bytes to replace and their replacement, so that the value at the cursor gets `new` at a path that it
/// lacks.
fn insertion(mut cursor: Cursor<'_>, path: &[Step], new: Vec<u8>) -> Option<(Range<usize>, Vec<u8>)> {
    let (step, rest) = path.split_first()?;
    let start = cursor.peek().map(|_| cursor.at).ok()?;
    let Some(mut container) = cursor.enter().ok()? else {
        return Some((start..start + cursor.value(0).ok()?.len(), wrapped(path, new)));
    };
    let (mut end, mut gap) = (cursor.at, &b""[..]);
    while let Some(key) = cursor.next_in(&mut container).ok()? {
        if step.is(key_text(key).as_bytes(), &container) {
            return insertion(cursor, rest, new);
        }
        // The new member gets the same white space before it as the last one has.
        let before = cursor.text[end..cursor.at].strip_prefix(b",").unwrap_or(&cursor.text[end..cursor.at]);
        gap = &before[..before.len() - before.trim_ascii_start().len()];
        cursor.value(0).ok()?;
        end = cursor.at;
    }
    let comma: &[u8] = if container.len > 0 { b"," } else { b"" };
    let label = match step {
        Step::Key(key) => [&string(key)[..], if gap.is_empty() { &b":"[..] } else { b": " }].concat(),
        Step::Index(index) => b"null,".repeat(index.saturating_sub(container.len)),
    };
    Some((end..end, [comma, gap, &label, &wrapped(rest, new)].concat()))
}

/// A value within the containers of a path.
fn wrapped(path: &[Step], value: Vec<u8>) -> Vec<u8> {
    path.iter().rev().fold(value, |inner, step| match step {
        Step::Key(key) => [b"{", &string(key)[..], b":", &inner, b"}"].concat(),
        Step::Index(index) => [b"[", &b"null,".repeat(*index)[..], &inner, b"]"].concat(),
    })
}
