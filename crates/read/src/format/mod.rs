//! From bytes to fields. Each format shows detection a sample, and then cuts its input into pieces
//! from which any thread can feed the assembler.

#[cfg(feature = "arrow")]
mod arrow;
#[cfg(feature = "arrow")]
mod columnar;
mod copying;
mod decode;
mod description;
mod document;
mod json_lines;
mod npy;
mod paired;
#[cfg(feature = "parquet")]
mod parquet;
mod piece;
mod reader;
mod reading;
mod splice;
#[cfg(feature = "sqlite")]
mod sqlite;
mod syntax;
mod text;
mod unapplied;
#[cfg(feature = "workbook")]
mod workbook;

use std::ops::ControlFlow;

pub use copying::{Copying, Out, Part};
pub use decode::TextForm;
pub use npy::SideArray;
pub use paired::Pairing;
pub use piece::{Pace, Piece, Workspace};
pub use reader::{Input, MAX_RECORD, Request, Visit};
pub use reading::{Original, Reading};
pub use text::recounted;
pub use unapplied::Unapplied;

use self::reader::{Opened, Reader};
use crate::choices::{Format, name_of};
use crate::gap::{Gap, Source};
use crate::hints::{Force, Hints};
use crate::origin::Origin;
use crate::problem::{Problem, ProblemKind, Result, bail, problem};
use crate::record::{COMMON_SIZES, LeftOut, Spelling, prose};
use crate::source::{self, Content, Found, Sources};
use crate::stated::{Topic, members};
use crate::words::{self, printable};

/// The formats that start with a magic number.
static BINARY: &[&dyn Reader] = &[
    &npy::Npy,
    #[cfg(feature = "parquet")]
    &parquet::Parquet,
    #[cfg(not(feature = "parquet"))]
    &reader::Disabled { magics: &[b"PAR1"], format: Format::Parquet },
    #[cfg(feature = "arrow")]
    &arrow::Arrow,
    #[cfg(not(feature = "arrow"))]
    &reader::Disabled { magics: &[b"ARROW1", b"\xff\xff\xff\xff"], format: Format::Arrow },
    #[cfg(feature = "sqlite")]
    &sqlite::Sqlite,
    #[cfg(not(feature = "sqlite"))]
    &reader::Disabled { magics: &[b"SQLite format 3\0"], format: Format::Sqlite },
    #[cfg(feature = "workbook")]
    &workbook::Workbook,
    #[cfg(not(feature = "workbook"))]
    &reader::Disabled { magics: &[b"PK\x03\x04", b"\xd0\xcf\x11\xe0"], format: Format::Workbook },
];

/// The formats of everything else, once it is UTF-8. The last takes whatever is left.
static TEXT: &[&dyn Reader] = &[&document::Embedded, &json_lines::Json, &text::Text];

/// What data sets keep beside their arrays. Such a file may hold grids too, so it is skipped only if it has none.
const METADATA: [&str; 6] =
    ["dataset.json", "dataset_dict.json", "identifiers.json", "state.json", "meta.json", "metadata.json"];

/// No magic number is longer.
const MAGIC_BYTES: usize = 16;

/// Opens every input in turn.
pub fn walk(sources: &Sources, request: Request<'_>, visit: &mut Visit<'_>) -> ControlFlow<()> {
    sources.walk(&mut |origin, found| match found {
        Found::Input(content) => visit_content(content, request, origin, visit),
        Found::Skipped => visit(origin, Found::Skipped),
        Found::Failed(problem) => visit(origin, Found::Failed(problem)),
    })
}

/// Visits the inputs in one file, or says why it has none.
fn visit_content(
    mut content: Content<'_>,
    request: Request<'_>,
    origin: &Origin,
    visit: &mut Visit<'_>,
) -> ControlFlow<()> {
    let is_metadata = is_metadata(origin);
    let unapplied = if is_metadata {
        unapplied_rules(content.feed.peek(0..text::SAMPLE_BYTES[0]), request.hints)
    } else {
        None
    };
    // A layout is for the data, and not for the notes and the metadata beside it, unless it has their format.
    let is_beside_data = request.hints.layout.is_some() && (is_metadata || is_markdown(origin));
    let own_format = if is_metadata { Format::Json } else { Format::Embedded };
    let hints = if is_beside_data && request.hints.format != Some(own_format) {
        &request.hints.only_ignoring()
    } else {
        request.hints
    };
    match open(content, Request { hints, ..request }, origin, visit) {
        Ok(flow) => flow,
        Err(problem) if is_metadata && problem.kind == ProblemKind::NoGrids => {
            visit(origin, unapplied.map_or(Found::Skipped, Found::Failed))
        }
        Err(problem) => visit(origin, Found::Failed(problem)),
    }
}

