//! What became of every part of an input: how much was read, and what was left out.

use std::mem::discriminant;
use std::ops::AddAssign;

use sudoku_audit_core::Size;

use super::schema::{FurtherGrids, Role, Schema};
use crate::gap::{Gap, Source};
use crate::ignored::Ignored;
use crate::stated::{Stated, Statement, Topic, is_list};
use crate::words::decode;

/// An input lists no more names than this. Keys that are data, such as ids, would be endless.
const MAX_NAMES: usize = 1024;
/// Of titles and remarks that state the same rules, an input reports only the first. This much of it is kept.
const EXCERPT: usize = 256;

/// How much of its input a piece was.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub records: u64,
    /// Its lines, from which later pieces count theirs. A parser of a whole input numbers them itself.
    pub lines: u64,
    /// The lines that are no record.
    pub skipped: u64,
}

impl AddAssign for Extent {
    fn add_assign(&mut self, other: Extent) {
        self.records += other.records;
        self.lines += other.lines;
        self.skipped += other.skipped;
    }
}

/// What is not checked in an input, and the rules that it states, each in the order in which they came.
#[derive(Clone, Debug, Default)]
pub struct LeftOut {
    /// Its columns, keys and tables without a role.
    pub names: Vec<String>,
    pub gaps: Vec<Gap>,
    /// Where it states variants that were applied.
    pub applied: Vec<(Source, Stated)>,
    /// Where a document has its records, and the lists that have a value for each. Both may grow to its very end.
    pub record_paths: Vec<String>,
    pub parallel_lists: Vec<String>,
    /// Those of the paths whose records have a solution in them.
    pub solved_paths: Vec<String>,
    /// The records that have cages, and those that have cages or state their rules.
    pub killers: u64,
    pub with_rules: u64,
}

impl LeftOut {
    pub fn add(&mut self, name: &str) {
        if self.names.len() < MAX_NAMES && !self.names.iter().any(|known| known == name) {
            self.names.push(name.to_owned());
        }
    }

    pub fn add_columns(&mut self, schema: &Schema) {
        for column in &schema.unchecked {
            match column.grids {
                FurtherGrids::Copies => {}
                FurtherGrids::Others => self.add_grids(&column.name, &schema.ignored),
                _ => self.add(&column.name),
            }
        }
    }

    /// Adds a field, a sheet or the like that holds grids.
    pub fn add_grids(&mut self, name: &str, ignored: &Ignored) {
        self.add(name);
        let gap = if Topic::of(name) == Topic::Reply { Gap::Reply } else { Gap::OtherGrids };
        self.add_gap(gap(name.to_owned()), ignored);
    }

    /// An ignored gap is dropped at once, so that it can crowd out no other.
    pub fn add_gap(&mut self, gap: Gap, ignored: &Ignored) {
        if !gap.name().is_some_and(|name| ignored.covers(name)) {
            self.keep(gap);
        }
    }

    fn keep(&mut self, gap: Gap) {
        let is_same = |known: &Gap| match (known, &gap) {
            (Gap::Rules(Source::Words(_), known), Gap::Rules(Source::Words(_), rule)) => known == rule,
            (
                Gap::UnplacedVariant(Source::Words(_), known),
                Gap::UnplacedVariant(Source::Words(_), variant),
            ) => known == variant,
            _ => *known == gap,
        };
        // Each kind has a limit of its own, so that warnings cannot crowd out a refusal.
        let alike = || self.gaps.iter().filter(|known| discriminant(*known) == discriminant(&gap));
        if !alike().any(is_same) && alike().count() < MAX_NAMES {
            self.gaps.push(gap);
        }
    }

    /// The rules that a field states, which the caller must apply to its records. `topic` is that of `name`.
    pub fn read_field(&mut self, name: &str, topic: Topic, value: &[u8], ignored: &Ignored) -> Stated {
        self.take_field(name, topic, value, Statement::of_field(name, topic, value), ignored)
    }

    /// The same, where the statement has been read already.
    pub fn take_field(
        &mut self,
        name: &str,
        topic: Topic,
        value: &[u8],
        statement: Statement,
        ignored: &Ignored,
    ) -> Stated {
        let is_run_of_digits = || value.len() >= Size::Four.cells() && value.iter().all(u8::is_ascii_digit);
        if let Topic::Givens { is_sure } = topic
            && (is_list(value) || is_run_of_digits())
        {
            let is_mask = !value.iter().any(|byte| (b'2'..=b'9').contains(byte));
            self.add_gap(Gap::GivenCells { name: name.to_owned(), is_sure: is_sure && !is_mask }, ignored);
        }
        if statement == Statement::NOTHING
            || (ignored.cages && statement == Statement::CAGES)
            || ignored.covers(name)
        {
            return Stated::NOTHING;
        }
        // Lists of cells are data, and only their own name turns them off.
        let is_worded = match topic {
            Topic::Constraint(_) => statement.unchecked.is_none(),
            Topic::ConstraintList(_) | Topic::Regions => false,
            _ => !is_list(value) || statement.unchecked.is_none(),
        };
        if is_worded && ignored.variants {
            Stated::NOTHING
        } else {
            self.take(Source::Field(outermost(name, topic).to_owned()), statement)
        }
    }

