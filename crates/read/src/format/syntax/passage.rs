//! Text that may have many grids on its lines: a long string, a block of code, a paragraph.

use super::events::{COMMENTS, Events};
use crate::document::{At, Frame, Kind, Name};
use crate::infer::document::Look;
use crate::infer::names;
use crate::majority;
use crate::problem::Result;
use crate::record::{cells, prose};
use crate::words::decode;

/// Some text, and where it starts in the document if it is written there verbatim.
#[derive(Clone, Copy)]
pub(super) struct Passage<'t> {
    pub text: &'t [u8],
    pub base: Option<u64>,
}

impl Passage<'_> {
    /// Where a part of the text stands.
    pub fn at(&self, line: u64, part: &[u8]) -> At {
        let start = self.base.map(|base| base + (part.as_ptr().addr() - self.text.as_ptr().addr()) as u64);
        start.map_or(At::line(line), |start| At::new(line, start..start + part.len() as u64))
    }
}

/// Adds text as one value, or as a list of the grids in it.
#[inline]
pub(super) fn add(name: Name<'_>, passage: Passage<'_>, at: At, events: &mut Events<'_>) -> Result<()> {
    let text = passage.text;
    if text.len() < 2 * events.spelling.size.cells() || !text.trim_ascii().contains(&b'\n') {
        return events.value(name, Kind::Text, text, at);
    }
    add_lines(name, passage, at, events)
}

#[cold]
fn add_lines(name: Name<'_>, passage: Passage<'_>, at: At, events: &mut Events<'_>) -> Result<()> {
    let (spelling, text) = (events.spelling, passage.text);
    let lines = (at.line..)
        .zip(text.split(|&byte| byte == b'\n').map(cells::trim))
        .filter(|(_, line)| !line.is_empty());
    let are_grids = majority::holds_for(lines.clone(), |(_, line)| Look::of(line, spelling) != Look::Other);
    let sightings = if are_grids { Vec::new() } else { prose::sightings(text, spelling) };
    // In a record, a text under a name such as `reasoning` is one field, however many grids it quotes.
    let is_field =
        || !name.text.is_empty() && !names::KNOWN.is_in(&decode(name.text)) && events.is_in_listed_frame();
    if !are_grids && (sightings.len() < 2 || is_field()) {
        return events.value(name, Kind::Text, text, at);
    }
    events.enter(Frame::Data, name, at)?;
    for (number, line) in lines.filter(|_| are_grids) {
        if cells::is_remark(line) {
            events.remark(COMMENTS, line);
        } else {
            events.value(Name::NONE, Kind::Text, line, passage.at(number, line))?;
        }
    }
    add_sighted(passage, text, &sightings, at.line, &mut |_, grid, at| {
        events.value(Name::NONE, Kind::Text, grid, at)
    })?;
    events.leave(at.end)
}

/// Takes the text before a grid, the grid, and where that stands.
type TakeGrid<'f, 't> = &'f mut dyn FnMut(&'t [u8], &[u8], At) -> Result<()>;

/// Passes on the grids that were sighted in a part of a passage.
pub(super) fn add_sighted<'t>(
    passage: Passage<'_>,
    text: &'t [u8],
    sightings: &[prose::Sighting],
    mut line: u64,
    take: TakeGrid<'_, 't>,
) -> Result<()> {
    let mut last = 0..0;
    for sighting @ prose::Sighting { span, cells, .. } in sightings {
        line += memchr::memchr_iter(b'\n', &text[last.start..span.start]).count() as u64;
        let written = &text[span.clone()];
        // Labels may stand among its rows.
        let has_labels = sighting.is_whole && cells::any_grid(written).is_none();
        take(
            &text[last.end.min(span.start)..span.start],
            if has_labels { cells } else { written },
            passage.at(line, written),
        )?;
        last = span.clone();
    }
    Ok(())
}
