//! The first rows of delimited text: which of them is the header, and which columns the others have.

use std::ops::Range;

use sudoku_audit_core::Size;

use super::dialect::Dialect;
use super::head::{Head, SampledLine};
use super::preamble::{self, Preamble};
use crate::hints::Hints;
use crate::infer::{Sample, names};
use crate::majority;
use crate::record::cells;
use crate::stated::{Statement, Topic};
use crate::words::decode;

/// Columns past these are not looked at. Three 16×16 grids fit.
const MAX_COLUMNS: usize = 1024;

pub(super) struct SampledRow<'a> {
    /// The index of its first line among those with content.
    first_line: usize,
    span: Range<usize>,
    pub text: &'a [u8],
    pub fields: Vec<&'a [u8]>,
}

impl<'a> SampledRow<'a> {
    fn of(head: &Head<'a>, dialect: Dialect, first_line: usize, line: &SampledLine<'a>) -> SampledRow<'a> {
        let (text, mut ranges) = (head.whole_lines(), Vec::new());
        let end = dialect.split(text, line.start, line.end.clone(), &mut ranges).line_end.end;
        let fields = ranges.into_iter().take(MAX_COLUMNS).map(|range| &text[range]).collect();
        SampledRow { first_line, span: line.start..end, text: line.text, fields }
    }

    fn name(&self, column: usize) -> Option<String> {
        let name = decode(cells::bare(self.fields.get(column)?));
        Some(name.strip_prefix("# ").filter(|_| column == 0).unwrap_or(&name).to_owned())
    }

    fn names(&self) -> impl Iterator<Item = String> {
        (0..self.fields.len()).filter_map(|column| self.name(column)).filter(|name| !name.is_empty())
    }
}

/// The rows of a sample under one delimiter.
pub(super) struct Sheet<'a> {
    pub header: Option<SampledRow<'a>>,
    /// How many lines with content stand above the header or, without one, above the data.
    titles: usize,
    data: Vec<SampledRow<'a>>,
    /// The commonest number of fields in the data.
    pub width: usize,
}

