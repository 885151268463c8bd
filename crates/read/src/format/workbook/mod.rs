//! Workbooks: xlsx, xls and ods. Each sheet with grids is an input.
//!
//! A sheet is written out as text with a line for each row, and the text reader does the rest.

mod biff;
mod excel;
mod file;
mod gaps;
mod ods;
mod page;
mod plan;
mod shape;
mod sheet;

use std::ops::ControlFlow;

use self::page::{BESIDE, Page};
use self::plan::{SheetPlan, Tab};
use super::reader::{Opened, Reader, Request, Visit};
use super::reading::Reading;
use super::text::Text;
use crate::choices::Format;
use crate::hints::Hints;
use crate::ignored::Ignored;
use crate::infer::SAMPLE_ROWS;
use crate::origin::Origin;
use crate::problem::{Problem, ProblemKind, Result};
use crate::source::{Feed, Found};
use crate::stated::Statement;

pub(super) struct Workbook;

impl Reader for Workbook {
    fn name(&self) -> &'static str {
        "a workbook"
    }

    fn reads(&self, format: Format) -> bool {
        format == Format::Workbook
    }

    fn sniff(&self, start: &[u8]) -> bool {
        start.starts_with(file::ZIP_MAGIC) || start.starts_with(file::OLE_MAGIC)
    }

    fn open(
        &self,
        mut opened: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let sheets = file::sheets(&mut opened.content.feed)?;
        let tabs = plan::tabs(sheets, request.hints, &|text, hints| {
            recognise(&opened, text, Request { hints, ..request })
        })?;
        let skipped = skipped(&tabs, request.hints)?;
        for Tab { name, page, plan } in tabs {
            let origin = Origin { table: Some(name), ..opened.origin.clone() };
            let flow = match plan {
                SheetPlan::Read(hints) => {
                    read(&opened, &page.text, Request { hints: &hints, ..request }, &mut |_, mut found| {
                        if let Found::Input(input) = &mut found {
                            adapt(&mut input.reading, &page, &skipped, &request.hints.ignored);
                        }
                        visit(&origin, found)
                    })
                }
                SheetPlan::Skip { .. } => Ok(visit(&origin, Found::Skipped)),
                SheetPlan::Refuse(problem) => Err(problem),
            };
            if flow.unwrap_or_else(|problem| visit(&origin, Found::Failed(problem))).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// Turns the text reader's reading of a page into that of a sheet, which tells of all in the workbook that is not read.
fn adapt(reading: &mut Reading, page: &Page, skipped: &[SkippedSheet], ignored: &Ignored) {
    reading.format = Format::Workbook;
    reading.original = None;
    reading.is_copyable = false;
    if page.has_more_grids {
        reading.left_out.add_grids(BESIDE, ignored);
    } else if page.has_more {
        reading.left_out.add(BESIDE);
    }
    for SkippedSheet { name, resembles_grids, text } in skipped {
        for row in text.split(|&byte| byte == b'\n').take(SAMPLE_ROWS[0]) {
            reading.read_neighbour(name, Statement::of_remark(row));
        }
        if *resembles_grids { reading.left_out.add_grids(name, ignored) } else { reading.add_neighbour(name) }
    }
}

struct SkippedSheet {
    name: String,
    resembles_grids: bool,
    text: Vec<u8>,
}

/// The sheets that are not read. It fails if no sheet is.
fn skipped(tabs: &[Tab], hints: &Hints) -> Result<Vec<SkippedSheet>> {
    if tabs.iter().all(|tab| matches!(tab.plan, SheetPlan::Skip { .. })) {
        if tabs.iter().all(|tab| tab.page.text.is_empty()) {
            return Err(Problem::empty("the workbook is empty"));
        }
        let message = match hints.columns[hints.sought].column() {
            Some(_) => "no records: no sheet has grids in the column that was named",
            None => "no records: no sheet has grids; --puzzle-column names a column of them",
        };
        return Err(Problem::new(ProblemKind::NoGrids, message));
    }
    let skipped = tabs.iter().filter_map(|tab| match tab.plan {
        SheetPlan::Skip { resembles_grids } => {
            Some(SkippedSheet { name: tab.name.clone(), resembles_grids, text: tab.page.text.clone() })
        }
        _ => None,
    });
    Ok(skipped.collect())
}

/// Hands the text of a sheet to the text reader.
fn read(
    workbook: &Opened<'_>,
    text: &[u8],
    request: Request<'_>,
    visit: &mut Visit<'_>,
) -> Result<ControlFlow<()>> {
    let content = workbook.content.with_feed(Feed::stream(text));
    Text.open(Opened { content, form: workbook.form, origin: workbook.origin }, request, visit)
}

fn recognise(workbook: &Opened<'_>, text: &[u8], request: Request<'_>) -> Result<Reading> {
    let mut reading = Err(Problem::empty("the sheet is empty"));
    let _ = read(workbook, text, request, &mut |_, found| {
        if let Found::Input(input) = found {
            reading = Ok(input.reading);
        }
        ControlFlow::Break(())
    })?;
    reading
}
