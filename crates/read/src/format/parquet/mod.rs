//! Parquet: only the needed columns are read, and row groups go to different threads.

mod categories;
mod chunk;
mod copy;
mod file;
mod ids;
mod leaf;

use std::ops::ControlFlow;
use std::sync::Arc;

use parquet::file::reader::{FileReader as _, RowGroupReader};
use parquet::schema::types::ColumnDescriptor;

use self::file::{ParquetFile, guarded};
use self::leaf::{Leaf, Meaning};
use super::columnar::{self, Loaded as _, ROWS_AT_ONCE};
use super::copying::{Copying, Out};
use super::piece::Parser;
use super::reader::{Input, Opened, Reader, Request, Visit};
use crate::choices::Format;
use crate::infer::Sample;
use crate::problem::{Result, bail, problem};
use crate::record::Assembler;
use crate::source::Found;
use crate::words::joined;

pub(super) struct Parquet;

impl Reader for Parquet {
    fn name(&self) -> &'static str {
        "Parquet"
    }

    fn reads(&self, format: Format) -> bool {
        format == Format::Parquet
    }

    fn sniff(&self, start: &[u8]) -> bool {
        start.starts_with(file::MAGIC)
    }

    fn open(
        &self,
        opened: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let file = Arc::new(file::open(opened.content.into_file()?)?);
        let (schema, is_read) = columnar::recognise(request.hints, |rows| guarded(|| sample(&file, rows)))?;

        let mut reading = columnar::reading(Format::Parquet, schema, |column| {
            let column = file.metadata().file_metadata().schema_descr().column(column);
            Meaning::of(&column) == Meaning::Text || column.max_rep_level() > 0
        });
        for entry in file.metadata().file_metadata().key_value_metadata().into_iter().flatten() {
            reading.read_metadata(&entry.key, entry.value.as_deref().unwrap_or_default());
        }
        let groups = 0..file.num_row_groups();
        let read = move |group, assembler: &mut Assembler<'_>| {
            if let Some(column) = assembler.schema().id {
                assembler.defer_ids(ids::finder(Arc::clone(&file), group, column));
            }
            guarded(|| read_group(&*file.get_row_group(group)?, &is_read, assembler))
        };
        let parts = groups.map(move |group| -> Result<Parser<'static>> {
            let read = read.clone();
            Ok(Box::new(move |assembler| read(group, assembler)))
        });
        let body = columnar::body(parts, request.pace);
        Ok(visit(opened.origin, Found::Input(Input { reading, body })))
    }

    fn copy(&self, opened: Opened<'_>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
        copy::write(&file::open(opened.content.into_file()?)?, copying, out)
    }
}

/// A column's path, without the levels that only make up its lists.
fn name_of(column: &ColumnDescriptor) -> String {
    let is_plumbing = |part: &str| matches!(part, "list" | "element" | "item" | "array" | "bag");
    let parts = column.path().parts().iter().enumerate();
    joined(parts.filter(|(nth, part)| *nth == 0 || !is_plumbing(part)).map(|(_, part)| part), ".")
}

fn sample(file: &ParquetFile, rows: usize) -> Result<Vec<Sample>> {
    let columns = file.metadata().file_metadata().schema_descr().columns();
    let sample_of = |(column, descriptor): (usize, &Arc<ColumnDescriptor>)| {
        let is_numeric = Meaning::of(descriptor) != Meaning::Text;
        let mut sample = Sample { is_numeric, ..Sample::named(name_of(descriptor)) };
        for group in 0..file.num_row_groups() {
            if sample.values.len() == rows {
                break;
            }
            let mut leaf = Leaf::new(&*file.get_row_group(group)?, column)?;
            (0..leaf.load(rows - sample.values.len())?).for_each(|row| sample.push(&leaf.value(row).text()));
        }
        Ok(sample)
    };
    columns.iter().enumerate().map(sample_of).collect()
}

fn read_group(group: &dyn RowGroupReader, is_read: &[bool], assembler: &mut Assembler<'_>) -> Result<()> {
    let leaf = |(column, is_read): (usize, &bool)| is_read.then(|| Leaf::new(group, column)).transpose();
    let mut leaves = is_read.iter().enumerate().map(leaf).collect::<Result<Vec<_>>>()?;
    let mut left =
        usize::try_from(group.metadata().num_rows()).map_err(|_| problem!("the Parquet file is corrupt"))?;
    while left > 0 && assembler.is_wanted() {
        let rows = left.min(ROWS_AT_ONCE);
        for leaf in leaves.iter_mut().flatten() {
            if leaf.load(rows)? != rows {
                bail!("the Parquet file is corrupt: a column has fewer rows than its row group");
            }
        }
        columnar::assemble(&leaves, rows, assembler);
        left -= rows;
    }
    Ok(())
}
