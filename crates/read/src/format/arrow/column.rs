//! The columns of a schema: its fields, with those of each struct in its place.

use arrow_schema::{DataType, Field, Schema};

#[derive(Default)]
pub(super) struct Column {
    /// With a dot before each field of a struct.
    pub name: String,
    /// The number of its outermost field.
    pub field: usize,
    /// The number of its field in each struct on the way.
    pub path: Vec<usize>,
    pub is_numeric: bool,
    pub is_list: bool,
    pub is_dictionary: bool,
}

pub(super) fn columns(schema: &Schema) -> Vec<Column> {
    let mut columns = Vec::new();
    for (field, outermost) in schema.fields().iter().enumerate() {
        let column = Column { name: outermost.name().clone(), field, ..Column::default() };
        add(column, outermost.data_type(), &mut columns);
    }
    columns
}

fn add(column: Column, kind: &DataType, columns: &mut Vec<Column>) {
    match kind {
        DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            add(Column { is_list: true, ..column }, item.data_type(), columns)
        }
        DataType::Dictionary(_, values) => add(Column { is_dictionary: true, ..column }, values, columns),
        DataType::Struct(fields) => {
            let inner = |nth: usize, field: &Field| Column {
                name: format!("{}.{}", column.name, field.name()),
                path: [&column.path[..], &[nth]].concat(),
                ..column
            };
            fields
                .iter()
                .enumerate()
                .for_each(|(nth, field)| add(inner(nth, field), field.data_type(), columns));
        }
        _ => columns.push(Column { is_numeric: !is_text(kind), ..column }),
    }
}

fn is_text(kind: &DataType) -> bool {
    use DataType::*;
    matches!(kind, Utf8 | LargeUtf8 | Utf8View | Binary | LargeBinary | BinaryView | FixedSizeBinary(_))
}
