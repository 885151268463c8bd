//! The columns of the output: the computed fields, and then the kept columns of the inputs.

use arrow_schema::DataType;

use super::kept::InputColumn;
use super::options::Field;
use crate::choices::name_of;
use crate::problem::{Result, bail};
use crate::record::{Role, Schema};
use crate::words::{printable, suggestion};

/// The value of `--keep` that means every column.
pub(super) const ALL: &str = "all";

#[derive(Clone, PartialEq)]
pub(super) enum Source {
    Field(Field),
    /// The column of this name in the inputs.
    Input(Vec<u8>),
}

pub(super) struct Column {
    pub source: Source,
    /// Its name and its type.
    pub field: arrow_schema::Field,
}

impl Column {
    fn computed(field: Field) -> Column {
        let kind = match field {
            Field::SolutionCount | Field::Clues | Field::Record | Field::Depth => DataType::Int64,
            Field::Rating | Field::Ep | Field::Ed | Field::CellsRight => DataType::Float64,
            _ => DataType::Utf8,
        };
        Column { source: Source::Field(field), field: arrow_schema::Field::new(name_of(field), kind, true) }
    }

    fn kept(InputColumn { name, field }: &InputColumn) -> Column {
        Column { source: Source::Input(name.clone()), field: field.clone() }
    }
}

pub(super) struct Table {
    /// The first `written` are written. One more may follow, which is needed only to sort by.
    pub columns: Vec<Column>,
    pub written: usize,
    /// The number of the column to sort by.
    pub sort_by: Option<usize>,
}

impl Table {
    pub fn new(fields: &[Field], keep: &[String], available: &[InputColumn]) -> Result<Table> {
        let mut columns: Vec<Column> = fields.iter().copied().map(Column::computed).collect();
        for name in keep {
            let chosen =
                if name == ALL { available } else { std::slice::from_ref(find("--keep", name, available)?) };
            chosen.iter().for_each(|column| add(Column::kept(column), &mut columns, available));
        }
        Ok(Table { written: columns.len(), columns, sort_by: None })
    }

    /// A name means a column of the output, or else the `field` of that name, or else a column of the inputs.
    pub fn sort(&mut self, name: &str, field: Option<Field>, available: &[InputColumn]) -> Result<()> {
        self.sort_by = self.columns.iter().position(|column| column.field.name() == name);
        if self.sort_by.is_some() {
            return Ok(());
        }
        let column = match field {
            Some(field) => Column::computed(field),
            None => Column::kept(find("--sort", name, available)?),
        };
        self.sort_by = self.columns.iter().position(|own| own.source == column.source);
        if self.sort_by.is_none() {
            self.sort_by = Some(self.written);
            self.columns.push(column);
        }
        Ok(())
    }

    /// If the table has the puzzles: the input's columns of rules, such as cages, that it does not keep.
    pub fn rules_left_out<'s>(&self, schema: &'s Schema) -> Vec<&'s str> {
        let has_puzzles = self.has(|field| field == Field::Puzzle);
        let is_kept =
            |name: &str| self.columns.iter().any(|column| column.source == Source::Input(name.into()));
        let rules = [Role::Variant, Role::Regions, Role::Cages, Role::CageSums].into_iter();
        let names = rules.filter_map(|role| schema.binding(role)).map(|binding| binding.name.as_str());
        names.filter(|name| has_puzzles && !name.is_empty() && !is_kept(name)).collect()
    }

    pub fn has(&self, is_it: impl Fn(Field) -> bool) -> bool {
        self.columns.iter().any(|column| matches!(column.source, Source::Field(field) if is_it(field)))
    }
}

fn find<'c>(option: &str, name: &str, available: &'c [InputColumn]) -> Result<&'c InputColumn> {
    let exact = available.iter().find(|column| column.field.name() == name);
    match exact.or_else(|| available.iter().find(|column| column.field.name().eq_ignore_ascii_case(name))) {
        Some(column) => Ok(column),
        None if available.is_empty() => {
            bail!("{option}: the inputs have only grids, and no column `{}`", printable(name))
        }
        None => {
            let names = available.iter().map(|column| column.field.name().as_str());
            bail!(
                "{option}: no input has a column `{}`; {}",
                printable(name),
                printable(&suggestion(name, names))
            )
        }
    }
}

/// Adds a kept column, unless the table has it already. One that has the name of a computed field is renamed.
fn add(mut kept: Column, columns: &mut Vec<Column>, available: &[InputColumn]) {
    if columns.iter().any(|column| column.source == kept.source) {
        return;
    }
    let is_text = matches!(kept.field.data_type(), DataType::Utf8 | DataType::LargeUtf8);
    match columns.iter_mut().find(|column| column.field.name() == kept.field.name()) {
        Some(Column { source: Source::Field(Field::Puzzle), .. }) if is_text => {}
        Some(id @ Column { source: Source::Field(Field::Id), .. }) => *id = kept,
        Some(_) => {
            while available.iter().any(|column| column.field.name() == kept.field.name()) {
                kept.field.set_name(format!("input_{}", kept.field.name()));
            }
            columns.push(kept);
        }
        None => columns.push(kept),
    }
}
