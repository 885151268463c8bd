//! One grid of each record, gathered from however it was written, so that all meet the same kernels.

use std::ops::Range;

use sudoku_audit_core::{Batch, Grid, Kernel, Size, Symbols, Verdict};

use super::records::{Cause, Field, Flaw, StoredFlaw, any_malformed};
use super::schema::{Binding, Role, Schema};
use super::spelling::Spelling;
use super::value::{Value, list_text};
use super::{answer, cells, prose};
use crate::choices::Alphabet;

/// Of a field that is no grid, this much is kept to explain it.
pub(super) const EXCERPT: usize = 2048;
/// The cells of a field that is no grid. No alphabet has this byte, so the kernels call it malformed.
pub(super) const FILLER: u8 = 0xff;
const NUMBER_FOR_GRID: &str =
    "a number stands where the grid should be, and cannot hold its digits; store grids as text";

pub struct GridColumn {
    spelling: Spelling,
    /// What the bytes are: the spelling's characters, or values if the format gives only numbers.
    symbols: Symbols,
    /// A text of this length is copied as it stands. It is `usize::MAX` for letters, which must be translated.
    verbatim_len: usize,
    /// Its role, if its grids stand among words.
    prose_role: Option<Role>,
    /// Whether a text may be a model's reply, of which only the answer counts.
    holds_answers: bool,
    bytes: Vec<u8>,
    /// The verdicts of the first grids. Those after them have not been checked yet.
    verdicts: Vec<Verdict>,
    flaws: Vec<StoredFlaw>,
    excerpts: Vec<u8>,
    /// Where the last grid was copied from, or 0 unless it was copied unchanged. Only ever compared.
    pub(super) last_address: usize,
}

impl GridColumn {
    pub fn new(spelling: Spelling, is_numeric: bool) -> GridColumn {
        GridColumn {
            spelling,
            symbols: if is_numeric { Symbols::Values } else { spelling.symbols() },
            verbatim_len: if spelling.alphabet == Alphabet::Letters {
                usize::MAX
            } else {
                spelling.size.cells()
            },
            prose_role: None,
            holds_answers: false,
            bytes: Vec::new(),
            verdicts: Vec::new(),
            flaws: Vec::new(),
            excerpts: Vec::new(),
            last_address: 0,
        }
    }

    /// For the grids of one role.
    pub fn of(schema: &Schema, role: Role) -> GridColumn {
        let is = |test: fn(&Binding) -> bool| schema.binding(role).is_some_and(test);
        let column = GridColumn::new(schema.spelling, is(|binding| binding.is_numeric));
        let prose_role = is(|binding| binding.is_in_prose).then_some(role);
        GridColumn { prose_role, holds_answers: schema.holds_answers, ..column }
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / self.spelling.size.cells()
    }

