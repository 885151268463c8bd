//! Which layout some text has. Each possible one is tried on a sample, and the one that explains most
//! of it wins, so a few damaged rows mislead nothing.

use sudoku_audit_core::Size;

use super::block_style::{self, AsBlocks};
use super::delimited::Columns;
use super::dialect::{Dialect, GridPlace};
use super::head::Head;
use super::header::Sheet;
use super::lines::first_token;
use super::pairs;
use super::preamble::{self, Preamble};
use super::rows::Style;
use crate::choices::Format;
use crate::format::reading::Reading;
use crate::hints::{Force, Hints};
use crate::infer::{Fill, Sample, Survey, alternates, names};
use crate::majority;
use crate::problem::{Result, bail};
use crate::record::{Role, Schema, cells};
use crate::words::decode;

const DELIMITERS: &[u8] = b",;\t|: ";
/// A sample settles the layout if more than one of this many records is a sound grid.
const SETTLED_ONE_IN: usize = 4;
/// A header that names the columns is worth some damaged rows, so it multiplies a table's merit.
const HEADER_WEIGHT: usize = 2;

pub(super) enum TextSyntax {
    Lines {
        /// Kept, since it comes again where files were joined.
        header: Option<Vec<u8>>,
    },
    Delimited(Columns),
    Blocks(Style),
}

pub(super) struct TextLayout {
    pub syntax: TextSyntax,
    pub reading: Reading,
    pub preamble: Option<Preamble>,
    /// Whether each puzzle has its solution below it.
    pub alternates: bool,
}

/// `None` asks for a larger sample.
pub(super) fn of(head: &Head<'_>, hints: &Hints) -> Result<Option<TextLayout>> {
    if hints.force == Force::Tentative && hints.header == Some(true) && preamble::titles(head) == 0 {
        let first = head.content.first().map_or(&[][..], |line| line.text);
        if first.len() >= Size::Four.cells() {
            bail!("the first line is no header");
        }
    }
    let allows = |format| {
        hints.format.map_or(!hints.needs_columns() || format == Format::Csv, |asked| asked == format)
    };
    let plain = allows(Format::Lines).then(|| AsLines::of(head, hints));
    let table = allows(Format::Csv).then(|| AsTable::best(head, hints, plain.is_none())).flatten();
    let table = table.filter(|table| plain.as_ref().is_none_or(|plain| table.beats(plain.survey.merit())));
    let survey = table.as_ref().map(|table| &table.survey).or(plain.as_ref().map(|plain| &plain.survey));

    let records = table.as_ref().map_or(head.content.len(), |table| table.sheet.rows());
    let grids = survey.map_or(0, Survey::most_grids);
    if allows(Format::Grids) && !majority::is_most(grids, records) {
        let AsBlocks { style, merit, fills } = block_style::recognise(head, hints);
        if survey.is_none_or(|survey| merit > survey.merit()) {
            let schema =
                Schema { has_lists: true, ignored: hints.ignored.clone(), ..Schema::bare(style.spelling) };
            let announced = block_style::announced(head, style.spelling.size);
            let reading = Reading { announced, ..Reading::new(Format::Grids, schema) };
            let alternates = hints.has_solutions_below(|| alternates(fills));
            return Ok(Some(TextLayout {
                syntax: TextSyntax::Blocks(style),
                reading,
                preamble: None,
                alternates,
            }));
        }
    }
    if !head.is_last && (grids * SETTLED_ONE_IN <= records || !survey.is_some_and(Survey::is_settled)) {
        return Ok(None);
    }
    match (table, plain) {
        (Some(table), _) => table.layout(head, hints).map(Some),
        (None, Some(plain)) => plain.layout(head, hints).map(Some),
        (None, None) => bail!("this file is text, and not in the format that --format names"),
    }
}

/// The sample as plain lines.
struct AsLines {
    /// The lines with content that stand above the header or, without one, above the data.
    titles: usize,
    has_header: bool,
    survey: Survey,
}

impl AsLines {
    fn of(head: &Head<'_>, hints: &Hints) -> AsLines {
        let lines = &head.content;
        let is_heading = |&index: &usize| names::KNOWN.is(&decode(cells::bare(lines[index].text)));
        let possible = if hints.header == Some(false) { 0 } else { preamble::titles(head) };
        let above =
            possible.min(preamble::MAX_TITLES).max(usize::from(hints.header == Some(true))).min(lines.len());
        let header =
            (0..above).rfind(is_heading).or(above.checked_sub(1).filter(|_| hints.header == Some(true)));
        // Titles need a record straight below them.
        let titles = header.unwrap_or(if possible == lines.len() || possible > above { 0 } else { above });
        let grids = lines[titles + usize::from(header.is_some())..].iter().map(|line| grid_of(line.text));
        AsLines {
            titles,
            has_header: header.is_some(),
            survey: Survey::of_fields(vec![Sample::of(grids)], hints),
        }
    }

