//! The elements and attributes of XML.

use std::io::Read;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::events::{COMMENTS, Events};
use super::passage::{self, Passage};
use super::source::Source;
use crate::document::{At, Frame, Kind, Name};
use crate::format::reader::MAX_RECORD;
use crate::gap::DECLARATIONS;
use crate::problem::{Result, bail};
use crate::words::printable;

/// These say only what type a value has. Its name is an attribute, or the `<key>` before it.
const TYPES: [&str; 9] =
    ["string", "string-array", "integer-array", "array", "dict", "integer", "field", "entry", "property"];
const CDATA_START: u64 = "<![CDATA[".len() as u64;

pub(super) fn scan(source: &mut Source<'_>, events: &mut Events<'_>) -> Result<()> {
    // Grids are ASCII, so it does no harm that the accents of another encoding are lost.
    source.replaces_invalid_utf8 = true;
    let mut reader = quick_xml::Reader::from_reader(source.take(0));
    let (mut buffer, mut scanner) = (Vec::new(), Scanner::default());
    // The bytes that the parser has not seen.
    let mut passed_over = 0;
    while events.is_wanted() {
        // The parser holds a whole tag or text, so each gets no more than a record may have.
        reader.get_mut().set_limit(MAX_RECORD as u64);
        let line = reader.get_ref().get_ref().line;
        let start = reader.buffer_position() + passed_over;
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 || scanner.text.len() > MAX_RECORD {
            bail!("line {line}: an XML element is longer than the limit of 1 MiB");
        }
        match event {
            Err(quick_xml::Error::Io(error)) => bail!("{error}"),
            Err(error) => {
                bail!("line {line}: the XML is cut short or invalid: {}", printable(&error.to_string()))
            }
            Ok(Event::Eof) if scanner.depth > 0 => bail!("line {line}: the XML is cut short"),
            Ok(Event::Eof) => return scanner.end_text(events),
            Ok(event) => {
                scanner.take(&event, At::new(line, start..reader.buffer_position() + passed_over), events)?;
                if matches!(event, Event::End(_) | Event::Empty(_)) && scanner.key.is_none() {
                    let source = reader.get_mut().get_mut();
                    let before = source.offset();
                    events.between_members(source)?;
                    passed_over += source.offset() - before;
                }
            }
        }
        buffer.clear();
    }
    Ok(())
}

#[derive(Default)]
struct Scanner {
    depth: usize,
    /// An element that has had only text so far, and its name. If it ends so, it is a value and no frame.
    leaf: Option<At>,
    name: Vec<u8>,
    /// The text since the last tag, its position, and whether it is written there verbatim.
    text: Vec<u8>,
    text_at: At,
    is_verbatim: bool,
    /// What the last `<key>` said, and where it stands. It names the next element, or else is a value itself.
    key: Option<(Vec<u8>, At)>,
}

impl Scanner {
    fn take(&mut self, event: &Event<'_>, at: At, events: &mut Events<'_>) -> Result<()> {
        match event {
            Event::Start(tag) => self.start(tag, at, events)?,
            Event::Empty(tag) => self.start(tag, at, events).and_then(|()| self.end(at, events))?,
            Event::End(_) => self.end(at, events)?,
            Event::Text(text) => self.add_text(text.as_bytes(), at.line, at.start, at.end),
            Event::CData(text) => {
                let start = at.start + CDATA_START;
                self.add_text(text.as_bytes(), at.line, start, start + text.len() as u64)
            }
            // Only a character can be a cell or a gap. Any other reference is foreign in a grid.
            Event::GeneralRef(reference) => {
                let character = reference.resolve_char_ref().ok().flatten().unwrap_or('&');
                self.add_text(character.encode_utf8(&mut [0; 4]).as_bytes(), at.line, at.start, at.end);
            }
            Event::Comment(text) => {
                events.remark(COMMENTS, text.as_bytes());
                events.hand_on_if_long()?;
            }
            Event::DocType(text) => events.remark(DECLARATIONS, text.as_bytes()),
            Event::PI(text) => events.remark(DECLARATIONS, text.as_bytes()),
            Event::Decl(_) | Event::Eof => {}
        }
        Ok(())
    }

