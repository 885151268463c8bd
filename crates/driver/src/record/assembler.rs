//! The only way to make a record, or to pass over input.
//!
//! A format says what it found and where. Whatever it passes over needs a reason and is counted, and
//! what resembles a grid is never passed over in silence.

use std::borrow::Cow;
use std::mem;
use std::sync::Arc;

use sudoku_audit_core::{Kernel, Size};

use super::account::Account;
use super::anchors::Anchors;
use super::column::EXCERPT;
use super::ids::FindId;
use super::likeness::{Likeness, holds_grid, likeness};
use super::records::{BATCH, Cause, Entries, Entry, Field, Position, Records, Solutions};
use super::rules::{Tag, names_variant, states_variant};
use super::schema::{Presence, Role, Schema};
use super::spelling::Spelling;
use super::table::Table;
use super::value::Value;
use super::{cells, maps};
use crate::majority;
use crate::words::decode;

/// Why a line is no record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Skip {
    /// It is empty, only delimiters, or a drawn rule.
    Spacing,
    Comment,
    Header,
    Title,
}

/// Where full batches go.
pub(crate) enum Outlet<'a> {
    /// To the checks, on this thread. Spans lie in `source`.
    Checks { source: &'a [u8], take: &'a mut dyn FnMut(&Records<'_>) },
    /// Into a queue for the checks, which answers whether more are wanted.
    Queue(&'a mut dyn FnMut(Table, Account) -> bool),
}

pub(crate) struct Assembler<'a> {
    schema: &'a Schema,
    /// Which records have a solution. Every record asks this and the next, so they are looked up once.
    solution: Option<Presence>,
    /// The roles that are no grids.
    text_roles: Vec<Role>,
    kernel: Kernel,
    table: &'a mut Table,
    outlet: Outlet<'a>,
    account: Account,
    is_wanted: bool,
}

/// Lends `take` the records that `fill` adds, on this thread.
pub(crate) fn assemble(
    schema: &Schema,
    fill: impl FnOnce(&mut Assembler<'_>),
    take: &mut dyn FnMut(&Records<'_>),
) {
    let mut table = Table::new(&Arc::new(schema.clone()));
    let mut assembler =
        Assembler::new(schema, Kernel::best(), &mut table, Outlet::Checks { source: &[], take });
    fill(&mut assembler);
    assembler.finish();
}

impl<'a> Assembler<'a> {
    /// `table` must be of the same schema.
    pub fn new(schema: &'a Schema, kernel: Kernel, table: &'a mut Table, outlet: Outlet<'a>) -> Self {
        let roles = schema.bindings.iter().map(|binding| binding.role);
        Assembler {
            schema,
            solution: schema.presence(Role::Solution),
            text_roles: roles.filter(|role| !role.is_grid()).collect(),
            kernel,
            table,
            outlet,
            account: Account::default(),
            is_wanted: true,
        }
    }

    pub fn schema(&self) -> &'a Schema {
        self.schema
    }

    #[inline]
    pub fn size(&self) -> Size {
        self.schema.spelling.size
    }

    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// Whether anyone still waits for records. A parser of a whole input stops once nobody does.
    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.is_wanted
    }

    /// Gives the next record an id.
    #[inline]
    pub fn identify(&mut self, id: &[u8]) {
        self.table.ids.set(self.table.entries.len(), id);
    }

    /// Says where the next record stands, if its line does not say all.
    #[inline]
    pub fn anchor(&mut self, anchors: Anchors) {
        self.table.anchors.resize(self.table.entries.len(), Anchors::default());
        self.table.anchors.push(anchors);
    }

    /// Says how to find the ids of the records from here on, if anyone asks.
    pub fn defer_ids(&mut self, find: FindId) {
        self.flush();
        (self.table.ids.find, self.table.ids.passed) = (Some(find), 0);
    }

    /// Adds the record that has `value(role)` in each role.
    #[inline(always)]
    pub fn record<'v>(&mut self, position: Position, value: impl Fn(Role) -> Value<'v>) {
        self.fit_batch_to(|| value(Role::Puzzle));
        self.table.puzzles.push(value(Role::Puzzle));
        match self.solution {
            Some(Presence::Required | Presence::Optional) => self.table.solutions.push(value(Role::Solution)),
            Some(_) => self.offer_solution(value(Role::Solution)),
            None => {}
        }
        self.end_with_texts(position, value);
    }

    /// Adds the record that has `field(column)` in each column.
    #[inline]
    pub fn row<'v>(&mut self, position: Position, field: impl Fn(usize) -> Value<'v>) {
        self.row_with(position, field, |_| None);
    }

    /// Adds `count` records that have `field(column, row)` in each column.
    ///
    /// A grid that has a column for each cell is read a column at a time. That is much quicker where
    /// `numbers(column)` gives the whole column at once.
    #[cfg(any(feature = "parquet", feature = "arrow"))]
    pub fn rows<'v>(
        &mut self,
        count: usize,
        field: impl Fn(usize, usize) -> Value<'v>,
        numbers: impl Fn(usize) -> Option<&'v [f64]>,
    ) {
        let (spelling, cells) = (self.schema.spelling, self.size().cells());
        let mut values = super::schema::PerRole::<Vec<u8>>::default();
        for binding in self.schema.bindings.iter().filter(|binding| binding.columns.len() == cells) {
            values[binding.role] = vec![0; count * cells];
            for (cell, column) in binding.columns.clone().enumerate() {
                let places = values[binding.role].chunks_exact_mut(cells).map(|grid| &mut grid[cell]);
                match numbers(column).filter(|_| spelling.has_plain_numbers()) {
                    Some(numbers) => {
                        places.zip(super::Number::to_cells(numbers)).for_each(|(place, value)| *place = value)
                    }
                    None => places.zip(0..).for_each(|(place, row)| {
                        *place = field(column, row).cell(spelling).unwrap_or(super::column::FILLER)
                    }),
                }
            }
        }
        for row in 0..count {
            let values = |role| values[role].get(row * cells..(row + 1) * cells);
            self.row_with(Position::NONE, |column| field(column, row), values);
        }
    }

    /// `values` gives the cells of a role, where they have been read already.
    #[inline]
    fn row_with<'v, 'c>(
        &mut self,
        position: Position,
        field: impl Fn(usize) -> Value<'v>,
        values: impl Fn(Role) -> Option<&'c [u8]>,
    ) {
        let schema = self.schema;
        self.fit_batch_to(|| match &schema.puzzle().columns {
            columns if columns.len() == 1 => field(columns.start),
            _ => Value::MISSING,
        });
        for binding in schema.bindings.iter().filter(|binding| binding.role.is_grid()) {
            let Table { puzzles, solutions, .. } = &mut *self.table;
            let grids = if binding.role == Role::Puzzle { puzzles } else { solutions };
            match binding.columns.len() {
                1 if binding.is_certain() => grids.push(field(binding.columns.start)),
                1 => self.offer_solution(field(binding.columns.start)),
                _ if values(binding.role).is_some_and(|values| grids.try_values(values.iter().copied())) => {}
                _ => grids.push_cells(binding.columns.clone().map(&field)),
            }
        }
        for column in schema.unchecked.iter().filter(|column| column.is_watched()) {
            self.watch(&column.name, field(column.columns.start));
        }
        let column_of = |role| schema.binding(role).map(|binding| binding.columns.start);
        self.end_with_texts(position, |role| column_of(role).map_or(Value::MISSING, &field));
    }

    /// Adds a record that is only a puzzle, in text.
    #[inline(always)]
    pub fn grid(&mut self, position: Position, text: &[u8]) {
        self.fit_batch_to(|| Value::Text(text));
        self.table.puzzles.push(Value::Text(text));
        self.end(position);
    }

    /// The same for a whole grid whose cells have been read already.
    #[inline]
    pub fn gathered(&mut self, position: Position, cells: &[u8]) {
        self.fit_batch_to(|| Value::MISSING);
        self.table.puzzles.push_gathered(cells);
        self.end(position);
    }

    /// Adds a record of which nothing can be used.
    pub fn ruined(&mut self, position: Position, why: impl Into<Cow<'static, str>>, text: &[u8]) {
        self.fit_batch_to(|| Value::MISSING);
        self.table.puzzles.push_flaw(Cause::Said(why.into()), text);
        if self.schema.stores(Role::Solution) {
            self.table.solutions.push(Value::MISSING);
        }
        self.end(position);
    }

    /// Passes over a line. One that resembles a grid is a record if it was only taken for a title, and
    /// gets a warning if it is marked as a comment or an option calls it the header.
    pub fn skip(&mut self, position: Position, why: Skip, text: &[u8]) {
        if why != Skip::Spacing && likeness(text, self.size()) >= Likeness::Part {
            match why {
                Skip::Title => return self.ruined(position, "the line resembles a grid, and is none", text),
                Skip::Comment => self.account.left_out.add("comments", true),
                _ => self.account.left_out.add("the header", true),
            }
        }
        if why != Skip::Spacing && states_variant(text) {
            self.account.left_out.add_variant(&decode(cells::trim(text)));
        }
        self.account.extent.skipped += 1;
    }

    /// Notes a value that is not checked, under a name that the schema may not know.
    pub fn leave_out(&mut self, name: &str, text: &[u8]) {
        let resembles_grids = likeness(text, self.size()) >= Likeness::Near;
        self.account.left_out.add(name, resembles_grids);
    }

    /// Notes what all the values under a name that is not checked say of the rules.
    pub fn leave_out_rules<'v>(
        &mut self,
        name: &str,
        is_name_for_rules: bool,
        values: impl Iterator<Item = &'v [u8]> + Clone,
    ) {
        let mut values = values.map(cells::bare);
        if values.clone().any(|value| names_variant(value, is_name_for_rules)) {
            self.account.left_out.add_variant(name);
        } else if is_name_for_rules
            && values.all(|value| value == b"false" || (!value.is_empty() && Tag::of(value).is_some()))
        {
            self.account.left_out.classic.push(name.to_owned());
        }
    }

    /// Notes a list of clue counts that cannot be matched with the records.
    pub fn leave_out_counts(&mut self, name: String) {
        self.account.left_out.with_counts.extend((!self.schema.ignores_clues).then_some(name));
    }

    /// Looks at a value of a column that is not checked, and notes it if it holds a grid after all.
    #[inline]
    pub fn watch(&mut self, name: &str, value: Value<'_>) {
        let is_long = match value {
            Value::Text(text) => majority::is_most(text.len(), self.size().cells()),
            other => matches!(other, Value::Numbers(_)),
        };
        if is_long
            && !self.account.left_out.with_grids.iter().any(|known| known == name)
            && holds_grid(&value.text(), self.size())
        {
            self.account.left_out.add(name, true);
        }
    }

    /// Takes over what another assembler has passed over, whose records come here.
    pub fn inherit(&mut self, account: &Account) {
        self.account.extent.skipped += account.extent.skipped;
        self.account.left_out.merge(&account.left_out);
    }

    /// Says how many lines the piece has, so that later pieces can count on from it.
    pub fn set_lines(&mut self, lines: u64) {
        self.account.extent.lines = lines;
    }

    /// Where the last record's grids were copied from, if it held nothing else that needs a check.
    pub fn last_grid_addresses(&self) -> Option<impl Iterator<Item = usize>> {
        let Table { puzzles, solutions, texts, entries, .. } = &*self.table;
        let has_solution = solutions.len() == entries.len();
        let is_plain = !entries.is_empty()
            && self.table.schema.spelling == self.schema.spelling
            && has_solution == self.schema.stores(Role::Solution)
            && self.text_roles.iter().all(|&role| texts[role].ends.len() < entries.len());
        let addresses = [Some(puzzles.last_address), has_solution.then_some(solutions.last_address)];
        is_plain.then(|| addresses.into_iter().flatten())
    }

    /// Passes on records of one width that were checked where they lie, without a copy.
    pub fn regular(&mut self, first: Position, puzzles: Field<'_>, solutions: Option<Solutions<'_>>) {
        self.flush();
        let Outlet::Checks { source, take } = &mut self.outlet else {
            unreachable!("chunks are checked on the thread that reads them")
        };
        let entries = Entries::Regular(Entry { position: first, skipped: self.account.extent.skipped });
        let ids = Some(&self.table.ids);
        take(&Records {
            schema: self.schema,
            puzzles,
            solutions,
            rules: None,
            texts: None,
            ids,
            anchors: &[],
            entries,
            source,
        });
        self.account.extent.records += puzzles.verdicts.len() as u64;
    }

    /// Passes on the last records. A batch that went to another thread took its account along, and this
    /// returns the rest.
    pub fn finish(mut self) -> Account {
        self.flush();
        self.table.ids.find = None;
        self.account
    }

    /// A batch has one size, so where records may have any, a puzzle of another starts a new one.
    #[inline(always)]
    fn fit_batch_to<'v>(&mut self, puzzle: impl FnOnce() -> Value<'v>) {
        if self.schema.is_any_size {
            self.respell(puzzle().spelling(self.schema.spelling));
        }
    }

    fn respell(&mut self, spelling: Spelling) {
        if spelling == self.table.schema.spelling {
            return;
        }
        // These were given for the record that is about to be added.
        let len = self.table.entries.len();
        let (id, anchors) = (self.table.ids.stored.get(len).to_vec(), self.table.anchors.get(len).copied());
        self.table.truncate(len);
        self.flush();
        self.table.respell(spelling);
        if !id.is_empty() {
            self.identify(&id);
        }
        anchors.inspect(|&anchors| self.anchor(anchors));
    }

    /// Takes a value for a solution that only some records have.
    #[inline]
    fn offer_solution(&mut self, value: Value<'_>) {
        if matches!(value, Value::Missing(_) | Value::Null | Value::Text([])) {
            return;
        }
        match self.schema.binding(Role::Solution).filter(|binding| binding.presence == Presence::IfGrid) {
            Some(binding) if likeness(&value.text(), self.size()) < Likeness::Part => {
                self.account.left_out.add(&binding.name, false);
            }
            _ => {
                self.table.solutions.pad(self.table.entries.len());
                self.table.solutions.push(value);
            }
        }
    }

    #[inline(always)]
    fn end_with_texts<'v>(&mut self, position: Position, value: impl Fn(Role) -> Value<'v>) {
        for &role in &self.text_roles {
            let value = value(role);
            if !matches!(value, Value::Missing(_)) {
                let text = value.text();
                let text = cells::trim(&text);
                let kept = if role == Role::Regions { maps::LONGEST } else { EXCERPT };
                self.table.texts[role].set(self.table.entries.len(), &text[..text.len().min(kept)]);
            }
        }
        self.end(position);
    }

    #[inline(always)]
    fn end(&mut self, position: Position) {
        self.table.entries.push(Entry { position, skipped: self.account.extent.skipped });
        if self.table.entries.len() >= BATCH {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.account.extent.records += self.table.entries.len() as u64;
        match &mut self.outlet {
            Outlet::Checks { source, take } => self.table.deliver(self.kernel, source, take),
            Outlet::Queue(send) => {
                let mut fresh = Table::new(&self.table.schema);
                fresh.ids = self.table.ids.settle(self.table.entries.len());
                self.is_wanted &= send(mem::replace(self.table, fresh), mem::take(&mut self.account));
            }
        }
    }
}
