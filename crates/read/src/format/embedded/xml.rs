//! The elements and attributes of XML.

use std::io::{BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::collector::COMMENTS;
use super::gatherer::Gatherer;
use super::item::{Frame, Name, ValueKind};
use super::passage;
use crate::format::reader::{HOLE, MAX_RECORD};
use crate::problem::{Result, bail};
use crate::record::has_hole;
use crate::words::printable;

/// The bytes that are read at a time.
const BUFFER: usize = 64 << 10;
/// These say only what type a value has. Its name is an attribute, or the `<key>` before it.
const TYPES: [&str; 9] =
    ["string", "string-array", "integer-array", "array", "dict", "integer", "field", "entry", "property"];
/// What a warning calls the document type and the processing instructions.
const DECLARATIONS: &str = "declarations";

/// The anchors of tags and attributes are multiples of this, which leaves room between them for an anchor for
/// each line of a text. An element that has only text gives it the anchor of its start tag.
pub(super) const NODE: u64 = 4 * MAX_RECORD as u64;
/// Any other text has the anchor of the tag or attribute before it, plus this.
pub(super) const TEXT_AFTER: u64 = NODE / 2;

pub(super) fn scan(source: impl Read, gatherer: &mut Gatherer<'_, '_>) -> Result<()> {
    // Grids are ASCII, so it does no harm that the accents of another encoding are lost.
    let text = DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).build(source);
    let mut reader = quick_xml::Reader::from_reader(BufReader::with_capacity(BUFFER, text).take(0));
    let (mut buffer, mut scanner) = (Vec::new(), Scanner { line: 1, ..Scanner::default() });
    while gatherer.is_wanted() {
        // The parser holds a whole tag or text, so each gets no more than a record may have.
        reader.get_mut().set_limit(MAX_RECORD as u64);
        let (event, line) = (reader.read_event_into(&mut buffer), scanner.line);
        if reader.get_ref().limit() == 0 || scanner.text.len() > MAX_RECORD {
            bail!("line {line}: an XML element is longer than the limit of 1 MiB");
        }
        match event {
            Err(quick_xml::Error::Io(error)) => bail!("{error}"),
            Err(error) => {
                bail!("line {line}: the XML is cut short or invalid: {}", printable(&error.to_string()))
            }
            Ok(Event::Eof) if scanner.depth > 0 => bail!("line {line}: the XML is cut short"),
            Ok(Event::Eof) => return scanner.end_text(gatherer),
            Ok(event) => scanner.take(&event, gatherer)?,
        }
        if has_hole(&buffer) {
            bail!("line {line}: {HOLE}");
        }
        let is_lone = |&at: &usize| buffer[at] == b'\n' || buffer.get(at + 1) != Some(&b'\n');
        scanner.line += memchr::memchr2_iter(b'\n', b'\r', &buffer).filter(is_lone).count() as u64;
        buffer.clear();
    }
    Ok(())
}

/// An element that has had only text so far. If it ends so, it is a value and no frame.
struct Leaf {
    name: Vec<u8>,
    line: u64,
    anchor: u64,
}

#[derive(Default)]
struct Scanner {
    line: u64,
    depth: usize,
    /// The anchor of the last tag or attribute.
    node: u64,
    leaf: Option<Leaf>,
    /// The text since the last tag, and the line on which it starts.
    text: Vec<u8>,
    text_line: u64,
    /// What the last `<key>` said.
    key: Option<Vec<u8>>,
}

impl Scanner {
    fn take(&mut self, event: &Event<'_>, gatherer: &mut Gatherer<'_, '_>) -> Result<()> {
        match event {
            Event::Start(tag) => self.start(tag, gatherer)?,
            Event::Empty(tag) => self.start(tag, gatherer).and_then(|()| self.end(gatherer))?,
            Event::End(_) => self.end(gatherer)?,
            Event::Text(text) => self.text.extend_from_slice(text.as_bytes()),
            Event::CData(text) => self.text.extend_from_slice(text.as_bytes()),
            // Only a character can be a cell or a gap. Any other reference is foreign in a grid.
            Event::GeneralRef(reference) => {
                let character = reference.resolve_char_ref().ok().flatten().unwrap_or('&');
                self.text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            }
            Event::Comment(text) => gatherer.remark(COMMENTS, text.as_bytes()),
            Event::DocType(text) => gatherer.remark(DECLARATIONS, text.as_bytes()),
            Event::PI(text) => gatherer.remark(DECLARATIONS, text.as_bytes()),
            Event::Decl(_) | Event::Eof => {}
        }
        Ok(())
    }

    fn start(&mut self, tag: &BytesStart<'_>, gatherer: &mut Gatherer<'_, '_>) -> Result<()> {
        if let Some(Leaf { name, line, anchor }) = self.leaf.take() {
            gatherer.anchor = anchor;
            gatherer.enter(Frame::Data, Name::tag(&name), line)?;
        }
        self.end_text(gatherer)?;
        (self.depth, self.node) = (self.depth + 1, self.node + NODE);
        let element = self.node;
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let Ok(attribute) = attribute else {
                bail!("line {}: the XML is invalid: an attribute cannot be read", self.line);
            };
            let value =
                attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value.clone());
            self.node += NODE;
            attributes.push((attribute.key.local_name(), value, self.node));
        }
        let (tag_name, key) = (tag.local_name(), self.key.take());
        let own = attributes.iter().position(|(key, ..)| matches!(key.as_ref(), "name" | "key"));
        let name = match (TYPES.contains(&tag_name.as_ref()), own, key) {
            (true, Some(nth), _) => attributes.remove(nth).1.as_bytes().to_vec(),
            (true, None, Some(key)) => key,
            _ => tag_name.as_ref().as_bytes().to_vec(),
        };
        if attributes.is_empty() {
            self.leaf = Some(Leaf { name, line: self.line, anchor: element });
            return Ok(());
        }
        gatherer.anchor = element;
        gatherer.enter(Frame::Data, Name::tag(&name), self.line)?;
        attributes.iter().try_for_each(|(key, value, anchor)| {
            gatherer.anchor = *anchor;
            gatherer.value(Name::tag(key.as_ref().as_bytes()), ValueKind::Text, value.as_bytes(), self.line)
        })
    }

    fn end(&mut self, gatherer: &mut Gatherer<'_, '_>) -> Result<()> {
        self.depth -= 1;
        let Some(Leaf { name, line, anchor }) = self.leaf.take() else {
            self.end_text(gatherer)?;
            self.node += NODE;
            return gatherer.leave();
        };
        (gatherer.anchor, self.node) = (anchor, self.node + NODE);
        // An entry of a map may have a puzzle for its key.
        let own = Name::key(&name);
        let own = if gatherer.is_grid(own) { own } else { Name::tag(&name) };
        passage::add(own, self.text.trim_ascii_end(), line, gatherer)?;
        self.key = (name == b"key").then(|| self.text.trim_ascii().to_vec());
        self.text.clear();
        self.text_line = self.line;
        Ok(())
    }

    /// Adds the text that stands beside elements or attributes.
    fn end_text(&mut self, gatherer: &mut Gatherer<'_, '_>) -> Result<()> {
        if !self.text.trim_ascii().is_empty() {
            gatherer.anchor = self.node + TEXT_AFTER;
            passage::add(Name::NONE, self.text.trim_ascii_end(), self.text_line, gatherer)?;
        }
        self.text.clear();
        self.text_line = self.line;
        Ok(())
    }
}
