//! What the first lines of some text state for the whole of it: its rules, and its number of records.

use super::newline::Newline;
use crate::format::reading::Reading;
use crate::infer::SAMPLE_ROWS;
use crate::record::{Likeness, cells, likeness};
use crate::stated::{Stated, Statement, count_in_title};

/// What a line is to the reader of its format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Data,
    /// A title or a comment, whose variant holds for the whole input if it stands above the data.
    Title,
    /// The same, where the reader gives each title's variant to the grids below it.
    SectionTitle,
    Header,
}

/// `part` is given where a line starts, and its text. This returns the length of the lines above anything like a grid.
pub(super) fn read(
    start: &[u8],
    newline: Newline,
    reading: &mut Reading,
    mut part: impl FnMut(usize, &[u8]) -> Part,
) -> usize {
    let ignored = &reading.schema.ignored;
    let mut len = 0;
    let mut is_above_data = true;
    let mut is_above_grids = true;
    for (start_of_line, end) in newline.lines(start).take(SAMPLE_ROWS[0]) {
        let line = cells::trim(&start[start_of_line..end.start]);
        if line.is_empty() {
            continue;
        }
        let part = part(start_of_line, line);
        is_above_data &= part != Part::Data;
        is_above_grids &= is_above_data && likeness(line, reading.schema.spelling.size) < Likeness::Part;
        len = if is_above_grids { end.end } else { len };
        if matches!(part, Part::Data | Part::Header) {
            continue;
        }
        reading.announced = reading.announced.or(count_in_title(line).filter(|_| is_above_data));
        // Cages may be listed below their grid, so no record is safe from a rule that cannot be checked.
        let statement = Statement::of_title(line);
        let ends_variant = statement.stated == Stated::CLASSIC && reading.stated.has(Stated::VARIANTS);
        if ends_variant && !is_above_data && part == Part::Title {
            // The records below it must not be blamed for breaking the variant.
            reading.stated |= Stated::UNKNOWN;
        } else if statement.stated.has(Stated::EXTRA | Stated::KILLER)
            || (is_above_data && part == Part::Title)
        {
            reading.stated |= reading.left_out.take_words(line, statement, ignored);
        }
    }
    len
}
