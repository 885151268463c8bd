//! The places of a document, and which of them hold records.
//!
//! A place is a path in which list indices and the digits of keys do not count. Once it has held one
//! record, whatever stands in it is a record, also what stood there before. The records of one place
//! may be the solutions of another's.

mod shelf;

use foldhash::HashMap;

pub(super) use self::shelf::{Entry, Shelf};
use crate::detect::apart::{self, Part};
use crate::detect::{Fill, names};
use crate::problem::{Result, bail};
use crate::record::{Anchors, Assembler, Value};
use crate::words::{decode, grouped, joined, quoted};

/// The most values that one place holds back until it proves to have records.
const MAX_HELD: usize = 30_000;
/// The most that all places together do.
const MAX_HELD_IN_ALL: usize = 10 * MAX_HELD;
/// Of a value that is held back or a key, this much is kept.
const EXCERPT: usize = 256;
/// Keys that are data would make endless places. Later ones are forgotten as soon as they end.
const MAX_PLACES: usize = 16_384;
/// So many of a place's first records say whether it holds solved grids.
const JUDGED: u64 = 15;
/// Pairing compares every two lists, so it looks no further.
const MAX_LISTS: usize = 1024;
const APART: &str = "--solution-column none audits them apart";
pub(super) const NO_GRID: &str = "the record holds no grid";

#[derive(Default)]
struct Place {
    /// The keys that first led to it.
    keys: Vec<String>,
    /// By the family of their key.
    children: HashMap<Vec<u8>, PlaceId>,
    has_records: bool,
    /// Those that have no solution beside them.
    records: u64,
    /// How many more of the first records are solved than have blanks.
    solved_lead: i64,
    /// The lines, anchors, ids and texts of the values so far, while it has no records.
    held: Vec<(u64, u64, Vec<u8>, Vec<u8>)>,
    has_dropped_some: bool,
    /// Whether one of those values is more than a count or a flag.
    has_content: bool,
    was_empty: bool,
}

impl Place {
    fn name(&self) -> String {
        joined(&self.keys, ".")
    }

    fn part(&self) -> Part {
        Part {
            name: self.name(),
            file: String::new(),
            records: self.records,
            is_solved: self.solved_lead > 0,
        }
    }

