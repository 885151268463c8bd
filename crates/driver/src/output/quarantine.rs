//! Splits the records into a clean file and a file of rejects.

use std::collections::BTreeSet;
use std::io::Write;

use sudoku_audit_core::Symbols;

use super::destination::Destination;
use crate::choices::Encoding;
use crate::code::Codes;
use crate::detect::names::OPTIONAL_SOLUTION;
use crate::finding::Origin;
use crate::format::Reading;
use crate::problem::{Result, bail};
use crate::record::{Cause, Extent, Field, Flaw, Presence, Records, Role, cells};
use crate::words::{decode, joined, push_csv_text, quoted};

/// How records are written. Threads use it to fill [`Piles`].
#[derive(Clone, Copy)]
pub(crate) struct Sorter {
    form: Form,
    /// Whether the clean records are wanted, and the rejects.
    wanted: [bool; 2],
}

#[derive(Clone, Copy)]
enum Form {
    Original(Encoding),
    Csv { has_solutions: bool, has_clues: bool },
}

/// One piece's clean records and rejects.
#[derive(Default)]
pub(crate) struct Piles {
    bytes: [Vec<u8>; 2],
    /// For CSV: where each record's grids end, its line and its codes. Its origin is added later.
    rows: Vec<(usize, u64, Codes)>,
}

fn lacks_line_end(bytes: &[u8]) -> bool {
    !matches!(bytes.last(), None | Some(b'\n' | b'\r'))
}

impl Sorter {
    pub fn sort(&self, records: &Records<'_>, codes: &[Codes], piles: &mut Piles) {
        for (index, &codes) in codes.iter().enumerate() {
            let pile = usize::from(!codes.is_empty());
            let out = &mut piles.bytes[pile];
            match self.form {
                Form::Original(_) if !self.wanted[pile] => {}
                Form::Original(_) => {
                    out.extend(lacks_line_end(out).then_some(b'\n'));
                    out.extend_from_slice(records.original(index));
                }
                Form::Csv { has_solutions, has_clues } => {
                    push_field(out, Some(&records.puzzles), index);
                    if has_solutions {
                        push_field(out, records.solutions.as_ref().map(|stored| &stored.field), index);
                    }
                    if has_clues {
                        push_clues(out, records.text(Role::Clues, index));
                    }
                    piles.rows.push((out.len(), records.position(index).line, codes));
                }
            }
        }
    }
}

fn push_field(out: &mut Vec<u8>, field: Option<&Field<'_>>, index: usize) {
    match field.map(|field| field.grids.grid(index).map_err(|_| field.flaw(index))) {
        Some(Ok(grid)) => out.extend(grid.to_bytes(Symbols::Digits)),
        Some(Err(Flaw { cause, excerpt, .. })) if !matches!(cause, Cause::Absent(_)) => {
            push_csv_text(out, &decode(excerpt))
        }
        _ => {}
    }
    out.push(b',');
}

fn push_clues(out: &mut Vec<u8>, text: &[u8]) {
    match cells::whole_number(text) {
        Some(number) => out.extend(number.to_string().bytes()),
        None if cells::is_null(text) => {}
        None => push_csv_text(out, &decode(text)),
    }
    out.push(b',');
}

pub(crate) struct Quarantine {
    /// The clean file and the rejects.
    pub files: [Option<Destination>; 2],
    form: Form,
    /// Whether a file's last record came without a line end.
    is_open_ended: [bool; 2],
}

impl Quarantine {
    pub fn new(files: [Option<Destination>; 2]) -> Quarantine {
        Quarantine { files, form: Form::Original(Encoding::Utf8), is_open_ended: [false; 2] }
    }

