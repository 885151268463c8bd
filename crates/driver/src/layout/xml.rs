//! OpenSudoku XML: one `<game data="…"/>` a record.

use std::io::{BufRead, BufReader};

use quick_xml::events::{BytesStart, Event};

use super::table::Outbox;
use super::{Body, Input, MAX_RECORD, Reading, Request, Schema, Table, columns};
use crate::Format;
use crate::problem::{Result, bail};
use crate::source::Feed;

const MAX_DEPTH: usize = 64;

pub(super) fn is_xml(sample: &[u8]) -> bool {
    let start = sample.trim_ascii_start();
    [&b"<?xml"[..], b"<!", b"<opensudoku", b"<html"]
        .iter()
        .any(|mark| start.get(..mark.len()).is_some_and(|s| s.eq_ignore_ascii_case(mark)))
}

pub(super) fn open<'a>(mut feed: Feed<'a>, request: Request<'_>) -> Input<'a> {
    let sample = feed.peek(0..64 << 10).split(|byte| b"\"'".contains(byte)).map(<[u8]>::to_vec);
    let (_, size, symbols) = columns::survey(&sample.collect::<Vec<_>>(), request.options);
    let reading = Reading::new(Format::Xml, Schema { size, symbols, ..Schema::default() });
    Input {
        reading,
        body: Body::Sequential(Box::new(|outbox| parse(BufReader::with_capacity(64 << 10, feed), outbox))),
    }
}

fn parse(source: impl BufRead, outbox: &mut Outbox<'_>) -> Result<()> {
    let mut reader = quick_xml::Reader::from_reader(source.take(0));
    let (mut buffer, mut line, mut depth) = (Vec::new(), 1, 0);
    loop {
        // The parser holds a whole tag or text, so each gets no more than a record may have.
        reader.get_mut().set_limit(MAX_RECORD as u64);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            bail!("line {line}: an XML element is longer than the limit of 1 MiB");
        }
        match &event {
            Err(quick_xml::Error::Io(error)) => bail!("{error}"),
            Err(error) => bail!(
                "line {line}: the XML is cut short or invalid: {}",
                crate::words::printable(&error.to_string())
            ),
            Ok(Event::Eof) if depth > 0 => bail!("line {line}: the XML is cut short"),
            Ok(Event::Eof) => return Ok(()),
            Ok(Event::End(_)) => depth -= 1,
            Ok(event @ (Event::Start(tag) | Event::Empty(tag))) => {
                let name = tag.name();
                if depth == 0 && name.as_ref() != "opensudoku" {
                    bail!("this is XML or a web page, but not an OpenSudoku collection");
                }
                depth += usize::from(matches!(event, Event::Start(_)));
                if depth > MAX_DEPTH {
                    bail!("line {line}: the XML is nested deeper than the limit of {MAX_DEPTH}");
                }
                if name.as_ref() == "game" {
                    push_game(tag, &mut outbox.table);
                    outbox.end_row(line)?;
                }
            }
            Ok(_) => {}
        }
        line += memchr::memchr_iter(b'\n', &buffer).count() as u64;
        buffer.clear();
    }
}

fn push_game(tag: &BytesStart<'_>, table: &mut Table) {
    match tag.try_get_attribute("data") {
        Ok(Some(data)) => table.puzzles.push_text(data.value.as_bytes()),
        _ => table.push_malformed("the game has no readable `data` attribute", tag.as_bytes()),
    }
}
