//! Parquet: only the needed columns are read, and row groups go to different threads.

mod file;
mod ids;
mod leaf;

use std::ops::ControlFlow;
use std::sync::Arc;

use parquet::file::reader::{FileReader as _, RowGroupReader};
use parquet::schema::types::ColumnDescriptor;

use self::file::{File, guarded};
use self::leaf::{Leaf, Meaning};
use super::piece::{Body, Piece};
use super::reader::{Input, Opened, Reader, Request, Visit};
use super::reading::Reading;
use crate::choices::Format;
use crate::detect::{Sample, survey_table};
use crate::problem::{Result, bail, problem};
use crate::record::{Assembler, Value};
use crate::source::Found;
use crate::words::joined;

const ROWS_AT_ONCE: usize = 512;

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
        // An unchecked column that has shown nothing yet is read too, in case grids come later.
        let mut is_silent = Vec::new();
        let schema = request.hints.apply(|hints| {
            let survey = survey_table(hints, |rows| {
                let samples = guarded(|| sample(&file, rows))?;
                is_silent = samples.iter().map(|sample| sample.values.iter().all(Vec::is_empty)).collect();
                Ok(samples)
            });
            survey?.schema(hints)
        })?;
        let is_read = |column: usize| is_silent[column] || schema.role_of(column).is_some();
        let is_read: Arc<[bool]> = (0..is_silent.len()).map(is_read).collect();

        let groups = 0..file.num_row_groups();
        let read = move |group, assembler: &mut Assembler<'_>| {
            if let Some(column) = assembler.schema().id {
                assembler.defer_ids(ids::finder(Arc::clone(&file), group, column));
            }
            guarded(|| read_group(&*file.get_row_group(group)?, &is_read, assembler))
        };
        let body = if request.pace.is_bounded {
            Body::Sequential(Box::new(move |assembler| {
                groups.into_iter().try_for_each(|group| read(group, assembler))
            }))
        } else {
            Body::Pieces(Box::new(groups.map(move |group| {
                let read = read.clone();
                Ok(Piece::Section(Box::new(move |assembler| read(group, assembler))))
            })))
        };
        Ok(visit(opened.origin, Found::Input(Input { reading: Reading::new(Format::Parquet, schema), body })))
    }
}

/// A column's path, without the levels that only make up its lists.
fn name_of(column: &ColumnDescriptor) -> String {
    let is_plumbing = |part: &str| matches!(part, "list" | "element" | "item" | "array" | "bag");
    let parts = column.path().parts().iter().enumerate();
    joined(parts.filter(|(nth, part)| *nth == 0 || !is_plumbing(part)).map(|(_, part)| part), ".")
}

fn sample(file: &File, rows: usize) -> Result<Vec<Sample>> {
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
        let field = |column: usize, row| leaves[column].as_ref().map_or(Value::Null, |leaf| leaf.value(row));
        assembler.rows(rows, field, |column| leaves[column].as_ref()?.numbers());
        left -= rows;
    }
    Ok(())
}