    fn layout(self, head: &Head<'_>, hints: &Hints) -> Result<TextLayout> {
        let header = head.content.get(self.titles).filter(|_| self.has_header);
        let mut schema = self.survey.bare_schema(hints)?;
        schema.is_solution_alone = hints.sought == Role::Puzzle
            && schema.seems_solved
            && header.is_some_and(|line| names::SOLUTION.is(&decode(cells::bare(line.text))));
        let spelling = schema.spelling;
        let fill = |line: &[u8]| {
            let fill = Fill::of_text(grid_of(line), spelling);
            (fill != Fill::Ruined || !pairs::is_title(line, spelling.size, true)).then_some(fill)
        };
        Ok(TextLayout {
            syntax: TextSyntax::Lines { header: header.map(|line| line.text.to_vec()) },
            alternates: !hints.is_any_size
                && hints.has_solutions_below(|| {
                    alternates(head.content[self.titles..].iter().filter_map(|line| fill(line.text)))
                }),
            reading: Reading::new(Format::Lines, schema),
            preamble: Preamble::new(
                head,
                &head.content[..self.titles],
                header.map(|line| line.start..line.end.end),
            ),
        })
    }
}

/// The part of a plain line that is its grid.
fn grid_of(line: &[u8]) -> &[u8] {
    let (token, _) = first_token(line);
    if token.len() >= Size::Four.cells() { token } else { line }
}

/// The sample as delimited text.
struct AsTable<'a> {
    dialect: Dialect,
    sheet: Sheet<'a>,
    survey: Survey,
    has_quotes: bool,
}

impl<'a> AsTable<'a> {
    /// `is_needed` asks for a table even where no delimiter occurs.
    fn best(head: &Head<'a>, hints: &Hints, is_needed: bool) -> Option<AsTable<'a>> {
        let asked = hints.delimiter.map(|delimiter| [delimiter]);
        let delimiters = asked.as_ref().map_or(DELIMITERS, |asked| asked);
        let occurs = |&&delimiter: &&u8| {
            (is_needed && delimiter == delimiters[0])
                || head.content.iter().any(|line| memchr::memchr(delimiter, line.text).is_some())
        };
        let tables = delimiters.iter().filter(occurs).map(|&delimiter| {
            let size = hints.size.unwrap_or_default();
            let dialect = Dialect { delimiter, newline: head.newline, size, grid_place: GridPlace::Unknown };
            let sheet = Sheet::of(head, dialect, hints);
            let has_quotes = delimiter != b' ' && memchr::memchr(b'"', head.whole_lines()).is_some();
            AsTable { dialect, survey: Survey::of_columns(sheet.samples(), hints), sheet, has_quotes }
        });
        let rank = |table: &AsTable<'_>| (table.weighted_merit(), table.sheet.named_columns());
        tables.rev().max_by_key(rank)
    }

    fn weighted_merit(&self) -> usize {
        self.survey.merit() * if self.sheet.named_columns() > 1 { HEADER_WEIGHT } else { 1 }
    }

    /// On a tie, a table wins if plain lines would miss something: names, quotes, or cells in columns.
    fn beats(&self, plain_merit: usize) -> bool {
        let has_structure = self.sheet.named_columns() > 1
            || (self.has_quotes && self.sheet.width > 1)
            || self.survey.has_cell_columns()
            || self.survey.has_maps();
        self.weighted_merit() + usize::from(has_structure) > plain_merit
    }

    fn layout(self, head: &Head<'_>, hints: &Hints) -> Result<TextLayout> {
        let AsTable { dialect, sheet, survey, .. } = self;
        let schema = survey.schema(hints)?;
        let puzzle = schema.main().columns.clone();
        let width = if puzzle.len() > 1 { sheet.width } else { sheet.width.max(sheet.named_columns()) };
        let grid_place = match puzzle.len() {
            1 if width <= 1 => GridPlace::Alone,
            1 => GridPlace::Column(puzzle.start),
            _ => GridPlace::Cells,
        };
        let heading = sheet.header.as_ref().map(|header| match grid_place {
            GridPlace::Cells => header.text.to_vec(),
            _ => cells::bare(header.fields.get(puzzle.start).copied().unwrap_or_default()).to_vec(),
        });
        let dialect = Dialect { size: schema.spelling.size, grid_place, ..dialect };
        Ok(TextLayout {
            syntax: TextSyntax::Delimited(Columns { dialect, heading, width }),
            reading: Reading::new(Format::Csv, schema),
            preamble: sheet.preamble(head),
            alternates: false,
        })
    }
}
