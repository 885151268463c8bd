//! Which items of a collection are records. Those go to the assembler, and the rest is accounted for.

use std::mem;

use sudoku_audit_core::Size;

use super::item::{Frame, Item, Look, NameSource, OpenFrame, ValueKind, is_words};
use super::ledger::{Ledger, TrialResult};
use super::roles::Meaning;
use crate::format::places::{Entry, NO_GRID, PlaceId, statement_of_name};
use crate::gap::Gap;
use crate::hints::Asked;
use crate::infer::{Fill, SAMPLE_ROWS, names};
use crate::majority;
use crate::problem::{Problem, ProblemKind, Result, bail};
use crate::record::{Anchors, Assembler, Role, Spelling, Value, cells, holds_grid, maps, shape};
use crate::stated::{Stated, Statement, Topic};

pub(super) const COMMENTS: &str = "comments";
pub(super) const OUTSIDE: &str = "text outside any value";
/// A trial stops after this many records, which is more than a frame keeps before it passes any on.
const TRIED_RECORDS: usize = 4 * SAMPLE_ROWS[0];

pub(super) struct Collector<'c, 'a> {
    pub assembler: &'c mut Assembler<'a>,
    pub spelling: Spelling,
    pub ledger: Ledger,
    pub trial: TrialResult,
    records: u64,
}

impl<'c, 'a> Collector<'c, 'a> {
    pub fn new(ledger: Ledger, assembler: &'c mut Assembler<'a>) -> Self {
        Collector {
            spelling: assembler.schema().spelling,
            assembler,
            ledger,
            trial: TrialResult::default(),
            records: 0,
        }
    }

    #[inline]
    pub fn is_wanted(&self) -> bool {
        self.assembler.is_wanted() && self.trial.puzzles.len() < TRIED_RECORDS
    }

    /// Shows a trial a value, which may be a grid of another size.
    #[inline]
    pub fn notice(&mut self, text: &[u8]) {
        if !self.ledger.is_informed
            && text.len() >= Size::Four.cells()
            && self.trial.sizes.len() < TRIED_RECORDS
            && !is_words(text)
        {
            self.trial.sizes.extend(
                cells::any_grid(text).map(|grid| grid.size()).filter(|&size| size != self.spelling.size),
            );
        }
    }

    pub fn has_records(&self) -> bool {
        self.records > 0
    }

    /// Text that is no value. A grid in it is a gap.
    pub fn remark(&mut self, name: &str, text: &[u8]) {
        match name {
            _ if !holds_grid(text, self.spelling.size) => {}
            COMMENTS => self.assembler.report(Gap::CommentedGrid),
            _ => {
                self.assembler.leave_out(name, text);
                self.trial.strays += usize::from(name == OUTSIDE);
            }
        }
    }

