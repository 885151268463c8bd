//! The sheets of xlsx and xls files.

use std::io::Cursor;

use calamine::{Data, DataRef, Reader as _, SheetType, Xls, XlsError, XlsOptions, Xlsx};

use super::sheet::{
    Budget, MAX_CELLS, Sheet, UNCALCULATED, corrupt, error_text, number_text, too_many_cells,
};
use crate::problem::Result;

/// The dates that Excel can show, in days from 1900.
const DAYS: std::ops::Range<f64> = 0.0..2_958_466.0;

/// Cells are taken one by one, since the library's own table has room for every empty one too.
///
/// A writer that cannot calculate either leaves a formula's result out, or stores 0 and marks the workbook to be
/// calculated when it is loaded. `is_uncalculated` says that it has this mark.
pub(super) fn xlsx(bytes: &[u8], is_uncalculated: bool) -> Result<Vec<Sheet>> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(corrupt)?;
    let mut budget = Budget::default();
    let listed = workbook.sheets_metadata().to_vec();
    let read = |listed: calamine::Sheet| {
        let mut sheet = Sheet::new(listed.name);
        if matches!(listed.typ, SheetType::ChartSheet | SheetType::DialogSheet) {
            return Ok(sheet);
        }
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(corrupt)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(corrupt)? {
            let text = match cell.value {
                DataRef::Empty if cell.formula.is_some() => UNCALCULATED.into(),
                DataRef::Int(0) | DataRef::Float(0.0) if is_uncalculated && cell.formula.is_some() => {
                    UNCALCULATED.into()
                }
                value => text_of(&value.into()),
            };
            sheet.set(cell.pos.0 as usize, cell.pos.1 as usize, &text, &mut budget)?;
        }
        Ok(sheet)
    };
    listed.into_iter().map(read).collect()
}

pub(super) fn xls(bytes: &[u8]) -> Result<Vec<Sheet>> {
    let mut options = XlsOptions::default();
    options.max_cells = MAX_CELLS;
    let mut workbook = Xls::new_with_options(Cursor::new(bytes), options).map_err(|error| match error {
        XlsError::CellLimitExceeded { .. } => too_many_cells(),
        other => corrupt(other),
    })?;
    let names = workbook.sheet_names();
    let mut budget = Budget::default();
    let read = |name: String| {
        let range = workbook.worksheet_range(&name).map_err(corrupt)?;
        let (top, left) = range.start().unwrap_or_default();
        let mut sheet = Sheet::new(name);
        for (row, column, value) in range.used_cells() {
            sheet.set(top as usize + row, left as usize + column, &text_of(value), &mut budget)?;
        }
        Ok(sheet)
    };
    names.into_iter().map(read).collect()
}

fn text_of(value: &Data) -> Vec<u8> {
    match value {
        Data::Int(number) => number_text(*number as f64),
        Data::Float(number) => number_text(*number),
        Data::Error(error) => error_text(&error.to_string()),
        // A grid in a cell that is formatted as a date is far past any calendar.
        Data::DateTime(date) if !date.is_datetime() || !DAYS.contains(&date.as_f64()) => {
            number_text(date.as_f64())
        }
        Data::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}").into()
        }
        other => other.to_string().into(),
    }
}
