//! A *pack* is a list or a map that may state rules or a count for the records in it, as
//! `{"variant": "diagonal", "count": 50, "puzzles": […]}` does. This tracks the packs that are open around the next record.

use std::mem;
use std::ops::Range;

use crate::gap::{Gap, Source};
use crate::record::{Assembler, cells};
use crate::stated::{Context, Stated, Statement, Topic};

/// The most keys that a pack remembers. Those that are data, such as ids, would be endless.
const MAX_KEYS: usize = 256;

/// A stated number of records, with the name of its key.
struct Count {
    name: String,
    stated: u64,
}

#[derive(Default)]
struct Pack {
    /// How many records came before it.
    first: u64,
    /// What holds for its records, with what the packs around it state.
    stated: Stated,
    /// Its name, if that states rules. It is reported only if the pack has records.
    title: Option<(Vec<u8>, Statement)>,
    /// What each of its keys that are named for rules has stated.
    keys: Vec<(String, Stated)>,
    counts: Vec<Count>,
    is_metadata: bool,
    has_empty_list: bool,
}

/// What was said of records that still wait on the log.
struct Postponed {
    records: Range<u64>,
    stated: Stated,
    count: Option<Count>,
    /// The records that have turned out not to be the solutions of others.
    found: u64,
}

#[derive(Default)]
pub(super) struct Packs {
    open: Vec<Pack>,
    records: u64,
    /// `None` unless records wait on a log.
    postponed: Option<Vec<Postponed>>,
    /// While the log is emptied: how many of those have begun, and the ones that have not ended.
    begun: usize,
    active: Vec<usize>,
}

impl Packs {
    pub(super) fn new(has_record_log: bool) -> Packs {
        Packs { open: vec![Pack::default()], postponed: has_record_log.then(Vec::new), ..Packs::default() }
    }

    /// `name` is the key of the list or map, or a heading.
    pub fn enter(&mut self, name: &[u8], is_metadata: bool, assembler: &Assembler<'_>) {
        let statement = statement_of_name(name, assembler);
        self.open.push(Pack {
            first: self.records,
            stated: self.stated() | statement.stated,
            title: (!statement.stated.is_classic()).then(|| (name.to_vec(), statement)),
            is_metadata,
            ..Pack::default()
        });
    }

    pub fn leave(&mut self, assembler: &mut Assembler<'_>) {
        let Some(Pack { first, title, keys, counts, is_metadata, has_empty_list, .. }) = self.open.pop()
        else {
            return;
        };
        if self.records == first && !has_empty_list && !self.open.is_empty() {
            // It holds no records, and so describes those around it.
            keys.into_iter().for_each(|(name, stated)| self.state(&name, stated, assembler));
            if is_metadata {
                counts.into_iter().for_each(|count| self.announce(count));
            }
            return;
        }
        if let Some((name, statement)) = title.filter(|_| self.records > first) {
            let ignored = &assembler.schema().ignored;
            assembler.left_out().take_words(&name, statement, ignored);
        }
        for count in counts {
            match &mut self.postponed {
                Some(postponed) => postponed.push(Postponed {
                    records: first..self.records,
                    stated: Stated::NOTHING,
                    count: Some(count),
                    found: 0,
                }),
                None => compare(count, self.records - first, assembler),
            }
        }
    }

    /// Counts some records, and says what is stated for them so far.
    #[inline]
    pub fn meet_records(&mut self, count: u64) -> Stated {
        self.records += count;
        self.stated().of_pack()
    }

    #[inline]
    pub fn stated(&self) -> Stated {
        self.open.last().map_or(Stated::NOTHING, |pack| pack.stated)
    }

    pub fn has_records(&self) -> bool {
        self.records > 0
    }

    /// Notes that the innermost pack has a list for records, and none in it.
    pub fn note_empty_list(&mut self) {
        if let Some(pack) = self.open.last_mut() {
            pack.has_empty_list = true;
        }
    }

    fn announce(&mut self, count: Count) {
        if let Some(pack) = self.open.last_mut() {
            pack.counts.push(count);
        }
    }

    /// Reads a value of the innermost pack that is no record.
    pub fn read(&mut self, name: &str, topic: Topic, value: &[u8], assembler: &mut Assembler<'_>) {
        if let (Topic::Count { .. }, Some(count)) = (topic, cells::whole_number(value)) {
            self.announce(Count { name: name.to_owned(), stated: count });
        }
        let statement = Statement::of_field_beside_records(name, topic, value);
        let ignored = &assembler.schema().ignored;
        let stated = assembler.left_out().take_field(name, topic, value, statement, ignored);
        if topic.is_about_rules() || stated != Stated::NOTHING {
            self.state(name, stated, assembler);
        }
    }

