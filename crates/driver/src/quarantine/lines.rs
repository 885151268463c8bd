//! A file that is written during the audit, piece by piece: original lines, or CSV.

use std::io::Write;

use super::csv::{Columns, RowContext};
use super::sorter::{Failure, SortedPiece};
use crate::finding::Origin;
use crate::format::{Reading, TextForm};
use crate::output::Compressed;
use crate::problem::Result;
use crate::record::{Extent, cells};
use crate::rulings::Pile;
use crate::words::push_csv_text;

pub(super) struct LineFile {
    pub out: Compressed,
    pub records: u64,
    pile: Pile,
    /// `None` for the original lines.
    columns: Option<Columns>,
    form: TextForm,
    /// Whether the last record came without a line end.
    is_open_ended: bool,
}

impl LineFile {
    /// Starts with the header of `first`, or that of the columns.
    pub fn new(
        out: Compressed,
        pile: Pile,
        columns: Option<Columns>,
        first: Option<&Reading>,
    ) -> Result<LineFile> {
        let original = first.and_then(|first| first.original.as_ref()).filter(|_| columns.is_none());
        let form = original.map(|original| original.form).unwrap_or_default();
        let header = columns
            .map(|columns| columns.header(pile, first).into_bytes())
            .or(original.map(|original| original.header.clone()))
            .unwrap_or_default();
        let mut file = LineFile { out, records: 0, pile, columns, form, is_open_ended: false };
        file.append(&header)?;
        file.is_open_ended &= !cells::trim(&header).is_empty();
        Ok(file)
    }

    pub fn write(
        &mut self,
        sorted: &SortedPiece,
        (origin, reading): (&Origin, &Reading),
        before: Extent,
    ) -> Result<()> {
        let rejected = sorted.failures.iter().filter(|failure| !failure.is_clean).count() as u64;
        self.records += if self.pile == Pile::Clean { sorted.records - rejected } else { rejected };
        match self.columns {
            Some(columns) => self.write_rows(columns, sorted, origin, before),
            None => self.write_lines(sorted, reading),
        }
    }

    fn takes(&self, failure: Option<&Failure>) -> bool {
        failure.is_none_or(|failure| failure.is_clean) == (self.pile == Pile::Clean)
    }

    fn write_lines(
        &mut self,
        SortedPiece { failures, lines, .. }: &SortedPiece,
        reading: &Reading,
    ) -> Result<()> {
        let mut done = 0;
        for failure in failures {
            let (sound, line) = (&lines[done..failure.span.start], &lines[failure.span.clone()]);
            done = failure.span.end;
            self.append(if self.takes(None) { sound } else { b"" })?;
            match failure.repair.as_ref().zip(reading.original.as_ref()) {
                _ if !self.takes(Some(failure)) => {}
                Some((repair, original)) if failure.is_clean => {
                    self.append(&original.repaired(line, &reading.schema, repair))?
                }
                _ => self.append(line)?,
            }
        }
        self.append(if self.takes(None) { &lines[done..] } else { b"" })
    }

    fn write_rows(
        &mut self,
        columns: Columns,
        sorted: &SortedPiece,
        origin: &Origin,
        before: Extent,
    ) -> Result<()> {
        let (mut path, mut text, mut failures) = (Vec::new(), Vec::new(), sorted.failures.iter().peekable());
        push_csv_text(&mut path, &origin.label());
        for index in 0..sorted.records {
            let failure = failures.next_if(|failure| failure.record == index);
            let row = RowContext {
                index: index as usize,
                path: &path,
                record: before.records + index + 1,
                lines_before: before.lines,
                repair: failure
                    .filter(|failure| failure.is_clean)
                    .and_then(|failure| failure.repair.as_deref()),
                codes: failure.filter(|failure| !failure.is_clean).map(|failure| failure.codes),
            };
            if self.takes(failure) {
                columns.write(&sorted.rows, row, &mut text)?;
            }
        }
        self.append(&text)
    }

    fn append(&mut self, text: &[u8]) -> Result<()> {
        let Some(last) = text.last() else { return Ok(()) };
        let line_end: &[u8] =
            if std::mem::replace(&mut self.is_open_ended, !b"\r\n".contains(last)) { b"\n" } else { b"" };
        let written =
            [line_end, text].iter().try_for_each(|text| self.out.write_all(&self.form.encode(text)));
        self.out.explain(written.map_err(Into::into))
    }
}
