//! Recognises Arrow IPC.

use std::ops::ControlFlow;

use super::reader::{Opened, Reader, Request, Visit};
use crate::choices::Format;
use crate::problem::{Result, bail};

pub(super) struct Arrow;

impl Reader for Arrow {
    fn name(&self) -> &'static str {
        "Arrow IPC"
    }

    fn reads(&self, format: Format) -> bool {
        format == Format::Arrow
    }

    fn sniff(&self, start: &[u8]) -> bool {
        start.starts_with(b"ARROW1") || (start.starts_with(b"\xff\xff\xff\xff") && start.contains(&0))
    }

    fn open(&self, _: Opened<'_>, _: Request<'_>, _: &mut Visit<'_>) -> Result<ControlFlow<()>> {
        bail!("this is Arrow IPC; save it as Parquet, or check it from Python")
    }
}