impl<'a> Sheet<'a> {
    pub fn of(head: &Head<'a>, dialect: Dialect, hints: &Hints) -> Sheet<'a> {
        let mut rows: Vec<SampledRow<'a>> = Vec::new();
        for (index, line) in head.content.iter().enumerate() {
            if rows.last().is_none_or(|last| line.start >= last.span.end) {
                rows.push(SampledRow::of(head, dialect, index, line));
            }
        }
        let titles =
            if hints.header == Some(false) { 0 } else { preamble::titles(head).min(preamble::MAX_TITLES) };
        let (above, data) = rows.split_at(rows.partition_point(|row| row.first_line < titles));
        let judge = HeaderJudge::of(data, dialect.delimiter);

        let comment = head.comment_above.as_ref().filter(|_| hints.header != Some(false));
        let comment = comment
            .map(|line| SampledRow::of(head, dialect, 0, line))
            .and_then(|row| judge.header_in_comment(row));
        let forced = (hints.header == Some(true) && !rows.is_empty()).then(|| above.len().saturating_sub(1));
        let (header, titles, first) = match (judge.header_among(above), comment, forced) {
            (Some(nth), ..) | (None, None, Some(nth)) => {
                let header = rows.remove(nth);
                let titles = header.first_line;
                (Some(header), titles, nth)
            }
            (None, Some(comment), _) => (Some(comment), 0, 0),
            (None, None, None) => {
                let first = above.iter().take_while(|row| !judge.is_shaped_like_data(row)).count();
                (None, rows.get(first).map_or(head.content.len(), |row| row.first_line), first)
            }
        };
        rows.drain(..first);
        Sheet { header, titles, width: usual_width(&rows), data: rows }
    }

    pub fn rows(&self) -> usize {
        self.data.len()
    }

    pub fn named_columns(&self) -> usize {
        self.header.as_ref().map_or(0, |header| header.fields.len())
    }

    pub fn samples(&self) -> Vec<Sample> {
        // Two rows that were joined have twice the fields, and any wider row tells nothing more.
        let widest = self.data.iter().map(|row| row.fields.len().min(2 * self.width + 1)).max().unwrap_or(0);
        let sample = |column: usize| {
            let absent = (column < self.width).then_some(&[][..]);
            let values = self.data.iter().filter_map(|row| row.fields.get(column).copied().or(absent));
            Sample { name: self.header.as_ref().and_then(|header| header.name(column)), ..Sample::of(values) }
        };
        (0..widest.max(self.named_columns())).map(sample).collect()
    }

    pub fn preamble(&self, head: &Head<'_>) -> Option<Preamble> {
        let header = self.header.as_ref().map(|header| header.span.clone());
        Preamble::new(head, &head.content[..self.titles], header)
    }
}

fn usual_width(rows: &[SampledRow<'_>]) -> usize {
    let mut widths: Vec<usize> = rows.iter().map(|row| row.fields.len()).collect();
    widths.sort_unstable();
    // On a tie the wider rows are more likely two that were joined.
    widths.chunk_by(|a, b| a == b).rev().max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

/// Tells a header from a title and from a damaged row, by the rows that are surely data.
struct HeaderJudge<'r, 'a> {
    data: &'r [SampledRow<'a>],
    delimiter: u8,
    width: usize,
    /// The columns that are mostly long enough for grids.
    long_columns: Vec<usize>,
}

impl<'r, 'a> HeaderJudge<'r, 'a> {
    fn of(data: &'r [SampledRow<'a>], delimiter: u8) -> Self {
        let width = usual_width(data);
        let is_long = |column: &usize| {
            let long = data
                .iter()
                .filter(|row| row.fields.get(*column).is_some_and(|f| f.len() >= Size::Four.cells()));
            majority::is_most(long.count(), data.len())
        };
        HeaderJudge { data, delimiter, width, long_columns: (0..width).filter(is_long).collect() }
    }

    /// The row that names most roles' columns, or else the first that has a name for each column.
    fn header_among(&self, rows: &[SampledRow<'_>]) -> Option<usize> {
        let possible = || (0..rows.len()).filter(|&nth| !self.could_be_data(&rows[nth]));
        let with_roles = possible().filter(|&nth| self.names_a_role(&rows[nth]));
        with_roles.rev().max_by_key(|&nth| rows[nth].names().count()).or_else(|| {
            let is_full = |row: &SampledRow<'_>| row.names().count() > 1 || preamble::is_numbering(row.text);
            possible()
                .find(|&nth| self.delimiter != b' ' && self.has_width(&rows[nth]) && is_full(&rows[nth]))
        })
    }

    fn header_in_comment(&self, mut row: SampledRow<'a>) -> Option<SampledRow<'a>> {
        if self.delimiter == b' ' && row.fields.first() == Some(&&b"#"[..]) && row.fields.len() > self.width {
            row.fields.remove(0);
        }
        let names_grids = |&column: &usize| row.name(column).is_some_and(|name| names::KNOWN.is(&name));
        let has_names = self.long_columns.iter().any(names_grids) && self.names_a_role(&row);
        (self.has_width(&row) && has_names && !self.could_be_data(&row)).then_some(row)
    }

    fn has_width(&self, row: &SampledRow<'_>) -> bool {
        self.width > 1 && row.fields.len() == self.width
    }

    fn names_a_role(&self, row: &SampledRow<'_>) -> bool {
        let is_delimited = b",;\t".contains(&self.delimiter) && row.fields.len() > 1;
        // A spreadsheet pads a title with delimiters.
        let is_padded_title = row.names().count() == 1 && self.width > 2;
        // `Diagonal sudoku` may have a word for each column by chance.
        let holds_rules = |column: usize| {
            let is_short = !self.long_columns.contains(&column);
            row.name(column)
                .is_some_and(|name| names::CAGES.is(&name) || (is_short && Topic::of(&name).is_about_rules()))
        };
        let is_title = self.delimiter == b' '
            && !Statement::of_title(row.text).stated.is_classic()
            && !(0..self.width).any(holds_rules);
        row.names().any(|name| names::KNOWN.is(&name))
            && (row.fields.len() == self.width || is_delimited)
            && !is_padded_title
            && !is_title
    }

    /// Whether a row has what the data has in some column, or nothing above its grids.
    fn could_be_data(&self, row: &SampledRow<'_>) -> bool {
        let is_like_data = |(column, field): (usize, &&[u8])| {
            let field = cells::bare(field);
            let is_number = cells::number(field).is_some();
            let others =
                self.data.iter().filter_map(|other| other.fields.get(column).map(|f| cells::bare(f)));
            let mut others = others.filter(|other| !other.is_empty());
            others.any(|other| other == field || (is_number && cells::number(other).is_some()))
        };
        let is_unnamed =
            |&column: &usize| row.fields.get(column).is_none_or(|field| cells::is_null(cells::bare(field)));
        let is_repeated = self.data.iter().any(|other| other.text == row.text);
        // The cells of a grid are often headed by their numbers.
        let is_wide = row.fields.len() >= Size::Four.cells();
        let names_grids = |&column: &usize| {
            row.name(column).is_some_and(|name| names::CERTAIN_GRID.is(&name) || names::SOLUTION.is(&name))
        };
        let heads_grids = || self.delimiter != b' ' && self.long_columns.iter().any(names_grids);
        if preamble::is_numbering(row.text) || heads_grids() || is_repeated {
            return false;
        }
        (!is_wide && row.fields.iter().enumerate().any(is_like_data))
            || (!self.long_columns.is_empty() && self.long_columns.iter().all(is_unnamed))
    }

    /// Whether a row above the data, which is no header, is a ruined record and not a title.
    fn is_shaped_like_data(&self, row: &SampledRow<'_>) -> bool {
        let is_padded_title = row.names().count() <= 1;
        // White space splits any title into words, so there it takes a number where the data has one.
        let has_number = || row.names().any(|name| cells::number(name.as_bytes()).is_some());
        self.has_width(row)
            && !is_padded_title
            && (self.delimiter != b' ' || (has_number() && self.could_be_data(row)))
    }
}
