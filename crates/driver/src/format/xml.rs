//! OpenSudoku XML: one `<game data="…"/>` a record.

use std::io::BufReader;
use std::ops::ControlFlow;

use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::piece::Body;
use super::reader::{HOLE, Input, MAX_RECORD, Opened, Reader, Request, Visit};
use super::reading::Reading;
use crate::choices::Format;
use crate::detect::{SAMPLE_ROWS, Sample, Survey, admit_late_roles, late_role, names};
use crate::problem::{Result, bail};
use crate::record::{Assembler, PerRole, Position, Presence, Role, Value, has_hole, holds_grid};
use crate::source::Found;
use crate::words::printable;

const MAX_DEPTH: usize = 64;
/// The bytes in which the sample's games are looked for, and those that are read at a time.
const BUFFER: usize = 256 << 10;
const ROOT: &str = "opensudoku";
const GAME: &str = "game";
const PUZZLE: &str = "data";

pub(super) struct Xml;

impl Reader for Xml {
    fn name(&self) -> &'static str {
        "XML"
    }

    fn reads(&self, format: Format) -> bool {
        format == Format::Xml
    }

    fn sniff(&self, start: &[u8]) -> bool {
        let start = start.trim_ascii_start();
        let starts_with =
            |mark: &&str| start.get(..mark.len()).is_some_and(|s| s.eq_ignore_ascii_case(mark.as_bytes()));
        ["<?xml", "<!", "<opensudoku", "<html"].iter().any(starts_with)
    }

    fn open(
        &self,
        opened: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let (mut feed, mut sample, mut has_solutions) = (opened.content.feed, Sample::default(), false);
        // The sample breaks off anywhere, and a real fault is met again when the whole is read.
        let _ = parse(feed.peek(0..BUFFER), &mut |_, part| {
            if let Part::Element(tag) = part
                && tag.name().as_ref() == GAME
            {
                for (name, value) in attributes(tag).flatten() {
                    has_solutions |= names::is_one_solution(&name);
                    if name == PUZZLE {
                        sample.push(value.as_bytes());
                    }
                }
            }
            sample.values.len() < SAMPLE_ROWS[0]
        });
        let schema = request.hints.apply(|hints| {
            let mut schema = Survey::of_fields(vec![sample.clone()], hints).bare_schema(hints)?;
            admit_late_roles(&mut schema, hints);
            let solution = schema.bindings.iter_mut().find(|binding| binding.role == Role::Solution);
            solution
                .filter(|_| has_solutions)
                .into_iter()
                .for_each(|binding| binding.presence = Presence::Required);
            Ok(schema)
        })?;
        let read = |assembler: &mut Assembler<'_>| {
            parse(feed, &mut |line, part| {
                add(Position::line(line), part, assembler);
                assembler.is_wanted()
            })
        };
        let input =
            Input { reading: Reading::new(Format::Xml, schema), body: Body::Sequential(Box::new(read)) };
        Ok(visit(opened.origin, Found::Input(input)))
    }
}

enum Part<'a> {
    Element(&'a BytesStart<'a>),
    /// The name of an element, and some text in it.
    Text(&'a str, &'a [u8]),
    Comment(&'a [u8]),
}

