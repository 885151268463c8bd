//! Rows as grids. They are recognised and converted by the code that does so for files.

use std::ops::Range;
use std::sync::Arc;

use sudoku_audit_core::{Batch, Kernel, Size, Symbols, Verdict};

use super::labels::Labels;
use super::rows::{Form, Packed, Row, Rows};
use crate::choices::Alphabet;
use crate::infer::{SAMPLE_ROWS, Sample, Survey, spelling_of};
use crate::majority;
use crate::options::InputOptions;
use crate::plan::Hints;
use crate::problem::{Result, bail};
use crate::record::cages::{self, CageSpelling};
use crate::record::{
    Binding, Cause, Field, GridColumn, Presence, Records, Role, Rules, Schema, Solutions, Spelling, Value,
    cells, one_hot,
};

/// A column, with the size and the alphabet of its grids.
pub struct Grids<'a> {
    pub(super) rows: &'a dyn Rows,
    pub(super) known: Arc<Known>,
}

/// All that is known of a column besides its rows.
pub(super) struct Known {
    pub schema: Schema,
    pub rules: Rules,
    labels: Labels,
}

impl<'a> Grids<'a> {
    /// Recognises the size and the alphabet, unless the options give them.
    pub fn new(
        rows: &'a dyn Rows,
        form: Form,
        options: &InputOptions,
        labels: Labels,
    ) -> Result<Grids<'a>, String> {
        let grids = options.hints().and_then(|hints| Grids::recognise(rows, form, &hints, labels));
        grids.map_err(|problem| problem.to_string())
    }

    /// The same for a reference set, which takes what was given for the audited grids only if it fits.
    pub fn reference(rows: &'a dyn Rows, form: Form, options: &InputOptions) -> Result<Grids<'a>, String> {
        let grids = options
            .hints()
            .and_then(|hints| Grids::recognise(rows, form, &hints.for_reference(), Labels::default()));
        grids.map_err(|problem| problem.to_string())
    }

    /// The solutions of these grids, which have their size.
    pub fn solutions<'s>(&self, rows: &'s dyn Rows, form: Form, alphabet: Option<Alphabet>) -> Grids<'s> {
        let schema = schema_of(rows, form, &Hints { size: Some(self.size()), alphabet, ..Hints::default() });
        Grids::bare(rows, Schema { holds_answers: true, ..schema })
    }

    /// A column that is known to have this spelling.
    pub(super) fn plain(rows: &'a dyn Rows, spelling: Spelling) -> Grids<'a> {
        Grids::bare(rows, Schema::bare(spelling))
    }

    fn bare(rows: &dyn Rows, schema: Schema) -> Grids<'_> {
        Grids { rows, known: Arc::new(Known { schema, rules: Rules::default(), labels: Labels::default() }) }
    }

    pub(super) fn recognise(
        rows: &'a dyn Rows,
        form: Form,
        hints: &Hints,
        labels: Labels,
    ) -> Result<Grids<'a>> {
        let lists = || labels.cages.iter().map(String::as_bytes);
        let of_cages = || lists().take(SAMPLE_ROWS[0]).find_map(|list| CageSpelling::default().size_of(list));
        let mut schema = match of_cages().filter(|_| sample(rows).values.is_empty()) {
            Some(size) => schema_of(rows, form, &Hints { size: hints.size.or(Some(size)), ..hints.clone() }),
            None => schema_of(rows, form, hints),
        };
        let size = schema.spelling.size;
        schema.cages.base =
            hints.cage_base.or_else(|| CageSpelling::base_of_most(lists().take(SAMPLE_ROWS[0]), size));
        if lists().any(|list| schema.cages.base_of(list, size).is_none()) {
            bail!("the cells of the cages could count from 0 or from 1; say which with cage_base=");
        }
        let stored = Role::TAGS.into_iter().filter(|&role| labels.get(role, 0).is_some());
        schema.bindings.extend(stored.map(|role| Binding::unnamed(role, Presence::Required)));
        if rows.count() > 0 {
            hints.rules.ensure_possible(&schema)?;
        }
        Ok(Grids { rows, known: Arc::new(Known { schema, rules: hints.rules.clone(), labels }) })
    }

    /// The size of the grids.
    pub fn size(&self) -> Size {
        self.known.schema.spelling.size
    }

    /// Lends some rows, with their rules checked. They are copied only if they do not lie as a kernel needs them.
    fn with_field<T>(&self, rows: Range<usize>, kernel: Kernel, read: impl FnOnce(Field<'_>) -> T) -> T {
        let spelling @ Spelling { size, .. } = self.known.schema.spelling;
        let is_verbatim = if self.known.schema.puzzle().is_numeric {
            spelling.has_plain_numbers()
        } else {
            spelling.alphabet != Alphabet::Letters
        };
        // A lone row is being explained, and only the full conversion keeps what was stored.
        let packed = (is_verbatim && rows.len() > 1).then(|| self.rows.packed(rows.clone(), size.cells()));
        let grids = match &packed {
            Some(Some(Packed::Text(bytes))) => Batch::packed(bytes, size, spelling.symbols()),
            Some(Some(Packed::Values(bytes))) => Batch::packed(bytes, size, Symbols::Values),
            _ => return read(self.convert(rows, kernel).field()),
        };
        let mut verdicts = vec![Verdict::default(); grids.len()];
        kernel.check(grids, &mut verdicts);
        read(Field::regular(grids, &verdicts))
    }

    fn convert(&self, rows: Range<usize>, kernel: Kernel) -> GridColumn {
        let mut column = GridColumn::of(&self.known.schema, Role::Puzzle);
        let mut scratch = Vec::new();
        for row in rows {
            match self.rows.row(row, &mut scratch) {
                Row::Null | Row::Text([])
                    if self.known.labels.get(Role::Cages, row).is_some_and(|list| !cages::is_empty(list)) =>
                {
                    column.push_blank()
                }
                Row::Null => column.push(Value::Null),
                Row::Text(text) => column.push(Value::Text(text)),
                Row::Numbers(numbers) => column.push(Value::Numbers(numbers)),
                Row::OneHot { flags, classes } => match decode(flags, classes) {
                    Ok(numbers) => column.push(Value::Numbers(&numbers)),
                    Err(at) => {
                        let cell = self.size().cell(at);
                        let why = format!("{cell} is not one-hot: it must have zeros and at most one 1");
                        column.push_flaw(Cause::Said(why.into()), b"");
                    }
                },
                Row::Unusable(why) => column.push_flaw(Cause::Said(why.to_owned().into()), b""),
            }
        }
        column.check_rules(kernel);
        column
    }

    /// Lends some rows as records, each with the same row of `solutions`.
    pub(super) fn with_records<T>(
        &self,
        solutions: Option<&Grids<'_>>,
        rows: Range<usize>,
        kernel: Kernel,
        read: impl FnOnce(&Records<'_>) -> T,
    ) -> T {
        let Known { rules, labels, .. } = &*self.known;
        let first = rows.start;
        let read = |records: &Records<'_>| {
            records.with_texts(
                |role, index| labels.get(role, first + index),
                |records| rules.apply(kernel, records, read),
            )
        };
        self.with_field(rows.clone(), kernel, |puzzles| match solutions {
            Some(solutions) => solutions.with_field(rows, kernel, |solutions| {
                let mut schema = Schema::bare(self.known.schema.spelling);
                let mut kept = Vec::new();
                schema.bindings.push(Binding::unnamed(Role::Solution, Presence::Required));
                schema.bindings.extend(self.known.schema.binding(Role::Cages).cloned());
                schema.cages = self.known.schema.cages;
                let solutions = Solutions::compare(kernel, &puzzles, solutions, &mut kept);
                read(&Records::in_memory(&schema, puzzles, Some(solutions)))
            }),
            None => read(&Records::in_memory(&self.known.schema, puzzles, None)),
        })
    }
}

