//! A shortcut for JSON Lines of 9×9 grids that one program wrote, so that only the values differ.
//!
//! One line is parsed, and the text between its values is kept. A line that has the same text
//! between other short values would parse the same way. At anything else the shortcut declines
//! without a trace, and the full parser reads the line.

use crate::document::{At, Node, Shape, Tree};
use crate::format::document::Picked;
use crate::format::syntax::json;
use crate::record::{Assembler, PerRole, Position, Role, Value};
use crate::search::{SHORT, find_any, is_bare};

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
    pub fn learn(shape: &Shape, text: &'a [u8]) -> Option<Template<'a>> {
        let (line, tree, schema) =
            (&text[..=memchr::memchr(b'\n', text)?], &mut Tree::default(), &shape.schema);
        let (len, _) = json::parse(line, tree, At::default(), 0, schema.spelling.size).ok()?;
        let picked = Picked::of(tree.root(), shape);
        // A value that may state rules is part of the fixed text, so a line with another is parsed in full.
        let fixed = picked.harmless_values()?;
        let is_free =
            |leaf: &Node<'_>| leaf.frame().is_none() && fixed.iter().all(|value| value.index != leaf.index);
        let (mut placeholders, mut at) = (Vec::new(), 0);
        for leaf in tree.root().all().filter(is_free) {
            let role =
                Role::all().find(|&role| picked.get(role).is_some_and(|value| value.index == leaf.index));
            let is_grid = role.is_some_and(|role| role.is_long() && schema.stores(role));
            placeholders.push(Placeholder {
                before: line.get(at..leaf.at.value_start as usize)?,
                role,
                is_grid,
            });
            at = leaf.at.value_end as usize;
        }
        let has_role = |role: Role| placeholders.iter().any(|placeholder| placeholder.role == Some(role));
        let has_all = Role::all().all(|role| has_role(role) == picked.get(role).is_some());
        let is_whole = len == line.trim_ascii_end().len() && placeholders.len() < MAX_VALUES;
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
                b'"' => find_any(rest, 1..SHORT.min(rest.len()), *b"\"\n\\")
                    .filter(|&end| rest[end] == b'"')
                    .map(|end| &rest[..=end])?,
                _ => json::scalar(rest.get(..SHORT)?)?,
            };
            role.inspect(|&role| found[role] = Some(value));
            rest = &rest[value.len()..];
        }
        let len = window.len() - rest.strip_prefix(self.end)?.len();
        assembler.record(position(len), |role| match found[role] {
            Some([b'"', text @ .., b'"']) => Value::Text(text),
            Some(b"null" | b"NaN") => Value::Null,
            Some(scalar) => Value::Numeral(scalar),
            None => Value::MISSING,
        });
        Some(len)
    }
}
