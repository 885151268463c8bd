//! A copy of XML, event by event. It numbers the nodes as [`xml`](super::xml) does.

use std::borrow::Cow;
use std::io::BufReader;
use std::{mem, slice};

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::events::{BytesCData, BytesStart, BytesText, Event};
use quick_xml::{Reader, Writer};
use sudoku_audit_core::Grid;

use super::xml::{NODE, TEXT_AFTER};
use super::xml_lists::Lists;
use crate::choices;
use crate::format::copying::{Copying, Edit, Edits, Out, Part, WrongValue, changed, inseparable};
use crate::format::decode::TextForm;
use crate::format::reader::Opened;
use crate::problem::Result;
use crate::record::{Role, Spelling, stamp};
use crate::words::decode;

pub(super) fn write(
    Opened { content, form, .. }: Opened<'_>,
    copying: &mut Copying<'_>,
    out: Out<'_>,
) -> Result<()> {
    // Windows-1252 has a character for each byte, so every encoding that extends ASCII comes back as it was.
    let carrier = if form.encoding == choices::Encoding::Utf8 { WINDOWS_1252 } else { UTF_8 };
    let text = DecodeReaderBytesBuilder::new().encoding(Some(carrier)).build(content.feed);
    let mut reader = Reader::from_reader(BufReader::new(text));
    reader.config_mut().trim_markup_names_in_closing_tags = false;
    reader.config_mut().check_end_names = false;
    out.write_all(&form.encode(form.mark()))?;

    let (part, mut buffer) = (copying.parts[0], Vec::new());
    let mut copier = Copier {
        part,
        edits: Edits::new(part.selection),
        node: 0,
        depth: 0,
        lists: Lists::default(),
        leaf: None,
        text: Vec::new(),
        held: Vec::new(),
        is_in_key: false,
        mode: Mode::Copying,
        out,
        form,
        carrier,
    };
    loop {
        copying.watch.check()?;
        match reader.read_event_into(&mut buffer).map_err(|_| changed())? {
            Event::Eof => break,
            event => copier.take(event.into_owned())?,
        }
        buffer.clear();
    }
    copier.end_text(false)?;
    copier.lists.end(0);
    copier.flush()?;
    let warning = |name| {
        format!("{}: {name} is copied whole, although it may have an element for each record", part.origin)
    };
    copying.warnings.extend(copier.lists.beside_records().map(warning));
    copier.edits.finish()
}

enum Mode {
    Copying,
    /// Within an element that is left out, whose parent has this depth.
    Cutting(usize),
    /// Within an element that has a wrong value, and whose content starts at this index of the held events.
    Repairing {
        depth: usize,
        start: usize,
        wrong: Box<WrongValue>,
    },
}

struct Copier<'a> {
    part: Part<'a>,
    edits: Edits<'a>,
    node: u64,
    depth: usize,
    lists: Lists,
    /// The anchor of the last start tag, if nothing but text has followed.
    leaf: Option<u64>,
    /// What has come since the last tag.
    text: Vec<Event<'static>>,
    /// What is cut if the next element is: the white space before it, and the `<key>` that names it.
    held: Vec<Event<'static>>,
    is_in_key: bool,
    mode: Mode,
    out: Out<'a>,
    form: TextForm,
    /// The encoding in which the input was decoded for the parser.
    carrier: &'static Encoding,
}

