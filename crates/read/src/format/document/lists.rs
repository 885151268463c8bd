//! What has stood in each place of a document. Once a place has held one record, whatever stood in it before is a
//! record too. The records of one place may be the solutions of another's.

use foldhash::{HashMap, HashSet};

use super::packs::Packs;
use super::record_log::{Entry, List, ListPair, RecordLog, only_puzzle};
use crate::document::{Frame, Holds, Kind, MAX_PLACES, Node, Paths, Place, PlaceId, dotted};
use crate::gap::Gap;
use crate::hints::Hints;
use crate::infer::apart::{self, Part};
use crate::infer::{Fill, names};
use crate::problem::{Result, bail};
use crate::record::{Anchors, Assembler, Role, Value};
use crate::words::{grouped, quoted};

/// The most values that one place holds back until it proves to have records.
const MAX_HELD: usize = 30_000;
/// The most that all places together do.
const MAX_HELD_IN_ALL: usize = 10 * MAX_HELD;
/// Of a value that is held back or a key, this much is kept.
const EXCERPT: usize = 256;
/// How many of a place's first records decide whether it holds solved grids.
const JUDGED_RECORDS: u64 = 15;
const AUDIT_SEPARATELY: &str = "--solution-column none audits each list by itself";
pub(super) const NO_GRID: &str = "the record holds no grid";

/// What sibling lists share.
#[derive(PartialEq, Eq, Hash)]
struct ListKind<'a> {
    outer_keys: &'a str,
    /// The words of its own key that name a role.
    role_words: Vec<String>,
}

/// A value that holds no grid. It becomes a malformed record if its place turns out to hold records.
struct HeldValue {
    line: u64,
    anchor: u64,
    id: Vec<u8>,
    text: Vec<u8>,
}

/// What has been seen in one place.
#[derive(Default)]
struct Tally {
    /// The name of the place. It is filled in once the document has ended.
    name: String,
    records: u64,
    /// The records that have no solution beside them.
    unpaired: u64,
    /// How many more of the first records are solved than have blanks.
    solved_lead: i64,
    /// Whether its records have their one grid under a name for solutions.
    has_only_solutions: bool,
    /// The values so far while it has no records, and the first of those.
    values: u64,
    held: Vec<HeldValue>,
    /// Whether there were more than could be held.
    has_dropped_some: bool,
    /// Whether one of those values is more than a count or a flag.
    has_content: bool,
    /// Whether they have keys, as the columns that pandas writes do.
    has_keys: bool,
    was_empty: bool,
    /// Whether one was an XML element with others in it, which is held as one value although it may be a list.
    was_element: bool,
}

impl Tally {
    fn part(&self) -> Part {
        let (name, is_solved) = (self.name.clone(), self.solved_lead > 0);
        Part { name, file: String::new(), records: self.unpaired, size: None, is_solved }
    }

    /// Whether it is named for solutions, but is empty or holds only values that are no grids.
    fn has_lost_solutions(&self) -> bool {
        ((self.values > 1 && self.has_content) || self.was_empty || self.was_element)
            && names::SOLUTION.is(&self.name)
    }
}

pub(super) struct Lists {
    /// One for each place.
    tallies: Vec<Tally>,
    /// The values that all places hold back.
    held: usize,
    /// Where the records wait, if solutions may come in a list of their own.
    record_log: Option<RecordLog>,
    pub packs: Packs,
}

impl Lists {
    pub fn new(record_log: Option<RecordLog>) -> Lists {
        Lists { tallies: Vec::new(), held: 0, packs: Packs::new(record_log.is_some()), record_log }
    }

    #[inline]
    fn tally(&mut self, place: PlaceId) -> &mut Tally {
        if place.index() >= self.tallies.len() {
            self.tallies.resize_with(place.index() + 1, Tally::default);
        }
        &mut self.tallies[place.index()]
    }

    /// Notes a list or a map that has nothing in it.
    pub fn note_empty(&mut self, place: PlaceId) {
        self.tally(place).was_empty = place != PlaceId::PASSING;
    }

    /// Counts a record that has no solution beside it. `fill` is asked of the first ones only.
    #[inline]
    pub fn count(&mut self, place: PlaceId, is_solution: bool, fill: impl FnOnce() -> Fill) {
        let tally = self.tally(place);
        if tally.unpaired < JUDGED_RECORDS {
            tally.has_only_solutions = is_solution;
            tally.solved_lead += match fill() {
                Fill::Solved => 1,
                Fill::Open => -1,
                Fill::Ruined => 0,
            };
        }
        tally.unpaired += 1;
    }

    /// Counts the records of a run, which have been passed on already.
    pub fn count_run(&mut self, place: PlaceId, records: u64, has_solutions: bool) {
        let tally = self.tally(place);
        tally.records += records;
        tally.unpaired += if has_solutions { 0 } else { records };
        self.packs.meet_records(records);
    }

    /// Whether a run may follow the last record of a place. None may while records wait or are still judged.
    pub fn allows_run(&mut self, place: PlaceId) -> bool {
        self.record_log.is_none() && self.tally(place).records > JUDGED_RECORDS
    }

