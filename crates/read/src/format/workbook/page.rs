//! A sheet as text with one line for each row, so that the text reader finds its titles, header and layout.

use std::borrow::Cow;
use std::ops::Range;

use sudoku_audit_core::Size;

use super::gaps::{RowKind, find_blank_rows};
use super::shape::{Shape, has_loose_block, is_symbol, resembles_grid};
use super::sheet::{Budget, Cell, Sheet, count_by_column};
use crate::majority;
use crate::problem::Result;
use crate::record::{Spelling, cells};

pub(super) const DELIMITER: u8 = b',';
pub(super) const BESIDE: &str = "the cells beside the grids";

#[derive(Default)]
pub(super) struct Page {
    pub text: Vec<u8>,
    /// Whether each line has a field for each column.
    pub is_table: bool,
    /// Whether the sheet has cells that the text lacks.
    pub has_more: bool,
    /// Whether it has cells that resemble grids, and will not be read as such.
    pub has_more_grids: bool,
    /// How many lines the text has so far.
    lines: usize,
}

impl Page {
    pub fn of(sheet: &Sheet, shape: &Shape, budget: &mut Budget) -> Result<Page> {
        let mut page = Page::default();
        match shape {
            Shape::Fields if sheet.rows().all(|row| row.len() == 1) => page.write_lines(sheet, budget)?,
            Shape::Fields => {
                page.write_table(sheet, 0..0, budget)?;
                page.has_more_grids = has_loose_block(sheet);
            }
            Shape::Spread(columns) => page.write_table(sheet, columns.clone(), budget)?,
            Shape::Blocks(columns) => page.write_blocks(sheet, columns, budget)?,
        }
        Ok(page)
    }

    /// For cells that each have a row to themselves, in whichever column.
    fn write_lines(&mut self, sheet: &Sheet, budget: &mut Budget) -> Result<()> {
        sheet
            .cells
            .iter()
            .try_for_each(|cell| self.write_line(cell.row(), &on_one_line(sheet.text(cell)), budget))
    }

    /// Empty columns are left out, unless they are among the `spread` ones.
    fn write_table(&mut self, sheet: &Sheet, spread: Range<usize>, budget: &mut Budget) -> Result<()> {
        let counts = count_by_column(sheet.cells.iter());
        let kept: Vec<usize> =
            (0..counts.len()).filter(|column| counts[*column] > 0 || spread.contains(column)).collect();
        self.is_table = true;
        for row in sheet.rows() {
            let mut line = Vec::new();
            let mut rest = row.iter().peekable();
            for &column in &kept {
                if let Some(cell) = rest.next_if(|cell| cell.column() == column) {
                    push_field(&mut line, &on_one_line(sheet.text(cell)), row.len() > 1);
                }
                line.push(DELIMITER);
            }
            line.pop();
            self.write_line(row[0].row(), &line, budget)?;
        }
        Ok(())
    }

    fn write_blocks(&mut self, sheet: &Sheet, columns: &Range<usize>, budget: &mut Budget) -> Result<()> {
        let mut kinds = Vec::new();
        for row in sheet.rows() {
            let inside = row.iter().filter(|cell| columns.contains(&cell.column()));
            let symbols = inside.clone().filter(|cell| is_symbol(sheet.text(cell))).count();
            kinds.resize(row[0].row(), RowKind::Gap);
            kinds.push(if majority::is_most(symbols, inside.count()) {
                RowKind::Cells
            } else {
                RowKind::Words
            });
        }
        find_blank_rows(&mut kinds, columns.len());

        let mut rows = sheet.rows().peekable();
        for (number, kind) in kinds.into_iter().enumerate() {
            let row = rows.next_if(|row| row[0].row() == number).unwrap_or_default();
            let line = match kind {
                RowKind::Gap => continue,
                RowKind::Words => self.title(sheet, row),
                RowKind::Cells => self.grid_row(sheet, row, columns),
            };
            self.write_line(number, &line, budget)?;
        }
        Ok(())
    }

    fn title(&mut self, sheet: &Sheet, row: &[Cell]) -> Vec<u8> {
        let words: Vec<_> = row.iter().map(|cell| on_one_line(sheet.text(cell))).collect();
        if words.len() > 1 && words.iter().all(|word| is_symbol(word)) {
            self.has_more_grids = true;
        }
        words.join(&b' ')
    }

    /// A symbol beside the row is written too, since the row may have slipped.
    fn grid_row(&mut self, sheet: &Sheet, row: &[Cell], columns: &Range<usize>) -> Vec<u8> {
        let mut fields = vec![Cow::Borrowed(&b"."[..]); columns.len()];
        for cell in row {
            match sheet.text(cell) {
                text if columns.contains(&cell.column()) => {
                    fields[cell.column() - columns.start] = on_one_line(text);
                }
                text if is_symbol(text) => fields.push(text.into()),
                text => {
                    self.has_more = true;
                    self.has_more_grids |= resembles_grid(text);
                }
            }
        }
        fields.join(&DELIMITER)
    }

    fn write_line(&mut self, row: usize, line: &[u8], budget: &mut Budget) -> Result<()> {
        let empty_lines = row - self.lines;
        budget.spend(0, empty_lines + line.len() + 1)?;
        self.text.resize(self.text.len() + empty_lines, b'\n');
        self.text.extend_from_slice(line);
        self.text.push(b'\n');
        self.lines = row + 1;
        Ok(())
    }
}

/// A row that has several cells is no comment, even if it starts with a `#`.
fn push_field(line: &mut Vec<u8>, text: &[u8], has_neighbours: bool) {
    if text.contains(&DELIMITER) || text.contains(&b'"') || (has_neighbours && cells::is_remark(text)) {
        line.push(b'"');
        line.extend(text.split(|&byte| byte == b'"').collect::<Vec<_>>().join(&b"\"\""[..]));
        line.push(b'"');
    } else {
        line.extend_from_slice(text);
    }
}

fn on_one_line(text: &[u8]) -> Cow<'_, [u8]> {
    let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
    if !text.iter().any(is_break) {
        return text.into();
    }
    // A drawn rule is recognised only on a line of its own, so a grid that has some is gathered here, before
    // its line ends are lost.
    let gathered = |&size: &Size| {
        let mut grid = Vec::new();
        cells::gather(text, Spelling::digits(size), &mut grid).ok().map(|()| grid)
    };
    let drawn = text.split(is_break).any(cells::is_ruler).then(|| Size::ALL.iter().find_map(gathered));
    let spaced = || text.iter().map(|byte| if is_break(byte) { b' ' } else { *byte }).collect();
    drawn.flatten().unwrap_or_else(spaced).into()
}
