//! JSON and JSON Lines.

mod cell_objects;
mod copy;
mod cursor;
mod document;
mod ids;
mod keys;
mod repair;
mod shape;
mod sides;
mod stream;
mod template;
mod tree;

use std::ops::ControlFlow;

use self::keys::{Keys, Step};
use self::shape::Shape;
use self::template::Template;
use super::copying::{Copying, Out};
use super::piece::{Body, ChunkParser, Length};
use super::places::{Places, Shelf};
use super::reader::{Input, Opened, Reader, Request, Visit};
use super::reading::Reading;
use super::text::{self, Head, LineInput, LineScanner, WINDOW};
use crate::choices::Format;
use crate::problem::Result;
use crate::record::{Assembler, Repair, Role, Schema};
use crate::source::Found;

pub(super) struct Json;

impl Reader for Json {
    fn name(&self) -> &'static str {
        "JSON"
    }

    fn reads(&self, format: Format) -> bool {
        matches!(format, Format::Json | Format::Jsonl)
    }

    fn sniff(&self, start: &[u8]) -> bool {
        start.iter().any(|byte| b"[{".contains(byte)) && shape::is_json(&Head::of(start, 0))
    }

    fn open(
        &self,
        opened: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let (file, mut feed, pace) = (opened.content.file().cloned(), opened.content.feed, request.pace);
        let (Shape { keys, schema, id, has_keys, document }, newline) =
            text::recognise(&mut feed, request.hints, shape::of)?;
        let lacks_room = keys.has_solution_in_cells();
        let mut input = match document {
            Some(document) => {
                let length = Length::of(&mut feed);
                let parse = move |assembler: &mut Assembler<'_>| {
                    let shelf = if document.may_have_lists { Shelf::if_needed(file.as_ref())? } else { None };
                    document.read(feed, &keys, id.as_deref(), Places::new(shelf), assembler)
                };
                let reading = Reading { has_keys, ..Reading::new(Format::Json, schema).copyable() };
                Input { reading, body: Body::sequential(length, parse) }
            }
            None => LineInput { feed, form: opened.form, newline, pace }.cut_anywhere(
                Reading::new(Format::Jsonl, schema),
                JsonLines { scanner: LineScanner::new(newline, pace), keys, id },
            ),
        };
        input.reading.lacks_room = lacks_room;
        Ok(visit(opened.origin, Found::Input(input)))
    }

    fn copy(&self, opened: Opened<'_>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
        copy::write(opened, copying, out)
    }
}

struct JsonLines {
    scanner: LineScanner,
    keys: Keys,
    id: Option<Vec<Step>>,
}

impl ChunkParser for JsonLines {
    fn parse(&self, text: &[u8], assembler: &mut Assembler<'_>) {
        if let Some(path) = self.id.clone() {
            assembler.defer_ids(Box::new(move |_, line, id| ids::write_id(line, &path, id)));
        }
        let template = Template::learn(&self.keys, assembler.schema(), &text[..text.len().min(WINDOW)]);
        self.scanner.scan(
            text,
            assembler,
            |window, line, assembler| template.as_ref()?.read(window, |len| line.position(len), assembler),
            |line, assembler| self.keys.read_line(line.content(), line.position(), assembler),
        );
    }

    fn repaired(&self, record: &[u8], schema: &Schema, repair: &Repair) -> Vec<u8> {
        let mend = |record: Vec<u8>, role| {
            repair::record(&record, &self.keys, schema, role, repair).unwrap_or(record)
        };
        Role::all().fold(record.to_vec(), mend)
    }
}