    /// A comment or a paragraph. Its rules hold for the whole input if it `opens` that. Elsewhere it may be meant for
    /// any of the records.
    pub fn read_words(&mut self, text: &[u8], opens: bool) {
        let (ignored, packs) = (&self.assembler.schema().ignored, &mut self.ledger.places.packs);
        for line in text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
            match Statement::of_title(line) {
                Statement::NOTHING => {}
                statement if opens || statement.stated.is_unchecked() => {
                    let stated = self.assembler.left_out().take_words(line, statement, ignored);
                    packs.state_in_words(stated, self.assembler);
                }
                statement
                    if statement.stated.variant() == packs.stated().variant()
                        && !statement.stated.has(Stated::JIGSAW) => {}
                // The whole input has a variant, and this says that some records have none.
                statement if statement.stated.is_classic() => {
                    self.assembler.left_out().take_words(line, Statement::UNKNOWN, ignored);
                }
                statement => self.assembler.left_out().leave_unplaced(line, statement, ignored),
            }
        }
    }

    /// Lists a place as unchecked. A text that resembles a grid makes that a gap.
    #[inline]
    pub fn leave_out(&mut self, place: PlaceId, text: &[u8]) {
        if !mem::replace(&mut self.ledger.usage(place).is_listed_as_unchecked, true) || !text.is_empty() {
            self.assembler.leave_out(&self.ledger.places.name(place), text);
        }
    }

    /// The rules that an item without a role states, in a frame that is one record or holds none.
    #[inline]
    pub fn read_field(
        &mut self,
        frame: Frame,
        (place, meaning): (PlaceId, Meaning),
        item: &Item,
        bytes: &[u8],
    ) -> Stated {
        // A field of a tuple has no name, and may still be `'killer'` or `Variant.KILLER`.
        let is_label = item.name.is_empty()
            && matches!(item.field.kind, ValueKind::Text | ValueKind::Word)
            && meaning.topic == Topic::Unknown;
        if !is_label && !is_worth_reading(frame, meaning.topic, item, bytes) {
            return item.stated;
        }
        let (name, ignored) = (self.ledger.places.name(place), &self.assembler.schema().ignored);
        item.stated | self.assembler.left_out().read_field(&name, meaning.topic, item.text(bytes), ignored)
    }

    /// The same for an item of a collection, whose rules and counts hold for the records beside it.
    #[inline]
    fn read_beside_records(
        &mut self,
        frame: Frame,
        (place, meaning): (PlaceId, Meaning),
        item: &Item,
        bytes: &[u8],
    ) {
        let count = item.rare.as_ref().and_then(|rare| rare.count.clone());
        let is_read = is_worth_reading(frame, meaning.topic, item, bytes);
        if is_read || count.is_some() || item.stated != Stated::NOTHING {
            let (name, packs) = (self.ledger.places.name(place), &mut self.ledger.places.packs);
            count.into_iter().for_each(|count| packs.announce(count));
            if is_read {
                packs.read(&name, meaning.topic, item.text(bytes), self.assembler);
            }
            if item.stated != Stated::NOTHING {
                packs.state(&name, item.stated, self.assembler);
            }
        }
        if meaning.is_plural && item.field.kind == ValueKind::Null {
            self.ledger.places.packs.note_empty_list();
        }
    }

    /// Makes a record of an item, if it resembles one or its place holds records.
    #[inline]
    pub fn take(&mut self, outer: &OpenFrame, item: &Item, bytes: &[u8]) -> Result<()> {
        let (name, text) = (item.name(bytes), item.text(bytes));
        let (place, meaning) = self.ledger.member(outer.place, name);
        let is_key_an_id =
            item.name_source == NameSource::Key && !meaning.is_role && self.ledger.hints.id == Asked::Nothing;
        let id = if item.id.is_empty() && is_key_an_id { name } else { &bytes[item.id.clone()] };
        let is_in_place = is_in_place(outer, item, meaning, text);
        if !(item.is_record || (is_in_place && self.ledger.places.has_records(place))) {
            let look = item.look(bytes, self.spelling);
            if meaning.is_regions || !matches!(look, Look::Grid(_)) {
                self.read_beside_records(outer.frame, (place, meaning), item, bytes);
            }
            match look {
                _ if meaning.is_regions && maps::labels_of_any_size(text).is_some() => {
                    self.leave_out(place, b"");
                    return Ok(());
                }
                Look::Grid(_) => {}
                Look::Prose if meaning.is_puzzle || (name.is_empty() && outer.frame != Frame::Block) => {}
                Look::Prose => {
                    self.leave_out(place, text);
                    return Ok(());
                }
                look if self.is_remnant(outer, item, (place, meaning), look) => {}
                Look::Cells | Look::Other => {
                    is_in_place.then(|| self.ledger.places.hold(place, item.line, item.anchor, id, text));
                    return Ok(());
                }
            }
        }
        let hints = &self.ledger.hints;
        // An option picks one list of several. A layout only names the key that all records have.
        if hints.columns[hints.sought].column().is_some()
            && !hints.pins_puzzles()
            && !(outer.is_chosen || item.is_chosen || meaning.asked.is_some())
        {
            self.leave_out(place, b"");
            return Ok(());
        }
        if !self.ledger.places.has_records(place) {
            self.ledger.places.admit(place, self.assembler)?;
        }
        self.ledger.usage(outer.place).members += 1;
        self.ledger.usage(place).as_member += 1;
        self.add(place, id, item, bytes)
    }

    /// Whether a value that hardly resembles a grid is what is left of one, by its name and its neighbours.
    fn is_remnant(
        &mut self,
        outer: &OpenFrame,
        item: &Item,
        (place, meaning): (PlaceId, Meaning),
        look: Look,
    ) -> bool {
        let members = if self.ledger.is_informed { self.ledger.usage(outer.place).members } else { 0 };
        let is_among_grids =
            outer.frame != Frame::Block && members > 1 && item.name_source == NameSource::Key;
        // Such as one of the strings that a function returns.
        let is_usually_grid = self.ledger.is_informed
            && self.ledger.usage(place).as_member > 1
            && (item.name.is_empty() || meaning.mentions_grids);
        match item.field.kind {
            _ if look == Look::Cells => {
                let is_named = meaning.mentions_grids || outer.is_plural;
                (is_among_grids && meaning.id_rank.is_none())
                    || is_named
                    || self.ledger.places.has_records(place)
            }
            ValueKind::Text | ValueKind::Null if item.field.text.is_empty() => {
                is_among_grids && !item.name.is_empty()
            }
            ValueKind::Text if is_usually_grid => true,
            ValueKind::Text | ValueKind::Strings => meaning.is_answers && self.ledger.has_members(),
            _ => false,
        }
    }

    #[inline]
    fn add(&mut self, place: PlaceId, id: &[u8], item: &Item, bytes: &[u8]) -> Result<()> {
        let (spelling, places) = (self.spelling, &mut self.ledger.places);
        let main = item
            .solution
            .as_ref()
            .filter(|_| self.ledger.hints.sought == Role::Solution)
            .unwrap_or(&item.field);
        let text = &bytes[main.text.clone()];
        let is_hollow = matches!(main.kind, ValueKind::Frame | ValueKind::Strings)
            && !item.is_record
            && !majority::is_at_least_half(text.len(), spelling.size.cells());
        let [solution, clues] =
            [&item.solution, &item.clues].map(|field| field.as_ref().map_or(0, |field| field.anchor));
        let mut entry = Entry::new(
            item.line,
            Anchors { record: item.anchor, partner: solution, puzzle: main.anchor, solution, clues },
            id,
            if is_hollow { Value::Unusable(NO_GRID, text) } else { main.value(bytes, spelling) },
        );
        entry.fields = item.rare.as_ref().map_or(b"", |rare| &rare.fields);
        entry.stated = item.stated;
        if !item.name.is_empty() {
            let (name, ignored) = (item.name(bytes), &self.assembler.schema().ignored);
            let statement = statement_of_name(name, self.assembler);
            entry.stated |= self.assembler.left_out().take_words(name, statement, ignored);
        }
        entry.values[Role::Clues] =
            item.clues.as_ref().map_or(Value::MISSING, |clues| Value::Text(&bytes[clues.text.clone()]));
        let tags = Role::TAGS.into_iter().zip(item.tags.iter().flat_map(|tags| tags.iter()));
        for (role, text) in tags.filter(|(_, text)| !text.is_empty()) {
            entry.values[role] = Value::Text(&bytes[text.clone()]);
            self.trial.has_tag[role] = true;
        }
        match &item.solution {
            Some(solution) => entry.require(solution.value(bytes, spelling)),
            None => places.count(place, || Fill::of_text(text, spelling)),
        }
        if !self.ledger.is_informed {
            let is_named = || item.is_lone_solution || names::SOLUTION.is_anywhere_in(&places.name(place));
            self.trial.puzzles.push(text.to_vec());
            self.trial.places[Role::Puzzle]
                .extend((Fill::of_text(text, spelling) != Fill::Ruined).then_some(item.field.place));
            self.trial.places[Role::Solution].extend(item.solution.as_ref().map(|field| field.place));
            for role in [Role::Size, Role::Boxes] {
                let Value::Text(stored) = entry.values[role] else { continue };
                let size = cells::any_grid(text).map_or(spelling.size, |grid| grid.size());
                self.trial.fitting[role] += usize::from(shape::fits(role, stored, size));
            }
            self.trial.has_ids |= !id.is_empty();
            self.trial.pairs += usize::from(item.solution.is_some());
            self.trial.lone_solutions += usize::from(item.solution.is_none() && is_named());
        }
        self.records += 1;
        places.add(place, &mut entry, self.assembler)
    }

    /// `scanned` says whether the text was read to its end.
    pub fn finish(mut self, scanned: Result<()>) -> Result<()> {
        let Ledger { places, hints, .. } = &mut self.ledger;
        scanned.inspect_err(|_| places.abandon(self.assembler))?;
        places.finish(hints.may_pair() && self.assembler.is_wanted(), self.assembler)?;
        self.ledger.ensure_options_met()?;
        let is_unmet =
            |&role: &Role| self.ledger.hints.columns[role].column().is_some() && !self.trial.has_tag[role];
        if let Some(role) = Role::TAGS.into_iter().find(is_unmet).filter(|_| self.records > 0) {
            bail!("{}: that is no field of any record. It must be a field of each", role.flag());
        }
        match self.records {
            0 => Err(Problem::new(ProblemKind::NoGrids, "no records: found no Sudoku grid in this text")),
            _ => Ok(()),
        }
    }
}

