//! The values that records bring along for whoever writes them as a table. No check reads them.

#[cfg(feature = "arrow")]
use std::collections::VecDeque;
use std::ops::Range;

use super::schema::{Carry, Presence, Role, Schema};

/// A column of a table whose values are brought along.
pub struct CarriedColumn {
    /// No two columns have the same.
    pub name: String,
    /// A grid may have a column for each cell.
    pub columns: Range<usize>,
    pub is_grid: bool,
}

impl CarriedColumn {
    pub fn all(schema: &Schema) -> Vec<CarriedColumn> {
        let column = |name: &str, columns: &Range<usize>, is_grid| CarriedColumn {
            name: name.to_owned(),
            columns: columns.clone(),
            is_grid,
        };
        let bindings = schema.bindings.iter().filter(|binding| !binding.columns.is_empty());
        match schema.carry {
            Carry::Nothing => Vec::new(),
            Carry::OtherColumns => {
                let unsure = bindings.filter(|binding| binding.presence == Presence::IfGrid);
                let others = schema.other_columns().map(|own| column(&own.name, &own.columns, false));
                others.chain(unsure.map(|own| column(&own.name, &own.columns, false))).collect()
            }
            Carry::Everything => {
                let with_roles = bindings.map(|own| {
                    let is_grid = own.is_certain() && (own.role.is_grid() || own.role == Role::Regions);
                    column(if own.is_named { &own.name } else { own.role.name() }, &own.columns, is_grid)
                });
                let others = schema.unchecked.iter().map(|own| column(&own.name, &own.columns, false));
                let mut all: Vec<CarriedColumn> = with_roles.chain(others).collect();
                all.sort_by_key(|own| own.columns.start);
                let mut names = foldhash::HashSet::default();
                for own in &mut all {
                    while !names.insert(own.name.clone()) {
                        own.name.push('_');
                    }
                }
                all
            }
        }
    }
}

/// Whole rows of a Parquet or Arrow table, with their types.
#[derive(Clone, Default)]
pub struct ArrowRows {
    #[cfg(feature = "arrow")]
    pub batches: VecDeque<arrow_array::RecordBatch>,
}

#[cfg(feature = "arrow")]
impl ArrowRows {
    /// Takes off the first rows.
    pub(super) fn take(&mut self, mut count: usize) -> ArrowRows {
        let mut taken = VecDeque::new();
        while count > 0
            && let Some(batch) = self.batches.pop_front()
        {
            let len = batch.num_rows().min(count);
            if len < batch.num_rows() {
                self.batches.push_front(batch.slice(len, batch.num_rows() - len));
            }
            taken.push_back(batch.slice(0, len));
            count -= len;
        }
        ArrowRows { batches: taken }
    }

    pub(super) fn append(&mut self, later: &ArrowRows) {
        self.batches.extend(later.batches.iter().cloned());
    }
}

#[cfg(not(feature = "arrow"))]
impl ArrowRows {
    pub(super) fn take(&mut self, _: usize) -> ArrowRows {
        ArrowRows {}
    }

    pub(super) fn append(&mut self, _: &ArrowRows) {}
}
