//! What the records of an input hold, and where.

use std::ops::{Index, IndexMut, Range};

use super::cages::CageSpelling;
use super::spelling::Spelling;
use crate::ignored::Ignored;
use crate::stated::Topic;

/// What a field is for. The puzzle and the solution are grids, and every other role is kept as text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Puzzle,
    Solution,
    Clues,
    Rating,
    Grade,
    Variant,
    Regions,
    Group,
    Size,
    Boxes,
    Cages,
    CageSums,
}

const ROLES: [(Role, &str); Role::COUNT] = [
    (Role::Puzzle, "puzzle"),
    (Role::Solution, "solution"),
    (Role::Clues, "clues"),
    (Role::Rating, "rating"),
    (Role::Grade, "grade"),
    (Role::Variant, "variant"),
    (Role::Regions, "regions"),
    (Role::Group, "group"),
    (Role::Size, "size"),
    (Role::Boxes, "box"),
    (Role::Cages, "cages"),
    (Role::CageSums, "cage-sums"),
];

impl Role {
    pub const COUNT: usize = 12;
    /// These are read only where an option names their column.
    pub const LABELS: [Role; 3] = [Role::Rating, Role::Grade, Role::Group];
    /// The labels, and every other role that is never repaired.
    pub const TAGS: [Role; 9] = [
        Role::Rating,
        Role::Grade,
        Role::Variant,
        Role::Regions,
        Role::Group,
        Role::Size,
        Role::Boxes,
        Role::Cages,
        Role::CageSums,
    ];
    /// What says which rules a record has.
    pub const RULES: [Role; 6] =
        [Role::Variant, Role::Regions, Role::Size, Role::Boxes, Role::Cages, Role::CageSums];

    pub fn all() -> impl Iterator<Item = Role> {
        ROLES.iter().map(|&(role, _)| role)
    }

    pub fn name(self) -> &'static str {
        ROLES[self as usize].1
    }

    /// The option that names its column.
    pub fn flag(self) -> String {
        format!("--{}", self.key())
    }

    /// The same as a key of the configuration.
    pub fn key(self) -> String {
        format!("{}-column", self.name())
    }

    /// Whether its text is as long as a grid's.
    pub fn is_long(self) -> bool {
        self.is_grid() || matches!(self, Role::Regions | Role::Cages | Role::CageSums)
    }

    pub fn is_grid(self) -> bool {
        matches!(self, Role::Puzzle | Role::Solution)
    }
}

/// A value for each role.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PerRole<T>([T; Role::COUNT]);

impl<T> PerRole<T> {
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(Role) -> T) -> PerRole<T> {
        PerRole(std::array::from_fn(|nth| value(ROLES[nth].0)))
    }
}

impl<T> Index<Role> for PerRole<T> {
    type Output = T;

    #[inline]
    fn index(&self, role: Role) -> &T {
        &self.0[role as usize]
    }
}

impl<T> IndexMut<Role> for PerRole<T> {
    #[inline]
    fn index_mut(&mut self, role: Role) -> &mut T {
        &mut self.0[role as usize]
    }
}

/// Which records have a value for a role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// Every record should, since a name or an option says so.
    Required,
    /// The column was recognised by its content, and a record may leave it empty.
    Optional,
    /// The sample had no such key, but the format lets any record bring one.
    Late,
    /// The name may mean the role, as `label` does, and the sample did not tell. Only values that
    /// resemble a grid are taken.
    IfGrid,
}

/// A role, and where it is found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub role: Role,
    /// One column, or one for each cell of a grid.
    pub columns: Range<usize>,
    /// The column's name or its place. It is empty where the format has no columns.
    pub name: String,
    pub is_named: bool,
    pub presence: Presence,
    /// Whether the format gives only numbers, which then reach the kernels as values.
    pub is_numeric: bool,
    /// Whether its grids stand among words, as in a prompt or a link.
    pub is_in_prose: bool,
    /// A sound value of the sample, or nothing. A repair is spelled like it.
    pub example: Vec<u8>,
}

impl Binding {
    /// A role in a format without columns.
    pub fn unnamed(role: Role, presence: Presence) -> Binding {
        Binding {
            role,
            columns: 0..0,
            name: String::new(),
            is_named: false,
            presence,
            is_numeric: false,
            is_in_prose: false,
            example: Vec::new(),
        }
    }

    /// Whether the role is known to be stored before any record is read.
    pub fn is_certain(&self) -> bool {
        matches!(self.presence, Presence::Required | Presence::Optional)
    }
}

/// What the sample shows of the grids in a column without a role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FurtherGrids {
    /// It has none, but a later value may.
    Unseen,
    /// Most repeat their puzzle or solve it.
    Copies,
    /// Some do.
    Mixed,
    /// None does.
    Others,
    /// It is a mask or a map, or an option has turned it off, so grids in it are no surprise.
    Excused,
}

/// Which values the records bring along, for whoever writes them as a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Carry {
    #[default]
    Nothing,
    /// Those of the columns that have no role and are not the id.
    OtherColumns,
    Everything,
}

/// How such a value is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// A number or a word without quotes.
    Literal,
    /// A string, or any field of a format that has only text.
    String,
    /// Text that is no number even if it has only digits.
    Grid,
    /// A list or a map, as JSON.
    Nested,
}

impl ValueKind {
    pub(super) const ALL: [ValueKind; 4] =
        [ValueKind::Literal, ValueKind::String, ValueKind::Grid, ValueKind::Nested];
}

