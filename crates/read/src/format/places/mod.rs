//! The places of a document, and which of them hold records.
//!
//! A place is a path in which list indices and the digits of keys do not count, so `level1[0]` and
//! `level2[7]` are one place. Once it has held one record, whatever stands in it is a record, also what
//! stood there before. The records of one place may be the solutions of another's.

mod packs;
mod shelf;

use foldhash::{HashMap, HashSet};
use sudoku_audit_core::Grid;

pub(super) use self::packs::{Count, Packs, statement_of_name};
pub(super) use self::shelf::{Entry, Shelf};
use self::shelf::{List, ListPair};
use crate::gap::Gap;
use crate::infer::apart::{self, Part};
use crate::infer::{Fill, names};
use crate::problem::{Result, bail};
use crate::record::{Anchors, Assembler, Value, cells};
use crate::words::{decode, grouped, joined, quoted};

/// The most values that one place holds back until it proves to have records.
const MAX_HELD: usize = 30_000;
/// The most that all places together do.
const MAX_HELD_IN_ALL: usize = 10 * MAX_HELD;
/// Of a value that is held back or a key, this much is kept.
const EXCERPT: usize = 256;
/// Keys that are data, such as names, would make endless places. Those beyond this limit share one number,
/// and each is forgotten when the next comes.
const MAX_PLACES: usize = 16_384;
/// How many of a place's first records decide whether it holds solved grids.
const JUDGED_RECORDS: u64 = 15;
/// The name of a field of a tuple is this, and its number.
const TUPLE_FIELD: &str = "field ";
const APART: &str = "--solution-column none audits them apart";
pub(super) const NO_GRID: &str = "the record holds no grid";

/// What sibling lists share: the keys around them, and the words for a role in their own.
type ListKind<'a> = (&'a [String], Vec<String>);

/// A value that holds no grid. It becomes a malformed record if its place turns out to hold records.
struct HeldValue {
    line: u64,
    anchor: u64,
    id: Vec<u8>,
    text: Vec<u8>,
}

