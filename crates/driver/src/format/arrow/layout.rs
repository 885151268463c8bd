//! An Arrow schema as the flat list of arrays that each batch has, and the columns that lead through them.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_ipc::{self as ipc, Type};

use super::corrupt;
use super::number::NumberType;
use crate::problem::{Result, bail};
use crate::words::printable;

/// How an array stores its values. `width` is that of an offset.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Nulls,
    Flags,
    Numbers(NumberType),
    Strings { width: usize },
    FixedStrings { len: usize },
    StringViews,
    Keys { keys: NumberType, dictionary: i64 },
    Struct,
    Lists { width: usize },
    FixedLists { len: usize },
    ListViews { width: usize },
}

impl Kind {
    fn of(field: ipc::Field<'_>) -> Option<Kind> {
        Some(match field.type_type() {
            Type::Null => Kind::Nulls,
            Type::Bool => Kind::Flags,
            Type::Utf8 | Type::Binary => Kind::Strings { width: 4 },
            Type::LargeUtf8 | Type::LargeBinary => Kind::Strings { width: 8 },
            Type::Utf8View | Type::BinaryView => Kind::StringViews,
            Type::FixedSizeBinary => {
                Kind::FixedStrings { len: field.type_as_fixed_size_binary()?.byteWidth().try_into().ok()? }
            }
            Type::Interval => {
                let unit = usize::try_from(field.type_as_interval()?.unit().0).ok()?;
                Kind::FixedStrings { len: *[4, 8, 16].get(unit)? }
            }
            Type::Struct_ => Kind::Struct,
            Type::List | Type::Map => Kind::Lists { width: 4 },
            Type::LargeList => Kind::Lists { width: 8 },
            Type::ListView => Kind::ListViews { width: 4 },
            Type::LargeListView => Kind::ListViews { width: 8 },
            Type::FixedSizeList => {
                Kind::FixedLists { len: field.type_as_fixed_size_list()?.listSize().try_into().ok()? }
            }
            _ => Kind::Numbers(NumberType::of(field)?),
        })
    }

    /// Its buffers, the one that marks nulls included. Each batch says how many more its string views have.
    pub fn buffers(self) -> usize {
        match self {
            Kind::Nulls => 0,
            Kind::Struct | Kind::FixedLists { .. } => 1,
            Kind::Strings { .. } | Kind::ListViews { .. } => 3,
            _ => 2,
        }
    }

    pub fn is_list(self) -> bool {
        matches!(self, Kind::Lists { .. } | Kind::FixedLists { .. } | Kind::ListViews { .. })
    }
}

pub(super) struct Column {
    /// With a dot before each field of a struct.
    pub name: String,
    /// The structs and lists around its values, outermost first, and then the array of those.
    pub path: Vec<usize>,
    pub is_numeric: bool,
    pub is_uuid: bool,
}

#[derive(Default)]
pub(super) struct Layout {
    pub arrays: Vec<Kind>,
    pub columns: Vec<Column>,
    /// The layout of each dictionary's batches, which have one column.
    pub dictionaries: HashMap<i64, Arc<Layout>>,
}

impl Layout {
    pub fn of(schema: Option<ipc::Schema<'_>>) -> Result<Layout> {
        let schema = schema.ok_or_else(|| corrupt("it has no schema"))?;
        if schema.endianness() != ipc::Endianness::Little {
            bail!("this is big-endian Arrow data; save it again on a little-endian machine");
        }
        let mut layout = Layout::default();
        for field in schema.fields().into_iter().flatten() {
            layout.add(field, field.name().unwrap_or_default(), &[])?;
        }
        Ok(layout)
    }

    fn add(&mut self, field: ipc::Field<'_>, name: &str, outer: &[usize]) -> Result<()> {
        let Some(encoding) = field.dictionary() else { return self.add_plain(field, name, outer) };
        let mut values = Layout::default();
        values.add_plain(field, name, &[])?;
        let keys = encoding.indexType().map_or(Some(NumberType::signed(4)), NumberType::of_integer);
        let (Some(keys), [column]) = (keys, &values.columns[..]) else {
            return unsupported(name, "a dictionary of structs");
        };
        let path = self.push(Kind::Keys { keys, dictionary: encoding.id() }, outer);
        self.columns.push(Column { name: column.name.clone(), path, ..*column });
        self.dictionaries.extend(values.dictionaries.clone());
        self.dictionaries.insert(encoding.id(), Arc::new(values));
        Ok(())
    }

    fn add_plain(&mut self, field: ipc::Field<'_>, name: &str, outer: &[usize]) -> Result<()> {
        let Some(kind) = Kind::of(field) else {
            return unsupported(name, &format!("the type {:?}", field.type_type()));
        };
        let path = self.push(kind, outer);
        let children: Vec<_> = field.children().into_iter().flatten().collect();
        match (kind, &children[..]) {
            (Kind::Struct, fields) => fields.iter().try_for_each(|&field| {
                self.add(field, &format!("{name}.{}", field.name().unwrap_or_default()), &path)
            }),
            (_, &[item]) if kind.is_list() => self.add(item, name, &path),
            (_, []) if !kind.is_list() => {
                let mut metadata = field.custom_metadata().into_iter().flatten();
                let is_uuid = metadata.any(|entry| entry.value() == Some("arrow.uuid"));
                let is_numeric = matches!(kind, Kind::Numbers(_));
                self.columns.push(Column { name: name.to_owned(), path, is_numeric, is_uuid });
                Ok(())
            }
            _ => Err(corrupt("a column's type contradicts itself")),
        }
    }

    /// Adds an array, and returns the path to it.
    fn push(&mut self, kind: Kind, outer: &[usize]) -> Vec<usize> {
        self.arrays.push(kind);
        [outer, &[self.arrays.len() - 1]].concat()
    }
}

/// Such a column might hold grids, so the others are not read without it.
fn unsupported(name: &str, what: &str) -> Result<()> {
    bail!("the column `{}` has {what}, which is not read; cast it or drop it", printable(name))
}
