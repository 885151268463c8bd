//! Which file, member and table an input is.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use crate::words::printable;

/// The input that a record comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Origin {
    /// The file as it was named, or `-` for standard input.
    pub path: String,
    /// The member, where the file is an archive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
    /// The table or the sheet, where the file is a database or a workbook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
}

impl Origin {
    #[doc(hidden)]
    pub fn new(path: String, member: Option<String>, table: Option<String>) -> Origin {
        Origin { path, member, table }
    }

    #[doc(hidden)]
    pub fn of_path(path: impl Into<String>) -> Origin {
        Origin { path: path.into(), ..Origin::default() }
    }

    #[doc(hidden)]
    pub fn with_table(&self, table: Option<&str>) -> Origin {
        Origin { table: table.map(str::to_owned), ..self.clone() }
    }

    /// The member, or else the file.
    #[doc(hidden)]
    pub fn innermost(&self) -> &Path {
        Path::new(
            self.member.as_deref().map_or(&*self.path, |member| member.rsplit('!').next().unwrap_or(member)),
        )
    }

    /// The path, then the member and the table, each after a `!`.
    #[doc(hidden)]
    pub fn label(&self) -> String {
        crate::words::joined(
            [Some(&self.path), self.member.as_ref(), self.table.as_ref()].into_iter().flatten(),
            "!",
        )
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&printable(&self.label()))
    }
}
