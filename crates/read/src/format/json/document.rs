//! Streams the records out of a JSON document of any size.
//!
//! Records are values at one depth. There a value is a record if its place holds records, or else if it
//! resembles one. The others, such as tags and a version, are listed as unchecked.

use super::cursor::{Container, content, key_text};
use super::ids::write_id;
use super::keys::{Keys, Picked, Step, value_of};
use super::stream::Stream;
use super::tree::LONGEST_GRID;
use crate::format::places::{Entry, NO_GRID, PlaceId, Places, statement_of_name};
use crate::infer::{Fill, names};
use crate::majority;
use crate::problem::{Result, bail};
use crate::record::{
    Anchors, Assembler, Likeness, Position, Role, Value, cells, holds_grid, is_cut_grid, likeness,
};
use crate::source::Feed;
use crate::stated::Topic;
use crate::words::{decode, joined, printable};

pub(super) struct Document {
    /// The containers around a record.
    pub depth: usize,
    /// The role whose option names the only list to read, and its key.
    pub list: Option<(Role, String)>,
    /// Whether options have said what to do with a list of solutions.
    pub reads_apart: bool,
    /// Whether records are bare grids under keys, so that another key may have their solutions.
    pub may_have_lists: bool,
}

impl Document {
    pub fn read(
        &self,
        feed: Feed<'_>,
        keys: &Keys,
        id_path: Option<&[Step]>,
        places: Places,
        assembler: &mut Assembler<'_>,
    ) -> Result<()> {
        let (stream, (id, path)) = (Stream::new(feed), Default::default());
        let mut walk =
            Walk { document: self, keys, id_path, id, stream, places, path, records: 0, assembler };
        walk.top_level().inspect_err(|_| walk.places.abandon(walk.assembler))?;
        walk.places.finish(!self.reads_apart && walk.assembler.is_wanted(), walk.assembler)?;
        match &self.list {
            Some((role, name)) if walk.records == 0 => {
                bail!("{}: there is no key or list of grids called `{}`", role.flag(), printable(name))
            }
            _ => Ok(()),
        }
    }
}

/// What is known of the other values of a map. Where its keys are words, each value is a place of its own,
/// so the places cannot tell that a ruined one stands among records.
#[derive(Default)]
struct Siblings {
    has_records: bool,
    /// Those that are empty or have a record's keys. They are records if any sibling is.
    doubtful: Vec<PlaceId>,
}

struct Walk<'w, 'f, 'a> {
    document: &'w Document,
    keys: &'w Keys,
    id_path: Option<&'w [Step]>,
    id: Vec<u8>,
    stream: Stream<'f>,
    places: Places,
    /// The way to the next value.
    path: Vec<Step>,
    records: u64,
    assembler: &'w mut Assembler<'a>,
}

