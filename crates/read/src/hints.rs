//! What the options say of how an input is to be read.

use std::sync::Arc;

use sudoku_audit_core::Size;

use crate::choices::{Alphabet, Encoding, Format};
use crate::gap::Gap;
use crate::ignored::Ignored;
use crate::layout::{Layout, StoredSolutions};
use crate::problem::Result;
use crate::record::{Carry, PerRole, Role, Rules};

/// What an option says of a role.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Asked {
    /// Nothing, so names and content decide.
    #[default]
    Nothing,
    /// It is not to be read.
    Off,
    /// It is in the column of this name or number.
    Column(String),
}

impl Asked {
    pub fn of(option: Option<&str>) -> Asked {
        match option {
            None => Asked::Nothing,
            Some("none") => Asked::Off,
            Some(column) => Asked::Column(column.to_owned()),
        }
    }

    pub fn column(&self) -> Option<&str> {
        match self {
            Asked::Column(column) => Some(column),
            _ => None,
        }
    }
}

/// Where the hints come from, which decides how far they bind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Force {
    /// They were given for this input.
    #[default]
    Binding,
    /// They were given for the audited inputs, and this is a reference.
    Inherited,
    /// They are being tried on a reference, and fit only if most of its sample is then read as grids.
    Tentative,
}

#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub force: Force,
    /// What the input's grids are: puzzles, or the solutions of another input.
    pub sought: Role,
    /// The option that has named the column of [`Role::Group`].
    pub group_flag: &'static str,
    pub format: Option<Format>,
    pub columns: PerRole<Asked>,
    pub id: Asked,
    pub table: Option<String>,
    pub size: Option<Size>,
    pub is_any_size: bool,
    /// The size of the puzzles whose solutions the input has. Grids among words are looked for in this size.
    pub size_of_puzzles: Option<Size>,
    /// Whether the solutions come from a second input, so that all records must have one size.
    pub is_paired: bool,
    pub rules: Rules,
    pub ignored: Ignored,
    pub alphabet: Option<Alphabet>,
    /// The number from which the cells of cages count.
    pub cage_base: Option<u8>,
    pub delimiter: Option<u8>,
    pub header: Option<bool>,
    pub encoding: Option<Encoding>,
    pub carry: Carry,
    /// The layout that the input must have. Those of its keys that are options are among the hints above too.
    pub layout: Option<Arc<Layout>>,
}

impl Hints {
    /// The option that names the column of a role.
    pub fn flag(&self, role: Role) -> String {
        if role == Role::Group { self.group_flag.to_owned() } else { role.flag() }
    }

    /// No hints but what is to be ignored, which holds for every input.
    pub fn only_ignoring(&self) -> Hints {
        Hints { ignored: self.ignored.clone(), ..Hints::default() }
    }

    /// The hints for puzzles whose solutions come from a second input, and those for that input. The
    /// two may differ in format, so each gets only what is surely its own.
    pub fn split_for_pairing(&self) -> (Hints, Hints) {
        let mut puzzles = Hints { is_paired: true, ..self.clone() };
        let mut solutions = Hints { sought: Role::Solution, size: self.size, ..self.only_ignoring() };
        solutions.id = self.id.clone();
        solutions.columns[Role::Solution] =
            std::mem::replace(&mut puzzles.columns[Role::Solution], Asked::Off);
        (puzzles, solutions)
    }

    /// The hints for an array that holds the solutions of the one beside it.
    pub fn for_partner(&self) -> Hints {
        Hints { alphabet: self.alphabet, ..self.split_for_pairing().1 }
    }

    /// What a reference inherits. Only its puzzles and their rules count, and its encoding shows in its first bytes.
    pub fn for_reference(&self) -> Hints {
        let mut columns = PerRole::default();
        for role in [Role::Puzzle].into_iter().chain(Role::RULES) {
            columns[role] = self.columns[role].clone();
        }
        let id = if self.id == Asked::Off { Asked::Off } else { Asked::Nothing };
        Hints {
            force: Force::Inherited,
            columns,
            id,
            table: None,
            encoding: None,
            layout: None,
            ..self.clone()
        }
    }

    /// Recognises an input under these hints.
    ///
    /// Inherited hints were written for another file, so there are three tries: the hints that fail on data that they
    /// do not fit, then no hints, and then all of them. A column's number or a format would fit wrong data too.
    pub fn apply<T>(&self, mut recognise: impl FnMut(&Hints) -> Result<T>) -> Result<T> {
        if self.force != Force::Inherited {
            return recognise(self);
        }
        let all = Hints { force: Force::Tentative, ..self.clone() };
        let mut provable = Hints {
            format: None,
            cage_base: None,
            alphabet: self.alphabet.filter(|&alphabet| alphabet == Alphabet::Hex),
            header: self.header.filter(|&has_header| has_header),
            ..all.clone()
        };
        if self.columns[Role::Puzzle].column().is_some_and(|column| column.parse::<usize>().is_ok()) {
            provable.columns[Role::Puzzle] = Asked::Nothing;
        }
        recognise(&provable)
            .or_else(|_| recognise(&self.only_ignoring()))
            .or_else(|problem| recognise(&all).map_err(|_| problem))
    }

    /// Whether grids that stand apart may be taken for puzzles and their solutions.
    pub fn may_pair(&self) -> bool {
        self.sought == Role::Puzzle && self.columns[Role::Solution] == Asked::Nothing
    }

    /// How an input differs from the pinned layout, if there is one. `met` has the names that it has left out.
    pub fn misfit(&self, found: &Layout, met: &[String]) -> Option<Gap> {
        let is_asked =
            |name: &str| Role::all().any(|role| role.name() == name && self.columns[role] != Asked::Nothing);
        self.layout.as_ref()?.differences(found, met, is_asked).map(Gap::OtherLayout)
    }

    /// Whether records that store their size may differ in it.
    pub fn allows_own_sizes(&self) -> bool {
        self.size.is_none() && !self.is_paired
    }

    /// Whether a layout names the column of the puzzles.
    #[inline]
    pub fn pins_puzzles(&self) -> bool {
        self.layout.as_ref().is_some_and(|layout| layout.puzzle_column.is_some())
    }

    /// What a pinned layout says of the solutions.
    pub fn stored_solutions(&self) -> Option<StoredSolutions> {
        self.layout.as_ref()?.stored_solutions
    }

    /// Whether each puzzle has its solution below it. `guess` is asked unless a layout says so.
    pub fn has_solutions_below(&self, guess: impl FnOnce() -> bool) -> bool {
        self.may_pair()
            && self.stored_solutions().map_or_else(guess, |stored| stored == StoredSolutions::Below)
    }

    /// Whether an option names a column or the delimiter, so that text must have columns.
    pub fn needs_columns(&self) -> bool {
        self.delimiter.is_some()
            || self.ignored.names().any(|name| name.trim_start_matches("column ").parse::<usize>().is_ok())
            || (self.id.column().is_some() && self.sought == Role::Puzzle)
            || Role::all().any(|role| self.columns[role].column().is_some())
    }
}
