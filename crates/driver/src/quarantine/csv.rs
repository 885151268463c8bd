//! The CSV that stands in where records cannot be written as they were.

use std::collections::BTreeSet;
use std::io::{self, Write};

use sudoku_audit_core::Symbols;

use crate::code::Codes;
use crate::format::Reading;
use crate::infer::names::OPTIONAL_SOLUTION;
use crate::problem::{Result, bail};
use crate::record::{Cause, Field, Flaw, Presence, Records, Repair, Role, cells};
use crate::rulings::Pile;
use crate::stated::{Context, Statement};
use crate::words::{decode, joined, push_csv_text, quoted};

/// A row has a start, and an end for its puzzle, solution, clues, id and each tag.
const BOUNDS: usize = 5 + Role::TAGS.len();

/// The fields of a piece's records.
#[derive(Default)]
pub(super) struct CsvFields {
    bytes: Vec<u8>,
    /// Where the puzzle, the solution, the clues, the id and the tags of each start and end, and its line.
    rows: Vec<([usize; BOUNDS], u64)>,
}

impl CsvFields {
    pub fn add(&mut self, records: &Records<'_>, index: usize) {
        let (out, mut bounds) = (&mut self.bytes, [0; BOUNDS]);
        bounds[0] = out.len();
        bounds[1] = push_grid(out, Some(&records.puzzles), index);
        bounds[2] = push_grid(out, records.solutions.as_ref().map(|stored| &stored.field), index);
        bounds[3] = push_clues(out, records.text(Role::Clues, index));
        records.id(index).inspect(|id| push_csv_text(out, id));
        bounds[4] = out.len();
        for (role, end) in Role::TAGS.into_iter().zip(&mut bounds[5..]) {
            // A variant may have been stated in a title or a flag, which the CSV does not have.
            let (text, stated) = (records.text(role, index), records.stated(index).variant());
            if role == Role::Variant && stated != Statement::of_words(text, Context::Rules).stated.variant() {
                push_csv_text(out, &stated.to_string());
            } else {
                push_csv_text(out, &decode(text));
            }
            *end = out.len();
        }
        self.rows.push((bounds, records.position(index).line));
    }
}

fn push_grid(out: &mut Vec<u8>, field: Option<&Field<'_>>, index: usize) -> usize {
    match field.map(|field| field.grids.grid(index).map_err(|_| field.flaw(index))) {
        Some(Ok(grid)) => out.extend(grid.to_bytes(Symbols::Digits)),
        Some(Err(Flaw { cause, excerpt, .. })) if !matches!(cause, Cause::Absent(_)) => {
            push_csv_text(out, &decode(excerpt))
        }
        _ => {}
    }
    out.len()
}

fn push_clues(out: &mut Vec<u8>, text: &[u8]) -> usize {
    match cells::whole_number(text) {
        Some(number) => out.extend(number.to_string().bytes()),
        None if cells::is_null(text) => {}
        None => push_csv_text(out, &decode(text)),
    }
    out.len()
}

/// Which record to write, and what its row needs besides the stored fields.
pub(super) struct RowContext<'a> {
    pub index: usize,
    /// Its input, as a CSV field.
    pub path: &'a [u8],
    pub record: u64,
    pub lines_before: u64,
    pub repair: Option<&'a Repair>,
    /// The record's findings. Only the rejects have this column.
    pub codes: Option<Codes>,
}

#[derive(Clone, Copy)]
pub(super) struct Columns {
    /// The name of the column of solutions, if there is one.
    pub solutions: Option<&'static str>,
    has_clues: bool,
    has_ids: bool,
    has_tags: [bool; Role::TAGS.len()],
}

