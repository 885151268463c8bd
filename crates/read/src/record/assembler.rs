//! The only way to make a record, or to pass over input.
//!
//! A format says what it found and where. Whatever it passes over needs a reason and is counted, and
//! what resembles a grid is never passed over in silence.

use std::borrow::Cow;
use std::mem;
use std::sync::Arc;

use sudoku_audit_core::{Kernel, Size};

use super::account::{Account, LeftOut};
use super::anchors::Anchors;
use super::carried::{ArrowRows, CarriedColumn};
use super::column::EXCERPT;
use super::further::{FurtherField, shows_grid};
use super::ids::FindId;
use super::likeness::{Likeness, likeness};
use super::records::{BATCH, Cause, Entries, Entry, Field, Position, Records, Solutions};
use super::schema::{Expectation, FurtherGrids, Presence, Role, Schema, UncheckedColumn, ValueKind};
use super::spelling::Spelling;
use super::table::Table;
use super::value::Value;
use super::{cages, cells, maps, shape};
use crate::gap::Gap;
use crate::majority;
use crate::stated::{Context, HarmlessRemarks, Stated, Statement, Topic};
use crate::words::decode;

/// A batch ends early once its further fields have this many bytes, since reasoning texts may be long.
const MOST_FURTHER_BYTES: usize = 4 << 20;
/// The same for the text of its cages, which is read again while it is still in the cache.
const MOST_CAGE_BYTES: usize = 128 << 10;

/// Why a line is no record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Skip {
    /// It is empty, only delimiters, or a drawn rule.
    Spacing,
    Comment,
    Header,
    Title,
}

