//! How a file is written: what its name promises, and what the inputs allow.

use std::collections::BTreeSet;
use std::path::Path;

use crate::choices::{Format, name_of};
use crate::format::Reading;
use crate::layout::Syntax;
use crate::output::{extension, unpacked_name};
use crate::problem::{Result, bail};
use crate::results::finding::Origin;
use crate::words::joined;

/// The extensions of the formats that can be written, the usual one first.
const WRITABLE: [(Format, &[&str]); 8] = [
    (Format::Sqlite, &["db", "sqlite", "sqlite3", "db3"]),
    (Format::Parquet, &["parquet", "parq", "pq"]),
    (Format::Arrow, &["arrow", "feather", "ipc", "arrows"]),
    (Format::Json, &["json"]),
    (Format::Jsonl, &["jsonl", "ndjson"]),
    (Format::Npy, &["npy"]),
    (Format::Xml, &["xml", "plist", "opensudoku"]),
    (Format::Csv, &["csv"]),
];
/// The other extensions that promise a particular format, and so must not get plain lines or CSV by default.
const OTHER_EXTENSIONS: &str = "\
    npz tsv xlsx xlsm xls ods zip tar tgz 7z rar lz4 br js mjs ts py rs c h cpp java kt swift dart go cs rb php \
    yaml yml toml md sql html htm pdf h5 hdf5 pkl pickle pt pth safetensors mat orc avro duckdb index";

#[derive(Clone, Copy)]
pub(super) enum FileForm {
    /// The lines of the inputs as they were, which are written during the audit.
    Lines,
    /// A CSV of our own making, also written during the audit.
    Csv,
    /// A copy of one input in its own format, which is written after the audit.
    Own,
    /// Arrays in an `.npz` archive, also written afterwards.
    Arrays,
}

impl FileForm {
    /// Whether it is written after the audit.
    pub fn is_copied(self) -> bool {
        matches!(self, FileForm::Own | FileForm::Arrays)
    }
}

pub(super) type Input<'a> = (&'a Origin, &'a Reading);

pub(super) fn usual_extension(format: Format) -> &'static str {
    WRITABLE.iter().find(|(own, _)| *own == format).map_or("txt", |(_, extensions)| extensions[0])
}

fn format_extension(path: &Path) -> String {
    extension(unpacked_name(path))
}

/// Whether a name says no more than that the file is text.
pub(super) fn is_neutral(path: &Path) -> bool {
    let extension = format_extension(path);
    let known = WRITABLE
        .iter()
        .flat_map(|(_, extensions)| extensions.iter().copied())
        .chain(OTHER_EXTENSIONS.split(' '));
    extension == "csv" || !known.into_iter().any(|known| known == extension)
}

pub(super) fn is_named_like(path: &Path, origin: &Origin) -> bool {
    let extension = format_extension(path);
    !extension.is_empty() && extension == format_extension(origin.innermost())
}

/// The form of one file for all the inputs. `has_partners` says that arrays have their solutions in others.
pub(super) fn choose(path: &Path, inputs: &[Input<'_>], has_partners: bool) -> Result<FileForm> {
    let readings: Vec<&Reading> = inputs.iter().map(|(_, reading)| *reading).collect();
    let Some(&(origin, first)) = inputs.first() else { return Ok(FileForm::Csv) };
    let extension = format_extension(path);
    let format = first.format;
    let is_own_name = is_named_like(path, origin)
        || WRITABLE.iter().any(|(own, names)| *own == format && names.contains(&&*extension))
        || (first.syntax == Some(Syntax::Yaml) && ["yaml", "yml"].contains(&&*extension));

    let keeps_lines =
        first.original.is_some() && readings.iter().all(|reading| reading.has_lines_like(first));
    let is_one_file = inputs
        .iter()
        .all(|(other, reading)| reading.is_copyable && other.with_table(None) == origin.with_table(None));
    let has_repeats = inputs[1..].iter().any(|(other, _)| *other == origin);
    let is_whole = is_one_file && !has_partners && !has_repeats;
    let are_arrays = readings.iter().all(|reading| reading.format == Format::Npy && reading.is_copyable);
    // If lines with remarks became a CSV under their own extension, it would be read back as such lines.
    let has_remarks = readings.iter().any(|reading| reading.has_remarks);
    let is_text = matches!(format, Format::Lines | Format::Grids);
    match &*extension {
        "csv" if keeps_lines && format == Format::Jsonl => Ok(FileForm::Csv),
        "tsv" if keeps_lines && (is_text || first.delimiter == Some(b'\t')) => Ok(FileForm::Lines),
        _ if keeps_lines && (is_own_name || is_neutral(path)) => Ok(FileForm::Lines),
        "npz" if are_arrays => Ok(FileForm::Arrays),
        _ if is_whole && is_own_name => Ok(FileForm::Own),
        "" | "csv" => Ok(FileForm::Csv),
        _ if is_whole && is_text && is_neutral(path) => Ok(FileForm::Own),
        "txt" if !(is_own_name && has_remarks) => Ok(FileForm::Csv),
        _ if is_neutral(path) && !is_own_name => Ok(FileForm::Csv),
        _ => {
            let named = format_extension(origin.innermost());
            let own = if format == Format::Embedded { &named } else { usual_extension(format) };
            let suggests_own = (is_whole || keeps_lines) && own != "csv" && !own.is_empty();
            let names =
                suggests_own.then_some(own).into_iter().chain(are_arrays.then_some("npz")).chain(["csv"]);
            let formats: BTreeSet<String> = readings.iter().map(|reading| name_of(reading.format)).collect();
            let what = match inputs.len() {
                1 if has_partners => "puzzles and solutions from two inputs".to_owned(),
                1 => format!("this {} input", joined(formats, "")),
                count => format!("{count} inputs ({})", joined(formats, ", ")),
            };
            let names = joined(names.map(|name| format!(".{name}")), " or ");
            bail!("{what} cannot be written as .{extension}; name a {names} file, or a folder, as in clean/")
        }
    }
}
