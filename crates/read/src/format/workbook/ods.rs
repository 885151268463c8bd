//! The sheets of an OpenDocument spreadsheet.
//!
//! The library that reads Excel's files is not used here. It expands repeated rows and cells before any
//! limit of ours could apply, and drops those past its own without an error.

use std::io::{BufReader, Read};
use std::ops::Range;

use quick_xml::events::{BytesStart, Event};

use super::sheet::{Budget, Sheet, UNCALCULATED, corrupt, error_text, number_text};
use crate::problem::Result;

pub(super) const MANIFEST: &str = "META-INF/manifest.xml";

pub(super) fn sheets(content: impl Read) -> Result<Vec<Sheet>> {
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(content));
    xml.config_mut().expand_empty_elements = true;
    let mut builder = SheetsBuilder::default();
    let mut buffer = Vec::new();
    let mut skipped = Vec::new();
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(corrupt)? {
            Event::Start(tag) if is_drawn_over_cells(&tag) => {
                xml.read_to_end_into(tag.name(), &mut skipped).map_err(corrupt)?;
            }
            Event::Start(tag) => builder.start(&tag)?,
            Event::End(tag) if tag.local_name().as_ref() == "spreadsheet" => return Ok(builder.sheets),
            Event::End(tag) => builder.end(tag.local_name().as_ref())?,
            Event::Text(text) => builder.write(&text.xml10_content()),
            Event::CData(text) => builder.write(&text.xml10_content()),
            Event::GeneralRef(name) => {
                builder.write(&quick_xml::escape::unescape(&format!("&{};", &*name)).map_err(corrupt)?);
            }
            Event::Eof => return Err(corrupt("its sheets have no end")),
            _ => {}
        }
    }
}

/// Comments, shapes and the caches of links have text and tables of their own.
fn is_drawn_over_cells(tag: &BytesStart<'_>) -> bool {
    let name = tag.name();
    name.as_ref().starts_with("draw:") || matches!(name.as_ref(), "office:annotation" | "table:dde-links")
}

/// The sheets so far, and where in them the XML has got to.
#[derive(Default)]
struct SheetsBuilder {
    sheets: Vec<Sheet>,
    budget: Budget,
    /// What the open row and the open cell stand for, with their repeats.
    rows: Range<usize>,
    columns: Range<usize>,
    cell: OpenCell,
    is_in_paragraph: bool,
}

#[derive(Default)]
struct OpenCell {
    /// The value in its attributes, of which its text is only a rendering.
    value: Option<Vec<u8>>,
    text: String,
    is_error: bool,
    lacks_result: bool,
}

impl SheetsBuilder {
    fn start(&mut self, tag: &BytesStart<'_>) -> Result<()> {
        match tag.local_name().as_ref() {
            "table" => {
                self.sheets.push(Sheet::new(attribute(tag, "table:name")?.unwrap_or_default()));
                self.rows = 0..0;
            }
            "table-row" => {
                self.rows = following(&self.rows, attribute(tag, "table:number-rows-repeated")?)?;
                self.columns = 0..0;
            }
            "table-cell" | "covered-table-cell" => {
                self.columns = following(&self.columns, attribute(tag, "table:number-columns-repeated")?)?;
                self.cell = OpenCell::of(tag)?;
            }
            "p" | "h" => {
                self.is_in_paragraph = true;
                self.write("\n");
            }
            "line-break" => self.write("\n"),
            "s" | "tab" => self.write(" "),
            _ => {}
        }
        Ok(())
    }

    fn write(&mut self, text: &str) {
        if self.is_in_paragraph {
            self.cell.text.push_str(text);
        }
    }

    fn end(&mut self, name: &str) -> Result<()> {
        match name {
            "p" | "h" => self.is_in_paragraph = false,
            "table-cell" | "covered-table-cell" => {
                let text = std::mem::take(&mut self.cell).into_text();
                let sheet = self.sheets.last_mut().ok_or_else(|| corrupt("a cell is in no sheet"))?;
                sheet.fill(self.rows.clone(), self.columns.clone(), &text, &mut self.budget)?;
            }
            _ => {}
        }
        Ok(())
    }
}

impl OpenCell {
    fn of(tag: &BytesStart<'_>) -> Result<OpenCell> {
        let kind = attribute(tag, "office:value-type")?;
        let value = match kind.as_deref() {
            Some("float" | "percentage" | "currency") => attribute(tag, "office:value")?
                .map(|number| number.trim().parse().map_or_else(|_| number.clone().into(), number_text)),
            Some(kind) => attribute(tag, &format!("office:{kind}-value"))?.map(String::into_bytes),
            None => None,
        };
        let is_error = |kind: Option<&str>| kind == Some("error");
        Ok(OpenCell {
            value: value.filter(|value| !value.is_empty()),
            text: String::new(),
            is_error: is_error(kind.as_deref()) || is_error(attribute(tag, "calcext:value-type")?.as_deref()),
            lacks_result: kind.is_none() && attribute(tag, "table:formula")?.is_some(),
        })
    }

    fn into_text(self) -> Vec<u8> {
        match self.value {
            _ if self.is_error => error_text(self.text.trim()),
            Some(value) => value,
            // A formula whose result is empty has an empty paragraph.
            None if self.lacks_result && self.text.is_empty() => UNCALCULATED.into(),
            None => self.text.into(),
        }
    }
}

/// The rows or columns that come after `before`.
fn following(before: &Range<usize>, repeats: Option<String>) -> Result<Range<usize>> {
    let count = repeats.map_or(Ok(std::num::NonZeroUsize::MIN), |count| count.parse());
    let count = count.map_err(|_| corrupt("a row or a cell is repeated an impossible number of times"))?;
    Ok(before.end..before.end.saturating_add(count.get()))
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Result<Option<String>> {
    let Some(attribute) = tag.try_get_attribute(name).map_err(corrupt)? else { return Ok(None) };
    Ok(Some(quick_xml::escape::unescape(&attribute.value).map_err(corrupt)?.into_owned()))
}