    /// Gives the records of the innermost pack the rules that the key `name` states, those before the key too.
    pub fn state(&mut self, name: &str, mut stated: Stated, assembler: &mut Assembler<'_>) {
        let Some(pack) = self.open.last_mut() else { return };
        let source = || Source::Field(name.to_owned());
        match pack.keys.iter().find(|(known, _)| known == name) {
            Some((_, earlier)) if earlier.variant() != stated.variant() => {
                // One key with several values is a list that has a variant for each record.
                assembler.report(Gap::VariantsApart(name.to_owned()));
                stated |= Stated::UNKNOWN;
            }
            Some((_, earlier)) if *earlier == stated => return,
            _ => {}
        }
        pack.keys.retain(|(known, _)| known != name);
        if pack.keys.len() < MAX_KEYS {
            pack.keys.push((name.to_owned(), stated));
        }
        let is_new = (pack.stated | stated) != pack.stated;
        let earlier = pack.first..self.records;
        pack.stated |= stated;
        if !is_new || stated.is_classic() || earlier.is_empty() {
            return;
        }
        match &mut self.postponed {
            Some(postponed) => postponed.push(Postponed { records: earlier, stated, count: None, found: 0 }),
            None if assembler.restate(earlier.end - earlier.start, stated.of_pack())
                || !stated.has(Stated::VARIANTS) => {}
            None => assembler.report(Gap::UnplacedVariant(source(), stated.variant())),
        }
    }

    /// The same for a comment or a paragraph. One that `opens` the text is meant for all of it.
    pub fn state_in_words(&mut self, stated: Stated, opens: bool, assembler: &mut Assembler<'_>) {
        if opens {
            self.open.iter_mut().rev().skip(1).for_each(|pack| pack.stated |= stated);
        }
        let so_far = self.open.last().and_then(|pack| pack.keys.iter().find(|(name, _)| name.is_empty()));
        let all = so_far.map_or(stated, |(_, earlier)| *earlier | stated);
        if let Some(pack) = self.open.last_mut() {
            pack.keys.retain(|(name, _)| !name.is_empty());
        }
        self.state("", all, assembler);
    }

    /// Ends the packs that are still open, before the log is emptied.
    pub fn end(&mut self, assembler: &mut Assembler<'_>) {
        while !self.open.is_empty() {
            self.leave(assembler);
        }
        if let Some(postponed) = &mut self.postponed {
            postponed.sort_by_key(|said| said.records.start);
        }
    }

    /// What was stated for the `nth` entry of the log after it was put there. They must come in order.
    #[inline]
    pub(super) fn release(&mut self, nth: u64) -> Stated {
        let Some(postponed) = self.postponed.as_mut().filter(|postponed| !postponed.is_empty()) else {
            return Stated::NOTHING;
        };
        while postponed.get(self.begun).is_some_and(|said| said.records.start <= nth) {
            self.active.push(self.begun);
            self.begun += 1;
        }
        self.active.retain(|&index| nth < postponed[index].records.end);
        self.active.iter().fold(Stated::NOTHING, |all, &index| {
            postponed[index].found += 1;
            all | postponed[index].stated.of_pack()
        })
    }

    /// Compares the counts of the records that the log has released.
    pub(super) fn compare_counts(&mut self, assembler: &mut Assembler<'_>) {
        for Postponed { count, found, .. } in mem::take(&mut self.postponed).unwrap_or_default() {
            if let Some(count) = count {
                compare(count, found, assembler);
            }
        }
    }
}

fn compare(Count { name, stated }: Count, found: u64, assembler: &mut Assembler<'_>) {
    if stated != found {
        assembler.report(Gap::Miscount { name, stated, found });
    }
}

/// What the name of a list or of a record states, as `diagonalPuzzles` does.
pub(super) fn statement_of_name(name: &[u8], assembler: &Assembler<'_>) -> Statement {
    match name {
        _ if name.is_empty() || assembler.schema().ignored.variants => Statement::NOTHING,
        _ if name.contains(&b' ') => Statement::of_title(name),
        _ => Statement::of_words(name, Context::Label),
    }
}
