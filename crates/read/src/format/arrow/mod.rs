//! Arrow IPC, as a file (Feather) or a stream. One thread reads the headers, and all decode batches.

mod batch;
mod copy;
mod footer;
mod messages;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use self::messages::Batches;
use super::columnar::{self, Section};
use super::copying::{Copying, Out};
use super::reader::{Opened, Reader, Request, Visit};
use crate::choices::Format;
use crate::problem::{Result, bail};
use crate::record::Carry;
use crate::source::{Content, Found};

/// How Feather version 1 starts. The padding is included, since a 16×16 grid may start with these letters.
const FEATHER_1: &[u8] = b"FEA1\0\0\0\0";

pub(super) struct Arrow;

impl Reader for Arrow {
    fn name(&self) -> &'static str {
        "Arrow IPC"
    }

    fn reads(&self, format: Format) -> bool {
        format == Format::Arrow
    }

    fn sniff(&self, start: &[u8]) -> bool {
        let is_stream = start.starts_with(messages::MARK) && start.contains(&0);
        is_stream || start.starts_with(footer::MAGIC) || start.starts_with(FEATHER_1)
    }

    fn open(
        &self,
        Opened { content, origin, .. }: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let batches = batches_of(content)?;
        let schema = Arc::clone(&batches.schema);
        let sections = batches.map(|batch| Ok(Arc::new(batch?) as Arc<dyn Section>));
        let mut input = columnar::input(Format::Arrow, &schema, sections, request)?;
        input.reading.arrow_schema = (request.hints.carry == Carry::Everything).then(|| Arc::clone(&schema));
        for (key, value) in BTreeMap::from_iter(schema.metadata()) {
            input.reading.read_metadata(key, value);
        }
        Ok(visit(origin, Found::Input(input)))
    }

    fn copy(&self, opened: Opened<'_>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
        copy::write(batches_of(opened.content)?, copying, out)
    }
}

fn batches_of(mut content: Content<'_>) -> Result<Batches<'_>> {
    match content.feed.peek(0..FEATHER_1.len()) {
        start if start.starts_with(messages::MARK) => Batches::of_stream(content.feed),
        start if start.starts_with(footer::MAGIC) => Batches::of_file(content),
        _ => bail!("this is Feather version 1; save it again as version 2, which is Arrow IPC"),
    }
}
