//! The named values that options take. Their comments are also the command's help.

use crate::words::joined;

/// An enum whose values an option takes by name.
pub trait Choice: Copy + 'static {
    const ALL: &[Self];

    /// The value's name, and then its aliases. A value that no option takes has none.
    fn names(self) -> &'static [&'static str];
    fn help(self) -> &'static str;
}

/// Declares such an enum. Each value has one line of help as its comment, and then its names.
#[macro_export]
#[doc(hidden)]
macro_rules! __choices {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident {
            $(#[doc = $help:literal] $(#[$default:ident])? $value:ident $(= $($names:literal)|+)?,)*
        }
    ) => {
        $(#[$attribute])*
        pub enum $name {
            $(#[doc = $help] $(#[$default])? $value,)*
        }

        #[doc(hidden)]
        impl $crate::choices::Choice for $name {
            const ALL: &[$name] = &[$($name::$value),*];

            fn names(self) -> &'static [&'static str] {
                match self {
                    $($name::$value => &[$($($names),+)?],)*
                }
            }

            fn help(self) -> &'static str {
                match self {
                    $($name::$value => $help,)*
                }
            }
        }
    };
}

pub use __choices as choices;

choices! {
    /// How records are laid out.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    pub enum Format {
        /// One grid at the start of each line
        Lines = "lines",
        /// Delimited text, with any delimiter
        Csv = "csv" | "tsv",
        /// One row of a grid on each line
        Grids = "grids",
        /// JSON
        Json = "json",
        /// JSON Lines
        Jsonl = "jsonl" | "ndjson",
        /// XML
        Xml = "xml",
        /// A NumPy array
        Npy = "npy",
        /// Parquet
        Parquet = "parquet",
        /// A SQLite database
        Sqlite = "sqlite",
        /// Grids inside source code, SQL, YAML, Markdown or any other text
        Embedded = "embedded",
        /// A spreadsheet: xlsx, xls or ods
        Workbook = "workbook",
        /// Arrow IPC, also called Feather
        Arrow = "arrow" | "feather",
        /// An index, which only `--against` takes
        Index,
    }
}

impl Format {
    /// Whether all records have the same columns, which are known before any is read.
    pub(crate) fn has_fixed_columns(self) -> bool {
        matches!(self, Format::Csv | Format::Parquet | Format::Arrow | Format::Sqlite | Format::Workbook)
    }
}

choices! {
    /// How cells are written.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
    #[serde(rename_all = "kebab-case")]
    #[non_exhaustive]
    pub enum Alphabet {
        /// 1-9 and A-G, where 0 is a blank
        Digits = "digits" | "1-9A-G",
        /// 0-9 and A-F, where 0 is a value
        Hex = "hex" | "0-9A-F",
        /// Numbers that are one too high, where 1 is a blank
        PlusOne = "plus-one",
        /// A-I in either case for 1-9
        Letters = "letters",
        /// Values from 0, where -1 or null is a blank
        ZeroBased = "zero-based",
        /// Values from 1, where -1 is a blank
        MinusOne = "minus-one",
    }
}

choices! {
    /// A text encoding.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Encoding {
        /// UTF-8 or Latin-1, in which grids are the same bytes
        Utf8 = "utf-8" | "latin-1",
        /// UTF-16, little-endian
        Utf16Le = "utf-16le",
        /// UTF-16, big-endian
        Utf16Be = "utf-16be",
    }
}

/// The name by which the command line knows a value.
pub fn name_of(value: impl Choice) -> String {
    value.names().first().copied().unwrap_or_default().to_owned()
}

/// The value of that name.
pub fn choice<T: Choice>(text: &str) -> Result<T, String> {
    let names = || joined(T::ALL.iter().filter_map(|value| value.names().first()), ", ");
    let value = T::ALL.iter().copied().find(|value| value.names().contains(&text));
    value.ok_or_else(|| format!("the choices are {}", names()))
}