    /// Whether it is named for solutions, and has only what is left of them.
    fn has_lost_solutions(&self) -> bool {
        let is_lost = (self.held.len() > 1 && self.has_content) || (self.was_empty && !self.has_records);
        is_lost && names::SOLUTION.is(&self.name())
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct PlaceId(usize);

impl PlaceId {
    pub const TOP: PlaceId = PlaceId(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0
    }

    /// Whether the next new place will take its number.
    #[inline]
    pub fn is_forgotten(self) -> bool {
        self.0 == MAX_PLACES
    }
}

pub(super) struct Places {
    all: Vec<Place>,
    held: usize,
    /// Where the records wait, if solutions may come in a list of their own.
    shelf: Option<Shelf>,
    family: Vec<u8>,
}

impl Places {
    pub fn new(shelf: Option<Shelf>) -> Places {
        Places { all: vec![Place::default()], held: 0, shelf, family: Vec::new() }
    }

    /// The same places under the same numbers, before anything has stood in them.
    pub fn again(self, shelf: Option<Shelf>) -> Places {
        let emptied = |Place { keys, children, .. }| Place { keys, children, ..Place::default() };
        Places { all: self.all.into_iter().map(emptied).collect(), ..Places::new(shelf) }
    }

    /// The place of the value that has this key, which is empty in a list.
    #[inline]
    pub fn child(&mut self, parent: PlaceId, key: &[u8]) -> PlaceId {
        names::write_family(key, &mut self.family);
        self.all[parent.0].children.get(&self.family).copied().unwrap_or_else(|| self.add_child(parent, key))
    }

    /// The place of the `nth` field of a tuple.
    #[inline]
    pub fn slot(&mut self, parent: PlaceId, nth: u8) -> PlaceId {
        // No family has a digit.
        self.family.clear();
        self.family.extend([b'0', nth]);
        let known = self.all[parent.0].children.get(&self.family).copied();
        known.unwrap_or_else(|| self.add_child(parent, format!("field {}", nth + 1).as_bytes()))
    }

    #[cold]
    fn add_child(&mut self, parent: PlaceId, key: &[u8]) -> PlaceId {
        let mut keys = if parent.is_forgotten() { Vec::new() } else { self.all[parent.0].keys.clone() };
        keys.extend(
            (!matches!(self.family[..], [] | [b'#'])).then(|| decode(&key[..key.len().min(EXCERPT)])),
        );
        self.held -=
            self.all.drain(self.all.len().min(MAX_PLACES)..).map(|place| place.held.len()).sum::<usize>();
        let place = PlaceId(self.all.len());
        if !place.is_forgotten() && self.family.len() <= EXCERPT {
            self.all[parent.0].children.insert(self.family.clone(), place);
        }
        self.all.push(Place { keys, ..Place::default() });
        place
    }

    #[inline]
    pub fn has_records(&self, place: PlaceId) -> bool {
        self.all[place.0].has_records
    }

    pub fn name(&self, place: PlaceId) -> String {
        self.all[place.0].name()
    }

    pub fn is_solved(&self, place: PlaceId) -> bool {
        self.all[place.0].solved_lead > 0
    }

    /// Whether records wait until the document ends.
    #[inline]
    pub fn has_shelf(&self) -> bool {
        self.shelf.is_some()
    }

    /// Notes a list or a map that has nothing in it.
    pub fn note_empty(&mut self, place: PlaceId) {
        self.all[place.0].was_empty = true;
    }

    /// Counts a record that has no solution beside it. `fill` is asked of the first ones only.
    #[inline]
    pub fn count(&mut self, place: PlaceId, fill: impl FnOnce() -> Fill) {
        let place = &mut self.all[place.0];
        if place.records < JUDGED {
            place.solved_lead += match fill() {
                Fill::Solved => 1,
                Fill::Open => -1,
                Fill::Ruined => 0,
            };
        }
        place.records += 1;
    }

    /// Passes on a record, at once or at the end.
    #[inline]
    pub fn add(&mut self, place: PlaceId, entry: Entry<'_>, assembler: &mut Assembler<'_>) -> Result<()> {
        match &mut self.shelf {
            Some(shelf) => shelf.put(place.0, entry),
            None => {
                entry.add(assembler);
                Ok(())
            }
        }
    }

    /// Keeps a value that is malformed if its place turns out to hold records.
    pub fn hold(&mut self, place: PlaceId, line: u64, anchor: u64, id: &[u8], text: &[u8]) {
        let (place, excerpt) =
            (&mut self.all[place.0], |text: &[u8]| text[..text.len().min(EXCERPT)].to_vec());
        place.has_content = place.has_content || !apart::is_tally(text);
        if place.held.len() < MAX_HELD && self.held < MAX_HELD_IN_ALL {
            place.held.push((line, anchor, excerpt(id), excerpt(text)));
            self.held += 1;
        } else {
            place.has_dropped_some = true;
        }
    }

    /// Notes that a place holds records, and makes one of each value that was held back.
    pub fn admit(&mut self, id: PlaceId, assembler: &mut Assembler<'_>) -> Result<()> {
        let place = &mut self.all[id.0];
        if place.has_dropped_some {
            let (name, most) = (quoted(place.name().as_bytes()), grouped(place.held.len() as u64));
            bail!("the first grid in {name} comes after more than {most} values that hold none");
        }
        place.has_records = true;
        self.held -= place.held.len();
        for (line, anchor, name, text) in std::mem::take(&mut place.held) {
            self.count(id, || Fill::Ruined);
            self.add(
                id,
                Entry::new(line, Anchors::grid(anchor), &name, Value::Unusable(NO_GRID, &text)),
                assembler,
            )?;
        }
        Ok(())
    }

    /// Passes on the records that wait, without their solutions, since the document cannot be read to its end.
    pub fn abandon(&mut self, assembler: &mut Assembler<'_>) {
        // The problem that ended the reading is the one to report.
        self.shelf.take().map(|shelf| shelf.release(&[], &[], assembler));
    }

    /// Lists the places without records, and passes on the records that wait. With `pairs`, lists of
    /// solutions go to their puzzles, and one that cannot is an error, since a mismatch would be missed.
    pub fn finish(&mut self, pairs: bool, assembler: &mut Assembler<'_>) -> Result<()> {
        let unchecked = self.all.iter().filter(|place| !place.held.is_empty() || place.has_dropped_some);
        for place in unchecked.filter(|place| !place.keys.is_empty()) {
            assembler.leave_out(&place.name(), b"");
            let dropped = place.has_dropped_some.then_some(&b""[..]);
            let values = place.held.iter().map(|(.., text)| &text[..]).chain(dropped);
            assembler.leave_out_rules(&place.name(), names::is_about_variant(&place.name()), values);
            if pairs && place.held.len() > 1 && !place.has_content && names::CLUES.is(&place.name()) {
                assembler.leave_out_counts(place.name());
            }
        }
        let are_maps = |place: &&Place| place.solved_lead > 0 && names::is_surely_regions(&place.name());
        if let Some(maps) = self.all.iter().find(are_maps) {
            let name = quoted(maps.name().as_bytes());
            bail!(
                "the region maps in {name} stand apart from their puzzles; store each in its puzzle's record"
            );
        }
        let is_list =
            |&index: &usize| pairs && (self.all[index].records > 0 || self.all[index].has_lost_solutions());
        let mut lists: Vec<usize> =
            (0..self.all.len().min(MAX_PLACES)).filter(is_list).take(MAX_LISTS).collect();
        let parts = |lists: &[usize]| lists.iter().map(|&index| self.all[index].part()).collect::<Vec<_>>();
        let mut has_paired = false;
        if let Some(shelf) = self.shelf.take() {
            let parts = parts(&lists);
            let found = apart::pairs(&parts).into_iter();
            let found: Vec<_> = found
                .map(|pair| [pair.puzzles, pair.solutions].map(|nth| (lists[nth], &parts[nth])))
                .collect();
            lists.retain(|list| found.iter().flatten().all(|(paired, _)| paired != list));
            has_paired = !found.is_empty();
            let paired: Vec<usize> = found.iter().map(|[(puzzles, _), _]| *puzzles).collect();
            let lacking: Vec<usize> =
                lists.iter().copied().filter(|&list| self.should_have_solutions(list, &paired)).collect();
            shelf.release(&found, &lacking, assembler)?;
        }
        let rest = parts(&lists);
        if let Some(pair) = apart::find(&rest) {
            bail!(
                "puzzles and solutions are separate lists; {}",
                self.advice(lists[pair.puzzles], lists[pair.solutions])
            );
        }
        match rest.iter().find(|part| has_paired && names::SOLUTION.is_anywhere_in(&part.name)) {
            Some(Part { name, .. }) => {
                bail!("{} has no puzzles, where other solutions have; {APART}", quoted(name.as_bytes()))
            }
            None => Ok(()),
        }
    }

    /// Whether a list without solutions is one of a kind whose others have theirs: in one map of puzzles,
    /// or among several that are named alike.
    fn should_have_solutions(&self, list: usize, paired: &[usize]) -> bool {
        let kind = |list: usize| {
            let (outer, own) = self.all[list].keys.split_at(self.all[list].keys.len().saturating_sub(1));
            (outer, names::role_words(&own.concat()))
        };
        let own @ (outer, _) = &kind(list);
        let alike = paired.iter().filter(|&&other| kind(other) == *own).count();
        let is_in_map = outer.last().is_some_and(|name| names::KNOWN.is_in(name));
        !self.all[list].part().is_solved && alike > usize::from(!is_in_map)
    }

    fn advice(&self, puzzles: usize, solutions: usize) -> String {
        let own_key = |own: usize, other: usize| {
            self.all[own]
                .keys
                .iter()
                .find(|key| !self.all[other].keys.contains(key))
                .map(|key| quoted(key.as_bytes()))
        };
        match own_key(puzzles, solutions).zip(own_key(solutions, puzzles)) {
            Some((puzzles, solutions)) => format!(
                "pair them with --puzzle-column {puzzles} --solution-column {solutions}, and this file again as --solutions"
            ),
            None => APART.to_owned(),
        }
    }
}