    /// The grid that was added last, if it is one.
    pub(super) fn last(&self) -> Option<Grid> {
        let size = self.spelling.size;
        Grid::from_bytes(self.bytes.rchunks(size.cells()).next()?, size, self.symbols).ok()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Adds a grid, or else a flaw.
    #[inline(always)]
    pub fn push(&mut self, value: Value<'_>) {
        match value {
            Value::Text(text) if text.len() == self.verbatim_len => {
                // With its length known, the usual copy is a few moves instead of a call.
                match <&[u8; 81]>::try_from(text) {
                    Ok(nine) => self.bytes.extend_from_slice(nine),
                    Err(_) => self.bytes.extend_from_slice(text),
                }
                self.last_address = text.as_ptr().addr();
            }
            _ => self.push_irregular(value),
        }
    }

    fn push_irregular(&mut self, value: Value<'_>) {
        self.last_address = 0;
        match value {
            Value::Text(text) => {
                if cells::gather(text, self.spelling, &mut self.bytes).is_err() {
                    self.push_other_text(text);
                }
            }
            Value::Missing(instead) => self.push_flaw(Cause::Absent("missing"), instead),
            Value::Null => self.push_flaw(Cause::Absent("null"), b""),
            Value::Number(_) | Value::Numeral(_) => {
                self.push_flaw(Cause::Said(NUMBER_FOR_GRID.into()), &value.text())
            }
            Value::Numbers(numbers) => self.push_numbers(numbers),
            Value::Assembled(field, index) => self.push_assembled(field, index),
            Value::Unusable(why, text) => self.push_flaw(Cause::Said(why.to_owned().into()), text),
        }
    }

    #[inline]
    pub(super) fn push_gathered(&mut self, cells: &[u8]) {
        self.bytes.extend_from_slice(&cells[..self.spelling.size.cells()]);
        self.last_address = 0;
    }

    /// Adds a grid without givens.
    pub fn push_blank(&mut self) {
        self.try_values(std::iter::repeat_n(0, self.spelling.size.cells()));
    }

    /// Adds text that is not just a grid.
    fn push_other_text(&mut self, text: &[u8]) {
        if cells::trim(text).is_empty() {
            return self.push_flaw(Cause::Absent("empty"), text);
        }
        if self.holds_answers {
            return match answer::answer(text, self.spelling) {
                Ok(grid) => drop(self.try_values(grid.values().iter().copied())),
                Err(why) if self.prose_role.is_some() => self.push_flaw(Cause::Said(why.into()), text),
                Err(_) => self.push_flaw(Cause::Text, text),
            };
        }
        match self.prose_role.map(|role| prose::only_grid(text, self.spelling, role)) {
            Some(Ok(cells)) => self.bytes.extend(cells),
            Some(Err(why)) => self.push_flaw(Cause::Said(why.into()), text),
            None => self.push_flaw(Cause::Text, text),
        }
    }

    #[inline]
    fn push_numbers(&mut self, numbers: &[f64]) {
        let spelling = self.spelling;
        if !self.try_values(numbers.iter().map(|&number| spelling.cell_of(number))) {
            self.push_misfit(numbers);
        }
    }

    #[cold]
    fn push_misfit(&mut self, numbers: &[f64]) {
        let size = self.spelling.size;
        let symbol = |&number: &f64| self.spelling.symbols().symbol(self.spelling.value_of(number)?);
        match numbers.iter().map(symbol).collect::<Option<Vec<u8>>>() {
            Some(cells) if cells.is_empty() => self.push_flaw(Cause::Absent("empty"), b""),
            Some(cells) => {
                let why = format!("expected {} cells, found {}", size.cells(), cells.len());
                self.push_flaw(Cause::Said(why.into()), &cells);
            }
            // A baseline identifies such a record by this text, in which a blank must be 0 even where it is
            // stored as 1.
            None => {
                let blank = f64::from(self.spelling.alphabet == Alphabet::PlusOne);
                self.push_flaw(Cause::Text, &list_text(numbers.iter().map(|number| number - blank)));
            }
        }
    }

    /// Adds a grid that has a column for each cell.
    #[inline]
    pub(super) fn push_cells<'v>(&mut self, cells: impl Iterator<Item = Value<'v>> + Clone) {
        let spelling = self.spelling;
        if self.try_values(cells.clone().map(|cell| cell.cell(spelling).unwrap_or(FILLER))) {
            return;
        }
        if let Some(missing) = cells.clone().find(|cell| matches!(cell, Value::Missing(_))) {
            return self.push(missing);
        }
        let list = cells.map(Value::text).collect::<Vec<_>>().join(&b',');
        if self.symbols == Symbols::Values {
            self.push_flaw(Cause::Text, &list)
        } else {
            self.push(Value::Text(&list))
        }
    }

    /// Adds some grids of a batch that was assembled before.
    pub fn append(&mut self, field: &Field<'_>, indices: Range<usize>) {
        let verdicts = &field.verdicts[indices.clone()];
        if field.grids.symbols() != self.symbols || any_malformed(verdicts) {
            return indices.for_each(|index| self.push_assembled(field, index));
        }
        if self.verdicts.len() == self.len() {
            self.verdicts.extend_from_slice(verdicts);
        }
        let grids = indices.map(|index| field.grids.cells(index));
        match self.spelling.size {
            Size::Nine => grids.for_each(|cells| self.bytes.extend_from_slice(&cells[..81])),
            _ => grids.for_each(|cells| self.bytes.extend_from_slice(cells)),
        }
    }

