//! How grids with a row to a line are drawn. Each possible [`Style`] is tried on the sample.

use sudoku_audit_core::{Grid, Size};

use super::blocks::{BlockReader, is_bare_delimiters};
use super::head::{Head, SampledLine};
use super::preamble;
use super::rows::{LineKind, Style};
use crate::choices::Alphabet;
use crate::hints::Hints;
use crate::infer::{Fill, alphabet_of_cells, alphabet_of_rows};
use crate::majority;
use crate::record::{Assembler, COMMON_SIZES, Records, Schema, Spelling, assemble, cells, rare_sizes};

/// How many lines each style is tried on.
const TRIED_LINES: usize = 600;
/// With more ruined blocks than this for each whole one, the lines are numbers that fit by chance.
const MALFORMED_FOR_EACH_GRID: usize = 8;
/// One line for the count and one for the size. More lines of bare numbers are data.
const MAX_OPENING_LINES: usize = 2;
/// A number of nine digits is a row, and no count.
const LEAST_ROW: u64 = 100_000_000;

/// The sample as blocks.
pub(super) struct AsBlocks {
    pub style: Style,
    /// On the scale of [`Survey::merit`](crate::infer::Survey::merit): two for a row of a whole grid, one
    /// for another row.
    pub merit: usize,
    /// How full each block is.
    pub fills: Vec<Fill>,
}

/// Finds the style under which most lines of the sample make whole grids.
pub(super) fn recognise(head: &Head<'_>, hints: &Hints) -> AsBlocks {
    // Tabs alone may be a row of blanks.
    let is_idle = |line: &&[u8]| line.iter().all(|&byte| byte == b' ') || cells::is_remark(cells::trim(line));
    let all_lines = || {
        let lines = head.newline.lines(head.whole_lines());
        lines.map(|(start, end)| &head.bytes[start..end.start]).skip_while(is_idle)
    };
    let lines: Vec<&[u8]> = all_lines().take(TRIED_LINES).collect();
    let trials = styles(head, &lines, hints).into_iter().map(|style| (StyleTrial::of(style, &lines), style));
    let (trial, mut style) = trials.max_by_key(|(trial, _)| trial.rank()).expect("some size is always open");
    if hints.alphabet.is_none() {
        style.spelling.alphabet = alphabet_of_cells(&trial.cells, style.spelling);
    }
    let has_whole_grids =
        trial.whole_rows / style.spelling.size.side() * MALFORMED_FOR_EACH_GRID > trial.malformed;
    let is_plausible = has_whole_grids || majority::is_most(trial.rows, head.content.len().min(TRIED_LINES));
    let merit = if is_plausible { trial.rows + trial.whole_rows } else { 0 };
    // The other layouts are judged on the whole sample.
    let merit = merit * all_lines().count() / lines.len().max(1);
    AsBlocks { style, merit, fills: trial.fills(style.spelling) }
}

/// The number on the first line, unless it is the size or other grids are numbered too.
pub(super) fn announced(head: &Head<'_>, size: Size) -> Option<u64> {
    if let Some(Opening { numbers, .. }) = opening(head) {
        return preamble::announced(&numbers, size);
    }
    let is_short = |line: &&SampledLine<'_>| line.text.len() < size.side();
    let numbers =
        head.content.iter().filter(is_short).filter(|line| preamble::count(line.text).is_some()).count();
    let first = preamble::count(head.content.first().filter(is_short)?.text)?;
    (numbers == 1 && first > size.side() as u64).then_some(first)
}

/// The lines at the start that give the count and the size of the grids.
struct Opening {
    lines: usize,
    numbers: Vec<u64>,
}

/// One number alone is no opening.
fn opening(head: &Head<'_>) -> Option<Opening> {
    let lines: Vec<Vec<u64>> = head
        .content
        .iter()
        .take(MAX_OPENING_LINES + 1)
        .map_while(|line| preamble::numbers(line.text))
        .take_while(|numbers| numbers.iter().all(|&number| number < LEAST_ROW))
        .collect();
    let numbers = lines.concat();
    let has_size = numbers.iter().any(|&number| number <= Size::Sixteen.side() as u64);
    let is_opening = lines.len() <= MAX_OPENING_LINES && numbers.len() > 1 && has_size;
    is_opening.then_some(Opening { lines: lines.len(), numbers })
}