impl Copier<'_> {
    fn take(&mut self, event: Event<'static>) -> Result<()> {
        match event {
            Event::Start(tag) => self.start(tag, Event::Start),
            Event::Empty(tag) => self.start(tag, Event::Empty).and_then(|()| self.end(None)),
            Event::End(_) => self.end_text(true).and_then(|()| self.end(Some(event))),
            other => {
                self.text.push(other);
                Ok(())
            }
        }
    }

    /// Fails where a wrong value has the anchor of its whole record, since replacing it would lose the rest.
    fn edit(&mut self, anchor: u64) -> Result<Edit> {
        let edit = self.edits.at(anchor)?;
        match edit.wrong_values[..] {
            [WrongValue { record, .. }, ..] if edit.is_record => Err(inseparable(record)),
            _ => Ok(edit),
        }
    }

    fn start(
        &mut self,
        tag: BytesStart<'static>,
        event: fn(BytesStart<'static>) -> Event<'static>,
    ) -> Result<()> {
        self.end_text(false)?;
        let element = self.node + NODE;
        self.node = element + NODE * tag.attributes().count() as u64;
        (self.depth, self.leaf) = (self.depth + 1, Some(element));
        match self.mode {
            Mode::Cutting(_) => return Ok(()),
            Mode::Repairing { .. } => {
                self.held.push(event(tag));
                return Ok(());
            }
            Mode::Copying => {}
        }
        let mut edit = self.edit(element)?;
        self.lists.start(self.depth, tag.name().as_ref(), &edit);
        if edit.is_cut && self.depth > 1 {
            self.held.clear();
            self.mode = Mode::Cutting(self.depth - 1);
            return Ok(());
        }
        self.is_in_key = tag.local_name().as_ref() == "key";
        let tag = self.with_attributes_edited(tag, element)?;
        self.held.push(event(tag));
        if let Some(wrong) = edit.wrong_values.pop() {
            self.mode =
                Mode::Repairing { depth: self.depth - 1, start: self.held.len(), wrong: Box::new(wrong) };
        } else if edit.is_cut {
            // The root stays, so that the copy is still XML.
            self.flush()?;
            self.mode = Mode::Cutting(0);
        } else if !self.is_in_key {
            self.flush()?;
        }
        Ok(())
    }

    /// `tag` is `None` for an element that was written as one tag.
    fn end(&mut self, tag: Option<Event<'static>>) -> Result<()> {
        (self.depth, self.node, self.leaf) = (self.depth.saturating_sub(1), self.node + NODE, None);
        match mem::replace(&mut self.mode, Mode::Copying) {
            Mode::Cutting(depth) if depth < self.depth => self.mode = Mode::Cutting(depth),
            Mode::Cutting(1..) => {}
            Mode::Repairing { depth, start, wrong } if depth == self.depth => {
                self.repair(start, tag, *wrong)?
            }
            mode @ Mode::Repairing { .. } => {
                self.held.extend(tag);
                self.mode = mode;
            }
            _ => {
                self.held.extend(tag);
                if !mem::take(&mut self.is_in_key) {
                    self.flush()?;
                }
            }
        }
        Ok(())
    }

    /// Deals with the text before a tag. It may be a record, or have one on each line.
    fn end_text(&mut self, is_at_end_tag: bool) -> Result<()> {
        let mut text = mem::take(&mut self.text);
        match self.mode {
            Mode::Cutting(_) => return Ok(()),
            Mode::Repairing { .. } => {
                self.held.append(&mut text);
                return Ok(());
            }
            Mode::Copying => {}
        }
        let is_within = |anchor: u64| {
            self.edits.next_anchor().is_some_and(|next| (anchor..anchor + TEXT_AFTER).contains(&next))
        };
        let anchors = [self.leaf.filter(|_| is_at_end_tag), Some(self.node + TEXT_AFTER)];
        if let Some(anchor) = anchors.into_iter().flatten().find(|&anchor| is_within(anchor)) {
            text = self.edited_text(text, anchor)?;
        }
        let is_blank =
            |event: &Event<'_>| matches!(event, Event::Text(text) if text.as_bytes().trim_ascii().is_empty());
        let indent = text.pop_if(|event| is_blank(event));
        if !text.is_empty() {
            self.held.append(&mut text);
            if !self.is_in_key {
                self.flush()?;
            }
        }
        self.held.extend(indent);
        Ok(())
    }

    fn edited_text(&mut self, events: Vec<Event<'static>>, anchor: u64) -> Result<Vec<Event<'static>>> {
        let (old, edit) = (text_of(&events), self.edit(anchor)?);
        let mut new = String::new();
        if edit.is_marked {
            new += &self.edited_value(&old, edit);
        } else {
            for (anchor, line) in (anchor + 1..).zip(old.split_inclusive('\n')) {
                let edit = self.edit(anchor)?;
                new += &self.edited_value(line, edit);
            }
        }
        Ok(if new == old { events } else { with_text(events, &new) })
    }

    /// The white space around a value stays.
    fn edited_value<'t>(&self, old: &'t str, mut edit: Edit) -> Cow<'t, str> {
        let value = old.trim_ascii();
        let right = edit.wrong_values.pop().and_then(|WrongValue { role, repair, .. }| {
            let schema = &self.part.reading.schema;
            let like_old = repair
                .solution
                .as_ref()
                .filter(|_| role == Role::Solution)
                .and_then(|grid| stamp(value.as_bytes(), grid, schema.spelling));
            like_old.or_else(|| repair.text(schema, role, value.as_bytes()))
        });
        match right {
            _ if edit.is_cut => Cow::Borrowed(""),
            Some(right) if value.is_empty() => decode(&right).into(),
            Some(right) => old.replacen(value, &decode(&right), 1).into(),
            None => old.into(),
        }
    }

    fn with_attributes_edited(
        &mut self,
        tag: BytesStart<'static>,
        element: u64,
    ) -> Result<BytesStart<'static>> {
        if self.edits.next_anchor().is_none_or(|next| next < element + NODE || next > self.node) {
            return Ok(tag);
        }
        let (old, mut new, mut done) = (&*tag, String::new(), tag.name().as_ref().len());
        new += &old[..done];
        for (nth, attribute) in (1..).zip(tag.attributes()) {
            let (value, edit) = (attribute.map_err(|_| changed())?.value, self.edit(element + nth * NODE)?);
            let start = value.as_ptr().addr() - old.as_ptr().addr();
            let end = start + value.len();
            if !edit.is_cut {
                new.extend([&old[done..start], &self.edited_value(&value, edit), &old[end..=end]]);
            }
            done = end + 1;
        }
        Ok(BytesStart::from_content(new + &old[done..], tag.name().as_ref().len()))
    }

    /// Writes the right value into the held content of an element: its text, or the rows or cells within it.
    fn repair(&mut self, start: usize, mut end: Option<Event<'static>>, wrong: WrongValue) -> Result<()> {
        let content = self.held.split_off(start);
        if let Some(Event::Empty(tag)) = self.held.pop_if(|_| end.is_none()) {
            end = Some(Event::End(tag.to_end().into_owned()));
            self.held.push(Event::Start(tag));
        }
        if content.iter().any(|event| matches!(event, Event::Start(_) | Event::Empty(_))) {
            let WrongValue { role, record, repair } = wrong;
            let filled =
                repair.solution.and_then(|grid| with_rows(content, &grid, self.part.reading.schema.spelling));
            self.held.extend(filled.ok_or_else(|| self.part.cannot_repair(record, role))?);
        } else {
            let right = self
                .edited_value(&text_of(&content), Edit { wrong_values: vec![wrong], ..Edit::default() })
                .into_owned();
            self.held.extend(with_text(content, &right));
        }
        self.held.extend(end);
        self.flush()
    }

    fn flush(&mut self) -> Result<()> {
        let mut writer = Writer::new(Vec::new());
        self.held.drain(..).try_for_each(|event| writer.write_event(event))?;
        Ok(self.out.write_all(&self.form.encode(&self.carrier.encode(&decode(writer.get_ref())).0))?)
    }
}

