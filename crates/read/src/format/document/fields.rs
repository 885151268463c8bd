//! Takes the fields out of one record, as its shape says.

use std::borrow::Cow;

use crate::document::{Field, Kind, Node, Shape};
use crate::infer::document::cell_objects;
use crate::infer::late_role;
use crate::majority;
use crate::record::{
    Assembler, Carry, FurtherField, PerRole, Presence, Role, UncheckedColumn, Value, ValueKind,
};
use crate::search::SHORT;
use crate::stated::Statement;
use crate::words::{decode, quoted};

/// The values of one record.
pub struct Picked<'a> {
    shape: &'a Shape,
    record: Node<'a>,
    /// One more than the index of each role's value, or 0 if it has none.
    indices: PerRole<u32>,
    pub id: Option<Node<'a>>,
    /// The field that the record has twice, if any.
    repeated: Option<&'a str>,
    /// Whether it has a key that the sample's records had not.
    has_late_key: bool,
    unchecked: Vec<Unchecked<'a>>,
    /// The text of each role. It is filled in only if some value has no plain text in the tree.
    texts: Vec<(Role, Cow<'a, [u8]>)>,
    needs_texts: bool,
    why_ruined: String,
}

/// A value without a role, which the assembler must see in case it holds a grid or states rules.
struct Unchecked<'a> {
    name: Cow<'a, str>,
    value: Node<'a>,
    column: Option<&'a UncheckedColumn>,
}