/// The first rule that a file of metadata states and the options do not. Such a rule is not applied to the files beside
/// it, so the user must hear of it.
fn unapplied_rules(json: &[u8], Hints { rules, ignored, .. }: &Hints) -> Option<Problem> {
    members(json).find_map(|(key, value)| {
        let name = words::decode(key);
        let mut left_out = LeftOut::default();
        let topic = Topic::of(&name);
        if !topic.is_about_rules() {
            return None;
        }
        let variant = left_out.read_field(&name, topic, value, ignored).variant();
        let unplaced = (rules.variant | variant != rules.variant)
            .then_some(Gap::UnplacedVariant(Source::Field(name), variant));
        Some(problem!("{}", left_out.gaps.pop().or(unplaced)?))
    })
}

/// Writes content again in its own format, with the selected records.
pub fn copy(content: Content<'_>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
    let (reader, opened) = choose(content, copying.hints, copying.parts[0].origin)?;
    reader.copy(opened, copying, out)
}

/// The reader of some content, which has been decoded if it is text.
fn choose<'a>(
    mut content: Content<'a>,
    hints: &Hints,
    origin: &'a Origin,
) -> Result<(&'static dyn Reader, Opened<'a>)> {
    let asked = hints.format.filter(|_| hints.force == Force::Binding);
    let is_asked = |reader: &&&dyn Reader| asked.is_some_and(|asked| reader.reads(asked));
    let magic = content.feed.peek(0..MAGIC_BYTES);
    let binary = BINARY.iter().find(|reader| reader.sniff(magic));
    let mut form = TextForm::default();
    let reader = if binary.is_some() {
        binary
    } else {
        (content, form) = decode::to_utf8(content, hints.encoding);
        let start = content.feed.peek(0..text::SAMPLE_BYTES[0]);
        TEXT.iter().find(|reader| if asked.is_some() { is_asked(reader) } else { reader.sniff(start) })
    };
    let Some(reader) = reader.filter(|reader| asked.is_none() || is_asked(reader)) else {
        let asked = asked.map(name_of).unwrap_or_default();
        bail!("--format says {asked}, but this is {}", binary.map_or("text", |reader| reader.name()));
    };
    Ok((*reader, Opened { content, form, origin }))
}

/// Whether a file that starts so is Parquet, Arrow, SQLite or a NumPy array.
pub fn is_binary_format(start: &[u8]) -> bool {
    BINARY.iter().any(|reader| reader.sniff(start) && !reader.reads(Format::Workbook))
}

fn is_metadata(origin: &Origin) -> bool {
    METADATA.iter().any(|name| origin.innermost().ends_with(name))
}

/// Whether a skipped file describes the data beside it, so that a copy of its folder should have it too.
pub fn is_side_file(origin: &Origin) -> bool {
    is_metadata(origin) || is_markdown(origin) || source::is_note(origin.innermost())
}

fn is_markdown(origin: &Origin) -> bool {
    origin.innermost().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"))
}

/// Whether it is a Markdown file without a grid, as the notes beside a data set are.
fn is_note(Opened { content, origin, .. }: &mut Opened<'_>) -> bool {
    let has_grid = |text: &[u8]| {
        let has_size = |size| prose::sightings(text, Spelling::digits(size)).iter().any(|grid| grid.is_whole);
        COMMON_SIZES.into_iter().any(has_size)
    };
    if !is_markdown(origin) || has_grid(content.feed.peek(0..text::SAMPLE_BYTES[0])) {
        return false;
    }
    let start = content.feed.peek(0..text::SAMPLE_BYTES[1]);
    let is_whole_file = start.len() < text::SAMPLE_BYTES[1];
    is_whole_file && !has_grid(start)
}

fn open(
    content: Content<'_>,
    request: Request<'_>,
    origin: &Origin,
    visit: &mut Visit<'_>,
) -> Result<ControlFlow<()>> {
    let (reader, mut opened) = choose(content, request.hints, origin)?;
    if (request.hints.format.is_none() || request.hints.layout.is_some()) && is_note(&mut opened) {
        return Ok(visit(origin, Found::Skipped));
    }
    // That says more than that each of the pinned columns is missing.
    if request.hints.layout.is_some() && opened.content.feed.peek(0..1).is_empty() {
        return Err(Problem::empty("the input is empty"));
    }
    let hints = match &origin.table {
        None => request.hints,
        Some(table) if reader.reads(Format::Sqlite) || reader.reads(Format::Workbook) => {
            &Hints { table: Some(table.clone()), ..request.hints.clone() }
        }
        Some(member) => bail!("this file is not an archive, so it has no member `{}`", printable(member)),
    };
    let wrappers = opened.content.wrappers.iter().rev().map(|wrapper| format!("in {wrapper}"));
    let layers = wrappers.len();
    let details: Vec<String> = opened.form.detail().into_iter().chain(wrappers).collect();
    reader.open(opened, Request { hints, ..request }, &mut |origin, mut found| {
        if let Found::Input(input) = &mut found {
            input.reading.wrappers = layers;
            input.reading.details.extend_from_slice(&details);
        }
        visit(origin, found)
    })
}
