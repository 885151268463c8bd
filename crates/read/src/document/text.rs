//! Any node as the text of one value. A frame is written much as JSON would write it, so that a list of rows reads as a
//! grid, and a list of cages as cages, in every syntax.

use std::borrow::Cow;

use super::tree::{Frame, Kind, Node, Span};
use crate::record::{Value, is_conversation};
use crate::search::has_any;
use crate::stated::{Topic, are_keys_of_cage};
use crate::words::{decode, push_json_text};

/// No grid is written in more bytes, even with a line and an indent for each cell.
pub const LONGEST_GRID: usize = 16 << 10;

/// What a JSON value says: a string without its quotes and escapes, anything else as it stands.
#[inline]
pub fn json_content(value: &[u8]) -> Cow<'_, [u8]> {
    match value {
        [b'"', inner @ .., b'"'] if !has_any(inner, [b'\\']) => Cow::Borrowed(inner),
        [b'"', ..] => serde_json::from_str::<String>(&decode(value))
            .map_or(Cow::Borrowed(value), |text| text.into_bytes().into()),
        _ => Cow::Borrowed(value),
    }
}

pub fn is_json(text: &[u8]) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(&decode(text)).is_ok()
}

impl<'a> Node<'a> {
    #[inline]
    pub fn text(self) -> Cow<'a, [u8]> {
        match self.kind {
            Kind::Escaped => json_content(self.tree.get(self.text)),
            Kind::Frame(_) if !self.is_json() => self.written(),
            _ => Cow::Borrowed(self.tree.get(self.text)),
        }
    }

    /// Whether its text is in the tree as it is.
    #[inline]
    pub fn has_plain_text(self) -> bool {
        self.kind != Kind::Escaped && (self.frame().is_none() || self.is_json())
    }

    /// Its text with any quotes of JSON. A baseline identifies a record without a grid by this text.
    pub fn as_written(self) -> Cow<'a, [u8]> {
        let Span(start, end) = self.text;
        let in_quotes = self.tree.bytes.get(start.wrapping_sub(1) as usize..=end as usize);
        match in_quotes {
            Some(quoted @ [b'"', .., b'"']) if self.kind == Kind::Text => quoted.into(),
            _ if self.kind == Kind::Escaped => self.tree.get(self.text).into(),
            _ => self.text(),
        }
    }

    /// All of it as JSON, whatever its syntax.
    pub fn as_json(self) -> Cow<'a, [u8]> {
        let mut json = Vec::new();
        match self.kind {
            Kind::Frame(_) if !self.is_json() => {
                let is_map =
                    self.inside > 0 && (self.listed().is_none() || self.members().any(|own| own.is_key));
                json.push(if is_map { b'{' } else { b'[' });
                for (nth, member) in self.members().enumerate() {
                    if nth > 0 {
                        json.push(b',');
                    }
                    if is_map {
                        push_json_text(&mut json, &decode(member.name()));
                        json.push(b':');
                    }
                    json.extend_from_slice(&member.as_json());
                }
                json.push(if is_map { b'}' } else { b']' });
            }
            Kind::Frame(_) | Kind::Cells => return self.text(),
            Kind::Null => json.extend(b"null"),
            Kind::Number | Kind::Word if is_json(&self.text()) => return self.text(),
            _ => push_json_text(&mut json, &decode(&self.text())),
        }
        json.into()
    }

    /// Whether it is a cage, as `{sum: 3, cells: [0, 1]}` is, or a list that starts with one such as `[3, [0, 1]]`.
    pub fn may_be_cage(self) -> bool {
        let is_pair = |pair: Node<'_>| {
            let mut members = pair.members().map(|member| member.kind);
            matches!(
                [members.next(), members.next(), members.next()],
                [Some(Kind::Number), Some(Kind::Frame(_) | Kind::Cells), None]
            )
        };
        self.members().next().is_some_and(is_pair) || are_keys_of_cage(self.members().map(Node::name))
    }

    /// Its text as a list of cages. Unlike [`text`](Node::text), this keeps the keys within each cage. A grid that labels
    /// each cell with its cage needs none, and has its usual text.
    pub fn text_of_cages(self) -> Cow<'a, [u8]> {
        let has_structure = |part: Node<'_>| part.is_named() || part.inside > 0 || part.kind == Kind::Cells;
        if self.is_json() || !self.members().any(|cage| cage.members().any(has_structure)) {
            return self.text();
        }
        let mut text = Vec::new();
        self.write_with_keys(&mut text);
        text.into()
    }

    fn write_with_keys(self, out: &mut Vec<u8>) {
        if self.frame().is_none() || self.is_json() {
            return out.extend_from_slice(&self.text());
        }
        out.push(b'[');
        for member in self.members() {
            if member.is_named() && (member.is_key || member.frame() != Some(Frame::Arguments)) {
                out.extend(member.name().iter().chain(b":"));
            }
            member.write_with_keys(out);
            out.push(b',');
        }
        out.push(b']');
    }

    /// The field that it is, where `text` is its [`text`](Node::text).
    #[inline(always)]
    pub fn value<'t>(self, text: &'t [u8]) -> Value<'t> {
        const UNUSABLE: &str = "the value is not a string or an array";
        match self.kind {
            Kind::Text | Kind::Escaped | Kind::Cells => Value::Text(text),
            Kind::Number => Value::Numeral(text),
            Kind::Null => Value::Null,
            Kind::Word => Value::Unusable(UNUSABLE, text),
            Kind::Frame(_) => match (self.own_value(), text) {
                (Some(own), _) if own.frame().is_none() && own.kind != Kind::Text => {
                    Value::Unusable(UNUSABLE, text)
                }
                (Some(_), _) => Value::Text(text),
                (_, []) => Value::Null,
                (_, [b'{', ..]) if !is_conversation(text) => Value::Unusable(UNUSABLE, text),
                _ => Value::Text(text),
            },
        }
    }

    /// Whether it is a frame that has kept its JSON.
    #[inline]
    pub fn is_json(self) -> bool {
        self.text.0 < self.text.1
    }

    /// Whether it is code that computes a value, and no literal.
    pub fn is_expression(self) -> bool {
        match self.kind {
            Kind::Frame(Frame::Arguments) => self.inside > 0 && self.members().all(Node::is_expression),
            kind => matches!(kind, Kind::Word | Kind::Frame(Frame::Block)),
        }
    }

    /// The one member without a name, where others have names: the text of an element with attributes, or the first
    /// argument of `np.array([…], dtype=int)`.
    #[inline]
    pub fn own_value(self) -> Option<Node<'a>> {
        if self.inside < 2 || self.is_json() {
            return None;
        }
        let mut unnamed = self.members().filter(|member| !member.is_named());
        unnamed.next().filter(|own| own.inside + 1 < self.inside && unnamed.next().is_none())
    }

    /// The members that make it a list, unless it is a map. They have no name, or all the same one but for its digits,
    /// as `row1` and `row2` have.
    pub fn listed(self) -> Option<impl Iterator<Item = Node<'a>> + Clone> {
        // A few other fields may stand before them, so the typical one is taken from past the middle.
        let typical = self.members().nth(self.members().count() * 2 / 3)?;
        let listed = self.members().filter(move |member| member.is_named_like(typical));
        let is_list = !typical.is_named()
            || (!self.is_json()
                && listed.clone().nth(1).is_some()
                && !Topic::of(&decode(typical.name())).is_about_rules());
        is_list.then_some(listed)
    }

    /// The members that are no part of its value, such as the attributes of an element with rows in it.
    #[inline]
    pub fn extras(self) -> impl Iterator<Item = Node<'a>> {
        let may_have_any = self.inside > 0 && !self.is_json() && self.members().any(Node::is_named);
        let part = may_have_any.then(|| self.own_value().or_else(|| self.listed()?.next())).flatten();
        let members = may_have_any.then(|| self.members()).into_iter().flatten();
        members.filter(move |member| part.is_none_or(|part| !member.is_named_like(part)))
    }

    #[inline]
    fn is_named_like(self, other: Node<'a>) -> bool {
        let letters = |node: Node<'a>| node.name().iter().filter(|byte| !byte.is_ascii_digit());
        self.is_named() == other.is_named() && (!self.is_named() || letters(self).eq(letters(other)))
    }

    fn written(self) -> Cow<'a, [u8]> {
        if let Some(own) = self.own_value() {
            return own.text();
        }
        let mut text = Vec::new();
        if self.inside > 0 && self.kind != Kind::Frame(Frame::Block) {
            self.write(&mut text);
        }
        text.truncate(LONGEST_GRID);
        text.into()
    }

    fn write(self, out: &mut Vec<u8>) {
        if self.frame().is_none() || self.is_json() {
            return out.extend_from_slice(&self.text());
        } else if let Some(own) = self.own_value() {
            return own.write(out);
        } else if self.inside == 0 {
            return out.extend(b"[]");
        }
        // Most lists are rows of numbers.
        if self.members().all(|cell| cell.kind == Kind::Number && !cell.is_named()) {
            for (nth, cell) in self.members().enumerate() {
                out.push(if nth == 0 { b'[' } else { b',' });
                out.extend_from_slice(self.tree.get(cell.text));
            }
            return out.push(b']');
        }
        let Some(listed) = self.listed() else { return self.write_map(out) };
        let has = |byte: u8| {
            listed.clone().any(|item| item.kind == Kind::Text && item.text().trim_ascii().contains(&byte))
        };
        // Rows with spaces between their cells are read as lines.
        let gap = if has(b' ') && !has(b',') { b'\n' } else { b',' };
        out.push(b'[');
        for (nth, item) in listed.enumerate() {
            if out.len() < LONGEST_GRID {
                if nth > 0 {
                    out.push(gap);
                }
                item.write(out);
            }
        }
        out.push(b']');
    }

    fn write_map(self, out: &mut Vec<u8>) {
        out.push(b'{');
        for (nth, member) in self.members().enumerate() {
            if out.len() < LONGEST_GRID {
                if nth > 0 {
                    out.push(b',');
                }
                push_json_text(out, &decode(member.name()));
                out.push(b':');
                let text = member.frame().is_none().then(|| member.text());
                match text.filter(|text| !is_json(text)) {
                    Some(text) => push_json_text(out, &decode(&text)),
                    None => member.write(out),
                }
            }
        }
        out.push(b'}');
    }
}
