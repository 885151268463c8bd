//! Parquet: only the needed columns are read, and row groups go to different threads.

mod categories;
mod checksums;
mod chunk;
mod copy;
mod file;

use std::ops::ControlFlow;
use std::sync::Arc;

use self::file::{ParquetFile, RowGroup};
use super::columnar::{self, Section};
use super::copying::{Copying, Out};
use super::reader::{Opened, Reader, Request, Visit};
use crate::choices::Format;
use crate::problem::Result;
use crate::record::Carry;
use crate::source::Found;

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
        let file = ParquetFile::open(opened.content.into_file()?)?;
        let groups = (0..file.metadata.num_row_groups())
            .map(|number| Ok(Arc::new(RowGroup { file: Arc::clone(&file), number }) as Arc<dyn Section>));
        let mut input = columnar::input(Format::Parquet, file.for_arrow.schema(), groups, request)?;
        if request.hints.carry == Carry::Everything {
            input.reading.arrow_schema = Some(Arc::clone(file.as_written()?.schema()));
        }
        for entry in file.metadata.file_metadata().key_value_metadata().into_iter().flatten() {
            input.reading.read_metadata(&entry.key, entry.value.as_deref().unwrap_or_default());
        }
        Ok(visit(opened.origin, Found::Input(input)))
    }

    fn copy(&self, opened: Opened<'_>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
        copy::write(&ParquetFile::open(opened.content.into_file()?)?, copying, out)
    }
}
