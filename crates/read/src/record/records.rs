//! A batch of records, as the checks get it.

use std::borrow::Cow;
use std::ops::Range;

use sudoku_audit_core::{Batch, Kernel, Verdict};

use super::anchors::Anchors;
use super::cages::CageFault;
use super::carried::ArrowRows;
use super::cells;
use super::further::FurtherField;
use super::ids::Ids;
use super::schema::{PerRole, Role, Schema};
use super::texts::Texts;
use crate::stated::Stated;
use crate::words::decode;

/// The records in a full batch: enough to keep the solver's lanes busy, few enough to stay in cache.
pub const BATCH: usize = 2048;

/// The column for what follows a grid on its line.
pub const REMARK: &str = "remark";

/// Whether any verdict is malformed. Nearly always none is, so it looks at all of them without a branch.
#[inline]
pub fn any_malformed(verdicts: &[Verdict]) -> bool {
    verdicts.iter().fold(false, |any, verdict| any | verdict.is_malformed())
}

/// Why a field holds no grid. Words are found only for the findings that are shown.
#[derive(Clone, Debug)]
pub enum Cause {
    /// Its text is no grid, and the reason can be worked out from that text.
    Text,
    /// Nothing is stored. The words complete "the grid is".
    Absent(&'static str),
    /// The reason, in the reader's own words.
    Said(Cow<'static, str>),
}

/// What is known of a field that holds no grid.
pub struct Flaw<'a> {
    pub cause: &'a Cause,
    /// The start of its text.
    pub excerpt: &'a [u8],
    /// The length of all its text.
    pub len: usize,
}

/// A flaw of the record at `index`, whose excerpt is a range of the column's.
pub(super) struct StoredFlaw {
    pub index: usize,
    pub cause: Cause,
    pub excerpt: Range<usize>,
    pub len: usize,
}

/// One grid of each record. The rules kernel has already seen them, because its check of the
/// characters is also what proves that lines have one width.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub grids: Batch<'a>,
    pub verdicts: &'a [Verdict],
    /// The fields that did not even have a grid's length. Their grids are filler, and malformed.
    pub(super) flaws: &'a [StoredFlaw],
    pub(super) excerpts: &'a [u8],
}

impl<'a> Field<'a> {
    pub fn regular(grids: Batch<'a>, verdicts: &'a [Verdict]) -> Field<'a> {
        Field { grids, verdicts, flaws: &[], excerpts: &[] }
    }

    /// The causes of those malformed fields that did not even have a grid's length.
    pub fn causes(&self) -> impl Iterator<Item = &'a Cause> {
        self.flaws.iter().map(|flaw| &flaw.cause)
    }

    /// Why a malformed field is so.
    pub fn flaw(&self, index: usize) -> Flaw<'a> {
        match self.flaws.binary_search_by_key(&index, |flaw| flaw.index).map(|at| &self.flaws[at]) {
            Ok(StoredFlaw { cause, excerpt, len, .. }) => {
                Flaw { cause, excerpt: &self.excerpts[excerpt.clone()], len: *len }
            }
            Err(_) => {
                Flaw { cause: &Cause::Text, excerpt: self.grids.cells(index), len: self.grids.size().cells() }
            }
        }
    }
}

/// The stored solutions of a batch.
#[derive(Clone, Copy)]
pub struct Solutions<'a> {
    pub field: Field<'a>,
    /// Whether each keeps its puzzle's givens. That is found while both are in the nearest cache.
    pub kept: &'a [bool],
}

impl<'a> Solutions<'a> {
    pub fn compare(kernel: Kernel, puzzles: &Field<'_>, field: Field<'a>, kept: &'a mut Vec<bool>) -> Self {
        kept.resize(field.verdicts.len(), false);
        kernel.keeps_givens(puzzles.grids, field.grids, kept);
        Solutions { field, kept }
    }
}

/// Where a record lies. Lines count from the start of its piece, which does not know its own place.
#[derive(Clone, Debug, Default)]
pub struct Position {
    /// From 1; 0 where the format has no lines.
    pub line: u64,
    /// Its bytes in the piece's text, with the line end, where records are lines.
    pub span: Range<usize>,
}

impl Position {
    pub const NONE: Position = Position::line(0);

    pub const fn line(line: u64) -> Position {
        Position { line, span: 0..0 }
    }
}

/// What locates one record in its piece.
#[derive(Clone, Default)]
pub(super) struct Entry {
    pub position: Position,
    /// The lines of the piece that were skipped before the record.
    pub skipped: u64,
}