/// Whether a value may state rules or a count. Among statements of code, `rules`, `type` and `count` may be anything,
/// so there it takes a name or a value that can mean nothing else.
#[inline]
fn is_worth_reading(frame: Frame, topic: Topic, item: &Item, bytes: &[u8]) -> bool {
    let (kind, text) = (item.field.kind, item.text(bytes));
    match topic {
        _ if item.has_keys || text.is_empty() => false,
        // Such as an id, which most records have.
        Topic::Unknown if text.iter().all(u8::is_ascii_digit) => false,
        Topic::Unknown => {
            !item.name.is_empty()
                && (kind == ValueKind::Frame || (kind == ValueKind::Text && frame != Frame::Block))
        }
        _ if frame != Frame::Block => true,
        Topic::Constraint(_) | Topic::Regions => {
            kind != ValueKind::Word || text.eq_ignore_ascii_case(b"true")
        }
        Topic::Flag(_) => text.eq_ignore_ascii_case(b"true"),
        Topic::Words(_) => {
            kind == ValueKind::Text && !Statement::of_field("", topic, text).stated.has(Stated::UNKNOWN)
        }
        Topic::Count { is_sure } => is_sure,
        _ => false,
    }
}

/// Whether a value is a record if others in its place are. Code uses one variable for many things, and
/// passes other arguments beside grids.
#[inline]
fn is_in_place(outer: &OpenFrame, item: &Item, meaning: Meaning, text: &[u8]) -> bool {
    let frame = if outer.frame == Frame::Arguments && outer.is_plural { Frame::Data } else { outer.frame };
    match (frame, item.field.kind) {
        (Frame::Block, kind) => {
            meaning.is_numbered && item.name_source == NameSource::Key && kind != ValueKind::Word
        }
        (Frame::Data, kind) => kind != ValueKind::Word || !text.starts_with(b"..."),
        (_, kind) => !matches!(kind, ValueKind::Word | ValueKind::Number),
    }
}