/// Where full batches go.
pub enum Outlet<'a> {
    /// To the checks, on this thread. Spans lie in `source`.
    Checks { source: &'a [u8], take: &'a mut dyn FnMut(&Records<'_>) },
    /// Into a queue for the checks, which answers whether more are wanted.
    Queue(&'a mut dyn FnMut(Table, Account) -> bool),
}

pub struct Assembler<'a> {
    schema: &'a Schema,
    /// Which records have a solution. Every record asks this and the next, so they are looked up once.
    solution: Option<Presence>,
    /// The roles that are no grids.
    text_roles: Vec<Role>,
    reads_variants: bool,
    stores_cages: bool,
    is_in_prose: bool,
    kernel: Kernel,
    table: &'a mut Table,
    outlet: Outlet<'a>,
    account: Account,
    is_wanted: bool,
    /// What has been said of the next record, and whether anything has.
    next_stated: Stated,
    next_fields: Vec<u8>,
    has_said_more: bool,
    /// The last text in the role of the variant, and what it states. The next is most often the same.
    last_variant: (Vec<u8>, Stated),
    harmless: HarmlessRemarks,
    carried_columns: Vec<CarriedColumn>,
    /// The rows of the records that have not been passed on yet, if those are wanted.
    pub arrow_rows: ArrowRows,
}

#[inline(always)]
fn is_absent(value: Value<'_>) -> bool {
    matches!(value, Value::Missing(_) | Value::Null | Value::Text([] | b"[]") | Value::Numbers([]))
}

/// Lends `take` the records that `fill` adds, on this thread.
pub fn assemble(schema: &Schema, fill: impl FnOnce(&mut Assembler<'_>), take: &mut dyn FnMut(&Records<'_>)) {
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
            reads_variants: schema.binding(Role::Variant).is_some(),
            stores_cages: schema.stores(Role::Cages),
            is_in_prose: schema.puzzle().is_in_prose,
            kernel,
            table,
            outlet,
            account: Account::default(),
            is_wanted: true,
            next_stated: Stated::NOTHING,
            next_fields: Vec::new(),
            has_said_more: false,
            last_variant: Default::default(),
            harmless: HarmlessRemarks::default(),
            carried_columns: CarriedColumn::all(schema),
            arrow_rows: ArrowRows::default(),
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
        if !(is_absent(value(Role::Puzzle)) && self.add_blank_puzzle(&value)) {
            self.fit_batch_to(|| value(Role::Puzzle));
            self.table.puzzles.push(value(Role::Puzzle));
        }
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
        let value = |role| match schema.binding(role).map(|binding| &binding.columns) {
            Some(columns) if columns.len() == 1 => field(columns.start),
            _ => Value::MISSING,
        };
        let is_blank = self.stores_cages
            && schema.puzzle().columns.len() <= 1
            && is_absent(value(Role::Puzzle))
            && self.add_blank_puzzle(&value);
        if !is_blank {
            self.fit_batch_to(|| value(Role::Puzzle));
        }
        for binding in schema.bindings[is_blank.into()..].iter().filter(|binding| binding.role.is_grid()) {
            let Table { puzzles, solutions, .. } = &mut *self.table;
            let grids = if binding.role == Role::Puzzle { puzzles } else { solutions };
            match binding.columns.len() {
                0 => grids.push(Value::MISSING),
                1 if binding.is_certain() => grids.push(field(binding.columns.start)),
                1 => self.offer_solution(field(binding.columns.start)),
                _ if values(binding.role).is_some_and(|values| grids.try_values(values.iter().copied())) => {}
                _ => grids.push_cells(binding.columns.clone().map(&field)),
            }
        }
        for column in schema.unchecked.iter().filter(|column| column.is_watched()) {
            if column.columns.len() == 1 {
                self.watch(column, field(column.columns.start));
            } else {
                let cells: Vec<_> = column.columns.clone().map(|column| field(column).text()).collect();
                self.watch(column, Value::Text(&cells.join(&b',')));
            }
        }
        if !self.carried_columns.is_empty() {
            self.carry_row(&field);
        }
        let column_of = |role| schema.binding(role).map(|binding| binding.columns.start);
        self.end_with_texts(position, |role| column_of(role).map_or(Value::MISSING, &field));
    }

    /// Gives a record without a puzzle an empty one if it has cages, and says whether it has.
    #[inline(never)]
    fn add_blank_puzzle<'v>(&mut self, value: &dyn Fn(Role) -> Value<'v>) -> bool {
        let text = value(Role::Cages).text();
        if self.schema.binding(Role::Cages).is_none() || cages::is_empty(&text) {
            return false;
        }
        if self.schema.is_any_size {
            let (usual, solution) = (self.schema.spelling, value(Role::Solution));
            let size = || shape::size(&value(Role::Size).text()).or_else(|| self.schema.cages.size_of(&text));
            self.respell(if is_absent(solution) {
                size().map_or(usual, |size| usual.resized(size))
            } else {
                solution.spelling(usual)
            });
        }
        self.table.puzzles.push_blank();
        true
    }

    #[inline(never)]
    fn carry_row<'v>(&mut self, field: &dyn Fn(usize) -> Value<'v>) {
        self.has_said_more = true;
        self.table.carried.set_with(self.table.entries.len(), |fields| {
            for CarriedColumn { name, columns, is_grid } in &self.carried_columns {
                let (kind, text) = match field(columns.start) {
                    _ if columns.len() > 1 => {
                        let cells: Vec<_> = columns.clone().map(|column| field(column).text()).collect();
                        (ValueKind::String, cells.join(&b',').into())
                    }
                    Value::Missing(_) | Value::Null => continue,
                    number @ (Value::Number(_) | Value::Numeral(_)) => (ValueKind::Literal, number.text()),
                    other => (ValueKind::String, other.text()),
                };
                let kind = if *is_grid { ValueKind::Grid } else { kind };
                FurtherField::carried(name.as_bytes(), &text, kind).write(fields);
            }
        });
    }

    pub fn carried_columns(&self) -> &[CarriedColumn] {
        &self.carried_columns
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

    /// Passes over a line, which may state rules that no record is given.
    pub fn skip(&mut self, position: Position, why: Skip, text: &[u8]) {
        if matches!(why, Skip::Title | Skip::Comment) {
            let title = cells::trim(text);
            self.account.left_out.leave_unplaced(title, Statement::of_title(title), &self.schema.ignored);
        }
        self.skip_known(position, why, text);
    }

    /// Passes over a line whose rules the caller has read. One that resembles a grid is a record if it was only taken
    /// for a title, and a gap if it is marked as a comment or an option calls it the header.
    pub fn skip_known(&mut self, position: Position, why: Skip, text: &[u8]) {
        if why != Skip::Spacing && likeness(text, self.size()) >= Likeness::Part {
            match why {
                Skip::Title => return self.ruined(position, "the line resembles a grid, and is none", text),
                Skip::Comment => self.report(Gap::CommentedGrid),
                _ => self.report(Gap::GridAsHeader),
            }
        }
        self.account.extent.skipped += 1;
    }

    pub fn report(&mut self, gap: Gap) {
        self.account.left_out.add_gap(gap, &self.schema.ignored);
    }

    /// The account of what is not checked, for a reader that has more to say than the methods here allow.
    pub fn left_out(&mut self) -> &mut LeftOut {
        &mut self.account.left_out
    }

    /// Notes a value that is in no record, and is not checked.
    pub fn leave_out(&mut self, name: &str, text: &[u8]) {
        if likeness(text, self.size()) >= Likeness::Near {
            self.account.left_out.add_grids(name, &self.schema.ignored);
        } else {
            self.account.left_out.add(name);
        }
    }

    /// Says which rules are stated for the next record.
    #[inline]
    pub fn state(&mut self, stated: Stated) {
        if !stated.is_classic() {
            self.next_stated |= stated.without(Stated::CLASSIC);
            self.has_said_more = true;
        }
    }

    /// The same for a remark or a prompt that comes with the next record.
    #[inline]
    pub fn remark(&mut self, text: &[u8]) {
        /// No shorter word names a variant.
        const SHORTEST: usize = 5;
        let statement = if text.len() > SHORTEST { Statement::of_remark(text) } else { Statement::NOTHING };
        if !statement.stated.is_classic() {
            let stated = self.account.left_out.take_words(cells::trim(text), statement, &self.schema.ignored);
            self.state(stated);
        }
    }

    /// The same for the first `len` bytes of some text, which is quicker.
    #[inline(always)]
    pub fn remark_within(&mut self, text: &[u8], len: usize) {
        if len > 1 && !self.harmless.contains(text, len) {
            self.remark(&text[..len]);
        }
    }

    /// States rules for the last `count` records too, and says whether they could all still be reached.
    pub fn restate(&mut self, count: u64, stated: Stated) -> bool {
        let (len, stated) = (self.table.len(), self.complete(stated, None));
        self.table.stated.resize(len, Stated::NOTHING);
        self.table.stated.iter_mut().rev().take(count as usize).for_each(|own| *own |= stated);
        count <= len as u64
    }

    /// Gives the next record further fields with grids, which [`FurtherField::write`] has written.
    #[inline]
    pub fn add_fields(&mut self, fields: &[u8]) {
        if !fields.is_empty() {
            self.next_fields.extend_from_slice(fields);
            self.has_said_more = true;
        }
    }

    /// Takes back what has been said of the next record, for one that must wait.
    #[inline]
    pub fn take_what_was_said(&mut self) -> (Stated, Vec<u8>) {
        self.has_said_more = false;
        (mem::take(&mut self.next_stated), mem::take(&mut self.next_fields))
    }

    /// Gives the next record one further field with grids.
    pub fn add_field(&mut self, field: FurtherField<'_>) {
        field.write(&mut self.next_fields);
        self.has_said_more = true;
    }

    /// Looks at the next record's value in a column without a role.
    #[inline]
    pub fn watch(&mut self, column: &UncheckedColumn, value: Value<'_>) {
        let is_long = match value {
            Value::Text(text) => majority::is_most(text.len(), self.size().cells()),
            other => matches!(other, Value::Numbers(_)),
        };
        if is_long || column.is_read() {
            let text = value.text();
            let text = cells::bare(&text);
            if column.states_rules || matches!(text, [b'[' | b'{', ..]) {
                self.read_rules(&column.name, column.topic, text);
            }
            let has_grid = match column.grids {
                FurtherGrids::Copies => !cells::is_null(text),
                FurtherGrids::Unseen | FurtherGrids::Mixed => shows_grid(text, self.schema.spelling),
                FurtherGrids::Others | FurtherGrids::Excused => false,
            };
            if has_grid {
                self.add_field(FurtherField {
                    name: column.name.as_bytes(),
                    text,
                    expectation: column.expectation(),
                });
            }
        }
    }

    /// The same for a field that the sample did not have.
    pub fn watch_late(&mut self, name: &str, text: &[u8]) {
        self.account.left_out.add(name);
        if self.schema.ignored.covers(name) {
            return;
        }
        let topic = Topic::of(name);
        self.read_rules(name, topic, text);
        if shows_grid(text, self.schema.spelling) {
            let expectation = Expectation { is_minlex: topic == Topic::Minlex, ..Expectation::default() };
            self.add_field(FurtherField { name: name.as_bytes(), text, expectation });
        }
    }

    fn read_rules(&mut self, name: &str, topic: Topic, text: &[u8]) {
        let stated = self.account.left_out.read_field(name, topic, text, &self.schema.ignored);
        self.state(stated);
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
        let Table { puzzles, solutions, texts, entries, copies, carried, stated, .. } = &*self.table;
        let has_solution = solutions.len() == entries.len();
        let is_plain = !entries.is_empty()
            && self.table.schema.spelling == self.schema.spelling
            && copies.ends.len().max(carried.ends.len()).max(stated.len()) < entries.len()
            && has_solution == self.schema.stores(Role::Solution)
            && self.text_roles.iter().all(|&role| texts[role].ends.len() < entries.len());
        let addresses = [Some(puzzles.last_address), has_solution.then_some(solutions.last_address)];
        is_plain.then(|| addresses.into_iter().flatten())
    }

    /// Whether records can be passed on where they lie, since they are checked on this thread.
    pub fn takes_regular(&self) -> bool {
        matches!(self.outlet, Outlet::Checks { .. })
    }

    /// Passes on records of one width that were checked where they lie, without a copy.
    pub fn regular(&mut self, first: Position, puzzles: Field<'_>, solutions: Option<Solutions<'_>>) {
        self.lend(
            Entries::Regular(Entry { position: first, skipped: self.account.extent.skipped }),
            puzzles,
            solutions,
        );
    }

    /// The same for puzzles on every other line from this one on, each with its solution below it.
    pub fn regular_pairs(&mut self, line: u64, puzzles: Field<'_>, solutions: Solutions<'_>) {
        let first = Entry { position: Position::line(line), skipped: self.account.extent.skipped };
        self.lend(Entries::Pairs(first), puzzles, Some(solutions));
    }

    fn lend(&mut self, entries: Entries<'_>, puzzles: Field<'_>, solutions: Option<Solutions<'_>>) {
        self.flush();
        let Outlet::Checks { source, take } = &mut self.outlet else {
            unreachable!("regular records are checked on the thread that reads them")
        };
        let ids = Some(&self.table.ids);
        let arrow_rows = self.arrow_rows.take(puzzles.verdicts.len());
        take(&Records {
            schema: self.schema,
            puzzles,
            solutions,
            rules: None,
            texts: None,
            copies: None,
            carried: None,
            arrow_rows: Some(&arrow_rows),
            stated_for_all: Stated::NOTHING,
            stated: Some(&[]),
            ids,
            anchors: &[],
            entries,
            source,
        });
        self.account.extent.records += puzzles.verdicts.len() as u64;
        self.table.ids.passed += puzzles.verdicts.len() as u64;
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
                self.account.left_out.add(&binding.name);
            }
            _ => {
                self.table.solutions.pad(self.table.entries.len());
                self.table.solutions.push(value);
            }
        }
    }

    #[inline(always)]
    fn end_with_texts<'v>(&mut self, position: Position, value: impl Fn(Role) -> Value<'v>) {
        for nth in 0..self.text_roles.len() {
            let role = self.text_roles[nth];
            let value = value(role);
            if !matches!(value, Value::Missing(_)) {
                let text = value.text();
                let text = cells::trim(&text);
                let kept = match role {
                    Role::Cages => self.meet_cages(text),
                    Role::Regions | Role::CageSums => maps::LONGEST,
                    _ => EXCERPT,
                };
                self.table.texts[role].set(self.table.entries.len(), &text[..text.len().min(kept)]);
            }
        }
        if self.reads_variants && !matches!(value(Role::Variant), Value::Missing(_)) {
            self.read_variant(cells::bare(&value(Role::Variant).text()));
        }
        if self.is_in_prose {
            self.remark(&value(Role::Puzzle).text());
        }
        self.end(position);
    }

    /// Looks at the cages of the next record, and says how much of their text is kept: all of it.
    fn meet_cages(&mut self, text: &[u8]) -> usize {
        if self.schema.cages.base_of(text, self.table.schema.spelling.size).is_none() {
            self.report(Gap::CageBase);
            self.state(Stated::UNKNOWN);
        }
        self.has_said_more = true;
        text.len()
    }

    fn read_variant(&mut self, text: &[u8]) {
        if self.last_variant.0 != text {
            let binding = self.schema.binding(Role::Variant).filter(|binding| !binding.name.is_empty());
            let (name, topic) =
                (binding.map_or(Role::Variant.name(), |binding| &binding.name), Topic::Words(Context::Rules));
            let statement = Statement::of_field(Role::Variant.name(), topic, text);
            // The summary names this column already, so a variant in it needs no note.
            let stated = match statement.stated {
                stated if stated.is_unchecked() => {
                    self.account.left_out.take_field(name, topic, text, statement, &self.schema.ignored)
                }
                stated => stated,
            };
            self.last_variant = (text.to_vec(), stated);
        }
        // Only here does `classic` matter, since it overrides the variant of a pack.
        self.next_stated |= self.last_variant.1;
        self.has_said_more |= self.last_variant.1 != Stated::NOTHING;
    }

    #[inline(always)]
    fn end(&mut self, position: Position) {
        self.table.entries.push(Entry { position, skipped: self.account.extent.skipped });
        if self.has_said_more {
            self.store_what_was_said();
        }
        if self.table.entries.len() >= BATCH {
            self.flush();
        }
    }

    /// Gives the record that has just been added its rules and its further fields.
    fn store_what_was_said(&mut self) {
        self.has_said_more = false;
        let (index, stated) = (self.table.len() - 1, mem::take(&mut self.next_stated));
        let is_killer = !cages::is_empty(self.table.texts[Role::Cages].get(index));
        self.account.left_out.killers += u64::from(is_killer);
        self.account.left_out.with_rules += u64::from(is_killer || stated != Stated::NOTHING);
        if stated != Stated::NOTHING {
            let stated = self.complete(stated, Some(index));
            self.table.stated.resize(index, Stated::NOTHING);
            self.table.stated.push(stated);
        }
        if !self.next_fields.is_empty() {
            self.store_fields(index);
        }
        let Table { copies, carried, texts, .. } = &*self.table;
        if copies.bytes.len() + carried.bytes.len() > MOST_FURTHER_BYTES
            || texts[Role::Cages].bytes.len() > MOST_CAGE_BYTES
        {
            self.flush();
        }
    }

    fn store_fields(&mut self, index: usize) {
        let (spelling, mut copies, mut carried) = (self.table.schema.spelling, Vec::new(), Vec::new());
        for field in FurtherField::all(&self.next_fields) {
            // A field that is not known for a copy is one where it agrees. The checks then apply the rules to it.
            let agrees = |puzzle| field.difference(spelling, &puzzle, |_| true).is_none();
            let name = || decode(field.name);
            if field.expectation.carried_as.is_some() {
                field.write(&mut carried);
            } else if field.expectation.is_copy
                || (self.table.puzzles.last().is_none_or(agrees) && Topic::of(&name()) != Topic::Reply)
            {
                field.write(&mut copies);
            } else {
                self.account.left_out.add_grids(&name(), &self.schema.ignored);
            }
        }
        self.next_fields.clear();
        for (texts, fields) in [(&mut self.table.copies, copies), (&mut self.table.carried, carried)] {
            if !fields.is_empty() {
                texts.set(index, &fields);
            }
        }
    }

    /// A jigsaw without a map, or a killer without cages, is a finding where other records have them. Elsewhere its rules
    /// cannot be checked.
    fn complete(&mut self, stated: Stated, record: Option<usize>) -> Stated {
        let has = |role| {
            self.schema.stores(role)
                || record.is_some_and(|index| !cells::is_null(self.table.texts[role].get(index)))
        };
        self.account.left_out.complete(stated, has, &self.schema.ignored)
    }

    /// Passes on the records so far.
    pub fn flush(&mut self) {
        self.account.extent.records += self.table.entries.len() as u64;
        self.table.arrow_rows = self.arrow_rows.take(self.table.entries.len());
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