impl<'a> Picked<'a> {
    #[inline]
    pub fn of(record: Node<'a>, shape: &'a Shape) -> Picked<'a> {
        let mut picked = Picked {
            shape,
            record,
            indices: PerRole::default(),
            id: None,
            repeated: None,
            has_late_key: false,
            unchecked: Vec::new(),
            texts: Vec::new(),
            needs_texts: false,
            why_ruined: String::new(),
        };
        picked.take(record, &shape.record);
        picked
    }

    #[inline]
    pub fn get(&self, role: Role) -> Option<Node<'a>> {
        self.indices[role].checked_sub(1).map(|index| self.record.tree.node(index as usize))
    }

    #[inline(always)]
    fn set(&mut self, role: Role, value: Node<'a>) {
        self.indices[role] = value.index as u32 + 1;
        self.needs_texts |= !value.has_plain_text();
    }

    #[inline(always)]
    fn take(&mut self, node: Node<'a>, field: &'a Field) {
        if node.inside == 0 { self.take_value(node, field) } else { self.take_frame(node, field) }
    }

    fn take_frame(&mut self, frame: Node<'a>, field: &'a Field) {
        let own = frame.own_value();
        if matches!(field.role, Some(Role::Cages | Role::CageSums)) {
            self.take_value(frame, field);
        } else if field.role.is_some() || own.is_some() {
            self.take_value(own.unwrap_or(frame), field);
            frame.extras().for_each(|extra| self.take_member(extra, 0, field));
        } else if field.inner.is_empty() {
            self.take_value(frame, field);
        } else {
            let mut index = 0;
            for member in frame.members() {
                self.take_member(member, index, field);
                index += usize::from(!member.is_named());
            }
        }
    }

    #[inline(always)]
    fn take_member(&mut self, member: Node<'a>, index: usize, outer: &'a Field) {
        match outer.find(member, index) {
            Some(field) => self.take(member, field),
            None => self.take_late(member, index, outer),
        }
    }

    #[inline(always)]
    fn take_value(&mut self, value: Node<'a>, field: &'a Field) {
        let schema = &self.shape.schema;
        if field.is_id {
            self.id = Some(value);
        }
        if let Some(role) = field.role {
            if self.indices[role] > 0 {
                self.repeated = Some(&field.name);
            }
            self.set(role, value);
            if !field.inner.is_empty() && field.has_solution_in_cells() {
                self.indices[Role::Solution] = self.indices[role];
            }
            return;
        }
        let column = field.unchecked.map(|column| &schema.unchecked[column]);
        let is_long = value.inside > 0
            || majority::is_most((value.text.1 - value.text.0) as usize, schema.spelling.size.cells());
        let matters = column.map_or(value.index != self.record.index, |column| {
            column.is_read()
                || (column.is_watched() && is_long)
                || (schema.carry == Carry::OtherColumns && !field.is_id)
        });
        if matters {
            self.unchecked.push(Unchecked { name: Cow::Borrowed(&field.name), value, column });
        }
    }

    #[cold]
    fn take_late(&mut self, value: Node<'a>, index: usize, outer: &Field) {
        let schema = &self.shape.schema;
        let last = if value.is_named() { decode(value.name()) } else { (index + 1).to_string() };
        let name = if outer.name.is_empty() { last } else { format!("{}.{last}", outer.name) };
        self.has_late_key = true;
        let is_open = |&role: &Role| {
            schema.presence(role) == Some(Presence::Late)
                && self.indices[role] == 0
                && !schema.ignored.covers(&name)
        };
        match late_role(&name, &value.text(), schema.spelling.size).filter(is_open) {
            Some(role) => self.set(role, value),
            None => self.unchecked.push(Unchecked { name: name.into(), value, column: None }),
        }
    }

    /// Makes the whole record its puzzle, as where it is a grid alone among tuples.
    pub fn take_as_puzzle(&mut self) {
        self.set(Role::Puzzle, self.record);
        self.unchecked.clear();
    }

    /// The values that the assembler must see, if the record has only what the sample's had and those values are
    /// short and state nothing. The assembler then need not see them again in a record that repeats them.
    pub fn harmless_values(&self) -> Option<Vec<Node<'a>>> {
        let harmless = |&Unchecked { value, column, .. }: &Unchecked<'a>| {
            let (UncheckedColumn { name, topic, .. }, text) = (column?, value.text());
            let states_nothing = Statement::of_field(name, *topic, &text).stated.is_classic();
            (states_nothing && text.len() < SHORT && !matches!(*text, [b'[' | b'{', ..])).then_some(value)
        };
        let is_ordinary = self.repeated.is_none()
            && !self.has_late_key
            && !self.shape.schema.has_copies()
            && self.shape.schema.carry == Carry::Nothing
            && self.get(Role::Puzzle).is_some_and(|puzzle| puzzle.inside == 0);
        if is_ordinary { self.unchecked.iter().map(harmless).collect() } else { None }
    }

    /// Shows the assembler the fields without a role, and works out the texts of the others.
    #[inline]
    pub fn prepare(&mut self, assembler: &mut Assembler<'_>) {
        for Unchecked { name, value, column } in &self.unchecked {
            match column {
                Some(column) => assembler.watch(column, Value::Text(&value.text())),
                None => assembler.watch_late(name, &value.text()),
            }
            if self.shape.schema.carry == Carry::OtherColumns && value.kind != Kind::Null {
                let name = column.map_or(&**name, |column| &column.name);
                assembler.add_field(FurtherField::carried(name.as_bytes(), &value.text(), ValueKind::String));
            }
        }
        if self.shape.schema.carry == Carry::Everything {
            self.carry_members(assembler);
        }
        let has_cell_objects = self
            .get(Role::Puzzle)
            .is_some_and(|puzzle| puzzle.inside > 0 && cell_objects::may_be(&puzzle.text()));
        // A killer needs no puzzle.
        match self.get(Role::Puzzle).or(self.get(Role::Cages)).filter(|_| self.repeated.is_none()) {
            Some(puzzle) if self.needs_texts || has_cell_objects => {
                if has_cell_objects && self.indices[Role::Regions] == 0 {
                    self.indices[Role::Regions] = self.indices[Role::Puzzle];
                }
                let text = |role| Some((role, text_in_role(self.get(role)?, role, puzzle)));
                self.texts = Role::all().filter_map(text).collect();
            }
            Some(_) => {}
            None => self.ruin(),
        }
    }

    /// Brings each member of the record along whole, unless the record is only a grid.
    #[cold]
    fn carry_members(&self, assembler: &mut Assembler<'_>) {
        let role_of =
            |node: Node<'_>| Role::all().find(|&role| self.indices[role] as usize == node.index + 1);
        let (schema, is_grid) = (&self.shape.schema, role_of(self.record).is_some());
        for (nth, member) in self.record.members().enumerate() {
            let role = role_of(member);
            let name = match role {
                _ if is_grid && !self.record.extras().any(|extra| extra.index == member.index) => continue,
                _ if member.is_named() => Cow::Borrowed(member.name()),
                Some(role) => {
                    let binding = schema.binding(role).filter(|binding| binding.is_named);
                    binding.map_or(role.name(), |binding| &binding.name).as_bytes().into()
                }
                None => match self.shape.record.find(member, nth).and_then(|field| field.unchecked) {
                    Some(column) => schema.unchecked[column].name.as_bytes().into(),
                    None => format!("column {}", nth + 1).into_bytes().into(),
                },
            };
            let (kind, text) = match member.kind {
                Kind::Null => continue,
                Kind::Cells | Kind::Frame(_) if member.own_value().is_none() => {
                    (ValueKind::Nested, member.as_json())
                }
                _ if role.is_some_and(Role::is_long) => (ValueKind::Grid, member.text()),
                Kind::Number | Kind::Word => (ValueKind::Literal, member.text()),
                _ => (ValueKind::String, member.text()),
            };
            assembler.add_field(FurtherField::carried(&name, &text, kind));
        }
    }

    #[cold]
    fn ruin(&mut self) {
        self.why_ruined = match self.repeated {
            Some(name) => format!("the key {} appears twice", quoted(name.as_bytes())),
            None => format!("the record has no {}", quoted(self.shape.schema.main().name.as_bytes())),
        };
        (self.indices, self.texts) = (PerRole::default(), vec![(Role::Puzzle, self.record.as_written())]);
    }

    /// The value of a role, once it is [prepared](Picked::prepare).
    #[inline(always)]
    pub fn value(&self, role: Role) -> Value<'_> {
        let own = || self.texts.iter().find(|(own, _)| *own == role).map(|(_, text)| &text[..]);
        match self.get(role) {
            Some(node) => node.value(own().unwrap_or(node.tree.get(node.text))),
            None => own().map_or(Value::MISSING, |text| Value::Unusable(&self.why_ruined, text)),
        }
    }
}

/// A grid with an object for each cell may be the puzzle, its solution and its regions at once.
fn text_in_role<'a>(node: Node<'a>, role: Role, puzzle: Node<'a>) -> Cow<'a, [u8]> {
    if role == Role::Cages {
        return node.text_of_cages();
    }
    let text = node.text();
    if node.index != puzzle.index || !cell_objects::may_be(&text) {
        return text;
    }
    match cell_objects::grid(&text, role) {
        Some(grid) => Cow::Owned(grid),
        None if role == Role::Puzzle => text,
        None => Cow::Borrowed(b""),
    }
}
