//! What a scanner finds, and how it is kept until the frame around it ends.

use std::iter;
use std::ops::Range;

use sudoku_audit_core::{Grid, Size};

use crate::format::places::{Count, PlaceId};
use crate::infer::Fill;
use crate::majority;
use crate::record::{Likeness, Spelling, Value, cells, is_cut_grid, likeness};
use crate::stated::Stated;

/// The nearest name before a value or a frame.
#[derive(Clone, Copy)]
pub(super) struct Name<'a> {
    pub text: &'a [u8],
    pub source: NameSource,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum NameSource {
    /// A key, a variable or a heading, which may be a record's own name.
    Key,
    /// An element, a table or a function, which says only what kind of thing follows.
    #[default]
    Tag,
}

impl<'a> Name<'a> {
    pub const NONE: Name<'static> = Name::tag(b"");

    pub const fn key(text: &'a [u8]) -> Name<'a> {
        Name { text, source: NameSource::Key }
    }

    pub const fn tag(text: &'a [u8]) -> Name<'a> {
        Name { text, source: NameSource::Tag }
    }
}

/// What a pair of brackets, an indent or an element encloses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Frame {
    /// Statements, which have nothing to do with each other.
    Block,
    /// A list, a map or a record.
    Data,
    /// The same in round brackets, where names of variables are usual.
    Arguments,
    /// The arguments of a method that is called on a value. Only grids in them matter.
    Aside,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum ValueKind {
    Text,
    Number,
    #[default]
    Null,
    /// The name of a variable or a constant.
    Word,
    /// A frame that held no record, with the text of its values.
    Frame,
    /// The same, where all were strings.
    Strings,
}

impl ValueKind {
    /// Of a value without quotes.
    pub fn of_word(word: &[u8]) -> ValueKind {
        const NULLS: [&[u8]; 7] = [b"null", b"none", b"nil", b"undefined", b"nullptr", b"nan", b"np.nan"];
        match word {
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => ValueKind::Number,
            _ if NULLS.iter().any(|null| word.eq_ignore_ascii_case(null)) => ValueKind::Null,
            _ => ValueKind::Word,
        }
    }
}

/// Some of the gatherer's bytes.
pub(super) type Span = Range<usize>;

/// A value whose text lies in the gatherer's bytes.
#[derive(Clone, Default)]
pub(super) struct Field {
    pub kind: ValueKind,
    pub text: Span,
    pub anchor: u64,
    /// Its place, once it has a role in a record.
    pub place: PlaceId,
}

impl Field {
    #[inline]
    pub fn value<'a>(&self, bytes: &'a [u8], spelling: Spelling) -> Value<'a> {
        let text = &bytes[self.text.clone()];
        match self.kind {
            ValueKind::Null => Value::Null,
            // A language with long integers keeps every digit.
            ValueKind::Number if text.len() != spelling.size.cells() => Value::Numeral(text),
            _ => Value::Text(text),
        }
    }
}

/// A value, or a frame that has ended.
#[derive(Clone, Default)]
pub(super) struct Item {
    pub name: Span,
    pub name_source: NameSource,
    pub line: u64,
    pub anchor: u64,
    /// For a frame that held a record, its puzzle.
    pub field: Field,
    pub id: Span,
    pub solution: Option<Field>,
    pub clues: Option<Field>,
    /// The text of each of [`Role::TAGS`](crate::record::Role::TAGS), where it has any.
    pub tags: Option<Box<[Span; crate::record::Role::TAGS.len()]>>,
    /// Whether it was a frame that held one record.
    pub is_record: bool,
    /// The look of a record's puzzle, so that the frames around it need not look again.
    pub known_look: Option<Look>,
    /// How deeply the frames were nested that its text was made of.
    pub depth: u8,
    /// Whether `--puzzle-column` names it or something in it.
    pub is_chosen: bool,
    /// Whether its grid was named as a solution, and had no puzzle beside it.
    pub is_lone_solution: bool,
    /// The rules that the keys inside it state.
    pub stated: Stated,
    /// Whether it was a frame with keys, which have been read for rules one by one.
    pub has_keys: bool,
    pub rare: Option<Box<Rare>>,
}

/// What few items have.
#[derive(Clone, Default)]
pub(super) struct Rare {
    /// A record's further fields with grids, as [`FurtherField`](crate::record::FurtherField) writes them.
    pub fields: Vec<u8>,
    /// The number of records that a frame of metadata states.
    pub count: Option<Count>,
}

