//! The only way to make a record, or to pass over input.
//!
//! A format says what it found and where. Whatever it passes over needs a reason and is counted, and
//! what resembles a grid is never passed over in silence.

mod extras;
mod regular;
mod rows;
mod skips;

use std::borrow::Cow;
use std::mem;
use std::sync::Arc;

use sudoku_audit_core::{Kernel, Size};

pub use self::skips::Skip;

use super::account::Account;
use super::anchors::Anchors;
use super::carried::{ArrowRows, CarriedColumn};
use super::column::EXCERPT;
use super::ids::FindId;
use super::likeness::{Likeness, likeness};
use super::records::{BATCH, Cause, Entry, Position, Records};
use super::schema::{Presence, Role, Schema};
use super::spelling::Spelling;
use super::table::Table;
use super::value::Value;
use super::{cages, cells, maps, shape};
use crate::gap::Gap;
use crate::stated::{HarmlessRemarks, Stated};

/// Where full batches go.
pub enum Outlet<'a> {
    /// To the checks, on this thread. Spans lie in `source`.
    Checks { source: &'a [u8], take: &'a mut dyn FnMut(&Records<'_>) },
    /// Into a queue for the checks, which answers whether more are wanted.
    Queue(&'a mut dyn FnMut(Table, Account) -> bool),
}

pub struct Assembler<'a> {
    schema: &'a Schema,
    /// Which records have a solution. This and the next four fields repeat the schema, since every record needs them.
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
    /// The rules and the further fields that wait for the next record.
    next_stated: Stated,
    next_fields: Vec<u8>,
    /// Whether the next record has those or cages. Most have none, and then cost only this test.
    has_extras: bool,
    /// The last text in the role of the variant, and what it states. The next is most often the same.
    last_variant: (Vec<u8>, Stated),
    harmless_remarks: HarmlessRemarks,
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
            has_extras: false,
            last_variant: Default::default(),
            harmless_remarks: HarmlessRemarks::default(),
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
        self.table.ids.find = Some(find);
        self.table.ids.passed = 0;
    }

    /// Adds the record that has `value(role)` in each role.
    #[inline(always)]
    pub fn record<'v>(&mut self, position: Position, value: impl Fn(Role) -> Value<'v>) {
        let is_blank = is_absent(value(Role::Puzzle)) && self.add_blank_puzzle(&value);
        if !is_blank {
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

    /// A killer needs no givens. So if a record without a puzzle has cages, this adds an empty grid and returns `true`.
    #[inline(never)]
    fn add_blank_puzzle<'v>(&mut self, value: &dyn Fn(Role) -> Value<'v>) -> bool {
        let text = value(Role::Cages).text();
        if self.schema.binding(Role::Cages).is_none() || cages::is_empty(&text) {
            return false;
        }
        if self.schema.is_any_size {
            let usual = self.schema.spelling;
            let solution = value(Role::Solution);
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

    /// Passes on the last records. A batch that went to another thread took its account along, and this
    /// returns the rest.
    pub fn finish(mut self) -> Account {
        self.flush();
        self.table.ids.find = None;
        self.account
    }

    /// All grids of a batch have one size. Where records may differ in size, a change of size starts a new batch.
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
        let id = self.table.ids.stored.get(len).to_vec();
        let anchors = self.table.anchors.get(len).copied();
        self.table.truncate(len);
        self.flush();
        self.table.respell(spelling);
        if !id.is_empty() {
            self.identify(&id);
        }
        if let Some(anchors) = anchors {
            self.anchor(anchors);
        }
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
                    Role::Cages => {
                        self.note_cages(text);
                        text.len()
                    }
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

    /// Notes that the next record has cages, and reports them if their cells could count from 0 or from 1.
    fn note_cages(&mut self, text: &[u8]) {
        if self.schema.cages.base_of(text, self.table.schema.spelling.size).is_none() {
            self.report(Gap::CageBase);
            self.state(Stated::UNKNOWN);
        }
        self.has_extras = true;
    }

    #[inline(always)]
    fn end(&mut self, position: Position) {
        self.table.entries.push(Entry { position, skipped: self.account.extent.skipped });
        if self.has_extras {
            self.store_extras();
        }
        if self.table.entries.len() >= BATCH {
            self.flush();
        }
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