/// Shows `visit` each part and its line, until it answers false.
fn parse(source: impl std::io::Read, visit: &mut dyn FnMut(u64, Part<'_>) -> bool) -> Result<()> {
    // Grids are ASCII, so it does no harm that the accents of another encoding are lost.
    let text = DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).build(source);
    let mut reader =
        quick_xml::Reader::from_reader(std::io::Read::take(BufReader::with_capacity(BUFFER, text), 0));
    let (mut buffer, mut line, mut open) = (Vec::new(), 1, Vec::<String>::new());
    loop {
        // The parser holds a whole tag or text, so each gets no more than a record may have.
        reader.get_mut().set_limit(MAX_RECORD as u64);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            bail!("line {line}: an XML element is longer than the limit of 1 MiB");
        }
        let inside = open.last().map_or(ROOT, String::as_str);
        let goes_on = match &event {
            Err(quick_xml::Error::Io(error)) => bail!("{error}"),
            Err(error) => {
                bail!("line {line}: the XML is cut short or invalid: {}", printable(&error.to_string()))
            }
            Ok(Event::Eof) if !open.is_empty() => bail!("line {line}: the XML is cut short"),
            Ok(Event::Eof) => false,
            Ok(Event::End(_)) => open.pop().is_some(),
            Ok(Event::Text(text)) => visit(line, Part::Text(inside, text.as_bytes())),
            Ok(Event::CData(text)) => visit(line, Part::Text(inside, text.as_bytes())),
            Ok(Event::Comment(text)) => visit(line, Part::Comment(text.as_bytes())),
            Ok(event @ (Event::Start(tag) | Event::Empty(tag))) => {
                if open.is_empty() && tag.name().as_ref() != ROOT {
                    bail!("this is XML or a web page, but not an OpenSudoku collection");
                }
                open.extend(matches!(event, Event::Start(_)).then(|| tag.name().as_ref().to_owned()));
                if open.len() > MAX_DEPTH {
                    bail!("line {line}: the XML is nested deeper than the limit of {MAX_DEPTH}");
                }
                visit(line, Part::Element(tag))
            }
            Ok(_) => true,
        };
        if !goes_on {
            return Ok(());
        }
        if has_hole(&buffer) {
            bail!("line {line}: {HOLE}");
        }
        line += memchr::memchr_iter(b'\n', &buffer).count() as u64;
        buffer.clear();
    }
}

/// Each attribute's name and value, or `None` for one that cannot be read.
fn attributes(tag: &BytesStart<'_>) -> impl Iterator<Item = Option<(String, String)>> {
    tag.attributes().map(|attribute| {
        let attribute = attribute.ok()?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value.clone());
        Some((attribute.key.as_ref().to_owned(), value.into_owned()))
    })
}

fn add(position: Position, part: Part<'_>, assembler: &mut Assembler<'_>) {
    let size = assembler.size();
    match part {
        Part::Element(tag) if tag.name().as_ref() == GAME => add_game(position, tag, assembler),
        Part::Element(tag) if holds_grid(tag.as_bytes(), size) => {
            assembler.ruined(position, "a grid stands in an element that is no game", tag.as_bytes());
        }
        Part::Text(ROOT, text) if holds_grid(text, size) => {
            assembler.ruined(position, "a grid stands outside any game", text.trim_ascii());
        }
        Part::Text(name, text) if name != ROOT && !text.trim_ascii().is_empty() => {
            assembler.leave_out(name, text)
        }
        Part::Comment(text) if holds_grid(text, size) => assembler.leave_out("comments", text),
        _ => {}
    }
}

fn add_game(position: Position, tag: &BytesStart<'_>, assembler: &mut Assembler<'_>) {
    let (schema, mut values) = (assembler.schema(), PerRole::<Option<String>>::default());
    for attribute in attributes(tag) {
        let Some((name, value)) = attribute else {
            return assembler.ruined(
                position,
                "the game has an attribute that cannot be read",
                tag.as_bytes(),
            );
        };
        let is_open = |&role: &Role| schema.binding(role).is_some() && values[role].is_none();
        let late = || late_role(&name, value.as_bytes(), schema.spelling.size).filter(is_open);
        match (name == PUZZLE).then_some(Role::Puzzle).or_else(late) {
            Some(role) => values[role] = Some(value),
            None => assembler.leave_out(&name, value.as_bytes()),
        }
    }
    if values[Role::Puzzle].is_none() {
        return assembler.ruined(position, "the game has no readable `data` attribute", tag.as_bytes());
    }
    assembler.record(position, |role| {
        values[role].as_ref().map_or(Value::MISSING, |text| Value::Text(text.as_bytes()))
    });
}