#[derive(Clone)]
pub(super) enum Entries<'a> {
    /// This record, and more of the same width after it, each on the next line if the format has lines.
    Regular(Entry),
    /// The same on every other line, each with its solution below it.
    Pairs(Entry),
    Listed(&'a [Entry]),
}

/// Explains why a record has no rules to be checked by. It is a trait so that this module need not import
/// `rules`, which imports it.
pub(super) trait Faults {
    fn fault(&self, records: &Records<'_>, index: usize) -> String;
    fn cage_fault(&self, records: &Records<'_>, index: usize) -> Option<CageFault>;
}

/// A batch of records, borrowed from the buffers or the input that hold it.
#[derive(Clone)]
pub struct Records<'a> {
    pub schema: &'a Schema,
    pub puzzles: Field<'a>,
    /// `None` if no record of this batch has one or should.
    pub solutions: Option<Solutions<'a>>,
    /// Why a record that has a grid is malformed, where the rules are not the classic ones.
    pub(super) rules: Option<&'a dyn Faults>,
    pub(super) texts: Option<&'a PerRole<Texts>>,
    /// The further fields of each record that are to be compared with its puzzle.
    pub(super) copies: Option<&'a Texts>,
    /// Those that are brought along for a copy.
    pub(super) carried: Option<&'a Texts>,
    /// The same for Parquet and Arrow. It has no rows for any other format, or if they are not wanted.
    pub arrow_rows: Option<&'a ArrowRows>,
    /// What the input states for all its records.
    pub(super) stated_for_all: Stated,
    /// What it states for each, up to the last that has any. `None` for grids in memory, which no reader has seen.
    pub(super) stated: Option<&'a [Stated]>,
    pub(super) ids: Option<&'a Ids>,
    pub(super) anchors: &'a [Anchors],
    pub(super) entries: Entries<'a>,
    /// The bytes that the spans lie in.
    pub(super) source: &'a [u8],
}

impl<'a> Records<'a> {
    /// Grids that are in memory already, and come from no file.
    pub fn in_memory(
        schema: &'a Schema,
        puzzles: Field<'a>,
        solutions: Option<Solutions<'a>>,
    ) -> Records<'a> {
        let entries = Entries::Regular(Entry::default());
        Records {
            schema,
            puzzles,
            solutions,
            rules: None,
            texts: None,
            copies: None,
            carried: None,
            arrow_rows: None,
            stated_for_all: Stated::NOTHING,
            stated: None,
            ids: None,
            anchors: &[],
            entries,
            source: &[],
        }
    }

    /// The same records with texts of their own.
    pub fn with_texts<'t, T>(
        &self,
        texts: impl Fn(Role, usize) -> Option<&'t [u8]>,
        read: impl FnOnce(&Records<'_>) -> T,
    ) -> T {
        let mut all = PerRole::<Texts>::default();
        for role in Role::all() {
            (0..self.len())
                .map_while(|index| Some((index, texts(role, index)?)))
                .for_each(|(index, text)| all[role].set(index, text));
        }
        read(&Records { texts: Some(&all), ..Records::in_memory(self.schema, self.puzzles, self.solutions) })
    }

    pub fn len(&self) -> usize {
        self.puzzles.verdicts.len()
    }

    /// Whether some record of the batch has a value for a role.
    pub fn has(&self, role: Role) -> bool {
        match role {
            Role::Puzzle => true,
            Role::Solution => self.solutions.is_some(),
            _ => self.texts.is_some_and(|texts| !texts[role].ends.is_empty()),
        }
    }

