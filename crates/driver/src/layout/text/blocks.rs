//! Grids written a row to a line, with or without titles, rules and delimiters.

use sudoku_audit_core::{Kernel, Size, Symbols};

use super::detect::Lines;

use super::newline::Newline;
use super::scan::TOO_LONG;
use super::split::Splitter;
use super::{MAX_RECORD, preamble};
use crate::InputOptions;
use crate::layout::table::Outbox;
use crate::layout::{Schema, Table, cells, columns};
use crate::problem::Result;
use crate::words::{counted, decode, quoted};

/// The choices that a line alone does not settle.
#[derive(Clone, Copy)]
pub(super) struct Style {
    size: Size,
    symbols: Symbols,
    /// A row of dashes is blanks, not a rule.
    dash_rows: bool,
    /// An empty line between two bands does not end the grid.
    band_gaps: bool,
    /// A row of bare delimiters follows each grid, and is not the next one's row of blanks.
    delimiter_gaps: bool,
    /// The first row numbers the columns.
    numbered: bool,
}

enum Kind {
    Row(Vec<u8>),
    DamagedRow,
    /// A whole grid on one line.
    Grid,
    Rule,
    Gap,
    Title,
}

impl Style {
    /// The style under which the sample has most valid grids, and the rows in its grids.
    pub fn recognise(lines: &Lines<'_>, options: &InputOptions) -> (Style, usize) {
        let texts: Vec<&[u8]> = lines
            .newline
            .lines(lines.sample)
            .take(600)
            .map(|(start, end)| &lines.sample[start..end.start])
            .collect();
        let has = |applies: &dyn Fn(&[u8]) -> bool| texts.iter().any(|line| applies(cells::trim(line)));
        let open = [
            has(&|line| line.contains(&b'-') && line.iter().any(u8::is_ascii_digit)),
            has(&|line| line.is_empty()),
            texts.iter().any(|line| is_bare_delimiters(line)),
            lines.content.first().is_some_and(|line| preamble::is_numbering(line.text)),
        ];
        let mut tried = Vec::new();
        for (size, symbols) in columns::readings(options) {
            for choices in
                (0..16).rev().filter(|choices| (0..4).all(|bit| open[bit] || choices >> bit & 1 == 0))
            {
                let [dash_rows, band_gaps, delimiter_gaps, numbered] =
                    [0, 1, 2, 3].map(|bit| choices >> bit & 1 == 1);
                let style = Style { size, symbols, dash_rows, band_gaps, delimiter_gaps, numbered };
                tried.push((style.score(&texts), style));
            }
        }
        let ((_, rows), style) =
            tried.into_iter().max_by_key(|&((merit, _), _)| merit).expect("some size is always open");
        // Scaled up from the lines that were tried to all that the other layouts were given.
        (style, rows * lines.newline.lines(lines.sample).count().max(1) / texts.len().max(1))
    }

    pub fn schema(&self) -> Schema {
        Schema { size: self.size, symbols: self.symbols, ..Schema::default() }
    }

    fn score(&self, lines: &[&[u8]]) -> (isize, usize) {
        let (mut merit, mut rows, side) = (0, 0, self.size.side());
        let mut send = |table: &mut Table, _| {
            table.deliver(Kernel::best(), &[], &mut |records| {
                for verdict in records.puzzles.verdicts {
                    rows += if verdict.is_malformed() { 0 } else { side };
                    merit += if verdict.is_malformed() {
                        -1
                    } else {
                        side as isize * (1 + isize::from(verdict.is_valid()))
                    };
                }
            });
            Ok(())
        };
        let mut outbox = Outbox { table: Table::new(self.schema()), skipped: 0, send: &mut send };
        let mut reader = Reader::new(*self);
        // A grid on one line is read too, but is no sign of this layout.
        let mut rows_only = lines.iter().filter(|line| !self.is_one_line_grid(line));
        let read = rows_only.try_for_each(|line| reader.line(line, &mut outbox));
        read.and_then(|()| reader.end_grid(&mut outbox)).and_then(|()| outbox.flush()).ok();
        (if rows == 0 { isize::MIN } else { merit }, rows)
    }

    pub fn parse(self, chunks: Splitter<'_>, newline: Newline, outbox: &mut Outbox<'_>) -> Result<()> {
        let (mut reader, mut scratch) = (Reader::new(self), Vec::new());
        for chunk in chunks {
            chunk?.with_bytes(&mut scratch, |text| {
                newline.lines(text).try_for_each(|(start, end)| reader.line(&text[start..end.start], outbox))
            })??;
        }
        reader.end_grid(outbox)
    }

    fn classify(&self, raw: &[u8]) -> Kind {
        let (line, side) = (cells::trim(raw), self.size.side());
        if line.len() == side
            && line.iter().all(|&byte| byte != b'-' && self.symbols.value(byte, self.size).is_some())
        {
            return Kind::Row(line.to_vec());
        }
        if cells::is_remark(line) {
            return Kind::Rule;
        }

        if raw.iter().filter(|&&byte| byte == b'\t').count() + 1 != side && line.is_empty() {
            return Kind::Gap;
        }
        match self.row(raw) {
            Some(row)
                if self.dash_rows
                    || row.iter().any(|&cell| cell != b'-')
                        && !(line.contains(&b'+') && cells::is_ruler(line)) =>
            {
                Kind::Row(row)
            }
            _ if cells::is_ruler(line) || line.iter().all(|byte| b"[]{}(),;%*+|_ ".contains(byte)) => {
                Kind::Rule
            }
            _ if self.is_one_line_grid(line) => Kind::Grid,
            _ => {
                let marks =
                    || line.iter().filter(|&&byte| !byte.is_ascii_whitespace() && !b"|,;".contains(&byte));
                let cells = marks().filter(|&&byte| self.symbols.value(byte, self.size).is_some()).count();
                let is_date =
                    line.iter().filter(|byte| b"-/:".contains(byte)).count() == 2 && line.starts_with(b"20");
                if cells * 2 >= side && cells * 4 >= marks().count() * 3 && !is_date {
                    Kind::DamagedRow
                } else {
                    Kind::Title
                }
            }
        }
    }