    /// Passes on a record, at once or at the end.
    #[inline]
    pub fn add<'v>(
        &mut self,
        place: PlaceId,
        mut entry: Entry<'_>,
        value: impl Fn(Role) -> Value<'v>,
        assembler: &mut Assembler<'_>,
    ) -> Result<()> {
        self.tally(place).records += 1;
        entry.stated |= self.packs.meet_records(1);
        let Some(record_log) = &mut self.record_log else {
            entry.add(value, assembler);
            return Ok(());
        };
        let (stated, fields) = assembler.take_what_was_said();
        record_log.put(
            place.index(),
            &Entry { stated: entry.stated | stated, fields: &fields, ..entry },
            value,
        )
    }

    /// Keeps a value that is malformed if its place turns out to hold records.
    pub fn hold(&mut self, id: PlaceId, place: &Place, node: Node<'_>, assembler: &mut Assembler<'_>) {
        let has_room = self.held < MAX_HELD_IN_ALL;
        let tally = self.tally(id);
        let excerpt = |text: &[u8]| text[..text.len().min(EXCERPT)].to_vec();
        if !place.name.is_empty() && (tally.values == 0 || id == PlaceId::PASSING) {
            assembler.leave_out(&place.name, b"");
        }
        if id == PlaceId::PASSING {
            return;
        }
        tally.values +=
            if node.kind == Kind::Cells { node.text().split(|&byte| byte == b',').count() as u64 } else { 1 };
        tally.has_content = tally.has_content || (node.kind != Kind::Cells && !apart::is_tally(&node.text()));
        tally.has_keys |= node.is_key;
        tally.was_element |=
            node.inside > 1 && node.is_named() && !node.is_key && node.frame() == Some(Frame::Data);
        tally.has_dropped_some |= tally.held.len() == MAX_HELD || !has_room;
        if !tally.has_dropped_some {
            let id = excerpt(if node.is_key { node.name() } else { b"" });
            tally.held.push(HeldValue {
                line: node.at.line,
                anchor: node.anchor(),
                id,
                text: excerpt(&node.as_written()),
            });
            self.held += 1;
        }
    }

    /// Makes a record of each value that a place has held back, now that it has records.
    #[inline]
    pub fn admit(&mut self, id: PlaceId, place: &Place, assembler: &mut Assembler<'_>) -> Result<()> {
        if self.tally(id).values == 0 { Ok(()) } else { self.admit_held(id, place, assembler) }
    }

    #[cold]
    fn admit_held(&mut self, id: PlaceId, place: &Place, assembler: &mut Assembler<'_>) -> Result<()> {
        let Tally { held, has_dropped_some, .. } = std::mem::take(self.tally(id));
        if has_dropped_some {
            let (name, most) = (quoted(place.name.as_bytes()), grouped(held.len() as u64));
            bail!(
                "{name} starts with more than {most} values that are not grids, which is too many to report"
            );
        }
        self.held -= held.len();
        held.iter().try_for_each(|held| {
            self.count(id, false, || Fill::Ruined);
            let entry = Entry {
                line: held.line,
                anchors: Anchors::grid(held.anchor),
                id: &held.id,
                ..Entry::default()
            };
            self.add(id, entry, only_puzzle(Value::Unusable(NO_GRID, &held.text)), assembler)
        })
    }

    /// Passes on the records that wait, without their solutions, since the document cannot be read to its end.
    pub fn abandon(&mut self, assembler: &mut Assembler<'_>) {
        if let Some(record_log) = self.record_log.take() {
            // The problem that ended the reading is the one to report.
            record_log.release(&[], &[], &mut Packs::default(), assembler).ok();
        }
    }

    /// Passes on the records that wait. Lists of solutions go to their puzzles unless an option says otherwise, and one
    /// that cannot is an error, since a mismatch would be missed.
    pub fn finish(&mut self, paths: &Paths, hints: &Hints, assembler: &mut Assembler<'_>) -> Result<()> {
        let mut packs = std::mem::take(&mut self.packs);
        let may_pair = hints.may_pair() && assembler.is_wanted();
        packs.end(assembler);
        for (tally, place) in self.tallies.iter_mut().zip(paths.all()) {
            let is_unnamed = tally.has_only_solutions && !names::SOLUTION.is_anywhere_in(&place.name);
            tally.name = dotted(&place.name, if is_unnamed { Role::Solution.name().as_bytes() } else { b"" });
            tally.was_empty &= place.holds == Holds::Nothing;
        }
        self.report_lists_beside(hints, assembler);
        self.ensure_no_maps_apart()?;
        let is_answer = |tally: &Tally| {
            tally.solved_lead > 0 || (tally.unpaired > 0 && names::SOLUTION.is_anywhere_in(&tally.name))
        };
        let is_shared = |(tally, place): (&Tally, &Place)| {
            place.is_shared && (tally.unpaired > 0 || place.holds == Holds::Lists)
        };
        if may_pair
            && self.tallies.iter().zip(paths.all()).any(is_shared)
            && self.tallies.iter().any(is_answer)
        {
            bail!(
                "there are more than {} lists, too many to pair puzzles with solutions; {AUDIT_SEPARATELY}",
                grouped(MAX_PLACES as u64)
            );
        }
        let is_list = |&index: &usize| {
            may_pair && (self.tallies[index].unpaired > 0 || self.tallies[index].has_lost_solutions())
        };
        let mut lists: Vec<usize> = (0..self.tallies.len()).filter(is_list).collect();
        let has_paired = match self.record_log.take() {
            Some(record_log) => self.release_in_pairs(record_log, &mut lists, &mut packs, assembler)?,
            None => false,
        };
        packs.compare_counts(assembler);
        self.packs = packs;
        self.ensure_no_solutions_apart(&lists, has_paired)?;
        let is_alone = |part: &&Part| part.is_solved && names::SOLUTION.is_in(&part.name);
        if let Some(Part { name, .. }) = self.parts(&lists).iter().find(is_alone) {
            assembler.report(Gap::SolutionsAlone(name.clone()));
        }
        Ok(())
    }

    /// Notes the lists without grids that have a value for each record.
    fn report_lists_beside(&self, hints: &Hints, assembler: &mut Assembler<'_>) {
        let lengths: HashSet<u64> = self.tallies.iter().map(|tally| tally.records).collect();
        let mut pinned = hints.layout.as_ref().and_then(|layout| layout.parallel_lists.clone());
        let mut parallel = Vec::new();
        for Tally { name, values, has_content, has_keys, .. } in
            self.tallies.iter().filter(|tally| tally.values > 1)
        {
            if hints.may_pair() && !has_content && names::CLUES.is(name) && !assembler.schema().ignores_clues
            {
                assembler.report(Gap::CountsApart(name.clone()));
            }
            // A copy cuts a map only if its keys are those of the records, so the name of a map does not matter.
            let may_be_parallel = *has_keys || (names::is_label(name) && !names::may_be_scale(name, *values));
            if lengths.contains(values) && may_be_parallel {
                parallel.push(name.clone());
            }
        }
        let present: HashSet<&String> = self.tallies.iter().map(|tally| &tally.name).collect();
        if let Some(pinned) = &mut pinned {
            pinned.retain(|name| present.contains(name));
        }
        assembler.left_out().parallel_lists = pinned.unwrap_or(parallel);
    }

    /// Region maps look like solved grids, so a list of them has been read as records.
    fn ensure_no_maps_apart(&self) -> Result<()> {
        let are_maps = |tally: &&Tally| tally.solved_lead > 0 && names::is_surely_regions(&tally.name);
        if let Some(maps) = self.tallies.iter().find(are_maps) {
            let name = quoted(maps.name.as_bytes());
            bail!("the region maps are in a list of their own, {name}; store each in its puzzle's record");
        }
        Ok(())
    }

    fn parts(&self, lists: &[usize]) -> Vec<Part> {
        lists.iter().map(|&index| self.tallies[index].part()).collect()
    }

    /// Passes on the log's records, with their solutions where two of `lists` make a pair. It removes
    /// those from `lists`, and says whether there were any.
    fn release_in_pairs(
        &self,
        record_log: RecordLog,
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
        for pair in &pairs {
            *paired.entry(self.kind(pair.puzzles.index)).or_default() += 1;
        }
        let lacking: Vec<usize> =
            lists.iter().copied().filter(|&list| self.should_have_solutions(list, &paired)).collect();
        record_log.release(&pairs, &lacking, packs, assembler)?;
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
                let name = quoted(name.as_bytes());
                bail!("no list of puzzles matches the solutions in {name}; {AUDIT_SEPARATELY}")
            }
            None => Ok(()),
        }
    }

    /// Whether a list of puzzles lacks the solutions that its siblings have. Within a map that is named for
    /// grids, one paired sibling shows that. Elsewhere it takes two.
    /// `paired` counts the lists of each kind that have solutions.
    fn should_have_solutions(&self, list: usize, paired: &HashMap<ListKind<'_>, usize>) -> bool {
        let kind = self.kind(list);
        let alike = paired.get(&kind).copied().unwrap_or(0);
        let is_in_map = names::KNOWN.is_in(kind.outer_keys);
        !self.tallies[list].part().is_solved && alike > usize::from(!is_in_map)
    }

    fn kind(&self, list: usize) -> ListKind<'_> {
        let name = &self.tallies[list].name;
        let (outer_keys, own) = name.rsplit_once('.').unwrap_or(("", name));
        ListKind { outer_keys, role_words: names::role_words(own) }
    }

    fn advice(&self, puzzles: usize, solutions: usize) -> String {
        let own_key = |own: usize, other: usize| {
            let keys = |list: usize| self.tallies[list].name.split('.');
            keys(own)
                .find(|key| !key.is_empty() && keys(other).all(|other| other != *key))
                .map(|key| quoted(key.as_bytes()))
        };
        match own_key(puzzles, solutions).zip(own_key(solutions, puzzles)) {
            Some((puzzles, solutions)) => format!(
                "to pair them, give this file again as --solutions, with --puzzle-column {puzzles} --solution-column {solutions}"
            ),
            None => AUDIT_SEPARATELY.to_owned(),
        }
    }
}
