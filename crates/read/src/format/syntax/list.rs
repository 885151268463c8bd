//! Many grids on one line, with commas or semicolons between them.

use super::events::Events;
use super::source::Source;
use crate::document::{At, Frame, Kind, Name};
use crate::format::reader::MAX_RECORD;
use crate::problem::{Result, bail};
use crate::record::cells;

/// One row of a table may have a puzzle, its solution and a saved game. A line with more grids is a list.
const LEAST_GRIDS: usize = 4;

pub(super) fn is_list(text: &[u8]) -> bool {
    let is_one_line = memchr::memchr2(b'\n', b'\r', text.trim_ascii()).is_none();
    let items = text.split(|byte| b",;".contains(byte)).take(2 * LEAST_GRIDS);
    let is_bare = matches!(cells::bare(&text[..text.len().min(2)]), [b'0'..=b'9' | b'.' | b'"', ..]);
    is_one_line && is_bare && items.filter(|item| cells::any_grid(item).is_some()).count() >= LEAST_GRIDS
}

pub(super) fn scan(source: &mut Source<'_>, events: &mut Events<'_>) -> Result<()> {
    events.enter(Frame::Data, Name::key(b"puzzles"), At::line(1))?;
    while events.is_wanted() {
        let (line, offset) = (source.line, source.offset());
        let ahead = source.ahead()?;
        let len = memchr::memchr3(b',', b';', b'\n', ahead).unwrap_or(ahead.len());
        let (item, is_last) = (cells::bare(&ahead[..len]), len == ahead.len());
        if len > MAX_RECORD {
            bail!("line {line}: a value is longer than the limit of 1 MiB");
        } else if !item.is_empty() || ahead.get(len).is_some_and(|&end| end != b'\n') {
            let start = offset + (len - ahead[..len].trim_ascii_start().len()) as u64;
            let at = At::new(line, start..start + ahead[..len].trim_ascii().len() as u64);
            events.value(Name::NONE, Kind::Text, item, at)?;
        }
        if is_last {
            break;
        }
        source.skip_lines(len + 1);
    }
    Ok(())
}
