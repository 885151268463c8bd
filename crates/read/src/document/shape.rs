//! The fields of the records of one kind, and the role of each.

use std::fmt;

use super::tree::Node;
use crate::record::{Presence, Role, Schema};
use crate::words::{decode, joined};

/// Among more keys than this, a hash finds one more quickly than a search.
const FEW_KEYS: usize = 16;

/// One step into a frame.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Key(String),
    /// To the member with this index, among those without a name.
    Index(usize),
    /// To the solution in a grid that has an object for each cell.
    IntoCells,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Step::Key(key) => f.write_str(key),
            Step::Index(index) => write!(f, "{}", index + 1),
            Step::IntoCells => f.write_str("solution"),
        }
    }
}

pub struct Shape {
    pub record: Field,
    pub schema: Schema,
    /// The way to each column of the schema.
    paths: Vec<Vec<Step>>,
    pub needs_solution: bool,
    /// Whether the puzzle is in a frame within the record.
    pub is_nested: bool,
}

/// A record or a value within one, with the fields that the sample had in it.
#[derive(Default)]
pub struct Field {
    pub name: String,
    pub role: Option<Role>,
    pub is_id: bool,
    /// Which of the schema's unchecked columns it is, if any.
    pub unchecked: Option<usize>,
    pub inner: Vec<(Step, Field)>,
    /// The index of each key in `inner`.
    index: foldhash::HashMap<Vec<u8>, usize>,
}

impl Shape {
    pub fn new(paths: Vec<Vec<Step>>, schema: Schema) -> Shape {
        let mut record = Field::default();
        for (column, path) in paths.iter().enumerate() {
            let field = (1..=path.len()).fold(&mut record, |field, len| field.add(&path[..len]));
            field.role = schema.role_of(column);
            field.is_id = schema.id == Some(column);
            field.unchecked =
                schema.unchecked.binary_search_by_key(&column, |unchecked| unchecked.columns.start).ok();
        }
        let needs_solution = schema.presence(Role::Solution) == Some(Presence::Required);
        let is_nested = schema.puzzle().columns.clone().any(|column| paths[column].len() > 1);
        Shape { record, schema, paths, needs_solution, is_nested }
    }

    /// Whether a record is its puzzle.
    #[inline]
    pub fn is_bare(&self) -> bool {
        self.record.role == Some(Role::Puzzle)
    }

    /// The way to a role's value, if the sample had one.
    pub fn path_of(&self, role: Role) -> Option<&[Step]> {
        Some(&self.paths[self.schema.binding(role)?.columns.clone().next()?])
    }

    /// Whether the cells of the puzzle are objects, with the solution in them.
    pub fn has_solution_in_cells(&self) -> bool {
        let puzzle = self.path_of(Role::Puzzle).unwrap_or_default();
        let field = puzzle.iter().try_fold(&self.record, |field, step| field.get(step));
        field.is_some_and(Field::has_solution_in_cells)
    }
}

impl Field {
    fn add(&mut self, path: &[Step]) -> &mut Field {
        let step = &path[path.len() - 1];
        let index = self.position(step).unwrap_or_else(|| {
            if let Step::Key(key) = step {
                self.index.insert(key.as_bytes().to_vec(), self.inner.len());
            }
            self.inner.push((step.clone(), Field { name: joined(path, "."), ..Field::default() }));
            self.inner.len() - 1
        });
        &mut self.inner[index].1
    }

    fn position(&self, step: &Step) -> Option<usize> {
        match step {
            Step::Key(key) => self.index.get(key.as_bytes()).copied(),
            _ => self.inner.iter().position(|(known, _)| known == step),
        }
    }

    pub fn get(&self, step: &Step) -> Option<&Field> {
        self.position(step).map(|index| &self.inner[index].1)
    }

    /// The field that a member is. `index` counts the members without a name before it.
    #[inline(always)]
    pub fn find(&self, member: Node<'_>, index: usize) -> Option<&Field> {
        let name = member.name();
        let is_it = |(step, _): &&(Step, Field)| match step {
            Step::Key(key) => key.len() == name.len() && key.bytes().eq(name.iter().copied()),
            Step::Index(own) => name.is_empty() && *own == index,
            Step::IntoCells => false,
        };
        let found = match self.inner.len() > FEW_KEYS && !name.is_empty() {
            true => self.index.get(name).map(|&nth| &self.inner[nth]),
            false => self.inner.iter().find(is_it),
        };
        // The sample's keys were decoded, which changes those that are not UTF-8.
        let decoded = || (!name.is_ascii()).then(|| self.get(&Step::Key(decode(name))))?;
        found.map(|(_, field)| field).or_else(decoded)
    }

    #[inline]
    pub fn has_solution_in_cells(&self) -> bool {
        self.inner.iter().any(|(step, _)| *step == Step::IntoCells)
    }
}
