//! The CSV that stands in where records cannot be written as they were.

use std::io::Write;
use std::ops::Range;

use sudoku_audit_core::Symbols;

use crate::choices::Format;
use crate::format::Reading;
use crate::ignored::Ignored;
use crate::infer::names::OPTIONAL_SOLUTION;
use crate::problem::{Result, bail};
use crate::record::{
    Cause, Field, Flaw, FurtherField, Presence, REMARK, Records, Repair, Role, ValueKind, cells,
};
use crate::record_verdicts::Subset;
use crate::results::code::Codes;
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
    /// Where the other columns of each lie among the bytes.
    others: Vec<Range<usize>>,
}

impl CsvFields {
    pub fn add(&mut self, records: &Records<'_>, index: usize, has_remarks: bool) {
        let out = &mut self.bytes;
        let mut bounds = [0; BOUNDS];
        bounds[0] = out.len();
        bounds[1] = push_grid(out, Some(&records.puzzles), index);
        bounds[2] = push_grid(out, records.solutions.as_ref().map(|stored| &stored.field), index);
        bounds[3] = push_clues(out, records.text(Role::Clues, index));
        if let Some(id) = records.id(index) {
            push_csv_text(out, &id);
        }
        bounds[4] = out.len();
        for (role, end) in Role::TAGS.into_iter().zip(&mut bounds[5..]) {
            // A variant may have been stated in a title or a flag, which the CSV does not have.
            let text = records.text(role, index);
            let stated = records.stated(index).variant();
            if role == Role::Variant && stated != Statement::of_words(text, Context::Rules).stated.variant() {
                push_csv_text(out, &stated.to_string());
            } else if role == Role::Cages {
                push_csv_text(out, &cages_of(records, index));
            } else {
                push_csv_text(out, &decode(text));
            }
            *end = out.len();
        }
        self.rows.push((bounds, records.position(index).line));
        let start = out.len();
        records.carried(index).for_each(|field| field.write(out));
        if has_remarks {
            FurtherField::carried(REMARK.as_bytes(), records.remark(index), ValueKind::String).write(out);
        }
        self.others.push(start..out.len());
    }
}

