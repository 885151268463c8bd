//! The output file, in the format that its name asks for.

use std::io::Write;
use std::path::Path;

use super::lines::LineFormat;
use super::row_writer::RowWriter;
use super::table::Table;
use super::values::Rows;
use crate::engine::Engine;
use crate::output::{Compressed, Destination, extension, is_stream, unpacked_name};
use crate::problem::{Result, bail};
use crate::words::printable_path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileFormat {
    Lines(LineFormat),
    #[cfg(feature = "parquet")]
    Parquet,
    #[cfg(feature = "arrow")]
    Arrow,
}

impl FileFormat {
    pub fn of(path: &Path) -> Result<FileFormat> {
        Ok(match &*extension(unpacked_name(path)) {
            "" | "txt" | "sdm" => FileFormat::Lines(LineFormat::Plain),
            "csv" => FileFormat::Lines(LineFormat::Delimited(b',')),
            "tsv" => FileFormat::Lines(LineFormat::Delimited(b'\t')),
            "jsonl" | "ndjson" => FileFormat::Lines(LineFormat::Json),
            #[cfg(feature = "parquet")]
            "parquet" | "parq" | "pq" => FileFormat::Parquet,
            #[cfg(not(feature = "parquet"))]
            "parquet" | "parq" | "pq" => return Err(crate::source::missing_feature("Parquet", "parquet")),
            #[cfg(feature = "arrow")]
            "arrow" | "feather" | "ipc" => FileFormat::Arrow,
            #[cfg(not(feature = "arrow"))]
            "arrow" | "feather" | "ipc" => return Err(crate::source::missing_feature("Arrow", "arrow")),
            _ if is_stream(path) => FileFormat::Lines(LineFormat::Plain),
            other => bail!(
                "{}: export cannot write a .{other} file; name a .txt, .csv, .tsv, .jsonl, .parquet or .arrow file, \
                 and add .gz, .zst, .xz or .bz2 to compress it",
                printable_path(path)
            ),
        })
    }
}

/// Writes what stands before the rows.
pub(super) fn create(
    file: Destination,
    name: &Path,
    table: &Table,
    engine: &Engine,
) -> Result<Box<dyn RowWriter>> {
    let mut out = Compressed::new(file, name)?;
    let columns = &table.columns[..table.written];
    // Only Parquet needs it, and that feature may be off.
    let _ = engine;
    Ok(match FileFormat::of(name)? {
        FileFormat::Lines(format) => {
            write_all(&mut out, &format.header(columns))?;
            Box::new(out)
        }
        #[cfg(feature = "parquet")]
        FileFormat::Parquet => Box::new(super::parquet::ParquetWriter::new(out, name, columns, engine)?),
        #[cfg(feature = "arrow")]
        FileFormat::Arrow => Box::new(super::arrow::ArrowWriter::new(out, columns)?),
    })
}

fn write_all(out: &mut Compressed, bytes: &[u8]) -> Result<()> {
    let written = out.write_all(bytes);
    out.explain(written.map_err(Into::into))
}

impl RowWriter for Compressed {
    fn write(&mut self, rows: Rows) -> Result<()> {
        match rows {
            Rows::Lines(lines) => write_all(self, &lines.bytes),
            #[cfg(feature = "arrow")]
            Rows::Batch(_) => unreachable!("a text file gets lines"),
        }
    }

    fn finish(self: Box<Self>) -> Result<Compressed> {
        Ok(*self)
    }
}
