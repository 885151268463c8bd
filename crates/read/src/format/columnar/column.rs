//! The columns of a schema: its fields, with those of each struct in its place. They are the leaves of Parquet.

use arrow_schema::{DataType, Field, Schema};

use crate::record::cages::{is_key_of_cells, is_key_of_sum};

#[derive(Clone, Default)]
pub(in crate::format) struct Column {
    /// With a dot before each field of a struct.
    pub name: String,
    /// The number of its outermost field.
    pub field: usize,
    /// The number of its field in each struct on the way.
    pub path: Vec<usize>,
    pub is_numeric: bool,
    pub is_list: bool,
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    pub is_dictionary: bool,
    /// Whether several rows may point at one stored value, which therefore cannot be changed for one of them.
    pub shares_values: bool,
    /// The list of cages that it is part of, if any.
    pub cages: Option<Box<Column>>,
    /// Whether it is such a list, which is read whole.
    pub is_cages: bool,
}

impl Column {
    pub fn can_take_grid(&self) -> bool {
        (self.is_list || !self.is_numeric) && !self.shares_values
    }
}

pub(in crate::format) fn columns(schema: &Schema) -> Vec<Column> {
    let mut columns = Vec::new();
    for (field, outermost) in schema.fields().iter().enumerate() {
        let column = Column { name: outermost.name().clone(), field, ..Column::default() };
        add(column, outermost.data_type(), &mut columns);
    }
    columns
}

/// The columns as they are read. A list of cages takes the place of its first leaf, and its other leaves are `None`.
pub(super) fn to_read(schema: &Schema) -> Vec<Option<Column>> {
    let all = columns(schema);
    let name = |column: &Column| column.cages.as_ref().map(|list| list.name.clone());
    let own = |(nth, column): (usize, &Column)| match &column.cages {
        Some(list) => (nth == 0 || name(&all[nth - 1]) != name(column)).then(|| Column::clone(list)),
        None => Some(column.clone()),
    };
    all.iter().enumerate().map(own).collect()
}

fn add(mut column: Column, kind: &DataType, columns: &mut Vec<Column>) {
    use DataType::*;
    let item = match kind {
        List(item) | LargeList(item) | FixedSizeList(item, _) | ListView(item) | LargeListView(item) => {
            Some(item.data_type())
        }
        _ => None,
    };
    if !column.is_list
        && let Some(Struct(fields)) = item
        && fields.iter().any(|field| is_key_of_sum(field.name().as_bytes()))
        && fields.iter().any(|field| is_key_of_cells(field.name().as_bytes()))
    {
        column.cages = Some(Box::new(Column { is_cages: true, ..column.clone() }));
    }
    match kind {
        List(item) | LargeList(item) | FixedSizeList(item, _) | Map(item, _) => {
            add(Column { is_list: true, ..column }, item.data_type(), columns)
        }
        ListView(item) | LargeListView(item) => {
            add(Column { is_list: true, shares_values: true, ..column }, item.data_type(), columns)
        }
        Dictionary(_, values) => {
            add(Column { is_dictionary: true, shares_values: true, ..column }, values, columns)
        }
        RunEndEncoded(_, values) => {
            add(Column { shares_values: true, ..column }, values.data_type(), columns)
        }
        Struct(fields) => {
            let inner = |nth: usize, field: &Field| Column {
                name: format!("{}.{}", column.name, field.name()),
                path: [&column.path[..], &[nth]].concat(),
                ..column.clone()
            };
            for (nth, field) in fields.iter().enumerate() {
                add(inner(nth, field), field.data_type(), columns);
            }
        }
        Union(..) => columns.push(Column { shares_values: true, ..column }),
        Utf8 | LargeUtf8 | Utf8View | Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => {
            columns.push(column)
        }
        _ => columns.push(Column { is_numeric: true, ..column }),
    }
}
