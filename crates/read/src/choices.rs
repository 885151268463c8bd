//! The named values that options take. Their comments are also the command's help.

use clap::ValueEnum;

use crate::words::joined;

/// How records are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// One grid at the start of each line
    Lines,
    /// Delimited text, with any delimiter
    #[value(alias = "tsv")]
    Csv,
    /// One row of a grid on each line
    Grids,
    /// JSON
    Json,
    /// JSON Lines
    #[value(alias = "ndjson")]
    Jsonl,
    /// XML
    Xml,
    /// A NumPy array
    Npy,
    /// Parquet
    Parquet,
    /// A SQLite database
    Sqlite,
    /// Grids inside source code, SQL, YAML, Markdown or any other text
    Embedded,
    /// A spreadsheet: xlsx, xls or ods
    Workbook,
    /// Arrow IPC, also called Feather
    #[value(alias = "feather")]
    Arrow,
    /// An index, which only `--against` takes
    #[value(skip)]
    Index,
}

impl Format {
    /// Whether all records have the same columns, which are known before any is read.
    pub(crate) fn has_fixed_columns(self) -> bool {
        matches!(self, Format::Csv | Format::Parquet | Format::Arrow | Format::Sqlite | Format::Workbook)
    }
}

/// How cells are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Alphabet {
    /// 1-9 and A-G, where 0 is a blank
    #[value(alias = "1-9A-G")]
    Digits,
    /// 0-9 and A-F, where 0 is a value
    #[value(alias = "0-9A-F")]
    Hex,
    /// Numbers that are one too high, where 1 is a blank
    PlusOne,
    /// A-I in either case for 1-9
    Letters,
    /// Values from 0, where -1 or null is a blank
    ZeroBased,
    /// Values from 1, where -1 is a blank
    MinusOne,
}

/// A text encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Encoding {
    /// UTF-8 or Latin-1, in which grids are the same bytes
    #[value(name = "utf-8", alias = "latin-1")]
    Utf8,
    /// UTF-16, little-endian
    #[value(name = "utf-16le")]
    Utf16Le,
    /// UTF-16, big-endian
    #[value(name = "utf-16be")]
    Utf16Be,
}

/// The name by which the command line knows a value.
pub fn name_of(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// The value of that name.
pub fn choice<T: ValueEnum>(text: &str) -> Result<T, String> {
    let names = || joined(T::value_variants().iter().cloned().map(name_of), ", ");
    T::from_str(text, false).map_err(|_| format!("the choices are {}", names()))
}