    /// The same for a title, a remark or the name of a list.
    pub fn take_words(&mut self, text: &[u8], statement: Statement, ignored: &Ignored) -> Stated {
        if statement == Statement::NOTHING
            || ignored.variants
            || (ignored.cages && statement == Statement::CAGES)
        {
            return Stated::NOTHING;
        }
        self.take(words(text), statement)
    }

    /// Notes words that state rules, where the records that they are meant for have been passed on or are not known.
    pub fn leave_unplaced(&mut self, text: &[u8], statement: Statement, ignored: &Ignored) {
        match statement.stated {
            Stated::NOTHING => {}
            _ if ignored.variants => {}
            stated if stated.is_unchecked() => self.keep(Gap::Rules(words(text), statement.unchecked)),
            stated if stated.has(Stated::JIGSAW | Stated::RISING | Stated::FALLING) => {
                self.complete(stated, |_| false, ignored);
            }
            stated => self.keep(Gap::UnplacedVariant(words(text), stated.variant())),
        }
    }

    /// The stated rules, with any that lacks what it needs marked as unchecked. A jigsaw needs a map, a killer needs
    /// cages, and one diagonal needs the other. `has` says whether the records have a role.
    pub fn complete(&mut self, mut stated: Stated, has: impl Fn(Role) -> bool, ignored: &Ignored) -> Stated {
        match (stated.has(Stated::RISING), stated.has(Stated::FALLING)) {
            (false, false) => {}
            (true, true) => stated |= Stated::X,
            (is_rising, _) => {
                let key = if is_rising { "diagonal+" } else { "diagonal-" };
                stated |= self.take(Source::Field(key.to_owned()), Statement::ONE_DIAGONAL);
            }
        }
        let needs = [
            (Stated::JIGSAW, Role::Regions, ignored.regions, Gap::NoRegions, Stated::UNKNOWN),
            (Stated::KILLER, Role::Cages, ignored.cages, Gap::NoCages, Stated::EXTRA),
        ];
        for (rule, role, is_ignored, gap, unchecked) in needs {
            if stated.settled().has(rule) && !has(role) {
                stated = stated.without(rule | rule.of_pack());
                if !is_ignored {
                    self.keep(gap);
                    stated |= unchecked;
                }
            }
        }
        stated
    }

    fn take(&mut self, source: Source, Statement { stated, unchecked }: Statement) -> Stated {
        if stated.is_unchecked() {
            self.keep(Gap::Rules(source, unchecked));
        } else if stated.without(Stated::KILLER).has(Stated::VARIANTS) {
            self.note_applied(source, stated);
        }
        stated
    }

    fn note_applied(&mut self, source: Source, stated: Stated) {
        if self.applied.iter().all(|(_, known)| known.variant() != stated.variant()) {
            self.applied.push((source, stated));
        }
    }

    pub fn merge(&mut self, later: &LeftOut) {
        later.names.iter().for_each(|name| self.add(name));
        later.gaps.iter().for_each(|gap| self.keep(gap.clone()));
        later.applied.iter().for_each(|(source, stated)| self.note_applied(source.clone(), *stated));
        if !later.record_paths.is_empty() {
            self.record_paths.clone_from(&later.record_paths);
            self.solved_paths.clone_from(&later.solved_paths);
        }
        self.parallel_lists.extend_from_slice(&later.parallel_lists);
        self.killers += later.killers;
        self.with_rules += later.with_rules;
    }
}

/// `cages` for `cages.sum`, so that one rule gets one message.
fn outermost(name: &str, topic: Topic) -> &str {
    let mut outer = name.match_indices('.').map(|(at, _)| &name[..at]);
    outer.find(|outer| matches!(topic, Topic::Constraint(_)) && Topic::of(outer) == topic).unwrap_or(name)
}

fn words(text: &[u8]) -> Source {
    Source::Words(decode(&text[..text.len().min(EXCERPT)]))
}

/// What an assembler has read, and what it has left out.
#[derive(Default)]
pub struct Account {
    pub extent: Extent,
    pub left_out: LeftOut,
}

impl Account {
    pub fn add(&mut self, later: &Account) {
        self.extent += later.extent;
        self.left_out.merge(&later.left_out);
    }
}
