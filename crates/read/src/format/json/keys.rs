//! Takes the fields out of one JSON record, in one pass.

use std::borrow::Cow;
use std::fmt;

use super::cell_objects;
use super::cursor::{Container, Cursor, Fault, content, key_text};
use crate::infer::late_role;
use crate::majority;
use crate::record::{
    Assembler, PerRole, Position, Presence, Role, Schema, Skip, UncheckedColumn, Value, cells,
};
use crate::search::SHORT;
use crate::stated::Statement;
use crate::words::{joined, quoted};

/// One step into a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Key(String),
    Index(usize),
}

impl Step {
    /// Whether it leads to the value that a container has just reached, under this key.
    #[inline]
    pub fn is(&self, key: &[u8], container: &Container) -> bool {
        match self {
            Step::Key(known) => container.is_object() && known.as_bytes() == key,
            Step::Index(index) => !container.is_object() && index + 1 == container.len,
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Step::Key(key) => f.write_str(key),
            Step::Index(index) => write!(f, "{}", index + 1),
        }
    }
}

/// A record or a value within one, with the keys that the sample had in it.
#[derive(Default)]
pub(super) struct Keys {
    name: String,
    role: Option<Role>,
    /// Which of the schema's unchecked columns it is, if any.
    unchecked: Option<usize>,
    children: Vec<(Step, Keys)>,
    /// Where each key is among the children.
    index: foldhash::HashMap<Vec<u8>, usize>,
}

/// Among more keys than this, a hash finds one more quickly than a search.
const FEW_KEYS: usize = 16;

/// The values of one record, as JSON text.
#[derive(Default)]
pub(super) struct Picked<'a, 'k> {
    pub values: PerRole<Option<&'a [u8]>>,
    /// Why the record is malformed, if it is.
    trouble: Option<String>,
    /// Whether it has a key that the sample's records had.
    pub has_known_key: bool,
    /// Whether it has one that they had not.
    has_late_key: bool,
    unchecked: Vec<Unchecked<'a, 'k>>,
}

/// A value without a role, which the assembler must see in case it holds a grid or states rules.
struct Unchecked<'a, 'k> {
    name: Cow<'k, str>,
    value: &'a [u8],
    /// Which of the schema's unchecked columns it is, if any.
    column: Option<usize>,
}

impl Keys {
    /// `paths` has the path of each column of the schema.
    pub fn new(paths: &[Vec<Step>], schema: &Schema) -> Keys {
        let mut root = Keys::default();
        for (column, path) in paths.iter().enumerate() {
            let keys = (1..=path.len()).fold(&mut root, |keys, len| keys.child(&path[..len]));
            keys.role = schema.role_of(column);
            keys.unchecked =
                schema.unchecked.binary_search_by_key(&column, |unchecked| unchecked.columns.start).ok();
        }
        root
    }

    fn child(&mut self, path: &[Step]) -> &mut Keys {
        let step = &path[path.len() - 1];
        let known = match step {
            Step::Key(key) => self.index.get(key.as_bytes()).copied(),
            Step::Index(_) => self.children.iter().position(|(known, _)| known == step),
        };
        let index = known.unwrap_or_else(|| {
            if let Step::Key(key) = step {
                self.index.insert(key.as_bytes().to_vec(), self.children.len());
            }
            self.children.push((step.clone(), Keys { name: joined(path, "."), ..Keys::default() }));
            self.children.len() - 1
        });
        &mut self.children[index].1
    }

    /// Whether a record is its puzzle, and has no keys.
    pub fn is_bare(&self) -> bool {
        self.role == Some(Role::Puzzle)
    }

    /// Whether this is a puzzle whose cells are objects, with the solution in them.
    #[inline]
    fn has_own_solution(&self) -> bool {
        matches!(&self.children[..], [(_, inside)] if self.role == Some(Role::Puzzle) && inside.role == Some(Role::Solution))
    }

    pub fn has_solution_in_cells(&self) -> bool {
        self.has_own_solution() || self.children.iter().any(|(_, child)| child.has_solution_in_cells())
    }

    /// The way to a role's value, if the sample had one.
    pub fn path_of(&self, role: Role) -> Option<Vec<Step>> {
        let within = |(step, child): &(Step, Keys)| Some([vec![step.clone()], child.path_of(role)?].concat());
        if self.role == Some(role) { Some(Vec::new()) } else { self.children.iter().find_map(within) }
    }

    /// Reads a line of JSON Lines.
    #[inline]
    pub fn read_line(&self, mut line: &[u8], position: Position, assembler: &mut Assembler<'_>) {
        if !line.starts_with(b"{") {
            line = cells::trim(line);
            if line.is_empty() || cells::is_remark(line) {
                return assembler.skip(position, Skip::Comment, line);
            }
        }
        let mut cursor = Cursor::new(line);
        match self.pick(&mut cursor, assembler.schema()) {
            Ok(picked) if matches!(cells::trim(&line[cursor.at..]), b"" | b",") => {
                picked.add(line, position, assembler)
            }
            Ok(_) => assembler.ruined(position, "more follows the JSON value on its line", line),
            Err(fault) => assembler.ruined(position, fault.to_string(), line),
        }
    }

