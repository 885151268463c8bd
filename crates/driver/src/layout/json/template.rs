//! A shortcut for JSON Lines of 9×9 grids that one program wrote, so that only the values differ.
//!
//! One line is parsed, and the text between its values is kept. A line that has the same text
//! between other short values would parse the same way. At anything else the shortcut declines
//! without a trace, and the full parser reads the line.

use std::ops::Range;

use super::cursor::{Cursor, Fault, content};
use super::keys::{CLUES, Keys, PUZZLE, SOLUTION};
use crate::layout::Table;
use crate::layout::search::{SHORT, has_any, is_bare};

/// A grid with its quotes.
const GRID_LEN: usize = 83;

pub(in crate::layout) struct Template<'a> {
    /// The text before each value, and the value's role if it has one.
    values: Vec<(&'a [u8], Option<usize>)>,
    /// The text after the last value, with the line end.
    end: &'a [u8],
}

impl<'a> Template<'a> {
    /// The template of the first line in `text`, if that is an ordinary record.
    pub fn learn(keys: &Keys, text: &'a [u8]) -> Option<Template<'a>> {
        let line = &text[..=memchr::memchr(b'\n', text)?];
        let mut cursor = Cursor::new(line.trim_ascii_end());
        let picked = keys.pick(&mut cursor).ok().filter(|picked| picked.trouble.is_none())?;
        let mut leaves = Vec::new();
        find_leaves(&mut Cursor::new(cursor.text), &mut leaves).ok()?;

        let (mut values, mut at) = (Vec::new(), 0);
        for leaf in leaves {
            let is_this =
                |value: &Option<&[u8]>| value.is_some_and(|value| std::ptr::eq(value, &line[leaf.clone()]));
            values.push((&line[at..leaf.start], picked.values.iter().position(is_this)));
            at = leaf.end;
        }
        let roles = values.iter().filter(|(_, role)| role.is_some()).count();
        (cursor.at == cursor.text.len() && roles == keys.paths.iter().flatten().count())
            .then(|| Template { values, end: &line[at..] })
    }

    /// Adds the first line's record to the table, and returns the line's length with its end.
    #[inline(always)]
    pub fn read(&self, window: &[u8], table: &mut Table) -> Option<usize> {
        let (mut rest, mut found) = (window, [None; 3]);
        for &(before, role) in &self.values {
            rest = rest.strip_prefix(before)?;
            let value = match (role, rest.first()?) {
                (Some(PUZZLE | SOLUTION), _) => match rest.first_chunk::<GRID_LEN>()? {
                    value @ [b'"', grid @ .., b'"'] if is_bare(grid, b'\\') => value,
                    _ => return None,
                },
                (_, b'"' | b'-' | b'0'..=b'9' | b'n' | b't' | b'f') => {
                    let value = Cursor::new(rest.get(..SHORT)?).value(0).ok()?;
                    Some(value).filter(|value| value[0] != b'"' || !has_any(value, [b'\n']))?
                }
                _ => return None,
            };
            role.inspect(|&role| found[role] = Some(value));
            rest = &rest[value.len()..];
        }
        rest = rest.strip_prefix(self.end)?;
        table.puzzles.push_text(&found[PUZZLE]?[1..GRID_LEN - 1]);
        found[SOLUTION].inspect(|value| table.solutions.push_text(&value[1..GRID_LEN - 1]));
        found[CLUES].inspect(|value| table.push_clues(&content(value)));
        Some(window.len() - rest.len())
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