/// Elements for each row or cell, with those of a solution in them.
fn with_rows(
    mut events: Vec<Event<'static>>,
    solution: &Grid,
    spelling: Spelling,
) -> Option<Vec<Event<'static>>> {
    let is_filled = |event: &&mut Event<'_>| matches!(event, Event::Text(text) if !text.as_bytes().trim_ascii().is_empty());
    let places: Vec<&mut Event<'_>> = events.iter_mut().filter(is_filled).collect();
    let old: Vec<String> = places.iter().map(|event| text_of(slice::from_ref(event))).collect();
    // No cell is a NUL, so that keeps the texts apart. Damaged rows are drawn like a whole one.
    let like = |texts: Vec<&str>| stamp(texts.join("\0").as_bytes(), solution, spelling);
    let right = like(old.iter().map(String::as_str).collect())
        .or_else(|| old.iter().find_map(|row| like(vec![row; old.len()])))?;
    for (place, text) in places.into_iter().zip(right.split(|&byte| byte == 0)) {
        *place = Event::Text(BytesText::from_escaped(decode(text)));
    }
    Some(events)
}

/// What some events say, as the reader understands it.
fn text_of(events: &[Event<'_>]) -> String {
    let text = |event: &Event<'_>| match event {
        Event::Text(text) => decode(text.as_bytes()),
        Event::CData(text) => decode(text.as_bytes()),
        Event::GeneralRef(reference) => match reference.resolve_char_ref() {
            Ok(Some(character)) if character.is_ascii_whitespace() || character.is_ascii_alphanumeric() => {
                character.into()
            }
            _ => format!("&{};", decode(reference.as_bytes())),
        },
        _ => String::new(),
    };
    events.iter().map(text).collect()
}

/// The same events with another text, which is CDATA if the old one was. Comments stay.
fn with_text(mut events: Vec<Event<'static>>, text: &str) -> Vec<Event<'static>> {
    let is_text =
        |event: &Event<'_>| matches!(event, Event::Text(_) | Event::CData(_) | Event::GeneralRef(_));
    let new = if events.iter().any(|event| matches!(event, Event::CData(_))) {
        Event::CData(BytesCData::new(text.to_owned()))
    } else {
        Event::Text(BytesText::from_escaped(text.to_owned()))
    };
    events.retain(|event| !is_text(event));
    events.push(new);
    events
}
