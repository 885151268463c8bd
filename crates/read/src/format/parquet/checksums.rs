//! Pages with checksums, which the library verifies but does not write.
//!
//! A page's header is a Thrift struct. Its first three fields are numbers, and the checksum is the fourth.

use std::io::Write;

use parquet::column::page::{CompressedPage, PageWriteSpec, PageWriter};
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};

use crate::source::SharedFile;

/// What starts a 32-bit field whose number is one more than the last field's.
const NEXT_NUMBER: u8 = 0x15;
/// The upper half of that byte is the step in the field numbers.
const ONE_STEP: u8 = 0x10;
/// Three such fields and the start of the fourth fit in this.
const HEADER_START: usize = 19;

/// Where the fourth field of a header starts. In a field's first byte and in the last of its number, the top bit is clear.
fn fourth_field(header: &[u8]) -> Option<usize> {
    (0..header.len()).filter(|&at| header[at] < 0x80).nth(5).map(|last| last + 1)
}

/// Whether the first page of a chunk has a checksum.
pub(super) fn are_in(file: &SharedFile, chunk: &ColumnChunkMetaData) -> bool {
    let mut header = [0; HEADER_START];
    file.read_exact_at(&mut header, chunk.byte_range().0).is_ok()
        && fourth_field(&header).and_then(|at| header.get(at)) == Some(&NEXT_NUMBER)
}

pub(super) struct WithChecksums<'a, W: Write>(pub &'a mut TrackedWrite<W>);

impl<W: Write + Send> PageWriter for WithChecksums<'_, W> {
    fn write_page(&mut self, page: CompressedPage) -> Result<PageWriteSpec, ParquetError> {
        let checksum = crc32fast::hash(page.data()) as i32;
        let mut plain = TrackedWrite::new(Vec::new());
        let mut spec = SerializedPageWriter::new(&mut plain).write_page(page)?;
        let plain = plain.into_inner()?;
        let at =
            fourth_field(&plain).ok_or_else(|| ParquetError::General("a page has no header".to_owned()))?;
        // Thrift moves the sign into the lowest bit, and then writes seven bits to a byte.
        let mut field = vec![NEXT_NUMBER];
        let mut rest = ((checksum << 1) ^ (checksum >> 31)) as u32;
        while rest >= 0x80 {
            field.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        field.push(rest as u8);
        spec.offset = self.0.bytes_written() as u64;
        spec.bytes_written += field.len() as u64;
        spec.compressed_size += field.len();
        spec.uncompressed_size += field.len();
        for bytes in [&plain[..at], &field, &[plain[at] - ONE_STEP], &plain[at + 1..]] {
            self.0.write_all(bytes)?;
        }
        Ok(spec)
    }

    fn close(&mut self) -> Result<(), ParquetError> {
        Ok(self.0.flush()?)
    }
}
