//! Text: its encoding and line ends, and which of the text formats it is in.

mod blocks;
mod delimited;
mod detect;
mod lines;
mod newline;
mod preamble;
mod quick;
mod quotes;
mod refusal;
mod run;
mod scan;
mod split;

use std::sync::Arc;

pub(crate) use scan::Scanner;

use self::detect::Layout;
use self::newline::Newline;
use self::scan::Syntax;
use self::split::Splitter;
use super::cells::BOM;
use super::{Body, Input, Piece, Request, json, xml};
use crate::problem::Result;
use crate::source::Feed;
use crate::{Encoding, Format};

/// The longest line or record. Real ones are a few hundred bytes.
pub(crate) const MAX_RECORD: usize = 1 << 20;

/// The bytes and lines that detection looks at: a few, and many if those do not settle it.
const SAMPLES: [(usize, usize); 2] = [(128 << 10, 200), (4 << 20, 20_000)];

/// What must be alike for the lines of two inputs to go into one file, and how that file starts.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Original {
    scanner: Arc<Scanner>,
    pub encoding: Encoding,
    /// The byte order mark and the header line, as UTF-8.
    pub header: Vec<u8>,
}

impl Original {
    pub fn is_like(&self, other: &Original) -> bool {
        let [this, that] = [self, other].map(|original| super::cells::trim(&original.header));
        self.scanner == other.scanner && self.encoding == other.encoding && this == that
    }
}

pub(super) fn open<'a>(mut feed: Feed<'a>, request: Request<'a>) -> Result<Input<'a>> {
    let encoding = request.options.encoding.unwrap_or_else(|| encoding_of(feed.peek(0..512)));
    if encoding != Encoding::Utf8 {
        let from = if encoding == Encoding::Utf16Le { encoding_rs::UTF_16LE } else { encoding_rs::UTF_16BE };
        feed = Feed::stream(
            encoding_rs_io::DecodeReaderBytesBuilder::new().encoding(Some(from)).strip_bom(true).build(feed),
        );
    }
    let has_bom = feed.peek(0..BOM.len()) == BOM;
    feed.skip(if has_bom { BOM.len() } else { 0 });
    let mut input = match recognise(&mut feed, request) {
        Ok(recognised) => build(feed, recognised, request, encoding, has_bom),
        // What was cut short cannot be expected to make sense.
        Err(problem) => return feed.failure().and(Err(problem)),
    };
    input.reading.details.extend((encoding != Encoding::Utf8).then(|| "UTF-16".to_owned()));
    Ok(input)
}

fn encoding_of(start: &[u8]) -> Encoding {
    let zeros_at = |parity: usize| start.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    match start {
        [0xff, 0xfe, ..] => Encoding::Utf16Le,
        [0xfe, 0xff, ..] => Encoding::Utf16Be,
        _ if zeros_at(1) * 3 > start.len() && zeros_at(0) == 0 => Encoding::Utf16Le,
        _ if zeros_at(0) * 3 > start.len() && zeros_at(1) == 0 => Encoding::Utf16Be,
        _ => Encoding::Utf8,
    }
}

enum Recognised {
    Xml,
    Json(json::Document),
    Lines(Layout, Newline),
}

fn recognise(feed: &mut Feed<'_>, request: Request<'_>) -> Result<Recognised> {
    let format = request.options.format;
    let mut samples = SAMPLES.into_iter().peekable();
    loop {
        let (bytes, lines) = samples.next().unwrap_or(SAMPLES[1]);
        let sample = feed.peek(0..bytes);
        let is_whole = sample.len() < bytes;
        let newline = Newline::of(sample);
        let lines = detect::Lines::of(sample, newline, is_whole, lines);
        let is_last = samples.peek().is_none() || lines.is_everything;

        if format.map_or_else(|| xml::is_xml(sample), |format| format == Format::Xml) {
            return Ok(Recognised::Xml);
        }
        let found = if format.map_or_else(
            || json::is_json(sample, &lines.texts()),
            |f| matches!(f, Format::Json | Format::Jsonl),
        ) {
            json::recognise(sample, &lines.texts(), request, is_last)?.map(|found| match found {
                json::Recognised::Document(document) => Recognised::Json(document),
                json::Recognised::Lines(keys, reading) => {
                    Recognised::Lines(Layout::bare(Syntax::Json(keys), reading), newline)
                }
            })
        } else {
            detect::layout(&lines, request, is_last)?.map(|layout| Recognised::Lines(layout, newline))
        };
        match found {
            Some(found) => return Ok(found),
            None if is_last => return Err(refusal::no_grid()),
            None => {}
        }
    }
}

fn build<'a>(
    mut feed: Feed<'a>,
    recognised: Recognised,
    request: Request<'a>,
    encoding: Encoding,
    has_bom: bool,
) -> Input<'a> {
    let (Layout { kind, mut reading, preamble }, newline) = match recognised {
        Recognised::Xml => return xml::open(feed, request),
        Recognised::Json(document) => return document.open(feed),
        Recognised::Lines(layout, newline) => (layout, newline),
    };
    let syntax = match kind {
        detect::Kind::Records(syntax) => syntax,
        detect::Kind::Blocks(style) => {
            let chunks = Splitter::new(feed, newline, None, request.pace);
            return Input {
                reading,
                body: Body::Sequential(Box::new(move |outbox| style.parse(chunks, newline, outbox))),
            };
        }
    };
    let mut header = if has_bom || encoding != Encoding::Utf8 { BOM.to_vec() } else { Vec::new() };
    header.extend_from_slice(feed.peek(preamble.header.clone().unwrap_or_default()));
    feed.peek(0..preamble.len);
    feed.skip(preamble.len);
    preamble.describe(&mut reading);

    let chunks = Splitter::new(feed, newline, syntax.dialect(), request.pace);
    let scanner =
        Arc::new(Scanner { syntax, newline, least_run: request.pace.run.0, longest_run: request.pace.run.1 });
    reading.original = Some(Original { scanner: Arc::clone(&scanner), encoding, header });
    let pieces = chunks.map(move |chunk| Ok(Piece::Text(chunk?, Arc::clone(&scanner))));
    Input { reading, body: Body::Pieces(Box::new(pieces)) }
}
