//! A right value in place of a wrong one, written as its document would write it.

use std::ops::Range;

use crate::document::{Kind, Node, Shape, Step, is_json};
use crate::format::splice::Change;
use crate::layout::Syntax;
use crate::problem::Result;
use crate::record::{Repair, Role, Schema, cells, stamp};
use crate::words::{decode, push_json_text};

/// Replaces `old` with `new`, if it appears verbatim in `written`, which starts at the offset `start`.
pub(super) fn within(start: u64, written: &[u8], old: &[u8], new: &[u8]) -> Option<Change> {
    let start = start + memchr::memmem::find(written, old)? as u64;
    Some(Change::replace(start..start + old.len() as u64, new.to_vec()))
}

pub struct Editor<'a> {
    pub syntax: Syntax,
    pub schema: &'a Schema,
    pub shape: Option<&'a Shape>,
    /// The bytes of the document.
    pub source: &'a dyn Fn(Range<u64>) -> Result<Vec<u8>>,
}

impl Editor<'_> {
    /// The changes that give a record the right value in place of `old`, unless that cannot be written.
    pub fn repair(
        &self,
        record: Node<'_>,
        old: Option<Node<'_>>,
        role: Role,
        repair: &Repair,
    ) -> Result<Option<Vec<Change>>> {
        let Some(old) = old.map(|old| old.own_value().unwrap_or(old)) else {
            let path = self.shape.and_then(|shape| shape.path_of(role));
            let new = repair.text(self.schema, role, b"").map(|new| self.literal(&new, role, b"", record));
            return path.zip(new).map_or(Ok(None), |(path, new)| self.insertion(record, path, new));
        };
        if !old.at.is_known() {
            return Ok(None);
        } else if old.inside > 0
            && !old.is_json()
            && let Some(changes) = self.in_rows(old, repair)?
        {
            return Ok(Some(changes));
        }
        let (text, written) = (old.text(), (self.source)(old.at.value())?);
        if matches!(written[..], [b'X' | b'x', b'\'', ..] | [b'!', b'!', ..]) {
            // It is stored as bytes, in hexadecimal or Base64, and a string would be of another type.
            return Ok(None);
        }
        let text = if old.kind == Kind::Null { b"" } else { text.trim_ascii() };
        let Some(new) = repair.text(self.schema, role, text) else { return Ok(None) };
        // The quotes and the spaces around a text stay, unless the new one needs others.
        let keeps_form = old.kind == Kind::Text
            && !text.is_empty()
            && self.syntax != Syntax::Json
            && !new.starts_with(b"[")
            && new.contains(&b'\n') == text.contains(&b'\n');
        if keeps_form {
            if let Some(change) = within(old.at.value_start, &written, text, &new) {
                return Ok(Some(vec![change]));
            }
            if let Some(changes) = cell_by_cell(old.at.value_start, &written, text, &new) {
                return Ok(Some(changes));
            }
        }
        let new = match (self.syntax, &written[..]) {
            (Syntax::Xml, b"/>") => self.tag_of(old).map(|tag| [b">", &new[..], b"</", &tag, b">"].concat()),
            (Syntax::Xml | Syntax::Markdown, _) if old.inside > 0 => None,
            _ => Some(self.literal(&new, role, &written, record)),
        };
        Ok(new.map(|new| vec![Change::replace(old.at.value(), new)]))
    }

    fn tag_of(&self, element: Node<'_>) -> Option<Vec<u8>> {
        let written = (self.source)(element.at.start..element.at.end).ok()?;
        let tag = written.rsplit(|&byte| byte == b'<').next()?;
        Some(tag.split(|&byte| byte == b'/' || byte.is_ascii_whitespace()).next()?.to_vec())
    }

    /// Writes a solution into the rows or the cells of a frame, each where it stands.
    fn in_rows(&self, frame: Node<'_>, repair: &Repair) -> Result<Option<Vec<Change>>> {
        fn parts<'t>(node: Node<'t>, all: &mut Vec<Node<'t>>) {
            match (node.own_value(), node.listed()) {
                (Some(own), _) => parts(own, all),
                (_, Some(listed)) => listed.for_each(|member| parts(member, all)),
                _ => all.push(node),
            }
        }
        let (mut nodes, spelling) = (Vec::new(), self.schema.spelling);
        parts(frame, &mut nodes);
        let old: Vec<Vec<u8>> = nodes.iter().map(|node| node.text().trim_ascii().to_vec()).collect();
        // No cell is a NUL, so that keeps the texts apart. Damaged rows are drawn like a whole one.
        let like = |texts: &[Vec<u8>]| {
            repair
                .solution
                .as_ref()
                .and_then(|grid| stamp(&texts.join(&0), grid, spelling.resized(grid.size())))
        };
        let Some(new) = like(&old).or_else(|| {
            old.iter().take(spelling.size.side()).find_map(|row| like(&vec![row.clone(); old.len()]))
        }) else {
            return Ok(None);
        };
        let mut changes = Vec::new();
        for ((node, old), new) in
            nodes.iter().zip(&old).zip(new.split(|&byte| byte == 0)).filter(|((_, old), new)| old != new)
        {
            let written = (self.source)(node.at.value())?;
            let whole = || (node.kind == Kind::Null).then(|| Change::replace(node.at.value(), new.to_vec()));
            let Some(change) =
                within(node.at.value_start, &written, old, new).filter(|_| !old.is_empty()).or_else(whole)
            else {
                return Ok(None);
            };
            changes.push(change);
        }
        Ok(Some(changes))
    }

    /// A value in place of the bytes that are `written`. A list goes into a string if the old value or the record's
    /// puzzle is stored so.
    fn literal(&self, text: &[u8], role: Role, written: &[u8], record: Node<'_>) -> Vec<u8> {
        let is_quoted = matches!(written, [b'"' | b'\'' | b'`', ..]);
        let is_list_in_string = |node: Node<'_>| {
            node.frame().is_none() && node.kind != Kind::Cells && node.text().starts_with(b"[")
        };
        let is_bare = match role {
            Role::Clues => !is_quoted || cells::number(cells::bare(written)).is_none(),
            _ => text.starts_with(b"[") && is_json(text) && !record.all().any(is_list_in_string),
        };
        let mut literal = Vec::new();
        match self.syntax {
            Syntax::Xml | Syntax::Markdown => literal.extend(text),
            // A field of `COPY` has no quotes, and its null is `\N`.
            Syntax::Sql | Syntax::Mysql if !is_quoted && !written.eq_ignore_ascii_case(b"null") => {
                literal.extend(decode(text).replace('\n', r"\n").bytes())
            }
            _ if is_bare => literal.extend(text),
            Syntax::Sql | Syntax::Mysql => literal.extend([b"'", text, b"'"].concat()),
            _ => push_json_text(&mut literal, &decode(text)),
        }
        if let ([b'\'', ..], [first @ b'"', .., last], Syntax::Code | Syntax::Python) =
            (written, &mut literal[..], self.syntax)
        {
            (*first, *last) = (b'\'', b'\'');
        }
        // YAML may have nothing at all after its colon.
        if self.syntax == Syntax::Yaml && written.is_empty() {
            [b" ", &literal[..]].concat()
        } else {
            literal
        }
    }

    /// The change that gives a JSON value `new` at a path that it lacks.
    fn insertion(&self, node: Node<'_>, path: &[Step], new: Vec<u8>) -> Result<Option<Vec<Change>>> {
        let Some((step, rest)) = path.split_first() else { return Ok(None) };
        if node.frame().is_none() {
            return Ok(Some(vec![Change::replace(node.at.value(), wrapped(path, new))]));
        }
        let is_it = |&(index, member): &(usize, Node<'_>)| {
            *step == if member.is_named() { Step::Key(decode(member.name())) } else { Step::Index(index) }
        };
        if let Some((_, member)) = node.members().enumerate().find(is_it) {
            return self.insertion(member, rest, new);
        }
        // The new member gets the same white space before it as the last one has.
        let (len, last) = (node.members().count(), node.members().last());
        let before =
            (self.source)(node.at.value_start..last.map_or(node.at.value_start, |last| last.at.start))?;
        let gap = &before[before.trim_ascii_end().len()..];
        let label = match step {
            Step::Key(key) => {
                [&json_string(key)[..], if gap.is_empty() { &b":"[..] } else { b": " }].concat()
            }
            Step::Index(index) => b"null,".repeat(index.saturating_sub(len)),
            Step::IntoCells => return Ok(None),
        };
        let (end, comma): (u64, &[u8]) =
            last.map_or((node.at.value_start + 1, b""), |last| (last.at.end, b","));
        Ok(Some(vec![Change::replace(end..end, [comma, gap, &label, &wrapped(rest, new)].concat())]))
    }
}