    #[inline]
    pub fn pick<'a>(&self, cursor: &mut Cursor<'a>, schema: &Schema) -> Result<Picked<'a, '_>, Fault> {
        let mut picked = Picked::default();
        self.descend(cursor, 0, schema, &mut picked)?;
        Ok(picked)
    }

    /// Passes over the value that these keys describe, and picks what is in it.
    fn descend<'a, 'k>(
        &'k self,
        cursor: &mut Cursor<'a>,
        depth: usize,
        schema: &Schema,
        picked: &mut Picked<'a, 'k>,
    ) -> Result<(), Fault> {
        let has_fields = self.role.is_none() && !self.children.is_empty();
        let Some(mut container) = (if has_fields { cursor.enter()? } else { None }) else {
            let value = cursor.value(depth)?;
            let matters = |column: &UncheckedColumn| {
                column.is_read()
                    || (column.is_watched() && majority::is_most(value.len(), schema.spelling.size.cells()))
            };
            match (self.role, self.unchecked) {
                (Some(role), _) => {
                    picked.set(role, &self.name, value);
                    if self.has_own_solution() {
                        picked.set(Role::Solution, &self.name, value);
                    }
                }
                (None, Some(column)) if !matters(&schema.unchecked[column]) => {}
                (None, _) if depth == 0 => {}
                (None, column) => {
                    picked.unchecked.push(Unchecked { name: Cow::Borrowed(&self.name), value, column })
                }
            }
            return Ok(());
        };
        while let Some(key) = cursor.next_in(&mut container)? {
            match self.find(key, &container) {
                Some(child) => {
                    picked.has_known_key = true;
                    child.descend(cursor, depth + 1, schema, picked)?;
                }
                None => picked.add_late(self.name_of(key, &container), cursor.value(depth + 1)?, schema),
            }
        }
        Ok(())
    }

    #[inline]
    fn find(&self, key: &[u8], container: &Container) -> Option<&Keys> {
        let by = |key: &[u8]| match self.children.len() > FEW_KEYS && container.is_object() {
            true => self.index.get(key).map(|&nth| &self.children[nth]),
            false => self.children.iter().find(|(step, _)| step.is(key, container)),
        };
        by(key).or_else(|| by(key_text(key).as_bytes())).map(|(_, child)| child)
    }

    fn name_of(&self, key: &[u8], container: &Container) -> String {
        let last = if container.is_object() { key_text(key) } else { container.len.to_string() };
        if self.name.is_empty() { last } else { format!("{}.{last}", self.name) }
    }
}

impl<'a> Picked<'a, '_> {
    /// The values that the assembler must see, if the record has only what the sample's had and those values are
    /// short and state nothing. A record with the same values can then do without the assembler's look.
    pub fn harmless_values(&self, schema: &Schema) -> Option<Vec<&'a [u8]>> {
        let harmless = |&Unchecked { value, column, .. }: &Unchecked<'a, '_>| {
            let UncheckedColumn { name, topic, .. } = &schema.unchecked[column?];
            let states_nothing = Statement::of_field(name, *topic, &content(value)).stated.is_classic();
            (states_nothing && value.len() < SHORT && !matches!(value[0], b'[' | b'{')).then_some(value)
        };
        let is_ordinary = self.trouble.is_none()
            && !self.has_late_key
            && !schema.has_copies()
            && !self.values[Role::Puzzle].is_some_and(cell_objects::may_be);
        self.unchecked.iter().map(harmless).collect::<Option<_>>().filter(|_| is_ordinary)
    }

    #[inline]
    fn set(&mut self, role: Role, name: &str, value: &'a [u8]) {
        if self.values[role].replace(value).is_some() {
            self.trouble = Some(format!("the key {} appears twice", quoted(name.as_bytes())));
        }
    }

    #[cold]
    fn add_late(&mut self, name: String, value: &'a [u8], schema: &Schema) {
        self.has_late_key = true;
        let is_open = |&role: &Role| {
            schema.presence(role) == Some(Presence::Late)
                && self.values[role].is_none()
                && !schema.ignored.covers(&name)
        };
        match late_role(&name, &content(value), schema.spelling.size).filter(is_open) {
            Some(role) => self.values[role] = Some(value),
            None => self.unchecked.push(Unchecked { name: name.into(), value, column: None }),
        }
    }

    /// Gives the assembler the record whose whole text this is.
    #[inline]
    pub fn add(self, record: &[u8], position: Position, assembler: &mut Assembler<'_>) {
        for Unchecked { name, value, column } in &self.unchecked {
            match column {
                Some(column) => {
                    assembler.watch(&assembler.schema().unchecked[*column], Value::Text(&content(value)))
                }
                None => assembler.watch_late(name, &content(value)),
            }
        }
        if let Some(trouble) = self.trouble {
            return assembler.ruined(position, trouble, record);
        }
        if self.values[Role::Puzzle].is_none() {
            let name = quoted(assembler.schema().puzzle().name.as_bytes());
            return assembler.ruined(position, format!("the record has no {name}"), record);
        }
        let mut texts = PerRole::<Cow<'_, [u8]>>::default();
        for role in assembler.schema().bindings.iter().map(|binding| binding.role) {
            if let Some(json) = self.values[role] {
                texts[role] = content(json);
            }
        }
        if let Some(cells) = self.values[Role::Puzzle].filter(|json| cell_objects::may_be(json)) {
            for role in
                [Role::Puzzle, Role::Solution].into_iter().filter(|&role| self.values[role] == Some(cells))
            {
                let grid = cell_objects::grid(cells, role);
                texts[role] =
                    grid.map_or(Cow::Borrowed(if role == Role::Puzzle { cells } else { b"" }), Cow::Owned);
            }
        }
        assembler.record(position, |role| value_of(self.values[role], &texts[role]));
    }
}

/// A field from its JSON, and from the [`content`] of that as `text`.
#[inline(always)]
pub(super) fn value_of<'a>(json: Option<&[u8]>, text: &'a [u8]) -> Value<'a> {
    match json {
        Some([b'"' | b'[', ..]) => Value::Text(text),
        None => Value::MISSING,
        Some(b"null" | b"NaN") => Value::Null,
        Some([b'{' | b't' | b'f', ..]) => Value::Unusable("the value is not a string or an array", text),
        Some(_) => Value::Numeral(text),
    }
}