    /// The same for a column that nobody else needs, whose buffers are taken over if all of it is wanted.
    pub fn append_owned(&mut self, other: GridColumn, indices: Range<usize>) {
        if self.is_empty() && indices.len() == other.len() && other.symbols == self.symbols {
            (self.bytes, self.verdicts) = (other.bytes, other.verdicts);
            (self.flaws, self.excerpts) = (other.flaws, other.excerpts);
        } else {
            self.append(&other.field(), indices);
        }
    }

    pub fn reserve(&mut self, bytes: usize) {
        self.bytes.reserve(bytes);
    }

    fn push_assembled(&mut self, field: &Field<'_>, index: usize) {
        let cells = field.grids.cells(index);
        let symbols = field.grids.symbols();
        let size = self.spelling.size;
        // A record whose variant or regions are malformed still has a grid.
        if field.verdicts[index].is_malformed() && field.grids.grid(index).is_err() {
            self.push_excerpt(field.flaw(index));
        } else if symbols == self.symbols {
            self.bytes.extend_from_slice(cells);
        } else if !self.try_values(cells.iter().map(|&byte| symbols.value(byte, size).unwrap_or(FILLER))) {
            self.push_flaw(Cause::Text, cells);
        }
    }

    /// Adds the values if they are a grid.
    #[inline(always)]
    pub(super) fn try_values(&mut self, values: impl Iterator<Item = u8>) -> bool {
        let start = self.bytes.len();
        let size = self.spelling.size;
        let symbols = self.symbols;
        self.last_address = 0;
        self.bytes.extend(values);
        let added = &mut self.bytes[start..];
        let largest = added.iter().fold(0, |largest, &value| value.max(largest));
        if added.len() != size.cells() || usize::from(largest) > size.side() {
            self.bytes.truncate(start);
            return false;
        }
        if symbols != Symbols::Values {
            added.iter_mut().for_each(|cell| *cell = symbols.symbol(*cell).unwrap_or(FILLER));
        }
        true
    }

    pub fn push_flaw(&mut self, cause: Cause, text: &[u8]) {
        self.push_excerpt(Flaw { cause: &cause, excerpt: &text[..text.len().min(EXCERPT)], len: text.len() });
    }

    fn push_excerpt(&mut self, Flaw { cause, excerpt, len }: Flaw<'_>) {
        let start = self.excerpts.len();
        self.excerpts.extend_from_slice(excerpt);
        let excerpt = start..self.excerpts.len();
        self.flaws.push(StoredFlaw { index: self.len(), cause: cause.clone(), excerpt, len });
        self.bytes.resize(self.bytes.len() + self.spelling.size.cells(), FILLER);
        self.last_address = 0;
    }

    /// Adds missing grids until there are `len`.
    pub(super) fn pad(&mut self, len: usize) {
        (self.len()..len).for_each(|_| self.push(Value::MISSING));
    }

    /// Runs the rules kernel.
    pub fn check_rules(&mut self, kernel: Kernel) {
        let (known, size) = (self.verdicts.len(), self.spelling.size);
        let grids = Batch::packed(&self.bytes[known * size.cells()..], size, self.symbols);
        self.verdicts.resize(known + grids.len(), Verdict::default());
        kernel.check(grids, &mut self.verdicts[known..]);
    }

    /// The grids, whose rules must have been checked.
    pub fn field(&self) -> Field<'_> {
        let grids = Batch::packed(&self.bytes, self.spelling.size, self.symbols);
        Field { grids, verdicts: &self.verdicts, flaws: &self.flaws, excerpts: &self.excerpts }
    }

    pub fn truncate(&mut self, len: usize) {
        self.bytes.truncate(len * self.spelling.size.cells());
        self.verdicts.truncate(len);
        self.flaws.truncate(self.flaws.partition_point(|flaw| flaw.index < len));
        self.excerpts.truncate(self.flaws.last().map_or(0, |flaw| flaw.excerpt.end));
        self.last_address = 0;
    }
}