fn schema_of(rows: &dyn Rows, form: Form, hints: &Hints) -> Schema {
    let sample = sample(rows);
    let with_form = |hints: &Hints| Hints {
        size: form.size.or(hints.size),
        alphabet: form.is_one_hot.then_some(Alphabet::Digits).or(hints.alphabet),
        ..hints.clone()
    };
    let survey = |hints: &Hints| {
        let hints = &with_form(hints);
        Survey::of_fields(vec![sample.clone()], hints).bare_schema(hints)
    };
    let (spelling, grids) = spelling_of(&sample.values, &with_form(hints));
    // A survey is needed only if some value is not a plain grid. If it finds no grid, a file would be refused. A column
    // is not, because the caller has said that each row is a grid.
    let surveyed = (grids < sample.values.len()).then(|| hints.apply(survey).ok()).flatten();
    let is_solved = |value: &Vec<u8>| cells::grid(value, spelling).is_some_and(|grid| grid.is_complete());
    let solved = || sample.values.iter().filter(|value| is_solved(value)).count();
    let seems_solved = || grids > 0 && majority::is_at_least_half(solved(), grids);
    let mut schema =
        surveyed.unwrap_or_else(|| Schema { seems_solved: seems_solved(), ..Schema::bare(spelling) });
    schema.bindings[0].is_numeric = form.is_numeric;
    schema
}

/// The values of one-hot cells, or the first cell that is not one.
fn decode(flags: &[f64], classes: usize) -> Result<Vec<f64>, usize> {
    let cells = flags.chunks(classes).enumerate();
    let side = (flags.len() / classes).isqrt();
    cells.map(|(at, cell)| one_hot(cell.iter().copied(), side).ok_or(at)).collect()
}

/// A row as a file would have it. It is empty if the row can hold no grid.
pub(super) fn text_of_row(rows: &dyn Rows, row: usize, scratch: &mut Vec<f64>) -> Vec<u8> {
    match rows.row(row, scratch) {
        Row::Text(text) => text.to_vec(),
        Row::Numbers(numbers) => Value::Numbers(numbers).text().into_owned(),
        Row::OneHot { flags, classes } => {
            Value::Numbers(&decode(flags, classes).unwrap_or_default()).text().into_owned()
        }
        Row::Null | Row::Unusable(_) => Vec::new(),
    }
}

/// The first rows that hold anything.
fn sample(rows: &dyn Rows) -> Sample {
    let [few, many] = SAMPLE_ROWS;
    let mut scratch = Vec::new();
    let texts = (0..rows.count().min(many)).map(|row| text_of_row(rows, row, &mut scratch));
    Sample::of(texts.filter(|text| !text.is_empty()).take(few))
}
