//! Rows as lines of text: CSV, TSV or JSON Lines.

use super::table::Column;
use super::values::{Mark, Texts};
use crate::words::{decode, push_delimited_text, push_json_text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LineFormat {
    /// One column is written bare, and several are CSV.
    Plain,
    Delimited(u8),
    Json,
}

impl LineFormat {
    pub fn header(self, columns: &[Column]) -> Vec<u8> {
        if self == LineFormat::Json || (self == LineFormat::Plain && columns.len() == 1) {
            return Vec::new();
        }
        let name = |column: &Column| {
            let mut name = Texts::with_capacity(1);
            name.push(Mark::Text, column.field.name().as_bytes());
            name
        };
        self.lines(columns, columns.iter().map(name).collect()).bytes
    }

    /// `values` has those of each column.
    pub fn lines(self, columns: &[Column], values: Vec<Texts>) -> Texts {
        let rows = values[0].len();
        let mut lines = Texts::with_capacity(rows);
        let keys: Vec<Vec<u8>> = columns.iter().map(|column| key(column.field.name())).collect();
        for row in 0..rows {
            let fields = values.iter().map(|texts| texts.get(row));
            lines.push_with(Mark::Text, |line| {
                match self {
                    LineFormat::Plain => write_delimited(fields, b',', line),
                    // Most readers skip an empty line.
                    LineFormat::Delimited(_) if values.len() == 1 && values[0].get(row).1.is_empty() => {
                        line.extend(b"\"\"")
                    }
                    LineFormat::Delimited(delimiter) => write_delimited(fields, delimiter, line),
                    LineFormat::Json => write_object(keys.iter().zip(fields), line),
                }
                line.push(b'\n');
            });
        }
        lines
    }
}

fn key(name: &str) -> Vec<u8> {
    let mut key = Vec::new();
    push_json_text(&mut key, name);
    key.push(b':');
    key
}

#[inline]
fn write_delimited<'v>(fields: impl Iterator<Item = (Mark, &'v [u8])>, delimiter: u8, line: &mut Vec<u8>) {
    for (nth, (mark, text)) in fields.enumerate() {
        if nth > 0 {
            line.push(delimiter);
        }
        match (mark, text) {
            // A negative number is not a formula, and needs no escape.
            (Mark::Literal, [b'-', ..]) => line.extend_from_slice(text),
            _ => push_delimited_text(line, text, delimiter),
        }
    }
}

fn write_object<'v>(members: impl Iterator<Item = (&'v Vec<u8>, (Mark, &'v [u8]))>, line: &mut Vec<u8>) {
    for (nth, (key, (mark, text))) in members.enumerate() {
        line.push(if nth == 0 { b'{' } else { b',' });
        line.extend_from_slice(key);
        match (mark, text) {
            (Mark::Null, _) => line.extend(b"null"),
            (Mark::Text, _) => push_json_text(line, &decode(text)),
            (Mark::Literal, [b'T' | b'F', ..]) => line.extend(text.to_ascii_lowercase()),
            (Mark::Literal, _) => line.extend_from_slice(text),
        }
    }
    line.push(b'}');
}