#[derive(Default)]
struct Place {
    /// The keys that first led to it.
    keys: Vec<String>,
    /// By the [family](names::family) of their key.
    children: HashMap<Vec<u8>, PlaceId>,
    has_records: bool,
    /// How many of its records have no solution beside them.
    records: u64,
    /// How many more of the first records are solved than have blanks.
    solved_lead: i64,
    /// The values so far, while it has no records.
    held: Vec<HeldValue>,
    /// Whether there were more than could be held.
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
            size: None,
            is_solved: self.solved_lead > 0,
        }
    }

    /// Whether it is named for solutions, but is empty or holds only values that are no grids.
    fn has_lost_solutions(&self) -> bool {
        let is_lost = (self.held.len() > 1 && self.has_content) || (self.was_empty && !self.has_records);
        is_lost && names::SOLUTION.is(&self.name())
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct PlaceId(u32);

impl PlaceId {
    pub const TOP: PlaceId = PlaceId(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Whether the next new place will take its number.
    #[inline]
    pub fn is_forgotten(self) -> bool {
        self.index() == MAX_PLACES
    }
}

pub(super) struct Places {
    all: Vec<Place>,
    /// The values that all places hold back.
    held: usize,
    /// Where the records wait, if solutions may come in a list of their own.
    shelf: Option<Shelf>,
    /// The family of the key that is being looked up.
    family: Vec<u8>,
    pub packs: Packs,
    /// Whether a place beyond the limit has had a record without a solution, and whether one such was solved.
    has_forgotten_records: bool,
    has_forgotten_solutions: bool,
}

impl Places {
    pub fn new(shelf: Option<Shelf>) -> Places {
        Places {
            all: vec![Place::default()],
            held: 0,
            packs: Packs::new(shelf.is_some()),
            shelf,
            family: Vec::new(),
            has_forgotten_records: false,
            has_forgotten_solutions: false,
        }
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
        self.all[parent.index()]
            .children
            .get(&self.family)
            .copied()
            .unwrap_or_else(|| self.add_child(parent, key))
    }

    /// The place of the `nth` field of a tuple.
    #[inline]
    pub fn tuple_field(&mut self, parent: PlaceId, nth: u8) -> PlaceId {
        // No key's family has a digit, so this cannot collide with one.
        self.family.clear();
        self.family.extend([b'0', nth]);
        let known = self.all[parent.index()].children.get(&self.family).copied();
        known.unwrap_or_else(|| self.add_child(parent, format!("{TUPLE_FIELD}{}", nth + 1).as_bytes()))
    }

    #[cold]
    fn add_child(&mut self, parent: PlaceId, key: &[u8]) -> PlaceId {
        let mut keys = if parent.is_forgotten() { Vec::new() } else { self.all[parent.index()].keys.clone() };
        keys.extend(
            (!matches!(self.family[..], [] | [b'#'])).then(|| decode(&key[..key.len().min(EXCERPT)])),
        );
        self.held -=
            self.all.drain(self.all.len().min(MAX_PLACES)..).map(|place| place.held.len()).sum::<usize>();
        let place = PlaceId(self.all.len() as u32);
        if !place.is_forgotten() && self.family.len() <= EXCERPT {
            self.all[parent.index()].children.insert(self.family.clone(), place);
        }
        self.all.push(Place { keys, ..Place::default() });
        place
    }

    #[inline]
    pub fn has_records(&self, place: PlaceId) -> bool {
        self.all[place.index()].has_records
    }

    pub fn ids(&self) -> impl Iterator<Item = PlaceId> + use<> {
        (0..self.all.len() as u32).map(PlaceId)
    }

    pub fn name(&self, place: PlaceId) -> String {
        self.all[place.index()].name()
    }

    /// The last key on the way to it. A field of a tuple has none.
    pub fn key(&self, place: PlaceId) -> Option<&str> {
        self.all[place.index()].keys.last().map(String::as_str).filter(|key| !key.starts_with(TUPLE_FIELD))
    }

    pub fn is_solved(&self, place: PlaceId) -> bool {
        self.all[place.index()].solved_lead > 0
    }

    /// Whether records wait until the document ends.
    #[inline]
    pub fn has_shelf(&self) -> bool {
        self.shelf.is_some()
    }

    /// Notes a list or a map that has nothing in it.
    pub fn note_empty(&mut self, place: PlaceId) {
        self.all[place.index()].was_empty = true;
    }

    /// Counts a record that has no solution beside it. `fill` is asked of the first ones only.
    #[inline]
    pub fn count(&mut self, place: PlaceId, fill: impl FnOnce() -> Fill) {
        let (is_forgotten, place) = (place.is_forgotten(), &mut self.all[place.index()]);
        if place.records < JUDGED_RECORDS {
            place.solved_lead += match fill() {
                Fill::Solved => 1,
                Fill::Open => -1,
                Fill::Ruined => 0,
            };
            self.has_forgotten_records |= is_forgotten;
            self.has_forgotten_solutions |= is_forgotten && place.solved_lead > 0;
        }
        place.records += 1;
    }

    /// Passes on a record, at once or at the end.
    #[inline]
    pub fn add(
        &mut self,
        place: PlaceId,
        entry: &mut Entry<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<()> {
        entry.stated |= self.packs.meet_record();
        match &mut self.shelf {
            Some(shelf) => shelf.put(place.index(), entry),
            None => {
                entry.add(assembler);
                Ok(())
            }
        }
    }

    /// Keeps a value that is malformed if its place turns out to hold records.
    pub fn hold(&mut self, place: PlaceId, line: u64, anchor: u64, id: &[u8], text: &[u8]) {
        let (place, excerpt) =
            (&mut self.all[place.index()], |text: &[u8]| text[..text.len().min(EXCERPT)].to_vec());
        place.has_content = place.has_content || !apart::is_tally(text);
        if place.held.len() < MAX_HELD && self.held < MAX_HELD_IN_ALL {
            place.held.push(HeldValue { line, anchor, id: excerpt(id), text: excerpt(text) });
            self.held += 1;
        } else {
            place.has_dropped_some = true;
        }
    }

    /// Notes that a place holds records, and makes one of each value that was held back.
    pub fn admit(&mut self, place: PlaceId, assembler: &mut Assembler<'_>) -> Result<()> {
        let state = &mut self.all[place.index()];
        if state.has_dropped_some {
            let (name, most) = (quoted(state.name().as_bytes()), grouped(state.held.len() as u64));
            bail!("the first grid in {name} comes after more than {most} values that hold none");
        }
        state.has_records = true;
        self.held -= state.held.len();
        for HeldValue { line, anchor, id, text } in std::mem::take(&mut state.held) {
            self.count(place, || Fill::Ruined);
            let entry = &mut Entry::new(line, Anchors::grid(anchor), &id, Value::Unusable(NO_GRID, &text));
            self.add(place, entry, assembler)?;
        }
        Ok(())
    }

    /// Passes on the records that wait, without their solutions, since the document cannot be read to its end.
    pub fn abandon(&mut self, assembler: &mut Assembler<'_>) {
        // The problem that ended the reading is the one to report.
        self.shelf.take().map(|shelf| shelf.release(&[], &[], &mut Packs::default(), assembler));
    }

    /// Lists the places without records, and passes on the records that wait. With `may_pair`, lists of
    /// solutions go to their puzzles, and one that cannot is an error, since a mismatch would be missed.
    pub fn finish(&mut self, may_pair: bool, assembler: &mut Assembler<'_>) -> Result<()> {
        let mut packs = std::mem::take(&mut self.packs);
        packs.end(assembler);
        self.list_unchecked(may_pair, assembler);
        self.ensure_no_maps_apart()?;
        let is_answer =
            |place: &Place| place.solved_lead > 0 || names::SOLUTION.is_anywhere_in(&place.name());
        if may_pair
            && self.has_forgotten_records
            && (self.has_forgotten_solutions || self.all.iter().any(is_answer))
        {
            bail!(
                "there are more than {} lists, which is too many to pair; {APART}",
                grouped(MAX_PLACES as u64)
            );
        }
        let is_list = |&index: &usize| {
            may_pair && (self.all[index].records > 0 || self.all[index].has_lost_solutions())
        };
        let mut lists: Vec<usize> = (0..self.all.len().min(MAX_PLACES)).filter(is_list).collect();
        let has_paired = match self.shelf.take() {
            Some(shelf) => self.release_in_pairs(shelf, &mut lists, &mut packs, assembler)?,
            None => false,
        };
        packs.compare_counts(assembler);
        self.ensure_no_solutions_apart(&lists, has_paired)?;
        let is_alone = |part: &&Part| part.is_solved && names::SOLUTION.is_in(&part.name);
        if let Some(Part { name, .. }) = self.parts(&lists).iter().find(is_alone) {
            assembler.report(Gap::SolutionsAlone(name.clone()));
        }
        Ok(())
    }

    fn list_unchecked(&self, may_pair: bool, assembler: &mut Assembler<'_>) {
        let unchecked = self.all.iter().filter(|place| !place.held.is_empty() || place.has_dropped_some);
        for place in unchecked.filter(|place| !place.keys.is_empty()) {
            let name = place.name();
            assembler.leave_out(&name, b"");
            // A list of numbers may have the length of a small grid by chance, and then hardly keeps its rules.
            let grid = |HeldValue { text, .. }: &HeldValue| {
                let is_real = |grid: &Grid| grid.is_valid() || !text.starts_with(b"[");
                cells::any_grid(text)
                    .filter(|grid| grid.values().iter().any(|&value| value > 1) && is_real(grid))
            };
            if let Some(grid) = place.held.iter().find_map(grid) {
                assembler.report(Gap::OtherSize(name.clone(), grid.size()));
            }
            let are_counts = place.held.len() > 1 && !place.has_content && names::CLUES.is(&name);
            if may_pair && are_counts && !assembler.schema().ignores_clues {
                assembler.report(Gap::CountsApart(name));
            }
        }
    }

    /// Region maps look like solved grids, so a list of them has been read as records.
    fn ensure_no_maps_apart(&self) -> Result<()> {
        let are_maps = |place: &&Place| place.solved_lead > 0 && names::is_surely_regions(&place.name());
        if let Some(maps) = self.all.iter().find(are_maps) {
            let name = quoted(maps.name().as_bytes());
            bail!(
                "the region maps in {name} stand apart from their puzzles; store each in its puzzle's record"
            );
        }
        Ok(())
    }

    fn parts(&self, lists: &[usize]) -> Vec<Part> {
        lists.iter().map(|&index| self.all[index].part()).collect()
    }

    /// Passes on the shelf's records, with their solutions where two of `lists` make a pair. It removes
    /// those from `lists`, and says whether there were any.
    fn release_in_pairs(
        &self,
        shelf: Shelf,
        lists: &mut Vec<usize>,
        packs: &mut Packs,
        assembler: &mut Assembler<'_>,
    ) -> Result<bool> {
        let parts = self.parts(lists);
        let list = |nth: usize| List { index: lists[nth], part: &parts[nth] };
        let pairs: Vec<ListPair<'_>> = apart::pairs(&parts)
            .into_iter()
            .map(|pair| ListPair { puzzles: list(pair.puzzles), solutions: list(pair.solutions) })
            .collect();
        let taken: HashSet<usize> = pairs.iter().flat_map(ListPair::indices).collect();
        lists.retain(|list| !taken.contains(list));
        let mut paired = HashMap::default();
        pairs.iter().for_each(|pair| *paired.entry(self.kind(pair.puzzles.index)).or_default() += 1);
        let lacking: Vec<usize> =
            lists.iter().copied().filter(|&list| self.should_have_solutions(list, &paired)).collect();
        shelf.release(&pairs, &lacking, packs, assembler)?;
        Ok(!pairs.is_empty())
    }

    /// Fails if one of the lists that were not paired seems to hold solutions.
    fn ensure_no_solutions_apart(&self, lists: &[usize], has_paired: bool) -> Result<()> {
        let parts = self.parts(lists);
        if let Some(pair) = apart::find(&parts) {
            bail!(
                "puzzles and solutions are separate lists; {}",
                self.advice(lists[pair.puzzles], lists[pair.solutions])
            );
        }
        match parts.iter().find(|part| has_paired && names::SOLUTION.is_anywhere_in(&part.name)) {
            Some(Part { name, .. }) => {
                bail!("{} has no puzzles, where other solutions have; {APART}", quoted(name.as_bytes()))
            }
            None => Ok(()),
        }
    }

    /// Whether a list of puzzles lacks the solutions that its siblings have. Within a map that is named for
    /// grids, one paired sibling shows that. Elsewhere it takes two.
    /// `paired` counts the lists of each kind that have solutions.
    fn should_have_solutions(&self, list: usize, paired: &HashMap<ListKind<'_>, usize>) -> bool {
        let own @ (outer, _) = &self.kind(list);
        let alike = paired.get(own).copied().unwrap_or(0);
        let is_in_map = outer.last().is_some_and(|name| names::KNOWN.is_in(name));
        !self.all[list].part().is_solved && alike > usize::from(!is_in_map)
    }

    fn kind(&self, list: usize) -> ListKind<'_> {
        let (outer, own) = self.all[list].keys.split_at(self.all[list].keys.len().saturating_sub(1));
        (outer, names::role_words(&own.concat()))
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
