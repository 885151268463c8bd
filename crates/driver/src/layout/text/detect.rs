//! Which layout some text has. Each possible one is tried on a sample, and the one that explains
//! most lines wins, so a few damaged rows mislead nothing.

use std::ops::Range;

use super::blocks::Style;
use super::delimited::{self, Delimited};
use super::lines::{self, first_token};
use super::newline::Newline;
use super::preamble::{self, Preamble};
use super::quotes::Dialect;
use super::scan::Syntax;
use super::{MAX_RECORD, refusal};
use crate::layout::columns::{self, Sample};
use crate::layout::{Reading, Request, Schema, Stored, cells, names};
use crate::problem::Result;
use crate::{Format, words};

const DELIMITERS: &[u8] = b",;\t|: ";
/// Columns past these are not looked at. Three 16×16 grids fit.
const MAX_COLUMNS: usize = 1024;

pub(super) struct Line<'a> {
    /// Without the white space around it.
    pub text: &'a [u8],
    pub number: u64,
    pub start: usize,
    pub end: Range<usize>,
}

/// The first whole lines of an input.
pub(super) struct Lines<'a> {
    pub sample: &'a [u8],
    pub newline: Newline,
    /// The lines that are neither empty nor comments.
    pub content: Vec<Line<'a>>,
    pub is_everything: bool,
}

impl<'a> Lines<'a> {
    pub fn of(sample: &'a [u8], newline: Newline, is_whole: bool, most: usize) -> Lines<'a> {
        let (mut content, mut len) = (Vec::new(), 0);
        for (number, (start, end)) in (1..).zip(newline.lines(sample)) {
            if content.len() == most
                || (end.end == sample.len() && !is_whole && end.start - start <= MAX_RECORD)
            {
                break;
            }
            len = end.end;
            let text = cells::trim(&sample[start..end.start]);
            if !text.is_empty() && !delimited::is_comment(text, Default::default()) {
                content.push(Line { text, number, start, end });
            }
        }
        Lines { sample: &sample[..len], newline, content, is_everything: is_whole && len == sample.len() }
    }

    pub fn texts(&self) -> Vec<&'a [u8]> {
        self.content.iter().map(|line| line.text).collect()
    }
}

pub(super) enum Kind {
    Records(Syntax),
    Blocks(Style),
}

pub(super) struct Layout {
    pub kind: Kind,
    pub reading: Reading,
    pub preamble: Preamble,
}

impl Layout {
    pub fn bare(syntax: Syntax, reading: Reading) -> Layout {
        Layout { kind: Kind::Records(syntax), reading, preamble: Preamble::default() }
    }
}

/// A layout, and the lines of the sample that are sound under it.
struct Guess {
    layout: Layout,
    explained: usize,
    /// Whether it reads more than plain lines would: a header, quotes, or something stored.
    has_structure: bool,
}

/// `None` asks for a larger sample.
pub(super) fn layout(lines: &Lines<'_>, request: Request<'_>, is_last: bool) -> Result<Option<Layout>> {
    let options = request.options;
    let names_columns = options.delimiter.is_some()
        || [&options.puzzle_column, &options.solution_column, &options.clues_column]
            .iter()
            .any(|column| column.as_deref().is_some_and(|column| column != "none"));
    let allows =
        |format| options.format.map_or(!names_columns || format == Format::Csv, |asked| asked == format);

    let plain = allows(Format::Lines).then(|| plain(lines, request));
    let delimited = if allows(Format::Csv) { best_delimited(lines, request)? } else { None };
    let mut best = match (plain, delimited) {
        (Some(plain), Some(delimited)) => {
            // Plain lines would not read what is stored, so that is worth some damaged rows.
            let schema = delimited.layout.reading.schema;
            let weight = if schema.solution != Stored::No || schema.has_clues { 2 } else { 1 };
            let is_close = delimited.has_structure && delimited.explained * weight >= plain.explained;
            Some(if is_close || delimited.explained > plain.explained { delimited } else { plain })
        }
        (plain, delimited) => plain.or(delimited),
    };
    let explained = best.as_ref().map_or(0, |guess| guess.explained);
    if allows(Format::Grids) && explained * 10 < lines.content.len() * 9
        || options.format == Some(Format::Grids)
    {
        let (style, rows) = Style::recognise(lines, options);
        if rows > explained || best.is_none() {
            let reading = Reading::new(Format::Grids, style.schema());
            let layout = Layout { kind: Kind::Blocks(style), reading, preamble: Preamble::default() };
            best = Some(Guess { layout, explained: rows, has_structure: true });
        }
    }

    let explained = best.as_ref().map_or(0, |guess| guess.explained);
    if !is_last && explained * 4 <= lines.content.len() {
        return Ok(None);
    }
    let is_empty_table = best.as_ref().is_some_and(|guess| {
        guess.layout.preamble.header.is_some()
            && lines.content.last().is_some_and(|last| last.end.end == guess.layout.preamble.len)
    });
    if explained == 0 && options.format.is_none() && !is_empty_table {
        refusal::ensure_damaged_grids(lines, options.size)?;
    }
    Ok(best.map(|guess| guess.layout))
}

