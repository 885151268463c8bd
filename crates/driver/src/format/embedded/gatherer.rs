//! From values and frames to records.
//!
//! The values of a frame are kept until it ends. It then becomes one item of the frame around it: a list
//! of cells becomes a grid, and a frame with one puzzle becomes a record with its solution and its id. A
//! frame with several puzzles, or one that grows long, is a *collection*, whose items are passed on as they
//! come. So memory is bounded, and each byte is copied at most once for each level.

use std::mem;

use super::item::{Field, Frame, Item, Kind, Look, Name, NameSource, Span};
use super::roles::{Content, Evidence, Meaning, Setting, assign};
use crate::detect::{Fill, SAMPLE_ROWS, alternates, names};
use crate::format::places::{Entry, NO_GRID, PlaceId, Places, Shelf};
use crate::format::reader::MAX_RECORD;
use crate::plan::{Asked, Hints};
use crate::problem::{Problem, ProblemKind, Result, bail};
use crate::record::{Assembler, Role, Spelling, Value, cells, holds_grid, prose};
use crate::words::{decode, printable};

pub(super) const COMMENTS: &str = "comments";
const MAX_DEPTH: usize = 128;
/// A frame with more items is a collection. The cells of a 16×16 pair fit, with some other fields.
const MAX_ITEMS: usize = 600;
/// A frame with more items than this has no fields by position.
const MAX_TUPLE: usize = 32;
/// Of a frame without a record, this much text is kept. Any grid fits.
const LONGEST_FRAME_TEXT: usize = 16 << 10;

/// What has stood in one place.
#[derive(Clone, Copy, Default)]
struct Usage {
    meaning: Option<Meaning>,
    as_puzzle: u64,
    as_solution: u64,
    /// The frames there that held a record, and those of them that had a solution.
    records: u64,
    pairs: u64,
    is_listed_as_unchecked: bool,
}

/// What a trial on the sample has learnt of each place, so that a ruined first record misleads nothing.
#[derive(Default)]
pub(super) struct Memory {
    places: Option<Places>,
    usage: Vec<Usage>,
}

/// What a trial has found.
#[derive(Default)]
pub(super) struct Trial {
    pub puzzles: Vec<Vec<u8>>,
    /// Those of them that had a solution.
    pub pairs: usize,
    /// Those that are named as solutions, with no puzzle beside them.
    pub lone_solutions: usize,
    pub has_lists_of_solutions: bool,
    /// The grids that stood outside the syntax, or in its comments.
    pub strays: usize,
}

/// A frame that has not ended.
struct Open {
    frame: Frame,
    place: PlaceId,
    name: Vec<u8>,
    name_source: NameSource,
    line: u64,
    first_item: usize,
    first_byte: usize,
    is_collection: bool,
    /// Whether, in a collection, every other item is a solution.
    alternates: bool,
    is_chosen: bool,
}

pub(super) struct Gatherer<'g, 'a> {
    assembler: &'g mut Assembler<'a>,
    hints: &'g Hints,
    spelling: Spelling,
    places: Places,
    usage: Vec<Usage>,
    /// `None` once the whole input is read. A trial goes by names and content alone.
    trial: Option<Trial>,
    /// The first is the input itself.
    open: Vec<Open>,
    /// The items of all open frames, and their texts.
    items: Vec<Item>,
    bytes: Vec<u8>,
    evidence: Vec<Evidence>,
    records: u64,
}

impl<'g, 'a> Gatherer<'g, 'a> {
    pub fn new(
        memory: Memory,
        shelf: Option<Shelf>,
        hints: &'g Hints,
        assembler: &'g mut Assembler<'a>,
    ) -> Self {
        let (spelling, (open, items, bytes, evidence)) = (assembler.schema().spelling, Default::default());
        let places = memory.places.unwrap_or_else(|| Places::new(None)).again(shelf);
        let usage =
            memory.usage.into_iter().map(|usage| Usage { is_listed_as_unchecked: false, ..usage }).collect();
        let mut gatherer = Gatherer {
            assembler,
            hints,
            spelling,
            places,
            usage,
            trial: None,
            open,
            items,
            bytes,
            evidence,
            records: 0,
        };
        gatherer.push_frame(Frame::Block, PlaceId::TOP, Name::NONE, 1);
        gatherer
    }