/// The changes of the cells that differ, where a text is written in pieces or with escapes.
fn cell_by_cell(start: u64, written: &[u8], old: &[u8], new: &[u8]) -> Option<Vec<Change>> {
    let cells = |text: &[u8]| -> Vec<usize> {
        let is_cell = |at: usize| {
            (text[at].is_ascii_alphanumeric() || text[at] == b'.') && (at == 0 || text[at - 1] != b'\\')
        };
        (0..text.len()).filter(|&at| is_cell(at)).collect()
    };
    let [places, olds, news] = [written, old, new].map(cells);
    let are_same = places.iter().map(|&at| written[at]).eq(olds.iter().map(|&at| old[at]));
    let change = |(&at, &from): (&usize, &usize)| {
        Change::replace(start + at as u64..start + at as u64 + 1, vec![new[from]])
    };
    (are_same && news.len() == places.len()).then(|| {
        places.iter().zip(&news).filter(|&(&at, &from)| written[at] != new[from]).map(change).collect()
    })
}

fn json_string(text: &str) -> Vec<u8> {
    let mut json = Vec::new();
    push_json_text(&mut json, text);
    json
}

/// A JSON value within the containers of a path.
fn wrapped(path: &[Step], value: Vec<u8>) -> Vec<u8> {
    path.iter().rev().fold(value, |inner, step| match step {
        Step::Index(index) => [b"[", &b"null,".repeat(*index)[..], &inner, b"]"].concat(),
        key => [b"{", &json_string(&key.to_string())[..], b":", &inner, b"}"].concat(),
    })
}
