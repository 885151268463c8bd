//! Recognises a workbook.

use std::ops::ControlFlow;

use super::reader::{Opened, Reader, Request, Visit};
use crate::choices::Format;
use crate::problem::{Result, bail};

pub(super) struct Workbook;

impl Reader for Workbook {
    fn name(&self) -> &'static str {
        "a workbook"
    }

    fn reads(&self, format: Format) -> bool {
        format == Format::Workbook
    }

    fn sniff(&self, start: &[u8]) -> bool {
        start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xd0\xcf\x11\xe0")
    }

    fn open(&self, _: Opened<'_>, _: Request<'_>, _: &mut Visit<'_>) -> Result<ControlFlow<()>> {
        bail!(
            "this is a spreadsheet workbook; export the sheet as CSV (File > Save As), with the grids formatted as text"
        )
    }
}