    /// White space before the first other text is dropped, so that a value in CDATA stands where its cells do.
    fn add_text(&mut self, text: &[u8], line: u64, start: u64, end: u64) {
        if self.text.trim_ascii_start().is_empty() {
            self.text.clear();
            (self.text_at, self.is_verbatim) = (At::new(line, start..start), true);
        }
        if !text.trim_ascii_start().is_empty() {
            self.is_verbatim &=
                self.text_at.start + self.text.len() as u64 == start && end - start == text.len() as u64;
            self.text_at.end = end - (text.len() - text.trim_ascii_end().len()) as u64;
        }
        self.text.extend_from_slice(text);
    }

    fn start(&mut self, tag: &BytesStart<'_>, mut at: At, events: &mut Events<'_>) -> Result<()> {
        if let Some(leaf) = self.leaf.take() {
            events.enter(Frame::Data, Name::tag(&self.name), leaf)?;
        }
        self.end_text(events)?;
        self.depth += 1;
        let (mut attributes, base) = (Vec::new(), at.start + 1);
        let offset = |part: &str| base + (part.as_ptr().addr() - tag.as_ptr().addr()) as u64;
        for attribute in tag.attributes() {
            let Ok(attribute) = attribute else {
                bail!("line {}: the XML is invalid: an attribute cannot be read", at.line);
            };
            let (start, value_start) = (offset(attribute.key.as_ref()), offset(&attribute.value));
            let value_end = value_start + attribute.value.len() as u64;
            let value =
                attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value.clone());
            let at = At { line: at.line, start, end: value_end + 1, value_start, value_end };
            attributes.push((attribute.key.local_name(), value, at));
        }
        let tag_name = tag.local_name();
        let is_type = TYPES.contains(&tag_name.as_ref());
        let own = attributes.iter().position(|(key, ..)| is_type && matches!(key.as_ref(), "name" | "key"));
        self.name.clear();
        match (own, self.key.take_if(|_| is_type && own.is_none())) {
            (Some(nth), _) => self.name.extend_from_slice(attributes.remove(nth).1.as_bytes()),
            (_, Some((key, key_at))) => (self.name, at.start) = (key, key_at.start),
            _ => self.name.extend_from_slice(tag_name.as_ref().as_bytes()),
        }
        self.end_key(events)?;
        if attributes.is_empty() {
            self.leaf = Some(at);
            return Ok(());
        }
        events.enter(Frame::Data, Name::tag(&self.name), at)?;
        attributes.iter().try_for_each(|(key, value, at)| {
            events.value(Name::tag(key.as_ref().as_bytes()), Kind::Text, value.as_bytes(), *at)
        })
    }

    fn end(&mut self, tag: At, events: &mut Events<'_>) -> Result<()> {
        self.depth -= 1;
        let Some(leaf) = self.leaf.take() else {
            self.end_text(events)?;
            self.end_key(events)?;
            return events.leave(tag.end);
        };
        // The value of an element without text is the gap between its tags, or the `/>` that it has instead.
        let gap = if tag.start == leaf.value_start { tag.end - 2..tag.end } else { tag.start..tag.start };
        let (passage, value) = self.passage().unwrap_or((Passage { text: b"", base: None }, At::new(0, gap)));
        let at = At { end: tag.end, value_start: value.start, value_end: value.end, ..leaf };
        if self.name == b"key" {
            self.key = Some((passage.text.trim_ascii().to_vec(), at));
        } else {
            // An entry of a map may have a puzzle for its key.
            let key = Name::key(&self.name);
            let name = if events.is_grid(key) { key } else { Name::tag(&self.name) };
            passage::add(name, passage, at, events)?;
        }
        self.text.clear();
        Ok(())
    }

    /// The text since the last tag and where it stands, unless it is only white space.
    fn passage(&self) -> Option<(Passage<'_>, At)> {
        let (text, At { line, start, end, .. }) = (self.text.trim_ascii_end(), self.text_at);
        let indent = (text.len() - text.trim_ascii_start().len()) as u64;
        (!text.is_empty()).then(|| {
            (Passage { text, base: self.is_verbatim.then_some(start) }, At::new(line, start + indent..end))
        })
    }

    /// Adds the text that stands beside elements or attributes.
    fn end_text(&mut self, events: &mut Events<'_>) -> Result<()> {
        if let Some((passage, at)) = self.passage() {
            passage::add(Name::NONE, passage, at, events)?;
        }
        self.text.clear();
        Ok(())
    }

    fn end_key(&mut self, events: &mut Events<'_>) -> Result<()> {
        self.key.take().map_or(Ok(()), |(key, at)| events.value(Name::tag(b"key"), Kind::Text, &key, at))
    }
}
