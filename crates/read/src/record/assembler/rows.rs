//! Adds the rows of a table, whose fields are found by their column.

use super::{Assembler, is_absent};
use crate::record::carried::CarriedColumn;
use crate::record::further::FurtherField;
use crate::record::records::Position;
use crate::record::schema::{Role, ValueKind};
use crate::record::table::Table;
use crate::record::value::Value;

impl Assembler<'_> {
    /// Adds the record that has `field(column)` in each column.
    #[inline]
    pub fn row<'v>(&mut self, position: Position, field: impl Fn(usize) -> Value<'v>) {
        self.row_with(position, field, |_| None);
    }

    /// Adds `count` records that have `field(column, row)` in each column.
    ///
    /// A grid that has a column for each cell is read a column at a time. That is much quicker where
    /// `numbers(column)` gives the whole column at once.
    #[cfg(any(feature = "parquet", feature = "arrow"))]
    pub fn rows<'v>(
        &mut self,
        count: usize,
        field: impl Fn(usize, usize) -> Value<'v>,
        numbers: impl Fn(usize) -> Option<&'v [f64]>,
    ) {
        use crate::record::Number;
        use crate::record::column::FILLER;
        use crate::record::schema::PerRole;

        let spelling = self.schema.spelling;
        let cells = self.size().cells();
        let mut values = PerRole::<Vec<u8>>::default();
        for binding in self.schema.bindings.iter().filter(|binding| binding.columns.len() == cells) {
            values[binding.role] = vec![0; count * cells];
            for (cell, column) in binding.columns.clone().enumerate() {
                let places = values[binding.role].chunks_exact_mut(cells).map(|grid| &mut grid[cell]);
                match numbers(column).filter(|_| spelling.has_plain_numbers()) {
                    Some(numbers) => {
                        places.zip(Number::to_cells(numbers)).for_each(|(place, value)| *place = value)
                    }
                    None => places.zip(0..).for_each(|(place, row)| {
                        *place = field(column, row).cell(spelling).unwrap_or(FILLER)
                    }),
                }
            }
        }
        for row in 0..count {
            let values = |role| values[role].get(row * cells..(row + 1) * cells);
            self.row_with(Position::NONE, |column| field(column, row), values);
        }
    }

    /// `values` gives the cells of a role, where they have been read already.
    #[inline]
    fn row_with<'v, 'c>(
        &mut self,
        position: Position,
        field: impl Fn(usize) -> Value<'v>,
        values: impl Fn(Role) -> Option<&'c [u8]>,
    ) {
        let schema = self.schema;
        let value = |role| match schema.binding(role).map(|binding| &binding.columns) {
            Some(columns) if columns.len() == 1 => field(columns.start),
            _ => Value::MISSING,
        };
        let is_blank = self.stores_cages
            && schema.puzzle().columns.len() <= 1
            && is_absent(value(Role::Puzzle))
            && self.add_blank_puzzle(&value);
        if !is_blank {
            self.fit_batch_to(|| value(Role::Puzzle));
        }
        for binding in schema.bindings[is_blank.into()..].iter().filter(|binding| binding.role.is_grid()) {
            let Table { puzzles, solutions, .. } = &mut *self.table;
            let grids = if binding.role == Role::Puzzle { puzzles } else { solutions };
            match binding.columns.len() {
                0 => grids.push(Value::MISSING),
                1 if binding.is_certain() => grids.push(field(binding.columns.start)),
                1 => self.offer_solution(field(binding.columns.start)),
                _ if values(binding.role).is_some_and(|values| grids.try_values(values.iter().copied())) => {}
                _ => grids.push_cells(binding.columns.clone().map(&field)),
            }
        }
        for column in schema.unchecked.iter().filter(|column| column.is_watched()) {
            if column.columns.len() == 1 {
                self.watch(column, field(column.columns.start));
            } else {
                let cells: Vec<_> = column.columns.clone().map(|column| field(column).text()).collect();
                self.watch(column, Value::Text(&cells.join(&b',')));
            }
        }
        if !self.carried_columns.is_empty() {
            self.carry_row(&field);
        }
        let column_of = |role| schema.binding(role).map(|binding| binding.columns.start);
        self.end_with_texts(position, |role| column_of(role).map_or(Value::MISSING, &field));
    }

    #[inline(never)]
    fn carry_row<'v>(&mut self, field: &dyn Fn(usize) -> Value<'v>) {
        self.has_extras = true;
        self.table.carried.set_with(self.table.entries.len(), |fields| {
            for CarriedColumn { name, columns, is_grid } in &self.carried_columns {
                let (kind, text) = match field(columns.start) {
                    _ if columns.len() > 1 => {
                        let cells: Vec<_> = columns.clone().map(|column| field(column).text()).collect();
                        (ValueKind::String, cells.join(&b',').into())
                    }
                    Value::Missing(_) | Value::Null => continue,
                    number @ (Value::Number(_) | Value::Numeral(_)) => (ValueKind::Literal, number.text()),
                    other => (ValueKind::String, other.text()),
                };
                let kind = if *is_grid { ValueKind::Grid } else { kind };
                FurtherField::carried(name.as_bytes(), &text, kind).write(fields);
            }
        });
    }

    pub fn carried_columns(&self) -> &[CarriedColumn] {
        &self.carried_columns
    }
}
