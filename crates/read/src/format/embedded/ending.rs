//! What becomes of a frame that ends before it is known to be a collection: a record, or one value.

use super::collector::Collector;
use super::item::{Field, Frame, Item, Look, NameSource, OpenFrame, Span, ValueKind};
use super::ledger::{Ledger, MAX_TUPLE};
use super::roles::{Evidence, FrameContent, Meaning, Setting, assign};
use crate::format::places::{Count, PlaceId, statement_of_name};
use crate::gap::Gap;
use crate::hints::Asked;
use crate::infer::Fill;
use crate::layout::StoredSolutions;
use crate::majority;
use crate::record::{Expectation, FurtherField, Role, cells, shows_grid};
use crate::stated::{Stated, Statement, Topic, are_keys_of_cage};

/// Of a frame without a record, this much text is kept. Any grid fits.
const LONGEST_TEXT: usize = 16 << 10;
/// No grid is nested more deeply, so the text of deeper frames is not kept.
const DEEPEST_GRID: u8 = 8;

pub(super) struct EndedFrame<'a> {
    pub open: &'a OpenFrame,
    pub items: &'a [Item],
    pub bytes: &'a [u8],
    /// Whether it is inside another frame, not counting the input itself.
    pub is_nested: bool,
}

impl EndedFrame<'_> {
    /// What the frame holds. If that is a record, `evidence` is left with an entry for each item.
    pub fn content(&self, evidence: &mut Vec<Evidence>, collector: &mut Collector<'_, '_>) -> FrameContent {
        let (&OpenFrame { frame, place, name_source, .. }, ledger) = (self.open, &mut collector.ledger);
        let look = |item: &Item| item.look(self.bytes, collector.spelling);
        let is_known = ledger.is_informed && frame != Frame::Block && ledger.usage(place).records > 0;
        // A layout says that whatever has this key is a record, even where a whole list is ruined.
        let is_pinned = frame != Frame::Block
            && ledger.hints.pins_puzzles()
            && self
                .items
                .iter()
                .any(|item| ledger.member(place, item.name(self.bytes)).1.asked == Some(Role::Puzzle));
        if !is_known
            && !is_pinned
            && self.items.iter().all(|item| !item.is_record && look(item) == Look::Other)
        {
            let is_ruined_list =
                self.is_list_of_strings() && ledger.is_informed && ledger.usage(place).members > 0;
            return if is_ruined_list { FrameContent::Collection } else { FrameContent::NoGrid };
        }
        evidence.clear();
        evidence.extend(self.items.iter().enumerate().map(|(nth, item)| {
            let (place, meaning) = ledger.field(place, item.name(self.bytes), nth);
            let usual = ledger.usage(place).usual_role().filter(|_| is_known);
            let (is_record, has_solution, is_named) =
                (item.is_record, item.solution.is_some(), !item.name.is_empty());
            let tag = meaning.tag_of(item.name(self.bytes), item.text(self.bytes));
            Evidence {
                place,
                kind: item.field.kind,
                // A map looks like a solved grid.
                look: if tag == Some(Role::Regions) { Look::Other } else { look(item) },
                tag,
                meaning,
                usual,
                is_record,
                has_solution,
                is_named,
            }
        }));
        // Beside its solution, a puzzle may have so few blanks that it looks solved.
        if let ([first, second], [puzzle, solution]) = (&mut evidence[..], self.items)
            && [first.look, second.look] == [Look::Grid(Fill::Solved); 2]
            && name_source != NameSource::Key
        {
            let has_blanks = |item: &Item| {
                cells::grid(item.text(self.bytes), collector.spelling).is_some_and(|grid| !grid.is_complete())
            };
            if has_blanks(puzzle) && !has_blanks(solution) {
                first.look = Look::Grid(Fill::Open);
            }
        }
        let is_named = name_source == NameSource::Key;
        match assign(evidence, Setting { is_listed: self.is_nested || !is_named, is_named }) {
            FrameContent::Record { .. } if frame == Frame::Block => FrameContent::Collection,
            // In a map of puzzles, the keys name records and not fields.
            FrameContent::Record { puzzle: Some(nth), .. }
                if self.open.is_plural && evidence[nth].is_named && !evidence[nth].meaning.is_role =>
            {
                FrameContent::Collection
            }
            FrameContent::Record { puzzle, solution } if self.has_siblings([puzzle, solution], ledger) => {
                FrameContent::Collection
            }
            FrameContent::NoGrid if self.open.is_plural && self.is_list_of_strings() => {
                FrameContent::Collection
            }
            content => content,
        }
    }

    fn is_list_of_strings(&self) -> bool {
        (self.open.frame == Frame::Data || (self.open.frame == Frame::Arguments && self.open.is_plural))
            && self
                .items
                .first()
                .is_some_and(|item| item.name.is_empty() && item.field.kind == ValueKind::Text)
    }

    /// Whether its only grid stands among others of its kind, which are then ruined records.
    fn has_siblings(&self, grids: [Option<usize>; 2], ledger: &mut Ledger) -> bool {
        let Some(grid) = grids[0].or(grids[1]).map(|nth| &self.items[nth]) else { return false };
        let mut others = self
            .items
            .iter()
            .enumerate()
            .filter(|&(nth, _)| !grids.contains(&Some(nth)))
            .map(|(_, item)| item);
        if !grid.name.is_empty() {
            return others.any(|other| !other.name.is_empty() && other.is_named_like(grid, self.bytes));
        }
        let is_own_list = self.open.frame == Frame::Data
            && self.open.name_source == NameSource::Key
            && grids.contains(&None);
        let is_list = is_own_list || self.items.len() > MAX_TUPLE;
        let (list, _) = ledger.member(self.open.place, b"");
        others.any(|other| {
            other.name.is_empty()
                && (is_list
                    || (grid.is_record && matches!(other.field.kind, ValueKind::Frame | ValueKind::Strings)))
        }) || (ledger.usage(self.open.place).records == 0 && ledger.places.has_records(list))
    }

    /// The frame as one record. `puzzle` and `solution` are indices of its items.
    pub fn record(
        &self,
        puzzle: Option<usize>,
        solution: Option<usize>,
        evidence: &[Evidence],
        collector: &mut Collector<'_, '_>,
    ) -> Item {
        let ledger = &mut collector.ledger;
        let (sought, reads_solutions) =
            (ledger.hints.sought, ledger.hints.columns[Role::Solution] != Asked::Off);
        let (is_informed, is_required) =
            (ledger.is_informed, ledger.hints.stored_solutions() == Some(StoredSolutions::Required));
        let usage = ledger.usage(self.open.place);
        let is_group = !self.is_nested || usage.members > 0;
        usage.records += 1;
        usage.has_solutions |= !is_informed && puzzle.is_some() && solution.is_some();
        let is_innermost = puzzle.is_none_or(|nth| !self.items[nth].is_record);
        let needs_both = is_informed && (usage.has_solutions || (is_required && is_innermost));
        // A solution alone may belong to a puzzle in another list, unless its neighbours have theirs.
        let is_lone_solution = puzzle.is_none() && !needs_both;
        let (puzzle, solution) = if is_lone_solution { (solution, None) } else { (puzzle, solution) };
        puzzle.inspect(|&nth| ledger.usage(evidence[nth].place).as_puzzle += 1);
        solution.inspect(|&nth| ledger.usage(evidence[nth].place).as_solution += 1);

        let mut record = puzzle.map(|nth| self.items[nth].clone()).unwrap_or_default();
        if let Some(nth) = puzzle.filter(|_| !record.is_record) {
            record.field.place = evidence[nth].place;
        }
        // What has a name of its own, such as a section, may start far above its grid.
        let starts_here = !record.is_record && self.open.name_source == NameSource::Tag;
        record.line = if starts_here || puzzle.is_none() { self.open.line } else { record.line };
        // A group that has only one record is no part of it.
        record.anchor = if is_group && (record.is_record || !self.is_nested) && puzzle.is_some() {
            record.anchor
        } else {
            self.open.anchor
        };
        (record.is_record, record.known_look) = (true, puzzle.map(|nth| evidence[nth].look));
        record.is_lone_solution |= is_lone_solution;
        let stored = solution
            .map(|nth| Field { place: evidence[nth].place, ..self.items[nth].field.clone() })
            .or(needs_both.then(Field::default));
        record.solution = record.solution.or(stored.filter(|_| reads_solutions));
        if record.id.is_empty() {
            record.id = self.id(|nth| evidence[nth].meaning.id_rank);
        }
        for (nth, (item, &Evidence { place, meaning, look, tag, .. })) in
            self.items.iter().zip(evidence).enumerate()
        {
            if Some(nth) == puzzle || (Some(nth) == solution && reads_solutions) {
                record.is_chosen |= meaning.asked == Some(sought);
            } else if let Some(tag) = Role::TAGS.iter().position(|&role| tag == Some(role) && !item.has_keys)
            {
                record.tags.get_or_insert_default()[tag] = item.field.text.clone();
            } else if meaning.is_clues
                && look == Look::Other
                && matches!(item.field.kind, ValueKind::Number | ValueKind::Text)
            {
                record.clues = Some(item.field.clone());
            } else if Some(nth) == solution {
                collector.leave_out(place, b"");
            } else {
                self.add_further(&mut record, item, &evidence[nth], collector);
            }
        }
        // A list with one record in it has become that record, and a count beside the list is not the record's own.
        if puzzle.is_some_and(|nth| evidence[nth].meaning.is_plural && self.items[nth].is_record) {
            let counts = self.items.iter().zip(evidence).filter_map(|(item, own)| {
                let nested = item.rare.as_ref().and_then(|rare| rare.count.clone());
                nested.or_else(|| self.count(item, (own.place, own.meaning), &collector.ledger))
            });
            for (name, stated) in counts.filter(|&(_, stated)| stated != 1).collect::<Vec<_>>() {
                collector.assembler.report(Gap::Miscount { name, stated, found: 1 });
            }
        }
        // The name of that list may state rules.
        if let Some(name) = puzzle.map(|nth| self.items[nth].name(self.bytes)).filter(|name| !name.is_empty())
        {
            let (statement, ignored) =
                (statement_of_name(name, collector.assembler), &collector.assembler.schema().ignored);
            record.stated |= collector.assembler.left_out().take_words(name, statement, ignored);
        }
        record
    }

    /// Gives a record the rules that one of its fields states, and the field itself if it is to be compared.
    fn add_further(
        &self,
        record: &mut Item,
        item: &Item,
        evidence: &Evidence,
        collector: &mut Collector<'_, '_>,
    ) {
        let &Evidence { place, meaning, look, .. } = evidence;
        record.stated |= collector.read_field(self.open.frame, (place, meaning), item, self.bytes);
        let (text, spelling, usage) =
            (item.text(self.bytes), collector.spelling, *collector.ledger.usage(place));
        if !collector.ledger.is_informed && !item.name.is_empty() {
            let is_rival = meaning.is_surely_puzzle && look == Look::Grid(Fill::Open);
            let usage = collector.ledger.usage(place);
            usage.is_other_field = true;
            usage.rival_of = usage.rival_of.or(is_rival.then_some(record.field.place));
        }
        let is_copy = collector.ledger.is_informed
            && majority::is_most(usage.as_copy, usage.as_further)
            && meaning.topic != Topic::Reply;
        if !is_copy {
            collector.leave_out(place, b"");
        }
        let is_mask =
            || matches!(look, Look::Grid(_)) && !text.iter().any(|byte| matches!(byte, b'2'..=b'9' | b'.'));
        if text.is_empty() || !(is_copy || shows_grid(text, spelling)) {
            return;
        }
        let name = collector.ledger.places.name(place);
        if is_mask() && !is_copy {
            return collector.assembler.report(Gap::GivenCells { name, is_sure: false });
        }
        let expectation = Expectation { is_copy, is_minlex: meaning.topic == Topic::Minlex };
        let field = FurtherField { name: name.as_bytes(), text, expectation };
        field.write(&mut record.rare.get_or_insert_default().fields);
        if !collector.ledger.is_informed {
            let puzzle = cells::grid(record.text(self.bytes), spelling);
            let usage = collector.ledger.usage(place);
            usage.as_further += 1;
            usage.as_copy += u64::from(
                puzzle.is_some_and(|puzzle| field.difference(spelling, &puzzle, |_| true).is_none()),
            );
        }
    }

    fn count(&self, item: &Item, (place, meaning): (PlaceId, Meaning), ledger: &Ledger) -> Option<Count> {
        let count = cells::whole_number(item.text(self.bytes))
            .filter(|_| matches!(meaning.topic, Topic::Count { .. }))?;
        Some((ledger.places.name(place), count))
    }

    /// What the keys of a frame without grids state, for whatever records stand around it.
    /// `frame` is a block if this frame stands among statements of code, and is part of no data.
    pub fn description(&self, frame: Frame, collector: &mut Collector<'_, '_>) -> Item {
        let has_keys = self
            .items
            .iter()
            .any(|item| item.has_keys || (!item.name.is_empty() && item.name_source == NameSource::Key));
        let mut all = Item { has_keys, ..Item::default() };
        if self.items.iter().all(|item| item.name.is_empty() && item.stated == Stated::NOTHING) {
            return all;
        }
        let is_metadata = collector.ledger.usage(self.open.place).topic() == Topic::Metadata;
        for item in self.items {
            all.stated |= item.stated;
            if item.name.is_empty() {
                continue;
            }
            let member @ (_, meaning) = collector.ledger.member(self.open.place, item.name(self.bytes));
            if is_metadata || meaning.topic != Topic::Unknown || item.field.kind == ValueKind::Frame {
                all.stated |= collector.read_field(
                    if is_metadata { self.open.frame } else { frame },
                    member,
                    item,
                    self.bytes,
                );
            }
            if let Some(count) = self.count(item, member, &collector.ledger).filter(|_| is_metadata) {
                all.rare.get_or_insert_default().count = Some(count);
            }
        }
        if !all.stated.has(Stated::EXTRA)
            && are_keys_of_cage(self.items.iter().map(|item| item.name(self.bytes)))
        {
            let (name, ignored) =
                (collector.ledger.places.name(self.open.place), &collector.assembler.schema().ignored);
            let topic = Topic::Constraint(Statement::CAGES);
            all.stated |=
                collector.assembler.left_out().take_field(&name, topic, b"", Statement::CAGES, ignored);
        }
        all
    }

    /// The text of the item whose name is surest to mean an id. It is empty if there is none.
    pub fn id(&self, mut rank: impl FnMut(usize) -> Option<usize>) -> Span {
        let named = self
            .items
            .iter()
            .enumerate()
            .filter(|(_, item)| !item.name.is_empty() && item.field.kind != ValueKind::Null);
        let best = named.take(MAX_TUPLE).filter_map(|(nth, _)| Some((rank(nth)?, nth))).min();
        best.map(|(_, nth)| self.items[nth].field.text.clone()).unwrap_or_default()
    }

    pub fn depth(&self) -> u8 {
        1 + self.items.iter().map(|item| item.depth).max().unwrap_or(0)
    }

    /// Writes a frame without grids into `text` as one value. That is a list, which may be a grid itself.
    pub fn value(&self, text: &mut Vec<u8>) -> ValueKind {
        text.clear();
        match (self.open.frame, self.items) {
            (Frame::Block, _) => ValueKind::Word,
            (_, []) => ValueKind::Null,
            _ if self.depth() > DEEPEST_GRID => ValueKind::Frame,
            // It only wraps a value, as `Some(5)` does.
            (Frame::Arguments, [only]) if only.name.is_empty() => {
                text.extend_from_slice(only.text(self.bytes));
                only.field.kind
            }
            (frame, items) => {
                self.write_list(text);
                let are_all = |kind: ValueKind| items.iter().all(|item| item.field.kind == kind);
                match frame {
                    Frame::Arguments if are_all(ValueKind::Word) => ValueKind::Word,
                    Frame::Data if are_all(ValueKind::Text) => ValueKind::Strings,
                    _ => ValueKind::Frame,
                }
            }
        }
    }

    fn write_list(&self, list: &mut Vec<u8>) {
        // Cells and rows have no name, or all the same one. A few other fields may stand before them, so the
        // typical item is taken from past the middle.
        let typical = self.items.get(self.items.len() * 2 / 3);
        let cells = || {
            self.items
                .iter()
                .filter(|item| typical.is_some_and(|typical| item.is_named_like(typical, self.bytes)))
        };
        let has = |byte: u8| {
            cells().any(|item| {
                item.field.kind == ValueKind::Text && item.text(self.bytes).trim_ascii().contains(&byte)
            })
        };
        // Rows with spaces between their cells are read as lines.
        let gap = if has(b' ') && !has(b',') { b'\n' } else { b',' };
        list.push(b'[');
        for (nth, item) in cells().enumerate() {
            list.extend((nth > 0).then_some(gap));
            list.extend_from_slice(if item.field.kind == ValueKind::Null {
                b"null"
            } else {
                item.text(self.bytes)
            });
            list.truncate(LONGEST_TEXT);
        }
        list.push(b']');
    }
}
