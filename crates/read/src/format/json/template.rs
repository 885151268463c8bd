//! A shortcut for JSON Lines of 9×9 grids that one program wrote, so that only the values differ.
//!
//! One line is parsed, and the text between its values is kept. A line that has the same text
//! between other short values would parse the same way. At anything else the shortcut declines
//! without a trace, and the full parser reads the line.

use std::ops::Range;

use super::cursor::{Cursor, Fault};
use super::keys::{Keys, value_of};
use crate::record::{Assembler, PerRole, Position, Role, Schema, Value};
use crate::search::{SHORT, has_any, is_bare};

/// A grid with its quotes.
const GRID_LEN: usize = 83;
/// Many short values could add up to a grid, which only the full parser would notice. This is less than
/// half the cells of one.
const MAX_VALUES: usize = 40;

struct Placeholder<'a> {
    /// The text before the value.
    before: &'a [u8],
    role: Option<Role>,
    is_grid: bool,
}

pub(super) struct Template<'a> {
    placeholders: Vec<Placeholder<'a>>,
    /// The text after the last value, with the line end.
    end: &'a [u8],
}

impl<'a> Template<'a> {
    /// The template of the first line in `text`, if that is an ordinary record.
    pub fn learn(keys: &Keys, schema: &Schema, text: &'a [u8]) -> Option<Template<'a>> {
        let line = &text[..=memchr::memchr(b'\n', text)?];
        let mut cursor = Cursor::new(line.trim_ascii_end());
        let picked = keys.pick(&mut cursor, schema).ok()?;
        let fixed = picked.harmless_values(schema)?;
        let mut leaves = Vec::new();
        find_leaves(&mut Cursor::new(cursor.text), &mut leaves).ok()?;

        let (mut placeholders, mut at) = (Vec::new(), 0);
        // A value that may state rules is part of the fixed text, so a line with another is parsed in full.
        leaves.retain(|leaf| !fixed.iter().any(|&value| std::ptr::eq(value, &line[leaf.clone()])));
        for leaf in leaves {
            let is_this = |&role: &Role| {
                picked.values[role].is_some_and(|value| std::ptr::eq(value, &line[leaf.clone()]))
            };
            let role = Role::all().find(is_this);
            let is_grid = role.is_some_and(|role| role.is_long() && schema.stores(role));
            placeholders.push(Placeholder { before: &line[at..leaf.start], role, is_grid });
            at = leaf.end;
        }
        let has_role = |role: Role| placeholders.iter().any(|placeholder| placeholder.role == Some(role));
        let has_all = Role::all().all(|role| has_role(role) == picked.values[role].is_some());
        let is_whole = cursor.at == cursor.text.len() && placeholders.len() < MAX_VALUES;
        (is_whole && has_all && has_role(Role::Puzzle)).then(|| Template { placeholders, end: &line[at..] })
    }

    /// Adds the first line's record, and returns the line's length with its end.
    #[inline(always)]
    pub fn read(
        &self,
        window: &[u8],
        position: impl FnOnce(usize) -> Position,
        assembler: &mut Assembler<'_>,
    ) -> Option<usize> {
        let (mut rest, mut found) = (window, PerRole::<Option<&[u8]>>::default());
        for &Placeholder { before, role, is_grid } in &self.placeholders {
            rest = rest.strip_prefix(before)?;
            let value = match rest.first()? {
                _ if is_grid => match rest.first_chunk::<GRID_LEN>()? {
                    value @ [b'"', grid @ .., b'"'] if is_bare(grid, b'\\') => value,
                    _ => return None,
                },
                b'"' | b'-' | b'0'..=b'9' | b'n' | b't' | b'f' => {
                    let value = Cursor::new(rest.get(..SHORT)?).value(0).ok()?;
                    Some(value).filter(|value| value[0] != b'"' || !has_any(value, *b"\n\\"))?
                }
                _ => return None,
            };
            role.inspect(|&role| found[role] = Some(value));
            rest = &rest[value.len()..];
        }
        let len = window.len() - rest.strip_prefix(self.end)?.len();
        assembler.record(position(len), |role| match found[role] {
            Some([b'"', text @ .., b'"']) => Value::Text(text),
            other => value_of(other, other.unwrap_or_default()),
        });
        Some(len)
    }
}

/// Where each value lies that is not a container.
fn find_leaves(cursor: &mut Cursor<'_>, leaves: &mut Vec<Range<usize>>) -> Result<(), Fault> {
    let Some(mut container) = cursor.enter()? else {
        let len = cursor.value(0)?.len();
        leaves.push(cursor.at - len..cursor.at);
        return Ok(());
    };
    while cursor.next_in(&mut container)?.is_some() {
        find_leaves(cursor, leaves)?;
    }
    Ok(())
}
