//! Text whose records are lines or blocks of lines: plain lines, delimited text, and a row to a line.

mod block_style;
mod blocks;
mod copy;
mod delimited;
mod dialect;
mod drawing;
mod head;
mod header;
mod layout;
mod lines;
mod newline;
mod opening;
mod pairs;
mod preamble;
mod quick;
mod rows;
mod run;
mod scan;
mod sections;
mod split;
mod spread;
mod titles;

use std::ops::ControlFlow;
use std::sync::Arc;

pub use self::copy::recounted;
pub(super) use self::head::{Head, SAMPLE_BYTES, recognise};
pub(super) use self::newline::Newline;
pub(super) use self::scan::{LineScanner, TOO_LONG, WINDOW};

use self::delimited::Delimited;
use self::dialect::Dialect;
use self::layout::{TextLayout, TextSyntax};
use self::lines::PlainLines;
use self::opening::Part;
use self::pairs::PairStarts;
use self::preamble::Preamble;
use self::rows::LineKind;
use self::split::Splitter;
use super::copying::{Copying, Out};
use super::decode::TextForm;
use super::piece::{Body, ChunkParser, Length, Pace, Piece};
use super::reader::{Input, Opened, Reader, Request, Visit};
use super::reading::{Original, Reading};
use crate::choices::Format;
use crate::problem::Result;
use crate::record::{Assembler, cells};
use crate::source::{Feed, Found};

pub(super) struct Text;

impl Reader for Text {
    fn name(&self) -> &'static str {
        "text"
    }

    fn reads(&self, format: Format) -> bool {
        matches!(format, Format::Lines | Format::Csv | Format::Grids)
    }

    fn sniff(&self, _: &[u8]) -> bool {
        true
    }

    fn open(
        &self,
        opened: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let (mut feed, pace) = (opened.content.feed, request.pace);
        let (TextLayout { syntax, mut reading, preamble, alternates }, newline) =
            recognise(&mut feed, request.hints, layout::of)?;
        let (scanner, length) = (LineScanner::new(newline, pace), Length::of(&mut feed));
        reading.has_numbered_pairs =
            alternates && pairs::are_numbered(feed.peek(0..SAMPLE_BYTES[0]), newline);
        let lines = |feed| LineInput { feed, form: opened.form, newline, pace };
        let input = match syntax {
            TextSyntax::Lines { header } => {
                lines(feed).cut(reading, preamble, None, alternates, PlainLines { scanner, header })
            }
            TextSyntax::Delimited(columns) => {
                let dialect = Some(columns.dialect);
                lines(feed).cut(reading, preamble, dialect, false, Delimited { scanner, columns })
            }
            TextSyntax::Blocks(style) => {
                opening::read(feed.peek(0..SAMPLE_BYTES[0]), newline, &mut reading, |_, line| {
                    match style.classify(line, &mut Vec::new()) {
                        LineKind::Row | LineKind::Grid => Part::Data,
                        _ => Part::SectionTitle,
                    }
                });
                let chunks = Splitter::new(feed, newline, None, pace);
                let parse =
                    move |assembler: &mut Assembler<'_>| blocks::parse(style, chunks, newline, assembler);
                Input { reading: reading.copyable(), body: Body::sequential(length, parse) }
            }
        };
        Ok(visit(opened.origin, Found::Input(if alternates { pairs::pair(input, length) } else { input })))
    }

    fn copy(&self, opened: Opened<'_>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
        copy::write(opened, copying, out)
    }
}

/// Text that can be cut between any two records, because each is a line.
pub(super) struct LineInput<'a> {
    pub feed: Feed<'a>,
    pub form: TextForm,
    pub newline: Newline,
    pub pace: Pace,
}

impl<'a> LineInput<'a> {
    /// Cuts at any line end, for a syntax that has no header and no quoted line ends.
    pub fn cut_anywhere(self, reading: Reading, parser: impl ChunkParser + 'static) -> Input<'a> {
        self.cut(reading, None, None, false, parser)
    }

    fn cut(
        self,
        mut reading: Reading,
        preamble: Option<Preamble>,
        dialect: Option<Dialect>,
        alternates: bool,
        parser: impl ChunkParser + 'static,
    ) -> Input<'a> {
        let LineInput { mut feed, form, newline, pace } = self;
        let mut header = form.mark().to_vec();
        let (above, heading) =
            preamble.as_ref().map_or((0, 0..0), |preamble| (preamble.len, preamble.header.clone()));
        if let Some(preamble) = &preamble {
            preamble.describe(&mut reading);
        }
        let (is_plain, size) = (reading.format == Format::Lines, reading.schema.spelling.size);
        let mut has_remarks = false;
        let opening =
            opening::read(feed.peek(0..SAMPLE_BYTES[0]), newline, &mut reading, |start, line| match line {
                _ if heading.contains(&start) => Part::Header,
                _ if start < above
                    || cells::is_remark(line)
                    || (is_plain && lines::states_rules(line, size)) =>
                {
                    Part::Title
                }
                _ => {
                    has_remarks |= is_plain
                        && line.len() > size.cells()
                        && lines::first_token(line).0.len() == size.cells();
                    Part::Data
                }
            });
        reading.has_remarks = has_remarks;
        header.extend(feed.peek(heading));
        let opening = feed.peek(0..opening.max(above)).to_vec();
        let first = preamble.map(|preamble| {
            let len = feed.peek(0..above).len();
            Ok(Piece::Bytes(feed.take(len), Arc::new(preamble)))
        });
        let has_bare_cr = newline == Newline::Any;
        let parser: Arc<dyn ChunkParser> = Arc::new(parser);
        reading.delimiter = dialect.map(|dialect| dialect.delimiter);
        reading.original = Some(Original { form, has_bare_cr, header, opening, parser: Arc::clone(&parser) });

        let mut chunks = Splitter::new(feed, newline, dialect, pace);
        chunks.pairs = alternates
            .then(|| PairStarts { parser: Arc::clone(&parser), schema: Arc::clone(&reading.schema) });
        let pieces = chunks.map(move |chunk| Ok(Piece::Bytes(chunk?, Arc::clone(&parser))));
        Input { reading, body: Body::Pieces(Box::new(first.into_iter().chain(pieces))) }
    }
}