impl Columns {
    pub fn of(readings: &[&Reading]) -> Columns {
        let stores = |role| readings.iter().any(|reading| reading.schema.stores(role));
        let is_required =
            |reading: &&Reading| reading.schema.presence(Role::Solution) == Some(Presence::Required);
        let name = if readings.iter().all(is_required) { "solution" } else { OPTIONAL_SOLUTION };
        let has_ids = readings.iter().any(|reading| reading.may_have_ids());
        Columns {
            solutions: stores(Role::Solution).then_some(name),
            has_clues: stores(Role::Clues),
            has_ids,
            has_tags: Role::TAGS.map(|role| match role {
                Role::Variant => readings.iter().any(|reading| reading.may_have_variants()),
                _ => stores(role),
            }),
        }
    }

    pub fn has(self, role: Role) -> bool {
        Role::TAGS.into_iter().zip(self.has_tags).any(|own| own == (role, true))
    }

    /// The tags keep the names that they have in the `first` input, so that the same options check the copy.
    pub fn header(self, pile: Pile, first: Option<&Reading>) -> String {
        let tags = Role::TAGS.map(|role| {
            let binding =
                first.and_then(|first| first.schema.binding(role)).filter(|binding| binding.is_named);
            let mut name = Vec::new();
            push_csv_text(&mut name, binding.map_or(role.name(), |binding| &binding.name));
            decode(&name)
        });
        let grids = [Some("puzzle"), self.solutions, self.has_clues.then_some("clues")];
        let rest = [
            Some("path,record,line"),
            (pile == Pile::Rejects).then_some("codes"),
            self.has_ids.then_some("id"),
        ];
        let tags = tags.iter().zip(self.has_tags).map(|(name, is_stored)| is_stored.then_some(name.as_str()));
        joined(grids.into_iter().chain(rest).chain(tags).flatten(), ",") + "\n"
    }

    pub fn write(self, rows: &CsvFields, row: RowContext<'_>, out: &mut Vec<u8>) -> io::Result<()> {
        let (bounds, line) = rows.rows[row.index];
        let field = |nth: usize| &rows.bytes[bounds[nth]..bounds[nth + 1]];
        let solution =
            row.repair.and_then(|repair| Some(repair.solution.as_ref()?.to_bytes(Symbols::Digits)));
        let clues = row.repair.and_then(|repair| Some(repair.clues?.to_string().into_bytes()));
        let fields = [
            Some(field(0)),
            self.solutions.map(|_| solution.as_deref().unwrap_or(field(1))),
            self.has_clues.then(|| clues.as_deref().unwrap_or(field(2))),
            Some(row.path),
        ];
        for field in fields.into_iter().flatten() {
            out.extend_from_slice(field);
            out.push(b',');
        }
        if line > 0 {
            write!(out, "{},{}", row.record, row.lines_before + line)
        } else {
            write!(out, "{},", row.record)
        }?;
        row.codes.map_or(Ok(()), |codes| write!(out, ",{}", joined(codes.iter(), " ")))?;
        let has_field = [self.has_ids].into_iter().chain(self.has_tags);
        for (nth, _) in (3..).zip(has_field).filter(|&(_, has_field)| has_field) {
            out.push(b',');
            out.extend_from_slice(field(nth));
        }
        writeln!(out)
    }
}

pub(super) fn ensure_one_size(readings: &[&Reading]) -> Result<()> {
    let mut sizes = readings
        .iter()
        .filter(|reading| !reading.schema.is_any_size)
        .map(|reading| reading.schema.spelling.size);
    match sizes.next().and_then(|size| Some((size, sizes.find(|&other| other != size)?))) {
        Some((size, other)) => {
            bail!("a file holds one size, and the inputs are {size} and {other}; name a folder, as in clean/")
        }
        None => Ok(()),
    }
}

/// The columns that the CSV does not have.
pub(super) fn left_behind(reading: &Reading, names: &mut BTreeSet<String>) {
    let schema = &reading.schema;
    let uncertain = schema.bindings.iter().filter(|binding| binding.presence == Presence::IfGrid);
    let unchecked = schema.unchecked.iter().filter(|column| Some(column.columns.start) != schema.id);
    let all = uncertain.map(|binding| &binding.name).chain(unchecked.map(|column| &column.name));
    names.extend(all.map(|name| quoted(name.as_bytes())));
}
