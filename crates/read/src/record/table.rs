//! The buffer in which the assembler gathers a batch.

use std::sync::Arc;

use sudoku_audit_core::Kernel;

use super::anchors::Anchors;
use super::carried::ArrowRows;
use super::column::GridColumn;
use super::further::FurtherField;
use super::ids::Ids;
use super::records::{Entries, Entry, Position, REMARK, Records, Solutions};
use super::schema::{Carry, PerRole, Role, Schema, ValueKind};
use super::spelling::Spelling;
use super::texts::Texts;
use crate::stated::Stated;

pub struct Table {
    pub(super) schema: Arc<Schema>,
    pub(super) puzzles: GridColumn,
    /// It ends with the last record that has a solution.
    pub solutions: GridColumn,
    pub(super) texts: PerRole<Texts>,
    pub(super) copies: Texts,
    pub(super) carried: Texts,
    pub(super) arrow_rows: ArrowRows,
    /// It ends with the last record for which rules are stated.
    pub(super) stated: Vec<Stated>,
    pub(super) ids: Ids,
    /// Empty unless the format gives them.
    pub(super) anchors: Vec<Anchors>,
    pub(super) entries: Vec<Entry>,
}

impl Table {
    pub fn new(schema: &Arc<Schema>) -> Table {
        Table {
            schema: Arc::clone(schema),
            puzzles: GridColumn::of(schema, Role::Puzzle),
            solutions: GridColumn::of(schema, Role::Solution),
            texts: PerRole::default(),
            copies: Texts::default(),
            carried: Texts::default(),
            arrow_rows: ArrowRows::default(),
            stated: Vec::new(),
            ids: Ids::default(),
            anchors: Vec::new(),
            entries: Vec::new(),
        }
    }

    /// Checks the rules, lends the records, and empties the table. Their spans lie in `source`.
    pub fn deliver(&mut self, kernel: Kernel, source: &[u8], take: &mut dyn FnMut(&Records<'_>)) {
        if self.entries.is_empty() {
            return;
        }
        self.puzzles.check_rules(kernel);
        let has_solutions = self.schema.stores(Role::Solution) || !self.solutions.is_empty();
        if has_solutions {
            self.solutions.pad(self.entries.len());
            self.solutions.check_rules(kernel);
        }
        let (puzzles, mut kept) = (self.puzzles.field(), Vec::new());
        take(&Records {
            schema: &self.schema,
            puzzles,
            rules: None,
            solutions: has_solutions
                .then(|| Solutions::compare(kernel, &puzzles, self.solutions.field(), &mut kept)),
            texts: Some(&self.texts),
            copies: Some(&self.copies),
            carried: Some(&self.carried),
            arrow_rows: Some(&self.arrow_rows),
            stated_for_all: Stated::NOTHING,
            stated: Some(&self.stated),
            ids: Some(&self.ids),
            anchors: &self.anchors,
            entries: Entries::Listed(&self.entries),
            source,
        });
        self.ids.passed += self.entries.len() as u64;
        self.truncate(0);
    }

    /// Switches to grids of another spelling. The table must be empty.
    pub(super) fn respell(&mut self, spelling: Spelling) {
        self.schema = Arc::new(Schema { spelling, ..Schema::clone(&self.schema) });
        [self.puzzles, self.solutions] =
            [Role::Puzzle, Role::Solution].map(|role| GridColumn::of(&self.schema, role));
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The id of a record that was [appended](Table::append). It is empty if there is none.
    pub fn id(&self, index: usize) -> &[u8] {
        self.ids.stored.get(index)
    }

    /// Adds records that were assembled before, without their solutions and their spans.
    pub fn append(&mut self, records: &Records<'_>) {
        let (first, indices) = (self.len(), 0..records.len());
        self.puzzles.append(&records.puzzles, indices.clone());
        for role in Role::all().filter(|&role| !role.is_grid() && records.has(role)) {
            indices.clone().for_each(|index| self.texts[role].set(first + index, records.text(role, index)));
        }
        for (own, other) in [(&mut self.copies, records.copies), (&mut self.carried, records.carried)] {
            if let Some(other) = other {
                (0..other.ends.len()).for_each(|index| own.set(first + index, other.get(index)));
            }
        }
        if let Some(rows) = records.arrow_rows {
            self.arrow_rows.append(rows);
        }
        // A remark is found by its line, which this table does not have.
        for index in indices.clone().filter(|_| records.schema.carry == Carry::Everything) {
            if let remark @ [_, ..] = records.remark(index) {
                let field = FurtherField::carried(REMARK.as_bytes(), remark, ValueKind::String);
                self.carried.set_with(first + index, |fields| field.write(fields));
            }
        }
        if let Some(stated) = records.stated.filter(|stated| !stated.is_empty()) {
            self.stated.resize(first, Stated::NOTHING);
            self.stated.extend_from_slice(stated);
        }
        let mut id = Vec::new();
        for index in indices.clone().filter(|_| records.has_ids()) {
            id.clear();
            records.write_id(index, &mut id);
            self.ids.set(first + index, &id);
        }
        self.entries.extend(indices.map(|index| Entry {
            position: Position::line(records.position(index).line),
            skipped: records.skipped_before(index),
        }));
    }

    pub fn truncate(&mut self, len: usize) {
        self.puzzles.truncate(len);
        self.solutions.truncate(len);
        self.entries.truncate(len);
        self.anchors.truncate(len);
        self.ids.stored.truncate(len);
        self.copies.truncate(len);
        self.carried.truncate(len);
        self.arrow_rows = self.arrow_rows.take(len);
        self.stated.truncate(len);
        Role::all().for_each(|role| self.texts[role].truncate(len));
    }
}