    fn is_one_line_grid(&self, line: &[u8]) -> bool {
        cells::has_run(line, self.size.cells().min(40), self.size)
    }

    fn row(&self, raw: &[u8]) -> Option<Vec<u8>> {
        let side = self.size.side();
        let symbols = |tokens: &[&[u8]]| {
            tokens.iter().map(|token| cells::symbol(cells::bare(token), self.size, self.symbols)).collect()
        };
        let text = decode(raw);
        let unboxed = text.replace(['[', ']', '{', '}', '(', ')'], "");
        for delimiter in [',', ';', '\t'] {
            let fields: Vec<&[u8]> = unboxed.split(delimiter).map(str::as_bytes).collect();
            if fields.len() == side || (fields.len() == side + 1 && cells::trim(fields[side]).is_empty()) {
                return symbols(&fields[..side]);
            }
        }
        let is_border =
            |c: char| c.is_whitespace() || matches!(c, '|' | '!' | ':' | '+' | '"' | '\u{2500}'..='\u{257f}');
        let tokens: Vec<&[u8]> =
            unboxed.split(is_border).filter(|token| !token.is_empty()).map(str::as_bytes).collect();
        if tokens.len() == side {
            return symbols(&tokens);
        }
        let joined = tokens.concat();
        (joined.len() == side).then(|| symbols(&joined.chunks(1).collect::<Vec<_>>())).flatten()
    }
}

fn is_bare_delimiters(line: &[u8]) -> bool {
    !line.is_empty() && line.iter().all(|byte| b",;\t".contains(byte))
}

struct Reader {
    style: Style,
    line: u64,
    /// The grid so far: its first line, its rows, their cells, and its first damaged row.
    first_line: u64,
    rows: usize,
    cells: Vec<u8>,
    damage: Option<String>,
    has_just_ended: bool,
}

impl Reader {
    fn new(style: Style) -> Reader {
        Reader {
            style,
            line: 0,
            first_line: 0,
            rows: 0,
            cells: Vec::new(),
            damage: None,
            has_just_ended: false,
        }
    }

    fn line(&mut self, line: &[u8], outbox: &mut Outbox<'_>) -> Result<()> {
        self.line += 1;
        if line.len() > MAX_RECORD {
            self.end_grid(outbox)?;
            outbox.table.push_malformed(TOO_LONG, &line[..MAX_RECORD]);
            return outbox.end_row(self.line);
        }
        let size = self.style.size;
        let follows_grid = std::mem::take(&mut self.has_just_ended);
        let kind = match self.style.classify(line) {
            _ if follows_grid && self.style.delimiter_gaps && is_bare_delimiters(line) => Kind::Gap,
            Kind::Row(_) | Kind::DamagedRow if std::mem::take(&mut self.style.numbered) => Kind::Title,
            // Text in the middle of a band can only be a row that was ruined.
            Kind::Title
                if !self.rows.is_multiple_of(size.box_height()) && cells::trim(line).len() == size.side() =>
            {
                Kind::DamagedRow
            }
            kind => kind,
        };
        match kind {
            Kind::Row(cells) => return self.push_row(&cells, outbox),
            Kind::DamagedRow => {
                let why =
                    || format!("line {} is not a row of {} cells: {}", self.line, size.side(), quoted(line));
                self.damage.get_or_insert_with(why);
                return self.push_row(cells::trim(line), outbox);
            }
            Kind::Grid => {
                self.end_grid(outbox)?;
                super::lines::Lines { size, header: None }.read(line, &mut outbox.table);
                return outbox.end_row(self.line);
            }
            Kind::Rule => {}
            Kind::Gap if self.style.band_gaps && self.rows.is_multiple_of(size.box_height()) => {}
            Kind::Gap | Kind::Title => self.end_grid(outbox)?,
        }
        outbox.skipped += 1;
        Ok(())
    }

    fn push_row(&mut self, cells: &[u8], outbox: &mut Outbox<'_>) -> Result<()> {
        if self.rows == 0 {
            self.first_line = self.line;
        }
        self.rows += 1;
        self.cells.extend_from_slice(cells);
        self.has_just_ended = self.rows == self.style.size.side();
        if self.has_just_ended { self.end_grid(outbox) } else { Ok(()) }
    }

    fn end_grid(&mut self, outbox: &mut Outbox<'_>) -> Result<()> {
        let side = self.style.size.side();
        match (std::mem::take(&mut self.rows), self.damage.take()) {
            (0, _) => return Ok(()),
            (_, Some(damage)) => outbox.table.push_malformed(damage, &self.cells),
            (rows, None) if rows == side => outbox.table.puzzles.push_text(&self.cells),
            (rows, None) => {
                outbox.table.push_malformed(
                    format!("the grid has {} of {side}", counted(rows as u64, "row")),
                    &self.cells,
                );
            }
        }
        self.cells.clear();
        outbox.end_row(self.first_line)
    }
}