/// Inputs differ in how they write cages, so the copy has its own way. Those that cannot be read stay as they are.
fn cages_of(records: &Records<'_>, index: usize) -> String {
    if let Some(cages) = records.puzzles.grids.cages(index) {
        return crate::record::cages::written(cages);
    }
    decode([Role::Cages, Role::CageSums].map(|role| records.text(role, index)).join(&b' ').trim_ascii())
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

/// Writes a negative number as it is. Other text that starts with a sign is escaped, so as not to be a formula.
fn push_value(out: &mut Vec<u8>, text: &[u8]) {
    let text = decode(text);
    if text.starts_with('-') && text.parse::<f64>().is_ok_and(f64::is_finite) {
        out.extend(text.bytes())
    } else {
        push_csv_text(out, &text)
    }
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

#[derive(Clone)]
pub(super) struct Columns {
    /// The name of the column of solutions, if there is one.
    pub solutions: Option<&'static str>,
    has_clues: bool,
    has_ids: bool,
    /// The name of each tag that is stored. It is that of the first input, so that the same options check the copy.
    tags: [Option<String>; Role::TAGS.len()],
    /// The columns without a role.
    others: Vec<String>,
    ignored: Ignored,
}

impl Columns {
    pub fn of(readings: &[&Reading]) -> Result<Columns> {
        ensure_one_size(readings)?;
        let mut others = Vec::new();
        for reading in readings {
            // One input may have several columns of one name.
            let mut known = others.clone();
            for name in other_columns(reading)? {
                match known.iter().position(|other| *other == name) {
                    Some(at) => drop(known.remove(at)),
                    None => others.push(name),
                }
            }
        }
        let stores = |role| readings.iter().any(|reading| reading.schema.stores(role));
        let is_required =
            |reading: &&Reading| reading.schema.presence(Role::Solution) == Some(Presence::Required);
        let name = if readings.iter().all(is_required) { "solution" } else { OPTIONAL_SOLUTION };
        let has_ids = readings.iter().any(|reading| reading.may_have_ids());
        Ok(Columns {
            solutions: stores(Role::Solution).then_some(name),
            has_clues: stores(Role::Clues),
            has_ids,
            tags: Role::TAGS.map(|role| {
                let is_stored = match role {
                    Role::Variant => readings.iter().any(|reading| reading.may_have_variants()),
                    Role::CageSums => false,
                    _ => stores(role),
                };
                let binding = readings
                    .first()
                    .and_then(|first| first.schema.binding(role))
                    .filter(|binding| binding.is_named);
                is_stored.then(|| binding.map_or(role.name(), |binding| &binding.name).to_owned())
            }),
            others,
            ignored: readings.first().map(|first| first.schema.ignored.clone()).unwrap_or_default(),
        })
    }

    pub fn has(&self, role: Role) -> bool {
        Role::TAGS.into_iter().zip(&self.tags).any(|(own, name)| own == role && name.is_some())
    }

    pub fn header(&self, subset: Subset) -> String {
        let grids = [Some("puzzle"), self.solutions, self.has_clues.then_some("clues")];
        let rest = [
            Some("path"),
            Some("record"),
            Some("line"),
            (subset == Subset::Rejects).then_some("codes"),
            self.has_ids.then_some("id"),
        ];
        let tags = self.tags.iter().map(Option::as_deref);
        let mut names: Vec<String> =
            grids.into_iter().chain(rest).chain(tags).flatten().map(str::to_owned).collect();
        for mut name in self.others.iter().cloned() {
            while names.contains(&name) {
                name.push('_');
            }
            names.push(name);
        }
        let field = |name: &String| {
            let mut field = Vec::new();
            push_csv_text(&mut field, name);
            decode(&field)
        };
        joined(names.iter().map(field), ",") + "\n"
    }

    pub fn write(&self, rows: &CsvFields, row: RowContext<'_>, out: &mut Vec<u8>) -> Result<()> {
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
            write!(out, "{},{}", row.record, row.lines_before + line)?;
        } else {
            write!(out, "{},", row.record)?;
        }
        if let Some(codes) = row.codes {
            write!(out, ",{}", joined(codes.iter(), " "))?;
        }
        let has_field = [self.has_ids].into_iter().chain(self.tags.iter().map(Option::is_some));
        for (nth, _) in (3..).zip(has_field).filter(|&(_, has_field)| has_field) {
            out.push(b',');
            out.extend_from_slice(field(nth));
        }
        let mut others: Vec<_> = FurtherField::all(&rows.bytes[rows.others[row.index].clone()]).collect();
        for name in &self.others {
            out.push(b',');
            if let Some(at) = others.iter().position(|other| other.name == name.as_bytes()) {
                push_value(out, others.remove(at).text);
            }
        }
        let lost =
            others.iter().find(|other| !other.text.is_empty() && !self.ignored.covers(&decode(other.name)));
        let loses_solution = self.solutions.is_none() && !field(1).is_empty() && self.others.is_empty();
        if let Some(name) = lost.map(|other| other.name).or(loses_solution.then_some(b"solution")) {
            bail!(
                "record {} has {}, for which the CSV has no column, since the first records lack it; name a folder, as in clean/, to keep each input's format",
                row.record,
                quoted(name)
            );
        }
        Ok(writeln!(out)?)
    }
}

fn ensure_one_size(readings: &[&Reading]) -> Result<()> {
    let mut sizes = readings
        .iter()
        .filter(|reading| !reading.schema.is_any_size)
        .map(|reading| reading.schema.spelling.size);
    if let Some(size) = sizes.next()
        && let Some(other) = sizes.find(|&other| other != size)
    {
        bail!("one file cannot hold both {size} and {other} grids; name a folder, as in clean/");
    }
    Ok(())
}

/// The names of the columns that have no role.
fn other_columns(Reading { schema, format, has_remarks, .. }: &Reading) -> Result<Vec<String>> {
    let unsure = schema.bindings.iter().filter(|binding| binding.presence == Presence::IfGrid);
    let names = schema.other_columns().map(|column| &column.name).chain(unsure.map(|binding| &binding.name));
    if !matches!(format, Format::Parquet | Format::Arrow) {
        return Ok(names.cloned().chain(has_remarks.then(|| REMARK.to_owned())).collect());
    }
    let typed = names.filter(|name| !schema.ignored.covers(name));
    let names = joined(typed.map(|name| quoted(name.as_bytes())), ", ");
    if !names.is_empty() {
        bail!(
            "a CSV cannot keep the types of {names}; name a file of the input's format or a folder, or --ignore them"
        );
    }
    Ok(Vec::new())
}