impl Item {
    #[inline]
    pub fn name<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        &bytes[self.name.clone()]
    }

    #[inline]
    pub fn text<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        &bytes[self.field.text.clone()]
    }

    #[inline]
    pub fn look(&self, bytes: &[u8], spelling: Spelling) -> Look {
        self.known_look.unwrap_or_else(|| match Look::of(self.text(bytes), spelling) {
            Look::Other if self.field.kind == ValueKind::Text => {
                Look::of_short_string(self.text(bytes), spelling)
            }
            look => look,
        })
    }

    /// Whether their names differ only in their digits.
    #[inline]
    pub fn is_named_like(&self, other: &Item, bytes: &[u8]) -> bool {
        let letters = |item: &Item| item.name(bytes).iter().filter(|byte| !byte.is_ascii_digit());
        letters(self).eq(letters(other))
    }
}

/// What the items of a flat list are, where each two belong together.
#[derive(Clone, Copy)]
pub(super) enum Alternation {
    PuzzleAndSolution,
    /// As Java's `Map.of` takes them.
    KeyAndValue,
}

/// A frame that has not ended.
pub(super) struct OpenFrame {
    pub frame: Frame,
    pub place: PlaceId,
    pub name: Vec<u8>,
    pub name_source: NameSource,
    pub line: u64,
    pub anchor: u64,
    /// Where its part of the gatherer's items and bytes starts.
    pub first_item: usize,
    pub first_byte: usize,
    pub is_collection: bool,
    /// Whether its name says that it has several grids.
    pub is_plural: bool,
    /// How the items of a collection belong together, if they come in twos.
    pub alternation: Option<Alternation>,
    /// Whether `--puzzle-column` names it or a frame around it.
    pub is_chosen: bool,
}

impl OpenFrame {
    pub fn new(frame: Frame, place: PlaceId, name: Name<'_>, line: u64) -> OpenFrame {
        OpenFrame {
            frame,
            place,
            name: name.text.to_vec(),
            name_source: name.source,
            line,
            anchor: 0,
            first_item: 0,
            first_byte: 0,
            is_collection: false,
            is_plural: false,
            alternation: None,
            is_chosen: false,
        }
    }
}

/// Whether text is mostly small letters, and more different ones than `null` has. That is quick to tell.
pub(super) fn is_words(text: &[u8]) -> bool {
    const LEAST_LETTERS: u32 = 5;
    let letters = text.iter().filter(|byte| byte.is_ascii_lowercase());
    let different = letters.clone().fold(0u32, |seen, letter| seen | 1 << (letter - b'a'));
    different.count_ones() >= LEAST_LETTERS && majority::is_most(letters.count(), text.len())
}

/// What a value is by its content.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Look {
    Grid(Fill),
    /// Cells that may be a cut grid, or a table or a number that the code needs.
    Cells,
    /// Words with a grid among them.
    Prose,
    Other,
}

impl Look {
    #[inline]
    pub fn of(text: &[u8], spelling: Spelling) -> Look {
        /// No shorter text resembles a grid, but for a number with an exponent.
        const SHORTEST: usize = 12;
        let is_short = text.len() < SHORTEST.max(spelling.size.cells() / 4);
        if (is_short && !cells::is_scientific(text)) || (text.len() < spelling.size.cells() && is_words(text))
        {
            return Look::Other;
        }
        match Fill::of_text(text, spelling) {
            Fill::Ruined => match likeness(text, spelling.size) {
                Likeness::Scrap if is_cut_grid(text, spelling.size) => {
                    if text.starts_with(b"[") {
                        Look::Cells
                    } else {
                        Look::Grid(Fill::Ruined)
                    }
                }
                Likeness::Unlike | Likeness::Scrap => Look::Other,
                Likeness::Within => Look::Prose,
                _ => Look::Grid(Fill::Ruined),
            },
            fill => Look::Grid(fill),
        }
    }

    /// A string of few cells is a grid if no id would be like it: a 4×4 grid, or the start of a solution.
    fn of_short_string(text: &[u8], spelling: Spelling) -> Look {
        let (size, smallest) = (spelling.size, Size::Four);
        if !(smallest.cells()..size.cells()).contains(&text.len())
            || !text.iter().all(|&byte| spelling.is_cell(byte))
        {
            return Look::Other;
        }
        let padded: Vec<u8> = text.iter().copied().chain(iter::repeat(b'.')).take(size.cells()).collect();
        let starts_solution = Grid::from_bytes(&padded, size, spelling.symbols())
            .is_ok_and(|grid| grid.clues() == text.len() && grid.is_valid());
        let is_smallest = cells::grid(text, Spelling::digits(smallest))
            .is_some_and(|grid| grid.values().iter().any(|&value| value > 1));
        if starts_solution || is_smallest { Look::Grid(Fill::Ruined) } else { Look::Cells }
    }
}