/// Every style that the lines leave open. On a tie, the later one is likelier.
fn styles(head: &Head<'_>, lines: &[&[u8]], hints: &Hints) -> Vec<Style> {
    let is_lettered =
        hints.alphabet.unwrap_or_else(|| alphabet_of_rows(lines, Size::Nine)) == Alphabet::Letters;
    let has_digit =
        |line: &[u8]| line.iter().any(if is_lettered { u8::is_ascii_alphabetic } else { u8::is_ascii_digit });
    let has = |applies: &dyn Fn(&[u8]) -> bool| lines.iter().any(|line| applies(line));
    // A choice is tried both ways only if the lines give a reason for it.
    let choices = |is_open: bool| [true, false].into_iter().filter(move |&choice| is_open || !choice);
    let has_inner_empty = |line: &[u8]| {
        let mut fields = line.split(|byte| b",;\t".contains(byte)).rev().skip(1);
        has_digit(line) && fields.any(|field| cells::bare(field).is_empty())
    };
    let has_empty_cells = has(&has_inner_empty);
    let is_numbered = head.content.first().is_some_and(|line| preamble::is_numbering(line.text));

    let opening_lines = opening(head).map_or(0, |opening| opening.lines);
    let asked_size = hints.size.or((hints.alphabet == Some(Alphabet::Hex)).then_some(Size::Sixteen));
    let sizes = rare_sizes().chain(COMMON_SIZES);
    let mut styles = Vec::new();
    for size in sizes.filter(|&size| asked_size.is_none_or(|asked| asked == size)) {
        let spelling =
            Spelling { size, alphabet: hints.alphabet.unwrap_or_else(|| alphabet_of_rows(lines, size)) };
        for has_dash_rows in choices(has(&|line| line.contains(&b'-') && has_digit(line))) {
            for has_delimiter_gaps in choices(has(&is_bare_delimiters)) {
                let headers = choices(is_numbered).map(|guess| hints.header.unwrap_or(guess));
                styles.extend(headers.map(|has_header| Style {
                    spelling,
                    has_dash_rows,
                    has_empty_cells,
                    has_delimiter_gaps,
                    has_header,
                    opening_lines,
                }));
            }
        }
    }
    styles
}

/// What one style makes of some lines.
#[derive(Default)]
struct StyleTrial {
    rows: usize,
    /// The rows of bare delimiters that follow a grid.
    gaps: usize,
    /// The rows that are in whole grids, and their cells.
    whole_rows: usize,
    cells: Vec<u8>,
    malformed: usize,
    /// Whether each block is a whole grid.
    are_whole: Vec<bool>,
}

impl StyleTrial {
    fn of(style: Style, lines: &[&[u8]]) -> StyleTrial {
        let mut trial = StyleTrial::default();
        let (mut rows, mut gaps) = (0, 0);
        let mut take = |records: &Records<'_>| {
            for (index, verdict) in records.puzzles.verdicts.iter().enumerate() {
                trial.are_whole.push(!verdict.is_malformed());
                if verdict.is_malformed() {
                    trial.malformed += 1;
                } else {
                    trial.whole_rows += style.spelling.size.side();
                    trial.cells.extend(records.puzzles.grids.cells(index));
                }
            }
        };
        let read = |assembler: &mut Assembler<'_>| {
            let mut reader = BlockReader::new(style);
            for line in lines {
                // A grid on one line is read too, but is no sign of this layout.
                let kind = style.classify(line, &mut Vec::new());
                rows += usize::from(kind == LineKind::Row);
                gaps += usize::from(reader.is_delimiter_gap(line));
                if kind != LineKind::Grid {
                    reader.line(line, assembler);
                }
            }
            reader.finish(assembler);
        };
        assemble(&Schema::bare(style.spelling), read, &mut take);
        StyleTrial { rows, gaps, ..trial }
    }

    fn fills(&self, spelling: Spelling) -> Vec<Fill> {
        let (size, symbols) = (spelling.size, spelling.symbols());
        let mut clues = self
            .cells
            .chunks(size.cells())
            .map(|cells| Some(Grid::from_bytes(cells, size, symbols).ok()?.clues()));
        self.are_whole
            .iter()
            .map(|&is_whole| Fill::of(if is_whole { clues.next().flatten() } else { None }, size))
            .collect()
    }

    /// Whole grids count first. A gap counts twice, since taken for a row it would fill a grid as well.
    fn rank(&self) -> (usize, usize) {
        let penalty = self.malformed.min(self.whole_rows / 2);
        ((self.whole_rows + 2 * self.gaps).saturating_sub(penalty), self.rows)
    }
}
