//! JSON Lines, in which each line is a record, so that any thread can read any part. Other JSON is a document.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use sudoku_audit_core::Size;

use super::copying::{Copying, Out};
use super::document::{self, Editor, Picked, Template};
use super::piece::ChunkParser;
use super::reader::{Opened, Reader, Request, Visit};
use super::reading::Reading;
use super::splice;
use super::syntax::json::{self, Fault};
use super::syntax::{self, Events};
use super::text::{self, Head, LineInput, LineScanner, WINDOW};
use crate::choices::Format;
use crate::document::{At, Holds, Kind, Node, PlaceId, Shape, Step, Tree};
use crate::hints::Hints;
use crate::infer::document::{Inference, spelling_of_tree};
use crate::layout::Syntax;
use crate::majority;
use crate::problem::Result;
use crate::record::{Assembler, Position, Repair, Role, Schema, Skip, Spelling, cells};
use crate::source::Found;

/// The lengths that one row of a grid can have as a list, from `[1,2,3,4]` to sixteen numbers with spaces.
const ROW_BYTES: Range<usize> = 9..60;
/// Text that starts with this many such rows, one to a line, is grids and no JSON. The smallest has four.
const ROW_LINES: usize = 4;

pub(super) struct Json;

impl Reader for Json {
    fn name(&self) -> &'static str {
        "JSON"
    }

    fn reads(&self, format: Format) -> bool {
        matches!(format, Format::Json | Format::Jsonl)
    }

    fn sniff(&self, start: &[u8]) -> bool {
        start.iter().any(|byte| b"[{".contains(byte)) && is_json(&Head::of(start, 0))
    }

    fn open(
        &self,
        mut opened: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let (structure, newline) = text::recognise(&mut opened.content.feed, request.hints, structure_of)?;
        let Structure::Lines(shape) = structure else {
            return document::open(opened, request, |_, _| Ok(vec![Syntax::Json]), visit);
        };
        let (feed, pace) = (opened.content.feed, request.pace);
        let reading = Reading {
            lacks_room: shape.has_solution_in_cells(),
            ..Reading::new(Format::Jsonl, shape.schema.clone())
        };
        let cages_key = match shape.path_of(Role::Cages) {
            Some([.., Step::Key(key)]) => key.as_bytes().to_vec(),
            _ => Vec::new(),
        };
        let lines = LineInput { feed, form: opened.form, newline, pace };
        let parser = JsonLines { scanner: LineScanner::new(newline, pace), shape, cages_key };
        Ok(visit(opened.origin, Found::Input(lines.cut_anywhere(reading, parser))))
    }

    fn copy(&self, opened: Opened<'_>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
        document::copy(opened, copying, out)
    }
}

fn is_json(head: &Head<'_>) -> bool {
    // `[Puzzle]` heads a grid in some text formats.
    let starts_well = match head.content.first().map_or(head.bytes.trim_ascii_start(), |line| line.text) {
        [b'{', ..] => true,
        [b'[', rest @ ..] => !rest.first().is_some_and(u8::is_ascii_alphabetic) || rest.starts_with(b"null"),
        _ => false,
    };
    let is_row = |line: &[u8]| {
        ROW_BYTES.contains(&line.len())
            && !line.iter().any(|byte| b"\"{".contains(byte))
            && !line.ends_with(b",")
            && cells::any_grid(line).is_none()
    };
    let has_row_on_each_line = head
        .content
        .first_chunk::<ROW_LINES>()
        .is_some_and(|lines| lines.iter().all(|line| is_row(line.text)));
    (starts_well || is_json_lines(head)) && !has_row_on_each_line
}

fn is_json_lines(head: &Head<'_>) -> bool {
    let (mut tree, size) = (Tree::default(), Size::default());
    let is_whole_value =
        |line: &&[u8]| matches!(line, [b'{' | b'[', ..]) && parse(line, &mut tree, size) == Ok(line.len());
    head.content.first().is_some_and(|first| !matches!(first.text, b"[" | b"{"))
        && majority::is_at_least_half(
            head.content.iter().map(|line| line.text).filter(is_whole_value).count(),
            head.content.len(),
        )
}

/// Makes the value that starts a line the root of a tree, and gives its length.
#[inline]
fn parse(line: &[u8], tree: &mut Tree, size: Size) -> Result<usize, Fault> {
    tree.clear();
    json::parse(line, tree, At::default(), 0, size).map(|(len, _)| len)
}

enum Structure {
    /// Each line is a record of this shape.
    Lines(Arc<Shape>),
    Document,
}