    /// A record's text for a role that is no grid. It is empty where none is stored.
    #[inline]
    pub fn text(&self, role: Role, index: usize) -> &'a [u8] {
        self.texts.map_or(&[], |texts| texts[role].get(index))
    }

    pub fn has_copies(&self) -> bool {
        self.copies.is_some_and(|copies| !copies.ends.is_empty())
    }

    pub fn carried(&self, index: usize) -> impl Iterator<Item = FurtherField<'a>> + use<'a> {
        FurtherField::all(self.carried.map_or(&[], |carried| carried.get(index)))
    }

    pub fn copies(&self, index: usize) -> impl Iterator<Item = FurtherField<'a>> + use<'a> {
        FurtherField::all(self.copies.map_or(&[], |copies| copies.get(index)))
    }

    /// The rules that the input states for a record.
    #[inline]
    pub fn stated(&self, index: usize) -> Stated {
        self.stated_for_all
            | self.stated.and_then(|each| each.get(index).copied()).unwrap_or_default().settled()
    }

    /// All the rules that it states for any record of the batch.
    #[inline]
    pub fn all_stated(&self) -> Stated {
        self.stated.into_iter().flatten().fold(self.stated_for_all, |all, &one| all | one.settled())
    }

    /// The texts of a role, if every record has one of this length.
    pub(super) fn packed_texts(&self, role: Role, len: usize) -> Option<&'a [u8]> {
        let Texts { bytes, ends } = &self.texts?[role];
        let are_even =
            ends.iter().zip(1..).fold(true, |are_even, (&end, count)| are_even & (end == count * len));
        (ends.len() == self.len() && are_even).then_some(bytes)
    }

    /// Why a record that has a grid is malformed.
    pub fn fault_of_rules(&self, index: usize) -> String {
        self.rules.map(|rules| rules.fault(self, index)).unwrap_or_default()
    }

    /// What is wrong with the cages of a malformed record, if its grid is sound.
    pub fn fault_of_cages(&self, index: usize) -> Option<CageFault> {
        self.rules.filter(|_| self.puzzles.grids.grid(index).is_ok())?.cage_fault(self, index)
    }

    /// Whether some record of the batch may have an id.
    pub fn has_ids(&self) -> bool {
        self.ids.is_some_and(Ids::exist)
    }

    /// Appends a record's id, or nothing if it has none.
    pub fn write_id(&self, index: usize, out: &mut Vec<u8>) {
        if let Some(ids) = self.ids
            && ids.exist()
        {
            ids.write(index, self.original(index), out);
        }
    }

    #[inline]
    pub fn id(&self, index: usize) -> Option<String> {
        let mut id = Vec::new();
        self.write_id(index, &mut id);
        (!id.is_empty()).then(|| decode(&id))
    }

    #[inline]
    pub fn position(&self, index: usize) -> Position {
        match &self.entries {
            Entries::Listed(entries) => entries[index].position.clone(),
            Entries::Pairs(first) => Position::line(first.position.line + 2 * index as u64),
            Entries::Regular(Entry { position: Position { line, span }, .. }) => {
                let start = span.start + index * span.len();
                Position {
                    line: if *line == 0 { 0 } else { line + index as u64 },
                    span: start..start + span.len(),
                }
            }
        }
    }

    /// The puzzles on every other line from `first` on, if the records are regular lines that were checked where they lie.
    pub fn every_other(&self, first: usize) -> Option<Batch<'a>> {
        let Entries::Regular(Entry { position, .. }) = &self.entries else { return None };
        let grids = self.puzzles.grids;
        let start = grids.cells(first).as_ptr().addr().checked_sub(self.source.as_ptr().addr())?;
        let bytes = self.source.get(start..).filter(|_| !position.span.is_empty())?;
        Some(Batch::strided(bytes, 2 * position.span.len(), grids.size(), grids.symbols()))
    }

    /// Where a record stands in its document. Unless the format says more, that is its line.
    pub fn anchors(&self, index: usize) -> Anchors {
        let given = self.anchors.get(index).copied().filter(|anchors| anchors.record > 0);
        given.unwrap_or_else(|| {
            let line = self.position(index).line;
            Anchors {
                solution: if let Entries::Pairs(_) = self.entries { line + 1 } else { 0 },
                ..Anchors::grid(line)
            }
        })
    }

    /// The lines of the piece that were skipped before a record.
    pub fn skipped_before(&self, index: usize) -> u64 {
        match &self.entries {
            Entries::Listed(entries) => entries[index].skipped,
            Entries::Regular(first) | Entries::Pairs(first) => first.skipped,
        }
    }

    /// What follows the grid on a plain line.
    pub fn remark(&self, index: usize) -> &'a [u8] {
        let is_separator = |byte: &u8| byte.is_ascii_whitespace() || b",;:|".contains(byte);
        let (line, cells) = (cells::trim(self.original(index)), self.schema.spelling.size.cells());
        let is_plain = self.schema.puzzle().name.is_empty() && !self.schema.puzzle().is_in_prose;
        if !is_plain || line.len() <= cells {
            return &[];
        }
        let rest = line
            .iter()
            .position(is_separator)
            .filter(|&end| end >= cells)
            .map_or(&[][..], |end| &line[end..]);
        &rest[rest.iter().take_while(|byte| is_separator(byte)).count()..]
    }

    /// A record's bytes as they were read, for formats whose records are lines.
    #[inline]
    pub fn original(&self, index: usize) -> &'a [u8] {
        &self.source[self.position(index).span]
    }
}
