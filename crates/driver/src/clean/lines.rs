//! A file that is written during the audit, piece by piece: original lines, or CSV.

use std::io::{self, BufWriter, Seek, Write};

use tempfile::SpooledTempFile;

use super::csv::{Columns, RowContext};
use super::sorter::{Failure, SortedPiece};
use crate::format::{MAX_RECORD, Reading, TextForm, recounted};
use crate::output::Compressed;
use crate::problem::{Result, bail};
use crate::record::Extent;
use crate::record_verdicts::Subset;
use crate::results::finding::Origin;
use crate::temporary;
use crate::words::push_csv_text;

/// Held-back records go to a temporary file once they have more bytes than this.
const IN_MEMORY: usize = 1 << 20;

pub(super) struct LineFile {
    out: Compressed,
    pub records: u64,
    subset: Subset,
    /// `None` for the original lines.
    columns: Option<Columns>,
    form: TextForm,
    /// The lines above the data of the first input, once there is one.
    opening: Option<Vec<u8>>,
    /// If those lines state a number of records: that number, and the records, which are held back until the new
    /// number is known.
    counted: Option<(u64, BufWriter<SpooledTempFile>)>,
    /// How much is still to come of the lines above the open input's data.
    above: usize,
    /// Whether the last record came without a line end.
    is_open_ended: bool,
}

impl LineFile {
    pub fn new(out: Compressed, subset: Subset, columns: Option<Columns>) -> Result<LineFile> {
        let header = columns.as_ref().map(|columns| columns.header(subset)).unwrap_or_default();
        let mut file = LineFile {
            out,
            records: 0,
            subset,
            columns,
            form: TextForm::default(),
            opening: None,
            counted: None,
            above: 0,
            is_open_ended: false,
        };
        file.append(header.as_bytes())?;
        Ok(file)
    }

    /// Begins an input. The first one gives all its lines above the data, and a later one only its comments.
    pub fn open(&mut self, reading: &Reading) -> Result<()> {
        let Some(original) = reading.original.as_ref().filter(|_| self.columns.is_none()) else {
            return Ok(());
        };
        self.above = original.opening.len();
        if let Some(first) = &self.opening {
            let comments: Vec<&[u8]> = original.comments().filter(|_| *first != original.opening).collect();
            return self.append(&comments.concat());
        }
        self.form = original.form;
        self.opening = Some(original.opening.clone());
        self.counted =
            reading.announced.map(|count| (count, BufWriter::new(SpooledTempFile::new(IN_MEMORY))));
        if self.counted.is_none() { self.write_opening(&original.opening) } else { Ok(()) }
    }

    fn write_opening(&mut self, opening: &[u8]) -> Result<()> {
        self.is_open_ended = false;
        self.append(&[self.form.mark(), opening].concat())?;
        self.is_open_ended &= !opening.is_empty();
        Ok(())
    }

    pub fn finish(mut self) -> Result<Compressed> {
        if let Some((count, waiting)) = self.counted.take() {
            let opening = self.opening.take().unwrap_or_default();
            let opening = if self.subset == Subset::InPlace {
                opening
            } else {
                recounted(&opening, count, self.records)
            };
            self.write_opening(&opening)?;
            let mut waiting = waiting.into_inner().map_err(|error| temporary::explain(error.into()))?;
            let copied = waiting.rewind().and_then(|()| io::copy(&mut waiting, &mut self.out));
            self.out.explain(copied.map_err(temporary::explain))?;
        }
        Ok(self.out)
    }

    pub fn write(
        &mut self,
        sorted: &SortedPiece,
        origin: &Origin,
        reading: &Reading,
        before: Extent,
    ) -> Result<()> {
        if let Subset::Part(part) = self.subset {
            let share = &sorted.shares[usize::from(part)];
            self.records += share.records;
            if self.columns.is_none() {
                let start = self.pass_opening(&share.text);
                return self.append(&share.text[start..]);
            }
        } else {
            let sound = if self.takes(None) { sorted.records - sorted.failures.len() as u64 } else { 0 };
            self.records +=
                sound + sorted.failures.iter().filter(|&failure| self.takes(Some(failure))).count() as u64;
        }
        let Some(columns) = &self.columns else { return self.write_lines(sorted, origin, reading) };
        let rows = self.rows(columns, sorted, origin, before).map_err(|problem| problem.at(origin))?;
        self.append(&rows)
    }

    /// How much of a piece's text is the lines above the data, which have been written already.
    fn pass_opening(&mut self, text: &[u8]) -> usize {
        let len = self.above.min(text.len());
        self.above -= len;
        len
    }

    /// Whether the file gets a record with this failure, or a sound one.
    fn takes(&self, failure: Option<&Failure>) -> bool {
        self.subset == Subset::InPlace
            || failure.is_none_or(|failure| failure.is_clean) == (self.subset == Subset::Clean)
    }

    fn write_lines(
        &mut self,
        SortedPiece { failures, text, .. }: &SortedPiece,
        origin: &Origin,
        reading: &Reading,
    ) -> Result<()> {
        let mut done = self.pass_opening(text);
        for failure in failures {
            let sound = &text[done.min(failure.span.start)..failure.span.start];
            let line = &text[failure.span.clone()];
            done = done.max(failure.span.end);
            self.append(if self.takes(None) { sound } else { b"" })?;
            match failure.repair.as_ref().zip(reading.original.as_ref()) {
                _ if !self.takes(Some(failure)) => {}
                _ if self.subset == Subset::InPlace && line.len() >= MAX_RECORD => {
                    bail!(
                        "{origin}: --in-place cannot keep a line of {} MiB or more; use --clean",
                        MAX_RECORD >> 20
                    )
                }
                Some((repair, original)) => self.append(&original.repaired(line, &reading.schema, repair))?,
                None => self.append(line)?,
            }
        }
        self.append(if self.takes(None) { &text[done..] } else { b"" })
    }

    fn rows(
        &self,
        columns: &Columns,
        sorted: &SortedPiece,
        origin: &Origin,
        before: Extent,
    ) -> Result<Vec<u8>> {
        let mut path = Vec::new();
        push_csv_text(&mut path, &origin.label());
        let mut text = Vec::new();
        let mut failures = sorted.failures.iter().peekable();
        for index in 0..sorted.records {
            let failure = failures.next_if(|failure| failure.record == index);
            let row = RowContext {
                index: index as usize,
                path: &path,
                record: before.records + index + 1,
                lines_before: before.lines,
                repair: failure.and_then(|failure| failure.repair.as_deref()),
                codes: failure.filter(|failure| !failure.is_clean).map(|failure| failure.codes),
            };
            let is_taken = match self.subset {
                Subset::Part(part) => sorted.parts[index as usize] == part,
                _ => self.takes(failure),
            };
            if is_taken {
                columns.write(&sorted.rows, row, &mut text)?;
            }
        }
        Ok(text)
    }

    fn append(&mut self, text: &[u8]) -> Result<()> {
        let Some(last) = text.last() else { return Ok(()) };
        let line_end: &[u8] = if self.is_open_ended { b"\n" } else { b"" };
        self.is_open_ended = !b"\r\n".contains(last);
        let mut encoded = [line_end, text].into_iter().map(|text| self.form.encode(text));
        match &mut self.counted {
            Some((_, waiting)) => {
                encoded.try_for_each(|bytes| waiting.write_all(&bytes)).map_err(temporary::explain)
            }
            None => {
                let written = encoded.try_for_each(|bytes| self.out.write_all(&bytes));
                self.out.explain(written.map_err(Into::into))
            }
        }
    }
}
