//! What the first lines of some text state for the whole of it: its rules, and its number of records.

use super::newline::Newline;
use crate::format::reading::Reading;
use crate::infer::SAMPLE_ROWS;
use crate::record::cells;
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

/// `part` is given where a line starts, and its text. This returns the lines that state a variant, for a copy to keep.
pub(super) fn read(
    start: &[u8],
    newline: Newline,
    reading: &mut Reading,
    mut part: impl FnMut(usize, &[u8]) -> Part,
) -> Vec<u8> {
    let mut stating = Vec::new();
    let (ignored, mut is_above_data) = (&reading.schema.ignored, true);
    for (start_of_line, end) in newline.lines(start).take(SAMPLE_ROWS[0]) {
        let line = cells::trim(&start[start_of_line..end.start]);
        let part = if line.is_empty() { continue } else { part(start_of_line, line) };
        is_above_data &= part != Part::Data;
        if matches!(part, Part::Data | Part::Header) {
            continue;
        }
        reading.announced = reading.announced.or(count_in_title(line).filter(|_| is_above_data));
        // Cages may be listed below their grid, so no record is safe from a rule that cannot be checked.
        let statement = Statement::of_title(line);
        let ends_variant =
            statement.stated == Stated::CLASSIC && reading.stated.has(Stated::X | Stated::HYPER);
        if ends_variant && !is_above_data && part == Part::Title {
            // The records below it must not be blamed for breaking the variant.
            reading.stated |= Stated::UNKNOWN;
        } else if statement.stated.has(Stated::EXTRA) || (is_above_data && part == Part::Title) {
            reading.stated |= reading.left_out.take_words(line, statement, ignored);
            stating.extend(
                start[start_of_line..end.end]
                    .iter()
                    .filter(|_| statement.stated.has(Stated::X | Stated::HYPER)),
            );
        }
    }
    stating
}
