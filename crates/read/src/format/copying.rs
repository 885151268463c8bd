//! What a format is told when it writes an input again, with only some of its records.

use std::io::Write;

use super::reading::Reading;
use crate::hints::Hints;
use crate::origin::Origin;
use crate::problem::{Problem, Result, bail, problem};
use crate::record::{Repair, Role};
use crate::record_verdicts::{Mark, Marked, Selection};
use crate::watch::Watch;
use crate::words::quoted;
use crate::workers::Workers;

pub type Out<'a> = &'a mut (dyn Write + Send);

/// One input, as the audit has read it.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub origin: &'a Origin,
    pub reading: &'a Reading,
    pub selection: Selection<'a>,
}

pub struct Copying<'a> {
    /// The inputs in the content. Only a database has more than one.
    pub parts: &'a [Part<'a>],
    pub hints: &'a Hints,
    pub workers: &'a Workers,
    pub watch: &'a Watch,
    pub warnings: &'a mut Vec<String>,
    pub notes: &'a mut Vec<String>,
}

impl Part<'_> {
    /// Says that a field's type or shape has no room for the right value.
    pub(super) fn cannot_repair(&self, record: u64, role: Role) -> Problem {
        let name = self.reading.schema.binding(role).map(|binding| binding.name.as_bytes());
        let place =
            name.filter(|name| !name.is_empty()).map_or_else(|| "the field that holds it".to_owned(), quoted);
        problem!(
            "--fix cannot write the {} of record {}: it does not fit the type of {place}",
            role.name(),
            record + 1
        )
    }

    /// Fails unless the copy has met as many records as the audit.
    #[cfg(any(feature = "parquet", feature = "arrow", feature = "sqlite"))]
    pub(super) fn ensure_count(&self, records: u64) -> Result<()> {
        if records == self.selection.len { Ok(()) } else { Err(changed()) }
    }
}

pub(super) fn changed() -> Problem {
    problem!("the file changed during the audit")
}

/// What a copy does with the thing at an anchor.
#[derive(Default)]
pub(super) struct Edit {
    /// Whether a record stands here, or a solution that is stored apart from its record.
    pub is_marked: bool,
    /// Whether it is the record itself.
    pub is_record: bool,
    pub is_cut: bool,
    /// The number of its record, from 0.
    pub record: u64,
    pub wrong_values: Vec<WrongValue>,
}

/// One role of one record that a copy must write anew.
pub(super) struct WrongValue {
    pub role: Role,
    /// The record's number in its input, from 0.
    pub record: u64,
    pub repair: Repair,
}

/// The edits of a document, for a copy that goes through it from start to end.
pub(super) struct Edits<'a> {
    selection: Selection<'a>,
    marks: &'a [Mark],
}

impl<'a> Edits<'a> {
    pub fn new(selection: Selection<'a>) -> Edits<'a> {
        Edits { selection, marks: selection.marks() }
    }

    /// The next anchor that has a mark.
    pub fn next_anchor(&self) -> Option<u64> {
        self.marks.first().map(|mark| mark.anchor)
    }

    /// The edit at an anchor, which must be later than the last one asked for. Any mark between the two
    /// must belong to a record that is cut.
    pub fn at(&mut self, anchor: u64) -> Result<Edit> {
        let mut edit = Edit::default();
        while let Some((mark, rest)) = self.marks.split_first().filter(|(mark, _)| mark.anchor <= anchor) {
            let record = self.selection.record_of(mark);
            let is_kept = self.selection.keeps(record);
            self.marks = rest;
            match mark.what {
                _ if mark.anchor < anchor && is_kept => return Err(inseparable(record)),
                _ if mark.anchor < anchor => {}
                Marked::Wrong(role) => {
                    if let Some(repair) = self.selection.repair(record)? {
                        edit.wrong_values.push(WrongValue { role, record, repair });
                    }
                }
                what => {
                    // Records that share an anchor can only stay or go together.
                    if edit.is_marked && edit.is_cut == is_kept {
                        return Err(inseparable(record));
                    }
                    edit.is_marked = true;
                    edit.is_cut = !is_kept;
                    edit.record = record;
                    edit.is_record |= what == Marked::Record;
                }
            }
        }
        Ok(edit)
    }

    /// Fails if a kept record was never met.
    pub fn finish(mut self) -> Result<()> {
        if self.at(u64::MAX).is_err() {
            bail!(
                "the copy cannot keep this format, because some records were not found when the input was read again; write a .csv file instead"
            );
        }
        Ok(())
    }
}

pub(super) fn inseparable(record: u64) -> Problem {
    problem!(
        "record {} is stored in one value with other records, so a copy in this format must keep all of them or none; write a .csv file instead",
        record + 1
    )
}