/// `None` asks for a larger sample.
fn structure_of(head: &Head<'_>, hints: &Hints) -> Result<Option<Structure>> {
    if !hints.format.map_or_else(|| is_json_lines(head), |format| format == Format::Jsonl) {
        return Ok(Some(Structure::Document));
    }
    let usual = Spelling::digits(hints.size.unwrap_or_default());
    let mut events = Events::new(syntax::top(Syntax::Json), usual, None);
    // A broken line says nothing about the others.
    for line in &head.content {
        json::parse(line.text, &mut events.tree, At::default(), 0, usual.size).ok();
    }
    events.finish(Ok(()))?;
    let (spelling, grids) = spelling_of_tree(&events.tree, hints, true).unwrap_or((usual, 0));
    if grids == 0 && !head.is_last {
        return Ok(None);
    }
    let mut inference = Inference::of_sample(&events.tree, spelling, true, hints)?;
    Ok(match inference.paths.find(PlaceId::TOP, b"").map(|line| inference.paths[line].holds) {
        Some(Holds::Records(_)) if !inference.is_settled && !head.is_last => None,
        Some(Holds::Records(shape)) => Some(Structure::Lines(Arc::clone(&inference.paths.shapes[shape]))),
        _ => Some(Structure::Document),
    })
}

struct JsonLines {
    scanner: LineScanner,
    shape: Arc<Shape>,
    /// Empty unless the records have cages.
    cages_key: Vec<u8>,
}

impl JsonLines {
    /// The template of the first line in `text`, if that is an ordinary record.
    fn template(&self, text: &[u8], tree: &mut Tree, size: Size) -> Option<Template> {
        let line = &text[..=memchr::memchr(b'\n', text)?];
        let is_whole = parse(line, tree, size) == Ok(line.trim_ascii_end().len());
        if is_whole { Template::learn(tree.root(), &self.shape, line, 0) } else { None }
    }

    #[inline]
    fn read_line(&self, mut line: &[u8], position: Position, tree: &mut Tree, assembler: &mut Assembler<'_>) {
        if !line.starts_with(b"{") {
            line = cells::trim(line);
            if line.is_empty() || cells::is_remark(line) {
                return assembler.skip(position, Skip::Comment, line);
            }
        }
        tree.clear();
        match json::parse_around(&self.cages_key, line, tree, At::default(), 0, assembler.size())
            .map(|(len, _)| len)
        {
            Ok(len) if matches!(cells::trim(&line[len..]), b"" | b",") => {
                let mut picked = Picked::of(tree.root(), &self.shape);
                picked.prepare(assembler);
                assembler.record(position, |role| picked.value(role));
            }
            Ok(_) => assembler.ruined(position, "more follows the JSON value on its line", line),
            Err(fault) => assembler.ruined(position, fault.to_string(), line),
        }
    }
}

impl ChunkParser for JsonLines {
    fn parse(&self, text: &[u8], assembler: &mut Assembler<'_>) {
        let size = assembler.size();
        if self.shape.schema.id.is_some() {
            let shape = Arc::clone(&self.shape);
            let own_tree = RefCell::new(Tree::default());
            assembler.defer_ids(Box::new(move |_, line, out| {
                let tree = &mut *own_tree.borrow_mut();
                let id = parse(line, tree, size).ok().and_then(|_| Picked::of(tree.root(), &shape).id);
                out.extend_from_slice(
                    &id.filter(|id| id.kind != Kind::Null).map(Node::text).unwrap_or_default(),
                );
            }));
        }
        let mut tree = Tree::default();
        let template = self.template(&text[..text.len().min(WINDOW)], &mut tree, size);
        self.scanner.scan(
            text,
            assembler,
            |window, line, assembler| {
                let filled = template.as_ref()?.fill(window)?;
                assembler.record(line.position(filled.len.into()), |role| filled.value(role, window));
                Some(filled.len.into())
            },
            |line, assembler| self.read_line(line.content(), line.position(), &mut tree, assembler),
        );
    }

    fn repaired(&self, record: &[u8], schema: &Schema, repair: &Repair) -> Vec<u8> {
        let start = record.iter().position(|byte| b"[{".contains(byte)).unwrap_or(0);
        let tree = &mut Tree::default();
        let source = |range: Range<u64>| Ok(record[range.start as usize..range.end as usize].to_vec());
        let editor = Editor { syntax: Syntax::Json, schema, shape: Some(&self.shape), source: &source };
        let at = At::new(0, start as u64..start as u64);
        let Ok(_) = json::parse(&record[start..], tree, at, 0, schema.spelling.size) else {
            return record.to_vec();
        };
        let picked = Picked::of(tree.root(), &self.shape);
        let mend = |role| editor.repair(tree.root(), picked.get(role), role, repair).ok().flatten();
        let changes = Role::all().filter(|&role| repair.changes(role)).filter_map(mend).flatten();
        splice::replaced(record, changes.collect())
    }
}
