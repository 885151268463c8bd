//! Small files in the binary formats.

use std::io::{Cursor, Write};
use std::sync::Arc;

use parquet::data_type::{ByteArray, ByteArrayType, DataType, FixedLenByteArrayType, Int64Type};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use rusqlite::types::Value;

/// A grid's values, with 0 for a blank.
pub fn values(grid: &str) -> Vec<i64> {
    grid.chars().map(|cell| cell.to_digit(17).map_or(0, i64::from)).collect()
}

/// An N×cells array of little-endian integers of `width` bytes.
pub fn npy(grids: &[Vec<i64>], width: usize) -> Vec<u8> {
    let data = grids.iter().flatten().flat_map(|value| value.to_le_bytes().into_iter().take(width));
    array(&format!("<i{width}"), &format!("{}, {}", grids.len(), grids[0].len()), data.collect())
}

/// A NumPy array of any type and shape.
pub fn array(descriptor: &str, shape: &str, data: Vec<u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{descriptor}', 'fortran_order': False, 'shape': ({shape}), }}\n");
    [&b"\x93NUMPY\x01\0"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes(), &data].concat()
}

pub fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = tar::Builder::new(Vec::new());
    for &(name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        writer.append_data(&mut header, name, bytes).unwrap();
    }
    writer.into_inner().unwrap()
}

/// A stored zip archive.
pub fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in members {
        writer.start_file(*name, stored).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub enum Column {
    Strings(Vec<Option<String>>),
    /// Lists of integers, with the logical type that annotates them, if any.
    Lists(&'static str, Vec<Vec<i64>>),
    Float16Lists(Vec<Vec<i64>>),
}

pub fn parquet(columns: &[(&str, Column)]) -> Vec<u8> {
    let field = |(name, column): &(&str, Column)| match column {
        Column::Strings(_) => format!("optional binary {name} (UTF8);"),
        Column::Lists(annotation, _) => format!("repeated int64 {name} {annotation};"),
        Column::Float16Lists(_) => format!("repeated fixed_len_byte_array(2) {name} (FLOAT16);"),
    };
    let message = format!("message bank {{ {} }}", columns.iter().map(field).collect::<String>());
    let schema = Arc::new(parquet::schema::parser::parse_message_type(&message).unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for (_, column) in columns {
        let mut out = group.next_column().unwrap().unwrap();
        match column {
            Column::Strings(rows) => {
                let strings: Vec<ByteArray> =
                    rows.iter().flatten().map(|text| text.as_str().into()).collect();
                let defined: Vec<i16> = rows.iter().map(|row| row.is_some().into()).collect();
                out.typed::<ByteArrayType>().write_batch(&strings, Some(&defined), None).unwrap();
            }
            Column::Lists(_, rows) => write_lists::<Int64Type>(&mut out, rows, |value| value),
            Column::Float16Lists(rows) => write_lists::<FixedLenByteArrayType>(&mut out, rows, |value| {
                half::f16::from_f32(value as f32).to_le_bytes().to_vec().into()
            }),
        }
        out.close().unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

fn write_lists<T: DataType>(
    out: &mut SerializedColumnWriter<'_>,
    rows: &[Vec<i64>],
    convert: fn(i64) -> T::T,
) {
    let values: Vec<T::T> = rows.iter().flatten().copied().map(convert).collect();
    let levels = |row: &Vec<i64>| {
        (0..row.len().max(1)).map(|at| (i16::from(!row.is_empty()), i16::from(at > 0))).collect::<Vec<_>>()
    };
    let (defined, repeated): (Vec<i16>, Vec<i16>) = rows.iter().flat_map(levels).unzip();
    out.typed::<T>().write_batch(&values, Some(&defined), Some(&repeated)).unwrap();
}

/// A database in which each table, given as `name(column, …)`, has these rows.
pub fn sqlite(tables: &[(&str, Vec<Vec<Value>>)], then: &str) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let database = rusqlite::Connection::open(file.path()).unwrap();
    database.execute_batch("PRAGMA synchronous = OFF; BEGIN").unwrap();
    for (table, rows) in tables {
        database.execute_batch(&format!("CREATE TABLE {table}")).unwrap();
        for row in rows {
            let insert = format!("INSERT INTO {table} VALUES ({})", vec!["?"; row.len()].join(","));
            database.execute(&insert, rusqlite::params_from_iter(row)).unwrap();
        }
    }
    database.execute_batch(&format!("COMMIT; {then}")).unwrap();
    database.close().unwrap();
    std::fs::read(file.path()).unwrap()
}
