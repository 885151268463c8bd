//! Text that may have many grids on its lines: a long string, a block of code, a paragraph.

use super::collector::COMMENTS;
use super::gatherer::Gatherer;
use super::item::{Frame, Look, Name, ValueKind};
use crate::infer::names;
use crate::majority;
use crate::problem::Result;
use crate::record::{cells, prose};
use crate::words::decode;

/// Adds text as one value, or as a list of the grids in it.
#[inline]
pub(super) fn add(name: Name<'_>, text: &[u8], line: u64, gatherer: &mut Gatherer<'_, '_>) -> Result<()> {
    if text.len() < 2 * gatherer.spelling().size.cells() || !text.trim_ascii().contains(&b'\n') {
        return gatherer.value(name, ValueKind::Text, text, line);
    }
    add_lines(name, text, line, gatherer)
}

#[cold]
fn add_lines(name: Name<'_>, text: &[u8], first_line: u64, gatherer: &mut Gatherer<'_, '_>) -> Result<()> {
    let spelling = gatherer.spelling();
    let lines = (first_line..)
        .zip(text.split(|&byte| byte == b'\n').map(cells::trim))
        .filter(|(_, line)| !line.is_empty());
    let are_grids = majority::holds_for(lines.clone(), |(_, line)| Look::of(line, spelling) != Look::Other);
    let sightings = if are_grids { Vec::new() } else { prose::sightings(text, spelling) };
    // In a record, a text under a name such as `reasoning` is one field, however many grids it quotes.
    let is_field =
        || !name.text.is_empty() && !names::KNOWN.is_in(&decode(name.text)) && gatherer.is_in_listed_frame();
    if !are_grids && (sightings.len() < 2 || is_field()) {
        return gatherer.value(name, ValueKind::Text, text, first_line);
    }
    gatherer.enter(Frame::Data, name, first_line)?;
    let anchor = gatherer.anchor;
    for (number, line) in lines.filter(|_| are_grids) {
        gatherer.anchor = anchor + 1 + (number - first_line);
        if cells::is_remark(line) {
            gatherer.remark(COMMENTS, line);
        } else {
            gatherer.value(Name::NONE, ValueKind::Text, line, number)?;
        }
    }
    add_sighted(text, &sightings, first_line, |_| Name::NONE, gatherer)?;
    gatherer.leave()
}

/// Adds the grids that were sighted in some text. `name` finds a name in what stands before each.
pub(super) fn add_sighted<'t>(
    text: &'t [u8],
    sightings: &[prose::Sighting],
    mut line: u64,
    name: impl Fn(&'t [u8]) -> Name<'t>,
    gatherer: &mut Gatherer<'_, '_>,
) -> Result<()> {
    let mut last = 0..0;
    for sighting @ prose::Sighting { span, .. } in sightings {
        line += memchr::memchr_iter(b'\n', &text[last.start..span.start]).count() as u64;
        let written = &text[span.clone()];
        // Labels may stand among its rows.
        let needs_cells = sighting.is_whole && cells::grid(written, gatherer.spelling()).is_none();
        let name = name(&text[last.end.min(span.start)..span.start]);
        gatherer.value(name, ValueKind::Text, if needs_cells { &sighting.cells } else { written }, line)?;
        last = span.clone();
    }
    Ok(())
}
