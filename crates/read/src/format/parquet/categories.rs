//! The categories of a column, which Arrow's writers keep as its dictionary: in their order, and used or not.
//!
//! The library builds a dictionary from the values as they come. So it is first given a page of all the
//! categories, and that page is then dropped.

use std::sync::Arc;

use parquet::basic::{PageType, Type};
use parquet::column::page::{CompressedPage, Page, PageReader, PageWriteSpec, PageWriter};
use parquet::column::writer::{
    ColumnCloseResult, ColumnWriter, get_column_writer, get_typed_column_writer_mut,
};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::ColumnDescPtr;

use crate::problem::Result;

/// The dropped page is ended by the writer's limit on rows, which applies to all later pages too. It is padded to
/// this many rows, so that those are not tiny.
const PAGE_ROWS: usize = 16_384;

pub(super) struct Categories(Vec<ByteArray>);

impl Categories {
    /// `None` unless the chunk has a dictionary of strings.
    pub fn of(chunk: &ColumnChunkMetaData, mut pages: impl PageReader) -> Result<Option<Categories>> {
        let is_text = chunk.column_type() == Type::BYTE_ARRAY;
        let Some(Page::DictionaryPage { buf, .. }) = pages.get_next_page()?.filter(|_| is_text) else {
            return Ok(None);
        };
        let mut rest = &buf[..];
        let mut values = Vec::new();
        while let Some((value, after)) = rest
            .split_first_chunk()
            .and_then(|(len, after)| after.split_at_checked(u32::from_le_bytes(*len) as usize))
        {
            values.push(value.to_vec().into());
            rest = after;
        }
        Ok((!values.is_empty()).then_some(Categories(values)))
    }

    fn rows(&self) -> usize {
        self.0.len().max(PAGE_ROWS)
    }

    /// A writer whose dictionary starts with these.
    pub fn writer<'a>(
        &self,
        column: ColumnDescPtr,
        properties: &WriterProperties,
        pages: Box<dyn PageWriter + 'a>,
    ) -> Result<ColumnWriter<'a>> {
        let properties = properties
            .clone()
            .into_builder()
            .set_column_dictionary_enabled(column.path().clone(), true)
            .set_column_statistics_enabled(column.path().clone(), EnabledStatistics::None)
            .set_dictionary_page_size_limit(usize::MAX)
            .set_data_page_size_limit(usize::MAX)
            .set_data_page_row_count_limit(self.rows());
        let present = vec![column.max_def_level(); self.rows()];
        let pages = SkipFirst { pages, has_skipped: false };
        let mut writer = get_column_writer(column, Arc::new(properties.build()), Box::new(pages));
        let values: Vec<ByteArray> = self.0.iter().cycle().take(self.rows()).cloned().collect();
        get_typed_column_writer_mut::<ByteArrayType>(&mut writer).write_batch(
            &values,
            Some(&present),
            Some(&vec![0; self.rows()]),
        )?;
        Ok(writer)
    }

    /// Takes the dropped page out of what that writer reports.
    pub fn correct(&self, closed: ColumnCloseResult) -> Result<ColumnCloseResult> {
        let metadata = closed
            .metadata
            .into_builder()
            .clear_page_encoding_stats()
            .set_unencoded_byte_array_data_bytes(None)
            .build()?;
        let rows_written = closed.rows_written - self.rows() as u64;
        Ok(ColumnCloseResult { metadata, rows_written, column_index: None, offset_index: None, ..closed })
    }
}

struct SkipFirst<'a> {
    pages: Box<dyn PageWriter + 'a>,
    has_skipped: bool,
}

impl PageWriter for SkipFirst<'_> {
    fn write_page(&mut self, page: CompressedPage) -> Result<PageWriteSpec, ParquetError> {
        if page.page_type() != PageType::DICTIONARY_PAGE && !std::mem::replace(&mut self.has_skipped, true) {
            // The writer keeps no count of index pages, so the dropped page is reported as one.
            return Ok(PageWriteSpec { page_type: PageType::INDEX_PAGE, ..PageWriteSpec::new() });
        }
        self.pages.write_page(page)
    }

    fn close(&mut self) -> Result<(), ParquetError> {
        self.pages.close()
    }
}