    pub fn on_trial(hints: &'g Hints, assembler: &'g mut Assembler<'a>) -> Self {
        Gatherer { trial: Some(Trial::default()), ..Gatherer::new(Memory::default(), None, hints, assembler) }
    }

    pub fn spelling(&self) -> Spelling {
        self.spelling
    }

    /// Whether the scanner should go on.
    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.assembler.is_wanted()
            && self.trial.as_ref().is_none_or(|trial| trial.puzzles.len() < 4 * SAMPLE_ROWS[0])
    }

    pub fn enter(&mut self, frame: Frame, name: Name<'_>, line: u64) -> Result<()> {
        if self.open.len() > MAX_DEPTH {
            bail!("line {line}: the text is nested deeper than the limit of {MAX_DEPTH}");
        }
        let place = self.places.child(self.top().place, name.text);
        self.push_frame(frame, place, name, line);
        Ok(())
    }

    /// Ends the innermost frame.
    pub fn leave(&mut self) -> Result<()> {
        let content = if self.top().is_collection { Content::Collection } else { self.content() };
        let item = match content {
            Content::Collection => self.spill(true).map(|()| None)?,
            Content::Record { puzzle, solution } => Some(self.record(puzzle, solution)),
            Content::NoGrid if self.top().frame == Frame::Aside => None,
            Content::NoGrid => Some(self.collapse()),
        };
        let ended = self.open.pop().expect("scanners leave only the frames that they have entered");
        self.items.truncate(ended.first_item);
        let Some(item) = item else {
            self.bytes.truncate(ended.first_byte);
            return Ok(());
        };
        let name = self.keep(&ended.name);
        self.push(Item { name, name_source: ended.name_source, ..item })
    }

    #[inline]
    pub fn value(&mut self, name: Name<'_>, kind: Kind, text: &[u8], line: u64) -> Result<()> {
        let field = Field { kind, text: self.keep(text) };
        let item =
            Item { name: self.keep(name.text), name_source: name.source, line, field, ..Item::default() };
        self.push(item)
    }

    /// A string, which may have many grids on its lines.
    #[inline]
    pub fn text(&mut self, name: Name<'_>, text: &[u8], line: u64) -> Result<()> {
        if text.len() < 2 * self.spelling.size.cells() || !text.trim_ascii().contains(&b'\n') {
            return self.value(name, Kind::Text, text, line);
        }
        self.long_text(name, text, line)
    }

    /// A comment, or other text that is no value.
    pub fn remark(&mut self, name: &str, text: &[u8]) {
        if holds_grid(text, self.spelling.size) {
            self.assembler.leave_out(name, text);
            self.trial.iter_mut().for_each(|trial| trial.strays += usize::from(name != COMMENTS));
        }
    }

    pub fn into_trial(mut self) -> (Trial, Memory) {
        self.leave_all().ok();
        (self.trial.unwrap_or_default(), Memory { places: Some(self.places), usage: self.usage })
    }

    /// `scanned` says whether the text was read to its end.
    pub fn finish(mut self, scanned: Result<()>) -> Result<()> {
        if let Err(problem) = scanned.and_then(|()| self.leave_all()) {
            self.places.abandon(self.assembler);
            return Err(problem);
        }
        self.places.finish(self.hints.may_pair() && self.assembler.is_wanted(), self.assembler)?;
        let meanings = || self.usage.iter().filter_map(|usage| usage.meaning);
        for role in Role::all().filter(|&role| meanings().all(|meaning| meaning.asked != Some(role))) {
            if let Some(asked) = self.hints.columns[role].column() {
                bail!("{}: nothing in this input is called `{}`", role.flag(), printable(asked));
            }
        }
        if let Some(asked) =
            self.hints.id.column().filter(|_| meanings().all(|meaning| meaning.id_rank.is_none()))
        {
            bail!("--id-column: nothing in this input is called `{}`", printable(asked));
        }
        match self.records {
            0 => Err(Problem::new(ProblemKind::NoGrids, "no records: found no Sudoku grid in this text")),
            _ => Ok(()),
        }
    }

    fn leave_all(&mut self) -> Result<()> {
        (1..self.open.len()).try_for_each(|_| self.leave())
    }

    #[inline]
    fn top(&self) -> &Open {
        &self.open[self.open.len() - 1]
    }

    #[inline]
    fn keep(&mut self, text: &[u8]) -> Span {
        self.bytes.extend_from_slice(text);
        self.bytes.len() - text.len()..self.bytes.len()
    }

    fn push_frame(&mut self, frame: Frame, place: PlaceId, name: Name<'_>, line: u64) {
        let is_named =
            !name.text.is_empty() && self.meaning(place, name.text).asked == Some(self.hints.sought);
        self.open.push(Open {
            frame,
            place,
            name: name.text.to_vec(),
            name_source: name.source,
            line,
            first_item: self.items.len(),
            first_byte: self.bytes.len(),
            is_collection: self.open.is_empty(),
            alternates: false,
            is_chosen: is_named || self.open.last().is_some_and(|outer| outer.is_chosen),
        });
    }

    #[inline]
    fn push(&mut self, item: Item) -> Result<()> {
        self.items.push(item);
        let top = self.top();
        let is_long = self.items.len() - top.first_item > MAX_ITEMS
            || self.bytes.len() - top.first_byte > 2 * MAX_RECORD;
        if top.is_collection || is_long { self.spill(false) } else { Ok(()) }
    }

    #[cold]
    fn long_text(&mut self, name: Name<'_>, text: &[u8], first_line: u64) -> Result<()> {
        let spelling = self.spelling;
        let lines = || {
            (first_line..)
                .zip(text.split(|&byte| byte == b'\n').map(cells::trim))
                .filter(|(_, line)| !line.is_empty())
        };
        let are_grids =
            lines().filter(|(_, line)| Look::of(line, spelling) != Look::Other).count() * 2 > lines().count();
        let sightings = if are_grids { Vec::new() } else { prose::sightings(text, spelling) };
        if !are_grids && sightings.len() < 2 {
            return self.value(name, Kind::Text, text, first_line);
        }
        self.enter(Frame::Data, name, first_line)?;
        for (number, line) in lines().filter(|_| are_grids) {
            if cells::is_remark(line) {
                self.remark(COMMENTS, line)
            } else {
                self.value(Name::NONE, Kind::Text, line, number)?
            }
        }
        self.sighted(text, &sightings, first_line, |_| Name::NONE)?;
        self.leave()
    }

    /// Adds the grids that were sighted in some text. `name` finds a name in what stands before each.
    pub fn sighted<'t>(
        &mut self,
        text: &'t [u8],
        sightings: &[prose::Sighting],
        mut line: u64,
        name: impl Fn(&'t [u8]) -> Name<'t>,
    ) -> Result<()> {
        let (mut start, mut end) = (0, 0);
        for sighting in sightings {
            line += memchr::memchr_iter(b'\n', &text[start..sighting.span.start]).count() as u64;
            let written = &text[sighting.span.clone()];
            let needs_cells = sighting.is_whole && cells::grid(written, self.spelling).is_none();
            let name = name(&text[end.min(sighting.span.start)..sighting.span.start]);
            self.value(name, Kind::Text, if needs_cells { &sighting.cells } else { written }, line)?;
            (start, end) = (sighting.span.start, sighting.span.end);
        }
        Ok(())
    }

    #[inline]
    fn usage(&mut self, place: PlaceId) -> &mut Usage {
        // The places that are forgotten share the entry of the input itself, which no item has.
        let index = place.index().unwrap_or(0);
        self.usage.resize(self.usage.len().max(index + 1), Usage::default());
        if index == 0 {
            self.usage[0] = Usage::default();
        }
        &mut self.usage[index]
    }

    #[inline]
    fn meaning(&mut self, place: PlaceId, name: &[u8]) -> Meaning {
        let hints = self.hints;
        *self.usage(place).meaning.get_or_insert_with(|| Meaning::of(&decode(name), hints))
    }

    /// The place of an item as a field of the innermost frame, and what its name says.
    #[inline]
    fn field_place(&mut self, nth: usize) -> (PlaceId, Meaning) {
        let (top, bytes) = (self.top().place, mem::take(&mut self.bytes));
        let name = &bytes[self.items[self.top().first_item + nth].name.clone()];
        let place = if name.is_empty() {
            self.places.slot(top, nth.min(MAX_TUPLE) as u8)
        } else {
            self.places.child(top, name)
        };
        let meaning = self.meaning(place, name);
        self.bytes = bytes;
        (place, meaning)
    }

    #[inline]
    fn look(&self, item: &Item) -> Look {
        Look::of(&self.bytes[item.field.text.clone()], self.spelling)
    }

    /// What the innermost frame holds.
    fn content(&mut self) -> Content {
        let (first, place, is_block) =
            (self.top().first_item, self.top().place, self.top().frame == Frame::Block);
        let has_grid =
            self.items[first..].iter().any(|item| item.is_record || self.look(item) != Look::Other);
        let is_known = self.trial.is_none() && self.usage(place).records > 0;
        if !has_grid && (is_block || !is_known) {
            return Content::NoGrid;
        }
        self.evidence.clear();
        for nth in 0..self.items.len() - first {
            let (place, meaning) = self.field_place(nth);
            let usual = match *self.usage(place) {
                Usage { as_puzzle: 0, as_solution: 0, .. } => None,
                Usage { as_puzzle, as_solution, .. } => {
                    Some(if as_puzzle > as_solution { Role::Puzzle } else { Role::Solution })
                }
            };
            let item = &self.items[first + nth];
            self.evidence.push(Evidence {
                kind: item.field.kind,
                look: self.look(item),
                meaning,
                usual: usual.filter(|_| is_known),
                is_record: item.is_record,
                has_solution: item.solution.is_some(),
                is_named: !item.name.is_empty(),
            });
        }
        let is_listed = self.top().name_source == NameSource::Tag || self.open.len() > 2;
        match assign(
            &self.evidence,
            Setting { is_listed, is_named: self.top().name_source == NameSource::Key },
        ) {
            Content::Record { puzzle, solution }
                if is_block || self.has_siblings(puzzle.or(solution), solution) =>
            {
                Content::Collection
            }
            content => content,
        }
    }

    /// Whether the only grid of a frame stands among others of its kind, which are then ruined records.
    fn has_siblings(&mut self, grid: Option<usize>, solution: Option<usize>) -> bool {
        let (top, Some(grid)) = (self.top(), grid) else { return false };
        let (items, place) = (&self.items[top.first_item..], top.place);
        let others =
            || (0..items.len()).filter(|&nth| nth != grid && Some(nth) != solution).map(|nth| &items[nth]);
        if !items[grid].name.is_empty() {
            let name = |item: &Item| &self.bytes[item.name.clone()];
            let letters = |item: &Item| name(item).iter().filter(|byte| !byte.is_ascii_digit());
            return others().any(|other| !other.name.is_empty() && letters(other).eq(letters(&items[grid])));
        }
        let is_own_list = top.frame == Frame::Data
            && top.name_source == NameSource::Key
            && solution.is_none_or(|nth| nth == grid);
        let is_like = |other: &Item| {
            other.name.is_empty()
                && (is_own_list || (items[grid].is_record && other.field.kind == Kind::Frame))
        };
        if others().any(is_like) || items.len() > MAX_TUPLE && others().all(|other| other.name.is_empty()) {
            return true;
        }
        let list = self.places.child(place, b"");
        self.usage(place).records == 0 && self.places.has_records(list)
    }

    /// The innermost frame as one record.
    fn record(&mut self, puzzle: Option<usize>, solution: Option<usize>) -> Item {
        let (first, place, line) = (self.top().first_item, self.top().place, self.top().line);
        let is_trial = self.trial.is_some();
        let usage = self.usage(place);
        let is_pair_place = !is_trial && usage.pairs > 0 && usage.pairs * 2 >= usage.records;
        (usage.records, usage.pairs) =
            (usage.records + 1, usage.pairs + u64::from(puzzle.is_some() && solution.is_some()));
        self.trial.iter_mut().for_each(|trial| trial.lone_solutions += usize::from(puzzle.is_none()));
        // A solution alone may belong to a puzzle in another list, unless its neighbours have theirs.
        let (puzzle, solution) =
            if puzzle.is_none() && !is_pair_place { (solution, None) } else { (puzzle, solution) };

        let mut record = puzzle.map(|nth| self.items[first + nth].clone()).unwrap_or_default();
        (record.is_record, record.line) = (
            true,
            if record.is_record || self.top().name_source == NameSource::Key {
                record.line.max(line)
            } else {
                line
            },
        );
        if self.hints.columns[Role::Solution] != Asked::Off {
            let own = solution
                .map(|nth| self.items[first + nth].field.clone())
                .or(is_pair_place.then(Field::default));
            record.solution = record.solution.or(own);
        }
        let mut id_rank = if record.id.is_empty() { usize::MAX } else { 0 };
        for nth in 0..self.evidence.len() {
            let (Evidence { meaning, look, .. }, (place, _)) = (self.evidence[nth], self.field_place(nth));
            let field = self.items[first + nth].field.clone();
            if Some(nth) == puzzle {
                self.usage(place).as_puzzle += 1;
                record.is_chosen |= meaning.asked == Some(self.hints.sought);
            } else if Some(nth) == solution && self.hints.columns[Role::Solution] != Asked::Off {
                self.usage(place).as_solution += 1;
                record.is_chosen |= meaning.asked == Some(self.hints.sought);
            } else if meaning.is_clues
                && look == Look::Other
                && matches!(field.kind, Kind::Number | Kind::Text)
            {
                record.clues = Some(field);
            } else {
                if let Some(rank) = meaning.id_rank.filter(|&rank| rank < id_rank && field.kind != Kind::Null)
                {
                    (id_rank, record.id) = (rank, field.text.clone());
                }
                self.usage(place).as_solution += u64::from(Some(nth) == solution);
                self.leave_out(
                    place,
                    if look == Look::Other || Some(nth) == solution { 0..0 } else { field.text },
                );
            }
        }
        record
    }

    /// Lists a place as unchecked. A text that resembles a grid makes that a warning.
    fn leave_out(&mut self, place: PlaceId, text: Span) {
        if !mem::replace(&mut self.usage(place).is_listed_as_unchecked, true) || !text.is_empty() {
            self.assembler.leave_out(&self.places.name(place), &self.bytes[text]);
        }
    }

    /// The innermost frame, which has no grid among its items, as one value. It may be a grid itself.
    fn collapse(&mut self) -> Item {
        let Open { frame, first_item, first_byte, line, .. } = *self.top();
        let (items, bytes) = (&self.items[first_item..], &self.bytes);
        match items {
            [] if frame == Frame::Data => return Item { line, ..Item::default() },
            // It only wraps a value, as `Some(5)` does.
            [only] if frame == Frame::Arguments && only.name.is_empty() => return only.clone(),
            _ => {}
        }
        // Cells and rows have no name, or all have one. Other fields may stand beside them.
        let (name, text) =
            (|item: &Item| &bytes[item.name.clone()], |item: &Item| &bytes[item.field.text.clone()]);
        let letters = |item: &Item| name(item).iter().filter(|byte| !byte.is_ascii_digit());
        let middle = items.get(items.len() * 2 / 3).cloned().unwrap_or_default();
        let cells = || items.iter().filter(|item| letters(item).eq(letters(&middle)));
        let is_spaced =
            |item: &Item| item.field.kind == Kind::Text && text(item).trim_ascii().contains(&b' ');
        let gap = if cells().any(is_spaced) && !cells().any(|item| text(item).contains(&b',')) {
            b'\n'
        } else {
            b','
        };
        let mut list = vec![b'['];
        for item in cells() {
            list.extend_from_slice(if item.field.kind == Kind::Null { b"null" } else { text(item) });
            list.push(gap);
            list.truncate(LONGEST_FRAME_TEXT);
        }
        list.truncate(list.len().max(2) - 1);
        list.push(b']');

        let is_code = frame == Frame::Block
            || (frame == Frame::Arguments && items.iter().all(|item| item.field.kind == Kind::Word));
        let id = self.id_among_items().map(|id| self.bytes[id].to_vec()).unwrap_or_default();
        self.bytes.truncate(first_byte);
        let field = Field {
            kind: if is_code { Kind::Word } else { Kind::Frame },
            text: self.keep(if frame == Frame::Block { b"" } else { &list }),
        };
        Item { line, field, id: self.keep(&id), ..Item::default() }
    }

    fn id_among_items(&mut self) -> Option<Span> {
        let first = self.top().first_item;
        let is_data = self.top().frame != Frame::Block;
        let named =
            (0..self.items.len() - first).filter(|&nth| is_data && !self.items[first + nth].name.is_empty());
        let named: Vec<usize> = named.take(MAX_TUPLE).collect();
        let (_, nth) =
            named.into_iter().filter_map(|nth| Some((self.field_place(nth).1.id_rank?, nth))).min()?;
        Some(self.items[first + nth].field.text.clone())
    }

    /// Makes a collection of every open frame, and passes on their items in order.
    fn spill(&mut self, is_ending: bool) -> Result<()> {
        let (mut items, bytes) = (mem::take(&mut self.items), mem::take(&mut self.bytes));
        let mut waiting = None;
        // The frames around a collection are collections already, and have no items.
        let outermost = self.open.iter().rposition(|open| open.is_collection).unwrap_or(0);
        for depth in outermost..self.open.len() {
            let is_top = depth + 1 == self.open.len();
            let end = self.open.get(depth + 1).map_or(items.len(), |inner| inner.first_item);
            let own = &mut items[mem::take(&mut self.open[depth].first_item)..end];
            self.open[depth].first_byte = 0;
            if !mem::replace(&mut self.open[depth].is_collection, true) {
                self.start_collection(depth, own, &bytes);
            }
            for pair in own.chunks_mut(if self.open[depth].alternates { 2 } else { 1 }) {
                match pair {
                    [puzzle, solution] => puzzle.solution = Some(mem::take(&mut solution.field)),
                    [puzzle] if self.open[depth].alternates && is_top && !is_ending => {
                        waiting = Some(mem::take(puzzle));
                        continue;
                    }
                    [puzzle] if self.open[depth].alternates => puzzle.solution = Some(Field::default()),
                    _ => {}
                }
                self.pass_on(depth, &pair[0], &bytes)?;
            }
        }
        (self.items, self.bytes) = (items, bytes);
        self.items.clear();
        self.bytes.truncate(if waiting.is_some() { usize::MAX } else { 0 });
        self.items.extend(waiting);
        Ok(())
    }

    fn start_collection(&mut self, depth: usize, items: &[Item], bytes: &[u8]) {
        let text = |item: &Item| &bytes[item.field.text.clone()];
        let are_bare = items.iter().all(|item| item.name.is_empty() && item.solution.is_none());
        let is_list = are_bare && self.open[depth].frame != Frame::Block;
        self.open[depth].alternates = is_list
            && self.hints.may_pair()
            && alternates(items.iter().map(|item| Fill::of_text(text(item), self.spelling)));
        // Many grids in one flat list cannot be told apart.
        if is_list
            && items.len() > MAX_ITEMS
            && items.iter().all(|item| text(item).len() <= self.spelling.size.side())
        {
            let name = self.places.name(self.open[depth].place);
            self.remark(&name, &items.iter().map(text).collect::<Vec<_>>().join(&b','));
        }
    }

    /// Makes a record of an item in a collection, if it resembles one or its place holds records.
    #[inline]
    fn pass_on(&mut self, depth: usize, item: &Item, bytes: &[u8]) -> Result<()> {
        let Open { frame, place: outer, is_chosen, .. } = self.open[depth];
        let (name, text, spelling) =
            (&bytes[item.name.clone()], &bytes[item.field.text.clone()], self.spelling);
        let place = self.places.child(outer, name);
        let meaning = self.meaning(place, name);
        let is_key_an_id =
            item.name_source == NameSource::Key && !meaning.is_role && self.hints.id == Asked::Nothing;
        let id = if item.id.is_empty() && is_key_an_id { name } else { &bytes[item.id.clone()] };
        // Code uses a variable or a function for many things, and passes other arguments beside grids.
        let is_in_place = match (frame, item.field.kind) {
            (Frame::Block, kind) => {
                meaning.is_numbered && item.name_source == NameSource::Key && kind != Kind::Word
            }
            (Frame::Data, kind) => kind != Kind::Word || !text.starts_with(b"..."),
            (_, kind) => !matches!(kind, Kind::Word | Kind::Number),
        };
        if !(is_in_place && self.places.has_records(place)) {
            let look = if item.is_record { Look::Grid(Fill::Open) } else { Look::of(text, spelling) };
            let is_note = look == Look::Prose
                && (frame == Frame::Block || !name.is_empty())
                && !names::PUZZLE.is_in(&decode(name));
            if is_note {
                self.assembler.leave_out(&self.places.name(place), text);
            }
            if look == Look::Other || is_note {
                is_in_place.then(|| self.places.hold(place, item.line, id, text));
                return Ok(());
            }
        }
        let is_wanted = is_chosen || item.is_chosen || meaning.asked == Some(self.hints.sought);
        if !is_wanted && self.hints.columns[self.hints.sought].column().is_some() && meaning.asked.is_none() {
            self.assembler.leave_out(&self.places.name(place), b"");
            return Ok(());
        }
        if !self.places.has_records(place) {
            self.places.admit(place, self.assembler)?;
        }
        self.add_record(place, id, item, bytes)
    }

    #[inline]
    fn add_record(&mut self, place: PlaceId, id: &[u8], item: &Item, bytes: &[u8]) -> Result<()> {
        let spelling = self.spelling;
        let main =
            item.solution.as_ref().filter(|_| self.hints.sought == Role::Solution).unwrap_or(&item.field);
        let text = &bytes[main.text.clone()];
        let is_hollow = main.kind == Kind::Frame && !item.is_record && text.len() * 2 < spelling.size.cells();
        let mut entry = Entry::new(
            item.line,
            id,
            if is_hollow { Value::Unusable(NO_GRID, text) } else { main.value(bytes, spelling) },
        );
        entry.values[Role::Clues] =
            item.clues.as_ref().map_or(Value::MISSING, |clues| Value::Text(&bytes[clues.text.clone()]));
        match &item.solution {
            Some(solution) => entry.require(solution.value(bytes, spelling)),
            None => self.places.count(place, || Fill::of_text(text, spelling)),
        }
        if let Some(trial) = &mut self.trial {
            trial.puzzles.push(text.to_vec());
            trial.pairs += usize::from(item.solution.is_some());
            trial.has_lists_of_solutions |=
                trial.puzzles.len() > 1 && names::SOLUTION.is_anywhere_in(&self.places.name(place));
        }
        self.records += 1;
        self.places.add(place, entry, self.assembler)
    }
}
