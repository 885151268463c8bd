//! Records whose fields are delimited.

use std::ops::Range;

use super::dialect::{Dialect, GridPlace, with_single_quotes};
use super::quick::Quick;
use super::scan::{Line, LineScanner, SECOND_GRID, THIRD_GRID, TOO_LONG};
use super::spread::Spread;
use crate::format::piece::ChunkParser;
use crate::format::reader::MAX_RECORD;
use crate::majority;
use crate::record::{Assembler, Binding, FurtherGrids, Repair, Role, Schema, Skip, Value, cells, holds_grid};
use crate::words::{decode, quoted};

pub(super) struct Delimited {
    pub scanner: LineScanner,
    pub columns: Columns,
}

impl ChunkParser for Delimited {
    fn parse(&self, text: &[u8], assembler: &mut Assembler<'_>) {
        let delimiter = self.columns.dialect.delimiter;
        let schema = assembler.schema();
        let mut fields = Vec::new();
        if let Some(column) = schema.id {
            let dialect = self.columns.dialect;
            assembler.defer_ids(Box::new(move |_, record, id| dialect.write_field(record, column, id)));
        }
        let quick = Quick::for_columns(delimiter, schema);
        let spread = Spread::new(delimiter, self.columns.width, schema);
        self.scanner.scan(
            text,
            assembler,
            |window, start, assembler| match &quick {
                Some(quick) => quick.read(window, start, assembler),
                None => spread.as_ref()?.read(window, start, assembler),
            },
            |line, assembler| self.columns.read(line, &mut fields, assembler),
        );
    }

    fn repaired(&self, record: &[u8], schema: &Schema, repair: &Repair) -> Vec<u8> {
        let (dialect, mut fields) = (self.columns.dialect, Vec::new());
        let end =
            dialect.split(record, 0, dialect.newline.end_of_line(record, 0), &mut fields).line_end.start;
        let is_special = |byte: &u8| *byte == dialect.delimiter || b"\r\n".contains(byte);
        let stored = schema.bindings.iter().filter(|binding| repair.changes(binding.role));
        let (mut out, mut done) = (Vec::new(), 0);
        for column in 0..stored.map(|binding| binding.columns.end).max().unwrap_or(0) {
            // A short row gets the fields that it lacks.
            let field = fields.get(column).cloned().unwrap_or(end..end);
            out.extend_from_slice(&record[done..field.start]);
            if column >= fields.len() {
                out.push(dialect.delimiter);
            }
            let is_quoted = column < fields.len() && record[..field.start].ends_with(b"\"");
            match repair.column_text(schema, column, &record[field.clone()]) {
                Some(text) if !is_quoted && text.iter().any(is_special) => {
                    out.extend([b"\"", &text[..], b"\""].concat())
                }
                Some(text) => out.extend(text),
                None => out.extend_from_slice(&record[field.clone()]),
            }
            done = field.end;
        }
        out.extend_from_slice(&record[done..]);
        out
    }
}

/// A named column other than a grid's that a repeated header has moved, if there is one.
#[cold]
fn moved_column<'a>(schema: &Schema, heading: impl Fn(usize) -> Option<&'a [u8]>) -> Option<String> {
    let is_moved = |Binding { role, columns, name, is_named, .. }: &&Binding| {
        let is_same = |heading| decode(cells::bare(heading)).eq_ignore_ascii_case(name);
        !role.is_grid() && *is_named && !heading(columns.start).is_some_and(is_same)
    };
    schema.bindings.iter().find(is_moved).map(|binding| quoted(binding.name.as_bytes()))
}

pub(super) struct Columns {
    pub dialect: Dialect,
    /// What heads the puzzle, if there is a header. It comes again where files were joined.
    pub heading: Option<Vec<u8>>,
    /// The fields in a row.
    pub width: usize,
}