    /// Decides the form from how each input is read, and writes the headers.
    pub fn prepare(&mut self, readings: &[Reading], warnings: &mut Vec<String>) -> Result<Sorter> {
        let mut sizes = readings.iter().map(|reading| reading.schema.spelling.size);
        if let Some((size, other)) =
            sizes.next().and_then(|size| Some((size, sizes.find(|&other| other != size)?)))
        {
            bail!("--clean and --rejects hold one size, and the inputs are {size} and {other}");
        }
        let first =
            readings.first().filter(|first| readings.iter().all(|reading| reading.has_lines_like(first)));
        let headers = if let Some(original) = first.and_then(|first| first.original.as_ref()) {
            self.form = Form::Original(original.encoding);
            [original.header.clone(), original.header.clone()]
        } else {
            let stores = |role| readings.iter().any(|reading| reading.schema.stores(role));
            let (has_solutions, has_clues) = (stores(Role::Solution), stores(Role::Clues));
            self.form = Form::Csv { has_solutions, has_clues };
            let is_required =
                |reading: &Reading| reading.schema.presence(Role::Solution) == Some(Presence::Required);
            let solution = if readings.iter().all(is_required) { "solution" } else { OPTIONAL_SOLUTION };
            let grids = [Some("puzzle"), has_solutions.then_some(solution), has_clues.then_some("clues")];
            warnings.extend(left_behind(readings));
            ["", ",codes"].map(|more| {
                format!("{},path,record,line{more}\n", joined(grids.iter().flatten(), ",")).into_bytes()
            })
        };
        for (pile, header) in headers.iter().enumerate() {
            self.append(pile, header)?;
            self.is_open_ended[pile] &= !cells::trim(header).is_empty();
        }
        Ok(Sorter { form: self.form, wanted: [0, 1].map(|pile| self.files[pile].is_some()) })
    }

    pub fn drops_solutions(&self) -> bool {
        matches!(self.form, Form::Csv { has_solutions: false, .. })
    }

    pub fn write(&mut self, piles: Piles, origin: &Origin, before: Extent) -> Result<()> {
        if let Form::Original(_) = self.form {
            return (0..2).try_for_each(|pile| self.append(pile, &piles.bytes[pile]));
        }
        let (mut path, mut starts) = (Vec::new(), [0; 2]);
        push_csv_text(&mut path, &origin.label());
        for (record, (end, line, codes)) in (before.records + 1..).zip(piles.rows) {
            let pile = usize::from(!codes.is_empty());
            let grids = &piles.bytes[pile][std::mem::replace(&mut starts[pile], end)..end];
            let Some(file) = &mut self.files[pile] else { continue };
            file.write_with(|out| {
                out.write_all(grids)?;
                out.write_all(&path)?;
                if line > 0 {
                    write!(out, ",{record},{}", before.lines + line)
                } else {
                    write!(out, ",{record},")
                }?;
                if codes.is_empty() { writeln!(out) } else { writeln!(out, ",{}", joined(codes.iter(), " ")) }
            })?;
        }
        Ok(())
    }

    fn append(&mut self, pile: usize, bytes: &[u8]) -> Result<()> {
        let Some(file) = self.files[pile].as_mut().filter(|_| !bytes.is_empty()) else { return Ok(()) };
        let line_end: &[u8] =
            if std::mem::replace(&mut self.is_open_ended[pile], lacks_line_end(bytes)) { b"\n" } else { b"" };
        [line_end, bytes].iter().try_for_each(|bytes| {
            let to_bytes = match self.form {
                Form::Original(Encoding::Utf16Le) => u16::to_le_bytes,
                Form::Original(Encoding::Utf16Be) => u16::to_be_bytes,
                _ => return file.write(bytes),
            };
            file.write(&decode(bytes).encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>())
        })
    }
}

/// A warning that names the columns which the CSV does not have.
fn left_behind(readings: &[Reading]) -> Option<String> {
    let columns = readings.iter().flat_map(|reading| {
        let uncertain = reading.schema.bindings.iter().filter(|binding| binding.presence == Presence::IfGrid);
        uncertain
            .map(|binding| &binding.name)
            .chain(reading.schema.unchecked.iter().map(|column| &column.name))
    });
    let names: BTreeSet<String> = columns.map(|name| quoted(name.as_bytes())).collect();
    (!names.is_empty()).then(|| {
        format!("--clean and --rejects are written as CSV, which leaves behind {}", joined(names, ", "))
    })
}