impl Walk<'_, '_, '_> {
    fn top_level(&mut self) -> Result<()> {
        if self.document.depth == 0 {
            self.places.admit(PlaceId::TOP, self.assembler)?;
        }
        while self.assembler.is_wanted() && !self.stream.is_at_end(|_| {})? {
            self.value(PlaceId::TOP, &mut Siblings::default())?;
        }
        Ok(())
    }

    fn value(&mut self, place: PlaceId, siblings: &mut Siblings) -> Result<()> {
        if self.path.len() == self.document.depth {
            return if self.is_selected() { self.record(place, siblings) } else { self.pass_over(place) };
        }
        let (before, spelling) = (self.records, self.assembler.schema().spelling);
        let is_list_of_cells =
            |value: &[u8]| value.starts_with(b"[") && cells::grid(value, spelling).is_some();
        let is_stray_grid = !self.places.has_records(place)
            && !self.path.is_empty()
            && self.stream.peek_value(LONGEST_GRID).is_some_and(is_list_of_cells);
        match if is_stray_grid { None } else { self.stream.step(|cursor| cursor.enter())? } {
            Some(container) => {
                self.places.packs.enter(key_of(&self.path), self.assembler);
                let is_empty = self.members(container, place)?;
                self.places.packs.leave(self.assembler);
                if is_empty && names::KNOWN.is_in(&decode(key_of(&self.path))) {
                    self.places.packs.note_empty_list();
                }
            }
            None if self.is_selected() => self.stray(place)?,
            None => self.pass_over(place)?,
        }
        if self.records > before { self.places.admit(place, self.assembler) } else { Ok(()) }
    }

    /// Reads the values of a list or a map, and says whether it was empty.
    fn members(&mut self, mut container: Container, own_place: PlaceId) -> Result<bool> {
        let (is_map, mut siblings, mut list_place) = (container.is_object(), Siblings::default(), None);
        while self.assembler.is_wanted()
            && let Some(key) = self.stream.step(|cursor| Ok(cursor.next_in(&mut container)?.map(key_text)))?
        {
            let is_grid_key = holds_grid(key.as_bytes(), self.assembler.size());
            if is_grid_key {
                self.assembler.leave_out("the keys of a map", key.as_bytes());
            }
            self.path.push(if is_map { Step::Key(key) } else { Step::Index(0) });
            if is_map && self.is_ignored() {
                self.skip(self.path.len())?;
                self.path.pop();
                continue;
            }
            let place = match list_place {
                Some(place) => place,
                None => self.new_place(own_place)?,
            };
            list_place = Some(place).filter(|_| !is_map);
            self.value(place, &mut siblings)?;
            self.path.pop();
            if is_grid_key && self.places.is_solved(place) && !self.document.reads_apart {
                bail!(
                    "the puzzles are the keys of a map, where they are not read; save the pairs as a list of records"
                );
            }
        }
        if container.len == 0 {
            self.places.note_empty(own_place);
        }
        Ok(container.len == 0)
    }

    /// Whether `--ignore` names the next value. If so, it is listed as not checked.
    fn is_ignored(&mut self) -> bool {
        let ignored = &self.assembler.schema().ignored;
        let name = || joined(self.path.iter().filter(|step| matches!(step, Step::Key(_))), ".");
        let name = ignored.has_names().then(name).filter(|name| ignored.covers(name));
        name.inspect(|name| self.assembler.leave_out(name, b"")).is_some()
    }

    /// Passes over a value of any length.
    fn skip(&mut self, depth: usize) -> Result<()> {
        let may_be_long = depth <= self.document.depth;
        match if may_be_long { self.stream.step(|cursor| cursor.enter())? } else { None } {
            Some(mut container) => {
                while self.stream.step(|cursor| Ok(cursor.next_in(&mut container)?.is_some()))? {
                    self.skip(depth + 1)?;
                }
                Ok(())
            }
            None => self.stream.step(|cursor| cursor.value(depth).map(drop)),
        }
    }

    /// The place of the next value. The list at the top holds records, and so does one named for them.
    fn new_place(&mut self, parent: PlaceId) -> Result<PlaceId> {
        let place = self.places.child(parent, key_of(&self.path));
        if !self.places.has_records(place) && self.path.len() == self.document.depth && self.is_selected() {
            let is_known = match &self.path[..] {
                [Step::Index(_)] => true,
                [.., Step::Key(list), last] => names::CERTAIN_PUZZLE.is(list) && is_numbered(last),
                _ => false,
            };
            if is_known || (self.document.list.is_some() && self.path.last().is_some_and(is_numbered)) {
                self.places.admit(place, self.assembler)?;
            }
        }
        Ok(place)
    }

    /// Whether the next value is in the list that an option names, or no option names one.
    fn is_selected(&self) -> bool {
        self.document.list.as_ref().is_none_or(|(_, list)| {
            self.path
                .iter()
                .any(|step| matches!(step, Step::Key(key) if names::family(key) == names::family(list)))
        })
    }

    /// Passes over a value outside the list that an option names.
    fn pass_over(&mut self, place: PlaceId) -> Result<()> {
        let name = self.places.name(place);
        let is_excused = self.document.reads_apart;
        self.stream.step(|cursor| {
            let value = cursor.value(self.path.len())?;
            let value = content(value);
            self.assembler.leave_out(&name, if is_excused { b"" } else { &value });
            if !holds_grid(&value, self.assembler.size()) {
                self.places.packs.read(&name, Topic::of(&name), &value, self.assembler);
            }
            Ok(())
        })
    }

    /// Reads a value that is nested less deeply than the records, and has none in it.
    fn stray(&mut self, place: PlaceId) -> Result<()> {
        let (depth, line, anchor) = (self.path.len(), self.stream.line, self.stream.anchor);
        let value = self.stream.step(|cursor| cursor.value(depth).map(<[u8]>::to_vec))?;
        let name = self.places.name(place);
        self.places.packs.read(&name, Topic::of(&name), &content(&value), self.assembler);
        // A list may have a label beside its list of records.
        let could_be_records = !matches!(self.path.last(), Some(Step::Index(_))) || value == b"null";
        let why = match likeness(&content(&value), self.assembler.size()) {
            Likeness::Near | Likeness::Grid => "a grid stands outside the records",
            Likeness::Within => {
                self.assembler.leave_out(&name, &content(&value));
                return Ok(());
            }
            _ if could_be_records && self.places.has_records(place) => NO_GRID,
            _ => {
                could_be_records.then(|| self.places.hold(place, line, anchor, b"", &value));
                return Ok(());
            }
        };
        self.places.add(
            place,
            &mut Entry::new(line, Anchors::grid(anchor), b"", Value::Unusable(why, &value)),
            self.assembler,
        )
    }

    /// Reads a value at the depth of the records. The outer result of the step is the JSON's fault, and the
    /// inner one any other problem.
    fn record(&mut self, place: PlaceId, siblings: &mut Siblings) -> Result<()> {
        let Walk { keys, id_path, id, stream, places, path, records, assembler, .. } = self;
        let (line, anchor, schema) = (stream.line, stream.anchor, assembler.schema());
        let has_word_key = !places.has_records(place) && path.last().is_some_and(|step| !is_numbered(step));
        stream.step(|cursor| {
            let start = cursor.peek().map(|_| cursor.at)?;
            let picked = keys.pick(cursor, schema)?;
            let text = &cursor.text[start..cursor.at];
            id.clear();
            match id_path {
                Some(id_path) => write_id(text, id_path, id),
                None if !schema.is_anonymous => id.extend_from_slice(key_of(path)),
                None => {}
            }
            if !places.has_records(place) {
                let is_doubtful = has_word_key && (picked.has_known_key || matches!(text, b"null" | b"\"\""));
                if !(resembles_record(keys, &picked, text, assembler)
                    || (is_doubtful && siblings.has_records))
                {
                    places.hold(place, line, anchor, id, text);
                    siblings.doubtful.extend(is_doubtful.then_some(place));
                    let name = places.name(place);
                    places.packs.read(&name, Topic::of(&name), &content(text), assembler);
                    if majority::is_most(cells::bare(text).len(), assembler.size().cells()) {
                        assembler.leave_out(&name, &content(text));
                    }
                    return Ok(Ok(()));
                }
                siblings.has_records |= has_word_key;
                let earlier = siblings.doubtful.drain(..).filter(|_| has_word_key);
                if let Err(problem) =
                    earlier.chain([place]).try_for_each(|place| places.admit(place, assembler))
                {
                    return Ok(Err(problem.at(format_args!("line {line}"))));
                }
            }
            let puzzle = picked.values[Role::Puzzle];
            if !has_word_key || places.has_shelf() {
                places.count(place, || Fill::of_text(&content(puzzle.unwrap_or_default()), schema.spelling));
            }
            *records += 1;
            let by_key = statement_of_name(key_of(path), assembler);
            let stated = assembler.left_out().take_words(key_of(path), by_key, &schema.ignored);
            if places.has_shelf() {
                let grid = puzzle.map(content).unwrap_or_default();
                let entry = Entry::new(line, Anchors::grid(anchor), id, value_of(puzzle, &grid));
                return Ok(places.add(place, &mut Entry { stated, ..entry }, assembler));
            }
            assembler.state(stated | places.packs.meet_record());
            if !id.is_empty() {
                assembler.identify(id);
            }
            assembler.anchor(Anchors { solution: anchor, clues: anchor, ..Anchors::grid(anchor) });
            picked.add(text, Position::line(line), assembler);
            Ok(Ok(()))
        })?
    }
}

/// The key of the value that a path leads to. It is empty in a list.
fn key_of(path: &[Step]) -> &[u8] {
    if let Some(Step::Key(key)) = path.last() { key.as_bytes() } else { b"" }
}

/// Whether a step is one of many that lead to the same place.
fn is_numbered(step: &Step) -> bool {
    match step {
        Step::Key(key) => names::family(key).contains('#'),
        Step::Index(_) => true,
    }
}

fn resembles_record(keys: &Keys, picked: &Picked<'_, '_>, text: &[u8], assembler: &Assembler<'_>) -> bool {
    match likeness(&content(text), assembler.size()) {
        _ if !keys.is_bare() && picked.values[Role::Puzzle].is_some() => true,
        Likeness::Unlike => false,
        Likeness::Scrap => is_cut_grid(&content(text), assembler.size()),
        // A sentence with a grid in it is a note.
        Likeness::Within => !text.starts_with(b"\"") || assembler.schema().puzzle().is_in_prose,
        Likeness::Part | Likeness::Near | Likeness::Grid => true,
    }
}