fn plain(lines: &Lines<'_>, request: Request<'_>) -> Guess {
    let grid_in = |line: &Line<'_>| match first_token(line.text).0 {
        token if token.len() < 16 && line.text.len() < 2048 => line.text.to_vec(),
        token => token[..token.len().min(2048)].to_vec(),
    };
    let values: Vec<Vec<u8>> = lines.content.iter().map(grid_in).collect();
    let (explained, size, symbols) = columns::survey(&values, request.options);
    let is_heading =
        |index: usize| names::is_known_name(&words::decode(cells::bare(lines.content[index].text)));
    let titles = match request.options.header {
        Some(false) => 0,
        Some(true) => preamble::titles(lines).max(1).min(lines.content.len()),
        // Titles need something to stand above.
        None if explained == 0 => usize::from(!lines.content.is_empty() && is_heading(0)),
        None => preamble::titles(lines),
    };
    let header = (0..titles).rfind(|&index| is_heading(index));
    let header = header.or(titles.checked_sub(1).filter(|_| request.options.header == Some(true)));
    let syntax = lines::Lines { size, header: header.map(|index| lines.content[index].text.to_vec()) };
    let layout = Layout {
        kind: Kind::Records(Syntax::Lines(syntax)),
        reading: Reading::new(Format::Lines, Schema { size, symbols, ..Schema::default() }),
        preamble: Preamble::new(lines, header.map_or(titles, |index| index + 1), header.is_some()),
    };
    Guess { layout, explained, has_structure: false }
}

fn best_delimited(lines: &Lines<'_>, request: Request<'_>) -> Result<Option<Guess>> {
    let asked = request.options.delimiter.map(|delimiter| [delimiter]);
    let delimiters = asked.as_ref().map_or(DELIMITERS, |asked| asked);
    let occurs = |&&delimiter: &&u8| {
        delimiter == delimiters[0]
            || lines.content.iter().any(|line| memchr::memchr(delimiter, line.text).is_some())
    };
    let (mut best, mut refusal) = (None::<Guess>, None);
    for &delimiter in delimiters.iter().filter(occurs) {
        match with_delimiter(lines, delimiter, request) {
            Ok(Some(guess)) => {
                let rank = |guess: &Guess| {
                    guess.explained * (2 + usize::from(guess.layout.reading.schema.solution != Stored::No))
                        + usize::from(guess.has_structure)
                };
                if best.as_ref().is_none_or(|best| rank(&guess) > rank(best)) {
                    best = Some(guess);
                }
            }
            Ok(None) => {}
            // Under the wrong delimiter the whole line is one column, which says least.
            Err(problem) => {
                refusal = refusal
                    .into_iter()
                    .chain([problem])
                    .max_by_key(|problem| problem.to_string().matches(['"', ',']).count())
            }
        }
    }
    match (best, refusal) {
        (best, Some(problem))
            if best.as_ref().is_none_or(|best| best.explained * 2 < lines.content.len()) =>
        {
            Err(problem)
        }
        (best, _) => Ok(best),
    }
}

/// A record of the sample: the index of its first line among those with content, and its fields.
type Row<'a> = (usize, Vec<&'a [u8]>);

fn rows<'a>(lines: &Lines<'a>, dialect: Dialect) -> Vec<Row<'a>> {
    let (mut rows, mut fields, mut next) = (Vec::new(), Vec::new(), 0);
    for (index, line) in lines.content.iter().enumerate() {
        if line.start >= next {
            next = dialect.split(lines.sample, line.start, line.end.clone(), &mut fields).line_end.end;
            let field = |range: &Range<usize>| &lines.sample[range.start..range.end.min(range.start + 4096)];
            rows.push((index, fields.iter().take(MAX_COLUMNS).map(field).collect()));
        }
    }
    rows
}

