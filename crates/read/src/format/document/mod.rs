//! JSON, YAML, XML, SQL, Markdown and source code. A scanner for each reports its values, inference says what its places
//! hold, and one extractor makes the records.

mod beside;
mod edit;
mod extract;
mod fields;
mod leftovers;
mod lists;
mod packs;
mod record_log;
mod repair;
mod run;
mod sample;
mod template;

use std::ops::ControlFlow;

pub(super) use self::edit::copy;
pub(super) use self::fields::Picked;
pub(super) use self::repair::Editor;
pub(super) use self::template::Template;

use self::extract::Extractor;
use self::record_log::RecordLog;
use self::run::Sharing;
use self::sample::Guess;
use super::copying::{Copying, Out};
use super::piece::{Body, Length, Piece};
use super::reader::{Input, Opened, Reader, Request, Visit};
use super::reading::{Reading, ScannerSetup};
use super::syntax::{self, Events, Start};
use super::text::SAMPLE_BYTES;
use crate::choices::Format;
use crate::document::Shape;
use crate::hints::Hints;
use crate::layout::Syntax;
use crate::problem::Result;
use crate::record::{Assembler, Presence, Role, Schema};
use crate::source::Found;

/// The reader of every syntax but JSON. That has its own, since it may also be JSON Lines.
pub(super) struct Embedded;

impl Reader for Embedded {
    fn name(&self) -> &'static str {
        "text"
    }

    fn reads(&self, format: Format) -> bool {
        matches!(format, Format::Embedded | Format::Xml)
    }

    /// Text with signs of a syntax is left to the other readers if its grids stand outside that syntax.
    fn sniff(&self, text: &[u8]) -> bool {
        let start = Start::of(text);
        let is_own = |own: Syntax| {
            own == Syntax::Xml
                || (syntax::is_code(own) && !start.has_grid)
                || sample::explains_grids(own, text)
        };
        start.syntaxes().into_iter().any(is_own)
    }

    fn open(
        &self,
        opened: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        open(opened, request, |start, hints| Start::of(start).possible(hints), visit)
    }

    fn copy(&self, opened: Opened<'_>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
        copy(opened, copying, out)
    }
}

/// `syntaxes` is given the start of the text, and lists the syntaxes that are worth trying.
pub(super) fn open(
    opened: Opened<'_>,
    Request { hints, pace }: Request<'_>,
    syntaxes: impl Fn(&[u8], &Hints) -> Result<Vec<Syntax>>,
    visit: &mut Visit<'_>,
) -> Result<ControlFlow<()>> {
    let (file, mut feed) = (opened.content.file().cloned(), opened.content.feed);
    let whole = file.as_ref().map(|file| (file, opened.form.mark().len() as u64));
    let guess = hints.apply(|hints| {
        let syntaxes = syntaxes(feed.peek(0..SAMPLE_BYTES[0]), hints)?;
        sample::guess(&syntaxes, &mut feed, whole, hints)
    });
    // What was cut short cannot be expected to make sense.
    let mut guess = guess.or_else(|problem| feed.failure().and(Err(problem)))?;
    let reading = reading_of(&mut guess);
    let length = Length::of(&mut feed);
    let Guess { syntax, mut inference, scanned_as, .. } = guess;
    // In long JSON, records do not wait for a later list with their solutions, since that would slow down every
    // such file. If that list does come, the file is refused.
    let is_long = feed.peek(0..SAMPLE_BYTES[0]).len() == SAMPLE_BYTES[0];
    let may_have_lists =
        inference.may_have_lists(syntax == Syntax::Json && is_long && !reading.has_several_shapes);
    let read = move |assembler: &mut Assembler<'_>, send: &dyn Fn(Piece) -> bool| {
        let record_log = if may_have_lists { RecordLog::if_needed(file.as_ref())? } else { None };
        let mut extractor = Extractor::new(&mut inference, record_log, assembler);
        extractor.sharing = feed.fork().map(|document| Sharing::new(document, pace, send));
        let mut events = Events::new(syntax::top(syntax), scanned_as, Some(&mut extractor));
        let scanned = syntax::scan(syntax, Box::new(feed), &mut events);
        let scanned = events.finish(scanned);
        extractor.finish(scanned)
    };
    Ok(visit(opened.origin, Found::Input(Input { reading, body: Body::Sequential(length, Box::new(read)) })))
}

fn reading_of(Guess { syntax, inference, schema, tree, scanned_as }: &mut Guess) -> Reading {
    // Whoever writes the records as a table must know beforehand whether some have a variant.
    let has_variants = !extract::try_on(tree, schema, inference).applied.is_empty();
    let mut schema: Schema = schema.clone();
    for variant in schema.bindings.iter_mut().filter(|binding| has_variants && binding.role == Role::Variant)
    {
        if !variant.is_certain() {
            variant.presence = Presence::Optional;
        }
    }
    let (format, own_syntax) = match *syntax {
        Syntax::Json => (Format::Json, None),
        Syntax::Xml => (Format::Xml, None),
        other => (Format::Embedded, Some(other)),
    };
    let names =
        |shape: &Shape| [Role::Puzzle, Role::Solution].map(|role| shape.path_of(role).map(<[_]>::to_vec));
    let main = inference.shapes().next().cloned();
    let mut reading = Reading::new(format, schema);
    reading.has_several_shapes =
        inference.shapes().any(|shape| Some(names(shape)) != main.as_deref().map(names));
    reading.has_keys = inference.paths.all().any(|place| place.has_keys_as_ids)
        || inference.shapes().any(|shape| shape.schema.id.is_some());
    reading.lacks_room = inference.shapes().any(|shape| shape.has_solution_in_cells());
    reading.left_out.record_paths = inference.paths.of_records(|_| true);
    reading.syntax = own_syntax;
    reading.is_copyable = true;
    reading.scanner = Some(ScannerSetup { syntax: *syntax, spelling: *scanned_as, shape: main });
    reading
}