/// What a further field is expected to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default)]
pub struct Expectation {
    /// How it is stored, if it is only brought along and nothing is expected of it.
    pub carried_as: Option<ValueKind>,
    /// Whether most values of the sample agree with their puzzles. One that does not is then a finding. In any
    /// other field it is a grid that nobody checks.
    pub is_copy: bool,
    /// Whether the field has the minlex form of the puzzle, and not the puzzle itself.
    pub is_minlex: bool,
}

/// A column without a role.
#[derive(Clone, Debug)]
pub struct UncheckedColumn {
    pub columns: Range<usize>,
    pub name: String,
    pub topic: Topic,
    pub grids: FurtherGrids,
    /// Whether each value must be read for the rules that it states.
    pub states_rules: bool,
    /// Whether it holds solved grids, and no name says that they are the stored ones and not a model's.
    pub rivals_solutions: bool,
}

impl UncheckedColumn {
    /// Whether every value matters. Of another column, at most the long values do.
    pub fn is_read(&self) -> bool {
        self.states_rules || matches!(self.grids, FurtherGrids::Copies | FurtherGrids::Mixed)
    }

    /// Whether a long value matters, since it may have a grid or cages.
    pub fn is_watched(&self) -> bool {
        self.is_read() || self.grids == FurtherGrids::Unseen
    }

    pub fn expectation(&self) -> Expectation {
        Expectation {
            carried_as: None,
            is_copy: self.grids == FurtherGrids::Copies,
            is_minlex: self.topic == Topic::Minlex,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Schema {
    pub spelling: Spelling,
    /// Whether each record may have another size than the spelling's.
    pub is_any_size: bool,
    pub cages: CageSpelling,
    /// The puzzle comes first. Killers may have no column for it.
    pub bindings: Vec<Binding>,
    pub unchecked: Vec<UncheckedColumn>,
    /// The column that names the records. No check reads it, so it is among the unchecked ones too.
    pub id: Option<usize>,
    /// Whether an option has turned ids off, also those that are no column.
    pub is_anonymous: bool,
    /// Whether clue counts go unread: an option has turned them off, or the input is read only for solutions.
    pub ignores_clues: bool,
    /// Whether the puzzles are lists of cells, and not one run of characters.
    pub has_lists: bool,
    /// Whether most puzzles of the sample have no blank.
    pub seems_solved: bool,
    /// Whether a column that is named as the solution stands in for the puzzle, since no other could.
    pub is_solution_alone: bool,
    /// Whether the records stand in lists, of which some may have no solutions or only solutions.
    pub is_document: bool,
    /// Whether the grids are the solutions of another input, which may stand in a model's reply.
    pub holds_answers: bool,
    pub carry: Carry,
    pub ignored: Ignored,
}

impl Schema {
    /// Records that are a puzzle and nothing else.
    pub fn bare(spelling: Spelling) -> Schema {
        let bindings = vec![Binding::unnamed(Role::Puzzle, Presence::Required)];
        Schema {
            spelling,
            is_any_size: false,
            cages: CageSpelling::default(),
            bindings,
            unchecked: Vec::new(),
            id: None,
            is_anonymous: false,
            ignores_clues: false,
            has_lists: false,
            seems_solved: false,
            is_solution_alone: false,
            is_document: false,
            holds_answers: false,
            carry: Carry::Nothing,
            ignored: Ignored::default(),
        }
    }

    pub fn puzzle(&self) -> &Binding {
        &self.bindings[0]
    }

    /// What every record must have: the puzzle, or the cages where it has no column.
    #[inline]
    pub fn main(&self) -> &Binding {
        let puzzle = self.puzzle();
        if puzzle.is_certain() { puzzle } else { self.binding(Role::Cages).unwrap_or(puzzle) }
    }

    pub fn binding(&self, role: Role) -> Option<&Binding> {
        self.bindings.iter().find(|binding| binding.role == role)
    }

    pub fn presence(&self, role: Role) -> Option<Presence> {
        self.binding(role).map(|binding| binding.presence)
    }

    pub fn stores(&self, role: Role) -> bool {
        self.binding(role).is_some_and(Binding::is_certain)
    }

    /// Whether cages or a column without a role must be read in every record, so that no shortcut may step over them.
    pub fn reads_further_columns(&self) -> bool {
        self.stores(Role::Cages)
            || self.unchecked.iter().any(UncheckedColumn::is_read)
            || self.carry == Carry::Everything
            || (self.carry == Carry::OtherColumns && self.other_columns().next().is_some())
    }

    /// The columns that have no role and are not the id.
    pub fn other_columns(&self) -> impl Iterator<Item = &UncheckedColumn> {
        self.unchecked.iter().filter(|column| Some(column.columns.start) != self.id)
    }

    pub fn has_copies(&self) -> bool {
        self.unchecked.iter().any(|column| column.grids == FurtherGrids::Copies)
    }

    /// Whether a text as long as a grid goes to the kernels as it is.
    pub fn has_verbatim_grids(&self) -> bool {
        !self.is_any_size
            && self.spelling.alphabet != crate::choices::Alphabet::Letters
            && !self.bindings.iter().any(|binding| binding.is_in_prose)
    }

    pub fn role_of(&self, column: usize) -> Option<Role> {
        self.bindings.iter().find(|binding| binding.columns.contains(&column)).map(|binding| binding.role)
    }

    /// Whether the records of both could stand in one file.
    pub fn is_like(&self, other: &Schema) -> bool {
        fn stored(schema: &Schema) -> impl Iterator<Item = (Role, &str, Presence)> {
            let certain = schema.bindings.iter().filter(|binding| binding.is_certain());
            certain.map(|binding| (binding.role, binding.name.as_str(), binding.presence))
        }
        (self.spelling, self.cages) == (other.spelling, other.cages) && stored(self).eq(stored(other))
    }
}