/// The commonest number of fields.
fn usual_width(rows: &[Row<'_>]) -> usize {
    let mut widths: Vec<usize> = rows.iter().map(|(_, fields)| fields.len()).collect();
    widths.sort_unstable();
    widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

/// How many rows come before the first record, and whether the last of them is a header.
fn head(lines: &Lines<'_>, rows: &[Row<'_>], delimiter: u8, asked: Option<bool>) -> (usize, bool) {
    let titles = preamble::titles(lines);
    let above = rows.iter().take_while(|(index, _)| *index < titles).count();
    let width = usual_width(&rows[above..]);
    let filled =
        |row: usize| rows[row].1.iter().map(|field| cells::bare(field)).filter(|field| !field.is_empty());
    let names_roles = |&row: &usize| {
        filled(row).any(|name| names::is_known_name(&words::decode(name)))
            && (rows[row].1.len() == width || (b",;\t".contains(&delimiter) && rows[row].1.len() > 1))
            && (filled(row).count() > 1 || width <= 2)
    };
    let is_full_row = |row: usize| width > 1 && rows[row].1.len() == width && filled(row).count() > 1;
    let has_number = |row: usize| filled(row).any(|field| cells::whole_number(field).is_some());
    let names_columns = |&row: &usize| {
        is_full_row(row)
            && delimiter != b' '
            && (!has_number(row) || preamble::is_numbering(lines.content[rows[row].0].text))
    };
    let header = match asked {
        Some(false) => return (0, false),
        Some(true) => (0..above).rfind(names_roles).or((!rows.is_empty()).then(|| above.saturating_sub(1))),
        None => (0..above).rfind(names_roles).or_else(|| (0..above).find(names_columns)),
    };
    header.map_or_else(
        || {
            (
                (0..above)
                    .take_while(|&row| !is_full_row(row) || delimiter == b' ' && !has_number(row))
                    .count(),
                false,
            )
        },
        |row| (row + 1, true),
    )
}

fn with_delimiter(lines: &Lines<'_>, delimiter: u8, request: Request<'_>) -> Result<Option<Guess>> {
    let mut dialect =
        Dialect { delimiter, newline: lines.newline, size: request.options.size.unwrap_or_default() };
    let rows = rows(lines, dialect);
    let (first, has_header) = head(lines, &rows, delimiter, request.options.header);
    let names = if has_header { &rows[first - 1].1[..] } else { &[] };
    let data = &rows[first..];
    let width = usual_width(data);
    let columns =
        data.iter().map(|(_, fields)| fields.len().min(2 * width + 8)).max().unwrap_or(0).max(names.len());
    let sample = |column: usize| Sample {
        name: names.get(column).map(|name| words::decode(cells::bare(name)).into_owned()),
        values: match column < width {
            true => data
                .iter()
                .map(|(_, fields)| fields.get(column).copied().unwrap_or_default().to_vec())
                .collect(),
            false => data.iter().filter_map(|(_, fields)| Some(fields.get(column)?.to_vec())).collect(),
        },
    };
    let samples: Vec<Sample> = (0..columns).map(sample).collect();
    let Some((roles, explained)) = columns::assign(&samples, request)? else { return Ok(None) };

    let mut reading = roles.reading(Format::Csv, &samples);
    reading.details.insert(0, format!("{} as delimiter", delimiter_name(delimiter)));
    let has_quotes = delimiter != b' ' && memchr::memchr(b'"', lines.sample).is_some();
    let stores_more = roles.solution.is_some() || roles.clues.is_some() || !roles.other_grids.is_empty();
    let has_structure =
        stores_more || roles.puzzle.len() > 1 || (width > 1 || names.len() > 1) && (has_header || has_quotes);
    let heading = match names.get(roles.puzzle.start) {
        Some(_) if roles.puzzle.len() > 1 => Some(lines.content[rows[first - 1].0].text.to_vec()),
        name => name.map(|name| cells::bare(name).to_vec()).filter(|name| !name.is_empty()),
    };
    dialect.size = roles.schema.size;
    // Only a grid that is spread over the columns depends on their number.
    let width = if roles.puzzle.len() > 1 { width } else { 0 };
    let layout = Layout {
        kind: Kind::Records(Syntax::Delimited(Delimited { dialect, roles, heading, width })),
        reading,
        preamble: Preamble::new(lines, rows.get(first).map_or(lines.content.len(), |row| row.0), has_header),
    };
    Ok(Some(Guess { layout, explained, has_structure }))
}

fn delimiter_name(delimiter: u8) -> String {
    match delimiter {
        b'\t' => "tab".to_owned(),
        b' ' => "white space".to_owned(),
        _ => format!("'{}'", char::from(delimiter)),
    }
}