impl Columns {
    #[inline]
    fn read(&self, line: &mut Line<'_>, fields: &mut Vec<Range<usize>>, assembler: &mut Assembler<'_>) {
        let Some(first) = self.dialect.first_field(line.content()) else {
            return assembler.skip(line.position(), Skip::Comment, line.content());
        };
        let (text, start) = (line.text, line.start + first);
        let schema = assembler.schema();
        let ending = self.dialect.split(text, start, line.end.clone(), fields);
        (line.end, line.extra_lines) = (ending.line_end, ending.extra_lines);
        let (content, position) = (&text[start..line.end.start], line.position());
        let field = |column: usize| fields.get(column).map(|range| &text[range.clone()]);

        let puzzle = field(schema.main().columns.start).unwrap_or_default();
        if puzzle.len() != self.dialect.size.cells()
            && let Some(why) = self.why_no_record(content, puzzle)
        {
            match moved_column(schema, field).filter(|_| why == Skip::Header) {
                Some(name) => {
                    let why = format!(
                        "the header is repeated with {name} in another column; split the file here, and audit each part"
                    );
                    assembler.ruined(position, why, content);
                }
                None => (0..=line.extra_lines).for_each(|_| assembler.skip(position.clone(), why, content)),
            }
        } else if content.len() > MAX_RECORD {
            assembler.ruined(position, TOO_LONG, &content[..MAX_RECORD]);
        } else if ending.has_unclosed_quote {
            assembler.ruined(position, "a quote is opened and never closed", content);
        } else if self.dialect.grid_place == GridPlace::Cells && !self.has_width(text, fields) {
            let why = format!("expected {} columns, found {}", self.width, fields.len());
            assembler.ruined(position, why, content);
        } else if self.has_second_grid(text, fields, schema) {
            let why = if schema.stores(Role::Solution) { THIRD_GRID } else { SECOND_GRID };
            assembler.ruined(position, why, content);
        } else if !assembler.carried_columns().is_empty()
            && (content.contains(&b'"') || self.dialect.delimiter == b'|')
        {
            // Whoever writes these values again needs them without their escapes, and a table's cells without padding.
            let value = |range: &Range<usize>| match text.get(range.end) {
                Some(b'"') => with_single_quotes(&text[range.clone()]).collect(),
                _ => text[range.clone()].trim_ascii().to_vec(),
            };
            let values: Vec<Vec<u8>> = fields.iter().map(value).collect();
            assembler
                .row(position, |column| values.get(column).map_or(Value::MISSING, |text| Value::Text(text)));
        } else {
            let missing = Value::Missing(field(0).unwrap_or_default());
            assembler.row(position, |column| field(column).map_or(missing, Value::Text));
        }
    }

    /// Whether a grid stands where no column accounts for it, as when two lines were joined. One in a
    /// column that has a name or quotes is a note, which only gets a warning.
    #[inline]
    fn has_second_grid(&self, text: &[u8], fields: &[Range<usize>], schema: &Schema) -> bool {
        let is_unaccounted = |column: usize| {
            let is_quoted = text.get(fields[column].end) == Some(&b'"');
            let is_expected = || {
                schema
                    .unchecked
                    .iter()
                    .any(|c| c.columns.contains(&column) && c.grids != FurtherGrids::Unseen)
            };
            fields.len() > self.width || (self.heading.is_none() && !is_quoted && !is_expected())
        };
        fields.iter().enumerate().any(|(column, range)| {
            majority::is_most(range.len(), self.dialect.size.cells())
                && schema.role_of(column).is_none()
                && is_unaccounted(column)
                && holds_grid(&text[range.clone()], self.dialect.size)
        })
    }

    /// Whether this is an empty row, a rule or the header again.
    #[cold]
    fn why_no_record(&self, line: &[u8], puzzle: &[u8]) -> Option<Skip> {
        let Dialect { delimiter, grid_place, size, .. } = self.dialect;
        let is_padding = |byte: &u8| *byte == delimiter || *byte == b'"' || byte.is_ascii_whitespace();
        let is_markdown_rule = delimiter == b'|' && grid_place != GridPlace::Cells && cells::is_ruler(line);
        if cells::trim(line).iter().all(is_padding) || is_markdown_rule {
            return Some(Skip::Spacing);
        }
        let heading = self.heading.as_deref().filter(|heading| !heading.is_empty())?;
        let is_header = match grid_place {
            GridPlace::Cells => heading == cells::trim(line),
            // A heading such as a data frame's `0` could also be a ruined grid, so the whole line decides.
            _ if cells::number(heading).is_some() => super::preamble::is_numbering(line),
            _ => heading.eq_ignore_ascii_case(cells::bare(puzzle)) && !holds_grid(line, size),
        };
        is_header.then_some(Skip::Header)
    }

    /// Where a grid is spread over the columns, one too many or too few would shift its cells.
    fn has_width(&self, text: &[u8], fields: &[Range<usize>]) -> bool {
        let is_empty = |range: &Range<usize>| cells::trim(&text[range.clone()]).is_empty();
        fields.get(self.width..).is_some_and(|extra| extra.iter().all(is_empty))
    }
}
