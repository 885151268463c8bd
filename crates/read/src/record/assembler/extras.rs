//! What comes with a record besides its roles: the rules that are stated for it, and further fields with grids.
//!
//! A format gives these before the record itself, so they wait until that has been added.

use std::mem;

use super::Assembler;
use crate::majority;
use crate::record::further::{FurtherField, shows_grid};
use crate::record::schema::{Expectation, FurtherGrids, Role, UncheckedColumn};
use crate::record::table::Table;
use crate::record::value::Value;
use crate::record::{cages, cells};
use crate::stated::{Context, Stated, Statement, Topic};
use crate::words::decode;

/// A batch ends early once its further fields have this many bytes, since reasoning texts may be long.
const MOST_FURTHER_BYTES: usize = 4 << 20;
/// The same for the text of its cages, which is read again while it is still in the cache.
const MOST_CAGE_BYTES: usize = 128 << 10;

impl Assembler<'_> {
    /// Says which rules are stated for the next record.
    #[inline]
    pub fn state(&mut self, stated: Stated) {
        if !stated.is_classic() {
            self.next_stated |= stated.without(Stated::CLASSIC);
            self.has_extras = true;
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

    /// The same for the first `len` bytes of some text. It is quicker, since it may load the bytes after them too.
    #[inline(always)]
    pub fn remark_within(&mut self, text: &[u8], len: usize) {
        if len > 1 && !self.harmless_remarks.contains(text, len) {
            self.remark(&text[..len]);
        }
    }

    /// States rules for the last `count` records too, and returns `false` if some of them have been passed on already.
    pub fn restate(&mut self, count: u64, stated: Stated) -> bool {
        let len = self.table.len();
        let stated = self.complete(stated, None);
        self.table.stated.resize(len, Stated::NOTHING);
        self.table.stated.iter_mut().rev().take(count as usize).for_each(|own| *own |= stated);
        count <= len as u64
    }

    /// Gives the next record further fields with grids, which [`FurtherField::write`] has written.
    #[inline]
    pub fn add_fields(&mut self, fields: &[u8]) {
        if !fields.is_empty() {
            self.next_fields.extend_from_slice(fields);
            self.has_extras = true;
        }
    }

    /// Takes back the rules and the further fields of the next record, if that record is to be added later.
    #[inline]
    pub fn take_what_was_said(&mut self) -> (Stated, Vec<u8>) {
        self.has_extras = false;
        (mem::take(&mut self.next_stated), mem::take(&mut self.next_fields))
    }

    /// Gives the next record one further field with grids.
    pub fn add_field(&mut self, field: FurtherField<'_>) {
        field.write(&mut self.next_fields);
        self.has_extras = true;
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

    pub(super) fn read_variant(&mut self, text: &[u8]) {
        if self.last_variant.0 != text {
            let binding = self.schema.binding(Role::Variant).filter(|binding| !binding.name.is_empty());
            let name = binding.map_or(Role::Variant.name(), |binding| &binding.name);
            let topic = Topic::Words(Context::Rules);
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
        self.has_extras |= self.last_variant.1 != Stated::NOTHING;
    }

    /// Gives the record that has just been added its rules and its further fields.
    pub(super) fn store_extras(&mut self) {
        self.has_extras = false;
        let index = self.table.len() - 1;
        let stated = mem::take(&mut self.next_stated);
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
        let spelling = self.table.schema.spelling;
        let mut copies = Vec::new();
        let mut carried = Vec::new();
        for field in FurtherField::all(&self.next_fields) {
            // A field that agrees with this puzzle counts as a copy, even if the sample did not show it to be one.
            // Whether it keeps the rules is left to the checks.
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

    /// A jigsaw without a map, or a killer without cages, is a finding where other records have them. Elsewhere its
    /// rules cannot be checked.
    fn complete(&mut self, stated: Stated, record: Option<usize>) -> Stated {
        let has = |role| {
            self.schema.stores(role)
                || record.is_some_and(|index| !cells::is_null(self.table.texts[role].get(index)))
        };
        self.account.left_out.complete(stated, has, &self.schema.ignored)
    }
}
